//! Works out attributes from their bases, modifiers and bounds.

use smallvec::SmallVec;

use crate::content::{AttributeDef, MaxChange, Operation, Topic};
use crate::events::{EventKind, Identity};

use crate::handles::ThingId;
use crate::hints::otherwise;
use crate::ids::AttributeId;
use crate::sim::{Change, Look, Sim, Stale, Urgent};
use crate::state::{AttributeCell, Life, Modifier, Payload};

/// Changes to one actor's attributes, which are clamped and announced together.
#[derive(Default)]
pub(crate) struct Batch {
    /// Last first, so that popping gives bounds before what they bound.
    entries: SmallVec<[Entry; 4]>,
}

#[derive(Clone, Copy)]
struct Entry {
    attribute: AttributeId,
    base: Option<f64>,
    /// Whether something that its bounds or its derivation read has changed.
    has_new_inputs: bool,
}

impl Batch {
    #[inline]
    fn entry(&mut self, attribute: AttributeId) -> &mut Entry {
        let at = self
            .entries
            .iter()
            .position(|entry| entry.attribute <= attribute)
            .unwrap_or(self.entries.len());
        if self
            .entries
            .get(at)
            .is_none_or(|entry| entry.attribute != attribute)
        {
            self.entries.insert(
                at,
                Entry {
                    attribute,
                    base: None,
                    has_new_inputs: false,
                },
            );
        }
        &mut self.entries[at]
    }

    /// Notes that its modifiers have changed.
    #[inline]
    pub fn touch(&mut self, attribute: AttributeId) {
        self.entry(attribute);
    }

    pub fn rederive(&mut self, attribute: AttributeId) {
        self.entry(attribute).has_new_inputs = true;
    }

    #[inline]
    pub fn set_base(&mut self, attribute: AttributeId, base: f64) {
        self.entry(attribute).base = Some(base);
    }

    /// The unclamped base that the batch would give.
    #[inline]
    pub fn base(&self, attribute: AttributeId) -> Option<f64> {
        self.entries
            .iter()
            .find(|entry| entry.attribute == attribute)?
            .base
    }
}

/// The minimum wins where the two cross.
#[inline]
fn clamp(value: f64, min: f64, max: f64) -> f64 {
    let value = if value > max { max } else { value };
    if value < min { min } else { value }
}

/// Whether a modifier counts: it is in no group, or is its group's strongest, or the oldest of those.
pub(crate) fn counts(modifiers: &[Modifier], index: usize, base: f64) -> bool {
    let own = &modifiers[index];
    let base = if base == 0.0 { 1.0 } else { base };
    let strength = |it: &Modifier| (it.operation.apply(base, it.magnitude) - base).abs();
    let beats = |(at, rival): (usize, &Modifier)| {
        (rival.attribute, rival.group) == (own.attribute, own.group)
            && (strength(rival) > strength(own) || strength(rival) == strength(own) && at < index)
    };
    own.group == 0 || !modifiers.iter().enumerate().any(beats)
}

#[inline(always)]
fn modified(base: f64, attribute: AttributeId, modifiers: &[Modifier]) -> f64 {
    let (mut add, mut percent, mut factor, mut last, mut fixed) = (0.0, 0.0, 1.0, 0.0, None);
    for (index, modifier) in modifiers.iter().enumerate() {
        if modifier.attribute == attribute
            && (modifier.group == 0 || counts(modifiers, index, base))
        {
            match modifier.operation {
                Operation::Add => add += modifier.magnitude,
                Operation::Percent => percent += modifier.magnitude,
                Operation::Multiply => factor *= modifier.magnitude,
                Operation::FinalAdd => last += modifier.magnitude,
                Operation::Override => fixed = Some(modifier.magnitude),
            }
        }
    }
    fixed.unwrap_or((base + add) * (1.0 + percent / 100.0) * factor + last)
}

#[inline]
fn bounded(
    def: &AttributeDef,
    base: f64,
    min: f64,
    max: f64,
    modify: impl FnOnce(f64) -> f64,
) -> AttributeCell {
    let base = if def.is_pool {
        clamp(base, min, max)
    } else {
        base
    };
    AttributeCell {
        base,
        current: clamp(modify(base), min, max),
        max,
    }
}

