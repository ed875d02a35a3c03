//! What a server and its clients agree on before they meet.

use hecs::{Component, Entity, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::limits;
use crate::base::time::Time;
use crate::content::SeenBy;

/// How a fight is shared. Give the server and every client the same.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(super) level: String,
    pub(super) sight: f32,
    pub(super) shares_sight: bool,
    pub(super) precision: f32,
    pub(super) pose_tolerance: f32,
    pub(super) updates_per_second: u32,
    pub(super) bytes_per_second: u32,
    pub(super) max_clients: usize,
    pub(super) components: Vec<SharedComponent>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            level: String::new(),
            sight: 60.0,
            shares_sight: false,
            precision: 1.0 / 64.0,
            pose_tolerance: 0.0,
            updates_per_second: 30,
            bytes_per_second: 10_000,
            max_clients: 64,
            components: Vec::new(),
        }
    }
}

impl Settings {
    /// The defaults, which suit a game whose unit is a metre.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the level, so that a client which has loaded another is refused. The first 200
    /// characters count.
    pub fn level(mut self, label: &str) -> Self {
        self.level = label.chars().take(200).collect();
        self
    }

    /// How far a player sees. The default is 60, and infinity shows everything.
    pub fn sight(mut self, radius: f32) -> Self {
        self.sight = radius.max(0.0);
        self
    }

    /// Whether players on one team see what any of them sees. By default they do not.
    pub fn shared_sight(mut self, is_shared: bool) -> Self {
        self.shares_sight = is_shared;
        self
    }

    /// What the positions of others are rounded to while they move. The default is 1/64. Aim is
    /// rounded 16 times finer.
    pub fn precision(mut self, length: f32) -> Self {
        if length.is_finite() {
            self.precision = length.clamp(1e-6, 1e6);
        }
        self
    }

    /// How far a prediction of the player's own pose may be out without being corrected. The
    /// default is 0. A scene that is not exactly repeatable needs a little.
    pub fn pose_tolerance(mut self, length: f32) -> Self {
        self.pose_tolerance = length.max(0.0);
        self
    }

    /// How often the server tells each client of the fight, to the nearest whole number of steps.
    /// The default is 30, and the least 5.
    pub fn updates_per_second(mut self, rate: u32) -> Self {
        self.updates_per_second = rate.max(5);
        self
    }

    /// What each client's download aims for, headers included. The default is 10,000.
    ///
    /// A player's own state, events and messages are always sent. Others share what is left, and
    /// their events wait [a moment](limits::EVENT_DELAY) for room.
    pub fn bytes_per_second(mut self, budget: u32) -> Self {
        self.bytes_per_second = budget;
        self
    }

    /// How many clients the server admits. The default is 64.
    pub fn max_clients(mut self, count: usize) -> Self {
        self.max_clients = count;
        self
    }

    /// Copies one of the game's components from the server's actors to those of its clients.
    ///
    /// On a client's own actor it is put back with every correction, so a game that moves its own
    /// bodies can keep their velocity in one. An `Entity` inside it is not translated. Those
    /// registered after the first [`COMPONENTS`](limits::COMPONENTS) are ignored.
    pub fn component<T: Component + Serialize + DeserializeOwned>(
        mut self,
        seen_by: SeenBy,
    ) -> Self {
        if self.components.len() < limits::COMPONENTS {
            self.components.push(SharedComponent {
                seen_by,
                write: write_component::<T>,
                read: read_component::<T>,
            });
        }
        self
    }
}

/// The lengths that the protocol works in, as whole steps of one fight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cadence {
    pub step: Time,
    /// The server sends after each step whose number is a multiple of this.
    pub update_interval: u64,
}

impl Cadence {
    pub fn new(step: Time, settings: &Settings) -> Self {
        let between_updates = Time::from_hz(settings.updates_per_second);
        let update_interval = (between_updates.as_secs() / step.as_secs()).round() as u64;
        Self {
            step,
            update_interval: update_interval.max(1),
        }
    }

    /// Rounded up.
    pub fn steps_in(self, time: Time) -> u64 {
        time.as_flicks().div_ceil(self.step.as_flicks()).max(1)
    }

    pub fn is_update(self, step: u64) -> bool {
        step.is_multiple_of(self.update_interval)
    }

    /// How far behind the newest update others are shown, so that one lost update leaves no gap.
    pub fn display_delay(self) -> u64 {
        2 * self.update_interval
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SharedComponent {
    pub seen_by: SeenBy,
    /// Returns false, and leaves the bytes to be thrown away, if the entity has none to send.
    write: fn(&World, Entity, &mut Vec<u8>) -> bool,
    /// With no bytes, or with bad ones, it takes the component off.
    read: fn(&mut World, Entity, Option<&[u8]>),
}

fn write_component<T: Component + Serialize>(
    world: &World,
    entity: Entity,
    out: &mut Vec<u8>,
) -> bool {
    let component = world.get::<&T>(entity);
    component.is_ok_and(|component| postcard::to_io(&*component, out).is_ok())
}

fn read_component<T: Component + DeserializeOwned>(
    world: &mut World,
    entity: Entity,
    bytes: Option<&[u8]>,
) {
    // Either fails only if the game has despawned the entity, or it has no such component.
    match bytes.and_then(|bytes| postcard::from_bytes::<T>(bytes).ok()) {
        Some(component) => _ = world.insert_one(entity, component),
        None => _ = world.remove_one::<T>(entity),
    }
}

impl Settings {
    /// A short distance in the game's own unit: four metres, with the usual precision.
    pub(super) fn near(&self) -> f32 {
        256.0 * self.precision
    }

    /// Appends those of an entity's components that `audience` may see: for each, its number, two
    /// bytes of length, and its bytes.
    pub(super) fn write_components(
        &self,
        world: &World,
        entity: Entity,
        audience: SeenBy,
        out: &mut Vec<u8>,
    ) {
        for (number, component) in (0u8..).zip(&self.components) {
            let start = out.len();
            out.extend([number, 0, 0]);
            let is_sent =
                component.seen_by.includes(audience) && (component.write)(world, entity, out);
            match u16::try_from(out.len() - start - 3) {
                Ok(length) if is_sent => {
                    out[start + 1..start + 3].copy_from_slice(&length.to_le_bytes());
                }
                _ => out.truncate(start),
            }
        }
    }

    /// Gives an entity the components that [`Self::write_components`] wrote, and no others of them.
    pub(super) fn read_components(&self, world: &mut World, entity: Entity, mut bytes: &[u8]) {
        for (number, component) in (0u8..).zip(&self.components) {
            let mut own_bytes = None;
            if let [next, low, high, rest @ ..] = bytes
                && *next == number
            {
                bytes = rest;
                own_bytes = bytes.split_off(..usize::from(u16::from_le_bytes([*low, *high])));
            }
            (component.read)(world, entity, own_bytes);
        }
    }
}
