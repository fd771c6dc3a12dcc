//! Partitions: finding them by their shared values, and linking them while they have rows.
//!
//! A partition is *open* from when it is made, and *live* while it has rows. Only live ones are in
//! the lists, in the order in which they came to life, so a call that fails leaves no trace there.

use super::{Archetype, Chunk, SharedValue, Storage};
use crate::component::Component;
use crate::diag::Result;
use crate::memory::{Grow, Links, List, Ref, Slice, Spread, fold};
use core::cell::Cell;

/// The partition that the last single add or remove led to.
#[derive(Clone, Copy)]
pub struct Shortcut {
    pub id: crate::component::ComponentId,
    /// The component's column, in whichever of the two archetypes has it.
    pub column: u16,
    pub adds: bool,
    /// As in the column's [`Entry`](super::Entry).
    pub fills_as_bytes: bool,
    pub component: Ref<Component>,
    pub to: Ref<Partition>,
    /// It holds while this is the storage's epoch.
    pub epoch: u64,
}

#[repr(C)]
pub struct Partition {
    pub chunks: List<Chunk>,
    /// Among the archetype's live partitions.
    pub siblings: Links<Partition>,
    /// The rows that `ingot_reserve` asked for, and that have not come yet.
    pub promised: Cell<usize>,
    pub shortcut: Cell<Option<Shortcut>>,
    /// Empty chunks, in the order in which they will be used.
    pub(super) spares: List<Chunk>,
    pub(super) spare_count: Cell<usize>,
    pub(super) archetype: Cell<Option<Ref<Archetype>>>,
    /// One for each shared component of the archetype, by id.
    pub values: Slice<Link>,
    /// Among all live partitions.
    pub links: Links<Partition>,
    /// Grows along every list of live partitions.
    pub sequence: Cell<u64>,

    /// Whether a change under way has it in its plan, and how many rows that brings.
    pub planned: Cell<bool>,
    pub incoming: Cell<usize>,
    hash: u64,
}

impl Default for Partition {
    fn default() -> Self {
        Self {
            chunks: List::default(),
            siblings: Links::default(),
            shortcut: Cell::new(None),
            spares: List::default(),
            spare_count: Cell::new(0),
            archetype: Cell::new(None),
            values: Slice::empty(),
            links: Links::default(),
            sequence: Cell::new(0),
            promised: Cell::new(0),
            planned: Cell::new(false),
            incoming: Cell::new(0),
            hash: 0,
        }
    }
}

impl Partition {
    #[inline(always)]
    pub fn archetype(&self) -> Ref<Archetype> {
        // SAFETY: it is set as soon as the partition has an address.
        unsafe { self.archetype.get().unwrap_unchecked() }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Ref<Chunk>> + use<> {
        self.chunks.iter(|chunk| &chunk.links)
    }

    pub fn spares(&self) -> impl Iterator<Item = Ref<Chunk>> + use<> {
        self.spares.iter(|chunk| &chunk.links)
    }

    pub fn has_value(&self, value: Ref<SharedValue>) -> bool {
        self.values.iter().any(|link| link.chain.value == value)
    }
}

/// A partition's place in the chain of one of its values.
pub struct Link {
    pub partition: Ref<Partition>,
    pub links: Links<Link>,
    chain: Ref<Chain>,
}

impl Link {
    pub fn value(&self) -> Ref<SharedValue> {
        self.chain.value
    }
}

/// The live partitions of one archetype that have one value: what a filter walks.
pub struct Chain {
    pub partitions: List<Link>,
    pub len: Cell<usize>,
    archetype: Ref<Archetype>,
    value: Ref<SharedValue>,
    /// Open partitions.
    holders: Cell<usize>,
}

impl Spread for Ref<Chain> {
    fn spread(&self) -> u64 {
        fold(0, self.archetype.hash, self.value.address())
    }
}

impl Spread for Ref<Partition> {
    fn spread(&self) -> u64 {
        self.hash
    }
}

/// Gives the value of an archetype's n-th shared component.
pub type Values<'a> = &'a dyn Fn(usize) -> Ref<SharedValue>;

fn key(archetype: &Archetype, values: Values<'_>) -> u64 {
    (0..archetype.shared.len()).fold(archetype.hash, |hash, at| fold(hash, values(at).address(), 0))
}

impl Storage {
    pub fn find_partition(
        &self,
        archetype: Ref<Archetype>,
        values: Values<'_>,
    ) -> Option<Ref<Partition>> {
        archetype.sole_partition().or_else(|| {
            // With one shared component, a chain has only that partition, for as long as it is live.
            if archetype.shared.len() == 1
                && let Some(link) = self.find_chain(archetype, values(0))?.partitions.first()
            {
                return Some(link.partition);
            }
            let same = |known: &Ref<Partition>| {
                known.archetype() == archetype
                    && known.values.iter().enumerate().all(|(at, link)| link.value() == values(at))
            };
            self.partitions.read().find(key(&archetype, values), same).copied()
        })
    }

