//! What a field may hold.

use super::{Family, Record};
use crate::base::scene::MAX_EXTENT;
use crate::content::expr::Type;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// `true` or `false`, and no expression.
    Flag,
    /// A number that is known at load. In content it may be an expression of constants.
    Plain(Bounds),
    /// As [`Self::Plain`], and whole.
    Whole(u32, u32),
    /// A number or an expression. The bounds are checked at load if it is constant.
    Number(Bounds),
    /// A number or an expression from 0 to 1.
    Probability,
    /// An expression of this type. A tag query may stand for a condition.
    Expression(Type),
    /// An expression of any type, or of the type of the variable or key that it is for.
    AnyExpression,
    /// Text in quotes that refers to something.
    Name(Names),
    /// Text in quotes that refers to nothing, such as the name of what is being defined.
    Text,
    /// `(..)`.
    Fields(&'static Record),
    /// `Name` or `Name(..)`.
    OneOf(&'static Family),
    /// As [`Self::OneOf`], for a family that is made at run time.
    Generated(fn() -> &'static Family),
    /// One of these words, in quotes.
    Word(&'static [&'static str]),
    /// `(a, b, ..)` by position. The last kind may be repeated.
    Tuple(&'static [Kind]),
    /// This, or `None` with a meaning of its own. In any other field `None` is as leaving it out.
    OrNone(&'static Kind),
    /// `[..]`, or one value alone.
    List(&'static Kind),
    /// `{key: value, ..}`.
    Map(&'static Kind, &'static Kind),
    /// The first of these that has the shape of what is written.
    Either(&'static [Kind]),
    /// A [`STEP`](super::STEP), or a list of steps and lists.
    Steps,
    /// A [`TREE_NODE`](super::TREE_NODE), or a list of nodes and lists.
    Branch,
    /// A tag, a [`TAG_QUERY`](super::TAG_QUERY), or a list of those.
    TagQuery,
    /// Any RON at all, such as a fragment's argument.
    Anything,
    /// Nothing: writing the field is a common slip. The text follows the record's name in the error.
    Refused(&'static str),
}

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Names {
    Tag,
    Attribute,
    Effect,
    Ability,
    Input,
    Team,
    Montage,
    /// An actor, a projectile or a zone.
    Template,
    Actor,
    Projectile,
    Zone,
    /// An entry of `templates`, which holds triggers, interceptors and modifiers.
    RuleTemplate,
    Tree,
    Key,
    Tally,
    Query,
    Curve,
    /// An ability with a cooldown of its own, or a group.
    Cooldown,
    Fragment,
    /// A section of a montage.
    Section,
    /// A notify or a window of a montage.
    Mark,
    /// A variable in scope.
    Variable,
    /// A parameter or a variable of the definition that the record names.
    Parameter,
    /// A tree's node.
    Node,
    /// A member of a scenario's cast.
    Member,
    /// A file or a folder.
    Path,
}

/// A range of numbers, with its ends unless it says otherwise.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub least: f64,
    pub most: f64,
    pub excludes_least: bool,
}

impl Bounds {
    pub const ANY: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY);
    pub const NOT_NEGATIVE: Self = Self::at_least(0.0);
    /// Times are rounded to the millisecond, so a shorter one would be no time at all.
    pub const INTERVAL: Self = Self::at_least(0.001);

    pub const fn between(least: f64, most: f64) -> Self {
        Self {
            least,
            most,
            excludes_least: false,
        }
    }

    pub const fn at_least(least: f64) -> Self {
        Self::between(least, f64::INFINITY)
    }
}

pub(crate) const fn plain(least: f64, most: f64) -> Kind {
    Kind::Plain(Bounds::between(least, most))
}

pub(crate) const FLAG: Kind = Kind::Flag;
pub(crate) const TEXT: Kind = Kind::Text;

pub(crate) const VERSION: Kind = Kind::Whole(1, u32::MAX);
pub(crate) const PLAIN_NUMBER: Kind = Kind::Plain(Bounds::ANY);
pub(crate) const PLAIN_SECONDS: Kind = plain(0.0, 1e9);
pub(crate) const CHANNEL: Kind = Kind::Whole(0, 31);
pub(crate) const PLAIN_DISTANCE: Kind = plain(0.0, MAX_EXTENT as f64);

pub(crate) const NUMBER: Kind = Kind::Number(Bounds::ANY);
/// A distance, a speed, a count or seconds.
pub(crate) const AMOUNT: Kind = Kind::Number(Bounds::NOT_NEGATIVE);
pub(crate) const DISTANCE: Kind = Kind::Number(Bounds::between(0.0, MAX_EXTENT as f64));
pub(crate) const ABOVE_ZERO: Kind = Kind::Number(Bounds {
    excludes_least: true,
    ..Bounds::NOT_NEGATIVE
});
pub(crate) const AT_LEAST_ONE: Kind = Kind::Number(Bounds::at_least(1.0));
/// Seconds that something lasts, or between two runs of it.
pub(crate) const INTERVAL: Kind = Kind::Number(Bounds::INTERVAL);
pub(crate) const HALF_ANGLE: Kind = Kind::Number(Bounds::between(0.0, 180.0));

pub(crate) const CONDITION: Kind = Kind::Expression(Type::Bool);
pub(crate) const ONE_ACTOR: Kind = Kind::Expression(Type::Actor);
pub(crate) const POINT: Kind = Kind::Expression(Type::Point);
pub(crate) const TARGETS: Kind = Kind::Expression(Type::Targets);

pub(crate) const TAG: Kind = Kind::Name(Names::Tag);
pub(crate) const TAGS: Kind = Kind::List(&TAG);
pub(crate) const EFFECTS: Kind = Kind::List(&Kind::Name(Names::Effect));
/// `{"name": first value, ..}`, which declares variables.
pub(crate) const VARIABLES: Kind = Kind::Map(&TEXT, &Kind::AnyExpression);
/// `{"name": value, ..}`, for the parameters and variables of an effect or a spawn.
pub(crate) const ARGUMENTS: Kind = Kind::Map(&Kind::Name(Names::Parameter), &Kind::AnyExpression);
/// Templates' names, or `(template, with)`.
pub(crate) const TEMPLATES: Kind = Kind::List(&Kind::Either(&[
    Kind::Name(Names::RuleTemplate),
    Kind::Fields(&super::TEMPLATE_USE),
]));
