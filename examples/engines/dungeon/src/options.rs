//! The command line.

use std::fmt::Display;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::str::FromStr;

use crate::Result;
use crate::host::SEATS;

pub const USAGE: &str = "\
usage: hecs-gas-dungeon [--serve | --join | --headless] [OPTIONS]

With none of the three, you play in a window, and bots fill the party.
  --serve            be a dedicated server, and write an invitation
  --join             play on the server of an invitation
  --headless         have bots play one run with no window; exits 1 if they lose or meet a fault

  --players N        the size of a party on this machine, from 1 to 4 (4)
  --lag MS           its simulated round trip, up to 1000 (0)
  --seed N           its rolls (0)
  --json             with --headless, print JSON lines
  --name NAME        your character
  --class CLASS      its class if it is new; skips the menu
  --auto             a bot plays your character
  --characters DIR   where characters are kept (dungeon-characters; with --headless, nowhere)
  --content DIR      load these rules in place of the built-in ones
  --invitation FILE  (dungeon.invitation)
  --listen ADDRESS   where to serve (127.0.0.1, on any free port)";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Alone,
    Serve,
    Join,
    Headless,
    Help,
}

pub struct Options {
    pub mode: Mode,
    pub players: usize,
    pub lag_ms: u64,
    pub seed: u64,
    pub is_json: bool,
    pub name: String,
    pub class: Option<String>,
    pub is_auto: bool,
    pub characters: Option<PathBuf>,
    pub content: Option<PathBuf>,
    pub invitation: PathBuf,
    pub listen: SocketAddr,
}

impl Options {
    pub fn parse(mut words: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Self {
            mode: Mode::Alone,
            players: SEATS,
            lag_ms: 0,
            seed: 0,
            is_json: false,
            name: "Hero".into(),
            class: None,
            is_auto: false,
            characters: None,
            content: None,
            invitation: "dungeon.invitation".into(),
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
        };
        while let Some(flag) = words.next() {
            match flag.as_str() {
                "--serve" => options.mode = Mode::Serve,
                "--join" => options.mode = Mode::Join,
                "--headless" => options.mode = Mode::Headless,
                "--help" | "-h" => options.mode = Mode::Help,
                "--json" => options.is_json = true,
                "--auto" => options.is_auto = true,
                "--players" => options.players = value(&flag, words.next())?,
                "--lag" => options.lag_ms = value(&flag, words.next())?,
                "--seed" => options.seed = value(&flag, words.next())?,
                "--name" => options.name = value(&flag, words.next())?,
                "--class" => options.class = Some(value(&flag, words.next())?),
                "--characters" => options.characters = Some(value(&flag, words.next())?),
                "--content" => options.content = Some(value(&flag, words.next())?),
                "--invitation" => options.invitation = value(&flag, words.next())?,
                "--listen" => options.listen = value(&flag, words.next())?,
                _ => return Err(format!("unknown option `{flag}`\n{USAGE}").into()),
            }
        }
        if !(1..=SEATS).contains(&options.players) {
            return Err(format!("--players is from 1 to {SEATS}").into());
        }
        if options.lag_ms > 1000 {
            return Err("--lag is at most 1000".into());
        }
        if options.mode != Mode::Headless {
            options
                .characters
                .get_or_insert("dungeon-characters".into());
        }
        Ok(options)
    }
}

fn value<T: FromStr<Err: Display>>(flag: &str, word: Option<String>) -> Result<T> {
    let word = word.ok_or_else(|| format!("{flag} needs a value"))?;
    word.parse()
        .map_err(|error| format!("{flag} {word}: {error}").into())
}
