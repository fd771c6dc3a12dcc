//! The archetypes that a query matches, in canonical order, each with its terms' columns.
//!
//! A walk reads the list of those that have rows. Making an archetype only appends to another list,
//! and filling, emptying or dropping one touches no query at all. The next reader brings the lists
//! up to date, under a lock and in room that was made before, so reading never allocates.

use super::Query;
use super::matched::{Matched, map_of};
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Lock, Ref, Slice, UncheckedCell, Vec, sort};
use crate::storage::{Archetype, ArchetypeKey, Archetypes, Chunk};
use core::sync::atomic::{AtomicU64, Ordering};

/// The end of the list of free maps.
const NO_MAP: u32 = u32::MAX;

/// An archetype that may have been dropped since.
#[derive(Clone, Copy)]
struct Known {
    key: ArchetypeKey,
    /// Which of the maps is its own.
    map: u32,
}

/// An archetype with rows.
#[derive(Clone, Copy)]
pub(super) struct Match {
    pub archetype: Ref<Archetype>,
    /// Its first chunk, where that is known. It then has one partition, and a sweep never reads the archetype.
    pub first: Option<Ref<Chunk>>,
    pub matched: Matched,
    pub rank: u64,
}

struct Lists {
    /// The matches that have rows, in order. It has room for all that are known.
    live: Vec<Match>,
    /// The matches in order, with or without rows. It has room for the fresh ones too.
    sorted: Vec<Known>,
    /// The matches that were added since the last merge, in no order.
    fresh: Vec<Known>,
    /// Each map is `map_len` words. A free one begins with the number of the next.
    maps: Vec<u16>,
    map_len: usize,
    free_map: u32,
}

pub(super) struct Matches {
    lists: UncheckedCell<Lists>,
    /// The count of occupancy changes that the live list is good for.
    good_for: AtomicU64,
    refreshing: Lock<()>,
}

impl Matches {
    pub fn new(alloc: Alloc, terms: usize) -> Self {
        let lists = Lists {
            live: Vec::new_in(alloc),
            sorted: Vec::new_in(alloc),
            fresh: Vec::new_in(alloc),
            maps: Vec::new_in(alloc),
            map_len: terms.max(1) + 1,
            free_map: NO_MAP,
        };
        Self {
            lists: UncheckedCell::new(lists),
            good_for: AtomicU64::new(u64::MAX),
            refreshing: Lock::new(alloc, ()),
        }
    }

    /// Has the next reader make the live list anew, as it must once the maps have moved.
    fn invalidate(&self) {
        self.good_for.store(u64::MAX, Ordering::Relaxed);
    }
}

impl Lists {
    fn map(&self, known: &Known) -> &[u16] {
        &self.maps[known.map as usize * self.map_len..][..self.map_len]
    }

    /// Forgets the archetypes that were dropped, and merges the fresh ones in.
    fn prune_and_merge(&mut self, archetypes: &Archetypes) {
        let (listings, Self { sorted, fresh, maps, map_len, free_map, .. }) =
            (archetypes.by_number.read(), self);
        let mut exists = |known: &Known| {
            let exists = known.key.find_in(&listings).is_some();
            if !exists {
                let next = core::mem::replace(free_map, known.map);
                maps[known.map as usize * *map_len..][..2]
                    .copy_from_slice(&[next as u16, (next >> 16) as u16]);
            }
            exists
        };
        sorted.retain(&mut exists);
        fresh.retain(&mut exists);
        let before = |a: &Known, b: &Known| {
            let (a, b) =
                a.key.find_in(&listings).zip(b.key.find_in(&listings)).expect("both exist");
            a.rank.cmp(&b.rank).then_with(|| a.archetype.order(&b.archetype)).is_lt()
        };
        sort(fresh, &before);
        let mut end = sorted.len();
        fresh.iter().for_each(|&new| sorted.push_reserved(new));
        while let Some(new) = fresh.pop() {
            let at = sorted[..end].partition_point(|old| before(old, &new));
            sorted.copy_within(at..end, at + fresh.len() + 1);
            sorted[at + fresh.len()] = new;
            end = at;
        }
    }

    /// Makes the live list. Returns false, with a part of it, if it meets an archetype that was dropped.
    fn list_live(&mut self, archetypes: &Archetypes) -> bool {
        let listings = archetypes.by_number.read();
        self.live.clear();
        for known in self.sorted.iter() {
            let Some(listing) = known.key.find_in(&listings) else { return false };
            if listing.has_rows {
                let matched = Matched { map: self.map(known).as_ptr() };
                self.live.push_reserved(Match {
                    archetype: listing.archetype,
                    first: listing.first,
                    matched,
                    rank: listing.rank,
                });
            }
        }
        true
    }
}

