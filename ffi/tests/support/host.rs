//! A world together with the allocator, pool and error callback that it borrows.

use std::ptr;

use ingot_ffi::*;

use super::{Allocator, Errors, Pool, PoolKind, desc, user};

/// Dropping it frees the world, and then fails the test on a leak or a broken rule.
pub struct Host {
    /// NULL until [`Host::open`] succeeds.
    pub world: *mut ingot_world,
    pub allocator: Box<Allocator>,
    pub pool: Pool,
    pub errors: Box<Errors>,
}

impl Host {
    /// A `chunk_capacity` of 0 is the default.
    #[track_caller]
    pub fn new(chunk_capacity: u32, pool: PoolKind) -> Self {
        let mut host = Self::without_world(pool);
        assert_eq!(host.open(ingot_world_desc { chunk_capacity, ..desc() }), INGOT_OK);
        host
    }

    pub fn without_world(pool: PoolKind) -> Self {
        let (allocator, pool) = (Allocator::new(), Pool::new(pool));
        Self { world: ptr::null_mut(), allocator, pool, errors: Box::default() }
    }

    /// Makes the world from `settings`, with this host's allocator, executor and `on_error`.
    pub fn open(&mut self, settings: ingot_world_desc) -> ingot_status {
        assert!(self.world.is_null(), "a host has one world");
        let (allocator, executor) = (self.allocator.desc(), self.pool.desc());
        let desc = ingot_world_desc {
            allocator: &allocator,
            executor: executor.as_ref().map_or(ptr::null(), ptr::from_ref),
            on_error: Some(Errors::record),
            user: user(&*self.errors),
            ..settings
        };
        // SAFETY: the world is freed before the things that the descriptor points to.
        unsafe { ingot_world_new(&desc, &mut self.world) }
    }

    #[track_caller]
    pub fn validate(&self) {
        // SAFETY: the world is live.
        let status = unsafe { ingot_world_validate(self.world) };
        assert_eq!(status, INGOT_OK, "validation failed: {:?}", self.errors.take());
        self.allocator.faults.assert_none();
    }

    #[track_caller]
    pub fn checksum(&self) -> u64 {
        let mut sum = 0;
        // SAFETY: the world is live.
        assert_eq!(unsafe { ingot_world_checksum(self.world, &mut sum) }, INGOT_OK);
        sum
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: the world is this host's own, or NULL.
        unsafe { ingot_world_free(self.world) };
    }
}
