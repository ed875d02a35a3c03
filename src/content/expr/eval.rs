//! Working an expression out.

use glam::Vec3;
use smallvec::SmallVec;

use super::lists;
use super::tree::{Expr, Geometry, Math, Operator, Property, Question, Word};
use super::value::Value;
use crate::base::handles::ObjectId;

/// The world, as an expression sees it.
///
/// Expressions are type-checked at load, so most reads ask for a number or an object outright, and
/// never build a [`Value`].
pub(crate) trait Env {
    fn word(&self, word: Word) -> Value;

    /// As [`Self::word`], for one that is a number or a condition.
    fn word_number(&self, word: Word) -> f64;

    /// As [`Self::word`], for one that is an actor or a list.
    fn word_object(&self, word: Word) -> Option<ObjectId>;

    fn property(&self, object: ObjectId, property: Property) -> Value;

    /// As [`Self::property`], for one that is a number or a condition.
    fn property_number(&self, object: ObjectId, property: Property) -> f64;

    fn position(&self, object: ObjectId) -> Option<Vec3>;

    /// Rolls the fight's generator.
    fn chance(&self, probability: f64) -> bool;

    fn ask(&self, question: Question, arguments: &[Value]) -> Value;

    /// Counts going through so many entries of a list toward the limit on work, where there is one.
    fn note_entries(&self, _count: usize) {}
}

impl Expr {
    /// True is 1. False is 0, and so is anything about nobody.
    #[inline(always)]
    pub fn number(&self, env: &impl Env) -> f64 {
        match self {
            Self::Number(number) => *number,
            _ => self.compute_number(env),
        }
    }

    #[inline(always)]
    pub fn holds(&self, env: &impl Env) -> bool {
        self.number(env) != 0.0
    }

    /// Its actor, or its list's first.
    #[inline(always)]
    pub fn object(&self, env: &impl Env) -> Option<ObjectId> {
        match self {
            Self::Word(word) => env.word_object(*word),
            _ => self.compute_value(env).object(),
        }
    }

    /// Its point, or where its actor or its list's first is.
    pub fn point(&self, env: &impl Env) -> Option<Vec3> {
        match self.value(env) {
            Value::Point(point) => Some(point),
            Value::Object(object) => env.position(object),
            value => {
                let first = value.get(0)?;
                first.point().or_else(|| env.position(first.actor()?))
            }
        }
    }

    #[inline(always)]
    pub fn value(&self, env: &impl Env) -> Value {
        match self {
            Self::Word(word) => env.word(*word),
            _ => self.compute_value(env),
        }
    }

    /// Formulas spend their time here, so it holds only what they are usually made of.
    fn compute_number(&self, env: &impl Env) -> f64 {
        let Self::Binary(operator, sides) = self else {
            return self.leaf(env);
        };
        let left = sides[0].operand(env);
        // The right side is left alone once the answer is known, since it may roll.
        match operator {
            Operator::And if left == 0.0 => 0.0,
            Operator::Or if left != 0.0 => 1.0,
            _ => operator.apply(left, sides[1].operand(env)),
        }
    }

    /// As [`Self::number`], with no call for the commonest leaves.
    #[inline(always)]
    fn operand(&self, env: &impl Env) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Binary(..) => self.compute_number(env),
            _ => self.leaf(env),
        }
    }

    /// An attribute of `self` or `source` is read here, and anything else by a call.
    #[inline(always)]
    fn leaf(&self, env: &impl Env) -> f64 {
        let Self::Of(owner, Property::Attribute(attribute)) = self else {
            return self.call_number(env);
        };
        let owner = match **owner {
            Self::Word(Word::Me) => env.word_object(Word::Me),
            Self::Word(Word::Source) => env.word_object(Word::Source),
            _ => return self.call_number(env),
        };
        match owner {
            Some(owner) => env.property_number(owner, Property::Attribute(*attribute)),
            None => 0.0,
        }
    }

    #[inline(never)]
    fn call_number(&self, env: &impl Env) -> f64 {
        match self {
            Self::Word(word) => env.word_number(*word),
            Self::Of(owner, property) => match owner.object(env) {
                Some(object) => env.property_number(object, *property),
                None => 0.0,
            },
            Self::Not(inner) => f64::from(!inner.holds(env)),
            Self::If(parts) => parts[if parts[0].holds(env) { 1 } else { 2 }].number(env),
            Self::Math(math, arguments) => {
                math.apply(arguments.iter().map(|part| part.number(env)))
            }
            Self::Ask(Question::Chance, arguments) => env.chance(arguments[0].operand(env)).into(),
            _ => self.compute_value(env).number(),
        }
    }

    #[inline(never)]
    fn compute_value(&self, env: &impl Env) -> Value {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Nothing => Value::None,
            Self::Word(word) => env.word(*word),
            Self::Of(owner, property) => match owner.object(env) {
                Some(object) => env.property(object, *property),
                None => Value::None,
            },
            Self::If(parts) => parts[if parts[0].holds(env) { 1 } else { 2 }].value(env),
            Self::Geometry(function, arguments) => {
                function.apply(arguments, env).unwrap_or_default()
            }
            Self::Ask(question, arguments) => match &arguments[..] {
                [only] => env.ask(*question, &[only.value(env)]),
                [first, second] => env.ask(*question, &[first.value(env), second.value(env)]),
                parts => {
                    let values: SmallVec<[Value; 4]> =
                        parts.iter().map(|part| part.value(env)).collect();
                    env.ask(*question, &values)
                }
            },
            Self::Not(_) | Self::Binary(..) | Self::Math(..) => {
                Value::Number(self.compute_number(env))
            }
        }
    }

    /// The same expression, worked out now if its parts are all constants.
    pub fn folded(self) -> Self {
        let constants: Option<Vec<f64>> = self.children().iter().map(Self::constant).collect();
        match (self, constants.as_deref()) {
            (Self::Not(_), Some(&[inner])) => Self::Number(f64::from(inner == 0.0)),
            (Self::Binary(operator, _), Some(&[left, right])) => {
                Self::Number(operator.apply(left, right))
            }
            (Self::Math(math, _), Some(numbers)) => {
                Self::Number(math.apply(numbers.iter().copied()))
            }
            (Self::If(_), Some(&[condition, yes, no])) => {
                Self::Number(if condition != 0.0 { yes } else { no })
            }
            (expr, _) => expr,
        }
    }
}

