//! Checks the analyses against the semantics.
