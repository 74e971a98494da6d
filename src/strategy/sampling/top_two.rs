//! Top-two sampling.
