//! Picks the best prompt with slow, paid, unreliable model calls on worker threads.
//!
//! `cargo run --release --features serde --example prompt_selection`
//!
//! Kill it at any moment and run it again: it carries on from its checkpoint. To use it on your
//! own prompts, replace `PROMPTS` and the body of `Model::score`.

use bestarm::BoxedError;
use bestarm::prelude::*;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

/// Each prompt, with the accuracy that the simulated model has on it.
const PROMPTS: [(&str, f64); 8] = [
    ("Answer the question.", 0.52),
    ("Answer in one word.", 0.41),
    ("Think step by step, then answer.", 0.70),
    ("You are a careful expert. Answer.", 0.57),
    ("List the facts given, then answer.", 0.64),
    ("Solve it, check your work, then answer.", 0.80),
    ("Rephrase the question, then answer.", 0.55),
    ("Give your first instinct.", 0.35),
];

/// The chance of certifying a prompt that is more than `EPSILON` worse than the best.
const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.02;
const MAX_CALLS: u64 = 5_000;

/// Picks the best prompt, and resumes from its checkpoint after being killed.
#[derive(Parser)]
pub struct Options {
    /// Where the study is saved. Delete the file to start again.
    #[arg(long, default_value = "prompt_selection.json")]
    checkpoint: PathBuf,
    /// The results between checkpoints.
    #[arg(long, default_value_t = 10)]
    every: u64,
    /// The calls in flight at once.
    #[arg(long, default_value_t = 8)]
    workers: usize,
    /// How long a simulated call takes on average, in milliseconds.
    #[arg(long, default_value_t = 50)]
    latency: u16,
    /// A file that gets one line, the ticket, for each call that is paid for.
    #[arg(long)]
    bill: Option<PathBuf>,
}

/// What is being decided. A checkpoint is only resumed if none of this has changed.
#[derive(PartialEq, Serialize, Deserialize)]
struct Question {
    prompts: Vec<String>,
    /// As text, because JSON may alter the last digit of a float.
    settings: String,
}

struct Model {
    latency: Duration,
    bill: Option<File>,
}

impl Model {
    /// Scores the ticket's prompt, from 0 to 1, on a question drawn at random.
    ///
    /// An error means "try again". If the prompt itself is to blame, return a score of 0.
    fn score(&self, ticket: Ticket) -> Result<f64, BoxedError> {
        let mut rng = rand::rng();
        std::thread::sleep(self.latency.mul_f64(rng.random_range(0.2..1.8)));
        if rng.random_bool(0.03) {
            return Err("the model timed out".into());
        }
        if let Some(mut bill) = self.bill.as_ref() {
            bill.write_all(format!("{ticket}\n").as_bytes())?;
        }
        Ok(rng.random_bool(PROMPTS[ticket.arm()].1).into())
    }
}

fn resume_or_start(path: &Path, question: &Question) -> Result<Study<WithConfidence>, BoxedError> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let algorithm = bestarm::with_confidence(DELTA)
                .epsilon(EPSILON)
                .max_pulls(MAX_CALLS);
            let problem = Problem::bounded(question.prompts.len(), 0.0, 1.0);
            return Ok(Study::new(algorithm, problem, rand::random())?);
        }
        text => text?,
    };
    let (asked, study): (Question, Study<WithConfidence>) = serde_json::from_str(&text)?;
    if asked != *question {
        return Err("it is the checkpoint of other prompts or settings".into());
    }
    eprintln!("Resuming with {} results.", study.progress().told);
    Ok(study)
}

/// Replaces the file in one step, so that a kill leaves either the old contents or the new.
fn write_atomically(path: &Path, contents: &[u8]) -> std::io::Result<()> {
    let mut draft = path.as_os_str().to_owned();
    draft.push(".partial");
    let mut file = File::create(&draft)?;
    file.write_all(contents)?;
    file.sync_all()?;
    fs::rename(&draft, path)
}

fn about(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{}: {error}", path.display())
}

/// Runs the selection to its end, and returns the table of results.
pub fn select(options: &Options) -> Result<String, BoxedError> {
    let question = Question {
        prompts: PROMPTS.map(|(prompt, _)| prompt.to_owned()).into(),
        settings: format!("delta {DELTA}, epsilon {EPSILON}, at most {MAX_CALLS} calls"),
    };
    let open = |path: &Path| -> Result<File, String> {
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .map_err(|error| about(path, error))
    };
    let model = Model {
        latency: Duration::from_millis(options.latency.into()),
        bill: options.bill.as_deref().map(open).transpose()?,
    };
    let path = options.checkpoint.as_path();
    let mut study = resume_or_start(path, &question)
        .map_err(|error| about(path, format!("cannot resume: {error}")))?;

    let style = ProgressStyle::with_template("{bar:40} {pos} of at most {len} calls, {elapsed}")?;
    let bar = ProgressBar::new(MAX_CALLS).with_style(style);
    let outcome = study
        .driver()
        .on_progress(|progress| bar.set_position(progress.told))
        .checkpoint(options.every, |study| -> Result<(), BoxedError> {
            let json = serde_json::to_vec(&(&question, study))?;
            Ok(write_atomically(path, &json).map_err(|error| about(path, error))?)
        })
        .run_parallel(options.workers, |ticket| model.score(ticket));
    bar.finish_and_clear();
    Ok(outcome?.table().names(&question.prompts).to_string())
}

fn main() -> ExitCode {
    match select(&Options::parse()) {
        Ok(table) => {
            println!("{table}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
