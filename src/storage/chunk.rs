//! A chunk: a header, followed in memory by a [`Column`] for each component of its archetype.

use super::lookup::Lookup;
use super::row_stamps::RowStamps;
use super::{Archetype, Entity, Entry, Home, Mask, Member, Partition};
use crate::component::ComponentId;
use crate::memory::{Links, Ref, prefetch};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One component in one chunk.
#[repr(C)]
#[derive(Default)]
pub struct Column {
    /// The rows' values, or the one shared value. Null for a tag. `ingot/table.h` needs it to come first.
    pub(super) data: Cell<*mut u8>,
    pub(super) mask: Cell<Option<Mask>>,
    /// When a value, and when a bit, last changed in place.
    pub written: AtomicU64,
    pub toggled: AtomicU64,
}

impl Column {
    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        self.data.get()
    }

    #[inline(always)]
    pub fn at(&self, row: u32, stride: usize) -> *mut u8 {
        self.data().wrapping_add(row as usize * stride)
    }

    /// Notes that a value with hooks has come from another column. Where it cannot be compared, only
    /// the stamp tells a snapshot's changes whether it was written.
    #[inline]
    pub(super) fn inherit_write(&self, from: &Self) {
        self.written.store(self.written.load(Relaxed).max(from.written.load(Relaxed)), Relaxed);
    }

    /// Takes the value of another column of the same shared component.
    #[inline]
    pub fn share_value_of(&self, other: &Self) {
        self.data.set(other.data());
    }

    /// `None` unless the component is enableable.
    #[inline(always)]
    pub fn mask(&self) -> Option<Mask> {
        self.mask.get()
    }

    #[inline(always)]
    pub fn is_enabled(&self, row: u32) -> bool {
        self.mask().is_none_or(|mask| !mask.is_disabled(row))
    }
}

/// What a sweep reads comes last, next to the columns.
#[repr(C)]
pub struct Chunk {
    /// When one of its entities last got or lost a local component. Only queries for one read it.
    pub localized: Cell<u64>,
    /// Grows along its partition's list.
    pub sequence: Cell<u64>,
    pub archetype: Ref<Archetype>,
    /// While it has no rows in the world, its archetype's own.
    pub(super) partition: Cell<Ref<Partition>>,
    /// When a row last came from elsewhere. Change filters report that, so a moved row need not
    /// carry each column's stamp along.
    pub arrived: Cell<u64>,
    /// When a row last came, went or changed places. Snapshots copy after that: the rows that
    /// `row_stamps` shows, or without those all.
    pub moved: AtomicU64,
    pub(super) row_stamps: Cell<Option<Ref<RowStamps>>>,
    pub id: Cell<u32>,
    pub(super) home: Home,
    pub(super) column_count: u16,
    pub(super) lookup: Lookup,
    pub(super) capacity: Cell<u32>,
    pub(crate) len: Cell<u32>,
    pub(super) entities: Cell<*mut Entity>,
    pub links: Links<Chunk>,
    pub(super) columns: [Column; 0],
}

impl Chunk {
    #[inline(always)]
    pub fn rows(&self) -> u32 {
        self.len.get()
    }

    #[inline(always)]
    pub fn capacity(&self) -> u32 {
        self.capacity.get()
    }

    #[inline(always)]
    pub fn entities(&self) -> *mut Entity {
        self.entities.get()
    }

    /// The partition of a chunk that has rows in the world.
    #[inline(always)]
    pub fn partition(&self) -> Ref<Partition> {
        self.partition.get()
    }

    #[inline(always)]
    pub fn find(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find(id)
    }

    /// As [`Self::find`], but it may miss: for a quick path that has a full one behind it.
    #[inline(always)]
    pub fn find_at_first_try(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find_at_first_try(id)
    }

    /// Fetches what a sweep reads of a chunk's header and first columns.
    #[inline(always)]
    pub fn prefetch(chunk: Ref<Self>) {
        let hot = chunk.as_ptr().cast::<u8>().wrapping_add(core::mem::offset_of!(Self, len));
        prefetch(hot);
        prefetch(hot.wrapping_add(64));
    }

