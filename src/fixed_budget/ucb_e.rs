//! UCB-E.
