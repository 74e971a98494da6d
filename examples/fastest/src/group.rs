//! Running a process so that nothing which it starts outlives it.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// The exit status that shells give to an interrupted program.
const INTERRUPTED: i32 = 130;

/// The process that leads the group now running.
fn leader() -> MutexGuard<'static, Option<u32>> {
    static LEADER: Mutex<Option<u32>> = Mutex::new(None);
    LEADER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ctrl-C does not reach a group of its own, so this program has to end it.
pub fn kill_on_interrupt() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        // The lock is held to the end, so that no other command starts.
        let mut leader = leader();
        kill_group(leader.take());
        std::process::exit(INTERRUPTED);
    })
}

/// The exit status and the time taken, or `None` if the command still ran at the limit.
pub fn run(command: &mut Command, limit: Duration) -> io::Result<Option<(ExitStatus, Duration)>> {
    let start = Instant::now();
    let mut child = spawn(command)?;
    let status = child.wait_timeout(limit);
    let time = start.elapsed();
    // A child that is left behind would slow the runs that follow.
    kill_group(leader().take());
    child.kill()?;
    child.wait()?;
    Ok(status?.map(|status| (status, time)))
}

fn spawn(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut leader = leader();
    command.spawn().inspect(|child| *leader = Some(child.id()))
}

/// Only Unix has process groups.
#[cfg_attr(not(unix), allow(unused_variables))]
fn kill_group(leader: Option<u32>) {
    #[cfg(unix)]
    if let Some(group) = leader.and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())) {
        // This fails if the group is empty already.
        _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}
