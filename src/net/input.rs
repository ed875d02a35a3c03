//! A player's controls for one step, rounded as they are sent.
//!
//! A client predicts with the rounded input, so that it does exactly what the server will.

use glam::Vec3;
use hecs::{Entity, World};

use super::packet::read_count;
use super::wire::{Decoded, Decoder, Encoder, Malformed, Name, require};
use crate::api::{Aim, Buttons, Combat, InputState};
use crate::base::scene::{Scene, is_sane};

/// How many of its latest inputs a client repeats in each datagram.
pub(super) const MOST_REPEATED: usize = 16;
/// A full push of the stick.
const STEER_UNITS: f32 = 127.0;
/// How many parts of the settings' precision an aim is given in.
const AIM_UNITS: f32 = 16.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Input {
    pub buttons: Pressed,
    steer: [i8; 3],
    aim: RoundedAim,
    /// How many steps in the past the client was showing others.
    pub lag: u16,
}

/// The game's inputs in the low 64 bits, and then confirm and cancel.
pub(super) type Pressed = u128;

const CONFIRM: Pressed = 1 << 64;
const CANCEL: Pressed = 1 << 65;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum RoundedAim {
    #[default]
    Ahead,
    Point([i64; 3]),
    Direction([i64; 3]),
    Actor(Name),
}

impl RoundedAim {
    fn coordinates(self) -> [i64; 3] {
        match self {
            Self::Point(coordinates) | Self::Direction(coordinates) => coordinates,
            Self::Ahead | Self::Actor(_) => [0; 3],
        }
    }
}

/// In whole `unit`s.
pub(super) fn round_point(point: Vec3, unit: f32) -> [i64; 3] {
    (point / unit).to_array().map(|axis| axis.round() as i64)
}

pub(super) fn unround_point(rounded: [i64; 3], unit: f32) -> Vec3 {
    Vec3::from(rounded.map(|axis| axis as f32)) * unit
}

impl Input {
    pub fn round(
        state: InputState,
        aim: Aim,
        precision: f32,
        name: impl FnOnce(Entity) -> Name,
    ) -> Self {
        let round_aim = |point| round_point(point, precision / AIM_UNITS);
        let steer = match is_sane(state.steer) {
            true => state.steer.clamp_length_max(1.0) * STEER_UNITS,
            false => Vec3::ZERO,
        };
        let confirm = if state.confirm { CONFIRM } else { 0 };
        let cancel = if state.cancel { CANCEL } else { 0 };
        Self {
            buttons: Pressed::from(state.held.0) | confirm | cancel,
            steer: steer.to_array().map(|axis| axis.round() as i8),
            aim: match aim {
                Aim::Point(point) if is_sane(point) => RoundedAim::Point(round_aim(point)),
                Aim::Direction(way) if is_sane(way) => RoundedAim::Direction(round_aim(way)),
                Aim::Actor(actor) => RoundedAim::Actor(name(actor)),
                _ => RoundedAim::Ahead,
            },
            lag: 0,
        }
    }

    /// Nothing pressed and no steering, but the same aim.
    pub fn let_go(self) -> Self {
        Self {
            buttons: 0,
            steer: [0; 3],
            ..self
        }
    }

    pub fn aimed_at(self) -> Option<Name> {
        match self.aim {
            RoundedAim::Actor(name) => Some(name),
            _ => None,
        }
    }

    /// Queues it for an actor's next step. Aiming at a name that finds nobody is aiming ahead.
    pub fn give(
        self,
        actor: Entity,
        aimed_at: Option<Entity>,
        combat: &mut Combat,
        stage: &mut dyn Stage,
        precision: f32,
    ) {
        let point = |rounded| unround_point(rounded, precision / AIM_UNITS);
        let aim = match self.aim {
            RoundedAim::Ahead => Aim::Ahead,
            RoundedAim::Point(rounded) => Aim::Point(point(rounded)),
            RoundedAim::Direction(rounded) => Aim::Direction(point(rounded)),
            RoundedAim::Actor(_) => aimed_at.map_or(Aim::Ahead, Aim::Actor),
        };
        let known_inputs = combat.content().defs.inputs.len() as u32;
        let steer = Vec3::from(self.steer.map(f32::from)) / STEER_UNITS;
        let mut state = InputState {
            held: Buttons(self.buttons as u64 & !u64::MAX.unbounded_shl(known_inputs)),
            steer: steer.clamp_length_max(1.0),
            aim: match aim {
                Aim::Point(point) => Some(point).filter(|&point| is_sane(point)),
                _ => None,
            },
            confirm: self.buttons & CONFIRM != 0,
            cancel: self.buttons & CANCEL != 0,
        };
        stage.move_body(actor, &mut state);
        combat.set_input_aiming(actor, state, aim);
    }
}

