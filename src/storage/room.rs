//! Room for rows: reserving it, which can fail, and using it and giving it up, which cannot.

use super::{Chunk, Home, Partition, Rows, Storage};
use crate::diag::Result;
use crate::memory::{Grow, Ref};

/// A later chunk starts at full capacity only if that is at most this large.
const EAGER_CHUNK_BYTES: usize = 1 << 20;
/// A first chunk starts with 4 rows if they are at most this large.
const SMALL_ROW_BYTES: usize = 64;

impl Storage {
    /// The partition's last chunk, unless that has all the rows that a chunk can have.
    #[inline(always)]
    pub fn open_chunk(&self, partition: &Partition) -> Option<Ref<Chunk>> {
        partition.chunks.last().filter(|last| last.rows() < self.capacity)
    }

    /// The chunk whose rows [`Self::reserve_rows`] would move to larger blocks.
    pub fn would_grow(&self, partition: &Partition, count: usize) -> Option<Ref<Chunk>> {
        self.open_chunk(partition).filter(|last| {
            last.capacity() < self.capacity && count > (last.capacity() - last.rows()) as usize
        })
    }

    /// Makes room for `count` more rows. If it fails, the caller settles the partition.
    pub fn reserve_rows(&self, partition: &Partition, mut count: usize) -> Result {
        let (archetype, full) = (partition.archetype(), self.capacity as usize);
        let fitting = |rows: usize| rows.min(full).next_power_of_two() as u32;
        let mut first = partition.chunks.is_empty();
        for chunk in self.open_chunk(partition).into_iter().chain(partition.spares()) {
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
                true if archetype.row_bytes <= SMALL_ROW_BYTES => 4,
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

    /// The chunk that the partition's next row goes to, if there is room for one. It may be a spare.
    #[inline(always)]
    pub fn peek_room(&self, partition: &Partition) -> Option<Ref<Chunk>> {
        match partition.chunks.last() {
            Some(last) if last.rows() < last.capacity() => Some(last),
            Some(last) if last.rows() < self.capacity => None,
            _ => partition.spares.first(),
        }
    }

    /// Gives a chunk from [`Self::peek_room`] more rows, and returns the first. They are raw, and
    /// enabled.
    #[inline(always)]
    pub fn extend(&self, partition: Ref<Partition>, chunk: Ref<Chunk>, count: u32) -> u32 {
        let first = chunk.rows();
        debug_assert!(count > 0 && first + count <= chunk.capacity());
        if first == 0 {
            self.activate(partition, chunk);
        }
        if partition.promised.get() > 0 {
            self.promise(&partition, partition.promised.get().saturating_sub(count as usize));
        }
        chunk.len.set(first + count);
        chunk.receive(self.now());
        first
    }

    /// Sets how many more rows a partition keeps room for.
    #[cold]
    pub fn promise(&self, partition: &Partition, rows: usize) {
        self.promised.update(|total| {
            total.wrapping_sub(partition.promised.replace(rows)).wrapping_add(rows)
        });
    }

    /// Makes room for a partition's promised rows again, after it got or lost whole chunks. Without
    /// the memory, the spawns that were promised it will ask again.
    pub fn renew_promise(&self, partition: &Partition) {
        if partition.promised.get() > 0 {
            let _ = self.reserve_rows(partition, partition.promised.get());
        }
    }

    /// Gives a partition up to `count` more rows, for which room was reserved.
    pub fn append(&self, partition: Ref<Partition>, count: usize) -> Rows {
        let chunk = self.peek_room(&partition).expect("room was reserved");
        let count = count.min((chunk.capacity() - chunk.rows()) as usize) as u32;
        Rows { chunk, first: self.extend(partition, chunk, count), count }
    }

    #[cold]
    #[inline(never)]
    fn activate(&self, partition: Ref<Partition>, spare: Ref<Chunk>) {
        partition.spares.remove(spare, |chunk| &chunk.links);
        partition.spare_count.update(|count| count - 1);
        let mut chunks = self.chunks.write();
        let id = self.free_ids.write().pop().unwrap_or_else(|| {
            chunks.put(None);
            chunks.len() as u32 - 1
        });
        chunks[id as usize] = Some(spare);
        spare.id.set(id);
        self.link_chunk(partition, spare, None);
    }

    /// Takes a chunk out of its partition, which stays open.
    pub(super) fn unlink_chunk(&self, chunk: Ref<Chunk>) {
        let partition = chunk.partition();
        partition.chunks.remove(chunk, |chunk| &chunk.links);
        if partition.chunks.is_empty() {
            self.deaden(partition);
        }
    }

    /// Makes a spare of a chunk whose rows are all gone. Its partition may be freed.
    #[cold]
    #[inline(never)]
    pub(super) fn retire(&self, chunk: Ref<Chunk>) {
        let partition = chunk.partition();
        self.unlink_chunk(chunk);
        self.chunks.write()[chunk.id.get() as usize] = None;
        self.free_ids.write().put(chunk.id.get());
        partition.spares.insert(chunk, partition.spares.first(), |chunk| &chunk.links);
        partition.spare_count.update(|count| count + 1);
        self.settle(partition);
    }

    /// The chunks that have rows.
    pub fn live_chunks(&self) -> usize {
        self.chunks.read().len() - 1 - self.free_ids.read().len()
    }

    /// Lists the ids that the table leaves unused, after it was changed wholesale.
    pub fn collect_ids(&self) {
        let (mut chunks, mut free_ids) = (self.chunks.write(), self.free_ids.write());
        let len = chunks.iter().rposition(Option::is_some).unwrap_or(0) + 1;
        chunks.truncate(len);
        free_ids.clear();
        (1..chunks.len())
            .rev()
            .filter(|&id| chunks[id].is_none())
            .for_each(|id| free_ids.put(id as u32));
    }
}

impl Partition {
    /// Calls `visit` with the last `count` rows, a chunk at a time, in order.
    pub fn last_rows(&self, mut count: usize, visit: &mut dyn FnMut(Rows)) {
        let mut chunk = self.chunks.last().filter(|_| count > 0);
        while let Some(last) = chunk.filter(|last| count > last.rows() as usize) {
            count -= last.rows() as usize;
            chunk = last.links.previous();
        }
        let mut first = chunk.map_or(0, |chunk| chunk.rows() - count as u32);
        while let Some(next) = chunk {
            visit(Rows { chunk: next, first, count: next.rows() - first });
            (chunk, first) = (next.links.next(), 0);
        }
    }
}
