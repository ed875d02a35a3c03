//! Reads each table as what it is: a data table where content names it so, and else tags or curves.

use std::sync::Arc;

use super::{Format, Reached, Task, Walk, is_relative};
use crate::content::files::store::{Entry, Location};
use crate::content::files::{Node, Span, Value, tables};

impl Walk<'_> {
    /// Notes the files in a document's `tables`, and returns the visits that load them.
    pub(super) fn name_tables(&mut self, file: &Location, document: &Node) -> Vec<Task> {
        let mut visits = Vec::new();
        for (path, span) in table_paths(document) {
            self.files.data.insert(span, None);
            if !is_relative(path) || !matches!(Format::of(path), Ok(Format::Csv)) {
                let message =
                    "a data table is a .csv or .tsv file, given by its path relative to this file";
                self.report.error(span, message);
                continue;
            }
            let location = self.store.beside(file, path);
            match self.store.find(&location.path) {
                Ok((Entry::File { .. }, found)) => {
                    self.named_tables.entry(found).or_default().push(span);
                    visits.push(Task::Visit(location, Reached::Included(span)));
                }
                Ok(_) => self.refuse(&location, Reached::Included(span), "is not a file"),
                Err(error) => self.unreadable(&location, Reached::Included(span), &error),
            }
        }
        visits
    }

    pub(super) fn read_tables(&mut self) {
        let errors = self.report.error_count();
        let files = &mut self.files;
        for (path, format, file) in self.unread_tables.drain(..) {
            if let Some(places) = self.named_tables.get(&path) {
                let table = tables::read_data(self.report, file).map(Arc::new);
                files
                    .data
                    .extend(places.iter().map(|&place| (place, table.clone())));
                continue;
            }
            let tags = &mut files.tags;
            match format {
                Format::Ini => tables::read_ini(self.report, file, tags, &mut files.redirects),
                Format::Csv => tables::read_csv(self.report, file, tags, &mut files.curves),
                Format::Json => tables::read_json(self.report, file, tags, &mut files.curves),
                Format::Ron => debug_assert!(false, "a document is read as soon as it is found"),
            }
        }
        files.is_incomplete |= self.report.error_count() > errors;
    }
}

/// Anything in `tables` that is not a path is left for the compiler to report.
fn table_paths(document: &Node) -> Vec<(&str, Span)> {
    let Value::Call { fields, .. } = &document.value else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for field in fields {
        if field
            .name
            .as_ref()
            .is_some_and(|(name, _)| name == "tables")
            && let Value::Map(entries) = &field.node.value
        {
            for (_, node) in entries {
                if let Value::Text(path) = &node.value {
                    paths.push((path.as_str(), node.span));
                }
            }
        }
    }
    paths
}
