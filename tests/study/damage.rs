//! Saved state that was altered, with its checksum made to match.

use crate::algorithms::*;
use crate::support::{cases as config, rng};
use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use bestarm::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;

/// Far more than the studies here need, and far less than a wild length would ask for.
const MEMORY_LIMIT: u64 = 4 << 20;

fn altered(saved: &str, alter: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut envelope: Value = serde_json::from_str(saved).unwrap();
    let mut bytes = BASE64.decode(envelope["state"].as_str().unwrap()).unwrap();
    alter(&mut bytes);
    envelope["checksum"] = crc32fast::hash(&bytes).into();
    envelope["state"] = BASE64.encode(bytes).into();
    envelope.to_string()
}

fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    while let Some(start) = bytes.windows(old.len()).position(|window| window == old) {
        bytes[start..start + old.len()].copy_from_slice(new);
    }
}

/// A saved study whose random marks are overwritten, so that a seed fixes the whole test.
fn saved_after(study: Box<dyn AnyStudy>, pulls: usize, retires: bool) -> String {
    let (mut study, first) = in_mid_run(study, pulls);
    if let Some(oldest) = study.outstanding().first().filter(|_| retires) {
        let _ = study.retire(oldest.arm());
    }
    let text = first.to_string();
    let mark = text.rsplit('-').next().unwrap();
    let number = u128::from_str_radix(mark, 16).unwrap().to_le_bytes();
    altered(&study.save(), |bytes| {
        replace(bytes, mark.as_bytes(), &[b'1'; 24]);
        replace(bytes, &number[4..12], &[0x11; 8]);
        replace(bytes, &number[..4], &[0x11; 4]);
    })
}

/// Changes a byte or a list, or puts an extreme number where an integer or a float may have been.
fn mutate(bytes: &mut Vec<u8>, seed: u64) {
    let mut rng = rng(seed);
    let start = rng.random_range(0..bytes.len());
    let (length, replacement) = match rng.random_range(0..11) {
        0 => (1, vec![rng.random()]),
        1 => (1, vec![bytes[start] ^ 1 << rng.random_range(0..8)]),
        2 => (
            1,
            vec![bytes[start].wrapping_add(*[1, 255].choose(&mut rng).unwrap())],
        ),
        3 => (1, vec![rng.random_range(0..7)]),
        4 => (rng.random_range(0..3), vec![0; rng.random_range(0..3)]),
        8..=10 => {
            // Where the byte is the length of a list, this empties, shortens or lengthens it.
            let (count, size) = (
                bytes[start],
                *[1, 2, 4, 8, 9, 10, 16, 17, 25, 27, 33]
                    .choose(&mut rng)
                    .unwrap(),
            );
            let item = bytes.iter().copied().skip(start + 1).take(size);
            match rng.random_range(0..3) {
                0 => (1 + usize::from(count) * size, vec![0]),
                1 => (1 + size, vec![count.wrapping_sub(1)]),
                _ => (
                    1,
                    std::iter::once(count.wrapping_add(1)).chain(item).collect(),
                ),
            }
        }
        5 | 6 => {
            let integers = [0, 1 << 24, u32::MAX.into(), 1 << 53, 1 << 63, u64::MAX];
            let length = bytes[start..]
                .iter()
                .take_while(|&&byte| byte >= 0x80)
                .count()
                + 1;
            (
                length,
                postcard::to_allocvec(integers.choose(&mut rng).unwrap()).unwrap(),
            )
        }
        _ => {
            let floats = [
                f64::NAN,
                f64::INFINITY,
                f64::NEG_INFINITY,
                f64::MAX,
                1e100,
                -1.0,
                0.0,
                5e-324,
            ];
            (8, floats.choose(&mut rng).unwrap().to_le_bytes().into())
        }
    };
    bytes.splice(start..bytes.len().min(start + length), replacement);
}

