//! A system that the owner runs by itself, with no plan and no job.
//!
//! Real games have hundreds of systems over a few thousand entities, and planning each would cost more
//! than running it. The views, the commands and the statistics are those that a job would give.

use super::plan::{LEAST_GRAIN, grain_for};
use super::{Jobs, Parts, Tally, pace};
use crate::diag::Result;
use crate::memory::Ref;
use crate::query::{Matched, Query, Selection, Walk};
use crate::record::{Batch, Buffer, Lane};
use crate::storage::{Chunk, Storage};
use crate::view::{Cursor, ViewFn};
use core::cell::Cell;
use core::ffi::{c_char, c_void};
use core::sync::atomic::Ordering::Relaxed;

/// A system with a sweep to itself.
pub struct Lone<'a> {
    pub id: u32,
    pub name: *const c_char,
    pub query: Ref<Query>,
    pub callback: ViewFn,
    pub user: *mut c_void,
    pub last_run: &'a Cell<u64>,
    pub grain: usize,
    pub serial: bool,
    /// As [`Launch::is_heavy`](super::Launch::is_heavy).
    pub is_heavy: Option<&'a Cell<bool>>,
    pub tally: &'a Tally,
}

/// Where such systems record. One that records nothing leaves its batch to the next.
pub struct Recorder {
    buffer: Ref<Buffer>,
    spare: Option<(Ref<Batch>, Ref<Lane>)>,
}

impl Recorder {
    pub fn new(buffer: Ref<Buffer>) -> Self {
        Self { buffer, spare: None }
    }

    /// Lets go of the batch, before anything else records into the buffer or resets it.
    #[inline]
    pub fn end(&mut self) {
        self.spare = None;
    }

    #[inline(never)]
    fn begin(&mut self) -> Result<(Ref<Batch>, Ref<Lane>)> {
        let (batch, lanes) = (self.buffer.begin_batch(1, 0)?, self.buffer.acquire_lanes(1)?);
        // No job starts before `end`, so nothing else takes the lanes.
        self.buffer.release_lanes(&lanes);
        // SAFETY: a buffer's lanes last as long as it does.
        Ok(*self.spare.insert((batch, unsafe { Ref::to(&lanes.lanes[0]) })))
    }
}

/// Calls `visit` with each chunk that a change filter lets through, until it gives false.
#[inline(always)]
fn each_chunk(
    storage: &Storage,
    query: Ref<Query>,
    since: u64,
    mut visit: impl FnMut(Ref<Chunk>, Matched) -> bool,
) {
    let mut walk = Walk::new(storage, Selection::of(query));
    while let Some(partition) = walk.next() {
        for chunk in partition.iter() {
            if (since == 0 || query.has_changed(walk.matched, chunk, since))
                && !visit(chunk, walk.matched)
            {
                return;
            }
        }
    }
}

/// Counts the rows that a system would get, until they are more than `most`.
#[inline(never)]
fn count_rows(storage: &Storage, query: Ref<Query>, since: u64, most: usize) -> usize {
    let mut rows = 0;
    if since == 0 && most == usize::MAX && Selection::of(query).filters.is_none() {
        query.each_unfiltered(&storage.tables.archetypes, &[], |chunk, _| {
            rows += chunk.rows() as usize
        });
        return rows;
    }
    each_chunk(storage, query, since, |chunk, _| {
        rows += chunk.rows() as usize;
        rows <= most
    });
    rows
}

/// Lets a job take a system's pieces from some on, and gives that job's batch.
type Share<'a> = &'a dyn Fn(usize) -> Option<Ref<Batch>>;

/// One run of a lone system. Its rows are cut into the pieces that a plan would make.
struct Run<'a> {
    cursor: *mut Cursor,
    callback: ViewFn,
    user: *mut c_void,
    lane: Ref<Lane>,
    batch: Ref<Batch>,
    grain: usize,
    /// The pieces so far, the rows in all but the last of them, and the rows that the last can still take.
    pieces: usize,
    rows_before: usize,
    room: usize,
    /// `None` where no helper may take part.
    share: Option<Share<'a>>,
    /// The counter when the second piece began. A system of one piece, as most are, never reads it.
    start: u64,
    /// The batch of the job that has taken the rest.
    rest: Option<Ref<Batch>>,
}

