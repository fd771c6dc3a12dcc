//! What a trace holds: its spans, their nesting and their totals.

use std::collections::BTreeSet;
use std::ptr::null_mut;

use ingot_ffi::*;
use serde_json::json;

use crate::scene::{Clock, Scene, Span, call, items, ok, value};
use crate::support::{PoolKind, desc};

fn named<'a>(spans: &'a [Span], name: &'a str) -> impl Iterator<Item = &'a Span> {
    spans.iter().filter(move |span| span.name == name)
}

fn total(spans: &[Span], name: &str, count: &str) -> u64 {
    named(spans, name).map(|span| span.count(count)).sum()
}

/// Two fused systems over 5000 entities, of which the second spawns one for each of the first ten;
/// then a `run` system that spawns three.
fn busy_scene(pool: PoolKind) -> Scene {
    let scene = Scene::new(pool);
    let ((position, _), spark) = (scene.crowd(c"Position", 5000), scene.component(c"Spark", 4, 0));
    let terms = [(position, INGOT_WRITE)];
    let settings = ingot_system_desc {
        query: scene.query(INGOT_INDEXED, &terms),
        flags: INGOT_FUSE,
        grain: 128,
        ..desc()
    };
    scene.job_with(c"emit", settings, move |view| {
        for _ in view.index..10.min(view.index + view.count as usize) {
            ok!(ingot_cmd_spawn(view.commands, &value(spark), 1, null_mut()));
        }
    });
    scene.job(c"move", scene.query(0, &terms), INGOT_FUSE, 2);
    scene.run(c"direct", 0, move |world| {
        ok!(ingot_spawn_many(world, &value(spark), 1, 3, null_mut()))
    });
    scene.start();
    scene
}

#[test]
fn spans_nest_and_add_up_under_every_pool() {
    for pool in PoolKind::ALL {
        let scene = busy_scene(pool);
        scene.frames(3);
        let spans = Span::all(&scene.trace());
        assert_eq!(named(&spans, "frame").count(), 3);
        assert_eq!(total(&spans, "frame", "sync_points"), 3);
        assert_eq!(total(&spans, "frame", "changes"), 3 * 13);
        assert_eq!(total(&spans, "direct", "changes"), 3 * 3);
        assert_eq!(total(&spans, "playback", "commands"), 3 * 10);
        assert_eq!(
            total(&spans, "stage: emit", "pieces"),
            named(&spans, "piece: emit").count() as u64
        );
        for (name, count) in [
            ("stage: emit", "rows"),
            ("piece: emit", "rows"),
            ("emit", "entities"),
            ("move", "entities"),
        ] {
            assert_eq!(total(&spans, name, count), 3 * 5000, "{name} under {pool:?}");
        }
        for span in &spans {
            let outer = span.parent.map(|outer| &*spans[outer].category);
            let expected: &[_] = match (&*span.category, &*span.track) {
                ("frame", _) | ("delay", _) => &[None],
                ("group", _) => &[Some("frame")],
                ("stage" | "sync" | "run", _) => &[Some("group")],
                ("piece" | "wait", "owner") => &[Some("stage")],
                ("piece", _) => &[None],
                ("system", _) => &[Some("piece")],
                ("playback", _) => &[Some("sync")],
                _ => &[],
            };
            assert!(expected.contains(&outer), "{span:?} is in {outer:?} under {pool:?}");
        }
    }
}

#[test]
fn each_system_of_a_fused_stage_has_its_own_time() {
    let scene = Scene::new(PoolKind::Absent);
    let (_, query) = scene.crowd(c"Position", 1000);
    scene.job(c"light", query, INGOT_FUSE, 100);
    scene.job(c"heavy", query, INGOT_FUSE, 700);
    scene.start();
    scene.frames(1);
    let (spans, report) = (Span::all(&scene.trace()), scene.report());
    assert_eq!(spans.iter().filter(|span| span.category == "stage").count(), 1);
    for (name, cost) in [("light", 100), ("heavy", 700)] {
        let time: u64 = named(&spans, name).map(|span| span.end - span.begin).sum();
        // Reading the clock takes a nanosecond.
        assert_eq!(time, 1000 * cost + named(&spans, name).count() as u64);
        assert_eq!(
            items(&report["systems"]).find(|system| system["name"] == name).unwrap()["time_ns"],
            time
        );
    }
}

