use crate::fight::*;
use crate::wire::assert_round_trips;

const RULES: &str = r#"effects: {
    "crit": (duration: Infinite, interceptors: [
        (on: DamageDealt, stage: Amplify, when: "chance(0.25)", rules: [Scale(2), Tag("Hit.Crit")]),
    ]),
    "dodge": (duration: Infinite, interceptors: [(stage: Avoid, when: "chance(0.2)", rules: Cancel)]),
    "armor": (duration: Infinite, interceptors: [(stage: Mitigate, rules: Scale("100 / (100 + armor)"))]),
    "spread": (duration: Infinite, interceptors: [(on: DamageDealt, stage: Amplify, rules: Scale("random(0.5, 1.5)"))]),
    "shield": (duration: Infinite, vars: {"left": 10}, interceptors: [(stage: Absorb, rules: Absorb("left"), cooldown: 1)]),
    "mana_shield": (duration: Infinite, interceptors: [(stage: Absorb, rules: Absorb("mana"))]),
    "curse": (duration: Infinite, interceptors: [(stage: Amplify, rules: Scale("source.power / 100"))]),
    "fireproof": (duration: Infinite, interceptors: [(stage: Mitigate, parts: "Fire", rules: Scale(0.5))]),
},"#;

fn three(spread: Spread) -> [f64; 3] {
    [spread.min(), spread.mean(), spread.max()].map(|number| (number * 1e6).round() / 1e6)
}

fn duel(more: &str, mine: &[&str], theirs: &[&str]) -> (Fight, Entity) {
    let mut f = Fight::new(&format!("{RULES} {more}"));
    let foe = f.foe(3.0, 0.0);
    for (actor, effects) in [(f.me, mine), (foe, theirs)] {
        for effect in effects {
            f.try_apply(actor, effect).unwrap();
        }
    }
    (f, foe)
}

fn preview(f: &Fight, victim: Entity, amount: f64) -> HitPreview {
    f.view()
        .preview_hit(victim, &Hit::damage(amount).attacker(f.me))
        .unwrap()
}

#[test]
fn chances_are_worked_out_exactly() {
    let (mut f, foe) = duel("", &["crit"], &["dodge", "armor", "shield"]);
    f.set_on(foe, "armor", 100.0).set_on(foe, "health", 45.0);
    let preview = preview(&f, foe, 60.0);
    assert!(preview.is_exact());
    assert_eq!(three(preview.raw()), [60.0; 3]);
    assert_eq!(three(preview.landed().unwrap()), [20.0, 27.5, 50.0]);
    assert_eq!(three(preview.dealt()), [0.0, 21.0, 45.0]);
    assert_close(preview.chance_to_land(), 0.8);
    assert_close(preview.chance_to_kill(), 0.2);
    assert_close(preview.chance_of(f.id("Hit.Crit")), 0.2);
    assert_round_trips(&preview);
}

#[test]
fn it_changes_nothing_and_foretells_no_roll() {
    let (mut f, foe) = duel("", &["crit", "spread"], &["dodge"]);
    let first = preview(&f, foe, 10.0);
    let mut dealt = Vec::new();
    for _ in 0..400 {
        let before = f.forget().sim.checksum();
        assert_eq!(preview(&f, foe, 10.0), first);
        assert_eq!((f.sim.checksum(), f.events().len()), (before, 0));
        dealt.push(f.hit(foe, Hit::damage(10.0).attacker(f.me)).dealt);
        f.set_on(foe, "health", 100.0);
    }
    assert!(!first.is_exact());
    assert_eq!(three(first.dealt()), [0.0, 10.0, 30.0]);
    assert_eq!(three(first.landed().unwrap()), [5.0, 12.5, 30.0]);
    assert!(
        dealt
            .iter()
            .all(|dealt| (0.0..=first.dealt().max()).contains(dealt))
    );
    assert!((dealt.iter().sum::<f64>() / 400.0 - 10.0).abs() < 1.0);
}

