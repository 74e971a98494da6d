//! The search behind a front door.
