//! The memory of chunks: making, resizing and freeing them, and handing blocks from one to another.
//!
//! Each column of a chunk is a block of its own. Full blocks of one component come from the same
//! slabs, so a sweep reads nearly consecutive memory however many cold columns lie beside it.
//! Smaller blocks come from size classes that all components share.

use super::mask::MASK_ALIGN;
use super::row_stamps::RowStamps;
use super::{Archetype, Chunk, Column, Entity, Home, Mask, Tables};
use crate::component::ComponentId;
use crate::diag::{Error, Result};
use crate::memory::{
    Classes, Heap, LARGE_BLOCK_BYTES, Links, Purpose, Ref, Slabs, Surplus, UncheckedCell,
};
use core::alloc::Layout;
use core::cell::Cell;
use core::ptr::{NonNull, null_mut};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The pools that are no one component's.
pub struct Pools {
    /// The rows in a full chunk, unless they are very large.
    pub capacity: u32,
    pub(super) heap: Ref<Heap>,
    /// Blocks that are not full, and values on their way in.
    pub small_blocks: Classes,
    /// Partitions, shared values and filters.
    pub structure: Classes,
    /// All of the snapshots' chunks.
    pub copies: Classes,
    pub(super) headers: Classes,
    /// An archetype cannot move, so each is an allocation of its own, and pins no slab.
    pub(super) archetypes: Classes,
    entity_blocks: UncheckedCell<Slabs>,
}

impl Pools {
    pub(super) fn new(heap: Ref<Heap>, capacity: u32) -> Self {
        let (columns, structure) =
            (heap.account(Purpose::Columns), heap.account(Purpose::Structure));
        let handles = capacity as usize * size_of::<Entity>();
        Self {
            capacity,
            heap,
            small_blocks: Classes::new(columns, LARGE_BLOCK_BYTES),
            structure: Classes::new(structure, LARGE_BLOCK_BYTES),
            copies: Classes::new(heap.account(Purpose::Snapshots), LARGE_BLOCK_BYTES),
            headers: Classes::new(structure, LARGE_BLOCK_BYTES),
            archetypes: Classes::new(structure, 0),
            entity_blocks: UncheckedCell::new(Slabs::new(
                columns,
                handles,
                64,
                ComponentId::FIRST_USER.index() - 1,
            )),
        }
    }

    pub(super) fn surplus(&self) -> &Surplus {
        &self.heap.surplus
    }

    fn classes(&self) -> [&Classes; 5] {
        [&self.small_blocks, &self.copies, &self.structure, &self.headers, &self.archetypes]
    }

    /// Gives back unused memory until it makes up `bytes`, and returns how many bytes it did.
    pub(super) fn return_free(&self, bytes: usize) -> usize {
        let given = self.entity_blocks.write().return_free(bytes);
        self.classes()
            .iter()
            .fold(given, |given, pool| given + pool.return_free(bytes.saturating_sub(given)))
    }

    pub(super) fn trim(&self) {
        self.entity_blocks.write().trim();
        self.classes().iter().for_each(|pool| pool.trim());
    }

    fn for_header(&self, home: Home) -> &Classes {
        if home == Home::World { &self.headers } else { &self.copies }
    }

    fn for_small_block(&self, home: Home) -> &Classes {
        if home == Home::World { &self.small_blocks } else { &self.copies }
    }

    /// Returns where a column's block comes from, or with `None` that of the handles. `new_chunk` has
    /// checked that the size does not overflow.
    fn source<'a>(&'a self, chunk: &'a Chunk, column: Option<u16>) -> Source<'a> {
        let member = column.map(|column| chunk.archetype.member(column));
        if chunk.home == Home::World && chunk.capacity() == self.capacity {
            return Source::Full(member.map_or(&self.entity_blocks, |member| &member.store.blocks));
        }
        let value = member.map_or(Layout::new::<Entity>(), |member| member.component.layout());
        let align = if chunk.capacity() >= 64 { value.align().max(64) } else { value.align() };
        // SAFETY: the alignment is a power of two, and the size is in range as said above.
        let layout = unsafe {
            Layout::from_size_align_unchecked(value.size() * chunk.capacity() as usize, align)
        };
        Source::Class(self.for_small_block(chunk.home), layout)
    }

