//! Names, times, places and parameters.

use glam::Vec3;

use super::{Loader, Trust};
use crate::base::ids::AttributeId;
use crate::base::scene::{MAX_EXTENT, Up};
use crate::base::time::Time;
use crate::content::expr::{Type, is_word};
use crate::content::files::{Node, Report, Span, Value, did_you_mean};
use crate::content::read::{Fields, Reader, variant_name};
use crate::content::{Named, Start, Variable};
use crate::tools::scenario::plan::Quote;
use crate::tools::scenario::{Facing, Given, MAX_LENGTH, Place};

/// The node, unless it is `None`, which says the same as leaving it out.
pub(super) fn stated(node: Option<&Node>) -> Option<&Node> {
    node.filter(|node| variant_name(node) != Some("None"))
}

impl Loader<'_> {
    pub fn quote(&self, span: Span) -> Quote {
        let text = Report::text(self.report, span.file);
        let words = text
            .get(span.bytes())
            .unwrap_or_default()
            .split_whitespace();
        Quote {
            line: self.report.line(span),
            text: words.collect::<Vec<_>>().join(" "),
        }
    }

    /// Reports a name that is none of `known`.
    pub fn unknown<'k, T>(
        &mut self,
        span: Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<T> {
        let hint = self.hint(name, known);
        self.error(span, format!("unknown {what} `{name}`{hint}"));
        None
    }

    fn hint<'k>(&self, name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
        match self.report.is_full() {
            true => String::new(),
            false => did_you_mean(name, known),
        }
    }

    pub fn id<I: Named>(&mut self, node: &Node) -> Option<I> {
        let (name, defs) = (self.text(node)?, &*self.content.defs);
        let id = I::find(defs, name);
        if id.is_none() && self.trust != Trust::Nothing {
            let hint = I::other_kind(defs, name) + &self.hint(name, I::names(defs));
            self.error(node.span, format!("unknown {} `{name}`{hint}", I::KIND));
        }
        id
    }

    pub fn optional_id<I: Named>(&mut self, node: Option<&Node>) -> Option<I> {
        self.id(stated(node)?)
    }

    pub fn needed_id<I: Named>(&mut self, fields: &mut Fields, name: &'static str) -> Option<I> {
        let node = self.need(fields, name)?;
        self.id(node)
    }

    pub fn ids<I: Named>(&mut self, node: Option<&Node>) -> Vec<I> {
        let nodes = self.list(stated(node)).iter();
        nodes.filter_map(|node| self.id(node)).collect()
    }

    /// An attribute that has a base of its own.
    pub fn changeable(&mut self, node: Option<&Node>) -> Option<AttributeId> {
        let attribute: AttributeId = self.optional_id(node)?;
        if self.content.defs.attributes[attribute].derived.is_some() {
            let name = self.content.name(attribute);
            self.error(
                node?.span,
                format!("`{name}` is derived, so it has no base to change"),
            );
        }
        Some(attribute)
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|it| it == name);
        exact.or_else(|| {
            self.names
                .iter()
                .position(|it| it.to_lowercase() == name.to_lowercase())
        })
    }

    pub fn member(&mut self, node: &Node) -> Option<usize> {
        let name = self.text(node)?;
        self.place_of(name).or_else(|| {
            let names = self.names.clone();
            self.unknown(
                node.span,
                "member of the cast",
                name,
                names.iter().map(String::as_str),
            )
        })
    }

    pub fn optional_member(&mut self, node: Option<&Node>) -> Option<usize> {
        self.member(stated(node)?)
    }

    /// Seconds, to the flick, so that any step can be written down.
    pub fn moment(&mut self, node: Option<&Node>) -> Option<Time> {
        self.literal_in(node, 0.0, MAX_LENGTH.as_secs())
            .map(Time::from_exact_secs)
    }

    /// `(x, y)` or `(x, y, z)`.
    pub fn point(&mut self, node: &Node) -> Option<Vec3> {
        let axes = match &node.value {
            Value::Call { name: None, fields }
                if matches!(fields.len(), 2 | 3) && fields[0].name.is_none() =>
            {
                fields
            }
            _ => return self.expected(node, "`(x, y)` or `(x, y, z)`"),
        };
        let (mut point, most) = (Vec3::ZERO, f64::from(MAX_EXTENT));
        for (index, axis) in axes.iter().enumerate() {
            point[index] = self
                .literal_in(Some(&axis.node), -most, most)
                .unwrap_or(1.0) as f32;
        }
        Some(point)
    }

    pub fn place(&mut self, node: Option<&Node>) -> Option<Place> {
        let node = stated(node)?;
        match node.value {
            Value::Text(_) => self.member(node).map(Place::Member),
            _ => self.point(node).map(Place::Point),
        }
    }

    pub fn facing(&mut self, node: &Node) -> Option<Facing> {
        match node.value {
            Value::Text(_) => self.member(node).map(Facing::Toward),
            Value::Number(degrees) => {
                Some(Facing::Direction(Up::Z.direction((degrees % 360.0) as f32)))
            }
            _ => match self.point(node)? {
                Vec3::ZERO => self.expected(node, "a direction that is not zero"),
                direction => Some(Facing::Direction(direction)),
            },
        }
    }

    pub fn given(&mut self, node: Option<&Node>, of: Type) -> Given {
        // A mistake in the content may have cost the value its type.
        let node = node.filter(|_| self.trust != Trust::Nothing);
        let given = stated(node).and_then(|stated| match of {
            Type::Number => self.literal(node).map(Given::Number),
            Type::Bool => Some(Given::Bool(self.flag(node))),
            Type::Actor => self
                .member(stated)
                .map(|who| Given::Place(Place::Member(who))),
            Type::Point => self
                .point(stated)
                .map(|point| Given::Place(Place::Point(point))),
            Type::Targets => self.place(node).map(Given::Place),
        });
        given.unwrap_or(Given::None)
    }

    /// A map of values for the `variables` of a definition, which is named at `named`.
    pub fn values(
        &mut self,
        node: Option<&Node>,
        variables: &[Variable],
        named: Span,
    ) -> Vec<(String, Given)> {
        if self.trust != Trust::Everything {
            return Vec::new();
        }
        let visible = || variables.iter().filter(|it| is_word(&it.name));
        let mut values = Vec::new();
        for (name, key, value) in self.entries(stated(node)) {
            match visible().find(|it| it.name.to_lowercase() == name.to_lowercase()) {
                Some(it) => values.push((it.name.to_string(), self.given(Some(value), it.of))),
                None => {
                    _ = self.unknown::<()>(
                        key.span,
                        "parameter",
                        name,
                        visible().map(|it| &*it.name),
                    )
                }
            }
        }
        for required in visible().filter(|it| matches!(it.start, Start::Required)) {
            if values.iter().all(|given| *given.0 != *required.name) {
                let name = &required.name;
                self.error(
                    named,
                    format!(
                        "this needs a value for `{name}`, given as `values: {{\"{name}\": ..}}`"
                    ),
                );
            }
        }
        values
    }
}
