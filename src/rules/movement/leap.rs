//! Leaps, knock-ups and falls: moves through the air, which last until the actor lands.

use glam::Vec3;

use super::body::{self, tolerance};
use super::{
    Started, TrailRecorder, Travel, arrival_time, dash, motion_mut, report_arrival,
    schedule_arrival,
};
use crate::base::events::EventKind;
use crate::base::handles::ObjectId;
use crate::base::ids::CurveId;
use crate::base::scene::{Channels, MAX_EXTENT, is_sane};
use crate::base::terrain::AirMove;
use crate::base::time::Time;
use crate::content::Topic;
use crate::sim::Sim;
use crate::state::{Arc, Leap, Mover, Payload};

/// One that has fallen for this many seconds has fallen out of the level, and is put back.
const LONGEST_FALL: f32 = 5.0;
/// How many times faster than planned it may go to make up what a wall took, as when it clears a ledge.
const CATCHING_UP: f32 = 4.0;
const SHORTEST_SECONDS: f32 = 0.001;

/// A leap as it is asked for.
#[derive(Clone, Copy)]
pub(crate) struct LeapPlan {
    /// Where it is to land. Without one it comes down where it went up.
    pub to: Option<Vec3>,
    /// Of its highest point, over the higher of its ends.
    pub height: f32,
    pub seconds: f32,
    pub curve: Option<CurveId>,
    pub steering: f32,
    pub through_actors: bool,
}

/// In units a second, each second.
pub(super) fn gravity(sim: &Sim<'_>, actor: ObjectId) -> f32 {
    let def = body::actor_def(sim, actor);
    // No unit is assumed. For one 1.8 m tall this is about twice the Earth's, as games have it.
    let by_size = 12.0 * def.body().height;
    def.gravity
        .unwrap_or(if by_size > 0.0 { by_size } else { 20.0 })
}

/// In place of any leap or dash that the actor is on. `mover` hears when it lands.
pub(crate) fn start_leap(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    mover: Option<Mover>,
    plan: LeapPlan,
) -> Started {
    if !sim.reader().is_living_actor(actor) || sim.state.attachments.is_rider(actor) {
        return Started::Failed;
    }
    super::trail::rewind_before_dash(sim, actor);
    if let Some(replaced) = motion_mut(sim, actor).dash.take() {
        dash::report_replaced(sim, actor, replaced.mover, mover.unwrap_or(Mover::Game));
    }
    let start = sim.reader().position(actor).unwrap_or_default();
    let leap = leave_ground(sim, actor, start, mover.unwrap_or(Mover::Game));
    let climb = landing_height(sim, actor, &leap, plan.to) - sim.up.height(start);
    let (arc, speed) = plan_arc(sim, start, climb, plan);
    motion_mut(sim, actor).leap = Some(Leap {
        mover,
        arc: Some(arc),
        speed,
        through_actors: plan.through_actors,
        steering: plan.steering,
        ..leap
    });
    sim.note_motion_changed(actor);
    Started::Moving
}

/// Has an actor that stands on nothing fall. Returns whether it is now in the air.
pub(crate) fn fall(sim: &mut Sim<'_>, actor: ObjectId) -> bool {
    if !sim.reader().is_living_actor(actor) || sim.state.attachments.is_rider(actor) {
        return false;
    }
    if motion_mut(sim, actor).leap.is_none()
        && let Some(position) = sim.reader().position(actor)
        && !sim
            .scene
            .is_grounded(sim.world, sim.state.objects[actor].entity)
    {
        motion_mut(sim, actor).leap = Some(leave_ground(sim, actor, position, Mover::Game));
        sim.note_motion_changed(actor);
    }
    motion_mut(sim, actor).leap.is_some()
}

/// A fall from rest. If it is in the air already, whoever waited for that leap is told that `by` has replaced it.
fn leave_ground(sim: &mut Sim<'_>, actor: ObjectId, position: Vec3, by: Mover) -> Leap {
    let now = sim.now();
    let motion = motion_mut(sim, actor);
    motion.path.clear();
    let (took_off, is_over_flat) = match motion.leap.take() {
        Some(earlier) => {
            if let Some(replaced) = earlier.mover {
                dash::report_replaced(sim, actor, replaced, by);
            }
            (earlier.took_off, earlier.is_over_flat)
        }
        None => {
            sim.emit(Some(actor), EventKind::LeftGround {});
            let entity = sim.state.objects[actor].entity;
            let reach = 2.0 * sim.reader().bounding_radius(actor);
            let has_floor = sim.scene.floor_under(sim.world, position, reach).is_some();
            (
                position,
                !has_floor && sim.scene.is_grounded(sim.world, entity),
            )
        }
    };
    Leap {
        mover: None,
        arc: None,
        speed: 0.0,
        began: now,
        since: now,
        lands: None,
        took_off,
        is_over_flat,
        fallen_for: 0.0,
        through_actors: false,
        steering: 0.0,
    }
}

