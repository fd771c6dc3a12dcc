//! Compiles C99 and C++17 programs against a build of the library.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::dist::{self, Dist};
use crate::{Result, env_words, process, root, target_dir};

/// The compilers of a host, and the library that they link to.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub dist: Dist,
    /// The words that start the C compiler.
    pub cc: Vec<String>,
    /// The words that start the C++ compiler.
    pub cxx: Vec<String>,
    /// For every program, after its own flags.
    pub flags: Vec<String>,
    /// The words that go before a program to run it, such as an emulator's name.
    pub runner: Vec<String>,
    /// Where the programs go.
    pub out: PathBuf,
}

impl Toolchain {
    /// The compilers in `CC` and `CXX`, with the flags in `INGOT_CFLAGS`, and the runner in
    /// `INGOT_RUNNER`. Each variant of the library has its own folder in `target/programs`.
    pub fn new(dist: Dist) -> Self {
        let out = dist.archive.ancestors().nth(2).and_then(Path::file_name).unwrap_or_default();
        Self {
            out: target_dir().join("programs").join(out),
            dist,
            cc: process::tool("CC", "cc"),
            cxx: process::tool("CXX", "c++"),
            flags: env_words("INGOT_CFLAGS"),
            runner: env_words("INGOT_RUNNER"),
        }
    }

    /// The same for the library as it ships, or for the archive that `INGOT_ARCHIVE` names.
    pub fn from_env() -> Result<Self> {
        Ok(Self::new(match std::env::var_os("INGOT_ARCHIVE") {
            Some(path) => Dist { include: root().join("include"), archive: root().join(path) },
            None => dist::dist()?,
        }))
    }

    /// The compiler for a source file's language, with its standard, with warnings as errors,
    /// and with the library's headers and `check.h` in reach.
    pub fn compiler(&self, source: &Path) -> Command {
        let (words, standard) =
            if is_cpp(source) { (&self.cxx, "-std=c++17") } else { (&self.cc, "-std=c99") };
        let mut compiler = process::command(words);
        compiler.args([standard, "-Wall", "-Wextra", "-Werror"]);
        compiler.arg("-I").arg(&self.dist.include).arg("-I").arg(root().join("tests/c"));
        compiler
    }

    /// Compiles and links a program in the language of its first source, and returns its path.
    /// `flags` follow the sources and the archive, so they may name libraries.
    pub fn build(&self, name: &str, sources: &[PathBuf], flags: &[&str]) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.out)?;
        let program = self.out.join(name).with_added_extension(self.program_extension());
        let mut compiler = self.compiler(sources.first().ok_or("a program needs a source file")?);
        compiler.args(sources).arg(&self.dist.archive).args(flags).args(&self.flags);
        process::output(compiler.args(["-pthread", "-lm", "-o"]).arg(&program))?;
        Ok(program)
    }

    /// The command that runs a program that was built here.
    pub fn start(&self, program: &Path) -> Command {
        if self.runner.is_empty() {
            return Command::new(program);
        }
        let mut runner = process::command(&self.runner);
        runner.arg(program);
        runner
    }

    fn program_extension(&self) -> &'static str {
        let for_windows = cfg!(windows) || self.dist.archive.ends_with("ingot.lib");
        if for_windows { "exe" } else { "" }
    }
}

pub fn is_cpp(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension == "cpp" || extension == "hpp")
}
