//! Takes a walker past other bodies.
//!
//! A walker keeps exactly to its path until a body is in its way. Then it has an [`Avoidance`]
//! until the way has been clear for a while, and each step goes like this:
//!
//! 1. `neighbors` finds who is around it.
//! 2. `detour` chooses the way that it would like to go.
//! 3. `right_of_way` turns the neighbors into limits, and `velocity` finds the best within them.
//! 4. The scene moves it. If a wall is in the way, that becomes one more limit, and 3 is done again.
//! 5. `patience` says whether it gives up.
//!
//! Walkers move one after another, and each reads what the others last chose. Only `overlap`,
//! `pose` and `move_by` are asked of the scene.

mod detour;
mod neighbors;
mod patience;
mod right_of_way;
mod velocity;

use glam::{Vec2, Vec3};

use super::body::{self, SOLID};
use crate::base::events::MoveFailure;
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::Channels;
use crate::sim::Sim;
use crate::state::Avoidance;
use neighbors::{Activity, LOOK_RADII, Neighbor, Surroundings};
use patience::Delay;
use right_of_way::RightOfWay;
use velocity::SpeedLimit;

/// A change of velocity takes about this many seconds, so that nobody twitches.
const SMOOTHING: f32 = 0.1;
/// The seconds that a walker takes to press forward again after it was pushed back.
const HOLD_BACK: f32 = 0.25;
/// The seconds for which its way must be clear before it stops avoiding.
const ALL_CLEAR: f32 = 0.3;
/// Slower than this fraction of its speed is a standstill.
const CRAWL: f32 = 0.2;
/// How near its goal a walker can tell that somebody stands there, in radii.
const SEES_GOAL_RADII: f32 = 16.0;

/// The step that a walker would take if it were alone. Directions are on the map.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub actor: ObjectId,
    pub position: Vec3,
    pub radius: f32,
    /// In units a second, and above zero.
    pub speed: f32,
    pub seconds: f32,
    /// The unit direction to the next corner of its path.
    pub direction: Vec2,
    /// The distance to that corner.
    pub to_corner: f32,
    /// To that corner, or on the last leg to where it arrives.
    pub leg_left: f32,
    /// Along the whole path, to where it arrives.
    pub way_left: f32,
    /// The actor that it is going to, which is never in its way.
    pub followed: Option<ObjectId>,
    /// On the last leg to a point: the point, and how near is near enough.
    pub destination: Option<(Vec3, f32)>,
}

impl Stride {
    /// How much nearer to the corner a move takes it. A move straight across takes it further away,
    /// so one who circles its goal gains nothing.
    fn gain(&self, moved: Vec2) -> f32 {
        let after = (self.direction * self.to_corner - moved).length();
        // The difference of the squares, which keeps its digits when the corner is far.
        let squares = 2.0 * self.to_corner * moved.dot(self.direction) - moved.length_squared();
        squares / (self.to_corner + after)
    }

    /// How far ahead a body counts as being in the way.
    fn look_distance(&self) -> f32 {
        self.leg_left.min(LOOK_RADII * self.radius)
    }
}

/// How a step among other bodies went.
pub(super) struct Stepped {
    pub displacement: Vec3,
    /// The way to face, which ignores being jostled.
    pub heading: Vec3,
    /// Whether the way has been clear for long enough to stop avoiding, or else why it gives up.
    pub is_clear: Result<bool, MoveFailure>,
}

/// Whether an actor's walks go round others, and make way for them.
#[inline]
pub(super) fn avoids_others(sim: &Sim<'_>, actor: ObjectId) -> bool {
    let reader = sim.reader();
    body::actor_def(sim, actor).radius > 0.0
        && !reader.passes_through_actors(actor)
        && !reader.has_no_avoidance(actor)
}

/// Whether it has been found, in this step, among more walkers than there is room for.
#[inline]
pub(super) fn is_piled(sim: &Sim<'_>, actor: ObjectId) -> bool {
    sim.scratch.space.piled.contains(actor.slot())
}

/// The state of a walker that has gone at full speed until now.
pub(super) fn begin(stride: &Stride) -> Avoidance {
    let velocity = stride.direction * stride.speed;
    Avoidance {
        rank: stride.way_left,
        wish: velocity,
        intent: velocity,
        ..Avoidance::default()
    }
}

/// Whether it is a body, and not only a wall, that has just held a walker up.
#[inline(never)]
pub(super) fn touches_body(sim: &mut Sim<'_>, stride: &Stride, tried: f32) -> bool {
    let mut around = Surroundings::default();
    around.survey(sim, stride);
    // It may have slid on since they touched, and a game's colliders may stand out a little.
    let is_near = |other: &Neighbor| other.gap() < tried + 0.25 * other.clearance;
    around.is_inside_someone || around.neighbors.iter().any(is_near)
}

