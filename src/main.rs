//! The `alive-rs` program.

/// A sixth of `opt`'s time went to the system's allocator. A program that calls the library has its own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    alive_rs::cli::main()
}
