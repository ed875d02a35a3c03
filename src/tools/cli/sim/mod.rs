//! `hecs-gas sim`: fights many seeds, and says who wins, how soon, and with what.

mod fight;
mod statistics;
mod summary;
mod sweep;
mod tally;
mod text;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::tools::scenario::{MAX_LENGTH, OverrideError, Scenario};
use crate::{TeamId, Time};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use serde_json::json;

use self::summary::{Batch, Point, Summary, Swept};
use self::sweep::Sweep;
use self::tally::Tally;
use crate::tools::cli::report::{Destination, Page};
use crate::tools::cli::{Error, Program, output, scenarios};

/// The time limit of a scenario that has no length.
const DRAW_AFTER: Time = Time::from_millis(300_000);

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A .scenario.ron file whose cast has at least two teams
    scenario: PathBuf,
    /// How many seeds to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    runs: u32,
    /// The first of the seeds, to split a job [default: the scenario's seed]
    #[arg(long, value_name = "SEED")]
    first_seed: Option<u64>,
    /// `run` has this flag, so it is tried here too
    #[arg(long, hide = true, value_parser = no_seed)]
    seed: Option<u64>,
    /// When a fight that is still going is a draw [default: the scenario's length, or else 300]
    #[arg(long, value_name = "SECONDS", value_parser = time_limit)]
    draw_after: Option<Time>,
    /// Also play the seeds with each of these values, as in boss.attack=0..20:5
    #[arg(long, value_name = "ACTOR.ATTRIBUTE=FROM..TO:STEP")]
    sweep: Option<Sweep>,
    /// Which case to play, if the scenario has several
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// How many fights to play at once, which changes no result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object in place of the tables
    #[arg(long)]
    json: bool,
    /// Draw the plots in this HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

fn no_seed(_: &str) -> Result<u64, &'static str> {
    Err("`sim` plays many seeds; give the first of them with --first-seed")
}

fn time_limit(text: &str) -> Result<Time, String> {
    let time = text.parse().ok().map(Time::from_secs);
    time.filter(|&time| Time::ZERO < time && time <= MAX_LENGTH)
        .ok_or_else(|| {
            format!(
                "give a number of seconds, above 0 and at most {}",
                MAX_LENGTH.as_secs()
            )
        })
}

pub fn run(args: Args, program: &Program) -> Result<(), Error> {
    let scenario = prepare(&args, program)?;
    let first_seed = args.first_seed.unwrap_or(scenario.seed());
    let last_seed = first_seed
        .checked_add(u64::from(args.runs) - 1)
        .ok_or_else(|| {
            Error::Message(format!(
                "the last seed would be past {}; lower --first-seed or --runs",
                u64::MAX
            ))
        })?;
    let variants = args
        .sweep
        .as_ref()
        .map(|sweep| vary(&scenario, sweep))
        .transpose()?
        .unwrap_or_default();
    let report = args.report.as_deref().map(Destination::new).transpose()?;

    let mut as_written = None;
    if let Some(sweep) = &args.sweep {
        warn_of_clamping(sweep, &variants);
        as_written = scenario
            .start_quiet()
            .starting_base(&sweep.actor, &sweep.attribute);
    }
    let mut batches = play_all(
        [&scenario].into_iter().chain(&variants).collect(),
        first_seed..=last_seed,
        &args,
    )?;
    let summary = Summary {
        scenario: scenario.name().to_owned(),
        case: scenario.case_name().map(str::to_owned),
        first_seed,
        draw_after: scenario.length().as_secs(),
        batch: batches.remove(0),
        sweep: args.sweep.map(|sweep| Swept::new(sweep, batches)),
    };

    // The results are printed first, so that a full disk does not lose them.
    let mut out = output::stdout();
    if args.json {
        serde_json::to_writer(&mut out, &summary).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        write!(out, "{summary}")?;
    }
    out.flush()?;
    warn_of_faults(&summary, &program.name);
    report.map_or(Ok(()), |report| {
        let content = scenario.content();
        let teams: Vec<_> = content
            .ids::<TeamId>()
            .map(|team| content.name(team))
            .collect();
        report.write(
            &Page::BALANCE,
            &json!({
                "teams": teams,
                "first_seed": first_seed.to_string(),
                "as_written": as_written,
                "summary": summary,
            }),
        )
    })
}

