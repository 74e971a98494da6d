//! Timing one run of a shell command.

use std::io::{self, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// The shell, and its flag for a command line.
const SHELL: [&str; 2] = if cfg!(windows) {
    ["cmd", "/C"]
} else {
    ["sh", "-c"]
};

/// How much of the end of a failed command's errors is read.
const MESSAGE_BYTES: u64 = 400;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("failed with {status}{message}")]
    Failed { status: ExitStatus, message: String },
    #[error("was stopped after {0:.1?}, its share of --seconds")]
    TooSlow(Duration),
    #[error("could not be run: {0}")]
    NotRun(#[from] io::Error),
}

/// The milliseconds that `command` takes to succeed. It is killed after `limit`.
pub fn time(command: &str, limit: Duration) -> Result<f64, Failure> {
    let mut errors = tempfile::tempfile()?;
    let mut shell = Command::new(SHELL[0]);
    shell
        .args([SHELL[1], command])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(errors.try_clone()?);

    let start = Instant::now();
    let mut child = shell.spawn()?;
    let Some(status) = child.wait_timeout(limit)? else {
        child.kill()?;
        child.wait()?;
        return Err(Failure::TooSlow(limit));
    };
    if status.success() {
        return Ok(start.elapsed().as_secs_f64() * 1e3);
    }

    let length = errors.metadata()?.len();
    errors.seek(io::SeekFrom::Start(length.saturating_sub(MESSAGE_BYTES)))?;
    let mut end = Vec::new();
    io::copy(&mut io::Read::take(errors, MESSAGE_BYTES), &mut end)?;
    let end = String::from_utf8_lossy(&end);
    let message = end.trim().lines().last().map(|line| format!(": {line:?}"));
    Err(Failure::Failed {
        status,
        message: message.unwrap_or_default(),
    })
}
