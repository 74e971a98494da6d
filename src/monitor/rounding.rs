//! How far a stored number can be from the one that was computed.

use std::fmt::Write;

/// A column with no more digits than this may have passed through an `f32`.
const SINGLE_DIGITS: i32 = 9;

/// The relative error of sums that were kept in an `f32`, and in an `f64`.
const SINGLE_ERROR: f64 = 1e-6;
const DOUBLE_ERROR: f64 = 4.0 * f64::EPSILON;

/// The rounding of one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounding {
    /// The value of the last decimal place that was kept.
    step: f64,
    /// The most significant digits in any value, if the column may have been rounded to those.
    digits: Option<i32>,
}

impl Rounding {
    pub(super) const NONE: Self = Self::to(0.0);

    /// To the nearest multiple of `step`.
    pub(super) const fn to(step: f64) -> Self {
        Self { step, digits: None }
    }

    /// The coarsest rounding that could have given all of `values`. Zeros alone are taken
    /// for whole numbers.
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Self {
        let (mut digits, mut last_place, mut text) = (1, None, String::new());
        for value in values.filter(|value| value.is_finite() && *value != 0.0) {
            let (count, first_place) = shortest_decimal(value.abs(), &mut text);
            digits = digits.max(count);
            let place = first_place + 1 - count;
            last_place = Some(last_place.map_or(place, |least: i32| least.min(place)));
        }
        Self {
            step: libm::exp10(last_place.unwrap_or(0).into()),
            digits: Some(digits),
        }
    }

    pub(super) fn error(&self, value: f64) -> f64 {
        let size = value.abs();
        let (step, relative) = self.digits.map_or((0.0, DOUBLE_ERROR), |digits| {
            let step = leading_place(size) * libm::exp10((1 - digits).into());
            let is_single = digits <= SINGLE_DIGITS;
            (
                step,
                if is_single {
                    SINGLE_ERROR
                } else {
                    DOUBLE_ERROR
                },
            )
        });
        0.5 * step.max(self.step) + relative * size
    }
}

/// The greatest power of ten that does not exceed `size`.
fn leading_place(size: f64) -> f64 {
    libm::exp10(libm::log10(size).floor())
}

/// How many digits it takes to write `size`, and the power of ten of the first.
fn shortest_decimal(size: f64, text: &mut String) -> (i32, i32) {
    text.clear();
    let single = size as f32;
    // Writing to a string cannot fail.
    let _ = if f64::from(single) == size {
        write!(text, "{single:e}")
    } else {
        // The last digits of a product such as 25 * 0.0001 are noise.
        write!(text, "{size:.14e}")
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let digits = mantissa
        .trim_end_matches('0')
        .bytes()
        .filter(u8::is_ascii_digit)
        .count();
    (digits as i32, exponent.parse().unwrap_or(0))
}
