//! Runs a row's processes in turn, and checks that they computed the same.
//!
//! Every interleaved process is asked for the same rounds, so their checksums can be compared. Only
//! one of them runs at a time; the others wait for a line of input.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use xtask::Result;

use crate::counters::Counter;
use crate::plan::{Line, Mode, Report, Row, Run};
use crate::programs::Programs;

/// A sample is long enough for the fastest contestant's timer, unless the slowest forbids it.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(4);
const LONGEST_SAMPLE: Duration = Duration::from_millis(30);
/// A row ends once it has as many samples as one of these says, and has taken as long.
const ENOUGH: [(usize, Duration); 3] =
    [(41, Duration::ZERO), (5, Duration::from_millis(2500)), (3, Duration::from_secs(8))];
/// The count at which results are checked: more than two chunks, and not a multiple of 64.
const CHECKED_COUNT: usize = 5000;

/// A line, and for each of its figures the value in every sample.
pub struct Measured {
    pub line: Line,
    pub samples: Vec<Vec<f64>>,
}

/// What one process gave.
#[derive(Clone, Default)]
pub struct Outcome {
    /// For each sample; a run that is not interleaved has one, which stands for all.
    pub reports: Vec<Report>,
    pub checksum: String,
}

impl Outcome {
    /// From all that a process wrote: a line of figures, and the checksum.
    pub fn parse(output: &str, count: usize) -> Result<Self> {
        let (figures, checksum) = output.split_once("checksum ").ok_or("it wrote no checksum")?;
        Ok(Self { reports: vec![parse_report(figures, count)?], checksum: checksum.trim().into() })
    }
}

fn parse_report(line: &str, count: usize) -> Result<Report> {
    let mut report = Report { count, ..Report::default() };
    for word in line.split_whitespace() {
        let (name, value) = word.split_once('=').ok_or(format!("it wrote {word}, not a figure"))?;
        report.values.insert(name.into(), value.parse()?);
    }
    Ok(report)
}

pub struct Bench {
    pub programs: Programs,
    pub counter: Option<Counter>,
    /// Runs small and briefly, to check results.
    pub only_checks: bool,
    /// Runs that are not interleaved are made once, whichever rows use them.
    pub made_alone: HashMap<Run, Outcome>,
}

impl Bench {
    pub fn measure(&mut self, row: &Row) -> Result<Vec<Measured>> {
        let runs = row.runs();
        let of_mode =
            |mode| runs.iter().copied().filter(|run| run.mode == mode).collect::<Vec<_>>();
        let (counted, interleaved) = (of_mode(Mode::Counted), of_mode(Mode::Interleaved));
        let mut outcomes: HashMap<&Run, Outcome> = HashMap::new();
        if let Some(counter) = &self.counter {
            outcomes.extend(counted.iter().copied().zip(counter.count(&self.programs, &counted)?));
        }
        for &run in &runs {
            if let Mode::Alone(rounds) = run.mode {
                outcomes.insert(run, self.alone(run, rounds)?);
            }
        }
        outcomes.extend(interleaved.iter().copied().zip(self.interleave(&interleaved)?));
        check_agreement(runs.iter().map(|&run| (run, &*outcomes[run].checksum)))?;
        row.lines.iter().map(|line| evaluate(line, &outcomes)).collect()
    }

    fn sized(&self, run: &Run) -> Run {
        let count = if self.only_checks { run.count.min(CHECKED_COUNT) } else { run.count };
        Run { count, ..run.clone() }
    }

    fn alone(&mut self, run: &Run, rounds: usize) -> Result<Outcome> {
        if !self.made_alone.contains_key(run) {
            let sized = self.sized(run).with("rounds", rounds);
            let output = xtask::process::output(&mut self.programs.command(&[], &sized))?;
            self.made_alone.insert(run.clone(), Outcome::parse(&output, sized.count)?);
        }
        Ok(self.made_alone[run].clone())
    }

    fn interleave(&self, runs: &[&Run]) -> Result<Vec<Outcome>> {
        // The cores of a shared machine differ, so a row stays on one unless it needs more.
        let has_threads =
            |run: &&Run| run.options.iter().any(|option| option.starts_with("threads="));
        let pinned = !self.only_checks && !runs.iter().any(has_threads);
        let start = |run: &&Run| Server::start(&self.programs, self.sized(run), pinned);
        let mut servers = runs.iter().map(start).collect::<Result<Vec<_>>>()?;
        servers.iter_mut().try_for_each(|server| server.read_line().map(drop))?;
        if self.only_checks {
            take_sample(&mut servers, 0, 1, 2)?;
        } else if !servers.is_empty() {
            let (warm_up, rounds) = calibrate(&mut servers)?;
            let started = Instant::now();
            for sample in 0.. {
                if ENOUGH
                    .iter()
                    .any(|&(samples, time)| sample >= samples && started.elapsed() >= time)
                {
                    break;
                }
                take_sample(&mut servers, sample, warm_up, rounds)?;
            }
        }
        servers.iter_mut().for_each(|server| drop(server.child.stdin.take()));
        servers.iter_mut().map(Server::finish).collect()
    }
}

