//! The rows that set the cost of each thing against its cost where there are a tenth as many.

use crate::plan::{Row, line, row, scene, short};

/// The scene `many_NAME`, its count, and what its laps `make`, `use` and `destroy` do.
const KINDS: [(&str, usize, [Option<&str>; 3]); 6] = [
    ("many_entities", 10_000_000, [Some("spawn"), Some("sweep"), Some("destroy")]),
    ("many_archetypes", 100_000, [Some("make"), Some("match and sweep"), Some("empty")]),
    ("many_values", 1_000_000, [Some("intern"), Some("filter and sweep"), Some("release")]),
    ("many_components", 10_000, [Some("register and add"), Some("find and get"), None]),
    ("many_systems", 1_000, [Some("add with a query, and plan"), Some("run ten times"), None]),
    ("many_commands", 5_000_000, [Some("record"), Some("play"), None]),
];

pub fn rows() -> Vec<Row> {
    let rows = KINDS.into_iter().map(|(name, count, laps)| {
        let kind = name.trim_start_matches("many_");
        let against_a_tenth = |reported, what, unit| {
            let tenth = scene(name, count / 10).each(reported).named(short(count / 10));
            let figures = [scene(name, count).each(reported), tenth.at_most(2.0)];
            line(format!("{} {kind}: {what}", short(count)), unit, figures)
        };
        let laps = ["make", "use", "destroy"].into_iter().zip(laps);
        let times = laps.filter_map(|(lap, what)| Some(against_a_tenth(lap, what?, "ns")));
        row(kind, times.chain([against_a_tenth("bytes", "memory", "bytes")]))
    });
    rows.collect()
}
