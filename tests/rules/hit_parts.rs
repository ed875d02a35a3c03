//! Hits of several parts, and the rules that convert them.

use crate::fight::*;

const KINDS: &str = r#"tags: ["Kind.Physical", "Kind.Element.Fire", "Kind.Element.Cold", "Melee"]"#;
const PHYSICAL: &str = "Kind.Physical";
const FIRE: &str = "Kind.Element.Fire";
const COLD: &str = "Kind.Element.Cold";

fn content(interceptors: &str, more: &str) -> String {
    format!(
        r#"{KINDS}, effects: {{ "guard": (duration: Infinite, vars: {{ "left": 20 }},
            interceptors: [{interceptors}], {more}) }}"#
    )
}

fn guarded(interceptors: &str) -> Fight {
    let mut f = Fight::new(&content(interceptors, ""));
    f.apply("guard").forget();
    f
}

/// 30 physical and 10 fire, from `me` to `me`.
fn mixed(f: &mut Fight) -> HitReport {
    let parts = [(f.id(PHYSICAL), 3.0), (f.id(FIRE), 1.0)];
    let hit = Hit::damage(40.0).parts(parts).tag(f.id("Melee"));
    f.hit(f.me, hit.attacker(f.me))
}

fn plain(f: &mut Fight, kind: &str) -> HitReport {
    let hit = Hit::damage(40.0).tag(f.id("Melee")).tag(f.id(kind));
    f.hit(f.me, hit.attacker(f.me))
}

fn amounts(hit: &HitReport) -> Vec<f64> {
    hit.parts().iter().map(|part| part.amount).collect()
}

fn names(f: &Fight, tags: &[TagId]) -> Vec<String> {
    tags.iter().map(|&tag| f.content.name(tag).into()).collect()
}

fn hits(f: &mut Fight) -> Vec<HitReport> {
    let hits = f.events().iter().filter_map(|event| match &event.kind {
        EventKind::Hit(hit) => Some(hit.clone()),
        _ => None,
    });
    hits.collect()
}

#[test]
fn all_parts_share_one_roll_one_block_and_one_trigger() {
    let mut f = Fight::new(&content(
        r#"(on: DamageDealt, when: "chance(0.5)", rules: [Scale(2), Tag("Hit.Crit")]),
        (rules: Amount("hit.amount - 8"))"#,
        r#"triggers: (on: "Combat.Damaged", steps: Cue("A"))"#,
    ));
    f.apply("guard");
    let mut crits = 0;
    for _ in 0..20 {
        let hit = mixed(f.set("health", 100.0));
        let is_crit = hit.tags().contains(&f.id("Hit.Crit"));
        assert_eq!(
            amounts(&hit),
            if is_crit { [54.0, 18.0] } else { [24.0, 8.0] }
        );
        crits += usize::from(is_crit);
    }
    assert!((1..20).contains(&crits));
    assert_eq!(f.count("cue A"), 20);
}

#[test]
fn the_report_explains_each_part() {
    let mut f = guarded(
        r#"(on: DamageDealt, rules: Convert("Kind.Physical", "Kind.Element.Fire", 0.5)),
        (parts: "Kind.Element", rules: Scale(0.2))"#,
    );
    let hit = mixed(&mut f);
    let changes = |adjustments: &[Adjustment]| {
        Vec::from_iter(adjustments.iter().map(|it| (it.before, it.after)))
    };
    let [physical, fire] = hit.parts() else {
        panic!("{hit:?}")
    };
    assert_eq!((physical.raw, fire.raw), (30.0, 10.0));
    assert_eq!(changes(physical.adjustments()), [(30.0, 15.0)]);
    assert_eq!(changes(fire.adjustments()), [(10.0, 25.0), (25.0, 5.0)]);
    assert_eq!(names(&f, fire.tags()), ["Melee", FIRE]);
    assert_eq!(changes(hit.adjustments()), [(40.0, 20.0)]);
    assert_eq!((hit.mitigated(), hit.dealt), (20.0, 20.0));

    let json = serde_json::to_string(&hit).unwrap();
    assert_eq!(serde_json::from_str::<HitReport>(&json).unwrap(), hit);
    let event = f.event("hit");
    let record = log::Narrator::new(f.content.clone())
        .narrate(&event)
        .to_string();
    assert!(
        record.ends_with(": 15 Kind.Physical and 5 Kind.Element.Fire"),
        "{record}"
    );
}

