//! Warming the commands up, and racing them.
//!
//! The rewards are the logarithms of the times. That keeps the quantiles in their order and makes
//! the tolerance a percentage, which no slow first run can inflate.

use crate::{Fallible, Options, command};
use bestarm::WithConfidence;
use bestarm::prelude::*;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::{Duration, Instant};

pub struct Race<'a> {
    options: &'a Options,
    study: Study<WithConfidence>,
    deadline: Instant,
    bar: ProgressBar,
}

pub struct Finish {
    pub outcome: Outcome,
    pub timeout: Duration,
    /// How many runs of each command were killed at the timeout.
    pub hangs: Vec<u64>,
}

enum Run {
    Took(Duration),
    Hung,
    /// The command is out of the race.
    Failed,
}

impl<'a> Race<'a> {
    /// Refuses bad options before any command is run.
    pub fn new(options: &'a Options) -> Fallible<Self> {
        if !(0.0..f64::INFINITY).contains(&options.within) {
            return Err("--within must be a percentage of 0 or more".into());
        }
        let algorithm = with_confidence(options.delta).epsilon((options.within / 100.0).ln_1p());
        let problem = Problem::new(options.commands.len())
            .quantile(options.quantile)
            .minimize();
        let style =
            ProgressStyle::with_template("{spinner} {elapsed}: {pos} runs, now {wide_msg}")?;
        Ok(Self {
            options,
            study: Study::new(algorithm, problem, rand::random())?,
            deadline: Instant::now() + options.seconds,
            bar: (ProgressBar::no_length().with_style(style)).with_finish(ProgressFinish::AndClear),
        })
    }

    pub fn run(mut self) -> Fallible<Finish> {
        let quickest = self.warm_up()?.unwrap_or_default();
        let timeout =
            (self.options.timeout).unwrap_or((self.options.seconds / 20).max(3 * quickest));
        let mut hangs = vec![0; self.options.commands.len()];
        while Instant::now() < self.deadline
            && let Ask::Pull(ticket) = self.study.ask()
        {
            let time = match self.time(ticket.arm(), timeout)? {
                Run::Took(time) => time,
                // Leaving it out would make a command that often hangs look quick.
                Run::Hung => {
                    hangs[ticket.arm()] += 1;
                    timeout
                }
                Run::Failed => continue,
            };
            self.study.tell(ticket, time.as_secs_f64().ln())?;
        }

        let outcome = self.study.outcome();
        let best = outcome.best();
        let runs = outcome.counts()[best];
        if runs == 0 {
            return Err("no winner: time ran out before the first run, so raise --seconds".into());
        }
        if hangs[best] as f64 > (1.0 - self.options.quantile) * runs as f64 {
            let cause = format!("even the leader hung in {} of {runs} runs", hangs[best]);
            return Err(
                format!("no winner: {cause}, so raise --timeout from {timeout:.1?}").into(),
            );
        }
        // What broke another command may have broken the winner since its last run.
        if !outcome.retired().is_empty() && matches!(self.time(best, timeout)?, Run::Failed) {
            return Err("no winner: the leader has begun to fail too".into());
        }
        Ok(Finish {
            outcome,
            timeout,
            hangs,
        })
    }

    /// Returns the quickest time. The commands share half of `--seconds`, and the timeout does
    /// not apply, because a first run may be far slower than the rest.
    fn warm_up(&mut self) -> Fallible<Option<Duration>> {
        let commands = self.options.commands.len();
        let mut times = Vec::new();
        for arm in 0..commands {
            let end = Instant::now() + self.options.seconds.div_f64(2.0 * commands as f64);
            for _ in 0..self.options.warmup {
                let Some(left) = end.checked_duration_since(Instant::now()) else {
                    break;
                };
                match self.time(arm, left)? {
                    Run::Took(time) => times.push(time),
                    Run::Hung | Run::Failed => break,
                }
            }
        }
        Ok(times.into_iter().min())
    }

    /// Prepares and times one run, and retires a command that fails.
    fn time(&mut self, arm: usize, limit: Duration) -> Fallible<Run> {
        let commands = &self.options.commands;
        self.bar.set_message(format!("{:?}", commands[arm]));
        self.bar.inc(1);
        if let Some(prepare) = &self.options.prepare {
            command::time(prepare, self.options.seconds)
                .map_err(|failure| format!("--prepare {failure}"))?
                .ok_or("--prepare took all of --seconds")?;
        }
        let failure = match command::time(&commands[arm], limit) {
            Ok(time) => return Ok(time.map_or(Run::Hung, Run::Took)),
            Err(failure) => failure,
        };
        self.bar
            .suspend(|| eprintln!("Left out: {:?} {failure}", commands[arm]));
        // The last command would win by default.
        if self.study.outcome().retired().len() + 2 >= commands.len() {
            return Err("no winner: fewer than two commands work".into());
        }
        self.study.retire(arm)?;
        Ok(Run::Failed)
    }
}
