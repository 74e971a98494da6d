//! How many pulls a problem will take.
