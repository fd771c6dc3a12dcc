//! The runs that are too long for CI: an hour of play, the property tests at scale, and the fuzzer.

use crate::cc::Toolchain;
use crate::process::{cargo, output, run};
use crate::{Result, root};

/// Enough for 10 million calls against the model, and for 100,000 frames of churn.
const SCALE: u32 = 40;
const MINUTES: u32 = 20;
const FRAMES_IN_A_MINUTE: u32 = 60 * 60;

pub fn command(args: &[String]) -> Result {
    let amount = |default| match args {
        [_, text] => text.parse().map_err(|_| format!("{text} is not a whole number")),
        _ => Ok(default),
    };
    match args.first().map(String::as_str) {
        None => hour().and_then(|()| model(SCALE)).and_then(|()| fuzz(MINUTES)),
        Some("hour") if args.len() == 1 => hour(),
        Some("model") if args.len() <= 2 => model(amount(SCALE)?),
        Some("fuzz") if args.len() <= 2 => fuzz(amount(MINUTES)?),
        _ => Err("usage: cargo xtask soak [hour | model [SCALE] | fuzz [MINUTES]]".into()),
    }
}

/// Plays an hour of game time against the archive, and compares its last minute with its first.
fn hour() -> Result {
    let toolchain = Toolchain::from_env()?;
    let program = toolchain.build("hour", &[root().join("tests/c/hour.c")], &["-O2"])?;
    let frames = [60 * FRAMES_IN_A_MINUTE, FRAMES_IN_A_MINUTE];
    run(toolchain.start(&program).args(frames.map(|count| count.to_string())))
}

/// Runs `scale` times the cases that CI does, optimised but with debug assertions on.
fn model(scale: u32) -> Result {
    run(cargo()
        .args(["test", "--package", "ingot-ffi", "--test", "model"])
        .args(["--config", "profile.dev.opt-level=3", "--", "--show-output"])
        .env("INGOT_SCALE", scale.to_string()))
}

/// Fuzzes each target for that long.
fn fuzz(minutes: u32) -> Result {
    // Room for a hundred steps, from the start.
    fuzz_target("calls", None, 2400, minutes)?;
    fuzz_target("files", Some("tests/saves"), 6000, minutes)
}

/// Fuzzes under AddressSanitizer, with debug assertions on. The corpus stays in `fuzz/corpus`, and
/// an input that fails is left in `fuzz/artifacts`.
fn fuzz_target(target: &str, seeds: Option<&str>, most_bytes: u32, minutes: u32) -> Result {
    output(cargo().args(["fuzz", "--version"]))
        .map_err(|_| "the fuzzer needs cargo-fuzz: cargo install --locked cargo-fuzz")?;
    // libFuzzer takes 0 seconds to mean for ever.
    let seconds = minutes.saturating_mul(60).max(1);
    let mut command = cargo();
    command.args(["fuzz", "run", "--debug-assertions", "--features", "asan"]);
    command.args(["--codegen-units", "16", "--fuzz-dir"]);
    command.arg(root().join("fuzz")).arg(target);
    let corpus = root().join("fuzz/corpus").join(target);
    std::fs::create_dir_all(&corpus)?;
    command.arg(corpus).args(seeds.map(|folder| root().join(folder)));
    command.args(["--", "-timeout=120", "-len_control=0", &format!("-max_len={most_bytes}")]);
    // Sanitizers are unstable in Rust; this lets the stable compiler build them.
    run(command.arg(format!("-max_total_time={seconds}")).env("RUSTC_BOOTSTRAP", "1"))
}
