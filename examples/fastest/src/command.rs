//! Timing one run of a shell command.

use crate::group;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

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
    #[error("could not be run: {0}")]
    NotRun(#[from] io::Error),
}

/// The time that `command` takes to succeed, or `None` if it was killed at `limit`.
pub fn time(command: &str, limit: Duration) -> Result<Option<Duration>, Failure> {
    let errors = tempfile::tempfile()?;
    let mut shell = Command::new(SHELL[0]);
    shell
        .args([SHELL[1], command])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(errors.try_clone()?);
    match group::run(&mut shell, limit)? {
        Some((status, _)) if !status.success() => {
            let message = last_line(errors)?.map(|line| format!(": {line:?}"));
            let message = message.unwrap_or_default();
            Err(Failure::Failed { status, message })
        }
        ending => Ok(ending.map(|(_, time)| time)),
    }
}

fn last_line(mut file: File) -> io::Result<Option<String>> {
    let length = file.metadata()?.len();
    file.seek(io::SeekFrom::Start(length.saturating_sub(MESSAGE_BYTES)))?;
    let mut end = Vec::new();
    file.take(MESSAGE_BYTES).read_to_end(&mut end)?;
    Ok(String::from_utf8_lossy(&end)
        .trim()
        .lines()
        .last()
        .map(str::to_owned))
}
