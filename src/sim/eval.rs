//! Where an expression stands, and safe ways to read its result.

use std::sync::Arc;

use glam::Vec3;

use super::{Reader, Sim};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::scene::{MAX_EXTENT, is_sane};
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{Slot, Start, Variable};
use crate::state::{ActiveEffect, Host, Outcome, Payload};

/// Something whose `self`, `source` and variables an expression can read.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EvalOwner {
    Run(RunHandle),
    Host(Host),
}

impl From<RunHandle> for EvalOwner {
    fn from(run: RunHandle) -> Self {
        Self::Run(run)
    }
}

impl From<Host> for EvalOwner {
    fn from(host: Host) -> Self {
        Self::Host(host)
    }
}

impl From<ObjectId> for EvalOwner {
    fn from(object: ObjectId) -> Self {
        Self::Host(Host::Object(object))
    }
}

impl From<EffectHandle> for EvalOwner {
    fn from(effect: EffectHandle) -> Self {
        Self::Host(Host::Effect(effect))
    }
}

impl From<GrantHandle> for EvalOwner {
    fn from(grant: GrantHandle) -> Self {
        Self::Host(Host::Grant(grant))
    }
}

/// An actor as it was when a spec was made from it.
#[derive(Clone, Debug)]
pub(crate) struct SourceSnapshot {
    pub object: ObjectId,
    pub attributes: Vec<crate::state::AttributeCell>,
    pub tags: Tags,
}

/// The world as one expression sees it.
#[derive(Clone, Copy)]
pub(crate) struct Eval<'a> {
    pub reader: Reader<'a>,
    /// Whom a fault names.
    pub label: Option<&'a Arc<str>>,
    pub me: Option<ObjectId>,
    pub source: Option<ObjectId>,
    pub target: Option<ObjectId>,
    pub targets: Option<&'a Value>,
    pub item: Option<&'a Value>,
    pub level: f64,
    pub stacks: u32,
    pub started: Time,
    pub ends: Time,
    pub released: Option<Time>,
    pub locals: &'a [Value],
    pub owned: &'a [Value],
    pub event: Option<&'a Payload>,
    pub result: Option<&'a Outcome>,
    pub frozen: Option<&'a SourceSnapshot>,
}

impl Sim<'_> {
    #[inline]
    pub fn eval(&self, place: impl Into<EvalOwner>) -> Eval<'_> {
        self.reader().eval(place)
    }

    /// Writes a variable of a run, or of its host. A value that is not finite is dropped.
    pub fn set_variable(&mut self, place: EvalOwner, slot: Slot, value: Value) {
        let eval = self.eval(place);
        let (me, Some(value)) = (eval.me, eval.checked(value)) else {
            return;
        };
        let (place, index) = match (place, slot) {
            (EvalOwner::Run(run), Slot::Owned(index)) => {
                (self.state.runs.get(run).map(|run| run.host.into()), index)
            }
            (_, Slot::Owned(index) | Slot::Local(index)) => (Some(place), index),
        };
        let state = &mut *self.state;
        let variables = match place {
            Some(EvalOwner::Run(run)) => state.runs.get_mut(run).map(|it| &mut it.variables),
            Some(EvalOwner::Host(Host::Effect(effect))) => {
                state.effects.get_mut(effect).map(|it| &mut it.variables)
            }
            Some(EvalOwner::Host(Host::Grant(grant))) => {
                state.grants.get_mut(grant).map(|it| &mut it.memory)
            }
            Some(EvalOwner::Host(Host::Object(object))) => {
                state.objects.get_mut(object).map(|it| &mut it.variables)
            }
            None => None,
        };
        let variable = variables.and_then(|variables| variables.get_mut(usize::from(index)));
        if let (Some(variable), Some(me)) = (variable.filter(|old| **old != value), me) {
            *variable = value;
            self.notify_watchers(me, super::Change::VARIABLES);
        }
    }

    /// The first values of `variables`: those `given`, and else their own. `bind` shows the values
    /// so far to the next one's expression.
    #[inline]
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
        let (mut values, eval) = (self.scratch.values.take(), eval());
        for (slot, variable) in (0..).zip(variables) {
            let value = match (given.iter().find(|given| given.0 == slot), &variable.start) {
                (Some((_, value)), _) => value.clone(),
                (None, Start::From(expr)) if are_local => Eval {
                    locals: &values,
                    ..eval
                }
                .value(expr),
                (None, Start::From(expr)) => Eval {
                    owned: &values,
                    ..eval
                }
                .value(expr),
                (None, Start::Required | Start::Unset) => Value::None,
            };
            values.push(eval.checked(value).unwrap_or_default());
        }
        values
    }
}

