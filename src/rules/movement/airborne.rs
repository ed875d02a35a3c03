//! Moves a body through the air, along its arc and then in free fall, until it meets the ground.

use glam::Vec3;

use super::body::{self, tolerance};
use super::{TrailRecorder, Travel, arrival_time, motion_mut, passing, schedule_arrival};
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, MAX_EXTENT, is_sane};
use crate::base::terrain::AirMove;
use crate::base::time::Time;
use crate::sim::Sim;
use crate::state::{Arc, Leap, Mover};

/// One that has fallen for this many seconds has fallen out of the level, and is put back.
const LONGEST_FALL: f32 = 5.0;
/// How many times faster than planned it may go to make up what a wall took, as when it clears a ledge.
const CATCHING_UP: f32 = 4.0;

/// In units a second, each second.
pub(super) fn gravity(sim: &Sim<'_>, actor: ObjectId) -> f32 {
    let def = body::actor_def(sim, actor);
    // No unit is assumed. For one 1.8 m tall this is about twice the Earth's, as games have it.
    let by_size = 12.0 * def.body().height;
    def.gravity
        .unwrap_or(if by_size > 0.0 { by_size } else { 20.0 })
}

/// Works out a leap to the end of the step, or to its landing.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId, mut leap: Leap) -> Travel {
    let (from, until) = (leap.since.max(sim.now()), sim.scratch.step_end);
    let mut travel = Travel::default();
    let rate = body::clock(sim, actor).rate as f32;
    if leap.lands.is_some() || from >= until {
        return travel;
    }
    leap.since = until;
    if leap.fallen_for >= LONGEST_FALL {
        put_back(sim, actor, &leap);
        // It is a rescue, so content that hurts by the speed of a landing does not.
        leap.speed = 0.0;
        leap.lands = Some(from);
        motion_mut(sim, actor).leap = Some(leap);
        schedule_arrival(sim, actor, from);
        return travel;
    }
    let own_seconds = (until - from).as_secs() as f32 * rate;
    let level_speed = leap
        .arc
        .and_then(|arc| arc.goal)
        .map_or(0.0, |(_, speed)| speed);
    let likely = (level_speed + leap.speed.abs()) * own_seconds;
    let mut trail = TrailRecorder::begin(sim, actor, from, likely);

    // One leg, or two if the arc ends within the step.
    let mut spent = 0.0;
    while spent < own_seconds && leap.lands.is_none() {
        let left_in_arc = leap
            .arc
            .map_or(f32::INFINITY, |arc| arc.seconds - arc.elapsed);
        let is_last_leg = own_seconds - spent <= left_in_arc;
        let seconds = left_in_arc.min(own_seconds - spent);
        let leg = fly_leg(sim, actor, &mut leap, seconds);
        trail.add(sim, leg.moved, leg.moved, seconds / rate);
        travel.displacement += leg.moved;
        if let Some(seconds) = leg.lands_after {
            let down = from + Time::from_exact_secs(((spent + seconds) / rate).into());
            let lands = arrival_time(leap.began, down).max(from);
            leap.lands = Some(lands);
            schedule_arrival(sim, actor, lands);
        }
        spent = if is_last_leg {
            own_seconds
        } else {
            spent + seconds
        };
    }
    trail.finish(sim);
    if leap.steering > 0.0 {
        travel.heading = steering(sim, actor);
    }
    motion_mut(sim, actor).leap = Some(leap);
    travel
}

/// A stretch of a leap that lies wholly within its arc, or wholly after it.
struct Leg {
    moved: Vec3,
    /// In the actor's own seconds.
    lands_after: Option<f32>,
}

