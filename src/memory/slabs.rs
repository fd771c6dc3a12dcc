//! Full column blocks of one component, cut from slabs.
//!
//! The lowest free block goes out first, so that a sweep reads nearly consecutive memory. Free
//! blocks are never written, so reserving them makes no page resident.

use super::{Alloc, Grow, Vec, set_poisoned};
use crate::diag::{Error, Result};
use core::alloc::Layout;
use core::ptr::NonNull;

/// Slabs double up to these. Each jump to another slab costs a sweep about a microsecond, while the
/// processor finds the stream again; but the last slab may be nearly unused.
const SLAB_BLOCKS: usize = 48;
const SLAB_BYTES: usize = 2 << 20;

struct Slab {
    base: NonNull<u8>,
    blocks: usize,
    /// A bit for each free block.
    free: u64,
}

impl Slab {
    fn all_free(blocks: usize) -> u64 {
        u64::MAX >> (64 - blocks)
    }
}

pub struct Slabs {
    block: usize,
    align: usize,
    /// By address.
    slabs: Vec<Slab>,
    /// No slab before this one has a free block.
    lowest: usize,
    free: usize,
}

impl Slabs {
    pub fn new(alloc: Alloc, block: usize, align: usize) -> Self {
        Self { block, align, slabs: Vec::new_in(alloc), lowest: 0, free: 0 }
    }

    fn layout(&self, blocks: usize) -> Result<Layout> {
        Layout::from_size_align(self.block * blocks, self.align).map_err(|_| Error::OUT_OF_MEMORY)
    }

    #[cold]
    fn grow(&mut self) -> Result {
        let most = (SLAB_BYTES / self.block).clamp(1, SLAB_BLOCKS);
        let blocks = most.min(1 << self.slabs.len().min(6));
        self.slabs.room(1)?;
        let base = self.slabs.allocator().take(self.layout(blocks)?)?;
        set_poisoned(base.as_ptr(), self.block * blocks, true);
        self.lowest = self.slabs.partition_point(|slab| slab.base < base);
        self.slabs.insert(self.lowest, Slab { base, blocks, free: Slab::all_free(blocks) });
        self.free += blocks;
        Ok(())
    }

    /// The block that [`Self::take`] would give, if that needs no new slab.
    pub fn peek(&mut self) -> Option<NonNull<u8>> {
        if self.free == 0 {
            return None;
        }
        while self.slabs[self.lowest].free == 0 {
            self.lowest += 1;
        }
        let slab = &self.slabs[self.lowest];
        // SAFETY: the bit is that of a block within the slab.
        Some(unsafe { slab.base.add(slab.free.trailing_zeros() as usize * self.block) })
    }

    pub fn take(&mut self) -> Result<NonNull<u8>> {
        if self.free == 0 {
            self.grow()?;
        }
        let block = self.peek().ok_or(Error::OUT_OF_MEMORY)?;
        let slab = &mut self.slabs[self.lowest];
        slab.free &= slab.free - 1;
        self.free -= 1;
        set_poisoned(block.as_ptr(), self.block, false);
        Ok(block)
    }

    /// # Safety
    /// `block` came from [`Self::take`], and is no longer used.
    pub unsafe fn give(&mut self, block: NonNull<u8>) {
        let at = self.slabs.partition_point(|slab| slab.base <= block) - 1;
        let slab = &mut self.slabs[at];
        let bit = 1 << ((block.addr().get() - slab.base.addr().get()) / self.block);
        debug_assert_eq!(slab.free & bit, 0, "a block is freed twice");
        slab.free |= bit;
        self.free += 1;
        self.lowest = self.lowest.min(at);
        set_poisoned(block.as_ptr(), self.block, true);
    }

    /// Gives back the slabs in which no block is used.
    pub fn trim(&mut self) {
        let (alloc, block, align) = (*self.slabs.allocator(), self.block, self.align);
        self.slabs.retain(|slab| {
            let used = slab.free != Slab::all_free(slab.blocks);
            if !used {
                self.free -= slab.blocks;
                set_poisoned(slab.base.as_ptr(), block * slab.blocks, false);
                // SAFETY: nothing uses the slab, and `grow` made it with this layout.
                unsafe {
                    alloc.give(
                        slab.base,
                        Layout::from_size_align_unchecked(block * slab.blocks, align),
                    )
                };
            }
            used
        });
        self.lowest = 0;
        if self.slabs.is_empty() {
            self.slabs.trim();
        }
    }
}

impl Drop for Slabs {
    fn drop(&mut self) {
        self.trim();
    }
}
