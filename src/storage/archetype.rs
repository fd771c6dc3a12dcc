//! An archetype: a set of components, and how its rows are laid out. It is one block of memory, with
//! its arrays behind it.

use super::lookup::Lookup;
use super::{ArchetypeKey, Chunk, Entry, Partition, Store};
use crate::component::{Component, ComponentId, Copying, Moment, Observers};
use crate::diag::{Error, Result};
use crate::memory::{Classes, INLINE_BYTES, List, Ref, Slice, copy_small, mix, sort};
use core::alloc::Layout;
use core::cell::Cell;
use core::cmp::Ordering;
use core::ptr::NonNull;

/// A chunk has fewer rows where one column of it would be this large. A last chunk grows by copying,
/// and this bounds what one spawn pays for that.
const LARGE_COLUMN_BYTES: usize = 8 << 20;

pub struct Member {
    pub id: ComponentId,
    /// The archetype's place in the store's list.
    pub(super) place: Cell<u32>,
    pub component: Ref<Component>,
    pub store: Ref<Store>,
}

impl Member {
    pub fn place(&self) -> usize {
        self.place.get() as usize
    }
}

/// A column that has a value for each row.
#[derive(Clone, Copy)]
pub struct Stored {
    pub column: u16,
    pub size: u32,
    /// `None` where values are plain bytes.
    pub hooks: Option<Ref<Component>>,
}

impl Stored {
    /// # Safety
    /// As [`Component::relocate`].
    #[inline(always)]
    pub unsafe fn relocate(&self, to: *mut u8, from: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.hooks {
                None => copy_small(to, from, self.size as usize * count),
                Some(component) => Self::relocate_by_hook(&component, to, from, count),
            }
        }
    }

    /// # Safety
    /// As [`Component::relocate`].
    #[cold]
    unsafe fn relocate_by_hook(component: &Component, to: *mut u8, from: *mut u8, count: usize) {
        // SAFETY: the caller's promise.
        unsafe { component.relocate(to, from, count) }
    }

    /// # Safety
    /// As [`Component::destroy`].
    #[inline(always)]
    pub unsafe fn destroy(&self, values: *mut u8, count: usize) {
        if let Some(component) = self.hooks {
            // SAFETY: the caller's promise.
            unsafe { component.destroy(values, count) };
        }
    }
}

/// What a sweep reads comes first, in one cache line.
#[repr(C, align(64))]
pub struct Archetype {
    /// Its partitions that have rows, oldest first.
    pub partitions: List<Partition>,
    /// The only partition, where no component is shared. In any case it stands for the archetype
    /// among the idle ones.
    pub(super) own: Partition,
    pub(super) lookup: Lookup,
    /// The sum of its components' ON_ADD and ON_REMOVE listeners. Other moments are not counted.
    pub observers: Observers,
    /// No column has hooks or values over [`INLINE_BYTES`]: a row moves without a call.
    pub moves_inline: bool,
    /// Whether it has `INGOT_PARENT`, and so a depth.
    pub has_parent: bool,
    /// The rows in a full chunk.
    pub capacity: u32,
    /// By id. A component's position here is its column. A tag and a shared component have one too,
    /// with a stride of 0, so one lookup serves all three kinds.
    pub members: Slice<Member>,
    /// The columns with a value for each row: those without hooks, and then the others by name.
    pub stored: Slice<Stored>,
    /// The columns that have enabled bits, and those that are shared.
    pub masked: Slice<u16>,
    pub shared: Slice<u16>,
    /// The bytes of one row, its handle among them.
    pub row_bytes: usize,
    /// The first component that cannot be copied.
    pub uncopyable: Option<ComponentId>,
    /// A hash of its components' ids.
    pub hash: u64,
    /// A hash of its components' names. Where two differ, they are in the canonical order.
    pub rank: u64,
    pub key: ArchetypeKey,
    /// Counts its chunks, spare ones and snapshots' too, and its open partitions with shared values.
    /// Only an archetype that nothing holds is dropped.
    pub(super) holders: Cell<usize>,
    /// The layout of the whole block, with the arrays.
    pub(super) layout: Layout,
}

/// Writes items to the next free place of a block, which is aligned for them, and moves that on.
///
/// # Safety
/// The block has room for the items, and outlives the result.
unsafe fn append<T>(free: &mut NonNull<u8>, items: impl Iterator<Item = T>) -> Slice<T> {
    let first = free.cast::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        let len = items
            .enumerate()
            .map(|(at, item)| first.add(at).write(item))
            .fold(0, |len, ()| len + 1);
        *free = first.add(len).cast();
        Ref::new(NonNull::slice_from_raw_parts(first, len))
    }
}

