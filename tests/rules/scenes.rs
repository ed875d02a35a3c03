//! A game's own scene, whose answers may be unsorted, repeated or broken.

use hecs_gas::hecs::World;

use crate::fight::*;

/// Every sweep finds the same hits.
struct Canned(Vec<SceneHit>);

impl Scene for Canned {
    fn pose(&self, _: &World, _: Entity) -> Option<Pose> {
        Some(Pose::default())
    }

    fn sweep(
        &self,
        _: &World,
        _: Vec3,
        _: Vec3,
        _: f32,
        channels: Channels,
        out: &mut Vec<SceneHit>,
    ) {
        out.extend(
            self.0
                .iter()
                .filter(|_| channels.intersects(Channels::ACTORS)),
        );
    }
}

#[test]
fn answers_are_sorted_and_cleaned_and_surface_tags_reach_the_hit() {
    let content = load(&ability("Target(Ray(range: 9, limit: 9)), Damage(1)", ""));
    let mut sim = Simulation::new(content.clone(), Canned(Vec::new()));
    let [me, near, far, broken] = [(); 4].map(|()| sim.spawn("dummy", Pose::default()).unwrap());
    let (it, head) = (
        content.ability("it").unwrap(),
        content.tag("Hit.Crit").unwrap(),
    );
    let hit =
        |entity, distance| SceneHit::new(Some(entity), distance, Vec3::X * distance, Vec3::NEG_X);
    sim.scene.0 = vec![
        hit(far, 5.0),
        hit(near, 3.0),
        hit(broken, f32::NAN),
        hit(near, 2.0).tagged(head),
        hit(far, 5.0),
    ];
    sim.edit().grant(me, it).unwrap();
    sim.edit().activate(me, it).unwrap();
    let hits = sim
        .combat
        .drain_events()
        .filter_map(|event| match event.kind {
            EventKind::Hit(hit) => Some((event.actor?, hit.tags().to_vec())),
            _ => None,
        });
    assert_eq!(
        hits.collect::<Vec<_>>(),
        [(near, vec![head]), (far, vec![])]
    );
}

#[test]
fn steps_that_need_a_place_are_harmless_with_no_scene() {
    for step in [
        "Target(Ray(9))",
        "Radial(1, 9)",
        r#"Teleport("point(1, 0, 0)")"#,
        "Dash(1, 0.1)",
        r#"MoveTo("point(1, 0, 0)")"#,
        r#"Turn("point(0, 1, 0)")"#,
        r#"Spawn("bolt")"#,
        "Noise",
    ] {
        let content = load(&ability(
            step,
            r#"projectiles: { "bolt": (speed: 1, lifetime: 1) }"#,
        ));
        let mut sim = Simulation::new(content.clone(), ());
        let (me, it) = (
            sim.spawn("dummy", Pose::default()).unwrap(),
            content.ability("it").unwrap(),
        );
        sim.edit().grant(me, it).unwrap();
        sim.edit().activate(me, it).unwrap();
        sim.step_by(Time::from_secs(2.0));
        assert_eq!(
            (sim.view().census().runs, sim.view().entities()),
            (0, vec![me]),
            "{step}"
        );
    }
}

#[test]
fn a_target_actor_finds_only_its_channels() {
    let mut f = Fight::new(&ability(
        "Target(Radius(radius: 9, channels: [8])), Damage(1)",
        "",
    ));
    let (_, ghost) = (f.foe(3.0, 0.0), f.foe(6.0, 0.0));
    f.sim
        .scene
        .set_channels(&mut f.sim.world, ghost, Channels::from_bits_retain(1 << 8));
    assert_eq!(f.cast("it").whom("hit"), [ghost]);
}
