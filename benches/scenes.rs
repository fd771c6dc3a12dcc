//! Ingot's C scenes under criterion, which tells how a change moved each:
//! `cargo bench --features benches [-- NAME]`. For the peers and the targets, `cargo xtask bench`.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
// The functions that the scenes call.
use ingot_ffi as _;

const ENTITIES: u64 = 100_000;

/// Each is a scene and its options.
const SCENES: &[&str] = &[
    "sweep",
    "sweep cold=1",
    "sweep archetypes=4096",
    "masked disabled=50",
    "masked disabled=99",
    "shared",
    "systems fuse=1",
    "systems fuse=0",
    "parallel threads=2 heavy=0",
    "parallel threads=2 heavy=1",
    "get many=0",
    "get many=1",
    "spawn",
    "spawn_many",
    "destroy",
    "add_remove",
    "add_query",
    "add_half",
    "toggle",
    "deferred_spawn",
    "deferred_add",
    "deferred_destroy",
    "snapshot",
];

// Scenes register themselves, so nothing else would make the linker keep them.
#[link(name = "ingot_scenes", kind = "static", modifiers = "+whole-archive")]
unsafe extern "C" {
    fn bench_measure(count: c_int, words: *const *const c_char) -> f64;
}

/// The time of the scene's laps, without its setting up.
fn measure(scene: &str, rounds: u64) -> Duration {
    let line = format!("{scene} count={ENTITIES} rounds={rounds}");
    let words: Vec<_> = line.split(' ').flat_map(CString::new).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: these are that many C strings, which outlive the call, and criterion runs one
    // benchmark at a time.
    Duration::from_nanos(unsafe { bench_measure(pointers.len() as c_int, pointers.as_ptr()) } as u64)
}

fn scenes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("scenes");
    group.throughput(Throughput::Elements(ENTITIES)).sampling_mode(SamplingMode::Flat);
    group.sample_size(20).warm_up_time(Duration::from_millis(500));
    group.measurement_time(Duration::from_secs(2));
    for &scene in SCENES {
        group.bench_function(scene, |bencher| bencher.iter_custom(|rounds| measure(scene, rounds)));
    }
    group.finish();
}

criterion_group!(benches, scenes);
criterion_main!(benches);
