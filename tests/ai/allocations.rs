//! Once warm, thinking, looking and asking allocate nothing.

use crate::support::Fight;

#[test]
fn a_warm_step_of_trees_sight_and_queries_allocates_nothing() {
    let mut fight = Fight::new(
        r#"queries: { "spot": (around: "self.home", items: Circle(3), tests: [Distance("self"), LineOfSight], pick: Random) },
        trees: { "main": Select(services: [Perceive("enemy", "spot")], branches: [
            If(when: "is_set(key.enemy)", watch: "key.enemy", abort: Both, then:
                Cooldown(1, Parallel(Random([Activate("jab"), Hold("bow", Wait(0.3))]), [Turn("key.enemy"), Wait(0.1)]))),
            [Query("spot", "crowd"), TimeLimit(1, MoveTo("key.crowd"))],
        ]) },
        actors: {
            "red": (extends: "able", tree: "main", senses: (sight: (radius: 4, half_angle: 60), forget: 0.5)),
            "blue": (extends: "red", team: "heroes"),
        }"#,
    );
    for pair in 0..8 {
        fight.spawn("red", [pair as f32 * 20.0, 0.0]);
        fight.spawn("blue", [pair as f32 * 20.0, 2.0]);
    }
    // Pools grow to the most runs and lists that were ever live at once. A larger fight takes them
    // past any peak that these eight pairs could reach later by chance.
    let extras: Vec<_> = (8..24)
        .flat_map(|pair| [("red", pair, 0.0), ("blue", pair, 2.0)])
        .map(|(name, pair, y)| fight.spawn(name, [pair as f32 * 20.0, y]))
        .collect();
    for _ in 0..600 {
        fight.combat.step(&mut fight.world, &mut fight.arena);
        fight.combat.drain_events().count();
    }
    for extra in extras {
        fight.world.despawn(extra).unwrap();
    }
    let mut run = |steps| {
        let step = |_| {
            fight.combat.step(&mut fight.world, &mut fight.arena);
            fight
                .combat
                .drain_events()
                .filter(|event| matches!(event.kind, hecs_gas::EventKind::Gameplay(_)))
                .count()
        };
        (0..steps).map(step).sum::<usize>()
    };
    run(6_000);
    let mut sensed = 0;
    let allocations = allocation_counter::measure(|| {
        sensed = run(600);
    });
    assert_eq!(allocations.count_total, 0);
    assert!(
        sensed > 100,
        "only {sensed} sightings, losses and forgettings"
    );
}
