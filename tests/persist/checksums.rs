//! What the checksum covers, and how a difference is reported.

use hecs_gas::*;

use crate::support::*;

const BURNING: &str = r#"effects: { "burn": (duration: 3, stacking: (limit: 5)) },
    abilities: { "it": (cooldown: 2) }, actors: { "me": (abilities: ["it"]) }"#;

/// Changes one of two equal fights.
fn difference(change: impl Fn(&mut Solo)) -> String {
    let [mut here, there] = [(); 2].map(|()| {
        let mut f = Solo::new(BURNING);
        let burn = f.id::<EffectId>("burn");
        f.sim.edit().apply(f.me, burn).unwrap();
        f
    });
    assert_eq!(here.sim.view().first_difference(&there.sim.view()), None);
    change(&mut here);
    assert_ne!(here.sim.checksum(), there.sim.checksum());
    here.sim
        .view()
        .first_difference(&there.sim.view())
        .unwrap()
        .to_string()
}

#[test]
fn a_difference_names_the_entity_and_the_field() {
    assert_eq!(
        difference(|f| _ = f.sim.edit().hit(f.me, &Hit::damage(12.0))),
        "`me` (0v1): health.base is 88 here and 100 there"
    );
    assert_eq!(
        difference(|f| _ = f.sim.scene.set_pose(f.me, [0.0, 0.5, 0.0])),
        "`me` (0v1): pose.position[1] is 0.5 here and 0 there"
    );
    assert_eq!(
        difference(|f| {
            let burn = f.id::<EffectId>("burn");
            f.sim.edit().apply(f.me, burn).unwrap();
        }),
        "`me` (0v1): effect `burn`.stacks is 2 here and 1 there"
    );
    assert_eq!(
        difference(|f| _ = f.cast("it")),
        "`me` (0v1): cooldowns[0].id is present here and absent there"
    );
    assert_eq!(
        difference(|f| _ = f.wait(0.5)),
        "now is 0.5 s here and 0 s there"
    );
}

#[test]
fn the_checksum_covers_the_generator() {
    let [here, there] = [1, 2].map(|seed| empty(load(&text("")), seed));
    assert_ne!(here.checksum(), there.checksum());
    assert_eq!(
        here.view().first_difference(&there.view()).unwrap().field,
        "rng.state"
    );
}

#[test]
fn the_checksum_does_not_depend_on_entity_ids_or_on_watching() {
    let mut plain = scene(SCENES[0], 3);
    let mut crowded = empty(Content::starter(), 3);
    (0..50).for_each(|number| _ = crowded.world.spawn((Scenery(number),)));
    for &(name, [x, y]) in SCENES[0] {
        let spawn = Spawn::new(crowded.content().template(name).unwrap()).at([x, y, 0.0]);
        let own = crowded.world.spawn((Highlight,));
        crowded.edit().spawn(&spawn.attach_to(own)).unwrap();
    }
    crowded.combat.set_debug(true);
    crowded.combat.set_tree_tracing(true);
    run(&mut plain, 400);
    run(&mut crowded, 400);
    assert_same(&plain, &crowded, "the duel");
}

#[test]
fn a_checksum_allocates_nothing() {
    for cast in SCENES {
        let mut sim = scene(cast, 3);
        run(&mut sim, 300);
        let allocations = allocation_counter::measure(|| _ = std::hint::black_box(sim.checksum()));
        assert_eq!(allocations.count_total, 0);
    }
}

#[test]
fn the_checksum_covers_how_long_a_tree_has_yet_to_wait() {
    let [here, there] = [1.0, 2.0].map(|seconds| {
        let mut f = Solo::new(r#"trees: { "rest": Wait("armor") }, actors: { "me": () }"#);
        let (armor, rest) = (f.id("armor"), f.id("rest"));
        f.sim.edit().set_base(f.me, armor, seconds).unwrap();
        f.sim.edit().start_tree(f.me, rest).unwrap();
        f.wait(0.1);
        f.sim.edit().set_base(f.me, armor, 0.0).unwrap();
        f.sim
    });
    assert_ne!(here.checksum(), there.checksum());
}
