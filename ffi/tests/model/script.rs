//! Makes scripts from a seed, and shrinks those that fail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::sim::{Conditions, Fingerprint, Sim};

#[derive(Clone, Debug)]
pub struct Script {
    pub setup: [u8; 8],
    pub steps: Vec<[u8; 8]>,
}

impl Script {
    /// Returns the simulation as the script left it, and a fingerprint for each step.
    pub fn play(&self, conditions: Conditions) -> (Sim, Vec<Fingerprint>) {
        let mut sim = Sim::new(&self.setup, conditions);
        let trace = self.steps.iter().map(|step| sim.step(step)).collect();
        sim.verify();
        (sim, trace)
    }
}

fn setting(name: &str) -> f64 {
    std::env::var(name).map_or(1.0, |text| text.parse().expect("a setting is a number"))
}

/// `base`, times `INGOT_SCALE`.
pub fn scaled(base: u32) -> u32 {
    (f64::from(base) * setting("INGOT_SCALE")).ceil() as u32
}

/// Holds `cases` scripts of up to `steps` steps to a property, which fails by panicking.
pub fn for_scripts(cases: u32, steps: usize, property: impl Fn(&Script)) {
    let name = std::thread::current().name().map(|name| &*format!("model::{name}").leak());
    let config = Config {
        cases: scaled(cases),
        rng_seed: RngSeed::Fixed(setting("INGOT_SEED") as u64),
        failure_persistence: None,
        max_shrink_iters: 2000,
        test_name: name,
        ..Config::default()
    };
    let bytes = || any::<[u8; 8]>().no_shrink();
    let scripts =
        (bytes(), vec(bytes(), 0..=steps)).prop_map(|(setup, steps)| Script { setup, steps });
    let result = TestRunner::new(config).run(&scripts, |script| {
        property(&script);
        Ok(())
    });
    match result {
        Ok(()) => {}
        Err(TestError::Fail(reason, script)) => {
            eprintln!("==== the smallest script that fails has {} steps", script.steps.len());
            let again = catch_unwind(AssertUnwindSafe(|| property(&script))).is_err();
            panic!("{reason} (it failed again when it was repeated: {again})");
        }
        Err(error) => panic!("{error}"),
    }
}

/// Fails at the first step after which two plays of one script differ.
#[track_caller]
pub fn assert_same_trace(seen: &[Fingerprint], wanted: &[Fingerprint]) {
    assert_eq!(seen.len(), wanted.len());
    for (step, (seen, wanted)) in seen.iter().zip(wanted).enumerate() {
        assert_eq!(seen.0, wanted.0, "the checksum after step {step}");
        assert_eq!(seen.1, wanted.1, "the iteration order after step {step}");
        assert_eq!(seen.2, wanted.2, "the fingerprint after step {step}");
    }
}
