//! Syntax to validated definitions. Every mistake is reported, and compiling goes on past it.
//!
//! Names are declared first, so any definition may refer to any other, in any file. Ids follow
//! the names' order, so moving a definition changes nothing.

mod abilities;
mod ability_steps;
mod actions;
mod actors;
mod advice;
mod ai;
mod altering;
mod attributes;
mod body_steps;
mod casts;
mod control;
mod data;
mod declare;
mod descriptions;
mod effects;
mod expressions;
mod extensions;
mod faulty;
mod fields;
mod fingerprint;
mod formulas;
mod fragments;
mod height;
mod hit_parts;
mod hit_tags;
mod inheritance;
mod interceptors;
mod lints;
mod meta;
mod modifiers;
mod montages;
mod names;
pub(crate) mod read;
mod redirects;
mod renames;
mod secrets;
mod signatures;
mod spawns;
mod steps;
mod tags;
mod targeting;
mod tasks;
mod time_scales;
mod triggers;
mod values;
mod variable_renames;
mod variables;
mod vital;
mod vocabulary;

use std::collections::HashMap;

pub(crate) use names::Named;
pub(crate) use vocabulary::compile_expression;

use self::declare::{Declared, Sections};
use self::read::Reader;
use super::defs::Defs;
use super::files::{Files, Node, Report, Span};
use super::registry::Registry;
use crate::base::ids::{Id, TagId};
use crate::base::limits;

pub(crate) struct Compiled {
    /// They can be played only if the report has no errors.
    pub defs: Defs,
    /// Whether every name was declared, with its kind, whatever is wrong inside definitions.
    pub has_all_names: bool,
}

pub(crate) fn compile(files: &Files, registry: &Registry, report: &mut Report) -> Compiled {
    let may_lack_names = files.is_incomplete;
    let sections = Sections::read(files, report);
    let registry = &signatures::verify(&sections, registry, report);
    let defs = Defs {
        registry: registry.clone(),
        ..Defs::default()
    };
    let mut compiler = Compiler {
        defs,
        registry,
        report,
        may_lack_names,
        sections: &sections,
        facts: lints::Facts::default(),
        hit_parts: hit_parts::Facts::default(),
        hit_tags: hit_tags::Facts::default(),
        secrets: secrets::Facts::default(),
        value_facts: values::Facts::default(),
        groups: HashMap::new(),
        lineage: data::Lineage::default(),
        own_rows: data::OwnRows::default(),
        expansion_left: limits::EXPANSION,
        hints_left: std::cell::Cell::new(200),
    };
    compiler.declare_tables(files);
    // Templates come first, so that what a base uses is inherited.
    let rewritten = compiler.write_out_templates();
    let with_templates = sections.with(&rewritten);
    compiler.sections = &with_templates;
    let rewritten = compiler.write_out_bases();
    let with_bases = with_templates.with(&rewritten);
    compiler.sections = &with_bases;
    compiler.declare_tags(files);
    let formulas = compiler.declare_formulas();
    compiler.declare_names(files);
    compiler.declare_value_names();
    compiler.attributes();
    compiler.declare_old_names(&sections);
    compiler.check_formulas(&formulas);
    compiler.declare_variables();
    compiler.tag_rules();
    compiler.settle_secrets();
    compiler.montages();
    compiler.effects();
    compiler.note_modifying_effects();
    compiler.abilities();
    compiler.spawns();
    compiler.actors();
    compiler.ai();
    compiler.declare_old_variable_names(&sections);
    compiler.metas(&sections);
    compiler.descriptions();
    let faulty = compiler.lint(files);
    compiler.follow_old_names();
    Compiled {
        has_all_names: !may_lack_names && faulty.is_some_and(|faulty| !faulty.touches("keys")),
        defs: Defs {
            hash: fingerprint::of(files, &sections),
            ..compiler.defs
        },
    }
}

struct Compiler<'a> {
    defs: Defs,
    registry: &'a Registry,
    report: &'a mut Report,
    sections: &'a Sections<'a>,
    /// Whether a file could not be read. Its names would all be reported as unknown, so none are.
    may_lack_names: bool,
    facts: lints::Facts,
    hit_parts: hit_parts::Facts,
    hit_tags: hit_tags::Facts,
    secrets: secrets::Facts,
    value_facts: values::Facts,
    /// Modifier groups, numbered from 1.
    groups: HashMap<String, u16>,
    lineage: data::Lineage<'a>,
    own_rows: data::OwnRows,
    expansion_left: usize,
    /// Each suggestion searches every name, so only the first mistakes get one.
    hints_left: std::cell::Cell<u32>,
}

impl Reader for Compiler<'_> {
    fn report(&mut self) -> &mut Report {
        self.report
    }

    fn constant(&mut self, node: &Node, text: &str) -> Option<f64> {
        self.plain_expression(node, text)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        let message = message.into();
        let is_about_a_name = ["unknown ", "no file names "]
            .iter()
            .any(|start| message.starts_with(start));
        if !(self.may_lack_names && is_about_a_name) {
            self.report.error(span, message);
        }
    }
}

impl Compiler<'_> {
    /// Counts what a fragment, a subtree or `extends` copies. It is false once the limit is passed.
    fn expand(&mut self, span: Span, size: usize) -> bool {
        if self.expansion_left > 0 && self.expansion_left <= size {
            let most = limits::EXPANSION;
            self.error(
                span,
                format!(
                    "fragments, formulas, subtrees and `extends` expand to more than {most} values"
                ),
            );
        }
        self.expansion_left = self.expansion_left.saturating_sub(size);
        self.expansion_left > 0
    }

    /// Notes that content sends this event, so that waiting for it is no slip.
    fn note_sent(&mut self, tag: TagId) {
        self.facts.sent.extend(self.defs.tag_tree.lineage(tag));
    }
}

/// Pairs declarations with their ids, which they were given in this order.
fn numbered<'a, I: Id>(
    declared: &'a [Declared<'a>],
) -> impl Iterator<Item = (I, &'a Declared<'a>)> {
    declared
        .iter()
        .enumerate()
        .map(|(index, declared)| (I::from_index(index), declared))
}
