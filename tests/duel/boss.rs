//! How the boss wanders, chases, strikes, reacts and dies.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Refusal, Value, Vec3};

use crate::support::{Bout, assert_near};

const MELEE: [&str; 3] = ["boss.weak", "boss.strong", "boss.special"];

/// A boss that cannot throw, so that it always comes to the hero.
fn brawler(bout: &mut Bout, hero_at: [f32; 2]) -> (Entity, Entity) {
    let (boss, hero) = bout.pair(hero_at);
    let throw = bout.content().ability("boss.throw").unwrap();
    let grant = bout
        .view()
        .grants(boss)
        .find(|grant| grant.ability == throw)
        .unwrap();
    bout.edit().revoke(grant.handle);
    (boss, hero)
}

#[test]
fn alone_it_walks_to_random_reachable_points_and_waits_a_second_at_each() {
    let mut bout = Bout::new(
        3,
        Arena::builder()
            .size(14.0, 14.0)
            .wall([2.0, -7.0], [2.0, 7.0], 0.5),
    );
    let boss = bout.add("boss", "boss", [0.0, 0.0]);
    let spot = bout.content().key("wander_spot").unwrap();
    let mut stops = Vec::new();
    for _ in 0..8 {
        bout.run_until(|bout| bout.is_in(boss, "Wait"));
        let (arrived, place) = (bout.seconds(), bout.place(boss));
        let Value::Point(goal) = bout.view().key(boss, spot) else {
            panic!("it chose no point")
        };
        assert!(
            place.distance(goal.truncate()) < 0.5,
            "{place} is not {goal}"
        );
        assert!(
            goal.x < 2.0 && !stops.contains(&goal),
            "{goal} is beyond the wall, or not new"
        );
        stops.push(goal);
        bout.run_until(|bout| bout.place(boss) != place);
        assert_near(bout.seconds() - arrived, 1.0, 0.011);
    }
}

#[test]
fn it_records_where_it_sees_the_player_and_chases() {
    let mut bout = Bout::open();
    let (boss, hero) = brawler(&mut bout, [10.0, 0.0]);
    let key = bout.content().key("foe_position").unwrap();
    for place in [[10.0, 0.0], [3.0, 9.0]] {
        bout.put(hero, place);
        bout.run(0.5);
        assert_eq!(
            bout.view().key(boss, key),
            Value::Point(Vec3::new(place[0], place[1], 0.0))
        );
        assert!(bout.is_in(boss, "chase"));
        let before = bout.place(boss).distance(place.into());
        bout.run(1.0);
        assert_near(before - bout.place(boss).distance(place.into()), 3.0, 0.06);
    }
}

#[test]
fn a_wall_hides_the_player() {
    let mut bout = Bout::new(
        1,
        Arena::builder()
            .size(14.0, 14.0)
            .wall([2.0, -7.0], [2.0, 7.0], 0.5),
    );
    let (boss, _) = bout.pair([3.0, 0.0]);
    bout.run(10.0);
    assert!(bout.is_in(boss, "wander"));
    assert_eq!(bout.events("ability_activated").count(), 0);
}

#[test]
fn it_does_not_chase_while_it_attacks() {
    let mut bout = Bout::open();
    let (boss, hero) = brawler(&mut bout, [2.0, 0.0]);
    bout.run_until(|bout| bout.view().montage(boss).is_some());
    let place = bout.place(boss);
    bout.put(hero, [8.0, 0.0]);
    while bout.view().montage(boss).is_some() {
        assert_eq!(bout.place(boss), place);
        bout.run(0.01);
    }
    assert_eq!(bout.times("ability_ended", "reason", "completed").len(), 1);
}

#[test]
fn in_melee_it_picks_weak_strong_and_special_four_to_three_to_two() {
    let mut bout = Bout::open();
    let (_, hero) = bout.pair([2.0, 0.0]);
    let invulnerable = bout.content().tag("State.Invulnerable").unwrap();
    bout.edit().add_tag(hero, invulnerable).unwrap();
    let mut uses = [0.0; 3];
    while uses.iter().sum::<f64>() < 1500.0 {
        bout.step_by(hecs_gas::Time::from_secs(60.0));
        bout.run(0.0);
        (0..3).for_each(|kind| uses[kind] += bout.uses(MELEE[kind]).len() as f64);
        assert!(bout.uses("boss.throw").is_empty());
        bout.log.clear();
    }
    for (count, weight) in uses.into_iter().zip([4.0, 3.0, 2.0]) {
        // Three standard deviations.
        assert_near(count / uses.iter().sum::<f64>(), weight / 9.0, 0.04);
    }
}

