//! Projectiles that steer: at a turn rate, or so that they always arrive.

use crate::fight::*;

fn missiles(fields: &str) -> String {
    format!(
        r#"projectiles: {{ "missile": (speed: 20, on_hit: Damage(10), {fields}) }},
        actors: {{ "speck": (speed: 8) }}"#
    )
}

/// From beside `me`, along +X.
fn fire(f: &mut Fight, target: Entity) -> Entity {
    let missile = Spawn::new(f.id("missile")).at([0.0, 20.0, 0.0]);
    f.sim.edit().spawn(&missile.target(target)).unwrap()
}

fn velocity(f: &Fight, missile: Entity) -> Vec3 {
    f.sim.world.get::<&Projectile>(missile).unwrap().velocity()
}

#[test]
fn a_turn_rate_bends_the_flight_by_so_many_degrees_a_second_at_the_same_speed() {
    at_every_rate(&missiles("turn_rate: 90"), |f| {
        let behind = f.foe(-90.0, 20.0);
        let missile = fire(f, behind);
        assert_near(velocity(f.run_to(1.0), missile), [0.0, 20.0, 0.0]);
        // A quarter of a circle whose length is 20.
        let radius = 40.0 / std::f32::consts::PI;
        assert_near(f.place(missile), [radius, 20.0 + radius, 0.0]);
        assert_eq!(f.run_to(9.0).health(behind), 90.0);
    });
}

#[test]
fn a_target_inside_its_turning_circle_escapes_unless_it_always_arrives() {
    for (fields, health) in [
        ("homing: 100, max_speed: 20", 100.0),
        ("turn_rate: 90", 100.0),
        ("homing: 100, max_speed: 20, always_arrives: true", 90.0),
        ("turn_rate: 90, always_arrives: true", 90.0),
    ] {
        let mut f = Fight::new(&missiles(fields));
        let beside = f.foe(0.0, 24.0);
        fire(&mut f, beside);
        assert_eq!(f.run_to(2.0).health(beside), health, "{fields}");
    }
}

#[test]
fn with_no_turn_rate_it_flies_straight_there() {
    at_every_rate(&missiles("always_arrives: true"), |f| {
        let beside = f.foe(0.0, 24.5);
        fire(f, beside);
        assert_eq!(f.run_to(1.0).log("hit"), "hit 10@0.2");
    });
}

#[test]
fn it_arrives_from_any_side_at_a_runner_with_no_body() {
    for more in [
        "",
        "turn_rate: 0",
        "turn_rate: 720",
        "gravity: 30",
        "homing: 500, turn_rate: 10",
    ] {
        at_every_rate(&missiles(&format!("always_arrives: true, {more}")), |f| {
            for (x, y) in [
                (0.0, 0.3),
                (-4.0, 0.0),
                (1.0, -1.0),
                (30.0, 7.0),
                (0.0, 0.0),
            ] {
                let runner = f.spawn("speck", "blue", x, 20.0 + y);
                f.sim.combat.steer(runner, Vec3::Y);
                fire(f, runner);
                f.sim.step_by(Time::from_secs(5.0));
                assert_eq!(f.health(runner), 90.0, "{more} from ({x}, {y})");
                f.sim.edit().despawn(runner).unwrap();
            }
        });
    }
}

#[test]
fn it_flies_on_once_its_target_is_pierced_or_dead_and_a_wall_still_stops_it() {
    let text = missiles("always_arrives: true, pierce: 1");
    let mut f = Fight::within(&text, open_ground().wall([-9.0, 30.0], [9.0, 30.0], 1.0));
    let [near, dead, hidden] = [(-5.0, 20.0), (0.0, 10.0), (0.0, 40.0)].map(|(x, y)| f.foe(x, y));
    f.damage(dead, 100.0);
    let missiles = [near, dead, hidden].map(|target| fire(&mut f, target));
    f.forget().run_to(1.0);
    assert_eq!(f.log("impact"), "impact actor@0.225, impact wall@0.475");
    assert_near(f.place(missiles[0]), [-20.0, 20.0, 0.0]);
    assert_near(f.place(missiles[1]), [20.0, 20.0, 0.0]);
}