impl Archetype {
    /// Makes the archetype of these sorted ids, which is in no table yet. `store_of` gives each one's
    /// store, and `capacity` is the world's.
    pub(super) fn create(
        pool: &Classes,
        ids: &[ComponentId],
        store_of: &dyn Fn(ComponentId) -> Ref<Store>,
        (key, capacity): (ArchetypeKey, u32),
    ) -> Result<Ref<Self>> {
        let entries = Lookup::size_for(ids);
        let own_bytes = |component: &Component| {
            let has_index = component.is_enableable() || component.is_shared();
            usize::from(component.stride() > 0) * size_of::<Stored>()
                + usize::from(has_index) * size_of::<u16>()
        };
        let arrays: usize =
            ids.iter().map(|&id| size_of::<Member>() + own_bytes(&store_of(id).component)).sum();
        let size = size_of::<Self>() + entries * size_of::<Entry>() + arrays;
        let layout =
            Layout::from_size_align(size, align_of::<Self>()).map_err(|_| Error::OUT_OF_MEMORY)?;
        let block = pool.take(layout)?.cast::<Self>();
        // SAFETY: the block has room for all of these, which come in order of falling alignment.
        unsafe {
            let table = block.add(1).cast::<Entry>();
            let free = &mut table.add(entries).cast();
            let member = |&id| {
                let store = store_of(id);
                Member { id, place: Cell::new(0), component: store.component, store }
            };
            let members = append(free, ids.iter().map(member));
            let columns = || (0..).zip(members.iter().map(|member| member.component));
            let stored =
                columns().filter(|(_, own)| own.stride() > 0).map(|(column, own)| Stored {
                    column,
                    size: own.size as u32,
                    hooks: (own.copying != Copying::Bytes).then_some(own),
                });
            let stored = append(free, stored);
            // Hooks may record commands, so the order in which they run follows from names too.
            sort(&mut *stored.as_ptr(), &|a, b| {
                let [a, b] =
                    [a, b].map(|own| own.hooks.as_ref().map(|component| component.name.bytes()));
                a < b
            });
            let largest = stored.iter().map(|stored| stored.size as usize).max().unwrap_or(1);
            let observers = Observers::default();
            for (_, own) in columns() {
                for moment in [Moment::Add, Moment::Remove] {
                    observers.adjust(moment, own.observers.count(moment).cast_signed());
                }
            }
            let hash = Self::hash_of(ids.iter().copied());
            block.write(Self {
                partitions: List::default(),
                own: Partition::new(Ref::new(block), hash),
                has_parent: ids.contains(&ComponentId::DEPTH),
                lookup: Lookup::new(table.as_ptr(), entries, &members),
                observers,
                moves_inline: largest <= INLINE_BYTES
                    && stored.iter().all(|stored| stored.hooks.is_none()),
                // By the size rounded down, which a few pointers more or less seldom change.
                capacity: capacity.min(((LARGE_COLUMN_BYTES / 2) >> largest.ilog2()).max(1) as u32),
                masked: append(
                    free,
                    columns().filter(|(_, own)| own.is_enableable()).map(|own| own.0),
                ),
                shared: append(free, columns().filter(|(_, own)| own.is_shared()).map(|own| own.0)),
                row_bytes: stored
                    .iter()
                    .fold(8, |sum: usize, stored| sum.saturating_add(stored.size as usize)),
                uncopyable: columns().find(|(_, own)| !own.is_copyable()).map(|(_, own)| own.id),
                hash,
                rank: columns().fold(0, |sum, (_, own)| sum.wrapping_add(own.seed)),
                key,
                holders: Cell::new(0),
                layout,
                members,
                stored,
            });
            Ok(Ref::new(block))
        }
    }

    /// The same in any order, so that a list of values need not be sorted to find its archetype.
    #[inline(always)]
    pub fn hash_of(ids: impl Iterator<Item = ComponentId>) -> u64 {
        ids.fold(0, |sum, id| sum.wrapping_add(mix(id.0.into())))
    }

    /// A hot loop takes [`Chunk::find`], which is inlined.
    #[inline(never)]
    pub fn find(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find(id)
    }

    /// As [`Self::find`], but it may miss: for a quick path that has a full one behind it.
    #[inline(always)]
    pub fn find_at_first_try(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find_at_first_try(id)
    }

    #[inline]
    pub fn has(&self, id: ComponentId) -> bool {
        self.find(id).is_some()
    }

    /// Returns how many chunks and partitions keep it from being dropped. It is for validation.
    pub fn holders(&self) -> usize {
        self.holders.get()
    }

    pub fn ids(&self) -> impl Iterator<Item = ComponentId> + Clone {
        self.members.iter().map(|member| member.id)
    }

    #[inline(always)]
    pub fn member(&self, column: u16) -> &Member {
        &self.members[usize::from(column)]
    }

    /// Returns the store of one of its components.
    pub fn store_of(&self, id: ComponentId) -> Ref<Store> {
        self.member(self.find(id).expect("the archetype has the component").column).store
    }

    /// The canonical order. It follows from the components' names alone: by their hash, and where
    /// that is equal, first the one that has the lowest name which the other lacks.
    pub fn order(&self, other: &Self) -> Ordering {
        fn lowest<'a>(own: &'a Archetype, other: &Archetype) -> Option<&'a [u8]> {
            let only = own.members.iter().filter(|member| !other.has(member.id));
            only.map(|member| member.component.name.bytes()).min()
        }
        self.rank.cmp(&other.rank).then_with(|| match (lowest(self, other), lowest(other, self)) {
            (Some(own), Some(others)) => own.cmp(others),
            (own, others) => others.is_some().cmp(&own.is_some()),
        })
    }

    /// Returns the partition of an archetype without shared components.
    #[inline(always)]
    pub fn sole_partition(&self) -> Option<Ref<Partition>> {
        self.shared.is_empty().then(|| self.own_partition())
    }

    #[inline(always)]
    pub(super) fn own_partition(&self) -> Ref<Partition> {
        // SAFETY: an archetype has a stable address, and whatever refers to this goes before it does.
        unsafe { Ref::to(&self.own) }
    }

    /// Returns the first chunk, where no component is shared.
    #[inline(always)]
    pub(super) fn first_own_chunk(&self) -> Option<Ref<Chunk>> {
        self.own.chunks.first()
    }

    /// Whether it is one of the globals entity's, which no other entity has.
    pub fn has_singletons(&self) -> bool {
        self.has(ComponentId::GLOBALS)
    }
}
