//! The model: an OpenAI-compatible service, or a simulated one.

use crate::questions::Question;
use crate::reply::Reply;
use crate::service::{Service, ServiceOptions};
use bestarm::{BoxedError, Failure};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use std::time::Duration;
use tokio::time::sleep;

pub enum Model {
    Service(Service),
    Simulated { latency: Duration },
}

impl Model {
    pub fn new(options: &ServiceOptions, latency: Duration) -> Result<Self, BoxedError> {
        Ok(Service::new(options)?.map_or(Self::Simulated { latency }, Self::Service))
    }

    /// All that the replies depend on, besides the prompt and the question.
    pub fn settings(&self) -> String {
        match self {
            Self::Service(service) => service.settings(),
            Self::Simulated { .. } => "simulated".to_owned(),
        }
    }

    /// An error is never scored, so it must have nothing to do with the answer.
    pub async fn reply(&self, prompt: &str, question: &Question) -> Result<Reply, Failure> {
        match self {
            Self::Service(service) => service.reply(prompt, &question.text).await,
            Self::Simulated { latency } => {
                sleep(latency.mul_f64(rand::random_range(0.2..1.8))).await;
                if rand::random_bool(0.03) {
                    return Err("the model is overloaded".into());
                }
                let is_right = is_simulated_right(prompt, &question.text);
                Ok(Reply::Whole(
                    if is_right { &question.answer } else { "?" }.to_owned(),
                ))
            }
        }
    }
}

/// Longer prompts do better, some questions are hard for all of them, and the rest is luck that
/// is the same every time.
fn is_simulated_right(prompt: &str, question: &str) -> bool {
    let fixed_draw = |text: &str| -> f64 {
        Xoshiro256PlusPlus::seed_from_u64(crc32fast::hash(text.as_bytes()).into()).random()
    };
    let skill = 1.0 - 12.0 / prompt.len() as f64;
    let (difficulty, luck) = (
        fixed_draw(question),
        fixed_draw(&[prompt, question].concat()),
    );
    0.6 * difficulty + 0.4 * luck < skill
}
