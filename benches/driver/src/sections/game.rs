//! The rows about a game's frame: many small systems, and the single calls that they lead to.

use super::contests::speed_up;
use super::studies::serial_share;
use super::{MILLION, USUAL};
use crate::plan::Program::{self, Bevy, Entt, Flat, Flecs, Hecs, IngotCpp};
use crate::plan::{Figure, Mode, Report, Row, Run, SPEED_UP, line, row, scene, short};

/// `GAME_SYSTEMS` in `harness/game.h`.
const SYSTEMS: f64 = 200.0;

pub fn rows() -> Vec<Row> {
    let mut rows = Vec::from([100, 1000, 10_000].map(one_system));
    rows.push(idle_system());
    rows.extend([1000, 10_000, USUAL].map(with_a_pool));
    rows.push(fused());
    rows.extend([1000, USUAL].map(lookup));
    rows.extend([cpp_get(), instantiate()]);
    rows.extend(turns());
    rows.extend([archetypes(), capture(), capture_vectors(), serial()]);
    rows
}

fn for_each_system(report: &Report) -> f64 {
    report.get("time") / SYSTEMS
}

fn micros(report: &Report) -> f64 {
    report.get("time") / 1e3
}

fn time(report: &Report) -> f64 {
    report.each("time")
}

fn of_peers<const N: usize>(
    run: &Run,
    peers: [Program; N],
    value: fn(&Report) -> f64,
) -> [Figure; N] {
    peers.map(|peer| run.on(peer).figure(value))
}

fn one_system(count: usize) -> Row {
    let run = scene("game", count);
    let by_each = run.with("each", 1).figure(for_each_system).named("`ingot_each`").at_most(1.2);
    let [flecs, entt, hecs, bevy] = of_peers(&run, Program::PEERS, for_each_system);
    let flecs = if count <= 1000 { flecs.at_most(0.7) } else { flecs };
    let figures = [run.figure(for_each_system), by_each, flecs, entt, hecs, bevy];
    let title = format!("One system, in a world of {}", short(count));
    row(format!("system-{}", short(count)), [line(title, "ns", figures)])
}

fn idle_system() -> Row {
    let busy = scene("game", 100);
    let run = Run { work: "idle", ..busy.with("idle", 1) };
    // Version 0.1 took 0.52 of this, and the target is a quarter of that.
    let reference = busy.on(Flecs).figure(for_each_system).named("a flecs system that matches");
    let figures = [run.figure(for_each_system), reference.at_most(0.13)];
    let figures = figures.into_iter().chain(of_peers(&run, Program::PEERS, for_each_system));
    row("idle", [line("A system that matches nothing", "ns", figures)])
}

fn with_a_pool(count: usize) -> Row {
    let run = scene("game", count);
    let on = |run: &Run, threads| run.with("threads", threads).figure(micros);
    let figures = [
        on(&run, 2),
        on(&run, 1).named("one thread").at_most(1.1),
        on(&run.on(Flecs), 2),
        on(&run.on(Flecs), 1).named("flecs on one thread"),
    ];
    let title = format!("The frame with a pool of 2 threads, {}", short(count));
    row(format!("pool-{}", short(count)), [line(title, "µs", figures)])
}

fn fused() -> Row {
    let run = scene("game", USUAL);
    let fused = run.with("fuse", 1);
    let parallel = [speed_up(&fused).at_least(1.4), speed_up(&run.on(Flecs))];
    let serial = [speed_up(&fused.with("serial", 1)).at_least(1.4)];
    let lines = [
        line("Speed-up of the fused frame on 2 threads", SPEED_UP, parallel),
        line("The same where every system is `INGOT_SERIAL`", SPEED_UP, serial),
    ];
    row("fused", lines)
}

