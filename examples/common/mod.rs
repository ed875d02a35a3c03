//! What the terminal examples share: one command line, one loop and one view.
//!
//! An example describes its [`Stage`] and calls [`run`].
#![allow(dead_code, reason = "each example uses a part of this")]

pub mod controls;
pub mod fight;
mod headless;
mod interactive;
mod options;
pub mod screen;
mod seen;
mod session;
pub mod view;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use hecs_gas::Simulation;
use hecs_gas::arena::{Arena, ArenaBuilder};

pub use fight::{Fight, Role, Stage};
#[allow(unused_imports, reason = "each example uses a part of this")]
pub use seen::{Intent, Seen};

pub type Sim = Simulation<Arena>;
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Where the boss is fought.
pub fn pillared_hall(arena: ArenaBuilder) -> ArenaBuilder {
    let mut arena = arena.size(20.0, 13.0).agent_radius(0.8);
    for at in [[-4.5, 3.0], [4.5, 3.0], [-4.5, -3.0], [4.5, -3.0]] {
        arena = arena.pillar(at, 0.8);
    }
    arena
}

/// Reads the command line, and plays the stage in the terminal or prints it as a log.
pub fn run(stage: &'static Stage) -> ExitCode {
    let mut options = options::Options::read(stage);
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    options.auto |= options.json || options.frame.is_some() || !has_terminal;
    let play = if options.auto {
        headless::play
    } else {
        interactive::play
    };
    let played = session::Session::open(stage, options).and_then(|mut session| {
        // A recording is kept however the fight stopped.
        let played = play(&mut session);
        let closed = session.close();
        if has_terminal && screen::has_closed() {
            // Closing the window is a way to quit, so the drawing that failed is no error.
            return closed;
        }
        played.and(closed)
    });
    match played {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has seen enough.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            // `eprintln!` would panic if the terminal has closed.
            _ = writeln!(
                io::stderr(),
                "{}: {}",
                stage.name,
                error.to_string().trim_end()
            );
            ExitCode::FAILURE
        }
    }
}
