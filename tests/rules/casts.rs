//! Hearing of casts and interruptions, and intercepting casts.

use crate::fight::*;

const KIT: &str = r#"
    tag_rules: { "Stunned": (blocks: "Spell", cancels: "Spell") },
    montages: { "swing": (length: 2) },
    abilities: {
        "bolt": (
            tags: "Spell", target: Actor(), cost: { "mana": 10 }, cooldown: 1, vars: { "victim": "target" },
            steps: [Damage(10, "targets"), Damage(1, "event.target"), Damage(2, "victim")],
        ),
        "nova": (tags: "Spell", steps: [Target(Radius(radius: 9, teams: Hostile)), Commit, Damage(10)]),
        "slow": (
            tags: "Spell", target: Actor(), cost: { "mana": 10 },
            steps: [Set("charge", "attack"), Wait(1), Commit, Damage("charge", "targets")],
        ),
        "scoped": (tags: "Spell", target: Actor(), steps: Scope(tags: "Casting", steps: [Wait(1), Commit, Damage(10, "targets")])),
        "channel": (tags: "Spell", cost: { "mana": 10 }, steps: Repeat(2, [Commit, Wait(1), Pay({ "mana": 20 })])),
        "pose": (steps: Montage("swing")),
        "other_pose": (steps: Montage("swing")),
        "run": (steps: Dash(5, 2)),
        "shove": (steps: Dash(distance: 1, seconds: 1, who: "targets")),
        "bash": (steps: Spawn(what: "rock", toward: "target")),
        "kick": (steps: Cancel("Spell", "targets")),
        "dodge": (cancels: "Spell"),
    },
    projectiles: { "rock": (speed: 50, teams: Hostile, on_hit: Apply("stun")) },
    effects: {
        "stun": (duration: 1, grants: "Stunned"),
        "ears": (duration: Infinite, triggers: [
            (on: Committed, steps: Cue("A")),
            (on: Paid("mana"), steps: Cue(tag: "B", magnitude: "event.magnitude")),
            (on: Targeted("bolt"), when: "event.instigator != self", steps: Cue(tag: "C", magnitude: "health")),
            (on: Interrupted, when: "tagged(Stunned) and event.by == ability(bash) and event.ability == ability(slow)",
             steps: Cue(tag: "D", at: "event.instigator")),
        ]),
        "block": (duration: Infinite, interceptors: (on: CastTaken, rules: Cancel)),
        "fizzle": (duration: Infinite, interceptors: (on: CastMade, rules: [Cancel, UseUp])),
        "guarded": (duration: Infinite, interceptors: (on: CastTaken, rules: Retarget("source"))),
        "confused": (duration: Infinite, interceptors: (on: CastMade, rules: Retarget("source"))),
        "mirror": (duration: Infinite, interceptors: (on: CastTaken, rules: TakeOver)),
        "thrift": (duration: Infinite, ability_modifiers: [Add(Cost, -4), Percent(Cost, -50, "Spell")]),
    },
"#;

fn cast_at(f: &mut Fight, caster: Entity, ability: &str, target: Entity) {
    let ability: AbilityId = f.id(ability);
    if f.view().can_activate(caster, ability) == Err(Refusal::NotGranted) {
        f.sim.edit().grant(caster, ability).unwrap();
    }
    f.sim.edit().activate_on(caster, ability, target).unwrap();
}

fn give(f: &mut Fight, source: Entity, effect: &str, to: Entity) {
    let spec = f.view().spec(f.id(effect), source);
    f.sim.edit().apply_spec(to, &spec).unwrap();
}

/// A fight, its own actor, and a foe.
fn duel() -> (Fight, Entity, Entity) {
    let mut f = Fight::new(KIT);
    let (me, foe) = (f.me, f.foe(3.0, 0.0));
    (f, me, foe)
}

fn interruption(f: &mut Fight, ability: &str) -> Option<Interruption> {
    match f.event(&format!("ended {ability}")).kind {
        EventKind::AbilityEnded { interruption, .. } => interruption,
        _ => unreachable!(),
    }
}

#[test]
fn a_cast_is_heard_once_and_each_payment_as_it_is_made() {
    let (mut f, ..) = duel();
    f.apply("ears").cast("channel").run_to(3.0);
    assert_eq!(f.marks(), "B=10@0, A@0, B=20@1, B=10@1, B=20@2");
}

#[test]
fn pay_steps_follow_shares_of_the_cost_and_not_flat_amounts() {
    let (mut f, ..) = duel();
    f.apply("ears").apply("thrift").cast("channel").run_to(3.0);
    assert_eq!(f.marks(), "B=3@0, A@0, B=10@1, B=3@1, B=10@2");
}

#[test]
fn a_target_hears_before_the_first_step() {
    let (mut f, me, foe) = duel();
    f.apply("ears");
    cast_at(&mut f, foe, "bolt", me);
    assert_eq!(f.marks(), "C=100@0");
    assert_eq!(f.health(me), 87.0);
}