impl Look<'_> {
    /// `None` where there is no lower bound.
    #[inline]
    pub fn minimum(&self, thing: ThingId, def: &AttributeDef) -> Option<f64> {
        let min = def.min.as_ref()?;
        min.constant().or_else(|| self.at(thing).number(min))
    }

    /// The cell as it should be, given a base and the actor's modifiers now.
    pub fn worked_out(
        &self,
        id: ThingId,
        attribute: AttributeId,
        base: Option<f64>,
        has_new_inputs: bool,
    ) -> AttributeCell {
        let (def, old) = (
            &self.defs.attributes[attribute],
            *self.state.attributes.get(id, attribute),
        );
        let Some(thing) = self.state.things.get(id) else {
            return old;
        };
        let (mut base, mut max) = (base.unwrap_or(old.base), old.max);
        if has_new_inputs {
            let eval = self.at(id);
            base = eval.number_or(&def.derived, base);
            max = if def.max.is_some() {
                eval.number_or(&def.max, max)
            } else {
                f64::INFINITY
            };
            // The dead stay dead when a curse on their maximum lifts.
            let may_move = thing.life == Life::Alive || Some(attribute) != self.defs.vital;
            if max != old.max && old.max.is_finite() && may_move {
                match def.on_max_change {
                    MaxChange::KeepRatio if old.max > 0.0 => base = base / old.max * max,
                    MaxChange::AddDifference => base += max - old.max,
                    _ => {}
                }
            }
        }
        let min = self.minimum(id, def).unwrap_or(f64::NEG_INFINITY);
        let cell @ AttributeCell { base, current, .. } = bounded(def, base, min, max, |base| {
            modified(base, attribute, &thing.modifiers)
        });
        if base.is_finite() && current.is_finite() {
            return cell;
        }
        self.cells.not_finite.set(Some(crate::content::label(
            "attribute",
            self.defs.attributes.name(attribute),
        )));
        let base = if base.is_finite() { base } else { old.base };
        AttributeCell {
            base,
            current: clamp(old.current, min, max),
            max,
        }
    }
}

