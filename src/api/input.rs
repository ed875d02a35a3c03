//! A player's input. It is queued, and takes effect at the time it was given.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::Combat;
use crate::base::ids::{Id, InputId};
use crate::base::limits::{self, Limit};
use crate::base::scene::is_sane;
use crate::state::{self, Input};

/// What an actor aims at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// Wherever it faces.
    #[default]
    Ahead,
    /// A place.
    Point(Vec3),
    /// Another actor, wherever it goes.
    Actor(Entity),
    /// A direction from the aiming actor, wherever that goes, as a stick gives it. Zero aims ahead.
    ///
    /// The point aimed at is this far from the actor, so the length matters only to what needs a place.
    Direction(Vec3),
}

impl From<Vec3> for Aim {
    fn from(point: Vec3) -> Self {
        Self::Point(point)
    }
}

impl From<[f32; 3]> for Aim {
    fn from(point: [f32; 3]) -> Self {
        Self::Point(point.into())
    }
}

impl From<Entity> for Aim {
    fn from(actor: Entity) -> Self {
        Self::Actor(actor)
    }
}

/// A set of inputs. It serializes as one number, which holds between peers with the same content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Buttons(pub(crate) u64);

impl Buttons {
    /// Puts an input in the set, or takes it out.
    pub fn set(&mut self, input: InputId, is_held: bool) {
        self.0 = if is_held {
            self.0 | bit(input)
        } else {
            self.0 & !bit(input)
        };
    }

    /// Whether an input is in the set.
    pub fn contains(self, input: InputId) -> bool {
        self.0 & bit(input) != 0
    }
}

fn bit(input: InputId) -> u64 {
    1u64.checked_shl(input.index() as u32).unwrap_or(0)
}

impl FromIterator<InputId> for Buttons {
    fn from_iter<I: IntoIterator<Item = InputId>>(inputs: I) -> Self {
        Self(inputs.into_iter().fold(0, |bits, input| bits | bit(input)))
    }
}

/// All that a player's controls say at one moment, for polled devices and for rollback.
///
/// Giving the same state again does nothing: presses, releases, confirms and cancels follow from
/// what has changed. Its serialized size depends on `aim`, so send a [`PackedInput`](crate::PackedInput).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputState {
    /// The inputs that are down.
    pub held: Buttons,
    /// The way to walk, as for [`Combat::steer`].
    pub steer: Vec3,
    /// The point aimed at, or `None` to aim ahead.
    pub aim: Option<Vec3>,
    /// Whether the confirm button is down.
    pub confirm: bool,
    /// Whether the cancel button is down.
    pub cancel: bool,
}

/// Input for an entity that is not an actor, for an id from other content, or with a position that
/// is not finite, is ignored.
impl Combat {
    /// Presses an input. It goes to a running ability that waits for it, or else to the gate.
    pub fn press(&mut self, actor: Entity, input: InputId) {
        self.queue(
            actor,
            self.content
                .defs
                .inputs
                .contains(input)
                .then_some(Input::Press(input)),
        );
    }

    /// Lets go of an input.
    pub fn release(&mut self, actor: Entity, input: InputId) {
        self.queue(
            actor,
            self.content
                .defs
                .inputs
                .contains(input)
                .then_some(Input::Release(input)),
        );
    }

    /// Aims at a point, at an actor or in a direction, until the next call. Reticles and `self.aim` follow it.
    pub fn aim(&mut self, actor: Entity, at: impl Into<Aim>) {
        let aim = match at.into() {
            Aim::Ahead => Some(state::Aim::Ahead),
            Aim::Point(point) => is_sane(point).then_some(state::Aim::Point(point)),
            Aim::Direction(Vec3::ZERO) => Some(state::Aim::Ahead),
            Aim::Direction(offset) => is_sane(offset).then_some(state::Aim::Direction(offset)),
            Aim::Actor(other) => self.state.id_of(other).map(state::Aim::Object),
        };
        self.queue(actor, aim.map(Input::Aim));
    }

    /// Walks this way at the actor's speed, until the next call. A vector shorter than 1 walks
    /// slower, and zero stops. A game that moves its own bodies need not call it.
    pub fn steer(&mut self, actor: Entity, direction: impl Into<Vec3>) {
        self.queue(
            actor,
            Some(direction.into())
                .filter(|&direction| is_sane(direction))
                .map(Input::Steer),
        );
    }

    /// Confirms the target actor that is aiming.
    pub fn confirm_aim(&mut self, actor: Entity) {
        self.queue(actor, Some(Input::Confirm));
    }

    /// Cancels the target actor that is aiming.
    pub fn cancel_aim(&mut self, actor: Entity) {
        self.queue(actor, Some(Input::Cancel));
    }

    /// Gives the whole state of an actor's controls. Aim and steering take effect before the buttons.
    ///
    /// A confirm or a cancel that answers an aim swallows the presses that come with it.
    pub fn set_input(&mut self, actor: Entity, input: InputState) {
        self.set_input_aiming(actor, input, input.aim.map_or(Aim::Ahead, Aim::Point));
    }

    /// As [`set_input`](Self::set_input), with any kind of aim in place of `input.aim`.
    pub fn set_input_aiming(&mut self, actor: Entity, input: InputState, aim: impl Into<Aim>) {
        self.aim(actor, aim);
        self.steer(actor, input.steer);
        self.queue(
            actor,
            Some(Input::Held {
                inputs: input.held.0,
                confirm: input.confirm,
                cancel: input.cancel,
            }),
        );
    }

    fn queue(&mut self, actor: Entity, input: Option<Input>) {
        let (Some(object), Some(input)) = (self.state.id_of(actor), input) else {
            return;
        };
        if self.state.inputs.len() < limits::QUEUED_INPUTS {
            self.state.inputs.push((object, input));
        } else {
            self.out.has_dropped_input = true;
            self.out.last_limit = Some(Limit::QueuedInputs);
        }
    }
}
