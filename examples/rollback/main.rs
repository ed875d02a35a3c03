//! Two players against the boss, peer to peer, on GGRS.
//!
//! Run `--player 1` in one terminal and `--player 2` in another. `game.rs` is all that GGRS needs of the crate.

#[path = "../common/mod.rs"]
mod common;
mod game;
mod peer;
mod socket;

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use ggrs::SessionBuilder;

use common::Result;
use game::{Game, Input, PLAYERS, Rules};
use peer::Peer;
use socket::Socket;

/// How many frames the sync test takes back, every frame.
const DEPTH: usize = 7;

/// Two players against the boss, with rollback
#[derive(Parser)]
#[command(name = "rollback")]
struct Options {
    /// Which player this is
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=2))]
    player: u16,
    /// Listen here [default: 127.0.0.1, on port 7001 or 7002 by player]
    #[arg(long, value_name = "ADDRESS:PORT")]
    bind: Option<SocketAddr>,
    /// Where the other player listens [default: 127.0.0.1, on the other port]
    #[arg(long, value_name = "ADDRESS:PORT")]
    peer: Option<SocketAddr>,
    /// Hold back each packet for this long, to see what a real network does
    #[arg(long, value_name = "MILLISECONDS", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=500))]
    lag: u64,
    /// Let a script play, and print how it ended. This is the default without a terminal
    #[arg(long)]
    auto: bool,
    /// Play the script alone, taking back 7 frames every frame, and fail if any comes out differently
    #[arg(long, conflicts_with_all = ["player", "bind", "peer", "lag"])]
    sync_test: bool,
    /// How long the script plays
    #[arg(long, value_name = "N", default_value_t = 1200, value_parser = clap::value_parser!(i32).range(1..1_000_000_000))]
    frames: i32,
    /// Fix every roll of the fight. Both players must give the same
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("rollback: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if options.sync_test {
        return sync_test(Game::new(options.seed, 0)?, options.frames);
    }
    let loopback = |player: u16| SocketAddr::from(([127, 0, 0, 1], 7000 + player));
    let here = options.bind.unwrap_or(loopback(options.player));
    let there = options.peer.unwrap_or(loopback(3 - options.player));
    let socket = Socket::bind(here, Duration::from_millis(options.lag))
        .map_err(|error| format!("cannot listen on {here}: {error}"))?;
    let player = usize::from(options.player - 1);
    let mut peer = Peer::new(Game::new(options.seed, player)?, player, socket, there)?;
    eprintln!(
        "Player {} is at {here}, and waits for the other at {there}.",
        options.player
    );
    peer.connect()?;
    if options.auto || !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        peer.play_script(options.frames)
    } else {
        peer.play_on_screen()
    }
}

fn sync_test(mut game: Game, frames: i32) -> Result<()> {
    let builder = SessionBuilder::<Rules>::new().with_num_players(PLAYERS)?;
    let mut session = builder
        .with_check_distance(DEPTH)
        .start_synctest_session()?;
    for frame in 0..frames {
        for player in 0..PLAYERS {
            session.add_local_input(player, Input::scripted(&game, player, frame))?;
        }
        game.fulfil(session.advance_frame()?)?;
    }
    println!("{}", game.summary(frames, game.fight.sim.checksum()));
    Ok(())
}