#[test]
fn after_a_blow_it_faces_the_player_and_creeps_closer_with_quarter_second_pauses() {
    let mut bout = Bout::open();
    let (boss, hero) = brawler(&mut bout, [2.0, 0.0]);
    bout.run_until(|bout| {
        bout.view()
            .montage(boss)
            .is_some_and(|it| it.section == "recover")
    });
    let start = bout.place(boss);
    bout.put(hero, [start.x, start.y + 6.0]);
    bout.run_until(|bout| bout.is_in(boss, "creep"));
    assert_near(bout.view().pose(boss).unwrap().facing.y, 1.0, 1e-3);
    for _ in 0..2 {
        let before = bout.place(boss);
        bout.run_until(|bout| bout.is_in(boss, "Wait"));
        let (paused, place) = (bout.seconds(), bout.place(boss));
        assert_near(place.y - before.y, 0.225, 0.03);
        bout.run_until(|bout| bout.place(boss) != place);
        assert_near(bout.seconds() - paused, 0.25, 0.011);
    }
}

#[test]
fn each_attack_has_its_own_montage_and_lands_as_its_wind_up_ends() {
    for (attack, (time, damage)) in MELEE
        .into_iter()
        .zip([(0.7, 10.0), (1.0, 20.0), (1.2, 25.0)])
    {
        let mut bout = Bout::open();
        let (boss, hero) = bout.tame_pair([0.0, 2.0]);
        bout.activate(boss, attack, hero).unwrap();
        bout.run(3.0);
        assert_eq!(bout.times("montage_played", "montage", attack), [0.0, time]);
        assert_eq!(
            (bout.times("hit", "actor", "hero"), bout.wounds("hero")),
            (vec![time], vec![damage])
        );
        assert_eq!(bout.view().census().runs, 0);
    }
}

#[test]
fn the_area_shown_during_a_wind_up_is_the_area_that_is_hit() {
    let places = (-5..=5).flat_map(|x| (0..=4).map(move |y| [x as f32 * 1.2, y as f32]));
    for attack in MELEE {
        let mut outcomes = [0, 0];
        for place in places.clone() {
            let mut bout = Bout::open();
            let (boss, hero) = bout.tame_pair([2.0, 0.0]);
            bout.activate(boss, attack, hero).unwrap();
            bout.put(hero, place);
            bout.run(0.1);
            let is_warned = !bout.view().reticle(boss).unwrap().targets.is_empty();
            bout.run(1.2);
            assert_eq!(
                bout.wounds("hero").len(),
                usize::from(is_warned),
                "{attack} at {place:?}"
            );
            outcomes[usize::from(is_warned)] += 1;
        }
        assert!(!outcomes.contains(&0));
    }
}

#[test]
fn no_attack_starts_while_any_montage_plays() {
    let attacks = MELEE.into_iter().chain(["boss.throw"]);
    for playing in attacks
        .clone()
        .chain(["boss.rage", "boss.flinch", "boss.stagger"])
    {
        let mut bout = Bout::open();
        let (boss, hero) = bout.tame_pair([9.0, 0.0]);
        bout.activate(boss, playing, hero).unwrap();
        bout.run(0.1);
        for attack in attacks.clone().filter(|&attack| attack != playing) {
            assert_eq!(
                bout.activate(boss, attack, hero),
                Err(Refusal::Condition),
                "{attack} in {playing}"
            );
        }
        bout.run_until(|bout| bout.view().montage(boss).is_none());
        assert_eq!(bout.activate(boss, "boss.weak", hero), Ok(()));
    }
}

#[test]
fn a_light_hit_makes_it_flinch_only_when_idle_and_a_heavy_one_breaks_its_attack() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.tame_pair([2.0, 0.0]);
    bout.damage(boss, 19.0);
    bout.run(2.0);
    bout.activate(boss, "boss.strong", hero).unwrap();
    bout.damage(boss, 19.0);
    bout.run(0.5);
    assert!(bout.is_running(boss, "boss.strong"));
    bout.damage(boss, 20.0);
    bout.run(2.0);
    assert_eq!(
        (bout.uses("boss.flinch"), bout.uses("boss.stagger")),
        (vec![0.0], vec![2.5])
    );
    assert!(bout.wounds("hero").is_empty());
}

#[test]
fn when_it_dies_its_blow_never_lands_and_it_does_nothing_more() {
    let mut bout = Bout::open();
    let (boss, _) = bout.pair([2.0, 0.0]);
    bout.run_until(|bout| bout.view().montage(boss).is_some());
    bout.damage(boss, 1200.0);
    let place = bout.place(boss);
    bout.run(5.0);
    assert!(!bout.view().is_alive(boss));
    assert_eq!(
        (
            bout.events("died").count(),
            bout.events("ability_activated").count()
        ),
        (1, 1)
    );
    assert_eq!((bout.place(boss), bout.wounds("hero")), (place, vec![]));
}
