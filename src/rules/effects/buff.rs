//! The short way on and off for an effect that only holds constant modifiers.
//!
//! It must give exactly what the full path would. A test holds it to that.

use smallvec::{Array, SmallVec};

use super::apply::{Application, SHORTEST};
use super::lasting::Modifiers;
use super::{apply, lasting};
use crate::base::events::{EventKind, Identity, RemovalReason};
use crate::base::handles::EffectHandle;
use crate::base::hints::usually;
use crate::base::limits;
use crate::base::time::Time;
use crate::content::{ModifierDef, Shortcut, Topic};
use crate::rules::attributes;
use crate::sim::{Change, Sim};
use crate::state::{ActiveEffect, HeaderFlags, Host, Life, Modifier, Phase, Status, Timer};

/// `None`, with nothing done, unless it is one stack that nothing could refuse or change.
#[inline(always)]
pub(super) fn put_on_buff(
    sim: &mut Sim<'_>,
    application: &Application<'_>,
    duration: Time,
) -> Option<EffectHandle> {
    let &Application {
        effect,
        target,
        source,
        ..
    } = application;
    let is_simple = application.stacks <= 1
        && application.tags.is_empty()
        && sim.state.effects.len() < limits::RECORDS
        && !source.is_some_and(|source| sim.state.has_flag(source, HeaderFlags::GUARDED));
    let source_entity = source.and_then(|source| sim.state.entity_of(source));
    usually(is_simple & sim.scratch.chain.has_room())?;
    let (now, state) = (sim.state.now, &mut *sim.state);
    let header = state.headers.get_mut(target)?;
    let is_open = header.flags & (HeaderFlags::ACTOR | HeaderFlags::GUARDED) == HeaderFlags::ACTOR;
    let object = state.objects.get_mut(target)?;
    let has_room = object.effects.len() < limits::PER_ACTOR;
    usually((header.life == Life::Alive) & is_open & has_room)?;
    sim.scratch.chain.count(1);

    let handle = state.effects.next_handle();
    let applied = move || EventKind::EffectApplied {
        effect,
        handle: Some(handle),
        source: source_entity,
        stacks: 1,
    };
    let (identity, outer) = (Identity::application(effect), sim.scratch.cause);
    let key = (sim.out).tell(header, target, now, outer, identity, applied);
    let duration = application.duration.unwrap_or(duration).max(SHORTEST);
    let ends = now + duration;
    state.effects.insert_with(move || {
        let mut effect = application.begun(now);
        (effect.status, effect.duration, effect.ends) = (Status::Active, duration, ends);
        effect.origin.cause = Some(key);
        effect
    });
    object.effects.push(handle);
    state
        .timers
        .schedule(ends, Phase::End, Timer::EffectEnd(handle));

    let is_noticed = header.is_noticed();
    let modifier = |def: &ModifierDef| Modifier {
        effect: handle,
        magnitude: def.magnitude.constant().unwrap_or_default(),
        attribute: def.attribute,
        group: def.group,
        operation: def.operation,
    };
    sim.scratch.cause = Some(key);
    match &sim.defs.effects[effect].modifiers[..] {
        [only] => {
            header.note_modified(only.attribute);
            object.modifiers.push(modifier(only));
            attributes::update_one(sim, target, only.attribute, None, source);
        }
        several => {
            let modifiers: Modifiers = several.iter().map(modifier).collect();
            lasting::set_modifiers(sim, handle, target, &modifiers);
        }
    }
    if is_noticed {
        sim.notify_watchers(target, Change::EFFECTS);
        apply::signal_effect(sim, handle, target, Topic::EffectApplied(Some(effect)));
    }
    sim.scratch.cause = outer;
    Some(handle)
}

/// `None`, with nothing done, unless it is a buff of one modifier that has run out.
#[inline(always)]
pub(super) fn let_buff_expire(sim: &mut Sim<'_>, handle: EffectHandle) -> Option<()> {
    let (now, state) = (sim.state.now, &mut *sim.state);
    let buff = state.effects.get_mut(handle)?;
    let ActiveEffect {
        def: effect,
        target,
        source,
        ..
    } = *buff;
    let is_lone_modifier = matches!(sim.defs.shortcuts.effect(effect), Shortcut::Buff(_))
        && sim.defs.effects[effect].modifiers.len() == 1;
    usually(is_lone_modifier & (buff.status == Status::Active) & (buff.ends <= now))?;
    let (header, object) = (
        state.headers.get_mut(target)?,
        state.objects.get_mut(target)?,
    );
    let place = object.effects.iter().position(|&it| it == handle)?;
    let modifier = object.modifiers.iter().position(|it| it.effect == handle)?;
    take_out(&mut object.effects, place);
    let attribute = take_out(&mut object.modifiers, modifier).attribute;
    buff.status = Status::Lapsed;

    let removed = move || EventKind::EffectRemoved {
        effect,
        handle,
        reason: RemovalReason::Expired,
    };
    let (identity, cause) = (Identity::removal(effect), buff.origin.cause);
    let key = (sim.out).tell(header, target, now, cause, identity, removed);
    let is_noticed = header.is_noticed();
    sim.scratch.cause = Some(key);
    attributes::update_one(sim, target, attribute, None, source);
    if is_noticed {
        sim.notify_watchers(target, Change::EFFECTS);
        apply::signal_effect(sim, handle, target, Topic::EffectRemoved(Some(effect)));
    }
    sim.scratch.cause = cause;
    sim.scratch.pending_free.push(Host::Effect(handle));
    Some(())
}

/// As `remove`, but for a list so short that calling `memmove` would cost more than the move.
#[inline(always)]
fn take_out<A: Array<Item: Copy>>(list: &mut SmallVec<A>, at: usize) -> A::Item {
    let rest = &mut list[at..];
    let mut carried = rest[rest.len() - 1];
    for item in rest.iter_mut().rev().skip(1) {
        carried = std::mem::replace(item, carried);
    }
    list.pop();
    carried
}
