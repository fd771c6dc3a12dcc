//! The partitions that a query and its filters select, in iteration order.

use super::matches::Match;
use super::{Filters, Matched, Query, Selection, TermInfo};
use crate::memory::{Ref, Slice, prefetch, prefetch_start};
use crate::storage::{Archetypes, Chunk, Holder, Link, Partition, SharedValue, Storage};

/// Good until the next structural change.
pub struct Walk {
    rest: Slice<Match>,
    /// The terms whose values are fetched ahead.
    swept: Slice<TermInfo>,
    filters: Option<Ref<Filters>>,
    /// A filter's value that so few archetypes have that the walk goes from one of them to the next.
    rare: Option<Ref<SharedValue>>,
    storage: Ref<Storage>,
    /// How the query meets the partition last given.
    pub matched: Matched,
    /// What is left of the current archetype: without filters, and with them.
    partition: Option<Ref<Partition>>,
    link: Option<Ref<Link>>,
    /// Where parents come first: the depth that it is at, and all of the matches.
    level: Option<(u32, Slice<Match>)>,
}

/// With many small archetypes each step is a chain of cache misses: the chunk, and then its values.
/// So each link is fetched some steps before the next is needed.
#[inline(always)]
fn look_ahead(swept: &[TermInfo], rest: &[Match], reads_archetypes: bool) {
    let Some(near) = rest.first_chunk::<10>() else { return };
    near[9].first.into_iter().for_each(Chunk::prefetch);
    if reads_archetypes || near[9].first.is_none() {
        prefetch(near[9].archetype.as_ptr());
    }
    let Some(chunk) = near[3].first else { return };
    for (at, term) in swept.iter().enumerate().filter(|(_, term)| term.gives) {
        // SAFETY: the terms are the query's, and the chunk is of that archetype.
        if let Some(column) = unsafe { near[3].matched.column(chunk, at) } {
            prefetch_start(column.data(), chunk.rows() as usize * term.stride as usize);
        }
    }
}

impl Query {
    /// Visits every chunk, as a walk without filters would, with its state in registers. The values of `swept`, which is
    /// its terms or empty, are fetched ahead.
    #[inline(always)]
    pub(crate) fn each_unfiltered(
        &self,
        archetypes: &Archetypes,
        swept: &[TermInfo],
        mut visit: impl FnMut(Ref<Chunk>, Matched),
    ) {
        let all = self.live_matches(archetypes);
        let mut rest = &*all;
        while let [known, later @ ..] = rest {
            rest = later;
            look_ahead(swept, rest, false);
            let first_of = |partition: Option<Ref<Partition>>| partition?.chunks.first();
            let mut next = known.first.or_else(|| first_of(known.archetype.partitions.first()));
            while let Some(chunk) = next {
                next = chunk.links.next();
                match next {
                    Some(next) => Chunk::prefetch(next),
                    None if known.first.is_some() => (),
                    None => next = first_of(chunk.partition().siblings.next()),
                }
                visit(chunk, known.matched);
            }
        }
    }
}

impl Walk {
    #[inline]
    pub(crate) fn new(storage: &Storage, Selection { query, filters }: Selection) -> Self {
        let rest = query.live_matches(&storage.tables.archetypes);
        // Each step to the next archetype with the value looks at all that have it.
        let is_rare = |value: &Ref<SharedValue>| {
            value.chain_count.get().saturating_mul(value.chain_count.get()) < rest.len()
        };
        Self {
            rest,
            swept: Slice::empty(),
            filters,
            rare: filters.and_then(|filters| filters.values.iter().copied().find(is_rare)),
            // SAFETY: the storage outlives its queries.
            storage: unsafe { Ref::to(storage) },
            matched: Matched::NO_COLUMNS,
            partition: None,
            link: None,
            level: query.has_parents_first().then_some((0, rest)),
        }
    }

