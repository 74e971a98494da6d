//! The evidence stopping rule.
