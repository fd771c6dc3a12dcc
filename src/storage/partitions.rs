//! A world's partitions: finding them by their shared values, and linking them while they have rows.
//!
//! Only live ones are in the lists, in the order in which they came to life. So a call that fails
//! leaves no trace there.

use super::{Archetype, Chain, Chunk, Link, Partition, SharedValue, Tables};
use crate::diag::Result;
use crate::memory::{Alloc, Hashed, Links, List, Ref, Sharded, UncheckedCell, fold};
use core::cell::Cell;

/// Gives the value of an archetype's n-th shared component.
pub type ValueAt<'a> = &'a dyn Fn(usize) -> Ref<SharedValue>;

fn partition_hash(archetype: &Archetype, values: ValueAt<'_>) -> u64 {
    (0..archetype.shared.len()).fold(archetype.hash, |hash, at| fold(hash, values(at).address(), 0))
}

fn chain_hash(archetype: &Archetype, value: Ref<SharedValue>) -> u64 {
    fold(archetype.hash, value.address(), 0)
}

impl Hashed for Ref<Chain> {
    fn stored_hash(&self) -> u64 {
        chain_hash(&self.archetype, self.value)
    }
}

impl Hashed for Ref<Partition> {
    fn stored_hash(&self) -> u64 {
        self.hash
    }
}

pub struct Partitions {
    /// Moves on when one is freed, so that shortcuts to it lapse.
    pub epoch: Cell<u64>,
    /// The sum of what `ingot_reserve` promised to each.
    pub promised: Cell<usize>,
    /// The partitions that have rows, oldest first.
    live: List<Partition>,
    /// Names which chunks the live ones have, and the order of both. A restore puts an old one back.
    pub arrangement: Cell<u64>,
    /// Gives each arrangement, and each partition that comes to life, a number of its own.
    sequence: Cell<u64>,
    /// The open ones that have shared values.
    with_values: UncheckedCell<Sharded<Partition>>,
    /// All chains but those that were their value's only one when they were made. Most values occur
    /// in one archetype, and so need no look into this.
    chains: UncheckedCell<Sharded<Chain>>,
}

impl Partitions {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self {
            epoch: Cell::new(1),
            promised: Cell::new(0),
            live: List::default(),
            arrangement: Cell::new(0),
            sequence: Cell::new(0),
            with_values: UncheckedCell::new(Sharded::new(alloc)),
            chains: UncheckedCell::new(Sharded::new(alloc)),
        }
    }

    /// Visits every chunk that has rows. `visit` may replace the one that it is given.
    #[inline(never)]
    pub fn each_chunk(&self, visit: &mut dyn FnMut(Ref<Chunk>)) {
        self.live().for_each(|partition| partition.iter().for_each(&mut *visit));
    }

    /// Returns those that have rows, oldest first.
    pub fn live(&self) -> impl Iterator<Item = Ref<Partition>> + use<> {
        self.live.iter(|partition| &partition.links)
    }

    /// Calls `visit` with each open one that has shared values. It may not open or close any.
    pub fn each_with_values<E>(
        &self,
        visit: impl FnMut(Ref<Partition>) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        self.with_values.read().iter().try_for_each(visit)
    }

    pub fn count_with_values(&self) -> usize {
        self.with_values.read().len()
    }

    pub(super) fn invalidate_shortcuts(&self) {
        self.epoch.update(|epoch| epoch + 1);
    }

    /// Notes that some partition has gained or lost a chunk.
    #[inline]
    pub(super) fn note_rearranged(&self) -> u64 {
        self.sequence.update(|sequence| sequence + 1);
        self.arrangement.set(self.sequence.get());
        self.sequence.get()
    }

    pub fn find(&self, archetype: Ref<Archetype>, values: ValueAt<'_>) -> Option<Ref<Partition>> {
        archetype.sole_partition().or_else(|| self.find_by_values(archetype, values))
    }

    #[inline(never)]
    fn find_by_values(
        &self,
        archetype: Ref<Archetype>,
        values: ValueAt<'_>,
    ) -> Option<Ref<Partition>> {
        // With one shared component, a chain has only that partition, for as long as it is live.
        if archetype.shared.len() == 1
            && let Some(link) = self.find_chain(archetype, values(0))?.partitions.first()
        {
            return Some(link.partition);
        }
        let same = |known: &Ref<Partition>| {
            known.archetype == archetype
                && known.values.iter().enumerate().all(|(at, link)| link.value() == values(at))
        };
        self.with_values.read().find(partition_hash(&archetype, values), same)
    }

    #[inline]
    pub fn find_chain(
        &self,
        archetype: Ref<Archetype>,
        value: Ref<SharedValue>,
    ) -> Option<Ref<Chain>> {
        let first = value.chains.first().filter(|chain| chain.archetype == archetype);
        if first.is_some() || value.chain_count.get() <= 1 {
            return first;
        }
        self.find_later_chain(archetype, value)
    }

    #[inline(never)]
    fn find_later_chain(
        &self,
        archetype: Ref<Archetype>,
        value: Ref<SharedValue>,
    ) -> Option<Ref<Chain>> {
        let same = |chain: &Ref<Chain>| chain.archetype == archetype && chain.value == value;
        self.chains.read().find(chain_hash(&archetype, value), same)
    }

    pub(super) fn trim(&self) {
        self.with_values.write().trim();
        self.chains.write().trim();
    }
}

