//! The partitions that a query and its filters select, in iteration order.

use super::matches::Match;
use super::{Filters, Matched, Selection};
use crate::memory::{Ref, prefetch};
use crate::storage::{Chunk, Link, Partition, Storage};

/// Good until the next structural change.
pub struct Walk {
    rest: Ref<[Match]>,
    maps: *const u16,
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

    /// With many small archetypes each step is a chain of cache misses, so the first links of later
    /// steps' chains are fetched now.
    #[inline(always)]
    fn look_ahead(rest: &[Match]) {
        if let Some(far) = rest.get(7) {
            prefetch(far.archetype.as_ptr());
            if let Some(chunk) = rest[3].archetype.first_own_chunk() {
                Chunk::prefetch(chunk);
            }
        }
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
            Self::look_ahead(rest);
            self.matched =
                Matched { map: self.maps.wrapping_add(known.map as usize), bits: known.bits };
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
