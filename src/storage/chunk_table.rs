//! The chunks that have rows, by id, and which of them have changed since a snapshot last looked.

use super::Chunk;
use super::index::MAX_CHUNKS;
use crate::diag::{Result, fault};
use crate::memory::{Alloc, Grow, Paged, Ref, UncheckedCell, Vec};
use core::cell::Cell;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How many ids share one mark. A snapshot compares all of their stamps if any was touched.
const GROUP: usize = 8;

pub struct ChunkTable {
    /// Id 0 is never used. It has room for every chunk that exists, spare or not. It is flat, and so
    /// grows by doubling, because every lookup of an entity reads it.
    pub by_id: UncheckedCell<Vec<Option<Ref<Chunk>>>>,
    /// Counts captures and restores.
    period: Cell<u64>,
    /// For each group of ids that there is room for, the last period in which one was touched.
    touched: UncheckedCell<Vec<AtomicU64>>,
    /// The unused ids within `by_id`. It has room for all of them, so removing cannot fail.
    /// They are as wide as the index's slots, so that both share their code.
    free_ids: UncheckedCell<Paged<u64>>,
    /// All of the above have room for this many ids, at least.
    ids_with_room: Cell<usize>,
    /// The world's chunks, spare ones too.
    pub(super) count: Cell<usize>,
}

impl ChunkTable {
    pub(super) fn new(alloc: Alloc) -> Self {
        Self {
            by_id: UncheckedCell::new(Vec::new_in(alloc)),
            period: Cell::new(1),
            touched: UncheckedCell::new(Vec::new_in(alloc)),
            free_ids: UncheckedCell::new(Paged::new(alloc)),
            ids_with_room: Cell::new(0),
            count: Cell::new(0),
        }
    }

    /// # Safety
    /// A chunk has this id.
    #[inline(always)]
    pub(super) unsafe fn get_unchecked(&self, id: u32) -> Ref<Chunk> {
        // SAFETY: the caller's promise.
        unsafe { self.by_id.read().get_unchecked(id as usize).unwrap_unchecked() }
    }

    pub fn get(&self, id: usize) -> Option<Ref<Chunk>> {
        self.by_id.read().get(id).copied().flatten()
    }

    /// Returns how many chunks have rows.
    pub fn live(&self) -> usize {
        self.by_id.read().len() - 1 - self.free_ids.read().len()
    }

    /// Makes sure that `count` chunks can be given ids.
    #[inline(always)]
    pub fn reserve(&self, count: usize) -> Result {
        if count < self.ids_with_room.get() { Ok(()) } else { self.grow(count) }
    }

    #[inline(never)]
    fn grow(&self, count: usize) -> Result {
        if count > MAX_CHUNKS {
            return Err(fault!(
                Limit,
                "a world has at most 67,108,862 chunks; raise chunk_capacity, or share fewer values"
            ));
        }
        let (mut by_id, mut free_ids, mut touched) =
            (self.by_id.write(), self.free_ids.write(), self.touched.write());
        let (ids, groups) = (by_id.len(), (count / GROUP + 1).saturating_sub(touched.len()));
        by_id.make_room((count + 1).saturating_sub(ids))?;
        if ids == 0 {
            by_id.push_reserved(None);
        }
        touched.make_room(groups)?;
        // A snapshot may know chunks by these ids, from before the table was trimmed.
        (0..groups).for_each(|_| touched.push_reserved(AtomicU64::new(self.period.get())));
        free_ids.make_room(count)?;
        self.ids_with_room.set(count + 1);
        Ok(())
    }

    /// Gives a chunk an id, for which room was reserved.
    pub(super) fn insert(&self, chunk: Ref<Chunk>) {
        let id = self.free_ids.write().pop().unwrap_or_else(|| {
            self.by_id.write().push_reserved(None);
            self.by_id.read().len() as u64 - 1
        });
        chunk.id.set(id as u32);
        self.replace(chunk);
    }

    /// Puts a chunk in the place of the one that had its id.
    pub(super) fn replace(&self, chunk: Ref<Chunk>) {
        self.by_id.write()[chunk.id.get() as usize] = Some(chunk);
        self.touch(chunk.id.get());
    }

    pub(super) fn remove(&self, chunk: &Chunk) {
        self.by_id.write()[chunk.id.get() as usize] = None;
        self.free_ids.write().push_reserved(chunk.id.get().into());
        self.touch(chunk.id.get());
    }

    /// Notes that the chunk with this id has changed, come or gone. Any thread may call this.
    #[inline]
    pub fn touch(&self, id: u32) {
        let (touched, period) = (self.touched.read(), self.period.get());
        if let Some(mark) =
            touched.get(id as usize / GROUP).filter(|mark| mark.load(Relaxed) != period)
        {
            mark.store(period, Relaxed);
        }
    }

    /// Returns a period that is later than every touch so far, and no later than any to come.
    pub fn next_period(&self) -> u64 {
        self.period.update(|period| period + 1);
        self.period.get()
    }

    /// Calls `visit` with each id below `end` that may have been touched in or after a period.
    pub fn each_touched<E>(
        &self,
        since: u64,
        end: usize,
        mut visit: impl FnMut(usize) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        let mut group = 0;
        while group * GROUP < end {
            // `visit` may grow the table. Ids past its end were trimmed away, and count as touched.
            let is_untouched = |mark: &&AtomicU64| mark.load(Relaxed) < since;
            group += self.touched.read().iter().skip(group).take_while(is_untouched).count();
            (group * GROUP..end.min((group + 1) * GROUP)).try_for_each(&mut visit)?;
            group += 1;
        }
        Ok(())
    }

    /// Lists the ids that the table leaves unused, after it was changed wholesale.
    pub fn collect_free_ids(&self) {
        let (mut by_id, mut free_ids) = (self.by_id.write(), self.free_ids.write());
        let len = by_id.iter().rposition(Option::is_some).unwrap_or(0) + 1;
        by_id.truncate(len);
        free_ids.resize(0, 0);
        (1..len)
            .rev()
            .filter(|&id| by_id[id].is_none())
            .for_each(|id| free_ids.push_reserved(id as u64));
    }

    /// Gives back the room of unused ids. The world has no spare chunk.
    pub(super) fn trim(&self) {
        self.collect_free_ids();
        let ids = self.by_id.read().len();
        self.ids_with_room.set(0);
        self.by_id.write().trim();
        self.free_ids.write().trim_to(ids);
        self.touched.write().truncate(ids.div_ceil(GROUP));
        self.touched.write().trim();
    }

    /// Whether the free ids are exactly those of no chunk, and each id has a mark.
    pub fn is_consistent(&self) -> bool {
        let (by_id, free_ids) = (self.by_id.read(), self.free_ids.read());
        (0..).map_while(|at| free_ids.get(at)).all(|&id| by_id.get(id as usize) == Some(&None))
            && free_ids.len() + 1 == by_id.iter().filter(|chunk| chunk.is_none()).count()
            && by_id.len() <= self.touched.read().len() * GROUP
    }
}
