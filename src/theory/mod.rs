//! Lower bounds, hard instances and the oracle game.

pub mod families;
