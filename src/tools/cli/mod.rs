//! The `hecs-gas` program: a designer's way to check, play and balance content without compiling.

mod check;
mod diagnostics;
mod new;
mod output;
mod report;
mod run;
mod scenarios;
mod sim;
mod stress;

use std::process::ExitCode;

use crate::ContentError;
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

/// Runs the program with the arguments that the process was given.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::New(args) => new::run(args),
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(args),
        Command::Sim(args) => sim::run(args),
        Command::Stress(args) => stress::run(args),
    };
    match result.inspect_err(Error::print) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
