use crate::fight::*;

#[test]
fn a_when_with_reasons_gives_the_first_that_fails() {
    let mut f = Fight::new(
        r#"abilities: {
            "it": (when: { "B": "mana >= 50", "A": All(["Fire"]) }),
            "plain": (when: "mana >= 50"),
        }"#,
    );
    f.grant("it");
    f.grant("plain");
    f.set("mana", 0.0);
    assert_eq!(f.activate("it"), Err(Refusal::Unmet(f.id("B"))));
    assert_eq!(f.activate("plain"), Err(Refusal::Condition));
    f.set("mana", 50.0);
    assert_eq!(
        f.view().can_activate(f.me, f.id("it")),
        Err(Refusal::Unmet(f.id("A")))
    );
    assert!(f.tag("Fire").activate("it").is_ok());

    assert_rejected(
        r#"abilities: { "a": (when: { "Nope": "true" }) }"#,
        "unknown tag `Nope`",
    );
    assert_rejected(
        r#"abilities: { "a": (when: { "A": "self" }) }"#,
        "test.ron:1",
    );
}

#[test]
fn held_input_starts_it_once_its_reason_has_gone() {
    let mut f = Fight::new(
        r#"abilities: { "it": (input: "fire", mode: WhileHeld, when: { "A": "armor > 0" }, steps: Forever) }"#,
    );
    f.grant("it");
    f.press("fire").run_to(1.0).set("armor", 1.0).run_to(2.0);
    assert_eq!(f.times("activated"), [1.0]);
}

#[test]
fn an_actor_can_move_exactly_when_its_steering_counts() {
    let text = r#"tag_rules: { "Rooted": (immobile: true), "A": (uncontrolled: true) },
        effects: { "stasis": (duration: 9, time_scale: 0), "haste": (duration: 9, time_scale: 2),
            "slow": (duration: 9, modifiers: Percent("speed", -40)) },
        abilities: { "dash": (steps: Dash(direction: "point(1, 0, 0)", distance: 1, seconds: 5)) }"#;
    type Prepare = fn(&mut Fight);
    let cases: [(Prepare, bool, f32); 8] = [
        (|_| {}, true, 5.0),
        (|f| _ = f.apply("slow"), true, 3.0),
        (|f| _ = f.apply("haste"), true, 10.0),
        (|f| _ = f.apply("stasis"), false, 0.0),
        (|f| _ = f.tag("Rooted"), false, 5.0),
        (|f| _ = f.tag("A"), false, 5.0),
        (|f| _ = f.cast("dash"), false, 5.0),
        (|f| _ = f.set("health", 0.0), false, 5.0),
    ];
    for (prepare, can_move, speed) in cases {
        let mut f = Fight::new(text);
        prepare(&mut f);
        assert_eq!(
            (f.view().can_move(f.me), f.view().move_speed(f.me)),
            (can_move, Some(speed))
        );
        f.sim.combat.steer(f.me, Vec3::Y);
        let walked = f.run_to(1.0).my_place().y;
        assert!(
            (walked - if can_move { speed } else { 0.0 }).abs() < 1e-3,
            "{walked}"
        );
    }
    let f = Fight::new("");
    assert_eq!(
        (
            f.view().can_move(Entity::DANGLING),
            f.view().move_speed(Entity::DANGLING)
        ),
        (false, None)
    );
}

#[test]
fn a_body_and_a_barrier_have_the_shapes_that_content_gave_them() {
    let mut f = Fight::new(&ability(
        r#"Spawn(what: "wall", at: "point(3, 0, 0)", toward: "point(3, 5, 0)")"#,
        r#"zones: { "wall": (barrier: (width: 6, height: 3, thickness: 0.5, ahead: 1)) }"#,
    ));
    let wall = f.cast("it").all("wall")[0];
    let view = f.view();
    assert_eq!((view.height(f.me), view.height(wall)), (Some(2.0), None));
    assert_eq!(view.barrier(f.me), None);
    let Some(Figure::Box {
        center,
        direction,
        length,
        width,
        height,
    }) = view.barrier(wall)
    else {
        panic!("{:?} is no box", view.barrier(wall));
    };
    assert_near(center, [3.0, 1.0, 0.0]);
    assert_near(direction, [0.0, 1.0, 0.0]);
    assert_eq!([length, width, height], [0.5, 6.0, 3.0]);
}
