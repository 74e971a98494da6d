//! The model: an OpenAI-compatible service, or a simulated one.

use super::test_set::Question;
use bestarm::BoxedError;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use reqwest::header::RETRY_AFTER;
use reqwest::{Client, Url, redirect};
use serde_json::{Value, json};
use std::time::Duration;
use tokio::time::sleep;

/// A prompt that makes the model ramble is cut off here and scores 0. It does not time out, which
/// would earn it another try.
const MAX_TOKENS: u32 = 1_024;

const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct ModelOptions {
    /// The base URL of an OpenAI-compatible service, up to `/chat/completions`.
    #[arg(long, requires = "model")]
    url: Option<String>,
    /// The name of the model at that URL.
    #[arg(long, requires = "url")]
    model: Option<String>,
    /// The environment variable that holds the service's key. Without it no key is sent.
    #[arg(long, value_name = "VARIABLE", requires = "url")]
    key_from: Option<String>,
    /// How long a call may take before it is tried again, in milliseconds.
    #[arg(long, default_value_t = 120_000)]
    timeout: u64,
    /// How long a simulated call takes on average, in milliseconds.
    #[arg(long, default_value_t = 50)]
    latency: u16,
}

impl ModelOptions {
    pub fn name(&self) -> &str {
        self.model.as_deref().unwrap_or("the simulated model")
    }
}

pub enum Model {
    Service(Service),
    Simulated { latency: Duration },
}

impl Model {
    pub fn new(options: &ModelOptions) -> Result<Self, BoxedError> {
        let latency = Duration::from_millis(options.latency.into());
        match &options.url {
            Some(url) => Service::new(url, options).map(Self::Service),
            None => Ok(Self::Simulated { latency }),
        }
    }

    /// An error means "try again", so it must have nothing to do with the answer.
    pub async fn reply(&self, prompt: &str, question: &Question) -> Result<String, BoxedError> {
        match self {
            Self::Service(service) => service.reply(prompt, &question.text).await,
            Self::Simulated { latency } => {
                sleep(latency.mul_f64(rand::random_range(0.2..1.8))).await;
                if rand::random_bool(0.03) {
                    return Err("the model is overloaded".into());
                }
                let is_right = is_simulated_right(prompt, &question.text);
                Ok(if is_right { &question.answer } else { "?" }.to_owned())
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

pub struct Service {
    client: Client,
    url: Url,
    model: String,
    key: Option<String>,
}

impl Service {
    fn new(url: &str, options: &ModelOptions) -> Result<Self, BoxedError> {
        let mut url = Url::parse(url).map_err(|error| format!("--url: {error}"))?;
        url.path_segments_mut()
            .map_err(|()| "--url has to begin with http:// or https://")?
            .pop_if_empty()
            .extend(["chat", "completions"]);
        // The variable goes unnamed, in case the key itself was given by mistake.
        let key = options.key_from.as_ref().map(std::env::var).transpose();
        let key = key.map_err(|_| "the variable that --key-from names is not set")?;
        _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder()
            .timeout(Duration::from_millis(options.timeout))
            .redirect(redirect::Policy::none())
            .build()?;
        let model = options.name().to_owned();
        Ok(Self {
            client,
            url,
            model,
            key,
        })
    }

    /// Errors quote neither the URL nor the response, since either may hold a key.
    async fn reply(&self, prompt: &str, question: &str) -> Result<String, BoxedError> {
        let mut request = self.client.post(self.url.clone()).json(&json!({
            "model": self.model,
            "temperature": 0,
            "max_tokens": MAX_TOKENS,
            "messages": [
                { "role": "system", "content": prompt },
                { "role": "user", "content": question },
            ],
        }));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(describe)?;
        let status = response.status();
        if !status.is_success() {
            let header = response.headers().get(RETRY_AFTER);
            let seconds = header.and_then(|value| value.to_str().ok()?.parse().ok());
            sleep(Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_WAIT)).await;
            return Err(format!("the service answered {status}").into());
        }
        let completion: Value = response.json().await.map_err(describe)?;
        let message = (completion.pointer("/choices/0/message"))
            .ok_or("the response is not a chat completion")?;
        // A refusal has no content, and is a wrong answer like any other.
        Ok(message["content"].as_str().unwrap_or_default().to_owned())
    }
}

fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() {
        "the call timed out".to_owned()
    } else if error.is_connect() {
        "there is no connection to the service".to_owned()
    } else {
        error.without_url().to_string()
    }
}
