//! Finds the bodies around a walker, and what each is doing.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::Stride;
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::{Channels, Pose, Shape};
use crate::rules::movement::body;
use crate::sim::Sim;
use crate::state::Avoidance;

/// Only the nearest count, so that a walker's work is bounded.
pub(super) const MOST_NEIGHBORS: usize = 32;
/// How far from its surface a walker notices others, in its own radii.
pub(super) const LOOK_RADII: f32 = 3.5;
/// Slower than this fraction of the walker's speed is standing.
const STANDING: f32 = 0.025;
/// Nearer than this fraction of their radii, two bodies are inside each other, and not just touching.
const INSIDE: f32 = 0.98;

/// Another body, seen from above.
#[derive(Clone, Copy)]
pub(super) struct Neighbor {
    pub id: ObjectId,
    /// The unit direction from the walker to it.
    pub toward: Vec2,
    /// Between their centers.
    pub distance: f32,
    /// The sum of their radii.
    pub clearance: f32,
    pub velocity: Vec2,
    pub activity: Activity,
}

#[derive(Clone, Copy)]
pub(super) enum Activity {
    Standing,
    /// It moves with no regard for the walker: it steers or dashes, or nothing has hindered its walk.
    Moving,
    Avoiding(Bearing),
}

/// What a walker that avoids others lets them know. The fields are those of [`Avoidance`].
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    pub rank: f32,
    pub wish: Vec2,
    pub intent: Vec2,
}

impl Neighbor {
    /// Between their surfaces.
    pub fn gap(&self) -> f32 {
        self.distance - self.clearance
    }

    pub fn is_standing(&self) -> bool {
        matches!(self.activity, Activity::Standing)
    }

    /// How far the walker can go in a unit direction before they touch, if they ever do.
    pub fn distance_to_touch(&self, direction: Vec2, clearance: f32) -> Option<f32> {
        let ahead = self.distance * self.toward.dot(direction);
        let aside = self.distance * self.toward.perp_dot(direction);
        let half_chord_squared = clearance * clearance - aside * aside;
        let touches = ahead > 0.0 && half_chord_squared > 0.0;
        touches.then(|| (ahead - half_chord_squared.sqrt()).max(0.0))
    }

    /// In seconds, if the walker's velocity is `relative` to this one's.
    pub fn time_to_touch(&self, relative: Vec2, clearance: f32) -> Option<f32> {
        let distance = self.distance_to_touch(relative.try_normalize()?, clearance)?;
        Some(distance / relative.length())
    }
}

#[derive(Default)]
pub(super) struct Surroundings {
    /// Oldest first. It leaves out what the walker follows, and those that it is inside of.
    pub neighbors: SmallVec<[Neighbor; MOST_NEIGHBORS]>,
    pub is_inside_someone: bool,
    /// Of two walkers inside each other, it is the younger that steps aside.
    pub is_inside_older_walker: bool,
}

impl Surroundings {
    /// Looks round a walker. If more walkers are there than could fit, it marks them all as piled
    /// for this step, so that none of them need look through the pile again.
    pub fn survey(&mut self, sim: &mut Sim<'_>, stride: &Stride) {
        let reach = stride.radius * (1.0 + LOOK_RADII);
        let mut others = sim.read_scratch.objects.take();
        find_bodies(sim, stride.position, reach, &mut others);
        let own_height = body::height(sim, stride.actor);
        // The share of the ground around it that walkers would cover, side by side.
        let mut cover = 0.0;
        others.retain(|&other| {
            let Some(neighbor) = describe(sim, stride, own_height, other) else {
                return false;
            };
            let is_walker = is_avoiding_walker(sim, other);
            if is_walker {
                let radius = neighbor.clearance - stride.radius;
                let share = radius / (reach + 2.0 * radius);
                cover += share * share;
            }
            if neighbor.distance < INSIDE * neighbor.clearance {
                self.is_inside_someone = true;
                self.is_inside_older_walker |= is_walker && other < stride.actor;
            } else {
                self.add(neighbor);
            }
            is_walker
        });
        if cover > 1.0 {
            for walker in others.iter().chain([&stride.actor]) {
                sim.scratch.space.piled.set(walker.slot(), true);
            }
        }
        sim.read_scratch.objects.give(others);
    }

