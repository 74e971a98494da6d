//! Arms that are judged by a quantile.
