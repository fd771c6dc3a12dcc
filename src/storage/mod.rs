//! Where entities and their values live.
//!
//! An archetype is a set of components. A partition is an archetype with one value for each of its
//! shared components. A chunk is some rows of one partition, with a block of memory for each column.
//!
//! Invariants:
//! - Every chunk of a partition but its last is full, and none is empty.
//! - Order follows from the calls that succeeded, and never from addresses, ids or spare memory.
//! - Whatever can fail is done before a change begins; moving rows and linking cannot fail.
//! - Whatever changes a chunk, or a page of the index or of links, stamps it with the clock.
//! - An entity has a parent exactly if it has a depth, which is one more than its parent's.
#![allow(unsafe_code)]

mod archetype;
mod archetypes;
mod blocks;
mod chunk;
mod chunk_table;
mod clock;
mod column_table;
mod compact;
mod death;
mod departures;
mod entity;
mod holders;
mod idle;
mod index;
mod locals;
mod lookup;
mod mask;
mod pages;
mod partition;
mod partitions;
mod relation;
mod replace;
mod room;
mod row;
mod row_stamps;
mod rows;
mod shared;
mod sides;
mod slot_pages;
mod store;
mod visit;

pub use crate::component::Home;
pub use archetype::{Archetype, Member, Stored};
pub use archetypes::{ArchetypeKey, Archetypes};
pub use chunk::{Chunk, Column, Row, Rows};
pub use clock::Clock;
pub use death::Doomed;
pub use departures::{Departure, Departures};
pub use entity::Entity;
pub use holders::{Holder, Holders};
pub use index::Index;
pub use locals::Locals;
pub use lookup::Entry;
pub use mask::{Mask, bits_of, low_bits};
pub use pages::PAGE;
pub use partition::{Chain, Link, Partition, Shortcut};
pub use relation::{Node, Nodes, Relation};
pub use row_stamps::moved_rows;
pub use rows::BATCH;
pub use shared::SharedValue;
pub use sides::{MAX_DEPTH, Sides};
pub use store::Store;
pub use visit::Values;

use crate::component::ComponentId;
use crate::diag::{Error, Result};
use crate::memory::{Heap, Purpose, Ref, UncheckedCell};
use blocks::Pools;
use chunk_table::ChunkTable;
use core::cell::Cell;
use idle::Idle;
use partitions::Partitions;
use store::Stores;

pub const DEFAULT_CHUNK_CAPACITY: u32 = 2048;

/// The rows, and all that holds them. It knows neither the time nor where an entity is.
pub struct Tables {
    pub chunks: ChunkTable,
    pub archetypes: Archetypes,
    pub partitions: Partitions,
    pub stores: Stores,
    /// How many ids each [column table](column_table) covers; 0 while no component has one.
    column_table_len: Cell<usize>,
    idle: Idle,
    /// Last, since the others hold its memory.
    pub pools: Pools,
}

pub struct Storage {
    pub index: UncheckedCell<Index>,
    pub clock: Clock,
    /// Entities spawned, destroyed or moved to another partition so far.
    pub changes: Cell<u64>,
    pub sides: Sides,
    pub tables: Tables,
}

impl Storage {
    /// `capacity` is the rows in a full chunk.
    pub fn new(heap: Ref<Heap>, capacity: u32) -> Self {
        let (index, structure) = (heap.account(Purpose::Index), heap.account(Purpose::Structure));
        Self {
            index: UncheckedCell::new(Index::new(index)),
            clock: Clock::default(),
            changes: Cell::new(0),
            sides: Sides::new(index),
            tables: Tables {
                chunks: ChunkTable::new(structure),
                archetypes: Archetypes::new(structure),
                partitions: Partitions::new(structure),
                stores: Stores::new(structure),
                column_table_len: Cell::new(0),
                idle: Idle::default(),
                pools: Pools::new(heap, capacity),
            },
        }
    }

    #[inline(always)]
    pub fn count_changes(&self, entities: usize) {
        self.changes.update(|changes| changes.wrapping_add(entities as u64));
    }

    /// Returns where a live entity is.
    #[inline(always)]
    pub fn locate(&self, entity: Entity) -> Option<Row> {
        let (chunk, row) = self.index.read().find(entity)?;
        // SAFETY: a live slot names a chunk that is in the table.
        Some(Row { chunk: unsafe { self.tables.chunks.get_unchecked(chunk) }, row })
    }

    /// [`Self::locate`], for code that is not hot.
    #[inline(never)]
    pub fn find_row(&self, entity: Entity) -> Option<Row> {
        self.locate(entity)
    }

    pub fn require(&self, entity: Entity) -> Result<Row> {
        self.find_row(entity).ok_or_else(|| entity.missing())
    }

    /// Says why an entity has no value of a component.
    #[cold]
    pub fn why_missing(&self, entity: Entity, id: ComponentId) -> Error {
        if self.find_row(entity).is_some() {
            entity.lacks(id)
        } else {
            entity.missing().component(id)
        }
    }
}
