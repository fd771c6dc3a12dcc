//! Snapshots, for rolling a world back.

use crate::convert::{output, status};
use crate::{ingot_status, ingot_world};

/// A copy of the entities of one world, in that world's memory.
pub struct ingot_snapshot {
    _opaque: (),
}

/// Makes a snapshot that holds nothing yet. It lives until `ingot_snapshot_free` or until its world
/// is freed.
///
/// Owner. Fails with `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_snapshot_new(
    world: *mut ingot_world,
    out: *mut *mut ingot_snapshot,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_snapshot_new", world, |world, _| {
            output(out)?.write(world.new_snapshot()?.as_ptr().cast());
            Ok(())
        })
    }
}

/// Frees a snapshot, and destroys the values that it holds. Accepts NULL.
///
/// Owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_snapshot_free(snapshot: *mut ingot_snapshot) {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_snapshot_free", snapshot, |world, snapshot| world.free_snapshot(snapshot));
    }
}

/// Makes the snapshot hold the world as it is now. It copies only what differs from what the
/// snapshot held.
///
/// Structural. Fails with `INGOT_NOT_COPYABLE` where an entity has a component that cannot be
/// copied, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_snapshot_capture(snapshot: *mut ingot_snapshot) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_snapshot_capture", snapshot, |world, snapshot| world.capture(&snapshot))
    }
}

/// Puts back the captured entities, values, enabled bits, order of iteration and handles to come.
/// So the handles that were made since the capture will be given out again. Components, queries,
/// filters, systems, listeners and other snapshots stay as they are, and no listener runs. A
/// snapshot can be restored any number of times.
///
/// Structural. Fails with `INGOT_BUSY`, also while a buffer holds commands that were not played, or
/// with `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_snapshot_restore(snapshot: *mut ingot_snapshot) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_snapshot_restore", snapshot, |world, snapshot| world.restore(&snapshot))
    }
}