/// If it lands, the leap is left with the speed that it came down at.
fn fly_leg(sim: &mut Sim<'_>, actor: ObjectId, leap: &mut Leap, seconds: f32) -> Leg {
    let (arc_before, speed_before) = (leap.arc, leap.speed);
    let offset = next_offset(sim, actor, leap, seconds);
    let flown = fly(sim, actor, leap, offset);
    let mut share = 1.0;
    if flown.landed {
        let [rise, meant] = [flown.moved, offset].map(|it| sim.up.height(it));
        share = share_before_landing([speed_before, leap.speed], seconds, rise, meant);
        leap.speed = speed_before + (leap.speed - speed_before) * share;
    }
    // `speed` leaves out a curve's part while the curve is followed. A landing or a fall takes it over.
    if let Some(arc) = arc_before.filter(|_| flown.landed || leap.arc.is_none()) {
        let downward = curve_speed(sim, &arc, arc.elapsed + share * seconds).min(0.0);
        leap.speed = (leap.speed + downward).max(-MAX_EXTENT);
    }
    Leg {
        moved: flown.moved,
        lands_after: flown.landed.then_some(share * seconds),
    }
}

/// The share of a leg's time that passed before it landed, having risen by `rise` of the `meant`.
/// A fall gathers speed, so its share of the way would give a result that depends on the step rate.
fn share_before_landing([first, last]: [f32; 2], seconds: f32, rise: f32, meant: f32) -> f32 {
    let gravity = (first - last) / seconds;
    let share = if gravity > 0.0 {
        let landing_speed = (first * first - 2.0 * gravity * rise).max(0.0).sqrt();
        (first + landing_speed) / (first - last)
    } else {
        rise / meant
    };
    if share.is_finite() {
        share.clamp(0.0, 1.0)
    } else {
        0.0
    }
}

/// What a curve adds to the upward speed, just before `elapsed` seconds into its arc.
fn curve_speed(sim: &Sim<'_>, arc: &Arc, elapsed: f32) -> f32 {
    /// The share of the curve over which its slope is measured.
    const STRETCH: f64 = 1e-3;
    let Some((curve, scale)) = arc.curve else {
        return 0.0;
    };
    let curve = &sim.defs.curves[curve];
    let share = f64::from(elapsed / arc.seconds).min(1.0);
    let slope = (curve.at(share) - curve.at(share - STRETCH)) / STRETCH;
    let speed = slope * f64::from(scale) / f64::from(arc.seconds);
    if speed.is_nan() {
        return 0.0;
    }
    (speed as f32).clamp(-MAX_EXTENT, MAX_EXTENT)
}

/// Puts a body on whatever is below it, in no time.
pub(super) fn come_down_at_once(sim: &mut Sim<'_>, actor: ObjectId, mut leap: Leap) {
    (leap.arc, leap.through_actors) = (None, true);
    let depth = gravity(sim, actor) * LONGEST_FALL * LONGEST_FALL / 2.0;
    let down = sim.up.axis() * -depth.min(MAX_EXTENT);
    if !fly(sim, actor, &mut leap, down).landed {
        put_back(sim, actor, &leap);
    }
}

/// For one that has fallen out of the level.
fn put_back(sim: &mut Sim<'_>, actor: ObjectId, leap: &Leap) {
    let entity = sim.state.objects[actor].entity;
    sim.scene.teleport(sim.world, entity, leap.took_off);
    sim.note_teleport(actor);
}

fn steering(sim: &Sim<'_>, actor: ObjectId) -> Vec3 {
    match body::is_held_back(sim, actor, Mover::Game) {
        true => Vec3::ZERO,
        false => sim.state.objects[actor].controls.steer,
    }
}

