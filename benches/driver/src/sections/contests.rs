//! The rows that set Ingot beside flat arrays and other libraries, with its targets.

use std::path::PathBuf;

use xtask::cc::Toolchain;
use xtask::{Result, size};

use super::{MILLION, SIZES, USUAL};
use crate::plan::Program::{self, Bevy, Entt, Flat, Flecs, Hecs, IngotCpp};
use crate::plan::{Figure, Line, Mode, Report, Row, Run, SPEED_UP, line, row, scene, short};

const ALL: &[Program] = &Program::PEERS;

/// The same figure for Ingot and for each of the others, and for the target's reference first.
fn contest(
    title: impl Into<String>,
    run: &Run,
    value: impl Fn(&Report) -> f64 + Copy + 'static,
    (reference, bound): (Program, f64),
    others: &[Program],
) -> Line {
    let others = others.iter().filter(|&&program| program != reference);
    let first = [run.figure(value), run.on(reference).figure(value).at_most(bound)];
    line(title, "ns", first.into_iter().chain(others.map(|&program| run.on(program).figure(value))))
}

fn time(report: &Report) -> f64 {
    report.each("time")
}

/// For a scene that makes two calls for each entity.
fn time_of_two(report: &Report) -> f64 {
    time(report) / 2.0
}

pub fn sweeps() -> Vec<Row> {
    let mut rows = Vec::new();
    for (cold, prefix, suffix) in [(0, "", ""), (1, "cold-", ", Transform and Health beside")] {
        for count in SIZES {
            // A sweep allocates nothing, and keeping what growing arrays free would take gigabytes.
            let (plain, size) = (scene("sweep", count).with("warm", 0), short(count));
            let run = plain.with("cold", cold);
            let first = [run.figure(time), plain.on(Flat).figure(time).at_most(1.1)];
            // EnTT's handles have 20 bits for the entity.
            let peers = ALL.iter().filter(|&&peer| peer != Entt || count <= MILLION);
            let figures = first.into_iter().chain(peers.map(|&peer| run.on(peer).figure(time)));
            let sweep = line(format!("Sweep {size}{suffix}"), "ns", figures);
            rows.push(row(format!("{prefix}{size}"), [sweep]));
        }
    }
    for count in [USUAL, MILLION] {
        let (plain, size) = (scene("sweep", count), short(count));
        let lambdas = [(0, "by value"), (1, "by reference")].map(|(reference, capture)| {
            let run = plain.on(IngotCpp).with("reference", reference);
            let figures = [run.figure(time), plain.on(Flat).figure(time).at_most(1.1)];
            line(format!("Sweep {size} with a C++ lambda that captures {capture}"), "ns", figures)
        });
        rows.push(row(format!("cpp-{size}"), lambdas));
    }
    for archetypes in [256, 4096] {
        let run = scene("sweep", USUAL).with("archetypes", archetypes);
        let sweep =
            contest(format!("Sweep {archetypes} archetypes"), &run, time, (Flecs, 1.0), ALL);
        rows.push(row(format!("archetypes-{archetypes}"), [sweep]));
    }
    let title = "Sweep one shared value of 100";
    rows.push(row("shared", [contest(title, &scene("shared", USUAL), time, (Flecs, 1.0), &[])]));
    rows
}

pub fn masked_sweeps() -> Vec<Row> {
    let rows = [50, 99].map(|disabled| {
        let run = scene("masked", USUAL).with("disabled", disabled);
        let [flecs, entt] = [Flecs, Entt].map(|peer| run.on(peer).figure(time));
        let one_kernel = line(
            format!("{disabled}% disabled, one kernel for all"),
            "ns",
            [run.with("runs", 1).figure(time), flecs.clone().at_most(1.0), entt.clone()],
        );
        let bit_loop = run.on(Flat).figure(time).named("a bit loop");
        let bit_loop = if disabled == 50 { bit_loop.at_most(1.15) } else { bit_loop };
        let own_kernel = line(
            format!("{disabled}% disabled, Ingot with a kernel of its own that walks the mask"),
            "ns",
            [run.figure(time), flecs.at_most(0.15), entt, bit_loop],
        );
        row(disabled.to_string(), [one_kernel, own_kernel])
    });
    rows.into()
}