impl Operator {
    #[inline(always)]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => libm::fmod(left, right),
            Self::Power => libm::pow(left, right),
            Self::Less => f64::from(left < right),
            Self::AtMost => f64::from(left <= right),
            Self::Greater => f64::from(left > right),
            Self::AtLeast => f64::from(left >= right),
            Self::Equal => f64::from(left == right),
            Self::And => f64::from(left != 0.0 && right != 0.0),
            Self::Or => f64::from(left != 0.0 || right != 0.0),
        }
    }
}

impl Math {
    fn apply(self, mut numbers: impl Iterator<Item = f64>) -> f64 {
        // Unlike `f64::min`, these pass NaN on to be reported, and pick between 0 and -0 the
        // same way on every platform.
        let min = |a: f64, b: f64| if b < a || b.is_nan() { b } else { a };
        let max = |a: f64, b: f64| if b > a || b.is_nan() { b } else { a };
        let mut next = || numbers.next().unwrap_or_default();
        let first = next();
        match self {
            Self::Min => numbers.fold(first, min),
            Self::Max => numbers.fold(first, max),
            Self::Abs => first.abs(),
            Self::Floor => libm::floor(first),
            Self::Ceil => libm::ceil(first),
            Self::Round => libm::round(first),
            Self::Sqrt => first.sqrt(),
            Self::Pow => libm::pow(first, next()),
            Self::Clamp => min(max(first, next()), next()),
            Self::Lerp => first + (next() - first) * next(),
            Self::Sin => libm::sin(first.to_radians()),
            Self::Cos => libm::cos(first.to_radians()),
        }
    }
}

impl Geometry {
    /// `None` when a point that it needs is `none`.
    fn apply(self, arguments: &[Expr], env: &impl Env) -> Option<Value> {
        let number = |index: usize| arguments[index].number(env) as f32;
        let point = |index: usize| arguments[index].point(env);
        let value = |index: usize| arguments[index].value(env);
        Some(match self {
            Self::Point => Value::Point(Vec3::new(number(0), number(1), number(2))),
            Self::Position => Value::Point(point(0)?),
            Self::First => arguments[0].object(env).into(),
            Self::Coordinate(axis) => f64::from(point(0)?[axis]).into(),
            Self::Add => Value::Point(point(0)? + point(1)?),
            Self::Scale => Value::Point(point(0)? * number(1)),
            Self::Length => f64::from(point(0)?.length()).into(),
            // What is nowhere is out of every range.
            Self::Distance => match (point(0), point(1)) {
                (Some(from), Some(to)) => f64::from(from.distance(to)).into(),
                _ => f64::INFINITY.into(),
            },
            Self::Direction => {
                let from = point(0)?;
                Value::Point((point(1)? - from).normalize_or_zero())
            }
            Self::Same => (value(0) == value(1)).into(),
            Self::IsSet => match value(0) {
                Value::Ability(_) => true.into(),
                other => (other.len() > 0).into(),
            },
            Self::Count => (value(0).len() as f64).into(),
            Self::Contains => value(0).contains(value(1).object()?).into(),
            Self::Dot => f64::from(point(0)?.dot(point(1)?)).into(),
            Self::Sum => lists::sum(&value(0), &arguments[1], env).into(),
            Self::ByLevel => lists::by_level(&arguments[0], &arguments[1..], env).into(),
        })
    }
}
