//! The boss's second phase.

use hecs_gas::Hit;

use crate::support::{Bout, assert_near};

#[test]
fn below_two_fifths_of_its_health_it_drops_its_attack_and_stands_through_a_roar() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.pair([2.0, 0.0]);
    bout.set(boss, "health", 480.0);
    bout.run_until(|bout| bout.view().reticle(boss).is_some());
    assert!(bout.uses("boss.rage").is_empty());

    let (place, wounded) = (bout.place(boss), bout.seconds());
    bout.damage(boss, 1.0);
    bout.run(0.5);
    bout.put(hero, [11.0, 0.0]);
    bout.damage(boss, 100.0);
    bout.run(1.09);
    assert_eq!(bout.uses("boss.rage"), [wounded]);
    assert_eq!(
        bout.times("ability_ended", "reason", "cancelled"),
        [wounded]
    );
    assert!(bout.is_running(boss, "boss.rage"));
    assert_eq!(
        (
            bout.place(boss),
            bout.times("cue", "tag", "Cue.Duel.Roar").len()
        ),
        (place, 1)
    );
    bout.run(0.02);
    assert!(!bout.is_running(boss, "boss.rage"));
}

#[test]
fn afterwards_its_montages_are_faster_and_it_hits_harder() {
    let mut bout = Bout::open();
    let (boss, hero) = bout.tame_pair([2.0, 0.0]);
    bout.activate(boss, "boss.rage", hero).unwrap();
    bout.run(2.0);
    bout.activate(boss, "boss.strong", hero).unwrap();
    bout.run(2.0);
    assert_eq!(bout.wounds("hero"), [28.0]);
    assert_near(
        bout.times("hit", "actor", "hero")[0],
        2.0 + 1.0 / 1.3,
        0.002,
    );
}

#[test]
fn it_never_rages_twice_even_if_it_is_healed_or_its_roar_is_cut_short() {
    let mut bout = Bout::open();
    let boss = bout.add("boss", "boss", [0.0, 0.0]);
    bout.damage(boss, 800.0);
    bout.run(0.5);
    let roar = bout.view().activations(boss).last().unwrap().handle;
    assert!(bout.edit().cancel(roar));
    bout.run(3.0);
    bout.edit().hit(boss, &Hit::heal(800.0)).unwrap();
    bout.run(1.0);
    bout.damage(boss, 800.0);
    bout.run(5.0);
    assert_eq!(bout.uses("boss.rage"), [0.0]);
    assert!(bout.activate(boss, "boss.rage", boss).is_err());
}

#[test]
fn it_does_not_rage_when_the_same_blow_kills_it() {
    let mut bout = Bout::open();
    let (boss, _) = bout.pair([2.0, 0.0]);
    bout.run(0.5);
    bout.damage(boss, 1200.0);
    bout.run(5.0);
    assert_eq!(
        (bout.uses("boss.rage"), bout.events("died").count()),
        (vec![], 1)
    );
}
