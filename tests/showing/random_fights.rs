//! Holds previews to the real thing, in random fights.

use rand::Rng;
use rand_pcg::Pcg32;

use crate::fight::*;
use crate::generator::generate;

type Sim = Simulation<hecs_gas::arena::Arena>;

fn pick<T>(rng: &mut Pcg32, items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = Vec::from_iter(items);
    let index = rng.next_u32() as usize % items.len().max(1);
    (!items.is_empty()).then(|| items.swap_remove(index))
}

fn actors(sim: &Sim) -> Vec<Entity> {
    let view = sim.view();
    let mut entities = view.entities();
    entities.retain(|&entity| sim.content().is_actor(view.template(entity).unwrap()));
    entities
}

/// Returns whether the preview was exact, so that it could be held to the result.
fn check_swap(
    sim: &mut Sim,
    actor: Entity,
    removed: Option<EffectHandle>,
    spec: EffectSpec,
) -> bool {
    let preview =
        sim.view()
            .preview_effects(actor, removed.as_slice(), std::slice::from_ref(&spec));
    let mut edit = sim.edit();
    removed.map(|handle| edit.remove_effect(handle));
    let applied = edit.apply_spec(actor, &spec);
    drop(edit);
    let Some(preview) = preview.ok().filter(EffectsPreview::is_exact) else {
        return false;
    };
    assert_eq!(applied.err(), None);
    for attribute in sim.content().ids() {
        // An actor that has gone has no attributes to compare.
        if let Some(real) = sim.view().attribute(actor, attribute) {
            assert_eq!(
                preview.attribute(attribute),
                Some(real),
                "{}",
                sim.content().name(attribute)
            );
        }
    }
    true
}

fn check_hit(sim: &mut Sim, victim: Entity, hit: &Hit) {
    let preview = sim.view().preview_hit(victim, hit);
    match (preview, sim.edit().hit(victim, hit)) {
        (Ok(preview), Ok(report)) if preview.is_exact() => {
            let dealt = preview.dealt();
            assert!(
                (dealt.min()..=dealt.max()).contains(&report.dealt),
                "{preview:?} {report:?}"
            );
        }
        (preview, report) => assert_eq!(preview.err(), report.err()),
    }
}

/// Plays one fight. Returns how many changes of effects were compared.
fn play(content: &Content, seed: u64) -> u64 {
    println!("seed {seed}");
    let mut compared = 0;
    let rng = &mut Pcg32::new(seed, 1);
    let mut sim = Simulation::new(content.clone(), open_ground().build().unwrap());
    for turn in 0..40u8 {
        // Some content multiplies until it meets a limit, and is then too slow to go on with.
        if sim.view().entities().len() > 40 || sim.combat.last_limit().is_some() {
            break;
        }
        if actors(&sim).len() < 4 {
            let template = pick(rng, content.ids().filter(|&id| content.is_actor(id))).unwrap();
            let place = Pose::at([f32::from(turn % 5), f32::from(turn % 3), 0.0]);
            _ = sim.edit().spawn(
                &Spawn::new(template)
                    .at(place)
                    .team(pick(rng, content.ids()).unwrap()),
            );
        }
        let Some((actor, other)) = pick(rng, actors(&sim)).zip(pick(rng, actors(&sim))) else {
            continue;
        };
        let ability: AbilityId = pick(rng, content.ids()).unwrap();
        let before = sim.checksum();
        _ = sim.view().preview_ability(actor, ability, other);
        assert!(sim.view().ability_sheet(actor, ability).is_some());
        assert!(
            sim.view()
                .cast_bar(actor)
                .is_none_or(|bar| (0.0..=1.0).contains(&bar.progress()))
        );
        assert_eq!(sim.checksum(), before);

        check_hit(&mut sim, other, &Hit::damage(7.0).attacker(actor));
        let removed = pick(rng, sim.view().effects(actor).map(|effect| effect.handle));
        let spec = sim.view().spec(pick(rng, content.ids()).unwrap(), other);
        compared += u64::from(check_swap(
            &mut sim,
            actor,
            removed.filter(|_| turn % 3 == 0),
            spec,
        ));
        _ = sim.edit().grant(actor, ability);
        _ = sim.edit().activate_on(actor, ability, other);
        sim.step_by(Time::from_millis(150));
        sim.combat.clear_events();
    }
    compared
}

#[test]
fn previews_agree_with_what_shipped_content_then_does() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/abilities");
    let content = Content::load(folder, &Registry::new()).unwrap();
    let compared: u64 = (0..10).map(|seed| play(&content, seed)).sum();
    assert!(compared > 100, "{compared}");
}

#[test]
#[ignore = "a long search, since some random content runs to the limits; SEED=n plays one"]
fn previews_agree_with_what_random_content_then_does() {
    let only = std::env::var("SEED").map(|seed| seed.parse().unwrap());
    for seed in only.map_or(0..=100, |seed| seed..=seed) {
        play(&Content::from_ron(&generate(seed).to_ron()).unwrap(), seed);
    }
}
