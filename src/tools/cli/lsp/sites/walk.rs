//! Walks a file beside the schema, from each site to those inside it.

use super::{Call, Owner, ParameterKinds, Part, Shape, Site, alternatives};
use crate::content::schema::{Kind, Names, Record};
use crate::tools::cli::lsp::spaces;
use crate::tools::cli::lsp::syntax::{Entry, Form, Node};
use crate::tools::cli::lsp::text::Bytes;

pub struct Walk<'w, 't> {
    pub source: &'t str,
    pub parameter_kinds: &'w ParameterKinds,
    /// If it is given, only what touches these bytes is visited.
    pub focus: Option<Bytes>,
    /// It is given each site before those inside it.
    pub visit: &'w mut dyn FnMut(&Site<'t>),
}

/// The kind of a value that means nothing to the compiler, such as one in `meta`.
const NOTHING: Kind = Kind::Either(&[]);
/// What an argument is taken for when nothing says how it is used.
const UNKNOWN_ARGUMENT: Kind = Kind::Either(&[Kind::AnyExpression, Kind::Steps]);

impl<'t> Walk<'_, 't> {
    pub fn file(&mut self, root: &'t Node, record: &'static Record) {
        self.site(Site {
            node: root,
            part: Part::Value,
            kind: Kind::Fields(record),
            entry: None,
            call: None,
            field: None,
            definition: None,
            subject: None,
            montage: None,
            anything: NOTHING,
        });
    }

    fn child(&mut self, around: Site<'t>, node: Option<&'t Node>, part: Part, kind: Kind) {
        let kind = match kind {
            Kind::Anything => around.anything,
            _ => kind,
        };
        if let Some(node) = node {
            self.site(Site {
                node,
                part,
                kind,
                ..around
            });
        }
    }

    fn site(&mut self, site: Site<'t>) {
        let at = &site.node.at;
        if self
            .focus
            .as_ref()
            .is_some_and(|focus| at.end < focus.start || focus.end < at.start)
        {
            return;
        }
        (self.visit)(&site);
        if site.node.entries().is_empty() {
            return;
        }
        if let Some(call) = site.as_call(self.source) {
            return self.fields(site, call);
        }
        if let (Form::Map(entries), Some((key, value))) = (&site.node.form, site.map_kinds()) {
            return entries
                .iter()
                .for_each(|entry| self.map_entry(site, entry, key, value));
        }
        let is_list = matches!(site.node.form, Form::List(_));
        let is_wrapper = !site.node.label_bytes().is_empty() && site.node.entries().len() == 1;
        let alternatives = alternatives(site.kind);
        for (index, value) in site.node.values().enumerate() {
            let of_tuple = alternatives.iter().find_map(|kind| match kind {
                Kind::Tuple(kinds) if !is_list => kinds.get(index).or(kinds.last()),
                _ => None,
            });
            let of_list = alternatives.iter().find_map(|kind| match kind {
                Kind::List(item) => Some(*item),
                _ => None,
            });
            // `Some(..)` and newtypes hold what would otherwise stand in their place.
            let inner = of_tuple.or(of_list).filter(|_| !is_wrapper);
            self.child(
                site,
                Some(value),
                Part::Value,
                inner.copied().unwrap_or(site.kind),
            );
        }
    }

    fn map_entry(
        &mut self,
        mut site: Site<'t>,
        entry: &'t Entry,
        key_kind: Kind,
        value_kind: Kind,
    ) {
        site.entry = Some(entry);
        // A key whose colon is still to be typed looks like a value.
        let Some(key) = &entry.key else {
            return self.child(site, entry.value.as_ref(), Part::MapKey, key_kind);
        };
        if let (Some(section), None) = (site.section(), site.definition) {
            site.definition = Some((section, key));
            site.montage = Some(key).filter(|_| section == "montages");
        }
        self.child(site, Some(key), Part::MapKey, key_kind);
        let is_default = site.field.is_some_and(|field| field.name == "defaults");
        let is_argument = is_default || matches!(key_kind, Kind::Name(Names::Parameter));
        if is_argument && let Some((space, name)) = site.subject.or(site.definition) {
            let owner = Owner::new(space, &name.label(self.source));
            let known = self
                .parameter_kinds
                .get(&(owner, key.label(self.source).into_owned()));
            site.anything = known.copied().unwrap_or(UNKNOWN_ARGUMENT);
        }
        self.child(site, entry.value.as_ref(), Part::Value, value_kind);
    }

    fn fields(&mut self, mut site: Site<'t>, call: Call<'t>) {
        let entries = call.entries(self.source);
        site.call = Some(call);
        site.subject = None;
        for (entry, field) in &entries {
            if let (Some(value), Some(field)) = (&entry.value, field) {
                self.note_subject(&mut site, value, field.kind);
            }
        }
        for (entry, field) in entries {
            site.entry = Some(entry);
            site.field = field;
            let kind = match (field, call.shape) {
                (Some(field), _) => field.kind,
                (None, Shape::Extension(_)) => Kind::AnyExpression,
                (None, Shape::Record(_)) => NOTHING,
            };
            self.child(site, entry.key.as_ref(), Part::FieldName, kind);
            self.child(site, entry.value.as_ref(), Part::Value, kind);
        }
    }

    /// Notes a field that gives its meaning to the fields beside it.
    fn note_subject(&self, site: &mut Site<'t>, value: &'t Node, kind: Kind) {
        match kind {
            Kind::Name(Names::Montage) => site.montage = Some(value),
            Kind::Name(
                names @ (Names::Effect
                | Names::Ability
                | Names::Template
                | Names::Fragment
                | Names::RuleTemplate),
            ) if value.is_text() => {
                let space = spaces::of(names).first().copied();
                site.subject = site.subject.or(space.map(|space| (space, value)));
            }
            // The rows of a scenario's `Each` have the fields of its pattern.
            Kind::Generated(family) => {
                if let Some(event) = family().find(&value.label(self.source)) {
                    site.anything = Kind::Fields(event);
                }
            }
            _ => {}
        }
    }
}