/// The bits of an input's first byte, which say what follows it.
const HAS_BUTTONS: u8 = 1;
const HAS_STEER: u8 = 1 << 1;
const HAS_AIM: u8 = 1 << 2;
const HAS_LAG: u8 = 1 << 3;

/// Writes the inputs of consecutive steps up to `newest`, each as what differs from the one before.
pub(super) fn write_inputs(
    newest: u64,
    inputs: impl IntoIterator<Item = Input>,
    out: &mut Encoder,
) {
    out.number(newest);
    let count_at = out.bytes.len();
    out.put(&0u8);
    let mut before = Input::default();
    for input in inputs {
        out.bytes[count_at] += 1;
        let head_at = out.bytes.len();
        out.put(&0u8);
        if input.buttons != before.buttons {
            out.bytes[head_at] |= HAS_BUTTONS;
            out.put(&[input.buttons as u64, (input.buttons >> 64) as u64]);
        }
        if input.steer != before.steer {
            out.bytes[head_at] |= HAS_STEER;
            out.put(&input.steer.map(i8::cast_unsigned));
        }
        if input.aim != before.aim {
            out.bytes[head_at] |= HAS_AIM;
            write_aim(input.aim, before.aim, out);
        }
        if input.lag != before.lag {
            out.bytes[head_at] |= HAS_LAG;
            out.put(&input.lag);
        }
        before = input;
    }
}

fn write_aim(aim: RoundedAim, before: RoundedAim, out: &mut Encoder<'_>) {
    let (to, from) = (aim.coordinates(), before.coordinates());
    let moved: [i64; 3] = std::array::from_fn(|axis| to[axis].wrapping_sub(from[axis]));
    match aim {
        RoundedAim::Ahead => out.put(&0u8),
        RoundedAim::Point(_) => out.put(&(1u8, moved)),
        RoundedAim::Direction(_) => out.put(&(2u8, moved)),
        RoundedAim::Actor(name) => out.put(&(3u8, name)),
    }
}

/// Inputs of consecutive steps.
pub(super) struct Inputs {
    first_step: u64,
    inputs: smallvec::SmallVec<[Input; MOST_REPEATED]>,
}

impl Inputs {
    pub fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        let newest = read_count(from)?;
        let count: u8 = from.get()?;
        require(usize::from(count) <= MOST_REPEATED && u64::from(count) <= newest)?;
        let mut inputs = smallvec::SmallVec::new();
        let mut input = Input::default();
        for _ in 0..count {
            let head: u8 = from.get()?;
            if head & HAS_BUTTONS != 0 {
                let [held, answers]: [u64; 2] = from.get()?;
                input.buttons = Pressed::from(held) | Pressed::from(answers & 3) << 64;
            }
            if head & HAS_STEER != 0 {
                input.steer = from.get::<[u8; 3]>()?.map(u8::cast_signed);
            }
            if head & HAS_AIM != 0 {
                input.aim = read_aim(input.aim, from)?;
            }
            if head & HAS_LAG != 0 {
                input.lag = from.get()?;
            }
            inputs.push(input);
        }
        Ok(Self {
            first_step: newest + 1 - u64::from(count),
            inputs,
        })
    }

    /// Each with its step, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Input)> {
        (self.first_step..).zip(self.inputs.iter().copied())
    }
}

fn read_aim(before: RoundedAim, from: &mut Decoder<'_>) -> Decoded<RoundedAim> {
    let start = before.coordinates();
    let moved_by =
        |moved: [i64; 3]| std::array::from_fn(|axis| start[axis].wrapping_add(moved[axis]));
    Ok(match from.get::<u8>()? {
        0 => RoundedAim::Ahead,
        1 => RoundedAim::Point(moved_by(from.get()?)),
        2 => RoundedAim::Direction(moved_by(from.get()?)),
        3 => RoundedAim::Actor(from.get()?),
        _ => return Err(Malformed),
    })
}

/// The game's world and scene, with its own way of moving a player's body if it has one.
pub(super) trait Stage {
    fn parts(&mut self) -> (&mut World, &mut dyn Scene);

    fn move_body(&mut self, _actor: Entity, _input: &mut InputState) {}
}

impl Stage for (&mut World, &mut dyn Scene) {
    fn parts(&mut self) -> (&mut World, &mut dyn Scene) {
        (self.0, self.1)
    }
}

impl<S: Scene, F> Stage for (&mut World, &mut S, F)
where
    F: FnMut(&mut World, &mut S, Entity, &mut InputState),
{
    fn parts(&mut self) -> (&mut World, &mut dyn Scene) {
        (self.0, self.1)
    }

    fn move_body(&mut self, actor: Entity, input: &mut InputState) {
        (self.2)(self.0, self.1, actor, input);
    }
}
