//! Living in the game's world: components to filter by, hecs's `ChangeTracker`, and the command buffer.

use std::collections::HashMap;

use hecs_gas::arena::Arena;
use hecs_gas::components::{Dead, Effects, Owner, Team};
use hecs_gas::hecs::{ChangeTracker, Component, Entity, World};
use hecs_gas::*;
use rand::RngExt;
use rand_pcg::Pcg32;

const GAME: &str = r#"(
    tags: ["Calm"], from_game: ["Calm"], teams: { "red": (), "blue": () },
    attributes: { "health": (max: 100), "armor": 0 }, vital: "health",
    effects: {
        "bleed": (duration: 0.5, period: 0.25, damage: 1, stacking: (limit: 3)),
        "focus": (duration: 1, ongoing: All(["Calm"])),
        "charm": (duration: 0.4, charms: true),
        "ward": (duration: Infinite, survives_death: true),
    },
    abilities: {
        "summon": (steps: Spawn("imp")),
        "shoot": (cooldown: 0.1, steps: Spawn("bolt")),
        "mirror": (steps: Spawn("mirror")),
    },
    actors: {
        "red": (team: "red", abilities: ["summon", "shoot", "mirror"], corpse: 2),
        "blue": (extends: "red", team: "blue"),
        "imp": (lifetime: 1),
    },
    projectiles: { "bolt": (speed: 2, lifetime: 1, teams: Hostile) },
    zones: { "mirror": (lifetime: 0.5, area: Radius(radius: 5, finds: Projectiles),
        on_enter: Redirect(who: "targets", owner: "source")) },
)"#;

fn fight(has_components: bool) -> Simulation<Arena> {
    let content = Content::from_ron(GAME).unwrap_or_else(|error| panic!("{error}"));
    let combat = Combat::builder(content).filter_components(has_components);
    Simulation::new(combat.build(), Arena::default())
}

/// One random thing that a game might do, and a step. The choices depend only on `rng` and the fight.
fn play(sim: &mut Simulation<Arena>, rng: &mut Pcg32) {
    let content = sim.content().clone();
    let view = sim.view();
    let mut actors = view.entities();
    actors.retain(|&entity| content.is_actor(view.template(entity).unwrap()));
    if actors.len() < 4 {
        let name = ["red", "blue"][rng.random_range(0..2)];
        sim.spawn(name, [rng.random_range(-2.0..2.0), 0.0, 0.0])
            .unwrap();
        return;
    }
    let [me, other] = [(); 2].map(|()| actors[rng.random_range(0..actors.len())]);
    let effect = content
        .ids::<EffectId>()
        .nth(rng.random_range(0..4))
        .unwrap();
    let ability = content
        .ids::<AbilityId>()
        .nth(rng.random_range(0..3))
        .unwrap();
    let calm = content.tag("Calm").unwrap();
    let mut edit = sim.edit();
    let first_effect = edit.view().effects(me).next().map(|it| it.handle);
    match rng.random_range(0..20) {
        0..=5 => _ = edit.apply_from(me, effect, other),
        6..=9 => _ = edit.activate(me, ability),
        10 => _ = edit.hit(me, &Hit::damage(200.0)),
        11 => _ = edit.set_base(me, content.vital().unwrap(), 50.0),
        12 => _ = edit.add_tag(me, calm),
        13 | 14 => _ = edit.remove_tag(me, calm),
        15 => _ = edit.set_team(me, content.ids().nth(rng.random_range(0..3))),
        16 => _ = edit.detach(me),
        _ => _ = first_effect.map(|handle| edit.remove_stacks(handle, 1)),
    }
    drop(edit);
    sim.step_by(Time::from_millis(rng.random_range(0..60)));
}

fn shown<T: Component + Clone>(world: &World) -> HashMap<Entity, T> {
    let mut query = world.query::<(Entity, &T)>();
    query
        .iter()
        .map(|(entity, it)| (entity, it.clone()))
        .collect()
}

#[track_caller]
fn assert_components_match_the_view(sim: &Simulation<Arena>) {
    let (view, world) = (sim.view(), &sim.world);
    let (teams, owners) = (shown::<Team>(world), shown::<Owner>(world));
    let (dead, effects) = (shown::<Dead>(world), shown::<Effects>(world));
    let present = view.entities();
    for entity in world.iter().map(|it| it.entity()) {
        let is_present = present.contains(&entity);
        let is_actor = is_present && sim.content().is_actor(view.template(entity).unwrap());
        assert_eq!(
            teams.get(&entity).map(|it| it.id()),
            view.team(entity).filter(|_| is_present)
        );
        assert_eq!(
            owners.get(&entity).map(|it| it.entity()),
            view.owner(entity).filter(|_| is_present)
        );
        assert_eq!(
            dead.contains_key(&entity),
            is_actor && !view.is_alive(entity)
        );
        let listed = effects.get(&entity).map(|it| {
            Vec::from_iter(
                it.iter()
                    .map(|it| (it.handle, it.effect, it.stacks, it.is_inhibited)),
            )
        });
        let viewed = view
            .effects(entity)
            .map(|it| (it.handle, it.effect, it.stacks, it.is_inhibited));
        assert_eq!(listed, is_actor.then(|| viewed.collect()));
    }
}