    fn mask_source(&self, chunk: &Chunk) -> Source<'_> {
        let bytes = chunk.capacity().div_ceil(64) as usize * 8;
        // SAFETY: a mask has 8 to 2048 bytes.
        let layout = unsafe { Layout::from_size_align_unchecked(bytes, MASK_ALIGN) };
        Source::Class(self.for_small_block(chunk.home), layout)
    }
}

/// Where one block of a chunk comes from.
enum Source<'a> {
    Full(&'a UncheckedCell<Slabs>),
    Class(&'a Classes, Layout),
}

impl Source<'_> {
    fn take(self) -> Result<NonNull<u8>> {
        match self {
            Self::Full(slabs) => slabs.write().take(),
            Self::Class(classes, layout) => classes.take(layout),
        }
    }

    /// # Safety
    /// `block` is null, or came from an equal source and is no longer used.
    unsafe fn give(self, block: *mut u8) {
        let Some(block) = NonNull::new(block) else { return };
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Full(slabs) => slabs.write().give(block),
                Self::Class(classes, layout) => classes.give(block, layout),
            }
        }
    }
}

fn header_layout(archetype: &Archetype) -> Layout {
    let size = size_of::<Chunk>() + archetype.members.len() * size_of::<Column>();
    // SAFETY: the alignment is a type's, and there are at most 65,534 columns.
    unsafe { Layout::from_size_align_unchecked(size, align_of::<Chunk>()) }
}

impl Tables {
    /// Makes an empty chunk that is in no partition. With a `donor` it lacks the blocks that
    /// [`Self::adopt`] will take from that.
    pub fn new_chunk(
        &self,
        archetype: Ref<Archetype>,
        capacity: u32,
        home: Home,
        donor: Option<&Archetype>,
    ) -> Result<Ref<Chunk>> {
        if archetype
            .row_bytes
            .checked_mul(capacity as usize)
            .is_none_or(|bytes| bytes > isize::MAX as usize / 2)
        {
            return Err(Error::OUT_OF_MEMORY);
        }
        if home == Home::World {
            self.reserve_chunk_ids(self.chunks.count.get() + 1)?;
        }
        let header = self.pools.for_header(home).take(header_layout(&archetype))?.cast::<Chunk>();
        // SAFETY: the block has room for the header and the columns.
        let chunk = unsafe {
            header.write(Chunk {
                archetype,
                partition: Cell::new(archetype.own_partition()),
                arrived: Cell::new(0),
                localized: Cell::new(0),
                sequence: Cell::new(0),
                moved: AtomicU64::new(0),
                row_stamps: Cell::new(None),
                id: Cell::new(0),
                home,
                column_count: archetype.members.len() as u16,
                lookup: archetype.lookup,
                capacity: Cell::new(capacity),
                len: Cell::new(0),
                entities: Cell::new(null_mut()),
                links: Links::default(),
                columns: [],
            });
            let columns = (&raw mut (*header.as_ptr()).columns).cast::<Column>();
            (0..archetype.members.len()).for_each(|at| columns.add(at).write(Column::default()));
            Ref::new(header)
        };
        self.idle.hold_archetype(&archetype);
        if home == Home::World {
            self.chunks.count.update(|count| count + 1);
            self.idle.note_made(chunk.bytes());
        }
        // SAFETY: the chunk has no rows, and nothing has kept it.
        self.give_blocks(chunk, donor).inspect_err(|_| unsafe { self.free_chunk(chunk) })?;
        Ok(chunk)
    }

