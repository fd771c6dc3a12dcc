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
    /// Where there is `begin`: room for [`MAX_NESTING`] spans, with the same owner.
    pub host_spans: *mut HostSpan,
}

/// How many of the owner's spans, one within another, the host's profiler is told of.
pub const MAX_NESTING: usize = 256;

/// One of the owner's spans that is open in the host's profiler. A pool's `wait` may return on
/// another thread, so each is ended before that and begun again after it.
pub struct HostSpan {
    /// `None` once it has ended before a span within it did.
    token: Option<u64>,
    /// It ends in NUL.
    name: [u8; NAME_BYTES + 1],
}

/// Where a span's token is kept.
#[derive(Clone, Copy)]
enum Token {
    /// The host was not told of the span.
    None,
    /// No wait can come before its end.
    Own(u64),
    /// At this depth among the owner's spans.
    Nested(usize),
}

/// What a span's end needs to know of its beginning.
#[derive(Clone, Copy)]
struct Opening {
    kind: Kind,
    track: Track,
    begin: u64,
    token: Token,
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
    /// How many of the sink's [`HostSpan`]s are in use.
    depth: Cell<usize>,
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

    /// Stops counting the users' open spans, which will never end.
    pub fn abandon_user_spans(&self) {
        self.counts.user_spans.store(0, Relaxed);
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
        let spans_waits = !matches!(kind, Kind::Piece | Kind::System);
        self.is_on().then(|| Span { opening: self.open(kind, name, track, spans_waits), name })
    }

    /// `view` is the track of the worker whose view the span is for, or `None` for the owner's span.
    #[inline]
    pub fn begin_user(&self, name: &CStr, view: Option<Track>) -> Option<UserSpan> {
        self.is_on().then(|| {
            self.counts.user_spans.fetch_add(1, Relaxed);
            let label = Label::new(name.to_bytes());
            UserSpan {
                trace: self.into(),
                opening: self.open(Kind::User, name, view.unwrap_or(Track::OWNER), view.is_none()),
                name: label,
            }
        })
    }

    #[cold]
    fn open(&self, kind: Kind, name: &CStr, track: Track, spans_waits: bool) -> Opening {
        // SAFETY: promised to `switch`; only the owner opens a span that a wait can fall within.
        let token = unsafe {
            match self.sink.get() {
                Some(Sink { begin: Some(begin), user, .. }) if !spans_waits => {
                    Token::Own(begin(user, name.as_ptr()))
                }
                Some(Sink { begin: Some(begin), user, host_spans, .. })
                    if self.depth.get() < MAX_NESTING =>
                {
                    let mut span =
                        HostSpan { token: Some(begin(user, name.as_ptr())), name: [0; _] };
                    span.name[..NAME_BYTES].copy_from_slice(&Label::new(name.to_bytes()).bytes);
                    host_spans.add(self.depth.get()).write(span);
                    Token::Nested(self.depth.replace(self.depth.get() + 1))
                }
                _ => Token::None,
            }
        };
        Opening { kind, track, begin: self.now(), token }
    }

    /// Runs `change` on the owner's spans that are open in the host's profiler, outermost first.
    ///
    /// # Safety
    /// The caller is the owner, and `change` does not call the trace.
    unsafe fn with_host_spans<T>(
        &self,
        sink: &Sink,
        change: impl FnOnce(&mut [HostSpan]) -> T,
    ) -> T {
        // SAFETY: that many were written; and the caller's promise.
        change(unsafe { core::slice::from_raw_parts_mut(sink.host_spans, self.depth.get()) })
    }

    /// Runs a pool's `wait` with none of the owner's spans open in the host's profiler, and records
    /// how long it took.
    #[inline]
    pub fn while_waiting(&self, job: &CStr, wait: &dyn Fn()) {
        match self.sink.get() {
            Some(sink) => self.wait_traced(&sink, job, wait),
            None => wait(),
        }
    }

    #[cold]
    fn wait_traced(&self, sink: &Sink, job: &CStr, wait: &dyn Fn()) {
        let (host, started) = (sink.begin.zip(sink.end), self.now());
        // SAFETY: promised to `switch`; only the owner waits, and the host's functions do not call Ingot.
        unsafe {
            if let Some((_, end)) = host {
                self.with_host_spans(sink, |spans| {
                    spans
                        .iter()
                        .rev()
                        .filter_map(|span| span.token)
                        .for_each(|token| end(sink.user, token))
                });
            }
            wait();
            if let Some((begin, _)) = host {
                self.with_host_spans(sink, |spans| {
                    for span in spans {
                        span.token =
                            span.token.map(|_| begin(sink.user, span.name.as_ptr().cast()));
                    }
                });
            }
        }
        self.record(
            Kind::Wait,
            job.to_bytes(),
            Track::OWNER,
            [started, self.now().max(started)],
            [0; 2],
        );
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
        if let Some(sink @ Sink { end: Some(end), user, .. }) = self.sink.get() {
            let take = |depth: usize, spans: &mut [HostSpan]| {
                let token = spans[depth].token.take();
                self.depth.set(
                    spans.iter().rposition(|span| span.token.is_some()).map_or(0, |last| last + 1),
                );
                token
            };
            // SAFETY: promised to `switch`; only the owner has nested spans.
            unsafe {
                match token {
                    Token::None => None,
                    Token::Own(token) => Some(token),
                    Token::Nested(depth) => self.with_host_spans(&sink, |spans| take(depth, spans)),
                }
                .into_iter()
                .for_each(|token| end(user, token));
            }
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