    /// Returns what is left from the first archetype on that could have the value.
    #[inline(never)]
    fn skip_to<'a>(rest: &'a [Match], value: &SharedValue) -> &'a [Match] {
        let Some(first) = rest.first() else { return rest };
        let ranks = value.chains.iter(|chain| &chain.links).map(|chain| chain.archetype.rank);
        match ranks.filter(|&rank| rank >= first.rank).min() {
            Some(rank) => &rest[rest.partition_point(|own| own.rank < rank)..],
            None => &[],
        }
    }

    /// Starts on the shortest chain among the filters' values.
    fn enter_filtered(&mut self, known: &Match, filters: &Filters) {
        let partitions = &self.storage.tables.partitions;
        let chains =
            filters.values.iter().map(|&value| partitions.find_chain(known.archetype, value));
        let shortest = chains.min_by_key(|chain| chain.map_or(0, |chain| chain.len.get()));
        self.link = shortest.flatten().and_then(|chain| chain.partitions.first());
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

    /// Goes over all the archetypes for each depth in turn. Each depth up to the greatest is in use.
    #[inline(never)]
    fn next_by_depth(&mut self) -> Option<Ref<Partition>> {
        let (storage, filters) = (self.storage, self.filters);
        loop {
            let (depth, all) = self.level?;
            if let Some(partition) = self.partition.or(self.link.map(|link| link.partition)) {
                self.partition = self.partition.and_then(|own| own.siblings.next());
                self.link = self.link.and_then(|own| own.links.next());
                if filters
                    .is_none_or(|own| own.values.iter().all(|&value| partition.has_value(value)))
                {
                    return Some(partition);
                }
                continue;
            }
            let left = self.rest;
            let Some((known, rest)) = left.split_first() else {
                storage.sides.depth_in_use(depth + 1)?;
                (self.level, self.rest) = (Some((depth + 1, all)), all);
                continue;
            };
            // SAFETY: a part of the same list.
            (self.rest, self.matched) = (unsafe { Ref::to(rest) }, known.matched);
            match (known.archetype.has_parent, storage.sides.depth_in_use(depth)) {
                (false, None) => self.partition = known.archetype.partitions.first(),
                (true, Some(value)) => {
                    let chain = storage.tables.partitions.find_chain(known.archetype, value);
                    self.link = chain.and_then(|chain| chain.partitions.first());
                }
                _ => (),
            }
        }
    }

    /// For a walk whose chunks' values are read as it goes.
    #[inline]
    pub(crate) fn sweeping(self, query: &Query) -> Self {
        // SAFETY: the walk does not outlive its query.
        Self { swept: unsafe { Ref::to(&query.terms[..]) }, ..self }
    }
}

impl Iterator for Walk {
    type Item = Ref<Partition>;

    #[inline(never)]
    fn next(&mut self) -> Option<Ref<Partition>> {
        self.step()
    }
}

impl Walk {
    /// [`Iterator::next`], for the loops that hand out views.
    #[inline(always)]
    pub(crate) fn step(&mut self) -> Option<Ref<Partition>> {
        if self.level.is_some() {
            return self.next_by_depth();
        }
        loop {
            if let Some(partition) = self.partition {
                self.partition = partition.siblings.next();
                return Some(partition);
            }
            if let Some(partition) = self.filters.and_then(|filters| self.next_filtered(&filters)) {
                return Some(partition);
            }
            let all = self.rest;
            let (known, rest) =
                self.rare.map_or(&*all, |value| Self::skip_to(&all, &value)).split_first()?;
            // SAFETY: a part of the same list.
            self.rest = unsafe { Ref::to(rest) };
            if self.rare.is_none() {
                look_ahead(&self.swept, rest, true);
            }
            self.matched = known.matched;
            match self.filters {
                None => self.partition = known.archetype.partitions.first(),
                Some(filters) => self.enter_filtered(known, &filters),
            }
        }
    }
}

impl Selection {
    /// Calls `visit` for each chunk in iteration order that may have a matching row.
    pub(crate) fn each_chunk<E>(
        self,
        storage: &Storage,
        visit: &mut dyn FnMut(Ref<Chunk>, Matched) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut walk, holders) = (Walk::new(storage, self), self.holders(storage));
        while let Some(partition) = walk.next() {
            match holders {
                None => partition.iter().try_for_each(|chunk| visit(chunk, walk.matched))?,
                Some(all) => {
                    let mut rest = Holder::in_partition(&all, &partition);
                    while let Some((chunk, _)) = Holder::take_chunk(&mut rest, storage) {
                        visit(chunk, walk.matched)?;
                    }
                }
            }
        }
        Ok(())
    }
}
