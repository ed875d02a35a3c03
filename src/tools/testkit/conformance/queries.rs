//! Rules about overlaps, sweeps, rays and nearest points.

use glam::Vec3;
use hecs::Entity;

use super::Rule;
use super::trial::{ORIGIN, Trial, WALL};
use crate::base::scene::{Channels, Pose, SURELY_BLOCKED_WITHIN, SceneHit, Shape};

const ACTORS: Channels = Channels::ACTORS;
const BACK: [f32; 3] = [-1.0, 0.0, 0.0];

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a sphere finds the capsules that it touches",
        walls: &[],
        check: sphere,
    },
    Rule {
        name: "a box lies along its facing",
        walls: &[],
        check: turned_box,
    },
    Rule {
        name: "a sweep reports where it first touches a body",
        walls: &[],
        check: sweep,
    },
    Rule {
        name: "a sweep reports everything on its way",
        walls: &[WALL],
        check: everything,
    },
    Rule {
        name: "a sweep that starts inside a body hits it at distance 0",
        walls: &[WALL],
        check: inside,
    },
    Rule {
        name: "a wall is hit on its surface, on each of its channels",
        walls: &[WALL],
        check: wall,
    },
    Rule {
        name: "a sweep that starts a hair away from a wall still hits it",
        walls: &[WALL],
        check: close,
    },
    Rule {
        name: "`test_rays` agrees with `ray` wherever it gives an answer",
        walls: &[WALL],
        check: tested_rays,
    },
    Rule {
        name: "the nearest point of a body is on its surface, or the point itself inside it",
        walls: &[],
        check: nearest,
    },
    Rule {
        name: "queries append to what is there",
        walls: &[],
        check: append,
    },
];

fn sphere(t: &mut Trial) {
    let touched = [[2.3, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, 2.8]].map(|at| t.spawn(at));
    for missed in [[-2.5, 0.0, 0.0], [1.8, 1.8, 0.0], [0.0, 0.0, -3.0]] {
        t.spawn(missed);
    }
    t.equal(
        "a sphere of radius 2",
        touched.to_vec(),
        t.sphere(ORIGIN, 2.0, ACTORS),
    );
}

fn turned_box(t: &mut Trial) {
    let touched = [[2.58, 3.44, 0.0], [-1.04, 0.78, 0.0], [0.0, 0.0, 1.3]].map(|at| t.spawn(at));
    for missed in [
        [2.7, 3.6, 0.0],
        [1.2, -0.9, 0.0],
        [2.4, -3.2, 0.0],
        [0.0, 0.0, -1.5],
    ] {
        t.spawn(missed);
    }
    let shape = Shape::Box {
        length: 8.0,
        width: 2.0,
        height: 1.0,
    };
    let pose = Pose::default().facing(t.to_world([0.6, 0.8, 0.0]));
    let found = t.overlap(shape, pose, ACTORS);
    t.equal(
        "a box 8 by 2 by 1, facing [0.6, 0.8]",
        touched.to_vec(),
        found,
    );
}

fn sweep(t: &mut Trial) {
    t.spawn([3.0, 0.0, 0.0]);
    let end = [8.0, 0.0, 0.0];
    let side = Some([[2.6, 0.0, 0.0], BACK]);
    t.first_hit(
        "a sweep of radius 0.5",
        &t.cast(ORIGIN, end, 0.5, ACTORS),
        2.1,
        side,
    );
    t.first_hit("a ray", &t.cast(ORIGIN, end, 0.0, ACTORS), 2.6, side);

    let glancing = t.cast([0.0, 0.6, 0.0], [8.0, 0.6, 0.0], 0.6, ACTORS);
    t.first_hit(
        "a glancing sweep",
        &glancing,
        2.2,
        Some([[2.68, 0.24, 0.0], [-0.8, 0.6, 0.0]]),
    );
    let falling = t.cast([3.0, 0.0, 4.0], [3.0, 0.0, 0.0], 0.1, ACTORS);
    t.first_hit(
        "a sweep from above",
        &falling,
        3.0,
        Some([[3.0, 0.0, 0.9], [0.0, 0.0, 1.0]]),
    );

    for (what, from, to) in [
        ("a sweep that stops short", ORIGIN, [2.0, 0.0, 0.0]),
        (
            "a sweep that passes beside",
            [0.0, 1.0, 0.0],
            [8.0, 1.0, 0.0],
        ),
        (
            "a sweep that passes above",
            [0.0, 0.0, 1.5],
            [8.0, 0.0, 1.5],
        ),
        ("a sweep that leads away", [4.0, 0.0, 0.0], end),
    ] {
        t.equal(what, vec![], t.struck(from, to, 0.5, ACTORS));
    }
}

fn everything(t: &mut Trial) {
    let [behind, near, far] = [8.0, 2.0, 3.5].map(|x| Some(t.spawn([x, 0.0, 0.0])));
    for (what, radius) in [("a sweep", 0.2), ("a ray", 0.0)] {
        let struck = t.struck(ORIGIN, [10.0, 0.0, 0.0], radius, ACTORS | Channels::WALLS);
        let question = format!("{what} through two actors, a wall and a third");
        t.equal(&question, vec![near, far, None, behind], struck);
    }
}

