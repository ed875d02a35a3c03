//! Working an expression out.

use glam::Vec3;
use smallvec::SmallVec;

use super::tree::{Expr, Geometry, Math, Operator, Property, Question, Word};
use super::value::Value;
use crate::base::handles::ObjectId;

/// The world, as an expression sees it.
pub(crate) trait Env {
    fn word(&self, word: Word) -> Value;

    fn property(&self, object: ObjectId, property: Property) -> Value;

    fn position(&self, object: ObjectId) -> Option<Vec3>;

    fn ask(&self, question: Question, arguments: &[Value]) -> Value;
}

impl Expr {
    #[inline]
    pub fn number(&self, env: &impl Env) -> f64 {
        match self {
            Self::Number(number) => *number,
            _ => self.computed_number(env),
        }
    }

    #[inline]
    pub fn holds(&self, env: &impl Env) -> bool {
        self.number(env) != 0.0
    }

    pub fn point(&self, env: &impl Env) -> Option<Vec3> {
        match self.value(env) {
            Value::Point(point) => Some(point),
            value => {
                let first = value.get(0)?;
                first.point().or_else(|| env.position(first.actor()?))
            }
        }
    }

    fn computed_number(&self, env: &impl Env) -> f64 {
        match self {
            Self::Not(inner) => f64::from(!inner.holds(env)),
            Self::Binary(Operator::And, sides) => {
                f64::from(sides[0].holds(env) && sides[1].holds(env))
            }
            Self::Binary(Operator::Or, sides) => {
                f64::from(sides[0].holds(env) || sides[1].holds(env))
            }
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].number(env), sides[1].number(env))
            }
            Self::Math(math, arguments) => {
                math.apply(arguments.iter().map(|part| part.number(env)))
            }
            _ => self.value(env).number(),
        }
    }

    pub fn value(&self, env: &impl Env) -> Value {
        match self {
            Self::Number(number) => Value::Number(*number),
            Self::Nothing => Value::None,
            Self::Word(word) => env.word(*word),
            Self::Of(actor, property) => match actor.value(env).object() {
                Some(object) => env.property(object, *property),
                None => Value::None,
            },
            Self::If(parts) => parts[if parts[0].holds(env) { 1 } else { 2 }].value(env),
            Self::Geometry(function, arguments) => {
                function.apply(arguments, env).unwrap_or_default()
            }
            Self::Ask(question, arguments) => {
                let values: SmallVec<[Value; 4]> =
                    arguments.iter().map(|part| part.value(env)).collect();
                env.ask(*question, &values)
            }
            Self::Not(_) | Self::Binary(..) | Self::Math(..) => {
                Value::Number(self.computed_number(env))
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
    #[inline]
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
            Self::First => value(0).object().into(),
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
            Self::IsSet => (value(0).len() > 0).into(),
            Self::Count => (value(0).len() as f64).into(),
            Self::Contains => value(0).contains(value(1).object()?).into(),
        })
    }
}
