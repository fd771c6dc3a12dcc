//! Moving and removing one row.
//!
//! A hole takes its partition's last row, so mass deaths leave few chunks and not many sparse ones.
//! Nothing here fails: the caller has reserved room. With `INLINE`, for an archetype that
//! [moves inline](super::Archetype::moves_inline), a function makes no call.

use super::{Chunk, Entity, Index, Partition, Row, Storage, Stored};
use crate::memory::{Ref, copy_inline};

/// # Safety
/// As [`Stored::relocate`]; with `INLINE` the two may be one.
#[inline(always)]
unsafe fn relocate<const INLINE: bool>(stored: &Stored, to: *mut u8, from: *mut u8) {
    // SAFETY: the caller's promise.
    unsafe {
        if INLINE {
            copy_inline(to, from, stored.size as usize);
        } else if to != from {
            stored.relocate(to, from, 1);
        }
    }
}

/// Moves the values of `hole` to `to`, or ends them, and those of `filler` to `hole`.
///
/// # Safety
/// As [`Storage::vacate`], and the filler is a live row of the hole's archetype.
#[inline(always)]
unsafe fn move_values<const INLINE: bool>(
    [to, hole, filler]: [Row; 3],
    stored: &[Stored],
    column_in: &impl Fn(u16) -> Option<u16>,
) {
    for &stored in stored {
        // SAFETY: the caller's promise.
        unsafe {
            let value = |at: Row, column| {
                at.chunk.column_unchecked(column).at(at.row, stored.size as usize)
            };
            let (new, middle) = (column_in(stored.column), value(hole, stored.column));
            if !INLINE && stored.hooks.is_some() {
                let own = hole.chunk.column_unchecked(stored.column);
                new.into_iter().for_each(|new| to.chunk.column_unchecked(new).inherit_write(own));
                own.inherit_write(filler.chunk.column_unchecked(stored.column));
            }
            match new {
                Some(column) => relocate::<INLINE>(&stored, value(to, column), middle),
                None if INLINE => (),
                None => stored.destroy(middle, 1),
            }
            relocate::<INLINE>(&stored, middle, value(filler, stored.column));
        }
    }
}

/// The same for their cleared bits.
///
/// # Safety
/// As [`move_values`].
#[inline(always)]
unsafe fn move_bits([to, hole, filler]: [Row; 3], column_in: &impl Fn(u16) -> Option<u16>) {
    for &column in hole.chunk.archetype.masked.iter() {
        // SAFETY: the caller's promise, and each of these columns has a mask.
        unsafe {
            let replace = |at: Row, column, disabled| {
                let mask = at.chunk.column_unchecked(column).mask().unwrap_unchecked();
                mask.replace_unchecked(at.row, disabled)
            };
            let was_disabled = replace(hole, column, false);
            if replace(filler, column, false) {
                replace(hole, column, true);
            }
            if let Some(column) = column_in(column).filter(|_| was_disabled) {
                replace(to, column, true);
            }
        }
    }
}

impl Storage {
    /// Takes a row out of its chunk. Each of its values, and each cleared bit, goes to where
    /// `column_in` says in row `to`, or ends. `update_slot` moves or releases the entity's slot.
    /// Values in columns that are not among `stored` are left to the caller.
    ///
    /// # Safety
    /// The row is a live one. The columns that `column_in` names are `to`'s, and raw in that row. The
    /// partition's last chunk, and the partition, may be freed.
    #[inline(always)]
    pub(super) unsafe fn vacate<const INLINE: bool>(
        &self,
        hole: Row,
        to: Row,
        stored: &[Stored],
        column_in: impl Fn(u16) -> Option<u16>,
        update_slot: impl FnOnce(&mut Index, u64),
    ) {
        let (Row { chunk, row }, now) = (hole, self.clock.now());
        // SAFETY: the row's own chunk is in the list, and both chunks are of one archetype. The hole
        // is live and then raw; the last row is live until its values have moved.
        unsafe {
            let last = chunk.partition().chunks.last().unwrap_unchecked();
            if last != chunk {
                self.stamp_arrival(&chunk, now);
            }
            self.stamp_at(&last, &last.moved, now);
            let filler = Row { chunk: last, row: last.rows() - 1 };
            // A hook must find the index as it was. Without hooks the values go last, so that their
            // loop has all the registers.
            if !INLINE {
                move_values::<false>([to, hole, filler], stored, &column_in);
            }
            let entity = last.entities().add(filler.row as usize).read();
            chunk.entities().add(row as usize).write(entity);
            chunk.stamp_row(row, now);
            last.len.set(filler.row);
            self.count_changes(1);
            let mut index = self.index.write();
            index.relocate(entity, chunk.id.get(), row, now);
            update_slot(&mut index, now);
            drop(index);
            move_bits([to, hole, filler], &column_in);
            if INLINE {
                move_values::<true>([to, hole, filler], stored, &column_in);
            }
            if filler.row == 0 {
                self.tables.make_spare(last);
            }
        }
    }

    /// Moves the entity from its row to the chunk that [`Partition::chunk_with_room`] gave for another
    /// partition. `column_in` gives the new column of an old one; a value without one is destroyed.
    ///
    /// # Safety
    /// The entity is in that row. The caller fills the columns that the row did not have, before or
    /// after. The old partition's last chunk, and that partition, may be freed.
    #[inline(always)]
    pub unsafe fn move_row<const INLINE: bool>(
        &self,
        (entity, from): (Entity, Row),
        (partition, chunk): (Ref<Partition>, Ref<Chunk>),
        column_in: impl Fn(u16) -> Option<u16>,
    ) -> Row {
        debug_assert!(from.entity() == entity && (from.chunk.archetype.moves_inline || !INLINE));
        // SAFETY: the caller's promise; the new row is raw, and the entity is alive.
        unsafe {
            let to = Row { chunk, row: self.extend(partition, chunk, 1) };
            chunk.entities().add(to.row as usize).write(entity);
            self.vacate::<INLINE>(
                from,
                to,
                &from.chunk.archetype.stored,
                column_in,
                |index, now| index.relocate(entity, chunk.id.get(), to.row, now),
            );
            to
        }
    }

    /// [`Self::move_row`] for any row, in one copy for all callers.
    ///
    /// # Safety
    /// As [`Self::move_row`].
    #[inline(never)]
    pub unsafe fn move_any_row(
        &self,
        from: (Entity, Row),
        to: (Ref<Partition>, Ref<Chunk>),
    ) -> Row {
        let (old, new) = (from.1.chunk.archetype, to.1);
        let column_in = |column: u16| new.find(old.member(column).id).map(|entry| entry.column);
        // SAFETY: the caller's promise.
        unsafe { self.move_row::<false>(from, to, column_in) }
    }
}
