//! Takes an ability through the gate, commits it, and ends it.

use super::{Go, ROOT};
use crate::attributes::Batch;
use crate::content::{AbilityDef, Instancing, Topic};
use crate::events::{EndReason, EventKind, Refusal};
use crate::handles::{GrantHandle, RunHandle, ThingId};
use crate::ids::{AbilityId, TagId};
use crate::sim::{AiWork, Sim, Work};
use crate::state::{Activation, Grant, Held, Host, Payload, Run};

impl Sim<'_> {
    /// Runs the ability's steps up to their first wait, by when it may have ended.
    pub fn activate_ability(
        &mut self,
        thing: ThingId,
        ability: AbilityId,
        event: Payload,
        is_for_tree: bool,
    ) -> Result<RunHandle, Refusal> {
        match self.look().grant_of(thing, ability) {
            Some(grant) => self.activate_grant(grant, event, is_for_tree),
            None => Err(self.refuse(thing, ability, Refusal::NotGranted)),
        }
    }

    pub fn activate_grant(
        &mut self,
        grant: GrantHandle,
        event: Payload,
        is_for_tree: bool,
    ) -> Result<RunHandle, Refusal> {
        let &Grant {
            ability,
            owner,
            input,
            ..
        } = self.state.grants.get(grant).ok_or(Refusal::NotGranted)?;
        let def = &self.defs.abilities[ability];
        let payment = match self.look().check_grant(grant, &event) {
            Ok(_) if self.scratch.extension_depth >= crate::limits::EXTENSION_DEPTH => {
                Err(Refusal::Limit)
            }
            checked => checked,
        };
        let payment = payment.map_err(|reason| self.refuse(owner, ability, reason))?;
        self.cancel_tagged(owner, &def.cancels);
        if def.instancing == Instancing::Restart {
            self.end_runs(owner, EndReason::Cancelled, |run| {
                run.activation.is_some_and(|it| it.ability == ability)
            });
        }
        let activation = Activation {
            ability,
            input,
            is_committed: false,
            released: None,
            is_for_tree,
            is_echo: event.is_echo,
        };
        let run = self.new_run(
            def.steps,
            Host::Grant(grant),
            event.chosen_targets(),
            event,
            Some(activation),
        );
        let run = run.ok_or(Refusal::NotGranted)?;
        let key = self.emit(Some(owner), EventKind::AbilityActivated { ability, run });
        if let Some(run) = self.state.runs.get_mut(run) {
            run.origin.cause = Some(key);
        }
        self.proceed(run, |sim| {
            sim.note_abilities_changed(owner);
            for &tag in &def.holds {
                sim.add_tag(owner, tag);
                sim.keep(run, owner, ROOT, None, Held::Tag(tag));
            }
            if !activation.is_echo {
                if def.commits_at_once {
                    sim.pay(run, def, payment);
                }
                sim.signal(owner, Topic::Activated(Some(ability)), |sim| {
                    sim.about_ability(run, owner, activation, 0.0)
                });
            }
            sim.drain();
            Go::Enter(ROOT)
        });
        Ok(run)
    }

    fn refuse(&mut self, thing: ThingId, ability: AbilityId, reason: Refusal) -> Refusal {
        self.emit(Some(thing), EventKind::AbilityRefused { ability, reason });
        reason
    }

    fn about_ability(
        &mut self,
        run: RunHandle,
        owner: ThingId,
        activation: Activation,
        magnitude: f64,
    ) -> Payload {
        let def = &self.defs.abilities[activation.ability];
        let tags = self.scratch.tags.share(def.tags.iter().copied());
        let targets = self.state.runs.get(run).map(|run| run.targets.clone());
        let targets = targets.unwrap_or_default();
        Payload {
            instigator: Some(owner),
            target: targets.thing(),
            magnitude,
            // An echo has no echo.
            ability: (!activation.is_echo).then_some(activation.ability),
            targets,
            tags,
            ..Payload::default()
        }
    }

    /// Checks the cooldown and the costs again, and pays all or nothing. Returns whether it paid.
    pub(super) fn commit_ability(&mut self, run: RunHandle) -> bool {
        let Some(&Run {
            me,
            host,
            activation: Some(Activation {
                ability, is_echo, ..
            }),
            ..
        }) = self.state.runs.get(run)
        else {
            return false;
        };
        let def = &self.defs.abilities[ability];
        if is_echo {
            return true;
        }
        match self.at(host).check_commit(def) {
            Ok(payment) => self.pay(run, def, payment),
            Err(reason) => {
                self.refuse(me, ability, reason);
                return false;
            }
        }
        true
    }

    fn pay(&mut self, run: RunHandle, def: &AbilityDef, payment: Batch) {
        let Some(Run {
            me,
            activation: Some(activation),
            ..
        }) = self.state.runs.get_mut(run)
        else {
            return;
        };
        activation.is_committed = true;
        let (me, ability) = (*me, activation.ability);
        self.emit(Some(me), EventKind::AbilityCommitted { ability, run });
        self.start_cooldowns(run, def, false);
        self.commit(me, payment, Some(me));
    }

    pub(super) fn end_activation(
        &mut self,
        run: RunHandle,
        me: ThingId,
        grant: GrantHandle,
        activation: Activation,
        reason: EndReason,
    ) {
        let (ability, def) = (activation.ability, &self.defs.abilities[activation.ability]);
        if activation.is_committed {
            self.start_cooldowns(run, def, true);
        }
        let key = self.emit(
            Some(me),
            EventKind::AbilityEnded {
                ability,
                run,
                reason,
            },
        );
        self.because(Some(key), |sim| {
            let completed = f64::from(reason == EndReason::Completed);
            if let Some(program) = def.on_end {
                let event = sim.about_ability(run, me, activation, completed);
                let targets = event.targets.clone();
                sim.enqueue(Work::Hook {
                    program,
                    host: Host::Grant(grant),
                    targets,
                    event,
                });
            }
            if !activation.is_echo {
                sim.signal(me, Topic::Ended(Some(ability)), |sim| {
                    sim.about_ability(run, me, activation, completed)
                });
            }
            if activation.is_for_tree {
                sim.enqueue(Work::Ai(AiWork::RunEnded {
                    thing: me,
                    run,
                    reason,
                }));
            }
            sim.note_abilities_changed(me);
            sim.drop_if_finished(grant);
        });
    }

    /// Cancels the running abilities that have one of `tags`, or a tag beneath one. Returns how many.
    pub fn cancel_tagged(&mut self, thing: ThingId, tags: &[TagId]) -> usize {
        let defs = self.defs;
        let is_tagged = |it: Activation| {
            defs.tag_tree
                .first_match(&defs.abilities[it.ability].tags, tags)
                .is_some()
        };
        if tags.is_empty() {
            0
        } else {
            self.end_runs(thing, EndReason::Cancelled, |run| {
                run.activation.is_some_and(is_tagged)
            })
        }
    }
}
