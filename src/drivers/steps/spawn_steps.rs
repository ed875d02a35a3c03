//! The steps that put something in a place: spawns and cues.

use super::runs;
use super::targets::{credited, target_list};
use crate::base::handles::RunHandle;
use crate::base::ids::TagId;
use crate::base::limits::{self, Limit};
use crate::base::scene::Pose;
use crate::base::target_data::Found;
use crate::base::time::Time;
use crate::content::SpawnDef;
use crate::content::expr::Expr;
use crate::rules::effects;
use crate::rules::spawns::{self, SpawnRequest};
use crate::sim::{CueSource, Sim};
use crate::state::{Held, Phase, Run, Timer};

/// `Spawn`: one at each entry of `at`.
pub(super) fn spawn(sim: &mut Sim<'_>, run: RunHandle, def: &SpawnDef) {
    for place in target_list(sim, run, &def.at).targets() {
        spawn_at(sim, run, def, place);
    }
}

/// It faces `toward`, or else its target, or else the way that the run's object does.
fn spawn_at(sim: &mut Sim<'_>, run: RunHandle, def: &SpawnDef, place: Found) {
    let Run {
        me, origin, level, ..
    } = *sim.state.runs[run];
    let eval = sim.eval(run);
    let reader = sim.reader();
    let facing = reader.pose(me).unwrap_or_default().facing;
    let mut pose = Pose::new(reader.place_of(place).unwrap_or_default(), facing);
    let target = def.target.as_ref().and_then(|target| eval.object(target));
    let toward = def.toward.as_ref().and_then(|toward| eval.point(toward));
    if let Some(toward) = toward.or_else(|| reader.position(target?)) {
        pose = pose.facing(toward - pose.position);
    }
    let Some(given) = effects::given_values(&eval, &def.with) else {
        return;
    };
    let Some(level) = def.level.as_ref().map_or(Some(level), |it| eval.number(it)) else {
        return;
    };
    let request = SpawnRequest {
        template: def.template,
        pose,
        entity: None,
        owner: credited(&eval, def.owner.as_ref()),
        target,
        origin,
        level: Some(level),
        team: None,
        given: &given,
        bases: &[],
    };
    let spawned = spawns::spawn(sim, &request);
    if let (Some(spawn), Some(holder)) = (spawned, def.held_by) {
        // A loop that spawns for ever would otherwise remember every one.
        let objects = &sim.state.objects;
        let is_freed = |held: Held| matches!(held, Held::Spawn(old) if objects.get(old).is_none());
        sim.state.runs[run].held.retain(|held| !is_freed(held.what));
        runs::add_holding(sim, run, holder, None, Held::Spawn(spawn));
    }
}

/// `Cue`: one at each entry of `at`. With `lasts` it loops for that long, whatever becomes of the run.
pub(super) fn cue(
    sim: &mut Sim<'_>,
    run: RunHandle,
    tag: TagId,
    at: &Expr,
    magnitude: &Option<Expr>,
    lasts: Option<Time>,
) {
    let me = sim.state.runs[run].me;
    let source = CueSource::of(&sim.state.runs[run]);
    let magnitude = sim.eval(run).number_or(magnitude, 0.0);
    for place in target_list(sim, run, at).targets() {
        let on = place.actor().or(Some(me));
        let position = sim.reader().place_of(place);
        match lasts {
            None => sim.execute_cue(tag, on, position, magnitude, source),
            Some(_) if sim.state.cues.len() >= limits::RECORDS => {
                sim.limit_reached(on, Limit::Records, "timed cues")
            }
            Some(lasts) => {
                // It outlives a projectile, so it belongs to the place unless it is on an actor.
                let on = place.actor().filter(|&actor| sim.state.is_actor(actor));
                let cue = sim.add_cue(tag, on, position, magnitude);
                let ends = sim.now() + lasts;
                sim.state.cues[cue].ends = Some(ends);
                sim.state
                    .timers
                    .schedule(ends, Phase::End, Timer::CueEnd(cue));
            }
        }
    }
}
