//! Being in the air.

use hecs::Entity;

use super::{Edit, Error, View};
use crate::rules::movement;
use crate::state::Object;

impl Edit<'_> {
    /// Has an actor that stands on nothing fall, as when the game has opened a trapdoor under it.
    /// Returns whether it is now in the air.
    pub fn fall(&mut self, actor: Entity) -> Result<bool, Error> {
        let id = self.actor(actor)?;
        Ok(self.change(|sim| movement::fall(sim, id)))
    }
}

impl View<'_> {
    /// Whether an actor is leaping or falling.
    pub fn is_airborne(&self, actor: Entity) -> bool {
        self.object(actor)
            .is_some_and(|(_, object)| Object::is_airborne(object))
    }
}
