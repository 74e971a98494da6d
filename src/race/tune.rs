#![allow(missing_docs)]
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
pub static T: [AtomicU64; 64] = [const { AtomicU64::new(0) }; 64];
#[inline]
pub fn t(i: usize, d: f64) -> f64 {
    let v = T[i].load(Relaxed);
    if v == 0 { d } else { f64::from_bits(v) }
}
