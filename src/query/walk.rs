//! The partitions that a query and its filters select, in iteration order.

use super::matches::Match;
use super::{Filters, Matched, Query, Selection, TermInfo};
use crate::memory::{Ref, Slice, prefetch, prefetch_start};
use crate::storage::{Chunk, Link, Partition, Storage};

/// Good until the next structural change.
#[derive(Clone)]
pub struct Walk {
    rest: Ref<[Match]>,
    maps: *const u16,
    /// The terms whose values are fetched ahead.
    swept: Slice<TermInfo>,
    filters: Option<Ref<Filters>>,
    storage: Ref<Storage>,
    /// How the query meets the partition last given.
    pub matched: Matched,
    /// What is left of the current archetype: without filters, and with them.
    partition: Option<Ref<Partition>>,
    link: Option<Ref<Link>>,
}

impl Walk {
    #[inline]
    pub(crate) fn new(storage: &Storage, selection: Selection) -> Self {
        let lists = selection.query.matches.settled().read();
        // SAFETY: the lists change only with the structure, and the storage outlives its queries.
        let (rest, storage) = unsafe { (Ref::to(&lists.sorted[..]), Ref::to(storage)) };
        let (maps, filters) = (lists.maps.as_ptr(), selection.filters);
        Self {
            rest,
            maps,
            swept: Slice::empty(),
            filters,
            storage,
            matched: Matched::default(),
            partition: None,
            link: None,
        }
    }

    /// Starts on the shortest chain among the filters' values.
    fn enter_filtered(&mut self, known: &Match, filters: &Filters) {
        if !known.archetype.partitions.is_empty() {
            let chains =
                filters.values.iter().map(|&value| self.storage.find_chain(known.archetype, value));
            let shortest = chains.min_by_key(|chain| chain.map_or(0, |chain| chain.len.get()));
            self.link = shortest.flatten().and_then(|chain| chain.partitions.first());
        }
    }

    fn next_filtered(&mut self, filters: &Filters) -> Option<Ref<Partition>> {
        while let Some(link) = self.link {
            self.link = link.links.next();
            if filters.values.len() == 1
                || filters.values.iter().all(|&value| link.partition.has_value(value))
            {
                return Some(link.partition);
            }
        }
        None
    }

    /// With many small archetypes each step is a chain of cache misses: the archetype, its chunk,
    /// the values. So each link is fetched some steps before the next is needed.
    #[inline(always)]
    fn look_ahead(&self, rest: &[Match]) {
        let Some(near) = rest.first_chunk::<10>() else { return };
        prefetch(near[9].archetype.as_ptr());
        near[5].archetype.first_own_chunk().into_iter().for_each(Chunk::prefetch);
        let Some(chunk) = near[1].archetype.first_own_chunk() else { return };
        let matched = self.matched_by(&near[1]);
        for (at, term) in self.swept.iter().enumerate().filter(|(_, term)| term.gives) {
            if let Some(column) = matched.column(chunk, at) {
                prefetch_start(column.data(), chunk.rows() as usize * term.stride as usize);
            }
        }
    }

    #[inline(always)]
    fn matched_by(&self, known: &Match) -> Matched {
        Matched { map: self.maps.wrapping_add(known.map) }
    }

    /// Visits every chunk of a new walk that has no filters.
    #[inline(always)]
    pub(super) fn each_unfiltered(self, mut visit: impl FnMut(Ref<Chunk>, Matched)) {
        let mut rest = self.rest.lasting();
        while let [known, later @ ..] = rest {
            rest = later;
            self.look_ahead(rest);
            for partition in known.archetype.partitions.iter(|partition| &partition.siblings) {
                for chunk in partition.iter() {
                    chunk.links.next().into_iter().for_each(Chunk::prefetch);
                    visit(chunk, self.matched_by(known));
                }
            }
        }
    }

    /// For a walk whose chunks' values are read as it goes.
    #[inline]
    pub(super) fn sweeping(self, query: &Query) -> Self {
        // SAFETY: the walk does not outlive its query.
        Self { swept: unsafe { Ref::to(&query.terms[..]) }, ..self }
    }
}

impl Iterator for Walk {
    type Item = Ref<Partition>;

    #[inline(always)]
    fn next(&mut self) -> Option<Ref<Partition>> {
        loop {
            if let Some(partition) = self.partition {
                self.partition = partition.siblings.next();
                return Some(partition);
            }
            if let Some(partition) = self.filters.and_then(|filters| self.next_filtered(&filters)) {
                return Some(partition);
            }
            let (known, rest) = self.rest.lasting().split_first()?;
            // SAFETY: a part of the same list.
            self.rest = unsafe { Ref::to(rest) };
            self.look_ahead(rest);
            self.matched = self.matched_by(known);
            match self.filters {
                None => self.partition = known.archetype.partitions.first(),
                Some(filters) => self.enter_filtered(known, &filters),
            }
        }
    }
}

impl Selection {
    /// Calls `visit` for each chunk in iteration order, whether or not a row of it matches.
    pub(crate) fn each_chunk<E>(
        self,
        storage: &Storage,
        visit: &mut dyn FnMut(Ref<Chunk>, Matched) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut walk = Walk::new(storage, self);
        while let Some(partition) = walk.next() {
            partition.iter().try_for_each(|chunk| visit(chunk, walk.matched))?;
        }
        Ok(())
    }
}
