//! Zones that catch projectiles, and projectiles that are turned or change hands.

use crate::fight::*;

/// A foe 10 away fires at `me`, who has put up `ward`.
fn shoot(ward: &str, bolt: &str, test: impl Fn(&mut Fight, Entity)) {
    let text = ability(
        r#"Spawn("ward")"#,
        &format!(
            r#"zones: {{ "ward": ({ward}) }}, projectiles: {{ "bolt": (teams: Hostile, {bolt}) }},
            actors: {{ "archer": (extends: "dummy", on_spawn: Spawn("bolt", "self", "point(0, 0, 0)")) }}"#
        ),
    );
    at_every_rate(&text, |f| {
        let foe = f.cast("it").spawn("archer", "blue", 10.0, 0.0);
        test(f.run_to(5.0), foe);
    });
}

#[track_caller]
fn assert_times(f: &mut Fight, starts: &str, expected: &[f64]) {
    let times = f.times(starts).into_iter();
    let rounded: Vec<f64> = times.map(|it| (it * 1000.0).round() / 1000.0).collect();
    assert_eq!(rounded, expected);
}

const AROUND: &str = "area: Radius(radius: 2, finds: Projectiles, teams: Hostile)";

#[test]
fn a_zone_of_any_shape_catches_a_fast_projectile_as_it_enters() {
    for (shape, time) in [
        ("Radius(radius: 2", 0.08),
        ("Box(length: 3, width: 1", 0.07),
        (
            r#"Box(length: 4, width: 0.2, from: "point(5, -2, 0)", toward: "point(5, 9, 0)""#,
            0.049,
        ),
        ("Cone(range: 4, half_angle: 30", 0.06),
        (
            r#"Cone(range: 4, half_angle: 45, from: "point(5, -1, 0)", toward: "point(5, 9, 0)""#,
            0.04,
        ),
    ] {
        let ward = format!(
            r#"area: {shape}, finds: Projectiles, teams: Hostile), on_enter: Despawn("targets")"#
        );
        shoot(&ward, "speed: 100, on_hit: Damage(30)", |f, _| {
            assert_times(f, "despawned bolt Dismissed", &[time]);
            assert_eq!(f.count("hit"), 0);
        });
    }
}

#[test]
fn a_projectile_that_passes_through_enters_once_and_arrives_on_time() {
    let ward = r#"area: Radius(radius: 1, from: "point(5, 0, 0)", finds: Projectiles), on_enter: Cue("A"), on_leave: Cue("B")"#;
    shoot(ward, "speed: 100, on_hit: Damage(30)", |f, _| {
        assert_times(f, "cue A|hit", &[0.04, 0.095]);
        assert_eq!(f.count("cue B"), 1);
    });
}

#[test]
fn a_zone_catches_what_is_fired_inside_it_and_nothing_that_its_filter_leaves_out() {
    for (teams, hits) in [("Hostile", 0), ("Friendly", 1)] {
        let ward = format!(
            r#"area: Radius(radius: 20, finds: Projectiles, teams: {teams}), on_enter: Despawn("targets")"#
        );
        shoot(&ward, "speed: 5000, on_hit: Damage(30)", |f, _| {
            assert_eq!(f.count("hit"), hits)
        });
    }
}

