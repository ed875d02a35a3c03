//! Rules about floors, ceilings, slopes, stairs and ledges.

use glam::Vec3;
use hecs::Entity;

use super::Rule;
use super::trial::{ORIGIN, Point, Trial};
use crate::base::scene::{Channels, Up};
use crate::base::terrain::AirMove;

const LEVEL: Channels = Channels::MOVEMENT;
/// The centers of a body on the upper floor, and of one under it.
const UPSTAIRS: Point = [13.0, 0.0, 3.0];
const DOWNSTAIRS: Point = [13.0, 0.0, 0.0];

/// A solid floor or ramp that the scene must have on [`Channels::SOLID`]. It runs along the map's x axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slab {
    /// The middle of one end of its top, as map x, map y and height.
    pub from: Vec3,
    /// The middle of the other end, which has the greater x.
    pub to: Vec3,
    /// Along the map's y axis.
    pub width: f32,
    /// From its top straight down to its underside.
    pub thickness: f32,
}

impl Slab {
    const fn new(from: Point, to: Point, width: f32) -> Self {
        Self {
            from: Vec3::from_array(from),
            to: Vec3::from_array(to),
            width,
            thickness: 0.2,
        }
    }

    /// Its faces in space, counter-clockwise seen from outside.
    pub fn triangles(&self, up: Up) -> [[Vec3; 3]; 12] {
        // A corner's bits say which end, which side, and whether it is on top.
        let corner = |bits: u8| {
            let end = if bits & 1 == 0 { self.from } else { self.to };
            let aside = if bits & 2 == 0 {
                -self.width
            } else {
                self.width
            } / 2.0;
            let depth = if bits & 4 == 0 { self.thickness } else { 0.0 };
            up.point([end.x, end.y + aside], end.z - depth)
        };
        let faces = [
            [4, 5, 7, 6],
            [0, 2, 3, 1],
            [0, 1, 5, 4],
            [2, 6, 7, 3],
            [0, 4, 6, 2],
            [1, 3, 7, 5],
        ];
        std::array::from_fn(|index| {
            let [a, b, c, d] = faces[index / 2].map(corner);
            if index % 2 == 0 { [a, b, c] } else { [a, c, d] }
        })
    }
}

/// The ground, an upper floor, a ramp between them, and three stairs up to a platform.
pub(super) const SLABS: &[Slab] = &[
    Slab::new([-20.0, 0.0, -0.9], [20.0, 0.0, -0.9], 40.0),
    Slab::new([8.0, 0.0, 2.1], [18.0, 0.0, 2.1], 10.0),
    Slab::new([1.0, 0.0, -0.9], [8.0, 0.0, 2.1], 3.0),
    Slab::new([2.0, 12.0, -0.7], [2.5, 12.0, -0.7], 3.0),
    Slab::new([2.5, 12.0, -0.5], [3.0, 12.0, -0.5], 3.0),
    Slab::new([3.0, 12.0, -0.3], [7.0, 12.0, -0.3], 3.0),
];

const fn rule(name: &'static str, check: fn(&mut Trial)) -> Rule {
    let walls = &[];
    Rule { name, walls, check }
}

pub(super) const RULES: &[Rule] = &[
    rule("the floor under a point is the first within reach", floors),
    rule("a floor parts those above it from those below", parted),
    rule("a walk follows ramps and stairs, up and down", slopes),
    rule("a walk stops at a ledge", ledge),
    rule("a ceiling stops a rise, and a floor a fall", ceiling),
    rule("a move through the air goes over a ledge", leap),
];

pub(super) const NAVIGATION_RULES: &[Rule] = &[
    rule("a projection stays on its own floor", project),
    rule("a path between floors can be walked", path),
];

fn floors(t: &mut Trial) {
    let ask = |t: &Trial, at, reach| {
        Some(t.to_map(t.scene.floor_under(&t.world, t.to_world(at), reach)?))
    };
    t.spawn(UPSTAIRS);
    for (what, at, floor) in [
        ("over the upper floor and a body", [13.0, 0.0, 9.0], 2.1),
        ("under the upper floor", DOWNSTAIRS, -0.9),
        ("over the middle of the ramp", [4.5, 0.0, 5.0], 0.6),
    ] {
        t.near(what, [at[0], at[1], floor], ask(t, at, 20.0));
    }
    t.equal("with too short a reach", None, ask(t, ORIGIN, 0.5));
    t.equal(
        "beyond the ground's edge",
        None,
        ask(t, [25.0, 0.0, 0.0], 20.0),
    );
}

