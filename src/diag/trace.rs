//! The sink for spans: a bounded array that any thread appends to without a lock, and the host's
//! own profiler.
//!
//! The sink is switched only while no job runs, so workers read its settings without a race.
#![allow(unsafe_code)]

use core::cell::Cell;
use core::ffi::{CStr, c_char, c_void};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// What an event stands for, and what its two counts mean.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `ingot_update` or `ingot_system_run`: sync points, structural changes.
    Frame,
    Group,
    /// Systems that share a dispatch: rows, pieces.
    Stage,
    /// A `run` system: structural changes.
    Run,
    /// Within a piece, one system's turn at it: entities.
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

/// Set in the count of pieces of a job or stage that is serial.
pub const SERIAL: u64 = 1 << 63;

/// How a component came and went during the traced frames.
#[derive(Clone, Copy, Default)]
pub struct Churn {
    /// The low bits of its counts of additions and of removals, when they were last looked at.
    pub seen: [u32; 2],
    /// The frames in which some entity gained it, and in which some entity lost it.
    pub frames: [u32; 2],
    pub removed: u64,
}

/// How much of a name an event keeps.
const NAME_BYTES: usize = 90;

/// The beginning of a name, copied so that it outlives what it names.
#[derive(Clone, Copy)]
pub struct Label {
    len: u8,
    bytes: [u8; NAME_BYTES],
}

impl Label {
    fn new(name: &[u8]) -> Self {
        let mut len = name.len().min(NAME_BYTES);
        // Do not cut within a character.
        while len > NAME_BYTES - 3 && name.get(len).is_some_and(|byte| byte & 0xc0 == 0x80) {
            len -= 1;
        }
        let mut label = Self { len: len as u8, bytes: [0; NAME_BYTES] };
        label.bytes[..len].copy_from_slice(&name[..len]);
        label
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }
}

/// Recorded when it ends, so after all that it encloses. Aligned, so that two workers never write
/// one cache line.
#[repr(C, align(64))]
pub struct Event {
    pub begin: u64,
    pub end: u64,
    pub counts: [u64; 2],
    pub track: Track,
    pub kind: Kind,
    pub name: Label,
}

impl Event {
    pub fn duration(&self) -> u64 {
        self.end - self.begin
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
    /// Room for `capacity` events, owned by whoever switches the sink on. Null where none is wanted.
    pub events: *mut Event,
    pub capacity: usize,
}

/// What a span's end needs to know of its beginning.
#[derive(Clone, Copy)]
struct Opening {
    kind: Kind,
    track: Track,
    begin: u64,
    token: u64,
}

/// One of Ingot's own spans, which has begun.
pub struct Span<'a> {
    opening: Opening,
    name: &'a CStr,
}

/// A user's span, which has begun. The sink is not switched while one is open.
pub struct UserSpan {
    trace: NonNull<Trace>,
    opening: Opening,
    name: Label,
}

impl UserSpan {
    /// # Safety
    /// The world is alive, and is not switching or reading its trace on another thread.
    #[cold]
    pub unsafe fn end(self) {
        // SAFETY: the caller's promise.
        let trace = unsafe { self.trace.as_ref() };
        trace.close(self.opening, self.name.bytes(), [0; 2]);
        trace.counts.user_spans.fetch_sub(1, Relaxed);
    }
}

/// What every thread writes, away from the settings that they read.
#[repr(align(64))]
#[derive(Default)]
struct Counts {
    offered: AtomicU64,
    user_spans: AtomicUsize,
}

#[derive(Default)]
pub struct Trace {
    sink: Cell<Option<Sink>>,
    counts: Counts,
}

impl Trace {
    /// # Safety
    /// No other thread uses the trace and no span is open. The sink stays good, on any thread,
    /// until the next switch.
    pub unsafe fn switch(&self, sink: Option<Sink>) {
        self.sink.set(sink);
    }

    /// Starts again at the beginning of the array. No other thread may be recording.
    pub fn rewind(&self) {
        self.counts.offered.store(0, Relaxed);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.sink.get().is_some()
    }

    pub fn has_user_spans(&self) -> bool {
        self.counts.user_spans.load(Relaxed) != 0
    }

    /// How many events came since the last rewind. Those past the capacity were dropped.
    pub fn offered(&self) -> u64 {
        self.counts.offered.load(Relaxed)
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
        self.is_on().then(|| Span { opening: self.open(kind, name, track), name })
    }

    #[inline]
    pub fn begin_user(&self, name: &CStr, track: Track) -> Option<UserSpan> {
        self.is_on().then(|| {
            self.counts.user_spans.fetch_add(1, Relaxed);
            let label = Label::new(name.to_bytes());
            UserSpan {
                trace: self.into(),
                opening: self.open(Kind::User, name, track),
                name: label,
            }
        })
    }

    #[cold]
    fn open(&self, kind: Kind, name: &CStr, track: Track) -> Opening {
        let token = match self.sink.get() {
            // SAFETY: promised to `switch`.
            Some(Sink { begin: Some(begin), user, .. }) => unsafe { begin(user, name.as_ptr()) },
            _ => 0,
        };
        Opening { kind, track, begin: self.now(), token }
    }

    /// Returns how long the span took.
    #[inline]
    pub fn end(&self, span: Option<Span<'_>>, counts: [u64; 2]) -> u64 {
        span.map_or(0, |span| self.close(span.opening, span.name.to_bytes(), counts))
    }

    #[cold]
    fn close(&self, opening: Opening, name: &[u8], counts: [u64; 2]) -> u64 {
        let Opening { kind, track, begin, token } = opening;
        let end = self.now().max(begin);
        if let Some(Sink { end: Some(end), user, .. }) = self.sink.get() {
            // SAFETY: promised to `switch`.
            unsafe { end(user, token) };
        }
        self.record(kind, name, track, [begin, end], counts);
        end - begin
    }

    /// Adds an event whose times are known, and in order.
    #[cold]
    pub fn record(
        &self,
        kind: Kind,
        name: &[u8],
        track: Track,
        [begin, end]: [u64; 2],
        counts: [u64; 2],
    ) {
        let Some(sink) = self.sink.get().filter(|sink| !sink.events.is_null()) else { return };
        let at = self.counts.offered.fetch_add(1, Relaxed);
        if at < sink.capacity as u64 {
            let event = Event { begin, end, counts, track, kind, name: Label::new(name) };
            // SAFETY: the place is within the array, and the counter gave it to this call alone.
            unsafe { sink.events.add(at as usize).write(event) };
        }
    }
}
