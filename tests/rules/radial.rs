//! Blasts: falloff, order, cover and filters.

use crate::fight::*;

fn blast(fields: &str) -> String {
    ability(&format!("Radial(amount: 100, radius: 5, {fields})"), "")
}

#[test]
fn damage_falls_off_with_the_distance_to_the_nearest_point_of_the_body() {
    let falling = "inner: 1, minimum: 10";
    for (fields, gap, damage) in [
        (falling, 1.0, 100.0),
        (falling, 3.0, 55.0),
        (falling, 4.0, 32.5),
        (falling, 5.0, 10.0),
        (falling, 5.01, 0.0),
        ("inner: 1, minimum: 10, falloff: 2", 3.0, 32.5),
        ("inner: 5", 5.0, 100.0),
        ("", 4.9, 100.0),
    ] {
        let mut f = Fight::new(&blast(fields));
        let foe = f.foe(gap + 0.5, 0.0);
        assert_close(100.0 - f.cast("it").health(foe), damage);
    }
}

#[test]
fn walls_shield_and_bodies_only_when_asked() {
    for (fields, order) in [
        ("", &[1, 2, 0][..]),
        ("bodies_shield: true", &[1]),
        ("through_walls: true", &[1, 2, 3, 0]),
    ] {
        let mut f = Fight::within(
            &blast(fields),
            open_ground().wall([-1.0, -3.0], [-1.0, 3.0], 0.2),
        );
        let foes = [3.0, 1.0, 2.0, -2.0].map(|x| f.foe(x, 0.0));
        assert_eq!(
            f.cast("it").whom("hit"),
            order.iter().map(|&at| foes[at]).collect::<Vec<_>>(),
            "{fields}"
        );
    }
}

#[test]
fn filters_choose_the_victims() {
    for (fields, order) in [
        ("", &[1, 2][..]),
        ("include_self: true", &[0, 1, 2]),
        ("teams: Hostile", &[2]),
        ("teams: Friendly", &[1]),
        (r#"when: NoneOf(["A"])"#, &[1]),
        (r#"ignore: "self", include_self: true"#, &[1, 2]),
        (r#"at: "point(3, 0, 0)""#, &[2, 1]),
    ] {
        let mut f = Fight::new(&blast(fields));
        let (actors, a) = ([f.me, f.friend(0.0, 2.0), f.foe(3.0, 0.0)], f.id("A"));
        f.sim.edit().add_tag(actors[2], a).unwrap();
        assert_eq!(
            f.cast("it").whom("hit"),
            order.iter().map(|&at| actors[at]).collect::<Vec<_>>(),
            "{fields}"
        );
    }
}

#[test]
fn a_projectile_blast_spares_whoever_fired_it() {
    let mut f = Fight::new(&ability(
        r#"Spawn("bomb")"#,
        r#"projectiles: { "bomb": (speed: 10, on_end: [Radial(10, 5)]) }"#,
    ));
    let foe = f.foe(2.0, 0.0);
    assert_eq!(f.cast("it").run_to(1.0).whom("hit"), [foe]);
}

#[test]
fn an_ownerless_bomb_has_no_instigator() {
    let mut f = Fight::new(r#"zones: { "bomb": (lifetime: 1, on_expire: [Radial(40, 5)]) }"#);
    f.sim.spawn("bomb", Pose::at([2.0, 0.0, 0.0])).unwrap();
    assert_eq!(f.run_to(2.0).get("health"), 60.0);
    assert!(matches!(
        f.event("hit").kind,
        EventKind::Hit(HitReport { attacker: None, .. })
    ));
}
