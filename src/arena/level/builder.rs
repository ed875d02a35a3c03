//! Describing a level, and checking the description.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::size::Size;
use super::surface::Surface;
use super::{Baked, Level, LevelError, MAX_TRIANGLES, Model, bake};
use crate::arena::Arena;
use crate::arena::layout::{DEFAULT_AGENT_RADIUS, Layout, MAX_AGENT_SIZES};
use crate::arena::navmesh::MeshLink;
use crate::base::scene::{Up, is_sane};
use crate::base::terrain::{Agent, Link};

const DEFAULT_AGENT_HEIGHT: f32 = 1.8;
/// Farther out than this many agent radii, an `f32` is too coarse for a body to follow a floor.
const MAX_RADII_FROM_ORIGIN: f32 = 20_000.0;
const MAX_LINKS: usize = 10_000;
/// A level seems to lie on its side if turning it would give this many times the flat area. The
/// walls of a tall, narrow corridor have less.
const ON_ITS_SIDE: f64 = 6.0;

/// Describes a [`Level`]. Points are in the game's own coordinates. The defaults suit metres.
#[derive(Clone, Debug)]
#[must_use]
pub struct LevelBuilder {
    up: Up,
    parts: Vec<Part>,
    agents: Vec<Agent>,
    step_height: f32,
    max_slope: f32,
    max_drop: f32,
    links: Vec<Link>,
}

/// These become triangles only once the up axis is known.
#[derive(Clone, Debug)]
enum Part {
    Triangles(Vec<[Vec3; 3]>),
    Model(Model),
    Ramp { from: Vec3, to: Vec3, width: f32 },
}

impl Default for LevelBuilder {
    fn default() -> Self {
        Self {
            up: Up::Z,
            parts: Vec::new(),
            agents: Vec::new(),
            step_height: 0.5,
            max_slope: 45.0,
            max_drop: 0.0,
            links: Vec::new(),
        }
    }
}

impl LevelBuilder {
    /// Which axis of the game points up. The default is Z. Models are turned to suit: a file's own
    /// axis is [`Model::up`].
    pub fn up(mut self, up: Up) -> Self {
        self.up = up;
        self
    }

    /// Adds the triangles of a file.
    pub fn model(mut self, model: Model) -> Self {
        self.parts.push(Part::Model(model));
        self
    }

    /// Adds triangles. Seen from the front, their corners run counter-clockwise.
    pub fn triangles(mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        // One too many is enough for `build` to refuse.
        let triangles = triangles.into_iter().take(MAX_TRIANGLES + 1);
        self.parts.push(Part::Triangles(triangles.collect()));
        self
    }

