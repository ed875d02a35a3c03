use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::fight::*;
use crate::wire::assert_round_trips;

const GEAR: &str = r#"
    attributes: { "rating": (derived: "attack * 2") },
    abilities: { "stance": (on: Granted, steps: Scope(effects: "helm", steps: Forever)) },
    zones: { "halo": (area: Radius(3), effects: "helm") },
    effects: {
        "ring": (duration: Infinite, params: ["roll"], description: "+{roll} attack", grants: "A", modifiers: Add("attack", "roll")),
        "helm": (duration: Infinite, modifiers: Add("armor", 5)),
        "set": (duration: Infinite, ongoing: "has(A)", modifiers: Percent("power", 10)),
        "might": (duration: Infinite, modifiers: Add("max_health", "attack")),
        "stack": (duration: 5, stacking: (limit: 2), modifiers: Add("armor", 1)),
        "hooked": (duration: Infinite, on_apply: Apply("helm", "self")),
        "teacher": (duration: Infinite, abilities: "stance"),
        "potion": (changes: Add("mana", -30), damage: 10),
        "poison": (damage: 1000),
        "picky": (duration: 1, requires: "level > 5"),
        "lucky": (duration: 1, vars: { "roll": "random(10, 20)" }, modifiers: Add("armor", "roll")),
        "aura": (duration: Infinite, on_apply: Spawn("halo")),
    }"#;

fn spec(f: &Fight, name: &str) -> EffectSpec {
    f.view().spec(f.id(name), f.me)
}

/// Previews a swap, makes it, and holds the two to each other. Returns the changes, and the handle of what was added.
#[track_caller]
fn swap(
    f: &mut Fight,
    removed: Option<EffectHandle>,
    added: Option<EffectSpec>,
) -> (String, Option<EffectHandle>) {
    let before = f.forget().sim.checksum();
    let preview = f
        .view()
        .preview_effects(f.me, removed.as_slice(), added.as_slice())
        .unwrap();
    assert_eq!((f.sim.checksum(), f.events().len()), (before, 0));
    assert!(preview.is_exact());
    if let Some(handle) = removed {
        f.remove(handle);
    }
    let handle = added.and_then(|spec| f.sim.edit().apply_spec(f.me, &spec).unwrap());
    for attribute in f.content.ids() {
        assert_eq!(
            preview.attribute(attribute),
            f.view().attribute(f.me, attribute)
        );
    }
    let mut changes = Vec::from_iter(
        preview
            .changes()
            .map(|(id, from, to)| format!("{} {:+.0}", f.content.name(id), to - from)),
    );
    changes.sort();
    (changes.join(", "), handle)
}

#[test]
fn a_swap_counts_derived_attributes_live_modifiers_and_set_bonuses() {
    let mut f = Fight::new(GEAR);
    f.apply("set").apply("might");
    let ring = |f: &Fight, roll: f64| Some(spec(f, "ring").set("roll", roll));
    let (weak, strong) = (ring(&f, 3.0), ring(&f, 8.0));
    let (changes, worn) = swap(&mut f, None, weak);
    assert_eq!(changes, "attack +3, max_health +3, power +10, rating +6");
    let (changes, worn) = swap(&mut f, worn, strong);
    assert_eq!(changes, "attack +5, max_health +5, rating +10");
    assert_eq!(
        swap(&mut f, worn, None).0,
        "attack -8, max_health -8, power -10, rating -16"
    );
}

#[test]
fn stacks_hooks_passives_and_instant_effects_are_followed() {
    let mut f = Fight::new(GEAR);
    let mut add = |name| {
        let spec = spec(&f, name);
        swap(&mut f, None, Some(spec))
    };
    assert_eq!(
        [add("stack").0, add("stack").0, add("stack").0],
        ["armor +1", "armor +1", ""]
    );
    assert_eq!(add("hooked").0, "armor +5");
    assert_eq!(add("potion").0, "health -10, mana -30");
    let (changes, teacher) = add("teacher");
    assert_eq!(changes, "armor +5");
    assert_eq!(swap(&mut f, teacher, None).0, "armor -5");
    let poison = spec(&f, "poison");
    assert_eq!(swap(&mut f, None, Some(poison)).0, "armor -7, health -90");
}

