//! The archetypes that a query matches, in canonical order, each with its terms' columns.
//!
//! A new match is only appended. The next reader merges the new ones in, under a lock and in room
//! that was made for them: so making an archetype does not cost the length of the list, and reading
//! never allocates.

use super::terms::Rule;
use super::{MAX_TERMS, Query};
use crate::component::ComponentId;
use crate::diag::Result;
use crate::memory::{Alloc, Grow, Part, Ref, Vec, sort};
use crate::storage::{Archetype, Chunk, Column, Row, Storage};
use core::sync::atomic::{AtomicBool, Ordering};
use spin::mutex::SpinMutex;

const MISSING: u16 = u16::MAX;

/// The first word of a map: some bit decides whether a row matches; and the bits of the ANY terms
/// do, since none of those passes without.
const TESTS_BITS: u16 = 1;
const TESTS_ANY: u16 = 2;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub archetype: Ref<Archetype>,
    /// Where its map begins: a word of flags, then each term's column.
    pub map: usize,
}

/// How a query meets one archetype. Good until the next structural change.
#[derive(Clone, Copy, Default)]
pub struct Matched {
    pub(super) map: *const u16,
}

impl Matched {
    /// For a view of no rows: no bit is tested, and no term has a column.
    pub const NO_COLUMNS: Self = {
        static MAP: [u16; MAX_TERMS + 1] = {
            let mut map = [MISSING; MAX_TERMS + 1];
            map[0] = 0;
            map
        };
        Self { map: MAP.as_ptr() }
    };

    #[inline(always)]
    fn word(&self, at: usize) -> u16 {
        // SAFETY: the map has its flags, and an entry for each of the query's terms.
        unsafe { *self.map.add(at) }
    }

    #[inline(always)]
    pub(crate) fn tests_bits(&self) -> bool {
        self.word(0) != 0
    }

    #[inline(always)]
    pub(super) fn tests_any(&self) -> bool {
        self.word(0) & TESTS_ANY != 0
    }

    /// A term's column in a chunk of the archetype.
    #[inline(always)]
    pub(crate) fn column<'a>(&self, chunk: Ref<Chunk>, term: usize) -> Option<&'a Column> {
        let column = self.word(term + 1);
        (column != MISSING).then(|| chunk.column(column))
    }
}

pub(super) struct Lists {
    pub sorted: Vec<Match>,
    /// With their archetypes' ranks, so that sorting follows few pointers.
    fresh: Vec<(u64, Match)>,
    pub maps: Vec<u16>,
}

pub(super) struct Matches {
    lists: Part<Lists>,
    unsettled: AtomicBool,
    merging: SpinMutex<()>,
}

impl Matches {
    pub fn new(alloc: Alloc) -> Self {
        let lists = Lists {
            sorted: Vec::new_in(alloc),
            fresh: Vec::new_in(alloc),
            maps: Vec::new_in(alloc),
        };
        Self {
            lists: Part::new(lists),
            unsettled: AtomicBool::new(false),
            merging: SpinMutex::new(()),
        }
    }

    #[inline]
    pub fn settled(&self) -> &Part<Lists> {
        if self.unsettled.load(Ordering::Acquire) {
            self.settle();
        }
        &self.lists
    }

    #[cold]
    fn settle(&self) {
        let _merging = self.merging.lock();
        if !self.unsettled.load(Ordering::Relaxed) {
            return;
        }
        {
            let Lists { sorted, fresh, .. } = &mut *self.lists.write();
            let before = |a: &Match, b: &Match| a.archetype.order(&b.archetype).is_lt();
            sort(fresh, &|a, b| a.0 < b.0 || (a.0 == b.0 && before(&a.1, &b.1)));
            let mut end = sorted.len();
            fresh.iter().for_each(|&(_, new)| sorted.put(new));
            while let Some((_, new)) = fresh.pop() {
                let at = sorted[..end].partition_point(|old| before(old, &new));
                sorted.copy_within(at..end, at + fresh.len() + 1);
                sorted[at + fresh.len()] = new;
                end = at;
            }
        }
        self.unsettled.store(false, Ordering::Release);
    }
}