    #[inline]
    pub fn find_chain(
        &self,
        archetype: Ref<Archetype>,
        value: Ref<SharedValue>,
    ) -> Option<Ref<Chain>> {
        let own = value.chain.get().filter(|chain| chain.archetype == archetype);
        if own.is_some() || value.other_chains.get() == 0 {
            return own;
        }
        let same = |chain: &Ref<Chain>| chain.archetype == archetype && chain.value == value;
        self.chains.read().find(fold(0, archetype.hash, value.address()), same).copied()
    }

    /// Finds or makes a partition. The caller gives it rows, or calls [`Self::settle`].
    pub fn open_partition(
        &self,
        archetype: Ref<Archetype>,
        values: Values<'_>,
    ) -> Result<Ref<Partition>> {
        if let Some(known) = self.find_partition(archetype, values) {
            return Ok(known);
        }
        let count = archetype.shared.len();
        let opened = (0..count).try_for_each(|at| self.open_chain(archetype, values(at)));
        let made = opened.and_then(|()| self.make_partition(archetype, values));
        if made.is_err() {
            (0..count)
                .filter_map(|at| self.find_chain(archetype, values(at)))
                .for_each(|chain| self.close_chain(chain));
        }
        made
    }

    fn open_chain(&self, archetype: Ref<Archetype>, value: Ref<SharedValue>) -> Result {
        if self.find_chain(archetype, value).is_none() {
            self.chains.write().room(value.chain.get().is_some().into())?;
            let chain = Chain {
                partitions: List::default(),
                len: Cell::new(0),
                archetype,
                value,
                holders: Cell::new(0),
            };
            let chain = self.structure.boxed(chain)?;
            if value.chain.get().is_none() {
                value.chain.set(Some(chain));
            } else {
                self.chains.write().put(chain);
                value.other_chains.update(|count| count + 1);
            }
            value.retain();
        }
        Ok(())
    }

    /// Frees a chain that no partition holds.
    fn close_chain(&self, chain: Ref<Chain>) {
        if chain.holders.get() == 0 {
            if chain.value.chain.get() == Some(chain) {
                chain.value.chain.set(None);
            } else if let Ok(entry) =
                self.chains.write().find_entry(chain.spread(), |&known| known == chain)
            {
                entry.remove();
                chain.value.other_chains.update(|count| count - 1);
            }
            self.release_value(chain.value);
            // SAFETY: only its value or the table referred to it.
            unsafe { self.structure.unbox(chain) };
        }
    }

