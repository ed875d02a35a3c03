//! What a lasting effect gives while it is active, and the requirements that switch it.

use smallvec::SmallVec;

use crate::attributes::Batch;
use crate::content::{EffectDef, ModifierDef, Resume};
use crate::events::{EventKind, RemovalReason};
use crate::handles::{EffectHandle, ThingId};
use crate::sim::{Change, Eval, Look, Sim, Urgent};
use crate::state::{ActiveEffect, Listening, Modifier, Status, Thing, Traits, Watcher};

pub(crate) type Modifiers = SmallVec<[Modifier; 4]>;

/// What an effect's requirements say now.
enum Verdict {
    Remove,
    Inhibit,
    Apply(Modifiers),
}

impl Eval<'_> {
    /// With the stacks counted. `None` when it is not finite.
    #[inline]
    pub fn magnitude(&self, def: &ModifierDef) -> Option<f64> {
        let stacks = if def.scales { self.stacks } else { 1 };
        self.finite(def.operation.stacked(def.magnitude.number(self), stacks))
    }
}

impl Look<'_> {
    /// An effect's modifiers, worked out afresh.
    #[inline]
    pub fn modifiers_of(&self, handle: EffectHandle, effect: &ActiveEffect) -> Modifiers {
        let (eval, mut modifiers) = (self.at_effect(effect), Modifiers::new());
        for def @ &ModifierDef {
            attribute,
            operation,
            group,
            ..
        } in &self.defs.effects[effect.def].modifiers
        {
            if let Some(magnitude) = eval.magnitude(def) {
                modifiers.push(Modifier {
                    effect: handle,
                    magnitude,
                    attribute,
                    group,
                    operation,
                });
            }
        }
        modifiers
    }

    #[inline]
    fn verdict(&self, handle: EffectHandle, def: &EffectDef) -> Option<Verdict> {
        let effect = self.state.effects.get(handle)?;
        Some(match (&def.remove_when, &def.ongoing) {
            (Some(when), _) if self.at_effect(effect).holds(when) => Verdict::Remove,
            (_, Some(ongoing)) if !self.at_effect(effect).holds(ongoing) => Verdict::Inhibit,
            _ => Verdict::Apply(self.modifiers_of(handle, effect)),
        })
    }
}

