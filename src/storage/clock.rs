//! The one clock that change filters and snapshots go by, and the stamps that it leaves on chunks.
//!
//! The clock moves only when a change filter runs, and at a capture or restore. Most writes so find
//! their stamp current, and store nothing.

use super::{Chunk, Storage};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Clock {
    /// What a write stamps now. It only goes forward.
    now: AtomicU64,
    /// The time of the last restore, which puts old stamps back.
    pub restored_at: Cell<u64>,
}

impl Default for Clock {
    fn default() -> Self {
        Self { now: AtomicU64::new(1), restored_at: Cell::new(0) }
    }
}

impl Clock {
    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.now.load(Relaxed)
    }

    /// Returns a stamp that is later than every write so far, and earlier than every one to come.
    pub fn tick(&self) -> u64 {
        let between = self.now() + 1;
        self.now.store(between + 1, Relaxed);
        between
    }
}

impl Storage {
    /// Moves one of a chunk's stamps forward to `version`, from any thread. Every change to a chunk
    /// comes through here, which is how snapshots learn where to look.
    #[inline(always)]
    pub fn stamp_at(&self, chunk: &Chunk, stamp: &AtomicU64, version: u64) {
        if stamp.load(Relaxed) < version {
            self.raise(chunk, stamp, version);
        }
    }

    /// [`Self::stamp_at`] the present.
    #[inline(always)]
    pub fn stamp(&self, chunk: &Chunk, stamp: &AtomicU64) {
        self.stamp_at(chunk, stamp, self.clock.now());
    }

    #[cold]
    #[inline(never)]
    fn raise(&self, chunk: &Chunk, stamp: &AtomicU64, version: u64) {
        stamp.fetch_max(version, Relaxed);
        self.tables.chunks.touch(chunk.id.get());
    }

    /// Stamps the arrival of rows, which also counts as a move.
    #[inline(always)]
    pub(super) fn stamp_arrival(&self, chunk: &Chunk, now: u64) {
        chunk.arrived.set(now);
        self.stamp_at(chunk, &chunk.moved, now);
    }
}