fn lookup(count: usize) -> Row {
    let get = scene("get", count);
    let run = Run { work: get.work, ..scene("lookup", count) };
    let entt = get.on(Entt).with("checked", 1).figure(time);
    let figures = [run.figure(time), entt.clone().at_most(1.1)];
    let figures = figures.into_iter().chain(of_peers(&get, [Flecs, Hecs, Bevy], time));
    let size = short(count);
    let inlined = |title: &str, run: Run| {
        line(format!("{title}, {size}"), "ns", [run.figure(time), entt.clone().at_most(1.1)])
    };
    let lines = [
        inlined("`ingot_table_get`", run.with("table", 1)),
        inlined("`lookup<const T>` in C++", get.on(IngotCpp).with("lookup", 1)),
        line(format!("`ingot_lookup`, shuffled, {size}"), "ns", figures),
        line(
            format!("`ingot_lookup_mut`, {size}"),
            "ns",
            [run.with("write", 1).figure(time), entt],
        ),
    ];
    row(format!("lookup-{size}"), lines)
}

fn cpp_get() -> Row {
    let lines = [1000, USUAL].map(|count| {
        let run = scene("get", count);
        let in_c = run.figure(time).named("`ingot_get`").at_most(1.1);
        let title = format!("`get<T>` in C++, shuffled, {}", short(count));
        line(title, "ns", [run.on(IngotCpp).figure(time), in_c])
    });
    row("cpp-get", lines)
}

fn instantiate() -> Row {
    let run = scene("instantiate", USUAL);
    let figures = [
        run.figure(time),
        run.with("spawn", 1).figure(time).named("a spawn").at_most(1.5),
        run.on(Flecs).with("clone", 1).figure(time).named("flecs' clone"),
    ];
    let figures = figures.into_iter().chain(of_peers(&run, Program::PEERS, time));
    row("instantiate", [line("Instantiate one entity", "ns", figures)])
}

fn turns() -> [Row; 2] {
    let of = |name: &'static str, title: &str, value: fn(&Report) -> f64| {
        let run = scene(name, USUAL);
        let one_kind = run.with("kinds", 1).figure(value).named("one kind").at_most(1.1);
        let figures = [run.figure(value), one_kind];
        let figures = figures.into_iter().chain(of_peers(&run, Program::PEERS, value));
        row(name.replace('_', "-"), [line(title, "ns", figures)])
    };
    [
        of("spawn_turns", "Spawn one, four kinds taking turns", time),
        of("add_turns", "Add or remove one, four kinds taking turns", |report| time(report) / 2.0),
    ]
}

/// `sweep/archetypes-4096` spawns into the same archetypes in turns.
fn archetypes() -> Row {
    let run = scene("sweep", USUAL).with("archetypes", 4096).with("together", USUAL / 4096);
    let [flecs, entt, hecs, bevy] = of_peers(&run, Program::PEERS, time);
    let figures = [run.figure(time), flecs.at_most(1.0), entt, hecs, bevy];
    row("archetypes", [line("Sweep 4096 archetypes, filled one after another", "ns", figures)])
}

fn capture() -> Row {
    let run = scene("capture_churn", USUAL);
    // Version 0.1 took 0.9 of this, and the target is half of that.
    let memcpy = run.on(Flat).figure(micros).named("memcpy of all").at_most(0.45);
    row("capture", [line("Capture after 100 were replaced", "µs", [run.figure(micros), memcpy])])
}

fn capture_vectors() -> Row {
    let run = scene("capture_allocations", 10_000).on(IngotCpp).mode(Mode::Alone(3));
    let count = run.figure(|report| report.get("allocations")).at_most(0.0);
    let title = "Capture 10k components with a `std::vector`, all written";
    row("vectors", [line(title, "allocations", [count])])
}

fn serial() -> Row {
    let run = scene("frame", MILLION).with("lifetime", 100);
    let share = run.figure(|report| 100.0 * serial_share(report)).at_most(12.0);
    row("serial", [line("The serial share of a frame that replaces 1% of 1M", "%", [share])])
}
