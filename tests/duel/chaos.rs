//! Random input, time steps and despawns, thrown at the duel.

use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::{Hit, InputId, Time};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Bout;

/// Whom an act is done to, among all that is in the fight.
type Who = prop::sample::Index;

#[derive(Clone, Debug)]
enum Act {
    Step(u64),
    Press(Who, &'static str),
    Release(Who, &'static str),
    Steer(Who, [f32; 2]),
    Aim(Who, [f32; 2]),
    Confirm(Who),
    Cancel(Who),
    Damage(Who, f64),
    Stun(Who),
    Despawn(Who),
    Spawn(&'static str, [f32; 2]),
}

fn act() -> impl Strategy<Value = Act> {
    let (who, place) = (any::<Who>, || [-6.0f32..6.0, -6.0f32..6.0]);
    let input = || prop::sample::select(&["attack", "dodge", "spell"][..]);
    let actor = prop::sample::select(&["hero", "hero.auto", "boss"][..]);
    prop_oneof![
        12 => prop_oneof![Just(0), 1..40u64, 40..500u64, 500..3000u64].prop_map(Act::Step),
        12 => (who(), input()).prop_map(|(who, input)| Act::Press(who, input)),
        3 => (who(), input()).prop_map(|(who, input)| Act::Release(who, input)),
        3 => (who(), place()).prop_map(|(who, way)| Act::Steer(who, way)),
        3 => (who(), place()).prop_map(|(who, at)| Act::Aim(who, at)),
        4 => who().prop_map(Act::Confirm),
        2 => who().prop_map(Act::Cancel),
        2 => (who(), prop_oneof![0.0..40.0, 0.0..900.0]).prop_map(|(who, amount)| Act::Damage(who, amount)),
        1 => who().prop_map(Act::Stun),
        1 => who().prop_map(Act::Despawn),
        1 => (actor, place()).prop_map(|(actor, at)| Act::Spawn(actor, at)),
    ]
}

fn perform(bout: &mut Bout, act: Act) {
    let (content, mut present) = (bout.content().clone(), bout.view().entities());
    present.push(Entity::DANGLING);
    let pick = |who: Who| *who.get(&present);
    match act {
        Act::Step(milliseconds) => bout.step_by(Time::from_millis(milliseconds)),
        Act::Press(who, input) => bout.combat.press(pick(who), content.input(input).unwrap()),
        Act::Release(who, input) => bout
            .combat
            .release(pick(who), content.input(input).unwrap()),
        Act::Steer(who, [x, y]) => bout.combat.steer(pick(who), [x, y, 0.0]),
        Act::Aim(who, [x, y]) => bout.combat.aim(pick(who), [x, y, 0.0]),
        Act::Confirm(who) => bout.combat.confirm_aim(pick(who)),
        Act::Cancel(who) => bout.combat.cancel_aim(pick(who)),
        Act::Damage(who, amount) => _ = bout.edit().hit(pick(who), &Hit::damage(amount)),
        Act::Stun(who) => {
            _ = bout
                .edit()
                .apply(pick(who), content.effect("stun").unwrap())
        }
        Act::Despawn(who) => _ = bout.world.despawn(pick(who)),
        Act::Spawn(actor, at) => _ = bout.add(actor, actor, at),
    }
}

/// Stops every tree and hand, and lets what is under way finish.
fn calm(bout: &mut Bout) {
    for entity in bout.view().entities() {
        _ = bout.edit().stop_tree(entity);
        bout.content()
            .ids::<InputId>()
            .for_each(|input| bout.combat.release(entity, input));
    }
    // The second is for a buffered press that began to aim.
    for _ in 0..2 {
        bout.view()
            .entities()
            .into_iter()
            .for_each(|entity| bout.combat.cancel_aim(entity));
        bout.step_by(Time::from_secs(6.0));
    }
    bout.run(0.1);
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_panics_and_no_tag_task_or_target_actor_leaks(seed: u64, acts in prop::collection::vec(act(), 1..120)) {
        let mut bout = Bout::new(seed, Arena::builder().size(14.0, 14.0).pillar([2.0, 3.0], 0.8).agent_radius(0.8));
        bout.pair([2.2, 0.0]);
        acts.into_iter().for_each(|act| perform(&mut bout, act));
        calm(&mut bout);

        let census = bout.view().census();
        let running = [census.runs, census.tasks, census.target_actors, census.projectiles, census.zones, census.cues];
        prop_assert_eq!(running, [0; 6], "{:?}", census);
        prop_assert_eq!(bout.events("ability_activated").count(), bout.events("ability_ended").count());
        for actor in bout.view().entities() {
            for (tag, count) in bout.view().tags(actor).unwrap().iter() {
                let name = bout.content().name(tag);
                prop_assert!(count == 1 && matches!(name, "Character.Player" | "State.Enraged" | "State.Dead"), "{} leaked", name);
            }
        }

        bout.world.clear();
        bout.run(0.1);
        let census = bout.view().census();
        prop_assert_eq!([census.actors, census.effects, census.grants], [0; 3], "{:?}", census);
    }
}