#[test]
fn a_stun_is_traced_to_the_ability_that_threw_it() {
    let (mut f, me, foe) = duel();
    f.apply("ears");
    cast_at(&mut f, me, "slow", foe);
    cast_at(&mut f, foe, "bash", me);
    f.run_to(0.5);
    assert_eq!(f.whom("cue D"), [foe]);
    let by = interruption(&mut f, "slow").unwrap();
    assert_eq!((by.actor, by.ability), (Some(foe), Some(f.id("bash"))));
    assert_eq!(
        (by.effect, by.tag),
        (Some(f.id("stun")), Some(f.id("Stunned")))
    );
    assert_eq!(interruption(&mut f, "bash"), None);
}

#[test]
fn the_game_learns_of_each_kind_of_interrupter() {
    for (first, second, is_own) in [
        ("slow", "kick", false),
        ("slow", "dodge", true),
        ("pose", "other_pose", true),
        ("run", "shove", false),
    ] {
        let (mut f, me, foe) = duel();
        let culprit = if is_own { me } else { foe };
        cast_at(&mut f, me, first, foe);
        cast_at(&mut f, culprit, second, me);
        let by = interruption(&mut f, first).unwrap();
        assert_eq!((by.actor, by.ability), (Some(culprit), Some(f.id(second))));
    }
    let (mut f, ..) = duel();
    f.grant("pose");
    let run = f.activate("pose").unwrap();
    f.sim.edit().cancel(run);
    assert_eq!(interruption(&mut f, "pose"), Some(Interruption::default()));
}

#[test]
fn a_blocked_cast_is_paid_for_and_does_nothing() {
    let (mut f, me, foe) = duel();
    give(&mut f, foe, "block", foe);
    give(&mut f, foe, "ears", foe);
    cast_at(&mut f, me, "bolt", foe);
    assert_eq!(
        [f.health(foe), f.get("mana"), f.get("cooldown(bolt)")],
        [100.0, 90.0, 1.0]
    );
    assert_eq!(f.marks(), "");
    assert_eq!(
        interruption(&mut f, "bolt").unwrap().effect,
        Some(f.id("block"))
    );
}

#[test]
fn one_target_of_several_blocks_only_for_itself() {
    let (mut f, _, foe) = duel();
    let other = f.foe(0.0, 4.0);
    give(&mut f, foe, "block", foe);
    f.cast("nova");
    assert_eq!([f.health(foe), f.health(other)], [100.0, 90.0]);
}

#[test]
fn the_casters_own_interceptors_can_stop_or_turn_a_cast() {
    let (mut f, me, foe) = duel();
    f.apply("fizzle").cast("nova");
    assert_eq!(f.health(foe), 100.0);
    let friend = f.friend(0.0, 3.0);
    give(&mut f, friend, "confused", me);
    cast_at(&mut f, me, "bolt", foe);
    assert_eq!([f.health(foe), f.health(friend)], [100.0, 87.0]);
}

#[test]
fn a_new_target_has_its_say_and_a_ring_of_guards_ends() {
    let (mut f, me, foe) = duel();
    let guard = f.foe(50.0, 0.0);
    give(&mut f, guard, "guarded", foe);
    cast_at(&mut f, me, "bolt", foe);
    assert_eq!([f.health(foe), f.health(guard)], [100.0, 87.0]);

    give(&mut f, foe, "guarded", guard);
    cast_at(f.run_to(1.0), me, "bolt", foe);
    assert_eq!([f.health(foe), f.health(guard)], [87.0, 87.0]);
}

#[test]
fn a_cast_sent_at_nobody_is_cancelled() {
    let (mut f, me, foe) = duel();
    f.try_apply(foe, "guarded").unwrap();
    cast_at(&mut f, me, "bolt", foe);
    assert_eq!(f.log("ended|hit"), "ended bolt Cancelled@0");
}

#[test]
fn a_cast_that_is_taken_over_goes_on_from_its_commit() {
    let (mut f, me, foe) = duel();
    give(&mut f, foe, "mirror", foe);
    give(&mut f, foe, "stun", foe);
    f.set("attack", 33.0);
    cast_at(&mut f, me, "slow", foe);
    f.run_to(3.0);
    assert_eq!(f.log("hit"), "hit 33@1");
    let EventKind::Hit(hit) = f.event("hit").kind else {
        unreachable!()
    };
    assert_eq!((f.whom("hit"), hit.attacker), (vec![me], Some(foe)));
    assert_eq!(f.view().grants(foe).count(), 0);
}

#[test]
fn a_copy_starts_from_the_top_if_its_commit_is_in_a_scope() {
    let (mut f, me, foe) = duel();
    give(&mut f, foe, "mirror", foe);
    cast_at(&mut f, me, "scoped", foe);
    f.run_to(3.0);
    assert_eq!((f.log("hit"), f.health(me)), ("hit 10@2".into(), 90.0));
}

#[test]
fn rules_must_suit_what_is_intercepted() {
    let with =
        |fields: &str| format!(r#"effects: {{ "it": (duration: 1, interceptors: ({fields})) }}"#);
    assert_rejected(&with("rules: TakeOver"), "are for casts");
    assert_rejected(
        &with("on: CastTaken, rules: Scale(2)"),
        "a cast has no amount",
    );
    assert_rejected(
        &with("on: CastMade, rules: [Cancel, TakeOver]"),
        "only one of",
    );
    assert_rejected(
        &with("on: CastTaken, rules: Retarget(3)"),
        "expected a list of targets",
    );
}