/// The height of the actor's center when it stands at `to`.
fn landing_height(sim: &Sim<'_>, actor: ObjectId, leap: &Leap, to: Option<Vec3>) -> f32 {
    let half_height = body::height(sim, actor) / 2.0;
    let floor = to.and_then(|to| sim.reader().floor_at(to, half_height));
    floor.map_or(sim.up.height(leap.took_off), |floor| {
        sim.up.height(floor) + half_height
    })
}

/// Gives the arc that ends `climb` higher than it starts, and the upward speed that it starts with.
fn plan_arc(sim: &Sim<'_>, start: Vec3, climb: f32, plan: LeapPlan) -> (Arc, f32) {
    let seconds = plan.seconds.clamp(SHORTEST_SECONDS, MAX_EXTENT);
    let goal = plan.to.map(|to| {
        (
            to,
            (sim.up.level(to - start).length() / seconds).min(MAX_EXTENT),
        )
    });
    let mut arc = Arc {
        seconds,
        elapsed: 0.0,
        goal,
        gravity: 0.0,
        curve: plan.curve.map(|curve| (curve, plan.height)),
    };
    if arc.curve.is_some() {
        return (arc, (climb / seconds).clamp(-MAX_EXTENT, MAX_EXTENT));
    }
    // The times that it rises and falls for are as the roots of how far.
    let rising = (plan.height + climb.max(0.0)).sqrt();
    let falling = (plan.height + (-climb).max(0.0)).sqrt();
    let root_per_second = (rising + falling) / seconds;
    arc.gravity = (2.0 * root_per_second * root_per_second).min(MAX_EXTENT);
    (arc, (2.0 * rising * root_per_second).min(MAX_EXTENT))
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
        let speed_before = leap.speed;
        let offset = next_offset(sim, actor, &mut leap, seconds);
        let flown = fly(sim, actor, &mut leap, offset);
        trail.add(sim, flown.moved, flown.moved, seconds / rate);
        travel.displacement += flown.moved;
        if flown.landed {
            let [rise, meant] = [flown.moved, offset].map(|it| sim.up.height(it));
            let share = share_before_landing([speed_before, leap.speed], seconds, rise, meant);
            leap.speed = speed_before + (leap.speed - speed_before) * share;
            let down = from + Time::from_exact_secs(((spent + share * seconds) / rate).into());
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
    let to_ground = sim.up.height(leap.took_off) - sim.up.height(position);
    let reaches_ground = leap.is_over_flat && rise < 0.0 && rise <= to_ground;
    if reaches_ground {
        offset = sim.up.point(sim.up.ground(offset), to_ground.min(0.0));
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
    flown.landed |= reaches_ground;
    flown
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

/// Ends a leap whose landing is due now.
pub(super) fn land_if_due(sim: &mut Sim<'_>, actor: ObjectId) {
    let now = sim.now();
    let position = sim.reader().position(actor);
    let motion = motion_mut(sim, actor);
    let is_due = |leap: &mut Leap| leap.lands.is_some_and(|lands| lands <= now);
    let Some(leap) = motion.leap.take_if(is_due) else {
        return;
    };
    // The rest of the step is free for whatever comes next, and time in the air was not time stuck.
    motion.moved_until = now;
    motion.velocity = Vec3::ZERO;
    motion.path.clear();
    if let Some((walk, position)) = motion.walk.as_mut().zip(position) {
        walk.progress = (now, position);
        walk.avoidance = None;
    }
    let speed = f64::from(-leap.speed).max(0.0);
    let key = sim.emit(Some(actor), EventKind::Landed { speed });
    sim.with_cause(Some(key), |sim| {
        sim.signal(actor, Topic::Landed, |_| Payload {
            target: Some(actor),
            magnitude: speed,
            ..Payload::default()
        });
        if let Some(mover) = leap.mover {
            report_arrival(sim, actor, mover);
        }
    });
}

/// A dash or a teleport has taken over. What is left is a fall from wherever that leaves the actor.
///
/// With `by`, whoever waits for the leap is told that it was replaced. Otherwise it waits for the landing still.
pub(super) fn lose_momentum(sim: &mut Sim<'_>, actor: ObjectId, by: Option<Mover>) {
    let now = sim.now();
    let Some(leap) = &mut motion_mut(sim, actor).leap else {
        return;
    };
    (leap.arc, leap.speed, leap.lands, leap.since) = (None, 0.0, None, now);
    leap.fallen_for = 0.0;
    if let Some(by) = by
        && let Some(replaced) = leap.mover.take()
    {
        dash::report_replaced(sim, actor, replaced, by);
    }
}

/// One that dies in the air comes down at once, since nothing moves a corpse. Returns who waited for it.
pub(super) fn drop_dead(sim: &mut Sim<'_>, actor: ObjectId) -> Option<Mover> {
    let mut leap = motion_mut(sim, actor).leap.take()?;
    if sim.state.is_actor(actor) && leap.lands.is_none() {
        (leap.arc, leap.through_actors) = (None, true);
        let depth = gravity(sim, actor) * LONGEST_FALL * LONGEST_FALL / 2.0;
        let down = sim.up.axis() * -depth.min(MAX_EXTENT);
        if !fly(sim, actor, &mut leap, down).landed {
            put_back(sim, actor, &leap);
        }
    }
    leap.mover
}
