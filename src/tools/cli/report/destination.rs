//! Writes a page whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Page;
use crate::tools::cli::Error;

/// Where a report will go.
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    /// Tries the place out, so that a slip in the path is found before the fights and not after them.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let is_content = |extension: &std::ffi::OsStr| {
            let extensions = ["ron", "ini", "csv", "tsv", "json"];
            extensions
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        // A link is followed, and not replaced.
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if real.extension().is_some_and(is_content) {
            return Err(cannot_write(
                path,
                "that is a name for content; end it in `.html`",
            ));
        }
        if real.file_name().is_none() || real.exists() && !real.is_file() {
            return Err(cannot_write(path, "it is not a file"));
        }
        let destination = Self { path: real };
        let temporary = destination.temporary();
        File::create_new(&temporary)
            .and_then(|_| fs::remove_file(&temporary))
            .map_err(|error| cannot_write(path, error))?;
        Ok(destination)
    }

    /// Beside the report, since only there is a rename sure to be atomic.
    fn temporary(&self) -> PathBuf {
        let name = format!(".hecs-gas-{}.tmp", std::process::id());
        self.path.with_file_name(name)
    }

    /// On failure, a report that was already there stays as it was.
    pub fn write(&self, page: &Page, data: &Value) -> Result<(), Error> {
        let temporary = self.temporary();
        let attempt = || -> io::Result<()> {
            let text = page.render(data);
            let mut file = File::create_new(&temporary)?;
            file.write_all(text.as_bytes())?;
            file.sync_all()?;
            fs::rename(&temporary, &self.path)
        };
        attempt().map_err(|error| {
            // It may never have been made, and the first error is the one to report.
            _ = fs::remove_file(&temporary);
            cannot_write(&self.path, error)
        })
    }
}

fn cannot_write(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Message(format!(
        "cannot write the report to `{}`: {why}",
        path.display()
    ))
}
