//! Converts variables and keys. The readable form gives no types, so they come from the content.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Checked, Converter, at, each, number};
use crate::base::ids::{AbilityId, KeyId};
use crate::base::limits;
use crate::base::names::same_name;
use crate::content::files::did_you_mean;
use crate::content::{Start, Variable};
use crate::persist::capture::stored_type;
use crate::persist::readable::{ExportedTarget, ExportedValue, strict};
use crate::persist::resolve::follow_variables;
use crate::persist::v2;

/// A definition's label, and its variables.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a>(pub &'a str, pub &'a [Variable]);

impl Converter<'_> {
    /// `declared` is `None` if the content no longer has the definition.
    pub(super) fn variables(
        &self,
        place: &str,
        readable: &BTreeMap<String, ExportedValue>,
        declared: Option<Declared>,
    ) -> Checked<Vec<v2::Variable>> {
        if readable.len() > limits::LIST_ENTRIES {
            let problem = format!("there are at most {} variables", limits::LIST_ENTRIES);
            return Err(at(place, problem));
        }
        let mut entries = Vec::from_iter(readable);
        entries.sort_by_key(|(key, _)| split_number(key));
        let mut stored = Vec::new();
        for &(key, value) in &entries {
            let converted = self.value(&format!("{place}.{key}"), value)?;
            let (name, _) = split_number(key);
            stored.push(v2::Variable(name.to_owned(), own_type(value), converted));
        }
        let Some(Declared(label, declared)) = declared else {
            return Ok(stored);
        };

        let mut stored = follow_variables(self.defs, label, &stored, declared).into_owned();
        let mut is_given = vec![false; declared.len()];
        for (v2::Variable(name, of, _), (key, value)) in stored.iter_mut().zip(entries) {
            let place = format!("{place}.{key}");
            let is_its_slot =
                |&slot: &usize| !is_given[slot] && same_name(&declared[slot].name, name);
            match (0..declared.len()).find(is_its_slot) {
                Some(slot) => {
                    is_given[slot] = true;
                    *of = self.type_for(&place, value, stored_type(declared[slot].of))?;
                }
                None if self.is_strict => {
                    let hint = did_you_mean(name, declared.iter().map(|known| &*known.name));
                    return Err(at(&place, format!("{label} has no variable `{key}`{hint}")));
                }
                None => {}
            }
        }
        let mut slots = declared.iter().zip(is_given);
        match slots
            .find(|(variable, is_given)| !is_given && matches!(variable.start, Start::Required))
        {
            Some((missing, _)) if self.is_strict => Err(at(
                place,
                format!("{label} needs a value for `{}`", missing.name),
            )),
            _ => Ok(stored),
        }
    }

    pub(super) fn blackboard(
        &self,
        place: &str,
        readable: &BTreeMap<String, ExportedValue>,
    ) -> Checked<Vec<v2::Variable>> {
        let mut stored = Vec::new();
        for (name, value) in readable {
            let place = format!("{place}.{name}");
            let of = match strict::find::<KeyId>(self.defs, &place, name) {
                Ok(key) => self.type_for(&place, value, stored_type(self.defs.keys[key]))?,
                Err(unknown) if self.is_strict => return Err(unknown),
                Err(_) => own_type(value),
            };
            stored.push(v2::Variable(name.clone(), of, self.value(&place, value)?));
        }
        Ok(stored)
    }

    /// A value that its variable cannot hold keeps a type of its own, and so is reported as reshaped.
    fn type_for(
        &self,
        place: &str,
        value: &ExportedValue,
        declared: v2::Type,
    ) -> Checked<v2::Type> {
        use v2::Type::{Ability, Actor, Bool, Number, Point, Targets};
        let own = own_type(value);
        // Expressions let an actor, a point and a list stand for one another.
        let fits = *value == ExportedValue::None
            || own == declared
            || [own, declared]
                .iter()
                .all(|of| matches!(of, Actor | Point | Targets));
        if fits {
            return Ok(declared);
        }
        let expected = match declared {
            _ if !self.is_strict => return Ok(own),
            Number => "a number",
            Bool => "true or false",
            Actor => "an actor's id",
            Point => "a point",
            Targets => "targets",
            Ability => "an ability",
        };
        Err(at(place, format!("expected {expected}")))
    }

    fn value(&self, place: &str, value: &ExportedValue) -> Checked<v2::Value> {
        Ok(match value {
            ExportedValue::None => v2::Value::None,
            ExportedValue::Number(value) => v2::Value::Number(number(place, *value)?),
            ExportedValue::Bool(flag) => v2::Value::Number(u8::from(*flag).into()),
            ExportedValue::Actor(id)
                if id.trim().parse::<f64>().is_ok() && !self.actors.contains_key(&**id) =>
            {
                return Err(at(
                    place,
                    format!("`{id}` is text; write a number without quotes"),
                ));
            }
            ExportedValue::Actor(id) => v2::Value::Object(self.actor(place, id)?),
            ExportedValue::Point(coordinates) => v2::Value::Point(point(place, *coordinates)?),
            ExportedValue::Ability(name) => {
                if self.is_strict {
                    strict::find::<AbilityId>(self.defs, place, name)?;
                }
                v2::Value::Ability(name.clone())
            }
            ExportedValue::Targets(targets) => {
                let list = format!("{place}.targets");
                v2::Value::List(each(&list, targets, |place, target| {
                    self.target(place, target)
                })?)
            }
        })
    }

    fn target(&self, place: &str, target: &ExportedTarget) -> Checked<v2::Target> {
        let actor = self.optional_actor(&format!("{place}.actor"), target.actor.as_deref())?;
        Ok(match (actor, target.start, target.point, target.normal) {
            (Some(actor), None, None, None) => v2::Target::Object(actor),
            (None, Some(start), Some(end), None) => {
                v2::Target::Location(point(place, start)?, point(place, end)?)
            }
            (object, None, Some(struck), Some(normal)) => v2::Target::Hit(v2::Hit {
                object,
                point: point(place, struck)?,
                normal: point(place, normal)?,
                distance: number(place, target.distance.into())? as f32,
                tags: target.tags.clone(),
            }),
            _ => {
                let forms =
                    "an `actor` alone, a `start` and a `point`, or a `point` and a `normal`";
                return Err(at(place, format!("expected {forms}")));
            }
        })
    }
}

fn point(place: &str, point: v2::Point) -> Checked<v2::Point> {
    match Vec3::from(point).is_finite() {
        true => Ok(point),
        false => Err(at(place, "expected a finite point")),
    }
}

fn own_type(value: &ExportedValue) -> v2::Type {
    match value {
        ExportedValue::Number(_) => v2::Type::Number,
        ExportedValue::Bool(_) => v2::Type::Bool,
        ExportedValue::None | ExportedValue::Actor(_) => v2::Type::Actor,
        ExportedValue::Point(_) => v2::Type::Point,
        ExportedValue::Targets(_) => v2::Type::Targets,
        ExportedValue::Ability(_) => v2::Type::Ability,
    }
}

/// `(snapshot) 2` is the second variable called `(snapshot)`.
fn split_number(key: &str) -> (&str, usize) {
    let split = key.rsplit_once(' ').filter(|(name, _)| name.ends_with(')'));
    let numbered = split.and_then(|(name, number)| Some((name, number.parse().ok()?)));
    numbered.unwrap_or((key, 1))
}
