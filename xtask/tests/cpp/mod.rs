//! What the tests that compile C++ share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use xtask::cc::Toolchain;
use xtask::{Result, process, root};

/// The C++ compiler of the host, and Clang too where it is installed.
pub fn toolchains() -> Result<Vec<Toolchain>> {
    let host = Toolchain::from_env()?;
    let clang = Toolchain { cxx: vec!["clang++".into()], ..host.clone() };
    let installed = process::output(Command::new("clang++").arg("--version")).is_ok();
    if !installed {
        assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "CI needs clang++");
        writeln!(std::io::stderr(), "skipped the checks with clang++, which is not installed")?;
    }
    Ok(if installed && clang.cxx != host.cxx { vec![host, clang] } else { vec![host] })
}

pub fn source(name: &str) -> PathBuf {
    root().join("tests/cpp").join(name)
}

pub fn compile(toolchain: &Toolchain, source: &Path) -> Command {
    let mut compiler = toolchain.compiler(source);
    compiler.args(["-fno-exceptions", "-fno-rtti", "-I"]).arg(&toolchain.dist.include).arg(source);
    compiler
}

/// The number of each line that ends in the comment `// KEY: TEXT`, with its text.
pub fn expectations(source: &Path, key: &str) -> Result<Vec<(usize, String)>> {
    let marker = format!("; // {key}: ");
    let text = std::fs::read_to_string(source)?;
    let marked = |(line, number): (&str, _)| Some((number, line.split_once(&marker)?.1.to_owned()));
    let found: Vec<_> = text.lines().zip(1..).filter_map(marked).collect();
    assert!(!found.is_empty(), "{} expects nothing", source.display());
    Ok(found)
}

/// Checks that each marked line of a file in `compile/` draws its error, and returns how many lines are
/// marked, and the most errors that a compiler gave.
pub fn check_errors(name: &str) -> Result<(usize, usize)> {
    let source = source("compile").join(name);
    let mut most = 0;
    let expected = expectations(&source, "error")?;
    for toolchain in toolchains()? {
        let mut compiler = compile(&toolchain, &source);
        let version = process::output(process::command(&toolchain.cxx).arg("--version"))?;
        compiler.args(["-fsyntax-only", "-ftemplate-backtrace-limit=0"]).env("LC_ALL", "C");
        // Quoted source lines would hold the very comments that say what to look for.
        compiler.args(if version.contains("clang") {
            ["-ferror-limit=0", "-fno-caret-diagnostics"]
        } else {
            ["-fmax-errors=0", "-fno-diagnostics-show-caret"]
        });
        let output = String::from_utf8(compiler.output()?.stderr)?;
        most = most.max(output.matches(": error: ").count());
        for (line, message) in &expected {
            let errors = output.lines().filter(|l| l.contains("error: ") && l.contains(message));
            let wanted = expected.iter().filter(|(_, other)| other == message).count();
            assert!(
                errors.count() >= wanted && output.contains(&format!("{name}:{line}:")),
                "{:?}: line {line} should fail with `{message}`",
                toolchain.cxx
            );
        }
    }
    Ok((expected.len(), most))
}
