//! What the archive holds, exports and needs.
//!
//! For another platform, name its archive in `INGOT_ARCHIVE`, and an `nm` that reads it in `NM`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use object::read::archive::ArchiveFile;
use xtask::cc::Toolchain;
use xtask::{process, root, size};

const C_RUNTIME: &[&str] =
    &["abort", "bcmp", "bzero", "free", "malloc", "memcmp", "memcpy", "memmove", "memset"];

/// The beginnings of names that a platform's compiler uses for C code too, and so always provides.
const COMPILER_SUPPORT: &[&str] = &[
    "_GLOBAL_OFFSET_TABLE_",
    // Arm: atomics that pick their instructions at run time.
    "__aarch64_",
    // Windows: stack probes and floats.
    "__chkstk",
    "_fltused",
    // WebAssembly: the machine's state, and multiplication with a wide result.
    "__indirect_function_table",
    "__multi3",
    "__stack_pointer",
];

fn archive() -> PathBuf {
    Toolchain::from_env().unwrap().dist.archive
}

/// The global symbols that the archive defines, and those that it needs.
fn symbols() -> (BTreeSet<String>, BTreeSet<String>) {
    let mut nm = process::command(&process::tool("NM", "nm"));
    let listing = process::output(nm.args(["-g", "-P"]).arg(archive())).unwrap();
    // Apple puts an underscore before every C name.
    let prefix = if listing.contains("\n_ingot_version ") { "_" } else { "" };
    let (mut defined, mut needed) = (BTreeSet::new(), BTreeSet::new());
    for line in listing.lines().filter(|line| !line.ends_with(':')) {
        if let [name, kind, ..] = line.split_whitespace().collect::<Vec<_>>()[..] {
            let set = if kind == "U" { &mut needed } else { &mut defined };
            set.insert(name.strip_prefix(prefix).unwrap_or(name).to_owned());
        }
    }
    (defined, needed)
}

#[test]
fn holds_one_object() {
    let bytes = std::fs::read(archive()).unwrap();
    assert_eq!(ArchiveFile::parse(&*bytes).unwrap().members().count(), 1);
}

#[test]
fn exports_exactly_the_listed_functions() {
    let list = std::fs::read_to_string(root().join("ffi/exports.txt")).unwrap();
    let listed: BTreeSet<String> = list.lines().map(String::from).collect();
    assert!(listed.iter().all(|name| name.starts_with("ingot_")));
    let (mut defined, _) = symbols();
    // MSVC's convention for constants: they are named by their bytes, and the linker merges them.
    defined.retain(|name| !["__real@", "__xmm@"].iter().any(|start| name.starts_with(start)));
    let differing: Vec<_> = defined.symmetric_difference(&listed).collect();
    assert!(differing.is_empty(), "in only one of ffi/exports.txt and the archive: {differing:?}");
}

#[test]
fn needs_only_memory_functions_and_abort() {
    let (_, mut needed) = symbols();
    assert!(!needed.is_empty(), "the listing was misread");
    needed.retain(|name| !C_RUNTIME.contains(&name.as_str()));
    needed.retain(|name| !COMPILER_SUPPORT.iter().any(|start| name.starts_with(start)));
    assert!(needed.is_empty(), "the archive also needs {needed:?}");
}

#[test]
fn code_and_data_fit_in_750_kib() {
    let bytes = size::code_and_data(&archive()).unwrap();
    assert!((1..=size::LIBRARY_LIMIT).contains(&bytes), "code and data take {bytes} bytes");
}

#[test]
#[cfg(target_os = "linux")]
fn code_and_data_of_the_minimal_program_fit_in_280_kib() {
    let program = size::link_minimal(&Toolchain::from_env().unwrap()).unwrap();
    let bytes = size::code_and_data(&program).unwrap();
    assert!((1..=size::MINIMAL_LIMIT).contains(&bytes), "code and data take {bytes} bytes");
}
