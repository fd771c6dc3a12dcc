//! Snapshots: a copy of the index and of every chunk under its id, and the order of things.
//!
//! Its chunks keep their archetypes from being dropped, and it holds its shared values. Both
//! directions reserve all memory first, so a failure leaves the world and the snapshot as they were.
#![allow(unsafe_code)]

mod mirror;

use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Links, Part, Ref, Vec};
use crate::storage::{Home, Index, Partition, SharedValue, Storage};
use core::cell::Cell;
use mirror::{Chunks, Mirror};

pub struct Snapshot {
    /// The world, which this layer does not know.
    pub owner: *const (),
    pub links: Links<Snapshot>,
    /// It is being captured, restored or emptied, so a listener or a hook must not free it.
    pub busy: Cell<bool>,
    pub(crate) content: Part<Content>,
}

pub struct Content {
    captured: bool,
    index: Index,
    chunks: Chunks,
    /// For each live partition, oldest first: how many chunks it has, then their ids.
    layout: Vec<u32>,
    /// Those partitions' shared values, one after the other.
    values: Vec<Ref<SharedValue>>,
    /// Each component's values in use, in order, and held.
    used: Vec<Ref<SharedValue>>,
    mirror: Mirror,
    /// While restoring: the partitions of the layout, then those that were live before.
    partitions: Vec<Ref<Partition>>,
}

/// Each partition's chunk ids.
fn partitions_in(mut layout: &[u32]) -> impl Iterator<Item = &[u32]> {
    core::iter::from_fn(move || {
        let (&count, rest) = layout.split_first()?;
        let ids;
        (ids, layout) = rest.split_at(count as usize);
        Some(ids)
    })
}

fn used_values(storage: &Storage) -> impl Iterator<Item = Ref<SharedValue>> {
    storage.shared_stores().flat_map(|store| store.used.iter(|value| &value.links))
}

/// Makes room for `len` items in place of those that are there.
fn room_for<T>(items: &mut Vec<T>, len: usize) -> Result {
    items.room(len.saturating_sub(items.len()))
}

impl Snapshot {
    pub fn while_busy<T>(&self, call: impl FnOnce() -> T) -> T {
        self.busy.set(true);
        let result = call();
        self.busy.set(false);
        result
    }

    pub fn new(alloc: Alloc, owner: *const ()) -> Self {
        let content = Content {
            captured: false,
            index: Index::new(alloc),
            chunks: Vec::new_in(alloc),
            layout: Vec::new_in(alloc),
            values: Vec::new_in(alloc),
            used: Vec::new_in(alloc),
            mirror: Mirror::new(alloc),
            partitions: Vec::new_in(alloc),
        };
        Self { owner, links: Links::default(), busy: Cell::new(false), content: Part::new(content) }
    }
}

impl Content {
    pub fn chunks(&self) -> &[Option<Ref<crate::storage::Chunk>>] {
        &self.chunks
    }

    pub fn capture(&mut self, storage: &Storage) -> Result {
        self.reserve_capture(storage).inspect_err(|_| self.mirror.abandon(storage))?;
        self.index.mirror(&storage.index.read());
        // SAFETY: the memory was reserved, and every component was found to be copyable.
        unsafe { self.mirror.commit(storage, &mut self.chunks, &storage.chunks.read()) };
        self.release_values(storage);
        used_values(storage).for_each(|value| self.used.put(value.retain()));
        self.layout.clear();
        self.values.clear();
        for partition in storage.live_partitions() {
            let count_at = self.layout.len();
            self.layout.put(0);
            partition.iter().for_each(|chunk| self.layout.put(chunk.id.get()));
            self.layout[count_at] = (self.layout.len() - count_at - 1) as u32;
            partition.values.iter().for_each(|link| self.values.put(link.value()));
        }
        self.captured = true;
        storage.tick();
        Ok(())
    }