#[test]
fn a_delay_lasts_from_the_start_of_a_job_to_a_helpers_first_piece() {
    let scene = Scene::new(PoolKind::Inline);
    let (_, query) = scene.crowd(c"Position", 5000);
    scene.start();
    let work = scene.work(1);
    ok!(ingot_each_parallel(&Scene::job_desc(c"blur", query, &work)));
    let spans = Span::all(&scene.trace());
    let (job, delay) =
        (named(&spans, "blur").next().unwrap(), named(&spans, "delay: blur").next().unwrap());
    let piece = named(&spans, "piece: blur").find(|piece| piece.track == delay.track).unwrap();
    assert_eq!((&*job.category, job.count("rows"), &*delay.track), ("job", 5000, "helper 1"));
    assert_eq!((delay.begin, delay.end), (job.begin + 1, piece.begin - 1));
}

#[test]
fn jobs_in_flight_together_and_their_users_spans_keep_to_tracks_of_their_own() {
    let body = |view: &ingot_view| {
        let mut span = ingot_span::default();
        ok!(ingot_view_span_begin(&mut span, view, c"mine".as_ptr()));
        call!(ingot_span_end(&mut span));
    };
    for pool in PoolKind::ALL {
        let scene = Scene::new(pool);
        let jobs = [c"left", c"right"]
            .map(|name| Scene::job_desc(name, scene.crowd(name, 20_000).1, &body));
        scene.start();
        jobs.iter().for_each(|job| ok!(ingot_each_async(job, null_mut())));
        ok!(ingot_sync(scene.world));
        let spans = Span::all(&scene.trace());
        let pieces = spans.iter().filter(|span| span.category == "piece").count();
        assert!(named(&spans, "mine").count() >= pieces);
        assert!(named(&spans, "mine").all(|span| spans[span.parent.unwrap()].category == "piece"));
        for (name, suffix) in [("piece: left", ""), ("piece: right", " of job slot 1")] {
            assert_eq!(total(&spans, name, "rows"), 20_000);
            for piece in named(&spans, name) {
                let helper =
                    piece.track.strip_prefix("helper ").and_then(|rest| rest.strip_suffix(suffix));
                let waited = piece.parent.is_some_and(|outer| spans[outer].category == "wait");
                assert!(
                    waited || helper.is_some_and(|number| number.parse::<u32>().is_ok()),
                    "{piece:?}"
                );
            }
        }
    }
}

#[test]
fn the_owners_spans_enclose_frames_and_lie_within_run_systems() {
    let scene = Scene::new(PoolKind::Absent);
    scene.run(c"think", 0, |world| {
        let (mut span, mut name) = (ingot_span::default(), *b"plan\0");
        ok!(ingot_span_begin(&mut span, world, name.as_ptr().cast()));
        std::hint::black_box(&mut name).fill(0);
        call!(ingot_span_end(&mut span));
        call!(ingot_span_end(&mut span));
    });
    scene.start();
    let mut span = ingot_span::default();
    ok!(ingot_span_begin(&mut span, scene.world, c"tick".as_ptr()));
    scene.frames(1);
    call!(ingot_span_end(&mut span));
    let spans = Span::all(&scene.trace());
    let own: Vec<_> =
        spans.iter().filter(|span| span.category == "user").map(|span| span.path(&spans)).collect();
    assert_eq!(own, ["tick", "tick/frame/ingot.update/think/plan"]);
}

#[test]
fn a_long_name_is_cut_between_characters() {
    let scene = Scene::new(PoolKind::Absent);
    scene.start();
    let (mut span, name) = (ingot_span::default(), format!("x{}\0", "🎯".repeat(100)));
    ok!(ingot_span_begin(&mut span, scene.world, name.as_ptr().cast()));
    call!(ingot_span_end(&mut span));
    assert_eq!(Span::all(&scene.trace())[0].name, name[..89]);
}

