//! Counts the replies that hold no answer, and says when they make a verdict worthless.

use crate::questions::Question;
use crate::reply::Reply;
use bestarm::Outcome;
use std::collections::{BTreeMap, BTreeSet};

/// So many replies show whether most of them are unfinished.
const ENOUGH: u64 = 20;

/// The most questions that a report names for one reason.
const MOST_NAMED: usize = 10;

const REMEDY: &str = "raise --max-tokens or --max-completion-tokens, or accept such replies as \
                      wrong answers with --unfinished-is-wrong";

#[derive(Clone, Copy, Default)]
struct Counts {
    replies: u64,
    cut_off: u64,
    empty: u64,
    refused: u64,
}

impl Counts {
    fn unfinished(&self) -> u64 {
        self.cut_off + self.empty
    }
}

pub struct Tally<'a> {
    prompts: &'a [String],
    counts: Vec<Counts>,
    /// From the line of a question to why it was refused.
    refusals: BTreeMap<usize, String>,
    /// From the line of a question to the prompts whose whole reply was wrong.
    misses: BTreeMap<usize, BTreeSet<usize>>,
}

impl<'a> Tally<'a> {
    pub fn new(prompts: &'a [String]) -> Self {
        Self {
            prompts,
            counts: vec![Counts::default(); prompts.len()],
            refusals: BTreeMap::new(),
            misses: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, prompt: usize, question: &Question, reply: &Reply) {
        let counts = &mut self.counts[prompt];
        counts.replies += 1;
        match reply {
            Reply::Whole(_) if reply.answers(question) => {}
            Reply::Whole(_) => _ = self.misses.entry(question.line).or_default().insert(prompt),
            Reply::CutOff(_) => counts.cut_off += 1,
            Reply::Empty => counts.empty += 1,
            Reply::Refused(reason) => {
                counts.refused += 1;
                self.refusals.insert(question.line, reason.clone());
            }
        }
    }

    /// Fails if paying for more replies is pointless.
    pub fn check_replies(&self) -> Result<(), String> {
        let replies: u64 = self.counts.iter().map(|counts| counts.replies).sum();
        let unfinished: u64 = self.counts.iter().map(Counts::unfinished).sum();
        if replies >= ENOUGH && 2 * unfinished > replies {
            return Err(format!(
                "{unfinished} of {replies} replies were cut off or empty: {REMEDY}"
            ));
        }
        Ok(())
    }

    /// Fails if a rival would lead by more than `epsilon`, had its unfinished replies been right. A
    /// shorter prompt has a start of `margin`.
    pub fn check_winner(&self, outcome: &Outcome, margin: f64, epsilon: f64) -> Result<(), String> {
        let score = |arm: usize| outcome.estimate(arm).unwrap_or(0.0);
        let best = outcome.best();
        for (arm, counts) in self.counts.iter().enumerate() {
            let doubt = counts.unfinished() as f64 / counts.replies.max(1) as f64;
            let length = |arm: usize| self.prompts[arm].chars().count();
            let start = if length(arm) < length(best) {
                margin
            } else {
                0.0
            };
            if arm != best && doubt > (score(best) - score(arm) - start).max(0.0) + epsilon {
                let prompt = &self.prompts[arm];
                return Err(format!(
                    "no winner, since {prompt:?} may have lost only by replies that were cut off \
                     or empty: {REMEDY}"
                ));
            }
        }
        Ok(())
    }

    pub fn report(&self) {
        for (prompt, counts) in self.prompts.iter().zip(&self.counts) {
            let Counts {
                replies,
                cut_off,
                empty,
                refused,
            } = *counts;
            if cut_off + empty + refused > 0 {
                eprintln!(
                    "{prompt:?}: of {replies} replies, {cut_off} cut off, {empty} empty and \
                     {refused} refused."
                );
            }
        }
        for (line, reason) in self.refusals.iter().take(MOST_NAMED) {
            eprintln!("The question on line {line} was refused: {reason:?}");
        }
        if self.refusals.len() > MOST_NAMED {
            eprintln!("So were {} more.", self.refusals.len() - MOST_NAMED);
        }
        // A wrong answer in the file looks like this, as does a date that a spreadsheet rewrote.
        let missed = (self.misses.iter()).filter(|(_, wrong)| wrong.len() == self.prompts.len());
        let lines: Vec<usize> = missed.map(|(&line, _)| line).collect();
        if !lines.is_empty() {
            let (count, first) = (lines.len(), &lines[..lines.len().min(MOST_NAMED)]);
            eprintln!(
                "Every prompt missed {count} of the questions, such as those on the lines \
                 {first:?}: check their answers."
            );
        }
    }
}
