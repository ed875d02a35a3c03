//! The tag rules for untargetable, unseen and passing bodies, and the side that a filter means.

use hecs_gas::hecs::World;

use crate::fight::*;

const RULES: &str = r#"tags: ["Banished", "Veiled", "Invisible", "Dusted", "Gem", "Phased", "Ghost"],
    tag_rules: {
        "Banished": (untargetable: true),
        "Veiled": (untargetable: true, targetable_by: Friendly),
        "Invisible": (unseen: true),
        "Dusted": (revealed: true),
        "Gem": (detects: true),
        "Phased": (through_actors: true),
        "Ghost": (through_walls: true),
    }"#;

fn content(steps: &str, more: &str) -> String {
    ability(steps, &format!("{RULES}, {more}"))
}

fn tag(f: &mut Fight, actor: Entity, name: &str) {
    let tag = f.id(name);
    f.sim.edit().add_tag(actor, tag).unwrap();
}

fn walled() -> hecs_gas::arena::ArenaBuilder {
    open_ground().wall([4.0, -20.0], [4.0, 20.0], 2.0)
}

#[test]
fn no_search_finds_the_untargetable_unless_it_asks_to() {
    let searches = [
        "Target(Radius(radius: 9@)), Damage(10)",
        "Target(Ray(range: 9@)), Damage(10)",
        "Target(Everyone(teams: Hostile@)), Damage(10)",
        "Radial(amount: 10, radius: 9@)",
    ];
    for search in searches {
        for (field, health) in [("", 100.0), (", include_untargetable: true", 90.0)] {
            let mut f = Fight::new(&content(&search.replace('@', field), ""));
            let foe = f.foe(3.0, 0.0);
            tag(&mut f, foe, "Banished");
            f.cast("it");
            assert_eq!(f.health(foe), health, "{search}{field}");
        }
    }
}

#[test]
fn a_projectile_flies_through_the_untargetable_to_whoever_is_behind() {
    let bolt = r#"projectiles: { "bolt": (speed: 20, on_hit: Damage(10)) }"#;
    at_every_rate(&content(r#"Spawn("bolt")"#, bolt), |f| {
        let [near, far] = [f.foe(3.0, 0.0), f.foe(6.0, 0.0)];
        tag(f, near, "Banished");
        f.cast("it").run_to(1.0);
        assert_eq!([f.health(near), f.health(far)], [100.0, 90.0]);
    });
}

