//! The fixed-budget front door.
