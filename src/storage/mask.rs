//! The enabled bits of one column of one chunk.
//!
//! A set bit means disabled, and the bits past the chunk's rows are clear: a new row is enabled
//! without being written.

use core::ptr::NonNull;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A word with its lowest `count` bits set, for 1 to 64.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    u64::MAX >> (64 - count)
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}

/// Its methods take rows and words that lie within the chunk's capacity.
#[derive(Clone, Copy)]
pub struct Mask(pub(super) NonNull<AtomicU64>);

impl Mask {
    #[inline(always)]
    fn word<'a>(self, at: usize) -> &'a AtomicU64 {
        // SAFETY: the block has a word for each 64 rows of capacity, and lives as long as its chunk.
        unsafe { self.0.add(at).as_ref() }
    }

    /// The disabled rows among 64.
    #[inline(always)]
    pub(crate) fn load(self, word: usize) -> u64 {
        self.word(word).load(Relaxed)
    }

    #[inline(always)]
    pub(crate) fn store(self, word: usize, disabled: u64) {
        self.word(word).store(disabled, Relaxed);
    }

    #[inline(always)]
    pub(crate) fn is_disabled(self, row: u32) -> bool {
        self.load(row as usize / 64) >> (row % 64) & 1 != 0
    }

    /// Sets a bit while no other thread writes the mask. Returns what it was.
    #[inline(always)]
    pub(crate) fn replace(self, row: u32, disabled: bool) -> bool {
        let old = self.load(row as usize / 64);
        self.store(row as usize / 64, old & !(1 << (row % 64)) | u64::from(disabled) << (row % 64));
        old >> (row % 64) & 1 != 0
    }

    /// Sets a bit while other threads may set its neighbours. Returns whether it changed.
    #[inline]
    pub(crate) fn set_shared(self, row: u32, disabled: bool) -> bool {
        let changes = self.is_disabled(row) != disabled;
        if changes && disabled {
            self.word(row as usize / 64).fetch_or(1 << (row % 64), Relaxed);
        } else if changes {
            self.word(row as usize / 64).fetch_and(!(1 << (row % 64)), Relaxed);
        }
        changes
    }

    pub(crate) fn set_range(self, mut row: u32, mut count: u32, disabled: bool) {
        while count > 0 {
            let step = count.min(64 - row % 64);
            let (word, bits) = (row as usize / 64, low_bits(step as usize) << (row % 64));
            self.store(
                word,
                if disabled { self.load(word) | bits } else { self.load(word) & !bits },
            );
            (row, count) = (row + step, count - step);
        }
    }

    /// Takes the bits of a mask of `rows` rows, in place of its own `old_rows`.
    pub(crate) fn copy(self, from: Self, rows: u32, old_rows: u32) {
        let words = rows.div_ceil(64) as usize;
        (0..words).for_each(|word| self.store(word, from.load(word)));
        (words..old_rows.div_ceil(64) as usize).for_each(|word| self.store(word, 0));
    }
}
