//! What the screen and the controls read, so that they serve a whole fight and a client's part of one alike.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Content, DebugShape, Figure, View};

use super::Sim;

pub trait Seen {
    fn view(&self) -> View<'_>;
    fn content(&self) -> &Content;
    fn arena(&self) -> &Arena;
    fn debug_shapes(&self) -> &[DebugShape];
    fn intent(&self, actor: Entity) -> Option<Intent>;
}

/// What an actor is doing. A client is not told that of others, unless the game shares it.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Intent {
    pub ability: String,
    /// What it is about to hit.
    pub area: Option<Figure>,
}

impl Seen for Sim {
    fn view(&self) -> View<'_> {
        self.combat.view(&self.world, &self.scene)
    }

    fn content(&self) -> &Content {
        self.combat.content()
    }

    fn arena(&self) -> &Arena {
        &self.scene
    }

    fn debug_shapes(&self) -> &[DebugShape] {
        self.combat.debug_shapes()
    }

    fn intent(&self, actor: Entity) -> Option<Intent> {
        let view = self.view();
        let running = view.activations(actor).last()?;
        Some(Intent {
            ability: self.content().name(running.ability).to_owned(),
            area: view.reticle(actor).and_then(|reticle| reticle.figure),
        })
    }
}