#[test]
fn very_many_chances_are_sampled() {
    let (f, foe) = duel("", &["crit"; 12], &[]);
    let preview = preview(&f, foe, 1.0 / 64.0);
    let [least, mean, greatest] = three(preview.dealt());
    assert_eq!(
        (preview.is_exact(), least, greatest),
        (false, 1.0 / 64.0, 64.0)
    );
    assert!(
        (mean * 64.0 / 1.25_f64.powi(12) - 1.0).abs() < 0.25,
        "{mean}"
    );
}

#[test]
fn each_trial_finds_the_shields_as_they_are() {
    let (mut f, foe) = duel("", &["crit"], &["shield", "mana_shield"]);
    f.set_on(foe, "mana", 15.0);
    assert_eq!(three(preview(&f, foe, 30.0).dealt()), [5.0, 12.5, 35.0]);
    f.damage(foe, 4.0);
    // The shield is resting.
    assert_eq!(three(preview(&f, foe, 30.0).dealt()), [15.0, 22.5, 45.0]);
}

#[test]
fn a_third_party_is_read_even_once_it_is_gone() {
    let (mut f, foe) = duel("", &[], &[]);
    let witch = f.friend(9.0, 9.0);
    let curse = f.set_on(witch, "power", 150.0).id("curse");
    f.sim.edit().apply_from(foe, curse, witch).unwrap();
    assert_eq!(preview(&f, foe, 10.0).dealt().mean(), 15.0);
    f.sim.edit().despawn(witch).unwrap();
    assert_eq!(preview(&f, foe, 10.0).dealt().mean(), 15.0);
}

#[test]
fn parts_and_healing_go_through_their_own_rules() {
    let (mut f, foe) = duel("", &[], &["fireproof"]);
    let mixed = Hit::damage(40.0).parts([(f.id("Fire"), 3.0), (f.id("A"), 1.0)]);
    assert_eq!(
        f.view().preview_hit(foe, &mixed).unwrap().dealt().mean(),
        25.0
    );
    assert_eq!(f.hit(foe, mixed).dealt, 25.0);
    let heal = f.view().preview_hit(foe, &Hit::heal(40.0)).unwrap();
    assert_eq!(
        (
            heal.kind(),
            heal.dealt().mean(),
            heal.landed().unwrap().mean()
        ),
        (HitKind::Heal, 25.0, 40.0)
    );
    f.set_on(foe, "health", 0.0);
    assert_eq!(
        f.view().preview_hit(foe, &Hit::damage(1.0)),
        Err(Error::Dead(foe))
    );
}

#[test]
fn the_games_functions_see_its_world_and_every_actor() {
    struct Weight(f64);
    let registry = Registry::new()
        .function("weight", &[], Type::Number, |call| {
            call.world().get::<&Weight>(call.me().unwrap()).unwrap().0
        })
        .function("crowd", &[], Type::Number, |call| {
            call.view().entities().len() as f64
        });
    let text = r#"effects: { "e": (duration: Infinite, interceptors: [
        (stage: Amplify, rules: Scale("weight() * crowd() * distance(self, hit.instigator)")),
    ]) }"#;
    let mut f = Fight::of(
        Combat::builder(try_load(text, &registry).unwrap()),
        open_ground(),
    );
    let (foe, _bystander) = (f.foe(4.0, 0.0), f.foe(9.0, 9.0));
    f.sim.world.insert_one(foe, Weight(2.0)).unwrap();
    f.try_apply(foe, "e").unwrap();
    assert_eq!(preview(&f, foe, 1.0).dealt().mean(), 24.0);
}

