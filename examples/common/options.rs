//! The command line.

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::Stage;

#[derive(Parser)]
pub struct Options {
    /// Let a tree play, and print the fight as a log. This is the default without a terminal
    #[arg(long)]
    pub auto: bool,
    /// Like --auto, with one JSON object a line
    #[arg(long)]
    pub json: bool,
    /// Let a tree play, and show the fight on the screen
    #[arg(long, conflicts_with_all = ["auto", "json"])]
    pub spectate: bool,
    /// Let a tree play for this long, and print the screen as text
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "json")]
    pub frame: Option<f64>,
    /// Fix every roll of the fight [default: any]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Load this folder or file in place of the starter content
    #[arg(long, value_name = "DIR")]
    pub content: Option<PathBuf>,
    /// Load this folder, and again whenever it is edited. The log of --auto then comes in real time
    #[arg(long, value_name = "DIR", conflicts_with_all = ["content", "record", "replay", "frame"])]
    pub watch: Option<PathBuf>,
    /// Write a replay of the last fight here, on leaving
    #[arg(long, value_name = "FILE", conflicts_with_all = ["replay", "load"])]
    pub record: Option<PathBuf>,
    /// Play a recorded fight again: on the screen, or with --auto as a log
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "load"])]
    pub replay: Option<PathBuf>,
    /// The file that F5 saves to and F9 loads [default: that of --load, or the example's name and .save]
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Save at this time of the fight, and play on
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub save_at: Option<f64>,
    /// Go on from a save
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    pub load: Option<PathBuf>,
}

impl Options {
    pub fn read(stage: &Stage) -> Self {
        let matches = Self::command()
            .name(stage.name)
            .about(stage.goal)
            .get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or("expected a number of seconds, 0 or more")
}
