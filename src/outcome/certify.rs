//! Intervals and certified tolerances for any outcome on a modelled instance.