#[test]
fn a_plain_hit_is_one_part() {
    let mut f = guarded(r#"(parts: "Kind.Element", rules: Scale(0.5))"#);
    let fire = plain(&mut f, FIRE);
    assert_eq!((fire.dealt, fire.parts()), (20.0, &[][..]));
    assert_eq!(plain(&mut f, PHYSICAL).dealt, 40.0);
}

#[test]
fn converting_all_of_a_kind_takes_its_tag_off_the_hit() {
    let mut f = guarded(r#"(rules: Convert("Kind.Element", "Kind.Element.Cold"))"#);
    let hit = plain(&mut f, FIRE);
    assert_eq!(amounts(&hit), [0.0, 40.0]);
    assert_eq!(names(&f, hit.tags()), ["Melee", COLD]);
    assert_eq!(hit.adjustments(), []);
    // What is of that kind already stays one part.
    assert_eq!(plain(&mut f, COLD).parts(), []);
}

#[test]
fn conversions_follow_one_another_and_may_keep_or_add() {
    let half = r#"(rules: Convert("Kind.Physical", "Kind.Element.Fire", 0.5))"#;
    let twice = plain(&mut guarded(&[half; 2].join(",")), PHYSICAL);
    assert_eq!(amounts(&twice), [10.0, 30.0]);

    let mut f = guarded(
        r#"(rules: [Convert(from: "Kind.Element.Fire", to: "Kind.Element.Cold", share: 2, keep: true),
            AddPart("hit.amount / 10", "Spell")])"#,
    );
    let hit = mixed(&mut f);
    assert_eq!(
        (amounts(&hit), hit.dealt),
        (vec![30.0, 10.0, 20.0, 6.0], 66.0)
    );
}

#[test]
fn a_removed_tag_is_hidden_from_later_interceptors() {
    let mut f = guarded(
        r#"(on: DamageDealt, rules: Untag("Kind.Element")), (parts: "Kind.Element.Fire", rules: Cancel)"#,
    );
    let hit = plain(&mut f, FIRE);
    assert_eq!(
        (hit.dealt, names(&f, hit.tags())),
        (40.0, vec!["Melee".into()])
    );
}

#[test]
fn cancelling_a_part_cancels_the_hit_only_if_it_was_the_last() {
    let mut f = guarded(r#"(parts: "Kind.Element.Fire", rules: Cancel)"#);
    let hit = mixed(&mut f);
    assert_eq!((hit.dealt, hit.cancelled), (30.0, false));
    assert_eq!(names(&f, hit.tags()), ["Melee", PHYSICAL]);
    let hit = plain(&mut f, FIRE);
    assert_eq!(
        (hit.dealt, hit.cancelled, hit.mitigated()),
        (0.0, true, 40.0)
    );
}

#[test]
fn a_part_bypasses_a_shield_alone() {
    let mut f = guarded(r#"(stage: Absorb, bypassed_by: "Kind.Physical", rules: Absorb("left"))"#);
    let dealt = [(); 3].map(|()| mixed(f.set("health", 100.0)).dealt);
    assert_eq!(dealt, [30.0, 30.0, 40.0]);
}

#[test]
fn the_lethal_stage_asks_about_the_whole_hit() {
    let mut f = guarded(r#"(stage: Lethal, parts: "Kind.Element", rules: Amount(0))"#);
    assert_eq!(mixed(f.set("health", 41.0)).dealt, 40.0);
    assert_eq!(mixed(f.set("health", 35.0)).dealt, 30.0);
}

#[test]
fn steps_that_follow_see_their_own_parts() {
    let mut f = guarded(
        r#"(parts: "Kind.Element.Fire", rules: Scale(0.5), then: [Cue(tag: "A", magnitude: "hit.dealt"), Cue(tag: "B", magnitude: "hit.mitigated")]),
        (then: Cue(tag: "C", magnitude: "hit.dealt"))"#,
    );
    mixed(&mut f);
    assert_eq!(f.marks(), "A=5@0, B=5@0, C=35@0");
    // Overkill is shared too, and nothing is left over for the next hit.
    f.damage(f.me, 1.0);
    mixed(f.set("health", 7.0).forget());
    assert_eq!(f.marks(), "A=1@0, B=5@0, C=7@0");
}

#[test]
fn steps_blasts_and_stacks_work_out_each_part() {
    let mut f = Fight::new(&format!(
        r#"{KINDS}, effects: {{ "rot": (duration: 1, period: 1, stacking: (limit: 3),
            damage: (parts: {{ "{FIRE}": 2, "{COLD}": "stacks + 5", "{PHYSICAL}": "armor" }})) }},
        abilities: {{
            "each": (steps: [Target(Radius(9)), Damage(parts: {{ "{FIRE}": "target.x", "{COLD}": 1 }})]),
            "blast": (steps: Radial(parts: {{ "{FIRE}": 30, "{COLD}": 10 }}, radius: 4, minimum: 0)),
        }}"#
    ));
    f.foe(2.5, 0.0);
    f.foe(6.0, 0.0);
    f.cast("each")
        .cast("blast")
        .apply("rot")
        .apply("rot")
        .run_to(1.0);
    let parts = Vec::from_iter(hits(&mut f).iter().map(amounts));
    assert_eq!(parts, [[2.5, 1.0], [6.0, 1.0], [15.0, 5.0], [4.0, 7.0]]);
}