impl<'a> Reader<'a> {
    /// With no `self` and no variables.
    #[inline]
    pub fn bare_eval(self) -> Eval<'a> {
        Eval {
            reader: self,
            label: None,
            me: None,
            source: None,
            target: None,
            targets: None,
            item: None,
            level: 1.0,
            stacks: 1,
            started: self.state.now,
            ends: Time::MAX,
            released: None,
            locals: &[],
            owned: &[],
            event: None,
            result: None,
            frozen: None,
        }
    }

    #[inline]
    pub fn eval(self, place: impl Into<EvalOwner>) -> Eval<'a> {
        let eval = match place.into() {
            EvalOwner::Host(host) => self.eval_host(host),
            EvalOwner::Run(run) => self.state.runs.get(run).map(|run| Eval {
                label: Some(&self.defs.program(run.program).label),
                me: Some(run.me),
                source: run.source,
                target: None,
                targets: Some(&run.targets),
                level: run.level,
                started: match run.host {
                    Host::Effect(id) => self.state.effects.get(id).map(|it| it.started),
                    Host::Object(id) => self.state.objects.get(id).map(|it| it.spawned),
                    Host::Grant(_) => None,
                }
                .unwrap_or(run.started),
                released: run.activation.and_then(|activation| activation.released),
                locals: &run.variables,
                event: Some(&run.event),
                result: Some(&run.result),
                ..self.eval_host(run.host).unwrap_or_else(|| self.bare_eval())
            }),
        };
        eval.unwrap_or_else(|| self.bare_eval())
    }

    #[inline]
    fn eval_host(self, host: Host) -> Option<Eval<'a>> {
        Some(match host {
            Host::Effect(effect) => self.eval_effect(self.state.effects.get(effect)?),
            Host::Grant(grant) => {
                let grant = self.state.grants.get(grant)?;
                let label = Some(
                    &self
                        .defs
                        .program(self.defs.abilities[grant.ability].steps)
                        .label,
                );
                let me = Some(grant.owner);
                Eval {
                    label,
                    me,
                    source: me,
                    level: grant.level,
                    owned: &grant.memory,
                    ..self.bare_eval()
                }
            }
            Host::Object(id) => {
                let object = self.state.objects.get(id)?;
                Eval {
                    label: Some(&self.defs.templates[object.template].label),
                    me: Some(id),
                    // An actor answers for itself, even a summoned one.
                    source: if object.is_actor() {
                        Some(id)
                    } else {
                        object.owner
                    },
                    level: object.level,
                    started: object.spawned,
                    ends: object.ends,
                    owned: &object.variables,
                    ..self.bare_eval()
                }
            }
        })
    }

    /// For an effect that need not have been applied yet.
    #[inline]
    pub fn eval_effect(self, effect: &'a ActiveEffect) -> Eval<'a> {
        Eval {
            label: Some(&self.defs.effects[effect.def].label),
            me: Some(effect.target),
            source: effect.source,
            target: Some(effect.target),
            level: effect.level,
            stacks: effect.stacks,
            started: effect.started,
            ends: effect.ends,
            owned: &effect.variables,
            ..self.bare_eval()
        }
    }
}

impl<'a> Eval<'a> {
    #[inline]
    pub fn with_target(self, target: ObjectId) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    #[inline]
    pub fn with_event(self, event: &'a Payload) -> Self {
        Self {
            event: Some(event),
            ..self
        }
    }

    pub fn with_item(self, item: &'a Value) -> Self {
        Self {
            item: Some(item),
            ..self
        }
    }

    #[cold]
    pub fn note_not_finite(&self) {
        self.reader.cells.not_finite.set(Some(
            self.label
                .map_or_else(|| "an expression".into(), Arc::clone),
        ));
    }

    /// The value, unless it is not finite, which is then reported.
    #[inline]
    pub fn checked(&self, value: Value) -> Option<Value> {
        if !value.is_finite() {
            self.note_not_finite();
        }
        value.is_finite().then_some(value)
    }

    #[inline]
    pub fn finite(&self, number: f64) -> Option<f64> {
        if !number.is_finite() {
            self.note_not_finite();
        }
        number.is_finite().then_some(number)
    }

    #[inline]
    pub fn number(&self, expr: &Expr) -> Option<f64> {
        self.finite(expr.number(self))
    }

    #[inline]
    pub fn number_or(&self, expr: &Option<Expr>, default: f64) -> f64 {
        expr.as_ref()
            .and_then(|expr| self.number(expr))
            .unwrap_or(default)
    }

    #[inline]
    pub fn holds(&self, condition: &Expr) -> bool {
        condition.holds(self)
    }

    /// A condition that is left out holds.
    #[inline]
    pub fn allows(&self, condition: &Option<Expr>) -> bool {
        condition
            .as_ref()
            .is_none_or(|condition| self.holds(condition))
    }

    #[inline]
    pub fn value(&self, expr: &Expr) -> Value {
        expr.value(self)
    }

    pub fn point(&self, expr: &Expr) -> Option<Vec3> {
        let point = expr.point(self)?;
        if !is_sane(point) {
            self.note_not_finite();
        }
        is_sane(point).then_some(point)
    }

    #[inline]
    pub fn seconds(&self, expr: &Expr) -> Time {
        self.number(expr).map_or(Time::ZERO, Time::from_secs)
    }

    /// A distance or a speed, which is never negative or absurd.
    #[inline]
    pub fn length(&self, expr: &Expr) -> f32 {
        let number = self.number(expr).filter(|&number| number > 0.0);
        number.map_or(0.0, |number| (number as f32).min(MAX_EXTENT))
    }

    /// Rounded down.
    #[inline]
    pub fn count(&self, expr: &Expr) -> u32 {
        self.number(expr).map_or(0, |number| number as u32)
    }
}
