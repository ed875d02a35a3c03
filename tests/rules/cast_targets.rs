//! An ability's `target`: what a press is cast at, and why it is refused.

use crate::fight::*;

const KIT: &str = r#"
    tag_rules: { "Casting": (untargetable: true) },
    abilities: {
        "smite": (
            tags: "Spell", input: "fire", values: { "reach": 5 }, cost: { "mana": 10 },
            target: Actor(range: "reach", teams: Hostile, when: "target.armor < 10"),
            target_blocked_by: "Rooted",
            steps: Damage(10),
        ),
        "beam": (extends: "smite", input: "alt", mode: WhileHeld, cooldown: 100),
        "slow": (
            target: Actor(range: 5, recheck: true), cost: { "mana": 10 },
            steps: [Wait(1), Commit, Damage(10, "targets")],
        ),
        "mend": (target: Actor(teams: Friendly, unaimed: Myself), steps: Heal(10, "targets")),
        "leap": (target: Actor(range: 5, unaimed: Point), steps: Teleport("targets")),
        "blink": (target: Point(range: 4, clamp: true), steps: Teleport("targets")),
        "step": (target: Point(4), steps: Teleport("targets")),
        "roll": (target: Direction(3), steps: Teleport("targets")),
    },
    effects: { "lens": (duration: Infinite, ability_modifiers: Add("reach", 3, "Spell")) },
"#;

fn aim(f: &mut Fight, at: impl Into<Aim>) -> &mut Fight {
    f.sim.combat.aim(f.me, at);
    // Input takes effect with the next edit.
    f.set("attack", 10.0)
}

fn verdict(f: &mut Fight, at: impl Into<Aim>) -> Result<(), Refusal> {
    aim(f, at);
    f.view().can_activate(f.me, f.id("smite"))
}

#[test]
fn a_press_takes_the_aimed_actor_of_two_that_overlap() {
    let mut f = Fight::new(KIT);
    f.grant("smite");
    let (first, second) = (f.foe(3.0, 0.0), f.foe(3.0, 0.0));
    aim(&mut f, second).tap("fire").run_to(0.1);
    assert_eq!([f.health(first), f.health(second)], [100.0, 90.0]);
}

#[test]
fn a_refusal_says_which_check_failed() {
    let mut f = Fight::new(KIT);
    f.grant("smite");
    let (me, friend, foe) = (f.me, f.friend(1.0, 2.0), f.foe(5.5, 0.0));
    assert_eq!(verdict(&mut f, [5.5, 0.0, 0.0]), Err(Refusal::NoTarget));
    assert_eq!(verdict(&mut f, friend), Err(Refusal::TargetTeam));
    assert_eq!(verdict(&mut f, me), Err(Refusal::TargetTeam));
    assert_eq!(verdict(&mut f, foe), Ok(()));

    let rooted = f.id("Rooted");
    f.sim.edit().add_tag(foe, rooted).unwrap();
    assert_eq!(verdict(&mut f, foe), Err(Refusal::TargetTags(rooted)));
    f.teleport(foe, 7.5, 0.0);
    let refusal = verdict(&mut f, foe).unwrap_err();
    assert_eq!(f.content.explain(refusal), "out of range by 2.00");
    f.set_on(foe, "armor", 10.0);
    assert_eq!(verdict(&mut f, foe), Err(Refusal::TargetFilter));
    let phased = f.id("Casting");
    f.sim.edit().add_tag(foe, phased).unwrap();
    assert_eq!(verdict(&mut f, foe), Err(Refusal::Untargetable));
    f.damage(foe, 100.0);
    assert_eq!(verdict(&mut f, foe), Err(Refusal::TargetKind));
    assert_eq!(f.activate("smite"), Err(Refusal::TargetKind));
    assert_eq!(f.get("mana"), 100.0);
}

