//! Being in the air, and what can be reached on foot.

use glam::Vec3;
use hecs::Entity;

use super::{Edit, Error, View};
use crate::base::scene::is_sane;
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
    /// The nearest that an actor could walk to a point. It is where to send one for whom
    /// [`move_to`](Edit::move_to) finds no way, as at a shut door. It may search the whole scene.
    pub fn nearest_reachable(&self, actor: Entity, point: impl Into<Vec3>) -> Option<Vec3> {
        let point = Some(point.into()).filter(|&point| is_sane(point))?;
        movement::nearest_reachable(self.reader(), self.object(actor)?.0, point)
    }

    /// Whether an actor is leaping or falling.
    pub fn is_airborne(&self, actor: Entity) -> bool {
        self.object(actor)
            .is_some_and(|(_, object)| Object::is_airborne(object))
    }
}
