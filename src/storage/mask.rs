//! The enabled bits of one column of one chunk.
//!
//! A set bit means disabled, and the bits past the chunk's rows are clear: a new row is enabled
//! without being written. There is no count beside them: reading a chunk's few words is cheap, and
//! a count would need an atomic update for each toggle in a job.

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

/// What a mask's block is aligned to, which leaves room for its size in its address.
pub(super) const MASK_ALIGN: usize = 16;

/// A pointer to a power of two of words, with that power in its low bits.
#[derive(Clone, Copy)]
pub struct Mask(NonNull<AtomicU64>);

impl Mask {
    /// Clears a block, and makes a mask of it.
    ///
    /// # Safety
    /// The block is aligned to [`MASK_ALIGN`], and outlives every use of the result. It has `words`
    /// words, which is a power of two up to 256.
    pub(super) unsafe fn new(block: NonNull<u8>, words: usize) -> Self {
        // SAFETY: the caller's promise; the power is at most 8, and so lies within the block.
        unsafe {
            block.cast::<u64>().write_bytes(0, words);
            Self(block.add(words.ilog2() as usize).cast())
        }
    }

    #[inline(always)]
    pub(super) fn block(self) -> *mut u8 {
        self.0.as_ptr().map_addr(|address| address & !(MASK_ALIGN - 1)).cast()
    }

    /// Returns the words, each with the disabled rows among 64.
    #[inline(always)]
    pub(crate) fn words(&self) -> &[AtomicU64] {
        // SAFETY: promised to `new`.
        unsafe {
            core::slice::from_raw_parts(
                self.block().cast(),
                1 << (self.0.addr().get() % MASK_ALIGN),
            )
        }
    }

    #[inline(always)]
    fn word(&self, at: usize) -> &AtomicU64 {
        &self.words()[at]
    }

    /// [`Self::replace`], for the paths on which a check would show.
    ///
    /// # Safety
    /// The row lies within the chunk's capacity.
    #[inline(always)]
    pub(crate) unsafe fn replace_unchecked(self, row: u32, disabled: bool) -> bool {
        // SAFETY: the caller's promise.
        let word = unsafe { self.words().get_unchecked(row as usize / 64) };
        let old = word.load(Relaxed);
        word.store(old & !(1 << (row % 64)) | u64::from(disabled) << (row % 64), Relaxed);
        old >> (row % 64) & 1 != 0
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
        assert!((row as usize / 64) < self.words().len());
        // SAFETY: that was just checked.
        unsafe { self.replace_unchecked(row, disabled) }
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
