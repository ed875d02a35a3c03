//! Finds where a file defines a name or refers to one.

use std::collections::HashSet;

use smallvec::smallvec;

use super::document::Found;
use super::sites::{self, Call, Owner, Part, Shape, Site};
use super::spaces::{self, Space, Spaces};
use super::syntax::Node;
use super::terms::{self, Role};
use super::text::Bytes;
use crate::base::names::is_word_letter;
use crate::content::expr::Type;
use crate::content::schema::{DECLARATION, Kind, LABELLED, Names, VALUE_TYPE};
use crate::content::{self, Extension};

#[derive(Clone)]
pub struct Mention {
    /// The name's bytes, without quotes.
    pub at: Bytes,
    pub name: String,
    /// It means the first of these that has the name. A definition has one.
    pub spaces: Spaces,
    /// Whose local names it is among.
    pub owner: Option<Owner>,
    /// If it is a definition, the bytes of all of that.
    pub defines: Option<Bytes>,
    pub spelling: Spelling,
}

/// How a name is written, and so how another would have to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// As a text of its own.
    Text,
    /// As one word of an expression or of RON.
    Word,
    /// As a function's argument: words with dots between, or anything once it is put in quotes.
    Argument,
    /// As such an argument, in quotes already.
    QuotedArgument,
    /// As it is, in a table.
    Cell,
    /// Not at all: a member of the cast has no `actor`, so its own name stands for one.
    Implied,
    /// Not at all: it is made from a table's name and a row's.
    Derived,
}

impl Mention {
    pub fn new(at: Bytes, name: &str, spaces: Spaces) -> Self {
        Self {
            at,
            name: name.to_owned(),
            spaces,
            owner: None,
            defines: None,
            spelling: Spelling::Text,
        }
    }
}

pub struct Collector<'t> {
    source: &'t str,
    pub found: Found,
    /// The members of the file's own cast, which those of a case add to.
    common_cast: HashSet<String>,
}

impl<'t> Collector<'t> {
    pub fn new(source: &'t str) -> Self {
        Self {
            source,
            found: Found::default(),
            common_cast: HashSet::new(),
        }
    }

    pub fn visit(&mut self, site: &Site<'t>) {
        if site.part == Part::FieldName {
            return;
        }
        if site.call.is_none() {
            let cast = site
                .node
                .get(self.source, "cast")
                .map_or(&[][..], Node::entries);
            let names = cast.iter().filter_map(|entry| entry.key.as_ref());
            self.common_cast = names
                .map(|name| name.label(self.source).into_owned())
                .collect();
        }
        if site.node.is_text() {
            self.text(site);
        } else if let Some(call) = site.as_call(self.source) {
            self.call(site, call);
        }
    }

    fn call(&mut self, site: &Site<'t>, call: Call<'t>) {
        if let Shape::Extension(_) = call.shape {
            let name = call.node.label(self.source);
            self.found.mentions.push(Mention {
                spelling: Spelling::Word,
                ..Mention::new(call.node.label_bytes(), &name, smallvec!["extensions"])
            });
        } else if site.section() == Some("extensions") {
            self.found
                .extensions
                .extend(declared_extension(self.source, call));
        }
    }

