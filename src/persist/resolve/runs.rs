//! Resolves running steps.

use super::positions::Position;
use super::{Resolver, slab};
use crate::base::events::EventKind;
use crate::base::handles::{Handle, ObjectId, RunHandle};
use crate::base::time::Time;
use crate::persist::outline::Owner;
use crate::persist::v2;
use crate::state::{Activation, Host, Mover, Outcome, Payload, Run};

impl Resolver<'_> {
    pub(super) fn add_runs(&mut self) {
        let stored = self.records(|object| &object.runs, |run| run.id);
        let runs = stored.into_iter().map(|(on, run)| {
            self.within.set(Some(&on.template));
            (
                RunHandle::from_bits(run.id),
                self.run(on, run).map(Box::new),
            )
        });
        self.state.runs = slab(runs.collect(), &self.fight.allocation.runs);
    }

    /// The definition of a host that has been kept.
    fn owner_of(&self, host: Host) -> Option<Owner> {
        Some(match host {
            Host::Grant(grant) => Owner::Ability(self.state.grants.get(grant)?.ability),
            Host::Effect(effect) => Owner::Effect(self.state.effects.get(effect)?.def),
            Host::Object(object) => Owner::Template(self.state.objects.get(object)?.template),
        })
    }

    fn run(&mut self, on: &v2::Object, stored: &v2::Run) -> Option<Run> {
        let v2::Run {
            id,
            host,
            role,
            source,
            origin,
            level,
            started,
            activation,
            variables,
            targets,
            event,
            result,
            last_visit,
            wakes,
            // These make its position.
            shape: _,
            steps: _,
            held: _,
            montage: _,
        } = stored;
        let defs = self.defs;
        let handle = RunHandle::from_bits(*id);
        let me = ObjectId::from_bits(on.id);
        let host = match *host {
            v2::Host::Object => Host::Object(me),
            v2::Host::Grant(grant) => Host::Grant(Handle::from_bits(grant)),
            v2::Host::Effect(effect) => Host::Effect(Handle::from_bits(effect)),
        };
        // What goes with its host is listed with it.
        let Some(owner) = self.owner_of(host) else {
            self.release_run(me, stored);
            return None;
        };
        let activation = activation
            .as_ref()
            .and_then(|activation| self.activation(activation, owner));
        let input = activation.and_then(|activation| activation.input);
        let (position, variables) = match self.find_position(owner, stored, input) {
            Ok(position) => {
                let variables = self.match_variables(
                    owner.label(defs),
                    variables,
                    &defs.program(position.program).variables,
                );
                (
                    position,
                    self.keep_variables(variables, handle, on, Some(owner.label(defs))),
                )
            }
            Err(change) => {
                self.report(on, format!("{} {role}", owner.label(defs)), change);
                self.release_run(me, stored);
                // An activation stays, empty, so that the rules can end it as they end any other.
                let program = defs.abilities[activation?.ability].steps;
                self.migration.activations.push(handle);
                // Its `on_end` may read these.
                let matched = self.match_variables(
                    owner.label(defs),
                    variables,
                    &defs.program(program).variables,
                );
                let variables = matched
                    .values
                    .into_iter()
                    .map(Option::unwrap_or_default)
                    .collect();
                (
                    Position {
                        program,
                        ..Position::default()
                    },
                    variables,
                )
            }
        };
        self.state.objects[me].runs.push(handle);
        Some(Run {
            program: position.program,
            host,
            me,
            source: self.optional_id(*source),
            origin: self.origin(origin),
            level: self.number(*level, "a run's level"),
            started: Time::from_flicks(*started),
            activation,
            variables,
            targets: self.value(targets),
            event: self.event(event),
            result: outcome(*result),
            open_steps: position.open_steps,
            held: position.held,
            montage: position.montage,
            tokens: *last_visit,
            wakes: *wakes,
        })
    }

    /// Has the migration give back all that a run held or waited for. Its tags are simply not derived.
    fn release_run(&mut self, me: ObjectId, stored: &v2::Run) {
        let montage = stored
            .montage
            .as_ref()
            .and_then(|playing| self.defs.montages.find(&playing.name));
        if let Some(montage) = montage.filter(|_| self.state.objects.get(me).is_some()) {
            self.migration.events.push((
                me,
                EventKind::MontageEnded {
                    montage,
                    interrupted: true,
                },
            ));
        }
        for v2::Holding(_, _, what) in stored.held.iter().rev() {
            let held = self
                .held(what)
                .filter(|_| !matches!(what, v2::Held::Tag(_)));
            self.migration.released.extend(held.map(|held| (me, held)));
        }
        for (_, token, progress) in &stored.steps {
            if let v2::Progress::Moving(actor) = *progress {
                let mover = Mover::Step(Handle::from_bits(stored.id), *token);
                self.migration.moves.push((self.id(actor), mover));
            }
        }
    }

    fn activation(&self, stored: &v2::Activation, owner: Owner) -> Option<Activation> {
        let v2::Activation {
            ref input,
            is_committed,
            released,
            is_for_tree,
            is_echo,
        } = *stored;
        let Owner::Ability(ability) = owner else {
            debug_assert!(false, "validation lets only a grant's run be an activation");
            return None;
        };
        Some(Activation {
            ability,
            input: input.as_ref().and_then(|name| self.defs.inputs.find(name)),
            is_committed,
            released: released.map(Time::from_flicks),
            is_for_tree,
            is_echo,
        })
    }

    /// Its numbers are not checked, since sums of hits may overflow in a real fight.
    fn event(&self, event: &v2::Event) -> Payload {
        let v2::Event {
            ref tag,
            instigator,
            target,
            causer,
            magnitude,
            change,
            ref ability,
            ref from_ability,
            is_echo,
            ref targets,
            ref tags,
            ref instigator_tags,
            ref target_tags,
            outcome: result,
        } = *event;
        Payload {
            tag: tag.as_ref().and_then(|name| self.defs.tags.find(name)),
            instigator: self.optional_id(instigator),
            target: self.optional_id(target),
            causer: self.optional_id(causer),
            magnitude,
            change,
            ability: ability
                .as_ref()
                .and_then(|name| self.defs.abilities.find(name)),
            from_ability: from_ability
                .as_ref()
                .and_then(|name| self.defs.abilities.find(name)),
            is_echo,
            targets: self.value(targets),
            tags: self.tags(tags),
            instigator_tags: self.tags(instigator_tags),
            target_tags: self.tags(target_tags),
            outcome: outcome(result),
        }
    }
}

fn outcome(outcome: v2::Outcome) -> Outcome {
    let v2::Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
    } = outcome;
    Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
    }
}
