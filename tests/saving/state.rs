//! Making saved state, and altering it behind its checksum.

use crate::algorithms::{AnyStudy, settle, ticket};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use bestarm::prelude::*;
use serde_json::Value;

pub fn altered(saved: &str, alter: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut envelope: Value = serde_json::from_str(saved).unwrap();
    let mut bytes = BASE64.decode(envelope["state"].as_str().unwrap()).unwrap();
    alter(&mut bytes);
    envelope["checksum"] = crc32fast::hash(&bytes).into();
    envelope["state"] = BASE64.encode(bytes).into();
    envelope.to_string()
}

/// Returns how many it replaced.
pub fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) -> usize {
    let mut count = 0;
    while let Some(start) = bytes.windows(old.len()).position(|window| window == old) {
        bytes[start..start + old.len()].copy_from_slice(new);
        count += 1;
    }
    count
}

/// A study in mid-run, with tickets outstanding, results held back and a retry waiting, and
/// its first ticket.
pub fn in_mid_run(mut study: Box<dyn AnyStudy>, pulls: usize) -> (Box<dyn AnyStudy>, Ticket) {
    let first = ticket(study.ask());
    let mut tickets = vec![first];
    for _ in 0..pulls {
        settle(&mut *study, tickets);
        tickets = study.ask_many(1);
    }
    tickets.extend(study.ask_many(3));
    settle(&mut *study, tickets.iter().copied().skip(1).step_by(2));
    if let Some(&oldest) = tickets.first() {
        study.retry(oldest).unwrap();
    }
    (study, first)
}