#[test]
fn an_item_in_the_bag_has_a_tooltip_and_a_refusal_is_told() {
    let f = Fight::new(GEAR);
    let ask = |spec| f.view().preview_effects(f.me, &[], &[spec]);
    let preview = ask(spec(&f, "ring").set("roll", 7.0)).unwrap();
    assert_eq!(
        preview.added(0).unwrap().description.as_deref(),
        Some("+7 attack")
    );
    assert_eq!(preview.added(1), None);
    assert_round_trips(&preview);
    assert_eq!(
        ask(spec(&f, "ring")),
        Err(EffectRefusal::MissingValue("roll".into()))
    );
    assert_eq!(ask(spec(&f, "picky")), Err(EffectRefusal::Requirement));
}

#[test]
fn a_roll_or_a_spawn_makes_it_inexact() {
    let f = Fight::new(GEAR);
    let ask = |name| {
        let preview = f
            .view()
            .preview_effects(f.me, &[], &[spec(&f, name)])
            .unwrap();
        (
            preview.is_exact(),
            preview.attribute(f.id("armor")).unwrap(),
        )
    };
    assert_eq!(
        [ask("lucky"), ask("aura"), ask("helm")],
        [(false, 15.0), (false, 0.0), (true, 5.0)]
    );
    assert_eq!(f.sim.world.len(), 1);
}

#[test]
fn the_games_steps_are_never_run() {
    let calls = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&calls);
    let registry = Registry::new().step("Count", &[], move |_| {
        _ = counter.fetch_add(1, Ordering::Relaxed)
    });
    let content = try_load(r#"effects: { "e": (on_apply: Count) }"#, &registry).unwrap();
    let f = Fight::of(Combat::builder(content), open_ground());
    let preview = f
        .view()
        .preview_effects(f.me, &[], &[spec(&f, "e")])
        .unwrap();
    assert_eq!(
        (preview.is_exact(), calls.load(Ordering::Relaxed)),
        (false, 0)
    );
}

#[test]
fn it_follows_a_reload_and_works_through_an_edit() {
    let mut f = Fight::new(GEAR);
    let helm = spec(&f, "helm");
    assert_eq!(swap(&mut f, None, Some(helm)).0, "armor +5");
    // Enough attributes that each actor keeps only those that it uses.
    let more: String = (0..40)
        .map(|index| format!("\"a{index}\": {index},"))
        .collect();
    f.content = load(&GEAR.replace("attributes: {", &format!("attributes: {{ {more}")));
    f.sim.reload(f.content.clone());
    let helm = spec(&f, "helm");
    assert_eq!(swap(&mut f, None, Some(helm.clone())).0, "armor +5");
    let preview = f
        .sim
        .edit()
        .view()
        .preview_effects(f.me, &[], &[helm])
        .unwrap();
    assert_eq!(preview.attribute(f.id("armor")), Some(15.0));
}

#[test]
fn an_item_shows_what_it_would_do_to_an_ability() {
    let mut f = Fight::new(
        r#"abilities: { "zap": (values: { "damage": "attack * 2" }), "unlearnt": () },
        effects: { "wand": (duration: Infinite, modifiers: Add("attack", 5), ability_modifiers: Percent("damage", 50)) }"#,
    );
    f.grant("zap");
    let wand = [EffectSpec::new(f.id("wand"))];
    let preview = f.view().preview_effects(f.me, &[], &wand).unwrap();
    let zap = preview.ability_sheet(f.id("zap")).unwrap();
    assert_eq!(zap.value("damage").unwrap().value, 45.0);
    assert_eq!(preview.ability_sheet(f.id("unlearnt")), None);
}

#[test]
fn an_effect_that_would_be_refused_still_has_a_sheet() {
    let mut f = Fight::new(
        r#"effects: { "locked": (
            description: "+{bonus} and {roll} for {duration} s",
            duration: "attack / 2", requires: "has(A)",
            params: ["rank"], vars: { "bonus": "rank * attack", "roll": "random(2, 4)" },
        ) }"#,
    );
    let bare = EffectSpec::new(f.id("locked"));
    let specs = [bare.clone().set("rank", 3.0)];
    assert!(f.view().preview_effects(f.me, &[], &specs).is_err());
    let sheet = f.view().preview_effect_sheet(f.me, &specs[0]).unwrap();
    assert_eq!(sheet.description.as_deref(), Some("+30 and 3 for 5 s"));
    assert_eq!(f.view().effects(f.me).count(), 0);
    assert_eq!(
        f.view().preview_effect_sheet(f.me, &bare),
        Err(EffectRefusal::MissingValue("rank".into()))
    );

    f.tag("A");
    let unlocked = f.view().preview_effects(f.me, &[], &specs).unwrap();
    assert_eq!(unlocked.added(0), Some(&sheet));
}
