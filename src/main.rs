//! The `alive-rs` program.

fn main() -> std::process::ExitCode {
    alive_rs::cli::main()
}
