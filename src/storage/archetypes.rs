//! A world's archetypes: finding, making and dropping them, and which of them have rows.
//!
//! Queries keep keys, not pointers, for those without rows. So dropping an archetype tells no query.

use super::{Archetype, Chunk, Partition, Shortcut, Tables};
use crate::component::{ComponentId, MAX_COLUMNS, Registry, Value, too_many_columns};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Hashed, Ref, Sharded, UncheckedCell, Vec, mix};
use core::cell::Cell;

/// How many steps from one archetype to another are remembered.
const EDGES: usize = 128;

const RECENT: usize = 8;

/// Names an archetype, and no later one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ArchetypeKey {
    /// How many archetypes the world had made, this one too.
    serial: u64,
    /// Its place in the table, which another may have after it.
    number: u32,
}

/// What a query needs to know of an archetype, without a cache miss for it.
pub struct Listing {
    /// 0 where the place is free.
    serial: u64,
    pub rank: u64,
    pub archetype: Ref<Archetype>,
    pub has_rows: bool,
    /// Its first chunk, where that is known. It never is with a shared component.
    pub first: Option<Ref<Chunk>>,
}

/// Leads to the archetype that differs from `from` by one component.
#[derive(Clone, Copy)]
struct Edge {
    from: Ref<Archetype>,
    to: Ref<Archetype>,
    component: ComponentId,
    /// It holds while this is the count of dropped archetypes.
    dropped: u64,
}

#[derive(Default)]
pub struct FormerShortcut {
    /// It may have been freed, if the shortcut has lapsed.
    pub from: Cell<Option<Ref<Partition>>>,
    pub shortcut: Cell<Option<Shortcut>>,
}

impl Hashed for Ref<Archetype> {
    fn stored_hash(&self) -> u64 {
        self.hash
    }
}

pub struct Archetypes {
    /// The archetypes of the last quick spawns of several kinds.
    recent: [Cell<Option<Ref<Archetype>>>; RECENT],
    /// Counts the times that an archetype got its first row, lost its last, or changed its first chunk.
    pub occupancy_changes: Cell<u64>,
    by_ids: UncheckedCell<Sharded<Archetype>>,
    pub by_number: UncheckedCell<Vec<Listing>>,
    /// The free places of `by_number`. It has room for all of them, so dropping cannot fail.
    free_numbers: UncheckedCell<Vec<u32>>,
    made: Cell<u64>,
    dropped: Cell<u64>,
    /// Empty until there is a second archetype.
    edges: UncheckedCell<Vec<Cell<Option<Edge>>>>,
    /// Shortcuts that their partitions have had, for when several kinds take turns. It is as long as `edges`.
    shortcuts: UncheckedCell<Vec<FormerShortcut>>,
}

impl ArchetypeKey {
    /// Returns `None` once the archetype has been dropped.
    #[inline(always)]
    pub fn find_in(self, listings: &[Listing]) -> Option<&Listing> {
        listings.get(self.number as usize).filter(|listing| listing.serial == self.serial)
    }
}

