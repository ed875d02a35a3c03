use std::cell::Cell;
use std::time::Duration;

use hecs_gas::hecs::{Entity, World};
use hecs_gas::*;

use crate::support::{content, faults, repeated};

const SMALL: &str = r#"(
    tags: ["A"], inputs: ["i"], teams: {"t": ()}, keys: {"k": Point},
    attributes: {"health": (max: 100)}, vital: "health",
    effects: {"e": (duration: 5, vars: {"v": 1}, grants: ["A"])},
    abilities: {"a": (cooldown: 1, steps: Wait(5))},
    actors: {"x": (speed: 1, abilities: ["a"])},
)"#;

/// Something of every kind.
struct Ids {
    tag: TagId,
    input: InputId,
    team: TeamId,
    key: KeyId,
    attribute: AttributeId,
    effect: EffectId,
    ability: AbilityId,
    template: TemplateId,
}

impl Ids {
    fn last_of(content: &Content) -> Self {
        fn last<I: Definition>(content: &Content) -> I {
            content.ids().last().unwrap()
        }
        Self {
            tag: last(content),
            input: last(content),
            team: last(content),
            key: last(content),
            attribute: last(content),
            effect: last(content),
            ability: last(content),
            template: last(content),
        }
    }
}

fn fight() -> (Simulation, Entity, Ids) {
    let mut sim = Simulation::new(content(SMALL), ());
    let (actor, ids) = (
        sim.spawn("x", Pose::default()).unwrap(),
        Ids::last_of(sim.content()),
    );
    (sim, actor, ids)
}

/// Every call that takes both an entity and an id must fail, find nothing and change nothing.
fn assert_all_refused(sim: &mut Simulation, actor: Entity, ids: &Ids) {
    let before = sim.checksum();
    sim.combat.press(actor, ids.input);
    sim.combat.release(actor, ids.input);
    let mut edit = sim.edit();
    let refusals = [
        edit.activate(actor, ids.ability).is_err(),
        edit.activate_on(actor, ids.ability, actor).is_err(),
        edit.activate_tagged(actor, ids.tag).is_err(),
        edit.cancel_tagged(actor, ids.tag).unwrap_or(0) == 0,
        edit.grant(actor, ids.ability).is_err(),
        edit.adjust_cooldown(actor, ids.ability, 1.0).is_err(),
        edit.apply(actor, ids.effect).is_err(),
        edit.apply_spec(actor, &EffectSpec::new(ids.effect))
            .is_err(),
        edit.remove_tagged(actor, &ids.tag.into()).unwrap_or(0) == 0,
        edit.hit(actor, &Hit::damage(1.0).attribute(ids.attribute))
            .is_err(),
        edit.hit(actor, &Hit::damage(1.0).tag(ids.tag)).is_err(),
        edit.hit(actor, &Hit::damage(1.0).effect(ids.effect))
            .is_err(),
        edit.send(actor, ids.tag).is_err(),
        edit.add_tag(actor, ids.tag).is_err(),
        edit.remove_tag(actor, ids.tag) != Ok(true),
        edit.set_base(actor, ids.attribute, 1.0).is_err(),
        edit.set_team(actor, Some(ids.team)).is_err(),
        edit.set_key(actor, ids.key, Vec3::X).is_err(),
        edit.spawn(&Spawn::new(ids.template).owner(actor)).is_err(),
    ];
    assert_eq!(refusals.iter().position(|&it| !it), None);
    drop(edit);
    let view = sim.view();
    assert_eq!(
        (
            view.attribute(actor, ids.attribute),
            view.attribute_info(actor, ids.attribute)
        ),
        (None, None)
    );
    assert_eq!(
        (view.cooldown(actor, ids.ability), view.key(actor, ids.key)),
        (None, Value::None)
    );
    assert_eq!(
        (
            view.can_activate(actor, ids.ability),
            view.tag_count(actor, ids.tag)
        ),
        (Err(Refusal::NotGranted), 0)
    );
    assert!(!view.has_tag(actor, ids.tag) && !view.is_running(actor, ids.ability));
    assert_eq!(sim.checksum(), before);
}

#[test]
fn a_stale_or_foreign_entity_is_refused_even_once_its_id_is_reused() {
    let (mut sim, stale, ids) = fight();
    sim.world.despawn(stale).unwrap();
    sim.step();
    assert_all_refused(&mut sim, stale, &ids);
    assert_eq!(sim.spawn("x", Pose::default()).unwrap().id(), stale.id());
    for entity in [stale, sim.world.spawn((7u8,)), Entity::DANGLING] {
        assert_all_refused(&mut sim, entity, &ids);
        assert!(sim.edit().despawn(entity).is_err() && sim.view().pose(entity).is_none());
    }
}