    fn make_partition(
        &self,
        archetype: Ref<Archetype>,
        values: Values<'_>,
    ) -> Result<Ref<Partition>> {
        self.partitions.write().room(1)?;
        let blank = Partition {
            archetype: Cell::new(Some(archetype)),
            hash: key(&archetype, values),
            ..Partition::default()
        };
        let partition = self.structure.boxed(blank)?;
        let link = |at| {
            let chain = self.find_chain(archetype, values(at)).expect("the chain was opened");
            chain.holders.update(|holders| holders + 1);
            Link { partition, links: Links::default(), chain }
        };
        // SAFETY: nothing else refers to the partition yet.
        unsafe {
            let links = self
                .structure
                .array(archetype.shared.len(), link)
                .inspect_err(|_| self.structure.unbox(partition))?;
            (*partition.as_ptr()).values = links;
        }
        self.partitions.write().put(partition);
        Ok(partition)
    }

    /// Frees the spare chunks that a partition need not keep, and the partition itself if it has
    /// shared values, no rows and no promise.
    pub fn settle(&self, partition: Ref<Partition>) {
        let closes = !partition.values.is_empty()
            && partition.chunks.is_empty()
            && partition.promised.get() == 0;
        // One spare keeps an entity that comes and goes from making a chunk each time.
        let keep = partition.promised.get().div_ceil(self.capacity as usize).max(1);
        self.keep_spares(&partition, if closes { 0 } else { keep });
        if !closes || partition.planned.get() {
            return;
        }
        if let Ok(entry) =
            self.partitions.write().find_entry(partition.hash, |&known| known == partition)
        {
            entry.remove();
        }
        self.epoch.update(|epoch| epoch + 1);
        for link in partition.values.iter() {
            link.chain.holders.update(|holders| holders - 1);
            self.close_chain(link.chain);
        }
        // SAFETY: the partition is in no list or table, and shortcuts to it have lapsed.
        unsafe {
            self.structure.unbox(partition.values);
            self.structure.unbox(partition);
        }
    }

    pub(super) fn keep_spares(&self, partition: &Partition, keep: usize) {
        while partition.spare_count.get() > keep
            && let Some(spare) = partition.spares.last()
        {
            partition.spares.remove(spare, |chunk| &chunk.links);
            partition.spare_count.update(|count| count - 1);
            // SAFETY: a spare has no rows, and only that list referred to it.
            unsafe { self.free_chunk(spare) };
        }
    }

    /// Puts a chunk into a partition, before `next` or at the end. Its id is not touched.
    pub fn link_chunk(
        &self,
        partition: Ref<Partition>,
        chunk: Ref<Chunk>,
        next: Option<Ref<Chunk>>,
    ) {
        if partition.chunks.is_empty() {
            self.enliven(partition);
        }
        partition.chunks.insert(chunk, next, |chunk| &chunk.links);
        chunk.partition.set(Some(partition));
        for (&column, link) in chunk.archetype.shared.iter().zip(partition.values.iter()) {
            chunk.column(column).data.set(link.value().data);
        }
    }

    fn enliven(&self, partition: Ref<Partition>) {
        self.sequence.update(|sequence| sequence + 1);
        partition.sequence.set(self.sequence.get());
        self.live.push(partition, |partition| &partition.links);
        partition.archetype().partitions.push(partition, |partition| &partition.siblings);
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
    pub fn deaden(&self, partition: Ref<Partition>) {
        partition.chunks.clear();
        self.live.remove(partition, |partition| &partition.links);
        partition.archetype().partitions.remove(partition, |partition| &partition.siblings);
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

    /// Whether only partitions with a reason stay open, and the free ids are those of no chunk.
    pub fn is_tidy(&self) -> bool {
        let (chunks, free_ids) = (self.chunks.read(), self.free_ids.read());
        let has_reason = |open: &Ref<Partition>| {
            !open.chunks.is_empty() || open.promised.get() > 0 || open.planned.get()
        };
        self.partitions.read().iter().all(has_reason)
            && free_ids.iter().all(|&id| chunks.get(id as usize) == Some(&None))
            && free_ids.len() + 1 == chunks.iter().filter(|chunk| chunk.is_none()).count()
    }
}
