//! Tracing, statistics and reports.

use crate::support::*;
use ingot_ecs::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

fn tick() -> u64 {
    static NOW: AtomicU64 = AtomicU64::new(0);
    NOW.fetch_add(1, SeqCst)
}

/// One system, with a span of its own for each chunk.
fn moving(entities: i32) -> Result<World> {
    let mut world = world();
    world.spawn_many((0..entities).map(|at| (Position(0), Speed(at), Team("red"))))?;
    let query = Query::<(&mut Position, Tracer)>::new(&mut world)?;
    world.add_system(System::each_chunk("move", &query, |(positions, tracer)| {
        tracer.span(c"inner", || positions.iter_mut().for_each(|position| position.0 += 1));
    }))?;
    Ok(world)
}

#[test]
fn a_recording_has_the_spans_of_systems_and_of_users() -> Result {
    let mut world = moving(1280)?;
    world.set_dispatch(Threads::default())?;
    world.start_trace(Trace::record(tick).max_bytes(1 << 20))?;
    world.span(c"outer", |world| world.update(0.0))?;
    world.stop_trace()?;
    let (trace, report) = (world.trace_json()?, world.report_json()?);
    let count = |name: &str| trace.matches(&format!(r#""name":"{name}""#)).count();
    assert_eq!([count("outer"), count("move"), count("inner")], [1, 10, 10]);
    assert!(
        report.contains(r#""name":"move","kind":"job""#) && world.report_html()?.contains(&report)
    );
    assert_eq!(world.stats().bytes.trace, 1 << 20);
    world.clear_trace()?;
    assert_eq!((world.stats().bytes.trace, world.stats().trace_events), (0, 0));
    Ok(())
}

#[test]
fn forwarded_spans_end_even_on_a_panic() -> Result {
    static LOG: Mutex<String> = Mutex::new(String::new());
    let begin = |name: &std::ffi::CStr| {
        *LOG.lock().unwrap() += &format!("({}", name.to_string_lossy());
        name.count_bytes() as u64
    };
    let mut world = moving(1)?;
    let query = Query::<(&Position, Tracer)>::new(&mut world)?;
    world
        .start_trace(Trace::forward(begin, |token| *LOG.lock().unwrap() += &format!("{token})")))?;
    let fail = |world: &mut World| {
        query.read(world, |(_, tracer)| tracer.span(c"in", || panic!("on purpose")))
    };
    assert!(catch_unwind(AssertUnwindSafe(|| world.span(c"out", fail))).is_err());
    assert_eq!(*LOG.lock().unwrap(), "(out(in2)3)");
    assert_eq!(world.span(c"open", World::stop_trace).unwrap_err().status(), Status::Busy);
    world.stop_trace()
}

#[test]
fn a_world_may_be_replaced_within_its_own_span() -> Result {
    let mut world = moving(1)?;
    world.start_trace(Trace::record(tick))?;
    world.span(c"load", |world| *world = World::new());
    world.start_trace(Trace::record(tick))
}

#[test]
fn statistics_describe_archetypes_components_and_systems() -> Result {
    let (mut world, mut seen) = (moving(256)?, Vec::new());
    world.spawn(Team("blue"))?;
    world.start_trace(Trace::record(tick))?;
    world.update(0.0)?;
    world.archetype_stats(|stats| {
        let names: Vec<_> = stats.columns.iter().map(ColumnStats::name).collect();
        seen.push(format!("{names:?} {} in {}", stats.entities, stats.chunks));
    })?;
    // The order of archetypes follows from a hash.
    seen.sort();
    world.component_stats(|stats| {
        seen.extend(
            stats.values.iter().map(|value| format!("{:?} {}", stats.name, value.entities)),
        );
    })?;
    world.system_stats(|stats| {
        if stats.kind == SystemKind::Job {
            seen.push(format!("{:?} {} {:?}", stats.name, stats.entities, stats.stage_end));
        }
    })?;
    let expected = [
        r#"["Position", "Speed", "Team"] 256 in 2"#,
        r#"["Team"] 1 in 1"#,
        r#""Team" 256"#,
        r#""Team" 1"#,
        r#""move" 256 Some(Group)"#,
    ];
    assert_eq!(seen, expected);
    Ok(())
}
