//! Snapshots: a copy of the index, of the links and of every chunk under its id, and their arrangement.
//!
//! Its chunks keep their archetypes from being dropped, and it holds its shared values. Both
//! directions reserve all memory first, so a failure leaves the world and the snapshot as they were.
#![allow(unsafe_code)]

mod arrangement;
mod changes;
mod differing;
mod links;
mod mirror;

pub use changes::{ChangeScratch, Difference, DifferenceKind};

use crate::access::WorldId;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Links, Ref, UncheckedCell, Vec};
use crate::storage::{Chunk, Home, Index, Storage};
use arrangement::{Arrangement, room_for};
use core::cell::Cell;
use links::LinkCopies;
use mirror::{Chunks, Mirror};

pub struct Snapshot {
    pub world: WorldId,
    pub links: Links<Snapshot>,
    /// It is being captured, restored, compared or emptied, so a listener or a hook must not free it.
    pub busy: Cell<bool>,
    pub(crate) content: UncheckedCell<Content>,
}

pub struct Content {
    pub index: Index,
    links: LinkCopies,
    pub chunks: UncheckedCell<Chunks>,
    arrangement: Arrangement,
    /// The world's chunks were as these are when this period began.
    equal_at: u64,
    /// The times of the capture, and of its last restore.
    captured_at: u64,
    restored_at: u64,
    mirror: Mirror,
}

impl Snapshot {
    pub fn new(alloc: Alloc, world: WorldId) -> Self {
        let content = Content {
            index: Index::new(alloc),
            links: LinkCopies::new(alloc),
            chunks: UncheckedCell::new(Vec::new_in(alloc)),
            arrangement: Arrangement::new(alloc),
            equal_at: 0,
            captured_at: 0,
            restored_at: 0,
            mirror: Mirror::new(alloc),
        };
        Self {
            world,
            links: Links::default(),
            busy: Cell::new(false),
            content: UncheckedCell::new(content),
        }
    }

    pub fn while_busy<T>(&self, call: impl FnOnce() -> T) -> T {
        let was_busy = self.busy.replace(true);
        let result = call();
        self.busy.set(was_busy);
        result
    }
}

impl Content {
    pub fn capture(&mut self, storage: &Storage) -> Result {
        let tables = &storage.tables;
        self.reserve_capture(storage).inspect_err(|_| self.mirror.abandon(tables))?;
        self.index.mirror(&storage.index.read());
        self.links.capture();
        // SAFETY: the memory was reserved, and every component was found to be copyable.
        unsafe {
            self.mirror.commit(tables, &mut self.chunks.write(), &tables.chunks.by_id.read())
        };
        if !self.arrangement.is_current(tables) {
            self.arrangement.capture(tables);
        }
        self.equal_at = tables.chunks.next_period();
        self.captured_at = storage.clock.tick();
        Ok(())
    }

    fn reserve_capture(&mut self, storage: &Storage) -> Result {
        let tables = &storage.tables;
        if !self.arrangement.is_current(tables) {
            self.arrangement.reserve_capture(tables)?;
        }
        room_for(&mut self.chunks.write(), tables.chunks.by_id.read().len())?;
        self.index.reserve_like(&storage.index.read())?;
        self.links.reserve_capture(storage)?;
        self.mirror.reserve(
            tables,
            [&self.chunks, &tables.chunks.by_id],
            self.equal_at,
            Home::Snapshot,
        )
    }

    fn require_captured(&self) -> Result {
        self.arrangement
            .number
            .map(drop)
            .ok_or(fault!(InvalidArgument, "the snapshot holds nothing; capture it first"))
    }

    /// # Safety
    /// No iteration, job or change is under way.
    pub unsafe fn restore(&mut self, storage: &Storage) -> Result {
        self.require_captured()?;
        let reserved = self.reserve_restore(storage);
        match reserved {
            // SAFETY: the caller's promise, and the memory was reserved.
            Ok(()) => unsafe { self.commit_restore(storage) },
            Err(_) => self.mirror.abandon(&storage.tables),
        }
        self.arrangement.release_partitions(&storage.tables);
        reserved
    }

    fn reserve_restore(&mut self, storage: &Storage) -> Result {
        let tables = &storage.tables;
        if !self.arrangement.is_current(tables) {
            self.arrangement.reserve_restore(tables, &self.chunks.read())?;
        }
        storage.index.write().reserve_like(&self.index)?;
        self.links.reserve_restore(storage)?;
        self.mirror.reserve(
            tables,
            [&tables.chunks.by_id, &self.chunks],
            self.equal_at,
            Home::World,
        )
    }

    /// # Safety
    /// As [`Self::restore`], and [`Self::reserve_restore`] has just succeeded.
    unsafe fn commit_restore(&mut self, storage: &Storage) {
        let (tables, rearranges) = (&storage.tables, !self.arrangement.is_current(&storage.tables));
        if rearranges {
            self.arrangement.unlink_all(tables);
        }
        storage.index.write().mirror(&self.index);
        self.links.restore(storage);
        // SAFETY: the memory was reserved, and what was captured can be copied. Either no chunk is
        // linked, or each has its twin under its id.
        unsafe {
            self.mirror.commit(tables, &mut tables.chunks.by_id.write(), &self.chunks.read())
        };
        if rearranges {
            self.arrangement.link_all(tables);
        }
        for &id in self.mirror.touched.iter() {
            // Other snapshots must look at what this one has put back.
            tables.chunks.touch(id);
            tables.chunks.get(id as usize).into_iter().for_each(|own| tables.enter_columns(own));
        }
        if let promised @ 1.. = tables.partitions.promised.get() {
            let chunks =
                self.mirror.touched.iter().filter_map(|&id| tables.chunks.get(id as usize));
            chunks.for_each(|chunk| tables.renew_promise(&chunk.partition()));
            // More slots may be in use than when they were promised. Without the memory, spawns ask again.
            let _ = storage.index.write().reserve(promised.saturating_add(1));
        }
        self.equal_at = tables.chunks.next_period();
        storage.clock.tick();
        self.restored_at = storage.clock.now();
        storage.clock.restored_at.set(self.restored_at);
    }

    /// Gives up all that it holds, the singletons last, before the snapshot is freed.
    pub fn clear(&mut self, storage: &Storage) {
        self.links.clear();
        for singletons in [false, true] {
            let due = |chunk: &mut Ref<Chunk>| chunk.archetype.has_singletons() == singletons;
            let mut chunks = self.chunks.write();
            // SAFETY: only this table refers to the snapshot's chunks.
            chunks
                .iter_mut()
                .filter_map(|slot| slot.take_if(due))
                .for_each(|chunk| unsafe { storage.tables.drop_chunk(chunk) });
            self.arrangement.release_values(&storage.tables);
        }
    }

    /// Whether its own index is whole, and its arrangement names its chunks and held values.
    pub fn is_consistent(&self) -> bool {
        self.arrangement.number.is_none()
            || self.index.is_consistent() && self.arrangement.is_consistent(&self.chunks.read())
    }
}