/// The chosen case, set to be fought to the last team.
fn prepare(args: &Args, program: &Program) -> Result<Scenario, Error> {
    let scenario = scenarios::load(&args.scenario, &program.registry)?;
    let scenario = scenarios::one_case(&scenario, args.case.as_deref())?;
    let own_length = Some(scenario.length()).filter(|&length| length > Time::ZERO);
    let limit = args.draw_after.or(own_length).unwrap_or(DRAW_AFTER);
    let explain = |error| {
        Error::Message(format!(
            "`{}` cannot be fought to an end: {error}",
            args.scenario.display()
        ))
    };
    scenario.until_last_team(limit).map_err(explain)
}

fn vary(scenario: &Scenario, sweep: &Sweep) -> Result<Vec<Scenario>, Error> {
    let with = |&value| {
        let varied = (scenario.clone()).with_attribute(&sweep.actor, &sweep.attribute, value);
        varied.map_err(|error| match error {
            OverrideError::Depleted { .. } => {
                Error::Message(format!("--sweep: at {value}, {error}"))
            }
            _ => Error::Message(format!("--sweep: {error}")),
        })
    };
    sweep.values.iter().map(with).collect()
}

/// Sweeping `health` past its maximum would give a flat line with nothing to say why.
fn warn_of_clamping(sweep: &Sweep, variants: &[Scenario]) {
    let Sweep {
        actor,
        attribute,
        values,
    } = sweep;
    let clamped = values.iter().zip(variants).find_map(|(&value, scenario)| {
        let mut playback = scenario.start_quiet();
        playback.step();
        let id = scenario.content().attribute(attribute).ok()?;
        let info = playback
            .simulation()
            .view()
            .attribute_info(playback.entity(actor)?, id)?;
        let passed = info
            .max
            .filter(|&max| value > max)
            .or(info.min.filter(|&min| value < min));
        Some((value, passed?))
    });
    if let Some((value, bound)) = clamped {
        output::print_stderr(format_args!(
            "warning: --sweep tries {actor}.{attribute} at {value}, but its bound holds it at {bound}"
        ));
    }
}

/// A batch for each scenario, in order.
fn play_all(
    scenarios: Vec<&Scenario>,
    seeds: RangeInclusive<u64>,
    args: &Args,
) -> Result<Vec<Batch>, Error> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(args.threads.map_or(0, usize::from))
        .build();
    let pool =
        pool.map_err(|error| Error::Message(format!("cannot start the threads: {error}")))?;
    // It draws on standard error, and only if that is a terminal.
    let progress = ProgressBar::new(u64::from(args.runs) * scenarios.len() as u64)
        .with_style(
            ProgressStyle::with_template("{wide_bar} {pos}/{len} fights, {eta} left")
                .expect("it is a valid template"),
        )
        .with_finish(ProgressFinish::AndClear);
    let play_batch = |scenario: &Scenario| {
        let tallies = seeds
            .clone()
            .into_par_iter()
            .fold(Tally::default, |mut tally, seed| {
                fight::play(scenario, seed, &mut tally);
                progress.inc(1);
                tally
            });
        Batch::new(scenario, &tallies.reduce(Tally::default, Tally::merged))
    };
    Ok(pool.install(|| scenarios.into_par_iter().map(play_batch).collect()))
}

fn warn_of_faults(summary: &Summary, program: &str) {
    let points = summary.sweep.iter().flat_map(|sweep| {
        let label = move |point: &Point| {
            format!(
                " with {}.{} = {}",
                sweep.actor, sweep.attribute, point.value
            )
        };
        sweep
            .points
            .iter()
            .map(move |point| (label(point), &point.batch))
    });
    for (label, batch) in [(String::new(), &summary.batch)].into_iter().chain(points) {
        if let Some(seed) = &batch.seeds.fault {
            let fights = output::counted(batch.faults as usize, "fight");
            output::print_stderr(format_args!(
                "warning: content had a fault in {fights}{label}; `{program} run --seed {seed}` shows one"
            ));
        }
    }
}
