//! The tests of `ingot.hpp` that are not one program each: misuse that must not compile, loops that
//! must be vectorised, the examples in the manual, what needs POSIX, and several shared objects on
//! one world.
#![cfg(target_os = "linux")]

mod cpp;

use cpp::{check_errors, compile, expectations, source, toolchains};
use xtask::cc::Toolchain;
use xtask::programs::Program;
use xtask::{Result, process, root, write_if_changed};

#[test]
fn misuse_does_not_compile_and_the_message_says_why() -> Result {
    check_errors("rejected.cpp").map(drop)
}

#[test]
#[cfg(target_arch = "x86_64")]
fn loops_over_entities_are_vectorised() -> Result {
    let source = source("compile/vectorized.cpp");
    for toolchain in toolchains()? {
        for level in ["-O2", "-O3"] {
            let assembly =
                process::output(compile(&toolchain, &source).args([level, "-S", "-o-"]))?;
            for (line, instruction) in expectations(&source, "instruction")? {
                let compiler = &toolchain.cxx;
                assert!(assembly.contains(&instruction), "{compiler:?} {level}: line {line}");
            }
        }
    }
    Ok(())
}

#[test]
fn no_call_makes_gcc_compile_its_caller_for_size() -> Result {
    let gcc = Toolchain { cxx: vec!["g++".into()], ..Toolchain::from_env()? };
    let flags = ["-O2", "-ffunction-sections", "-fno-reorder-blocks-and-partition", "-S", "-o-"];
    let assembly = process::output(compile(&gcc, &source("compile/hot_callers.cpp")).args(flags))?;
    assert!(assembly.contains(".text.unlikely.cold_caller"));
    let cold: Vec<_> =
        assembly.lines().filter(|line| line.contains(".text.unlikely.hot_")).collect();
    assert!(cold.is_empty(), "{cold:#?}");
    Ok(())
}

#[test]
fn the_examples_in_the_manual_compile() -> Result {
    let read = |page| std::fs::read_to_string(root().join(page));
    let manual = read("README.md")? + &read("docs/cpp.md")? + &read("docs/cpp-storage.md")?;
    let manual = manual + &read("docs/saving.md")?;
    let mut program = format!("#include \"{}\"\n", source("compile/manual.hpp").display());
    for (number, rest) in manual.split("```cpp\n").skip(1).enumerate() {
        let (code, _) = rest.split_once("```").ok_or("a code block has no end")?;
        // A function cannot specialise traits, so a block that only declares types goes outside one.
        if code.starts_with("struct ") {
            program += code;
        } else {
            program += &format!("void example_{number}() {{\n{code}}}\n");
        }
    }
    assert!(program.contains("void example_"));
    let toolchain = Toolchain::from_env()?;
    let path = toolchain.out.join("cpp-manual.cpp");
    write_if_changed(&path, program.as_bytes())?;
    process::output(compile(&toolchain, &path).args(["-fsyntax-only", "-Wno-unused"])).map(drop)
}

/// The blocks of a page that are marked with a language, in their order.
fn code_blocks(page: &str, language: &str) -> Result<String> {
    let text = std::fs::read_to_string(root().join(page))?;
    let mut code = String::new();
    for rest in text.split(&format!("```{language}\n")).skip(1) {
        code += rest.split_once("```").ok_or("a code block has no end")?.0;
    }
    Ok(code)
}

#[test]
fn the_tutorial_in_the_manual_prints_what_it_shows() -> Result {
    for toolchain in toolchains()? {
        let path = toolchain.out.join("cpp-tutorial.cpp");
        write_if_changed(&path, code_blocks("docs/tutorial.md", "cpp")?.as_bytes())?;
        let program = toolchain.build("cpp-tutorial", &[path], &[])?;
        // The game writes its save into the current folder.
        let printed = process::output(toolchain.start(&program).current_dir(&toolchain.out))?;
        assert_eq!(printed.trim_end(), code_blocks("docs/tutorial.md", "text")?.trim_end());
    }
    Ok(())
}

/// These take over the standard error stream or a function of the C library, as only POSIX allows.
#[test]
fn failures_are_printed_and_a_waiting_thread_sleeps() -> Result {
    let toolchain = Toolchain::from_env()?;
    for name in ["printing", "refusals", "blocked_allocator"] {
        Program::read(&source(&format!("posix/{name}.cpp")))?.run(&toolchain)?;
    }
    Ok(())
}

/// Where there are two compilers, the module that stays comes from the other one.
#[test]
fn shared_objects_agree_on_ids_and_can_be_unloaded() -> Result {
    let toolchains = toolchains()?;
    let (host, other) = (&toolchains[0], &toolchains[toolchains.len() - 1]);
    let flags = ["-fno-exceptions", "-fno-rtti", "-rdynamic", "-ldl"];
    let program = host.build("cpp-modules", &[source("modules/host.cpp")], &flags)?;
    let module = |name: &str| host.out.join(format!("cpp-module-{name}.so"));
    for (toolchain, name, order) in
        [(host, "first", "-DREVERSED=0"), (other, "reversed", "-DREVERSED=1")]
    {
        let mut compiler = compile(toolchain, &source("modules/module.cpp"));
        process::output(compiler.args([order, "-shared", "-fPIC", "-o"]).arg(module(name)))?;
    }
    std::fs::copy(module("first"), module("next"))?;
    process::output(host.start(&program).args(["first", "reversed", "next"].map(module))).map(drop)
}
