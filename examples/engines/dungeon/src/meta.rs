//! What content tells the window and the bots, in its `meta` fields.

use hecs_gas::{AbilityId, AttributeId, Content, Definition, EffectId, TagId, TemplateId};
use serde::Deserialize;

use crate::Result;

/// Every key that a definition's `meta` may have.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Meta {
    pub label: Option<String>,
    pub color: Option<[u8; 3]>,
    /// A zone that is drawn as a box: along its facing, across it, and up.
    pub size: Option<[f32; 3]>,
    /// An actor that players may choose, and its line in the menu.
    pub class: Option<String>,
    /// How far from its foe a bot of this class stays.
    pub keeps: f32,
    pub aims: Aims,
    /// When a bot uses this ability.
    pub bot: Option<String>,
    /// Where bots go during this stage.
    pub goal: Option<[f32; 3]>,
}

/// What the cursor picks for an ability.
#[derive(Clone, Copy, Default, Deserialize)]
pub enum Aims {
    #[default]
    Ground,
    Foe,
    Friend,
}

/// Reads every `meta` once, so that a mistake in one is told as the game starts.
pub fn check(content: &Content) -> Result {
    check_each::<AbilityId>(content)?;
    check_each::<AttributeId>(content)?;
    check_each::<EffectId>(content)?;
    check_each::<TagId>(content)?;
    check_each::<TemplateId>(content)
}

fn check_each<I: Definition>(content: &Content) -> Result {
    for id in content.ids::<I>() {
        content.meta::<Meta>(id)?;
    }
    Ok(())
}
