//! Entity handles.

use crate::raw;
use core::fmt;

/// A handle to an entity. Once the entity is destroyed the handle is stale, and calls refuse it;
/// only a [restore](crate::World::restore) brings it back.
///
/// A handle of another world cannot be told from one of this world.
#[repr(transparent)]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(super) raw::Entity);

impl Entity {
    /// No entity. This is the default.
    pub const NONE: Self = Self(raw::Entity::NONE);

    /// The entity whose components are the world's singletons. It is always alive, and is never
    /// matched or counted.
    pub const GLOBALS: Self = Self(raw::Entity::GLOBALS);

    /// The handle as a number, to send or store.
    pub const fn to_bits(self) -> u64 {
        self.0.0
    }

    /// The inverse of [`Self::to_bits`]. Any number will do, since handles are checked where they
    /// are used.
    pub const fn from_bits(bits: u64) -> Self {
        Self(raw::Entity(bits))
    }
}

/// As messages show it: `70v3` is slot 70 in its generation 3.
impl fmt::Debug for Entity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_placeholder() {
            write!(out, "placeholder {:#x}", self.to_bits())
        } else {
            write!(out, "{}v{}", self.0.slot(), self.to_bits() >> 32)
        }
    }
}