    fn text(&mut self, site: &Site<'t>) {
        let at = site.node.label_bytes();
        let name = site.node.label(self.source);
        if let Some(parameter) = name
            .strip_prefix('$')
            .filter(|rest| site.takes_arguments() && rest.chars().all(is_word_letter))
        {
            return self.parameter(
                site,
                at.end.saturating_sub(parameter.len())..at.end,
                site.kind,
            );
        }
        let is_expression = site.is_expression(self.source);
        if is_expression || (site.takes_arguments() && name.contains('$')) {
            return self.terms(site, is_expression);
        }
        if site.field.is_some_and(|field| field.name == "description") {
            return self.placeholders(site);
        }
        if let Some(space) = defined_space(site) {
            return self.definition(site, space, &name);
        }
        let mut spaces = match site.field.map(|field| field.name) {
            Some("vars_renamed_from") if site.part == Part::MapKey => smallvec![spaces::VARIABLES],
            _ => sites::name_spaces(site.kind),
        };
        let Some(&first) = spaces.first() else { return };
        // What a scenario expects of an expression may be an ability, though the schema says a member.
        let key = site.entry.and_then(|entry| entry.key.as_ref());
        if first == spaces::MEMBERS && key.is_some_and(Node::is_text) {
            spaces.push("abilities");
        }
        if site.field.is_some_and(|field| field.name == "extends")
            && let Some(owner) = site.owner(self.source)
        {
            self.found.bases.insert(owner, Owner::new(first, &name));
        }
        // `wolf#2` is the second spawn of `wolf`.
        let name = match name.split_once('#') {
            Some((template, _)) if first == spaces::MEMBERS => template,
            _ => &name,
        };
        let end = match self.source[at.clone()].starts_with(name) {
            true => at.start + name.len(),
            false => at.end,
        };
        let local = spaces.iter().find(|space| spaces::is_local(space));
        let owner = local.and_then(|space| site.owner_of(self.source, space));
        self.found.mentions.push(Mention {
            owner,
            ..Mention::new(at.start..end, name, spaces)
        });
    }

    fn definition(&mut self, site: &Site<'t>, space: Space, name: &str) {
        let whole = match (site.part, site.entry, site.call) {
            (Part::MapKey, Some(entry), _) => entry.at(),
            (_, _, Some(call)) if site.field.is_some_and(|field| field.name == "name") => {
                call.node.at.clone()
            }
            _ => site.node.at.clone(),
        };
        let mention = Mention::new(site.node.label_bytes(), name, smallvec![space]);
        self.found.mentions.push(Mention {
            owner: site.owner(self.source),
            defines: Some(whole),
            ..mention.clone()
        });
        if space == spaces::MEMBERS && self.implies_actor(site, name) {
            self.found.mentions.push(Mention {
                spaces: spaces::of(Names::Template),
                spelling: Spelling::Implied,
                ..mention
            });
        }
    }

    fn implies_actor(&self, site: &Site<'t>, name: &str) -> bool {
        let is_in_case = site.call.is_some_and(|call| call.record_name() == "a case");
        let member = match site.part {
            Part::MapKey => site.entry.and_then(|entry| entry.value.as_ref()),
            _ => site.call.and_then(|call| call.get(self.source, "member")),
        };
        let has_actor = member.is_some_and(|member| member.get(self.source, "actor").is_some());
        !(has_actor || is_in_case && self.common_cast.contains(name))
    }

    /// The names in an expression, or only the parameters that a longer name is made from.
    fn terms(&mut self, site: &Site<'t>, is_expression: bool) {
        for term in terms::scan(self.source, site.node.label_bytes()) {
            let spelling = match &term.role {
                Role::Parameter(spaces) => {
                    self.parameter(site, term.at, kind_of_name(spaces));
                    continue;
                }
                Role::Name(argument) if argument.is_quoted => Spelling::QuotedArgument,
                Role::Name(_) => Spelling::Argument,
                _ => Spelling::Word,
            };
            let spaces = term.spaces(self.source);
            if is_expression && !spaces.is_empty() {
                let owner = spaces
                    .contains(&spaces::VARIABLES)
                    .then(|| site.owner(self.source));
                self.found.mentions.push(Mention {
                    owner: owner.flatten(),
                    spelling,
                    ..Mention::new(term.at.clone(), &self.source[term.at], spaces)
                });
            }
        }
    }

    /// The names in a description's `{name}`, `{name:1%}` and `{cost.name}`.
    fn placeholders(&mut self, site: &Site<'t>) {
        let Bytes { mut start, end } = site.node.label_bytes();
        while let Some(brace) = self.source[start..end].find('{') {
            start += brace + 1;
            let rest = &self.source[start..end];
            if rest.starts_with('{') {
                start += 1;
                continue;
            }
            let placeholder = &rest[..rest.find(['{', '}', ':']).unwrap_or(0)];
            let (name, spaces) = match placeholder.split_once('.') {
                Some(("cost", name)) => (name, spaces::of(Names::Attribute)),
                Some((_, name)) => (name, spaces::of(Names::Cooldown)),
                None => (placeholder, smallvec![spaces::VARIABLES]),
            };
            let name_end = start + placeholder.len();
            self.found.mentions.push(Mention {
                owner: site.owner(self.source),
                ..Mention::new(name_end - name.len()..name_end, name, spaces)
            });
        }
    }

