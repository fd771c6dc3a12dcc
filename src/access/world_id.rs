//! Which world a query, buffer or snapshot belongs to.

use super::Access;
use crate::diag::{Result, fault};
use crate::memory::Ref;
use core::ptr::NonNull;

/// The address of a world's guards. They are its first field, so the world layer can go from here
/// to the whole; the layers below can only compare.
#[derive(Clone, Copy, PartialEq)]
pub struct WorldId(Ref<Access>);

impl WorldId {
    /// `guards` was made from a pointer to the whole world.
    pub fn new(guards: Ref<Access>) -> Self {
        Self(guards)
    }

    #[inline(always)]
    pub fn address(self) -> NonNull<Access> {
        self.0.raw()
    }

    /// Refuses an object of another world.
    pub fn require(self, world: Self) -> Result {
        if self == world {
            return Ok(());
        }
        Err(fault!(Mismatch, "the query or buffer is of another world; make one for this world"))
    }
}
