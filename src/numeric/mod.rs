//! Root finding, quadrature and special functions.
