//! Views for a query with terms that are no column of the row's own: local ones, and those of a
//! relation's target. Each such column is an array of pointers, which bounds the rows in a view.

use super::Cursor;
use crate::memory::{Ref, Slice, prefetch};
use crate::query::{MOST_ROWS, TermInfo};
use crate::storage::{Chunk, Entity, Storage};
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::{dangling_mut, null_mut};

type Column<'a> = &'a mut [MaybeUninit<*mut u8>];

/// How many rows after one target the next is looked for.
const NEAR: usize = 8;

/// The values of a relation in consecutive rows. Each begins with a handle, which is 0 or alive.
#[derive(Clone, Copy)]
struct Targets {
    first: *const u8,
    stride: usize,
}

impl Targets {
    #[inline(always)]
    fn from(self, row: usize) -> Self {
        Self { first: self.first.wrapping_add(row * self.stride), ..self }
    }

    /// The processor would not see the views' short bursts as a stream.
    #[inline(always)]
    fn fetch_next_view(self, row: usize) {
        prefetch(self.from(row + MOST_ROWS).first);
    }

    /// # Safety
    /// That row has a live value.
    #[inline(always)]
    unsafe fn get(self, row: usize) -> Entity {
        // SAFETY: the caller's promise.
        unsafe { self.from(row).first.cast::<Entity>().read_unaligned() }
    }
}

/// Writes a pointer to the value of each row's target.
///
/// # Safety
/// There are as many targets as `out` has room for.
#[inline(never)]
unsafe fn gather_targets(storage: &Storage, term: &TermInfo, targets: Targets, out: Column<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        let done = gather_ordered(storage, term, targets, out);
        gather_scattered(storage, term, targets.from(done), &mut out[done..]);
    }
}

/// Serves the first rows, while each target lies shortly after the one before, and returns how many those are. Trees
/// that were spawned one by one lie so, and then few targets are looked up in the index.
///
/// # Safety
/// As [`gather_targets`].
#[inline(always)]
unsafe fn gather_ordered(
    storage: &Storage,
    term: &TermInfo,
    targets: Targets,
    out: Column<'_>,
) -> usize {
    let (mut last, mut value, mut step) = (Entity::NONE, null_mut::<u8>(), 0);
    let mut after: &[Entity] = &[];
    for (row, out) in out.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        let target = unsafe { targets.get(row) };
        if target != last {
            last = target;
            match after.iter().take(NEAR).position(|&own| own == target) {
                Some(skipped) => {
                    (after, value) =
                        (&after[skipped + 1..], value.wrapping_add((skipped + 1) * step))
                }
                None => {
                    // Near a chunk's end, the order may go on in another chunk.
                    let Some(at) = storage.locate(target).filter(|_| after.len() < NEAR) else {
                        return row;
                    };
                    value = first_value(storage, term, at.chunk.id.get());
                    step = if value.is_null() { 0 } else { term.stride as usize };
                    value = value.wrapping_add(at.row as usize * step);
                    // SAFETY: no chunk is freed while a view is made.
                    after = &unsafe { at.chunk.lasting() }.handles()[at.row as usize + 1..];
                }
            }
        }
        targets.fetch_next_view(row);
        out.write(value);
    }
    out.len()
}

/// Serves any rows. It asks for the values too, since they lie anywhere.
///
/// # Safety
/// As [`gather_targets`].
#[inline(always)]
unsafe fn gather_scattered(storage: &Storage, term: &TermInfo, targets: Targets, out: Column<'_>) {
    let (index, size, mut places) =
        (storage.index.read(), term.stride as usize, [MaybeUninit::uninit(); MOST_ROWS]);
    // Reading the index first, with no branch that depends on it, lets its cache misses overlap.
    let places = &mut places[..out.len()];
    for (row, place) in places.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        place.write(unsafe { index.place_of(targets.get(row)) });
    }
    // SAFETY: each was just written.
    for (row, (place, out)) in unsafe { places.assume_init_ref() }.iter().zip(out).enumerate() {
        let values = first_value(storage, term, place.chunk());
        let value =
            values.wrapping_add(if values.is_null() { 0 } else { place.row() as usize * size });
        // A value often lies across two lines.
        prefetch(value);
        prefetch(value.wrapping_add(size).wrapping_sub(1));
        targets.fetch_next_view(row);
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
                let stride = entry.stride as usize;
                Targets { first: own.at(self.first, stride), stride }
            });
            match (term.store.locals, relation, targets) {
                (Some(locals), None, _) => {
                    for (out, entity) in out.iter_mut().zip(entities) {
                        out.write(locals.get(entity.slot()).unwrap_or(null_mut()));
                    }
                }
                (Some(locals), _, Some(targets)) => {
                    for (row, out) in out.iter_mut().enumerate() {
                        // SAFETY: the rows hold live values of the relation, whose targets are alive or 0.
                        let target = unsafe { targets.get(row) };
                        out.write(locals.get(target.slot()).map_or(null_mut(), non_null));
                    }
                }
                // SAFETY: the chunk's rows hold live values of the relation.
                (None, _, Some(targets)) => unsafe {
                    gather_targets(&storage, term, targets, out);
                    // The next view begins by looking this one up.
                    if self.first + self.view.count < chunk.rows() {
                        storage.index.read().prefetch(targets.get(count));
                    }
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
