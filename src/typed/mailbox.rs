//! What any thread may leave for a world's owner, and how the owner's calls collect it.

use super::handle::Object;
use super::placeholders::Written;
use super::world::Core;
use super::{Error, Result};
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use spin::mutex::SpinMutex;

/// Its address is the world's identity.
#[derive(Default)]
pub struct Mailbox {
    pub dropped: SpinMutex<Vec<Object>>,
    /// The first error of a command or a system, for the call that ran it.
    failure: SpinMutex<Option<Error>>,
    /// Placeholders that are errors unless commands overwrite them.
    written: SpinMutex<Vec<Written>>,
    /// Clear where [`Core::gather`] has nothing to do. A job's end orders it before the owner's read.
    needs_attention: AtomicBool,
}

impl Mailbox {
    pub fn ask_for_attention(&self) {
        self.needs_attention.store(true, Relaxed);
    }

    #[cold]
    pub fn fail(&self, error: Error) {
        self.failure.lock().get_or_insert(error);
        self.ask_for_attention();
    }

    #[cold]
    pub fn note_written(&self, written: Written) {
        self.written.lock().push(written);
        self.ask_for_attention();
    }
}

impl Core {
    /// Runs something that records or plays commands, and adds what those reported to its result.
    ///
    /// # Safety
    /// The world is borrowed exclusively.
    #[inline(always)]
    pub unsafe fn gather<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let needs_attention = || self.mailbox.needs_attention.load(Relaxed);
        let outer = if needs_attention() { self.mailbox.failure.lock().take() } else { None };
        let result = run();
        if outer.is_none() && !needs_attention() {
            return result;
        }
        // SAFETY: the caller's promise.
        let own = unsafe { self.collect(outer) };
        result.and_then(|value| own.map(|()| value))
    }

    /// Returns the failure of the call that ends, and puts back that of the call around it.
    ///
    /// # Safety
    /// The world is borrowed exclusively.
    #[cold]
    unsafe fn collect(&self, outer: Option<Error>) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.kinds.refresh() };
        self.mailbox.needs_attention.store(outer.is_some(), Relaxed);
        let own = core::mem::replace(&mut *self.mailbox.failure.lock(), outer);
        let written = core::mem::take(&mut *self.mailbox.written.lock());
        // SAFETY: the caller's promise.
        own.map_or_else(
            || written.iter().try_for_each(|written| unsafe { written.check(self) }),
            Err,
        )
    }
}
