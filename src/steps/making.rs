//! The steps that make something that lasts: effects, spawns and cues.

use crate::content::{ApplyDef, SpawnDef};
use crate::effects::Application;
use crate::handles::{RunHandle, ThingId};
use crate::ids::TagId;
use crate::limits;
use crate::scene::Pose;
use crate::sim::Sim;
use crate::spawns::Birth;
use crate::state::{Held, Phase, Run, Timer};
use crate::target_data::Found;
use crate::time::Time;

impl Sim<'_> {
    pub(super) fn apply_step(
        &mut self,
        run: RunHandle,
        def: &ApplyDef,
        target: ThingId,
    ) -> Option<()> {
        let (eval, origin) = (
            self.at(run).acting_on(target, &def.to),
            self.state.runs.get(run)?.origin,
        );
        let given = eval.given(&def.with)?;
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
        self.apply_effect(&application).ok().map(|_| ())
    }

    pub(super) fn spawn_step(&mut self, run: RunHandle, def: &SpawnDef, at: Found) -> Option<()> {
        let (
            eval,
            &Run {
                me,
                origin,
                level,
                source,
                ..
            },
        ) = (self.at(run), self.state.runs.get(run)?);
        let facing = self.look().pose(me).unwrap_or_default().facing;
        let mut pose = Pose::new(self.look().place_of(at).unwrap_or_default(), facing);
        let target = def
            .target
            .as_ref()
            .and_then(|target| eval.value(target).thing());
        let toward = def.toward.as_ref().and_then(|toward| eval.point(toward));
        if let Some(toward) = toward.or_else(|| self.look().position(target?)) {
            pose = pose.facing(toward - pose.position);
        }
        let (given, owner) = (eval.given(&def.with)?, source);
        let birth = Birth {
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
        let spawn = self.spawn(&birth)?;
        if let Some(holder) = def.held_by {
            let held = &mut self.state.runs.get_mut(run)?.held;
            held.retain(|held| !matches!(held.what, Held::Spawn(old) if self.state.things.get(old).is_none()));
            self.keep(run, me, holder, None, Held::Spawn(spawn));
        }
        Some(())
    }

    pub(super) fn cue_step(
        &mut self,
        me: ThingId,
        tag: TagId,
        at: Found,
        magnitude: f64,
        lasts: Option<Time>,
    ) {
        let (on, position) = (at.actor().or(Some(me)), self.look().place_of(at));
        match lasts {
            None => self.execute_cue(tag, on, position, magnitude),
            Some(_) if self.state.cues.len() >= limits::RECORDS => {
                self.limit_reached(on, "timed cues")
            }
            Some(lasts) => {
                // It outlives a projectile, so it belongs to the place unless it is on an actor.
                let on = at.actor().filter(|&actor| self.state.is_actor(actor));
                let (cue, ends) = (
                    self.add_cue(tag, on, position, magnitude),
                    self.now() + lasts,
                );
                if let Some(cue) = self.state.cues.get_mut(cue) {
                    cue.ends = Some(ends);
                }
                self.state
                    .timers
                    .schedule(ends, Phase::End, Timer::CueEnd(cue));
            }
        }
    }
}