    fn give_blocks(&self, chunk: Ref<Chunk>, donor: Option<&Archetype>) -> Result {
        let archetype = chunk.archetype;
        let lacks = |column: &u16| {
            let id = archetype.member(*column).id;
            donor.is_none_or(|donor| donor.find_at_first_try(id).is_none() && !donor.has(id))
        };
        if donor.is_none() {
            chunk.entities.set(self.pools.source(&chunk, None).take()?.as_ptr().cast());
        }
        for column in archetype.stored.iter().map(|stored| stored.column).filter(lacks) {
            chunk.column(column).data.set(self.pools.source(&chunk, Some(column)).take()?.as_ptr());
        }
        for column in archetype.masked.iter().copied().filter(lacks) {
            let block = self.pools.mask_source(&chunk).take()?;
            // SAFETY: the block is a mask's, for a capacity that is a power of two, and is freed with the chunk.
            let mask = unsafe { Mask::new(block, chunk.capacity().div_ceil(64) as usize) };
            chunk.column(column).mask.set(Some(mask));
        }
        Ok(())
    }

    /// Gives a chunk [`RowStamps`] if it gains from them, and there is the memory.
    #[inline(never)]
    pub fn offer_row_stamps(&self, chunk: &Chunk) {
        if !chunk.wants_row_stamps() {
            return;
        }
        let pool = self.pools.for_small_block(chunk.home);
        let Ok(block) = pool.take(Layout::new::<RowStamps>()).map(NonNull::cast) else { return };
        // SAFETY: the block is of that layout, and is freed with the chunk.
        chunk.row_stamps.set(Some(unsafe {
            block.write(RowStamps::of(chunk));
            Ref::new(block)
        }));
    }

    #[inline(never)]
    pub(super) fn free_row_stamps(&self, chunk: &Chunk) {
        if let Some(stamps) = chunk.row_stamps.take() {
            let pool = self.pools.for_small_block(chunk.home);
            // SAFETY: they came from that pool, and only the chunk had them.
            unsafe { pool.give(stamps.raw().cast(), Layout::new::<RowStamps>()) };
        }
    }

    /// Frees a chunk and the blocks that it still has, without destroying values.
    ///
    /// # Safety
    /// Nothing refers to the chunk any more.
    pub unsafe fn free_chunk(&self, chunk: Ref<Chunk>) {
        let (archetype, home) = (chunk.archetype, chunk.home);
        self.idle.release_archetype(&archetype);
        if chunk.row_stamps.get().is_some() {
            self.free_row_stamps(&chunk);
        }
        if home == Home::World {
            self.withdraw_columns(chunk);
            self.chunks.count.update(|count| count - 1);
            self.idle.note_freed(chunk.bytes());
        }
        let give = |column, block: *mut u8| {
            if !block.is_null() {
                // SAFETY: the block came from this source, since the capacity is what it was made for.
                unsafe { self.pools.source(&chunk, column).give(block) }
            }
        };
        give(None, chunk.entities().cast());
        archetype
            .stored
            .iter()
            .for_each(|stored| give(Some(stored.column), chunk.column(stored.column).data()));
        // SAFETY: as above, and the caller's promise.
        unsafe {
            for mask in archetype.masked.iter().filter_map(|&column| chunk.column(column).mask()) {
                self.pools.mask_source(&chunk).give(mask.block());
            }
            self.pools.for_header(home).give(chunk.raw().cast(), header_layout(&archetype));
        }
    }

    /// Destroys a chunk's values and frees it.
    ///
    /// # Safety
    /// As [`Self::free_chunk`].
    pub unsafe fn drop_chunk(&self, chunk: Ref<Chunk>) {
        // SAFETY: the rows hold live values, and the caller's promise.
        unsafe {
            chunk.all_rows().destroy_values();
            self.free_chunk(chunk);
        }
    }

