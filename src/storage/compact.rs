//! Giving memory back: after a failed change, on request, and when the world ends.

use super::{Archetype, Partition, Storage};
use crate::memory::{Grow, Purpose, Ref};

impl Storage {
    /// Gives back the slabs that hold nothing.
    #[cold]
    pub fn trim_pools(&self) {
        self.stores().for_each(|store| store.blocks.write().trim());
        self.entity_blocks.write().trim();
        self.small_blocks.trim();
        self.structure.trim();
        self.copies.trim();
    }

    /// Drops every promise and spare chunk, and with them the partitions that have no rows.
    fn drop_spares(&self) {
        self.promised.set(0);
        let strip = |partition: &Partition| {
            partition.promised.set(0);
            self.keep_spares(partition, 0);
        };
        self.archetypes.read().iter().for_each(|archetype| strip(&archetype.own));
        // Settling changes the table, so the empty partitions are first put in a list.
        let empty = crate::memory::List::<Partition>::default();
        for &partition in self.partitions.read().iter() {
            strip(&partition);
            if partition.chunks.is_empty() {
                empty.push(partition, |partition| &partition.links);
            }
        }
        empty.iter(|partition| &partition.links).for_each(|partition| self.settle(partition));
    }

    /// `forget` makes the queries drop the archetypes that are unused.
    fn drop_archetypes(&self, forget: impl FnOnce()) {
        forget();
        self.recent.set(None);
        self.epoch.update(|epoch| epoch + 1);
        self.edges.write().retain(|edge| !edge.from.is_unused() && !edge.to.is_unused());
        self.stores()
            .for_each(|store| store.archetypes.write().retain(|archetype| !archetype.is_unused()));
        self.archetypes.write().retain(|&mut archetype: &mut Ref<Archetype>| {
            let used = !archetype.is_unused();
            if !used {
                // SAFETY: no chunk, query, edge, shortcut or store refers to it any more.
                unsafe { self.structure.unbox(archetype) };
            }
            used
        });
    }

    /// Gives back what no live entity needs. A step that would itself need memory is left out if
    /// there is none.
    pub fn compact(&self, forget_archetypes: impl FnOnce()) {
        self.drop_spares();
        self.drop_archetypes(forget_archetypes);
        self.trim_pools();
        let partitions = || self.live.iter(|partition| &partition.links);
        for last in partitions().filter_map(|partition| partition.chunks.last()) {
            if last.capacity() > last.rows().next_power_of_two() {
                let _ = self.resize(last, last.rows().next_power_of_two());
            }
        }
        partitions()
            .flat_map(|partition| partition.iter())
            .for_each(|chunk| self.lower_blocks(chunk));
        self.trim_pools();
        self.collect_ids();
        let ids = self.chunks.read().len();
        self.chunks.write().trim();
        self.free_ids.write().trim_to(ids);
        self.index.write().trim_to(0);
        self.archetypes.write().trim();
        self.edges.write().trim();
        self.partitions.write().trim();
        self.chains.write().trim();
        for store in self.stores() {
            store.archetypes.write().trim();
            store.values.write().trim();
        }
    }
}

impl Storage {
    /// Destroys the values of the globals, or of all other entities, when the world ends. Within a
    /// row, those that were registered last go first.
    ///
    /// # Safety
    /// Neither the index nor the table of chunks is read again.
    pub unsafe fn drop_rows(&self, singletons: bool) {
        let due = |partition: &Ref<Partition>| partition.archetype().has_singletons() == singletons;
        for partition in self.live_partitions().filter(due) {
            // SAFETY: the partition forgets its chunks next; and the caller's promise.
            partition.iter().for_each(|chunk| unsafe { self.drop_chunk(chunk) });
            self.deaden(partition);
        }
        self.drop_spares();
    }
}

/// The rows, snapshots and queries are gone by now, so nothing holds a chunk or a value.
impl Drop for Storage {
    fn drop(&mut self) {
        self.drop_archetypes(|| ());
        // SAFETY: `open_store` boxed each, and its archetypes and values are gone.
        self.stores()
            .for_each(|store| unsafe { self.heap.account(Purpose::Structure).unbox(store) });
    }
}
