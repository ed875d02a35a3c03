//! What a load found wrong, as a game or a tool sees it.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

/// Whether a [`Diagnostic`] stops content from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// A mistake. The content does not load.
    Error,
    /// A likely slip. The content loads.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// An error or a warning at a place in a file. It displays as `file:line:column: error: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(super) severity: Severity,
    pub(super) file: String,
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) message: String,
    pub(super) source_line: String,
    pub(super) highlight: Range<usize>,
}

impl Diagnostic {
    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file's path, or its name in [`Sources`](super::Sources).
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column, counted from 1 in characters.
    pub fn column(&self) -> usize {
        self.column
    }

    /// What is wrong and, where that is known, how to mend it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The text of the line, without its line end. Of a very long line, only the part around the place.
    pub fn source_line(&self) -> &str {
        &self.source_line
    }

    /// The bytes of [`source_line`](Self::source_line) that the message is about. It may be empty.
    pub fn highlight(&self) -> Range<usize> {
        self.highlight.clone()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: ", self.file, self.line, self.column)?;
        write!(f, "{}: {}", self.severity, self.message)
    }
}

/// Why content did not load. Both `Display` and `Debug` list every error, one to a line.
#[derive(Clone)]
pub struct ContentError {
    diagnostics: Vec<Diagnostic>,
    outline: Box<Outline>,
}

/// What `hecs-gas check --json` lists of content, whether it loads or not.
#[doc(hidden)]
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Outline {
    pub(crate) tags: Vec<String>,
    pub(crate) redirects: BTreeMap<String, String>,
    pub(crate) curves: BTreeMap<String, Vec<(f64, f64)>>,
}

impl ContentError {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self::after_reading(Outline::default(), diagnostics)
    }

    pub(crate) fn after_reading(outline: Outline, diagnostics: Vec<Diagnostic>) -> Self {
        let outline = Box::new(outline);
        Self {
            diagnostics,
            outline,
        }
    }

    /// What was read in spite of the errors.
    #[doc(hidden)]
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The errors and the warnings, by file and position.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The mistakes that stopped the load.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.with_severity(Severity::Error)
    }

    /// The likely slips found on the way.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.with_severity(Severity::Warning)
    }

    fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Diagnostic> {
        let all = self.diagnostics.iter();
        all.filter(move |found| found.severity == severity)
    }
}

impl PartialEq for ContentError {
    fn eq(&self, other: &Self) -> bool {
        self.diagnostics == other.diagnostics
    }
}

impl Eq for ContentError {}

impl fmt::Display for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.errors().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            write!(f, "{error}")?;
        }
        Ok(())
    }
}

// An error returned from `main` is printed with `Debug`.
impl fmt::Debug for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ContentError {}
