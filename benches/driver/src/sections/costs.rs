//! The rows that show whether a call costs what its own work does, whatever else the world holds.

use super::MILLION;
use crate::plan::{Figure, Row, Run, line, row, scene};

/// What a run reports under a name, in units of `ns` nanoseconds.
fn time(run: &Run, name: &'static str, ns: f64) -> Figure {
    run.figure(move |report| report.get(name) / ns)
}

pub fn rows() -> Vec<Row> {
    let history = [churn(), emptied(), snapshots(), draw_loop()];
    history.into_iter().chain(worst_spawns()).chain([refusal(), recording()]).collect()
}

fn churn() -> Row {
    let run = scene("tag_churn", 1000);
    let early = time(&run, "early", 1e3).named("frame 600").at_most(2.0);
    row("churn", [line("Frame 21,600 of tag churn", "µs", [time(&run, "late", 1e3), early])])
}

fn emptied() -> Row {
    let beside = |emptied| time(&scene("each_of_few", 16).with("emptied", emptied), "each", 1.0);
    let figures = [beside(1000), beside(0).named("without them").at_most(1.2)];
    row("emptied", [line("16 entities beside 1,000 emptied archetypes", "ns", figures)])
}

fn snapshots() -> Row {
    let run = scene("snapshot_one_write", MILLION);
    let of = |title: &str, lap| {
        let with = |values| time(&run.with("values", values), lap, 1e3);
        let figures = [with(100_000), with(1).named("one value").at_most(10.0)];
        line(format!("{title} after one write, 100k shared values"), "µs", figures)
    };
    row("snapshot", [of("Capture", "capture"), of("Restore", "restore")])
}

fn draw_loop() -> Row {
    let run = scene("draw_loop", 20_000);
    let sweep = time(&run, "sweep", 1e3).named("one sweep").at_most(20.0);
    row("draw", [line("Draw loop over 1,000 materials", "µs", [time(&run, "loop", 1e3), sweep])])
}

/// Each count is just past a size at which a table or a chunk that doubled would grow.
fn worst_spawns() -> [Row; 3] {
    let of = |name, title: &str, run: Run, bound| {
        let worst = time(&run.with("warm", 0), "worst", 1e6).at_most(bound);
        row(format!("spawn-{name}"), [line(format!("Worst spawn {title}"), "ms", [worst])])
    };
    [
        of("large", "of 2,100 with a 64 KiB component", scene("worst_large", 2100), 5.0),
        of("values", "of 530k with a shared value each", scene("worst_value", 530_000), 5.0),
        of("entities", "of 4.2M", scene("worst_entity", 4_200_000), 2.9),
    ]
}

fn refusal() -> Row {
    let refusal = time(&scene("refused_spawn", 1), "time", 1e6).at_most(1.0);
    row("refusal", [line("Refusing a spawn of 65,535 components", "ms", [refusal])])
}

fn recording() -> Row {
    let on =
        |threads| time(&scene("record_blocked", 200_000).with("threads", threads), "time", 1e6);
    let figures = [on(8), on(1).named("one thread").at_most(2.0)];
    row("record", [line("Recording on 8 threads, with an allocator that blocks", "ms", figures)])
}
