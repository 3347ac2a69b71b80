//! The `clinit` command.

fn main() -> std::process::ExitCode {
    clinit::cli::main()
}
