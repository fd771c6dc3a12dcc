//! One pass over a query on the calling thread.

use super::{Cursor, ViewFn};
use crate::memory::Ref;
use crate::query::{QueryFlags, Selection, Walk};
use crate::storage::{Chunk, Storage};
use core::ffi::c_void;

#[repr(C)]
pub struct Iteration {
    pub cursor: Cursor,
    pub selection: Selection,
    walk: Walk,
    next: Option<Ref<Chunk>>,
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
                .filter(|term| term.watches || term.tests_bits)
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
            since,
            run,
            clock: storage.clock.now(),
            loop_aborts,
        }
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
    /// `this` is a new iteration, and the callback may be called with `user`.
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
            (*this).walk.clone().each_unfiltered(|chunk, matched| {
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
            let Some(chunk) = self.next.or_else(|| self.walk.next()?.chunks.first()) else {
                self.cursor.chunk = None;
                if query.watches {
                    query.last_run.update(|last| last.max(self.run));
                }
                return false;
            };
            self.next = chunk.links.next();
            if let Some(next) = self.next {
                Chunk::prefetch(next);
            }
            if self.since == 0 || query.has_changed(self.walk.matched, chunk, self.since) {
                // SAFETY: the walk gave the chunk's partition with this match.
                unsafe { self.cursor.enter(chunk, self.walk.matched, 0..chunk.rows()) };
            } else if query.flags.contains(QueryFlags::INDEXED) {
                self.cursor.index += query.count_in(self.walk.matched, chunk, 0..chunk.rows());
            }
        }
        true
    }
}
