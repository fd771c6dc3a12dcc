//! Makes one table of chunks equal to another, by copying only the columns whose stamps differ.
//! Capturing and restoring are this, in opposite directions.
//!
//! The clock moves on after each capture and restore, and a copy takes its source's stamps. So two
//! chunks with one id and equal stamps hold the same rows, whichever timeline each is from.

use crate::diag::Result;
use crate::memory::{Alloc, Grow, Ref, Vec};
use crate::storage::{Chunk, Home, Storage};
use core::sync::atomic::Ordering::Relaxed;

/// The stamp of a column that holds no values yet.
const RAW: u64 = u64::MAX;

pub type Chunks = Vec<Option<Ref<Chunk>>>;

pub struct Mirror {
    /// The chunks that the target needs, by id, and whether each is the heir of the one there.
    made: Vec<(usize, Ref<Chunk>, bool)>,
}

impl Mirror {
    pub fn new(alloc: Alloc) -> Self {
        Self { made: Vec::new_in(alloc) }
    }

    /// Makes a chunk for each id where the target's will not do.
    pub fn reserve(
        &mut self,
        storage: &Storage,
        target: &dyn Fn(usize) -> Option<Ref<Chunk>>,
        source: &Chunks,
        home: Home,
    ) -> Result {
        for (id, chunk) in source.iter().enumerate().filter_map(|(id, chunk)| Some((id, (*chunk)?)))
        {
            let old = target(id).filter(|old| old.capacity() >= chunk.rows());
            if old.is_none_or(|old| old.archetype != chunk.archetype) {
                self.made.room(1)?;
                let (capacity, donor) =
                    (old.unwrap_or(chunk).capacity(), old.map(|old| old.archetype.lasting()));
                self.made.put((
                    id,
                    storage.new_chunk(chunk.archetype, capacity, home, donor)?,
                    old.is_some(),
                ));
            }
        }
        Ok(())
    }

    pub fn abandon(&mut self, storage: &Storage) {
        while let Some((_, chunk, _)) = self.made.pop() {
            // SAFETY: it has no rows, and only this list knew of it.
            unsafe { storage.free_chunk(chunk) };
        }
    }

    /// # Safety
    /// [`Self::reserve`] succeeded for these tables, the target has room for the source's ids, its
    /// chunks are in no list, and every component in the source can be copied.
    pub unsafe fn commit(&mut self, storage: &Storage, target: &mut Chunks, source: &Chunks) {
        (target.len()..source.len()).for_each(|_| target.put(None));
        // SAFETY: the caller's promise; a chunk that leaves the table is referred to no more.
        unsafe {
            while let Some((id, chunk, inherits)) = self.made.pop() {
                match target[id].replace(chunk) {
                    Some(old) if inherits => storage.adopt(chunk, old, RAW),
                    Some(old) => storage.drop_chunk(old),
                    None => (),
                }
                chunk.id.set(id as u32);
            }
            for (id, slot) in target.iter_mut().enumerate() {
                match (*slot, source.get(id).copied().flatten()) {
                    (Some(to), Some(from)) => copy_chunk(to, from),
                    (Some(old), None) => {
                        storage.drop_chunk(old);
                        *slot = None;
                    }
                    (None, _) => (),
                }
            }
        }
    }
}

/// # Safety
/// The chunks are of one archetype, and `to` has room for the rows of `from`.
unsafe fn copy_chunk(to: Ref<Chunk>, from: Ref<Chunk>) {
    let (rows, old_rows) = (from.rows(), to.len.replace(from.rows()));
    let moved = to.moved.replace(from.moved.get()) != from.moved.get();
    to.arrived.set(from.arrived.get());
    // SAFETY: the caller's promise; a column that is not marked as raw holds its old rows' values.
    unsafe {
        if moved {
            to.entities().copy_from_nonoverlapping(from.entities(), rows as usize);
        }
        for (at, member) in from.archetype.members.iter().enumerate() {
            let (new, old) = (from.column(at), to.column(at));
            let (written, toggled) = (old.written.load(Relaxed), old.toggled.load(Relaxed));
            let rewritten = moved || written != new.written.load(Relaxed);
            if member.component.stride() > 0 && rewritten {
                let live = if written == RAW { 0 } else { old_rows as usize };
                member.component.assign(old.data(), live, new.data(), rows as usize);
            }
            // A column that was removed and added again has new bits, and only `written` tells.
            if let Some((mask, bits)) = old
                .mask()
                .zip(new.mask())
                .filter(|_| rewritten || toggled != new.toggled.load(Relaxed))
            {
                mask.copy(bits, rows, old_rows);
            }
            old.written.store(new.written.load(Relaxed), Relaxed);
            old.toggled.store(new.toggled.load(Relaxed), Relaxed);
        }
    }
}
