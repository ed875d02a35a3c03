//! Resolves numbers, references, names and variables.

use std::collections::HashMap;

use glam::Vec3;

use super::{Resolver, renames};
use crate::base::events::EventKey;
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{Id, TagId};
use crate::base::names::composed;
use crate::base::scene::{Pose, is_sane};
use crate::base::target_data::{Found, Target};
use crate::content::expr::Value;
use crate::content::{Start, Variable};
use crate::persist::capture::stored_type;
use crate::persist::{Change, v2, validate};
use crate::sim::EvalOwner;
use crate::state::Origin;

/// Stored values that have found their places among a definition's variables.
pub(super) struct Matched<'d> {
    declared: &'d [Variable],
    /// By slot. A new variable has none.
    pub values: Vec<Option<Value>>,
    /// The stored variables that held something and have no place.
    lost: Vec<(v2::Name, Change)>,
}

impl Matched<'_> {
    /// Nobody is left to give a new parameter its value.
    pub fn lacks_a_parameter(&self) -> bool {
        let mut variables = self.declared.iter().zip(&self.values);
        variables
            .any(|(variable, value)| matches!(variable.start, Start::Required) && value.is_none())
    }
}

impl Resolver<'_> {
    pub(super) fn check_range(&self, is_in_range: bool, what: &str) {
        if !is_in_range {
            self.refuse(format_args!("{what} is out of range"));
        }
    }

    pub(super) fn number(&self, number: f64, what: &str) -> f64 {
        self.check_range(number.is_finite(), what);
        number
    }

    pub(super) fn length(&self, length: f32, what: &str) -> f32 {
        self.check_range(length.is_finite(), what);
        length
    }

    pub(super) fn point(&self, point: v2::Point, what: &str) -> Vec3 {
        self.check_range(Vec3::from(point).is_finite(), what);
        point.into()
    }

    /// A point that the scene may be asked about.
    pub(super) fn position(&self, point: v2::Point, what: &str) -> Vec3 {
        self.check_range(is_sane(point.into()), what);
        point.into()
    }

    pub(super) fn pose(&self, v2::Pose { position, facing }: v2::Pose) -> Pose {
        Pose::new(
            self.position(position, "a position"),
            self.position(facing, "a facing"),
        )
    }

    /// It may be of an object that is gone, but never of a slot that the fight does not have.
    pub(super) fn id(&self, object: v2::Handle) -> ObjectId {
        let id = ObjectId::from_bits(object);
        self.check_range(
            id.slot() < validate::slot_count(self.fight),
            "a reference to an entity",
        );
        id
    }

    pub(super) fn optional_id(&self, object: Option<v2::Handle>) -> Option<ObjectId> {
        object.map(|object| self.id(object))
    }

    /// Those that the content still has. It finds a redirected tag by its old name too.
    pub(super) fn tags<List: FromIterator<TagId>>(&self, names: &[v2::Name]) -> List {
        names
            .iter()
            .filter_map(|name| self.defs.tags.find(name))
            .collect()
    }

    pub(super) fn held_inputs(&self, names: &[v2::Name]) -> u64 {
        let inputs = names.iter().filter_map(|name| self.defs.inputs.find(name));
        inputs.fold(0, |held, input| held | 1 << input.index())
    }

    pub(super) fn origin(&self, origin: &v2::Origin) -> Origin {
        let v2::Origin {
            ability,
            effect,
            cause,
        } = origin;
        Origin {
            ability: ability
                .as_ref()
                .and_then(|name| self.defs.abilities.find(name)),
            effect: effect
                .as_ref()
                .and_then(|name| self.defs.effects.find(name)),
            cause: cause.and_then(EventKey::from_bits),
        }
    }

    pub(super) fn value(&self, value: &v2::Value) -> Value {
        match value {
            v2::Value::None => Value::None,
            v2::Value::Number(number) => Value::Number(self.number(*number, "a variable")),
            v2::Value::Object(object) => Value::Object(self.id(*object)),
            v2::Value::Point(point) => Value::Point(self.point(*point, "a variable")),
            // One that the content no longer has is no ability.
            v2::Value::Ability(name) => self.defs.abilities.find(name).into(),
            v2::Value::List(targets) => {
                Value::List(targets.iter().map(|target| self.target(target)).collect())
            }
        }
    }

    pub(super) fn target(&self, target: &v2::Target) -> Found {
        const WHAT: &str = "a target";
        match *target {
            v2::Target::Hit(v2::Hit {
                object,
                point,
                normal,
                distance,
                ref tags,
            }) => {
                let tags: Vec<TagId> = self.tags(tags);
                Target::Hit {
                    actor: self.optional_id(object),
                    point: self.point(point, WHAT),
                    normal: self.point(normal, WHAT),
                    distance: self.length(distance, WHAT),
                    tags: std::array::from_fn(|index| tags.get(index).copied()),
                }
            }
            v2::Target::Object(object) => Target::Actor(self.id(object)),
            v2::Target::Location(start, end) => Target::Location {
                start: self.point(start, WHAT),
                end: self.point(end, WHAT),
            },
        }
    }

    /// Variables match by name and type. Those that content does not name share a name, and match
    /// by their order as long as there are as many of them. `owner` is the definition's label.
    pub(super) fn match_variables<'d>(
        &self,
        owner: &str,
        stored: &[v2::Variable],
        declared: &'d [Variable],
    ) -> Matched<'d> {
        let stored = &*renames::follow_variables(self.defs, owner, stored, declared);
        // By name and type: the stored values, and the slots that are declared.
        let mut groups: HashMap<_, (Vec<&v2::Value>, Vec<usize>)> = HashMap::new();
        for v2::Variable(name, of, value) in stored {
            groups
                .entry((composed(name), *of))
                .or_default()
                .0
                .push(value);
        }
        for (slot, variable) in declared.iter().enumerate() {
            groups
                .entry((composed(&variable.name), stored_type(variable.of)))
                .or_default()
                .1
                .push(slot);
        }
        // Those that content does not name are the crate's own bookkeeping, and no loss to report.
        let lost = stored.iter().filter(|v2::Variable(name, of, value)| {
            groups[&(composed(name), *of)].1.is_empty()
                && *value != v2::Value::None
                && !name.starts_with('(')
        });
        let lost = lost.map(|v2::Variable(name, ..)| {
            let has_another_type = declared
                .iter()
                .any(|variable| composed(&variable.name) == composed(name));
            (
                name.clone(),
                if has_another_type {
                    Change::Reshaped
                } else {
                    Change::Removed
                },
            )
        });
        let lost = lost.collect();
        let mut found = vec![None; declared.len()];
        for (values, slots) in groups
            .into_values()
            .filter(|(values, slots)| values.len() == slots.len())
        {
            for (value, slot) in values.into_iter().zip(slots) {
                found[slot] = Some(value);
            }
        }
        let values = found
            .into_iter()
            .map(|value| value.map(|value| self.value(value)));
        Matched {
            declared,
            values: values.collect(),
            lost,
        }
    }

    /// The list that `owner` keeps. New variables are none until the migration starts them.
    /// `label` names the owner in reports, unless it is the object `on` itself.
    pub(super) fn keep_variables(
        &mut self,
        matched: Matched<'_>,
        owner: impl Into<EvalOwner>,
        on: &v2::Object,
        label: Option<&str>,
    ) -> Vec<Value> {
        for (name, change) in matched.lost {
            let what = match label {
                Some(label) => format!("variable `{name}` of {label}"),
                None => format!("variable `{name}`"),
            };
            self.report(on, what, change);
        }
        if matched.values.contains(&None) {
            let given = (0..)
                .zip(&matched.values)
                .filter_map(|(slot, value)| Some((slot, value.clone()?)));
            self.migration
                .variables
                .push((owner.into(), given.collect()));
        }
        matched
            .values
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect()
    }
}
