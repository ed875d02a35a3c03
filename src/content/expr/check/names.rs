//! Checks words and what follows a dot. A game's own names come before the built-in ones.

use std::ops::Range;

use super::{Checked, Checker, geometry};
use crate::base::ids::Id;
use crate::content::expr::parse::{Form, Mistake, Syntax};
use crate::content::expr::tree::{Expr, Geometry, NameKind, Property, Uses, Word};
use crate::content::expr::value::Type;
use crate::content::schema::{EVENT_FIELDS, MEMBERS, Member, RESULT_FIELDS, WORDS, reserved};

/// Each kind of definition, what messages call one, and a function that takes its name.
const KINDS: [(NameKind, &str, Option<&str>); 9] = [
    (NameKind::Ability, "an ability", Some("running")),
    (NameKind::Effect, "an effect", Some("stacks")),
    (
        NameKind::Template,
        "an actor, a projectile or a zone",
        Some("is"),
    ),
    (NameKind::Attribute, "an attribute", None),
    (NameKind::Tag, "a tag", Some("has")),
    (NameKind::Key, "a key", None),
    (NameKind::Curve, "a curve", Some("curve")),
    (NameKind::Input, "an input", Some("pressed")),
    (NameKind::Tally, "a tally", Some("top_tallied")),
];

