//! The blocks that a buffer's lanes write into. They are kept from reset to reset.

use crate::diag::{Error, Result};
use crate::memory::{Alloc, Grow, Vec};
use core::alloc::Layout;
use core::ptr::NonNull;

const BLOCK_BYTES: usize = 16 << 10;
/// No two lanes' blocks share a cache line, nor a pair that a processor fetches together.
const ALIGN: usize = 128;

#[derive(Clone, Copy)]
pub struct Block {
    pub base: NonNull<u8>,
    pub bytes: usize,
    /// While it is lent out: how many loans came before.
    loan: u64,
}

/// Blocks, of which the first `used` are lent out, oldest loan first.
struct BlockList {
    blocks: Vec<Block>,
    used: usize,
}

impl BlockList {
    fn allocate(&mut self, bytes: usize) -> Result {
        self.blocks.make_room(1)?;
        let layout = Layout::from_size_align(bytes, ALIGN).map_err(|_| Error::OUT_OF_MEMORY)?;
        let base = self.blocks.allocator().take(layout)?;
        self.blocks.push_reserved(Block { base, bytes, loan: 0 });
        Ok(())
    }

    fn trim(&mut self) {
        while self.blocks.len() > self.used
            && let Some(Block { base, bytes, .. }) = self.blocks.pop()
        {
            // SAFETY: no lane has the block, and `allocate` made it with this layout.
            unsafe {
                self.blocks.allocator().give(base, Layout::from_size_align_unchecked(bytes, ALIGN))
            };
        }
        self.blocks.trim();
    }
}

pub struct Arena {
    /// Blocks of the usual size, and those for single commands that need more.
    lists: [BlockList; 2],
    /// Whether a usual block had to be allocated since the last reset.
    grew: bool,
    loans: u64,
}

impl Arena {
    pub fn new(alloc: Alloc) -> Self {
        Self {
            lists: core::array::from_fn(|_| BlockList { blocks: Vec::new_in(alloc), used: 0 }),
            grew: false,
            loans: 0,
        }
    }

    /// Lends a block of at least this size.
    pub fn lend(&mut self, bytes: usize) -> Result<Block> {
        let large = bytes > BLOCK_BYTES;
        let bytes =
            bytes.max(BLOCK_BYTES).checked_next_power_of_two().ok_or(Error::OUT_OF_MEMORY)?;
        let list = &mut self.lists[usize::from(large)];
        let found = list.blocks[list.used..].iter().position(|block| block.bytes == bytes);
        let at = found.map_or(list.blocks.len(), |at| list.used + at);
        if found.is_none() {
            list.allocate(bytes)?;
            self.grew |= !large;
        }
        list.blocks.swap(list.used, at);
        list.blocks[list.used].loan = self.loans;
        (list.used, self.loans) = (list.used + 1, self.loans + 1);
        Ok(list.blocks[list.used - 1])
    }

    /// Takes back the blocks that were lent before the one that `position` lies in.
    pub fn take_back_before(&mut self, position: *mut u8) {
        let holds =
            |block: &&Block| position.addr().wrapping_sub(block.base.addr().get()) < block.bytes;
        let mut lent = self.lists.iter().flat_map(|list| &list.blocks[..list.used]);
        let Some(&Block { loan, .. }) = lent.find(holds) else { return };
        for BlockList { blocks, used } in &mut self.lists {
            let passed = blocks[..*used].partition_point(|block| block.loan < loan);
            (passed..*used).for_each(|at| blocks.swap(at - passed, at));
            *used -= passed;
        }
    }

    /// Takes all blocks back. How many the same commands need depends on how the workers share them,
    /// so after growing it allocates for the worst case, if it can: timing must not make a steady
    /// frame allocate.
    pub fn reset(&mut self, worker_lanes: usize) {
        let usual = &mut self.lists[0];
        if core::mem::take(&mut self.grew) && worker_lanes > 1 {
            let wanted = usual.used + usual.used / 8 + worker_lanes;
            while usual.blocks.len() < wanted && usual.allocate(BLOCK_BYTES).is_ok() {}
        }
        self.lists.iter_mut().for_each(|list| list.used = 0);
    }

    /// Gives back the blocks that are not lent out.
    pub fn trim(&mut self) {
        self.lists.iter_mut().for_each(BlockList::trim);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        self.reset(0);
        self.trim();
    }
}
