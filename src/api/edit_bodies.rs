//! Kills an actor between steps.

use hecs::Entity;

use super::Error;
use super::edit::Edit;
use crate::rules::attributes;

impl Edit<'_> {
    /// Kills an actor as the `Kill` step does: with no hit, and even if it `survives_depletion`.
    /// It does nothing to one that is dead already.
    pub fn kill(&mut self, actor: Entity, killer: Option<Entity>) -> Result<(), Error> {
        let id = self.actor(actor)?;
        let killer = killer.map(|killer| self.actor(killer)).transpose()?;
        self.change(|sim| attributes::kill(sim, id, killer));
        Ok(())
    }
}
