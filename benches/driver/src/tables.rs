//! Turns samples into medians, paired ratios and verdicts, for the terminal and in Markdown.

use std::fmt::Write;

use crate::measure::Measured;
use crate::plan::{SPEED_UP, Style, Target};

/// The value below which this share of the samples lies, between two samples if need be.
fn quantile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let at = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}

/// Three significant digits, or all of the whole part.
pub fn number(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 5.0) as usize)
}

impl Measured {
    pub fn median(&self, figure: usize) -> f64 {
        quantile(&self.samples[figure], 0.5)
    }

    /// What a figure's target is about: the first's own samples, or its ratios to another's.
    fn judged(&self, figure: usize) -> Vec<f64> {
        let pairs = self.samples[0].iter().zip(&self.samples[figure]);
        pairs.map(|(ours, theirs)| if figure == 0 { *ours } else { ours / theirs }).collect()
    }

    /// The median, and the quartiles where samples differ.
    fn with_spread(&self, figure: usize) -> String {
        let [low, median, high] =
            [0.25, 0.5, 0.75].map(|share| quantile(&self.judged(figure), share));
        let spread = format!(" ({}–{})", number(low), number(high));
        number(median) + if low == high { "" } else { &spread }
    }

    fn verdict(&self, figure: usize) -> Option<(Target, bool)> {
        let target = self.line.figures[figure].target?;
        Some((target, target.is_met(quantile(&self.judged(figure), 0.5))))
    }

    /// For each target, whether it is met.
    pub fn verdicts(&self) -> impl Iterator<Item = bool> {
        (0..self.samples.len()).filter_map(|figure| Some(self.verdict(figure)?.1))
    }

    /// The best of the figures from this one on.
    fn best_from(&self, first: usize) -> Option<usize> {
        let sign = if self.line.unit == SPEED_UP { -1.0 } else { 1.0 };
        let cost = |figure| sign * self.median(figure);
        (first..self.samples.len()).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
    }

    pub fn for_terminal(&self, style: Style) -> String {
        let (line, figures) = (&self.line, self.line.figures.iter().enumerate());
        if style == Style::Grid {
            let cells =
                figures.map(|(at, figure)| format!("{} {}", figure.label, number(self.median(at))));
            return format!(
                "  {} [{}]  {}\n",
                line.title,
                line.unit,
                cells.collect::<Vec<_>>().join("; ")
            );
        }
        let mut text = format!("  {} [{}]\n", line.title, line.unit);
        for (at, figure) in figures {
            let verdict = self.verdict(at).map(|(target, met)| {
                format!("target {target}: {}", if met { "met" } else { "MISSED" })
            });
            let (value, ratio) = match at {
                0 => (self.with_spread(0), String::new()),
                _ => (number(self.median(at)), format!("ratio {}", self.with_spread(at))),
            };
            let cells = format!("{value:<10}{ratio}");
            let row = format!("    {:<22}{cells:<46}{}", figure.label, verdict.unwrap_or_default());
            let _ = writeln!(text, "{}", row.trim_end());
        }
        text
    }

    /// Gives the ratio to each figure that has a target, and to the best of the others.
    fn contest_cells(&self) -> Vec<String> {
        let figures = &self.line.figures;
        let bold_if_best = |at, text: String| {
            if figures.len() > 1 && self.best_from(0) == Some(at) {
                format!("**{text}**")
            } else {
                text
            }
        };
        let other = |at: usize| {
            bold_if_best(at, format!("{} {}", figures[at].label, number(self.median(at))))
        };
        let (mut ratios, mut targets) = (Vec::new(), Vec::new());
        for (at, figure) in figures.iter().enumerate() {
            let verdict = self.verdict(at);
            if at > 0 && (verdict.is_some() || self.best_from(1) == Some(at)) {
                ratios.push(format!("{} × {}", self.with_spread(at), figure.label));
            }
            if let Some((target, met)) = verdict {
                let of =
                    if at == 0 { self.line.unit.into() } else { format!("× {}", figure.label) };
                targets.push(format!("{target} {of}: {}", if met { "met" } else { "**missed**" }));
            }
        }
        let ours =
            if figures[0].target.is_some() { self.with_spread(0) } else { number(self.median(0)) };
        vec![
            self.line.title.clone(),
            bold_if_best(0, format!("{ours} {}", self.line.unit)),
            (1..figures.len()).map(other).collect::<Vec<_>>().join(", "),
            ratios.join("<br>"),
            targets.join("<br>"),
        ]
    }
}

