//! The names that a game keeps in its own tables and translations outlive a patch.

use crate::fight::*;

const PATCHED: &str = r#"
    attributes: { "energy": (pool: true, max: 50, renamed_from: "focus") },
    effects: { "ring": (
        duration: Infinite, period: 2, params: ["bonus"], vars_renamed_from: { "bonus": "roll" },
        modifiers: Add("attack", "bonus"),
    ) },
    abilities: { "zap": (
        renamed_from: "bolt", cost: { "energy": 5 }, cooldown: 3,
        values: { "harm": "attack" }, vars_renamed_from: { "harm": "damage" },
    ) }"#;

#[test]
fn an_effects_parameter_is_set_read_and_shown_by_its_old_name() {
    let mut f = Fight::new(PATCHED);
    let (me, spec) = (f.me, EffectSpec::new(f.id("ring")).set("roll", 4.0));
    let ring = f.sim.edit().apply_spec(me, &spec).unwrap().unwrap();
    assert_eq!(
        f.view().effect_variable(ring, "roll"),
        Some(Value::Number(4.0))
    );
    let sheet = f.view().effect_sheet(ring).unwrap();
    let text = f
        .content
        .describe_effect(&sheet, "+{roll} every {period} s");
    assert_eq!(text.unwrap(), "+4 every 2 s");
}

#[test]
fn an_abilitys_numbers_are_read_and_shown_by_their_old_names() {
    let mut f = Fight::new(PATCHED);
    f.grant("zap");
    let zap: AbilityId = f.id("bolt");
    assert_eq!(f.view().ability_value(f.me, zap, "damage"), Some(10.0));
    let sheet = f.view().ability_sheet(f.me, zap).unwrap();
    let text = f
        .content
        .describe_ability(&sheet, "{damage} {cost.focus} {cooldown.bolt}");
    assert_eq!(text.unwrap(), "10 5 3");
}