    /// Returns how many ancestors its entities have.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.partition().depth()
    }

    /// Returns about how many bytes it has.
    pub fn bytes(&self) -> usize {
        let header = size_of::<Self>() + usize::from(self.column_count) * size_of::<Column>();
        header + self.capacity() as usize * self.archetype.row_bytes
    }

    #[inline(always)]
    pub(crate) fn handles(&self) -> &[Entity] {
        // SAFETY: each row has a handle.
        unsafe { core::slice::from_raw_parts(self.entities(), self.rows() as usize) }
    }
}

/// These take a `Ref`, since the columns lie outside what a `&Chunk` covers.
impl Ref<Chunk> {
    /// `at` is the position of a component in the chunk's archetype.
    #[inline(always)]
    pub(crate) fn column(&self, at: u16) -> &Column {
        assert!(at < self.column_count);
        // SAFETY: that was just checked.
        unsafe { self.column_unchecked(at) }
    }

    /// # Safety
    /// The chunk's archetype has such a column, and the chunk outlives the result.
    #[inline(always)]
    pub(crate) unsafe fn column_unchecked<'a>(self, at: u16) -> &'a Column {
        debug_assert!(at < self.column_count);
        // SAFETY: the header was allocated with a column for each component behind it.
        unsafe { &*(&raw const (*self.as_ptr()).columns).cast::<Column>().add(at.into()) }
    }

    /// Returns a component's entry with its column.
    #[inline(always)]
    pub(crate) fn entry_of(&self, id: ComponentId) -> Option<(&Entry, &Column)> {
        // SAFETY: the entry is of the chunk's own archetype.
        self.find(id).map(|entry| (entry, unsafe { self.column_unchecked(entry.column) }))
    }

    /// A hot loop takes [`Self::entry_of`], which is inlined.
    #[inline(never)]
    pub(crate) fn column_of(&self, id: ComponentId) -> Option<&Column> {
        self.entry_of(id).map(|(_, column)| column)
    }

    /// Returns each component of the archetype, with its column.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&Member, &Column)> + Clone {
        let members = &*self.archetype.members;
        // SAFETY: the header was allocated with a column for each component behind it.
        members.iter().zip(unsafe {
            let first = (&raw const (*self.as_ptr()).columns).cast::<Column>();
            core::slice::from_raw_parts(first, members.len())
        })
    }

    pub fn all_rows(self) -> Rows {
        Rows { chunk: self, first: 0, count: self.rows() }
    }
}

/// Where an entity is, until the next structural change.
#[derive(Clone, Copy, PartialEq)]
pub struct Row {
    pub chunk: Ref<Chunk>,
    pub row: u32,
}

impl Row {
    #[inline(always)]
    pub fn entity(self) -> Entity {
        self.chunk.handles()[self.row as usize]
    }

    /// Fetches the handle, and the start of each value.
    #[inline]
    pub fn prefetch(self) {
        prefetch(self.chunk.entities().wrapping_add(self.row as usize));
        for stored in self.chunk.archetype.stored.iter() {
            prefetch(self.chunk.column(stored.column).at(self.row, stored.size as usize));
        }
    }

    pub fn alone(self) -> Rows {
        Rows { chunk: self.chunk, first: self.row, count: 1 }
    }
}

/// Neighbouring rows of one chunk.
#[derive(Clone, Copy)]
pub struct Rows {
    pub chunk: Ref<Chunk>,
    pub first: u32,
    pub count: u32,
}

impl Rows {
    #[inline(always)]
    pub fn handles(&self) -> &[Entity] {
        &self.chunk.handles()[self.first as usize..][..self.count as usize]
    }

    pub fn iter(self) -> impl Iterator<Item = Row> {
        (self.first..self.first + self.count).map(move |row| Row { chunk: self.chunk, row })
    }
}
