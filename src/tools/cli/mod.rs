//! The `hecs-gas` program: a designer's way to check, play and balance content without compiling.
//!
//! A game that has [extensions](crate::extend) builds the same program around its own registry:
//!
//! ```no_run
//! # mod my_game { pub fn registry() -> hecs_gas::Registry { hecs_gas::Registry::new() } }
//! fn main() -> std::process::ExitCode {
//!     hecs_gas::cli::main_with(&my_game::registry())
//! }
//! ```

mod check;
mod diagnostics;
mod extensions;
mod lsp;
mod new;
mod online;
mod output;
mod report;
mod run;
mod scenarios;
mod sim;
mod stress;
mod watching;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::{ContentError, Registry};
use clap::Parser;

/// Checks, plays and balances hecs-gas content.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Writes the starter content into a folder, for editing
    New(new::Args),
    /// Reports every mistake and likely slip in content and scenarios
    Check(check::Args),
    /// Plays scenarios, and checks what they expect
    Run(run::Args),
    /// Fights many seeds, for win rates, fight lengths and damage by ability
    Sim(sim::Args),
    /// Plays random flows over content, and reports what gets stuck or goes wrong
    Stress(stress::Args),
    /// Serves an editor: findings, completion, help and renaming, on standard input and output
    Lsp(lsp::Args),
    /// Prints a content file that declares this program's extensions
    Extensions,
}

/// Which program this is: `hecs-gas` itself, or a game's own.
struct Program {
    /// What to type to run it, for the commands that it suggests.
    name: String,
    /// What content is played with.
    registry: Registry,
    /// What content is checked with. Without the game's code, declarations are taken at their word.
    registry_for_checks: Registry,
}

/// Why a command did not succeed. Each gives the exit status 1.
enum Error {
    /// What it found, it has already said.
    Reported,
    /// Files did not load.
    Content(ContentError),
    /// Anything else, in words.
    Message(String),
}

impl From<ContentError> for Error {
    fn from(error: ContentError) -> Self {
        Self::Content(error)
    }
}

impl From<crate::tools::scenario::OverrideError> for Error {
    fn from(error: crate::tools::scenario::OverrideError) -> Self {
        Self::Message(error.to_string())
    }
}

/// From writing the output.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Message(format!("cannot write the output: {error}"))
    }
}

impl Error {
    fn print(&self) {
        match self {
            Self::Reported => {}
            Self::Content(error) => diagnostics::print(error.errors()),
            Self::Message(message) => output::print_stderr(format_args!("error: {message}")),
        }
    }
}

/// Runs `hecs-gas` itself, which has no game's code, with the arguments that the process was given.
pub fn main() -> ExitCode {
    let program = Program {
        name: "hecs-gas".into(),
        registry: Registry::new(),
        registry_for_checks: Registry::trusting_declarations(),
    };
    execute(&program, std::env::args_os().collect())
}

/// Runs the program with a game's extensions, and with the arguments that the process was given.
///
/// Scenarios are played in a world of their own, in which the game's components are only those
/// that its extensions insert.
pub fn main_with(registry: &Registry) -> ExitCode {
    run_with(registry, std::env::args_os())
}

/// As [`main_with`], for a game that has a command line of its own. The first argument is the
/// program's name.
pub fn run_with(
    registry: &Registry,
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> ExitCode {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let name = arguments
        .first()
        .and_then(|path| Path::new(path).file_stem());
    let program = Program {
        name: name.unwrap_or_default().to_string_lossy().into_owned(),
        registry: registry.clone(),
        registry_for_checks: registry.clone(),
    };
    execute(&program, arguments)
}

fn execute(program: &Program, arguments: Vec<OsString>) -> ExitCode {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        // `--help` and `--version` end here too, with the status 0.
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let result = match command {
        Command::New(args) => new::run(args, program),
        Command::Check(args) => check::run(args, program),
        Command::Run(args) => run::run(args, program),
        Command::Sim(args) => sim::run(args, program),
        Command::Stress(args) => stress::run(args, program),
        Command::Lsp(args) => lsp::run(args, program),
        Command::Extensions => extensions::run(program),
    };
    match result.inspect_err(Error::print) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
