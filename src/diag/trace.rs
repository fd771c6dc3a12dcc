//! The sink for spans: a bounded array that any thread appends to without a lock, and the host's
//! own profiler.
//!
//! The sink is switched only while no job runs, so workers read its settings without a race.
#![allow(unsafe_code)]

use core::cell::Cell;
use core::ffi::{CStr, c_char, c_void};
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What an event stands for, and what its two counts mean.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `ingot_update` or `ingot_system_run`: sync points, structural changes.
    Frame,
    Group,
    /// Systems that share a dispatch: rows, pieces.
    Stage,
    /// A `run` system: structural changes. Within a piece, one system's turn at it: entities.
    System,
    /// The call that starts a job, and for a blocking one finishes it: rows, pieces.
    Job,
    /// Rows, and the piece's number.
    Piece,
    /// The owner finishing an async job, or waiting for helpers.
    Wait,
    Sync,
    /// Commands played, commands skipped.
    Playback,
    /// From the call of `start` to a helper's first piece.
    Delay,
    /// A value at a moment.
    Counter,
    User,
}

/// Where an event happened. Events of one track nest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track {
    /// The job's slot, since workers are numbered for each job. 0 on the owner.
    pub slot: u16,
    pub worker: u16,
}

impl Track {
    pub const OWNER: Self = Self { slot: 0, worker: 0 };
}

/// How much of a name an event keeps.
pub const NAME_BYTES: usize = 90;

/// Aligned, so that two workers never write one cache line.
#[repr(C, align(64))]
pub struct Event {
    pub begin: u64,
    pub end: u64,
    pub counts: [u64; 2],
    pub track: Track,
    pub kind: Kind,
    name_len: u8,
    name: [u8; NAME_BYTES],
}

impl Event {
    pub fn name(&self) -> &[u8] {
        &self.name[..usize::from(self.name_len)]
    }
}

/// Where spans go. Each part is optional.
#[derive(Clone, Copy)]
pub struct Sink {
    pub user: *mut c_void,
    /// Nanoseconds.
    pub clock: Option<unsafe extern "C" fn(*mut c_void) -> u64>,
    /// Is given the span's name, and returns a token for `end`.
    pub begin: Option<unsafe extern "C" fn(*mut c_void, *const c_char) -> u64>,
    pub end: Option<unsafe extern "C" fn(*mut c_void, u64)>,
    /// Room for `capacity` events, owned by whoever switches the sink on.
    pub events: *mut Event,
    pub capacity: usize,
}

/// A span that has begun.
pub struct Span<'a> {
    kind: Kind,
    name: &'a CStr,
    track: Track,
    begin: u64,
    token: u64,
}

#[repr(align(64))]
#[derive(Default)]
struct Offered(AtomicUsize);

#[derive(Default)]
pub struct Trace {
    sink: Cell<Option<Sink>>,
    offered: Offered,
}

impl Trace {
    /// # Safety
    /// No other thread uses the trace and no span is open. The sink stays good, on any thread,
    /// until the next switch.
    pub unsafe fn switch(&self, sink: Option<Sink>) {
        if sink.is_some() {
            self.offered.0.store(0, Relaxed);
        }
        self.sink.set(sink);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.sink.get().is_some()
    }

    /// How many events came since the sink was last switched on. Those past its capacity were
    /// dropped.
    pub fn offered(&self) -> usize {
        self.offered.0.load(Relaxed)
    }

    /// 0 without a clock.
    pub fn now(&self) -> u64 {
        match self.sink.get() {
            // SAFETY: promised to `switch`.
            Some(Sink { clock: Some(clock), user, .. }) => unsafe { clock(user) },
            _ => 0,
        }
    }

    #[inline]
    pub fn begin<'a>(&self, kind: Kind, name: &'a CStr, track: Track) -> Option<Span<'a>> {
        self.is_on().then(|| self.open(kind, name, track))
    }

    #[cold]
    fn open<'a>(&self, kind: Kind, name: &'a CStr, track: Track) -> Span<'a> {
        let token = match self.sink.get() {
            // SAFETY: promised to `switch`.
            Some(Sink { begin: Some(begin), user, .. }) => unsafe { begin(user, name.as_ptr()) },
            _ => 0,
        };
        Span { kind, name, track, begin: self.now(), token }
    }

    /// Returns how long the span took.
    #[inline]
    pub fn end(&self, span: Option<Span<'_>>, counts: [u64; 2]) -> u64 {
        span.map_or(0, |span| self.close(&span, counts))
    }

    #[cold]
    fn close(&self, span: &Span<'_>, counts: [u64; 2]) -> u64 {
        let end = self.now().max(span.begin);
        if let Some(Sink { end: Some(end), user, .. }) = self.sink.get() {
            // SAFETY: promised to `switch`.
            unsafe { end(user, span.token) };
        }
        self.record(span.kind, span.name.to_bytes(), span.track, [span.begin, end], counts);
        end - span.begin
    }

    /// Adds an event whose times are known.
    #[cold]
    pub fn record(
        &self,
        kind: Kind,
        name: &[u8],
        track: Track,
        [begin, end]: [u64; 2],
        counts: [u64; 2],
    ) {
        let Some(sink) = self.sink.get().filter(|sink| sink.capacity > 0) else { return };
        let at = self.offered.0.fetch_add(1, Relaxed);
        if at < sink.capacity {
            let mut len = name.len().min(NAME_BYTES);
            // Do not cut within a character.
            while len > NAME_BYTES - 3 && name.get(len).is_some_and(|byte| byte & 0xc0 == 0x80) {
                len -= 1;
            }
            let mut event = Event {
                begin,
                end,
                counts,
                track,
                kind,
                name_len: len as u8,
                name: [0; NAME_BYTES],
            };
            event.name[..len].copy_from_slice(&name[..len]);
            // SAFETY: the place is within the array, and the counter gave it to this call alone.
            unsafe { sink.events.add(at).write(event) };
        }
    }
}