fn parted(t: &mut Trial) {
    for channel in [Channels::WALLS, Channels::SIGHT] {
        let from_below = t.cast(DOWNSTAIRS, UPSTAIRS, 0.0, channel);
        t.first_hit(
            "a ray up",
            &from_below,
            1.9,
            Some([[13.0, 0.0, 1.9], [0.0, 0.0, -1.0]]),
        );
        let from_above = t.cast(UPSTAIRS, DOWNSTAIRS, 0.3, channel);
        t.first_hit(
            "a sweep down",
            &from_above,
            0.6,
            Some([[13.0, 0.0, 2.1], [0.0, 0.0, 1.0]]),
        );
    }
    t.spawn(UPSTAIRS);
    let body = t.spawn([11.0, 0.0, 0.0]);
    let at = t.walk(body, [4.0, 0.0, 0.0], LEVEL | Channels::ACTORS);
    t.near(
        "its position after walking under a body",
        [15.0, 0.0, 0.0],
        at,
    );
}

/// Takes short level steps, as a walker does, until it is over a place or has had time to be.
fn walk_to(t: &mut Trial, body: Entity, [x, y, _]: Point) -> Option<Point> {
    for _ in 0..400 {
        let [own_x, own_y, _] = t.position(body)?;
        let left = Vec3::new(x - own_x, y - own_y, 0.0);
        if left.length() < 1e-3 {
            break;
        }
        t.walk(body, left.clamp_length_max(0.1).into(), LEVEL);
    }
    t.position(body)
}

fn slopes(t: &mut Trial) {
    for (what, foot, top) in [
        ("the ramp", ORIGIN, UPSTAIRS),
        ("the stairs", [0.0, 12.0, 0.0], [5.0, 12.0, 0.6]),
    ] {
        let body = t.spawn(foot);
        let at = walk_to(t, body, top);
        t.near(&format!("its position after going up {what}"), top, at);
        let at = walk_to(t, body, foot);
        t.near(&format!("its position after coming down {what}"), foot, at);
    }
}

fn ledge(t: &mut Trial) {
    let body = t.spawn(UPSTAIRS);
    let at = walk_to(t, body, [13.0, 9.0, 3.0]);
    let is_at_edge = at.is_some_and(|[_, y, height]| (4.3..5.4).contains(&y) && height > 2.7);
    t.require(
        "its position",
        "one on the upper floor, near y = 5",
        at,
        is_at_edge,
    );
}

/// Moves a body through the air, and checks where it ends and what it met.
fn fly(t: &mut Trial, body: Entity, offset: Point, end: Point, [lands, hits_ceiling]: [bool; 2]) {
    let (before, wish) = (t.position(body), t.to_world(offset));
    let AirMove {
        moved,
        landed,
        hit_ceiling,
        ..
    } = t.scene.move_through_air(&mut t.world, body, wish, LEVEL);
    let what = format!("after a move of {offset:?} from {before:?}");
    t.near(&format!("its position {what}"), end, t.position(body));
    let reckoned = before.map(|before| t.to_map(t.to_world(before) + moved));
    t.near(&format!("where `moved` puts it {what}"), end, reckoned);
    t.equal(
        &format!("`landed` and `hit_ceiling` {what}"),
        [lands, hits_ceiling],
        [landed, hit_ceiling],
    );
    t.equal(
        &format!("`is_grounded` {what}"),
        lands,
        t.scene.is_grounded(&t.world, body),
    );
}

fn ceiling(t: &mut Trial) {
    let body = t.spawn(DOWNSTAIRS);
    fly(t, body, [0.0, 0.0, 0.5], [13.0, 0.0, 0.5], [false, false]);
    fly(t, body, [0.0, 0.0, 9.0], [13.0, 0.0, 1.0], [false, true]);
    fly(t, body, [0.0, 0.0, -9.0], DOWNSTAIRS, [true, false]);
}

fn leap(t: &mut Trial) {
    let body = t.spawn(UPSTAIRS);
    fly(t, body, [0.0, -8.0, 0.5], [13.0, -8.0, 3.5], [false, false]);
    fly(t, body, [0.0, 0.0, -9.0], [13.0, -8.0, 0.0], [true, false]);
}

fn project(t: &mut Trial) {
    for center in [UPSTAIRS, DOWNSTAIRS] {
        let above = t.to_world([center[0], center[1], center[2] + 0.5]);
        let at = t.scene.project(&t.world, above, 5.0).map(|at| t.to_map(at));
        // A mesh that is built from voxels lies a little off its floor.
        let is_there = at.is_some_and(|at| Vec3::from(at).distance(center.into()) < 0.3);
        t.require(
            "half a metre above a center",
            &format!("{center:?}"),
            at,
            is_there,
        );
    }
}

fn path(t: &mut Trial) {
    for (from, to) in [(DOWNSTAIRS, UPSTAIRS), (UPSTAIRS, DOWNSTAIRS)] {
        let mut corners = Vec::new();
        let is_found = t
            .scene
            .find_path(&t.world, t.to_world(from), t.to_world(to), &mut corners);
        t.equal(
            &format!("whether there is a path from {from:?} to {to:?}"),
            true,
            is_found,
        );
        let body = t.spawn(from);
        for corner in corners {
            walk_to(t, body, t.to_map(corner));
        }
        t.near("where a body that follows it ends", to, t.position(body));
    }
}
