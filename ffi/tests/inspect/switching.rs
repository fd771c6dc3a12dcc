//! Switching tracing on and off, and a host's own profiler.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use ingot_ffi::*;

use crate::scene::{Clock, Scene, Span, WRITERS, call, callback, ok};
use crate::support::{Failure, Faults, PoolKind, desc, lock, user};

/// A profiler that needs each thread's spans to nest, as Tracy does.
#[derive(Default)]
struct Profiler {
    names: Mutex<Vec<String>>,
    open: Mutex<HashMap<ThreadId, Vec<u64>>>,
    faults: Faults,
}

impl Profiler {
    unsafe extern "C" fn begin(user: *mut c_void, name: *const c_char) -> u64 {
        // SAFETY: `user` is the profiler, and the name is a C string.
        let (this, name) = unsafe { (&*user.cast::<Self>(), CStr::from_ptr(name)) };
        let mut names = lock(&this.names);
        names.push(name.to_string_lossy().into_owned());
        lock(&this.open).entry(thread::current().id()).or_default().push(names.len() as u64);
        names.len() as u64
    }

    unsafe extern "C" fn end(user: *mut c_void, token: u64) {
        // SAFETY: `user` is the profiler.
        let this = unsafe { &*user.cast::<Self>() };
        if lock(&this.open).entry(thread::current().id()).or_default().pop() != Some(token) {
            this.faults.add(format!("span {token} is not the innermost of its thread"));
        }
    }

    fn desc(&self) -> ingot_trace_desc {
        ingot_trace_desc {
            user: user(self),
            begin: Some(Self::begin),
            end: Some(Self::end),
            ..desc()
        }
    }
}

#[test]
fn a_hosts_profiler_gets_nested_spans_on_each_thread_and_nothing_is_recorded() {
    for pool in PoolKind::ALL {
        let (profiler, scene) = (Profiler::default(), Scene::new(pool));
        let (_, query) = scene.crowd(c"Position", 20_000);
        scene.job(c"move", query, INGOT_FUSE, 0);
        scene.job_with(
            c"steer",
            ingot_system_desc { query, flags: INGOT_FUSE, ..desc() },
            |view| {
                let mut span = ingot_span::default();
                ok!(ingot_view_span_begin(&mut span, view, c"mine".as_ptr()));
                call!(ingot_span_end(&mut span));
            },
        );
        ok!(ingot_trace_start(scene.world, &profiler.desc()));
        scene.frames(2);
        ok!(ingot_trace_stop(scene.world));
        scene.frames(1);
        let count =
            |name: &str| lock(&profiler.names).iter().filter(|known| *known == name).count();
        // A frame's span begins again after its wait, which these two pools never have.
        let frames = if matches!(pool, PoolKind::Absent | PoolKind::Inline) { 2 } else { 4 };
        let counts = [count("frame"), count("sync point"), count("mine")];
        assert_eq!(counts, [frames, 2, count("steer")], "{pool:?}");
        assert!(count("steer") > 2 && lock(&profiler.open).values().all(Vec::is_empty));
        let stats = scene.stats();
        assert_eq!([stats.trace_bytes, stats.trace_events, stats.trace_dropped], [0; 3]);
    }
}

#[test]
fn stopping_keeps_the_recording_and_clearing_forgets_it() {
    let scene = Scene::new(PoolKind::Absent);
    let frames =
        || Span::all(&scene.trace()).iter().filter(|span| span.category == "frame").count();
    assert_eq!(frames(), 0);
    ok!(ingot_trace_stop(scene.world));
    scene.start();
    scene.frames(3);
    let requests = scene.host.allocator.requests();
    ok!(ingot_trace_clear(scene.world));
    scene.frames(2);
    ok!(ingot_trace_stop(scene.world));
    scene.frames(4);
    assert_eq!((frames(), scene.stats().trace_bytes), (2, 16 << 20));
    scene.start();
    scene.frames(1);
    assert_eq!((frames(), scene.host.allocator.requests()), (1, requests));
    ok!(ingot_trace_stop(scene.world));
    ok!(ingot_trace_clear(scene.world));
    assert_eq!((frames(), scene.stats().trace_bytes), (0, 0));
}

#[test]
fn while_tracing_is_off_the_clock_is_not_read_and_spans_do_nothing() {
    let scene = Scene::new(PoolKind::Threads);
    scene.job(c"move", scene.crowd(c"Position", 5000).1, 0, 0);
    scene.start();
    ok!(ingot_trace_stop(scene.world));
    let mut span = ingot_span { opaque: [!0; _] };
    ok!(ingot_span_begin(&mut span, scene.world, c"early".as_ptr()));
    scene.frames(2);
    scene.start();
    call!(ingot_span_end(&mut span));
    call!(ingot_span_end(null_mut()));
    call!(ingot_span_end(&mut ingot_span::default()));
    assert_eq!((scene.clock.peek(), scene.stats().trace_events), (Clock::ORIGIN, 0));
}

