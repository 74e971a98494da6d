//! Calling a service that speaks the chat-completions API.

use crate::reply::Reply;
use bestarm::{BoxedError, Failure};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::{Value, json};
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

/// A question that no service has a reason to refuse.
const HARMLESS: &str = "What is 1 + 1?";

#[derive(clap::Args)]
pub struct ServiceOptions {
    /// The base URL of an OpenAI-compatible service, up to `/chat/completions`.
    #[arg(long, requires = "model")]
    url: Option<String>,
    /// The name of the model at that URL.
    #[arg(long, requires = "url")]
    model: Option<String>,
    /// The environment variable that holds the service's key. Without it no key is sent.
    #[arg(long, value_name = "VARIABLE", requires = "url")]
    key_from: Option<String>,
    /// The most tokens in a reply.
    #[arg(long, value_name = "TOKENS", default_value_t = 1_024)]
    max_tokens: u32,
    /// The same limit, under the name that reasoning models want.
    #[arg(long, value_name = "TOKENS", conflicts_with = "max_tokens")]
    max_completion_tokens: Option<u32>,
    /// The temperature, or `default` to send none.
    #[arg(long, default_value = "0")]
    temperature: String,
    /// How long a call may take before it is tried again, in milliseconds.
    #[arg(long, default_value_t = 120_000)]
    timeout: u64,
}

impl ServiceOptions {
    /// A request, but for its messages.
    fn request(&self) -> Result<Value, BoxedError> {
        let mut request = json!({ "model": self.model });
        match self.max_completion_tokens {
            Some(tokens) => request["max_completion_tokens"] = tokens.into(),
            None => request["max_tokens"] = self.max_tokens.into(),
        }
        match self.temperature.parse() {
            Ok(temperature @ 0.0..=f64::MAX) => request["temperature"] = temperature.into(),
            _ if self.temperature == "default" => {}
            _ => return Err("--temperature must be a number of 0 or more, or `default`".into()),
        }
        Ok(request)
    }
}

pub struct Service {
    client: Client,
    url: Url,
    key: Option<String>,
    request: Value,
}

impl Service {
    /// The service that the options name, if any.
    pub fn new(options: &ServiceOptions) -> Result<Option<Self>, BoxedError> {
        let Some(url) = &options.url else {
            return Ok(None);
        };
        let url = Url::parse(url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("--url must be a URL that begins with http:// or https://")?;
        url.set_path(&format!(
            "{}/chat/completions",
            url.path().trim_end_matches('/')
        ));
        // The variable goes unnamed, in case the key itself was given by mistake.
        let key = options.key_from.as_ref().map(std::env::var).transpose();
        let key = key.map_err(|_| "the variable that --key-from names is not set")?;
        let key = key.map(|key| key.trim().to_owned());
        if key
            .as_ref()
            .is_some_and(|key| key.is_empty() || key.contains(char::is_control))
        {
            return Err("the variable that --key-from names must hold a key, on one line".into());
        }
        let mut client = Client::builder()
            .timeout(Duration::from_millis(options.timeout))
            .redirect(redirect::Policy::none());
        // A proxy would be handed the key, and could not reach this machine anyway.
        if is_local(&url) {
            client = client.no_proxy();
        }
        Ok(Some(Self {
            client: client.build()?,
            url,
            key,
            request: options.request()?,
        }))
    }

    /// This may hold a key, as part of the URL.
    pub fn settings(&self) -> String {
        format!("{} {}", self.url, self.request)
    }

    pub async fn reply(&self, prompt: &str, question: &str) -> Result<Reply, Failure> {
        match self.call(prompt, question).await? {
            Ok(completion) => Ok(Reply::read(&completion)?),
            // A question that is too long or filtered gets the same status as a wrong option or
            // an empty account. Only in the first case is another question accepted.
            Err(reason) => match self.call(prompt, HARMLESS).await? {
                Ok(_) => Ok(Reply::Refused(reason)),
                Err(reason) => Err(Failure::permanent(reason)),
            },
        }
    }

    /// The completion, or the reason for rejecting what was sent.
    async fn call(&self, prompt: &str, question: &str) -> Result<Result<Value, String>, Failure> {
        let mut body = self.request.clone();
        body["messages"] = json!([
            { "role": "system", "content": prompt },
            { "role": "user", "content": question },
        ]);
        let mut request = self.client.post(self.url.clone()).json(&body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(describe)?;
        let (mut status, wait) = (response.status(), retry_after(response.headers()));
        let body = response.bytes().await.map_err(describe)?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();

        let errors = [
            &body["error"],
            &body[0]["error"],
            &body["choices"][0]["error"],
        ];
        let error = errors.into_iter().find(|error| !error.is_null());
        if status.is_success() {
            let Some(error) = error else {
                return Ok(Ok(body));
            };
            // Gateways send 200 before the model has run, and then put the status in the body.
            let code = error["code"].to_string();
            status = code
                .trim_matches('"')
                .parse()
                .unwrap_or(StatusCode::BAD_GATEWAY);
        }
        let error = error.unwrap_or(&body);
        let reason = format!("the service answered {status}{}", self.quote(status, error));
        match status.as_u16() {
            400 | 403 | 413 | 422 => Ok(Err(reason)),
            408 | 409 | 429 | 500.. if error["code"] != "insufficient_quota" => Err(match wait {
                Some(wait) => Failure::retry_after(wait, reason),
                None => reason.into(),
            }),
            _ => Err(Failure::permanent(reason)),
        }
    }

    /// The service's own words, without the secrets that it may echo.
    fn quote(&self, status: StatusCode, error: &Value) -> String {
        let places = [&error["message"], &error["detail"], error];
        // The refusal of a key often shows a part of it.
        let message = places.into_iter().find_map(Value::as_str);
        let Some(message) = message.filter(|_| status != StatusCode::UNAUTHORIZED) else {
            return String::new();
        };
        let secrets = [self.key.as_deref(), self.url.query(), self.url.password()];
        let secrets = secrets
            .into_iter()
            .flatten()
            .filter(|secret| !secret.is_empty());
        let message = secrets.fold(message.to_owned(), |text, secret| {
            text.replace(secret, "***")
        });
        format!(": {message:.400}")
    }
}

fn is_local(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

/// The header holds either seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match httpdate::parse_http_date(value) {
        Ok(date) => date.duration_since(SystemTime::now()).ok(),
        Err(_) => Duration::try_from_secs_f64(value.parse().ok()?).ok(),
    }
}

/// The URL is left out, since it may hold a key.
fn describe(error: reqwest::Error) -> String {
    if error.is_timeout() {
        "the call timed out".to_owned()
    } else if error.is_connect() {
        "there is no connection to the service".to_owned()
    } else {
        error.without_url().to_string()
    }
}
