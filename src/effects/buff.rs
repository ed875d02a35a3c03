//! The short way on and off for an effect that only holds constant modifiers.
//!
//! It must give exactly what the full path would. A test holds it to that.

use smallvec::{Array, SmallVec};

use super::apply::{Application, SHORTEST};
use super::lasting::Modifiers;
use crate::content::{ModifierDef, Shortcut, Topic};
use crate::events::{EventKind, Identity, RemovalReason};
use crate::handles::EffectHandle;
use crate::hints::usually;
use crate::limits;
use crate::sim::{Change, Sim};
use crate::state::{ActiveEffect, Host, Life, Modifier, Phase, Status, Timer, Traits};
use crate::time::Time;

impl Sim<'_> {
    /// `None`, with nothing done, unless it is one stack that nothing could refuse or change.
    #[inline(always)]
    pub(super) fn put_on_buff(
        &mut self,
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
            && self.state.effects.len() < limits::RECORDS
            && !source.is_some_and(|source| self.state.may(source, Traits::GUARDED));
        let source_entity = source.and_then(|source| self.state.entity_of(source));
        usually(is_simple & self.scratch.chain.has_room())?;
        let (now, state) = (self.state.now, &mut *self.state);
        let glance = state.glances.0.get_mut(target)?;
        let is_open = glance.traits & (Traits::ACTOR | Traits::GUARDED) == Traits::ACTOR;
        let thing = state.things.get_mut(target)?;
        let has_room = thing.effects.len() < limits::PER_ACTOR;
        usually((glance.life == Life::Alive) & is_open & has_room)?;
        self.scratch.chain.count(1);

        let handle = state.effects.next_handle();
        let applied = move || EventKind::EffectApplied {
            effect,
            handle: Some(handle),
            source: source_entity,
            stacks: 1,
        };
        let (identity, outer) = (Identity::application(effect), self.scratch.cause);
        let key = (self.out).tell(glance, target, now, outer, identity, applied);
        let duration = application.duration.unwrap_or(duration).max(SHORTEST);
        let ends = now + duration;
        state.effects.insert_with(move || {
            let mut effect = application.begun(now);
            (effect.status, effect.duration, effect.ends) = (Status::Active, duration, ends);
            effect.origin.cause = Some(key);
            effect
        });
        thing.effects.push(handle);
        state
            .timers
            .schedule(ends, Phase::End, Timer::EffectEnd(handle));

        let is_noticed = glance.is_noticed();
        let modifier = |def: &ModifierDef| Modifier {
            effect: handle,
            magnitude: def.magnitude.constant().unwrap_or_default(),
            attribute: def.attribute,
            group: def.group,
            operation: def.operation,
        };
        self.scratch.cause = Some(key);
        match &self.defs.effects[effect].modifiers[..] {
            [only] => {
                glance.note_modified(only.attribute);
                thing.modifiers.push(modifier(only));
                self.update_one(target, only.attribute, None, source);
            }
            several => {
                let modifiers: Modifiers = several.iter().map(modifier).collect();
                self.set_modifiers(handle, target, &modifiers);
            }
        }
        if is_noticed {
            self.touch(target, Change::EFFECTS);
            self.signal_effect(handle, target, Topic::EffectApplied(Some(effect)));
        }
        self.scratch.cause = outer;
        Some(handle)
    }

    /// `None`, with nothing done, unless it is a buff of one modifier that has run out.
    #[inline(always)]
    pub(super) fn let_buff_expire(&mut self, handle: EffectHandle) -> Option<()> {
        let (now, state) = (self.state.now, &mut *self.state);
        let buff = state.effects.get_mut(handle)?;
        let ActiveEffect {
            def: effect,
            target,
            source,
            ..
        } = *buff;
        let is_lone_modifier = matches!(self.defs.shortcuts.effect(effect), Shortcut::Buff(_))
            && self.defs.effects[effect].modifiers.len() == 1;
        usually(is_lone_modifier & (buff.status == Status::Active) & (buff.ends <= now))?;
        let (glance, thing) = (
            state.glances.0.get_mut(target)?,
            state.things.get_mut(target)?,
        );
        let place = thing.effects.iter().position(|&it| it == handle)?;
        let modifier = thing.modifiers.iter().position(|it| it.effect == handle)?;
        take_out(&mut thing.effects, place);
        let attribute = take_out(&mut thing.modifiers, modifier).attribute;
        buff.status = Status::Lapsed;

        let removed = move || EventKind::EffectRemoved {
            effect,
            handle,
            reason: RemovalReason::Expired,
        };
        let (identity, cause) = (Identity::removal(effect), buff.origin.cause);
        let key = (self.out).tell(glance, target, now, cause, identity, removed);
        let is_noticed = glance.is_noticed();
        self.scratch.cause = Some(key);
        self.update_one(target, attribute, None, source);
        if is_noticed {
            self.touch(target, Change::EFFECTS);
            self.signal_effect(handle, target, Topic::EffectRemoved(Some(effect)));
        }
        self.scratch.cause = cause;
        self.scratch.remains.push(Host::Effect(handle));
        Some(())
    }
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
