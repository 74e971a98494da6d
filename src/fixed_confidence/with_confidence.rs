//! The fixed-confidence front door.
