//! Iteration that is spread over the host's threads.

use core::ffi::{c_char, c_void};
use core::ptr::null_mut;

use ingot_ecs::raw::{Cleanup, JobDesc, JobFlags};

use crate::convert::{name, object, status, view_fn, write_optional};
use crate::{descriptor, ingot_commands, ingot_query, ingot_status, ingot_view_fn, ingot_world};

/// A job that was started in a world. The number needs no freeing.
pub type ingot_job = u64;

/// Job flag: take the views one at a time, in order. A job that writes through a lookup, or looks
/// up a component that it writes, does so without being told.
pub const INGOT_SERIAL: u32 = 1u32 << 24;
/// Job flag: spread even such a job over the workers. The caller promises that no call of the
/// callback touches a value that another call writes.
pub const INGOT_DISJOINT: u32 = 1u32 << 25;
/// Job flag: the callback gets one view, of no rows. The query may have only `INGOT_LOOKUP` terms,
/// and a system may have none at all. It is for work on singletons that needs no sync point.
pub const INGOT_ONCE: u32 = 1u32 << 19;

/// Work to do for each view of a query. The query's terms declare all that it touches in the world.
/// On every thread it runs in the floating-point mode that the owner had when it started the job.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ingot_job_desc {
    /// `sizeof` this struct.
    pub struct_size: u32,
    /// Job flags.
    pub flags: u32,
    /// For messages and profilers. May be NULL.
    pub name: *const c_char,
    /// What to iterate. The job keeps the query until it is done.
    pub query: *mut ingot_query,
    /// Called for each view, on several threads at once.
    pub r#fn: ingot_view_fn,
    /// Passed to `fn`. It must stay good until the job is finished.
    pub user: *mut c_void,
    /// If given, called once on the owner when `user` is no longer needed; but not where the
    /// descriptor was refused.
    pub free_user: Option<unsafe extern "C" fn(user: *mut c_void)>,
    /// If given, each view has a lane that records into this buffer.
    pub commands: *mut ingot_commands,
    /// The rows in one piece of work, rounded up to a multiple of 64. The default follows from the
    /// number of rows.
    pub grain: usize,
}

/// Runs a job on the owner and the executor's helpers, and returns when it is done. It first
/// finishes the jobs in flight that this one conflicts with.
///
/// Owner, and not in an iteration or a listener. Fails with `INGOT_MISMATCH` for another world's
/// buffer, `INGOT_PLAYED_BACK`, `INGOT_BUSY` or `INGOT_OUT_OF_MEMORY`. With `INGOT_JOB_FAULT` the job
/// was started all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_each_parallel(desc: *const ingot_job_desc) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { start("ingot_each_parallel", desc, true, null_mut()) }
}

/// Starts a job, and returns while the helpers work. It first finishes the jobs in flight that this
/// one conflicts with. The new job is in flight until `ingot_job_wait`, `ingot_sync` or a
/// conflicting job finishes it. `out` may be NULL.
///
/// Its callers and statuses are those of `ingot_each_parallel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_each_async(
    desc: *const ingot_job_desc,
    out: *mut ingot_job,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { start("ingot_each_async", desc, false, out) }
}

/// Finishes one job; the owner helps with what is left of it. It succeeds for a job that is already
/// finished.
///
/// Owner. Fails with `INGOT_BUSY`, or gives `INGOT_JOB_FAULT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_job_wait(world: *mut ingot_world, job: ingot_job) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_job_wait", world, |world, _| world.wait(job)) }
}

/// Finishes every job in flight; the owner helps with what is left of them.
///
/// Owner. Fails with `INGOT_BUSY`, or gives `INGOT_JOB_FAULT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_sync(world: *mut ingot_world) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe { status("ingot_sync", world, |world, _| world.sync()) }
}

/// # Safety
/// `desc` is NULL, or a descriptor whose pointers and callbacks are good. `out` is NULL, or room
/// for an id.
unsafe fn start(
    call: &str,
    desc: *const ingot_job_desc,
    blocking: bool,
    out: *mut ingot_job,
) -> ingot_status {
    // SAFETY: as the crate says.
    unsafe {
        status(call, descriptor::peek(desc).query, |world, query| {
            let desc = descriptor::read(desc)?;
            let commands = object(desc.commands);
            let desc = JobDesc {
                name: name(desc.name),
                flags: JobFlags::from_bits_retain(desc.flags),
                query,
                callback: view_fn(desc.r#fn)?,
                cleanup: Cleanup { user: desc.user, free: desc.free_user },
                commands: commands.as_deref(),
                grain: desc.grain,
            };
            write_optional(out, world.start_job(&desc, blocking)?);
            world.take_job_fault()
        })
    }
}
