//! `cargo xtask bench`: starts the driver in `benches/driver`.
//!
//! That is a crate of its own, so that those who only build Ingot do not build its plotting.

use crate::{Result, process};

pub fn command(args: &[String]) -> Result {
    let mut cargo = process::cargo();
    let status =
        cargo.args(["run", "--quiet", "--package", "ingot-bench", "--"]).args(args).status()?;
    if !status.success() {
        // The driver, or cargo, has said why.
        std::process::exit(status.code().unwrap_or(1));
    }
    Ok(())
}
