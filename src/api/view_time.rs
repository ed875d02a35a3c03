//! How fast an actor's time runs.

use hecs::Entity;

use super::View;
use crate::content::Pace;

impl View<'_> {
    /// The product of the `time_scale` of the actor's effects: 1 with none, and 0 in stasis.
    ///
    /// A game scales by it what it runs itself, such as idle animations, or a body that it walks.
    /// The rate in [`montage`](Self::montage) has it already. It is 1 for what is not in the fight,
    /// and online for anybody but the client's own actor.
    pub fn time_scale(&self, actor: Entity, of: Pace) -> f64 {
        let id = self.state.id_of(actor);
        id.map_or(1.0, |id| self.state.time_scale(id, of))
    }
}
