//! A player's input in the form that is sent to other machines.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{Aim, Buttons, Combat, InputState};
use crate::base::handles::{Handle, ObjectId};

/// An [`InputState`] and an [`Aim`], for a rollback library or a network.
///
/// - It serializes as 33 bytes whatever it holds, in any binary format that does not pad. GGRS needs
///   that, since it splits a packet evenly between players.
/// - An actor is named by its number in the fight. Peers agree on that, though their `Entity` ids
///   may differ. The input stays the same while the actor moves, so repeating it is a good guess.
/// - Nothing is rounded, and any bytes are safe to give to a fight.
///
/// The layout may change between releases, so every peer must run the same one.
///
/// ```
/// use hecs_gas::{Aim, Content, InputState, Pose, Simulation};
///
/// let mut sim = Simulation::new(Content::starter(), ());
/// let hero = sim.spawn("hero", Pose::default())?;
/// let boss = sim.spawn("boss", Pose::default())?;
///
/// let mut controls = InputState::default();
/// controls.held.set(sim.content().input("attack")?, true);
/// let packed = sim.combat.pack_input(controls, boss);
///
/// // On every peer, once it has arrived:
/// sim.combat.set_packed_input(hero, packed);
/// assert_eq!(sim.combat.unpack_input(packed), (controls, Aim::Actor(boss)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
// Every field is bytes, because formats such as postcard shorten small numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackedInput {
    held: [u8; 8],
    steer: Words,
    /// A vector, or an actor's handle, as `flags` says.
    aim: Words,
    flags: u8,
}

/// Three 32-bit values, least significant byte first.
type Words = [[u8; 4]; 3];

const CONFIRM: u8 = 1 << 0;
const CANCEL: u8 = 1 << 1;
/// The two bits of `flags` that say what kind of aim it is. With neither, it is ahead.
const AIM_KIND: u8 = 3 << 2;
const AIM_POINT: u8 = 1 << 2;
const AIM_ACTOR: u8 = 2 << 2;
const AIM_DIRECTION: u8 = 3 << 2;

fn pack_vector(vector: Vec3) -> Words {
    // Adding zero turns -0 into 0, so that equal inputs have equal bytes.
    vector.to_array().map(|axis| (axis + 0.0).to_le_bytes())
}

fn unpack_vector(words: Words) -> Vec3 {
    words.map(f32::from_le_bytes).into()
}

fn pack_actor(id: ObjectId) -> Words {
    let sequence = id.sequence();
    [id.slot() as u32, sequence as u32, (sequence >> 32) as u32].map(u32::to_le_bytes)
}

fn unpack_actor(words: Words) -> ObjectId {
    let [slot, low, high] = words.map(u32::from_le_bytes);
    ObjectId::new(slot as usize, u64::from(high) << 32 | u64::from(low))
}

impl PackedInput {
    fn new(input: InputState, aim_kind: u8, aim: Words) -> Self {
        let confirm = if input.confirm { CONFIRM } else { 0 };
        let cancel = if input.cancel { CANCEL } else { 0 };
        Self {
            held: input.held.0.to_le_bytes(),
            steer: pack_vector(input.steer),
            aim,
            flags: confirm | cancel | aim_kind,
        }
    }

    fn aiming_ahead(input: InputState) -> Self {
        Self::new(input, 0, Words::default())
    }
}

/// With the state's own aim, which is a point or ahead.
impl From<InputState> for PackedInput {
    fn from(input: InputState) -> Self {
        match input.aim {
            Some(point) => Self::new(input, AIM_POINT, pack_vector(point)),
            None => Self::aiming_ahead(input),
        }
    }
}

impl Combat {
    /// Packs a player's controls, with `aim` in place of `input.aim`.
    ///
    /// Aiming at an entity that is not in the fight is aiming ahead.
    pub fn pack_input(&self, input: InputState, aim: impl Into<Aim>) -> PackedInput {
        match aim.into() {
            Aim::Ahead => PackedInput::aiming_ahead(input),
            Aim::Point(point) => PackedInput::new(input, AIM_POINT, pack_vector(point)),
            Aim::Direction(offset) => PackedInput::new(input, AIM_DIRECTION, pack_vector(offset)),
            Aim::Actor(actor) => match self.state.id_of(actor) {
                Some(id) => PackedInput::new(input, AIM_ACTOR, pack_actor(id)),
                None => PackedInput::aiming_ahead(input),
            },
        }
    }

    /// What a packed input says, with this fight's entity for the actor that it names.
    ///
    /// If that actor has gone, or a rollback has undone its spawning, the aim is ahead.
    pub fn unpack_input(&self, packed: PackedInput) -> (InputState, Aim) {
        let aim = match packed.flags & AIM_KIND {
            AIM_POINT => Aim::Point(unpack_vector(packed.aim)),
            AIM_DIRECTION => Aim::Direction(unpack_vector(packed.aim)),
            AIM_ACTOR => {
                let id = unpack_actor(packed.aim);
                let entity = self.state.present(id).and(self.state.entity_of(id));
                entity.map_or(Aim::Ahead, Aim::Actor)
            }
            _ => Aim::Ahead,
        };
        let input = InputState {
            held: Buttons(u64::from_le_bytes(packed.held)),
            steer: unpack_vector(packed.steer),
            aim: match aim {
                Aim::Point(point) => Some(point),
                _ => None,
            },
            confirm: packed.flags & CONFIRM != 0,
            cancel: packed.flags & CANCEL != 0,
        };
        (input, aim)
    }

    /// As [`set_input`](Self::set_input), for an input that came from [`pack_input`](Self::pack_input) on any peer.
    pub fn set_packed_input(&mut self, actor: Entity, packed: PackedInput) {
        let (input, aim) = self.unpack_input(packed);
        self.set_input_aiming(actor, input, aim);
    }
}
