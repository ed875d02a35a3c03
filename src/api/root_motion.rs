//! What a game needs to drive root motion: how far montages have played, and a way to move an actor.

use glam::Vec3;
use hecs::{Entity, World};

use super::edit::{Edit, sane};
use super::{Combat, Error};
use crate::base::scene::{Channels, Scene};
use crate::rules::movement;
use crate::sim::MontageSpan;

impl Edit<'_> {
    /// Moves an actor through the scene, sliding along walls and other actors. Returns how far it went.
    ///
    /// The next step takes it as having walked there, as it does any body that the game moves. As with
    /// a `Dash`, tag rules that make it `immobile` do not stop it, and it keeps its facing. A registered
    /// task reaches this through [`Context::edit`](crate::extend::Context::edit).
    pub fn move_by(&mut self, actor: Entity, offset: impl Into<Vec3>) -> Result<Vec3, Error> {
        self.move_blocked_by(actor, offset, Channels::MOVEMENT | Channels::ACTORS)
    }

    /// As [`move_by`](Self::move_by), stopped only by these channels. With `MOVEMENT` alone it passes through actors.
    pub fn move_blocked_by(
        &mut self,
        actor: Entity,
        offset: impl Into<Vec3>,
        channels: Channels,
    ) -> Result<Vec3, Error> {
        let id = self.actor(actor)?;
        let offset = sane(offset.into(), "offset")?;
        Ok(self.change(|sim| movement::move_for_game(sim, id, offset, channels)))
    }
}

impl Combat {
    /// What each montage played in the last call of [`step`](Self::step), `step_by` or `advance`, up to its last frame.
    ///
    /// [`View::montage`](super::View::montage) shows only where a montage is now, and so misses the
    /// end of one that is over. An actor's spans come in order, and join up with those of the call before.
    /// It is empty unless the fight was built with [`montage_spans`](super::CombatBuilder::montage_spans).
    pub fn montage_spans(&self) -> &[MontageSpan] {
        &self.out.montage_spans.spans
    }

    /// Must come before the steps of one call.
    #[inline]
    pub(super) fn begin_montage_spans(&mut self) {
        self.out.montage_spans.begin(self.state.now);
    }

    /// Must follow the steps of one call.
    #[inline]
    pub(super) fn end_montage_spans(&mut self, world: &mut World, scene: &mut dyn Scene) {
        if self.out.montage_spans.is_on {
            self.open(world, scene).sim.end_montage_spans();
        }
    }
}
