//! Tracing, statistics and reports.

use super::data::Sealed;
use super::terms::Terms;
use super::view::View;
use super::world::never_unwind;
use super::{Data, Result, World};
use crate::diag::c_str;
use crate::inspect::stats::{ArchetypeStats, ComponentStats, SystemStats, WorldStats};
use crate::raw::{self, TraceDesc, UserSpan};
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};

/// Where spans go, for [`World::start_trace`]. Its functions are called on every thread that works
/// for the world, and a panic in one aborts.
///
/// ```
/// # use ingot_ecs::*;
/// use std::{sync::LazyLock, time::Instant};
/// static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
///
/// let mut world = World::new();
/// world.start_trace(Trace::record(|| ORIGIN.elapsed().as_nanos() as u64))?;
/// world.span(c"tick", |world| world.update(0.016))?;
///
/// let for_perfetto = world.trace_json()?;
/// assert!(for_perfetto.contains(r#""name":"tick""#));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Trace {
    clock: Option<fn() -> u64>,
    max_bytes: usize,
    begin: Option<fn(&CStr) -> u64>,
    end: Option<fn(u64)>,
}

impl Trace {
    pub(super) const OFF: Self = Self { clock: None, max_bytes: 0, begin: None, end: None };

    /// Records spans in the world's memory. `clock` gives nanoseconds, the same on all threads.
    pub const fn record(clock: fn() -> u64) -> Self {
        Self { clock: Some(clock), ..Self::OFF }
    }

    /// Hands spans to another profiler, and records nothing. What `begin` returns for a span's name
    /// is passed to `end`, on the same thread.
    pub const fn forward(begin: fn(&CStr) -> u64, end: fn(u64)) -> Self {
        Self { begin: Some(begin), end: Some(end), ..Self::OFF }
    }

    /// Bounds a recording; the default, or 0, is 16 MiB. Later events are dropped and counted.
    pub const fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// # Safety
    /// `user` is the trace that a world's core keeps.
    unsafe extern "C" fn clock(user: *mut c_void) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { *user.cast::<Self>() }.clock.map_or(0, |clock| clock())
    }

    /// # Safety
    /// `user` is the trace that a world's core keeps, and `name` is a C string.
    unsafe extern "C" fn begin(user: *mut c_void, name: *const c_char) -> u64 {
        // SAFETY: the caller's promise, and the core passes a C string.
        let (this, name) = unsafe { (*user.cast::<Self>(), c_str(name)) };
        this.begin.map_or(0, |begin| begin(name))
    }

    /// # Safety
    /// `user` is the trace that a world's core keeps.
    unsafe extern "C" fn end(user: *mut c_void, token: u64) {
        // SAFETY: the caller's promise.
        unsafe { *user.cast::<Self>() }.end.inspect(|end| end(token));
    }
}

/// Calls its closure when it is dropped, so also on a panic.
struct Finally<T, F: FnMut(&mut T)>(T, F);

impl<T, F: FnMut(&mut T)> Drop for Finally<T, F> {
    fn drop(&mut self) {
        (self.1)(&mut self.0);
    }
}

/// In a query, makes spans of your own on the track of the worker that runs the closure.
#[derive(Clone, Copy)]
pub struct Tracer<'a>(View<'a>);

impl Tracer<'_> {
    /// Runs `work`, as a span if tracing is on.
    pub fn span<R>(&self, name: &CStr, work: impl FnOnce() -> R) -> R {
        let span = self.0.core.raw.begin_span_in(self.0.cursor, name);
        // SAFETY: the world is alive, and its trace is left alone, while a view is.
        let _end =
            Finally(span, |span| span.take().into_iter().for_each(|span| unsafe { span.end() }));
        work()
    }
}

impl core::fmt::Debug for Tracer<'_> {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("Tracer").finish_non_exhaustive()
    }
}

impl Sealed for Tracer<'_> {
    const TERMS: Terms = Terms::NONE;
    type Columns<'a> = Tracer<'a>;

    unsafe fn columns(view: View<'_>, _: usize) -> Result<Tracer<'_>> {
        Ok(Tracer(view))
    }
}

impl Data for Tracer<'_> {
    type Item<'a> = Tracer<'a>;
    type Chunk<'a> = Tracer<'a>;

    unsafe fn item<'a>(tracer: Tracer<'a>, _: usize) -> Tracer<'a>
    where
        'a: 'a,
    {
        tracer
    }

    unsafe fn chunk<'a>(tracer: Tracer<'a>, _: usize, _: usize) -> Tracer<'a>
    where
        'a: 'a,
    {
        tracer
    }
}

