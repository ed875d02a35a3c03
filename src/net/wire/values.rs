//! The bytes of numbers, points, ids, handles and lists.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use hecs::Entity;
use smallvec::SmallVec;

use super::{Decoded, Decoder, Encoder, Malformed, Name, Record, Wire, require};
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, Handle, ObjectId, RunHandle};
use crate::base::ids::*;
use crate::base::shared::{Shared, ShortList};
use crate::base::time::Time;
use crate::content::ProgramId;
use crate::state::AgeList;

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl Wire for $type {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.number(*self as u64);
            }

            #[inline]
            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                from.number()?.try_into().map_err(|_| Malformed)
            }
        }
    )*};
}

whole_numbers!(u16, u32, u64, usize);

impl Wire for u8 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes.push(*self);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(from.array::<1>()?[0])
    }
}

impl Wire for bool {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes.push((*self).into());
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let byte: u8 = from.get()?;
        require(byte <= 1)?;
        Ok(byte == 1)
    }
}

/// Puts the sign in the lowest bit, so that a small number of either sign is short.
fn fold_sign(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

fn unfold_sign(folded: u64) -> i64 {
    (folded >> 1) as i64 ^ -((folded & 1) as i64)
}

impl Wire for i64 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.number(fold_sign(*self));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.number().map(unfold_sign)
    }
}

/// What the first number of an `f64` says. From `WHOLE` up, it is the value too.
const INFINITE: u64 = 0;
const EIGHT_BYTES: u64 = 1;
const THREE_BYTES: u64 = 2;
const WHOLE: u64 = 3;

/// Every bit is kept, in the shortest form that can keep it.
impl Wire for f64 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        let is_exactly = |other: f64| other.to_bits() == self.to_bits();
        let whole = *self as i32;
        let single = *self as f32;
        if is_exactly(whole.into()) {
            out.number(WHOLE + fold_sign(whole.into()));
        } else if *self == f64::INFINITY {
            out.number(INFINITE);
        } else if let [0, high @ ..] = single.to_le_bytes()
            && is_exactly(single.into())
        {
            out.number(THREE_BYTES);
            out.bytes.extend_from_slice(&high);
        } else {
            out.number(EIGHT_BYTES);
            out.bytes.extend_from_slice(&self.to_le_bytes());
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(match from.number()? {
            INFINITE => f64::INFINITY,
            EIGHT_BYTES => f64::from_le_bytes(from.array()?),
            THREE_BYTES => {
                let [low, middle, high] = from.array()?;
                f32::from_le_bytes([0, low, middle, high]).into()
            }
            whole => unfold_sign(whole - WHOLE) as f64,
        })
    }
}

impl Wire for f32 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.bytes.extend_from_slice(&self.to_le_bytes());
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.array().map(f32::from_le_bytes)
    }
}

impl Wire for Vec2 {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.to_array());
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.get::<[f32; 2]>().map(Self::from)
    }
}

/// A bit for each axis that is not zero, and then those axes.
impl Wire for Vec3 {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        let mask_at = out.bytes.len();
        out.bytes.push(0);
        for (index, axis) in self.to_array().into_iter().enumerate() {
            if axis.to_bits() != 0 {
                out.bytes[mask_at] |= 1 << index;
                out.put(&axis);
            }
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let mask: u8 = from.get()?;
        let mut point = Vec3::ZERO;
        for index in (0..3).filter(|index| mask >> index & 1 != 0) {
            point[index] = from.get()?;
        }
        require(point.is_finite())?;
        Ok(point)
    }
}

/// One more than its flicks, so that "never" wraps round to the shortest number.
impl Wire for Time {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.number(self.as_flicks().wrapping_add(1));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Time::from_flicks(from.number()?.wrapping_sub(1)))
    }
}

impl Wire for Arc<str> {
    fn write(&self, out: &mut Encoder<'_>) {
        out.blob(self.as_bytes());
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(str::from_utf8(from.blob()?).map_err(|_| Malformed)?.into())
    }
}