#[test]
fn an_abilitys_hits_are_found_through_its_projectiles_and_effects() {
    let mut f = Fight::new(
        r#"abilities: { "it": (
            tags: "Spell",
            values: { "damage": "10 * level" },
            vars: { "base": "attack" },
            steps: [
                Set("twice", "base * 2"), Wait(0.1), Damage("twice + target.armor", "targets"), Heal(1, "self"),
                Spawn(what: "bolt", with: { "bonus": "base / 10" }), Apply(effect: "bleed", to: "targets", stacks: 3),
            ],
        ) },
        projectiles: { "bolt": (speed: 20, params: ["bonus"], on_hit: Damage(amount: "value(damage) + bonus", effects: "burn")) },
        effects: {
            "burn": (duration: 1, period: 1, damage: "value(damage) / 5"),
            "bleed": (duration: 2, period: 2, stacking: (), damage: 2),
            "talent": (duration: Infinite, ability_modifiers: Percent("damage", 25),
                interceptors: [(on: DamageDealt, stage: Amplify, when: "ability_tagged(Spell)", rules: Scale(0.5))]),
        }"#,
    );
    let (foe, it) = (f.foe(3.0, 0.0), Grant::new(f.id("it")).level(2.0));
    f.apply("talent").set_on(foe, "armor", 4.0);
    let hits = f.view().preview_ability(f.me, it, foe).unwrap();
    let listed = Vec::from_iter(
        hits.iter()
            .map(|hit| (hit.dealt().mean(), hit.spawn(), hit.effect())),
    );
    let (bolt, burn, bleed) = (Some(f.id("bolt")), Some(f.id("burn")), Some(f.id("bleed")));
    assert_eq!(
        listed,
        [
            (12.0, None, None),
            (13.0, bolt, None),
            (2.5, bolt, burn),
            (3.0, None, bleed)
        ]
    );
    assert_eq!(
        f.view().preview_ability(f.me, it, f.me).unwrap()[1].kind(),
        HitKind::Heal
    );

    let ability = f.id("it");
    f.sim.edit().grant(f.me, it).unwrap();
    f.sim.edit().activate_on(f.me, ability, foe).unwrap();
    let log = f.run_to(5.0).log("hit");
    assert_eq!(
        Vec::from_iter(log.split(", ").map(|line| line.split('@').next().unwrap())),
        ["hit 12", "hit 13", "hit 2.5", "hit 3"]
    );
}

#[test]
fn a_die_in_an_abilitys_amount_has_its_true_mean_and_a_chain_counts_once() {
    let (f, foe) = duel(
        r#"abilities: { "it": (steps: Spawn("spark")) },
        projectiles: { "spark": (speed: 9, on_hit: [Damage("floor(random(1, 7))"), Spawn("spark")]) }"#,
        &["crit"],
        &[],
    );
    let hits = f
        .view()
        .preview_ability(f.me, f.id::<AbilityId>("it"), foe)
        .unwrap();
    assert_eq!(hits.len(), 1);
    assert_eq!(
        [three(hits[0].raw()), three(hits[0].dealt())],
        [[1.0, 3.5, 6.0], [1.0, 4.375, 12.0]]
    );
}

#[test]
fn its_cost_does_not_grow_with_the_fight() {
    let allocated = |crowd: u16| {
        let (mut f, _) = duel("", &["crit"], &[]);
        let foes = Vec::from_iter(
            (0..=crowd).map(|at| f.foe(f32::from(at % 50), f32::from(at / 50) + 2.0)),
        );
        for &foe in &foes {
            f.try_apply(foe, "armor").unwrap();
        }
        let (last, spec) = (*foes.last().unwrap(), EffectSpec::new(f.id("armor")));
        let ask = || {
            assert_eq!(preview(&f, last, 8.0).dealt().mean(), 10.0);
            assert!(
                f.view()
                    .preview_effects(last, &[], std::slice::from_ref(&spec))
                    .is_ok()
            );
        };
        ask();
        allocation_counter::measure(ask).bytes_total
    };
    let (few, many) = (allocated(1), allocated(1_000));
    assert!(many < few + 1_000, "{few} {many}");
}

#[test]
fn a_spawn_has_the_level_that_its_step_gives_in_play_and_in_a_preview() {
    let mut f = Fight::new(&ability(
        r#"Spawn(what: "dummy", at: "point(0, 5, 0)", level: "attack / 2"), Spawn(what: "dart", level: "level + 2")"#,
        r#"projectiles: { "dart": (speed: 10, on_hit: Damage("10 * level")) }"#,
    ));
    let foe = f.foe(3.0, 0.0);
    let it: AbilityId = f.id("it");
    let previews = f.view().preview_ability(f.me, it, foe).unwrap();
    assert_eq!(previews[0].dealt().mean(), 30.0);

    f.cast("it").run_to(1.0);
    assert_eq!(f.health(foe), 70.0);
    let summon = *f.all("dummy").last().unwrap();
    assert_eq!(f.view().level(summon), Some(5.0));
}
