//! Describing an arena, and checking the description.

use glam::Vec2;

use super::layout::{DEFAULT_AGENT_RADIUS, Layout, MAX_AGENT_SIZES};
use super::{Arena, ArenaError, Footprint, Obstacle};
use crate::base::scene::{Channels, MAX_EXTENT, Up};

const MAX_OBSTACLES: usize = 10_000;
/// Farther out than this many agent radii, an `f32` cannot describe the way round a corner.
const MAX_RADII_FROM_ORIGIN: f32 = 100_000.0;

/// Describes an [`Arena`]. Places are map coordinates, as [`Up::point`] takes them, in any one unit.
#[derive(Clone, Debug)]
#[must_use]
pub struct ArenaBuilder {
    up: Up,
    bounds: Option<(Vec2, Vec2)>,
    obstacles: Vec<Obstacle>,
    floor: Option<f32>,
    wall_height: Option<f32>,
    /// In rising order.
    agent_radii: Vec<f32>,
}

impl Default for ArenaBuilder {
    fn default() -> Self {
        Self {
            up: Up::Z,
            bounds: None,
            obstacles: Vec::new(),
            floor: None,
            wall_height: None,
            agent_radii: vec![DEFAULT_AGENT_RADIUS],
        }
    }
}

impl ArenaBuilder {
    /// Which axis points up. The default is Z.
    pub fn up(mut self, up: Up) -> Self {
        self.up = up;
        self
    }

    /// Walls in a rectangle centered on the origin.
    pub fn size(self, width: f32, depth: f32) -> Self {
        let half = Vec2::new(width, depth) / 2.0;
        self.bounds(-half, half)
    }

    /// Walls in the rectangle between two corners. Everything outside it is solid.
    pub fn bounds(mut self, min: impl Into<Vec2>, max: impl Into<Vec2>) -> Self {
        self.bounds = Some((min.into(), max.into()));
        self
    }

    /// Adds a solid wall along a line, cut square at its ends.
    pub fn wall(self, from: impl Into<Vec2>, to: impl Into<Vec2>, thickness: f32) -> Self {
        self.obstacle(Obstacle::wall(from, to, thickness))
    }

    /// Adds a solid box along the map's axes.
    pub fn block(self, center: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        self.obstacle(Obstacle::block(center, size))
    }

    /// Adds a solid cylinder.
    pub fn pillar(self, center: impl Into<Vec2>, radius: f32) -> Self {
        self.obstacle(Obstacle::pillar(center, radius))
    }

    /// Adds any obstacle. It may overlap others, and cross the boundary.
    pub fn obstacle(mut self, obstacle: Obstacle) -> Self {
        self.obstacles.push(obstacle);
        self
    }

    /// Adds a solid floor for projectiles to land on.
    ///
    /// Actors' centers are at height 0, so the floor under actors 1.8 tall is at -0.9.
    pub fn floor(mut self, height: f32) -> Self {
        self.floor = Some(height);
        self
    }

    /// How far obstacles and boundary walls rise above the walking plane. By default they have no top.
    pub fn wall_height(mut self, height: f32) -> Self {
        self.wall_height = Some(height);
        self
    }

    /// How far paths keep from walls. The default, 0.5, suits metres.
    ///
    /// Paths lead through gaps that are a little wider than twice this.
    pub fn agent_radius(self, radius: f32) -> Self {
        self.agent_radii([radius])
    }

    /// Up to eight agent radii, each with a navigation mesh of its own.
    ///
    /// An agent's paths keep the least of them that it fits in, or else the greatest. A query that
    /// names no agent uses the least.
    pub fn agent_radii(mut self, radii: impl IntoIterator<Item = f32>) -> Self {
        self.agent_radii = radii.into_iter().collect();
        self.agent_radii.sort_by(f32::total_cmp);
        self.agent_radii.dedup();
        self
    }

    /// Checks every number, and builds the navigation mesh.
    pub fn build(mut self) -> Result<Arena, ArenaError> {
        self.check_settings()?;
        self.check_obstacles()?;
        for obstacle in &mut self.obstacles {
            if let Some(height) = obstacle.height().or(self.wall_height) {
                *obstacle = obstacle.with_height(height);
            }
        }
        let layout = Layout::open(self.up, &self.agent_radii)
            .with_floor(self.floor)
            .with_boundary(self.bounds, self.wall_height)
            .with_obstacles(self.obstacles)?;
        Ok(Arena::over(layout))
    }

