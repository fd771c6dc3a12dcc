//! Moving and removing one row.
//!
//! A hole takes its partition's last row. Nothing here fails: the caller has reserved room. Each
//! function has a `LEAN` form, inlined and free of calls, for archetypes that are
//! [lean](super::Archetype::lean). Callers pass the entity, since reading it from its row would
//! wait for one more cache miss.

use super::{Chunk, Entity, Partition, Row, Storage, Stored};
use crate::memory::{Ref, copy_inline};

/// # Safety
/// As [`Stored::relocate`]; with `LEAN` the two may be one.
#[inline(always)]
unsafe fn relocate<const LEAN: bool>(stored: &Stored, to: *mut u8, from: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        if LEAN {
            copy_inline(to, from, stored.size as usize);
        } else if to != from {
            stored.relocate(to, from, 1);
        }
    }
}

impl Storage {
    /// Takes a row out of its chunk. Each of its values, and each cleared bit, goes to where
    /// `column_in` says in row `to`, or ends. The caller then moves or releases the entity's slot.
    ///
    /// # Safety
    /// The columns that `column_in` names are raw in that row.
    #[inline(always)]
    unsafe fn vacate<const LEAN: bool>(
        &self,
        Row { chunk, row }: Row,
        to: Row,
        column_in: impl Fn(u16) -> Option<u16>,
    ) {
        // SAFETY: the row's own chunk is in the list.
        let last = unsafe { chunk.partition().chunks.last().unwrap_unchecked() };
        let (archetype, filler) = (chunk.archetype, Row { chunk: last, row: last.rows() - 1 });
        for &stored in archetype.stored.iter() {
            let size = stored.size as usize;
            let hole = chunk.column(stored.column).at(row, size);
            // SAFETY: the hole is live, then raw; the last row is live until the length drops.
            unsafe {
                match column_in(stored.column) {
                    Some(column) => {
                        relocate::<LEAN>(&stored, to.chunk.column(column).at(to.row, size), hole)
                    }
                    None if LEAN => (),
                    None => stored.destroy(hole, 1),
                }
                relocate::<LEAN>(&stored, hole, last.column(stored.column).at(filler.row, size));
            }
        }
        for &column in archetype.masked.iter() {
            let Some((own, other)) = chunk.column(column).mask().zip(last.column(column).mask())
            else {
                continue;
            };
            if own.replace(row, other.is_disabled(filler.row)) {
                column_in(column)
                    .and_then(|column| to.chunk.column(column).mask())
                    .map(|new| new.replace(to.row, true));
            }
            other.replace(filler.row, false);
        }
        let (entity, now) = (filler.entity(), self.now());
        // SAFETY: the row is in the chunk, and the last row's entity is alive.
        unsafe {
            chunk.entities().add(row as usize).write(entity);
            self.index.write().relocate(entity, chunk.id.get(), row, now);
        }
        if last != chunk {
            chunk.receive(now);
        }
        last.moved.set(now);
        last.len.set(filler.row);
        self.count_changes(1);
        if filler.row == 0 {
            self.retire(last);
        }
    }

    /// Destroys the entity, which is in that row.
    #[inline(always)]
    pub(crate) fn destroy_row<const LEAN: bool>(&self, entity: Entity, at: Row) {
        debug_assert!(at.entity() == entity && (at.chunk.archetype.lean || !LEAN));
        // SAFETY: no value goes anywhere, and the entity is alive until its slot is released.
        unsafe {
            self.vacate::<LEAN>(at, at, |_| None);
            self.index.write().release_one(entity, self.now());
        }
    }

    /// Moves the entity from its row to the chunk that [`Self::peek_room`] gave for another
    /// partition. `column_in` gives the new column of an old one; a value without one is destroyed.
    ///
    /// # Safety
    /// The caller fills the columns that the row did not have, before or after.
    #[inline(always)]
    pub unsafe fn move_row<const LEAN: bool>(
        &self,
        (entity, from): (Entity, Row),
        (partition, chunk): (Ref<Partition>, Ref<Chunk>),
        column_in: impl Fn(u16) -> Option<u16>,
    ) -> Row {
        debug_assert!(from.entity() == entity && (from.chunk.archetype.lean || !LEAN));
        let to = Row { chunk, row: self.extend(partition, chunk, 1) };
        // SAFETY: the new row is raw, and the entity is alive.
        unsafe {
            chunk.entities().add(to.row as usize).write(entity);
            self.vacate::<LEAN>(from, to, column_in);
            self.index.write().relocate(entity, chunk.id.get(), to.row, self.now());
        }
        to
    }
}
