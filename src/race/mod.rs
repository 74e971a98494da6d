//! Certificates that hold under drift.
