//! One file, parsed, with every name that it defines or refers to.

use std::collections::HashMap;
use std::path::Path;

use smallvec::smallvec;

use super::mentions::{Collector, Mention, Spelling};
use super::sites::{Owner, ParameterKinds, Site, Walk};
use super::syntax::{self, Node};
use super::text::{Bytes, Text, touches};
use crate::Sources;
use crate::base::names::lookup_key;
use crate::content::Extension;
use crate::content::files::{Origin, Report, Span, closest, gather};
use crate::content::schema::{CONTENT_FILE, Record};
use crate::tools::cli::scenarios::is_scenario;
use crate::tools::scenario::read::schema::SCENARIO;

pub struct Document {
    pub text: Text,
    /// What declares its top level. A table has none, and no `root`.
    pub record: Option<&'static Record>,
    pub root: Option<Node>,
    pub found: Found,
    /// The indices of its mentions that are definitions, by `lookup_key`.
    definitions: HashMap<String, Vec<usize>>,
}

/// What a walk through a file finds.
#[derive(Default)]
pub struct Found {
    pub mentions: Vec<Mention>,
    /// The definition that each one `extends`.
    pub bases: HashMap<Owner, Owner>,
    pub parameter_kinds: ParameterKinds,
    pub extensions: Vec<Extension>,
}

pub fn is_ron(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

impl Document {
    /// Parsed, but with none of its names found.
    pub fn unindexed(path: &Path, text: Text) -> Self {
        let record = if is_scenario(path) {
            &SCENARIO
        } else {
            &CONTENT_FILE
        };
        Self {
            root: is_ron(path).then(|| syntax::parse(&text.source)).flatten(),
            record: is_ron(path).then_some(record),
            text,
            found: Found::default(),
            definitions: HashMap::new(),
        }
    }

    pub fn new(path: &Path, text: Text, parameter_kinds: &ParameterKinds) -> Self {
        let mut document = Self::unindexed(path, text);
        let mut collector = Collector::new(document.source());
        document.walk(parameter_kinds, None, &mut |site| collector.visit(site));
        document.found = collector.found;
        if !is_ron(path) {
            document.found.mentions = names_in_table(path, &document.text);
        }
        for (index, mention) in document.found.mentions.iter().enumerate() {
            if mention.defines.is_some() {
                let key = lookup_key(&mention.name);
                document.definitions.entry(key).or_default().push(index);
            }
        }
        document
    }

    pub fn source(&self) -> &str {
        &self.text.source
    }

    pub fn walk<'t>(
        &'t self,
        parameter_kinds: &ParameterKinds,
        focus: Option<Bytes>,
        visit: &mut dyn FnMut(&Site<'t>),
    ) {
        if let Some((root, record)) = self.root.as_ref().zip(self.record) {
            let source = self.source();
            Walk {
                source,
                parameter_kinds,
                focus,
                visit,
            }
            .file(root, record);
        }
    }

    /// The sites around an offset, the outermost first.
    pub fn sites_at(&self, parameter_kinds: &ParameterKinds, offset: usize) -> Vec<Site<'_>> {
        let mut sites = Vec::new();
        self.walk(parameter_kinds, Some(offset..offset), &mut |site| {
            sites.push(*site)
        });
        sites
    }

    /// The first mention that a cursor is on. The quotes around a name count as part of it.
    pub fn mention_at(&self, offset: usize) -> Option<&Mention> {
        let mentions = || self.found.mentions.iter();
        let is_on_quote = |mention: &&Mention| {
            mention.spelling == Spelling::Text && mention.at.start == offset + 1
        };
        mentions()
            .find(|mention| touches(&mention.at, offset))
            .or_else(|| mentions().find(is_on_quote))
    }

    /// Its definitions of a name in any space, by `lookup_key`.
    pub fn definitions_of(&self, key: &str) -> impl Iterator<Item = &Mention> {
        let indices = self.definitions.get(key).into_iter().flatten();
        indices.map(|&index| &self.found.mentions[index])
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Mention> {
        self.found
            .mentions
            .iter()
            .filter(|mention| mention.defines.is_some())
    }

    /// Whether it is content or a scenario, and not one of a game's other RON files. `None` if it
    /// has no fields to tell by.
    pub fn is_ours(&self) -> Option<bool> {
        let known = || {
            self.record
                .iter()
                .flat_map(|record| record.fields())
                .map(|field| field.name)
        };
        let keys = self
            .root
            .as_ref()?
            .entries()
            .iter()
            .filter_map(|entry| entry.key.as_ref());
        let names = keys
            .map(|key| key.label(self.source()))
            .filter(|name| name != "version");
        let names: Vec<_> = names.collect();
        let is_known =
            |name: &str| known().any(|field| field == name) || closest(name, known()).is_some();
        // One field such as `tags` is in many a format.
        let known_count = names.iter().filter(|name| is_known(name)).count();
        (!names.is_empty()).then_some(2 * known_count >= names.len())
    }
}

/// The tags and curves of a table, as the compiler reads them.
fn names_in_table(path: &Path, text: &Text) -> Vec<Mention> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let sources = Sources::new().with(name, text.source.as_bytes());
    let mut report = Report::default();
    let files = gather(Origin::Memory(&sources), &mut report);
    // The compiler's offsets are into a text whose line ends it has changed.
    let decoded = Text::new(report.text(0));
    let mention = |space, name: &str, written: &str, span: Span, is_definition: bool| {
        let Bytes { start, end } = text.bytes(decoded.range(&span.bytes()));
        let found = text.source[start..end]
            .find(written)
            .filter(|_| name == written);
        let at = found.map_or(start..end, |index| {
            start + index..start + index + name.len()
        });
        Mention {
            defines: is_definition.then_some(start..end),
            spelling: if found.is_some() {
                Spelling::Cell
            } else {
                Spelling::Derived
            },
            ..Mention::new(at, name, smallvec![space])
        }
    };
    let mut mentions = Vec::new();
    for (name, span) in &files.tags {
        mentions.push(mention("tags", name, name, *span, true));
    }
    for (old, _, span) in &files.redirects {
        mentions.push(mention("redirects", old, old, *span, true));
    }
    for row in &files.curves {
        for name in [&row.name].into_iter().chain(&row.alias) {
            mentions.push(mention("curves", name, &row.name, row.span, true));
        }
    }
    mentions
}