impl Sim<'_> {
    /// Works out the requirements and magnitudes again, and watches what they read.
    pub fn refresh_effect(&mut self, handle: EffectHandle, is_new: bool) {
        let on = self
            .state
            .effects
            .get(handle)
            .filter(|effect| effect.status.is_on());
        let Some(&ActiveEffect {
            def: effect,
            target,
            status,
            ..
        }) = on
        else {
            return;
        };
        let def = &self.defs.effects[effect];
        match (
            self.watch(Watcher::Effect(handle), |look| look.verdict(handle, def)),
            status,
        ) {
            (None, _) => {}
            (Some(Verdict::Remove), _) => _ = self.remove_effect(handle, RemovalReason::Removed),
            (Some(Verdict::Inhibit), _) if is_new || status == Status::Active => {
                self.emit(Some(target), EventKind::EffectInhibited { effect, handle });
                self.withdraw(handle, Status::Inhibited);
            }
            (Some(Verdict::Inhibit), _) => {}
            (Some(Verdict::Apply(modifiers)), Status::Active) => {
                self.set_modifiers(handle, target, &modifiers)
            }
            (Some(Verdict::Apply(modifiers)), _) if is_new => {
                self.enable(handle, def, target, &modifiers)
            }
            (Some(Verdict::Apply(modifiers)), _) => {
                self.emit(Some(target), EventKind::EffectResumed { effect, handle });
                self.enable(handle, def, target, &modifiers);
                if let Some(period) = def
                    .period
                    .as_ref()
                    .filter(|period| period.on_resume != Resume::KeepPhase)
                {
                    self.restart_period(handle, period.on_resume == Resume::TickAndReset);
                }
            }
        }
    }

    fn enable(
        &mut self,
        handle: EffectHandle,
        def: &EffectDef,
        target: ThingId,
        modifiers: &[Modifier],
    ) {
        if let Some(effect) = self.state.effects.get_mut(handle) {
            effect.status = Status::Active;
        }
        for &tag in &def.looping_cues {
            let cue = self.add_cue(tag, Some(target), None, 0.0);
            self.state
                .effects
                .get_mut(handle)
                .into_iter()
                .for_each(|effect| effect.cues.push(cue));
        }
        def.grants.iter().for_each(|&tag| self.add_tag(target, tag));
        self.set_modifiers(handle, target, modifiers);
        // After its own changes, which its triggers should not hear.
        for (index, trigger) in (0..).zip(&def.triggers) {
            self.listen(
                target,
                Listening::EffectTrigger(handle, index),
                trigger.topic,
            );
        }
        if let Some(thing) = self.state.things.get_mut(target).filter(|_| def.is_guard()) {
            let at = thing.guards.partition_point(|&guard| guard < handle);
            thing.guards.insert(at, handle);
            self.state.note(target, Traits::GUARDED);
        }
        self.note_switched(handle, def, target);
    }

    /// The one way in which an effect gives back what it gave. It leaves the effect with `status`.
    pub(super) fn withdraw(&mut self, handle: EffectHandle, status: Status) {
        let Some(effect) = self.state.effects.get_mut(handle) else {
            return;
        };
        if std::mem::replace(&mut effect.status, status) != Status::Active {
            return;
        }
        let (def, target, cues) = (
            &self.defs.effects[effect.def],
            effect.target,
            std::mem::take(&mut effect.cues),
        );
        if !def.triggers.is_empty() {
            self.stop_listening(
                target,
                |who| matches!(who, Listening::EffectTrigger(of, _) if of == handle),
            );
        }
        if let Some(thing) = self.state.things.get_mut(target).filter(|_| def.is_guard()) {
            thing.guards.retain(|guard| *guard != handle);
        }
        self.set_modifiers(handle, target, &[]);
        def.grants
            .iter()
            .for_each(|&tag| self.remove_tag(target, tag));
        cues.into_iter().for_each(|cue| self.remove_cue(cue));
        self.note_switched(handle, def, target);
    }

    #[inline]
    fn note_switched(&mut self, handle: EffectHandle, def: &EffectDef, target: ThingId) {
        if !def.abilities.is_empty() {
            self.urge(Urgent::SyncGrants(handle));
        }
        if def.charms {
            self.update_team(target);
        }
    }

    /// Puts an actor on the team of its newest charm's source, or else on its own.
    pub fn update_team(&mut self, id: ThingId) -> Option<()> {
        let thing = self.state.things.get(id)?;
        let effects = thing
            .effects
            .iter()
            .filter_map(|&effect| self.state.effects.get(effect));
        let mut charms = effects.filter(|effect| {
            effect.status == Status::Active && self.defs.effects[effect.def].charms
        });
        let charmer = charms
            .next_back()
            .and_then(|charm| self.state.things.get(charm.source?));
        let team = charmer.map_or(thing.own_team, |charmer| charmer.team);
        self.state.things.get_mut(id)?.team = team;
        self.state.refresh_glance(id);
        self.touch(id, Change::STANDING);
        Some(())
    }

    pub(super) fn set_modifiers(
        &mut self,
        handle: EffectHandle,
        target: ThingId,
        new: &[Modifier],
    ) {
        let source = self
            .state
            .effects
            .get(handle)
            .and_then(|effect| effect.source);
        if let Some(glance) = self.state.glance_mut(target) {
            new.iter()
                .for_each(|modifier| glance.note_modified(modifier.attribute));
        }
        let Some(Thing { modifiers, .. }) = self.state.things.get_mut(target) else {
            return;
        };
        let all = modifiers.as_slice();
        let start = all
            .iter()
            .take_while(|modifier| modifier.effect < handle)
            .count();
        let end = start
            + all[start..]
                .iter()
                .take_while(|modifier| modifier.effect == handle)
                .count();
        let attribute = match (&all[start..end], new) {
            // Most effects have one modifier, which comes last or goes.
            ([], &[only]) if start == all.len() => {
                modifiers.push(only);
                only.attribute
            }
            ([_], []) => modifiers.remove(start).attribute,
            (old, _) if old == new => return,
            (old, _) => {
                let mut batch = Batch::default();
                old.iter()
                    .chain(new)
                    .for_each(|modifier| batch.touch(modifier.attribute));
                modifiers.drain(start..end);
                modifiers.insert_from_slice(start, new);
                return self.commit(target, batch, source);
            }
        };
        self.update_one(target, attribute, None, source);
    }
}
