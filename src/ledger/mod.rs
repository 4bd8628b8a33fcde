//! The `proofs/` folder: recorded verdicts and when they go stale.
