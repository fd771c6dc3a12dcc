//! Work that only Ingot's own developers ask for, each part behind a feature. With none, this does
//! nothing.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header")]
    header();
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
