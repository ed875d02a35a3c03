//! The numbers that an actor keeps about each other one.

use crate::fight::*;

const THREAT: &str = r#"tallies: ["threat", "marks"], tag_rules: { "A": (unseen: true) },
    effects: {
        "angry": (duration: Infinite, survives_death: true,
            triggers: (on: "Combat.Damaged", steps: AdjustTally("threat", "hit.dealt", "hit.attacker"))),
        "fixated": (duration: Infinite, modifiers: Add("armor", "tally(threat, top_tallied(threat))")),
    }"#;

/// Three foes have hit `me` for 10, 30 and 10.
fn provoked(steps: &str) -> (Fight, [Entity; 3]) {
    let mut f = Fight::new(&ability(steps, THREAT));
    let foes = [2.0, 4.0, 6.0].map(|x| f.foe(x, 0.0));
    f.apply("angry");
    for (foe, amount) in [(2, 10.0), (1, 20.0), (0, 10.0), (1, 10.0)] {
        f.hit(f.me, Hit::damage(amount).attacker(foes[foe]));
    }
    (f, foes)
}

fn threat(f: &Fight) -> Vec<(Entity, f64)> {
    f.view().tallied(f.me, "threat").unwrap()
}

#[test]
fn numbers_add_up_for_each_other_actor_and_ties_go_to_the_oldest() {
    let (mut f, [a, b, c]) = provoked("");
    assert_eq!(threat(&f), [(b, 30.0), (a, 10.0), (c, 10.0)]);
    assert_eq!(f.get("sum(tallied(threat), tally(threat, item))"), 50.0);
    assert_eq!(
        f.get("count(tallied(marks)) + tally(threat, self) + tally(threat, none)"),
        0.0
    );
    assert_eq!(f.view().tallied(a, "threat"), Some(Vec::new()));
    assert_eq!(f.view().tallied(a, "nothing"), None);
    assert_eq!(f.count("TallyChanged"), 4);
}

#[test]
fn the_top_is_live_and_passes_over_the_dead_the_unseen_and_the_gone() {
    let (mut f, [a, b, c]) = provoked("");
    assert_eq!(f.apply("fixated").get("armor"), 30.0);
    f.hit(f.me, Hit::damage(5.0).attacker(c));
    f.damage(b, 100.0);
    assert_eq!(f.get("armor"), 15.0);
    let unseen = f.id("A");
    f.sim.edit().add_tag(c, unseen).unwrap();
    assert_eq!(f.get("armor"), 10.0);
    f.sim.edit().despawn(a).unwrap();
    assert_eq!(f.get("armor"), 0.0);
    assert_eq!(threat(&f), [(b, 30.0), (c, 15.0)]);
    assert_eq!(f.set_on(b, "health", 1.0).get("armor"), 30.0);
}

#[test]
fn target_is_whichever_side_is_not_self() {
    let (mut f, [_, b, _]) =
        provoked(r#"SetTally("threat", "tally(threat, target) - 10", "tallied(threat)")"#);
    assert_eq!(threat(f.cast("it")), [(b, 20.0)]);

    let (mut f, foes) =
        provoked(r#"Target(Everyone), SetTally("marks", "target.x", "self", "targets")"#);
    f.cast("it");
    let marks = foes.map(|foe| f.view().tallied(foe, "marks").unwrap());
    assert_eq!(marks, [2.0, 4.0, 6.0].map(|x| vec![(f.me, x)]));
}

#[test]
fn a_search_chooses_by_a_tally() {
    let search = r#"Target(Radius(radius: 9, order: Highest("tally(threat, target)"), limit: 1)), Damage(1)"#;
    let (mut f, foes) = provoked(search);
    f.cast("it");
    assert_eq!(foes.map(|foe| f.health(foe)), [100.0, 99.0, 100.0]);
}

#[test]
fn a_sum_that_is_not_finite_is_a_fault_and_changes_nothing() {
    let (mut f, [_, b, _]) =
        provoked(r#"Repeat(2, AdjustTally("threat", 1e308, "top_tallied(threat)"))"#);
    assert_eq!(f.cast("it").faults().len(), 1);
    assert_eq!(threat(&f)[0], (b, 1e308));
}

#[test]
fn a_full_tally_refuses_a_newcomer_until_somebody_has_gone() {
    let steps = r#"Target(Everyone), AdjustTally("threat", 1)"#;
    let content = load(&ability(steps, THREAT));
    let mut sim = Simulation::new(content.clone(), ());
    let spawn = |_| sim.spawn("dummy", Pose::default()).unwrap();
    let actors: Vec<Entity> = (0..limits::REMEMBERED + 2).map(spawn).collect();
    let (me, last, it) = (
        actors[0],
        actors[actors.len() - 1],
        content.ability("it").unwrap(),
    );
    sim.edit().grant(me, it).unwrap();
    sim.edit().activate(me, it).unwrap();
    assert_eq!(sim.combat.last_limit(), Some(limits::Limit::Remembered));
    assert_eq!(
        sim.view().tallied(me, "threat").unwrap().len(),
        limits::REMEMBERED
    );
    sim.edit().despawn(actors[1]).unwrap();
    sim.edit().activate(me, it).unwrap();
    assert_eq!(
        sim.view().tallied(me, "threat").unwrap().last(),
        Some(&(last, 1.0))
    );
}

#[test]
fn a_misspelt_tally_is_an_error_with_a_hint() {
    let hint = "did you mean `threat`";
    assert_rejected(
        &ability(r#"AdjustTally("thraet", 1, "self")"#, THREAT),
        hint,
    );
    assert_rejected(&ability(r#"Wait("tally(thraet, self)")"#, THREAT), hint);
}
