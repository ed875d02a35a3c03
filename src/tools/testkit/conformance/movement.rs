//! Rules about moving and teleporting.

use super::trial::{ORIGIN, RADIUS, Trial, WALL};
use super::{Rule, Wall};
use crate::base::scene::Channels;

const WALLS: Channels = Channels::MOVEMENT;
const EVERYTHING: Channels = WALLS.union(Channels::ACTORS);
/// Its near face is at x = 6.9.
const THIN_WALL: Wall = Wall {
    height: 6.0,
    ..Wall::new([7.0, 0.0], [0.2, 6.0])
};

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a free move goes the whole way, and queries see it at once",
        walls: &[],
        check: free,
    },
    Rule {
        name: "a wall stops a move of any length",
        walls: &[WALL],
        check: stopped,
    },
    Rule {
        name: "a body that keeps pushing at a thin wall never gets into it",
        walls: &[THIN_WALL],
        check: pushing,
    },
    Rule {
        name: "a move slides along a wall",
        walls: &[WALL],
        check: slide,
    },
    Rule {
        name: "only the channels asked for block a move",
        walls: &[WALL],
        check: blockers,
    },
    Rule {
        name: "bodies that overlap can part",
        walls: &[],
        check: part,
    },
    Rule {
        name: "a teleport crosses walls, and never ends in one",
        walls: &[WALL],
        check: teleport,
    },
];

fn free(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let to = [3.0, -4.0, 0.0];
    let at = t.walk(body, to, EVERYTHING);
    t.near("its position", to, at);
    t.equal(
        "a sphere on the new place",
        vec![body],
        t.sphere(to, 0.1, Channels::ACTORS),
    );
    t.equal(
        "a sphere on the old place",
        vec![],
        t.sphere(ORIGIN, 0.1, Channels::ACTORS),
    );
    let at = t.walk(body, ORIGIN, EVERYTHING);
    t.near("its position after a move of no length", to, at);
}

fn stopped(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let against = [5.0 - RADIUS, 0.0, 0.0];
    let mut at = t.walk(body, [15.0, 0.0, 0.0], WALLS);
    t.near("its position after a dash", against, at);
    for _ in 0..20 {
        at = t.walk(body, [0.1, 0.0, 0.0], WALLS);
    }
    t.near("its position after pushing on", against, at);
    let at = t.walk(body, [-1.0, 0.0, 0.0], WALLS);
    t.near(
        "its position after a step back",
        [4.0 - RADIUS, 0.0, 0.0],
        at,
    );
}

/// Iterative shape casts can miss a wall that they start a hair away from, at some places only.
fn pushing(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let limit = 6.9 - RADIUS + t.tolerance;
    for speed in [3.0, 6.0, 15.0, 120.0] {
        let stride = speed * (1.0 / 60.0);
        let mut furthest = f32::MIN;
        for lane in -4..=4 {
            t.add_body(body, [0.0, lane as f32 * 0.5, 0.0]);
            for _ in 0..(limit / stride) as u32 + 10 {
                let at = t.walk(body, [stride, 0.0, 0.0], WALLS);
                furthest = furthest.max(at.map_or(f32::MAX, |[x, ..]| x));
            }
        }
        let question = format!("its greatest x, at a speed of {speed} and 60 steps a second");
        t.require(&question, "6.5 or less", furthest, furthest <= limit);
    }
}

fn slide(t: &mut Trial) {
    let body = t.spawn([4.0, 0.0, 0.0]);
    let at = t.walk(body, [2.0, 2.0, 0.0], WALLS);
    t.near(
        "its position after a slanting move",
        [5.0 - RADIUS, 2.0, 0.0],
        at,
    );
}

fn blockers(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let other = t.spawn([2.0, 0.0, 0.0]);
    let at = t.walk(body, [4.0, 0.0, 0.0], EVERYTHING);
    t.near(
        "its position, blocked by actors",
        [2.0 - 2.0 * RADIUS, 0.0, 0.0],
        at,
    );
    t.near(
        "the position of the actor in its way",
        [2.0, 0.0, 0.0],
        t.position(other),
    );

    t.add_body(body, ORIGIN);
    let at = t.walk(body, [4.0, 0.0, 0.0], WALLS);
    t.near(
        "its position past an actor, blocked by walls only",
        [4.0, 0.0, 0.0],
        at,
    );
    let at = t.walk(body, [4.0, 0.0, 0.0], Channels::empty());
    t.near(
        "its position past a wall, blocked by nothing",
        [8.0, 0.0, 0.0],
        at,
    );

    t.add_body(body, ORIGIN);
    t.scene.set_channels(&mut t.world, other, Channels::empty());
    let at = t.walk(body, [4.0, 0.0, 0.0], EVERYTHING);
    t.near(
        "its position past a body with no channels",
        [4.0, 0.0, 0.0],
        at,
    );
}

fn part(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    t.spawn([0.3, 0.0, 0.0]);
    let at = t.walk(body, [-2.0, 0.0, 0.0], EVERYTHING);
    // An engine may push the two apart as well.
    let parted = at.is_some_and(|[x, ..]| x <= -2.0 + t.tolerance);
    t.require(
        "its position after stepping away",
        "an x of -2 or less",
        at,
        parted,
    );
}

fn teleport(t: &mut Trial) {
    let body = t.spawn(ORIGIN);
    let beyond = [9.0, 1.0, 0.0];
    let at = t.teleport(body, beyond);
    t.near("the answer for open ground", beyond, at);
    t.near("its position", beyond, t.position(body));
    t.equal(
        "a sphere there",
        vec![body],
        t.sphere(beyond, 0.1, Channels::ACTORS),
    );

    let at = t.teleport(body, [5.2, 0.0, 0.0]);
    let clear = 0.5 + RADIUS - t.tolerance;
    let beside = |[x, y, _]: [f32; 3]| (clear..2.0).contains(&(x - 5.5).abs()) && y.abs() < 2.0;
    t.require(
        "the answer for [5.2, 0], in a wall",
        "a place beside it",
        at,
        at.is_some_and(beside),
    );
    if let Some(at) = at {
        t.near("its position beside the wall", at, t.position(body));
    }
}
