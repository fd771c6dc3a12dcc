//! Which chunks each partition has, and the order of partitions and of shared values.
//!
//! It changes only when a chunk comes or goes. So most captures and restores find the world's equal to
//! the snapshot's by its number, and pass over all of this.

use super::mirror::Chunks;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Ref, Vec};
use crate::storage::{Partition, SharedValue, Tables};

pub struct Arrangement {
    /// The world's number for this arrangement; `None` before the first capture.
    pub number: Option<u64>,
    /// For each live partition, oldest first: how many chunks it has, then their ids.
    chunk_ids: Vec<u32>,
    /// Those partitions' shared values, one after the other.
    values: Vec<Ref<SharedValue>>,
    /// Each component's values in use, in order, and held.
    used: Vec<Ref<SharedValue>>,
    /// While restoring, and held: its partitions, then the others that were live before.
    partitions: Vec<Ref<Partition>>,
}

/// Returns each partition's chunk ids.
fn partitions_in(mut chunk_ids: &[u32]) -> impl Iterator<Item = &[u32]> {
    core::iter::from_fn(move || {
        let (&count, rest) = chunk_ids.split_first()?;
        let ids;
        (ids, chunk_ids) = rest.split_at(count as usize);
        Some(ids)
    })
}

fn used_values(tables: &Tables) -> impl Iterator<Item = Ref<SharedValue>> {
    tables.stores.of_shared().flat_map(|store| store.used.iter(|value| &value.links))
}

/// Makes room for `len` items in place of those that are there.
pub fn room_for<T>(items: &mut Vec<T>, len: usize) -> Result {
    items.make_room(len.saturating_sub(items.len()))
}

impl Arrangement {
    pub fn new(alloc: Alloc) -> Self {
        let (values, used) = (Vec::new_in(alloc), Vec::new_in(alloc));
        Self {
            number: None,
            chunk_ids: Vec::new_in(alloc),
            values,
            used,
            partitions: Vec::new_in(alloc),
        }
    }

    pub fn is_current(&self, tables: &Tables) -> bool {
        self.number == Some(tables.partitions.arrangement.get())
    }

    /// Makes room for [`Self::capture`], and refuses a world in which some value cannot be copied.
    pub fn reserve_capture(&mut self, tables: &Tables) -> Result {
        let (mut partitions, mut values) = (0, 0);
        for partition in tables.partitions.live() {
            if let Some(component) = partition.archetype.uncopyable {
                let entity = partition.chunks.first().map(|chunk| chunk.handles()[0]);
                let text = fault!(
                    NotCopyable,
                    "it has a destroy hook and no copy hook; add one, or keep it out of this world"
                );
                return Err(text.entity(entity.unwrap_or_default()).component(component));
            }
            partitions += 1;
            values += partition.values.len();
        }
        room_for(&mut self.chunk_ids, partitions + tables.chunks.live())?;
        room_for(&mut self.values, values)?;
        room_for(&mut self.used, used_values(tables).count())
    }

    pub fn capture(&mut self, tables: &Tables) {
        self.release_values(tables);
        used_values(tables).for_each(|value| self.used.push_reserved(value.retain()));
        self.chunk_ids.clear();
        self.values.clear();
        for partition in tables.partitions.live() {
            let count_at = self.chunk_ids.len();
            self.chunk_ids.push_reserved(0);
            partition.iter().for_each(|chunk| self.chunk_ids.push_reserved(chunk.id.get()));
            self.chunk_ids[count_at] = (self.chunk_ids.len() - count_at - 1) as u32;
            partition.values.iter().for_each(|link| self.values.push_reserved(link.value()));
        }
        self.number = Some(tables.partitions.arrangement.get());
    }

    /// Opens and holds its partitions. `copies` are the snapshot's chunks.
    pub fn reserve_restore(&mut self, tables: &Tables, copies: &Chunks) -> Result {
        self.partitions
            .make_room(partitions_in(&self.chunk_ids).count() + tables.partitions.live().count())?;
        let mut values = &self.values[..];
        for ids in partitions_in(&self.chunk_ids) {
            let archetype = copies[ids[0] as usize].expect("it names captured chunks").archetype;
            let partition = tables.open_partition(archetype, &|at| values[at])?;
            values = &values[archetype.shared.len()..];
            partition.hold();
            self.partitions.push_reserved(partition);
        }
        tables.reserve_chunk_ids(copies.len())
    }

    /// Takes every chunk of the world out of its partition.
    pub fn unlink_all(&mut self, tables: &Tables) {
        for partition in tables.partitions.live() {
            tables.unlink_partition(partition);
            if !partition.is_held() {
                partition.hold();
                self.partitions.push_reserved(partition);
            }
        }
    }

    /// Links the world's chunks, which are now the captured ones, as they were.
    pub fn link_all(&self, tables: &Tables) {
        tables.chunks.collect_free_ids();
        for (ids, &partition) in partitions_in(&self.chunk_ids).zip(self.partitions.iter()) {
            let chunks = ids.iter().filter_map(|&id| tables.chunks.get(id as usize));
            chunks.for_each(|chunk| tables.link_chunk(partition, chunk, None));
        }
        self.used.iter().for_each(|value| value.move_to_end());
        self.number.into_iter().for_each(|number| tables.partitions.arrangement.set(number));
        self.partitions.iter().for_each(|partition| tables.renew_promise(partition));
    }

    /// Gives up the partitions that a restore held, whether or not it was made.
    pub fn release_partitions(&mut self, tables: &Tables) {
        while let Some(partition) = self.partitions.pop() {
            // SAFETY: this list held it.
            unsafe { tables.release_hold(partition) };
        }
    }

    pub fn release_values(&mut self, tables: &Tables) {
        while let Some(value) = self.used.pop() {
            // SAFETY: this list held it.
            unsafe { tables.release_value(value) };
        }
    }

    /// Whether each value that it names is still held, and its ids are those of the `copies`.
    pub fn is_consistent(&self, copies: &Chunks) -> bool {
        let ids = || partitions_in(&self.chunk_ids).flatten();
        self.used.iter().chain(self.values.iter()).all(|value| value.has_outside_hold())
            && ids().all(|&id| copies.get(id as usize).is_some_and(Option::is_some))
            && ids().count() == copies.iter().flatten().count()
    }
}