pub fn systems() -> Vec<Row> {
    let run = scene("systems", MILLION);
    let mut fused = contest("Six fused systems, 1M", &run, time, (Flat, 0.7), &[Flecs]);
    fused.figures.push(run.with("fuse", 0).figure(time).named("Ingot unfused"));

    let by_hand = run.on(Flat).with("fuse", 1).figure(time).named("by hand");
    let limit = line(
        "The same fused by hand over flat arrays, without Ingot",
        "ns",
        [by_hand, run.on(Flat).figure(time)],
    );

    let run = scene("sync_points", 100);
    let figures = [run.with("apart", 1).figure(time), run.figure(time).named("no sync point")];
    let sync = line("A system over one entity, and an empty sync point", "ns", figures);
    vec![row("fused", [fused, limit]), row("sync-point", [sync])]
}

pub fn gets() -> Vec<Row> {
    let one = contest("Get, shuffled", &scene("get", USUAL), time, (Flecs, 0.85), ALL);
    let run = scene("get", MILLION);
    let mut many = contest("Get many, shuffled, 1M", &run, time, (Flecs, 0.35), ALL);
    many.figures[0] = run.with("many", 1).figure(time);
    many.figures.push(run.figure(time).named("Ingot one by one"));
    vec![row("one", [one]), row("many", [many])]
}

pub fn changes() -> Vec<Row> {
    let of = |name: &'static str, title, value: fn(&Report) -> f64, target, others| {
        row(name.replace('_', "-"), [contest(title, &scene(name, USUAL), value, target, others)])
    };
    let (add, remove) = (|r: &Report| r.each("add"), |r: &Report| r.each("remove"));
    let tag = scene("tag_query", USUAL);
    let tag_lines = [
        contest("Add a tag by query", &tag, add, (Entt, 0.01), &[Flecs]),
        contest("Remove a tag by query", &tag, remove, (Entt, 0.1), &[Flecs]),
    ];
    let half = scene("add_half", USUAL);
    let for_each_match = |report: &Report| report.get("add") / report.get("matches");
    let single = half.with("single", 1).figure(for_each_match).named("Ingot one by one");
    let half_figures = [half.figure(for_each_match), single.at_most(0.5)];
    vec![
        of("spawn", "Spawn one", time, (Flecs, 0.85), ALL),
        of("spawn_many", "Spawn many, a value each", time, (Flecs, 1.0), ALL),
        of("destroy", "Destroy one, shuffled", time, (Hecs, 0.9), ALL),
        of("destroy_query", "Destroy by query", time, (Flecs, 0.25), ALL),
        of("add_remove", "Add or remove one", time_of_two, (Flecs, 0.6), ALL),
        row("tag-query", tag_lines),
        of("add_query", "Add Health by query", add, (Entt, 0.2), &[Flecs]),
        row("add-half", [line("Add Health where a random half matches", "ns", half_figures)]),
        of("toggle", "Toggle one", time_of_two, (Entt, 0.9), &[Flecs]),
        of("deferred_spawn", "Record and play a spawn", time, (Flecs, 0.3), &[Hecs, Bevy]),
        of("deferred_add", "Record and play an add", time, (Flecs, 0.6), &[Hecs, Bevy]),
        of("deferred_destroy", "Record and play a destroy", time, (Flecs, 0.8), &[Hecs, Bevy]),
    ]
}

pub fn ways() -> Vec<Row> {
    let run = |name| scene(name, USUAL);
    let ways = |title, figures: [Figure; 3], toggles: bool| {
        let labels = ["At once", "Deferred", "In bulk, or by query"];
        let figures = figures.into_iter().zip(labels).map(|(figure, label)| figure.named(label));
        let toggle = toggles.then(|| run("toggle").figure(time_of_two).named("Toggled instead"));
        line(title, "ns for each entity", figures.chain(toggle))
    };
    let whole = |runs: [Run; 3]| runs.map(|run| run.figure(time));
    let half = |lap, deferred| {
        [run("add_remove").each(lap), run(deferred).figure(time), run("add_query").each(lap)]
    };
    let spawn = [run("spawn"), run("deferred_spawn"), run("spawn_many")];
    let destroy =
        [run("destroy").with("shuffled", 0), run("deferred_destroy"), run("destroy_query")];
    let add = ways("Add Health", half("add", "deferred_add"), true);
    let remove = ways("Remove Health", half("remove", "deferred_remove"), true);
    vec![
        row("add-remove", [add, remove]),
        row("spawn", [ways("Spawn", whole(spawn), false)]),
        row("destroy", [ways("Destroy", whole(destroy), false)]),
    ]
}