macro_rules! ids {
    ($($type:ident in $($table:ident).+ $(, shown if $is_shown:expr)?;)*) => {$(
        impl Wire for $type {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.number(self.index() as u64);
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                let index: usize = from.get()?;
                require(index < from.defs.$($table).+.len())?;
                Ok(Id::from_index(index))
            }

            $(fn is_shown(&self, out: &Encoder<'_>) -> bool {
                $is_shown(*self, out)
            })?
        }
    )*};
}

ids! {
    TagId in tags, shown if |tag, out: &Encoder<'_>| Name::ACTOR.shows(tag, out.defs);
    AttributeId in attributes;
    EffectId in effects;
    AbilityId in abilities;
    InputId in inputs;
    TeamId in teams;
    MontageId in montages;
    TemplateId in templates;
    CooldownId in cooldowns;
    CurveId in curves;
    TallyId in tallies;
    TreeId in ai.trees;
}

impl Wire for ProgramId {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.0);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let index: u32 = from.get()?;
        require((index as usize) < from.defs.programs.len())?;
        Ok(Self(index))
    }
}

impl Wire for Name {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.number(match *self {
            Self::Unseen => 0,
            Self::Own(place) => 2 * u64::from(place) + 1,
            Self::StandIn(number) => 2 * u64::from(number) + 2,
        });
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let Some(written) = from.number()?.checked_sub(1) else {
            return Ok(Self::Unseen);
        };
        let number = u32::try_from(written / 2).map_err(|_| Malformed)?;
        Ok(match written % 2 {
            0 => Self::Own(number),
            _ => Self::StandIn(number),
        })
    }
}

impl Wire for ObjectId {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&out.names.of_object(*self));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let name = from.get()?;
        Ok(from.finder.object(name).unwrap_or(handle_to_nothing()))
    }

    fn is_shown(&self, out: &Encoder<'_>) -> bool {
        out.names.of_object(*self) != Name::Unseen
    }
}

impl Wire for Entity {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&out.names.of_entity(*self));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let name = from.get()?;
        Ok(from.finder.entity(name).unwrap_or(Entity::DANGLING))
    }

    fn is_shown(&self, out: &Encoder<'_>) -> bool {
        out.names.of_entity(*self) != Name::Unseen
    }
}

/// On a client, nothing has the serial number 1.
fn handle_to_nothing<H: Handle>() -> H {
    H::new(0, 1)
}

/// The handle that a client gives the record at this place in its own set.
pub(in crate::net) fn handle_at<H: Handle>(place: usize) -> H {
    H::new(place, place as u64 + 2)
}

macro_rules! handles {
    ($($type:ident: $record:ident,)*) => {$(
        impl Wire for $type {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                let place = out.names.place_of(Record::$record, self.bits());
                out.put(&place.map_or(0, |place| place + 1));
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                let place = from.get::<u16>()?.checked_sub(1);
                Ok(place.map_or(handle_to_nothing(), |place| handle_at(place.into())))
            }

            fn is_shown(&self, out: &Encoder<'_>) -> bool {
                out.names.place_of(Record::$record, self.bits()).is_some()
            }
        }
    )*};
}

handles! {
    EffectHandle: Effect,
    GrantHandle: Grant,
    RunHandle: Run,
    CueHandle: Cue,
}

impl<T: Wire> Wire for Option<T> {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.is_some());
        if let Some(value) = self {
            out.put(value);
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.get::<bool>()?.then(|| from.get()).transpose()
    }
}

impl<T: Wire> Wire for Box<T> {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&**self);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.get().map(Box::new)
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.0);
        out.put(&self.1);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok((from.get()?, from.get()?))
    }

    fn is_shown(&self, out: &Encoder<'_>) -> bool {
        self.0.is_shown(out) && self.1.is_shown(out)
    }
}

impl<T: Wire + Copy + Default, const N: usize> Wire for [T; N] {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        self.iter().for_each(|item| out.put(item));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = from.get()?;
        }
        Ok(items)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        impl<$($generics)*> Wire for $type {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.list::<T>(self);
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                from.list::<T, _>()
            }
        }
    )*};
}

lists! {
    [T: Wire] Vec<T>,
    [T: Wire] Shared<T>,
    [T: Wire + Copy] AgeList<T>,
    [T: Wire, const N: usize] SmallVec<[T; N]>,
    [T: Wire + Copy, const N: usize] ShortList<T, N>,
}
