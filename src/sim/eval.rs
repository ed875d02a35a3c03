//! Where an expression stands, and safe ways to read its result.

use std::sync::Arc;

use glam::Vec3;

use super::{Reader, Sim};
use crate::base::handles::{EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::scene::{MAX_EXTENT, is_sane};
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::state::{ActiveEffect, AttributeCell, Grant, Host, Object, Payload, Run};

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
    pub attributes: Vec<AttributeCell>,
    pub tags: Tags,
}

/// The effect, grant or object that an expression belongs to.
#[derive(Clone, Copy)]
pub(crate) enum HostRef<'a> {
    None,
    Effect(&'a ActiveEffect),
    Grant(&'a Grant),
    Object(&'a Object),
}

/// The world as one expression sees it. Its fields are what the words of the language stand for.
#[derive(Clone, Copy)]
pub(crate) struct Eval<'a> {
    pub reader: Reader<'a>,
    /// Whom a fault names, in place of the run or the host.
    pub label: Option<&'a Arc<str>>,
    pub host: HostRef<'a>,
    pub run: Option<&'a Run>,
    pub me: Option<ObjectId>,
    pub source: Option<ObjectId>,
    /// Without one, the first of `targets`.
    pub target: Option<ObjectId>,
    pub targets: Option<&'a Value>,
    /// What a query is testing.
    pub item: Option<&'a Value>,
    pub level: f64,
    pub stacks: u32,
    /// The run's variables.
    pub locals: &'a [Value],
    /// The host's variables.
    pub owned: &'a [Value],
    pub event: Option<&'a Payload>,
    /// Read in place of the source's attributes and tags.
    pub source_snapshot: Option<&'a SourceSnapshot>,
}

impl Sim<'_> {
    #[inline(always)]
    pub fn eval(&self, owner: impl Into<EvalOwner>) -> Eval<'_> {
        self.reader().eval(owner)
    }

    /// As [`Eval::number`], for an expression that is usually a constant and so needs no `Eval`.
    #[inline(always)]
    pub fn number(&self, owner: impl Into<EvalOwner>, expr: &Expr) -> Option<f64> {
        match expr.constant() {
            Some(number) if number.is_finite() => Some(number),
            _ => self.eval(owner).number(expr),
        }
    }
}

