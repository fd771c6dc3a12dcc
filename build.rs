//! Work that only Ingot's own developers ask for, each part behind a feature. With none, this does
//! nothing.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header")]
    header();
    #[cfg(feature = "benches")]
    scenes();
}

/// Generates the C header from `ffi/`, for `cargo xtask header`, which says where it goes.
#[cfg(feature = "header")]
fn header() {
    println!("cargo::rerun-if-env-changed=INGOT_HEADER_OUT");
    let Ok(out) = std::env::var("INGOT_HEADER_OUT") else { return };
    for path in ["ffi/src", "ffi/cbindgen.toml", &out] {
        println!("cargo::rerun-if-changed={path}");
    }
    let config = cbindgen::Config::from_file("ffi/cbindgen.toml").expect("reading cbindgen.toml");
    let builder = cbindgen::Builder::new().with_config(config).with_src("ffi/src/lib.rs");
    builder.generate().expect("generating the header").write_to_file(out);
}

/// Compiles the C scenes for `benches/scenes.rs`, which alone links them.
#[cfg(feature = "benches")]
fn scenes() {
    let folders = ["benches/harness", "benches/scenes/ingot"];
    for folder in folders.iter().chain(&["include"]) {
        println!("cargo::rerun-if-changed={folder}");
    }
    let entries = folders.into_iter().flat_map(|folder| std::fs::read_dir(folder).expect(folder));
    let paths = entries.map(|entry| entry.expect("listing the scenes").path());
    let is_c =
        |path: &std::path::PathBuf| path.extension().is_some_and(|extension| extension == "c");
    let mut build = cc::Build::new();
    build.files(paths.filter(is_c).filter(|path| !path.ends_with("main.c")));
    build.includes(["benches/harness", "include"]).std("c11").flag("-ffp-contract=off");
    build.cargo_metadata(false).compile("ingot_scenes");
    println!("cargo::rustc-link-search={}", std::env::var("OUT_DIR").expect("cargo sets OUT_DIR"));
}
