//! Events and answers cross a wire, and ids cross into a script and back.

use std::collections::HashSet;
use std::fmt::Debug;

use hecs_gas::scenario::Scenario;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fight::*;

#[track_caller]
pub fn assert_round_trips<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    let bytes = postcard::to_stdvec(value).unwrap();
    assert_eq!(&postcard::from_bytes::<T>(&bytes).unwrap(), value);
    let json = serde_json::to_string(value).unwrap();
    let read: T = serde_json::from_reader(json.as_bytes()).unwrap();
    // By default serde_json may read a long decimal one bit off.
    let has_long_decimal = json
        .split(|it: char| !it.is_ascii_digit())
        .any(|digits| digits.len() > 13 && json.contains(&format!(".{digits}")));
    assert!(has_long_decimal || &read == value, "{json}");
}

#[test]
fn every_event_of_the_reference_scenes_round_trips() {
    let mut kinds = HashSet::new();
    for name in [
        "boss",
        "patrol",
        "mechanics/shield",
        "mechanics/summon",
        "mechanics/bow",
    ] {
        let path = format!(
            "{}/abilities/{name}.scenario.ron",
            env!("CARGO_MANIFEST_DIR")
        );
        let scenario = Scenario::load(path, &Registry::new()).unwrap();
        let mut playback = scenario.cases().next().unwrap().start();
        playback.simulation_mut().combat.set_tree_tracing(true);
        while playback.step() {
            for event in playback.events() {
                assert_round_trips(event);
                kinds.insert(std::mem::discriminant(&event.kind));
            }
        }
    }
    assert!(kinds.len() >= 22, "{}", kinds.len());
}

#[test]
fn long_lists_faults_and_refusals_round_trip() {
    let mut f = Fight::new(
        r#"effects: {
            "ward": (duration: Infinite, interceptors: [(stage: Mitigate, rules: Scale(0.5))]),
            "needy": (params: ["x"]),
        },
        abilities: {
            "nan": (steps: Damage("1 / armor", "self")),
            "loop": (on: "Ping", instancing: PerExecution, steps: Send("Ping", "self")),
        }"#,
    );
    f.apply("ward")
        .apply("ward")
        .apply("ward")
        .cast("nan")
        .cast("loop");
    let many_tags = f
        .content
        .ids::<TagId>()
        .take(10)
        .fold(Hit::damage(8.0), Hit::tag);
    let report = f.hit(f.me, many_tags);
    assert_eq!((report.tags().len(), report.adjustments().len()), (10, 3));
    assert_round_trips(&f.try_apply(f.me, "needy").unwrap_err());
    let tag = f.id("A");
    while f.sim.edit().add_tag(f.me, tag).is_ok() {}

    let faults = f.faults();
    assert!(
        matches!(
            faults[..],
            [
                Fault::NotFinite { .. },
                Fault::Loop { .. },
                Fault::Limit { .. }
            ]
        ),
        "{faults:?}"
    );
    f.events().iter().for_each(assert_round_trips);
}

#[test]
fn what_a_view_reports_round_trips() {
    let mut f = Fight::new(
        r#"montages: { "swing": (length: 2) },
        effects: { "might": (duration: 4, modifiers: Add("attack", 5), looping_cue: "A") },
        abilities: { "it": (cooldown: 3, steps: Montage("swing")) }"#,
    );
    f.apply("might").cast("it").run_to(1.0);
    let (view, me) = (f.view(), f.me);
    assert_round_trips(&view.attribute_info(me, f.id("attack")).unwrap());
    assert_round_trips(&view.cooldown(me, f.id("it")).unwrap());
    assert_round_trips(&view.can_activate(me, f.id("it")).unwrap_err());
    assert_round_trips(&view.grants(me).next().unwrap());
    assert_round_trips(&view.activations(me).next().unwrap());
    assert_round_trips(&view.effects(me).next().unwrap());
    assert_round_trips(&view.cues().next().unwrap());
    assert_round_trips(&view.cast_bar(me).unwrap());
    assert_round_trips(&view.census());
    let montage = serde_json::to_value(view.montage(me).unwrap()).unwrap();
    assert_eq!(montage["section"], "main");
}

