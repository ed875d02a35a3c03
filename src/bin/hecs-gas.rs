//! The `hecs-gas` program. Its commands are in the library.

fn main() -> std::process::ExitCode {
    hecs_gas::cli::main()
}