    /// Adds a solid box along the axes.
    pub fn block(self, center: impl Into<Vec3>, size: impl Into<Vec3>) -> Self {
        let (center, half) = (center.into(), size.into().abs() / 2.0);
        let faces = (0..3)
            .flat_map(|axis| [(axis, 1.0), (axis, -1.0)])
            .flat_map(|(axis, side)| {
                let [out, along, across] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
                let corner = |(a, b): (f32, f32)| {
                    center + (out * side + along * a * side + across * b) * half
                };
                quad([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(corner))
            });
        self.triangles(faces)
    }

    /// Adds a flat sheet between the middles of its two ends.
    pub fn ramp(mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, width: f32) -> Self {
        let (from, to) = (from.into(), to.into());
        self.parts.push(Part::Ramp { from, to, width });
        self
    }

    /// Adds a size of agent, up to eight, each with a navigation mesh of its own. With none, the level
    /// has one of radius 0.5 and height 1.8.
    ///
    /// An agent uses the narrowest that it fits in. A query that names no agent uses the narrowest of all.
    pub fn agent(mut self, radius: f32, height: f32) -> Self {
        self.agents.push(Agent::new(radius, height));
        self
    }

    /// The highest stair that is walked up or down. The default is 0.5.
    ///
    /// For each size of agent it is at most half its height, and at least what the steepest slope
    /// rises over about half its radius.
    pub fn step_height(mut self, height: f32) -> Self {
        self.step_height = height;
        self
    }

    /// The steepest floor or flight of stairs, in degrees up to 60. The default is 45.
    pub fn max_slope(mut self, degrees: f32) -> Self {
        self.max_slope = degrees;
        self
    }

    /// Adds a drop link along every ledge that is at most this high. By default there are none.
    pub fn max_drop(mut self, height: f32) -> Self {
        self.max_drop = height;
        self
    }

    /// Adds a jump or a drop between two points on the floor. Each end moves to the nearest walkable
    /// ground. Nothing checks that the air between them is clear.
    pub fn link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    /// Checks every number, and bakes the navigation meshes.
    pub fn build(mut self) -> Result<Level, LevelError> {
        if self.agents.is_empty() {
            self = self.agent(DEFAULT_AGENT_RADIUS, DEFAULT_AGENT_HEIGHT);
        }
        self.agents.sort_by(|a, b| {
            a.radius
                .total_cmp(&b.radius)
                .then(a.height.total_cmp(&b.height))
        });
        self.agents.dedup();
        self.check_settings()?;
        let layout = Layout::open(self.up, &[self.agents[0].radius]);
        let corners = self.corners(&layout)?;
        let on_its_side = self.on_its_side(&corners);
        if let Some(error) = &on_its_side
            && !self.models().all(Model::has_stated_axis)
        {
            return Err(error.clone());
        }

        // A hair steeper, so that a slope of exactly this angle is a floor.
        let (sin, cos) = libm::sincos((f64::from(self.max_slope) + 0.01).to_radians());
        let surface = Surface::new(&corners, cos, self.agents[0]).ok_or(LevelError::Empty)?;
        let mut sizes = Vec::new();
        for agent in &self.agents {
            let (radius, height) = (f64::from(agent.radius), f64::from(agent.height));
            let size = Size::new(
                radius,
                height.max(2.0 * radius),
                self.step_height.into(),
                sin / cos,
            );
            let mut mesh = bake::mesh(&surface, size)?;
            // A larger agent just goes without what it has no room for.
            let is_smallest = sizes.is_empty();
            if is_smallest && mesh.polygons().is_empty() {
                return Err(LevelError::NoFloor {
                    agent_radius: agent.radius,
                    agent_height: agent.height,
                });
            }
            let mut links = bake::drops(&surface, size, &mesh, self.max_drop.into());
            for (index, link) in self.links.iter().enumerate() {
                let spot = |end: Vec3| {
                    let spot = is_sane(end)
                        .then(|| bake::link_end(&surface, size, &mesh, layout.to_map(end)));
                    spot.flatten().ok_or(LevelError::Link { index, end })
                };
                match spot(link.from).and_then(|from| Ok((from, spot(link.to)?))) {
                    Ok((from, to)) => links.push(MeshLink {
                        from,
                        to,
                        kind: link.kind,
                    }),
                    Err(error) if is_smallest => return Err(on_its_side.unwrap_or(error)),
                    Err(_) => {}
                }
            }
            mesh.set_links(links);
            sizes.push((size, mesh));
        }
        Ok(Level {
            baked: Arc::new(Baked {
                surface,
                sizes,
                on_its_side,
            }),
            arena: Arena::over(layout),
        })
    }

    fn models(&self) -> impl Iterator<Item = &Model> {
        self.parts.iter().filter_map(|part| match part {
            Part::Model(model) => Some(model),
            _ => None,
        })
    }

    /// The error for a level that would have far more floor if its files had the other axis up.
    fn on_its_side(&self, corners: &[[DVec3; 3]]) -> Option<LevelError> {
        let likelier = self.models().next()?.other_axis();
        let flat_in_models = |axis: fn(&Model) -> Up| -> f64 {
            let triangles = self.models().flat_map(|model| model.on_map(axis(model)));
            triangles.map(flat_area).sum()
        };
        let as_it_is: f64 = corners.iter().copied().map(flat_area).sum();
        let if_turned = as_it_is - flat_in_models(Model::axis) + flat_in_models(Model::other_axis);
        (if_turned > ON_ITS_SIDE * as_it_is).then_some(LevelError::UpAxis { likelier })
    }

    fn check_settings(&self) -> Result<(), LevelError> {
        const SIZE: &str = "from 0.0001 to 10000";
        let check = |name, value: f32, [least, most]: [f32; 2], expected| {
            let is_in_range = (least..=most).contains(&value);
            is_in_range.then_some(()).ok_or(LevelError::Setting {
                name,
                value,
                expected,
            })
        };
        let counts = [self.agents.len(), self.links.len()].map(|count| count as f32);
        check(
            "number of agent sizes",
            counts[0],
            [1.0, MAX_AGENT_SIZES as f32],
            "at most 8",
        )?;
        check(
            "number of links",
            counts[1],
            [0.0, MAX_LINKS as f32],
            "at most 10000",
        )?;
        for agent in &self.agents {
            check("agent radius", agent.radius, [1e-4, 1e4], SIZE)?;
            check("agent height", agent.height, [1e-4, 1e4], SIZE)?;
        }
        check(
            "step height",
            self.step_height,
            [0.0, 1e4],
            "from 0 to 10000",
        )?;
        check(
            "steepest slope",
            self.max_slope,
            [1.0, 60.0],
            "from 1 to 60 degrees",
        )?;
        check("highest drop", self.max_drop, [0.0, 1e9], "from 0 to 1e9")?;
        self.parts.iter().try_for_each(|part| match part {
            Part::Model(model) => check("scale", model.scale, [1e-9, 1e9], "from 1e-9 to 1e9"),
            _ => Ok(()),
        })
    }

    /// Every triangle, on the map.
    fn corners(&self, layout: &Layout) -> Result<Vec<[DVec3; 3]>, LevelError> {
        let mut triangles = Vec::new();
        let to_map = |corners: [Vec3; 3]| corners.map(|corner| layout.to_map(corner));
        for part in &self.parts {
            match *part {
                Part::Triangles(ref listed) => triangles.extend(listed.iter().copied().map(to_map)),
                Part::Model(ref model) => triangles.extend(model.on_map(model.axis())),
                Part::Ramp { from, to, width } => {
                    let left =
                        self.up.axis().cross(to - from).normalize_or_zero() * (width.abs() / 2.0);
                    triangles
                        .extend(quad([from - left, to - left, to + left, from + left]).map(to_map));
                }
            }
            if triangles.len() > MAX_TRIANGLES {
                return Err(LevelError::TooManyTriangles);
            }
        }
        let limit = self.agents[0].radius * MAX_RADII_FROM_ORIGIN;
        for (index, [a, b, c]) in triangles.iter().enumerate() {
            if !(a.is_finite() && b.is_finite() && c.is_finite()) {
                return Err(LevelError::NotFinite { index });
            }
            let extent = a.abs().max(b.abs()).max(c.abs()).max_element() as f32;
            if extent > limit {
                return Err(LevelError::TooFar {
                    index,
                    extent,
                    limit,
                });
            }
        }
        Ok(triangles)
    }
}

/// A triangle's area if it is nearer flat than upright, and otherwise 0.
fn flat_area([a, b, c]: [DVec3; 3]) -> f64 {
    let normal = (b - a).cross(c - a);
    match normal.z.abs() >= normal.truncate().length() {
        true => normal.length() / 2.0,
        false => 0.0,
    }
}

fn quad([a, b, c, d]: [Vec3; 4]) -> [[Vec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}
