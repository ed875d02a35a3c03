//! How a value shows itself to a visitor, and the plain values that state is made of.

use glam::Vec3;
use smallvec::SmallVec;

use crate::base::events::EventKey;
use crate::base::fnv::Fnv;
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, Handle, ObjectId, RunHandle};
use crate::base::ids::{
    AbilityId, AttributeId, CooldownId, CurveId, EffectId, Id, InputId, KeyId, MontageId, TagId,
    TallyId, TeamId, TemplateId, TreeId,
};
use crate::base::shared::{Shared, ShortList};
use crate::base::time::Time;
use crate::content::{Defs, ProgramId};

/// A value with no parts.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Flag(bool),
    Whole(u64),
    Single(f32),
    Double(f64),
    /// A sum of hits, which alone may overflow and so be NaN.
    Total(f64),
    Time(Time),
    /// An id, and what gives its name.
    Definition(usize, fn(&Defs, usize) -> &str),
    Variant(u8, &'static str),
    None,
    /// Of a list.
    End,
}

impl Leaf {
    /// Equal numbers have equal bits here: platforms differ in the sign that `max` gives a zero, and in their NaNs.
    #[inline(always)]
    pub fn bits(self) -> u64 {
        match self {
            Self::Flag(flag) => flag.into(),
            Self::Whole(number) => number,
            Self::Single(number) => (number + 0.0).to_bits().into(),
            Self::Total(number) if number.is_nan() => u64::MAX,
            Self::Double(number) | Self::Total(number) => (number + 0.0).to_bits(),
            Self::Time(time) => time.as_flicks(),
            Self::Definition(index, _) => index as u64,
            Self::Variant(number, _) => number.into(),
            // These two are NaNs, and times just short of never, so no value is mistaken for one.
            Self::None => u64::MAX - 2,
            Self::End => u64::MAX - 3,
        }
    }

    pub fn is_absent(self) -> bool {
        matches!(self, Self::None | Self::End)
    }
}

/// A step from a value to one of its parts.
#[derive(Clone, Copy)]
pub(super) enum Part {
    /// Whose it is.
    Of(ObjectId),
    Field(&'static str),
    Item(usize),
    Attribute(AttributeId),
    Effect(EffectId),
    Ability(AbilityId),
    Steps(ProgramId),
}

pub(super) trait Visitor: Sized {
    /// Whether [`Self::field_unless_default`] may leave a field out.
    const SKIPS_DEFAULTS: bool = false;

    fn leaf(&mut self, leaf: Leaf);

    #[inline(always)]
    fn enter(&mut self, _: Part) {}

    #[inline(always)]
    fn leave(&mut self) {}

    fn point(&mut self, point: Vec3) {
        for (index, axis) in point.to_array().iter().enumerate() {
            self.part(Part::Item(index), axis);
        }
    }

    #[inline(always)]
    fn part(&mut self, part: Part, value: &(impl Visit + ?Sized)) {
        self.enter(part);
        value.visit(self);
        self.leave();
    }

    #[inline(always)]
    fn field(&mut self, name: &'static str, value: &(impl Visit + ?Sized)) {
        self.part(Part::Field(name), value);
    }

    /// At its default the field leaves no trace in a checksum. That is quicker, and lets a release
    /// add one without changing the checksums of fights that do not use it.
    #[inline(always)]
    fn field_unless_default<T: Visit + Default + PartialEq>(
        &mut self,
        name: &'static str,
        value: &T,
    ) {
        if !Self::SKIPS_DEFAULTS || *value != T::default() {
            let mut hash = Fnv::default();
            hash.bytes(name.as_bytes());
            self.leaf(Leaf::Whole(hash.finish()));
            self.field(name, value);
        }
    }

