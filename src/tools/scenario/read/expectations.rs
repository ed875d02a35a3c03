//! Expected values and events.

use super::values::stated;
use super::{Loader, Trust};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, EffectId, MontageId, TagId, TemplateId, TreeId,
};
use crate::base::time::Time;
use crate::content::expr::{Mistake, Type};
use crate::content::files::{Node, Value, span_in_text};
use crate::content::read::{Fields, Reader, items, variant_name};
use crate::content::{Named, compile_expression};
use crate::tools::log::schema::{self, Kind};
use crate::tools::scenario::expect::{EventCheck, Pattern, TOLERANCE, Test, Wanted};
use crate::tools::scenario::plan::{Entry, Quote, Task};

const CHECKS: [&str; 5] = ["Count", "Never", "Sum", "Each", "InOrder"];

/// A kind of event's name and own fields.
type Shape = (&'static str, schema::Fields);

fn fields_of(shape: Shape) -> impl Iterator<Item = (&'static str, Kind)> {
    let common = [("t", Kind::Number), ("actor", Kind::Entity)];
    common.into_iter().chain(shape.1.iter().copied())
}

/// `AbilityActivated` for `ability_activated`.
fn camel_case(name: &str) -> String {
    let words = name.split('_').map(|word| word.split_at(1));
    words
        .map(|(first, rest)| first.to_uppercase() + rest)
        .collect()
}

impl Loader<'_> {
    pub fn expected_value(&mut self, time: Time, key: &Node, value: &Node) -> Option<Entry> {
        let Value::Text(text) = &key.value else {
            return self.expected(key, "an expression in quotes");
        };
        if self.trust == Trust::Nothing {
            return None;
        }
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let Ok(expression) = self.content.expression(text, &names) else {
            // The public error has only the first mistake.
            let mistakes = compile_expression(&self.content.defs, text, false, &names).err();
            for Mistake { at, message, .. } in mistakes.into_iter().flat_map(Mistake::all) {
                let span = span_in_text(self.report, key.span, at.start, at.end);
                self.report.error(span, message);
            }
            return None;
        };
        let wanted = self.wanted(
            value,
            match expression.value_type() {
                Type::Number => Kind::Number,
                Type::Bool => Kind::Bool,
                Type::Actor => Kind::Entity,
                Type::Point => Kind::Point,
                Type::Targets => Kind::Entities,
            },
        )?;
        let (line, text) = (self.report.line(key.span), text.clone());
        Some(Entry {
            time,
            quote: Quote { line, text },
            task: Task::Expect(expression, wanted),
        })
    }

    pub fn event_check(&mut self, node: &Node) -> Option<EventCheck> {
        let (name, mut fields) = self.variant(node, &format!("one of {}", CHECKS.join(", ")));
        if !CHECKS.contains(&name) {
            return self.unknown_variant(node, "expectation", &CHECKS);
        }
        let check = self.check_named(name, &mut fields);
        self.done(fields);
        check
    }

    fn check_named(&mut self, name: &str, fields: &mut Fields) -> Option<EventCheck> {
        if name == "InOrder" {
            let listed = self.need(fields, "patterns")?;
            if items(Some(listed)).is_empty() {
                self.error(listed.span, "`InOrder` needs at least one pattern");
            }
            let patterns = items(Some(listed)).iter();
            let patterns = patterns.filter_map(|node| Some(self.pattern(node)?.0));
            return Some(EventCheck::InOrder(patterns.collect()));
        }
        let of = self
            .need(fields, "pattern")
            .and_then(|node| self.pattern(node));
        match name {
            "Never" => {
                let quote = Quote {
                    line: self.report.line(fields.span),
                    text: "0".into(),
                };
                Some(EventCheck::Count(
                    of?.0,
                    Wanted {
                        quote,
                        test: Test::Range(0.0, 0.0),
                    },
                ))
            }
            "Count" => {
                let count = self.need(fields, "count")?;
                let wanted = self.wanted(count, Kind::Number)?;
                Some(EventCheck::Count(of?.0, wanted))
            }
            "Sum" => {
                let (field, total) = (self.need(fields, "field"), self.need(fields, "total"));
                let (wanted, (of, shape)) = (self.wanted(total?, Kind::Number), of?);
                let name = self.text(field?)?;
                let numbers = || {
                    fields_of(shape)
                        .filter(|it| it.1 == Kind::Number)
                        .map(|it| it.0)
                };
                let what = format!("number of `{}`", camel_case(shape.0));
                let found = numbers().find(|&it| it == name);
                let name = found.or_else(|| self.unknown(field?.span, &what, name, numbers()))?;
                Some(EventCheck::Sum(of, name, wanted?))
            }
            _ => {
                let (rows, (of, shape)) = (items(self.need(fields, "rows")), of?);
                let what = format!("a row of `{}`", camel_case(shape.0));
                let rows = rows.iter().map(|row| {
                    let fields = self.fields(row, &what);
                    self.pattern_of(shape, fields)
                });
                Some(EventCheck::Each(of, rows.collect()))
            }
        }
    }

    fn pattern(&mut self, node: &Node) -> Option<(Pattern, Shape)> {
        let (name, fields) = self.variant(node, "an event, as in `Hit(actor: \"orc\")`");
        let names: Vec<String> = schema::EVENTS.iter().map(|it| camel_case(it.0)).collect();
        let Some(index) = names.iter().position(|it| it == name) else {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            return self.unknown_variant(node, "event", &names);
        };
        let shape = schema::EVENTS[index];
        Some((self.pattern_of(shape, fields), shape))
    }

    fn pattern_of(&mut self, shape: Shape, mut fields: Fields) -> Pattern {
        let (since, until) = (
            self.moment(fields.get("since")),
            self.moment(fields.get("until")),
        );
        if since
            .zip(until)
            .is_some_and(|(since, until)| since >= until)
        {
            self.error(
                fields.span,
                "no event can match, since `until` is not after `since`",
            );
        }
        let test = |(name, kind)| Some((name, self.test(fields.get(name)?, kind)?));
        let tests: Vec<_> = fields_of(shape).filter_map(test).collect();
        let at = tests.iter().find_map(|test| match *test {
            ("t", Test::Range(least, most)) => {
                let last = [most - TOLERANCE, least]
                    .into_iter()
                    .find(|it| it.is_finite());
                last.map(Time::from_secs)
            }
            _ => None,
        });
        self.latest = [since, until, at]
            .into_iter()
            .flatten()
            .fold(self.latest, Time::max);
        let quote = self.quote(fields.span);
        self.done(fields);
        Pattern {
            quote,
            event: shape.0,
            since: since.unwrap_or(Time::ZERO),
            until: until.unwrap_or(Time::MAX),
            fields: tests,
        }
    }

    fn wanted(&mut self, node: &Node, kind: Kind) -> Option<Wanted> {
        Some(Wanted {
            test: self.test(node, kind)?,
            quote: self.quote(node.span),
        })
    }

    fn test(&mut self, node: &Node, kind: Kind) -> Option<Test> {
        if stated(Some(node)).is_none() {
            return Some(Test::Nothing);
        }
        match kind {
            Kind::Number => self.range(node),
            Kind::Bool => Some(Test::Bool(self.flag(Some(node)))),
            Kind::Point => self.near(node),
            Kind::Entity => self.entity(node),
            Kind::Entities => Some(Test::Exactly(self.tests(node, Kind::Entity))),
            Kind::Tag => {
                let tag: TagId = self.id(node)?;
                Some(Test::Tag(crate::base::names::lookup_key(
                    self.content.name(tag),
                )))
            }
            Kind::Tags if items(Some(node)).is_empty() => Some(Test::Nothing),
            Kind::Tags => Some(Test::Including(self.tests(node, Kind::Tag))),
            Kind::Ability => self.named::<AbilityId>(node),
            Kind::Attribute => self.named::<AttributeId>(node),
            Kind::Effect => self.named::<EffectId>(node),
            Kind::Montage => self.named::<MontageId>(node),
            Kind::Template => self.named::<TemplateId>(node),
            Kind::Tree => self.named::<TreeId>(node),
            Kind::Cooldown => self.named::<CooldownId>(node),
            Kind::Word(words) => self.word(node, words),
            Kind::Label => self.label(node),
            Kind::Node => self.tree_node(node),
            Kind::Message => Some(Test::Containing(self.text(node)?.to_owned())),
            Kind::Detail => {
                self.expected(node, "`None`, since a pattern cannot look inside this list")
            }
        }
    }

    fn tests(&mut self, node: &Node, kind: Kind) -> Vec<Test> {
        let nodes = self.list(Some(node)).iter();
        nodes.filter_map(|node| self.test(node, kind)).collect()
    }

    fn named<I: Named>(&mut self, node: &Node) -> Option<Test> {
        let id: I = self.id(node)?;
        Some(Test::Text(id.name(&self.content.defs).to_owned()))
    }

    fn word(&mut self, node: &Node, words: &[&str]) -> Option<Test> {
        match &node.value {
            Value::Text(word) if words.contains(&word.as_str()) => Some(Test::Text(word.clone())),
            _ => self.expected(node, &format!("one of \"{}\"", words.join("\", \""))),
        }
    }

    fn label(&mut self, node: &Node) -> Option<Test> {
        let (name, content) = (self.text(node)?, self.content);
        let labels = || {
            content.defs.montages.iter().flat_map(|(_, montage)| {
                let sections = montage.sections.iter().map(|it| &*it.name);
                let notifies = montage.notifies.iter().map(|it| &*it.name);
                sections
                    .chain(notifies)
                    .chain(montage.windows.iter().map(|it| &*it.name))
            })
        };
        if self.trust != Trust::Everything || labels().any(|label| label == name) {
            return Some(Test::Text(name.to_owned()));
        }
        self.unknown(node.span, "section, notify or window", name, labels())
    }

    fn tree_node(&mut self, node: &Node) -> Option<Test> {
        let (name, content) = (self.text(node)?, self.content);
        let nodes = || content.defs.ai.trees.iter().flat_map(|it| &it.1.nodes);
        let names = || nodes().filter_map(|it| it.name.as_deref());
        if self.trust != Trust::Everything || names().any(|it| it == name) {
            return Some(Test::Text(name.to_owned()));
        }
        self.unknown(node.span, "node of a tree", name, names())
    }

    fn entity(&mut self, node: &Node) -> Option<Test> {
        let (name, content) = (self.text(node)?, self.content);
        if let Some(place) = self.place_of(name) {
            return Some(Test::Text(self.names[place].clone()));
        }
        let numbered = name
            .rsplit_once('#')
            .and_then(|(name, serial)| Some((name, serial.parse::<u64>().ok()?)));
        match (content.template(numbered.map_or(name, |it| it.0)), numbered) {
            (Ok(id), Some((_, serial))) => {
                Some(Test::Text(format!("{}#{serial}", content.name(id))))
            }
            (Ok(id), None) => {
                let members = self.templates.iter().filter(|it| it.1 == id);
                let members = members.map(|it| it.0.clone()).collect();
                Some(Test::SpawnOf(content.name(id).to_owned(), members))
            }
            (Err(_), _) if self.trust == Trust::Nothing => None,
            (Err(_), _) => {
                let cast = self.names.clone();
                let known = cast
                    .iter()
                    .map(String::as_str)
                    .chain(TemplateId::names(&content.defs));
                self.unknown(node.span, "member of the cast, or spawn,", name, known)
            }
        }
    }

    fn range(&mut self, node: &Node) -> Option<Test> {
        if let Value::Number(number) = node.value {
            return Some(Test::Range(number - TOLERANCE, number + TOLERANCE));
        }
        let what = "a number, or a range such as `About(4, 0.1)`";
        let (name, mut fields) = self.variant(node, what);
        let mut number = |name| {
            let node = self.need(&mut fields, name);
            self.literal(node)
        };
        let ends = match name {
            "About" => number("value")
                .zip(number("within"))
                .map(|(it, by)| (it - by, it + by)),
            "Between" => number("least").zip(number("most")),
            "AtLeast" => number("least").zip(Some(f64::INFINITY)),
            "AtMost" => Some(f64::NEG_INFINITY).zip(number("most")),
            _ => {
                return self.unknown_variant(
                    node,
                    "range",
                    &["About", "Between", "AtLeast", "AtMost"],
                );
            }
        };
        self.done(fields);
        let (least, most) = ends?;
        if least > most {
            self.error(node.span, "no number is in this range");
        }
        // An end that was worked out in floats must not shut out the very number written.
        let slack = |end: f64| end.abs().max(1.0) * 1e-12;
        Some(Test::Range(least - slack(least), most + slack(most)))
    }

    fn near(&mut self, node: &Node) -> Option<Test> {
        if variant_name(node) != Some("About") {
            return Some(Test::Near(self.point(node)?, TOLERANCE));
        }
        let (_, mut fields) = self.variant(node, "a point");
        let (point, within) = (
            self.need(&mut fields, "value"),
            self.need(&mut fields, "within"),
        );
        self.done(fields);
        let (point, within) = self.point(point?).zip(self.distance(within))?;
        Some(Test::Near(point, within.into()))
    }
}