#[test]
fn a_start_that_fails_leaves_the_trace_as_it_was() {
    let (profiler, scene) = (Profiler::default(), Scene::new(PoolKind::Absent));
    scene.start();
    scene.frames(1);
    let (before, good) = (scene.trace(), scene.trace_desc(4096));
    for (bad, status, word) in [
        (ingot_trace_desc { clock: None, ..good }, INGOT_INVALID_ARGUMENT, "clock"),
        (ingot_trace_desc { max_bytes: 4096, ..profiler.desc() }, INGOT_INVALID_ARGUMENT, "clock"),
        (ingot_trace_desc { end: None, ..profiler.desc() }, INGOT_INVALID_ARGUMENT, "both"),
        (ingot_trace_desc { struct_size: 0, ..good }, INGOT_INVALID_ARGUMENT, "struct_size"),
        (ingot_trace_desc { max_bytes: usize::MAX, ..good }, INGOT_OUT_OF_MEMORY, "memory"),
    ] {
        assert_eq!(call!(ingot_trace_start(scene.world, &bad)), status);
        assert!(scene.host.errors.take_one(status).contains(word));
    }
    assert_eq!(call!(ingot_trace_start(scene.world, null())), INGOT_INVALID_ARGUMENT);
    scene.host.allocator.fail(Failure::From(0));
    assert_eq!(call!(ingot_trace_start(scene.world, &good)), INGOT_OUT_OF_MEMORY);
    assert_eq!(scene.trace(), before);
    let events = scene.stats().trace_events;
    scene.frames(1);
    assert_eq!(scene.stats().trace_events, 2 * events);
}

#[test]
fn the_trace_is_not_switched_while_anything_could_record() {
    let scene = Scene::new(PoolKind::Threads);
    let (world, settings) = (scene.world, scene.trace_desc(0));
    let switches =
        move || [call!(ingot_trace_start(world, &settings)), call!(ingot_trace_stop(world))];
    let refused = move || {
        assert_eq!(switches(), [INGOT_BUSY; 2]);
        assert_eq!(call!(ingot_trace_clear(world)), INGOT_BUSY);
    };
    let (_, query) = scene.crowd(c"Position", 100);
    scene.start();

    scene.run(c"editor", 0, move |_| refused());
    scene.frames(1);
    let in_iteration = |_: &ingot_view| refused();
    let (user, visit) = callback(&in_iteration);
    ok!(ingot_each(query, visit, user));
    assert_eq!(scene.host.errors.take().len(), 6);

    let work = scene.work(1);
    ok!(ingot_each_async(&Scene::job_desc(c"late", query, &work), null_mut()));
    refused();
    assert_eq!(WRITERS.map(|writer| scene.write(writer, |_| true)), [INGOT_BUSY; 3]);
    ok!(ingot_sync(world));

    let mut span = ingot_span::default();
    ok!(ingot_span_begin(&mut span, world, c"open".as_ptr()));
    assert_eq!(switches(), [INGOT_BUSY; 2]);
    ok!(ingot_trace_clear(world));
    call!(ingot_span_end(&mut span));
    assert_eq!(Span::all(&scene.trace()).len(), 1);
    assert_eq!(switches(), [INGOT_OK; 2]);
}

#[test]
fn a_span_needs_a_name_a_place_and_in_a_job_the_view() {
    let scene = Scene::new(PoolKind::Absent);
    let (world, name, mut span) = (scene.world, c"name".as_ptr(), ingot_span { opaque: [7; _] });
    scene.start();
    let statuses = [
        call!(ingot_span_begin(&mut span, world, null())),
        call!(ingot_span_begin(&mut span, null_mut(), name)),
        call!(ingot_span_begin(null_mut(), world, name)),
        call!(ingot_view_span_begin(&mut span, null(), name)),
    ];
    assert_eq!((statuses, span.opaque), ([INGOT_INVALID_ARGUMENT; 4], [7; _]));
    scene.host.errors.take();
    let address = world.expose_provenance();
    let body = |_: &ingot_view| {
        let world = std::ptr::with_exposed_provenance_mut(address);
        call!(ingot_span_begin(&mut ingot_span::default(), world, c"name".as_ptr()));
    };
    ok!(ingot_each_parallel(&Scene::job_desc(c"job", scene.crowd(c"Position", 1).1, &body)));
    scene.host.errors.take_one(INGOT_BUSY);
    ok!(ingot_trace_stop(world));
}
