//! Rules about the navigation mesh, loose enough for one that is built from voxels.

use glam::{Vec2, Vec3};

use super::trial::{ORIGIN, Point, Trial, WALL};
use super::{Rule, Wall};

/// The least clearance that a scene may have, less a little for cut corners.
const CLEARANCE: f32 = 0.2;
/// A room around [10, 10] with no door.
const ROOM: &[Wall] = &[
    Wall::new([7.0, 10.0], [1.0, 7.0]),
    Wall::new([13.0, 10.0], [1.0, 7.0]),
    Wall::new([10.0, 7.0], [7.0, 1.0]),
    Wall::new([10.0, 13.0], [7.0, 1.0]),
];

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a projection is the nearest walkable position within reach",
        walls: &[WALL],
        check: project,
    },
    Rule {
        name: "a path leaves out its start and ends at its goal",
        walls: &[],
        check: open,
    },
    Rule {
        name: "a path leads round walls, even from and to their sides",
        walls: &[WALL],
        check: around,
    },
    Rule {
        name: "where there is no way, nothing is appended",
        walls: ROOM,
        check: enclosed,
    },
];

fn project(t: &mut Trial) {
    let ask =
        |t: &Trial, at, reach| Some(t.to_map(t.scene.project(&t.world, t.to_world(at), reach)?));
    t.near("open ground", [1.0, 2.0, 0.0], ask(t, [1.0, 2.0, 0.0], 1.0));
    let at = ask(t, [5.2, 0.0, 0.0], 3.0);
    let beside = |[x, y, _]: Point| (4.0..=5.0 - CLEARANCE).contains(&x) && y.abs() < 0.5;
    let expected = "a place off its near face, from [4, 0] to [4.8, 0]";
    t.require("[5.2, 0], in a wall", expected, at, at.is_some_and(beside));
    t.equal(
        "the middle of a wall, with a reach of 0.3",
        None,
        ask(t, [5.5, 0.0, 0.0], 0.3),
    );
}

fn open(t: &mut Trial) {
    let goal = [6.0, -8.0, 0.0];
    let Some(corners) = path(t, ORIGIN, goal) else {
        return;
    };
    t.near("its last corner", goal, corners.last().copied());
    let moves_on = corners
        .first()
        .is_some_and(|&at| Vec3::from(at).length() > t.tolerance);
    t.require(
        "its corners",
        "a first that is not the start",
        &corners,
        moves_on,
    );
    let length = length(ORIGIN, &corners);
    t.require(
        "its length on open ground",
        "10 to 11",
        length,
        length <= 11.0,
    );
}

fn around(t: &mut Trial) {
    for (from, to) in [
        (ORIGIN, [11.0, 0.0, 0.0]),
        ([4.6, 0.0, 0.0], [6.4, 0.0, 0.0]),
    ] {
        let Some(corners) = path(t, from, to) else {
            continue;
        };
        let what = format!("the path from {from:?} to {to:?}");
        let arrives = corners
            .last()
            .is_some_and(|&at| Vec3::from(at).distance(to.into()) <= 0.6);
        t.require(&what, "an end at or beside the goal", &corners, arrives);
        let clear = legs(from, &corners).all(|(a, b)| {
            (0..=100).all(|i| distance_to_wall(a.lerp(b, i as f32 / 100.0)) >= CLEARANCE)
        });
        t.require(&what, "legs that keep clear of the wall", &corners, clear);
        let length = length(from, &corners);
        t.require(&what, "a length under 20", length, length < 20.0);
    }
}

fn enclosed(t: &mut Trial) {
    let mut corners = vec![Vec3::ONE];
    let found = t.scene.find_path(
        &t.world,
        Vec3::ZERO,
        t.to_world([10.0, 10.0, 0.0]),
        &mut corners,
    );
    t.equal("whether there is a path into a closed room", false, found);
    t.equal(
        "the corners, with one from before",
        vec![Vec3::ONE],
        corners,
    );
}

/// The corners of a path that must exist.
fn path(t: &mut Trial, from: Point, to: Point) -> Option<Vec<Point>> {
    let mut corners = vec![Vec3::ONE];
    let found = t
        .scene
        .find_path(&t.world, t.to_world(from), t.to_world(to), &mut corners);
    t.equal(
        &format!("whether there is a path from {from:?} to {to:?}"),
        true,
        found,
    );
    t.equal(
        "the corner from before the call",
        Some(&Vec3::ONE),
        corners.first(),
    );
    found.then(|| {
        corners
            .iter()
            .skip(1)
            .map(|&corner| t.to_map(corner))
            .collect()
    })
}

fn legs(from: Point, corners: &[Point]) -> impl Iterator<Item = (Vec2, Vec2)> {
    let places = corners.iter().map(|&[x, y, _]| Vec2::new(x, y));
    [Vec2::new(from[0], from[1])]
        .into_iter()
        .chain(places.clone())
        .zip(places)
}

fn length(from: Point, corners: &[Point]) -> f32 {
    legs(from, corners).map(|(a, b)| a.distance(b)).sum()
}

fn distance_to_wall(place: Vec2) -> f32 {
    ((place - WALL.center).abs() - WALL.size / 2.0)
        .max(Vec2::ZERO)
        .length()
}
