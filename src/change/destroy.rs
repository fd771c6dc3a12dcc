//! Destroying entities: by handle, by query or by command. Each first announces the rows that are to
//! go, and then commits them through [`Storage::destroy`](crate::storage::Storage::destroy). By
//! handle, neither step needs memory.

use super::cascade::Cascade;
use super::{Change, quick};
use crate::component::Moment;
use crate::memory::{Classes, INLINE_BYTES, Ref};
use crate::storage::{Doomed, Entity, Locals, Row, Rows};
use core::alloc::Layout;
use core::ptr::NonNull;

/// How far ahead slots are fetched.
const AHEAD: usize = 8;
/// A list up to this long is copied to the stack.
const SHORT_LIST: usize = 32;

/// A copy of a caller's list of handles, in a pool.
struct ListCopy<'a>(&'a Classes, NonNull<[Entity]>);

impl<'a> ListCopy<'a> {
    fn new(pool: &'a Classes, list: &[Entity]) -> Option<Self> {
        let block = pool.take(Layout::for_value(list)).ok()?.cast::<Entity>();
        // SAFETY: the block is fresh, and has the list's layout.
        unsafe { block.as_ptr().copy_from_nonoverlapping(list.as_ptr(), list.len()) };
        Some(Self(pool, NonNull::slice_from_raw_parts(block, list.len())))
    }
}

impl Drop for ListCopy<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` took the block with this layout, and wrote it.
        unsafe { self.0.give(self.1.cast(), Layout::for_value(self.1.as_ref())) };
    }
}

impl Change<'_> {
    /// Does all that comes before the death of some rows: listeners hear of it while they are whole.
    pub(super) fn announce_deaths(&self, rows: Rows) {
        if rows.chunk.archetype.observers.any(Moment::Remove) {
            self.listeners.notify(Moment::Remove, rows, &|_| true);
        }
    }

    /// The same for their local values, each in an event of its own.
    #[inline]
    pub(super) fn announce_local_deaths(&self, rows: Rows) {
        let is_heard = |locals: &&Ref<Locals>| locals.component.observers.any(Moment::Remove);
        for locals in self.storage.sides.locals.read().iter().filter(is_heard) {
            rows.handles()
                .iter()
                .for_each(|&entity| self.notify_of(Moment::Remove, &locals.component, entity));
        }
    }

    /// Destroys the live entities among these handles, none of which is the globals.
    ///
    /// The list may lie in a column, or be owned by a value, and so be overwritten or freed by the
    /// deaths themselves. Wherever it could be, it is first copied aside, if there is the memory.
    ///
    /// # Safety
    /// The list is good until an entity dies or moves.
    pub unsafe fn destroy(&self, list: *const [Entity]) {
        let (pools, mut short) = (&self.storage.tables.pools, [Entity::NONE; SHORT_LIST]);
        // SAFETY: the caller's promise. What is left of a list is read in place only for as long as
        // it is larger than any column that the quick form moves, and no value that could hold or own it has been touched.
        unsafe {
            let mut rest = &*list;
            if let Some(copy) = short.get_mut(..rest.len()) {
                copy.copy_from_slice(rest);
                return self.destroy_listed(copy);
            }
            if size_of_val(rest) > pools.capacity as usize * INLINE_BYTES {
                let has_shared = self.storage.tables.partitions.count_with_values() > 0;
                rest = &rest[self.destroy_while_quick(rest, has_shared)..];
            }
            let copy =
                (!rest.is_empty()).then(|| ListCopy::new(&pools.small_blocks, rest)).flatten();
            self.destroy_listed(copy.as_ref().map_or(rest, |copy| copy.1.as_ref()));
        }
    }

    /// Destroys entities up to the first that has a hook, a listener, a large value or a side, and returns
    /// how many handles that used. With `keeps_shared`, it also stops before the last row of a
    /// partition with shared values, since those may die with it.
    #[inline(always)]
    fn destroy_while_quick(&self, entities: &[Entity], keeps_shared: bool) -> usize {
        let may_end_value = |at: Row| {
            at.chunk.rows() == 1
                && at.chunk.links.previous().is_none()
                && !at.chunk.archetype.shared.is_empty()
        };
        let is_done = |&(at, &entity): &(usize, &Entity)| {
            self.storage
                .index
                .read()
                .prefetch(entities.get(at + AHEAD).copied().unwrap_or_default());
            if keeps_shared && self.storage.find_row(entity).is_some_and(may_end_value) {
                return false;
            }
            // SAFETY: a change is under way, so nothing else refers to a row.
            unsafe { quick::destroy(self.storage, entity) }.is_some()
                || self.storage.locate(entity).is_none()
        };
        entities.iter().enumerate().take_while(is_done).count()
    }

    /// Listeners hear of neighbouring rows in one event.
    fn destroy_listed(&self, entities: &[Entity]) {
        let (mut next, mut announced) = (0, 0);
        loop {
            next += self.destroy_while_quick(&entities[next..], false);
            let Some((entity, at)) =
                entities.get(next).and_then(|&own| Some((own, self.storage.locate(own)?)))
            else {
                return;
            };
            let sides = &self.storage.sides;
            if sides.is_linked(entity.slot()) {
                let mut cascade = Cascade::new(sides);
                cascade.add(entity);
                self.announce_cascade(&cascade);
                // SAFETY: the row is found anew for the next entity.
                unsafe { self.commit_cascade(cascade) };
                next += 1;
                continue;
            }
            if next >= announced && at.chunk.archetype.observers.any(Moment::Remove) {
                let neighbours =
                    at.chunk.handles()[at.row as usize..].iter().zip(&entities[next..]);
                let count =
                    neighbours.take_while(|(a, b)| a == b && !sides.is_linked(a.slot())).count();
                announced = next + count;
                self.announce_deaths(Rows { count: count as u32, ..at.alone() });
            }
            self.announce_local_deaths(at.alone());
            // SAFETY: the entity is in that row, since listeners move none.
            unsafe { self.storage.destroy::<false>(Doomed::One(entity, at)) };
            next += 1;
        }
    }
}
