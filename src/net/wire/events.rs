//! The bytes of an event. `net::audience` decides who is sent which.

use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use super::state::write_tags_of;
use super::{Decoded, Decoder, Encoder, Malformed, Name, Wire};
use crate::base::events::*;
use crate::base::handles::{CueHandle, EffectHandle, RunHandle};
use crate::base::ids::*;
use crate::base::shared::Shared;
use crate::base::target_data::TargetData;
use crate::content::SeenBy;

macro_rules! event_bytes {
    ($(
        $(#[doc = $doc:literal])+
        #[log = $name:literal, key = ($family:ident, $variant:expr, $subject:expr)]
        $event:ident
        $({ $($(#[$how:meta])? $field:ident: $of:ty $(=> $logged_as:ident)?),* $(,)? })?
        $(($whole:ident: $whole_of:ty))?,
    )*) => {
        /// Numbers the events in the order of their list.
        enum Number { $($event,)* }

        impl Wire for EventKind {
            fn write(&self, out: &mut Encoder<'_>) {
                match self {$(
                    Self::$event $({ $($field),* })? $(($whole))? => {
                        out.bytes.push(Number::$event as u8);
                        $($(out.put($field);)*)?
                        $(out.put($whole);)?
                    }
                )*}
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                let number: u8 = from.get()?;
                $(if number == Number::$event as u8 {
                    return Ok(Self::$event
                        $({ $($field: from.get::<$of>()?),* })?
                        $((from.get::<$whole_of>()?))?);
                })*
                Err(Malformed)
            }
        }
    };
}

with_events!(event_bytes);

fn write_by_serde(value: &impl Serialize, out: &mut Encoder<'_>) {
    postcard::to_io(value, &mut *out.bytes).expect("a reason always serialises");
}

fn read_by_serde<T: DeserializeOwned>(from: &mut Decoder<'_>) -> Decoded<T> {
    let (value, rest) = postcard::take_from_bytes(from.rest()).map_err(|_| Malformed)?;
    from.take(from.rest().len() - rest.len())?;
    Ok(value)
}

/// For types that name no entity and no handle.
macro_rules! by_serde {
    ($($type:ty),*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Encoder<'_>) {
                write_by_serde(self, out);
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                read_by_serde(from)
            }
        }
    )*};
}

by_serde!(
    Refusal,
    EndReason,
    EffectRefusal,
    RemovalReason,
    DespawnReason,
    MoveFailure,
    CuePhase,
    HitKind,
    Stage,
    Fault
);

impl Wire for TargetData {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&self.0);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        from.get().map(Self)
    }
}

/// Somebody who is out of sight is written as nobody.
fn write_if_seen(entity: Option<Entity>, out: &mut Encoder<'_>) {
    let seen = entity.filter(|entity| entity.is_shown(out));
    out.put(&seen);
}

impl Wire for GameplayEvent {
    fn write(&self, out: &mut Encoder<'_>) {
        let Self {
            tag,
            instigator,
            target,
            magnitude,
            targets,
            instigator_tags,
            target_tags,
        } = self;
        out.put(&(*tag, *magnitude));
        out.put(targets);
        for (entity, tags) in [(*instigator, instigator_tags), (*target, target_tags)] {
            write_if_seen(entity, out);
            write_tags_of(entity.map(|entity| out.names.of_entity(entity)), tags, out);
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            tag: from.get()?,
            magnitude: from.get()?,
            targets: from.get()?,
            instigator: from.get()?,
            instigator_tags: from.get()?,
            target: from.get()?,
            target_tags: from.get()?,
        })
    }
}

/// What was to blame is told only if its actor is in sight, or it had none.
impl Wire for Interruption {
    fn write(&self, out: &mut Encoder<'_>) {
        let Self {
            actor,
            ability,
            effect,
            tag,
        } = *self;
        let is_told = |&effect: &EffectId| out.defs.effects[effect].seen_by != SeenBy::Server;
        let effect = effect.filter(is_told);
        let ability = ability.filter(|_| actor.is_none_or(|actor| actor.is_shown(out)));
        let tag = tag.filter(|tag| tag.is_shown(out));
        write_if_seen(actor, out);
        out.put(&(ability, (effect, tag)));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            actor: from.get()?,
            ability: from.get()?,
            effect: from.get()?,
            tag: from.get()?,
        })
    }
}

