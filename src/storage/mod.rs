//! Where entities and their values live.
//!
//! An archetype is a set of components. A partition is an archetype with one value for each of its
//! shared components. A chunk is some rows of one partition, with a block of memory for each column.
//!
//! Invariants:
//! - Every chunk of a partition but its last is full, and none is empty.
//! - Order follows from the calls that succeeded, and never from addresses, hashes or capacities.
//! - Whatever can fail is done before a change begins; moving rows and linking cannot fail.
//! - Whatever changes a chunk or a page of the index stamps it with the clock.
#![allow(unsafe_code)]

mod archetype;
mod blocks;
mod chunk;
mod compact;
mod entity;
mod index;
mod mask;
mod partition;
mod room;
mod row;
mod rows;
mod shared;

pub use archetype::{Archetype, Edge, Entry, Member, Stored};
pub use blocks::Home;
pub use chunk::{Chunk, Column, Row, Rows};
pub use entity::Entity;
pub use index::{Index, MAX_CHUNKS};
pub use mask::{Mask, bits_of, low_bits};
pub use partition::{Link, Partition, Shortcut};
pub use rows::BATCH;
pub use shared::{SharedValue, Store};

use crate::component::{Component, ComponentId, Moment, Registry};
use crate::diag::{Error, Result};
use crate::memory::{Classes, Grow, Heap, List, Part, Purpose, Ref, Slabs, Table, Vec};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub const DEFAULT_CHUNK_CAPACITY: u32 = 2048;

pub struct Storage {
    pub index: Part<Index>,
    /// By id; id 0 is never used. It has room for every chunk that exists, spare or not.
    pub chunks: Part<Vec<Option<Ref<Chunk>>>>,
    /// Rows in a full chunk.
    pub capacity: u32,
    /// What a write stamps now. It only goes forward.
    clock: AtomicU64,
    /// The clock at the last restore, which puts old stamps back.
    pub restored_at: Cell<u64>,
    /// Entities spawned, destroyed or moved to another partition so far.
    pub changes: Cell<u64>,
    /// The archetype of the last quick spawn.
    pub recent: Cell<Option<Ref<Archetype>>>,
    /// Counts freed partitions, so that shortcuts to them lapse.
    pub epoch: Cell<u64>,
    /// The partitions that have rows, oldest first.
    pub live: List<Partition>,
    pub archetypes: Part<Table<Ref<Archetype>>>,
    pub edges: Part<Table<Edge>>,
    pub heap: Ref<Heap>,
    /// Blocks that are not full, and values on their way in.
    pub small_blocks: Classes,
    pub structure: Classes,
    pub copies: Classes,
    /// The sum of what `ingot_reserve` promised to each partition.
    pub promised: Cell<usize>,
    entity_blocks: Part<Slabs>,
    free_ids: Part<Vec<u32>>,
    chunk_count: Cell<usize>,
    sequence: Cell<u64>,
    stores: Part<Vec<Option<Ref<Store>>>>,
    shared_stores: List<Store>,
    /// The open partitions that have shared values.
    pub partitions: Part<Table<Ref<Partition>>>,
    chains: Part<Table<Ref<partition::Chain>>>,
}

