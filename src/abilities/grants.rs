//! Gives abilities and takes them away.

use crate::content::{GrantDef, Revocation};
use crate::events::{EndReason, EventKind};
use crate::handles::{EffectHandle, GrantHandle, ThingId};
use crate::ids::{AbilityId, InputId};
use crate::limits;
use crate::sim::{Change, Eval, Look, Place, Sim, Stale, Urgent, Work};
use crate::state::{Grant, GrantStatus, Host, Listening, Payload, Status, Watcher};

impl<'a> Look<'a> {
    /// An actor's grants that can be activated, oldest first.
    pub fn grants(
        &self,
        thing: ThingId,
    ) -> impl Iterator<Item = (GrantHandle, &'a Grant)> + use<'a> {
        let state = self.state;
        let handles = state
            .things
            .get(thing)
            .map_or(&[][..], |thing| &thing.grants);
        let grants = handles
            .iter()
            .filter_map(move |&handle| Some((handle, state.grants.get(handle)?)));
        grants.filter(|(_, grant)| grant.status == GrantStatus::Active)
    }

    #[inline]
    pub fn grant_of(&self, thing: ThingId, ability: AbilityId) -> Option<GrantHandle> {
        self.grants(thing)
            .find(|(_, grant)| grant.ability == ability)
            .map(|(handle, _)| handle)
    }
}

impl Sim<'_> {
    /// `None` when the owner is not an actor, or a limit is reached.
    pub fn grant(
        &mut self,
        owner: ThingId,
        ability: AbilityId,
        level: f64,
        input: Option<InputId>,
    ) -> Option<GrantHandle> {
        if self.state.actor(owner)?.grants.len() >= limits::PER_ACTOR
            || self.state.grants.len() >= limits::RECORDS
        {
            self.limit_reached(Some(owner), "granted abilities");
            return None;
        }
        let def = &self.defs.abilities[ability];
        let memory = self.start_variables(
            &def.memory,
            &[],
            || Eval {
                level,
                ..self.at(owner)
            },
            false,
        );
        let (input, status) = (input.or(def.input), GrantStatus::Active);
        let grant = Grant {
            ability,
            owner,
            level,
            input,
            given_by: None,
            status,
            memory,
            last_started: None,
        };
        let handle = self.state.grants.insert(grant);
        self.state.things.get_mut(owner)?.grants.push(handle);
        def.activated_by
            .iter()
            .for_each(|&topic| self.listen(owner, Listening::Activation(handle), topic));
        for (index, trigger) in (0..).zip(&def.triggers) {
            self.listen(owner, Listening::GrantTrigger(handle, index), trigger.topic);
        }
        self.emit(Some(owner), EventKind::AbilityGranted { ability });
        self.note_abilities_changed(owner);
        self.start_passive(handle);
        Some(handle)
    }

    pub fn grant_def(
        &mut self,
        owner: ThingId,
        def: &GrantDef,
        giver: Place,
    ) -> Option<GrantHandle> {
        let eval = self.at(giver);
        self.grant(
            owner,
            def.ability,
            eval.number_or(&def.level, eval.level),
            def.input,
        )
    }

    /// Queues an ability that starts by itself: on being granted, while a tag is there, or on held input.
    pub fn start_passive(&mut self, handle: GrantHandle) {
        let Some(&Grant { ability, owner, .. }) = self.state.grants.get(handle) else {
            return;
        };
        let (def, Some(thing)) = (&self.defs.abilities[ability], self.state.actor(owner)) else {
            return;
        };
        let (has_tag, holds_input) = (
            def.runs_while.is_some_and(|tag| thing.tags.has(tag)),
            thing.controls.held != 0,
        );
        if def.activates_on_grant || has_tag {
            self.enqueue(Work::Activate {
                grant: handle,
                event: Payload::default(),
            });
        }
        if holds_input {
            self.recheck(Watcher::Input(owner));
        }
    }

    /// Returns whether there was anything to take away.
    pub fn revoke(&mut self, handle: GrantHandle, lets_finish: bool) -> bool {
        let Some(grant) = self
            .state
            .grants
            .get_mut(handle)
            .filter(|it| it.status != GrantStatus::Removed)
        else {
            return false;
        };
        let (owner, ability) = (grant.owner, grant.ability);
        if std::mem::replace(&mut grant.status, GrantStatus::Finishing) == GrantStatus::Active {
            self.stop_listening(owner, |who| matches!(who, Listening::Activation(of) | Listening::GrantTrigger(of, _) if of == handle));
            self.emit(Some(owner), EventKind::AbilityRevoked { ability });
            self.note_abilities_changed(owner);
        }
        if lets_finish {
            self.drop_if_finished(handle)
        } else {
            self.drop_grant(handle)
        }
        true
    }

    pub fn drop_if_finished(&mut self, handle: GrantHandle) {
        let Some(grant) = self
            .state
            .grants
            .get(handle)
            .filter(|it| it.status == GrantStatus::Finishing)
        else {
            return;
        };
        let is_its = |(run, _)| {
            self.state
                .runs
                .get(run)
                .is_some_and(|run| run.host == Host::Grant(handle))
        };
        if !self
            .state
            .things
            .get(grant.owner)
            .is_some_and(|thing| self.look().activations(thing).any(is_its))
        {
            self.drop_grant(handle);
        }
    }

    fn drop_grant(&mut self, handle: GrantHandle) {
        let Some(grant) = self.state.grants.get_mut(handle) else {
            return;
        };
        grant.status = GrantStatus::Removed;
        let owner = grant.owner;
        if let Some(thing) = self.state.things.get_mut(owner) {
            thing.grants.retain(|other| *other != handle);
        }
        self.urge(Urgent::EndRunsOf(
            Host::Grant(handle),
            owner,
            EndReason::Revoked,
        ));
        self.scratch.remains.push(Host::Grant(handle));
    }

    /// Gives an effect's abilities if it is active, and else takes them.
    pub fn sync_grants(&mut self, handle: EffectHandle) {
        let Some(effect) = self.state.effects.get(handle) else {
            return;
        };
        let (owner, is_active) = (effect.target, effect.status == Status::Active);
        for (index, def) in (0..).zip(&self.defs.effects[effect.def].abilities) {
            let given_by = Some((handle, index));
            let is_given = |(_, grant): &(GrantHandle, &Grant)| match def.on_remove {
                Revocation::Keep => grant.ability == def.ability && grant.given_by.is_none(),
                _ => grant.given_by == given_by,
            };
            let given = self
                .look()
                .grants(owner)
                .find(is_given)
                .map(|(grant, _)| grant);
            match (given, def.on_remove) {
                (None, _) if is_active => {
                    let grant = self
                        .grant_def(owner, def, handle.into())
                        .and_then(|it| self.state.grants.get_mut(it));
                    if let Some(grant) = grant.filter(|_| def.on_remove != Revocation::Keep) {
                        grant.given_by = given_by;
                    }
                }
                (Some(grant), Revocation::Cancel | Revocation::Finish) if !is_active => {
                    self.revoke(grant, def.on_remove == Revocation::Finish);
                }
                _ => {}
            }
        }
    }

    pub fn note_abilities_changed(&mut self, thing: ThingId) {
        self.mark_stale(thing, Stale::ABILITIES);
        self.touch(thing, Change::ABILITIES);
    }
}
