//! Archetypes, and the tables that find them and their columns.

use super::{Partition, Storage, Store};
use crate::component::{
    Component, ComponentId, Copying, MAX_COLUMNS, Moment, Observers, Registry, too_many_columns,
};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, INLINE_BYTES, List, Purpose, Ref, Spread, Vec, copy_small, mix};
use core::cell::Cell;
use core::cmp::Ordering;

/// The column of an unused entry.
const EMPTY: u16 = u16::MAX;

/// What one lookup by id tells about a column.
#[repr(C, align(16))]
#[derive(Default)]
pub struct Entry {
    id: ComponentId,
    pub stride: u32,
    pub column: u16,
    pub shared: bool,
    /// Whether a caller's value can go into a new row as bytes, with no hook and no check.
    pub fills_as_bytes: Cell<bool>,
    /// Whether it can go over a live value in that way: it has a size, and no listener hears of it.
    pub sets_as_bytes: Cell<bool>,
}

impl Entry {
    /// Decides which quick paths are open to the column.
    pub(super) fn choose_paths(&self, component: &Component) {
        let is_bytes =
            component.copying == Copying::Bytes && !self.shared && !component.has_handles();
        self.fills_as_bytes.set(is_bytes);
        self.sets_as_bytes.set(is_bytes && self.stride > 0 && !component.observers.watch_writes());
    }
}

/// An open-addressed table that is at most half full. Ids are small and dense, so they are their
/// own hash. An unused entry has an id whose place is elsewhere, so a hit takes one comparison.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Lookup {
    entries: *const Entry,
    /// In bytes.
    mask: usize,
}

impl Lookup {
    #[inline(always)]
    pub(super) fn find(&self, id: ComponentId) -> Option<&Entry> {
        if let Some(home) = self.find_at_home(id) {
            return Some(home);
        }
        let mut taken = (0..)
            .map(|step| self.entry(id.index().wrapping_add(step)))
            .take_while(|entry| entry.column != EMPTY);
        taken.find(|entry| entry.id == id)
    }

    /// Finds a component unless another has taken its place, which is rare.
    #[inline(always)]
    pub(super) fn find_at_home(&self, id: ComponentId) -> Option<&Entry> {
        Some(self.entry(id.index())).filter(|home| home.id == id)
    }

    #[inline(always)]
    fn entry(&self, at: usize) -> &Entry {
        // SAFETY: the mask keeps it within the table, which lives as long as its archetype.
        unsafe { &*self.entries.byte_add(at.wrapping_mul(size_of::<Entry>()) & self.mask) }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub id: ComponentId,
    pub component: Ref<Component>,
    pub store: Ref<Store>,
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
    /// Those that have rows, oldest first.
    pub partitions: List<Partition>,
    /// The only partition, where no component is shared.
    pub(super) own: Partition,
    pub(super) lookup: Lookup,
    pub observers: Observers,
    /// By id. A component's position here is its column.
    pub members: Vec<Member>,
    pub stored: Vec<Stored>,
    /// The columns that have enabled bits, and those that are shared.
    pub masked: Vec<u16>,
    pub shared: Vec<u16>,
    /// No column has hooks or values over [`INLINE_BYTES`]: a row moves without a call.
    pub lean: bool,
    /// The bytes of one row, its handle among them.
    pub row_bytes: usize,
    /// The first component that cannot be copied.
    pub uncopyable: Option<ComponentId>,
    pub hash: u64,
    /// A hash of its components' names. Where two differ, they are in the canonical order.
    pub rank: u64,
    /// Chunks that exist, spare ones and snapshots' too. Only an archetype with none is dropped.
    pub(super) chunk_count: Cell<usize>,
    /// What `lookup` points to.
    _entries: Vec<Entry>,
}

impl Spread for Ref<Archetype> {
    fn spread(&self) -> u64 {
        self.hash
    }
}

/// Leads to the archetype that differs from `from` by one component.
#[derive(Clone, Copy)]
pub struct Edge {
    pub from: Ref<Archetype>,
    pub component: ComponentId,
    pub to: Ref<Archetype>,
}

impl Edge {
    fn key(from: &Archetype, component: ComponentId) -> u64 {
        mix(from.hash ^ u64::from(component.0))
    }
}

impl Spread for Edge {
    fn spread(&self) -> u64 {
        Self::key(&self.from, self.component)
    }
}

impl Archetype {
    /// The same in any order, so that a list of values need not be sorted to find its archetype.
    #[inline(always)]
    pub fn hash_of(ids: impl Iterator<Item = ComponentId>) -> u64 {
        ids.fold(0, |sum, id| sum.wrapping_add(mix(id.0.into())))
    }

    #[inline(always)]
    pub fn find(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find(id)
    }

    /// As [`Self::find`], but it may miss: for a quick path that has a full one behind it.
    #[inline(always)]
    pub fn guess(&self, id: ComponentId) -> Option<&Entry> {
        self.lookup.find_at_home(id)
    }

    #[inline(always)]
    pub fn has(&self, id: ComponentId) -> bool {
        self.find(id).is_some()
    }

    pub fn ids(&self) -> impl Iterator<Item = ComponentId> + Clone {
        self.members.iter().map(|member| member.id)
    }

