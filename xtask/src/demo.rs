//! `cargo xtask demo`: builds the combat example against the archive, and runs it.

use crate::cc::Toolchain;
use crate::programs::Program;
use crate::{Result, process, root};

pub fn command(args: &[String]) -> Result {
    let toolchain = Toolchain::from_env()?;
    let combat = Program::read(&root().join("examples-c/combat.c"))?;
    let program = toolchain.build("demo", &combat.sources, &["-O3"])?;
    process::run(toolchain.start(&program).args(args))
}