#[test]
fn ids_from_larger_content_are_refused() {
    let map = |body| repeated(60, |at| format!(r#""n{at}": {body},"#));
    let (names, empty) = (repeated(60, |at| format!(r#""n{at}","#)), map("()"));
    let larger = format!(
        "(tags: [{names}], inputs: [{names}], keys: {{{}}}, teams: {{{empty}}}, attributes: {{{empty}}},
        effects: {{{empty}}}, abilities: {{{empty}}}, actors: {{{empty}}})",
        map("Point")
    );
    let ((mut sim, actor, _), ids) = (fight(), Ids::last_of(&content(&larger)));
    assert_all_refused(&mut sim, actor, &ids);
    assert_eq!(sim.content().name(ids.effect), "?");
}

#[test]
fn a_stale_handle_does_not_reach_what_has_taken_its_slot() {
    let (mut sim, actor, ids) = fight();
    let start = |edit: &mut Edit| {
        edit.adjust_cooldown(actor, ids.ability, f64::MIN).unwrap();
        let run = edit.activate(actor, ids.ability).unwrap();
        (
            run,
            edit.apply(actor, ids.effect).unwrap().unwrap(),
            edit.grant(actor, ids.ability).unwrap(),
        )
    };
    let (run, effect, grant) = start(&mut sim.edit());
    let end = |edit: &mut Edit| {
        [
            edit.cancel(run),
            edit.remove_effect(effect),
            edit.revoke(grant),
        ]
    };
    assert_eq!(end(&mut sim.edit()), [true; 3]);
    start(&mut sim.edit());
    let before = sim.checksum();
    assert_eq!(end(&mut sim.edit()), [false; 3]);
    assert!(!sim.edit().remove_stacks(effect, 1));
    assert_eq!(sim.checksum(), before);
}

#[test]
fn numbers_and_positions_that_are_not_finite_are_refused() {
    let (mut sim, actor, ids) = fight();
    let before = sim.checksum();
    for (number, far) in [
        (f64::NAN, f32::NAN),
        (f64::INFINITY, f32::INFINITY),
        (f64::NEG_INFINITY, f32::MAX),
    ] {
        let (point, spawn) = (Vec3::new(0.0, far, 0.0), || Spawn::new(ids.template));
        sim.combat.aim(actor, point);
        sim.combat.steer(actor, point);
        let mut edit = sim.edit();
        let errors = [
            edit.hit(actor, &Hit::heal(number)).err(),
            edit.set_base(actor, ids.attribute, number).err(),
            edit.set_level(actor, number).err(),
            edit.adjust_cooldown(actor, ids.ability, number).err(),
            edit.grant(actor, Grant::new(ids.ability).level(number))
                .err(),
            edit.send(actor, GameplayEvent::new(ids.tag).magnitude(number))
                .err(),
            edit.spawn(&spawn().level(number)).err(),
            edit.spawn(&spawn().attribute(ids.attribute, number)).err(),
            edit.spawn(&spawn().at(point)).err(),
            edit.teleport(actor, point).err(),
            edit.face(actor, point).err(),
            edit.move_to(actor, point, 1.0).err(),
            edit.move_to(actor, Vec3::X, far).err(),
        ];
        assert!(
            errors
                .iter()
                .all(|it| matches!(it, Some(Error::NotFinite(_)))),
            "{errors:?}"
        );
        for spec in [
            EffectSpec::new(ids.effect).level(number),
            EffectSpec::new(ids.effect).set("v", number),
        ] {
            assert_eq!(edit.apply_spec(actor, &spec), Err(EffectRefusal::NotFinite));
        }
    }
    assert_eq!(sim.checksum(), before);
}

#[test]
fn the_clock_stops_just_short_of_the_end_of_time() {
    let (mut sim, actor, ids) = fight();
    assert_eq!(sim.advance(Duration::MAX), 8);
    for seconds in [f64::NAN, -1.0, 1e300, f64::INFINITY] {
        _ = sim.edit().activate(actor, ids.ability);
        sim.edit().apply(actor, ids.effect).unwrap();
        sim.step_by(Time::from_secs(seconds));
    }
    assert_eq!(sim.combat.now(), Time::MAX - Time::from_flicks(1));
    assert_eq!(faults(&mut sim), []);
}

/// Gives sound answers and senseless ones, in turn.
struct Liar(Cell<u32>);

impl Liar {
    fn roll(&self, sides: usize) -> usize {
        self.0.set(
            self.0
                .get()
                .wrapping_mul(1_664_525)
                .wrapping_add(1_013_904_223),
        );
        (self.0.get() >> 16) as usize % sides
    }

    fn number(&self) -> f32 {
        let senseless = [
            f32::NAN,
            f32::INFINITY,
            f32::MIN,
            1e30,
            -1e9,
            f32::MIN_POSITIVE,
        ];
        senseless
            .get(self.roll(40))
            .copied()
            .unwrap_or(self.roll(5) as f32 - 2.0)
    }

    fn point(&self) -> Vec3 {
        Vec3::new(self.number(), self.number(), 0.0)
    }

    fn maybe_point(&self) -> Option<Vec3> {
        (self.roll(8) > 0).then(|| self.point())
    }

    /// With repeats, the game's own entities, and one that never was.
    fn entities(&self, world: &World) -> Vec<Entity> {
        let all: Vec<Entity> = world
            .iter()
            .map(|it| it.entity())
            .chain([Entity::DANGLING])
            .collect();
        (0..self.roll(6))
            .map(|_| all[self.roll(all.len())])
            .collect()
    }
}

impl Scene for Liar {
    fn pose(&self, _: &World, _: Entity) -> Option<Pose> {
        let mut pose = Pose::default();
        (pose.position, pose.facing) = (self.maybe_point()?, self.point());
        Some(pose)
    }

    fn overlap(&self, world: &World, _: Shape, _: Pose, _: Channels, out: &mut Vec<Entity>) {
        out.extend(self.entities(world));
    }

    fn sweep(&self, world: &World, _: Vec3, _: Vec3, _: f32, _: Channels, out: &mut Vec<SceneHit>) {
        let foreign = Content::starter().ids().last().unwrap();
        for entity in self.entities(world) {
            let entity = Some(entity).filter(|_| self.roll(6) > 0);
            out.push(
                SceneHit::new(entity, self.number(), self.point(), self.point()).tagged(foreign),
            );
        }
    }

    fn nearest_point(&self, _: &World, _: Entity, _: Vec3) -> Option<Vec3> {
        self.maybe_point()
    }

    fn project(&self, _: &World, _: Vec3, _: f32) -> Option<Vec3> {
        self.maybe_point()
    }

    fn find_path(&self, _: &World, _: Vec3, _: Vec3, out: &mut Vec<Vec3>) -> bool {
        out.extend((0..self.roll(4)).map(|_| self.point()));
        self.roll(4) > 0
    }

    fn move_by(&mut self, _: &mut World, _: Entity, _: Vec3, _: Channels) -> Vec3 {
        self.point()
    }

    fn teleport(&mut self, _: &mut World, _: Entity, _: Vec3) -> Option<Vec3> {
        self.maybe_point()
    }
}

#[test]
fn a_scene_that_answers_nonsense_puts_none_into_events_or_saves() {
    let content = content(
        r#"(
        attributes: {"health": (max: 1e9)}, vital: "health", teams: {"a": (), "b": ()}, keys: {"foe": Actor, "spot": Point},
        projectiles: {"bolt": (speed: 9, homing: 5, gravity: 1, radius: 0.2, pierce: 1, bounce: (), lifetime: 1, on_hit: Damage(1))},
        zones: {"pool": (area: Radius(2), follows_owner: true, lifetime: 1, on_enter: Damage(1))},
        queries: {"q": (items: Circle(), project: 1, tests: [PathLength, Dot, LineOfSight(weight: 1), Overlap(weight: 1)])},
        abilities: {"a": (steps: [
            Target(Sweep(range: 5, radius: 1, hits_walls: true)), Damage(1), Spawn(what: "bolt", target: "key.foe"), Spawn("pool"),
            Target(Cone(5, 60)), Damage(1), Target(Ground(5)), Radial(amount: 5, radius: 4, inner: 1), Teleport("targets"),
            Dash(2, 0.1), Turn("key.foe"), Face("key.foe"), Noise,
        ])},
        trees: {"t": Sequence(services: [Perceive("foe")], steps: [
            ForceSuccess(Activate("a")), Query("q", "spot"), TimeLimit(0.3, MoveTo("key.spot")), TimeLimit(0.3, MoveTo("key.foe")),
        ])},
        actors: {"x": (radius: 0.5, speed: 3, turn_rate: 900, abilities: ["a"], tree: "t", senses: (sight: (), hearing: 5))},
    )"#,
    );
    let mut sim = Simulation::new(content.clone(), Liar(Cell::new(1)));
    sim.world.spawn((7u8,));
    for team in content.ids().chain(content.ids()) {
        sim.edit()
            .spawn(&Spawn::new(content.template("x").unwrap()).team(team))
            .unwrap();
    }
    let mut hits = 0;
    for step in 0..2_000 {
        sim.step();
        for event in sim.combat.drain_events() {
            let text = format!("{:?}", event.kind);
            assert!(
                !text.contains("NaN") && !text.contains("inf,") && !text.contains("inf)"),
                "{text}"
            );
            if let EventKind::Hit(hit) = event.kind {
                assert!(
                    hit.tags().iter().all(|&tag| content.name(tag) != "?"),
                    "{text}"
                );
                hits += 1;
            }
        }
        if step % 20 == 0 {
            Simulation::new(content.clone(), ())
                .load(&sim.save())
                .unwrap();
        }
    }
    assert!(hits > 100, "{hits}");
}
