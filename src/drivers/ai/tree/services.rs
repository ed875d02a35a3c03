//! Services, which keep the blackboard fresh and do nothing else.

use super::TreeRunner;
use crate::base::ids::{Id, KeyId};
use crate::base::time::Time;
use crate::content::expr::{Type, Value};
use crate::content::{Behavior, CustomCall, Duty, KeyWrite, PerceiveDef, ServiceDef};
use crate::drivers::ai::{Asker, KeyWrites, LEAST_INTERVAL, ServiceHook, query, senses};
use crate::drivers::dispatch;
use crate::state::{Frame, Perception};

impl TreeRunner<'_, '_> {
    /// Runs a service, and sets the time of its next run.
    pub(super) fn serve(&mut self, frame: Frame, service: &ServiceDef) {
        match &service.duty {
            Duty::Write(write) => {
                self.write_key(write);
            }
            Duty::Perceive(perceive) => self.perceive(perceive),
            Duty::Custom(call) => self.call_service(frame, call),
        }
        let eval = self.eval();
        let deviation = eval.number_or(&service.deviation, 0.0);
        let offset = if deviation > 0.0 {
            deviation * (2.0 * self.sim.cells.random() - 1.0)
        } else {
            0.0
        };
        let interval = Time::from_secs(eval.number(&service.every).unwrap_or(1.0) + offset);
        self.wake_after(frame, interval.max(LEAST_INTERVAL));
    }

    /// Returns false if a query found nothing, or a value was not finite. Either clears the key.
    pub(super) fn write_key(&mut self, write: &KeyWrite) -> bool {
        let (key, value) = match write {
            KeyWrite::Value { key, value } => {
                let eval = self.eval();
                (*key, eval.checked(eval.value(value)))
            }
            KeyWrite::Query { key, query, target } => {
                let targets = target.as_ref().map(|target| self.eval().value(target));
                let found = query::query_value(
                    self.sim,
                    *query,
                    &Asker {
                        place: Some(self.me.into()),
                        origin: None,
                        targets,
                    },
                );
                (
                    *key,
                    (found.len() > 0).then(|| self.as_type_of(*key, found)),
                )
            }
        };
        let succeeded = value.is_some();
        self.set_key(key, value.unwrap_or_default());
        succeeded
    }

    fn as_type_of(&self, key: KeyId, found: Value) -> Value {
        match self.sim.defs.keys[key] {
            Type::Actor => found.object().into(),
            Type::Point => found
                .get(0)
                .and_then(|first| self.sim.reader().place_of(first))
                .into(),
            _ => found,
        }
    }

    fn set_key(&mut self, key: KeyId, value: Value) {
        self.sim.set_key(self.me, key, value);
        dispatch::run_urgent(self.sim);
    }

    /// Runs the active `Perceive` services out of turn, since what the agent knows has changed.
    pub(super) fn perceive_now(&mut self) {
        for at in 0..self.agent.frames.len() {
            if let Behavior::Service(service) = self.behavior(self.agent.frames[at].node)
                && let Duty::Perceive(perceive) = &service.duty
            {
                self.perceive(perceive);
            }
        }
    }

    fn perceive(&mut self, perceive: &PerceiveDef) {
        let chosen = self.choose_known(perceive);
        if let Some(key) = perceive.position {
            self.set_key(key, chosen.and_then(|known| known.position).into());
        }
        if let Some(key) = perceive.actor {
            self.set_key(
                key,
                chosen
                    .filter(|known| known.is_seen || perceive.unseen)
                    .map(|known| known.object)
                    .into(),
            );
        }
    }

    /// The present choice while it is in sight, or else the nearest in sight, or else the latest sensed.
    fn choose_known(&self, perceive: &PerceiveDef) -> Option<Perception> {
        let (eval, me) = (self.eval(), self.me);
        let reader = eval.reader;
        let present = perceive.actor.and_then(|key| {
            reader
                .state
                .objects
                .get(me)?
                .blackboard
                .get(key.index())?
                .object()
        });
        let candidates = || {
            senses::known_to(reader, me).filter(|known| {
                perceive.teams.allows(reader.attitude(me, known.object))
                    && eval.with_target(known.object).allows(&perceive.condition)
            })
        };
        let in_sight = || candidates().filter(|known| known.is_seen);
        let nearest = || {
            let here = reader.position(me)?;
            let distance = |known: &Perception| {
                known
                    .position
                    .map_or(f32::INFINITY, |at| at.distance_squared(here))
            };
            in_sight().min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let latest =
            || candidates().max_by_key(|known| (known.sensed, Some(known.object) == present));
        in_sight()
            .find(|known| Some(known.object) == present)
            .or_else(nearest)
            .or_else(latest)
            .copied()
    }

    fn call_service(&mut self, frame: Frame, call: &CustomCall) {
        let mut writes = KeyWrites::new();
        let finished = self.with_state(frame, call, |runner, arguments, state| {
            let hook = runner.sim.defs.registry.code::<ServiceHook>(call.index)?;
            hook(&runner.eval(), call.index, arguments, state, &mut writes)
        });
        if finished.is_some() {
            writes
                .into_iter()
                .for_each(|(key, value)| self.set_key(key, value));
        }
    }
}