#[test]
fn a_wall_refuses_it() {
    let mut f = Fight::within(KIT, open_ground().wall([2.0, -3.0], [2.0, 3.0], 0.5));
    f.grant("smite");
    let foe = f.foe(4.0, 0.0);
    assert_eq!(verdict(&mut f, foe), Err(Refusal::BehindWall));
}

#[test]
fn the_range_follows_a_named_value() {
    let mut f = Fight::new(KIT);
    f.grant("smite");
    f.grant("mend");
    let foe = f.foe(8.0, 0.0);
    assert_eq!(f.view().ability_range(f.me, f.id("smite")), Some(5.0));
    assert_eq!(f.view().ability_range(f.me, f.id("mend")), None);
    assert!(verdict(&mut f, foe).is_err());
    f.apply("lens");
    assert_eq!(f.view().ability_range(f.me, f.id("smite")), Some(8.0));
    assert_eq!(verdict(&mut f, foe), Ok(()));
}

#[test]
fn a_given_target_takes_the_place_of_the_aim() {
    let mut f = Fight::new(KIT);
    f.grant("smite");
    let (aimed, given, smite) = (f.foe(3.0, 0.0), f.foe(0.0, 3.0), f.id("smite"));
    aim(&mut f, aimed);
    f.sim.edit().activate_on(f.me, smite, given).unwrap();
    assert_eq!([f.health(aimed), f.health(given)], [100.0, 90.0]);
    let nobody = f.sim.edit().activate_on(f.me, smite, Entity::DANGLING);
    assert_eq!(nobody, Err(Refusal::NoTarget));
}

#[test]
fn held_input_starts_it_once_the_target_is_in_range() {
    let mut f = Fight::new(KIT);
    f.grant("beam");
    let foe = f.foe(9.0, 0.0);
    aim(&mut f, foe).press("alt").run_to(1.0);
    assert_eq!(f.health(foe), 100.0);
    f.teleport(foe, 4.0, 0.0).run_to(1.1);
    assert_eq!(f.health(foe), 90.0);
    assert_eq!(f.count("refused"), 1);
}

#[test]
fn a_commit_can_check_the_target_again() {
    let mut f = Fight::new(KIT);
    let foe = f.foe(3.0, 0.0);
    aim(&mut f, foe).cast("slow").run_to(1.5).cast("slow");
    f.teleport(foe, 9.0, 0.0).run_to(3.0);
    assert_eq!(
        f.log("ended"),
        "ended slow Completed@1, ended slow Failed@2.5"
    );
    assert_eq!([f.health(foe), f.get("mana")], [90.0, 90.0]);
}

#[test]
fn with_no_actor_aimed_at_it_can_take_itself_or_the_point() {
    let mut f = Fight::new(KIT);
    f.set("health", 50.0).cast("mend");
    assert_eq!(f.get("health"), 60.0);
    aim(&mut f, [0.0, 4.0, 0.0]).cast("leap");
    assert_near(f.my_place(), [0.0, 4.0, 0.0]);
}

#[test]
fn points_and_directions_keep_to_their_range() {
    let mut f = Fight::new(KIT);
    f.grant("step");
    aim(&mut f, [10.0, 0.0, 0.0]);
    assert!(matches!(
        f.activate("step"),
        Err(Refusal::OutOfRange { excess: 6.0, .. })
    ));
    f.cast("blink");
    assert_near(f.my_place(), [4.0, 0.0, 0.0]);
    aim(&mut f, Aim::Direction(Vec3::Y * 0.2)).cast("roll");
    assert_near(f.my_place(), [4.0, 3.0, 0.0]);
}

#[test]
fn a_target_is_checked_at_load() {
    let with = |target: &str| format!(r#"abilities: {{ "it": (target: {target}) }}"#);
    assert_rejected(&with("Radius(3)"), "Actor");
    assert_rejected(&with("Actor(-1)"), "0");
    assert_rejected(&with(r#"Actor("random(1, 2)")"#), "random");
    assert_rejected(&with("Actor(channels: 1)"), "searches nothing");
}
