//! Walking, turning, steering and dashing.

use crate::fight::*;

#[test]
fn a_walk_arrives_exactly_and_on_time() {
    at_every_rate(&ability(r#"MoveTo("point(3.3, 4.4, 0)")"#, ""), |f| {
        assert_eq!(
            f.cast("it").run_to(3.0).log("ended"),
            "ended it Completed@1.1"
        );
        assert_eq!(f.place(f.me), Vec3::new(3.3, 4.4, 0.0));
    });
}

#[test]
fn a_walk_follows_the_speed_attribute_and_stops_while_immobile() {
    at_every_rate(
        &ability(
            r#"MoveTo("point(11, 0, 0)", 1)"#,
            r#"tag_rules: { "Rooted": (immobile: true) }"#,
        ),
        |f| {
            f.cast("it")
                .run_to(1.0)
                .tag("Rooted")
                .run_to(4.0)
                .untag("Rooted")
                .set("speed", 10.0)
                .run_to(6.0);
            assert_eq!(f.log("ended"), "ended it Completed@4.5");
        },
    );
}

#[test]
fn a_walk_goes_round_an_obstacle_with_either_axis_up() {
    for up in [Up::Z, Up::Y] {
        let mut f = Fight::within(
            "",
            open_ground()
                .up(up)
                .agent_radius(0.5)
                .block([5.0, 0.0], [2.0, 6.0]),
        );
        let goal = up.point([10.0, 0.0], 0.0);
        f.sim.edit().move_to(f.me, goal, 0.0).unwrap();
        for _ in 0..180 {
            f.sim.step();
            let place = up.ground(f.place(f.me));
            assert!(
                (place.x - 5.0).abs() > 1.0 || place.y.abs() > 3.0,
                "{place} is in the block"
            );
        }
        assert_eq!(f.place(f.me), goal);
    }
}

#[test]
fn two_walkers_meeting_head_on_get_past_each_other() {
    at_every_rate("", |f| {
        let (me, other) = (f.me, f.foe(10.0, 0.0));
        f.sim.edit().move_to(me, [10.0, 0.0, 0.0], 0.0).unwrap();
        f.sim.edit().move_to(other, [0.0; 3], 0.0).unwrap();
        assert_near(f.run_to(4.0).place(me), [10.0, 0.0, 0.0]);
        assert_near(f.place(other), [0.0; 3]);
    });
}

