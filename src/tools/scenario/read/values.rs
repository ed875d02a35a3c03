//! Names, times, places and parameters.

use glam::Vec3;

use super::{Loader, Trust};
use crate::base::ids::AttributeId;
use crate::base::names::lookup_key;
use crate::base::scene::{MAX_EXTENT, Up};
use crate::base::time::Time;
use crate::content::expr::{Type, is_word};
use crate::content::files::{Node, Report, Span, Value, did_you_mean};
use crate::content::read::{Fields, Reader};
use crate::content::schema::Bounds;
use crate::content::{Named, Start, Variable};
use crate::tools::scenario::plan::Quote;
use crate::tools::scenario::{Facing, Given, Place};

/// For where the schema lets `None` through, and for the values of a map.
pub(super) fn unless_none(node: Option<&Node>) -> Option<&Node> {
    node.filter(|node| !node.is_none())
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
    pub fn report_unknown<'k>(
        &mut self,
        span: Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        let hint = self.hint(name, known);
        self.error(span, format!("unknown {what} `{name}`{hint}"));
    }

    fn hint<'k>(&self, name: &str, known: impl IntoIterator<Item = &'k str>) -> String {
        match self.report.is_full() {
            true => String::new(),
            false => did_you_mean(name, known),
        }
    }

    pub fn id<I: Named>(&mut self, node: &Node) -> Option<I> {
        let name = self.text(node)?;
        let defs = &*self.content.defs;
        let id = I::find(defs, name);
        if id.is_none() && self.trust != Trust::Nothing {
            let hint = I::other_kind(defs, name) + &self.hint(name, I::names(defs));
            self.error(node.span, format!("unknown {} `{name}`{hint}", I::KIND));
        }
        id
    }

    /// The definition that a field names. `None` if it is left out or a mistake.
    pub fn id_in<I: Named>(&mut self, fields: &Fields, name: &str) -> Option<I> {
        self.id(fields.get(name)?)
    }

    pub fn ids<I: Named>(&mut self, node: Option<&Node>) -> Vec<I> {
        let nodes = self.list(unless_none(node)).iter();
        nodes.filter_map(|node| self.id(node)).collect()
    }

    /// An attribute that has a base of its own.
    pub fn changeable(&mut self, node: &Node) -> Option<AttributeId> {
        let attribute: AttributeId = self.id(node)?;
        if self.content.defs.attributes[attribute].derived.is_some() {
            let name = self.content.name(attribute);
            self.error(
                node.span,
                format!("`{name}` is derived, so it has no base to change"),
            );
        }
        Some(attribute)
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|member| member == name);
        exact.or_else(|| {
            self.names
                .iter()
                .position(|member| lookup_key(member) == lookup_key(name))
        })
    }

    pub fn member(&mut self, node: &Node) -> Option<usize> {
        let name = self.text(node)?;
        let place = self.place_of(name);
        if place.is_none() {
            let names = self.names.clone();
            let known = names.iter().map(String::as_str);
            self.report_unknown(node.span, "member of the cast", name, known);
        }
        place
    }

    pub fn member_in(&mut self, fields: &Fields, name: &str) -> Option<usize> {
        self.member(fields.get(name)?)
    }

    /// Seconds, to the flick, so that any step can be written down.
    pub fn moment(&mut self, fields: &Fields, name: &str) -> Option<Time> {
        self.optional_plain(fields, name).map(Time::from_exact_secs)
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
        let most = f64::from(MAX_EXTENT);
        let mut point = Vec3::ZERO;
        for (index, axis) in axes.iter().enumerate() {
            let coordinate = self.literal(&axis.node, Bounds::between(-most, most));
            // The stand-in is not 0, which would also be reported as no direction or no size.
            point[index] = coordinate.unwrap_or(1.0) as f32;
        }
        Some(point)
    }

    pub fn place(&mut self, node: &Node) -> Option<Place> {
        match node.value {
            Value::Text(_) => self.member(node).map(Place::Member),
            _ if node.is_none() => self.expected(node, "a point or a member"),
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
        let given = unless_none(node).and_then(|node| match of {
            Type::Number => self.literal(node, Bounds::ANY).map(Given::Number),
            Type::Bool => self.boolean(node).map(Given::Bool),
            Type::Actor => self
                .member(node)
                .map(|who| Given::Place(Place::Member(who))),
            Type::Point => self
                .point(node)
                .map(|point| Given::Place(Place::Point(point))),
            Type::Targets => self.place(node).map(Given::Place),
            Type::Ability => self.id(node).map(Given::Ability),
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
        let visible = || variables.iter().filter(|variable| is_word(&variable.name));
        let mut values = Vec::new();
        for (name, key, value) in self.entries(unless_none(node)) {
            match visible().find(|variable| lookup_key(&variable.name) == lookup_key(name)) {
                Some(variable) => values.push((
                    variable.name.to_string(),
                    self.given(Some(value), variable.of),
                )),
                None => self.report_unknown(
                    key.span,
                    "parameter",
                    name,
                    visible().map(|variable| &*variable.name),
                ),
            }
        }
        for required in visible().filter(|variable| matches!(variable.start, Start::Required)) {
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
