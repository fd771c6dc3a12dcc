//! Builds the library for AddressSanitizer or ThreadSanitizer, and runs the tests under them.
//!
//! The archive holds only the instrumentation; the host's compiler brings the runtime, through its
//! own `-fsanitize` flag. Sanitizers are unstable in Rust, so `RUSTC_BOOTSTRAP` asks a stable
//! compiler for them.

use std::path::{Path, PathBuf};

use crate::cc::Toolchain;
use crate::dist::Options;
use crate::programs::{self, Program};
use crate::{Result, entries, process, root, target_dir};

/// Repeats two calls millions of times, which instrumented would take minutes and show nothing new.
const TOO_LONG: &str = "tests/c/generations.c";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sanitizer {
    Address,
    Thread,
}

impl Sanitizer {
    const ALL: [Self; 2] = [Self::Address, Self::Thread];

    pub fn from_name(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|sanitizer| sanitizer.name() == name);
        Ok(found.ok_or_else(|| format!("the sanitizer is `address` or `thread`, not `{name}`"))?)
    }

    /// As compilers spell it.
    fn name(self) -> &'static str {
        match self {
            Self::Address => "address",
            Self::Thread => "thread",
        }
    }

    /// With `asan` the library's pools poison their free blocks.
    fn features(self) -> &'static [&'static str] {
        match self {
            Self::Address => &["--features", "ingot-ffi/asan"],
            Self::Thread => &[],
        }
    }

    fn cargo_env(self, more_flags: &str) -> [(String, String); 2] {
        let given = std::env::var("RUSTFLAGS").unwrap_or_default();
        let flags = format!("{given} -Zsanitizer={} {more_flags}", self.name());
        [("RUSTC_BOOTSTRAP".into(), "1".into()), ("RUSTFLAGS".into(), flags)]
    }

    /// Makes a build of the library an instrumented one, in a folder of its own by default.
    pub fn instrument(self, options: &mut Options) -> Result {
        // With a target named, the flags do not reach build scripts.
        if options.target.is_none() {
            options.target = Some(std::env::var("CARGO_BUILD_TARGET").or_else(|_| host_triple())?);
        }
        options.out.get_or_insert_with(|| target_dir().join(format!("dist-{}", self.name())));
        options.cargo_args.extend(self.features().iter().map(|word| word.to_string()));
        // The precompiled `core` is not instrumented, but its atomics and copies are inlined into
        // code that is, so the archive needs no rebuild of it.
        options.env.extend(self.cargo_env("-Cunsafe-allow-abi-mismatch=sanitizer"));
        options.env.push(("CARGO_PROFILE_RELEASE_DEBUG".into(), "line-tables-only".into()));
        if self == Self::Thread {
            options.rewrite_object = Some(call_plain_memory_functions);
        }
        Ok(())
    }

    /// The C and C++ compilers, and the library. Its own debug checks are on under AddressSanitizer;
    /// they count in atomics, which ThreadSanitizer makes slow.
    fn toolchain(self) -> Result<Toolchain> {
        let out = target_dir().join(format!("sanitize-{}", self.name()));
        let mut options = Options { out: Some(out), ..Options::default() };
        self.instrument(&mut options)?;
        let checks = self == Self::Address;
        options.env.push(("CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS".into(), checks.to_string()));
        let mut toolchain = Toolchain::new(options.build()?);
        // Optimising the programs would take longer than running them does.
        toolchain.flags.extend([format!("-fsanitize={}", self.name()), "-g1".into(), "-O0".into()]);
        Ok(toolchain)
    }

    /// The arguments of `tests/sanitize/faults.c`, and words of the report that each must cause.
    fn faults(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Address => &[
                ("freed-block", "use-after-poison"),
                ("short-value", "heap-buffer-overflow"),
                ("leak", "detected memory leaks"),
            ],
            Self::Thread => &[("racing-job", "data race"), ("two-owners", "data race")],
        }
    }

    /// Shows that a quiet run means something: deliberate faults are reported.
    fn check_that_faults_are_reported(self, toolchain: &Toolchain) -> Result {
        let program = toolchain.build("faults", &[root().join("tests/sanitize/faults.c")], &[])?;
        process::output(toolchain.start(&program).arg("none"))?;
        for (fault, words) in self.faults() {
            match process::output(toolchain.start(&program).arg(fault)) {
                Err(report) if report.to_string().contains(words) => {}
                Err(other) => return Err(format!("{fault} gave no `{words}`: {other}").into()),
                Ok(_) => return Err(format!("the deliberate fault {fault} went unreported").into()),
            }
        }
        Ok(())
    }

    /// ThreadSanitizer cannot see how an uninstrumented library synchronises its threads, nor
    /// follow Taskflow's fences.
    fn can_judge(self, program: &Program) -> bool {
        let has_threads = |need: &String| ["openmp", "taskflow", "tbb"].contains(&need.as_str());
        self == Self::Address || !program.needs.iter().any(has_threads)
    }

    fn run_programs(self, words: &[String]) -> Result {
        let toolchain = self.toolchain()?;
        self.check_that_faults_are_reported(&toolchain)?;
        let mut programs = programs::select(words)?;
        programs.retain(|program| self.can_judge(program) && program.name != TOO_LONG);
        programs::run_all(&toolchain, &programs)?;
        let (faults, quiet) = (self.faults().len(), programs.len());
        println!("{}: {faults} deliberate faults reported, {quiet} programs quiet", self.name());
        Ok(())
    }

    fn run_rust_tests(self) -> Result {
        let mut cargo = process::cargo();
        cargo.args(["test", "--quiet", "--no-fail-fast", "--lib"]).args(self.features());
        for test in rust_tests()? {
            cargo.args(["--test", &test]);
        }
        cargo.args(["--package", "ingot-ecs", "--package", "ingot-ffi"]);
        cargo.args(["--target", &host_triple()?]).envs(self.cargo_env(""));
        cargo.arg("--target-dir").arg(target_dir().join(format!("sanitize-{}", self.name())));
        match self {
            Self::Address => {
                let known = root().join("tests/sanitize/leaks.txt");
                cargo.env("LSAN_OPTIONS", format!("suppressions='{}'", known.display()));
            }
            Self::Thread => {
                // The tests synchronise through `std`, so it must be instrumented too.
                cargo.arg("-Zbuild-std");
                if let Some(library) = std::env::var_os("RUST_SRC_PATH") {
                    cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
                }
                // Failing each allocation in turn is long, and is about memory rather than races.
                cargo.args(["--", "--skip", "every_allocation"]);
            }
        }
        // Instrumented code is slower, so the property tests play fewer cases unless told otherwise.
        if std::env::var_os("INGOT_SCALE").is_none() {
            cargo.env("INGOT_SCALE", "0.02");
        }
        process::run(&mut cargo)
    }
}

