//! Runs the C and C++ tests and examples against the archive. `cargo xtask programs` picks some.

use xtask::cc::Toolchain;
use xtask::programs;

fn all_pass(folder: &str) {
    let programs = programs::find(folder).unwrap();
    assert!(!programs.is_empty(), "{folder} has no program");
    if let Err(error) = Toolchain::from_env().and_then(|cc| programs::run_all(&cc, &programs)) {
        panic!("{error}");
    }
}

#[test]
fn c_tests_pass() {
    all_pass("tests/c");
}

#[test]
fn cpp_tests_pass() {
    all_pass("tests/cpp");
}

#[test]
fn examples_run() {
    all_pass("examples-c");
}