    /// Moves a chunk's rows to blocks of another capacity. Nothing but pointers to them can tell.
    pub fn resize(&self, chunk: Ref<Chunk>, capacity: u32) -> Result {
        debug_assert!(capacity >= chunk.rows());
        let other = self.new_chunk(chunk.archetype, capacity, chunk.home, None)?;
        // SAFETY: the new blocks have room for the rows; the old ones are freed once they are raw.
        unsafe {
            other.entities().copy_from_nonoverlapping(chunk.entities(), chunk.rows() as usize);
            chunk.entities.swap(&other.entities);
            for stored in chunk.archetype.stored.iter() {
                let (old, new) = (chunk.column(stored.column), other.column(stored.column));
                if chunk.rows() > 0 {
                    stored.relocate(new.data(), old.data(), chunk.rows() as usize);
                }
                old.data.swap(&new.data);
            }
            for &column in chunk.archetype.masked.iter() {
                let (old, new) = (chunk.column(column), other.column(column));
                old.mask()
                    .zip(new.mask())
                    .into_iter()
                    .for_each(|(old, new)| new.copy(old, chunk.rows(), 0));
                old.mask.swap(&new.mask);
            }
            chunk.capacity.swap(&other.capacity);
            self.free_chunk(other);
        }
        Ok(())
    }

    /// Moves each block of a full chunk to a lower free one, if there is one, so that slabs empty.
    pub(super) fn lower_blocks(&self, chunk: Ref<Chunk>) {
        let lower = |column: Option<u16>, old: *mut u8, relocate: &dyn Fn(*mut u8)| {
            let Source::Full(slabs) = self.pools.source(&chunk, column) else { return old };
            if slabs.write().peek().is_none_or(|free| free.as_ptr() > old) {
                return old;
            }
            let Ok(new) = Source::Full(slabs).take().map(NonNull::as_ptr) else { return old };
            relocate(new);
            // SAFETY: the values have left the old block.
            unsafe { Source::Full(slabs).give(old) };
            new
        };
        let (rows, handles) = (chunk.rows() as usize, chunk.entities());
        // SAFETY: the new block is as large as the old.
        let copy =
            |new: *mut u8| unsafe { new.cast::<Entity>().copy_from_nonoverlapping(handles, rows) };
        chunk.entities.set(lower(None, handles.cast(), &copy).cast());
        for stored in chunk.archetype.stored.iter() {
            let data = &chunk.column(stored.column).data;
            // SAFETY: as above.
            data.set(lower(Some(stored.column), data.get(), &|new| unsafe {
                stored.relocate(new, data.get(), rows)
            }));
        }
    }

    /// Gives `heir` the rows, id and common columns of `donor`, destroys the donor's other values,
    /// and frees it. The heir's other columns are raw, and count as written at `stamp`.
    ///
    /// # Safety
    /// `heir` was made for this donor, with its capacity and home. The donor is in no list.
    pub unsafe fn adopt(&self, heir: Ref<Chunk>, donor: Ref<Chunk>, stamp: u64) {
        heir.entities.set(donor.entities.replace(null_mut()));
        heir.len.set(donor.rows());
        heir.id.set(donor.id.get());
        heir.moved.store(donor.moved.load(Relaxed), Relaxed);
        heir.arrived.set(donor.arrived.get());
        heir.localized.set(donor.localized.get());
        heir.sequence.set(donor.sequence.get());
        let mut olds = donor.columns();
        let mut next_old = olds.next();
        for (member, new) in heir.columns() {
            // Both archetypes list their components by id.
            while next_old.is_some_and(|(old, _)| old.id < member.id) {
                next_old = olds.next();
            }
            let Some((_, old)) = next_old.filter(|(old, _)| old.id == member.id) else {
                new.written.store(stamp, Relaxed);
                continue;
            };
            next_old = olds.next();
            new.written.store(old.written.load(Relaxed), Relaxed);
            new.toggled.store(old.toggled.load(Relaxed), Relaxed);
            // A shared value is no block of the donor's, and is set when the heir is linked elsewhere.
            new.data.set(old.data.replace(null_mut()));
            new.mask.set(old.mask.take());
        }
        // SAFETY: a column that kept its block still holds live values; and the caller's promise.
        unsafe {
            let stored = if donor.archetype.moves_inline { &[] } else { &*donor.archetype.stored };
            for stored in stored {
                let values = donor.column(stored.column).data();
                if !values.is_null() {
                    stored.destroy(values, donor.rows() as usize);
                }
            }
            self.free_chunk(donor);
        }
    }
}
