//! Top-two sampling with a published threshold.