#[test]
fn the_components_show_what_the_view_does_through_restores_loads_and_reloads() {
    let (mut sim, mut rng) = (fight(true), Pcg32::new(1, 1));
    let mut snapshot = sim.snapshot();
    for turn in 1..2000 {
        play(&mut sim, &mut rng);
        match turn % 200 {
            40 => snapshot = sim.snapshot(),
            60 => sim.restore(&snapshot).unwrap(),
            100 => _ = sim.load(&sim.save()).unwrap(),
            150 => _ = sim.reload(sim.content().clone()),
            _ => {}
        }
        assert_components_match_the_view(&sim);
    }
}

/// A copy of one kind of component that only a `ChangeTracker` keeps up to date.
struct Mirror<T: Component> {
    tracker: ChangeTracker<T>,
    values: HashMap<Entity, T>,
    changes: usize,
}

impl<T: Component + Clone + PartialEq + std::fmt::Debug> Mirror<T> {
    /// The closure updates it, checks it against the world, and gives the changes so far.
    fn start() -> Box<dyn FnMut(&mut World) -> usize> {
        let mut mirror = Self {
            tracker: ChangeTracker::new(),
            values: HashMap::new(),
            changes: 0,
        };
        Box::new(move |world| mirror.update(world))
    }

    fn update(&mut self, world: &mut World) -> usize {
        let mut changes = self.tracker.track(world);
        for (entity, value) in changes.added() {
            self.values.insert(entity, value.clone());
            self.changes += 1;
        }
        for (entity, old, new) in changes.changed() {
            assert_eq!(self.values.insert(entity, new.clone()), Some(old));
        }
        for (entity, _) in changes.removed() {
            self.values.remove(&entity);
        }
        drop(changes);
        self.values.retain(|&entity, _| world.contains(entity));
        assert_eq!(self.values, shown::<T>(world));
        self.changes
    }
}

#[test]
fn a_change_tracker_follows_every_component_and_neither_changes_the_fight() {
    let mut mirrors = [
        Mirror::<Combatant>::start(),
        Mirror::<Tags>::start(),
        Mirror::<Attributes>::start(),
        Mirror::<Abilities>::start(),
        Mirror::<Projectile>::start(),
        Mirror::<Zone>::start(),
        Mirror::<Team>::start(),
        Mirror::<Owner>::start(),
        Mirror::<Dead>::start(),
        Mirror::<Effects>::start(),
    ];
    let [mut tracked, mut plain] = [true, false].map(|it| (fight(it), Pcg32::new(2, 2)));
    for _ in 0..600 {
        for (sim, rng) in [&mut tracked, &mut plain] {
            play(sim, rng);
        }
        mirrors
            .iter_mut()
            .for_each(|update| _ = update(&mut tracked.0.world));
        assert_eq!(tracked.0.checksum(), plain.0.checksum());
        assert!(
            tracked
                .0
                .combat
                .drain_events()
                .eq(plain.0.combat.drain_events())
        );
        assert!(
            shown::<Team>(&plain.0.world).is_empty() && shown::<Effects>(&plain.0.world).is_empty()
        );
    }
    assert!(
        mirrors
            .iter_mut()
            .all(|update| update(&mut tracked.0.world) > 3)
    );
}

#[test]
fn time_alone_is_no_change_to_an_actors_effects() {
    let mut sim = fight(true);
    let me = sim.spawn("red", Pose::default()).unwrap();
    let bleed = sim.content().effect("bleed").unwrap();
    let mut tracker = ChangeTracker::<Effects>::new();
    drop(tracker.track(&mut sim.world));
    sim.edit()
        .apply_spec(me, &EffectSpec::new(bleed).stacks(2))
        .unwrap();
    let mut changes = Vec::new();
    for step in 0..60 {
        let mut tracked = tracker.track(&mut sim.world);
        changes.extend(
            tracked
                .changed()
                .map(|(_, _, now)| (step, now.has(bleed), now.stacks(bleed))),
        );
        drop(tracked);
        sim.step();
    }
    assert_eq!(changes, [(0, true, 2), (30, false, 0)]);
}

