//! `hecs-gas stress`: random flows over content, in search of what gets stuck.

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use indicatif::ProgressBar;

use crate::Content;
use crate::tools::cli::output::{self, counted};
use crate::tools::cli::{Error, Program};
use crate::tools::testkit::{Finding, Invariants, Stress};

#[derive(clap::Args)]
pub struct Args {
    /// A content file, or a folder of them
    path: PathBuf,
    /// How many flows to play
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    flows: u32,
    /// About how many actions the longest flow has
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(4..=10_000))]
    actions: u16,
    /// Chooses the flows
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// An ability or an effect that is meant to go on for ever; may be repeated
    #[arg(long, value_name = "NAME")]
    may_last: Vec<String>,
    /// Play each flow on a server, and check its first actor's client over a bad link
    #[arg(long, conflicts_with = "may_last")]
    online: bool,
    /// The folder in which to write a finding as a scenario; no file is ever replaced
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    out: PathBuf,
}

pub fn run(args: Args, program: &Program) -> Result<(), Error> {
    let content = Content::load(&args.path, &program.registry)?;
    let mut invariants = Invariants::new();
    for name in &args.may_last {
        if let (Err(ability), Err(effect)) = (content.ability(name), content.effect(name)) {
            return Err(Error::Message(format!(
                "--may-last: {ability}, and {effect}"
            )));
        }
        invariants = invariants.may_last(name);
    }
    let mut stress = Stress::new(&content)
        .invariants(invariants)
        .seed(args.seed)
        .flows(args.flows)
        .actions(args.actions.into());
    if args.online {
        stress = stress.online();
    }
    let progress = ProgressBar::new(args.flows.into());
    let result = stress.run_reporting(|| progress.inc(1));
    progress.finish_and_clear();

    let path = args.path.display();
    let mut out = output::stdout();
    let summary = match result {
        Ok(summary) if summary.actions == 0 => {
            return Err(Error::Message(format!(
                "{path} has no actor to spawn, so nothing was tried"
            )));
        }
        Ok(summary) => summary,
        Err(finding) => return report(&finding, &args, program, out),
    };
    let flows = counted(args.flows as usize, "flow");
    let actions = counted(summary.actions, "action");
    writeln!(out, "{path}: nothing found in {flows}, {actions}")?;
    if !summary.never_activated.is_empty() {
        let names: Vec<&str> = summary
            .never_activated
            .iter()
            .map(|&ability| content.name(ability))
            .collect();
        writeln!(
            out,
            "never activated, and so not tested: {}",
            names.join(", ")
        )?;
    }
    Ok(out.flush()?)
}

fn report(
    finding: &Finding,
    args: &Args,
    program: &Program,
    mut out: impl Write,
) -> Result<(), Error> {
    writeln!(out, "{}: {}", args.path.display(), finding.violation())?;
    writeln!(out, "after {}:", counted(finding.flow().len(), "action"))?;
    for line in finding.flow().to_string().lines() {
        writeln!(out, "    {line}")?;
    }
    out.flush()?;
    let cannot = |error| {
        Error::Message(format!(
            "cannot write a scenario in {}: {error}",
            args.out.display()
        ))
    };
    let file = write_scenario(finding, args).map_err(cannot)?;
    // A scenario has no rule about a client, so it shows only what led up to an online finding.
    let purpose = match args.online {
        true => "to play these actions offline",
        false => "to see it again",
    };
    writeln!(
        out,
        "{purpose}: {} run {}",
        program.name,
        output::shell_argument(&file)
    )?;
    out.flush()?;
    Err(Error::Reported)
}

/// Under the first name that is free.
fn write_scenario(finding: &Finding, args: &Args) -> io::Result<PathBuf> {
    std::fs::create_dir_all(&args.out)?;
    let content = relative(&args.out.canonicalize()?, &args.path.canonicalize()?);
    let comment: String = finding
        .violation()
        .to_string()
        .lines()
        .map(|line| format!("// {line}\n"))
        .collect();
    let text = comment + &finding.flow().to_scenario([content]);
    let mut number = 1;
    loop {
        let path = args.out.join(format!(
            "{}-{number}.scenario.ron",
            finding.violation().rule()
        ));
        match OpenOptions::new().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            file => return file?.write_all(text.as_bytes()).map(|()| path),
        }
    }
}

/// The way from a folder to a path, both absolute, so that the two can be moved together.
fn relative(from: &Path, to: &Path) -> String {
    let shared = from
        .components()
        .zip(to.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared == 0 {
        return to.display().to_string();
    }
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> = up
        .chain(to.components().skip(shared))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    if parts.is_empty() {
        ".".into()
    } else {
        parts.join("/")
    }
}
