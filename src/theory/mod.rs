//! Lower bounds, hard instances and the oracle game.