    #[inline(always)]
    pub fn component(&self, column: u16) -> Ref<Component> {
        self.members[usize::from(column)].component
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

    /// The partition of an archetype without shared components.
    #[inline(always)]
    pub fn sole_partition(&self) -> Option<Ref<Partition>> {
        // SAFETY: archetypes have stable addresses, and outlive their chunks and edges.
        self.shared.is_empty().then(|| unsafe { Ref::to(&self.own) })
    }

    /// The first chunk, where no component is shared. It reads only the first cache line.
    #[inline(always)]
    pub fn first_own_chunk(&self) -> Option<Ref<super::Chunk>> {
        self.own.chunks.first()
    }

    /// Whether it is one of the globals entity's, which no other entity has.
    pub fn has_singletons(&self) -> bool {
        self.has(ComponentId::GLOBALS)
    }

    pub fn is_unused(&self) -> bool {
        self.chunk_count.get() == 0
    }

    /// The smallest size in which no two ids collide, if that is at most 64; otherwise at least 64.
    fn table_size(members: &[Member]) -> usize {
        let least = (members.len() * 2).next_power_of_two().max(4);
        let places = |size: usize| {
            members.iter().fold(0u64, |places, member| places | 1 << (member.id.index() % size))
        };
        [4, 8, 16, 32, 64]
            .into_iter()
            .find(|&size| size >= least && places(size).count_ones() as usize == members.len())
            .unwrap_or(least.max(64))
    }

    fn describe(alloc: Alloc, members: Vec<Member>) -> Result<Self> {
        let mut entries = Vec::new_in(alloc);
        let slots = Self::table_size(&members);
        entries.room(slots)?;
        (1..=slots as u32).for_each(|next| {
            entries.put(Entry { id: ComponentId(next), column: EMPTY, ..Entry::default() })
        });
        let (mut stored, mut masked, mut shared) =
            (Vec::new_in(alloc), Vec::new_in(alloc), Vec::new_in(alloc));
        let observers = Observers::default();
        for (column, &Member { id, component, .. }) in (0..).zip(members.iter()) {
            let stride = component.stride() as u32;
            let mut at = id.index() % slots;
            while entries[at].column != EMPTY {
                at = (at + 1) % slots;
            }
            entries[at] =
                Entry { id, stride, column, shared: component.is_shared(), ..Entry::default() };
            entries[at].choose_paths(&component);
            if stride > 0 {
                stored.add(Stored {
                    column,
                    size: stride,
                    hooks: (component.copying != Copying::Bytes).then_some(component),
                })?;
            }
            if component.is_enableable() {
                masked.add(column)?;
            }
            if component.is_shared() {
                shared.add(column)?;
            }
            for moment in [Moment::Add, Moment::Remove] {
                observers.adjust(moment, component.observers.count(moment).cast_signed());
            }
        }
        Ok(Self {
            partitions: List::default(),
            own: Partition::default(),
            lookup: Lookup { entries: entries.as_ptr(), mask: (slots - 1) * size_of::<Entry>() },
            observers,
            lean: stored
                .iter()
                .all(|stored| stored.hooks.is_none() && stored.size as usize <= INLINE_BYTES),
            row_bytes: stored
                .iter()
                .fold(8, |sum: usize, stored| sum.saturating_add(stored.size as usize)),
            uncopyable: members
                .iter()
                .find(|member| member.component.copying == Copying::MoveOnly)
                .map(|member| member.id),
            hash: Self::hash_of(members.iter().map(|member| member.id)),
            rank: members.iter().fold(0, |sum, member| sum.wrapping_add(member.component.seed)),
            chunk_count: Cell::new(0),
            members,
            stored,
            masked,
            shared,
            _entries: entries,
        })
    }
}

impl Storage {
    /// `ids` are sorted.
    pub fn find_archetype(&self, ids: &[ComponentId]) -> Option<Ref<Archetype>> {
        let hash = Archetype::hash_of(ids.iter().copied());
        self.archetypes.read().find(hash, |known| known.ids().eq(ids.iter().copied())).copied()
    }

    #[inline]
    pub fn follow_edge(
        &self,
        from: Ref<Archetype>,
        component: ComponentId,
    ) -> Option<Ref<Archetype>> {
        let edges = self.edges.read();
        edges
            .find(Edge::key(&from, component), |edge| {
                edge.from == from && edge.component == component
            })
            .map(|edge| edge.to)
    }

    /// Makes the archetype of these sorted ids. `announce` tells the queries; if it fails, there is
    /// no archetype.
    #[cold]
    pub fn create_archetype(
        &self,
        registry: &Registry,
        ids: &[ComponentId],
        announce: &dyn Fn(Ref<Archetype>) -> Result,
    ) -> Result<Ref<Archetype>> {
        if ids.len() > MAX_COLUMNS {
            return Err(too_many_columns());
        }
        let alloc = self.heap.account(Purpose::Structure);
        let mut members = Vec::new_in(alloc);
        members.room(ids.len())?;
        for &id in ids {
            let component = registry.known(id);
            let store = self.open_store(component)?;
            store.archetypes.write().room(1)?;
            members.put(Member { id, component, store });
        }
        self.archetypes.write().room(1)?;
        let archetype = self.structure.boxed(Archetype::describe(alloc, members)?)?;
        archetype.own.archetype.set(Some(archetype));
        // SAFETY: nothing has kept the archetype.
        announce(archetype).inspect_err(|_| unsafe { self.structure.unbox(archetype) })?;
        archetype.members.iter().for_each(|member| member.store.archetypes.write().put(archetype));
        self.archetypes.write().put(archetype);
        Ok(archetype)
    }
}
