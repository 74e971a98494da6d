//! The crate's one error type, and the limits.

mod checks;
mod paid;

pub(crate) use checks::*;
pub use paid::Paid;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An error of the user's own, as an evaluator returns it.
pub type BoxedError = Box<dyn std::error::Error + Send + Sync>;

/// The most arms that any call accepts.
pub const MAX_ARMS: usize = 1 << 24;

/// The most shared examples that any call accepts.
pub const MAX_EXAMPLES: usize = 1 << 24;

/// The most pulls that any run spends. Counts up to here are exact in an `f64`.
pub const MAX_PULLS: u64 = 1 << 53;

/// The largest magnitude of a reward or a scale. Its reciprocal is the smallest scale.
///
/// Within these limits, sums of squares neither overflow nor underflow.
pub const MAX_MAGNITUDE: f64 = 1e100;

/// Everything that can go wrong in this crate.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing to choose from.
    #[error("there are no arms to choose from")]
    NoArms,
    /// An arm's number is out of range.
    #[error("there is no arm {arm}: the {arms} arms are numbered from 0")]
    UnknownArm {
        /// The number given.
        arm: usize,
        /// The number of arms.
        arms: usize,
    },
    /// A size is past its documented limit.
    #[error("too many {what}: {size}, and the limit is {limit}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The size asked for, saturating at `u64::MAX`.
        size: u64,
        /// The largest size accepted.
        limit: u64,
    },
    /// A parameter has a value that makes no sense.
    #[error("{name} must be {requirement}, but is {value:?}")]
    InvalidParameter {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f64,
        /// What it has to be.
        requirement: &'static str,
    },
    /// The algorithm cannot run on so few pulls.
    #[error("a budget or `max_pulls` of {budget} is too small: the least that works is {least}")]
    BudgetTooSmall {
        /// The budget or the cap given.
        budget: u64,
        /// The least that works.
        least: u64,
    },
    /// A reward is NaN, infinite or outside the declared model.
    #[error("arm {arm} gave the reward {value:?}, but rewards must be {expected}")]
    InvalidReward {
        /// The arm that gave it.
        arm: usize,
        /// The reward, in the user's units.
        value: f64,
        /// The rewards that are allowed, in words.
        expected: String,
        /// The results before it; see [`Error::outcome`].
        paid: Paid,
    },
    /// The caller's own score for an arm is NaN.
    #[error("the score of arm {arm} is NaN")]
    InvalidScore {
        /// The arm that was scored.
        arm: usize,
    },
    /// No data could produce these counts, means and variances.
    #[error("no rewards could have these totals: {reason}")]
    ImpossibleSummary {
        /// What is inconsistent.
        reason: String,
    },
    /// The reward model is missing, or is not one that the call can use.
    #[error("{user} needs {needs}")]
    ModelRequired {
        /// The algorithm or call.
        user: &'static str,
        /// The models that it accepts, and how to declare them.
        needs: &'static str,
    },
    /// The inputs are outside the conditions of a theorem or a call.
    #[error("{subject} requires {condition}")]
    ConditionNotMet {
        /// The theorem or call.
        subject: &'static str,
        /// The condition that fails.
        condition: &'static str,
    },
    /// A result has too few values, or too many, for the guardrails.
    #[error(
        "a result needs {expected} values, the reward and then one for each guardrail, but has {found}"
    )]
    WrongCount {
        /// One more than there are guardrails.
        expected: usize,
        /// How many there were.
        found: usize,
    },
    /// The algorithm cannot do what was asked of it.
    #[error("{user} does not support {what}")]
    Unsupported {
        /// The algorithm or call.
        user: &'static str,
        /// What it cannot do, and what can.
        what: &'static str,
    },
    /// The counts of a period are too far from its shares to have come from a random split.
    #[error(
        "sample ratio mismatch: in period {period}, arm {arm} has {found} pulls, and its share \
         gives about {expected:.0}; look for lost or doubled records, and if the split was \
         uneven or changed, pass its shares to `review_periods`"
    )]
    SampleRatio {
        /// The period, from 0.
        period: usize,
        /// The arm that is furthest from its share.
        arm: usize,
        /// The pulls that its share leads one to expect.
        expected: f64,
        /// The pulls that it has.
        found: u64,
    },
    /// The user's evaluator failed.
    #[error("evaluating {} failed: {source}", pull_in_words(*arm, name.as_deref(), *example))]
    Evaluator {
        /// The arm being evaluated.
        arm: usize,
        /// Its name, in a study that has names.
        name: Option<String>,
        /// The shared example that a study's ticket was for.
        example: Option<usize>,
        /// The evaluator's own error.
        source: BoxedError,
        /// The results before it; see [`Error::outcome`].
        paid: Paid,
    },
    /// A ticket's result was told before.
    #[error("ticket {ticket} is already settled")]
    DuplicateTicket {
        /// The ticket's serial number.
        ticket: u64,
    },
    /// A ticket that this study has not issued, as after restoring an older checkpoint.
    #[error("this study has not issued ticket {ticket}")]
    UnknownTicket {
        /// The ticket's serial number.
        ticket: u64,
    },
    /// A ticket that belongs to another study.
    #[error("ticket {ticket} belongs to another study")]
    ForeignTicket {
        /// The ticket's serial number.
        ticket: u64,
    },
    /// Text that is not a ticket as it was printed.
    #[error("this is not a ticket: give the whole text that one was printed as")]
    MalformedTicket,
    /// The study has ended, and its algorithm cannot take it up again.
    #[error("the study is done, and this algorithm cannot go on after {change}")]
    StudyDone {
        /// The change that was refused.
        change: &'static str,
    },
    /// A progress or checkpoint hook failed.
    #[error("the hook failed: {source}")]
    Hook {
        /// The hook's own error.
        source: BoxedError,
    },
    /// A checkpoint file cannot be written or read.
    #[error("{}: {source}", path.display())]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// What went wrong.
        source: BoxedError,
    },
    /// A file is not a checkpoint that the study was loaded from or has saved.
    #[error(
        "{} may hold results that this study lacks, so it was not replaced: open that file to go \
         on from it, or save to another, or delete it",
        path.display()
    )]
    WouldOverwrite {
        /// The file.
        path: std::path::PathBuf,
    },
    /// A saved study is not the one that the program describes.
    #[error("the saved study has {saved}, but the program gives {given}: {remedy}")]
    OtherStudy {
        /// What differs, as it was saved.
        saved: String,
        /// The same, as it is now given.
        given: String,
        /// What to do about it.
        remedy: &'static str,
    },
    /// Saved state is damaged or inconsistent.
    #[error("the saved state is damaged: {reason}")]
    DamagedState {
        /// What is wrong with it.
        reason: String,
    },
    /// Saved state is of another algorithm or type.
    #[error("the saved state is of {found:?}, not of {expected:?}")]
    WrongKind {
        /// What it is of.
        found: String,
        /// What it was to be loaded as.
        expected: String,
    },
    /// Saved state comes from a later release.
    #[error("the saved state has format version {found}, but this release reads up to {supported}")]
    NewerFormat {
        /// The version of the saved state.
        found: u64,
        /// The latest version that this release reads.
        supported: u64,
    },
}

fn pull_in_words(arm: usize, name: Option<&str>, example: Option<usize>) -> String {
    // A name may be a whole prompt.
    const LONGEST_NAME: usize = 60;
    let named = |name: &str| match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{:?}... (arm {arm})", &name[..end]),
        None => format!("{name:?} (arm {arm})"),
    };
    let arm = name.map_or_else(|| format!("arm {arm}"), named);
    match example {
        Some(example) => format!("{arm} on example {example}"),
        None => arm,
    }
}
