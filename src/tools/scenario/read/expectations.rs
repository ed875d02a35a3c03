//! Expected values and events.

use super::{Loader, Trust, schema};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, EffectId, MontageId, TagId, TemplateId, TreeId,
};
use crate::base::names::{lookup_key, same_name};
use crate::base::time::Time;
use crate::content::expr::{Mistake, Type};
use crate::content::files::{Node, Value, span_in_text};
use crate::content::read::{Fields, Reader, items, unhandled, variant_name};
use crate::content::schema::{Bounds, PLAIN_DISTANCE, Record};
use crate::content::{Named, compile_expression};
use crate::tools::log::schema::{self as log, Kind};
use crate::tools::scenario::expect::{EventCheck, Pattern, TOLERANCE, Test, Wanted};
use crate::tools::scenario::plan::{Entry, Quote, Task};

/// A kind of event, as the log and as a pattern describe it.
#[derive(Clone, Copy)]
struct EventType {
    name: &'static str,
    own_fields: log::Fields,
    pattern: &'static Record,
}

impl EventType {
    fn fields(self) -> impl Iterator<Item = (&'static str, Kind)> + Clone {
        let common = [("t", Kind::Number), ("actor", Kind::Entity)];
        common.into_iter().chain(self.own_fields.iter().copied())
    }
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
                Type::Ability => Kind::Ability,
            },
        )?;
        Some(Entry {
            time,
            quote: Quote {
                line: self.report.line(key.span),
                text: text.clone(),
            },
            task: Task::Expect(expression, wanted),
        })
    }

    pub fn event_check(&mut self, node: &Node) -> Option<EventCheck> {
        let (name, fields) = self.variant(node, &schema::EVENT_CHECK)?;
        if name == "InOrder" {
            return self.in_order(fields.get("patterns")?);
        }
        let of = fields.get("pattern").and_then(|node| self.pattern(node));
        Some(match name {
            "Never" => {
                let quote = Quote {
                    line: self.report.line(fields.span),
                    text: "0".into(),
                };
                let test = Test::Range(0.0, 0.0);
                EventCheck::Count(of?.0, Wanted { quote, test })
            }
            "Count" => {
                let count = self.wanted(fields.get("count")?, Kind::Number)?;
                EventCheck::Count(of?.0, count)
            }
            "Sum" => {
                let total = self.wanted(fields.get("total")?, Kind::Number);
                let (pattern, event) = of?;
                EventCheck::Sum(pattern, self.summed(fields.get("field")?, event)?, total?)
            }
            "Each" => {
                let (pattern, event) = of?;
                let what = format!("a row of `{}`", event.pattern.name);
                let rows = items(fields.get("rows")).iter().map(|row| {
                    let fields = self.fields_called(&what, &[row], event.pattern);
                    self.pattern_of(event, &fields)
                });
                EventCheck::Each(pattern, rows.collect())
            }
            _ => return unhandled(name),
        })
    }

    fn in_order(&mut self, list: &Node) -> Option<EventCheck> {
        let nodes = items(Some(list));
        if nodes.is_empty() {
            self.error(list.span, "`InOrder` needs at least one pattern");
            return None;
        }
        let patterns = nodes.iter().filter_map(|node| Some(self.pattern(node)?.0));
        Some(EventCheck::InOrder(patterns.collect()))
    }

    /// The name of one of an event's numbers.
    fn summed(&mut self, node: &Node, event: EventType) -> Option<&'static str> {
        let name = self.text(node)?;
        let numbers = event.fields().filter(|&(_, kind)| kind == Kind::Number);
        let numbers = numbers.map(|(name, _)| name);
        let found = numbers.clone().find(|&number| number == name);
        if found.is_none() {
            let what = format!("number of `{}`", event.pattern.name);
            self.report_unknown(node.span, &what, name, numbers);
        }
        found
    }

    fn pattern(&mut self, node: &Node) -> Option<(Pattern, EventType)> {
        let (name, fields) = self.variant(node, schema::patterns())?;
        let mut events = schema::patterns().own.iter().zip(&*log::EVENTS);
        let (pattern, &(name, own_fields)) = events.find(|(pattern, _)| pattern.name == name)?;
        let event = EventType {
            name,
            own_fields,
            pattern,
        };
        Some((self.pattern_of(event, &fields), event))
    }

    fn pattern_of(&mut self, event: EventType, fields: &Fields) -> Pattern {
        let since = self.moment(fields, "since").unwrap_or_default();
        let until = self.moment(fields, "until");
        if fields.get("since").is_some() && until.is_some_and(|until| since >= until) {
            self.error(
                fields.span,
                "no event can match, since `until` is not after `since`",
            );
        }
        let test = |(name, kind)| Some((name, self.test(fields.get(name)?, kind)?));
        let tests: Vec<_> = event.fields().filter_map(test).collect();
        // A scenario with no `length` runs to the last time that it speaks of.
        let at = tests.iter().find_map(|test| match *test {
            ("t", Test::Range(least, most)) => {
                let last = [most - TOLERANCE, least]
                    .into_iter()
                    .find(|end| end.is_finite());
                last.map(Time::from_secs)
            }
            _ => None,
        });
        self.latest = [Some(since), until, at]
            .into_iter()
            .flatten()
            .fold(self.latest, Time::max);
        let quote = self.quote(fields.span);
        Pattern {
            quote,
            event: event.name,
            since,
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
        if node.is_none() {
            return Some(Test::Nothing);
        }
        match kind {
            Kind::Number => self.range(node),
            Kind::Bool => self.boolean(node).map(Test::Bool),
            Kind::Point => self.near(node),
            Kind::Entity => self.entity(node),
            Kind::Entities => Some(Test::Exactly(self.tests(node, Kind::Entity))),
            Kind::Tag => {
                let tag: TagId = self.id(node)?;
                Some(Test::Tag(lookup_key(self.content.name(tag))))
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
        let name = self.text(node)?;
        let content = self.content;
        let labels = || {
            content.defs.montages.iter().flat_map(|(_, montage)| {
                let sections = montage.sections.iter().map(|section| &*section.name);
                let notifies = montage.notifies.iter().map(|notify| &*notify.name);
                sections
                    .chain(notifies)
                    .chain(montage.windows.iter().map(|window| &*window.name))
            })
        };
        if self.trust != Trust::Everything || labels().any(|label| same_name(label, name)) {
            return Some(Test::Text(name.to_owned()));
        }
        self.report_unknown(node.span, "section, notify or window", name, labels());
        None
    }

    fn tree_node(&mut self, node: &Node) -> Option<Test> {
        let name = self.text(node)?;
        let content = self.content;
        let nodes = || {
            content
                .defs
                .ai
                .trees
                .iter()
                .flat_map(|(_, tree)| &tree.nodes)
        };
        let names = || nodes().filter_map(|node| node.name.as_deref());
        if self.trust != Trust::Everything || names().any(|known| same_name(known, name)) {
            return Some(Test::Text(name.to_owned()));
        }
        self.report_unknown(node.span, "node of a tree", name, names());
        None
    }

    fn entity(&mut self, node: &Node) -> Option<Test> {
        let name = self.text(node)?;
        let content = self.content;
        if let Some(place) = self.place_of(name) {
            return Some(Test::Text(self.names[place].clone()));
        }
        let numbered = name
            .rsplit_once('#')
            .and_then(|(name, serial)| Some((name, serial.parse::<u64>().ok()?)));
        match (
            content.template(numbered.map_or(name, |(name, _)| name)),
            numbered,
        ) {
            (Ok(id), Some((_, serial))) => {
                Some(Test::Text(format!("{}#{serial}", content.name(id))))
            }
            (Ok(id), None) => {
                let members = self
                    .templates
                    .iter()
                    .filter(|(_, template)| *template == id);
                let members = members.map(|(member, _)| member.clone()).collect();
                Some(Test::SpawnOf(content.name(id).to_owned(), members))
            }
            (Err(_), _) if self.trust == Trust::Nothing => None,
            (Err(_), _) => {
                let cast = self.names.clone();
                let known = cast
                    .iter()
                    .map(String::as_str)
                    .chain(TemplateId::names(&content.defs));
                self.report_unknown(node.span, "member of the cast, or spawn,", name, known);
                None
            }
        }
    }

    fn range(&mut self, node: &Node) -> Option<Test> {
        if let Value::Number(number) = node.value {
            return Some(Test::Range(number - TOLERANCE, number + TOLERANCE));
        }
        let (name, fields) = self.variant(node, &schema::RANGE)?;
        let mut number = |name| self.literal(fields.get(name)?, Bounds::ANY);
        let ends = match name {
            "About" => number("value")
                .zip(number("within"))
                .map(|(value, within)| (value - within, value + within)),
            "Between" => number("least").zip(number("most")),
            "AtLeast" => number("least").zip(Some(f64::INFINITY)),
            "AtMost" => Some(f64::NEG_INFINITY).zip(number("most")),
            _ => return unhandled(name),
        };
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
        let (_, fields) = self.variant(node, &schema::RANGE)?;
        let point = self.point(fields.get("value")?);
        let within = self.literal_of(fields.get("within")?, PLAIN_DISTANCE)?;
        Some(Test::Near(point?, f64::from(within as f32)))
    }
}
