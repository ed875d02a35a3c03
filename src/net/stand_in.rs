//! What a client is told of somebody else, and its bytes.
//!
//! It comes in parts. Each is sent whole when it has changed, and again if it is lost.

use bitflags::bitflags;
use glam::Vec3;
use smallvec::SmallVec;

use super::input::{round_point, unround_point};
use super::wire::{Decoded, Decoder, Encoder, Malformed, Name, Wire, require, rounded};
use crate::api::View;
use crate::base::events::DespawnReason;
use crate::base::handles::{CueHandle, ObjectId};
use crate::base::ids::{
    AbilityId, AttributeId, EffectId, Id, MontageId, TagId, TeamId, TemplateId,
};
use crate::base::scene::{Pose, Up, is_sane};
use crate::base::time::Time;
use crate::content::SeenBy;
use crate::content::expr::Value;
use crate::sim;
use crate::state::{Activation, Life, Object, Status};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub(super) struct Parts: u8 {
        const INTRODUCTION = 1;
        const PLACE = 1 << 1;
        const NUMBERS = 1 << 2;
        const LOOKS = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Introduction {
    pub template: TemplateId,
    /// Where an actor comes among those in sight, by age.
    pub age_rank: u32,
    pub owner: Name,
}

impl Wire for Introduction {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&(self.template, self.owner));
        out.put(&self.age_rank);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            template: from.get()?,
            owner: from.get()?,
            age_rank: from.get()?,
        })
    }
}

/// It is no longer in sight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Departure {
    pub number: u32,
    pub reason: DespawnReason,
}

impl Wire for Departure {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&(self.number, self.reason));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            number: from.get()?,
            reason: from.get()?,
        })
    }
}

/// Where it is, and how a client should carry that on until it hears again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// The scene has no place for it.
    Nowhere,
    Moving(Pose),
    /// It has only just stopped, and may well go on.
    Stopped(Pose),
    /// It is not rounded, so that what a player does to one who stands still is predicted exactly.
    Resting(Pose),
    /// A projectile, with its velocity.
    Flying(Vec3, Vec3),
}

/// A facing goes as one byte.
const DEGREES_PER_UNIT: f32 = 360.0 / 256.0;

impl Place {
    pub fn write(self, precision: f32, up: Up, out: &mut Encoder<'_>) {
        let mut write_rounded = |kind: u8, pose: Pose| {
            let facing = (up.angle(pose.facing) / DEGREES_PER_UNIT).round() as i32;
            out.put(&(kind, round_point(pose.position, precision)));
            out.put(&(facing as u8));
        };
        match self {
            Self::Moving(pose) => write_rounded(1, pose),
            Self::Stopped(pose) => write_rounded(2, pose),
            Self::Nowhere => out.put(&0u8),
            Self::Resting(pose) => out.put(&(3u8, pose)),
            Self::Flying(position, velocity) => {
                out.put(&(4u8, round_point(position, precision)));
                out.put(&round_point(velocity, precision));
            }
        }
    }

    pub fn read(precision: f32, up: Up, from: &mut Decoder<'_>) -> Decoded<Self> {
        let point = |from: &mut Decoder<'_>| {
            // Rounding may carry a point at the very edge a little beyond it.
            let edge = Vec3::splat(crate::base::scene::MAX_EXTENT);
            Ok(unround_point(from.get()?, precision).clamp(-edge, edge))
        };
        let pose = |from: &mut Decoder<'_>| {
            let position = point(from)?;
            let degrees = f32::from(from.get::<u8>()?) * DEGREES_PER_UNIT;
            Ok(Pose::new(position, up.direction(degrees)))
        };
        Ok(match from.get::<u8>()? {
            0 => Self::Nowhere,
            1 => Self::Moving(pose(from)?),
            2 => Self::Stopped(pose(from)?),
            3 => {
                let pose: Pose = from.get()?;
                require(pose.is_sane())?;
                Self::Resting(pose)
            }
            4 => Self::Flying(point(from)?, point(from)?),
            _ => return Err(Malformed),
        })
    }
}

/// Each attribute that is told and is not at its usual, with its value and its maximum.
pub(super) type Numbers = SmallVec<[(AttributeId, [f64; 2]); 2]>;

