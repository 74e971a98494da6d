//! Picks the best prompt on a test set, with slow, paid, unreliable model calls on tokio.
//!
//! `cargo run --release -p prompt_selection`
//!
//! The model is simulated unless `--url` names an OpenAI-compatible service. Kill the program at
//! any moment and run it again: it carries on from its checkpoint.

mod model;
mod test_set;

use bestarm::BoxedError;
use bestarm::prelude::*;
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use model::{Model, ModelOptions};
use std::path::PathBuf;
use std::process::ExitCode;
use test_set::TestSet;

const PROMPTS: [&str; 8] = [
    "Answer the question.",
    "Answer with one number.",
    "Think step by step, then answer.",
    "You are a careful expert. Answer.",
    "List the facts given, then answer.",
    "Solve it, check your work, then answer.",
    "Rephrase the question, then answer.",
    "Give your first instinct.",
];

/// The chance of certifying a prompt that is more than `EPSILON` worse than the best.
const DELTA: f64 = 0.05;
const EPSILON: f64 = 0.02;

/// Picks the best prompt, and resumes from its checkpoint after being killed.
#[derive(Parser)]
pub struct Options {
    /// A prompt to compare, in place of the built-in ones. Repeat it for each.
    #[arg(long = "prompt", value_name = "PROMPT")]
    prompts: Vec<String>,
    /// A prompt that joins the saved study, even after its verdict. Repeat it for each.
    #[arg(long, value_name = "PROMPT")]
    add: Vec<String>,
    /// A CSV file with the columns `question` and `answer`, in place of the built-in sums.
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// The most scores to pay for.
    #[arg(long, default_value_t = 5_000)]
    max_calls: u64,
    /// Allows the saved study this many more scores, each time that it is given.
    #[arg(long, default_value_t = 0)]
    extend: u64,
    /// The calls in flight at once.
    #[arg(long, default_value_t = 16)]
    workers: usize,
    /// More attempts at a failed call. The pauses between eight add up to 12 seconds.
    #[arg(long, default_value_t = 8)]
    retries: u32,
    /// Where the study is saved. Delete the file to start again.
    #[arg(long, value_name = "FILE", default_value = "prompt_selection.study")]
    checkpoint: PathBuf,
    /// Fixes the order of the questions in a new study. It is random otherwise.
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    model: ModelOptions,
}

/// The saved study or a new one, with the changes that the options ask for.
fn open_study(options: &Options, test_set: &TestSet) -> bestarm::Result<Study<WithConfidence>> {
    let prompts = match options.prompts.as_slice() {
        [] => &PROMPTS.map(String::from),
        given => given,
    };
    let algorithm = with_confidence(DELTA)
        .epsilon(EPSILON)
        .max_pulls(options.max_calls);
    let problem = Problem::binary(prompts.len()).shared_examples(test_set.questions.len());
    let seed = options.seed.unwrap_or_else(rand::random);
    // Scores of another model, or on other questions, must not be mixed with the saved ones.
    let label = format!("{} on {}", options.model.name(), test_set.fingerprint());
    let mut study = Study::open(&options.checkpoint, algorithm, problem, seed)?
        .named(prompts)?
        .labelled(label)?;

    study.extend(options.extend)?;
    for prompt in &options.add {
        if !study.names().contains(prompt) {
            study.add_named_arms([prompt])?;
        }
    }
    Ok(study)
}

/// Runs the selection to its end.
#[tokio::main(flavor = "current_thread")]
pub async fn select(options: &Options) -> Result<Outcome, BoxedError> {
    let test_set = match &options.questions {
        Some(path) => {
            TestSet::read(path).map_err(|error| format!("{}: {error}", path.display()))?
        }
        None => TestSet::sums(),
    };
    let model = Model::new(&options.model)?;
    let mut study = open_study(options, &test_set)?;
    let prompts = study.names().to_vec();
    let score = async |ticket: Ticket| -> Result<bool, BoxedError> {
        let question = &test_set.questions[ticket.example().ok_or("no question")?];
        let reply = model.reply(&prompts[ticket.arm()], question).await?;
        Ok(question.is_answered_by(&reply))
    };

    let style = ProgressStyle::with_template("{spinner} {pos} scores, {elapsed}")?;
    let spinner = ProgressBar::no_length().with_style(style);
    let outcome = study
        .driver()
        .retries(options.retries)
        .on_progress(|progress| spinner.set_position(progress.told))
        .checkpoint_file(1, &options.checkpoint)
        .run_async(options.workers, &score)
        .await;
    spinner.finish_and_clear();
    Ok(outcome?)
}

fn main() -> ExitCode {
    match select(&Options::parse()) {
        Ok(outcome) => {
            println!("{outcome}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
