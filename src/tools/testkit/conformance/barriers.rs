//! Rules about obstacles that come and go.

use hecs::Entity;

use super::Rule;
use super::trial::{ORIGIN, Point, RADIUS, Trial};
use crate::base::scene::{Channels, Pose};
use crate::base::terrain::Barrier;

const BEYOND: Point = [6.0, 0.0, 0.0];
const CHANNELS: [Channels; 3] = [Channels::WALLS, Channels::SIGHT, Channels::MOVEMENT];

pub(super) const RULES: &[Rule] = &[
    Rule {
        name: "a barrier is hit at once, as part of the level, on its own channels only",
        walls: &[],
        check: channels,
    },
    Rule {
        name: "a barrier stops a walker, wherever it is moved, until it is removed",
        walls: &[],
        check: walkers,
    },
];

pub(super) const NAVIGATION_RULES: &[Rule] = &[Rule {
    name: "paths go round a barrier, under another stamp",
    walls: &[],
    check: paths,
}];

/// A wall across the x axis, 6 wide and 0.2 thick.
fn put_up(t: &mut Trial, entity: Entity, x: f32, channels: Channels) {
    let barrier = Barrier::wall(6.0, 4.0, 0.2).on(channels);
    let pose = Pose::at(t.to_world([x, 0.0, 0.0]));
    let is_taken = t.scene.set_barrier(&mut t.world, entity, barrier, pose);
    t.equal("the answer of set_barrier", true, is_taken);
}

fn channels(t: &mut Trial) {
    let wall = t.world.spawn(());
    for blocked in CHANNELS {
        put_up(t, wall, 3.0, blocked);
        for asked in CHANNELS {
            let hits = t.cast(ORIGIN, BEYOND, 0.0, asked);
            let struck: Vec<_> = hits.iter().map(|hit| (hit.entity, hit.barrier)).collect();
            let expected = Vec::from_iter((asked == blocked).then_some((None, Some(wall))));
            let question = format!(
                "the entities and barriers that a ray on {asked:?} hits, of one on {blocked:?}"
            );
            t.equal(&question, expected, struck);
        }
        let hits = t.cast(ORIGIN, BEYOND, 0.5, blocked);
        t.first_hit("a sweep of radius 0.5", &hits, 2.4, None);
    }
}

fn walkers(t: &mut Trial) {
    let (body, wall) = (t.spawn(ORIGIN), t.world.spawn(()));
    for x in [3.0, 5.0] {
        put_up(t, wall, x, Channels::MOVEMENT);
        let at = t.walk(body, BEYOND, Channels::MOVEMENT);
        t.near(
            "its position against the barrier",
            [x - 0.1 - RADIUS, 0.0, 0.0],
            at,
        );
    }
    t.scene.remove_barrier(&mut t.world, wall);
    let at = t.walk(body, BEYOND, Channels::MOVEMENT);
    t.near("its position once that has gone", [10.5, 0.0, 0.0], at);
}

fn paths(t: &mut Trial) {
    let swerve = |t: &Trial| {
        let mut corners = Vec::new();
        t.scene.find_path(
            &t.world,
            t.to_world(ORIGIN),
            t.to_world(BEYOND),
            &mut corners,
        );
        corners
            .iter()
            .map(|&corner| t.to_map(corner)[1].abs())
            .reduce(f32::max)
    };
    let (wall, open) = (t.world.spawn(()), t.scene.path_stamp());
    put_up(t, wall, 3.0, Channels::MOVEMENT);
    let (aside, stamp) = (swerve(t), t.scene.path_stamp());
    t.require(
        "how far aside the path goes",
        "more than 3",
        aside,
        aside > Some(3.0),
    );
    t.require("the stamp", "another than before", stamp, stamp != open);

    t.scene.remove_barrier(&mut t.world, wall);
    let aside = swerve(t);
    let is_straight = aside.is_some_and(|aside| aside < 1.0);
    t.require(
        "how far aside it goes once that has gone",
        "under 1",
        aside,
        is_straight,
    );
    t.equal("the stamp once that has gone", open, t.scene.path_stamp());
}
