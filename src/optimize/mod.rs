//! Applies proved rules to LLVM IR.
