//! A file of every reply that was paid for, one to a line, to read and to grade again.

use crate::reply::Reply;
use bestarm::BoxedError;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

/// The first reply to each prompt and question.
pub type Replies = HashMap<(String, String), Reply>;

#[derive(Serialize, Deserialize)]
struct Line<T, R> {
    prompt: T,
    question: T,
    reply: R,
}

pub struct Log(File);

impl Log {
    /// Opens or makes the file, and returns it with the replies that it has.
    pub fn open(path: &Path) -> Result<(Self, Replies), BoxedError> {
        Self::read(path).map_err(|error| format!("{}: {error}", path.display()).into())
    }

    fn read(path: &Path) -> Result<(Self, Replies), BoxedError> {
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err("another run is using it".into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let mut replies = Replies::new();
        let mut lines = serde_json::Deserializer::from_slice(&bytes).into_iter();
        while let Some(line) = lines.next() {
            match line {
                Ok(Line {
                    prompt,
                    question,
                    reply,
                }) => {
                    replies.entry((prompt, question)).or_insert(reply);
                }
                // A crash left half of the last line.
                Err(error) if error.is_eof() => {
                    let whole = file.seek(SeekFrom::Start(lines.byte_offset() as u64))?;
                    file.set_len(whole)?;
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok((Self(file), replies))
    }

    pub fn add(&self, prompt: &str, question: &str, reply: &Reply) -> std::io::Result<()> {
        let line = serde_json::to_string(&Line {
            prompt,
            question,
            reply,
        })? + "\n";
        (&self.0).write_all(line.as_bytes())
    }
}
