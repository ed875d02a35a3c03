//! Moves an actor as the section of its montage says, at whatever rate that plays.

use super::{TrailRecorder, Travel, body, motion_mut};
use crate::base::handles::ObjectId;
use crate::base::time::Time;
use crate::content::RootMotion;
use crate::sim::Sim;
use crate::state::PlayingMontage;

/// The montage that an actor plays, with its section's root motion if it has any.
fn playing<'s, 'a>(
    sim: &'s Sim<'a>,
    actor: ObjectId,
) -> Option<(&'s PlayingMontage, &'a RootMotion)> {
    let playing = sim.state.runs[sim.state.objects[actor].montage?]
        .montage
        .as_ref()?;
    let section = &sim.defs.montages[playing.montage].sections[usize::from(playing.section)];
    (!section.root_motion.keys.is_empty()).then_some((playing, &section.root_motion))
}

/// Must follow when an object's montage has entered a section, or has stopped.
#[inline]
pub(crate) fn note_section(sim: &mut Sim<'_>, id: ObjectId) {
    if !sim.defs.has_root_motion || !sim.reader().is_living_actor(id) {
        return;
    }
    let starts = playing(sim, id).map(|_| Time::ZERO);
    let motion = motion_mut(sim, id);
    let was_moving = std::mem::replace(&mut motion.root_moved, starts).is_some();
    if was_moving || starts.is_some() {
        motion.path.clear();
        sim.note_motion_changed(id);
    }
    // Its last key may have left it in the air.
    if was_moving && starts.is_none() {
        super::fall(sim, id);
    }
}

/// Must come as a section is played out. Its end is rounded, so a little may be left to go.
#[inline]
pub(crate) fn finish_section(sim: &mut Sim<'_>, id: ObjectId) {
    if sim.defs.has_root_motion && sim.reader().is_living_actor(id) {
        move_up_to(sim, id, |_| Time::MAX);
    }
}

/// Works it out to the end of the step.
pub(super) fn advance(sim: &mut Sim<'_>, actor: ObjectId) -> Travel {
    let until = sim.scratch.step_end;
    move_up_to(sim, actor, |playing| playing.position_at(until))
}

fn move_up_to(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    position: impl FnOnce(&PlayingMontage) -> Time,
) -> Travel {
    let Some(moved) = motion_mut(sim, actor).root_moved else {
        return Travel::default();
    };
    let Some((playing, keys)) = playing(sim, actor) else {
        // A reload has taken its keys away.
        motion_mut(sim, actor).root_moved = None;
        sim.note_motion_changed(actor);
        return Travel::default();
    };
    let position = position(playing).max(moved);
    let motion = motion_mut(sim, actor);
    motion.root_moved = Some(position);
    // What it would have covered during a dash or a leap is lost.
    let is_free = motion.dash.is_none() && motion.leap.is_none();
    let Some(pose) = sim.reader().pose(actor).filter(|_| is_free) else {
        return Travel::default();
    };

    let own_offset = keys.at(position) - keys.at(moved);
    let left = sim.up.turn(pose.facing, 90.0);
    let offset = pose.facing * own_offset.x + left * own_offset.y + sim.up.axis() * own_offset.z;
    let now = sim.now();
    let seconds = (sim.scratch.step_end - now).as_secs() as f32;
    let mut trail = TrailRecorder::begin(sim, actor, now, offset.length());
    let displacement = body::slide(sim, actor, offset, body::SOLID);
    trail.add(sim, offset, displacement, seconds);
    trail.finish(sim);
    Travel {
        displacement,
        ..Travel::default()
    }
}
