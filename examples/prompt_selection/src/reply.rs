//! What a model made of a question, and reading that from a chat completion.

use crate::grading;
use crate::questions::Question;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The values of `finish_reason` by which services say that a reply is whole.
const WHOLE: [&str; 6] = ["stop", "", "eos", "eos_token", "end_turn", "stop_sequence"];

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    Whole(String),
    /// The tokens ran out, so whatever it ends with is not its answer.
    CutOff(String),
    Empty,
    /// The model or the service will not answer this question, for this reason.
    Refused(String),
}

impl Reply {
    pub fn answers(&self, question: &Question) -> bool {
        matches!(self, Self::Whole(text) if grading::is_right(text, &question.answer))
    }

    /// Anything that is not understood is an error, so that it is never scored as a wrong answer.
    pub fn read(completion: &Value) -> Result<Self, String> {
        let choice = &completion["choices"][0];
        let (message, finish) = (&choice["message"], choice["finish_reason"].as_str());
        if finish == Some("content_filter") {
            return Ok(Self::Refused(
                "the content filter stopped the reply".to_owned(),
            ));
        }
        if !message.is_object() {
            return Err("the response is not a chat completion".to_owned());
        }
        let (text, mut refusal) = match &message["content"] {
            Value::Null => (String::new(), String::new()),
            Value::String(text) => (text.clone(), String::new()),
            Value::Array(parts) => (join(parts, "text")?, join(parts, "refusal")?),
            _ => return Err("the reply is neither text nor a list of parts".to_owned()),
        };
        refusal += message["refusal"].as_str().unwrap_or_default();
        match finish.unwrap_or_default() {
            "length" | "max_tokens" | "model_length" => Ok(Self::CutOff(text)),
            _ if !refusal.is_empty() => Ok(Self::Refused(refusal)),
            other if !WHOLE.contains(&other) => Err(format!("the finish_reason is {other:?}")),
            _ if text.trim().is_empty() => Ok(Self::Empty),
            _ => Ok(Self::Whole(text)),
        }
    }
}

/// The parts of one type. Those that hold the model's reasoning are no part of its answer.
fn join(parts: &[Value], wanted: &str) -> Result<String, String> {
    let mut joined = String::new();
    for part in parts {
        match part["type"].as_str() {
            Some(kind) if kind == wanted => {
                joined += part[kind]
                    .as_str()
                    .ok_or("a part of the reply has no text")?;
            }
            Some("text" | "refusal" | "thinking" | "reasoning") => {}
            _ => return Err(format!("the reply has a part of the type {}", part["type"])),
        }
    }
    Ok(joined)
}
