//! Writes what content remembers: variables, blackboard keys and cooldowns.

use super::{Change, Eval, EvalOwner, Sim};
use crate::base::handles::ObjectId;
use crate::base::ids::{CooldownId, Id, KeyId};
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Pace, Slot, Start, Variable};
use crate::state::{Cooldown, Host, Phase, Timer};

impl Sim<'_> {
    /// Writes a variable of a run, or of its host. A value that is not finite is reported and dropped.
    pub fn set_variable(&mut self, owner: EvalOwner, slot: Slot, value: Value) {
        let eval = self.eval(owner);
        let (Some(value), Some(me)) = (eval.checked(value), eval.me) else {
            return;
        };
        let (holder, index) = match (eval.run, slot) {
            (Some(run), Slot::Owned(index)) => (run.host.into(), index),
            (_, Slot::Owned(index) | Slot::Local(index)) => (owner, index),
        };
        // A host can be freed before the last of its runs ends.
        let Some(variables) = self.variables_of(holder) else {
            return;
        };
        if let Some(variable) = variables.get_mut(usize::from(index))
            && *variable != value
        {
            *variable = value;
            self.notify_watchers(me, Change::VARIABLES);
        }
    }

    fn variables_of(&mut self, owner: EvalOwner) -> Option<&mut Vec<Value>> {
        let state = &mut *self.state;
        Some(match owner {
            EvalOwner::Run(run) => &mut state.runs.get_mut(run)?.variables,
            EvalOwner::Host(Host::Effect(effect)) => &mut state.effects.get_mut(effect)?.variables,
            EvalOwner::Host(Host::Grant(grant)) => &mut state.grants.get_mut(grant)?.memory,
            EvalOwner::Host(Host::Object(object)) => &mut state.objects.get_mut(object)?.variables,
        })
    }

    /// The first values of `variables`: those `given`, and else their own. They are a run's if they
    /// `are_local`, and else a host's.
    #[inline(always)]
    pub fn start_variables<'a>(
        &'a self,
        variables: &[Variable],
        given: &[(u16, Value)],
        eval: impl FnOnce() -> Eval<'a>,
        are_local: bool,
    ) -> Vec<Value> {
        if variables.is_empty() {
            return Vec::new();
        }
        let mut values = self.scratch.values.take();
        eval().push_first_values(variables, given, are_local, &mut values);
        values
    }

    /// Starts a cooldown that is not running, with one charge missing.
    pub fn start_cooldown(&mut self, actor: ObjectId, id: CooldownId, length: Time) {
        let ends = self.state.own_now(actor, Pace::Cooldowns) + length;
        let deadline = self.state.deadline(actor, Pace::Cooldowns, ends);
        let object = &mut self.state.objects[actor];
        debug_assert!(object.cooldown(id).is_none());
        object.cooldowns.push(Cooldown {
            id,
            missing: 1,
            ends,
            length,
        });
        self.state
            .timers
            .schedule(deadline, Phase::End, Timer::Cooldown(actor, id));
        self.notify_watchers(actor, Change::ABILITIES);
    }

    /// Writes a blackboard key. A value that is not finite clears it.
    pub fn set_key(&mut self, id: ObjectId, key: KeyId, value: Value) {
        let Some(object) = self.state.objects.get_mut(id) else {
            return;
        };
        let value = if value.is_finite() {
            value
        } else {
            Value::None
        };
        let blackboard = &mut object.blackboard;
        if *blackboard.get(key.index()).unwrap_or(&Value::None) == value {
            return;
        }
        if blackboard.len() <= key.index() {
            blackboard.resize(key.index() + 1, Value::None);
        }
        blackboard[key.index()] = value;
        self.notify_watchers(id, Change::key(key));
    }
}

impl Eval<'_> {
    /// As [`Sim::start_variables`], into an empty list. Each expression sees the values before it.
    pub fn push_first_values(
        &self,
        variables: &[Variable],
        given: &[(u16, Value)],
        are_local: bool,
        values: &mut Vec<Value>,
    ) {
        debug_assert!(values.is_empty());
        for (slot, variable) in (0..).zip(variables) {
            let given = given.iter().find(|(given_slot, _)| *given_slot == slot);
            let value = match (given, &variable.start) {
                (Some((_, value)), _) => value.clone(),
                (None, Start::From(expr)) => {
                    let mut eval = *self;
                    match are_local {
                        true => eval.locals = values,
                        false => eval.owned = values,
                    }
                    eval.value(expr)
                }
                (None, Start::Required | Start::Unset) => Value::None,
            };
            values.push(self.checked(value).unwrap_or_default());
        }
    }
}
