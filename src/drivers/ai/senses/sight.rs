//! Sight: a look at intervals, compared with the last one to tell who is newly seen and who is lost.

use super::visibility::{FieldOfView, Look};
use super::{Stimulus, announce_change, memory, report};
use crate::base::events::{DebugColor, Figure};
use crate::base::handles::{Handle, ObjectId};
use crate::base::limits::{self, Limit};
use crate::base::time::Time;
use crate::content::{SensesDef, SightDef};
use crate::drivers::ai::{MIN_INTERVAL, nearby, schedule, senses_def};
use crate::sim::Sim;
use crate::state::{AiTimer, Perception, SightBuffers, Sighting};

/// Spreads first looks over the interval, so that an army does not look all in one step.
pub(super) fn schedule_first_look(sim: &mut Sim<'_>, actor: ObjectId, sight: &SightDef) {
    // Multiples of the golden ratio spread any run of spawns evenly. The phase is in 65,536ths.
    let phase = actor.sequence().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
    let interval = sim.eval(actor).seconds(&sight.every).as_secs();
    schedule_look(
        sim,
        actor,
        Time::from_secs(interval * phase as f64 / 65_536.0),
    );
}

fn schedule_look(sim: &mut Sim<'_>, actor: ObjectId, delay: Time) {
    let time = sim.now() + delay;
    sim.state.ai.senses[actor].next_look = time;
    schedule(sim, time, AiTimer::Sight(actor));
}

/// An actor's `Sight` timer has come due. All who are lost are reported before any who are found.
pub(crate) fn update_sight(sim: &mut Sim<'_>, actor: ObjectId) {
    // A timer is never cancelled, so this may be one from before the actor died.
    let now = sim.now();
    match sim.state.ai.senses.get_mut(actor) {
        Some(senses) if senses.next_look == now => senses.next_look = Time::MAX,
        _ => return,
    }
    let Some(def) = senses_def(sim, actor) else {
        return;
    };
    let mut buffers = std::mem::take(&mut sim.state.ai.buffers.sight);
    // After a reload it may have no sight left, and then loses whoever it saw.
    if let Some(sight) = &def.sight {
        look(sim, actor, def, sight, &mut buffers.visible);
    }
    if buffers.visible.len() >= limits::PERCEIVED {
        sim.out.last_limit = Some(Limit::Perceived);
    }
    compare_with_memory(&mut sim.state.ai.senses[actor].known, now, &mut buffers);

    let has_changed = !buffers.lost.is_empty() || !buffers.visible.is_empty();
    if has_changed {
        for known in buffers.lost.drain(..) {
            lose(sim, actor, def, known);
        }
        for sighting in buffers.visible.drain(..) {
            let known = Perception {
                object: sighting.actor,
                is_seen: true,
                position: Some(sighting.position),
                sensed: now,
                forgotten: Time::MAX,
            };
            memory::remember(sim, actor, known);
            report(sim, actor, Stimulus::about(&known, sim.defs.builtin.seen));
        }
    }
    sim.state.ai.buffers.sight = buffers;
    if has_changed {
        announce_change(sim, actor);
    }
    sim.report_not_finite();
}

/// Fills `visible`, oldest actor first, and sets the time of the next look.
fn look(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    def: &SensesDef,
    sight: &SightDef,
    visible: &mut Vec<Sighting>,
) {
    let shortlist = nearby::enemies_if_few(sim, actor, def.teams);
    let eval = sim.eval(actor);
    let interval = eval.seconds(&sight.every).max(MIN_INTERVAL);
    if let Some(field) = FieldOfView::new(&eval, actor, sight) {
        let look = Look {
            eval: &eval,
            actor,
            teams: def.teams,
            sight,
            field: &field,
            senses: &sim.state.ai.senses[actor],
            shortlist: shortlist.as_deref(),
        };
        look.find_visible(visible);
        if sim.out.is_debugging {
            draw_field(sim, &field, !visible.is_empty(), interval);
        }
    }
    schedule_look(sim, actor, interval);
}

/// Brings up to date those who are still in sight, and takes them out of `visible`, which leaves
/// the newcomers. Those who are in sight no longer go into `lost`.
fn compare_with_memory(memory: &mut [Perception], now: Time, buffers: &mut SightBuffers) {
    let SightBuffers { visible, lost } = buffers;
    // Both lists are sorted by actor, so one pass over each does it.
    let mut next = 0;
    let mut newcomers = 0;
    for known in memory.iter_mut().filter(|known| known.is_seen) {
        while next < visible.len() && visible[next].actor < known.object {
            visible[newcomers] = visible[next];
            newcomers += 1;
            next += 1;
        }
        match visible.get(next) {
            Some(sighting) if sighting.actor == known.object => {
                known.position = Some(sighting.position);
                known.sensed = now;
                next += 1;
            }
            _ => lost.push(*known),
        }
    }
    visible.drain(newcomers..next);
}

fn lose(sim: &mut Sim<'_>, actor: ObjectId, def: &SensesDef, mut known: Perception) {
    known.is_seen = false;
    // The dead are not looked for.
    known.forgotten = if sim.state.is_alive(known.object) {
        memory::forget_time(sim, actor, def)
    } else {
        sim.now()
    };
    memory::remember(sim, actor, known);
    report(sim, actor, Stimulus::about(&known, sim.defs.builtin.lost));
}

#[cold]
fn draw_field(sim: &mut Sim<'_>, field: &FieldOfView, sees_anyone: bool, lasts: Time) {
    let cone = Figure::Cone {
        apex: field.eye.position,
        direction: field.eye.facing,
        range: field.radius,
        half_angle: field.half_angle,
    };
    let color = if sees_anyone {
        DebugColor::Green
    } else {
        DebugColor::Red
    };
    sim.draw(cone, color, lasts);
}