#[test]
fn counters_follow_each_frame() {
    let scene = busy_scene(PoolKind::Absent);
    scene.frames(2);
    let (stats, trace) = (scene.stats(), scene.trace());
    let counter = |name: &str| -> Vec<_> {
        let samples = items(&trace["traceEvents"])
            .filter(|event| event["ph"] == "C" && event["name"] == name);
        samples.map(|event| event["args"]["value"].as_u64().unwrap()).collect()
    };
    assert_eq!(counter("entities"), [5013, 5026]);
    assert_eq!(counter("chunks"), [21, 21]);
    assert_eq!((stats.chunks, counter("bytes")[1]), (21, scene.host.allocator.live_bytes() as u64));
    assert_eq!(trace["otherData"], json!({"dropped": 0, "origin_ns": Clock::ORIGIN.to_string()}));
}

#[test]
fn a_full_trace_keeps_to_its_bound_and_counts_what_it_drops() {
    let whole = busy_scene(PoolKind::Absent);
    whole.frames(4);
    for max_bytes in [1, 20_000] {
        let scene = busy_scene(PoolKind::Absent);
        ok!(ingot_trace_start(scene.world, &scene.trace_desc(max_bytes)));
        scene.frames(4);
        let (stats, trace) = (scene.stats(), scene.trace());
        assert!(stats.trace_bytes <= max_bytes as u64 && stats.trace_dropped > 0);
        assert_eq!(stats.trace_events + stats.trace_dropped, whole.stats().trace_events);
        assert_eq!(trace["otherData"]["dropped"], stats.trace_dropped);
        let of_phase = |phases: &'static str| {
            items(&trace["traceEvents"])
                .filter(move |event| phases.contains(event["ph"].as_str().unwrap()))
        };
        assert_eq!(of_phase("XC").count() as u64, stats.trace_events);
        assert_eq!(
            of_phase("i").next().unwrap()["name"],
            format!("{} events dropped", stats.trace_dropped)
        );
        assert_eq!(Span::all(&trace).is_empty(), max_bytes == 1);
    }
}

#[test]
fn tracing_changes_no_result_and_a_traced_frame_allocates_nothing() {
    let [traced, plain] = [PoolKind::Threads; 2].map(busy_scene);
    ok!(ingot_trace_stop(plain.world));
    traced.frames(5);
    plain.frames(5);
    assert_eq!(traced.host.checksum(), plain.host.checksum());

    let steady = Scene::new(PoolKind::Threads);
    steady.job(c"move", steady.crowd(c"Position", 5000).1, 0, 1);
    steady.frames(2);
    steady.start();
    let requests = steady.host.allocator.requests();
    steady.frames(5);
    steady.trace();
    assert_eq!(steady.host.allocator.requests(), requests);
}

#[test]
fn the_reports_timeline_is_the_last_frame_less_what_is_too_short_to_see() {
    let scene = busy_scene(PoolKind::Absent);
    scene.frames(3);
    let spans = Span::all(&scene.report()["timeline"]);
    assert_eq!(3 * spans.len(), Span::all(&scene.trace()).len());
    assert_eq!(
        spans
            .iter()
            .filter(|span| span.parent.is_none())
            .map(|span| &*span.name)
            .collect::<Vec<_>>(),
        ["frame"]
    );

    let scene = Scene::new(PoolKind::Absent);
    let settings =
        ingot_system_desc { query: scene.crowd(c"Position", 200_000).1, grain: 64, ..desc() };
    scene.job_with(c"quick", settings, |_| ());
    let clock = scene.clock;
    scene.run(c"slow", 0, move |_| clock.advance(1_000_000));
    scene.start();
    scene.frames(1);
    let timeline = &scene.report()["timeline"];
    let spans = Span::all(timeline);
    let names: BTreeSet<_> = spans.iter().map(|span| &*span.name).collect();
    assert_eq!(names, ["frame", "ingot.update", "slow", "stage: quick"].into());
    assert_eq!(timeline["otherData"]["dropped"], Span::all(&scene.trace()).len() - spans.len());
}
