//! Finds the numbers that `cell` and `own_cell` take from data tables.

use std::collections::{BTreeMap, BTreeSet};

use super::Compiler;
use super::declare::Declared;
use super::inheritance::extensible_sections;
use super::read::{Reader, peek_text};
use crate::base::limits;
use crate::base::names::lookup_key;
use crate::content::defs::Defs;
use crate::content::expr::Expr;
use crate::content::files::{Files, Span};

/// Which definition extends which, by the places of their names.
#[derive(Default)]
pub(super) struct Lineage<'a> {
    parents: BTreeMap<Span, Declared<'a>>,
    bases: BTreeSet<Span>,
}

/// The rows that `own_cell` may read where an expression stands.
#[derive(Default)]
pub(super) struct OwnRows {
    /// The definition's name, and then those of its bases, the nearest first.
    pub names: Vec<String>,
    /// Whether it is there for others to build on, and so may leave its numbers to their rows.
    pub may_lack_row: bool,
}

/// Gives the "did you mean" for a name, among others.
type Suggest<'s> = &'s dyn Fn(&str, &mut dyn Iterator<Item = &str>) -> String;

impl Compiler<'_> {
    /// It must run before `extends` is written out.
    pub(super) fn declare_tables(&mut self, files: &Files) {
        for declared in self.sections.map("tables") {
            let table = files.data.get(&declared.node.span);
            if self.text(declared.node).is_some() && table.is_none() {
                let message =
                    "a data table is named in a content file, and not in a scenario's `define`";
                self.error(declared.span, message);
            }
            self.defs
                .tables
                .insert(lookup_key(declared.name), table.cloned().flatten());
        }
        if self.defs.tables.is_empty() {
            return;
        }
        for section in extensible_sections() {
            for declared in self.sections.map(section) {
                let base = peek_text(declared.node, "extends");
                if let Some(base) = base.and_then(|name| self.sections.find(section, name)) {
                    self.lineage.parents.insert(declared.span, *base);
                    self.lineage.bases.insert(base.span);
                }
            }
        }
    }

    /// Compiles a part of a definition, in which `own_cell` reads that definition's row.
    pub(super) fn in_definition<T>(
        &mut self,
        declared: &Declared,
        compile: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.defs.tables.is_empty() {
            return compile(self);
        }
        let parents = &self.lineage.parents;
        let bases =
            std::iter::successors(parents.get(&declared.span), |base| parents.get(&base.span));
        // The limit also ends a cycle, which has been reported.
        let bases = bases.take(limits::STEP_DEPTH).map(|base| base.name);
        let rows = OwnRows {
            names: [declared.name]
                .into_iter()
                .chain(bases)
                .map(str::to_owned)
                .collect(),
            may_lack_row: self.lineage.bases.contains(&declared.span),
        };
        let outside = std::mem::replace(&mut self.own_rows, rows);
        let compiled = compile(self);
        self.own_rows = outside;
        compiled
    }
}

/// Where there is no number and no mistake to report, it is `Nothing`: that reads as 0, and is
/// held to no bounds.
pub(super) fn cell(
    defs: &Defs,
    name: &str,
    row: Option<&str>,
    column: &str,
    own: &OwnRows,
    suggest: Suggest,
) -> Result<Expr, String> {
    let table = match defs.tables.get(&lookup_key(name)) {
        Some(Some(table)) => table,
        Some(None) => return Ok(Expr::Nothing),
        None => {
            let hint = suggest(name, &mut defs.tables.keys().map(String::as_str));
            return Err(format!(
                "unknown table `{name}`, which `tables` would have to name{hint}"
            ));
        }
    };
    let key = lookup_key(column);
    if !table.columns.contains_key(&key) {
        let hint = suggest(column, &mut table.columns.values().map(String::as_str));
        return Err(format!("`{name}` has no column `{column}`{hint}"));
    }
    let wanted: Vec<&str> = match row {
        Some(row) => vec![row],
        None => own.names.iter().map(String::as_str).collect(),
    };
    let mut rows = wanted
        .iter()
        .filter_map(|row| table.rows.get(&lookup_key(row)));
    let filled = rows
        .clone()
        .find_map(|row| Some((row, row.cells.get(&key)?)));
    Err(match (filled, rows.next(), wanted.first()) {
        (Some((_, Ok(number))), ..) => return Ok(Expr::Number(*number)),
        (Some((row, Err(problem))), ..) => format!("in `{column}` at {}, {problem}", row.place),
        _ if row.is_none() && own.may_lack_row => return Ok(Expr::Nothing),
        (_, Some(row), _) => format!("`{}` has nothing in `{column}` at {}", row.name, row.place),
        (_, _, Some(row)) => {
            let hint = suggest(row, &mut table.rows.values().map(|row| row.name.as_str()));
            format!("`{name}` has no row `{row}`{hint}")
        }
        _ => format!(
            "only an ability, an effect or a spawn has its own row: write `cell({name}, row, {column})`"
        ),
    })
}