// These are always inlined, so that an `Eval` is written once, where it is used, and never copied.
impl<'a> Reader<'a> {
    /// With no `self` and no variables.
    #[inline(always)]
    pub fn bare_eval(self) -> Eval<'a> {
        Eval {
            reader: self,
            label: None,
            host: HostRef::None,
            run: None,
            me: None,
            source: None,
            target: None,
            targets: None,
            item: None,
            level: 1.0,
            stacks: 1,
            locals: &[],
            owned: &[],
            event: None,
            source_snapshot: None,
        }
    }

    /// An owner that is gone gives a [bare one](Self::bare_eval), since steps can end their own run.
    #[inline(always)]
    pub fn eval(self, owner: impl Into<EvalOwner>) -> Eval<'a> {
        match owner.into() {
            EvalOwner::Host(host) => self.eval_host(host),
            EvalOwner::Run(run) => self.eval_run(run),
        }
    }

    #[inline(always)]
    fn eval_run(self, handle: RunHandle) -> Eval<'a> {
        let Some(run) = self.state.runs.get(handle) else {
            return self.bare_eval();
        };
        Eval {
            run: Some(run),
            me: Some(run.me),
            source: run.source,
            target: None,
            targets: Some(&run.targets),
            level: run.level,
            locals: &run.variables,
            event: Some(&run.event),
            ..self.eval_host(run.host)
        }
    }

    #[inline(always)]
    fn eval_host(self, host: Host) -> Eval<'a> {
        let state = self.state;
        match host {
            Host::Effect(handle) => match state.effects.get(handle) {
                Some(effect) => self.eval_effect(effect),
                None => self.bare_eval(),
            },
            Host::Grant(handle) => match state.grants.get(handle) {
                Some(grant) => self.eval_grant(grant),
                None => self.bare_eval(),
            },
            Host::Object(id) => match state.objects.get(id) {
                Some(object) => self.eval_object(id, object),
                None => self.bare_eval(),
            },
        }
    }

    /// For an effect that need not have been applied yet.
    #[inline(always)]
    pub fn eval_effect(self, effect: &'a ActiveEffect) -> Eval<'a> {
        Eval {
            host: HostRef::Effect(effect),
            me: Some(effect.target),
            source: effect.source,
            target: Some(effect.target),
            level: effect.level,
            stacks: effect.stacks,
            owned: &effect.variables,
            ..self.bare_eval()
        }
    }

    #[inline(always)]
    pub fn eval_grant(self, grant: &'a Grant) -> Eval<'a> {
        Eval {
            host: HostRef::Grant(grant),
            me: Some(grant.owner),
            source: Some(grant.owner),
            level: grant.level,
            owned: &grant.memory,
            ..self.bare_eval()
        }
    }

    #[inline(always)]
    fn eval_object(self, id: ObjectId, object: &'a Object) -> Eval<'a> {
        Eval {
            host: HostRef::Object(object),
            me: Some(id),
            // An actor answers for itself, even a summoned one.
            source: if object.is_actor() {
                Some(id)
            } else {
                object.owner
            },
            level: object.level,
            owned: &object.variables,
            ..self.bare_eval()
        }
    }
}

impl<'a> Eval<'a> {
    #[inline(always)]
    pub fn with_target(self, target: ObjectId) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    #[inline(always)]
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

    /// When `elapsed` counts from: the start of the effect or the spawn, or else of the run.
    pub fn started(&self) -> Time {
        match self.host {
            HostRef::Effect(effect) => effect.started,
            HostRef::Object(object) => object.spawned,
            HostRef::Grant(_) | HostRef::None => {
                self.run.map_or(self.reader.state.now, |run| run.started)
            }
        }
    }

    /// When `remaining` counts to. `Time::MAX` is never.
    pub fn ends(&self) -> Time {
        match self.host {
            HostRef::Effect(effect) => self.reader.state.unscaled_end(effect),
            HostRef::Object(object) => object.ends,
            HostRef::Grant(_) | HostRef::None => Time::MAX,
        }
    }

    /// Has a fault name the definition that the expression is in.
    #[cold]
    pub fn note_not_finite(&self) {
        let defs = self.reader.defs;
        let of_run = self.run.map(|run| &defs.program(run.program).label);
        let of_host = match self.host {
            HostRef::Effect(effect) => Some(&defs.effects[effect.def].label),
            HostRef::Grant(grant) => Some(defs.ability_label(grant.ability)),
            HostRef::Object(object) => Some(&defs.templates[object.template].label),
            HostRef::None => None,
        };
        let label = self.label.or(of_run).or(of_host);
        let label = label.map_or_else(|| "an expression".into(), Arc::clone);
        self.reader.read_scratch.note_not_finite(label);
    }

    /// The value, unless it is not finite, which is then reported.
    #[inline]
    pub fn checked(&self, value: Value) -> Option<Value> {
        if !value.is_finite() {
            self.note_not_finite();
        }
        value.is_finite().then_some(value)
    }

    #[inline(always)]
    pub fn finite(&self, number: f64) -> Option<f64> {
        if !number.is_finite() {
            self.note_not_finite();
        }
        number.is_finite().then_some(number)
    }

    #[inline(always)]
    pub fn number(&self, expr: &Expr) -> Option<f64> {
        self.finite(expr.number(self))
    }

    #[inline]
    pub fn number_or(&self, expr: &Option<Expr>, default: f64) -> f64 {
        expr.as_ref()
            .and_then(|expr| self.number(expr))
            .unwrap_or(default)
    }

    #[inline(always)]
    pub fn holds(&self, condition: &Expr) -> bool {
        condition.holds(self)
    }

    /// A condition that is left out holds.
    #[inline(always)]
    pub fn allows(&self, condition: &Option<Expr>) -> bool {
        condition
            .as_ref()
            .is_none_or(|condition| self.holds(condition))
    }

    #[inline]
    pub fn value(&self, expr: &Expr) -> Value {
        expr.value(self)
    }

    /// Its actor, or its list's first.
    #[inline]
    pub fn object(&self, expr: &Expr) -> Option<ObjectId> {
        expr.object(self)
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