    fn reserve_capture(&mut self, storage: &Storage) -> Result {
        let (chunks, mut partitions, mut values) = (storage.chunks.read(), 0, 0);
        for partition in storage.live_partitions() {
            if let Some(id) = partition.archetype().uncopyable {
                let entity =
                    partition.chunks.first().map(|chunk| chunk.handles()[0]).unwrap_or_default();
                let text = fault!(
                    NotCopyable,
                    "it has a destroy hook and no copy hook; add one, or keep it out of this world"
                );
                return Err(text.entity(entity).component(id));
            }
            partitions += 1;
            values += partition.values.len();
        }
        room_for(&mut self.layout, partitions + chunks.len())?;
        room_for(&mut self.values, values)?;
        room_for(&mut self.used, used_values(storage).count())?;
        room_for(&mut self.chunks, chunks.len())?;
        self.index.reserve_like(&storage.index.read())?;
        self.mirror.reserve(
            storage,
            &|id| self.chunks.get(id).copied().flatten(),
            &chunks,
            Home::Snapshot,
        )
    }

    pub fn restore(&mut self, storage: &Storage) -> Result {
        if !self.captured {
            return Err(fault!(InvalidArgument, "the snapshot holds nothing; capture it first"));
        }
        let reserved = self.reserve_restore(storage);
        match reserved {
            Ok(()) => self.commit_restore(storage),
            Err(_) => self.mirror.abandon(storage),
        }
        while let Some(partition) = self.partitions.pop() {
            partition.planned.set(false);
            if reserved.is_ok() {
                storage.renew_promise(&partition);
            }
            storage.settle(partition);
        }
        reserved
    }

    fn reserve_restore(&mut self, storage: &Storage) -> Result {
        self.partitions
            .room(partitions_in(&self.layout).count() + storage.live_partitions().count())?;
        let mut values = &self.values[..];
        for ids in partitions_in(&self.layout) {
            let archetype =
                self.chunks[ids[0] as usize].expect("the layout names captured chunks").archetype;
            let partition = storage.open_partition(archetype, &|at| values[at])?;
            values = &values[archetype.shared.len()..];
            partition.planned.set(true);
            self.partitions.put(partition);
        }
        storage.reserve_ids(self.chunks.len())?;
        storage.index.write().reserve_like(&self.index)?;
        self.mirror.reserve(
            storage,
            &|id| storage.chunks.read().get(id).copied().flatten(),
            &self.chunks,
            Home::World,
        )
    }

    fn commit_restore(&mut self, storage: &Storage) {
        for partition in storage.live_partitions() {
            storage.deaden(partition);
            if !partition.planned.replace(true) {
                self.partitions.put(partition);
            }
        }
        storage.index.write().mirror(&self.index);
        // SAFETY: the memory was reserved, no chunk is linked, and what was captured can be copied.
        unsafe { self.mirror.commit(storage, &mut storage.chunks.write(), &self.chunks) };
        storage.collect_ids();
        let chunks = storage.chunks.read();
        for (ids, &partition) in partitions_in(&self.layout).zip(self.partitions.iter()) {
            ids.iter()
                .filter_map(|&id| chunks[id as usize])
                .for_each(|chunk| storage.link_chunk(partition, chunk, None));
        }
        for &value in self.used.iter() {
            value.store.used.remove(value, |value| &value.links);
            value.store.used.push(value, |value| &value.links);
        }
        storage.tick();
        storage.restored_at.set(storage.now());
        if storage.promised.get() > 0 {
            // More slots may be in use than when they were promised. Without the memory, spawns ask again.
            let _ = storage.index.write().reserve(storage.promised.get().saturating_add(1));
        }
    }

    fn release_values(&mut self, storage: &Storage) {
        while let Some(value) = self.used.pop() {
            storage.release_value(value);
        }
    }

    /// Gives up all that it holds, before the snapshot is freed.
    pub fn clear(&mut self, storage: &Storage) {
        for singletons in [false, true] {
            let due = |chunk: &mut Ref<crate::storage::Chunk>| {
                chunk.archetype.has_singletons() == singletons
            };
            // SAFETY: only this table refers to the snapshot's chunks.
            self.chunks
                .iter_mut()
                .filter_map(|slot| slot.take_if(due))
                .for_each(|chunk| unsafe { storage.drop_chunk(chunk) });
            self.release_values(storage);
        }
    }
}