    fn add(&mut self, neighbor: Neighbor) {
        if self.neighbors.len() == MOST_NEIGHBORS {
            let gaps = self.neighbors.iter().map(Neighbor::gap).enumerate();
            let farthest = gaps.max_by(|a, b| a.1.total_cmp(&b.1));
            let (index, gap) = farthest.expect("the list is full");
            if gap <= neighbor.gap() {
                return;
            }
            self.neighbors.remove(index);
        }
        self.neighbors.push(neighbor);
    }
}

/// Whether somebody stands where it keeps the walker from coming `within` that distance of `point`.
pub(super) fn is_occupied(sim: &Sim<'_>, stride: &Stride, point: Vec3, within: f32) -> bool {
    let mut others = sim.read_scratch.objects.take();
    find_bodies(sim, point, stride.radius, &mut others);
    let at_goal = Stride {
        position: point,
        ..*stride
    };
    let own_height = body::height(sim, stride.actor);
    let is_occupied = others
        .iter()
        .filter_map(|&other| describe(sim, &at_goal, own_height, other))
        .any(|other| other.is_standing() && other.distance + within < other.clearance);
    sim.read_scratch.objects.give(others);
    is_occupied
}

/// The living actors within `radius` that others run into, oldest first.
///
/// It is not counted toward the limit on work, which is there to stop content that runs away.
fn find_bodies(sim: &Sim<'_>, center: Vec3, radius: f32, out: &mut Vec<ObjectId>) {
    let reader = sim.reader();
    let mut entities = sim.read_scratch.entities.take();
    let (ball, pose) = (Shape::Sphere { radius }, Pose::at(center));
    sim.scene
        .overlap(sim.world, ball, pose, Channels::ACTORS, &mut entities);
    let actors = entities.iter().filter_map(|&found| sim.state.id_of(found));
    out.extend(
        actors.filter(|&id| reader.is_living_actor(id) && !reader.passes_through_actors(id)),
    );
    sim.read_scratch.entities.give(entities);
    out.sort_unstable();
    out.dedup();
}

fn is_avoiding_walker(sim: &Sim<'_>, actor: ObjectId) -> bool {
    let motion = sim.state.objects[actor].motion();
    motion.is_some_and(|motion| motion.walk.is_some()) && super::avoids_others(sim, actor)
}

/// `None` for the walker itself, what it follows, and a body that is wholly above or below it.
#[inline]
fn describe(sim: &Sim<'_>, stride: &Stride, own_height: f32, id: ObjectId) -> Option<Neighbor> {
    if id == stride.actor || Some(id) == stride.followed {
        return None;
    }
    let offset = sim.reader().position(id)? - stride.position;
    let object = &sim.state.objects[id];
    let def = sim.defs.templates[object.template].actor()?;
    if sim.up.height(offset).abs() >= (own_height + def.body().height) / 2.0 {
        return None;
    }
    let velocity = sim.up.ground(object.velocity());
    let motion = object.motion()?;
    let walk = motion.walk.as_ref().filter(|_| motion.dash.is_none());
    let activity = match walk.and_then(|walk| walk.avoidance.as_ref()) {
        Some(&Avoidance {
            rank, wish, intent, ..
        }) => Activity::Avoiding(Bearing { rank, wish, intent }),
        None if velocity.length() < STANDING * stride.speed => Activity::Standing,
        None => Activity::Moving,
    };
    let (toward, distance) = sim.up.ground(offset).normalize_and_length();
    Some(Neighbor {
        id,
        toward,
        distance,
        clearance: stride.radius + def.radius,
        velocity,
        activity,
    })
}
