//! Rules about adding, changing and removing bodies.

use glam::Vec3;

use super::Rule;
use super::trial::{ORIGIN, Trial};
use crate::base::scene::Channels;

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a body is where it was added, and is found there at once",
        walls: &[],
        check: added,
    },
    Rule {
        name: "adding a body again replaces it",
        walls: &[],
        check: replaced,
    },
    Rule {
        name: "a removed body is gone, even if its entity went first",
        walls: &[],
        check: removed,
    },
    Rule {
        name: "an entity with no body has no place",
        walls: &[],
        check: bodiless,
    },
    Rule {
        name: "a query finds the bodies that share a channel with it",
        walls: &[],
        check: channels,
    },
    Rule {
        name: "facing turns a body without moving it",
        walls: &[],
        check: facing,
    },
];

fn added(t: &mut Trial) {
    let at = [3.0, -2.0, 0.0];
    let body = t.spawn(at);
    t.near("its position", at, t.position(body));
    t.equal(
        "a sphere on it",
        vec![body],
        t.sphere(at, 0.1, Channels::ACTORS),
    );
}

fn replaced(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let at = [8.0, 0.0, 0.0];
    t.add_body(body, at);
    t.near("its position", at, t.position(body));
    t.equal(
        "a sphere on the old place",
        vec![],
        t.sphere(ORIGIN, 1.0, Channels::ACTORS),
    );
    t.equal(
        "a sphere on the new place",
        vec![body],
        t.sphere(at, 1.0, Channels::ACTORS),
    );
}

fn removed(t: &mut Trial) {
    let [living, despawned, kept] = [1.0, 2.0, 3.0].map(|x| t.spawn([x, 0.0, 0.0]));
    t.scene.remove_body(&mut t.world, living);
    t.scene.remove_body(&mut t.world, living);
    let _ = t.world.despawn(despawned);
    t.scene.remove_body(&mut t.world, despawned);
    t.equal(
        "a sphere around them",
        vec![kept],
        t.sphere(ORIGIN, 5.0, Channels::ACTORS),
    );
    let struck = t.struck(ORIGIN, [5.0, 0.0, 0.0], 0.0, Channels::ACTORS);
    t.equal("a ray through them", vec![Some(kept)], struck);

    // hecs hands the despawned entity's id to the next one.
    let heir = t.spawn([0.0, 9.0, 0.0]);
    t.scene.remove_body(&mut t.world, despawned);
    t.equal(
        "the despawned entity's position",
        None,
        t.position(despawned),
    );
    let found = t.sphere([0.0, 9.0, 0.0], 1.0, Channels::ACTORS);
    t.equal(
        "a sphere on a later entity with the same id",
        vec![heir],
        found,
    );
}

fn bodiless(t: &mut Trial) {
    let ghost = t.world.spawn(());
    t.scene.face(&mut t.world, ghost, Vec3::NEG_X);
    t.scene.set_channels(&mut t.world, ghost, Channels::ACTORS);
    let moved = t
        .scene
        .move_by(&mut t.world, ghost, Vec3::X, Channels::MOVEMENT);
    t.equal("how far it moves", Vec3::ZERO, moved);
    let arrived = t.teleport(ghost, ORIGIN);
    t.equal("where it teleports to", None, arrived);
    t.equal("its position", None, t.position(ghost));
    t.equal(
        "its nearest point",
        None,
        t.scene.nearest_point(&t.world, ghost, Vec3::X),
    );
}

fn channels(t: &mut Trial) {
    let at = [2.0, 0.0, 0.0];
    let beyond = [4.0, 0.0, 0.0];
    let body = t.spawn(at);
    let own = Channels::from_bits_retain(1 << 8);
    t.equal(
        "a sphere for walls on an actor",
        vec![],
        t.sphere(at, 1.0, Channels::SOLID),
    );
    t.equal(
        "a ray for sight through it",
        vec![],
        t.struck(ORIGIN, beyond, 0.0, Channels::SIGHT),
    );

    t.scene.set_channels(&mut t.world, body, own);
    t.equal(
        "a sphere for its old channel",
        vec![],
        t.sphere(at, 1.0, Channels::ACTORS),
    );
    t.equal(
        "a sphere for its new channel",
        vec![body],
        t.sphere(at, 1.0, own | Channels::SIGHT),
    );

    t.scene.set_channels(&mut t.world, body, Channels::empty());
    t.equal(
        "a sphere on a body with no channels",
        vec![],
        t.sphere(at, 1.0, Channels::all()),
    );
    t.equal(
        "a sweep through it",
        vec![],
        t.struck(ORIGIN, beyond, 0.2, Channels::all()),
    );
    t.near("its position", at, t.position(body));

    t.scene.set_channels(&mut t.world, body, Channels::ACTORS);
    t.equal(
        "a sphere once it is back",
        vec![body],
        t.sphere(at, 1.0, Channels::ACTORS),
    );
}

fn facing(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    for direction in [[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.6, -0.8, 0.0]] {
        let towards = t.to_world(direction);
        t.scene.face(&mut t.world, body, towards);
        t.near("its position", ORIGIN, t.position(body));
        t.walk(body, [1.0, 0.0, 0.0], Channels::MOVEMENT);
        t.teleport(body, ORIGIN);
        let facing = t
            .scene
            .pose(&t.world, body)
            .map(|pose| t.to_map(pose.facing));
        t.near("its facing, after a move and a teleport", direction, facing);
    }
}
