//! Runs other programs, and turns their failures into messages that give the whole command.

use std::fs::File;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::{Result, env_words, root};

/// The cargo that runs this program, started in the root of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(root()).env("CARGO_TARGET_DIR", crate::target_dir());
    command
}

/// The words that start a tool: those of the environment variable, such as `ccache gcc`, or else
/// the default.
pub fn tool(variable: &str, default: &str) -> Vec<String> {
    let words = env_words(variable);
    if words.is_empty() { vec![default.to_owned()] } else { words }
}

/// A command from a program's name and its first arguments.
pub fn command(words: &[String]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// Runs a command that writes to the terminal.
pub fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| cannot_start(command, &error))?;
    if status.success() { Ok(()) } else { Err(failed(command, status).into()) }
}

/// Runs a command quietly and returns its standard output. An error holds all that it wrote.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| cannot_start(command, &error))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    Err(format!("{}\n{stdout}{stderr}", failed(command, output.status)).into())
}

/// Runs a command that might hang, and returns all that it wrote, which goes through the file `log`.
pub fn output_within(command: &mut Command, limit: Duration, log: &Path) -> Result<String> {
    let file = File::create(log)?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file);
    let mut child = command.spawn().map_err(|error| cannot_start(command, &error))?;
    let deadline = Instant::now() + limit;
    while child.try_wait()?.is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut note = String::new();
    if child.try_wait()?.is_none() {
        child.kill()?;
        note = format!(": stopped after {} s", limit.as_secs());
    }
    let status = child.wait()?;
    let text = String::from_utf8_lossy(&std::fs::read(log)?).into_owned();
    if status.success() {
        return Ok(text);
    }
    Err(format!("{}{note}\n{text}", failed(command, status)).into())
}

fn cannot_start(command: &Command, error: &std::io::Error) -> String {
    format!("cannot start `{}`: {error}", command.get_program().display())
}

fn failed(command: &Command, status: ExitStatus) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    format!("`{}` failed ({status})", words.join(" "))
}
