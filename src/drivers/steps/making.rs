//! The steps that make something that lasts: effects, spawns and cues.

use super::{actions, runs};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::TagId;
use crate::base::limits;
use crate::base::scene::Pose;
use crate::base::target_data::Found;
use crate::base::time::Time;
use crate::content::{ApplyDef, SpawnDef};
use crate::rules::effects::Application;
use crate::rules::spawns::SpawnRequest;
use crate::rules::{effects, spawns};
use crate::sim::Sim;
use crate::state::{Held, Phase, Run, Timer};

pub(super) fn apply_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    def: &ApplyDef,
    target: ObjectId,
) -> Option<()> {
    let (eval, origin) = (
        actions::acting_on(sim.eval(run), target, &def.to),
        sim.state.runs.get(run)?.origin,
    );
    let given = effects::given_values(&eval, &def.with)?;
    let level = def
        .level
        .as_ref()
        .map_or(Some(eval.level), |level| eval.number(level))?;
    let application = Application {
        origin,
        stacks: def.stacks.as_ref().map_or(Some(1), |stacks| {
            Some(eval.count(stacks)).filter(|&stacks| stacks > 0)
        })?,
        duration: def.duration.as_ref().map_or(Some(None), |it| {
            eval.number(it).map(|it| Some(Time::from_secs(it)))
        })?,
        given: &given,
        tags: &def.tags,
        ..Application::new(def.effect, target, eval.source, level)
    };
    effects::apply(sim, &application).ok().map(|_| ())
}

pub(super) fn spawn_step(
    sim: &mut Sim<'_>,
    run: RunHandle,
    def: &SpawnDef,
    at: Found,
) -> Option<()> {
    let (
        eval,
        &Run {
            me,
            origin,
            level,
            source,
            ..
        },
    ) = (sim.eval(run), sim.state.runs.get(run)?);
    let facing = sim.reader().pose(me).unwrap_or_default().facing;
    let mut pose = Pose::new(sim.reader().place_of(at).unwrap_or_default(), facing);
    let target = def
        .target
        .as_ref()
        .and_then(|target| eval.value(target).object());
    let toward = def.toward.as_ref().and_then(|toward| eval.point(toward));
    if let Some(toward) = toward.or_else(|| sim.reader().position(target?)) {
        pose = pose.facing(toward - pose.position);
    }
    let (given, owner) = (effects::given_values(&eval, &def.with)?, source);
    let request = SpawnRequest {
        template: def.template,
        pose,
        entity: None,
        owner,
        target,
        origin,
        level: Some(level),
        team: None,
        given: &given,
        bases: &[],
    };
    let spawn = spawns::spawn(sim, &request)?;
    if let Some(holder) = def.held_by {
        let held = &mut sim.state.runs.get_mut(run)?.held;
        held.retain(
            |held| !matches!(held.what, Held::Spawn(old) if sim.state.objects.get(old).is_none()),
        );
        runs::add_holding(sim, run, me, holder, None, Held::Spawn(spawn));
    }
    Some(())
}

pub(super) fn cue_step(
    sim: &mut Sim<'_>,
    me: ObjectId,
    tag: TagId,
    at: Found,
    magnitude: f64,
    lasts: Option<Time>,
) {
    let (on, position) = (at.actor().or(Some(me)), sim.reader().place_of(at));
    match lasts {
        None => sim.execute_cue(tag, on, position, magnitude),
        Some(_) if sim.state.cues.len() >= limits::RECORDS => sim.limit_reached(on, "timed cues"),
        Some(lasts) => {
            // It outlives a projectile, so it belongs to the place unless it is on an actor.
            let on = at.actor().filter(|&actor| sim.state.is_actor(actor));
            let (cue, ends) = (sim.add_cue(tag, on, position, magnitude), sim.now() + lasts);
            if let Some(cue) = sim.state.cues.get_mut(cue) {
                cue.ends = Some(ends);
            }
            sim.state
                .timers
                .schedule(ends, Phase::End, Timer::CueEnd(cue));
        }
    }
}