#[test]
fn becoming_untargetable_leaves_the_zones_of_others_but_not_its_own() {
    let more = r#"effects: { "warm": (duration: Infinite, modifiers: Add("armor", 5)) },
        zones: { "aura": (area: Radius(radius: 9, include_self: true), effects: "warm") }"#;
    let mut f = Fight::new(&content(r#"Spawn("aura")"#, more));
    let foe = f.foe(3.0, 0.0);
    let armor = |f: &Fight, actor| f.view().attribute(actor, f.id("armor")).unwrap();
    f.cast("it");
    assert_eq!(armor(&f, foe), 5.0);
    tag(&mut f, foe, "Banished");
    f.tag("Banished").run_to(0.1);
    assert_eq!([armor(&f, f.me), armor(&f, foe)], [5.0, 0.0]);
}

#[test]
fn a_rule_can_leave_an_actor_open_to_its_friends() {
    let mut f = Fight::new(&content("Radial(10, 9)", ""));
    let [friend, foe] = [f.friend(3.0, 0.0), f.foe(0.0, 3.0)];
    tag(&mut f, friend, "Veiled");
    tag(&mut f, foe, "Veiled");
    f.cast("it");
    assert_eq!([f.health(friend), f.health(foe)], [90.0, 100.0]);
    assert_rejected(
        r#"tag_rules: { "A": (targetable_by: Friendly) }"#,
        "needs `untargetable: true`",
    );
}

#[test]
fn the_unseen_are_seen_by_friends_by_detectors_and_when_revealed() {
    let guard = r#"actors: { "guard": (extends: "dummy", senses: (sight: (radius: 20), teams: [Hostile, Friendly])) }"#;
    let mut f = Fight::new(&content("", guard));
    let guards = [("red", 3.0), ("blue", 5.0), ("blue", 7.0)];
    let guards = guards.map(|(team, y)| f.spawn("guard", team, 0.0, y));
    tag(&mut f, guards[2], "Gem");
    let sees = f
        .content
        .expression("sees(guard, thief)", &["guard", "thief"])
        .unwrap();
    let assert_seen = |f: &Fight, expected: [bool; 3]| {
        let view = f.view();
        let by_sight = guards.map(|guard| view.evaluate(&sees, &[guard, f.me]).as_bool().unwrap());
        assert_eq!(by_sight, expected);
        assert_eq!(
            guards.map(|guard| !view.is_hidden_from(f.me, guard)),
            expected
        );
        assert_eq!(guards.map(|guard| view.can_target(guard, f.me)), expected);
    };
    assert_seen(f.run_to(0.5), [true; 3]);
    assert_seen(f.tag("Invisible").run_to(1.0), [true, false, true]);
    assert_seen(f.tag("Dusted").run_to(1.5), [true; 3]);
}

#[test]
fn an_area_hits_the_unseen_but_neither_a_cast_nor_a_query_picks_them() {
    let text = format!(
        r#"{RULES}, queries: {{ "near": (items: Actors(radius: 9)) }}, abilities: {{
            "blast": (steps: Radial(10, 9)),
            "pick": (steps: [Query("near"), Damage(1)]),
            "zap": (input: "fire", target: Actor(range: 9), steps: Damage(5, "targets")),
        }}"#
    );
    for (hiding, health, reason) in [
        ("Invisible", 90.0, Refusal::NoTarget),
        ("Banished", 100.0, Refusal::Untargetable),
    ] {
        let mut f = Fight::new(&text);
        let foe = f.foe(3.0, 0.0);
        tag(&mut f, foe, hiding);
        f.cast("blast").cast("pick").grant("zap");
        f.sim.combat.aim(f.me, foe);
        f.tap("fire").run_to(0.1);
        assert_eq!(f.health(foe), health);
        let refused = f.event("refused zap").kind;
        assert!(
            matches!(refused, EventKind::AbilityRefused { reason: given, .. } if given == reason)
        );
    }
}

#[test]
fn can_target_is_live() {
    let steps = r#"Target(Everyone), Until("not can_target(self, target)"), Cue("A")"#;
    let mut f = Fight::new(&content(steps, ""));
    let foe = f.foe(3.0, 0.0);
    f.cast("it").run_to(1.0);
    tag(&mut f, foe, "Invisible");
    assert_eq!(f.marks(), "A@1");
}

#[test]
fn either_of_two_actors_may_let_them_pass_and_both_can_still_be_hit() {
    let steps = r#"Dash(distance: 6, seconds: 1, on_blocked: Cue("A")), Radial(10, 9)"#;
    for is_mine in [true, false] {
        at_every_rate(&content(steps, ""), |f| {
            let foe = f.foe(3.0, 0.0);
            let phased = if is_mine { f.me } else { foe };
            tag(f, phased, "Phased");
            f.cast("it").run_to(2.0);
            assert_near(f.my_place(), [6.0, 0.0, 0.0]);
            assert_eq!((f.marks(), f.health(foe)), (String::new(), 90.0));
        });
    }
}

#[test]
fn a_solid_actor_behind_a_phased_one_still_blocks() {
    let steps = "Dash(distance: 9, seconds: 1, target_blocker: true, on_blocked: Damage(10))";
    at_every_rate(&content(steps, ""), |f| {
        let [phased, solid] = [f.foe(3.0, 0.0), f.foe(4.0, 0.0)];
        tag(f, phased, "Phased");
        f.cast("it").run_to(2.0);
        assert_near(f.my_place(), [3.0, 0.0, 0.0]);
        assert_eq!([f.health(phased), f.health(solid)], [100.0, 90.0]);
    });
}

#[test]
fn a_ghost_crosses_a_wall_and_is_put_beside_it_if_it_turns_solid_inside() {
    let mut f = Fight::within(&content("Dash(8, 1)", ""), walled());
    f.tag("Ghost").cast("it").run_to(1.0);
    assert_near(f.my_place(), [8.0, 0.0, 0.0]);

    f.sim.combat.steer(f.me, Vec3::NEG_X);
    f.run_to(1.7);
    assert_near(f.my_place(), [4.5, 0.0, 0.0]);
    f.untag("Ghost").run_to(3.0);
    assert_near(f.my_place(), [5.5, 0.0, 0.0]);
}

