//! Arms that are scored on the same examples.
