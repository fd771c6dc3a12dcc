//! Views for a query with terms that are no column of the row's own: local ones, and those of a
//! relation's target. Each such column is an array of pointers, which bounds the rows in a view.

use super::Cursor;
use crate::memory::{LINE, Ref, Slice, prefetch};
use crate::query::{MOST_ROWS, TermInfo};
use crate::storage::{Chunk, Entity, Place, Storage};
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::{dangling_mut, null_mut};

type Column<'a> = &'a mut [MaybeUninit<*mut u8>];

/// Writes a pointer to the value of each row's target. It asks for those too, since they lie anywhere.
///
/// # Safety
/// `targets` is the first of as many values of the relation, `stride` apart, as `out` has room for.
#[inline(never)]
unsafe fn gather_targets(
    storage: &Storage,
    term: &TermInfo,
    targets: *const u8,
    stride: usize,
    out: Column<'_>,
) {
    let (index, size, mut places) =
        (storage.index.read(), term.stride as usize, [MaybeUninit::uninit(); MOST_ROWS]);
    // Reading the index first, with no branch that depends on it, lets its cache misses overlap.
    let (places, bytes) = (&mut places[..out.len()], out.len() * stride);
    for (row, place) in places.iter_mut().enumerate() {
        // SAFETY: the caller's promise; a relation begins with a handle, which is 0 or alive.
        place.write(unsafe {
            index.place_of(targets.add(row * stride).cast::<Entity>().read_unaligned())
        });
    }
    // The processor would not see these short bursts as a stream.
    (bytes..2 * bytes).step_by(LINE.max(stride)).for_each(|at| prefetch(targets.wrapping_add(at)));
    // Neighbouring rows mostly have one target, or targets in one chunk.
    let (mut last, mut value) = (Place::NONE, null_mut());
    let (mut last_chunk, mut values, mut step) = (0, null_mut::<u8>(), 0);
    // SAFETY: each was just written.
    for (&place, out) in unsafe { places.assume_init_ref() }.iter().zip(out) {
        if place != last {
            last = place;
            if place.chunk() != last_chunk {
                (last_chunk, values) = (place.chunk(), first_value(storage, term, place.chunk()));
                step = if values.is_null() { 0 } else { size };
            }
            value = values.wrapping_add(place.row() as usize * step);
            prefetch(value);
        }
        out.write(value);
    }
}

/// Returns where a component's values begin in a chunk, or null if it has none.
#[inline(always)]
fn first_value(storage: &Storage, term: &TermInfo, chunk: u32) -> *mut u8 {
    let search = || storage.tables.search_column(&term.store, chunk as usize);
    let column = term.store.columns.get(chunk.into()).unwrap_or_else(search);
    column.map_or(null_mut(), |own| non_null(own.data()))
}

/// A tag has no value, and a pointer to it tells only that it is there.
#[inline(always)]
fn non_null(value: *mut u8) -> *mut u8 {
    if value.is_null() { dangling_mut() } else { value }
}

impl Cursor {
    /// Returns the next run of matching rows, up to the most that a view can have.
    #[inline(never)]
    pub(super) fn next_gathered(&mut self, chunk: Ref<Chunk>) -> Option<Range<u32>> {
        let (query, matched, rest) = (self.query, self.matched, self.rest.clone());
        let passes = |&row: &u32| match query.sole_local {
            Some((locals, wanted)) => locals.has(chunk.handles()[row as usize].slot()) == wanted,
            None => query.passes(matched, chunk, row),
        };
        self.rest.start = rest.end;
        let Some(holders) = self.holders else {
            let tests = matched.tests_bits();
            let first = if tests { rest.clone().find(passes)? } else { rest.start };
            let end = rest.end.min(first + query.rows_per_view);
            return Some(
                first
                    ..(first + 1..end)
                        .take_while(|_| tests)
                        .find(|row| !passes(row))
                        .unwrap_or(end),
            );
        };
        let rows = holders.iter().map(|own| own.row).skip_while(|&row| row < rest.start);
        let mut rows = rows
            .take_while(|&row| row < rest.end)
            .filter(|row| query.sole_local.is_some() || passes(row));
        let first = rows.next()?;
        let run = (first + 1..first + query.rows_per_view)
            .zip(rows)
            .take_while(|(next, row)| next == row);
        let end = first + 1 + run.count() as u32;
        let left = &holders[holders.iter().take_while(|own| own.row < end).count()..];
        if left.is_empty() {
            self.rest.end = end;
        }
        self.set_holders(Some(left));
        Some(first..end)
    }

    /// Fills in the view's columns of pointers.
    ///
    /// # Safety
    /// The view shows rows of this chunk, no more than a view of the query can have. The cursor has
    /// room for its pointers.
    #[inline(never)]
    pub(super) unsafe fn gather(&mut self, chunk: Ref<Chunk>) {
        let (query, storage, count) = (self.query, self.storage, self.view.count as usize);
        let (entities, mut free) =
            (&chunk.handles()[self.first as usize..][..count], self.pointers);
        for (term, column) in
            query.terms.iter().zip(&mut self.columns).filter(|(term, _)| term.has_pointers())
        {
            column.write(free.cast());
            // SAFETY: the caller's promise.
            let out = unsafe { core::slice::from_raw_parts_mut(free, count) };
            free = free.wrapping_add(count);
            let relation = term.relation.map(|relation| chunk.entry_of(relation.component.id));
            let targets = relation.flatten().map(|(entry, own)| {
                (own.at(self.first, entry.stride as usize), entry.stride as usize)
            });
            match (term.store.locals, relation, targets) {
                (Some(locals), None, _) => {
                    for (out, entity) in out.iter_mut().zip(entities) {
                        out.write(locals.get(entity.slot()).unwrap_or(null_mut()));
                    }
                }
                (Some(locals), _, Some((targets, stride))) => {
                    for (row, out) in out.iter_mut().enumerate() {
                        // SAFETY: the rows hold live values of the relation, whose targets are alive or 0.
                        let target =
                            unsafe { targets.add(row * stride).cast::<Entity>().read_unaligned() };
                        out.write(locals.get(target.slot()).map_or(null_mut(), non_null));
                    }
                }
                // SAFETY: the rows hold live values of the relation.
                (None, _, Some((targets, stride))) => unsafe {
                    gather_targets(&storage, term, targets, stride, out)
                },
                (.., None) => out.fill(MaybeUninit::new(null_mut())),
            }
        }
    }

    /// Has the next views, all of one chunk, look only at the rows of these holders.
    #[inline(always)]
    pub(crate) fn set_holders(&mut self, holders: Option<&[crate::storage::Holder]>) {
        // SAFETY: the list stays until the next structural change.
        self.holders = holders.map(|holders| unsafe { Slice::to(holders) });
    }
}