impl Query {
    /// The flags of the archetype's map, if it matches.
    fn judge(&self, archetype: &Archetype) -> Option<u16> {
        let hidden = |tag| {
            archetype.has(tag) && !self.terms.iter().any(|term| term.id == tag && !term.is_lookup())
        };
        let (mut matter, mut wants_any, mut has_any, mut has_plain_any) =
            (false, false, false, false);
        for term in self.terms.iter() {
            let has = archetype.has(term.id);
            let passes = match term.rule {
                Rule::All | Rule::Present => has,
                Rule::Disabled => has && term.tests_bits,
                Rule::None => !has || term.tests_bits,
                Rule::Absent => !has,
                Rule::Optional | Rule::Lookup => true,
                Rule::Any => {
                    wants_any = true;
                    has_any |= has;
                    has_plain_any |= has && !term.tests_bits;
                    continue;
                }
            };
            if !passes {
                return None;
            }
            matter |= has && term.tests_bits;
        }
        let any = has_any && !has_plain_any;
        let shown = ![ComponentId::PREFAB, ComponentId::INACTIVE, ComponentId::GLOBALS]
            .into_iter()
            .any(hidden);
        (shown && wants_any == has_any).then_some(if any {
            TESTS_BITS | TESTS_ANY
        } else {
            TESTS_BITS * u16::from(matter)
        })
    }

    fn map_of(&self, archetype: &Archetype) -> impl Iterator<Item = u16> {
        let column = |term: &super::TermInfo| {
            archetype
                .find(term.id)
                .filter(|_| !term.is_lookup())
                .map_or(MISSING, |entry| entry.column)
        };
        self.judge(archetype).into_iter().chain(self.terms.iter().map(column))
    }

    /// Whether the entity in a row matches, with the query's filters and whatever has changed.
    pub fn matches_row(&self, Row { chunk, row }: Row) -> bool {
        let (mut map, partition) = ([0; MAX_TERMS + 1], chunk.partition());
        if self.judge(&chunk.archetype).is_none() {
            return false;
        }
        map.iter_mut().zip(self.map_of(&chunk.archetype)).for_each(|(slot, word)| *slot = word);
        let filters = self.filters.get();
        filters
            .iter()
            .flat_map(|filters| filters.values.iter())
            .all(|&value| partition.has_value(value))
            && self.word_of(Matched { map: map.as_ptr() }, chunk, row) >> (row % 64) & 1 != 0
    }

    /// Makes room for [`Self::offer`].
    pub(super) fn prepare(&self, archetype: &Archetype) -> Result {
        if self.judge(archetype).is_some() {
            let Lists { sorted, fresh, maps } = &mut *self.matches.lists.write();
            sorted.room(fresh.len() + 1)?;
            fresh.room(1)?;
            maps.room(self.terms.len() + 1)?;
        }
        Ok(())
    }

    pub(super) fn offer(&self, archetype: Ref<Archetype>) {
        if self.judge(&archetype).is_some() {
            let Lists { fresh, maps, .. } = &mut *self.matches.lists.write();
            fresh.put((archetype.rank, Match { archetype, map: maps.len() }));
            self.map_of(&archetype).for_each(|column| maps.put(column));
            self.matches.unsettled.store(true, Ordering::Relaxed);
        }
    }

    /// Forgets the archetypes that are about to be dropped.
    pub fn forget_unused(&self) {
        let Lists { sorted, fresh, maps } = &mut *self.matches.settled().write();
        sorted.retain(|known| !known.archetype.is_unused());
        maps.clear();
        for known in sorted.iter_mut() {
            known.map = maps.len();
            self.map_of(&known.archetype).for_each(|column| maps.put(column));
        }
        sorted.trim();
        fresh.trim();
        maps.trim();
    }

    pub fn archetype_count(&self) -> usize {
        self.matches.settled().read().sorted.len()
    }

    /// Whether the cache is what matching every archetype anew would give.
    pub fn is_consistent(&self, storage: &Storage) -> bool {
        let Lists { sorted, maps, .. } = &*self.matches.settled().read();
        let right = |known: &Match| {
            self.map_of(&known.archetype).eq(maps[known.map..][..=self.terms.len()].iter().copied())
        };
        sorted.iter().all(right)
            && sorted.is_sorted_by(|a, b| a.archetype.order(&b.archetype).is_lt())
            && sorted.len()
                == storage
                    .archetypes
                    .read()
                    .iter()
                    .filter(|archetype| self.judge(archetype).is_some())
                    .count()
    }
}
