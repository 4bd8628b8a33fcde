//! What instructions mean, one file per family.