impl Run<'_> {
    /// # Safety
    /// The cursor shows a view, and no reference to it is alive.
    #[inline(always)]
    unsafe fn call(&self) {
        // SAFETY: the caller's promise, and that of `run_alone`.
        unsafe { (self.callback)(self.user, self.cursor.cast()) };
        self.lane.end_scope();
    }

    /// Whether the pieces so far show that the system gains from helpers.
    #[inline(always)]
    fn is_heavy(&self) -> bool {
        self.pieces > 1 && pace::is_time_to_look(self.pieces) && pace::is_heavy_since(self.start)
    }

    /// Begins another piece, unless a job takes the rest. Without the memory for a job, the owner goes on.
    #[inline(never)]
    fn next_piece(&mut self) -> bool {
        if self.rest.is_some() {
            return false;
        }
        if let Some(share) = self.share {
            if self.pieces == 1 {
                self.start = pace::ticks();
            } else if self.is_heavy() {
                let name = self.lane.job();
                self.lane.close(0);
                self.rest = share(self.pieces);
                if self.rest.is_some() {
                    self.room = 0;
                    return false;
                }
                self.lane.open(self.batch, name);
            }
        }
        self.rows_before += self.grain - self.room;
        (self.pieces, self.room) = (self.pieces + 1, self.grain);
        true
    }

    /// Hands out the views of any chunk. Returns false once a job has taken the rest.
    ///
    /// # Safety
    /// The query's walk gave the chunk with this match.
    #[inline(never)]
    unsafe fn cut(&mut self, chunk: Ref<Chunk>, matched: Matched) -> bool {
        let (mut first, step) = (0, self.grain.min(1 << 16) as u32);
        while first < chunk.rows() {
            let end = chunk.rows().min(first + step);
            let count = (end - first) as usize;
            if count > self.room && !self.next_piece() {
                return false;
            }
            self.room -= count;
            // SAFETY: the caller's promise, and no reference to the cursor lives across the callback.
            unsafe { Cursor::hand_out(self.cursor, chunk, matched, first..end, &|| self.call()) };
            first = end;
        }
        true
    }

    /// # Safety
    /// The query is the cursor's.
    #[inline(never)]
    unsafe fn cut_all(&mut self, storage: &Storage, query: Ref<Query>, since: u64) {
        // SAFETY: the caller's promise.
        each_chunk(storage, query, since, |chunk, matched| unsafe { self.cut(chunk, matched) });
    }

    /// [`Self::cut_all`] where a chunk that fits into the piece is one view.
    ///
    /// # Safety
    /// The query is the cursor's, [is whole](Query::is_whole), and has no filters.
    #[inline(always)]
    unsafe fn sweep(&mut self, storage: &Storage, query: Ref<Query>) {
        let terms = &query.terms[..];
        // SAFETY: the caller's promise, and no reference to the cursor lives across the callback.
        query.each_unfiltered(&storage.tables.archetypes, terms, |chunk, matched| unsafe {
            let rows = chunk.rows() as usize;
            if rows <= self.room || rows <= self.grain && self.next_piece() {
                self.room -= rows;
                (*self.cursor).show_whole(terms, chunk, matched, 0..chunk.rows());
                self.call();
            } else {
                // Once a job has taken the rest there is no room, and this hands out nothing.
                self.cut(chunk, matched);
            }
        });
    }
}

impl Jobs {
    /// Runs a system, unless helpers should share it, and tells whether it did. If it turns out to be
    /// heavy, `share` is asked to run its pieces from some on as a job, and gives that job's batch.
    ///
    /// # Safety
    /// The callback may be called with its user. No job is in flight, and the query needs no plan.
    #[inline(always)]
    pub unsafe fn run_alone(
        &self,
        parts: Parts<'_>,
        system: &Lone<'_>,
        dt: f32,
        recorder: &mut Recorder,
        share: Share<'_>,
    ) -> Result<bool> {
        let (storage, query) = (parts.storage, system.query);
        if !query.has_rows(&storage.tables.archetypes) {
            // It is a run all the same, as in a job, so the next is not the first.
            if query.watches {
                system.last_run.set(storage.clock.tick());
            }
            system.tally.count(0, 0);
            return Ok(true);
        }
        let since = if query.watches { query.since(storage, system.last_run.get()) } else { 0 };
        // The default grain follows from the number of rows, but is the least in any small world.
        let mut grain = grain_for(0, system.grain, system.serial);
        let may_share = self.helpers() > 0 && !system.serial;
        let is_shared = may_share && system.is_heavy.is_none_or(Cell::get);
        let counts = grain == LEAST_GRAIN
            && grain_for(storage.index.read().live(), system.grain, false) != grain;
        if is_shared || counts {
            let rows =
                count_rows(storage, query, since, if is_shared { grain } else { usize::MAX });
            if is_shared && rows > grain {
                return Ok(false);
            }
            grain = grain_for(rows, system.grain, false);
        }

        let (batch, lane) = recorder.spare.map_or_else(|| recorder.begin(), Ok)?;
        let version = if query.watches { storage.clock.tick() } else { storage.clock.now() };
        // SAFETY: the cursor ends with this call.
        let mut cursor = unsafe { Cursor::new(storage, query, version) };
        (cursor.job, cursor.view.dt, cursor.view.commands) = (system.name, dt, lane.as_ptr());
        let mut run = Run {
            cursor: &raw mut cursor,
            callback: system.callback,
            user: system.user,
            lane,
            batch,
            grain,
            pieces: 1,
            rows_before: 0,
            room: grain,
            share: may_share.then_some(share),
            start: 0,
            rest: None,
        };
        lane.open(batch, system.name);
        // SAFETY: the query is the cursor's.
        parts.access.in_lone_job(system.name, || unsafe {
            match query.is_whole && Selection::of(query).filters.is_none() {
                true => run.sweep(storage, query),
                false => run.cut_all(storage, query, since),
            }
        });
        if let Some(rest) = run.rest {
            // A system's commands are all dropped, or none is.
            let has_failed = batch.failed.load(Relaxed) || rest.failed.load(Relaxed);
            [batch, rest].iter().for_each(|own| own.failed.store(has_failed, Relaxed));
            batch.system.set(system.id);
            recorder.end();
            system.is_heavy.inspect(|own| own.set(true));
            return Ok(true);
        }
        lane.close(0);
        if query.watches {
            system.last_run.set(version);
        }
        if let Some(own) = system.is_heavy.filter(|_| may_share) {
            own.set(run.is_heavy());
        }
        let rows = run.rows_before + (grain - run.room);
        system.tally.count(rows, if rows == 0 { 0 } else { run.pieces });
        if batch.any.load(Relaxed) || batch.failed.load(Relaxed) {
            batch.system.set(system.id);
            recorder.end();
        }
        Ok(true)
    }
}
