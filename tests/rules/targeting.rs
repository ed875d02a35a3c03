//! The stock target actors, with filters, orders and limits.

use crate::fight::*;

/// Which of the caster (0) and these five a target actor finds, in order.
#[track_caller]
fn assert_finds(selector: &str, expected: &[usize]) {
    for up in [Up::Z, Up::Y] {
        let arena = open_ground().up(up).wall([-2.0, -1.0], [-2.0, 1.0], 0.2);
        let mut f = Fight::within(
            &ability(&format!("Target({selector}), Damage(1)"), ""),
            arena,
        );
        let actors = [
            f.me,
            f.foe(6.0, 0.0),
            f.friend(3.0, 0.0),
            f.foe(4.0, 1.2),
            f.foe(0.0, 5.0),
            f.foe(-3.5, 0.0),
        ];
        f.set_on(actors[3], "health", 50.0).cast("it");
        assert_eq!(
            f.whom("hit"),
            expected.iter().map(|&at| actors[at]).collect::<Vec<_>>(),
            "{selector} {up:?}"
        );
    }
}

#[test]
fn each_shape_finds_what_it_touches_nearest_first() {
    assert_finds("Myself", &[0]);
    assert_finds(r#"Listed("self")"#, &[0]);
    assert_finds("Everyone", &[1, 2, 3, 4, 5]);
    assert_finds("Ray(10)", &[2]);
    // A ray starts at the front of the body, half a unit out.
    assert_finds("Ray(1.9)", &[]);
    assert_finds("Ray(2.1)", &[2]);
    assert_finds("Ray(range: 10, limit: 9)", &[2, 1]);
    assert_finds("Sweep(range: 10, radius: 0.8, limit: 9)", &[2, 3, 1]);
    assert_finds("Radius(4.6)", &[2, 3, 4]);
    assert_finds("Cone(10, 5)", &[2, 1]);
    assert_finds("Cone(5, 45)", &[2, 3]);
    assert_finds("Box(5, 2)", &[2, 3]);
    assert_finds("Box(10, 1)", &[2, 1]);
}

#[test]
fn walls_hide_targets_unless_asked() {
    assert_finds(r#"Ray(range: 10, toward: "point(-9, 0, 0)")"#, &[]);
    assert_finds(
        r#"Ray(range: 10, toward: "point(-9, 0, 0)", through_walls: true)"#,
        &[5],
    );
    assert_finds("Radius(radius: 3.2, through_walls: true)", &[2, 5]);
}

#[test]
fn targets_are_filtered_then_ordered_then_limited() {
    assert_finds("Ray(range: 10, teams: Hostile)", &[1]);
    assert_finds(
        "Radius(radius: 9, teams: Friendly, include_self: true)",
        &[0, 2],
    );
    assert_finds(r#"Radius(radius: 9, when: "target.health < 100")"#, &[3]);
    assert_finds("Radius(radius: 9, order: Farthest, limit: 2)", &[1, 4]);
    assert_finds(
        r#"Radius(radius: 9, order: Lowest("target.health"), limit: 1)"#,
        &[3],
    );
    assert_finds(
        r#"Radius(radius: 9, order: Highest("target.x"), limit: 2)"#,
        &[1, 3],
    );
    assert_finds(r#"Radius(radius: 1, from: "point(6, 0, 0)")"#, &[1]);
    assert_finds("Radius(radius: 9, limit: 0)", &[]);
}

#[test]
fn a_random_order_follows_the_seed() {
    let content = load(&ability(
        "Target(Radius(radius: 20, order: Random)), Damage(1)",
        "",
    ));
    let order = |seed| {
        let mut f = Fight::of(Combat::builder(content.clone()).seed(seed), open_ground());
        (1..9).for_each(|at| _ = f.foe(2.0 * at as f32, 0.0));
        f.cast("it").whom("hit")
    };
    assert_eq!((order(1).len(), order(1)), (8, order(1)));
    assert_ne!(order(1), order(2));
}

#[test]
fn the_dead_are_not_targets() {
    let mut f = Fight::new(&ability("Target(Ray(10)), Damage(100)", ""));
    let foes = [f.foe(3.0, 0.0), f.foe(6.0, 0.0)];
    assert_eq!(f.cast("it").cast("it").whom("died"), foes);
}

#[test]
fn a_ray_gives_a_hit_result_and_a_miss_is_an_empty_handle() {
    let mut f = Fight::new(&ability(r#"Target(Ray(10)), Send("Ping")"#, ""));
    assert_eq!(
        f.cast("it").log("targeted|ended"),
        "targeted 0@0, ended it Completed@0"
    );
    let foe = f.foe(3.0, 0.0);
    let EventKind::Gameplay(event) = f.forget().cast("it").event("event Ping").kind else {
        unreachable!()
    };
    let [
        Target::Hit {
            actor,
            point,
            normal,
            distance,
            ..
        },
    ] = *event.targets.as_slice()
    else {
        panic!("{event:?}")
    };
    assert_eq!((actor, distance), (Some(foe), 2.0));
    assert_near(point, [2.5, 0.0, 0.0]);
    assert_near(normal, [-1.0, 0.0, 0.0]);
    let text = serde_json::to_string(&event.targets).unwrap();
    assert_eq!(
        serde_json::from_str::<TargetData>(&text).unwrap(),
        event.targets
    );
}

#[test]
fn a_ray_may_report_the_wall_that_stops_it() {
    let text = ability(
        r#"Target(Ray(range: 10, hits_walls: true)), Cue(tag: "A", magnitude: "targets.x")"#,
        "",
    );
    assert_eq!(
        Fight::within(&text, open_ground().block([5.0, 0.0], [2.0, 2.0]))
            .cast("it")
            .marks(),
        "A=4@0"
    );
}

#[test]
fn one_table_gives_attitudes() {
    let mut f = Fight::new(r#"teams: { "green": (friendly: ["red"], neutral: ["blue"]) }"#);
    let actors = [f.me, f.foe(3.0, 0.0), f.spawn("dummy", "green", 6.0, 0.0)];
    let seen_by = |one| actors.map(|other| f.view().attitude(one, other).unwrap());
    assert_eq!(
        seen_by(actors[2]),
        [Attitude::Friendly, Attitude::Neutral, Attitude::Friendly]
    );
    assert_eq!(
        seen_by(actors[0])[..2],
        [Attitude::Friendly, Attitude::Hostile]
    );
}

#[test]
fn a_cone_that_tests_bodies_finds_whoever_its_edges_or_its_apex_touch() {
    // The last two are beside the cone's far corner: within its range, and within reach of its edge's line.
    let places = [
        ((3.0, 0.0), true, true),
        ((1.0, 3.7), false, true),
        ((1.0, -3.7), false, true),
        ((1.0, 3.9), false, false),
        ((-1.9, 0.0), false, true),
        ((-2.1, 0.0), false, false),
        ((3.0, 5.3), false, true),
        ((3.5, 5.6), false, false),
    ];
    for ((x, y), by_center, by_body) in places {
        for (bodies, is_found) in [(false, by_center), (true, by_body)] {
            let cone = format!("Cone(range: 5, half_angle: 45, bodies: {bodies})");
            let mut f = Fight::new(&ability(
                &format!("Target({cone}), Damage(1)"),
                &format!(
                    r#"actors: {{ "giant": (radius: 2, height: 4) }},
                    zones: {{ "breath": (area: {cone}, on_enter: Damage(10)) }}"#
                ),
            ));
            let breath = Spawn::new(f.id("breath")).owner(f.me);
            f.sim.edit().spawn(&breath).unwrap();
            let giant = f.spawn("giant", "blue", x, y);
            let expected = if is_found { 89.0 } else { 100.0 };
            assert_eq!(f.cast("it").health(giant), expected, "{cone} at ({x}, {y})");
        }
    }
}

#[test]
fn a_cone_that_tests_bodies_catches_a_wide_projectile_that_grazes_its_apex() {
    for (bodies, marks) in [(false, ""), (true, "A@0.4941")] {
        let text = format!(
            r#"projectiles: {{ "boulder": (speed: 100, radius: 1) }},
            zones: {{ "net": (area: Cone(range: 5, half_angle: 10, bodies: {bodies}, finds: Projectiles), on_enter: Cue("A")) }}"#
        );
        at_every_rate(&text, |f| {
            f.spawn("net", "red", 20.0, 0.0);
            let pose = Pose::at([19.2, -50.01, 0.0]).facing(Vec3::Y);
            let boulder = Spawn::new(f.id("boulder")).at(pose);
            f.sim.edit().spawn(&boulder).unwrap();
            assert_eq!(f.run_to(1.0).marks(), marks);
        });
    }
}