impl Tables {
    /// Finds or makes a partition. The caller holds it before anything else can release it.
    pub fn open_partition(
        &self,
        archetype: Ref<Archetype>,
        values: ValueAt<'_>,
    ) -> Result<Ref<Partition>> {
        if let Some(known) = self.partitions.find(archetype, values) {
            return Ok(known);
        }
        let count = archetype.shared.len();
        let opened = (0..count).try_for_each(|at| self.open_chain(archetype, values(at)));
        let made = opened.and_then(|()| self.make_partition(archetype, values));
        if made.is_err() {
            let chains =
                (0..count).filter_map(|at| self.partitions.find_chain(archetype, values(at)));
            // SAFETY: the chains are not used again here.
            chains.for_each(|chain| unsafe { self.close_if_unheld(chain) });
        }
        made
    }

    fn open_chain(&self, archetype: Ref<Archetype>, value: Ref<SharedValue>) -> Result {
        if self.partitions.find_chain(archetype, value).is_some() {
            return Ok(());
        }
        let (mut table, is_first) = (self.partitions.chains.write(), value.chains.is_empty());
        if !is_first {
            table.make_room(chain_hash(&archetype, value))?;
        }
        let (partitions, links) = (List::default(), Links::default());
        let chain =
            Chain { partitions, len: Cell::new(0), archetype, links, value, holders: Cell::new(0) };
        let chain = self.pools.structure.boxed(chain)?;
        if !is_first {
            table.insert_reserved(chain);
        }
        value.retain().chains.push(chain, |chain| &chain.links);
        value.chain_count.update(|count| count + 1);
        Ok(())
    }

    /// Frees a chain that no partition holds.
    ///
    /// # Safety
    /// The caller does not use the chain again.
    unsafe fn close_if_unheld(&self, chain: Ref<Chain>) {
        let value = chain.value;
        if chain.holders.get() == 0 {
            self.partitions.chains.write().remove(chain);
            value.chains.remove(chain, |chain| &chain.links);
            value.chain_count.update(|count| count - 1);
            // SAFETY: only its value and the table referred to the chain, which held the value.
            unsafe {
                self.pools.structure.unbox(chain);
                self.release_value(value);
            }
        }
    }

    fn make_partition(
        &self,
        archetype: Ref<Archetype>,
        values: ValueAt<'_>,
    ) -> Result<Ref<Partition>> {
        let (pool, hash) = (&self.pools.structure, partition_hash(&archetype, values));
        self.partitions.with_values.write().make_room(hash)?;
        let partition = pool.boxed(Partition::new(archetype, hash))?;
        let link = |at| {
            let chain =
                self.partitions.find_chain(archetype, values(at)).expect("the chain was opened");
            chain.holders.update(|holders| holders + 1);
            Link { partition, links: Links::default(), chain }
        };
        // SAFETY: nothing else refers to the partition yet.
        unsafe {
            let links =
                pool.array(archetype.shared.len(), link).inspect_err(|_| pool.unbox(partition))?;
            (*partition.as_ptr()).values = links;
        }
        self.partitions.with_values.write().insert_reserved(partition);
        self.idle.hold_archetype(&archetype);
        Ok(partition)
    }

    /// Gives up a [hold](Partition::hold).
    ///
    /// # Safety
    /// As [`Self::release_if_empty`].
    #[inline]
    pub unsafe fn release_hold(&self, partition: Ref<Partition>) {
        partition.holders.update(|holders| holders - 1);
        // SAFETY: the caller's promise.
        unsafe { self.release_if_empty(partition) };
    }

