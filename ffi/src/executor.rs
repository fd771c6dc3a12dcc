//! The host's executor, as the core's `Dispatch`.

use ingot_ecs::raw::{RelaxFn, Result, World, fault};
use ingot_ecs::{Dispatch, Serial, Task};

use crate::{descriptor, ingot_executor};

struct Host(ingot_executor);

// SAFETY: the header asks of an executor what the trait does.
unsafe impl Dispatch for Host {
    fn helpers(&self) -> u32 {
        self.0.helpers
    }

    unsafe fn start(&self, task: &Task) -> u64 {
        // SAFETY: the host gave the function for this user, and the tasks are twins.
        self.0
            .start
            .map_or(0, |start| unsafe { start(self.0.user, core::ptr::from_ref(task).cast()) })
    }

    fn relax(&self) -> Option<RelaxFn> {
        self.0.relax
    }

    unsafe fn wait(&self, ticket: u64) {
        if let Some(wait) = self.0.wait {
            // SAFETY: the host gave the function for this user.
            unsafe { wait(self.0.user, ticket) };
        }
    }
}

/// NULL leaves all work to the owner.
///
/// # Safety
/// `executor` is NULL, or a descriptor whose functions keep the header's contract.
pub(crate) unsafe fn install(world: &World, executor: *const ingot_executor) -> Result {
    // SAFETY: as the crate says.
    match unsafe { descriptor::read_optional(executor) }? {
        Some(host) if host.helpers > 0 && (host.start.is_none() || host.wait.is_none()) => Err(
            fault!(InvalidArgument, "the executor has helpers but lacks start or wait; give both"),
        ),
        Some(host) => world.set_dispatch(Host(host)),
        None => world.set_dispatch(Serial),
    }
}