impl Checker<'_> {
    pub(super) fn word(&mut self, syntax: &Syntax, word: &str) -> Checked {
        if !reserved::WORDS.contains(&word) {
            if let Some(argument) = self.parameter(syntax, word) {
                return argument;
            }
            // A formula means the same wherever it is called, so it sees no variables.
            if self.inside.formulas.is_empty()
                && let Some(variable) = self.names.variable(word)
            {
                return Ok(variable);
            }
            if let Some(id) = self.names.find(NameKind::Attribute, word) {
                let attribute = Property::Attribute(Id::from_index(id));
                return Ok((Expr::ME.of(attribute), Type::Number));
            }
            if let Some(formula) = self.names.formula(word) {
                return self.formula(syntax, &formula, &[]);
            }
        }
        if let Some(term) = WORDS.iter().find(|term| term.name == word) {
            return Ok((term.meaning.clone(), term.gives));
        }
        let message = match word {
            "event" | "hit" | "result" | "key" => {
                format!("`{word}` needs a dot and a name after it")
            }
            _ => format!(
                "unknown attribute or variable `{word}`{}",
                self.word_hint(word)
            ),
        };
        Err(Mistake::new(&syntax.at, message))
    }

    fn word_hint(&self, word: &str) -> String {
        if self.names.find(NameKind::Key, word).is_some() {
            return format!("; did you mean `key.{word}`?");
        }
        let mut variables = self.names.formula_names();
        match self.inside.formulas.last() {
            Some(formula) => {
                variables.extend(formula.parameters.iter().map(|(name, _)| name.clone()))
            }
            None => variables.extend(self.names.variable_names()),
        }
        let mut known: Vec<&str> = WORDS.iter().map(|term| term.name).collect();
        known.extend(reserved::WORDS);
        known.extend(variables.iter().map(String::as_str));
        let suggestion = self.names.suggest(word, Some(NameKind::Attribute), &known);
        let advice = self.not_a_value(word, None);
        advice.map_or_else(String::new, |advice| format!("; {advice}")) + &suggestion
    }

    pub(super) fn member(&mut self, syntax: &Syntax, owner: &Syntax, member: &str) -> Checked {
        let checked = self.known_member(syntax, owner, member);
        let is_known = self.names.find(NameKind::Attribute, member).is_some()
            || MEMBERS.iter().any(|term| term.name == member);
        checked.map_err(|mistake| {
            // A dotted name, such as a tag's, is parsed as members of its first word.
            let written = self.written(syntax);
            let of_actor = || {
                let (actor, name) = written.split_once('.')?;
                let is_actor = matches!(actor, "self" | "source" | "target") && !is_known;
                self.not_a_value(name, Some(actor)).filter(|_| is_actor)
            };
            let advice = self.not_a_value(written, None).or_else(of_actor);
            advice.map_or(mistake, |advice| Mistake::new(&syntax.at, advice))
        })
    }

    fn known_member(&mut self, syntax: &Syntax, owner: &Syntax, member: &str) -> Checked {
        let at = syntax.at.end.saturating_sub(member.len())..syntax.at.end;
        // All of these are reserved, so none can be a name of the game's.
        match &owner.form {
            Form::Word(word @ ("event" | "hit" | "result")) => {
                return self.field(word, member, &at);
            }
            Form::Word("key") => return self.key(Expr::ME, member, &at),
            Form::Member(actor, "key") => {
                let actor = self.expect(actor, Type::Actor)?;
                return self.key(actor, member, &at);
            }
            _ => {}
        }
        let checked = self.check(owner)?;
        let attribute = self.names.find(NameKind::Attribute, member);
        if let Some(id) = attribute.filter(|_| checked.1 != Type::Point) {
            let actor = self.convert(owner, checked, Type::Actor)?;
            let attribute = Property::Attribute(Id::from_index(id));
            return Ok((actor.of(attribute), Type::Number));
        }
        let Some(term) = MEMBERS.iter().find(|term| term.name == member) else {
            let known: Vec<&str> = MEMBERS.iter().map(|term| term.name).collect();
            let hint = self
                .names
                .suggest(member, Some(NameKind::Attribute), &known);
            return Err(Mistake::new(
                &at,
                format!("unknown attribute `{member}`{hint}"),
            ));
        };
        let expr = match term.meaning {
            Member::Of(property) => self.convert(owner, checked, Type::Actor)?.of(property),
            Member::Position => self.convert(owner, checked, Type::Point)?,
            Member::Coordinate(axis) => {
                let point = self.convert(owner, checked, Type::Point)?;
                geometry(Geometry::Coordinate(axis), [point])
            }
        };
        Ok((expr, term.gives))
    }

    /// A field of `event`, `hit` or `result`.
    fn field(&self, owner: &str, name: &str, at: &Range<usize>) -> Checked {
        let (own, word): (_, fn(_) -> _) = match owner {
            "result" => (&[][..], Word::Result),
            _ => (EVENT_FIELDS, Word::Event),
        };
        let fields = || own.iter().chain(RESULT_FIELDS);
        let Some(field) = fields().find(|field| field.name == name) else {
            let known: Vec<&str> = fields().map(|field| field.name).collect();
            let hint = self.names.suggest(name, None, &known);
            return Err(Mistake::new(
                at,
                format!("`{owner}` has no field `{name}`{hint}"),
            ));
        };
        Ok((Expr::Word(word(field.meaning)), field.gives))
    }

    fn key(&self, actor: Expr, name: &str, at: &Range<usize>) -> Checked {
        let id = self.find(NameKind::Key, name, at)?;
        let key = Property::Key(Id::from_index(id));
        Ok((actor.of(key), self.names.key_type(id)))
    }

    /// An argument that names a definition: quoted, or bare with its dots.
    pub(super) fn name(&self, kind: NameKind, syntax: &Syntax) -> Result<usize, Mistake> {
        match syntax.form {
            Form::Quoted(name) => self.find(kind, name, &syntax.at),
            _ => self.find(kind, self.written(syntax), &syntax.at),
        }
    }

    /// An ability's name, which comes first, or else an expression that gives an ability.
    pub(super) fn ability(&mut self, syntax: &Syntax) -> Result<Expr, Mistake> {
        let unknown = match self.name(NameKind::Ability, syntax) {
            Ok(id) => return Ok(Expr::ability(Id::from_index(id))),
            Err(unknown) => unknown,
        };
        let is_event = |owner: &Syntax| matches!(owner.form, Form::Word("event" | "hit" | "key"));
        let may_be_name = match &syntax.form {
            Form::Call(..) => false,
            Form::Member(owner, _) => !is_event(owner),
            _ => true,
        };
        match self.check(syntax) {
            Ok((expr, Type::Ability)) => Ok(expr),
            _ if may_be_name => Err(unknown),
            checked => self.convert(syntax, checked?, Type::Ability),
        }
    }

    fn find(&self, kind: NameKind, name: &str, at: &Range<usize>) -> Result<usize, Mistake> {
        self.names.find(kind, name).ok_or_else(|| {
            let instead = self
                .definition(name)
                .map(|(_, what, _)| format!("; `{name}` is {what}"));
            let hint = instead.unwrap_or_default() + &self.names.suggest(name, Some(kind), &[]);
            let kind = format!("{kind:?}").to_lowercase();
            Mistake::new(at, format!("unknown {kind} `{name}`{hint}"))
        })
    }

    /// The entry of [`KINDS`] for whatever has this name.
    pub(super) fn definition(&self, name: &str) -> Option<(NameKind, &str, Option<&str>)> {
        let mut kinds = KINDS.into_iter();
        kinds.find(|&(kind, ..)| self.names.find(kind, name).is_some())
    }

    /// How to ask about a definition whose name stands where a value should. `actor` is whom the
    /// writer meant to ask, if they said.
    pub(super) fn not_a_value(&self, name: &str, actor: Option<&str>) -> Option<String> {
        let (kind, what, function) = self.definition(name)?;
        let function = function?;
        let argument = if name.split('.').all(crate::content::expr::is_word) {
            name.to_owned()
        } else {
            format!("'{name}'")
        };
        let of_self = format!("`{function}({argument})`");
        let of = |actor: &str| format!("`{function}({actor}, {argument})`");
        let mut advice = match actor {
            _ if kind == NameKind::Curve => of_self,
            Some(actor) => of(actor),
            None if self.allowed.contains(Uses::TARGET) => {
                format!("{}, or {of_self} to ask `self`", of("target"))
            }
            None if self.allowed.contains(Uses::ME) => of_self,
            None => of("actor"),
        };
        if kind == NameKind::Tag && actor.is_none() && self.allowed.contains(Uses::EVENT) {
            advice += &format!(", or `tagged({argument})` to ask the event or the hit");
        }
        Some(format!("`{name}` is {what}: write {advice}"))
    }
}
