//! A checked expression.

use bitflags::bitflags;

use crate::base::ids::{
    AbilityId, AttributeId, CurveId, EffectId, InputId, KeyId, TagId, TallyId, TemplateId,
};

/// It has a tag of its own, as other enums on the hot paths do. Hidden in a field's spare values, a
/// tag would cost several instructions at every match.
#[derive(Clone, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Expr {
    Number(f64),
    /// `none` and `empty`.
    Nothing,
    Word(Word),
    /// Something about an actor. It is 0, false or none when there is no such actor.
    Of(Box<Expr>, Property),
    Not(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Math(Math, Box<[Expr]>),
    Geometry(Geometry, Box<[Expr]>),
    Ask(Question, Box<[Expr]>),
}

/// A value that depends on where the expression stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Word {
    Me,
    Source,
    Target,
    Targets,
    /// What a query is testing.
    Item,
    Level,
    Stacks,
    Remaining,
    Elapsed,
    Held,
    Time,
    /// A variable of the run.
    Local(u16),
    /// A variable of the effect, grant or spawn.
    Owned(u16),
    Event(Field),
    Result(Field),
    Tagged(TagId),
    AbilityTagged(TagId),
    InstigatorHad(TagId),
    TargetHad(TagId),
}

/// A field of an event, or of the last hit's result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field {
    Instigator,
    Target,
    Causer,
    Magnitude,
    Change,
    Targets,
    Ability,
    By,
    Raw,
    Mitigated,
    Absorbed,
    Dealt,
    Overkill,
    Landed,
    Killed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub(crate) enum Property {
    Attribute(AttributeId),
    Base(AttributeId),
    Maximum(AttributeId),
    Key(KeyId),
    Has(TagId),
    HasExact(TagId),
    TagCount(TagId),
    Stacks(EffectId),
    /// Counting only what the expression's `source` applied.
    OwnStacks(EffectId),
    Remaining(EffectId),
    /// How many effects have the tag, or grant it.
    EffectCount(TagId),
    Cooldown(AbilityId),
    Charges(AbilityId),
    Granted(AbilityId),
    Running(AbilityId),
    CanActivate(AbilityId),
    AbilityLevel(AbilityId),
    /// Its oldest ability that has the tag.
    AbilityWith(TagId),
    /// Its newest running ability that has the tag.
    RunningWith(TagId),
    Pressed(InputId),
    Is(TemplateId),
    Spawned(TemplateId),
    Tallied(TallyId),
    TopTallied(TallyId),
    Carrier,
    Charmer,
    HomingOn,
    /// The seconds that are left of it.
    Lifetime,
    Level,
    Owner,
    Facing,
    Aim,
    Home,
    HomeFacing,
    Radius,
    Velocity,
    Moving,
    Airborne,
    PlayingMontage,
    Alive,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    And,
    Or,
}

/// A function from numbers to a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Math {
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Pow,
    Clamp,
    Lerp,
    Sin,
    Cos,
}

/// A function of points and lists that needs no more of the world than positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Geometry {
    Point,
    Position,
    First,
    Coordinate(usize),
    Add,
    Scale,
    Length,
    Distance,
    Direction,
    Same,
    IsSet,
    Count,
    Contains,
    Dot,
    /// A list, then what to add up for each `item` of it.
    Sum,
    /// The level, then a value for each level from 1. It is not a [`Math`], since those work out
    /// every argument.
    ByLevel,
}

/// A function that the world answers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    Chance,
    Random,
    SharedRandom,
    Curve(CurveId),
    Rotate,
    Heading,
    Angle,
    Gap,
    Hostile,
    Friendly,
    Neutral,
    Clear,
    NearestReachable,
    Sees,
    CanTarget,
    Tally(TallyId),
    /// One of an ability's named values, by its place among them, as `source` has it.
    Value(AbilityId, u8),
    /// A named value of whichever ability is behind the effect or the spawn.
    CarriedValue(ValueName),
    /// The same, at the level at which `source` has that ability now.
    LiveValue(ValueName),
    /// The seconds of one of an ability's cooldowns, after the modifiers that `source` has.
    ModifiedCooldown(AbilityId),
    /// This ability, as a value.
    Ability(AbilityId),
    /// Whether an ability has the tag.
    AbilityHas(TagId),
    /// Something of an actor's ability, where an expression says which ability.
    OfAbility(AbilityFact),
    /// A function that the game registered.
    Custom(u16),
}

/// What can be asked about an ability as one actor has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AbilityFact {
    Cooldown,
    Charges,
    Granted,
    Running,
    CanActivate,
    Level,
}

impl AbilityFact {
    pub fn of(self, ability: AbilityId) -> Property {
        match self {
            Self::Cooldown => Property::Cooldown(ability),
            Self::Charges => Property::Charges(ability),
            Self::Granted => Property::Granted(ability),
            Self::Running => Property::Running(ability),
            Self::CanActivate => Property::CanActivate(ability),
            Self::Level => Property::AbilityLevel(ability),
        }
    }
}

