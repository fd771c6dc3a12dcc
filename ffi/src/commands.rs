//! Command buffers: changes that are recorded now and made later.

use core::ffi::c_void;

use ingot_ecs::raw::{Bulk, ComponentId, Entity};

use crate::convert::{self, array, output, query_at, read, status, write_optional};
use crate::{
    INGOT_OK, ingot_component, ingot_component_desc, ingot_entity, ingot_query, ingot_status,
    ingot_type, ingot_type_desc, ingot_value, ingot_world, register_component, register_type,
};

/// A buffer of changes to make later; or a lane, which Ingot lends to one call of a callback.
///
/// One thread at a time records into a buffer or a lane, and different ones may record at once.
/// Values are copied or moved when they are recorded. If a lane runs out of memory, all the
/// commands of its job are dropped, and the next playback of that buffer returns
/// `INGOT_OUT_OF_MEMORY` once.
///
/// No other thread may record during `ingot_snapshot_restore` or `INGOT_REPLACE_HOOKS`, nor record a
/// bulk command while the owner changes the filter of its query.
///
/// A recorded spawn gives a placeholder. It is good in the later commands of the same buffer, or of
/// the same call of a job's callback, as a target or inside an `INGOT_FIELD_ENTITY`. Among typed
/// fields, and in a registered type, it is also found at an aligned place in `INGOT_FIELD_BYTES` or
/// `INGOT_FIELD_OPAQUE`. Never write one into the world.
pub struct ingot_commands {
    _opaque: (),
}

/// Makes an empty buffer, which lives until `ingot_commands_free` or until its world is freed.
///
/// Owner. Fails with `INGOT_LIMIT`, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_new(
    world: *mut ingot_world,
    out: *mut *mut ingot_commands,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_commands_new", world, |world, _| {
            output(out)?.write(world.new_buffer()?.as_ptr().cast());
            Ok(())
        })
    }
}

/// Frees a buffer, and destroys the values that were not played. Accepts NULL, and refuses a lane.
///
/// Owner. Fails with `INGOT_BUSY` while a job or a playback uses the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_free(commands: *mut ingot_commands) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        if commands.is_null() {
            return INGOT_OK;
        }
        status("ingot_commands_free", commands, |world, lane| world.free_buffer(lane))
    }
}

/// Empties a buffer so that it can record again, and destroys the values that were not played. The
/// buffer keeps its memory. It refuses a lane.
///
/// Owner. Fails with `INGOT_BUSY` while a job or a playback uses the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_reset(commands: *mut ingot_commands) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_commands_reset", commands, |world, lane| world.reset_buffer(&lane)) }
}

/// Gives back to the allocator the memory that a buffer keeps and holds no command in. After a reset
/// that is all of it. `ingot_world_compact` does this for every buffer. It refuses a lane.
///
/// Owner. Fails with `INGOT_BUSY` while a job or a playback uses the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_trim(commands: *mut ingot_commands) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_commands_trim", commands, |world, lane| world.trim_buffer(&lane)) }
}

/// Whether a handle is a placeholder from a recorded spawn. One whose spawn is skipped at playback
/// stands for entity 0.
///
/// Any thread, at any time.
#[unsafe(no_mangle)]
pub extern "C" fn ingot_is_placeholder(entity: ingot_entity) -> bool {
    Entity(entity).is_placeholder()
}

/// `ingot_component_register` for whoever records, so that a command can name a component that
/// nothing has used. It takes effect at once, and refuses `INGOT_REPLACE_HOOKS`. Ids may then depend
/// on timing, but nothing else does.
///
/// Recording. Also fails with `INGOT_MISMATCH`, and with `INGOT_BUSY` where it would change how the
/// values of a shared component compare, which only the owner may do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_component_register(
    commands: *mut ingot_commands,
    desc: *const ingot_component_desc,
    out: *mut ingot_component,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_component_register", commands, |_, lane| {
            register_component(desc, out, &|desc| lane.register(desc))
        })
    }
}

/// `ingot_type_register` for whoever records. It takes effect at once.
///
/// Recording. Also fails with `INGOT_MISMATCH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_type_register(
    commands: *mut ingot_commands,
    desc: *const ingot_type_desc,
    out: *mut ingot_type,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_type_register", commands, |_, lane| {
            register_type(desc, out, &|desc| lane.register_type(desc))
        })
    }
}

/// Says that the caller lacked the memory to make a command. On a job's lane it has the effect of
/// the lane's own lack: all the commands of that job are dropped. The next playback then gives
/// `INGOT_OUT_OF_MEMORY`, and another plays the other commands; a frame stops at its next sync
/// point. Elsewhere it has no effect.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_out_of_memory(commands: *mut ingot_commands) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_out_of_memory", commands, |_, lane| {
            lane.check_open().map(|()| lane.fail_job())
        })
    }
}

/// Records `ingot_spawn`, and writes a placeholder for the entity. `out` may be NULL.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_spawn(
    commands: *mut ingot_commands,
    values: *const ingot_value,
    value_count: usize,
    out: *mut ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_spawn", commands, |_, lane| {
            lane.spawn(None, array(values, value_count)?)
                .map(|placeholder| write_optional(out, placeholder.0))
        })
    }
}

