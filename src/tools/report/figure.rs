//! Shapes as the page draws them: from above, in hundredths of a unit.

#[cfg(feature = "arena")]
use crate::arena::{Arena, Footprint};
use crate::{Figure, Pose, Up};
use glam::Vec2;
use serde_json::{Value, json};

/// What the map shows beneath the fight.
#[derive(Clone, Default)]
pub struct Ground {
    /// The least x and y, and then the greatest.
    pub bounds: Option<[i64; 4]>,
    /// Each is a figure, and whether it is solid.
    pub obstacles: Vec<Value>,
}

impl Ground {
    pub fn within((min, max): (Vec2, Vec2)) -> Self {
        Self {
            bounds: Some([min.x, min.y, max.x, max.y].map(hundredths)),
            obstacles: Vec::new(),
        }
    }

    /// Its floors are drawn one at a time, from the recording.
    #[cfg(feature = "level")]
    pub fn of_level(level: &crate::arena::level::Level) -> Self {
        use crate::Scene;
        let (min, max) = level.bounds();
        let [a, b] = [min, max].map(|corner| level.up().ground(corner));
        Self::within((a.min(b), a.max(b)))
    }

    #[cfg(feature = "arena")]
    pub fn of_arena(arena: &Arena) -> Self {
        let obstacles = arena.obstacles().iter().map(|obstacle| {
            let figure = Value::from(Drawing::of_footprint(obstacle.footprint()));
            json!([figure, obstacle.channels().contains(crate::Channels::SOLID)])
        });
        Self {
            obstacles: obstacles.collect(),
            ..arena.bounds().map(Self::within).unwrap_or_default()
        }
    }
}

/// A shape on the ground.
#[derive(Clone, Copy)]
pub struct Drawing {
    /// `round` runs `length` from `at`, with a radius of `breadth`. `box` is centered on `at`.
    /// `cone` reaches `length`, and `breadth` degrees to each side.
    kind: &'static str,
    at: Vec2,
    degrees: f32,
    length: f32,
    breadth: f32,
}

pub fn hundredths(units: f32) -> i64 {
    (f64::from(units) * 100.0).round() as i64
}

fn degrees_of(direction: Vec2) -> f32 {
    Up::Z.angle(direction.extend(0.0))
}

impl Drawing {
    fn new(kind: &'static str, at: Vec2, direction: Vec2, length: f32, breadth: f32) -> Self {
        let degrees = degrees_of(direction);
        Self {
            kind,
            at,
            degrees,
            length,
            breadth,
        }
    }

    fn round(from: Vec2, to: Vec2, radius: f32) -> Self {
        Self::new("round", from, to - from, from.distance(to), radius)
    }

    pub fn of_shape(figure: Figure, up: Up) -> Self {
        let round = |from, to, radius| Self::round(up.ground(from), up.ground(to), radius);
        match figure {
            Figure::Point { at } => round(at, at, 0.0),
            Figure::Line { from, to } => round(from, to, 0.0),
            Figure::Sphere { center, radius } => round(center, center, radius),
            Figure::Capsule { from, to, radius } => round(from, to, radius),
            Figure::Cone {
                apex,
                direction,
                range,
                half_angle,
            } => Self::new(
                "cone",
                up.ground(apex),
                up.ground(direction),
                range,
                half_angle,
            ),
            Figure::Box {
                center,
                direction,
                length,
                width,
                ..
            } => Self::new(
                "box",
                up.ground(center),
                up.ground(direction),
                length,
                width,
            ),
        }
    }

    #[cfg(feature = "arena")]
    fn of_footprint(footprint: Footprint) -> Self {
        match footprint {
            Footprint::Wall {
                from,
                to,
                thickness,
            } => Self::new(
                "box",
                from.midpoint(to),
                to - from,
                from.distance(to),
                thickness,
            ),
            Footprint::Block { center, size } => Self::new("box", center, Vec2::X, size.x, size.y),
            Footprint::Pillar { center, radius } => Self::round(center, center, radius),
        }
    }

    /// As something at `pose` sees it, so that an aura is stored once however far it is carried.
    pub fn relative_to(self, pose: Pose, up: Up) -> Self {
        let facing = up.angle(pose.facing);
        let offset = up.point(self.at, 0.0) - pose.position;
        let at = up.ground(up.turn(offset, -facing));
        let degrees = (self.degrees - facing).round().rem_euclid(360.0);
        Self {
            at,
            degrees,
            ..self
        }
    }
}

impl From<Drawing> for Value {
    fn from(figure: Drawing) -> Self {
        let Drawing {
            kind,
            at,
            degrees,
            length,
            breadth,
        } = figure;
        let [x, y, length] = [at.x, at.y, length].map(hundredths);
        let degrees = if length == 0 {
            0.0
        } else {
            (f64::from(degrees) * 10.0).round() / 10.0
        };
        let breadth = if kind == "cone" {
            breadth.round() as i64
        } else {
            hundredths(breadth)
        };
        json!([kind, x, y, degrees, length, breadth])
    }
}
