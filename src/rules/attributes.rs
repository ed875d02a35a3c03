//! Works out attributes from their bases, modifiers and bounds.

use smallvec::SmallVec;

use super::death;
use crate::base::events::{EventKind, Identity};
use crate::content::{AttributeDef, MaxChange, Operation, Topic};

use crate::base::handles::ObjectId;
use crate::base::hints::otherwise;
use crate::base::ids::AttributeId;
use crate::sim::{Change, Dirty, Reader, Sim};
use crate::state::{AttributeCell, Life, Modifier, Payload};

/// Changes to one actor's attributes, which are clamped and announced together.
#[derive(Default)]
pub(crate) struct AttributeChanges {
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

impl AttributeChanges {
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

/// `None` where there is no lower bound.
#[inline]
pub(crate) fn minimum(reader: Reader<'_>, object: ObjectId, def: &AttributeDef) -> Option<f64> {
    let min = def.min.as_ref()?;
    min.constant().or_else(|| reader.eval(object).number(min))
}

/// The cell as it should be, given a base and the actor's modifiers now.
fn compute(
    reader: Reader<'_>,
    id: ObjectId,
    attribute: AttributeId,
    base: Option<f64>,
    has_new_inputs: bool,
) -> AttributeCell {
    let (def, old) = (
        &reader.defs.attributes[attribute],
        *reader.state.attributes.get(id, attribute),
    );
    let Some(object) = reader.state.objects.get(id) else {
        return old;
    };
    let (mut base, mut max) = (base.unwrap_or(old.base), old.max);
    if has_new_inputs {
        let eval = reader.eval(id);
        base = eval.number_or(&def.derived, base);
        max = if def.max.is_some() {
            eval.number_or(&def.max, max)
        } else {
            f64::INFINITY
        };
        // The dead stay dead when a curse on their maximum lifts.
        let may_move = object.life == Life::Alive || Some(attribute) != reader.defs.vital;
        if max != old.max && old.max.is_finite() && may_move {
            match def.on_max_change {
                MaxChange::KeepRatio if old.max > 0.0 => base = base / old.max * max,
                MaxChange::AddDifference => base += max - old.max,
                _ => {}
            }
        }
    }
    let min = minimum(reader, id, def).unwrap_or(f64::NEG_INFINITY);
    let cell @ AttributeCell { base, current, .. } = bounded(def, base, min, max, |base| {
        modified(base, attribute, &object.modifiers)
    });
    if base.is_finite() && current.is_finite() {
        return cell;
    }
    reader.cells.not_finite.set(Some(crate::content::label(
        "attribute",
        reader.defs.attributes.name(attribute),
    )));
    let base = if base.is_finite() { base } else { old.base };
    AttributeCell {
        base,
        current: clamp(old.current, min, max),
        max,
    }
}

pub(crate) fn set_base(
    sim: &mut Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    base: f64,
    instigator: Option<ObjectId>,
) {
    update_one(sim, object, attribute, Some(base), instigator);
}

/// As a batch of one: it sets the base, or else only notes that the modifiers have changed.
pub(crate) fn update_one(
    sim: &mut Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    base: Option<f64>,
    instigator: Option<ObjectId>,
) {
    match compute_standalone(sim, object, attribute, base) {
        Some(new) => _ = replace_cell(sim, object, attribute, new, instigator),
        None => otherwise(move || apply_one_change(sim, object, attribute, base, instigator)),
    }
}

/// As [`Reader::worked_out`], for an attribute that reads no other and that no other reads.
#[inline(always)]
fn compute_standalone(
    sim: &Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    base: Option<f64>,
) -> Option<AttributeCell> {
    let min = sim.defs.shortcuts.minimum(attribute)?;
    let header = sim.state.header(object).filter(|it| it.is_actor())?;
    let modifiers = match header.may_modify(attribute) {
        true => &sim.state.objects.get(object)?.modifiers[..],
        false => &[],
    };
    let (def, old) = (
        &sim.defs.attributes[attribute],
        sim.state.attributes.get(object, attribute),
    );
    let modify = |base| modified(base, attribute, modifiers);
    let new = bounded(def, base.unwrap_or(old.base), min, old.max, modify);
    (new.base.is_finite() && new.current.is_finite()).then_some(new)
}

#[inline(never)]
fn apply_one_change(
    sim: &mut Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    base: Option<f64>,
    instigator: Option<ObjectId>,
) {
    let mut batch = AttributeChanges::default();
    batch.entry(attribute).base = base;
    apply_changes(sim, object, batch, instigator);
}

/// Applies a batch, and whatever is derived from it. A ghost's attributes stay frozen.
pub(crate) fn apply_changes(
    sim: &mut Sim<'_>,
    object: ObjectId,
    mut batch: AttributeChanges,
    instigator: Option<ObjectId>,
) {
    while let Some(Entry {
        attribute,
        base,
        has_new_inputs,
    }) = batch.entries.pop()
        && sim.state.is_actor(object)
    {
        let new = compute(sim.reader(), object, attribute, base, has_new_inputs);
        if replace_cell(sim, object, attribute, new, instigator) {
            sim.defs.attributes[attribute]
                .dependents
                .iter()
                .for_each(|&dependent| batch.rederive(dependent));
        }
    }
}

/// Stores a cell and announces the change. Returns whether there was one.
#[inline(always)]
fn replace_cell(
    sim: &mut Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    new: AttributeCell,
    instigator: Option<ObjectId>,
) -> bool {
    let (now, state) = (sim.state.now, &mut *sim.state);
    let old = std::mem::replace(state.attributes.get_mut(object, attribute), new);
    let Some(header) = state.headers.get_mut(object).filter(|_| old != new) else {
        return false;
    };
    let (from, to) = (old.current, new.current);
    if from != to {
        let (identity, cause) = (Identity::change(attribute), sim.scratch.cause);
        let change = move || EventKind::AttributeChanged {
            attribute,
            from,
            to,
        };
        sim.out.tell(header, object, now, cause, identity, change);
        sim.out.mark(header, object, Dirty::attribute(attribute));
    }
    if header.is_noticed() || (from <= 0.0) != (to <= 0.0) {
        notify_change(sim, object, attribute, from, to, instigator);
    }
    true
}

#[inline(never)]
fn notify_change(
    sim: &mut Sim<'_>,
    object: ObjectId,
    attribute: AttributeId,
    from: f64,
    to: f64,
    instigator: Option<ObjectId>,
) {
    sim.notify_watchers(object, Change::attribute(attribute));
    if from != to {
        sim.signal(object, Topic::Attribute(attribute), |_| Payload {
            instigator,
            target: Some(object),
            magnitude: to - from,
            ..Payload::default()
        });
    }
    if (from <= 0.0) != (to <= 0.0) && Some(attribute) == sim.defs.vital {
        if to <= 0.0 {
            death::on_depleted(sim, object, instigator);
        } else {
            death::on_restored(sim, object, instigator);
        }
    }
}

/// Fills in a new actor's attributes, silently. `given` has a base for those that have their own.
pub(crate) fn initialize(
    sim: &mut Sim<'_>,
    object: ObjectId,
    given: impl Fn(&Sim<'_>, AttributeId) -> Option<f64>,
) {
    for (attribute, def) in sim.defs.attributes.iter() {
        let base = given(sim, attribute).or(def.default);
        sim.state.attributes.get_mut(object, attribute).max = f64::INFINITY;
        let mut cell = compute(
            sim.reader(),
            object,
            attribute,
            Some(base.unwrap_or(0.0)),
            true,
        );
        *sim.state.attributes.get_mut(object, attribute) = cell;
        if base.is_none() && def.is_pool && cell.max.is_finite() {
            cell = compute(sim.reader(), object, attribute, Some(cell.max), false);
            *sim.state.attributes.get_mut(object, attribute) = cell;
        }
    }
}
