//! State that is no column: it is keyed by an entity's slot, and stays put when the row moves.
//!
//! The set of sides is closed. Deaths, snapshots, checksums, diffs, validation and compacting each
//! have one loop over it, so a new side is a field of [`Sides`] and nothing else. A side keeps its
//! state in [`StampedPages`](super::pages::StampedPages), takes its memory from the allocator that
//! it is given, which the statistics count, and calls [`Index::note_in_sides`] for each entity that
//! it has state for. The library has none yet; the tests here have one, which holds the seam to this.

use super::Index;
use crate::diag::Result;
use crate::memory::Alloc;

pub trait Side {
    /// Drops the state of an entity that has died, if it has any. It cannot fail.
    fn release(&self, slot: usize, now: u64);

    /// Makes room for [`Self::mirror`].
    fn reserve_like(&self, source: &Sides) -> Result;

    /// Becomes equal to its twin in `source`. It cannot fail.
    fn mirror(&self, source: &Sides);

    /// Hashes the state of a live entity; 0 for none. Checksums and diffs go by it.
    fn hash(&self, slot: usize) -> u64;

    /// Checks its invariants, and that it has state only where the index says so.
    fn validate(&self, index: &Index) -> Result;

    /// Gives back the memory that it does not need.
    fn trim(&self);
}

/// A world's sides, or a snapshot's copies of them.
pub struct Sides {
    #[cfg(test)]
    marks: tests::Marks,
}

impl Sides {
    pub fn new(_alloc: Alloc) -> Self {
        Self {
            #[cfg(test)]
            marks: tests::Marks::new(_alloc),
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = &dyn Side> {
        [
            #[cfg(test)]
            (&self.marks as &dyn Side),
        ]
        .into_iter()
    }
}

#[cfg(test)]
mod tests;