impl Sim<'_> {
    pub fn set_base(
        &mut self,
        thing: ThingId,
        attribute: AttributeId,
        base: f64,
        instigator: Option<ThingId>,
    ) {
        self.update_one(thing, attribute, Some(base), instigator);
    }

    /// As a batch of one: it sets the base, or else only notes that the modifiers have changed.
    pub fn update_one(
        &mut self,
        thing: ThingId,
        attribute: AttributeId,
        base: Option<f64>,
        instigator: Option<ThingId>,
    ) {
        match self.plainly_worked_out(thing, attribute, base) {
            Some(new) => _ = self.replace_cell(thing, attribute, new, instigator),
            None => otherwise(move || self.commit_one(thing, attribute, base, instigator)),
        }
    }

    /// As [`Look::worked_out`], for an attribute that reads no other and that no other reads.
    #[inline(always)]
    fn plainly_worked_out(
        &self,
        thing: ThingId,
        attribute: AttributeId,
        base: Option<f64>,
    ) -> Option<AttributeCell> {
        let min = self.defs.shortcuts.minimum(attribute)?;
        let glance = self.state.glance(thing).filter(|it| it.is_actor())?;
        let modifiers = match glance.may_modify(attribute) {
            true => &self.state.things.get(thing)?.modifiers[..],
            false => &[],
        };
        let (def, old) = (
            &self.defs.attributes[attribute],
            self.state.attributes.get(thing, attribute),
        );
        let modify = |base| modified(base, attribute, modifiers);
        let new = bounded(def, base.unwrap_or(old.base), min, old.max, modify);
        (new.base.is_finite() && new.current.is_finite()).then_some(new)
    }

    #[inline(never)]
    fn commit_one(
        &mut self,
        thing: ThingId,
        attribute: AttributeId,
        base: Option<f64>,
        instigator: Option<ThingId>,
    ) {
        let mut batch = Batch::default();
        batch.entry(attribute).base = base;
        self.commit(thing, batch, instigator);
    }

    /// Applies a batch, and whatever is derived from it. A ghost's attributes stay frozen.
    pub fn commit(&mut self, thing: ThingId, mut batch: Batch, instigator: Option<ThingId>) {
        while let Some(Entry {
            attribute,
            base,
            has_new_inputs,
        }) = batch.entries.pop()
            && self.state.is_actor(thing)
        {
            let new = self
                .look()
                .worked_out(thing, attribute, base, has_new_inputs);
            if self.replace_cell(thing, attribute, new, instigator) {
                self.defs.attributes[attribute]
                    .dependents
                    .iter()
                    .for_each(|&dependent| batch.rederive(dependent));
            }
        }
    }

    /// Stores a cell and announces the change. Returns whether there was one.
    #[inline(always)]
    fn replace_cell(
        &mut self,
        thing: ThingId,
        attribute: AttributeId,
        new: AttributeCell,
        instigator: Option<ThingId>,
    ) -> bool {
        let (now, state) = (self.state.now, &mut *self.state);
        let old = std::mem::replace(state.attributes.get_mut(thing, attribute), new);
        let Some(glance) = state.glances.0.get_mut(thing).filter(|_| old != new) else {
            return false;
        };
        let (from, to) = (old.current, new.current);
        if from != to {
            let (identity, cause) = (Identity::change(attribute), self.scratch.cause);
            let change = move || EventKind::AttributeChanged {
                attribute,
                from,
                to,
            };
            self.out.tell(glance, thing, now, cause, identity, change);
            self.out.mark(glance, thing, Stale::attribute(attribute));
        }
        if glance.is_noticed() || (from <= 0.0) != (to <= 0.0) {
            self.spread_change(thing, attribute, from, to, instigator);
        }
        true
    }

    #[inline(never)]
    fn spread_change(
        &mut self,
        thing: ThingId,
        attribute: AttributeId,
        from: f64,
        to: f64,
        instigator: Option<ThingId>,
    ) {
        self.touch(thing, Change::attribute(attribute));
        if from != to {
            self.signal(thing, Topic::Attribute(attribute), |_| Payload {
                instigator,
                target: Some(thing),
                magnitude: to - from,
                ..Payload::default()
            });
        }
        if (from <= 0.0) != (to <= 0.0) && Some(attribute) == self.defs.vital {
            self.cross_zero(thing, to <= 0.0, instigator);
        }
    }

    /// Death and revival take hold here, so that the next hit sees them. The rest is urgent work.
    #[cold]
    fn cross_zero(&mut self, id: ThingId, is_depleted: bool, instigator: Option<ThingId>) {
        let defs = self.defs;
        let Some(thing) = self.state.things.get_mut(id) else {
            return;
        };
        let dies = defs.templates[thing.template]
            .actor()
            .is_some_and(|def| !def.survives_depletion);
        let life = if is_depleted && dies {
            Life::Dead
        } else {
            Life::Alive
        };
        let was = std::mem::replace(&mut thing.life, life);
        self.state.refresh_glance(id);
        let about = |instigator| {
            move |_: &mut Self| Payload {
                instigator,
                target: Some(id),
                ..Payload::default()
            }
        };
        if is_depleted {
            let instigator_entity = instigator.and_then(|id| self.state.entity_of(id));
            self.emit(
                Some(id),
                EventKind::Depleted {
                    instigator: instigator_entity,
                },
            );
            self.signal(id, Topic::Event(defs.builtin.depleted), about(instigator));
        }
        if life == was {
            return;
        }
        self.touch(id, Change::LIFE);
        if life == Life::Alive {
            self.emit(Some(id), EventKind::Revived {});
            self.remove_tag(id, defs.builtin.dead);
            self.urge(Urgent::Revive(id));
            return self.signal(id, Topic::Event(defs.builtin.revived), about(instigator));
        }
        let killer = instigator.map(|by| {
            self.state
                .things
                .get(by)
                .and_then(|it| it.credit)
                .unwrap_or(by)
        });
        let died = self.emit(
            Some(id),
            EventKind::Died {
                killer: killer.and_then(|id| self.state.entity_of(id)),
            },
        );
        self.because(Some(died), |sim| {
            // Before the tag, so that abilities end for death and not by the tag's rule.
            sim.urge(Urgent::Die(id));
            sim.add_tag(id, defs.builtin.dead);
            sim.signal(id, Topic::Event(defs.builtin.died), about(killer));
            let credited = instigator
                .into_iter()
                .chain(killer.filter(|_| killer != instigator));
            for credited in credited.filter(|&credited| credited != id) {
                sim.signal(
                    credited,
                    Topic::Event(defs.builtin.killed),
                    about(instigator),
                );
            }
        });
    }

    /// Fills in a new actor's attributes, silently. `given` has a base for those that have their own.
    pub fn start_attributes(
        &mut self,
        thing: ThingId,
        given: impl Fn(&Self, AttributeId) -> Option<f64>,
    ) {
        for (attribute, def) in self.defs.attributes.iter() {
            let base = given(self, attribute).or(def.default);
            self.state.attributes.get_mut(thing, attribute).max = f64::INFINITY;
            let mut cell =
                self.look()
                    .worked_out(thing, attribute, Some(base.unwrap_or(0.0)), true);
            *self.state.attributes.get_mut(thing, attribute) = cell;
            if base.is_none() && def.is_pool && cell.max.is_finite() {
                cell = self
                    .look()
                    .worked_out(thing, attribute, Some(cell.max), false);
                *self.state.attributes.get_mut(thing, attribute) = cell;
            }
        }
    }
}