/// The rounds that warm the cache before a sample, and the rounds of a sample.
fn calibrate(servers: &mut [Server]) -> Result<(usize, usize)> {
    let mut time_a_round = || {
        let times = servers.iter_mut().map(|server| {
            let started = Instant::now();
            server.ask(1).map(|_| started.elapsed())
        });
        times.collect::<Result<Vec<_>>>()
    };
    // The first round takes the page faults.
    let mut times = time_a_round()?;
    if times.iter().all(|&time| time < 10 * LONGEST_SAMPLE) {
        times = time_a_round()?;
    }
    times.sort();
    let (fastest, slowest) = (times[0], times[times.len() - 1]);
    let wanted = SHORTEST_SAMPLE.div_duration_f64(fastest).ceil();
    let rounds = wanted.min(LONGEST_SAMPLE.div_duration_f64(slowest)).max(1.0) as usize;
    // A round this long empties the cache by itself.
    let warm_up = if slowest > 5 * LONGEST_SAMPLE { 0 } else { rounds.div_ceil(2) };
    Ok((warm_up, rounds))
}

/// The order rotates and reverses, so that none is always first, or always after the same other.
fn take_sample(servers: &mut [Server], sample: usize, warm_up: usize, rounds: usize) -> Result {
    for turn in 0..servers.len() {
        let turn = if sample.is_multiple_of(2) { turn } else { servers.len() - turn };
        let server = &mut servers[(sample / 2 + turn) % servers.len()];
        if warm_up > 0 {
            server.ask(warm_up)?;
        }
        let report = server.ask(rounds)?;
        server.reports.push(report);
    }
    Ok(())
}

fn check_agreement<'a>(checksums: impl Iterator<Item = (&'a Run, &'a str)>) -> Result {
    let mut first = HashMap::new();
    for (run, checksum) in checksums {
        let (other, expected) =
            *first.entry((run.work, run.count, run.mode)).or_insert((run, checksum));
        if checksum != expected {
            return Err(
                format!("`{other}` ends with {expected}, but `{run}` with {checksum}").into()
            );
        }
    }
    Ok(())
}

fn evaluate(line: &Line, outcomes: &HashMap<&Run, Outcome>) -> Result<Measured> {
    let count = outcomes.values().map(|outcome| outcome.reports.len()).max().unwrap_or(1);
    let mut samples = Vec::new();
    for figure in &line.figures {
        let values = (0..count).map(|sample| {
            let reports = figure.runs.iter().map(|run| &outcomes[run].reports);
            (figure.value)(
                &reports.map(|all| all.get(sample).unwrap_or(&all[0])).collect::<Vec<_>>(),
            )
        });
        let values: Vec<_> = values.collect();
        if !values.iter().all(|value| value.is_finite()) {
            return Err(
                format!("there is no figure for {} in \"{}\"", figure.label, line.title).into()
            );
        }
        samples.push(values);
    }
    Ok(Measured { line: line.clone(), samples })
}

/// A process that runs rounds when it is asked to.
struct Server {
    run: Run,
    child: Child,
    output: BufReader<ChildStdout>,
    reports: Vec<Report>,
}

impl Server {
    fn start(programs: &Programs, run: Run, pinned: bool) -> Result<Self> {
        let mut command = programs.command(&[], &run.with("serve", 1).with("pin", pinned.into()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("the output is not a pipe")?);
        Ok(Self { run, child, output, reports: Vec::new() })
    }

    fn read_line(&mut self) -> Result<String> {
        let mut line = String::new();
        if self.output.read_line(&mut line)? == 0 {
            return Err(format!("`{}` ended early ({})", self.run, self.child.wait()?).into());
        }
        Ok(line)
    }

    fn ask(&mut self, rounds: usize) -> Result<Report> {
        let input = self.child.stdin.as_mut().ok_or("the input is closed")?;
        input.write_all(format!("{rounds}\n").as_bytes())?;
        parse_report(&self.read_line()?, self.run.count)
    }

    /// Call once the input is closed.
    fn finish(&mut self) -> Result<Outcome> {
        let last = Outcome::parse(&self.read_line()?, self.run.count)?;
        Ok(Outcome { reports: std::mem::take(&mut self.reports), ..last })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only where the process has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::{Program, line, scene};

    #[test]
    fn contestants_that_end_differently_fail_the_row_by_name() {
        let (ingot, flecs) = (scene("sweep", 10), scene("sweep", 10).on(Program::Flecs));
        assert!(check_agreement([(&ingot, "a"), (&flecs, "a")].into_iter()).is_ok());
        let error = check_agreement([(&ingot, "a"), (&flecs, "b")].into_iter()).unwrap_err();
        let expected = "`ingot sweep count=10` ends with a, but `flecs sweep count=10` with b";
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn runs_of_different_sizes_need_not_agree() {
        let (small, large) = (scene("sweep", 10), scene("sweep", 100));
        assert!(check_agreement([(&small, "a"), (&large, "b")].into_iter()).is_ok());
    }

    #[test]
    fn a_lap_that_the_scene_did_not_report_is_an_error() {
        let run = scene("sweep", 10);
        let outcomes =
            HashMap::from([(&run, Outcome::parse("time=25.0\nchecksum 1f\n", 10).unwrap())]);
        let measured = |lap| evaluate(&line("", "ns", [run.each(lap)]), &outcomes);
        assert_eq!(measured("time").unwrap().samples, [[2.5]]);
        assert!(measured("play").is_err());
    }
}
