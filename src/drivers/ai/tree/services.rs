//! Services, which keep the blackboard fresh and do nothing else.

use super::TreeRunner;
use crate::base::handles::ObjectId;
use crate::base::ids::{Id, KeyId, QueryId};
use crate::base::time::Time;
use crate::content::expr::{Expr, Type, Value};
use crate::content::{Behavior, CustomCall, Duty, KeyWrite, PerceiveDef, ServiceDef};
use crate::drivers::ai::nearby::TeamFilter;
use crate::drivers::ai::{MIN_INTERVAL, QueryContext, ServiceHook, query, senses};
use crate::drivers::dispatch;
use crate::state::{Frame, Perception};

impl TreeRunner<'_, '_> {
    /// Runs a service, and sets the time of its next run.
    pub(super) fn tick_service(&mut self, frame: Frame, service: &ServiceDef) {
        match &service.duty {
            // A service cannot fail: one that finds nothing has cleared its key.
            Duty::Write(write) => _ = self.write_key(write),
            Duty::Perceive(perceive) => self.perceive(perceive),
            Duty::Custom(call) => self.call_service(frame, call),
        }
        let eval = self.eval();
        let deviation = eval.number_or(&service.deviation, 0.0);
        let offset = if deviation > 0.0 {
            deviation * (2.0 * self.sim.read_scratch.random() - 1.0)
        } else {
            0.0
        };
        let interval = Time::from_secs(eval.number(&service.every).unwrap_or(1.0) + offset);
        self.wake_after(frame, interval.max(MIN_INTERVAL));
    }

    /// Returns false if a query found nothing, or a value was not finite. Either clears the key.
    pub(super) fn write_key(&mut self, write: &KeyWrite) -> bool {
        let (KeyWrite::Value { key, .. } | KeyWrite::Query { key, .. }) = *write;
        let value = match write {
            KeyWrite::Value { value, .. } => {
                let eval = self.eval();
                eval.checked(eval.value(value))
            }
            KeyWrite::Query { query, target, .. } => {
                self.query_for_key(key, *query, target.as_ref())
            }
        };
        let succeeded = value.is_some();
        self.set_key(key, value.unwrap_or_default());
        succeeded
    }

    /// What a query picks, as the type that `key` holds.
    #[inline(never)]
    fn query_for_key(
        &mut self,
        key: KeyId,
        query: QueryId,
        target: Option<&Expr>,
    ) -> Option<Value> {
        let context = QueryContext {
            querier: Some(self.actor.into()),
            origin: None,
            targets: target.map(|target| self.eval().value(target)),
        };
        let picked = query::picked_targets(self.sim, query, &context);
        let first = picked.get(0)?;
        Some(match self.sim.defs.keys[key] {
            Type::Actor => picked.object().into(),
            Type::Point => self.sim.reader().place_of(first).into(),
            _ => picked,
        })
    }

    fn set_key(&mut self, key: KeyId, value: Value) {
        self.sim.set_key(self.actor, key, value);
        dispatch::run_urgent(self.sim);
    }

    /// Runs the active `Perceive` services out of turn, since what the agent knows has changed.
    pub(super) fn perceive_now(&mut self) {
        for index in 0..self.agent.frames.len() {
            if let Behavior::Service(service) = self.behavior(self.agent.frames[index].node)
                && let Duty::Perceive(perceive) = &service.duty
            {
                self.perceive(perceive);
            }
        }
    }

    fn perceive(&mut self, perceive: &PerceiveDef) {
        let target = self.choose_target(perceive);
        if let Some(key) = perceive.position {
            self.set_key(key, target.and_then(|known| known.position).into());
        }
        if let Some(key) = perceive.actor {
            let target = target.filter(|known| known.is_seen || perceive.unseen);
            self.set_key(key, target.map(|known| known.object).into());
        }
    }

    /// The current target while it is in sight, or else the nearest in sight, or else the latest sensed.
    fn choose_target(&self, perceive: &PerceiveDef) -> Option<Perception> {
        let reader = self.sim.reader();
        let current = perceive.actor.and_then(|key| self.actor_in_key(key));
        let mut teams = TeamFilter::new(reader.state, self.actor, perceive.teams);
        let mut qualifies = |known: &&Perception| {
            let passes = |condition| self.eval().with_target(known.object).holds(condition);
            teams.allows(&reader, known.object) && perceive.condition.as_ref().is_none_or(passes)
        };
        let known = || senses::known_to(reader, self.actor);
        let is_current = |known: &&Perception| known.is_seen && Some(known.object) == current;

        // A condition may roll dice, so it is asked of everyone up to the current target too.
        let kept = if perceive.condition.is_some() {
            known().filter(&mut qualifies).find(is_current)
        } else {
            let found = reader
                .state
                .ai
                .senses
                .get(self.actor)
                .and_then(|senses| senses.find(current?));
            found.filter(|known| {
                known.is_seen && reader.state.is_alive(known.object) && qualifies(known)
            })
        };
        let nearest = kept.or_else(|| {
            let here = reader.position(self.actor)?;
            let in_sight = known().filter(&mut qualifies).filter(|known| known.is_seen);
            // Squared distances are never negative, so their bits are in the same order as they are.
            in_sight.min_by_key(|known| {
                let distance = known
                    .position
                    .map_or(f32::INFINITY, |at| at.distance_squared(here));
                distance.to_bits()
            })
        });
        let latest = || {
            let candidates = known().filter(&mut qualifies);
            candidates.max_by_key(|known| (known.sensed, Some(known.object) == current))
        };
        nearest.or_else(latest).copied()
    }

    fn actor_in_key(&self, key: KeyId) -> Option<ObjectId> {
        let blackboard = &self.sim.state.objects[self.actor].blackboard;
        blackboard.get(key.index())?.object()
    }

    fn call_service(&mut self, frame: Frame, call: &CustomCall) {
        let writes = self.call_extension(frame, call, |runner, arguments, state| {
            let hook = runner.sim.defs.registry.code::<ServiceHook>(call.index)?;
            hook(&runner.eval(), call.index, arguments, state)
        });
        for (key, value) in writes.unwrap_or_default() {
            self.set_key(key, value);
        }
    }
}
