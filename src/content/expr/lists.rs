//! Works out `by_level` and `sum`. They are never inlined, so other expressions pay nothing for them.

use glam::Vec3;

use super::eval::Env;
use super::tree::{Expr, Property, Question, Word};
use super::value::Value;
use crate::base::handles::ObjectId;

/// Linear between two levels and flat beyond the ends, as a curve is. There is at least one value.
#[inline(never)]
pub(super) fn by_level(level: &Expr, values: &[Expr], env: &impl Env) -> f64 {
    let last = (values.len() - 1) as f64;
    let position = (level.number(env) - 1.0).clamp(0.0, last);
    let below = position as usize;
    let share = position - below as f64;
    let low = values[below].number(env);
    if share > 0.0 {
        low + (values[below + 1].number(env) - low) * share
    } else {
        low
    }
}

/// `env` is not generic, or the compiler would have to build an `Each` of an `Each` without end.
#[inline(never)]
pub(super) fn sum(list: &Value, each: &Expr, env: &dyn Env) -> f64 {
    env.note_entries(list.len());
    let mut total = 0.0;
    for entry in list.targets() {
        let item = match entry.actor() {
            Some(actor) => Value::Object(actor),
            None => entry.point().into(),
        };
        total += each.number(&Each { outer: env, item });
    }
    total
}

/// The world as it is outside a `sum`, except for `item`.
struct Each<'a> {
    outer: &'a dyn Env,
    item: Value,
}

impl Env for Each<'_> {
    fn word(&self, word: Word) -> Value {
        match word {
            Word::Item => self.item.clone(),
            _ => self.outer.word(word),
        }
    }

    fn word_number(&self, word: Word) -> f64 {
        self.outer.word_number(word)
    }

    fn word_object(&self, word: Word) -> Option<ObjectId> {
        match word {
            Word::Item => self.item.object(),
            _ => self.outer.word_object(word),
        }
    }

    fn property(&self, object: ObjectId, property: Property) -> Value {
        self.outer.property(object, property)
    }

    fn property_number(&self, object: ObjectId, property: Property) -> f64 {
        self.outer.property_number(object, property)
    }

    fn position(&self, object: ObjectId) -> Option<Vec3> {
        self.outer.position(object)
    }

    fn chance(&self, probability: f64) -> bool {
        self.outer.chance(probability)
    }

    fn ask(&self, question: Question, arguments: &[Value]) -> Value {
        self.outer.ask(question, arguments)
    }

    fn note_entries(&self, count: usize) {
        self.outer.note_entries(count);
    }
}
