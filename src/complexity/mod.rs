//! Gaps, hardness and the optimal allocation.
