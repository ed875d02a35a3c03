//! `hecs-gas check`: every mistake and likely slip, at once.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::persist::{self, Loss};
use crate::tools::scenario::Scenario;
use crate::{Content, ContentError, Diagnostic, Outline, Registry, Severity};
use serde::Serialize;

use crate::tools::cli::output::{self, counted};
use crate::tools::cli::{Error, Program, diagnostics, scenarios, watching};

#[derive(clap::Args)]
pub struct Args {
    /// A content file, a table, a scenario, or a folder of them
    path: PathBuf,
    /// Print one JSON object: tags, redirects, curves, errors and warnings
    #[arg(long)]
    json: bool,
    /// Check again whenever a file changes, until stopped
    #[arg(long)]
    watch: bool,
    /// Earlier content: list what characters stored under it would lose, and fail if they would
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
}

#[derive(Default)]
struct Findings {
    outline: Outline,
    /// If it loaded.
    content: Option<Content>,
    /// `None` unless two contents were compared.
    losses: Option<Vec<Loss>>,
    scenarios: usize,
    diagnostics: Vec<Diagnostic>,
    /// A file's mistake is met again by each scenario that uses the file.
    seen: HashSet<(PathBuf, usize, usize, String)>,
    /// Why the search for scenarios failed.
    search_error: Option<String>,
}

pub fn run(args: Args, program: &Program) -> Result<(), Error> {
    if args.watch {
        return watching::repeat(std::slice::from_ref(&args.path), || check(&args, program));
    }
    check(&args, program)
}

fn check(args: &Args, program: &Program) -> Result<(), Error> {
    let mut findings = Findings::of(&args.path, &program.registry_for_checks);
    if let Some(old) = &args.against {
        findings.compare_with(old, &args.path, &program.registry_for_checks);
    }
    let summary = Summary::of(&findings, &args.path);
    let mut out = output::stdout();
    if args.json {
        serde_json::to_writer(&mut out, &summary).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        diagnostics::print(&findings.diagnostics);
        findings
            .search_error
            .iter()
            .for_each(|message| Error::Message(message.clone()).print());
        let errors = counted(summary.errors.len(), "error");
        let warnings = counted(summary.warnings.len(), "warning");
        write!(out, "{}: {errors}, {warnings}", args.path.display())?;
        match findings.scenarios {
            0 => writeln!(out)?,
            count => writeln!(out, " ({} checked too)", counted(count, "scenario"))?,
        }
        if let Some((losses, old)) = summary.losses.zip(args.against.as_deref()) {
            write_losses(&mut out, losses, old)?;
        }
    }
    out.flush()?;
    let has_passed = summary.errors.is_empty() && summary.losses.is_none_or(<[Loss]>::is_empty);
    has_passed.then_some(()).ok_or(Error::Reported)
}

fn write_losses(out: &mut impl Write, losses: &[Loss], old: &Path) -> io::Result<()> {
    write!(out, "characters stored under {} would ", old.display())?;
    match losses.len() {
        0 => return writeln!(out, "lose nothing"),
        1 => writeln!(out, "have 1 loss:")?,
        count => writeln!(out, "have {count} losses:")?,
    }
    for Loss { what, why } in losses {
        writeln!(out, "  {what} {why}")?;
    }
    writeln!(
        out,
        "If something was only renamed, say so with `renamed_from`."
    )
}

impl Findings {
    fn of(path: &Path, registry: &Registry) -> Self {
        let mut findings = Self::default();
        if scenarios::is_scenario(path) && !path.is_dir() {
            match Scenario::load(path, registry) {
                Ok(scenario) => findings.loaded(scenario.content(), scenario.warnings()),
                Err(error) => findings.refused(&error),
            }
            return findings;
        }
        let paths = match path.is_dir().then(|| scenarios::find_all(path)) {
            Some(Ok(paths)) => paths,
            Some(Err(Error::Message(message))) => {
                findings.search_error = Some(message);
                Vec::new()
            }
            _ => Vec::new(),
        };
        match Content::load(path, registry) {
            Err(error) if !paths.is_empty() && is_about_an_empty_folder(&error, path) => {}
            Err(error) => findings.refused(&error),
            Ok(content) => findings.loaded(&content, content.warnings()),
        }
        findings.scenarios = paths.len();
        for path in paths {
            let loaded = Scenario::load(&path, registry);
            let found = loaded
                .as_ref()
                .map_or_else(ContentError::diagnostics, Scenario::warnings);
            // Part of the content may seem to lack what the whole has, so the whole's warnings stand.
            let is_kept = |found: &&Diagnostic| {
                found.severity() == Severity::Error || Path::new(found.file()) == path
            };
            findings.add(found.iter().filter(is_kept));
        }
        findings
    }

    /// The old content's warnings are past mending, and are left out.
    fn compare_with(&mut self, old: &Path, new: &Path, registry: &Registry) {
        let old = match Content::load(old, registry) {
            Ok(old) => old,
            Err(error) => return self.add(error.errors()),
        };
        match &self.content {
            Some(new) => self.losses = Some(persist::losses(&old.defs, &new.defs)),
            // A folder of scenarios alone has passed so far, but has nothing to compare.
            None => self.add(
                Content::load(new, registry)
                    .err()
                    .iter()
                    .flat_map(ContentError::errors),
            ),
        }
    }

    fn refused(&mut self, error: &ContentError) {
        self.add(error.diagnostics());
        self.outline = error.outline().clone();
    }

    fn loaded(&mut self, content: &Content, warnings: &[Diagnostic]) {
        self.add(warnings);
        self.outline = content.outline();
        self.content = Some(content.clone());
    }

    fn add<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
        for found in diagnostics {
            let file = std::fs::canonicalize(found.file()).unwrap_or_else(|_| found.file().into());
            if self.seen.insert((
                file,
                found.line(),
                found.column(),
                found.message().to_owned(),
            )) {
                self.diagnostics.push(found.clone());
            }
        }
    }
}

/// A folder of scenarios needs no content of its own.
fn is_about_an_empty_folder(error: &ContentError, folder: &Path) -> bool {
    matches!(error.diagnostics(), [only] if Path::new(only.file()) == folder && only.message().contains("holds no content"))
}

/// What `--json` prints.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    outline: &'a Outline,
    errors: Vec<Finding<'a>>,
    warnings: Vec<Finding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    losses: Option<&'a [Loss]>,
}

#[derive(Serialize)]
struct Finding<'a> {
    file: String,
    line: usize,
    column: usize,
    message: &'a str,
}

impl<'a> Summary<'a> {
    fn of(findings: &'a Findings, path: &Path) -> Self {
        let mut summary = Self {
            outline: &findings.outline,
            errors: Vec::new(),
            warnings: Vec::new(),
            losses: findings.losses.as_deref(),
        };
        for found in &findings.diagnostics {
            let list = match found.severity() {
                Severity::Error => &mut summary.errors,
                _ => &mut summary.warnings,
            };
            list.push(Finding {
                file: found.file().to_owned(),
                line: found.line(),
                column: found.column(),
                message: found.message(),
            });
        }
        summary
            .errors
            .extend(findings.search_error.iter().map(|message| Finding {
                file: path.display().to_string(),
                line: 1,
                column: 1,
                message,
            }));
        summary
    }
}