pub fn listeners() -> Vec<Row> {
    let of = |name: &'static str, title: &str, value: fn(&Report) -> f64| {
        let run = scene(name, USUAL);
        let figures =
            [run.with("listener", 1).figure(value), run.figure(value).named("no listener")];
        row(name.replace('_', "-"), [line(title, "ns", figures)])
    };
    vec![
        of("spawn", "Spawn one", time),
        of("destroy", "Destroy one, shuffled", time),
        of("add_remove", "Add or remove one", time_of_two),
    ]
}

/// The time on one thread over that on two.
pub fn speed_up(run: &Run) -> Figure {
    let runs = vec![run.with("threads", 1), run.with("threads", 2)];
    Figure::new(run.program.label(), runs, |reports| time(reports[0]) / time(reports[1]))
}

pub fn threads() -> Vec<Row> {
    let of = |kernel, count, bound: Option<f64>| {
        let run = scene("parallel", count).with("heavy", usize::from(kernel == "heavy"));
        let ingot = bound.into_iter().fold(speed_up(&run), Figure::at_least);
        let figures =
            [ingot, speed_up(&run.on(Flecs)), speed_up(&run.on(Flat)).named("raw threads")];
        let title = format!("Speed-up on 2 threads, {kernel} kernel, {}", short(count));
        row(format!("{kernel}-{}", short(count)), [line(title, SPEED_UP, figures)])
    };
    let heavy = [10_000, USUAL, MILLION].map(|count| of("heavy", count, Some(1.8)));
    let light = [(10_000, Some(0.8)), (USUAL, Some(1.4)), (MILLION, None)];
    heavy.into_iter().chain(light.map(|(count, bound)| of("light", count, bound))).collect()
}

pub fn snapshots() -> Vec<Row> {
    let run = scene("snapshot", MILLION);
    let memcpy = || run.on(Flat).each("first").named("memcpy");
    let first = || run.each("first").named("the first capture").at_most(0.25);
    let of = |title: &str, lap, other| line(title, "ns", [run.each(lap), other]);
    let lines = [
        of("First capture, 1M", "first", memcpy().at_most(1.5)),
        of("Capture after one column in eight was written", "again", first()),
        of("Restore after one column in eight was written", "restore", first()),
        of("Restore after all columns were written", "restore_all", memcpy()),
        of("Checksum, of types with no padding", "checksum", memcpy().at_most(1.2)),
    ];
    vec![row("1M", lines)]
}

pub fn memory() -> Vec<Row> {
    let weighed = |name, count| scene(name, count).with("warm", 0).mode(Mode::Alone(1));
    let of = |title: &str, unit, run: Run, value: fn(&Report) -> f64, bound, peers: &[Program]| {
        let peers = peers.iter().map(|&peer| run.on(peer).figure(value));
        line(title, unit, [run.figure(value).at_most(bound)].into_iter().chain(peers))
    };
    let (each, kib) = (|r: &Report| r.each("bytes"), |r: &Report| r.get("bytes") / 1024.0);
    let resident = "Resident for each entity, Position and Velocity, 1M";
    let values = "A world of 500 entities with 500 shared values";
    vec![
        row("entity", [of(resident, "bytes", weighed("resident", MILLION), each, 42.0, ALL)]),
        row("empty", [of("An empty world", "KiB", weighed("empty", 1), kib, 16.0, ALL)]),
        row("shared", [of(values, "KiB", weighed("own_values", 500), kib, 512.0, &[])]),
    ]
}

pub fn builds() -> Vec<Row> {
    let sized = |title: &str, limit: usize, file: fn(Toolchain) -> Result<PathBuf>| {
        let bytes = move || size::code_and_data(&file(Toolchain::from_env()?)?);
        let kib = move |_: &[&Report]| bytes().map_or(f64::NAN, |bytes| bytes as f64 / 1024.0);
        line(title, "KiB", [Figure::new("Ingot", Vec::new(), kib).at_most(limit as f64 / 1024.0)])
    };
    let library =
        sized("The library's code and data", size::LIBRARY_LIMIT, |cc| Ok(cc.dist.archive));
    let title = "Those of `minimal.c`, linked with `--gc-sections`";
    let minimal = sized(title, size::MINIMAL_LIMIT, |cc| size::link_minimal(&cc));

    // Version 0.1 took 0.37 of flecs' time, and the header may grow to half as much again.
    let (run, ms) = (scene("compile", 1), |report: &Report| report.get("time") / 1e6);
    let figures = [run.on(IngotCpp).figure(ms), run.on(Flecs).figure(ms).at_most(0.55)];
    vec![
        row("size", [library, minimal]),
        row("compile", [line("Compiling `minimal.cpp`", "ms", figures)]),
    ]
}
