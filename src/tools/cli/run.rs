//! `hecs-gas run`: plays scenarios, and checks what they expect.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Registry;
use crate::tools::log::Record;
use crate::tools::scenario::{MAX_RATE, Outcome, Performed, Playback, Scenario};

use crate::tools::cli::output::{self, counted};
use crate::tools::cli::report::{Destination, Page, Replay, page_of_cases};
use crate::tools::cli::{Error, Program, online, scenarios, watching};

#[derive(clap::Args, Clone)]
pub struct Args {
    /// Scenario files, and folders to search for them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Play only the case of this name
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Steps a second, in place of each scenario's
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_RATE)))]
    rate: Option<u32>,
    /// The seed, in place of each scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print each event as a line of JSON, and a `result` line after each case
    #[arg(long)]
    json: bool,
    /// Leave out the timeline
    #[arg(long, short)]
    quiet: bool,
    /// Show every event, with each node that a tree enters and leaves
    #[arg(long, short, conflicts_with = "quiet")]
    verbose: bool,
    /// Write a replay of each case to this HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Play again whenever a file changes, until stopped
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    network: online::Args,
}

struct Runner<W> {
    args: Args,
    out: W,
    report: Option<Destination>,
    /// What the report shows of each case that has been played.
    replays: Vec<serde_json::Value>,
    outcomes: Vec<Outcome>,
    /// The cases met, for when `--case` names none of them.
    case_names: BTreeSet<String>,
    /// Paths that could not be played.
    errors: usize,
}

pub fn run(args: Args, program: &Program) -> Result<(), Error> {
    if args.watch {
        return watching::repeat(&args.paths, || play_all(args.clone(), program));
    }
    play_all(args, program)
}

fn play_all(mut args: Args, program: &Program) -> Result<(), Error> {
    let paths = std::mem::take(&mut args.paths);
    if args.report.is_some() && (paths.len() > 1 || paths[0].is_dir()) {
        return Err(Error::Message(
            "a report shows one scenario, so give --report one scenario file".into(),
        ));
    }
    let report = args.report.as_deref().map(Destination::new).transpose()?;
    let mut runner = Runner {
        report,
        args,
        out: output::stdout(),
        replays: Vec::new(),
        outcomes: Vec::new(),
        case_names: BTreeSet::new(),
        errors: 0,
    };
    for path in paths {
        for file in runner.report_or_take(files_at(&path))? {
            let cases = runner.cases_in(&file, &program.registry);
            for case in runner.report_or_take(cases)? {
                runner.play(&case)?;
            }
        }
    }
    runner.write_report()?;
    runner.print_summary()
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let none = || Error::Message(format!("`{}` holds no .scenario.ron file", path.display()));
    Some(scenarios::find_all(path)?)
        .filter(|files| !files.is_empty())
        .ok_or_else(none)
}

impl<W: Write> Runner<W> {
    /// Reports a path that cannot be played, which does not stop the others.
    fn report_or_take<T>(&mut self, found: Result<Vec<T>, Error>) -> io::Result<Vec<T>> {
        self.out.flush()?;
        self.errors += usize::from(found.is_err());
        Ok(found.inspect_err(Error::print).unwrap_or_default())
    }

    fn cases_in(&mut self, file: &Path, registry: &Registry) -> Result<Vec<Scenario>, Error> {
        let mut scenario = scenarios::load(file, registry)?;
        let names = scenario
            .cases()
            .filter_map(|case| case.case_name().map(str::to_owned));
        self.case_names.extend(names);
        if let Some(seed) = self.args.seed {
            scenario = scenario.with_seed(seed);
        }
        if let Some(rate) = self.args.rate {
            let explain =
                |error| Error::Message(format!("`{}` at --rate {rate}: {error}", file.display()));
            scenario = scenario.with_rate(rate).map_err(explain)?;
        }
        let name = self.args.case.as_deref();
        let cases = match self.report.is_some() && name.is_some() {
            true => vec![scenarios::one_case(&scenario, name)?],
            false => scenarios::cases(&scenario, name),
        };
        let network = &self.args.network;
        cases.into_iter().map(|case| network.apply(case)).collect()
    }