    /// Notes `$name`, and that what is given for it is of this kind.
    fn parameter(&mut self, site: &Site<'t>, at: Bytes, kind: Kind) {
        let (Some(name), Some(owner)) = (self.source.get(at.clone()), site.owner(self.source))
        else {
            return;
        };
        let known = self
            .found
            .parameter_kinds
            .entry((owner.clone(), name.to_owned()))
            .or_insert(kind);
        // A name may stand in an expression too, and says more.
        if let Kind::AnyExpression = known {
            *known = kind;
        }
        self.found.mentions.push(Mention {
            owner: Some(owner),
            spelling: Spelling::Word,
            ..Mention::new(at, name, smallvec![spaces::PARAMETERS])
        });
    }
}

/// The kind of text that is a name in these spaces.
fn kind_of_name(spaces: &Spaces) -> Kind {
    use Names::{Ability, Attribute, Curve, Effect, Input, Key, Tag, Template};
    let mut kinds = [Tag, Attribute, Effect, Ability, Input, Template, Key, Curve].into_iter();
    kinds
        .find(|&names| spaces::of(names) == *spaces)
        .map_or(Kind::AnyExpression, Kind::Name)
}

/// The space in which the text at a site defines a name. The schema says only that it is text.
fn defined_space(site: &Site) -> Option<Space> {
    let field = site.field?;
    let record = site.call?.record_name();
    // The first `Set` of a name declares it.
    if matches!((record, field.name), ("Set" | "Remember", "name")) {
        return Some(spaces::VARIABLES);
    }
    let is_text = sites::alternatives(site.kind)
        .iter()
        .any(|kind| matches!(kind, Kind::Text));
    if !is_text {
        return None;
    }
    let is_key = site.part == Part::MapKey;
    if let Some(section) = site.section() {
        return (is_key || site.definition.is_none()).then_some(section);
    }
    Some(match (record, field.name) {
        (_, "params" | "defaults") if site.takes_arguments() => spaces::PARAMETERS,
        (_, "params" | "vars" | "memory") if site.definition.is_some() => spaces::VARIABLES,
        (_, "values") if is_key => spaces::VALUES,
        (_, "cast") | ("Spawn", "name") => spaces::MEMBERS,
        ("a cooldown", "group") | (_, "cooldown_group") => spaces::COOLDOWNS,
        ("a section", "name") => spaces::SECTIONS,
        (_, "name") if site.montage.is_some() => spaces::MARKS,
        (_, "name") if std::ptr::eq(field, &LABELLED.own[0]) => spaces::NODES,
        (_, "name") if site.definition.is_none() && DECLARATION.has(record) => "extensions",
        _ => return None,
    })
}

/// An entry of `extensions`, read here so that it is known while its file is half typed.
fn declared_extension(source: &str, call: Call) -> Option<Extension> {
    let type_of = |node: Option<&Node>| {
        let chosen = node.and_then(|node| VALUE_TYPE.value_of(&node.label(source)));
        chosen.unwrap_or(Type::Number)
    };
    let role = content::Role::declared_as(call.record_name(), type_of(call.get(source, "gives")))?;
    let entries = call
        .get(source, "params")
        .map_or(&[][..], Node::entries)
        .iter();
    let parameters = entries.filter_map(|entry| {
        let name = entry.key.as_ref()?.label(source).into_owned();
        Some((name, type_of(entry.value.as_ref())))
    });
    let name = call.get(source, "name")?.label(source);
    let help = call.get(source, "help").map(|help| help.label(source));
    Some(Extension::without_code(
        role,
        &name,
        parameters.collect(),
        &help.unwrap_or_default(),
    ))
}
