//! The hit check, the dodge and the aimed spell.

use hecs_gas::hecs::Entity;
use hecs_gas::{Content, DebugColor, Figure, Registry, Time, Vec3};

use crate::support::{Bout, assert_near};

fn with_hero() -> (Bout, Entity) {
    let mut bout = Bout::open();
    bout.combat.set_debug(true);
    let hero = bout.add("hero", "hero", [0.0, 0.0]);
    (bout, hero)
}

fn swing_hits(at: [f32; 2], attributes: &[(&str, f64)]) -> bool {
    let (mut bout, hero) = with_hero();
    bout.add("dummy", "character", at);
    attributes
        .iter()
        .for_each(|&(name, base)| bout.set(hero, name, base));
    bout.tap(hero, "attack");
    bout.run(1.0);
    !bout.wounds("dummy").is_empty()
}

#[test]
fn the_duel_loads_alone_without_a_warning() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/abilities/duel.ron");
    assert_eq!(
        Content::load(path, &Registry::new()).unwrap().warnings(),
        []
    );
}

#[test]
fn each_swing_sends_its_number_and_a_second_ability_deals_damage_by_it() {
    let (mut bout, hero) = with_hero();
    bout.add("dummy", "character", [1.5, 0.0]);
    for _ in 0..3 {
        bout.tap(hero, "attack");
        bout.run(0.3);
    }
    bout.run(1.0);
    let checks = bout
        .events("gameplay_event")
        .filter(|it| it.text("tag") == Some("Event.Character.Action.AttackHitCheck"));
    let sent: Vec<_> = checks
        .map(|it| (it.actor().unwrap(), it.number("magnitude").unwrap()))
        .collect();
    assert_eq!(sent, [("hero", 1.0), ("hero", 2.0), ("hero", 3.0)]);
    assert_eq!(bout.uses("hero.combo"), [0.0]);
    assert_eq!(bout.uses("hero.hit_check"), [0.15, 0.5, 1.0]);
    assert_eq!(
        bout.times("ability_ended", "ability", "hero.hit_check"),
        [0.15, 0.5, 1.0]
    );
    assert_eq!(bout.wounds("dummy"), [10.0, 15.0, 20.0]);
    assert!(bout.wounds("hero").is_empty());
    let census = bout.view().census();
    assert_eq!((census.runs, census.tasks, census.target_actors), (0, 0, 0));
}

#[test]
fn one_press_is_one_swing() {
    let (mut bout, hero) = with_hero();
    bout.tap(hero, "attack");
    bout.run(2.0);
    assert_eq!(bout.uses("hero.hit_check"), [0.15]);
}

#[test]
fn a_target_straight_ahead_is_hit_at_2_29_and_missed_at_2_31() {
    assert!(swing_hits([2.29, 0.0], &[]));
    assert!(!swing_hits([2.31, 0.0], &[]));
}

#[test]
fn the_sweep_has_a_radius_of_half_a_metre_and_does_not_reach_behind() {
    assert!(swing_hits([1.0, 0.89], &[]));
    assert!(!swing_hits([1.0, 0.91], &[]));
    assert!(!swing_hits([-0.9, 0.0], &[]));
}

#[test]
fn range_and_radius_come_from_attributes() {
    for attribute in [("attack_range", 1.5), ("attack_radius", 1.0)] {
        assert!(swing_hits([2.79, 0.0], &[attribute]));
        assert!(!swing_hits([2.81, 0.0], &[attribute]));
    }
}

#[test]
fn of_two_in_line_only_the_nearer_is_hit() {
    let (mut bout, hero) = with_hero();
    bout.add("far", "character", [2.1, 0.0]);
    bout.add("near", "character", [1.2, 0.0]);
    bout.tap(hero, "attack");
    bout.run(1.0);
    assert_eq!(
        (bout.wounds("near"), bout.wounds("far")),
        (vec![10.0], vec![])
    );
}