impl World {
    /// Switches tracing on, and forgets what was recorded before. Like [`Self::stop_trace`], it is
    /// refused within a system or a span.
    pub fn start_trace(&mut self, trace: Trace) -> Result {
        let desc = TraceDesc {
            user: self.core.trace.as_ptr().cast(),
            clock: trace.clock.map(|_| Trace::clock as _),
            max_bytes: trace.clock.map_or(0, |_| trace.max_bytes),
            begin: trace.begin.map(|_| Trace::begin as _),
            end: trace.end.map(|_| Trace::end as _),
        };
        // SAFETY: the core outlives the raw world, and keeps the trace before any span can begin.
        self.core.check("World::start_trace", unsafe { self.raw().start_trace(&desc) })?;
        self.core.trace.set(trace);
        Ok(())
    }

    /// Switches tracing off. What was recorded stays.
    pub fn stop_trace(&mut self) -> Result {
        self.core.check("World::stop_trace", self.raw().stop_trace())
    }

    /// Forgets what was recorded; and if tracing is off, frees its memory. Refused within a system.
    pub fn clear_trace(&mut self) -> Result {
        self.core.check("World::clear_trace", self.raw().clear_trace())
    }

    /// Runs `work`, as a span if tracing is on. In a query, use [`Tracer`].
    pub fn span<R>(&mut self, name: &CStr, work: impl FnOnce(&mut Self) -> R) -> R {
        let Ok(Some(span)) = self.raw().begin_span(name) else { return work(self) };
        let identity = self.core.mailbox.clone();
        let open =
            Finally((self, Some(span)), |(world, span): &mut (&mut Self, Option<UserSpan>)| {
                // `work` may have put another world in this one's place, and dropped this one.
                if let Some(span) =
                    span.take().filter(|_| Arc::ptr_eq(&identity, &world.core.mailbox))
                {
                    // SAFETY: the span's world is alive, and borrowed here.
                    unsafe { span.end() };
                }
            });
        work(open.0.0)
    }

    fn text(
        &mut self,
        call: &str,
        produce: fn(&raw::World, raw::Write<'_>) -> raw::Result,
    ) -> Result<String> {
        let mut text = Vec::new();
        let written = produce(self.raw(), &mut |bytes| {
            text.extend_from_slice(bytes);
            true
        });
        self.core.check(call, written).map(|()| String::from_utf8(text).expect("output is UTF-8"))
    }

    /// What was recorded, as Chrome trace JSON for ui.perfetto.dev.
    pub fn trace_json(&mut self) -> Result<String> {
        self.text("World::trace_json", raw::World::write_trace)
    }

    /// One self-contained page with advice, the last recorded frame and all the statistics. Times,
    /// and some of the advice, need the last frames to have been recorded.
    pub fn report_html(&mut self) -> Result<String> {
        self.text("World::report_html", raw::World::write_report_html)
    }

    /// The data of that page.
    pub fn report_json(&mut self) -> Result<String> {
        self.text("World::report_json", raw::World::write_report_json)
    }

    /// The world as a whole, in constant time.
    pub fn stats(&self) -> WorldStats {
        self.raw().world_stats().expect("no job runs while the world is borrowed")
    }

    /// Visits each archetype that has entities or memory for some. Here and in the next two calls,
    /// a panic in `visit` aborts.
    pub fn archetype_stats(&mut self, mut visit: impl FnMut(&ArchetypeStats<'_>)) -> Result {
        self.core.check(
            "World::archetype_stats",
            never_unwind(|| self.raw().archetype_stats(&mut visit)),
        )
    }

    /// Visits each component that the world knows, the built-in tags too.
    pub fn component_stats(&mut self, mut visit: impl FnMut(&ComponentStats<'_>)) -> Result {
        self.core.check(
            "World::component_stats",
            never_unwind(|| self.raw().component_stats(&mut visit)),
        )
    }

    /// Visits each system and group in the order of a frame, and then those that are disabled.
    pub fn system_stats(&mut self, mut visit: impl FnMut(&SystemStats<'_>)) -> Result {
        self.core.check("World::system_stats", never_unwind(|| self.raw().system_stats(&mut visit)))
    }
}