#[test]
fn parts_are_limited_and_numbers_stay_finite() {
    let tags = Vec::from_iter((0..40).map(|n| format!("\"T{n}\"")));
    let rules = Vec::from_iter(tags.iter().map(|tag| format!("AddPart(1e308, {tag})")));
    let mut f = Fight::new(&format!(
        r#"tags: [{}], effects: {{ "guard": (duration: 1, interceptors: (rules: [{}, Scale(0.5)])) }}"#,
        tags.join(","),
        rules.join(",")
    ));
    let too_many = Hit::damage(1.0).parts([(f.id("T0"), 1.0); limits::HIT_PARTS + 1]);
    assert_eq!(f.sim.edit().hit(f.me, &too_many), Err(Error::Limit));
    let not_finite = Hit::damage(1.0).parts([(f.id("T0"), f64::NAN)]);
    assert!(matches!(
        f.sim.edit().hit(f.me, &not_finite),
        Err(Error::NotFinite(_))
    ));

    f.apply("guard");
    let hit = f.damage(f.me, 1.0);
    assert_eq!(hit.parts().len(), limits::HIT_PARTS);
    assert!(hit.overkill.is_finite() && amounts(&hit).iter().all(|it| it.is_finite()));
    assert!(matches!(
        f.faults()[0],
        Fault::Limit {
            limit: limits::Limit::HitParts,
            ..
        }
    ));
}

#[test]
fn mistakes_are_reported_at_load() {
    for (steps, words) in [
        ("Damage(to: \"self\")", "needs `amount`"),
        (
            "Damage(amount: 1, parts: {\"Fire\": 1}, to: \"self\")",
            "and not both",
        ),
        ("Damage(parts: {}, to: \"self\")", "at least one part"),
        ("Damage(parts: {\"Fier\": 1}, to: \"self\")", "`Fire`"),
        ("Damage(parts: {\"Fire\": -1}, to: \"self\")", "at least 0"),
    ] {
        assert_rejected(&ability(steps, ""), words);
    }
    for (interceptor, words) in [
        (r#"(rules: Convert("Fire", "Spell", 40))"#, "40% is 0.4"),
        (
            r#"(on: EffectTaken, rules: Untag("Fire"))"#,
            "an effect has no parts",
        ),
        (
            r#"(on: EffectGiven, parts: "Fire")"#,
            "an effect has no parts",
        ),
    ] {
        assert_rejected(&content(interceptor, ""), words);
    }
}

#[test]
fn changing_a_whole_hit_for_one_of_its_kinds_is_a_warning() {
    let warnings = |fields: &str| {
        let convert = format!(r#"(rules: Convert("{PHYSICAL}", "{FIRE}", 0.5))"#);
        let content = load(&content(
            &format!("{convert}, ({fields}, rules: Scale(0.5))"),
            "",
        ));
        let warnings = content.warnings().iter();
        warnings
            .filter(|it| it.to_string().contains("only partly"))
            .count()
    };
    assert_eq!(warnings(r#"when: "tagged(Kind.Element)""#), 1);
    assert_eq!(warnings(r#"when: "tagged(Kind)""#), 0);
    assert_eq!(
        warnings(r#"when: "tagged(Kind.Element)", parts: All([])"#),
        0
    );
    let mut f = guarded(r#"(when: "tagged(Kind.Element)", parts: All([]), rules: Scale(0.5))"#);
    assert_eq!(mixed(&mut f).dealt, 20.0);
}
