//! Giving memory back all at once: after a failed change, on request, and when the world ends.

use super::{Chunk, Home, Partition, Storage, Tables};
use crate::memory::{Grow, List, Ref};
use core::convert::Infallible;

impl Tables {
    /// Gives back the slabs that hold nothing.
    #[cold]
    pub fn trim_pools(&self) {
        self.stores.iter().for_each(|store| store.blocks.write().trim());
        self.pools.trim();
    }

    /// Drops every promise and spare chunk, and with them the partitions that have no rows.
    ///
    /// # Safety
    /// No change is under way.
    unsafe fn drop_spares(&self) {
        let strip = |partition: Ref<Partition>| {
            self.promise(partition, 0);
            self.free_spares_beyond(partition, 0);
            self.idle.update(partition);
        };
        // Releasing changes the table, so the empty partitions are first put in a list.
        let empty = List::<Partition>::default();
        let Ok(()) = self.partitions.each_with_values::<Infallible>(|partition| {
            strip(partition);
            if partition.chunks.is_empty() {
                empty.push(partition, |partition| &partition.links);
            }
            Ok(())
        });
        // SAFETY: the list has given the next partition before this one is freed.
        empty
            .iter(|partition| &partition.links)
            .for_each(|partition| unsafe { self.release_if_empty(partition) });
        self.archetypes.iter().for_each(|archetype| strip(archetype.own_partition()));
    }

    /// Moves a chunk's header to another block of its pool, if that can be had.
    ///
    /// # Safety
    /// The chunk is linked, and the caller does not use it again.
    unsafe fn move_header(&self, chunk: Ref<Chunk>) {
        let (archetype, partition, next) = (chunk.archetype, chunk.partition(), chunk.links.next());
        let Ok(heir) = self.new_chunk(archetype, chunk.capacity(), Home::World, Some(&archetype))
        else {
            return;
        };
        partition.chunks.remove(chunk, |chunk| &chunk.links);
        // SAFETY: the heir was made for the chunk, which is in no list now; it gets no new column.
        unsafe { self.adopt(heir, chunk, 0) };
        partition.chunks.insert(heir, next, |chunk| &chunk.links);
        heir.partition.set(partition);
        self.archetypes.update_listing(&archetype);
        self.chunks.replace(heir);
        self.enter_columns(heir);
    }

    /// # Safety
    /// Nothing points to a list's items.
    unsafe fn shrink_lists(&self) {
        for chunk in self.partitions.live().flat_map(|partition| partition.iter()) {
            for (member, column) in chunk.columns().filter(|(member, _)| member.component.is_list())
            {
                let lists = (0..chunk.rows()).map(|row| column.at(row, member.component.size));
                // SAFETY: the rows hold live lists; and the caller's promise.
                lists.for_each(|list| unsafe { member.component.shrink_list(&mut *list.cast()) });
            }
        }
    }

    /// Moves what the chunks need closer together, so that more slabs are wholly free.
    ///
    /// # Safety
    /// No change is under way.
    unsafe fn pack_chunks(&self) {
        self.pools.small_blocks.while_evacuating(|all_move| {
            for last in self.partitions.live().filter_map(|partition| partition.chunks.last()) {
                let fitting = last.rows().next_power_of_two();
                // A singleton may be large, and has a block to itself if it is.
                let is_small = last.bytes() < crate::memory::LARGE_BLOCK_BYTES;
                if last.capacity() > fitting || all_move && is_small {
                    let _ = self.resize(last, fitting);
                }
            }
        });
        self.pools.headers.while_evacuating(|all_move| {
            if all_move {
                // SAFETY: the list has given the next chunk before this one is freed.
                self.partitions.each_chunk(&mut |chunk| unsafe { self.move_header(chunk) });
            }
        });
        self.partitions.each_chunk(&mut |chunk| self.lower_blocks(chunk));
    }
}

impl Storage {
    /// Gives back what no live entity needs. A step that would itself need memory is left out if
    /// there is none. `rekey` has the queries take their archetypes' new keys.
    ///
    /// # Safety
    /// No change or iteration is under way.
    pub unsafe fn compact(&self, rekey: &dyn Fn()) {
        let tables = &self.tables;
        // SAFETY: the caller's promise.
        unsafe {
            self.trim_sides(false);
            tables.shrink_lists();
            tables.drop_spares();
            tables.drop_idle(usize::MAX, &|_| true);
            tables.partitions.each_chunk(&mut |chunk| tables.free_row_stamps(&chunk));
            tables.trim_pools();
            tables.pack_chunks();
            tables.archetypes.renumber(rekey);
        }
        tables.trim_pools();
        tables.chunks.trim();
        let _ = tables.fit_column_tables(0);
        tables.partitions.trim();
        for store in tables.stores.iter() {
            store.archetypes.write().trim();
            store.values.write().trim();
        }
        self.index.write().trim_to(0);
    }

    /// Destroys the values of the globals, or of all other entities, when the world ends. Of the
    /// singletons, those that were registered last go first.
    ///
    /// # Safety
    /// Neither the index nor the table of chunks is read again.
    pub unsafe fn drop_rows(&self, singletons: bool) {
        let tables = &self.tables;
        let due = |partition: &Ref<Partition>| partition.archetype.has_singletons() == singletons;
        // SAFETY: each partition forgets its chunks at once; and the caller's promise.
        unsafe {
            for partition in tables.partitions.live().filter(due) {
                for chunk in partition.iter() {
                    let columns = (0..chunk.archetype.members.len() as u16).rev();
                    let owned =
                        columns.map(|at| (chunk.archetype.member(at).component, chunk.column(at)));
                    for (component, column) in owned.filter(|(own, _)| own.stride() > 0) {
                        component.destroy(column.data(), chunk.rows() as usize);
                    }
                    tables.free_chunk(chunk);
                }
                tables.unlink_partition(partition);
            }
            tables.drop_spares();
        }
    }
}

/// The rows, snapshots and queries are gone by now, so every archetype is idle.
impl Drop for Tables {
    fn drop(&mut self) {
        // SAFETY: nothing is used again.
        unsafe { self.drop_idle(usize::MAX, &|_| true) };
    }
}