impl Storage {
    pub fn new(heap: Ref<Heap>, capacity: u32) -> Self {
        let (columns, structure) =
            (heap.account(Purpose::Columns), heap.account(Purpose::Structure));
        Self {
            index: Part::new(Index::new(heap.account(Purpose::Index))),
            chunks: Part::new(Vec::new_in(structure)),
            capacity,
            clock: AtomicU64::new(1),
            restored_at: Cell::new(0),
            changes: Cell::new(0),
            recent: Cell::new(None),
            epoch: Cell::new(1),
            live: List::default(),
            archetypes: Part::new(Table::new_in(structure)),
            edges: Part::new(Table::new_in(structure)),
            heap,
            small_blocks: Classes::new(columns),
            structure: Classes::new(structure),
            copies: Classes::new(heap.account(Purpose::Snapshots)),
            promised: Cell::new(0),
            entity_blocks: Part::new(Slabs::new(
                columns,
                capacity as usize * size_of::<Entity>(),
                64,
                ComponentId::FIRST_USER.index() - 1,
            )),
            free_ids: Part::new(Vec::new_in(structure)),
            chunk_count: Cell::new(0),
            sequence: Cell::new(0),
            stores: Part::new(Vec::new_in(structure)),
            shared_stores: List::default(),
            partitions: Part::new(Table::new_in(structure)),
            chains: Part::new(Table::new_in(structure)),
        }
    }

    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.clock.load(Relaxed)
    }

    /// Returns a stamp that is later than every write so far, and earlier than every one to come.
    pub fn tick(&self) -> u64 {
        let between = self.now() + 1;
        self.clock.store(between + 1, Relaxed);
        between
    }

    #[inline(always)]
    pub fn count_changes(&self, entities: usize) {
        self.changes.update(|changes| changes.wrapping_add(entities as u64));
    }

    /// Where a live entity is.
    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<Row> {
        let (chunk, row) = self.index.read().find(entity)?;
        // SAFETY: a live slot names a chunk that is in the table.
        let chunk = unsafe { self.chunks.read().get_unchecked(chunk as usize).unwrap_unchecked() };
        Some(Row { chunk, row })
    }

    pub fn require(&self, entity: Entity) -> Result<Row> {
        self.locate(entity).ok_or_else(|| entity.missing())
    }

    /// Says why an entity has no value of a component.
    #[cold]
    pub fn why_missing(&self, entity: Entity, id: ComponentId) -> Error {
        if self.locate(entity).is_some() {
            entity.lacks(id)
        } else {
            entity.missing().component(id)
        }
    }

    /// What the storage keeps for a component, if it has ever been used.
    pub fn store(&self, id: ComponentId) -> Option<Ref<Store>> {
        self.stores.read().get(id.index()).copied().flatten()
    }

    pub fn open_store(&self, component: Ref<Component>) -> Result<Ref<Store>> {
        if let Some(store) = self.store(component.id) {
            return Ok(store);
        }
        let mut stores = self.stores.write();
        let missing = (component.id.index() + 1).saturating_sub(stores.len());
        stores.room(missing)?;
        (0..missing).for_each(|_| stores.put(None));
        let store = self.heap.account(Purpose::Structure).boxed(Store::new(
            &self.heap,
            component,
            self.capacity,
        ))?;
        stores[component.id.index()] = Some(store);
        if component.is_shared() {
            self.shared_stores.push(store, |store| &store.links);
        }
        Ok(store)
    }

    pub fn stores(&self) -> impl Iterator<Item = Ref<Store>> {
        (0..self.stores.read().len()).filter_map(|id| self.store(ComponentId(id as u32)))
    }

    pub fn shared_stores(&self) -> impl Iterator<Item = Ref<Store>> {
        self.shared_stores.iter(|store| &store.links)
    }

    /// Counts a listener, in the component and in each archetype that has it.
    pub fn observe(&self, registry: &Registry, id: ComponentId, moment: Moment, by: i32) {
        registry.known(id).observers.adjust(moment, by);
        if let Some(store) = self.store(id) {
            store
                .archetypes
                .read()
                .iter()
                .for_each(|archetype| archetype.observers.adjust(moment, by));
            self.choose_paths(&store);
        }
    }

    /// Decides anew which quick paths are open to a component, after its description or its
    /// listeners have changed.
    pub fn choose_paths(&self, store: &Store) {
        let component = &*store.component;
        for archetype in store.archetypes.read().iter() {
            archetype
                .find(component.id)
                .into_iter()
                .for_each(|entry| entry.choose_paths(component));
        }
        self.epoch.update(|epoch| epoch + 1);
    }

    /// The partitions that have rows, oldest first.
    pub fn live_partitions(&self) -> impl Iterator<Item = Ref<Partition>> + use<> {
        self.live.iter(|partition| &partition.links)
    }
}