#[test]
fn ids_and_handles_are_integers() {
    let mut f = Fight::new(r#"effects: { "a": (duration: 1), "b": (duration: 1) }"#);
    let effect: EffectId = f.id("b");
    assert_eq!((effect.to_bits(), EffectId::from_bits(1)), (1, effect));
    let handle = f.hold("b");
    assert_eq!(EffectHandle::from_bits(handle.to_bits()), handle);
    let key = f.event("applied").key;
    assert_eq!(EventKey::from_bits(key.to_bits()), Some(key));
}

#[test]
fn a_made_up_id_or_handle_finds_nothing() {
    let mut f = Fight::new(
        r#"effects: { "e": (duration: 9) }, abilities: { "it": (cooldown: 1, steps: Wait(9)) }"#,
    );
    f.apply("e").cast("it");
    let (me, content, before) = (f.me, f.content.clone(), f.sim.checksum());
    for bits in [0, 1, 1 << 24 | 1, 2 << 24, 1 << 40, u64::MAX] {
        let (effect, run) = (EffectHandle::from_bits(bits), RunHandle::from_bits(bits));
        let view = f.view();
        assert_eq!(
            (view.effect_sheet(effect), view.effect_variable(effect, "x")),
            (None, None)
        );
        assert_eq!(view.cast_bar_of(run), None);
        assert_eq!(
            view.preview_effects(me, &[effect], &[])
                .unwrap()
                .changes()
                .count(),
            0
        );
        let mut edit = f.sim.edit();
        let found = [
            edit.remove_effect(effect),
            edit.remove_stacks(effect, 1),
            edit.cancel(run),
            edit.revoke(GrantHandle::from_bits(bits)),
        ];
        assert_eq!(found, [false; 4]);
    }
    for bits in [200, 4_096, u16::MAX] {
        let (tag, attribute) = (TagId::from_bits(bits), AttributeId::from_bits(bits));
        let (ability, effect) = (AbilityId::from_bits(bits), EffectId::from_bits(bits));
        let (tree, curve) = (TreeId::from_bits(bits), CurveId::from_bits(bits));
        assert_eq!(
            [
                content.name(tag),
                content.name(tree),
                content.name(MontageId::from_bits(bits))
            ],
            ["?"; 3]
        );
        assert!(content.ability_tags(ability).is_empty() && content.effect_tags(effect).is_empty());
        assert!(content.curve_keys(curve).is_empty() && content.node_name(tree, bits).is_none());
        assert!(!content.tag_is_a(tag, tag) && !content.is_actor(TemplateId::from_bits(bits)));
        assert_eq!(content.meta_value::<u8>(ability, "x"), Ok(None));
        assert_eq!(content.explain(Refusal::Unmet(tag)), "refused as ?");

        let view = f.view();
        assert_eq!(view.cost(me, f.id("it"), attribute), Some(0.0));
        assert_eq!(
            (
                view.cost(me, ability, attribute),
                view.ability_value(me, ability, "x")
            ),
            (None, None)
        );
        assert_eq!(
            (
                view.ability_range(me, ability),
                view.ability_sheet(me, ability)
            ),
            (None, None)
        );
        assert_eq!((view.stacks(me, effect), view.tag_count(me, tag)), (0, 0));
        assert!(
            !view
                .tags(me)
                .unwrap()
                .intersects(&[tag].into_iter().collect())
        );
        assert!(
            view.can_activate_on(me, ability, me).is_err()
                && view.preview_ability(me, ability, me).is_err()
        );
        assert!(
            view.preview_hit(me, &Hit::damage(1.0).attribute(attribute))
                .is_err()
        );
        assert!(
            view.preview_hit(me, &Hit::damage(1.0).parts([(tag, 1.0)]))
                .is_err()
        );
        assert!(
            view.preview_effects(me, &[], &[view.spec(effect, me)])
                .is_err()
        );
        assert_eq!(
            f.sim.world.get::<&Attributes>(me).unwrap().get(attribute),
            0.0
        );

        let (it, dummy, e) = (f.id("it"), f.id("dummy"), f.id("e"));
        let mut edit = f.sim.edit();
        assert_eq!(edit.remove_copies(me, effect), Ok(0));
        assert!(
            edit.start_tree(me, tree).is_err()
                && edit.run_query(QueryId::from_bits(bits), me).is_err()
        );
        assert!(
            edit.grant(me, Grant::new(it).input(InputId::from_bits(bits)))
                .is_err()
        );
        assert!(
            edit.spawn(&Spawn::new(dummy).team(TeamId::from_bits(bits)))
                .is_err()
        );
        assert!(
            edit.spawn(&Spawn::new(dummy).attribute(attribute, 1.0))
                .is_err()
        );
        assert!(edit.apply_spec(me, &EffectSpec::new(e).tag(tag)).is_err());
    }
    assert_eq!(f.sim.checksum(), before);
}
