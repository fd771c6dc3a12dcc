//! Cuts some rows of one chunk into views. Iterations and jobs both hand out views through this.
//!
//! Bits are read as each view is made, so a view shows what earlier callbacks toggled.

use crate::diag::trace::Track;
use crate::memory::{Ref, Slice, Stock};
use crate::query::{MAX_TERMS, Matched, Query, QueryFlags, TermInfo, WINDOW};
use crate::record::Lane;
use crate::storage::{Chunk, Entity, Holder, Storage, low_bits};
use core::cell::Cell;
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::ops::Range;
use core::ptr::null;

/// Laid out as `ingot_view`.
#[repr(C)]
pub struct View {
    pub count: u32,
    pub worker: u32,
    pub entities: *const Entity,
    pub columns: *const *mut u8,
    pub mask: *const u64,
    pub commands: *const Lane,
    pub index: usize,
    pub dt: f32,
}

pub type ViewFn = unsafe extern "C" fn(*mut c_void, *const View);

/// A view, followed by what the calls that take one need.
#[repr(C)]
pub struct Cursor {
    pub view: View,
    pub query: Ref<Query>,
    pub(super) storage: Ref<Storage>,
    /// What its writes stamp.
    pub(crate) version: u64,
    /// The name of the job, or null in an iteration.
    pub job: *const c_char,
    /// In an iteration: a read through the view was refused, and no `on_error` heard of it.
    pub refused: Cell<bool>,
    /// Where users' spans go, while tracing is on.
    pub(crate) track: Track,
    pub(super) chunk: Option<Ref<Chunk>>,
    pub(super) matched: Matched,
    /// The view's first row.
    pub(super) first: u32,
    pub(super) rest: Range<u32>,
    /// The only rows of the chunk that can match, where the query requires a rare local component.
    pub(super) holders: Option<Slice<Holder>>,
    /// Where the query gathers: room for [`POINTERS`](crate::query::POINTERS).
    pub(crate) pointers: *mut MaybeUninit<*mut u8>,
    /// In a job: the worker's free blocks for lists.
    pub(crate) stock: Option<Ref<Stock>>,
    /// The matching entities before `rest`, where the query is indexed.
    pub(crate) index: usize,
    pub(super) columns: [MaybeUninit<*mut u8>; MAX_TERMS],
    mask: MaybeUninit<[u64; WINDOW]>,
}

impl Cursor {
    /// # Safety
    /// The storage outlives the cursor.
    #[inline(always)]
    pub(crate) unsafe fn new(storage: &Storage, query: Ref<Query>, version: u64) -> Self {
        Self {
            view: View {
                count: 0,
                worker: 0,
                entities: null(),
                columns: null(),
                mask: null(),
                commands: null(),
                index: 0,
                dt: 0.0,
            },
            query,
            // SAFETY: the caller's promise.
            storage: unsafe { Ref::to(storage) },
            version,
            job: null(),
            refused: Cell::new(false),
            track: Track::OWNER,
            chunk: None,
            matched: Matched::NO_COLUMNS,
            first: 0,
            rest: 0..0,
            holders: None,
            pointers: core::ptr::null_mut(),
            stock: None,
            index: 0,
            columns: [MaybeUninit::uninit(); MAX_TERMS],
            mask: MaybeUninit::uninit(),
        }
    }

    /// The cursor that a view is the front of, or `None` for null and for a copy of a view.
    ///
    /// # Safety
    /// `view` is null, or a view that is still good, or a copy of one.
    #[inline(always)]
    pub unsafe fn of<'a>(view: *const View) -> Option<&'a Self> {
        let own_columns = view.wrapping_byte_add(core::mem::offset_of!(Self, columns));
        // SAFETY: only a view within a cursor has its columns at that distance.
        unsafe { (view.as_ref()?.columns == own_columns.cast()).then(|| &*view.cast()) }
    }

    /// `rows` begin on a multiple of 64.
    ///
    /// # Safety
    /// `matched` is how the cursor's query meets the chunk's archetype. If that gathers, the cursor
    /// has room for its pointers.
    #[inline(always)]
    pub(crate) unsafe fn enter(&mut self, chunk: Ref<Chunk>, matched: Matched, rows: Range<u32>) {
        (self.chunk, self.matched, self.rest) = (Some(chunk), matched, rows);
    }

    /// Points the view at some rows, and stamps the columns that it may write.
    ///
    /// # Safety
    /// As [`Self::enter`], and the terms are the query's.
    #[inline(always)]
    unsafe fn show(
        &mut self,
        terms: &[TermInfo],
        chunk: Ref<Chunk>,
        matched: Matched,
        rows: Range<u32>,
    ) {
        self.first = rows.start;
        self.view.count = rows.end - rows.start;
        self.view.entities = chunk.entities().wrapping_add(rows.start as usize);
        self.view.columns = self.columns.as_ptr().cast();
        for (at, term) in terms.iter().enumerate() {
            // SAFETY: the caller's promise, and a query has no more terms than there are columns.
            unsafe {
                let slot = self.columns.get_unchecked_mut(at).write(core::ptr::null_mut());
                if !term.gives {
                    continue;
                }
                let Some(column) = matched.column(chunk, at) else { continue };
                *slot = column.at(rows.start, term.stride as usize);
                if term.writes {
                    self.storage.stamp_at(&chunk, &column.written, self.version);
                }
            }
        }
    }