/// The name of a value, which any number of abilities may declare. It is never stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueName(pub u16);

/// The kinds of definition that an expression can name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NameKind {
    Tag,
    Attribute,
    Effect,
    Ability,
    Input,
    Template,
    Key,
    Curve,
    Tally,
}

bitflags! {
    /// What an expression reads, and so what must exist where it stands.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct Uses: u16 {
        const ME = 1;
        const SOURCE = 1 << 1;
        const TARGET = 1 << 2;
        const EVENT = 1 << 3;
        const RESULT = 1 << 4;
        const STACKS = 1 << 5;
        /// `elapsed` and `remaining`.
        const AGE = 1 << 6;
        const HELD = 1 << 7;
        const ITEM = 1 << 8;
        const RANDOM = 1 << 9;
        /// Anything beyond attributes, curves and level.
        const WORLD = 1 << 10;
        /// `can_activate`, which the gate's own conditions must not ask.
        const GATE = 1 << 11;
        const VARIABLES = 1 << 12;
    }
}

impl Expr {
    pub const ME: Self = Self::Word(Word::Me);

    pub fn of(self, property: Property) -> Self {
        Self::Of(Box::new(self), property)
    }

    pub fn ability(ability: AbilityId) -> Self {
        Self::Ask(Question::Ability(ability), [].into())
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new([left, right]))
    }

    #[inline]
    pub fn constant(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Whether that word stands anywhere in it.
    pub fn names(&self, word: Word) -> bool {
        matches!(self, Self::Word(own) if *own == word)
            || self.children().iter().any(|child| child.names(word))
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Number(_) | Self::Nothing | Self::Word(_) => &[],
            Self::Of(child, _) | Self::Not(child) => std::slice::from_ref(child),
            Self::Binary(_, children) => &children[..],
            Self::If(children) => &children[..],
            Self::Math(_, children) | Self::Geometry(_, children) | Self::Ask(_, children) => {
                children
            }
        }
    }

    /// Visits this expression and everything in it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::empty();
        self.walk(&mut |part| uses |= part.own_uses());
        uses
    }

    /// Whether working it out may draw random numbers, so that skipping it would change a fight.
    pub fn may_use_randomness(&self) -> bool {
        // A registered function may, and so may an ability's own condition.
        matches!(self, Self::Ask(Question::Custom(_), _))
            || self.own_uses().intersects(Uses::RANDOM | Uses::GATE)
            || self.children().iter().any(Self::may_use_randomness)
    }

    /// True only if all that it reads tells its watchers when it changes, as a position does not.
    pub fn announces_changes(&self) -> bool {
        use {Geometry as G, Property as P};
        let announces = match self {
            Self::Number(_) | Self::Nothing | Self::Word(Word::Me) => true,
            Self::Not(_) | Self::Binary(..) | Self::If(_) | Self::Math(..) => true,
            Self::Of(_, P::Attribute(_) | P::Key(_) | P::Has(_) | P::HasExact(_)) => true,
            Self::Of(_, P::Stacks(_) | P::Running(_) | P::PlayingMontage | P::Alive) => true,
            Self::Geometry(function, _) => {
                matches!(function, G::IsSet | G::Same | G::Count | G::First)
            }
            _ => false,
        };
        announces && self.children().iter().all(Self::announces_changes)
    }

    /// What it reads, leaving out its children.
    pub(super) fn own_uses(&self) -> Uses {
        match self {
            Self::Word(word) => match word {
                Word::Me => Uses::ME,
                Word::Source => Uses::SOURCE,
                Word::Target | Word::Targets => Uses::TARGET,
                Word::Item => Uses::ITEM,
                Word::Level => Uses::empty(),
                Word::Stacks => Uses::STACKS,
                Word::Remaining | Word::Elapsed => Uses::AGE,
                Word::Held => Uses::HELD,
                Word::Time => Uses::WORLD,
                Word::Local(_) | Word::Owned(_) => Uses::VARIABLES,
                Word::Result(_) => Uses::RESULT,
                Word::Event(_)
                | Word::Tagged(_)
                | Word::AbilityTagged(_)
                | Word::InstigatorHad(_)
                | Word::TargetHad(_) => Uses::EVENT,
            },
            Self::Of(_, Property::Attribute(_) | Property::Base(_) | Property::Maximum(_))
            | Self::Of(_, Property::Level)
            | Self::Geometry(Geometry::ByLevel, _)
            | Self::Ask(Question::Curve(_), _) => Uses::empty(),
            Self::Of(_, Property::CanActivate(_))
            | Self::Ask(Question::OfAbility(AbilityFact::CanActivate), _) => Uses::GATE,
            Self::Ask(Question::Chance | Question::Random | Question::SharedRandom, _) => {
                Uses::RANDOM
            }
            Self::Of(..) | Self::Geometry(..) | Self::Ask(..) => Uses::WORLD,
            _ => Uses::empty(),
        }
    }
}
