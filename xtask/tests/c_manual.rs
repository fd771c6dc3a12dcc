//! Runs the C code in the manual.
//!
//! `tests/manual/PAGE.c` stands for `docs/PAGE.md`. It includes that page's Nth block of C as
//! `PAGE-N.inc`, supplies what the block takes for granted, and checks what the page says of it.
#![cfg(target_os = "linux")]

use xtask::cc::Toolchain;
use xtask::{Result, entries, process, root, write_if_changed};

#[test]
fn the_c_code_in_the_manual_does_what_its_page_says() -> Result {
    let toolchain = Toolchain::from_env()?;
    let blocks = toolchain.out.join("manual");
    std::fs::create_dir_all(&blocks)?;
    let include = format!("-I{}", blocks.display());
    let mut programs = entries(&root().join("tests/manual"))?;
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    assert!(!programs.is_empty());
    for source in programs {
        let page = source.file_stem().ok_or("a program has no name")?.display().to_string();
        let manual = std::fs::read_to_string(root().join(format!("docs/{page}.md")))?;
        let program = std::fs::read_to_string(&source)?;
        for (number, rest) in (1..).zip(manual.split("```c\n").skip(1)) {
            let (code, _) = rest.split_once("```").ok_or("a code block has no end")?;
            let name = format!("{page}-{number}.inc");
            assert!(program.contains(&name), "tests/manual/{page}.c does not include {name}");
            write_if_changed(&blocks.join(name), code.as_bytes())?;
        }
        // A callback in the manual names every parameter, since C99 requires it.
        let flags = [include.as_str(), "-Wno-unused-parameter"];
        let built = toolchain.build(&format!("manual-{page}"), &[source], &flags)?;
        process::output(&mut toolchain.start(&built))?;
    }
    Ok(())
}