#[test]
fn a_miss_is_an_empty_handle_and_not_a_cancel() {
    let (mut bout, hero) = with_hero();
    bout.tap(hero, "attack");
    bout.run(1.0);
    let found: Vec<_> = bout
        .events("targeted")
        .map(|it| it.get("targets").unwrap().items().len())
        .collect();
    assert_eq!(found, [0]);
    assert_eq!(
        bout.times("ability_ended", "reason", "completed"),
        [0.15, 0.35]
    );
}

#[test]
fn the_debug_capsule_is_green_for_a_hit_and_red_for_a_miss_and_lasts_five_seconds() {
    for (distance, color) in [(2.0, DebugColor::Green), (3.0, DebugColor::Red)] {
        let (mut bout, hero) = with_hero();
        bout.add("dummy", "character", [distance, 0.0]);
        bout.tap(hero, "attack");
        bout.run(5.14);
        let &[shape] = bout.combat.debug_shapes() else {
            panic!("one swing draws one shape")
        };
        let capsule = Figure::Capsule {
            from: Vec3::X * 0.4,
            to: Vec3::X * 1.4,
            radius: 0.5,
        };
        assert_eq!(
            (shape.figure, shape.color, shape.until - shape.from),
            (capsule, color, Time::from_secs(5.0))
        );
        bout.run(0.05);
        assert_eq!(bout.combat.debug_shapes(), []);
    }
}

#[test]
fn the_reticle_follows_the_aim_as_far_as_the_spell_reaches() {
    let (mut bout, hero) = with_hero();
    assert_eq!(bout.view().reticle(hero), None);
    bout.tap(hero, "spell");
    for (aim, shown) in [
        ([3.0, 1.0], [3.0, 1.0]),
        ([-2.0, 5.0], [-2.0, 5.0]),
        ([16.0, 0.0], [8.0, 0.0]),
    ] {
        bout.combat.aim(hero, [aim[0], aim[1], 0.0]);
        bout.run(0.5);
        assert_eq!(
            bout.view().reticle(hero).unwrap().position.truncate(),
            shown.into()
        );
    }
}

#[test]
fn cancelling_the_aim_costs_nothing() {
    let (mut bout, hero) = with_hero();
    bout.tap(hero, "spell");
    bout.run(0.1);
    bout.combat.cancel_aim(hero);
    bout.run(0.1);
    assert_eq!(bout.get(hero, "stamina"), 100.0);
    assert_eq!(
        bout.view()
            .can_activate(hero, bout.content().ability("hero.meteor").unwrap()),
        Ok(())
    );
    let census = bout.view().census();
    assert_eq!((census.zones, census.target_actors), (0, 0));
}

#[test]
fn confirming_the_aim_pays_and_the_meteor_falls_there() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.tame_pair([-1.5, 0.0]);
    bout.combat.aim(hero, boss);
    bout.tap(hero, "spell");
    bout.run(0.1);
    bout.combat.confirm_aim(hero);
    bout.run(0.1);
    let cooldown = bout
        .view()
        .cooldown(hero, bout.content().ability("hero.meteor").unwrap())
        .unwrap();
    assert_eq!(
        (bout.get(hero, "stamina"), cooldown.left.as_secs()),
        (70.0, 7.9)
    );
    bout.run(1.0);
    assert_eq!(bout.times("hit", "actor", "boss"), [0.9]);
    assert_eq!(
        (bout.wounds("boss"), bout.wounds("hero")),
        (vec![60.0], vec![])
    );
}

#[test]
fn a_dodge_through_a_blow_avoids_it_and_strengthens_the_hero() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.tame_pair([1.5, 0.0]);
    bout.activate(boss, "boss.special", hero).unwrap();
    bout.run(1.1);
    bout.tap(hero, "dodge");
    bout.run(0.5);
    assert_eq!(
        (bout.get(hero, "health"), bout.get(hero, "attack")),
        (170.0, 15.0)
    );
    assert_near(bout.place(hero).x, 4.5, 1e-3);
}
