//! Turns bytes into C calls. The first byte picks between right calls, which are held to the model,
//! and wrong ones. The rest is cut into a setup and steps of one length, so that a mutation of one
//! step leaves the others as they are.

#![no_main]

// The tests use more of these two modules than the fuzzer does.
#[allow(dead_code, unused_imports)]
#[macro_use]
#[path = "../ffi/tests/model/sim/mod.rs"]
mod sim;
#[path = "../ffi/tests/support/mod.rs"]
mod support;
#[path = "../ffi/tests/model/wild/mod.rs"]
mod wild;

use sim::{Conditions, Sim};
use support::{Failure, PoolKind};

const STEP_BYTES: usize = 24;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&[mode, failure_at], script)) = input.split_first_chunk() else { return };
    let mut steps = script.chunks(STEP_BYTES);
    let setup = steps.next().unwrap_or_default();
    if mode % 4 != 0 {
        let wild = wild::Wild::new(setup);
        return steps.for_each(|step| wild.step(step));
    }
    // A pool without threads, so that an input always takes the same path.
    let pool = Some(PoolKind::OwnerOnly);
    let failure = if mode & 4 == 0 { Failure::Never } else { Failure::From(failure_at.into()) };
    let mut sim =
        Sim::new(setup, Conditions { pool, failure, hasty: true, ..Conditions::default() });
    steps.take(32).for_each(|step| _ = sim.step(step));
    sim.verify();
});