/// Whether it will soon walk into somebody who moves, if both go on as they are.
///
/// One who stands is left until they touch. In a fight it is often gone by then, and a walk that
/// it would never have hindered must not change.
#[inline(never)]
pub(super) fn foresees_collision(sim: &mut Sim<'_>, stride: &Stride) -> bool {
    /// Their centers pass within this fraction of their radii. Any wider, and it slides by at over
    /// half its speed. So a near miss never takes a walker off its path.
    const SURE_HIT: f32 = 0.7;
    let mut around = Surroundings::default();
    around.survey(sim, stride);
    let horizon = stride.look_distance() / stride.speed;
    let velocity = stride.direction * stride.speed;
    let will_hit = |other: &Neighbor| {
        let seconds = other.time_to_touch(velocity - other.velocity, SURE_HIT * other.clearance);
        seconds.is_some_and(|seconds| seconds < horizon && keeps_course(sim, other, seconds))
    };
    // One who comes up from behind is not in its way, and must do the avoiding.
    let is_moving_ahead =
        |other: &&Neighbor| !other.is_standing() && other.toward.dot(stride.direction) > 0.0;
    (around.neighbors.iter().filter(is_moving_ahead)).any(will_hit)
}

/// Whether, as far as can be told, a body goes on as it is for so many seconds.
fn keeps_course(sim: &Sim<'_>, other: &Neighbor, seconds: f32) -> bool {
    let motion = sim.state.objects[other.id].motion();
    let motion = motion.expect("a neighbor is an actor");
    if motion.dash.is_some() {
        return false;
    }
    let (Some(walk), Some(&corner)) = (&motion.walk, motion.path.last()) else {
        return true;
    };
    // Until it has taken a step, its velocity is that of an earlier move.
    let has_set_out = motion.moved_until > walk.began;
    let position = sim.reader().position(other.id).unwrap_or(corner);
    let short_by = if motion.path.len() == 1 {
        walk.within
    } else {
        0.0
    };
    has_set_out && position.distance(corner) - short_by >= other.velocity.length() * seconds
}

/// Moves a walker for one step. `previous` is its velocity over the last one.
#[inline(never)]
pub(super) fn step(
    sim: &mut Sim<'_>,
    stride: &Stride,
    avoidance: &mut Avoidance,
    previous: Vec2,
) -> Stepped {
    let mut around = Surroundings::default();
    if !is_piled(sim, stride.actor) {
        around.survey(sim, stride);
    }
    // In a pile it heeds nobody, so that the work does not grow with the pile.
    let is_piled = is_piled(sim, stride.actor);
    let neighbors = if is_piled { &[] } else { &around.neighbors[..] };
    let is_scattering = is_piled || around.is_inside_older_walker;

    let course = choose_course(sim, stride, neighbors, avoidance);
    avoidance.wish = match is_scattering {
        true => detour::scatter(stride),
        false => course.direction * stride.speed,
    };
    let right_of_way = RightOfWay::new(neighbors, stride);
    avoidance.rank = right_of_way.rank;
    avoidance.holding_back = match right_of_way.is_pressed() {
        true => 1.0,
        false => (avoidance.holding_back - stride.seconds / HOLD_BACK).max(0.0),
    };
    // Holding back takes nothing from stepping aside, or those who meet a stream would be swept along.
    let wanted = detour::swerve(neighbors, avoidance.wish);
    let forward = course.direction * wanted.dot(course.direction);
    let wanted = wanted - forward * avoidance.holding_back;

    // Near the goal it turns more sharply, or it would circle it.
    let smoothing = SMOOTHING.min(0.5 * stride.way_left / stride.speed);
    let blend = (stride.seconds / smoothing).min(1.0);
    let mut choose_velocity = |wall: Option<SpeedLimit>| {
        avoidance.intent = right_of_way.intent(wanted, wall);
        right_of_way.without_collision(previous.lerp(avoidance.intent, blend), wall)
    };
    // A scene may let nobody move who is inside another. The limits keep it out of the rest.
    let blocked_by = match is_piled || around.is_inside_someone {
        true => Channels::MOVEMENT,
        false => SOLID,
    };
    let (displacement, has_met_wall) = move_body(sim, stride, blocked_by, &mut choose_velocity);

    let is_queueing =
        is_scattering || avoidance.holding_back > 0.0 || right_of_way.must_wait(wanted);
    let crawl = CRAWL * stride.speed;
    let is_cornered = has_met_wall && !is_queueing && avoidance.intent.length() < crawl;
    if is_cornered && !avoidance.has_switched_sides && avoidance.side.is_some() {
        // A wall closes this way round. It tries the other once, and does not dither between them.
        avoidance.side = avoidance.side.map(|side| side.opposite());
        avoidance.has_switched_sides = true;
    }

    let velocity = sim.up.ground(displacement) / stride.seconds;
    let headway = velocity.dot(stride.direction);
    avoidance.clear_for = match headway > 0.95 * stride.speed && !around.is_inside_someone {
        true => avoidance.clear_for + stride.seconds,
        false => 0.0,
    };
    let is_pushing = |other: &Neighbor| {
        matches!(other.activity, Activity::Avoiding(_))
            && other.gap() < other.toward.dot(avoidance.intent) * stride.seconds
    };
    let delay = if course.is_goal_occupied {
        Delay::Standstill(MoveFailure::Occupied)
    } else if is_queueing || headway > 0.5 * stride.speed {
        Delay::Queueing
    } else if neighbors.iter().any(is_pushing) {
        Delay::Pushing
    } else if velocity.length() >= crawl {
        Delay::Searching
    } else if has_met_wall && avoidance.side.is_none() {
        Delay::Standstill(MoveFailure::Stuck)
    } else {
        Delay::Standstill(MoveFailure::Blocked)
    };
    let gained = stride.gain(sim.up.ground(displacement));
    let has_got_on = patience::spend(avoidance, stride, gained, delay);
    Stepped {
        displacement,
        heading: sim.up.point(course.direction, 0.0),
        // Only new ground ends it. Going to and fro in a dead end must not renew its patience.
        is_clear: has_got_on.map(|has_got_on| has_got_on && avoidance.clear_for >= ALL_CLEAR),
    }
}