#[test]
fn a_ghost_walks_straight_to_a_goal_beyond_a_wall() {
    let steps = r#"MoveTo("point(10, 0, 0)"), Cue("A")"#;
    let mut f = Fight::within(&content(steps, ""), walled());
    f.tag("Ghost").cast("it").run_to(3.0);
    assert_eq!(f.marks(), "A@2");
}

/// A game's scene of points on the X axis, where a body stops a unit short of the next on its channels.
#[derive(Default)]
struct Corridor(Vec<(Entity, f32, Channels)>);

impl Scene for Corridor {
    fn pose(&self, _: &World, entity: Entity) -> Option<Pose> {
        let body = self.0.iter().find(|body| body.0 == entity)?;
        Some(Pose::at(Vec3::X * body.1))
    }

    fn overlap(&self, _: &World, _: Shape, _: Pose, channels: Channels, out: &mut Vec<Entity>) {
        let found = self.0.iter().filter(|body| body.2.intersects(channels));
        out.extend(found.map(|body| body.0));
    }

    fn add_body(&mut self, _: &mut World, entity: Entity, body: Body, pose: Pose) {
        self.0.push((entity, pose.position.x, body.channels));
    }

    fn set_channels(&mut self, _: &mut World, entity: Entity, channels: Channels) {
        self.0.iter_mut().find(|body| body.0 == entity).unwrap().2 = channels;
    }

    fn move_by(&mut self, _: &mut World, entity: Entity, offset: Vec3, by: Channels) -> Vec3 {
        let index = self.0.iter().position(|body| body.0 == entity).unwrap();
        let from = self.0[index].1;
        let ahead = self
            .0
            .iter()
            .filter(|body| body.1 > from && body.2.intersects(by));
        self.0[index].1 = ahead.fold(from + offset.x, |to, body| to.min(body.1 - 1.0));
        Vec3::X * (self.0[index].1 - from)
    }
}

#[test]
fn passing_through_needs_nothing_new_of_a_games_scene() {
    let content = load(&content("Dash(9, 1)", ""));
    let mut sim = Simulation::new(content.clone(), Corridor::default());
    let [me, phased, _] = [0.0, 3.0, 6.0].map(|x| sim.spawn("dummy", Vec3::X * x).unwrap());
    let it = content.ability("it").unwrap();
    sim.edit()
        .add_tag(phased, content.tag("Phased").unwrap())
        .unwrap();
    sim.edit().grant(me, it).unwrap();
    sim.edit().activate(me, it).unwrap();
    (0..60).for_each(|_| sim.step());
    assert_near(sim.view().pose(me).unwrap().position, [5.0, 0.0, 0.0]);
    assert!(sim.scene.0.iter().all(|body| body.2 == Channels::ACTORS));
}

#[test]
fn a_bomb_hits_the_enemies_of_whichever_side_it_names() {
    // The healths of the caster, its friend, the orc with the bomb and that one's friend.
    for (fields, healths) in [
        ("", [90.0, 90.0, 100.0, 100.0]),
        (r#"side: "source""#, [100.0, 100.0, 100.0, 90.0]),
        (
            r#"side: "source", include_self: true"#,
            [100.0, 100.0, 90.0, 90.0],
        ),
        (r#"side: "none""#, [100.0; 4]),
    ] {
        let bomb = format!(
            r#"effects: {{ "bomb": (duration: 1, on_expire: Radial(amount: 10, radius: 9, teams: Hostile, {fields})) }}"#
        );
        let mut f = Fight::new(&ability(r#"Target(Ray(9)), Apply("bomb")"#, &bomb));
        let all = [f.me, f.friend(0.0, 2.0), f.foe(3.0, 0.0), f.foe(3.0, 2.0)];
        f.cast("it").run_to(2.0);
        assert_eq!(all.map(|actor| f.health(actor)), healths, "{fields}");
    }
}
