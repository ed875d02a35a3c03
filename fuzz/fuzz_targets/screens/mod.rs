//! What a game's tooltips and HUD ask of a fight.

use hecs_gas::{AbilityId, Content, EffectSpec, View};

/// Asks for sheets and previews of the first few of everything. None may change the fight.
pub fn draw(view: &View<'_>, content: &Content) {
    let before = view.checksum();
    let entities = view.entities();
    for &actor in entities.iter().take(2) {
        _ = view.cast_bar(actor);
        for ability in content.ids::<AbilityId>().take(4) {
            _ = view.ability_sheet(actor, ability);
            _ = view.preview_ability(actor, ability, entities[0]);
        }
        for effect in view.effects(actor).take(4) {
            _ = view.effect_sheet(effect.handle);
            let another = [EffectSpec::new(effect.effect)];
            _ = view.preview_effects(actor, &[effect.handle], &another);
        }
    }
    assert_eq!(view.checksum(), before, "a preview changed the fight");
}
