//! `cargo xtask header`: has `build.rs` generate the C header, and updates or checks the one that
//! is committed.

use crate::{Result, process, root, target_dir, write_if_changed};

const HEADER: &str = "include/ingot/ingot.h";

pub fn command(args: &[String]) -> Result {
    let check = match args {
        [] => false,
        [option] if option == "--check" => true,
        _ => return Err("the only option of header is --check".into()),
    };
    let generated = target_dir().join("header/ingot.h");
    let mut cargo = process::cargo();
    cargo.args(["check", "--quiet", "--package", "ingot-ecs", "--features", "header"]);
    process::run(cargo.env("INGOT_HEADER_OUT", &generated))?;

    let (text, committed) = (std::fs::read(&generated)?, root().join(HEADER));
    if !check {
        write_if_changed(&committed, &text)?;
    } else if std::fs::read(&committed)? != text {
        return Err(format!("{HEADER} is stale: run `cargo xtask header` and commit it").into());
    }
    Ok(())
}