#[test]
fn a_cloned_combatant_neither_keeps_an_actor_in_the_fight_nor_takes_it_out() {
    let mut sim = fight(true);
    let [stays, goes] = ["red", "blue"].map(|it| sim.spawn(it, Pose::default()).unwrap());
    let mut clones = shown::<Combatant>(&sim.world);
    drop(clones.remove(&stays));
    sim.world.despawn(goes).unwrap();
    let impostor = sim.world.spawn((clones.remove(&goes).unwrap(),));
    sim.step();
    assert_eq!(sim.view().entities(), [stays]);
    assert_eq!(
        sim.edit().hit(impostor, &Hit::damage(1.0)),
        Err(Error::NoSuchActor(impostor))
    );
}

#[test]
fn a_system_deals_hits_from_inside_a_query() {
    let mut sim = fight(true);
    let content = sim.content().clone();
    let [red, blue, other_blue] =
        ["red", "blue", "blue"].map(|it| sim.spawn(it, Pose::default()).unwrap());
    let (health, enemy) = (content.vital().unwrap(), content.team("blue").unwrap());
    let mut buffer = EditBuffer::new();
    for left in [40.0, 0.0, 0.0] {
        for (entity, team) in sim.world.query_mut::<(Entity, &Team)>().without::<&Dead>() {
            if team.id() == enemy {
                buffer.hit(entity, Hit::damage(60.0).attacker(red));
            }
        }
        assert_eq!(buffer.run_on(&mut sim.edit()), []);
        let healths = [red, blue, other_blue].map(|it| sim.view().attribute(it, health).unwrap());
        assert_eq!(healths, [100.0, left, left]);
    }
}

#[test]
fn commands_run_in_order_as_the_calls_would_and_a_failure_stops_none() {
    let [mut direct, mut buffered] = [(); 2].map(|()| fight(false));
    let content = direct.content().clone();
    let cast = |sim: &mut Simulation<Arena>| {
        ["red", "blue"].map(|it| sim.spawn(it, Pose::default()).unwrap())
    };
    let [red, blue] = cast(&mut direct);
    assert_eq!(cast(&mut buffered), [red, blue]);
    let [bleed, ward] = ["bleed", "ward"].map(|it| content.effect(it).unwrap());
    let (shoot, calm) = (
        content.ability("shoot").unwrap(),
        content.tag("Calm").unwrap(),
    );
    let imp = Spawn::new(content.template("imp").unwrap()).owner(red);

    let mut edit = direct.edit();
    let ward_handle = edit.apply(red, ward).unwrap().unwrap();
    edit.apply_from(red, bleed, blue).unwrap();
    edit.apply_spec(red, &EffectSpec::new(bleed).stacks(2))
        .unwrap();
    edit.remove_effect(ward_handle);
    edit.hit(blue, &Hit::damage(100.0)).unwrap();
    let dead = edit.hit(blue, &Hit::damage(1.0)).unwrap_err();
    edit.activate_on(red, shoot, blue).unwrap();
    let cooling = edit.activate(red, shoot).unwrap_err();
    edit.add_tag(red, calm).unwrap();
    edit.send(red, calm).unwrap();
    edit.remove_tag(red, calm).unwrap();
    edit.move_by(red, [0.0, 1.0, 0.0]).unwrap();
    edit.spawn(&imp).unwrap();
    edit.despawn(blue).unwrap();
    edit.set_level(red, 3.0).unwrap();
    drop(edit);

    let (mut buffer, mut later) = (EditBuffer::new(), EditBuffer::new());
    buffer.apply(red, ward);
    buffer.apply_from(red, bleed, blue);
    buffer.apply_spec(red, EffectSpec::new(bleed).stacks(2));
    buffer.remove_effect(ward_handle);
    buffer.hit(blue, Hit::damage(100.0));
    buffer.hit(blue, Hit::damage(1.0));
    later.activate_on(red, shoot, blue);
    later.activate(red, shoot);
    later.add_tag(red, calm);
    later.send(red, calm);
    later.remove_tag(red, calm);
    later.move_by(red, [0.0, 1.0, 0.0]);
    later.spawn(imp);
    later.despawn(blue);
    later.push(move |edit| Ok(edit.set_level(red, 3.0)?));
    buffer.append(&mut later);
    assert_eq!(
        buffer.run_on(&mut buffered.edit()),
        [(5, dead.into()), (7, cooling.into())]
    );

    assert!(buffer.is_empty() && later.is_empty());
    assert_eq!(buffered.checksum(), direct.checksum());
    assert_eq!(buffered.combat.events(), direct.combat.events());
    assert_eq!(buffered.view().pose(red), direct.view().pose(red));
}
