//! How much of what the pools hold is unused, and when to give some of it back to the host.
//!
//! A steady frame must not call the allocator, however much it uses for a moment. So memory goes
//! back only when the world grows elsewhere, or when it has lain unused for many frames; and what a
//! pool has to ask for again is let be the next time. Only the owner uses this.

use core::cell::Cell;

/// The pools may always keep this much.
const KEPT_BYTES: usize = 16 << 20;
/// Memory is overdue once it has been unused for this many frames, and at most twice as many.
const PATIENCE: u32 = 256;
/// About the most that one frame gives back.
const BYTES_PER_FRAME: usize = 1 << 20;

#[derive(Default)]
pub struct Surplus {
    /// In slabs and large blocks that could go back as they are.
    bytes: Cell<usize>,
    /// What pools asked for again after they had given it back.
    allowance: Cell<usize>,
    /// What pools got from the host since [`Self::due_for_growth`] was last asked.
    growth: Cell<usize>,
    /// The least that `bytes` has been in this period of frames, and the frames that it has had.
    low_water: Cell<usize>,
    frames: Cell<u32>,
    overdue: Cell<usize>,
}

/// What one pool has given back and not asked for again.
#[derive(Default)]
pub(super) struct Returned(usize);

impl Surplus {
    #[inline]
    pub(super) fn add(&self, bytes: usize) {
        self.bytes.update(|sum| sum + bytes);
    }

    #[inline]
    pub(super) fn subtract(&self, bytes: usize) {
        self.bytes.update(|sum| sum - bytes);
        self.low_water.update(|least| least.min(self.bytes.get()));
        self.overdue.update(|overdue| overdue.min(self.bytes.get().saturating_sub(KEPT_BYTES)));
    }

    pub(super) fn note_growth(&self, pool: &mut Returned, bytes: usize) {
        let again = bytes.min(pool.0);
        pool.0 -= again;
        self.allowance.update(|sum| sum.saturating_add(again));
        self.growth.update(|sum| sum.saturating_add(bytes));
    }

    pub(super) fn note_return(&self, pool: &mut Returned, bytes: usize) {
        pool.0 = pool.0.saturating_add(bytes);
        self.subtract(bytes);
    }

    /// Returns how much to give back after a change: up to twice what the pools have grown by.
    #[inline]
    pub fn due_for_growth(&self) -> usize {
        let over = self.bytes.get().saturating_sub(KEPT_BYTES.saturating_add(self.allowance.get()));
        over.min(self.growth.take().saturating_mul(2))
    }

    /// Counts a frame, and returns how much to give back at its end.
    #[inline]
    pub fn due_for_age(&self) -> usize {
        self.frames.update(|frames| (frames + 1) % PATIENCE);
        if self.frames.get() == 0 {
            let unused = self.low_water.replace(self.bytes.get());
            self.overdue.set(unused.saturating_sub(KEPT_BYTES));
            self.allowance.update(|allowance| allowance.saturating_sub(unused));
        }
        self.overdue.get().min(BYTES_PER_FRAME)
    }

    /// Takes note that some of what [`Self::due_for_age`] asked for has gone back.
    pub fn note_overdue_returned(&self, bytes: usize) {
        self.overdue.update(|overdue| overdue.saturating_sub(bytes));
    }
}
