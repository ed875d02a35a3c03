//! Turns actors, at once or at their turn rate.

use glam::Vec3;

use super::{Started, actor_def, arrival, is_held_back, motion_mut, notify_mover};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::ActorDef;
use crate::rules::spawns;
use crate::sim::{Dirty, Sim};
use crate::state::{Goal, Mover, Phase, Timer, Turn};

/// Directions whose dot product is above this are the same.
const ALIGNED: f32 = 1.0 - 1e-6;

/// Turns at once.
pub(crate) fn face(sim: &mut Sim<'_>, id: ObjectId, direction: Vec3) -> Option<()> {
    spawns::turn_flight(sim, id, direction);
    let direction = sim.up.level(direction).try_normalize()?;
    let entity = sim.state.present(id)?.entity.0;
    match &mut sim.state.objects.get_mut(id)?.pose {
        Some(pose) => {
            pose.facing = direction;
            sim.mark_dirty(id, Dirty::POSE);
            spawns::scan_zone(sim, id);
        }
        None => sim.scene.face(sim.world, entity, direction),
    }
    Some(())
}

/// Starts turning at the actor's turn rate, in place of any turn that it is on.
pub(crate) fn start_turn(sim: &mut Sim<'_>, id: ObjectId, mover: Mover, toward: Goal) -> Started {
    let reader = sim.reader();
    let (Some(def), Some(pose), Some(point)) = (
        actor_def(sim, id),
        reader.pose(id),
        reader.goal_point(toward),
    ) else {
        return Started::Failed;
    };
    let direction = sim
        .up
        .level(point - pose.position)
        .normalize_or(pose.facing);
    let (is_free, began) = (may_turn(sim, id, mover), sim.now());
    let Some(motion) = motion_mut(sim, id) else {
        return Started::Failed;
    };
    let is_done = direction.dot(pose.facing) > ALIGNED || def.turn_rate.is_none() && is_free;
    let replaced = std::mem::replace(
        &mut motion.turn,
        (!is_done).then_some(Turn {
            mover,
            toward,
            began,
            arrives: None,
        }),
    );
    notify_mover(sim, id, replaced.map(|turn| turn.mover), false);
    spawns::note_motion_changed(sim, id);
    if is_done {
        face(sim, id, direction);
    }
    if is_done {
        Started::Arrived
    } else {
        Started::Moving
    }
}

pub(super) fn advance_turn(
    sim: &mut Sim<'_>,
    id: ObjectId,
    def: &ActorDef,
    from: Time,
) -> Option<()> {
    let until = sim.scratch.step_end;
    let turn = motion_mut(sim, id)?
        .turn
        .filter(|turn| turn.arrives.is_none() && may_turn(sim, id, turn.mover))?;
    let Some((position, point)) = sim
        .reader()
        .position(id)
        .zip(sim.reader().goal_point(turn.toward))
    else {
        motion_mut(sim, id)?.turn = None;
        notify_mover(sim, id, Some(turn.mover), false);
        spawns::note_motion_changed(sim, id);
        return None;
    };
    let took = turn_toward(
        sim,
        id,
        def,
        point - position,
        (until - from).as_secs() as f32,
    )?;
    let arrives = arrival(turn.began, from + Time::from_exact_secs(took.into())).max(from);
    let motion = motion_mut(sim, id)?;
    motion.turn = Some(Turn {
        arrives: Some(arrives),
        ..turn
    });
    if motion.walk.is_none() && motion.velocity == Vec3::ZERO {
        motion.moved_until = arrives;
    }
    sim.state
        .timers
        .schedule(arrives, Phase::Wake, Timer::Arrival(id));
    Some(())
}

/// Turns for at most `seconds`. If that is enough to face `direction`, returns the seconds it took.
pub(super) fn turn_toward(
    sim: &mut Sim<'_>,
    id: ObjectId,
    def: &ActorDef,
    direction: Vec3,
    seconds: f32,
) -> Option<f32> {
    let facing = sim.reader().pose(id)?.facing;
    let direction = sim.up.level(direction).normalize_or(facing);
    let (mut reached, mut took) = (direction, Some(0.0));
    if let Some(rate) = def
        .turn_rate
        .as_ref()
        .filter(|_| direction.dot(facing) <= ALIGNED)
    {
        let (rate, angle) = (
            sim.eval(id).length(rate),
            sim.up.angle_between(facing, direction) as f32,
        );
        took = (angle.abs() < rate * seconds).then(|| angle.abs() / rate);
        if took.is_none() {
            reached = sim
                .up
                .turn(facing, (rate * seconds).copysign(angle))
                .normalize_or(facing);
        }
    }
    if reached != facing {
        let entity = sim.state.entity_of(id)?;
        sim.scene.face(sim.world, entity, reached);
    }
    took
}

/// An ability may turn an actor that it has itself made immobile, as a wind-up does.
fn may_turn(sim: &Sim<'_>, id: ObjectId, mover: Mover) -> bool {
    mover.is_step() || !is_held_back(sim, id, mover)
}