    /// Frees the spare chunks that a partition need not keep, and the partition itself if it has
    /// shared values and nothing keeps it open.
    ///
    /// # Safety
    /// Unless the partition has rows or is held, the caller does not use it again.
    pub(super) unsafe fn release_if_empty(&self, partition: Ref<Partition>) {
        // A change that holds it may have reserved the spares for rows that are still to come.
        if partition.is_held() {
            return;
        }
        let promised = partition.promised.get();
        let closes = !partition.values.is_empty() && partition.chunks.is_empty() && promised == 0;
        if partition.spare_count.get() > 0 || partition.idle_bytes.get() > 0 {
            // One spare keeps an entity that comes and goes from making a chunk each time.
            let keep = promised.div_ceil(partition.archetype.capacity as usize).max(1);
            self.free_spares_beyond(partition, if closes { 0 } else { keep });
            self.idle.update(partition);
        }
        if !closes {
            return;
        }
        self.partitions.with_values.write().remove(partition);
        self.partitions.invalidate_shortcuts();
        self.idle.release_archetype(&partition.archetype);
        // SAFETY: the partition is in no list or table, and shortcuts to it have lapsed.
        unsafe {
            for link in partition.values.iter() {
                link.chain.holders.update(|holders| holders - 1);
                self.close_if_unheld(link.chain);
            }
            self.pools.structure.unbox(partition.values);
            self.pools.structure.unbox(partition);
        }
    }

    /// Puts a chunk into a partition, at the end or before `next`, its last. Its id is not touched.
    pub fn link_chunk(
        &self,
        partition: Ref<Partition>,
        chunk: Ref<Chunk>,
        next: Option<Ref<Chunk>>,
    ) {
        let sequence = self.partitions.note_rearranged();
        if partition.chunks.is_empty() {
            partition.sequence.set(sequence);
            self.link_partition(partition);
        }
        partition.chunks.insert(chunk, next, |chunk| &chunk.links);
        if chunk.links.previous().is_none() {
            self.archetypes.update_listing(&partition.archetype);
        }
        chunk.partition.set(partition);
        chunk.sequence.set(sequence);
        // Only the last chunk ever gets another before it.
        next.into_iter().for_each(|last| last.sequence.set(self.partitions.note_rearranged()));
        for (&column, link) in chunk.archetype.shared.iter().zip(partition.values.iter()) {
            chunk.column(column).data.set(link.value().data);
        }
    }

    /// Takes a chunk out of its partition. If none is left, the caller unlinks that too, or gives it another.
    #[inline]
    pub(super) fn unlink_chunk(&self, chunk: Ref<Chunk>) {
        let (partition, was_first) = (chunk.partition(), chunk.links.previous().is_none());
        partition.chunks.remove(chunk, |chunk| &chunk.links);
        if was_first && !partition.chunks.is_empty() {
            self.archetypes.forget_first_chunk(&partition.archetype);
        }
    }

    fn link_partition(&self, partition: Ref<Partition>) {
        let archetype = partition.archetype;
        self.partitions.live.push(partition, |partition| &partition.links);
        archetype.partitions.push(partition, |partition| &partition.siblings);
        for link in partition.values.iter() {
            // SAFETY: the link is in the chain only while its partition is live.
            link.chain.partitions.push(unsafe { Ref::to(link) }, |link| &link.links);
            link.chain.len.update(|len| len + 1);
            let value = link.value();
            if value.uses.replace(value.uses.get() + 1) == 0 {
                value.store.used.push(value, |value| &value.links);
            }
        }
    }

    /// Takes a live partition out of the lists, and forgets its chunks. It stays open.
    pub fn unlink_partition(&self, partition: Ref<Partition>) {
        let archetype = partition.archetype;
        self.partitions.note_rearranged();
        partition.chunks.clear();
        self.partitions.live.remove(partition, |partition| &partition.links);
        archetype.partitions.remove(partition, |partition| &partition.siblings);
        if archetype.partitions.is_empty() {
            self.archetypes.update_listing(&archetype);
        }
        for link in partition.values.iter() {
            // SAFETY: it is used only to find its neighbours.
            link.chain.partitions.remove(unsafe { Ref::to(link) }, |link| &link.links);
            link.chain.len.update(|len| len - 1);
            let value = link.value();
            if value.uses.replace(value.uses.get() - 1) == 1 {
                value.store.used.remove(value, |value| &value.links);
            }
        }
    }

    /// Whether a partition is one that the tables know. It is for validation.
    #[inline(never)]
    pub fn is_open(&self, partition: Ref<Partition>) -> bool {
        let archetype = partition.archetype;
        let value_at = |at: usize| partition.values[at].value();
        self.archetypes.contains(archetype)
            && (partition == archetype.own_partition()
                || partition.values.len() == archetype.shared.len()
                    && self.partitions.find(archetype, &value_at) == Some(partition))
    }
}
