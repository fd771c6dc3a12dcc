//! One pass over a query on the calling thread.

use super::{Cursor, ViewFn};
use crate::diag::Result;
use crate::memory::{Ref, Slice};
use crate::query::{QueryFlags, Scratch, Selection, Walk};
use crate::storage::{Chunk, Holder, Storage};
use core::ffi::c_void;

#[repr(C)]
pub struct Iteration {
    pub cursor: Cursor,
    pub selection: Selection,
    walk: Walk,
    next: Option<Ref<Chunk>>,
    /// For a query that gathers, or propagates changes.
    scratch: Option<Ref<Scratch>>,
    /// Where a rare local component is required: all that have it, and those left in this partition.
    holders: Option<(Slice<Holder>, Slice<Holder>)>,
    /// For change filters: what counts as changed, and this run's version.
    since: u64,
    run: u64,
    /// The clock when the last view was made.
    clock: u64,
    /// How often the world had aborted its open loops when this one began.
    pub(crate) loop_aborts: u64,
}

impl Iteration {
    /// # Safety
    /// The caller holds the selection, and keeps the structure still, until the iteration is done.
    #[inline(always)]
    pub(crate) unsafe fn new(storage: &Storage, selection: Selection, loop_aborts: u64) -> Self {
        let query = selection.query;
        let (since, run) = if query.watches {
            (query.since(storage, query.last_run.get()), storage.clock.tick())
        } else {
            (0, storage.clock.now())
        };
        if query.watches {
            query
                .terms
                .iter()
                .filter(|term| term.watches || term.tests_bits || term.relation.is_some())
                .for_each(|term| term.store.watched_at.set(run));
        }
        // SAFETY: the world is not freed while its structure is kept still.
        let cursor = unsafe { Cursor::new(storage, query, run) };
        let walk = Walk::new(storage, selection).sweeping(&query);
        Self {
            cursor,
            selection,
            walk,
            next: None,
            scratch: None,
            holders: None,
            since,
            run,
            clock: storage.clock.now(),
            loop_aborts,
        }
    }

    /// Takes the memory that some queries need. After a failure it may only be closed.
    #[inline(always)]
    pub(crate) fn prepare(&mut self) -> Result {
        if self.selection.query.gathers || self.propagates() {
            self.prepare_scratch()
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn propagates(&self) -> bool {
        self.since != 0 && self.selection.query.has_parents_first()
    }

    #[inline(never)]
    fn prepare_scratch(&mut self) -> Result {
        let (storage, scratch) =
            (self.cursor.storage, *self.scratch.insert(self.selection.query.take_scratch()?));
        if self.propagates() {
            // SAFETY: this iteration alone has the scratch.
            self.selection.find_changed(&storage, self.since, unsafe { &mut *scratch.as_ptr() })?;
        }
        // SAFETY: as above.
        self.cursor.pointers = unsafe { (&raw mut (*scratch.as_ptr()).pointers).cast() };
        self.holders = self.selection.holders(&storage).map(|all| (all, Slice::empty()));
        Ok(())
    }

    /// Gives back what [`Self::prepare`] took.
    ///
    /// # Safety
    /// No view is made or used afterwards.
    #[inline(always)]
    pub(crate) unsafe fn release_scratch(&mut self) {
        if let Some(scratch) = self.scratch {
            // SAFETY: the caller's promise.
            unsafe { self.selection.query.give_scratch(scratch) };
        }
    }

    /// Returns the next chunk that can have a matching row.
    #[inline(always)]
    fn next_chunk(&mut self) -> Option<Ref<Chunk>> {
        let Some((all, left)) = self.holders else {
            let chunk = self.next.or_else(|| self.walk.step()?.chunks.first())?;
            self.next = chunk.links.next();
            self.next.into_iter().for_each(Chunk::prefetch);
            return Some(chunk);
        };
        let mut left = &*left;
        while left.is_empty() {
            left = Holder::in_partition(&all, &*self.walk.next()?);
        }
        let (chunk, own) = Holder::take_chunk(&mut left, &self.cursor.storage)?;
        // SAFETY: a part of the same list.
        self.holders = Some((all, unsafe { Slice::to(left) }));
        self.cursor.set_holders(Some(own));
        Some(chunk)
    }

    /// If another run began since the last view was made, that run must still hear of what was
    /// written to the view afterwards, and of all later views.
    #[inline(always)]
    pub(crate) fn catch_up(&mut self) {
        let now = self.cursor.storage.clock.now();
        if now != self.clock {
            self.clock = now;
            self.cursor.restamp();
        }
    }

    /// Hands out every view.
    ///
    /// # Safety
    /// `this` is a new iteration that was prepared, and the callback may be called with `user`.
    #[inline(always)]
    pub(crate) unsafe fn run(this: *mut Self, callback: ViewFn, user: *mut c_void) {
        // SAFETY: the caller's promise; no reference to the iteration lives across the callback.
        unsafe {
            let Selection { query, filters } = (*this).selection;
            if !query.is_whole || filters.is_some() {
                while (*this).advance() {
                    callback(user, this.cast());
                }
                return;
            }
            // Every chunk is one view, so the walk's state can stay in registers.
            let terms = &query.terms[..];
            let storage = (*this).cursor.storage;
            query.each_unfiltered(&storage.tables.archetypes, &query.terms, |chunk, matched| {
                (*this).cursor.show_whole(terms, chunk, matched, 0..chunk.rows());
                callback(user, this.cast());
                (*this).catch_up();
            });
        }
    }

    /// Makes the next view, if there is one.
    #[inline(never)]
    pub(crate) fn advance(&mut self) -> bool {
        self.catch_up();
        let query = self.selection.query;
        while !self.cursor.advance() {
            let Some(chunk) = self.next_chunk() else {
                self.cursor.chunk = None;
                if query.watches {
                    query.last_run.update(|last| last.max(self.run));
                }
                return false;
            };
            let has_changed = || match self.scratch.filter(|_| query.has_parents_first()) {
                Some(scratch) => scratch.has_changed(&chunk),
                None => query.has_changed(self.walk.matched, chunk, self.since),
            };
            if self.since == 0 || has_changed() {
                // SAFETY: the walk gave the chunk's partition with this match.
                unsafe { self.cursor.enter(chunk, self.walk.matched, 0..chunk.rows()) };
            } else if query.flags.contains(QueryFlags::INDEXED) {
                self.cursor.index += query.count_in(self.walk.matched, chunk, 0..chunk.rows());
            }
        }
        true
    }
}
