//! The duel online: up to four heroes against the boss, on a dedicated server.
//!
//! ```sh
//! cargo run --features quic --example online -- serve
//! cargo run --features quic --example online -- join ann   # in another terminal
//! ```
//!
//! The content, the screen and the controls are those of the offline duel.

#[path = "../common/mod.rs"]
mod common;
mod game;
mod player;
mod server;

use std::io::{self, IsTerminal, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Slay the boss together, online
#[derive(Parser)]
#[command(name = "online")]
struct Options {
    #[command(subcommand)]
    command: Command,
    /// The file that the server writes and players read. Whoever has a copy can join
    #[arg(
        long,
        global = true,
        value_name = "FILE",
        default_value = "duel.invitation"
    )]
    invitation: PathBuf,
}

#[derive(Subcommand)]
enum Command {
    /// Run the fight, and print it as a log, until Ctrl+C
    Serve {
        /// The address at which players reach this machine. By default only its own can
        #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
        listen: IpAddr,
        /// The UDP port [default: any]
        #[arg(long)]
        port: Option<u16>,
    },
    /// Play a hero
    Join {
        /// Give the same again to get your hero back
        name: String,
        /// Let a bot play, and print the fight as a log. This is the default without a terminal
        #[arg(long)]
        auto: bool,
    },
}

fn main() -> ExitCode {
    let Options {
        command,
        invitation,
    } = Options::parse();
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let played = match command {
        Command::Serve { listen, port } => {
            server::run((listen, port.unwrap_or(0)).into(), &invitation)
        }
        Command::Join { name, auto } => player::run(&invitation, &name, auto || !has_terminal),
    };
    match played {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // `eprintln!` would panic if the terminal has closed.
            _ = writeln!(io::stderr(), "online: {error}");
            ExitCode::FAILURE
        }
    }
}
