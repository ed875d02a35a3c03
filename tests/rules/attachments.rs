//! Riders and their carriers.

use hecs_gas::arena::Arena;

use crate::fight::*;

/// The nearest other actor rides on `me`, which then runs `steps`.
fn carrying(fields: &str, steps: &str, more: &str) -> String {
    let attach = format!(r#"Attach(to: "self", who: "targets", {fields})"#);
    ability(
        &format!("Target(Radius(radius: 9, limit: 1)), {attach}, {steps}"),
        more,
    )
}

#[test]
fn an_offset_is_ahead_left_and_up_whichever_axis_is_up() {
    let text = carrying(r#"offset: "point(2, 1, 0.5)""#, "", "");
    for up in [Up::Z, Up::Y] {
        let mut f = Fight::within(&text, Arena::builder().up(up));
        let (me, rider) = (f.me, f.foe(5.0, 0.0));
        f.cast("it");
        assert_near(f.place(rider), up.point([2.0, 1.0], 0.5).into());
        f.sim.edit().face(me, up.direction(90.0)).unwrap();
        assert_near(f.place(rider), up.point([-1.0, 2.0], 0.5).into());
        assert_near(
            f.view().pose(rider).unwrap().facing,
            up.direction(90.0).into(),
        );
    }
}

#[test]
fn a_rider_may_keep_its_place_its_bearing_or_its_facing() {
    let turn = r#"Face("point(0, 9, 0)")"#;
    for (fields, place, facing) in [
        ("in_place: true", [0.0, 3.0, 0.0], Vec3::Y),
        ("in_place: true, turns: false", [3.0, 0.0, 0.0], Vec3::Y),
        ("in_place: true, faces: false", [0.0, 3.0, 0.0], Vec3::X),
        ("", [0.0; 3], Vec3::Y),
    ] {
        let mut f = Fight::new(&carrying(fields, turn, ""));
        let rider = f.foe(3.0, 0.0);
        f.cast("it");
        assert_near(f.place(rider), place);
        assert_near(f.view().pose(rider).unwrap().facing, facing.into());
    }
    let both = carrying(r#"in_place: true, offset: "point(1, 0, 0)""#, "", "");
    assert_rejected(&both, "not both");
}

#[test]
fn a_rider_ahead_does_not_block_its_carrier_and_is_set_down_where_it_is_at_that_instant() {
    let steps = "Parallel([Dash(20, 1), [Wait(0.31), Detach(\"targets\"), Teleport(\"point(0, 9, 0)\"), End]])";
    at_every_rate(&carrying(r#"offset: "point(1, 0, 1)""#, steps, ""), |f| {
        let rider = f.foe(3.0, 0.0);
        f.cast("it").run_to(2.0);
        assert_near(f.place(rider), [7.2, 0.0, 0.0]);
    });
}

#[test]
fn a_riders_walk_waits_until_it_is_set_down() {
    let steps = r#"Wait(3), Detach("targets")"#;
    let mut f = Fight::new(&carrying("in_place: true", steps, ""));
    let rider = f.foe(3.0, 0.0);
    f.cast("it");
    f.sim.edit().move_to(rider, Vec3::X * 8.0, 0.0).unwrap();
    assert_near(f.run_to(3.0).place(rider), [3.0, 0.0, 0.0]);
    assert_near(f.run_to(4.5).place(rider), [8.0, 0.0, 0.0]);
}

#[test]
fn they_part_when_either_dies_or_goes_or_the_rider_teleports() {
    let partings: [fn(&mut Fight, Entity); 6] = [
        |f, _| _ = f.damage(f.me, 100.0),
        |f, rider| _ = f.damage(rider, 100.0),
        |f, _| f.sim.world.despawn(f.me).unwrap(),
        |f, rider| f.sim.world.despawn(rider).unwrap(),
        |f, rider| f.sim.edit().despawn(rider).unwrap(),
        |f, rider| _ = f.teleport(rider, 7.0, 7.0),
    ];
    for part in partings {
        let mut f = Fight::new(&carrying("in_place: true", "", ""));
        let rider = f.foe(3.0, 0.0);
        assert_eq!(f.cast("it").view().carrier(rider), Some(f.me));
        part(&mut f, rider);
        assert_eq!(f.run_to(0.1).view().carrier(rider), None);
        assert_eq!([f.count("Attached"), f.count("Detached")], [1, 1]);
    }
}

#[test]
fn a_line_of_riders_follows_a_teleport_and_a_ring_opens() {
    let steps = r#"Target(Everyone), Set("last", "self"),
        ForEach("targets", [Attach("last", "target", "point(2, 0, 0)"), Set("last", "target")]),
        Wait(1), Attach(to: "last", in_place: true), Attach("self")"#;
    let mut f = Fight::new(&ability(steps, ""));
    let (me, first, second) = (f.me, f.foe(0.0, 3.0), f.foe(0.0, 6.0));
    f.cast("it").teleport(me, 10.0, 10.0);
    assert_near(f.place(second), [14.0, 10.0, 0.0]);
    f.run_to(2.0);
    let carriers = [me, first, second].map(|actor| f.view().carrier(actor));
    assert_eq!(carriers, [Some(second), Some(me), None]);
}

#[test]
fn a_projectile_sticks_in_its_victim_and_goes_off_where_that_has_got_to() {
    let bomb = r#"projectiles: { "bomb": (
        speed: 20, on_hit: [Attach(to: "target", in_place: true), SetLifetime(2)], on_expire: Radial(40, 2),
    ) }"#;
    at_every_rate(&ability(r#"Spawn("bomb")"#, bomb), |f| {
        let [victim, bystander] = [f.foe(3.0, 0.0), f.foe(3.0, 7.0)];
        f.cast("it").run_to(0.5);
        f.sim
            .edit()
            .move_to(victim, Vec3::new(3.0, 5.5, 0.0), 0.0)
            .unwrap();
        f.run_to(2.0);
        assert_near(f.place(f.all("bomb")[0]), [3.0, 5.0, 0.0]);
        f.run_to(3.0);
        assert_eq!([f.health(victim), f.health(bystander)], [60.0; 2]);
        assert_eq!(f.count("impact"), 1);
    });
}

#[test]
fn a_zone_on_a_fast_projectile_misses_nobody_on_the_way() {
    let more = r#"projectiles: { "orb": (speed: 100, lifetime: 0.5, on_spawn: [Set("orb", "self"), Spawn(what: "halo", target: "orb", held: true), Forever]) },
        zones: { "halo": (area: Radius(radius: 1, teams: Hostile), on_spawn: Attach(to: "target", offset: "point(0, 3, 0)"), on_enter: Damage(10)) }"#;
    at_every_rate(&ability(r#"Spawn("orb")"#, more), |f| {
        let foes = [13.0, 24.5, 37.0].map(|x| f.foe(x, 3.0));
        f.cast("it").run_to(1.0);
        assert_eq!(foes.map(|foe| f.health(foe)), [90.0; 3]);
    });
}

#[test]
fn a_rider_follows_a_carrier_that_the_game_moves() {
    let mut f = Fight::new(&carrying("in_place: true", "", ""));
    let rider = f.foe(3.0, 0.0);
    f.cast("it");
    Scene::teleport(&mut f.sim.scene, &mut f.sim.world, f.me, Vec3::Y * 0.1);
    f.sim.step();
    assert_near(f.place(rider), [3.0, 0.1, 0.0]);
}