fn inside(t: &mut Trial) {
    t.spawn(ORIGIN);
    for (what, from, to, radius) in [
        ("a sweep from its center", ORIGIN, [3.0, 0.0, 0.0], 0.2),
        (
            "a sweep that leaves it",
            [0.5, 0.0, 0.0],
            [3.0, 0.0, 0.0],
            0.3,
        ),
        (
            "a sweep of no length",
            [0.5, 0.0, 0.0],
            [0.5, 0.0, 0.0],
            0.3,
        ),
        (
            "a ray from inside it",
            [0.1, 0.0, 0.0],
            [3.0, 0.0, 0.0],
            0.0,
        ),
        (
            "a sweep from inside a wall",
            [5.3, 0.0, 0.0],
            [8.0, 0.0, 0.0],
            0.2,
        ),
    ] {
        let hits = t.cast(from, to, radius, ACTORS | Channels::WALLS);
        t.first_hit(what, &hits, 0.0, None);
        if let Some(hit) = hits.first() {
            // The crate drops a hit that is not finite.
            let is_finite = hit.point.is_finite() && hit.normal.is_finite();
            t.require(what, "a finite point and normal", hit, is_finite);
        }
    }
}

fn wall(t: &mut Trial) {
    let from = [0.0, 1.0, 0.5];
    let to = [10.0, 1.0, 0.5];
    let face = Some([[5.0, 1.0, 0.5], BACK]);
    for channel in [Channels::WALLS, Channels::SIGHT, Channels::MOVEMENT] {
        t.first_hit(
            &format!("a ray on {channel:?}"),
            &t.cast(from, to, 0.0, channel),
            5.0,
            face,
        );
    }
    t.first_hit(
        "a sweep of radius 0.5",
        &t.cast(from, to, 0.5, Channels::WALLS),
        4.5,
        face,
    );
    t.equal(
        "a ray for actors only",
        vec![],
        t.struck(from, to, 0.0, ACTORS),
    );
    let past = t.struck([0.0, 5.2, 0.0], [10.0, 5.2, 0.0], 0.0, Channels::WALLS);
    t.equal("a ray past its end", vec![], past);
    let bounced = t.struck([4.49, 0.0, 0.0], [2.0, 2.0, 0.0], 0.5, Channels::WALLS);
    t.equal(
        "a sweep that leaves from 0.01 off its face",
        vec![],
        bounced,
    );
}

fn close(t: &mut Trial) {
    for gap in [1e-5, 1e-4, 1e-3, 1e-2] {
        let misses = |y: &f32| {
            let hits = t.cast([4.6 - gap, *y, 0.0], [8.0, *y, 0.0], 0.4, Channels::WALLS);
            hits.first()
                .is_none_or(|hit| hit.distance > gap + t.tolerance)
        };
        let missed = (-16..=16).map(|lane| lane as f32 * 0.25).find(misses);
        t.equal(
            &format!("a y at which it misses from {gap} off"),
            None,
            missed,
        );
    }
}

fn tested_rays(t: &mut Trial) {
    t.spawn([2.0, 0.0, 0.0]);
    let ends = [
        [4.0, 0.0, 0.0],
        [4.0, 3.0, 0.0],
        [5.01, 3.0, 0.0],
        [5.5, 3.0, 0.0],
        [9.0, 0.0, 0.0],
        [9.0, -4.0, 1.0],
        [9.0, 12.0, 0.0],
        [9.0, 0.0, 12.0],
        [-9.0, 1.0, 0.0],
    ];
    let from = t.to_world(ORIGIN);
    let world_ends = ends.map(|end| t.to_world(end));
    for channels in [Channels::SIGHT, ACTORS, ACTORS | Channels::WALLS] {
        let mut answers = ends.map(|_| None);
        t.scene
            .test_rays(&t.world, from, &world_ends, channels, &mut answers);
        for (end, answer) in ends.into_iter().zip(answers) {
            let hits = t.cast(ORIGIN, end, 0.0, channels);
            let reach = Vec3::from(end).length() * SURELY_BLOCKED_WITHIN as f32;
            let blocks = |hit: &SceneHit| hit.entity.is_none() && hit.distance <= reach;
            let sure_answer = if hits.iter().any(blocks) {
                Some(true)
            } else {
                hits.is_empty().then_some(false)
            };
            if answer.is_some() {
                t.equal(
                    &format!("a ray to {end:?} on {channels:?}"),
                    sure_answer,
                    answer,
                );
            }
        }
    }
}

fn nearest(t: &mut Trial) {
    let body = t.spawn([1.0, 1.0, 0.0]);
    for (from, expected) in [
        ([4.0, 5.0, 0.3], [1.24, 1.32, 0.3]),
        ([1.0, 1.0, 5.0], [1.0, 1.0, 0.9]),
        ([1.1, 1.0, 0.2], [1.1, 1.0, 0.2]),
    ] {
        let nearest = t.scene.nearest_point(&t.world, body, t.to_world(from));
        t.near(
            &format!("nearest to {from:?}"),
            expected,
            nearest.map(|at| t.to_map(at)),
        );
    }
}

fn append(t: &mut Trial) {
    t.spawn([1.0, 0.0, 0.0]);
    let mut found = vec![Entity::DANGLING];
    let sphere = Shape::Sphere { radius: 2.0 };
    t.scene
        .overlap(&t.world, sphere, Pose::default(), ACTORS, &mut found);
    t.equal(
        "the entry from before an overlap",
        Some(&Entity::DANGLING),
        found.first(),
    );

    let earlier = SceneHit::new(None, 99.0, Vec3::ONE, Vec3::X);
    let mut hits = vec![earlier];
    t.scene
        .sweep(&t.world, Vec3::ZERO, Vec3::X, 0.1, ACTORS, &mut hits);
    t.scene
        .ray(&t.world, Vec3::ZERO, Vec3::X, ACTORS, &mut hits);
    t.equal(
        "the entry from before a sweep and a ray",
        Some(&earlier),
        hits.first(),
    );
}