/// With the other parts at their longest, an entry still fits in a datagram.
const MOST_BYTES_OF_NUMBERS: usize = 160;

/// `told` are the attributes that the audience may see.
pub(super) fn write_numbers(
    reader: sim::Reader<'_>,
    actor: ObjectId,
    told: &[AttributeId],
    out: &mut Encoder<'_>,
) {
    let attributes = &reader.state.attributes;
    let start = out.bytes.len();
    for &attribute in told {
        if out.bytes.len() - start > MOST_BYTES_OF_NUMBERS {
            break;
        }
        let cell = attributes.get(actor, attribute);
        let usual = attributes.usual()[attribute.index()];
        if (cell.current, cell.max) != (usual.current, usual.max) {
            out.item(&(attribute, [rounded(cell.current), rounded(cell.max)]));
        }
    }
    out.end_items();
}

pub(super) fn read_numbers(from: &mut Decoder<'_>) -> Decoded<Numbers> {
    let mut numbers = Numbers::new();
    while from.has_next()? {
        let (attribute, [value, max]): (_, [f64; 2]) = from.get()?;
        require(value.is_finite() && !max.is_nan())?;
        numbers.push((attribute, [value, max]));
    }
    Ok(numbers)
}

/// All the rest that can be seen of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Looks {
    pub is_dead: bool,
    pub team: Option<TeamId>,
    pub tags: SmallVec<[TagId; 4]>,
    pub montage: Option<SeenMontage>,
    /// Each with its position, if it has one of its own.
    pub cues: SmallVec<[(TagId, Option<Vec3>); 2]>,
    pub effects: SmallVec<[SeenEffect; 2]>,
    /// What the size of a projectile or a zone rests on: its level, and variables by slot.
    pub level: Option<f64>,
    pub variables: SmallVec<[(u16, f64); 2]>,
    pub components: SmallVec<[u8; 32]>,
    /// Oldest first.
    pub running: SmallVec<[SeenActivation; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SeenActivation {
    pub ability: AbilityId,
    pub started: Time,
    pub is_committed: bool,
    /// When its cast bar was empty, and when it will be full. Unlike its progress, they stay the same as it fills.
    pub bar: Option<[Time; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SeenMontage {
    pub montage: MontageId,
    pub section: u16,
    pub rate: f64,
    /// In milliseconds: when the section would have begun at this rate or, at a rate of 0, how far
    /// into it the montage stands. Unlike a position, it stays the same as the montage plays.
    pub start: i64,
    pub open_windows: SmallVec<[u16; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SeenEffect {
    pub effect: EffectId,
    pub stacks: u32,
    pub duration: Time,
    pub ends: Time,
}

impl Looks {
    /// Without the game's components, and without what sizes it.
    pub fn of(
        reader: sim::Reader<'_>,
        object: &Object,
        audience: SeenBy,
        cues: impl Iterator<Item = CueHandle>,
    ) -> Self {
        let sim::Reader { state, defs, .. } = reader;
        let is_told = |tag: TagId| defs.tags[tag].seen_by.includes(audience);
        let tags = object.tags.iter().map(|(tag, _)| tag);
        let cues = cues.map(|cue| (state.cues[cue].tag, state.cues[cue].position));
        let effects = object.effects.iter().map(|&effect| &state.effects[effect]);
        let effects = effects.filter(|effect| {
            effect.status == Status::Active && defs.effects[effect.def].seen_by.includes(audience)
        });
        let playing = object
            .montage
            .and_then(|run| state.runs[run].montage.as_ref());
        Self {
            is_dead: object.life == Life::Dead,
            team: object.team,
            tags: tags.filter(|&tag| is_told(tag)).collect(),
            montage: playing.map(|playing| {
                let seconds = match playing.rate > 0.0 {
                    true => playing.since.as_secs() - playing.position.as_secs() / playing.rate,
                    false => playing.position.as_secs(),
                };
                SeenMontage {
                    montage: playing.montage,
                    section: playing.section,
                    rate: rounded(playing.rate),
                    start: (seconds * 1000.0).round() as i64,
                    open_windows: playing.open_windows.clone(),
                }
            }),
            cues: cues.filter(|&(tag, _)| is_told(tag)).collect(),
            effects: effects
                .map(|effect| SeenEffect {
                    effect: effect.def,
                    stacks: effect.stacks,
                    duration: effect.duration,
                    ends: state.unscaled_end(effect),
                })
                .collect(),
            ..Self::default()
        }
    }

    /// Leaves out enough that it fits in [`STAND_IN_BYTES`](super::limits::STAND_IN_BYTES).
    pub fn shorten(&mut self) {
        self.effects.clear();
        self.components.clear();
        self.running.clear();
        self.tags.truncate(64);
        self.cues.truncate(16);
        self.variables.truncate(8);
        if let Some(montage) = &mut self.montage {
            montage.open_windows.truncate(16);
        }
    }

    /// Adds the running abilities that are `seen_by` the audience.
    pub fn add_running(&mut self, reader: sim::Reader<'_>, object: &Object, audience: SeenBy) {
        let sim::Reader { state, defs, .. } = reader;
        for &handle in &object.runs {
            let run = &state.runs[handle];
            let is_told = |it: &Activation| defs.abilities[it.ability].seen_by.includes(audience);
            let Some(activation) = run.activation.filter(is_told) else {
                continue;
            };
            let bar = View::new(defs, state, reader.world, reader.scene).cast_bar_of(handle);
            self.running.push(SeenActivation {
                ability: activation.ability,
                started: run.started,
                is_committed: activation.is_committed,
                bar: bar.map(|bar| [state.now - bar.elapsed, state.now + bar.left]),
            });
        }
    }

    /// Adds what the size of a projectile or a zone is worked out from, and no other variable.
    pub fn add_size(&mut self, reader: sim::Reader<'_>, object: &Object) {
        let template = &reader.defs.templates[object.template];
        template.for_each_input_to_size(&mut |slot| match slot {
            None => self.level = Some(object.level),
            Some(slot) => {
                if let Some(&Value::Number(number)) = object.variables.get(usize::from(slot)) {
                    self.variables.push((slot, number));
                }
            }
        });
    }
}

/// The first byte says which of the fields follow.
macro_rules! optional_fields {
    ($($bit:literal $field:ident,)*) => {
        impl Wire for Looks {
            fn write(&self, out: &mut Encoder<'_>) {
                let Self { $($field,)* } = self;
                let usual = Self::default();
                let present = 0u16 $(| u16::from(*$field != usual.$field) << $bit)*;
                out.put(&present);
                $(if present >> $bit & 1 != 0 {
                    out.put($field);
                })*
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                let present: u16 = from.get()?;
                let mut looks = Self::default();
                $(if present >> $bit & 1 != 0 {
                    looks.$field = from.get()?;
                })*
                let sizes = looks.variables.iter().map(|&(_, number)| number);
                require(sizes.chain(looks.level).all(f64::is_finite))?;
                require(looks.cues.iter().all(|(_, position)| position.is_none_or(is_sane)))?;
                Ok(looks)
            }
        }
    };
}

optional_fields! {
    0 is_dead,
    1 team,
    2 tags,
    3 montage,
    4 cues,
    5 effects,
    6 components,
    7 level,
    8 variables,
    9 running,
}

impl Wire for SeenMontage {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&(self.montage, self.section));
        out.put(&(self.rate, self.start));
        out.put(&self.open_windows);
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let seen = Self {
            montage: from.get()?,
            section: from.get()?,
            rate: from.get()?,
            start: from.get()?,
            open_windows: from.get()?,
        };
        let sections = from.defs.montages[seen.montage].sections.len();
        require(usize::from(seen.section) < sections && seen.rate.is_finite() && seen.rate >= 0.0)?;
        Ok(seen)
    }
}

impl Wire for SeenActivation {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&(self.ability, self.started));
        out.put(&(self.is_committed, self.bar));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            ability: from.get()?,
            started: from.get()?,
            is_committed: from.get()?,
            bar: from.get()?,
        })
    }
}

impl Wire for SeenEffect {
    fn write(&self, out: &mut Encoder<'_>) {
        out.put(&(self.effect, self.stacks));
        out.put(&(self.duration, self.ends));
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self {
            effect: from.get()?,
            stacks: from.get()?,
            duration: from.get()?,
            ends: from.get()?,
        })
    }
}