    fn check_settings(&self) -> Result<(), ArenaError> {
        let radii = self.agent_radii.iter();
        let mut numbers: Vec<Number> = radii
            .map(|&r| Number::positive("agent radius", r))
            .collect();
        numbers.push(Number {
            name: "number of agent radii",
            value: self.agent_radii.len() as f32,
            expected: "from 1 to 8",
            fits: (1..=MAX_AGENT_SIZES).contains(&self.agent_radii.len()),
        });
        numbers.extend(self.wall_height.map(|h| Number::positive("wall height", h)));
        numbers.extend(self.floor.map(|h| Number::depth("floor height", h)));
        if let Some((min, max)) = self.bounds {
            numbers.extend(Number::places("boundary coordinate", [min, max]));
        }
        if let Some(bad) = numbers.iter().find(|number| !number.fits) {
            return Err(ArenaError::Setting {
                name: bad.name,
                value: bad.value,
                expected: bad.expected,
            });
        }
        let agent_radius = self.agent_radii[self.agent_radii.len() - 1];
        match self.bounds {
            Some((min, max)) if (max - min).min_element() <= 2.0 * agent_radius => {
                Err(ArenaError::Bounds {
                    min,
                    max,
                    agent_radius,
                })
            }
            _ => Ok(()),
        }
    }

    fn check_obstacles(&self) -> Result<(), ArenaError> {
        if self.obstacles.len() > MAX_OBSTACLES {
            return Err(ArenaError::TooManyObstacles {
                count: self.obstacles.len(),
                limit: MAX_OBSTACLES,
            });
        }
        let limit = self.agent_radii[0] * MAX_RADII_FROM_ORIGIN;
        for (index, obstacle) in self.obstacles.iter().enumerate() {
            if let Some(bad) = numbers_of(obstacle).iter().find(|number| !number.fits) {
                return Err(ArenaError::Obstacle {
                    index,
                    name: bad.name,
                    value: bad.value,
                    expected: bad.expected,
                });
            }
            let extent = obstacle.solid().area().extent() as f32;
            if obstacle.channels().contains(Channels::MOVEMENT) && extent > limit {
                return Err(ArenaError::TooFar {
                    index,
                    extent,
                    limit,
                });
            }
        }
        Ok(())
    }
}

fn numbers_of(obstacle: &Obstacle) -> Vec<Number> {
    let mut numbers = Vec::new();
    match obstacle.footprint() {
        Footprint::Wall {
            from,
            to,
            thickness,
        } => {
            numbers.extend(Number::places("coordinate", [from, to]));
            numbers.push(Number::positive("length", from.distance(to)));
            numbers.push(Number::positive("thickness", thickness));
        }
        Footprint::Block { center, size } => {
            numbers.extend(Number::places("coordinate", [center]));
            numbers.push(Number::positive("width", size.x));
            numbers.push(Number::positive("depth", size.y));
        }
        Footprint::Pillar { center, radius } => {
            numbers.extend(Number::places("coordinate", [center]));
            numbers.push(Number::positive("radius", radius));
        }
    }
    numbers.extend(obstacle.height().map(|h| Number::positive("height", h)));
    numbers
}

/// A number that the game gave, and the verdict on it.
struct Number {
    name: &'static str,
    value: f32,
    expected: &'static str,
    fits: bool,
}

impl Number {
    fn positive(name: &'static str, value: f32) -> Self {
        Self {
            name,
            value,
            expected: "above 0 and at most 1e9",
            fits: value > 0.0 && value <= MAX_EXTENT,
        }
    }

    fn depth(name: &'static str, value: f32) -> Self {
        Self {
            name,
            value,
            expected: "from -1e9 to 0, the height of actors' centers",
            fits: (-MAX_EXTENT..=0.0).contains(&value),
        }
    }

    fn places<const N: usize>(name: &'static str, places: [Vec2; N]) -> impl Iterator<Item = Self> {
        let coordinates = places.into_iter().flat_map(|place| place.to_array());
        coordinates.map(move |value| Self {
            name,
            value,
            expected: "from -1e9 to 1e9",
            fits: value.abs() <= MAX_EXTENT,
        })
    }
}