struct Course {
    /// A unit direction.
    direction: Vec2,
    is_goal_occupied: bool,
}

/// The way round those who stand. A walker keeps to the side that it chose until it is past them.
fn choose_course(
    sim: &Sim<'_>,
    stride: &Stride,
    neighbors: &[Neighbor],
    avoidance: &mut Avoidance,
) -> Course {
    let is_in_way =
        detour::standing_in_way(neighbors, stride.direction, stride.look_distance()).is_some();
    let is_goal_occupied = is_in_way
        && stride.way_left < SEES_GOAL_RADII * stride.radius
        && (stride.destination)
            .is_some_and(|(point, within)| neighbors::is_occupied(sim, stride, point, within));
    // No way round leads to a place that is taken, so it goes as near as it can and waits.
    avoidance.side = (is_in_way && !is_goal_occupied).then(|| {
        let nearer_side = || detour::nearer_side(neighbors, stride);
        avoidance.side.unwrap_or_else(nearer_side)
    });
    let turn = (avoidance.side).and_then(|side| detour::turn_clear(neighbors, stride, side));
    Course {
        direction: turn.map_or(stride.direction, |(direction, _)| direction),
        is_goal_occupied,
    }
}

/// Moves at the velocity that `choose` gives, and asks it again if a wall is in the way. Returns
/// the displacement, and whether there was a wall.
///
/// A wall is whatever the scene does not let a body through, so a ledge counts too.
fn move_body(
    sim: &mut Sim<'_>,
    stride: &Stride,
    blocked_by: Channels,
    choose: &mut impl FnMut(Option<SpeedLimit>) -> Vec2,
) -> (Vec3, bool) {
    let (actor, up) = (stride.actor, sim.up);
    let noise = body::tolerance(stride.position) + 0.003 * stride.speed * stride.seconds;
    let tried = up.point(choose(None) * stride.seconds, 0.0);
    let moved = body::slide(sim, actor, tried, blocked_by);
    let mut lost = up.level(tried - moved);
    if lost.length() > noise && blocked_by.contains(Channels::ACTORS) {
        // Wedged between a wall and a body, it must know the wall's own direction to work free.
        let past_bodies = body::slide(sim, actor, lost, Channels::MOVEMENT);
        body::slide(sim, actor, -past_bodies, Channels::empty());
        lost -= up.level(past_bodies);
    }
    if lost.length() <= noise {
        return (moved, false);
    }
    let toward = up.ground(lost).normalize();
    let wall = SpeedLimit {
        toward,
        speed: (up.ground(moved).dot(toward) / stride.seconds).max(0.0),
    };
    let correction = up.point(choose(Some(wall)) * stride.seconds, 0.0) - up.level(moved);
    (
        moved + body::slide(sim, actor, correction, blocked_by),
        true,
    )
}