    fn play(&mut self, case: &Scenario) -> Result<(), Error> {
        let Args { json, quiet, .. } = self.args;
        let title = match case.case_name() {
            Some(name) => format!("{}: {name:?}", case.name()),
            None => case.name().to_owned(),
        };
        if !json && !quiet {
            writeln!(
                self.out,
                "{title} (seed {}, {} steps a second)",
                case.seed(),
                case.rate()
            )?;
        }
        let mut playback = if quiet && self.report.is_none() {
            case.start_quiet()
        } else {
            case.start()
        };
        if self.args.verbose {
            playback.simulation_mut().combat.set_tree_tracing(true);
        }
        let mut recording = self
            .report
            .as_ref()
            .map(|_| Replay::new(case, &mut playback));
        while playback.step() {
            if !quiet {
                self.write_step(&playback)?;
            }
            if let Some(recording) = &mut recording {
                recording.record(&playback);
            }
        }
        let outcome = playback.finish();
        if let Some(recording) = recording {
            let mut data = recording.finish(&outcome);
            if let Some(online) = outcome.online() {
                data["net"] = self.args.network.for_report(online);
            }
            self.replays.push(data);
        }
        self.write_outcome(case, &title, &outcome)?;
        self.outcomes.push(outcome);
        Ok(())
    }

    fn write_outcome(&mut self, case: &Scenario, title: &str, outcome: &Outcome) -> io::Result<()> {
        let verdict = if outcome.passed() { "passed" } else { "FAILED" };
        if self.args.json {
            let mut result = (outcome.record())
                .with("passed", outcome.passed())
                .with("scenario", case.name())
                .with("case", case.case_name());
            if let Some(online) = outcome.online() {
                result = result.with("net", online::result_field(online));
            }
            self.write_json(&result)?;
        } else if self.args.quiet {
            writeln!(self.out, "{verdict}  {title}")?;
            self.write_network(outcome)?;
        } else {
            self.write_network(outcome)?;
            if case.teams().len() > 1 && outcome.winner().is_some() {
                writeln!(self.out, "{}", outcome.record())?;
            }
            let expectations = counted(outcome.expectations(), "expectation");
            writeln!(
                self.out,
                "{verdict} at {}, with {expectations}\n",
                outcome.time()
            )?;
        }
        Ok(())
    }

    /// If nothing could be played, a report that was already there stays.
    fn write_report(&mut self) -> Result<(), Error> {
        let cases = std::mem::take(&mut self.replays);
        match &self.report {
            Some(report) if !cases.is_empty() => report.write(&Page::REPLAY, &page_of_cases(cases)),
            _ => Ok(()),
        }
    }

    fn write_network(&mut self, outcome: &Outcome) -> io::Result<()> {
        let online = outcome.online();
        online.map_or(Ok(()), |online| {
            self.args.network.write(online, &mut self.out)
        })
    }

    fn write_step(&mut self, playback: &Playback) -> io::Result<()> {
        if self.args.json {
            return playback
                .records()
                .iter()
                .try_for_each(|record| self.write_json(record));
        }
        let mut inputs = playback.inputs().iter().peekable();
        for (index, record) in playback.records().iter().enumerate() {
            while let Some(input) = inputs.next_if(|input| input.events_before <= index) {
                self.write_input(input)?;
            }
            if self.args.verbose || record.is_noteworthy() {
                writeln!(self.out, "{record}")?;
            }
        }
        inputs.try_for_each(|input| self.write_input(input))
    }

    fn write_input(&mut self, input: &Performed) -> io::Result<()> {
        write!(self.out, "{:7.3}  > {}", input.time.as_secs(), input.text)?;
        match &input.refusal {
            Some(why) => writeln!(self.out, " is turned down: {why}"),
            None => writeln!(self.out),
        }
    }

    fn write_json(&mut self, record: &Record) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, record)?;
        writeln!(self.out)
    }

    /// Failures come last, where they are seen. With `--json` they keep out of the JSON's way.
    fn print_summary(mut self) -> Result<(), Error> {
        if let (Some(name), [], 0) = (&self.args.case, &self.outcomes[..], self.errors) {
            return Err(scenarios::no_such_case(name, &self.case_names));
        }
        let failed: Vec<_> = self
            .outcomes
            .iter()
            .filter(|outcome| !outcome.passed())
            .collect();
        if self.args.json {
            self.out.flush()?;
            failed.iter().for_each(output::print_stderr);
        } else {
            failed
                .iter()
                .try_for_each(|outcome| writeln!(self.out, "{outcome}\n"))?;
            let passed = self.outcomes.len() - failed.len();
            write!(self.out, "{passed} passed, {} failed", failed.len())?;
            match self.errors {
                0 => writeln!(self.out)?,
                errors => writeln!(self.out, ", {errors} could not be played")?,
            }
            self.out.flush()?;
        }
        (failed.is_empty() && self.errors == 0)
            .then_some(())
            .ok_or(Error::Reported)
    }
}
