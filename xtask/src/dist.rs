//! `cargo xtask dist`: the headers, and an archive of one object that exports only `ingot_*`.
//!
//! Cargo's own static library also holds Rust's `compiler_builtins`, whose `fmod` and the like
//! would replace the host's. With whole-program optimisation all of Ingot is one member of that
//! library, so that member is taken out and archived alone.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;

use crate::sanitize::Sanitizer;
use crate::{Result, entries, process, root, target_dir, write_if_changed};

/// A library that programs can be compiled against.
#[derive(Clone, Debug)]
pub struct Dist {
    /// The folder that holds `ingot/ingot.h`.
    pub include: PathBuf,
    pub archive: PathBuf,
}

/// How to build the library. The default is the release build for this machine, in `target/dist`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that gets `include` and `lib`. Give each variant its own.
    pub out: Option<PathBuf>,
    /// A Rust target triple.
    pub target: Option<String>,
    /// More arguments for cargo, such as `--features`.
    pub cargo_args: Vec<String>,
    /// More environment variables for cargo, such as `RUSTFLAGS`.
    pub env: Vec<(String, String)>,
    /// Changes the file of the compiled object in place.
    pub rewrite_object: Option<fn(&Path) -> Result>,
}

/// Builds the library as it ships.
pub fn dist() -> Result<Dist> {
    Options::default().build()
}

impl Options {
    /// Builds the headers and the archive. Any number of threads and processes may do so at once,
    /// and what is up to date is left untouched.
    pub fn build(&self) -> Result<Dist> {
        let _lock = lock()?;
        let out = self.out.clone().unwrap_or_else(|| target_dir().join("dist"));
        let (object, archive) = self.file_names();
        let dist = Dist { include: out.join("include"), archive: out.join("lib").join(archive) };
        mirror(&root().join("include"), &dist.include)?;

        let code = self.compile()?;
        let archived = fs::read(&dist.archive).unwrap_or_default();
        if member(&archived, object).ok() != Some(&code) {
            write_if_changed(&dist.archive, &self.archive(&code)?)?;
        }
        Ok(dist)
    }

    /// Builds only the object, for a build system that archives or links it by itself.
    pub fn build_object(&self, path: &Path) -> Result {
        let _lock = lock()?;
        write_if_changed(path, &self.compile()?).map(drop)
    }

    fn is_msvc(&self) -> bool {
        self.target.as_ref().map_or(cfg!(target_env = "msvc"), |target| target.ends_with("-msvc"))
    }

    /// The names of the object and of the archive.
    fn file_names(&self) -> (&str, &str) {
        if self.is_msvc() { ("ingot.obj", "ingot.lib") } else { ("ingot.o", "libingot.a") }
    }

    /// The bytes of the object.
    fn compile(&self) -> Result<Vec<u8>> {
        let mut cargo = process::cargo();
        cargo.args(["rustc", "--quiet", "--release", "--package", "ingot-ffi"]);
        cargo.args(["--crate-type", "staticlib", "--features", "standalone"]);
        cargo.arg("--target-dir").arg(work_dir());
        let mut built = work_dir();
        if let Some(target) = &self.target {
            cargo.args(["--target", target]);
            built.push(target);
        }
        process::run(cargo.args(&self.cargo_args).envs(self.env.iter().cloned()))?;

        built.push("release");
        built.push(if self.is_msvc() { "ingot_ffi.lib" } else { "libingot_ffi.a" });
        let library = fs::read(&built).map_err(|error| format!("{}: {error}", built.display()))?;
        let code = member(&library, "ingot_ffi")?;
        let Some(rewrite) = self.rewrite_object else { return Ok(code.to_vec()) };
        let object = work_dir().join(self.file_names().0);
        fs::write(&object, code)?;
        rewrite(&object)?;
        Ok(fs::read(object)?)
    }

    /// The bytes of an archive that holds the object, with the index that linkers need.
    fn archive(&self, code: &[u8]) -> Result<Vec<u8>> {
        let (object, archive) = self.file_names();
        let dir = work_dir().join("archive");
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        write_if_changed(&dir.join(object), code)?;
        let mut archiver;
        if self.is_msvc() {
            archiver = process::command(&process::tool("AR", "lib"));
            archiver.args(["/nologo", &format!("/out:{archive}"), object]);
        } else {
            archiver = process::command(&process::tool("AR", "ar"));
            archiver.args(["crs", archive, object]);
        }
        process::output(archiver.current_dir(&dir))?;
        Ok(fs::read(dir.join(archive))?)
    }
}

/// Apart from cargo's usual folder, so that a test or a benchmark can build the library while the
/// cargo that started it still runs.
fn work_dir() -> PathBuf {
    target_dir().join("dist-build")
}

fn lock() -> Result<File> {
    fs::create_dir_all(work_dir())?;
    let file = File::create(work_dir().join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// The one member of an archive whose name begins with `prefix`.
fn member<'a>(archive: &'a [u8], prefix: &str) -> Result<&'a [u8]> {
    let mut found = Vec::new();
    for member in ArchiveFile::parse(archive)?.members() {
        let member = member?;
        if member.name().starts_with(prefix.as_bytes()) {
            found.push(member.data(archive)?);
        }
    }
    match found[..] {
        [object] => Ok(object),
        _ => Err(format!(
            "Ingot was compiled to {} objects, not one: \
             the release profile needs `lto = true` and `codegen-units = 1`",
            found.len()
        )
        .into()),
    }
}

/// Copies a folder's files where they differ.
fn mirror(from: &Path, to: &Path) -> Result {
    for source in entries(from)? {
        let copy = to.join(source.strip_prefix(from)?);
        if source.is_dir() {
            mirror(&source, &copy)?;
        } else {
            write_if_changed(&copy, &fs::read(&source)?)?;
        }
    }
    Ok(())
}

pub fn command(args: &[String]) -> Result {
    let mut options = Options::default();
    let mut object = None;
    let mut sanitizer = None;
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let mut value = || args.next().ok_or(format!("{arg} needs a value"));
        match arg.as_str() {
            "--out" => options.out = Some(std::path::absolute(value()?)?),
            "--object" => object = Some(PathBuf::from(value()?)),
            "--target" => options.target = Some(value()?.clone()),
            "--sanitize" => sanitizer = Some(Sanitizer::from_name(value()?)?),
            "--no-c-runtime" => options.cargo_args.push("--no-default-features".into()),
            _ => return Err(format!("dist has no option {arg}; see `cargo xtask help`").into()),
        }
    }
    if let Some(sanitizer) = sanitizer {
        sanitizer.instrument(&mut options)?;
    }
    if let Some(path) = object {
        return options.build_object(&path);
    }
    let dist = options.build()?;
    println!("{}\n{}", dist.include.display(), dist.archive.display());
    Ok(())
}