#[test]
fn a_reflected_projectile_strikes_its_shooter_for_its_new_owner() {
    for toward in ["", r#"toward: "target.owner","#] {
        let ward =
            format!(r#"{AROUND}, on_enter: Redirect({toward} who: "targets", owner: "source")"#);
        shoot(&ward, "speed: 100, on_hit: Damage(100)", |f, foe| {
            assert_eq!(f.whom("hit"), [foe]);
            assert_times(f, "hit", &[0.155]);
            assert!(
                matches!(f.event("died").kind, EventKind::Died { killer, .. } if killer == Some(f.me))
            );
        });
    }
}

#[test]
fn a_projectile_that_changes_hands_can_be_saved_and_counts_as_its_new_owners() {
    let mut f = Fight::new(&ability(
        r#"Spawn("bolt")"#,
        r#"projectiles: { "bolt": (speed: 1) },
        actors: { "thief": (on_spawn: [Target(Everyone(finds: Projectiles)), Redirect(who: "targets", owner: "self")]) }"#,
    ));
    assert_eq!(f.cast("it").get("spawned(bolt)"), 1.0);
    let thief = f.spawn("thief", "blue", 0.0, 9.0);
    assert_eq!(f.get("spawned(bolt)"), 0.0);
    assert_eq!(f.view().owner(f.all("bolt")[0]), Some(thief));
    let save = f.sim.save();
    f.sim.load(&save).unwrap();
}

#[test]
fn face_turns_a_projectile_and_keeps_its_speed_and_its_owner() {
    let ward = format!(r#"{AROUND}, on_enter: Face("point(2, 9, 0)", "targets")"#);
    shoot(&ward, "speed: 2, on_hit: Damage(30)", |f, foe| {
        let bolt = f.all("bolt")[0];
        assert_near(f.place(bolt), [2.0, 2.0, 0.0]);
        assert_eq!(f.view().owner(bolt), Some(foe));
    });
}

#[test]
fn a_projectile_is_turned_or_moved_from_where_it_is_at_that_time() {
    for (steps, place) in [
        (r#"Face("point(7.45, 9, 0)")"#, [7.45, 47.45, 0.0]),
        (r#"Teleport("point(0, 9, 0)")"#, [-47.45, 9.0, 0.0]),
    ] {
        shoot(
            "",
            &format!("speed: 10, on_spawn: [Wait(0.255), {steps}]"),
            |f, _| {
                assert_near(f.place(f.all("bolt")[0]), place);
            },
        );
    }
}

#[test]
fn a_redirect_in_on_hit_sends_on_a_projectile_that_was_spent() {
    let bolt = r#"speed: 10, on_hit: If("not is(target, archer)", Redirect(toward: "source", owner: "target"), Damage(30))"#;
    shoot("", bolt, |f, foe| {
        assert_eq!(f.whom("hit"), [foe]);
        assert_times(f, "impact|despawned bolt Impact", &[0.95, 1.85, 1.85]);
    });
}

#[test]
fn two_reflectors_in_one_place_cannot_stop_the_clock() {
    let mut f = Fight::new(&ability(
        r#"Spawn("bolt")"#,
        r#"projectiles: { "bolt": (speed: 1, radius: 2, lifetime: 0.1, on_hit: Redirect(owner: "target")) }"#,
    ));
    f.foe(1.0, 0.0);
    assert_eq!(f.cast("it").run_to(1.0).count("impact"), 100);
}

#[test]
fn a_teleported_zone_looks_again_at_once() {
    let text = ability(
        r#"Spawn("blade")"#,
        r#"zones: { "blade": (area: Radius(1), on_enter: Cue("A"), on_leave: Cue("B"), on_spawn: [
            Wait(0.101), Teleport("point(5, 0, 0)"), Wait(0.002), Teleport("point(9, 0, 0)"),
        ]) }"#,
    );
    at_every_rate(&text, |f| {
        f.foe(5.0, 0.0);
        assert_eq!(f.cast("it").run_to(1.0).marks(), "A@0.101, B@0.103");
    });
}

#[test]
fn a_wide_projectile_is_caught_by_its_edge() {
    let ward = r#"area: Radius(radius: 1, finds: Projectiles), on_enter: Despawn("targets")"#;
    shoot(
        ward,
        "speed: 100, radius: 0.8, on_hit: Damage(30)",
        |f, _| {
            assert_times(f, "despawned bolt Dismissed", &[0.082]);
            assert_eq!(f.count("hit"), 0);
        },
    );
}

#[test]
fn a_boomerang_hits_on_its_way_back_only_if_it_says_so() {
    for (hits_again, health) in [(false, 90.0), (true, 80.0)] {
        let boomerang = format!(
            r#"projectiles: {{ "boomerang": (
                speed: 10, pierce: 9, teams: Hostile, lifetime: 2, on_hit: Damage(10),
                on_spawn: [Wait(1), Redirect(hits_again: {hits_again})],
            ) }}"#
        );
        at_every_rate(&ability(r#"Spawn("boomerang")"#, &boomerang), |f| {
            let foe = f.foe(5.0, 0.0);
            assert_eq!(f.cast("it").run_to(3.0).health(foe), health);
        });
    }
}