/// The lines of one unit: a value for each title and label, where there is one.
pub struct Grid<'a> {
    pub unit: &'a str,
    pub titles: Vec<&'a str>,
    pub labels: Vec<&'a str>,
    lines: Vec<&'a Measured>,
}

impl<'a> Grid<'a> {
    pub fn all(lines: &'a [Measured]) -> Vec<Self> {
        let units = distinct(lines.iter().map(|measured| measured.line.unit));
        let grid = |unit| {
            let lines: Vec<_> =
                lines.iter().filter(|measured| measured.line.unit == unit).collect();
            let figures = lines.iter().flat_map(|measured| &measured.line.figures);
            let titles = distinct(lines.iter().map(|measured| &*measured.line.title));
            Self { unit, titles, labels: distinct(figures.map(|figure| &*figure.label)), lines }
        };
        units.into_iter().map(grid).collect()
    }

    pub fn value(&self, title: &str, label: &str) -> Option<f64> {
        self.lines.iter().filter(|measured| measured.line.title == title).find_map(|measured| {
            let at = measured.line.figures.iter().position(|figure| figure.label == label)?;
            Some(measured.median(at))
        })
    }

    fn markdown(&self) -> String {
        let rows = self.titles.iter().map(|&title| {
            let values = self.labels.iter().map(|label| self.value(title, label).map(number));
            [title.into()].into_iter().chain(values.map(Option::unwrap_or_default)).collect()
        });
        table(&[&[self.unit], &self.labels[..]].concat(), rows)
    }
}

fn distinct<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    all.filter(|text| seen.insert(*text)).collect()
}

fn table(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let head = format!("| {} |\n|{}\n", headings.join(" | "), "---|".repeat(headings.len()));
    rows.fold(head, |text, cells| text + &format!("| {} |\n", cells.join(" | ")))
}

pub fn markdown(style: Style, lines: &[Measured]) -> String {
    match style {
        Style::Contest => {
            let headings = ["Work", "Ingot", "Beside it", "Ratio (spread)", "Target"];
            table(&headings, lines.iter().map(Measured::contest_cells))
        }
        Style::Grid => Grid::all(lines).iter().map(Grid::markdown).collect::<Vec<_>>().join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::{Program, line, scene};

    fn against_flecs(bound: f64, ingot: &[f64], flecs: &[f64]) -> Measured {
        let run = scene("sweep", 1);
        let figures = [run.each("time"), run.on(Program::Flecs).each("time").at_most(bound)];
        Measured { line: line("Sweep", "ns", figures), samples: vec![ingot.into(), flecs.into()] }
    }

    #[test]
    fn the_verdict_is_on_the_median_of_paired_ratios_and_not_the_ratio_of_medians() {
        let measured = |bound| against_flecs(bound, &[1.0, 4.0, 5.0], &[2.0, 2.0, 10.0]);
        assert_eq!(measured(0.5).verdicts().collect::<Vec<_>>(), [true]);
        assert_eq!(measured(0.49).verdicts().collect::<Vec<_>>(), [false]);
    }

    #[test]
    fn a_loss_shows_the_winner_and_the_miss_in_bold() {
        let text = markdown(Style::Contest, &[against_flecs(1.0, &[3.0, 4.0, 5.0], &[2.0; 3])]);
        let expected = "| Sweep | 4.00 ns | **flecs 2.00** | 2.00 (1.75–2.25) × flecs \
                        | ≤ 1 × flecs: **missed** |";
        assert_eq!(text.lines().last(), Some(expected));
    }

    #[test]
    fn numbers_keep_three_digits() {
        let numbers = [0.0, 0.001234, 0.3456, 12.34, 4567.8].map(number);
        assert_eq!(numbers, ["0", "0.00123", "0.346", "12.3", "4568"]);
    }
}
