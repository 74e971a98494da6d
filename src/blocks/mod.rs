//! Random assignment in blocks with known shares.
