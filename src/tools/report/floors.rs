//! A level as the page draws it, floor by floor. `web/floors.js` reads it.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use hecs::Entity;
use serde_json::{Value, json};

use super::figure::hundredths;
use super::memory;
use super::track::Series;
use crate::arena::level::Level;
use crate::{Agent, Scene, View};

const MAX_FLOORS: usize = 32;
/// A height with less of the walkable area than this is a landing or a ledge, and no floor.
const LEAST_SHARE: f32 = 0.01;
/// Past this many patches of ground, or of walls, the smallest are left out.
const MAX_PIECES: usize = 100_000;

/// Points here have Z up, whatever the game has.
#[derive(Clone)]
pub struct Floors {
    level: Level,
    /// The smallest that the level was built for.
    agent: Agent,
    /// From the bottom up.
    heights: Vec<f32>,
    /// By the index of an entity's history, the floor that it is on.
    visits: BTreeMap<usize, Series<i64>>,
}

impl Floors {
    pub fn new(level: &Level) -> Self {
        let agent = level.agents().next().expect("a level has a size of agent");
        Self {
            heights: floor_heights(level, agent),
            level: level.clone(),
            agent,
            visits: BTreeMap::new(),
        }
    }

    /// The same floors, with nobody on them yet.
    pub fn without_visits(&self) -> Self {
        Self {
            level: self.level.clone(),
            agent: self.agent,
            heights: self.heights.clone(),
            visits: BTreeMap::new(),
        }
    }

    /// About how much memory the visits hold.
    pub fn bytes(&self) -> usize {
        let series: usize = self.visits.values().map(Series::bytes).sum();
        series + memory::of_tree::<(usize, Series<i64>)>(self.visits.len())
    }

    pub fn sample(&mut self, now: i64, index: usize, entity: Entity, view: &View) {
        if let Some(pose) = view.pose(entity) {
            let center = upright(&self.level, pose.position).z;
            let feet = center - view.height(entity).unwrap_or(0.0) / 2.0;
            let floor = self.floor_of(feet) as i64;
            self.visits.entry(index).or_default().set(now, floor);
        }
    }

    /// A floor starts a little below its height, so that the top of a stair belongs to it.
    fn floor_of(&self, height: f32) -> usize {
        let reached = self
            .heights
            .partition_point(|&floor| floor - self.agent.height / 2.0 <= height);
        reached.saturating_sub(1)
    }

    pub fn into_json(self, notes: &mut Vec<String>) -> Value {
        let mut ground: Vec<[Vec3; 4]> = patches(&self.level, self.agent).collect();
        let mut walls: Vec<(usize, [Vec2; 2])> = Vec::new();
        for (floor, height) in self.heights.iter().enumerate() {
            let waist = height + self.agent.height / 2.0;
            let cuts = self
                .level
                .triangles()
                .filter_map(|triangle| cut(triangle.map(|at| upright(&self.level, at)), waist));
            walls.extend(cuts.map(|line| (floor, line)));
        }
        if ground.len().max(walls.len()) > MAX_PIECES {
            notes.push("The level's smallest details are left out.".to_owned());
            ground.sort_by(|a, b| area(b).total_cmp(&area(a)));
            let length = |(_, [from, to]): &(usize, [Vec2; 2])| from.distance(*to);
            walls.sort_by(|a, b| length(b).total_cmp(&length(a)));
        }

        let mut floors = vec![(Vec::new(), Vec::new()); self.heights.len()];
        for &[min, _, max, _] in ground.iter().take(MAX_PIECES) {
            let height = min.midpoint(max).z;
            floors[self.floor_of(height)]
                .0
                .extend([min.x, min.y, max.x, max.y, height].map(hundredths));
        }
        for &(floor, [from, to]) in walls.iter().take(MAX_PIECES) {
            floors[floor]
                .1
                .extend([from.x, from.y, to.x, to.y].map(hundredths));
        }
        let floors = floors.into_iter().zip(&self.heights).map(|((ground, walls), &height)| {
            json!({ "height": hundredths(height), "ground": ground, "walls": walls })
        });
        let links = self
            .level
            .links(self.agent.jumping().dropping())
            .take(MAX_PIECES)
            .flat_map(|link| {
                [link.from, link.to].map(|end| {
                    let end = upright(&self.level, end);
                    [
                        hundredths(end.x),
                        hundredths(end.y),
                        self.floor_of(end.z) as i64,
                    ]
                })
            });
        json!({
            "radius": hundredths(self.agent.radius),
            "floors": floors.collect::<Value>(),
            "links": links.flatten().collect::<Value>(),
            "visits": self.visits.iter().map(|(index, floors)| json!([index, floors.flat()])).collect::<Value>(),
        })
    }
}

fn upright(level: &Level, point: Vec3) -> Vec3 {
    level.up().ground(point).extend(level.up().height(point))
}

/// The walkable ground, as rectangles that start at their least corner.
fn patches(level: &Level, agent: Agent) -> impl Iterator<Item = [Vec3; 4]> {
    let patches = level.walkable(agent);
    patches.map(|patch| patch.map(|corner| upright(level, corner)))
}

fn area([min, _, max, _]: &[Vec3; 4]) -> f32 {
    (max - min).truncate().element_product()
}

/// The heights that have the most walkable area, each more than an agent's height from the others.
fn floor_heights(level: &Level, agent: Agent) -> Vec<f32> {
    // The area in each thin layer, and that times its height.
    let mut layers: BTreeMap<i64, (f32, f32)> = BTreeMap::new();
    for patch in patches(level, agent) {
        let height = patch[0].midpoint(patch[2]).z;
        let layer = layers
            .entry((8.0 * height / agent.height).round() as i64)
            .or_default();
        *layer = (layer.0 + area(&patch), layer.1 + area(&patch) * height);
    }
    let mut layers: Vec<(f32, f32)> = layers.into_values().collect();
    layers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total: f32 = layers.iter().map(|(area, _)| area).sum();
    let mut heights: Vec<f32> = Vec::new();
    for (area, moment) in layers {
        let height = moment / area;
        let is_apart = heights
            .iter()
            .all(|other| (height - other).abs() > agent.height);
        if heights.is_empty()
            || is_apart && area >= LEAST_SHARE * total && heights.len() < MAX_FLOORS
        {
            heights.push(height);
        }
    }
    heights.sort_by(f32::total_cmp);
    heights
}

/// The line along which a triangle passes through a height.
fn cut([a, b, c]: [Vec3; 3], height: f32) -> Option<[Vec2; 2]> {
    let mut crossings = [(a, b), (b, c), (c, a)]
        .into_iter()
        .filter(|(from, to)| (from.z < height) != (to.z < height))
        .map(|(from, to)| {
            from.lerp(to, (height - from.z) / (to.z - from.z))
                .truncate()
        });
    Some([crossings.next()?, crossings.next()?])
}
