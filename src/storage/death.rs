//! The one way in which entities die: their local values end, then their others and their slots, and
//! then other rows close the holes. Nothing here fails or needs memory.

use super::{BATCH, Chunk, Entity, Row, Storage, Stored};
use crate::memory::Ref;

/// Entities of one chunk that are to die together.
#[derive(Clone, Copy)]
pub enum Doomed<'a> {
    /// The entity is passed with its row, since reading it from there would wait for one more cache miss.
    One(Entity, Row),
    /// Up to [`BATCH`] ascending rows. Lower rows stay where they are.
    Some(Ref<Chunk>, &'a [u16]),
    All(Ref<Chunk>),
}

impl Storage {
    /// With `INLINE`, the archetype [moves inline](super::Archetype::moves_inline) and no call is made.
    /// Nor has the entity a [mark](super::Sides::is_marked).
    ///
    /// # Safety
    /// The rows are the chunk's, and hold these entities, which have no links. The chunk and its partition may be freed.
    #[inline(always)]
    pub unsafe fn destroy<const INLINE: bool>(&self, doomed: Doomed<'_>) {
        // SAFETY: the caller's promise; the entities are alive until their slots are released.
        unsafe {
            match doomed {
                Doomed::One(entity, row) if INLINE => {
                    debug_assert!(row.entity() == entity && row.chunk.archetype.moves_inline);
                    self.end_row::<true>(entity, row, &row.chunk.archetype.stored);
                }
                Doomed::One(entity, row) => self.destroy_one(entity, row),
                Doomed::Some(chunk, rows) => self.destroy_some(chunk, rows, true),
                Doomed::All(chunk) => self.destroy_all(chunk),
            }
        }
    }

    /// Destroys one entity, but leaves it to the caller to copy the values of the partition's last row into its own.
    ///
    /// # Safety
    /// As [`Self::destroy`] with `INLINE`.
    #[inline(always)]
    pub unsafe fn destroy_leaving_hole(&self, entity: Entity, row: Row) {
        // SAFETY: the caller's promise.
        unsafe { self.end_row::<true>(entity, row, &[]) };
    }

    /// # Safety
    /// As [`Self::vacate`], and the entity is in that row.
    #[inline(always)]
    unsafe fn end_row<const INLINE: bool>(&self, entity: Entity, row: Row, stored: &[Stored]) {
        // SAFETY: the caller's promise.
        unsafe {
            self.vacate::<INLINE>(
                row,
                row,
                stored,
                |_| None,
                |index, now| index.release(&[entity], now),
            )
        }
    }

    /// # Safety
    /// As [`Self::destroy`].
    #[inline(never)]
    unsafe fn destroy_one(&self, entity: Entity, row: Row) {
        debug_assert!(row.entity() == entity);
        // SAFETY: the caller's promise.
        unsafe {
            self.release_sides(&[entity]);
            self.end_row::<false>(entity, row, &row.chunk.archetype.stored);
        }
    }

    /// # Safety
    /// The entities are alive and distinct, and their rows are gone or about to go.
    #[inline(always)]
    unsafe fn release_slots(&self, entities: &[Entity]) {
        // SAFETY: the caller's promise.
        unsafe { self.index.write().release(entities, self.clock.now()) };
    }

    /// # Safety
    /// The entities are about to die, and have no links.
    #[inline(always)]
    unsafe fn release_sides(&self, entities: &[Entity]) {
        if !self.sides.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.sides.release(entities) };
        }
    }

    /// Without `has_values`, another has taken or ended the values in the rows.
    ///
    /// # Safety
    /// As [`Self::destroy`].
    pub unsafe fn destroy_some(&self, chunk: Ref<Chunk>, rows: &[u16], has_values: bool) {
        let (archetype, mut entities) = (chunk.archetype, [Entity::NONE; BATCH]);
        let handles = chunk.handles();
        entities
            .iter_mut()
            .zip(rows)
            .for_each(|(entity, &row)| *entity = handles[usize::from(row)]);
        for mask in archetype.masked.iter().filter_map(|&column| chunk.column(column).mask()) {
            rows.iter().for_each(|&row| _ = mask.replace(row.into(), false));
        }
        self.count_changes(rows.len());
        // SAFETY: the rows hold live entities and values, and are raw and enabled afterwards.
        unsafe {
            self.release_sides(&entities[..rows.len()]);
            for stored in
                archetype.stored.iter().filter(|stored| has_values && stored.hooks.is_some())
            {
                let column = chunk.column(stored.column);
                rows.iter().for_each(|&row| {
                    stored.destroy(column.at(row.into(), stored.size as usize), 1)
                });
            }
            self.release_slots(&entities[..rows.len()]);
            self.close_holes(chunk, rows);
        }
    }

    /// # Safety
    /// As [`Self::destroy`].
    #[inline(never)]
    unsafe fn destroy_all(&self, chunk: Ref<Chunk>) {
        for mask in chunk.archetype.masked.iter().filter_map(|&column| chunk.column(column).mask())
        {
            mask.set_range(0, chunk.rows(), false);
        }
        // SAFETY: the rows hold live entities and values, and are gone afterwards.
        unsafe {
            self.release_sides(chunk.handles());
            chunk.all_rows().destroy_values();
            self.release_slots(chunk.handles());
            self.count_changes(chunk.len.replace(0) as usize);
            self.tables.make_spare(chunk);
        }
    }
}