/// Records `ingot_instantiate` for one copy, and writes a placeholder for it. `out` may be NULL.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_instantiate(
    commands: *mut ingot_commands,
    source: ingot_entity,
    values: *const ingot_value,
    value_count: usize,
    out: *mut ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_instantiate", commands, |_, lane| {
            lane.spawn(Some(Entity(source)), array(values, value_count)?)
                .map(|placeholder| write_optional(out, placeholder.0))
        })
    }
}

/// Records `ingot_destroy`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_destroy(
    commands: *mut ingot_commands,
    entity: ingot_entity,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_cmd_destroy", commands, |_, lane| lane.destroy(Entity(entity))) }
}

/// Records `ingot_add`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_add(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    component: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_add", commands, |_, lane| {
            lane.add(Entity(entity), convert::value(component, value))
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records `ingot_remove`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_remove(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    component: ingot_component,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_remove", commands, |_, lane| {
            lane.remove(Entity(entity), ComponentId(component))
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records `ingot_edit`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_edit(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    add: *const ingot_value,
    add_count: usize,
    remove: *const ingot_component,
    remove_count: usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_edit", commands, |_, lane| {
            lane.edit(Entity(entity), array(add, add_count)?, array(remove, remove_count)?)
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records `ingot_set`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_set(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    component: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_set", commands, |_, lane| {
            lane.set(Entity(entity), convert::value(component, value))
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records a write of `size` bytes at `offset` in a component that is not shared; its other bytes
/// stay. With it an entity can keep the handle of another that the same buffer spawns. The bytes of
/// a container cannot be patched.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_patch(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    component: ingot_component,
    offset: usize,
    size: usize,
    bytes: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_patch", commands, |_, lane| {
            lane.patch(Entity(entity), ComponentId(component), offset, size, bytes.cast())
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records `ingot_enable`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_enable(
    commands: *mut ingot_commands,
    entity: ingot_entity,
    component: ingot_component,
    enabled: bool,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_enable", commands, |_, lane| {
            lane.enable(Entity(entity), ComponentId(component), enabled)
                .map_err(|error| error.or_entity(entity))
        })
    }
}

/// Records `ingot_send`.
///
/// Recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_send(
    commands: *mut ingot_commands,
    event: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_cmd_send", commands, |_, lane| lane.send(convert::value(event, value))) }
}

/// Records `ingot_bulk_destroy`. The command keeps the query and its present filters, and finds the
/// matches at playback.
///
/// Recording, but not on a job's lane. Also fails with `INGOT_MISMATCH` for another world's query.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_bulk_destroy(
    commands: *mut ingot_commands,
    query: *mut ingot_query,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_bulk_destroy", commands, |_, lane| {
            lane.bulk(query_at(query)?, Bulk::Destroy)
        })
    }
}

/// Records `ingot_bulk_add`. What `ingot_cmd_bulk_destroy` says of the query, the callers and the
/// statuses holds here too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_bulk_add(
    commands: *mut ingot_commands,
    query: *mut ingot_query,
    component: ingot_component,
    value: *const c_void,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_bulk_add", commands, |_, lane| {
            lane.bulk(query_at(query)?, Bulk::Add(convert::value(component, value)))
        })
    }
}

/// Records `ingot_bulk_remove`. What `ingot_cmd_bulk_destroy` says of the query, the callers and
/// the statuses holds here too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_cmd_bulk_remove(
    commands: *mut ingot_commands,
    query: *mut ingot_query,
    component: ingot_component,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_cmd_bulk_remove", commands, |_, lane| {
            lane.bulk(query_at(query)?, Bulk::Remove(ComponentId(component)))
        })
    }
}

/// Makes the recorded changes, with the result that the same calls would have if they were made at
/// once in the order of recording. A job's commands stand where the job was started, in the order
/// of iteration.
///
/// A command that fails is skipped, and counted in `skipped`, which may be NULL. `on_error` hears
/// of it, unless its entity was gone or lacked the component. After `INGOT_OUT_OF_MEMORY` the
/// remaining commands are kept, and another call goes on from there.
///
/// Structural. Fails with `INGOT_PLAYED_BACK`, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_playback(
    commands: *mut ingot_commands,
    skipped: *mut usize,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status("ingot_commands_playback", commands, |world, lane| {
            world.playback(&lane).map(|count| write_optional(skipped, count))
        })
    }
}

/// The entity that a placeholder became, from playback until the buffer is reset. It is 0 at other
/// times, and for a placeholder that was not recorded on the buffer itself, such as a lane's.
///
/// Owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_commands_resolve(
    commands: *const ingot_commands,
    placeholder: ingot_entity,
) -> ingot_entity {
    // SAFETY: as the crate says.
    unsafe {
        read("ingot_commands_resolve", commands, |world, lane| {
            Ok(world.resolve(&lane, Entity(placeholder)).0)
        })
    }
}
