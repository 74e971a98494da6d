//! Picks the best prompt on a test set, with slow, paid, unreliable model calls on tokio.
//!
//! `cargo run --release -p prompt_selection`
//!
//! The model is simulated unless `--url` names an OpenAI-compatible service. Kill the program at
//! any moment and run it again: it carries on from its checkpoint.

mod grading;
mod log;
mod model;
mod questions;
mod reply;
mod service;
mod tally;

use bestarm::prelude::*;
use bestarm::{BoxedError, Error, Saved};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use log::Log;
use model::Model;
use questions::Question;
use serde::Serialize;
use service::ServiceOptions;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;
use tally::Tally;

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
struct Options {
    /// A prompt to compare, in place of the built-in ones. Repeat it for each.
    #[arg(long = "prompt", value_name = "PROMPT", default_values = PROMPTS, hide_default_value = true)]
    prompts: Vec<String>,
    /// A prompt that joins the saved study, even after its verdict. Repeat it for each.
    #[arg(long, value_name = "PROMPT")]
    add: Vec<String>,
    /// Picks the shortest prompt whose share of right answers is within this margin of the best.
    #[arg(long, value_name = "MARGIN", conflicts_with = "add")]
    shortest_within: Option<f64>,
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
    /// Certifies a winner even if cut-off and empty replies may have decided it.
    #[arg(long)]
    unfinished_is_wrong: bool,
    /// Where the studies and the replies are kept. Delete it to start again.
    #[arg(long, default_value = "prompt_studies")]
    folder: PathBuf,
    /// Fixes the order of the questions in a new study. It is random otherwise.
    #[arg(long)]
    seed: Option<u64>,
    /// How long a simulated call takes on average, in milliseconds.
    #[arg(long, default_value_t = 50)]
    latency: u16,
    #[command(flatten)]
    service: ServiceOptions,
}

/// A file whose name changes with anything that its contents depend on. So results of other
/// settings are never mixed in, and never overwritten.
fn file(folder: &Path, depends_on: &[&str], extension: &str) -> PathBuf {
    let checksum = crc32fast::hash(depends_on.join("\0").as_bytes());
    folder.join(format!("{checksum:08x}.{extension}"))
}

/// The saved study or a new one, with the changes that the options ask for, and its file.
fn open_study<A: Algorithm + Debug>(
    options: &Options,
    algorithm: A,
    model: &Model,
    questions: &[Question],
) -> bestarm::Result<(Study<A>, PathBuf)>
where
    Study<A>: TryFrom<Saved, Error = Error>,
{
    let (settings, margin) = (model.settings(), format!("{:?}", options.shortest_within));
    let mut depends_on = vec![&*settings, &margin];
    depends_on.extend(options.prompts.iter().map(String::as_str));
    depends_on.extend(questions.iter().flat_map(|row| [&*row.text, &row.answer]));
    let path = file(&options.folder, &depends_on, "study");

    let problem = Problem::binary(options.prompts.len()).shared_examples(questions.len());
    // A real service may vary even at a temperature of 0, so the study has to find out.
    let problem = match model {
        Model::Simulated { .. } => problem.repeatable(),
        Model::Service(_) => problem,
    };
    let seed = options.seed.unwrap_or_else(rand::random);
    let mut study = Study::open(&path, algorithm, problem, seed)?.named(&options.prompts)?;

    study.extend(options.extend)?;
    for prompt in &options.add {
        if !study.names().contains(prompt) {
            study.add_named_arms([prompt])?;
        }
    }
    Ok((study, path))
}

/// Runs the selection to its end.
#[tokio::main(flavor = "current_thread")]
async fn select<A: Algorithm + Debug>(
    options: &Options,
    algorithm: A,
) -> Result<Outcome, BoxedError>
where
    Study<A>: Serialize + TryFrom<Saved, Error = Error>,
{
    let questions = match &options.questions {
        Some(path) => questions::read(path)?,
        None => questions::sums(),
    };
    let latency = Duration::from_millis(options.latency.into());
    let model = Model::new(&options.service, latency)?;
    let (folder, settings) = (&options.folder, model.settings());
    std::fs::create_dir_all(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
    let (log, kept) = Log::open(&file(folder, &[&settings], "jsonl"))?;
    let (mut study, checkpoint) = open_study(options, algorithm, &model, &questions)?;
    let prompts = study.names().to_vec();

    // The replies that were kept are graded anew, so mending one question costs none of them.
    let (mut tally, mut scores) = (Tally::new(&prompts), Vec::new());
    for (arm, prompt) in prompts.iter().enumerate() {
        for (example, question) in questions.iter().enumerate() {
            if let Some(reply) = kept.get(&(prompt.clone(), question.text.clone())) {
                tally.add(arm, question, reply);
                scores.push((arm, example, reply.answers(question)));
            }
        }
    }
    if study.is_fresh() && !scores.is_empty() {
        eprintln!("A new study starts from {} kept replies.", scores.len());
        study.start_from_scores(scores)?;
    }

    let tally = Mutex::new(tally);
    let tally = || tally.lock().expect("counting does not panic");
    let score = async |ticket: Ticket| -> Result<bool, Failure> {
        let prompt = &prompts[ticket.arm()];
        let question = &questions[ticket.example().ok_or("no question")?];
        let reply = model.reply(prompt, question).await?;
        log.add(prompt, &question.text, &reply)
            .map_err(Failure::permanent)?;
        tally().add(ticket.arm(), question, &reply);
        Ok(reply.answers(question))
    };
    let style = ProgressStyle::with_template("{spinner} {pos} scores, {elapsed}")?;
    let spinner = ProgressBar::no_length().with_style(style);
    let outcome = study
        .driver()
        .retries(options.retries)
        .on_progress(|progress| spinner.set_position(progress.told))
        .stop_when(|_| !options.unfinished_is_wrong && tally().check_replies().is_err())
        .checkpoint_file(1, &checkpoint)
        .run_async(options.workers, &score)
        .await;
    spinner.finish_and_clear();
    tally().report();

    let outcome = outcome?;
    if !options.unfinished_is_wrong {
        tally().check_replies()?;
        tally().check_winner(&outcome, options.shortest_within.unwrap_or(0.0), EPSILON)?;
    }
    if outcome
        .means()
        .into_iter()
        .flatten()
        .all(|mean| mean == 0.0)
    {
        let folder = folder.display();
        return Err(format!("no winner, since no reply was right: read them in {folder}").into());
    }
    Ok(outcome)
}

fn main() -> ExitCode {
    let options = Options::parse();
    let best = with_confidence(DELTA)
        .epsilon(EPSILON)
        .max_pulls(options.max_calls);
    // A prompt is paid for again with every call that it serves, so its length is its price.
    let lengths = options.prompts.iter().map(|it| it.chars().count() as f64);
    let prices: Vec<f64> = lengths.collect();
    let outcome = match options.shortest_within {
        Some(margin) => select(&options, best.cheapest_within(margin, prices)),
        None => select(&options, best),
    };
    match outcome {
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
