//! The tests of how C++ describes its types that are not one program each. `tests/cpp/zoo.cpp` has
//! the rest.
#![cfg(target_os = "linux")]

mod cpp;

use cpp::{check_errors, compile, source, toolchains};
use xtask::cc::Toolchain;
use xtask::{Result, process, root, write_if_changed};

#[test]
fn a_component_that_could_go_wrong_draws_one_error_with_the_cure() -> Result {
    let (cases, errors) = check_errors("undescribed.cpp")?;
    assert_eq!(errors, cases);
    Ok(())
}

#[test]
fn modules_of_every_compiler_and_standard_agree() -> Result {
    let (toolchains, source) = (toolchains()?, source("modules/standards.cpp"));
    let host = &toolchains[0];
    let flags = ["-rdynamic", "-ldl"];
    let mut run =
        host.start(&host.build("cpp-standards", std::slice::from_ref(&source), &flags)?);
    for (number, toolchain) in toolchains.iter().enumerate() {
        for standard in ["c++17", "c++20"] {
            let module = host.out.join(format!("cpp-standards-{number}-{standard}.so"));
            let mut compiler = compile(toolchain, &source);
            compiler.args([&format!("-std={standard}"), "-DMODULE", "-fvisibility=hidden"]);
            process::output(compiler.args(["-shared", "-fPIC", "-o"]).arg(&module))?;
            run.arg(module);
        }
    }
    process::output(&mut run).map(drop)
}

#[test]
fn the_examples_in_the_manual_register() -> Result {
    let manual = std::fs::read_to_string(root().join("docs/cpp-components.md"))?;
    let blocks = manual.split("```cpp\n").skip(1).filter_map(|rest| rest.split_once("```"));
    let examples: String = blocks.map(|(code, _)| code).collect();
    let toolchain = Toolchain::from_env()?;
    write_if_changed(&toolchain.out.join("cpp-components.inc"), examples.as_bytes())?;
    let folder = format!("-I{}", toolchain.out.display());
    let program =
        toolchain.build("cpp-components", &[source("compile/components.cpp")], &[&folder])?;
    process::output(&mut toolchain.start(&program)).map(drop)
}
