//! How much code and data Ingot adds to a program, and the limits that the tests hold it to.

use std::path::{Path, PathBuf};

use crate::cc::Toolchain;
use crate::{Result, process, root};

/// The most bytes of code and data in the whole archive.
pub const LIBRARY_LIMIT: usize = 750 * 1024;
/// The most bytes of code and data in the program of [`link_minimal`].
pub const MINIMAL_LIMIT: usize = 280 * 1024;

/// Links `examples-c/minimal.c` without the sections that it does not use, and returns its path.
pub fn link_minimal(toolchain: &Toolchain) -> Result<PathBuf> {
    let source = root().join("examples-c/minimal.c");
    toolchain.build("minimal-gc-sections", &[source], &["-O2", "-Wl,--gc-sections"])
}

/// Returns the bytes of code and data in an archive or a program, by binutils' `size` or `SIZE`.
pub fn code_and_data(file: &Path) -> Result<usize> {
    let table = process::output(process::command(&process::tool("SIZE", "size")).arg(file))?;
    let total = || {
        let (headings, sizes) = table.split_once('\n')?;
        let mut columns = headings.split_whitespace().zip(sizes.split_whitespace());
        columns.find(|(heading, _)| *heading == "dec")?.1.parse().ok()
    };
    Ok(total().ok_or(format!("`size` gave no total for {}:\n{table}", file.display()))?)
}
