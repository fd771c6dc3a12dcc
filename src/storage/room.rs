//! Room for rows: reserving it, which can fail, and using it and giving it up, which cannot.
//!
//! A first chunk starts small and doubles, which is what makes many shared values cheap.

use super::{Chunk, Home, Partition, Rows, Storage, Tables};
use crate::diag::Result;
use crate::memory::Ref;

/// A later chunk starts at full capacity only if that is at most this large. A larger one doubles
/// as a first chunk does, so that one more entity with a huge component does not cost a chunk of them.
const EAGER_CHUNK_BYTES: usize = 1 << 20;
/// A first chunk starts with 4 rows if they are at most this large.
const SMALL_ROW_BYTES: usize = 64;

impl Tables {
    /// Makes room for `count` more rows in a partition that the caller holds.
    pub fn reserve_rows(&self, partition: &Partition, mut count: usize) -> Result {
        let (archetype, full) = (partition.archetype, partition.archetype.capacity as usize);
        let fitting = |rows: usize| rows.min(full).next_power_of_two() as u32;
        let mut first = partition.chunks.is_empty();
        for chunk in partition.open_chunk().into_iter().chain(partition.spares()) {
            if count == 0 {
                break;
            }
            let rows = chunk.rows() as usize;
            if chunk.capacity() < fitting(rows + count) {
                self.resize(chunk, fitting(rows + count))?;
            }
            count -= count.min(full - rows);
            first = false;
        }
        while count > 0 {
            let least = match first {
                true if archetype.row_bytes <= SMALL_ROW_BYTES && !archetype.has_singletons() => 4,
                false if archetype.row_bytes <= EAGER_CHUNK_BYTES / full => full,
                _ => 1,
            };
            let spare = self.new_chunk(archetype, fitting(count.max(least)), Home::World, None)?;
            partition.spares.push(spare, |chunk| &chunk.links);
            partition.spare_count.update(|count| count + 1);
            count -= count.min(full);
            first = false;
        }
        Ok(())
    }

    /// Sets how many more rows a partition keeps room for.
    #[cold]
    pub fn promise(&self, partition: Ref<Partition>, rows: usize) {
        let promised = &self.partitions.promised;
        promised.update(|total| {
            total.wrapping_sub(partition.promised.replace(rows)).wrapping_add(rows)
        });
        if rows > 0 {
            self.idle.remove(partition);
        }
    }

    /// Makes room for a partition's promised rows again, after it got or lost whole chunks. Without
    /// the memory, the spawns that were promised it will ask again.
    pub fn renew_promise(&self, partition: &Partition) {
        if partition.promised.get() > 0 {
            let _ = self.reserve_rows(partition, partition.promised.get());
        }
    }

    /// Frees a partition's last spare chunks, down to `keep`.
    pub(super) fn free_spares_beyond(&self, partition: Ref<Partition>, keep: usize) {
        while partition.spare_count.get() > keep
            && let Some(spare) = partition.spares.last()
        {
            partition.spares.remove(spare, |chunk| &chunk.links);
            partition.spare_count.update(|count| count - 1);
            // SAFETY: a spare has no rows, and only that list referred to it.
            unsafe { self.free_chunk(spare) };
        }
    }

    /// Gives a partition's first spare an id, and makes it the last chunk.
    #[cold]
    #[inline(never)]
    fn link_spare(&self, partition: Ref<Partition>, spare: Ref<Chunk>) {
        partition.spares.remove(spare, |chunk| &chunk.links);
        partition.spare_count.update(|count| count - 1);
        self.idle.remove(partition);
        // Stamps of its former rows would tell whether a spare was at hand.
        spare
            .columns()
            .for_each(|(_, column)| column.written.store(0, core::sync::atomic::Ordering::Relaxed));
        self.chunks.insert(spare);
        self.enter_columns(spare);
        self.link_chunk(partition, spare, None);
    }

    /// Makes a spare of a chunk whose rows are all gone.
    ///
    /// # Safety
    /// The chunk is linked. The caller does not use it again, nor its partition unless that has
    /// other rows or is held.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn make_spare(&self, chunk: Ref<Chunk>) {
        let partition = chunk.partition();
        self.unlink_chunk(chunk);
        self.partitions.note_rearranged();
        if partition.chunks.is_empty() {
            self.unlink_partition(partition);
        }
        self.chunks.remove(&chunk);
        self.withdraw_columns(chunk);
        partition.spares.insert(chunk, partition.spares.first(), |chunk| &chunk.links);
        partition.spare_count.update(|count| count + 1);
        // SAFETY: the caller's promise.
        unsafe { self.release_if_empty(partition) };
    }
}

impl Storage {
    /// Gives a chunk more rows, and returns the first. They are enabled.
    ///
    /// # Safety
    /// The chunk is what [`Partition::chunk_with_room`] gave, and has room for `count` rows, at least
    /// one. The caller writes their handles and values.
    #[inline(always)]
    pub unsafe fn extend(&self, partition: Ref<Partition>, chunk: Ref<Chunk>, count: u32) -> u32 {
        let first = chunk.rows();
        debug_assert!(count > 0 && first + count <= chunk.capacity());
        if first == 0 {
            self.tables.link_spare(partition, chunk);
        }
        if partition.promised.get() > 0 {
            self.tables.promise(partition, partition.promised.get().saturating_sub(count as usize));
        }
        chunk.len.set(first + count);
        let now = self.clock.now();
        chunk.stamp_rows(first, count, now);
        self.stamp_arrival(&chunk, now);
        first
    }

    /// Gives a partition up to `count` more rows, for which room was reserved.
    ///
    /// # Safety
    /// The caller writes their handles and values.
    pub unsafe fn append(&self, partition: Ref<Partition>, count: usize) -> Rows {
        let chunk = partition.chunk_with_room().expect("room was reserved");
        let count = count.min((chunk.capacity() - chunk.rows()) as usize) as u32;
        // SAFETY: the chunk has that much room; and the caller's promise.
        Rows { chunk, first: unsafe { self.extend(partition, chunk, count) }, count }
    }
}
