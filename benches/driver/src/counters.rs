//! Counts cache misses: with the processor's counters where there are any, else in a simulation.

use std::fs;
use std::process::Command;

use xtask::{Result, process};

use crate::machine::cache_kib;
use crate::measure::Outcome;
use crate::plan::Run;
use crate::programs::Programs;

const PERF: &str = "perf stat -x, -e L1-dcache-load-misses,cache-misses";
/// Callgrind has cachegrind's simulator, and lets the harness keep it to the timed part.
const CALLGRIND: &str =
    "valgrind --tool=callgrind --cache-sim=yes --instr-atstart=no --collect-atstart=no";

#[derive(Clone, Copy)]
pub enum Counter {
    Hardware,
    Simulated,
}

impl Counter {
    pub fn find() -> Option<Self> {
        let perf = process::command(&words(PERF)).arg("true").output();
        if perf.is_ok_and(|output| perf_misses(&String::from_utf8_lossy(&output.stderr)).is_some())
        {
            return Some(Self::Hardware);
        }
        process::output(Command::new("valgrind").arg("--version")).ok().map(|_| Self::Simulated)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Hardware => "Misses are from the processor's counters, through `perf stat`.",
            Self::Simulated => {
                "This machine has no hardware counters: misses are from cachegrind's simulator \
                 (run by callgrind), which has no prefetcher."
            }
        }
    }

    /// A simulation does not mind other work, so those run side by side.
    pub fn count(self, programs: &Programs, runs: &[&Run]) -> Result<Vec<Outcome>> {
        match self {
            Self::Hardware => runs.iter().map(|run| with_perf(programs, run)).collect(),
            Self::Simulated => std::thread::scope(|scope| {
                let start =
                    |(number, &run)| scope.spawn(move || with_callgrind(programs, run, number));
                let threads: Vec<_> = runs.iter().enumerate().map(start).collect();
                threads
                    .into_iter()
                    .map(|thread| thread.join().expect("counting does not panic"))
                    .collect()
            }),
        }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// Runs the scene under a tool, whose `option` names the file that it writes. Returns that too.
fn watch(
    programs: &Programs,
    run: &Run,
    tool: &str,
    option: &str,
    number: usize,
) -> Result<(Outcome, String)> {
    let file = programs.path(run.program).with_extension(format!("misses-{number}"));
    let tool = [words(tool), vec![format!("{option}={}", file.display())]].concat();
    let output = process::output(&mut programs.command(&tool, run))?;
    Ok((Outcome::parse(&output, run.count)?, fs::read_to_string(file)?))
}

fn with_misses(mut outcome: Outcome, misses: [f64; 2]) -> Outcome {
    outcome.reports[0].values = ["l1", "last"].map(String::from).into_iter().zip(misses).collect();
    outcome
}

/// The difference between a long run and a short one leaves out the setting up.
fn with_perf(programs: &Programs, run: &Run) -> Result<Outcome> {
    let count = |rounds| -> Result<_> {
        let (outcome, text) = watch(programs, &run.with("rounds", rounds), PERF, "--output", 0)?;
        Ok((outcome, perf_misses(&text).ok_or("perf counted no misses")?))
    };
    let more = (20_000_000 / run.count).max(4);
    let ((_, short), (outcome, long)) = (count(1)?, count(1 + more)?);
    Ok(with_misses(
        outcome,
        [0, 1].map(|level| (long[level] - short[level]).max(0.0) / more as f64),
    ))
}

fn with_callgrind(programs: &Programs, run: &Run, number: usize) -> Result<Outcome> {
    // The first of two rounds only warms the cache, in which the largest scenes cannot stay.
    let run = run.with("rounds", if run.count > 4_000_000 { 1 } else { 2 });
    // In a virtual machine valgrind's own guess can be the cache of all the host's cores. It needs
    // a power of two.
    let kib = cache_kib(3).or(cache_kib(2)).ok_or("the kernel does not tell the cache's size")?;
    let tool = format!("{CALLGRIND} --LL={},16,64", 1024u64 << kib.ilog2());
    let (outcome, profile) = watch(programs, &run, &tool, "--callgrind-out-file", number)?;
    let misses = callgrind_misses(&profile).ok_or(
        "callgrind counted nothing: install its headers, then remove target/bench/objects",
    )?;
    Ok(with_misses(outcome, misses))
}

/// From perf's CSV, in which each event's line begins with its count.
fn perf_misses(csv: &str) -> Option<[f64; 2]> {
    let count = |event: &str| {
        let line = csv.lines().find(|line| line.contains(&format!(",{event}")))?;
        line.split(',').next()?.parse().ok()
    };
    Some([count("L1-dcache-load-misses")?, count("cache-misses")?])
}

/// From a profile, whose totals leave out the zeros at their end.
fn callgrind_misses(profile: &str) -> Option<[f64; 2]> {
    let field =
        |name| Some(profile.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace());
    let totals: Vec<_> = field("events:")?.zip(field("totals:")?).collect();
    let sum = |events: &[&str]| -> f64 {
        let named = totals.iter().filter(|(event, _)| events.contains(event));
        named.filter_map(|(_, total)| total.parse::<f64>().ok()).fold(0.0, |sum, total| sum + total)
    };
    (sum(&["Ir"]) > 0.0).then(|| [sum(&["D1mr", "D1mw"]), sum(&["DLmr", "DLmw"])])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn perf_without_counters_gives_no_figure() {
        let csv = |count| {
            format!("{count},,L1-dcache-load-misses:u,9,100.00,,\n7,,cache-misses:u,9,100.00,,\n")
        };
        assert_eq!(perf_misses(&csv("120")), Some([120.0, 7.0]));
        assert_eq!(perf_misses(&csv("<not supported>")), None);
    }

    #[test]
    fn misses_of_reads_and_writes_add_up_and_an_empty_profile_is_refused() {
        let profile =
            |totals| format!("events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw\ntotals: {totals}\n");
        assert_eq!(callgrind_misses(&profile("900 80 70 1 20 3 1 5")), Some([23.0, 5.0]));
        assert_eq!(callgrind_misses(&profile("0")), None);
    }
}