impl Archetypes {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self {
            recent: Default::default(),
            occupancy_changes: Cell::new(0),
            by_ids: UncheckedCell::new(Sharded::new(alloc)),
            by_number: UncheckedCell::new(Vec::new_in(alloc)),
            free_numbers: UncheckedCell::new(Vec::new_in(alloc)),
            made: Cell::new(0),
            dropped: Cell::new(0),
            edges: UncheckedCell::new(Vec::new_in(alloc)),
            shortcuts: UncheckedCell::new(Vec::new_in(alloc)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Ref<Archetype>> {
        (0..self.by_number.read().len()).filter_map(|number| {
            self.by_number.read().get(number).filter(|own| own.serial != 0).map(|own| own.archetype)
        })
    }

    /// Returns where the archetype of the last spawn with values like these is kept. Kinds of entity
    /// mostly differ in their last component or in their number.
    #[inline(always)]
    pub fn recent(&self, values: &[Value]) -> &Cell<Option<Ref<Archetype>>> {
        &self.recent
            [values.last().map_or(0, |last| last.component.index() + 4 * values.len()) % RECENT]
    }

    /// Returns some archetype with this hash of ids.
    #[inline]
    pub fn find_by_hash(&self, hash: u64) -> Option<Ref<Archetype>> {
        self.by_ids.read().find(hash, |known| known.hash == hash)
    }

    /// Whether an archetype is in the table. It is for validation.
    pub fn contains(&self, archetype: Ref<Archetype>) -> bool {
        archetype.key.find_in(&self.by_number.read()).is_some_and(|own| own.archetype == archetype)
    }

    /// Finds the archetype of these sorted ids.
    pub fn find(&self, ids: &[ComponentId]) -> Option<Ref<Archetype>> {
        let hash = Archetype::hash_of(ids.iter().copied());
        self.by_ids
            .read()
            .find(hash, |known| known.hash == hash && known.ids().eq(ids.iter().copied()))
    }

    /// Finds the archetype that has the component if `from` lacks it, and lacks it if `from` has it.
    #[inline]
    pub fn neighbour(
        &self,
        from: Ref<Archetype>,
        component: ComponentId,
    ) -> Option<Ref<Archetype>> {
        let (step, dropped) = (mix(component.0.into()), self.dropped.get());
        let edges = self.edges.read();
        let cached = edges.get((from.hash ^ step >> 8) as usize % EDGES)?;
        if let Some(edge) = cached
            .get()
            .filter(|edge| (edge.from, edge.component, edge.dropped) == (from, component, dropped))
        {
            return Some(edge.to);
        }
        let adds = !from.has(component);
        let hash = if adds { from.hash.wrapping_add(step) } else { from.hash.wrapping_sub(step) };
        let differs_by_it = |to: &Ref<Archetype>| {
            let (smaller, larger) = if adds { (&*from, &**to) } else { (&**to, &*from) };
            to.hash == hash
                && larger.members.len() == smaller.members.len() + 1
                && larger.ids().filter(|&id| id != component).eq(smaller.ids())
        };
        let to = self.by_ids.read().find(hash, differs_by_it)?;
        cached.set(Some(Edge { from, to, component, dropped }));
        Some(to)
    }

    /// Returns the place that a partition's shortcut for a component shares with others. One partition's for
    /// neighbouring ids never share one.
    #[inline(always)]
    pub fn former_shortcut(&self, from: &Partition, id: ComponentId) -> Option<&FormerShortcut> {
        self.former_shortcuts().get((from.hash as usize).wrapping_add(id.index()) % EDGES)
    }

    #[inline(always)]
    pub fn former_shortcuts(&self) -> &[FormerShortcut] {
        let all = self.shortcuts.read();
        // SAFETY: once it has items, it never changes but through their cells.
        unsafe { core::slice::from_raw_parts(all.as_ptr(), all.len()) }
    }

    /// Brings an archetype's listing up to date, after the first chunk of one of its partitions has come,
    /// gone or been replaced.
    #[inline]
    pub(super) fn update_listing(&self, archetype: &Archetype) {
        self.set_listing(archetype, !archetype.partitions.is_empty(), archetype.first_own_chunk());
    }

    /// The same, where the first chunk has gone and others remain. A change by query may take them all in
    /// turn, so the listing does not follow each.
    #[inline]
    pub(super) fn forget_first_chunk(&self, archetype: &Archetype) {
        if self.by_number.read()[archetype.key.number as usize].first.is_some() {
            self.set_listing(archetype, true, None);
        }
    }

    #[inline(never)]
    fn set_listing(&self, archetype: &Archetype, has_rows: bool, first: Option<Ref<Chunk>>) {
        let listing = &mut self.by_number.write()[archetype.key.number as usize];
        if (listing.has_rows, listing.first) == (has_rows, first) {
            return;
        }
        (listing.has_rows, listing.first) = (has_rows, first);
        self.occupancy_changes.update(|count| count + 1);
        archetype
            .members
            .iter()
            .for_each(|member| member.store.occupancy_changes.update(|count| count + 1));
    }

    /// Makes room for one more with this hash, and returns the key that it will have.
    fn reserve(&self, hash: u64) -> Result<ArchetypeKey> {
        let (mut by_number, mut free) = (self.by_number.write(), self.free_numbers.write());
        self.by_ids.write().make_room(hash)?;
        let mut edges = self.edges.write();
        if edges.is_empty() && !by_number.is_empty() {
            let mut shortcuts = self.shortcuts.write();
            shortcuts.make_room(EDGES)?;
            edges.make_room(EDGES)?;
            (0..EDGES).for_each(|_| shortcuts.push_reserved(FormerShortcut::default()));
            (0..EDGES).for_each(|_| edges.push_reserved(Cell::new(None)));
        }
        if free.is_empty() {
            by_number.make_room(1)?;
            free.make_room(by_number.len() + 1)?;
        }
        let number = free.last().copied().unwrap_or(by_number.len() as u32);
        Ok(ArchetypeKey { serial: self.made.get() + 1, number })
    }

    fn insert(&self, archetype: Ref<Archetype>) {
        let listing = Listing {
            serial: archetype.key.serial,
            rank: archetype.rank,
            archetype,
            has_rows: false,
            first: None,
        };
        match self.free_numbers.write().pop() {
            Some(number) => self.by_number.write()[number as usize] = listing,
            None => self.by_number.write().push_reserved(listing),
        }
        self.by_ids.write().insert_reserved(archetype);
        self.made.set(archetype.key.serial);
    }

    fn remove(&self, archetype: Ref<Archetype>) {
        self.by_ids.write().remove(archetype);
        self.by_number.write()[archetype.key.number as usize].serial = 0;
        self.free_numbers.write().push_reserved(archetype.key.number);
        self.recent
            .iter()
            .for_each(|own| own.update(|recent| recent.filter(|&recent| recent != archetype)));
        self.dropped.update(|dropped| dropped + 1);
    }

    /// Gives the archetypes the lowest numbers, and the rest of the table back. `rekey` runs while
    /// they hold their new keys, and the table still goes by the old ones.
    ///
    /// # Safety
    /// No reference to an archetype is alive.
    pub(super) unsafe fn renumber(&self, rekey: &dyn Fn()) {
        for (number, archetype) in (0..).zip(self.iter()) {
            // SAFETY: the caller's promise.
            unsafe { (*archetype.as_ptr()).key.number = number };
        }
        rekey();
        let mut by_number = self.by_number.write();
        by_number.retain(|listing| listing.serial != 0);
        by_number.trim();
        self.free_numbers.write().clear();
        self.free_numbers.write().trim_to(by_number.len());
        self.by_ids.write().trim();
    }

    /// Whether both tables lead to the same archetypes, and every remembered step to one of those.
    pub fn is_consistent(&self) -> bool {
        let by_number = self.by_number.read();
        let is_known = |archetype: Ref<Archetype>| {
            by_number.iter().any(|own| own.serial != 0 && own.archetype == archetype)
        };
        let is_listed = |archetype: Ref<Archetype>| {
            archetype.key.find_in(&by_number).is_some_and(|own| {
                own.archetype == archetype
                    && own.has_rows != archetype.partitions.is_empty()
                    && own.first.is_none_or(|first| Some(first) == archetype.first_own_chunk())
            })
        };
        let edges = self.edges.read();
        let mut edges =
            edges.iter().filter_map(Cell::get).filter(|edge| edge.dropped == self.dropped.get());
        self.by_ids.read().iter().all(is_listed)
            && self.by_ids.read().len() + self.free_numbers.read().len() == by_number.len()
            && self.recent.iter().filter_map(Cell::get).all(is_known)
            && edges.all(|edge| is_known(edge.from) && is_known(edge.to))
    }
}

impl Tables {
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
        for &id in ids {
            self.open_store(registry.known(id))?.archetypes.write().make_room(1)?;
        }
        let key = self.archetypes.reserve(Archetype::hash_of(ids.iter().copied()))?;
        let store_of = |id| self.stores.get(id).expect("it was opened");
        let archetype =
            Archetype::create(&self.pools.archetypes, ids, &store_of, (key, self.pools.capacity))?;
        // SAFETY: nothing has kept the archetype.
        announce(archetype).inspect_err(|_| unsafe {
            self.pools.archetypes.give(archetype.raw().cast(), archetype.layout)
        })?;
        for member in archetype.members.iter() {
            let mut archetypes = member.store.archetypes.write();
            member.place.set(archetypes.len() as u32);
            archetypes.push_reserved(archetype);
        }
        self.archetypes.insert(archetype);
        self.idle.note_made(archetype.layout.size());
        self.idle.update(archetype.own_partition());
        Ok(archetype)
    }

    /// # Safety
    /// The archetype has no chunk and no partition with shared values, and the caller does not use it again.
    pub(super) unsafe fn drop_archetype(&self, archetype: Ref<Archetype>) {
        self.idle.remove(archetype.own_partition());
        self.idle.note_freed(archetype.layout.size());
        self.partitions.invalidate_shortcuts();
        self.archetypes.remove(archetype);
        for member in archetype.members.iter() {
            let (mut archetypes, place) = (member.store.archetypes.write(), member.place.get());
            archetypes.swap_remove(place as usize);
            if let Some(moved) = archetypes.get(place as usize) {
                moved
                    .member(moved.find(member.id).expect("it is in the list").column)
                    .place
                    .set(place);
            }
        }
        // SAFETY: no table, store, shortcut or query leads to it any more; and the caller's promise.
        unsafe { self.pools.archetypes.give(archetype.raw().cast(), archetype.layout) };
    }
}