/// Moves the leap on by so many of its own seconds, which must not pass its arc's end. Returns
/// where that would take the body.
fn next_offset(sim: &Sim<'_>, actor: ObjectId, leap: &mut Leap, seconds: f32) -> Vec3 {
    let gravity = leap.arc.map_or(gravity(sim, actor), |arc| arc.gravity);
    let mut rise = (leap.speed - gravity * seconds / 2.0) * seconds;
    leap.speed = (leap.speed - gravity * seconds).max(-MAX_EXTENT);
    let steered = leap.steering * body::speed(sim, actor) * seconds;
    let mut level = steering(sim, actor) * steered;
    let Some(arc) = &mut leap.arc else {
        leap.fallen_for += seconds;
        return level + sim.up.axis() * rise;
    };

    let left = arc.seconds - arc.elapsed;
    let is_over = seconds >= left;
    let elapsed = if is_over {
        arc.seconds
    } else {
        arc.elapsed + seconds
    };
    if let Some((goal, speed)) = arc.goal
        && let Some(position) = sim.reader().position(actor)
    {
        let wanted = sim.up.level(goal - position) * if is_over { 1.0 } else { seconds / left };
        level = wanted.clamp_length_max(CATCHING_UP * speed * seconds + tolerance(goal));
    }
    if let Some((curve, scale)) = arc.curve {
        let height_at = |time: f32| sim.defs.curves[curve].at((time / arc.seconds).into()) as f32;
        rise += scale * (height_at(elapsed) - height_at(arc.elapsed));
        if is_over {
            // A curve may end at rest, where rounding would leave it hanging just over the floor.
            rise -= 1e-5 * scale;
        }
    }
    arc.elapsed = elapsed;
    if elapsed >= arc.seconds {
        leap.arc = None;
    }
    level + sim.up.axis() * rise
}

fn fly(sim: &mut Sim<'_>, actor: ObjectId, leap: &mut Leap, mut offset: Vec3) -> AirMove {
    let has_no_place = AirMove {
        landed: leap.arc.is_none(),
        ..AirMove::default()
    };
    // In a game with no space a leap only takes its time, as it does for one who is being carried.
    let is_free = is_sane(offset) && !sim.state.attachments.is_rider(actor);
    let Some(position) = sim.reader().position(actor).filter(|_| is_free) else {
        return has_no_place;
    };
    let entity = sim.state.objects[actor].entity;
    let rise = sim.up.height(offset);
    let to_ground = ground_that_scene_ignores(sim, actor, leap, position, offset);
    let reached_ground = to_ground.filter(|&to_ground| rise < 0.0 && rise <= to_ground);
    if let Some(to_ground) = reached_ground {
        offset = sim.up.point(sim.up.ground(offset), to_ground);
    }
    let blocked_by = match leap.through_actors {
        true => Channels::MOVEMENT,
        false => body::SOLID,
    };
    let blocked_by = sim.reader().channels_that_block(actor, blocked_by);
    let mut flown = sim
        .scene
        .move_through_air(sim.world, entity, offset, blocked_by);
    if !is_sane(flown.moved) {
        return has_no_place;
    }
    if flown.landed && blocked_by.contains(Channels::ACTORS) {
        slip_off_heads(sim, actor, offset, blocked_by, &mut flown);
    }
    if flown.hit_ceiling && leap.arc.is_none_or(|arc| arc.curve.is_none()) {
        leap.speed = leap.speed.min(0.0);
    }
    flown.landed |= reached_ground.is_some();
    flown
}

/// How far up the body must go to stand, where the scene would let a move by `offset` fall past that.
fn ground_that_scene_ignores(
    sim: &Sim<'_>,
    actor: ObjectId,
    leap: &Leap,
    position: Vec3,
    offset: Vec3,
) -> Option<f32> {
    if leap.is_over_flat {
        let to_ground = sim.up.height(leap.took_off) - sim.up.height(position);
        return Some(to_ground.min(0.0));
    }
    let across = position + sim.up.level(offset);
    passing::rise_to_floor(sim, actor, across, sim.up.height(offset).abs())
}

/// Nobody stands on another. What is left of the way down is made again with bodies left out, and
/// walking then takes the two apart.
fn slip_off_heads(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    offset: Vec3,
    blocked_by: Channels,
    flown: &mut AirMove,
) {
    let rest = sim.up.axis() * sim.up.height(offset - flown.moved);
    if sim.up.height(rest) < 0.0 {
        let entity = sim.state.objects[actor].entity;
        let further =
            sim.scene
                .move_through_air(sim.world, entity, rest, blocked_by - Channels::ACTORS);
        if is_sane(further.moved) {
            flown.moved += further.moved;
            flown.landed = further.landed;
        }
    }
}
