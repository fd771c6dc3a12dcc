//! The program behind `cargo xtask bench`: picks rows, builds their contestants, measures, reports.

mod counters;
mod machine;
mod measure;
mod options;
mod page;
mod plan;
mod plots;
mod programs;
mod sections;
mod tables;

use std::collections::HashMap;
use std::process::ExitCode;
use std::time::Instant;

use xtask::Result;

use counters::Counter;
use measure::Bench;
use options::{Action, Options, USAGE};
use plan::{Mode, Row, Run, Section};
use programs::Programs;

fn main() -> ExitCode {
    let result = Options::parse(std::env::args().skip(1)).and_then(|options| run(&options));
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(options: &Options) -> Result {
    let mut sections = options.select(sections::all())?;
    match options.action {
        Action::Help => println!("{USAGE}"),
        Action::List => rows(&sections).for_each(|row| list(row, !options.rows.is_empty())),
        Action::Measure | Action::Write | Action::Check => {
            let mut bench = prepare(&mut sections, options.action)?;
            measure(&mut bench, &sections, options.action)?;
        }
    }
    Ok(())
}

fn rows(sections: &[Section]) -> impl Iterator<Item = &Row> {
    sections.iter().flat_map(|section| &section.rows)
}

fn list(row: &Row, with_commands: bool) {
    let first = &row.lines[0];
    println!("{:<32}{} [{}]", row.name, first.title, first.unit);
    for run in row.runs().into_iter().filter(|run| with_commands && run.mode != Mode::Counted) {
        println!("    target/bench/{run}");
    }
}

/// Builds the programs, and drops the figures that this machine cannot give.
fn prepare(sections: &mut [Section], action: Action) -> Result<Bench> {
    if !cfg!(all(target_os = "linux", target_env = "gnu")) {
        return Err(
            "the benchmarks need Linux with glibc, to pin cores and to weigh the heap".into()
        );
    }
    if action == Action::Write {
        page::check_markers(sections)?;
    }
    let only_checks = action == Action::Check;
    let runs = || rows(sections).flat_map(Row::runs);
    eprintln!("Building the contestants; the peers take a few minutes the first time.");
    let programs = Programs::build(&runs().map(|run| run.program).collect(), !only_checks)?;
    let counts_misses = !only_checks && runs().any(|run| run.mode == Mode::Counted);
    let counter = counts_misses.then(Counter::find).flatten();

    let missing = programs.missing.iter();
    let mut lacks: Vec<_> = missing
        .map(|(peer, advice)| format!("{} is not installed: {advice}", peer.label()))
        .collect();
    match counter {
        Some(counter) => eprintln!("{}", counter.description()),
        None if counts_misses => lacks.push("Nothing counts cache misses: install valgrind".into()),
        None => {}
    }
    if action != Action::Measure && !lacks.is_empty() {
        return Err(lacks.join("\n").into());
    }
    lacks.iter().for_each(|lack| eprintln!("{lack}"));

    let can_run = |run: &Run| {
        !programs.missing.contains_key(&run.program)
            && (run.mode != Mode::Counted || counter.is_some())
    };
    sections
        .iter_mut()
        .flat_map(|section| &mut section.rows)
        .for_each(|row| row.keep_runs(can_run));
    Ok(Bench { programs, counter, only_checks, made_alone: HashMap::new() })
}

/// A row that fails does not stop the others. A missed target is reported, and is no failure.
fn measure(bench: &mut Bench, sections: &[Section], action: Action) -> Result {
    let (started, total) = (Instant::now(), rows(sections).count());
    let (mut done, mut met, mut missed, mut failed) = (0, 0, Vec::new(), Vec::new());
    for section in sections {
        let (mut lines, failed_before) = (Vec::new(), failed.len());
        for row in &section.rows {
            done += 1;
            println!("[{done}/{total}, {} s] {}", started.elapsed().as_secs(), row.name);
            match bench.measure(row) {
                Err(error) => {
                    println!("  FAILED: {error}");
                    failed.push(&*row.name);
                }
                Ok(_) if action == Action::Check => {}
                Ok(measured) => {
                    measured.iter().for_each(|line| print!("{}", line.for_terminal(section.style)));
                    for is_met in measured.iter().flat_map(|line| line.verdicts()) {
                        if is_met { met += 1 } else { missed.push(&*row.name) }
                    }
                    lines.extend(measured);
                }
            }
        }
        if action == Action::Write && failed.len() == failed_before {
            page::write(section, &lines, bench)?;
        }
    }
    if met + missed.len() > 0 {
        println!("\n{met} of {} targets met.", met + missed.len());
    }
    if !missed.is_empty() {
        missed.dedup();
        println!("Missed: {}", missed.join(" "));
    }
    if !failed.is_empty() {
        return Err(format!("these rows failed: {}", failed.join(" ")).into());
    }
    println!("All checksums agree. {} s.", started.elapsed().as_secs());
    Ok(())
}