    /// One variant of an enum, with what it holds. Its number must never change.
    #[inline(always)]
    fn variant(&mut self, number: u8, name: &'static str, contents: impl Visit) {
        self.leaf(Leaf::Variant(number, name));
        contents.visit(self);
    }
}

pub(super) trait Visit {
    fn visit(&self, visitor: &mut impl Visitor);
}

macro_rules! leaves {
    ($($type:ty: |$value:ident| $leaf:expr,)*) => {$(
        impl Visit for $type {
            #[inline(always)]
            fn visit(&self, visitor: &mut impl Visitor) {
                let $value = *self;
                visitor.leaf($leaf);
            }
        }
    )*};
}

leaves! {
    Leaf: |leaf| leaf,
    bool: |flag| Leaf::Flag(flag),
    u8: |number| Leaf::Whole(number.into()),
    u16: |number| Leaf::Whole(number.into()),
    u32: |number| Leaf::Whole(number.into()),
    u64: |number| Leaf::Whole(number),
    f32: |number| Leaf::Single(number),
    f64: |number| Leaf::Double(number),
    Time: |time| Leaf::Time(time),
    EventKey: |key| Leaf::Whole(key.to_bits()),
    ProgramId: |program| Leaf::Whole(program.0.into()),
    ObjectId: |handle| Leaf::Whole(handle.bits()),
    EffectHandle: |handle| Leaf::Whole(handle.bits()),
    GrantHandle: |handle| Leaf::Whole(handle.bits()),
    RunHandle: |handle| Leaf::Whole(handle.bits()),
    CueHandle: |handle| Leaf::Whole(handle.bits()),
}

macro_rules! ids {
    ($($type:ty: $($table:ident).+,)*) => {
        leaves! {$(
            $type: |id| Leaf::Definition(id.index(), |defs, index| defs.$($table).+.name(Id::from_index(index))),
        )*}
    };
}

ids! {
    TagId: tags,
    AttributeId: attributes,
    InputId: inputs,
    TeamId: teams,
    KeyId: keys,
    TallyId: tallies,
    CooldownId: cooldowns,
    EffectId: effects,
    AbilityId: abilities,
    MontageId: montages,
    CurveId: curves,
    TemplateId: templates,
    TreeId: ai.trees,
}

impl Visit for Vec3 {
    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.point(*self);
    }
}

impl Visit for () {
    #[inline(always)]
    fn visit(&self, _: &mut impl Visitor) {}
}

impl<T: Visit + ?Sized> Visit for &T {
    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        (**self).visit(visitor);
    }
}

impl<A: Visit, B: Visit> Visit for (A, B) {
    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        self.0.visit(visitor);
        self.1.visit(visitor);
    }
}

/// What it holds must not itself begin with an option.
impl<T: Visit> Visit for Option<T> {
    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Some(value) => value.visit(visitor),
            None => visitor.leaf(Leaf::None),
        }
    }
}

impl<T: Visit> Visit for [T] {
    #[inline(always)]
    fn visit(&self, visitor: &mut impl Visitor) {
        for (index, item) in self.iter().enumerate() {
            visitor.part(Part::Item(index), item);
        }
        visitor.leaf(Leaf::End);
    }
}

macro_rules! lists {
    ($(impl[$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*> Visit for $type {
            #[inline(always)]
            fn visit(&self, visitor: &mut impl Visitor) {
                self[..].visit(visitor);
            }
        }
    )*};
}

lists! {
    impl[T: Visit] Vec<T>;
    impl[T: Visit] Shared<T>;
    impl[T: Visit] crate::state::AgeList<T>;
    impl[T: Visit, const N: usize] [T; N];
    impl[T: Visit, const N: usize] SmallVec<[T; N]>;
}

impl<T: Visit, const N: usize> Visit for ShortList<T, N> {
    #[inline]
    fn visit(&self, visitor: &mut impl Visitor) {
        self[..].visit(visitor);
    }
}

impl Visit for Box<crate::state::Run> {
    #[inline]
    fn visit(&self, visitor: &mut impl Visitor) {
        (**self).visit(visitor);
    }
}