impl Query {
    /// Returns the matching archetypes that have rows. It is good until the next structural change.
    #[inline]
    pub(super) fn live_matches(&self, archetypes: &Archetypes) -> Slice<Match> {
        let occupancy_changes = self.key.map_or_else(
            || archetypes.occupancy_changes.get(),
            |store| store.occupancy_changes.get(),
        );
        if self.matches.good_for.load(Ordering::Acquire) != occupancy_changes {
            self.refresh(archetypes, occupancy_changes);
        }
        // SAFETY: the list changes only after a structural change, as said above.
        unsafe { Ref::to(&self.matches.lists.read().live[..]) }
    }

    /// Whether some matching archetype has rows.
    #[inline]
    pub(crate) fn has_rows(&self, archetypes: &Archetypes) -> bool {
        !self.live_matches(archetypes).is_empty()
    }

    #[inline(never)]
    fn refresh(&self, archetypes: &Archetypes, occupancy_changes: u64) {
        let _refreshing = self.matches.refreshing.lock();
        if self.matches.good_for.load(Ordering::Relaxed) != occupancy_changes {
            let mut lists = self.matches.lists.write();
            while !(lists.fresh.is_empty() && lists.list_live(archetypes)) {
                lists.prune_and_merge(archetypes);
            }
            drop(lists);
            self.matches.good_for.store(occupancy_changes, Ordering::Release);
        }
    }

    /// Makes room for [`Self::add_if_matching`].
    pub(super) fn reserve_match(&self, archetypes: &Archetypes, archetype: &Archetype) -> Result {
        if self.match_flags(archetype).is_none() {
            return Ok(());
        }
        let lists = &mut *self.matches.lists.write();
        self.matches.invalidate();
        // A query that never runs would otherwise keep every archetype that it has ever matched.
        if lists.sorted.len() + lists.fresh.len() == lists.sorted.capacity() {
            lists.prune_and_merge(archetypes);
            lists.sorted.make_room(lists.sorted.len() / 4 + 1)?;
        }
        lists.live.clear();
        lists.live.make_room(lists.sorted.capacity())?;
        lists.fresh.make_room(1)?;
        lists.maps.make_room(if lists.free_map == NO_MAP { lists.map_len } else { 0 })
    }

    /// Lists a new archetype if it matches. Room was made for it.
    pub(super) fn add_if_matching(&self, archetype: &Archetype) {
        let Some(flags) = self.match_flags(archetype) else { return };
        let Lists { fresh, maps, map_len, free_map, .. } = &mut *self.matches.lists.write();
        let map = if *free_map == NO_MAP { (maps.len() / *map_len) as u32 } else { *free_map };
        if *free_map == NO_MAP {
            (0..*map_len).for_each(|_| maps.push_reserved(u16::MAX));
        }
        let words = &mut maps[map as usize * *map_len..];
        *free_map = u32::from(words[0]) | u32::from(words[1]) << 16;
        words.iter_mut().zip(map_of(self, flags, archetype)).for_each(|(word, own)| *word = own);
        fresh.push_reserved(Known { key: archetype.key, map });
    }

    /// Takes the keys that its archetypes now hold, while the table still goes by the old ones, and
    /// gives back the memory of those that were dropped.
    pub fn rekey_and_trim(&self, archetypes: &Archetypes) {
        let lists = &mut *self.matches.lists.write();
        self.matches.invalidate();
        self.spares.clear();
        lists.prune_and_merge(archetypes);
        let Lists { live, sorted, fresh, maps, map_len, free_map } = lists;
        maps.clear();
        *free_map = NO_MAP;
        for (map, known) in (0..).zip(sorted.iter_mut()) {
            let archetype =
                known.key.find_in(&archetypes.by_number.read()).expect("it exists").archetype;
            let words = map_of(self, self.match_flags(&archetype).expect("it matched"), &archetype);
            words.chain([0]).take(*map_len).for_each(|word| maps.push_reserved(word));
            *known = Known { key: archetype.key, map };
        }
        live.clear();
        sorted.trim();
        live.trim_to(sorted.len());
        fresh.trim();
        maps.trim();
    }

    /// Whether the lists are what matching every archetype anew would give.
    pub fn is_consistent(&self, archetypes: &Archetypes) -> bool {
        let (live, listings) = (self.live_matches(archetypes), archetypes.by_number.read());
        let lists = self.matches.lists.read();
        let existing = || {
            lists
                .sorted
                .iter()
                .filter_map(|known| Some((known.key.find_in(&listings)?, lists.map(known))))
        };
        let is_right = |archetype: &Archetype, map: &[u16]| {
            self.match_flags(archetype)
                .is_some_and(|flags| map_of(self, flags, archetype).zip(map).all(|(a, b)| a == *b))
        };
        let with_rows = existing().filter(|(listing, _)| listing.has_rows);
        existing().all(|(listing, map)| is_right(&listing.archetype, map))
            && existing()
                .map(|(listing, _)| listing.archetype)
                .is_sorted_by(|a, b| a.order(b).is_lt())
            && existing().count()
                == archetypes.iter().filter(|own| self.match_flags(own).is_some()).count()
            && with_rows
                .map(|(listing, map)| (listing.archetype, listing.first, map.as_ptr()))
                .eq(live.iter().map(|own| (own.archetype, own.first, own.matched.map)))
    }
}