/// The integration tests of both crates but `claims`, whose threads are loom's coroutines: a
/// sanitizer cannot follow their stacks.
fn rust_tests() -> Result<Vec<String>> {
    let paths = [entries(&root().join("tests"))?, entries(&root().join("ffi/tests"))?].concat();
    let is_test = |path: &&PathBuf| {
        path.extension().is_some_and(|e| e == "rs") || path.join("main.rs").exists()
    };
    let names = paths.iter().filter(is_test).filter_map(|path| path.file_stem()?.to_str());
    Ok(names.filter(|&name| name != "claims").map(String::from).collect())
}

fn host_triple() -> Result<String> {
    let mut rustc = process::command(&process::tool("RUSTC", "rustc"));
    Ok(process::output(rustc.args(["--print", "host-tuple"]))?.trim().to_owned())
}

/// Older runtimes of ThreadSanitizer, such as GCC 12's and Clang 14's, lack `__tsan_memcpy` and its
/// like. They intercept the plain functions, which check the same.
fn call_plain_memory_functions(object: &Path) -> Result {
    let mut objcopy = process::command(&process::tool("OBJCOPY", "objcopy"));
    for function in ["memcpy", "memmove", "memset"] {
        objcopy.arg(format!("--redefine-sym=__tsan_{function}={function}"));
    }
    process::output(objcopy.arg(object)).map(drop)
}

/// `cargo xtask sanitize`: one sanitizer or both; with words, only the programs that they select.
pub fn command(args: &[String]) -> Result {
    let named = args.first().and_then(|name| Sanitizer::from_name(name).ok());
    let words = &args[usize::from(named.is_some())..];
    for sanitizer in named.map_or(Sanitizer::ALL.to_vec(), |one| vec![one]) {
        if words.is_empty() {
            sanitizer.run_rust_tests()?;
        }
        sanitizer.run_programs(words)?;
    }
    Ok(())
}
