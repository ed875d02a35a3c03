//! What cut an ability short.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::base::ids::{AbilityId, EffectId, TagId};

/// What cancelled or interrupted an activation, as far as the fight knows.
///
/// Every field is `None` if it was the game, a tree or the player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interruption {
    /// Who gets the credit. It is the actor itself when one of its own abilities took over.
    pub actor: Option<Entity>,
    /// The ability that did it, through any projectiles, zones and effects in between.
    pub ability: Option<AbilityId>,
    /// The effect that did it: by a tag that it grants, by its steps or by an interceptor.
    pub effect: Option<EffectId>,
    /// The tag whose rule cancelled it.
    pub tag: Option<TagId>,
}
