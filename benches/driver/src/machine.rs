//! What the figures were measured on and with.

use std::fs;

use xtask::{Result, process};

/// The size of the first core's cache of this level, where the kernel tells it.
pub fn cache_kib(level: u8) -> Option<u64> {
    let size = fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{level}/size"));
    size.ok()?.trim().strip_suffix('K')?.parse().ok()
}

pub fn processor() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        Some(fields.find(|(key, _)| key.trim() == name)?.1.trim())
    };
    let mut facts = vec![format!("{} cores", std::thread::available_parallelism()?)];
    facts.extend(field("cpu family").map(|family| format!("family {family}")));
    for level in [2, 3] {
        facts.extend(cache_kib(level).map(|kib| format!("L{level} {} MiB", kib as f64 / 1024.0)));
    }
    facts.extend(info.contains(" hypervisor").then(|| "virtual".into()));
    Ok(format!("{} ({})", field("model name").unwrap_or(std::env::consts::ARCH), facts.join(", ")))
}

/// The Rust and C compilers, with their versions.
pub fn compilers() -> Result<[String; 2]> {
    let ask = |variable, default, question| {
        process::output(process::command(&process::tool(variable, default)).arg(question))
    };
    let rustc = ask("RUSTC", "rustc", "--version")?;
    let cc = match ask("CC", "cc", "--version")?.contains("clang") {
        true => format!("clang {}", ask("CC", "cc", "-dumpversion")?.trim()),
        false => format!("gcc {}", ask("CC", "cc", "-dumpfullversion")?.trim()),
    };
    Ok([rustc.split(" (").next().unwrap_or_default().trim().into(), cc])
}
