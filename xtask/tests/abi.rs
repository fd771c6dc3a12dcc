//! The C ABI only grows. Each folder in `tests/abi` holds the header of one release, which is never
//! edited; a release that adds to the API adds a folder.

use std::path::{Path, PathBuf};

use xtask::cc::Toolchain;
use xtask::dist::Dist;
use xtask::{Result, entries, process, root, write_if_changed};

fn releases() -> Vec<PathBuf> {
    let mut folders = entries(&root().join("tests/abi")).unwrap();
    folders.retain(|path| path.is_dir());
    assert!(!folders.is_empty());
    folders
}

fn header(release: &Path) -> String {
    std::fs::read_to_string(release.join("ingot/ingot.h")).unwrap()
}

/// Checks a C11 file against today's header.
fn compile(source: &Path, flags: &[&str]) -> Result<String> {
    let mut compiler = Toolchain::from_env()?.compiler(source);
    process::output(compiler.args(["-std=c11", "-fsyntax-only"]).args(flags).arg(source))
}

/// The name in a declaration such as `void *user` or `void (*free)(void *user)`.
fn declared_name(declaration: &str) -> &str {
    let up_to_name = declaration.split([')', '[', ';']).next().unwrap();
    up_to_name.rsplit([' ', '*']).next().unwrap()
}

/// The name of the struct whose definition begins on this line.
fn struct_name(line: &str) -> Option<&str> {
    line.strip_prefix("typedef struct ")?.strip_suffix(" {")
}

/// C that compiles only if today's header still says all that an old one says.
///
/// C allows a macro, a typedef or a function to be declared again only as it was. A struct cannot
/// be, so it is declared under another name and compared field by field.
fn restate(old_header: &str) -> String {
    let body = old_header.split_once("#define INGOT_H\n").unwrap().1;
    let body = body.rsplit_once("#endif").unwrap().0;
    let mut code = String::from("#include <ingot/ingot.h>\n");
    let mut lines = body.lines().filter(|line| !line.trim_start().starts_with("///"));
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix("#define ").and_then(|l| l.split([' ', '(']).next()) {
            code += &format!("#ifndef {name}\n#error {name} is gone\n#endif\n");
        }
        let Some(name) = struct_name(line) else {
            code += &format!("{line}\n");
            continue;
        };
        let fields: String = lines.by_ref().take_while(|line| !line.starts_with('}')).collect();
        code += &format!("struct old_{name} {{{fields}}};\n");
        for field in fields.split_terminator(';').map(declared_name) {
            let [new, old] = [name, &format!("struct old_{name}")].map(|of| {
                (format!("offsetof({of}, {field})"), format!("__typeof__(&(({of} *)0)->{field})"))
            });
            code += &format!(
                "_Static_assert({} == {} && __builtin_types_compatible_p({}, {}), \"{name}.{field}\");\n",
                new.0, old.0, new.1, old.1
            );
        }
    }
    code
}

fn still_holds(old_header: &str, file_name: &str) -> Result<String> {
    let source = xtask::target_dir().join("abi").join(file_name);
    write_if_changed(&source, restate(old_header).as_bytes())?;
    compile(&source, &[])
}

#[test]
fn every_released_declaration_still_holds() {
    for release in releases() {
        still_holds(&header(&release), "released.c").unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_changed_declaration_is_noticed() {
    let released = header(&releases()[0]);
    for (from, to) in [
        ("#define INGOT_BUSY 6", "#define INGOT_BUSY 60"),
        ("typedef uint64_t ingot_job;", "typedef uint32_t ingot_job;"),
        ("uint32_t ingot_version(void);", "uint64_t ingot_version(void);"),
        ("    uint32_t worker;", "    int32_t worker;"),
        ("    uint32_t kind;", ""),
        ("#define INGOT_BUSY 6", "#define INGOT_GONE 6"),
    ] {
        assert!(released.contains(from));
        assert!(still_holds(&released.replace(from, to), "changed.c").is_err(), "{from} to {to}");
    }
}

#[test]
fn every_released_function_is_still_exported() {
    let exports = std::fs::read_to_string(root().join("ffi/exports.txt")).unwrap();
    for release in releases() {
        let header = header(&release);
        let starts_declaration = |line: &&str| line.starts_with(|c: char| c.is_ascii_lowercase());
        let heads = header.lines().filter(starts_declaration).filter_map(|l| l.split_once('('));
        let mut names: Vec<_> = heads.map(|(head, _)| declared_name(head)).collect();
        names.retain(|name| name.starts_with("ingot_"));
        assert!(names.contains(&"ingot_version"));
        names.retain(|name| !exports.lines().any(|export| export == *name));
        assert!(names.is_empty(), "no longer exported: {names:?}");
    }
}

#[test]
fn structs_keep_their_layouts_on_32_and_64_bits() {
    let widths: &[&[&str]] = if cfg!(target_arch = "x86_64") {
        &[&["-m64"], &["-m32", "-malign-double", "-ffreestanding"]]
    } else {
        &[&[]]
    };
    for flags in widths {
        compile(&root().join("tests/abi/layout.c"), flags)
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn the_layouts_name_every_field_of_the_header() {
    let layouts = std::fs::read_to_string(root().join("tests/abi/layout.c")).unwrap();
    let today = header(&root().join("include"));
    let mut lines = today.lines().filter(|line| !line.trim_start().starts_with("///"));
    let mut missing = vec![];
    while let Some(line) = lines.next() {
        let Some(name) = struct_name(line) else { continue };
        let fields: String = lines.by_ref().take_while(|line| !line.starts_with('}')).collect();
        let wanted = fields.split_terminator(';').map(declared_name);
        missing.extend(wanted.map(|field| format!("AT({name}, {field},")));
    }
    assert!(missing.iter().any(|line| line == "AT(ingot_view, count,"));
    missing.retain(|line| !layouts.contains(line));
    assert!(missing.is_empty(), "tests/abi/layout.c lacks {missing:?}");
}

#[test]
fn a_host_built_with_a_released_header_links_and_passes() {
    let today = Toolchain::from_env().unwrap();
    for include in releases() {
        let old = Toolchain { dist: Dist { include, ..today.dist.clone() }, ..today.clone() };
        old.build("old-host", &[root().join("tests/abi/old_host.c")], &[])
            .and_then(|program| process::output(&mut old.start(&program)))
            .unwrap_or_else(|error| panic!("{error}"));
    }
}
