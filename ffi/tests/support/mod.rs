//! What a host lends to a world, instrumented for tests: an allocator, thread pools, owning
//! components and an error callback.
//!
//! A panic cannot leave a C callback, so each of these writes down what it saw go wrong and fails
//! the test when it is dropped. Drop them after the world.

// Each test binary uses a part of this module.
#![allow(dead_code, unused_imports)]
#![allow(unsafe_code)]

mod allocator;
mod errors;
mod host;
mod items;
mod owning;
mod pools;

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ingot_ffi::*;

pub use allocator::{Allocator, Failure};
pub use errors::Errors;
pub use host::Host;
pub use items::{field, register_struct};
pub use owning::{HookCounts, Ledger, Owned, OwnedValues, Ownership};
pub use pools::{Pool, PoolKind};

/// A C struct that begins with `struct_size`.
///
/// # Safety
/// The first field is a `u32`, and all zero bytes are a value of the type.
pub unsafe trait Descriptor: Sized {}

macro_rules! descriptors {
    ($($name:ty),*) => {$(
        // SAFETY: each begins with `struct_size`, and holds integers and nullable pointers.
        unsafe impl Descriptor for $name {}
    )*};
}

descriptors!(ingot_allocator, ingot_executor, ingot_world_desc, ingot_hooks, ingot_component_desc);
descriptors!(ingot_query_desc, ingot_job_desc, ingot_system_desc, ingot_listener_desc);
descriptors!(ingot_trace_desc, ingot_world_stats, ingot_type_desc, ingot_container);

/// All defaults, as `INGOT_DESC` gives them: `ingot_query_desc { flags, ..desc() }`.
pub fn desc<T: Descriptor>() -> T {
    // SAFETY: by the promise of `Descriptor`.
    unsafe {
        let mut desc: T = std::mem::zeroed();
        (&raw mut desc).cast::<u32>().write(size_of::<T>() as u32);
        desc
    }
}

/// The `user` pointer for callbacks that only need shared access.
pub fn user<T>(state: &T) -> *mut c_void {
    std::ptr::from_ref(state).cast_mut().cast()
}

/// Locks also after another thread has panicked, so that the first failure is the one reported.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What callbacks saw go wrong.
#[derive(Default)]
pub struct Faults(Mutex<Vec<String>>);

impl Faults {
    pub fn add(&self, fault: String) {
        let mut faults = lock(&self.0);
        if faults.len() < 8 {
            faults.push(fault);
        }
    }

    #[track_caller]
    pub fn assert_none(&self) {
        let faults = std::mem::take(&mut *lock(&self.0));
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.assert_none();
        }
    }
}