    /// Makes one view of all these rows, for a query that is not indexed and tests no bits.
    ///
    /// # Safety
    /// As [`Self::show`].
    #[inline(always)]
    pub(crate) unsafe fn show_whole(
        &mut self,
        terms: &[TermInfo],
        chunk: Ref<Chunk>,
        matched: Matched,
        rows: Range<u32>,
    ) {
        (self.chunk, self.matched, self.view.mask) = (Some(chunk), matched, null());
        // SAFETY: the caller's promise.
        unsafe { self.show(terms, chunk, matched, rows) };
    }

    /// Makes each view of some rows, or one of none, and calls `call` for it.
    ///
    /// # Safety
    /// As [`Self::enter`]. No reference to the cursor is alive.
    #[inline(always)]
    pub(crate) unsafe fn hand_out(
        this: *mut Self,
        chunk: Ref<Chunk>,
        matched: Matched,
        rows: Range<u32>,
        call: &impl Fn(),
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            let query = (*this).query;
            if query.is_whole || rows.is_empty() {
                (*this).show_whole(&query.terms, chunk, matched, rows);
                call();
            } else {
                (*this).enter(chunk, matched, rows);
                while (*this).advance() {
                    call();
                }
            }
        }
    }

    /// Makes the next view, if there is one.
    #[inline(never)]
    pub(crate) fn advance(&mut self) -> bool {
        let Some(chunk) = self.chunk.filter(|_| self.rest.start < self.rest.end) else {
            return false;
        };
        self.view.mask = null();
        let gathers = self.query.gathers;
        let rows = if self.matched.tests_bits() || gathers {
            let rows = if gathers {
                self.next_gathered(chunk)
            } else if self.query.flags.contains(QueryFlags::MASKED) {
                self.next_window(chunk)
            } else {
                self.next_run(chunk)
            };
            let Some(rows) = rows else { return false };
            rows
        } else {
            self.rest.clone()
        };
        self.rest.start = rows.end;
        let query = self.query;
        // SAFETY: promised to `enter`.
        unsafe {
            self.show(&query.terms, chunk, self.matched, rows);
            if query.has_pointers {
                self.gather(chunk);
            }
        }
        if self.query.flags.contains(QueryFlags::INDEXED) {
            self.view.index = self.index;
            self.index += self.entities_in_view();
        }
        true
    }

    #[inline(never)]
    fn entities_in_view(&self) -> usize {
        if self.view.mask.is_null() {
            return self.view.count as usize;
        }
        // SAFETY: a view has a mask only once `next_window` has written it.
        let words =
            unsafe { &self.mask.assume_init_ref()[..self.view.count.div_ceil(64) as usize] };
        words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The next window in which something matches. Sets the view's mask unless everything does.
    #[inline(never)]
    fn next_window(&mut self, chunk: Ref<Chunk>) -> Option<Range<u32>> {
        let words = self.mask.write([0; WINDOW]);
        while self.rest.start < self.rest.end {
            let rows = self.rest.start..self.rest.end.min(self.rest.start + WINDOW as u32 * 64);
            self.rest.start = rows.end;
            let (&last, whole) =
                self.query.select(self.matched, chunk, rows.clone(), words).split_last()?;
            let padding = !low_bits((rows.len() - 1) % 64 + 1);
            let (some, all) = whole
                .iter()
                .fold((last, last | padding), |(some, all), word| (some | word, all & word));
            if some != 0 {
                self.view.mask = if all == !0 { null() } else { words.as_ptr() };
                return Some(rows);
            }
        }
        None
    }

    #[inline(always)]
    fn next_run(&mut self, chunk: Ref<Chunk>) -> Option<Range<u32>> {
        let (query, matched, rest) = (self.query, self.matched, self.rest.clone());
        let run = match query.sole_mask(matched, chunk) {
            Some((mask, invert)) => first_run(rest, |row| mask.load(row as usize / 64) ^ invert),
            None => first_run(rest, |row| query.word_of(matched, chunk, row)),
        };
        self.rest.start = run.end;
        (!run.is_empty()).then_some(run)
    }

    /// If a change filter on something that this writes has run since its version, takes a newer
    /// one, and stamps the view's columns again.
    #[cold]
    pub(super) fn restamp(&mut self) {
        let query = self.query;
        if query.terms.iter().any(|term| term.writes && term.store.watched_at.get() > self.version)
        {
            self.version = self.storage.clock.now();
            let Some(chunk) = self.chunk else { return };
            for (_, column) in query.columns(self.matched, &chunk, |term| term.writes) {
                self.storage.stamp_at(&chunk, &column.written, self.version);
            }
        }
    }
}

/// The first run of set bits among `rows`, or an empty one at their end. `word` gives the 64 bits
/// that a row is among.
#[inline(always)]
fn first_run(rows: Range<u32>, word: impl Fn(u32) -> u64) -> Range<u32> {
    let seek = |mut row: u32, skipped: u64| {
        while row < rows.end {
            let differing = (word(row) ^ skipped) >> (row % 64);
            if differing != 0 {
                return rows.end.min(row + differing.trailing_zeros());
            }
            row = (row | 63) + 1;
        }
        rows.end
    };
    let first = seek(rows.start, 0);
    first..seek(first, !0)
}