#[test]
fn an_unreachable_goal_fails_the_walk() {
    let split = || open_ground().wall([5.0, -101.0], [5.0, 101.0], 1.0);
    for (more, log) in [
        ("", "ended it Failed@0"),
        (r#"else: [Cue("A")]"#, "cue A@0, ended it Completed@0"),
    ] {
        let mut f = Fight::within(
            &ability(&format!(r#"MoveTo(goal: "point(10, 0, 0)", {more})"#), ""),
            split(),
        );
        assert_eq!(f.cast("it").run_to(1.0).log("cue|ended"), log);
        assert_eq!(
            f.sim.edit().move_to(f.me, [10.0, 0.0, 0.0], 0.0),
            Err(Error::Unreachable)
        );
    }
}

#[test]
fn a_walk_to_a_spot_that_somebody_stands_on_gives_up() {
    let mut f = Fight::new(&ability(r#"MoveTo("point(5, 0, 0)")"#, ""));
    f.foe(5.0, 0.0);
    assert_eq!(f.cast("it").run_to(10.0).count("ended it Failed"), 1);
}

#[test]
fn a_walk_follows_an_actor_and_fails_when_it_goes() {
    let mut f = Fight::new(&ability(r#"Target(Radius(50)), MoveTo("target", 2)"#, ""));
    let foe = f.foe(10.0, 0.0);
    f.cast("it")
        .run_to(1.0)
        .teleport(foe, 5.0, 12.0)
        .run_to(4.0);
    assert_near(f.place(f.me), [5.0, 10.0, 0.0]);
    f.teleport(foe, 40.0, 0.0)
        .cast("it")
        .run_to(5.0)
        .sim
        .world
        .despawn(foe)
        .unwrap();
    assert_eq!(f.run_to(6.0).count("ended it Failed"), 1);
    assert_eq!(f.log("ended it Completed"), "ended it Completed@3");
}

#[test]
fn a_turn_takes_as_long_as_its_rate_says() {
    let text = ability(
        r#"Turn("point(0, 19, 0)")"#,
        r#"actors: { "tank": (extends: "dummy", turn_rate: 60) }"#,
    );
    at_every_rate(&text, |f| {
        f.me = f.spawn("tank", "red", 0.0, 9.0);
        assert!((f.cast("it").run_to(1.0).get("heading(self.facing)") - 60.0).abs() < 0.01);
        assert!((f.run_to(2.0).times("ended")[0] - 1.5).abs() < 0.001);
    });
}

#[test]
fn steering_walks_at_most_at_full_speed_until_it_is_zero() {
    at_every_rate("", |f| {
        for (second, direction) in [[9.0, 0.0, 9.0], [0.0, 0.5, 0.0], [0.0; 3]]
            .into_iter()
            .enumerate()
        {
            f.sim.combat.steer(f.me, direction);
            f.run_to(second as f64 + 1.0);
        }
        assert_near(f.place(f.me), [5.0, 2.5, 0.0]);
        assert!(!f.holds("self.moving"));
    });
}

#[test]
fn a_walk_and_a_turn_last_whole_milliseconds() {
    let text = ability(
        r#"Wait(0.007), MoveTo("point(6.5, 9, 0)", 1.5), Cue("A"), MoveTo("point(5, 9.333, 0)"), Cue("B"),
           Turn("point(-50, 9.333, 0)"), Cue("C"), MoveTo("point(0, 9.333, 0)"), Cue("D")"#,
        r#"actors: { "tank": (extends: "dummy", turn_rate: 100000) }"#,
    );
    at_every_rate(&text, |f| {
        f.me = f.spawn("tank", "red", 0.0, 9.0);
        let times = f.cast("it").run_to(3.0).times("cue");
        assert_eq!(times, [1.007, 1.074, 1.075, 2.075]);
    });
}

#[test]
fn a_walk_to_a_point_outside_the_arena_ends_at_the_nearest_one_inside() {
    let mut f = Fight::within(
        &ability(r#"MoveTo("point(40, 0, 0)")"#, ""),
        open_ground().size(11.0, 11.0).agent_radius(0.5),
    );
    assert_eq!(
        f.cast("it").run_to(3.0).log("ended"),
        "ended it Completed@1"
    );
    assert_near(f.place(f.me), [5.0, 0.0, 0.0]);
}

const FEAR: &str = r#"
    tag_rules: { "Rooted": (uncontrolled: true) },
    effects: {
        "fear": (duration: 2, grants: ["Rooted"], on_apply: MoveTo("point(50, 0, 0)")),
        "daze": (duration: 2, grants: ["Rooted"]),
    }"#;

#[test]
fn the_uncontrolled_ignore_the_games_walk_and_keep_an_effects() {
    at_every_rate(FEAR, |f| {
        f.apply("fear").run_to(1.0);
        f.sim.edit().move_to(f.me, [0.0, 9.0, 0.0], 0.0).unwrap();
        assert_eq!(
            f.log("MoveEnded"),
            "MoveEnded { arrived: false, reason: Some(Uncontrolled) }@1"
        );
        assert_near(f.run_to(3.0).my_place(), [10.0, 0.0, 0.0]);
    });
}

#[test]
fn steering_and_an_earlier_walk_wait_for_control_to_come_back() {
    for steers in [true, false] {
        at_every_rate(FEAR, |f| {
            if steers {
                f.sim.combat.steer(f.me, [0.0, 1.0, 0.0]);
            } else {
                f.sim.edit().move_to(f.me, [0.0, 50.0, 0.0], 0.0).unwrap();
            }
            assert_near(f.apply("daze").run_to(1.9).my_place(), [0.0; 3]);
            assert_near(f.run_to(2.0).run_to(3.0).my_place(), [0.0, 5.0, 0.0]);
        });
    }
}

#[test]
fn a_tree_cannot_walk_the_uncontrolled() {
    let text = format!(
        r#"{FEAR}, trees: {{ "away": [Wait(0.5), MoveTo("point(0, -50, 0)")] }},
        actors: {{ "bot": (extends: "dummy", tree: "away") }}"#
    );
    at_every_rate(&text, |f| {
        f.teleport(f.me, -9.0, 0.0);
        f.me = f.spawn("bot", "blue", 0.0, 0.0);
        assert_near(f.apply("fear").run_to(1.9).my_place(), [9.5, 0.0, 0.0]);
    });
}

const ERRANDS: &str = r#"effects: {
    "taunt": (duration: 9, on_apply: [MoveTo(goal: "point(10, 0, 0)", else: Cue("B")), Cue("A")]),
    "fear": (duration: 0.2, on_apply: MoveTo("point(-50, 0, 0)")),
}"#;

#[test]
fn a_steps_walk_gives_way_to_anothers_and_then_goes_on() {
    let mut f = Fight::new(ERRANDS);
    f.apply("taunt").run_to(1.0).apply("fear").run_to(1.1);
    f.apply("fear").run_to(5.0);
    assert_eq!(f.marks(), "A@2.6");
    assert_near(f.my_place(), [10.0, 0.0, 0.0]);
}

#[test]
fn a_walk_that_gave_way_fails_when_the_game_takes_over() {
    let mut f = Fight::new(ERRANDS);
    f.apply("taunt").run_to(1.0).apply("fear");
    f.sim.edit().move_to(f.me, [5.0, 3.0, 0.0], 0.0).unwrap();
    assert_eq!(f.run_to(5.0).marks(), "B@1, A@1");
    assert_near(f.my_place(), [5.0, 3.0, 0.0]);
}

#[test]
fn a_tether_breaks_at_the_instant_that_either_end_jumps_away() {
    for who in ["self", "source"] {
        for jump in [
            format!(r#"Teleport("point(0, 20, 0)", "{who}")"#),
            format!(r#"Dash(distance: 20, seconds: 0, direction: "point(0, 1, 0)", who: "{who}")"#),
        ] {
            let text = format!(
                r#"effects: {{ "tether": (
                    duration: 2, remove_when: "distance(self, source) > 6",
                    on_apply: [Wait(1.99), {jump}], on_expire: Cue("A"), on_remove: Cue("B"),
                ) }}"#
            );
            at_every_rate(&text, |f| {
                let foe = f.foe(2.0, 0.0);
                assert_eq!(f.apply_from(foe, "tether").run_to(3.0).marks(), "B@1.99");
            });
        }
    }
}

#[test]
fn a_walk_to_where_the_actor_already_is_arrives_at_once() {
    let mut f = Fight::new("");
    let foe = f.foe(1.0, 0.0);
    f.sim.edit().move_to(f.me, foe, 0.0).unwrap();
    f.sim.edit().move_to(f.me, [0.0, 2.0, 0.0], 3.0).unwrap();
    assert_eq!(
        f.run_to(1.0).log("MoveEnded"),
        "MoveEnded { arrived: true, reason: None }@0, MoveEnded { arrived: true, reason: None }@0"
    );
}

#[test]
fn a_walk_that_the_game_asked_for_ends_once_however_it_is_cut_short() {
    let endings: [fn(&mut Fight, Entity); 7] = [
        |f, _| f.sim.edit().stop_moving(f.me).unwrap(),
        |f, _| _ = f.cast("it"),
        |f, _| _ = f.damage(f.me, 100.0),
        |f, _| f.sim.edit().despawn(f.me).unwrap(),
        |f, _| f.sim.edit().detach(f.me).unwrap(),
        |f, _| f.sim.world.despawn(f.me).unwrap(),
        |f, goal| f.sim.world.despawn(goal).unwrap(),
    ];
    let reasons = "Stopped Replaced Died Despawned Despawned Despawned GoalGone";
    for (end, reason) in endings.into_iter().zip(reasons.split(' ')) {
        let mut f = Fight::new(&ability(r#"MoveTo("point(0, 3, 0)")"#, ""));
        let goal = f.foe(50.0, 0.0);
        f.sim.edit().move_to(f.me, goal, 0.0).unwrap();
        end(f.run_to(1.0), goal);
        f.run_to(2.0);
        // With no walk left to stop, this says nothing.
        _ = f.sim.edit().stop_moving(f.me);
        let log = f.run_to(20.0).log("MoveEnded");
        let ended = format!("MoveEnded {{ arrived: false, reason: Some({reason}) }}@1");
        assert_eq!(log, ended);
    }
}

#[test]
fn a_walk_ends_when_a_reload_removes_the_walker() {
    let mut f = Fight::new(r#"actors: { "scout": (extends: "dummy") }"#);
    let scout = f.spawn("scout", "red", 5.0, 0.0);
    f.sim.edit().move_to(scout, [50.0, 0.0, 0.0], 0.0).unwrap();
    f.run_to(1.0).forget().content = load("");
    assert_eq!(f.sim.reload(f.content.clone()).ended.len(), 1);
    assert_eq!(
        f.log("MoveEnded"),
        "MoveEnded { arrived: false, reason: Some(Despawned) }@1"
    );
    assert_eq!(f.whom("MoveEnded"), [scout]);
}