impl Wire for Adjustment {
    fn write(&self, out: &mut Encoder<'_>) {
        let Self {
            stage,
            effect,
            before,
            after,
        } = *self;
        out.put(&(stage, effect));
        out.put(&(before, after));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            stage: from.get()?,
            effect: from.get()?,
            before: from.get()?,
            after: from.get()?,
        })
    }

    /// What amplifies a hit is mostly the attacker's, and so not the victim's to know.
    fn is_shown(&self, out: &Encoder<'_>) -> bool {
        self.stage != Stage::Amplify && out.defs.effects[self.effect].seen_by != SeenBy::Server
    }
}

/// A part goes as what it came to, without how.
impl Wire for HitPart {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&rounded(self.amount));
        write_tags_of(None, &self.tags, out);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let amount = from.get()?;
        Ok(Self {
            raw: amount,
            amount,
            tags: from.get()?,
            adjustments: Shared::default(),
        })
    }
}

/// To 16 significant bits, which is what others are told of a number.
pub(in crate::net) fn rounded(number: f64) -> f64 {
    let bits = (number.clamp(f32::MIN.into(), f32::MAX.into()) as f32).to_bits();
    let nearest = f32::from_bits(bits.saturating_add(0x80) & !0xFF);
    match nearest.is_finite() && number.is_finite() {
        true => nearest.into(),
        false => number,
    }
}

/// Only the victim is told how a hit was worked out, and only from where it reached the victim.
impl Wire for HitReport {
    fn write(&self, out: &mut Encoder<'_>) {
        let Self {
            kind,
            attribute,
            attacker,
            ability,
            effect,
            dealt,
            overkill,
            cancelled,
            ref tags,
            raw: _,
            adjustments: _,
        } = *self;
        let is_victim = out.names.subject() == Name::ACTOR;
        let attacker_name = attacker.map(|attacker| out.names.of_entity(attacker));
        let is_involved = is_victim || attacker_name == Some(Name::ACTOR);
        let effect = effect.filter(|&effect| match out.defs.effects[effect].seen_by {
            SeenBy::All => true,
            SeenBy::Server => false,
            SeenBy::Owner | SeenBy::Team => is_involved,
        });
        out.put(&(kind, attribute));
        write_if_seen(attacker, out);
        out.put(&ability.filter(|_| attacker_name != Some(Name::Unseen)));
        out.put(&(effect, cancelled));
        write_tags_of(None, tags, out);
        out.list(self.parts());
        out.put(&is_victim);
        if is_victim {
            out.put(&[dealt, overkill, self.after(Stage::Amplify)]);
            out.list(self.adjustments());
        } else {
            out.put(&[rounded(dealt), rounded(overkill)]);
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let (kind, attribute) = from.get()?;
        let (attacker, ability) = from.get()?;
        let (effect, cancelled) = from.get()?;
        let tags = from.get()?;
        let parts: Shared<HitPart> = from.get()?;
        let is_victim: bool = from.get()?;
        let [dealt, overkill]: [f64; 2] = from.get()?;
        let (raw, adjustments): (f64, SmallVec<[Adjustment; 2]>) = match is_victim {
            true => from.get()?,
            false => (dealt + overkill, SmallVec::new()),
        };
        let adjustments = match (&adjustments[..], parts.is_empty()) {
            ([], true) => Adjustments::None,
            (&[only], true) => Adjustments::One(only),
            (_, true) => Adjustments::Several(adjustments.into_iter().collect()),
            (_, false) => Adjustments::InParts(adjustments.into_iter().collect(), parts),
        };
        Ok(Self {
            kind,
            attribute,
            attacker,
            ability,
            effect,
            raw,
            dealt,
            overkill,
            cancelled,
            tags,
            adjustments,
        })
    }
}
