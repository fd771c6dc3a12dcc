//! How the archive behaves in a host: beside libm, C++ and other Rust code, and after a panic.
#![cfg(target_os = "linux")]

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use xtask::cc::Toolchain;
use xtask::{dist, process, root, target_dir};

#[test]
fn links_beside_another_rust_archive_in_either_order_and_leaves_fmod_to_libm() {
    let toolchain = Toolchain::from_env().unwrap();
    std::fs::create_dir_all(&toolchain.out).unwrap();
    let [host, other, program] = ["host.o", "libother.a", "host"].map(|f| toolchain.out.join(f));

    let mut rustc = process::command(&process::tool("RUSTC", "rustc"));
    rustc.args(["--edition=2024", "--crate-type=staticlib", "-Cstrip=debuginfo", "-o"]).arg(&other);
    process::output(rustc.arg(root().join("tests/archive/other.rs"))).unwrap();
    let source = root().join("tests/archive/host.cpp");
    process::output(toolchain.compiler(&source).arg("-c").arg(&source).arg("-o").arg(&host))
        .unwrap();

    let run = |libraries: &[&PathBuf]| {
        let mut linker = process::command(&toolchain.cxx);
        linker.arg(&host).args(libraries).args(&toolchain.flags);
        process::output(linker.args(["-pthread", "-ldl", "-o"]).arg(&program)).unwrap();
        process::output(&mut toolchain.start(&program)).unwrap()
    };
    // The C++ driver would move a plain `-lm` to the end.
    let (ingot, libm) = (&toolchain.dist.archive, &PathBuf::from("-Wl,-lm"));
    // The other archive is cargo's usual kind, with an `fmod` of its own, so libm goes before it.
    assert_eq!(run(&[ingot, libm, &other]), "fmod is libm's\n");
    assert_eq!(run(&[libm, &other, ingot]), "fmod is libm's\n");
}

/// Runs `fatal.c`, sees it abort, and returns the lines that its handler wrote.
fn provoke_panic(args: &[&str]) -> Vec<String> {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let options = dist::Options {
            out: Some(target_dir().join("dist-test-panic")),
            cargo_args: vec!["--features=test-panic".into()],
            ..Default::default()
        };
        let toolchain = Toolchain::new(options.build().unwrap());
        toolchain.build("fatal", &[root().join("tests/archive/fatal.c")], &[]).unwrap()
    });
    const SIGABRT: i32 = 6;
    // Any core file goes beside the program.
    let output = Command::new(&*PROGRAM).args(args).current_dir(PROGRAM.parent().unwrap()).output();
    let output = output.unwrap();
    assert_eq!(output.status.signal(), Some(SIGABRT));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

#[test]
fn the_fatal_handler_gets_the_message_and_the_place_before_the_abort() {
    let [file, line, message] = provoke_panic(&["2"]).try_into().unwrap();
    assert_eq!(message, "provoked with 2éé");
    let source = std::fs::read_to_string(root().join(file)).unwrap();
    let place = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
    assert!(place.contains("panic!(\"provoked with"), "{place}");
}

#[test]
fn a_long_message_is_cut_between_characters() {
    // The numbers differ in length, so one of the cuts falls inside a character.
    for padding in ["999", "1000"] {
        let message = &provoke_panic(&[padding])[2];
        assert!(message.starts_with(&format!("provoked with {padding}é")));
        assert!((500..512).contains(&message.len()));
    }
}

#[test]
fn without_a_handler_a_panic_only_aborts() {
    assert!(provoke_panic(&["0", "unset"]).is_empty());
}
