//! Algorithms that have a recommendation whenever they are stopped.