/// Makes every kind of call. The problem may have changed, so errors are allowed.
fn exercise(study: &mut dyn AnyStudy) {
    let mut in_flight = study.outstanding();
    for round in 0..30 {
        for ticket in in_flight.into_iter().rev() {
            let _ = study.tell(ticket, reward(ticket));
        }
        if round == 20 {
            let _ = study.retire(study.outcome().best());
        }
        in_flight = study.ask_many(round);
    }
    let outcome = study.outcome();
    assert!(outcome.best() < outcome.problem().arms());
    assert!(
        outcome
            .means()
            .iter()
            .flatten()
            .all(|mean| mean.is_finite())
    );
    assert!(study.received().iter().all(|arm| arm.variance() >= 0.0));
    assert!(!outcome.to_string().is_empty() && !study.save().is_empty());
}

#[test]
fn mutated_state_is_refused_or_runs_without_panic_or_huge_allocation() {
    let rounds = std::env::var("BESTARM_MUTATIONS").map_or(3_000, |count| count.parse().unwrap());
    for_every_variant(|case| {
        let binary = Problem::binary(ARMS);
        let moments = [
            (binary, 0, false),
            (binary, 9, false),
            (binary, 30, true),
            (binary, 700, false),
            (binary, 5_000, false),
            (Problem::bounded(ARMS, -1.0, 3.0).minimize(), 30, false),
            (Problem::subgaussian(ARMS, 1.0), 30, false),
            (Problem::gaussian(ARMS), 60, false),
        ];
        let save = |(problem, pulls, retires)| {
            Some(saved_after(case.start_on(problem, 1).ok()?, pulls, retires))
        };
        let saved: Vec<String> = moments.into_iter().filter_map(save).collect();
        let loader = case.start(0);
        let accepted = std::cell::Cell::new(0);
        let mutations = (
            0..saved.len(),
            prop::collection::vec(any::<u64>().no_shrink(), 1..3),
        );
        let result = TestRunner::new(config(rounds)).run(&mutations, |(which, seeds)| {
            let json = altered(&saved[which], |bytes| {
                seeds.iter().for_each(|&seed| mutate(bytes, seed))
            });
            let memory = allocation_counter::measure(|| match loader.load(&json) {
                Ok(mut study) => {
                    accepted.set(accepted.get() + 1);
                    exercise(&mut *study);
                }
                Err(error) => assert!(error.to_string().starts_with("the saved state is damaged")),
            });
            prop_assert!(
                memory.bytes_max < MEMORY_LIMIT,
                "{} bytes for {json}",
                memory.bytes_max
            );
            Ok(())
        });
        result.unwrap();
        assert!(
            (rounds / 50..rounds - rounds / 10).contains(&accepted.get()),
            "{accepted:?}"
        );
    });
}

#[test]
fn state_that_is_cut_short_or_extended_is_refused() {
    for_every_algorithm(|case| {
        let (study, _) = in_mid_run(case.start(1), 9);
        let saved = study.save();
        let mut length = 0;
        let extended = altered(&saved, |bytes| {
            length = bytes.len();
            bytes.push(0);
        });
        assert!(study.load(&extended).is_err());
        for kept in (0..length).step_by(7) {
            assert!(
                study
                    .load(&altered(&saved, |bytes| bytes.truncate(kept)))
                    .is_err()
            );
        }
    });
}

#[test]
fn rewards_and_totals_that_the_model_forbids_are_refused() {
    for_every_algorithm(|case| {
        // The first reward is counted and the third is held back.
        for (told, expected) in [
            (0, "no rewards could have these totals"),
            (2, "gave the reward 5.0"),
        ] {
            let mut study = case.start_on(Problem::bounded(ARMS, 0.0, 1.0), 1).unwrap();
            let (ticket, marker) = (study.ask_many(3)[told], 0.123_456_789_f64);
            study.tell(ticket, marker).unwrap();
            let json = altered(&study.save(), |bytes| {
                replace(bytes, &marker.to_le_bytes(), &5.0_f64.to_le_bytes());
            });
            let message = study.load(&json).err().unwrap().to_string();
            assert!(
                message.contains(expected) || message.contains("impossible"),
                "{message}"
            );
        }
    });
}
