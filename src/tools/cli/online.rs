//! `hecs-gas run --player`: its options, and how the network's part of an outcome is told.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use crate::tools::cli::Error;
use crate::tools::cli::output::counted;
use crate::tools::log::Field;
use crate::tools::scenario::{MAX_LAG, OnlineOutcome, Scenario};

#[derive(clap::Args, Clone)]
#[group(id = "network")]
pub struct Args {
    /// Play this member's presses, aim and steering on a client, through a simulated network
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The player's round trip, in milliseconds [default: 0]
    #[arg(long, value_name = "MS", requires = "player", value_parser = lag)]
    lag: Option<f64>,
    /// How many of the player's datagrams in a hundred are lost, each way [default: 0]
    #[arg(long, value_name = "PERCENT", requires = "player", value_parser = loss)]
    loss: Option<f64>,
}

fn lag(text: &str) -> Result<f64, String> {
    up_to(MAX_LAG.as_millis() as f64, text)
}

fn loss(text: &str) -> Result<f64, String> {
    up_to(100.0, text)
}

fn up_to(most: f64, text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|it| (0.0..=most).contains(it));
    number.ok_or_else(|| format!("expected a number from 0 to {most}"))
}

impl Args {
    pub fn apply(&self, case: Scenario) -> Result<Scenario, Error> {
        let Some(player) = &self.player else {
            return Ok(case);
        };
        let file = case.name().to_owned();
        let round_trip = Duration::from_secs_f64(self.lag.unwrap_or(0.0) / 1000.0);
        case.with_player(player, round_trip, self.loss.unwrap_or(0.0) / 100.0)
            .map_err(|error| Error::Message(format!("`{file}` with --player: {error}")))
    }

    fn summary(&self, online: &OnlineOutcome) -> String {
        format!(
            "{}, at {} ms and {}% loss: {}, {:.1} kB/s down and {:.1} up",
            self.player.as_deref().unwrap_or_default(),
            self.lag.unwrap_or(0.0),
            self.loss.unwrap_or(0.0),
            counted(online.corrections as usize, "correction"),
            online.down_bytes_per_second / 1000.0,
            online.up_bytes_per_second / 1000.0,
        )
    }

    pub fn write(&self, online: &OnlineOutcome, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", self.summary(online))?;
        for correction in &online.causes {
            let time = correction.time.as_secs();
            writeln!(out, "{time:7.3}  corrected for {}", correction.cause)?;
        }
        match online.corrections - online.causes.len() as u64 {
            0 => Ok(()),
            more => writeln!(out, "and {more} more"),
        }
    }

    /// What `online.js` draws. Times are milliseconds.
    pub fn for_report(&self, online: &OnlineOutcome) -> Value {
        let millis = |time: crate::Time| (time.as_secs() * 1000.0).round();
        let timelines = &online.timelines;
        let [server, client] = [&timelines.server, &timelines.client].map(|marks| {
            let marks = marks.iter();
            let marks = marks.map(|mark| json!([millis(mark.time), mark.sentence, mark.fate]));
            marks.collect::<Value>()
        });
        let causes = online.causes.iter();
        let corrections = causes.map(|it| json!([millis(it.time), it.cause, "corrected"]));
        let is_cut_short =
            timelines.is_cut_short || online.corrections > online.causes.len() as u64;
        json!({
            "summary": self.summary(online),
            "server": server,
            "client": client,
            "corrections": corrections.collect::<Value>(),
            "is_cut_short": is_cut_short,
        })
    }
}

/// The `net` of a `result` line.
pub fn result_field(online: &OnlineOutcome) -> Field {
    let causes = online.causes.iter().map(|correction| {
        Field::Group(vec![
            ("t", correction.time.as_secs().into()),
            ("cause", correction.cause.as_str().into()),
        ])
    });
    Field::Group(vec![
        ("corrections", online.corrections.into()),
        (
            "down_bytes_per_second",
            online.down_bytes_per_second.round().into(),
        ),
        (
            "up_bytes_per_second",
            online.up_bytes_per_second.round().into(),
        ),
        ("causes", causes.collect()),
    ])
}
