//! Random changes to the state of either format.

use crate::support::rng;
use ciborium::Value;
use rand::RngExt;
use rand::seq::IndexedRandom;

const INTEGERS: [u64; 6] = [0, 1 << 24, u32::MAX as u64, 1 << 53, 1 << 63, u64::MAX];
const FLOATS: [f64; 8] = [
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    1e100,
    -1.0,
    0.0,
    5e-324,
];

/// For `postcard`: changes a byte or a list, or puts an extreme number where one may have been.
pub fn mutate_bytes(bytes: &mut Vec<u8>, seed: u64) {
    let mut rng = rng(seed);
    if bytes.is_empty() {
        return;
    }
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
            let length = bytes[start..]
                .iter()
                .take_while(|&&byte| byte >= 0x80)
                .count()
                + 1;
            (
                length,
                postcard::to_allocvec(INTEGERS.choose(&mut rng).unwrap()).unwrap(),
            )
        }
        _ => (8, FLOATS.choose(&mut rng).unwrap().to_le_bytes().into()),
    };
    bytes.splice(start..bytes.len().min(start + length), replacement);
}

/// For CBOR: changes one number, flag, list or cache, and leaves the structure readable.
pub fn mutate_facts(bytes: &mut Vec<u8>, seed: u64) {
    let mut facts: Value = ciborium::from_reader(bytes.as_slice()).unwrap();
    let mut total = 0;
    visit(&mut facts, &mut |value| total += weight(value));
    let mut left = Some(rng(!seed).random_range(0..total));
    visit(&mut facts, &mut |value| {
        if let Some(before) = left {
            left = before.checked_sub(weight(value));
            if left.is_none() {
                mutate_value(value, seed);
            }
        }
    });
    bytes.clear();
    ciborium::into_writer(&facts, bytes).unwrap();
}

/// A cache holds a value in about every eight bytes.
fn weight(value: &Value) -> usize {
    match value {
        Value::Bytes(cache) => cache.len().div_ceil(8),
        Value::Map(_) | Value::Text(_) => 0,
        _ => 1,
    }
}

fn visit(value: &mut Value, see: &mut dyn FnMut(&mut Value)) {
    see(value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, see)),
        Value::Map(fields) => fields.iter_mut().for_each(|(_, field)| visit(field, see)),
        _ => {}
    }
}

fn mutate_value(value: &mut Value, seed: u64) {
    let mut rng = rng(seed);
    let (is_extreme, small) = (rng.random_bool(0.4), rng.random_range(0..7_u64));
    match value {
        Value::Bytes(cache) => mutate_bytes(cache, seed),
        Value::Bool(flag) => *flag = !*flag,
        Value::Integer(_) if is_extreme => *value = (*INTEGERS.choose(&mut rng).unwrap()).into(),
        Value::Integer(old) => {
            let old = u64::try_from(*old).unwrap_or(0);
            let near = [old.wrapping_add(1), old.wrapping_sub(1), small];
            *value = (*near.choose(&mut rng).unwrap()).into();
        }
        Value::Float(old) if is_extreme => *old = *old * rng.random_range(-1.0..3.0) + 0.5,
        Value::Float(old) => *old = *FLOATS.choose(&mut rng).unwrap(),
        Value::Array(items) if !items.is_empty() => {
            let place = rng.random_range(0..items.len());
            match small {
                0 => items.clear(),
                1 | 2 => drop(items.remove(place)),
                3 | 4 => items.push(items[place].clone()),
                _ => items.swap(0, place),
            }
        }
        Value::Array(items) => items.push(small.into()),
        _ => *value = small.into(),
    }
}
