//! The steps that take no time.

use smallvec::SmallVec;

use crate::content::{Action, Cooldowns, Selector, Slot, Step, Task, Topic};
use crate::events::{DebugColor, DespawnReason, EventKind};
use crate::expr::{Expr, Value};
use crate::handles::{RunHandle, ThingId};
use crate::ids::AbilityId;
use crate::limits;
use crate::sim::{Eval, Sim, StepHook, Urgent, Work};
use crate::state::{Listener, Listening, Payload, Run};
use crate::time::Time;

/// How long a trace's shape stays up for debugging.
const TRACE_SHOWN: Time = Time::from_millis(5000);

impl Sim<'_> {
    pub(super) fn act(&mut self, run: RunHandle, action: &Action) -> Option<()> {
        let &Run { me, source, .. } = self.state.runs.get(run)?;
        match action {
            Action::Hit { hit, to, from } => self.hit_each(run, hit, to, from.as_ref()),
            Action::Radial(def) => self.blast(run, def),
            Action::Apply(def) => self.for_each(run, &def.to, |sim, target| {
                _ = sim.apply_step(run, def, target)
            }),
            Action::Remove {
                which,
                from,
                stacks,
            } => self.for_each(run, from, |sim, thing| {
                let stacks = stacks.as_ref().map_or(u32::MAX, |stacks| {
                    sim.at(run).with_target(thing).count(stacks)
                });
                sim.remove_step(run, (thing, from), which, stacks);
            }),
            Action::AdjustDuration { which, seconds, on } => {
                self.for_each(run, on, |sim, thing| {
                    _ = sim.adjust_duration_step(run, (thing, on), which, seconds)
                })
            }
            Action::CopyEffects {
                which,
                from,
                to,
                removes,
            } => {
                let to = self.at(run).value(to);
                self.for_each(run, from, |sim, thing| {
                    _ = sim.copy_step(run, (thing, from), which, &to, *removes)
                });
            }
            Action::Set(slot, value) => self.store(run.into(), *slot, self.at(run).value(value)),
            Action::Remember(slot, who) => self.remember(run, *slot, who),
            Action::SetBase {
                attribute,
                value,
                on,
            } => self.for_each(run, on, |sim, thing| {
                if let Some(base) = sim.at(run).acting_on(thing, on).number(value) {
                    sim.set_base(thing, *attribute, base, source);
                }
            }),
            Action::SetKey { key, value, on } => {
                let value = self.at(run).checked(self.at(run).value(value))?;
                self.for_each(run, on, |sim, thing| {
                    sim.set_key(thing, *key, value.clone())
                });
            }
            Action::AdjustCooldown {
                cooldowns,
                seconds,
                on,
            } => {
                let seconds = seconds
                    .as_ref()
                    .map_or(Some(f64::MIN), |seconds| self.at(run).number(seconds))?;
                self.for_each(run, on, |sim, thing| {
                    sim.shift_cooldowns(thing, cooldowns, seconds)
                });
            }
            Action::Send {
                tag,
                to,
                magnitude,
                targets,
            } => {
                let event = Payload {
                    magnitude: self.at(run).number_or(magnitude, 0.0),
                    ..self.passing_on(run, targets)
                };
                self.for_each(run, to, |sim, thing| sim.send(thing, *tag, event.clone()));
            }
            Action::Activate {
                ability,
                on,
                targets,
            } => self.activate_step(run, *ability, on, self.passing_on(run, targets)),
            Action::Echo { on, targets } => {
                let ability = self.state.runs.get(run)?.event.ability?;
                let event = Payload {
                    is_echo: true,
                    ..self.passing_on(run, targets)
                };
                self.activate_step(run, ability, on, event);
            }
            Action::Cancel { tags, on } => {
                self.for_each(run, on, |sim, thing| _ = sim.cancel_tagged(thing, tags))
            }
            Action::Spawn(def) => self
                .places(run, &def.at)
                .targets()
                .for_each(|at| _ = self.spawn_step(run, def, at)),
            Action::Despawn(who) => self.for_each(run, who, |sim, thing| {
                sim.urge(Urgent::Despawn(thing, DespawnReason::Dismissed))
            }),
            Action::Cue {
                tag,
                at,
                magnitude,
                lasts,
            } => {
                let magnitude = self.at(run).number_or(magnitude, 0.0);
                self.places(run, at)
                    .targets()
                    .for_each(|at| self.cue_step(me, *tag, at, magnitude, *lasts));
            }
            Action::Teleport { who, to } => {
                let to = self.at(run).point(to)?;
                self.for_each(run, who, |sim, thing| _ = sim.teleport(thing, to));
            }
            Action::Face { who, toward } => {
                let toward = self.at(run).point(toward)?;
                self.for_each(run, who, |sim, thing| {
                    sim.rewind_flight(thing);
                    _ = sim
                        .look()
                        .position(thing)
                        .map(|at| sim.face(thing, toward - at))
                });
            }
            Action::Redirect {
                who,
                toward,
                owner,
                hits_again,
            } => self.for_each(run, who, |sim, thing| {
                let eval = sim.at(run).acting_on(thing, who);
                let goal = toward.as_ref().and_then(|toward| eval.goal(toward));
                let owner = owner.as_ref().and_then(|owner| eval.value(owner).thing());
                sim.redirect(thing, goal, owner, *hits_again);
            }),
            Action::Noise { at, loudness } => self.make_noise(
                source,
                self.at(run).point(at)?,
                self.at(run).length(loudness),
            ),
            Action::Target(selector) => self.choose_targets(run, selector, false)?,
            Action::Query(query) => {
                self.state.runs.get_mut(run)?.targets = self.query_targets(*query, run.into())
            }
            Action::Confirm => self.confirm_own_aim(run, me)?,
            Action::Section {
                montage,
                section,
                at_once,
            } => self.go_to_section(run, *montage, *section, *at_once)?,
            Action::Custom(call) => {
                let arguments = self.at(run).values(&call.arguments);
                self.defs.registry.code::<StepHook>(call.index)?(
                    self,
                    run.into(),
                    call.index,
                    &arguments,
                );
            }
        }
        Some(())
    }

    pub(super) fn places(&self, run: RunHandle, list: &Expr) -> Value {
        let eval = self.at(run);
        eval.checked(eval.value(list)).unwrap_or_default()
    }

    /// Finishes each one's change before the next, and stops if that ends the run.
    fn for_each(&mut self, run: RunHandle, who: &Expr, mut act: impl FnMut(&mut Self, ThingId)) {
        let (me, who) = (self.at(run).me, self.at(run).value(who));
        // Its own actor goes last, since what is done to that one may end the run.
        let others = who.things().filter(|&thing| Some(thing) != me);
        for thing in others.chain(who.things().filter(|&thing| Some(thing) == me)) {
            if self.state.runs.get(run).is_some() && self.spend(1) {
                act(self, thing);
                self.flush();
            }
        }
    }

    fn passing_on(&self, run: RunHandle, targets: &Expr) -> Payload {
        let (eval, targets) = (self.at(run), self.places(run, targets));
        let instigator = eval
            .me
            .filter(|&me| self.state.is_actor(me))
            .or(eval.source);
        Payload {
            instigator,
            target: targets.thing(),
            causer: eval.me,
            targets,
            ..Payload::default()
        }
    }

    fn activate_step(&mut self, run: RunHandle, ability: AbilityId, on: &Expr, event: Payload) {
        self.for_each(run, on, |sim, thing| {
            match sim.look().grant_of(thing, ability) {
                Some(grant) => sim.enqueue(Work::Activate {
                    grant,
                    event: event.clone(),
                }),
                None => _ = sim.activate_ability(thing, ability, Payload::default(), false),
            }
        });
    }

    fn shift_cooldowns(&mut self, thing: ThingId, which: &Cooldowns, seconds: f64) {
        let tags = match which {
            Cooldowns::Named(cooldown) => return self.shift_cooldown(thing, *cooldown, seconds),
            Cooldowns::Tagged(tags) => tags,
        };
        let defs = self.defs;
        let granted = self
            .look()
            .grants(thing)
            .map(|(_, grant)| &defs.abilities[grant.ability]);
        let tagged = granted.filter(|def| defs.tag_tree.first_match(&def.tags, tags).is_some());
        let mut cooldowns: SmallVec<[_; 16]> = tagged
            .flat_map(|def| &def.cooldowns)
            .map(|cooldown| cooldown.id)
            .collect();
        cooldowns.sort_unstable();
        cooldowns.dedup();
        cooldowns
            .into_iter()
            .for_each(|cooldown| self.shift_cooldown(thing, cooldown, seconds));
    }

    fn remember(&mut self, run: RunHandle, slot: Slot, who: &Expr) {
        let eval = self.at(run);
        let known = match slot {
            Slot::Local(slot) => eval.locals.get(usize::from(slot)),
            Slot::Owned(slot) => eval.owned.get(usize::from(slot)),
        };
        let (known, new) = (known.cloned().unwrap_or_default(), self.places(run, who));
        // Whoever has been despawned is forgotten, so that a list kept for ever stays small.
        let kept = known.targets().filter(|it| {
            it.actor()
                .is_none_or(|actor| self.state.present(actor).is_some())
        });
        let added = new
            .targets()
            .filter(|it| it.actor().is_none_or(|actor| !known.contains(actor)));
        let list = self
            .scratch
            .found
            .share(kept.chain(added).take(limits::REMEMBERED + 1));
        self.spend(list.len() * new.len() / 64);
        if list.len() > limits::REMEMBERED {
            return self.limit_reached(self.at(run).me, "a remembered list");
        }
        self.store(run.into(), slot, Value::List(list));
    }

    /// Makes what a target actor finds the run's `targets`. `None` if it `must_be_valid` and is not.
    pub(super) fn choose_targets(
        &mut self,
        run: RunHandle,
        selector: &Selector,
        must_be_valid: bool,
    ) -> Option<()> {
        let mut found = self.cells.ranked.take();
        let placement = self.at(run).select(selector, &mut found);
        let targets = Value::List(self.scratch.found.share(found.iter().map(|found| found.1)));
        self.cells.ranked.give(found);
        (placement.is_valid || !must_be_valid).then_some(())?;

        placement
            .figure
            .into_iter()
            .for_each(|figure| self.draw(figure, verdict(targets.len() > 0), TRACE_SHOWN));
        let (shown, run) = (self.target_data(&targets), self.state.runs.get_mut(run)?);
        run.targets = targets;
        let (me, ability) = (run.me, run.origin.ability);
        self.emit(
            Some(me),
            EventKind::Targeted {
                ability,
                targets: shown,
            },
        );
        Some(())
    }

    fn confirm_own_aim(&mut self, run: RunHandle, thing: ThingId) -> Option<()> {
        let program = self.program_of(run)?;
        let mut active = self.state.runs.get(run)?.active.iter();
        let aim = active
            .find(|active| matches!(program.node(active.node).step, Step::Task(Task::Aim(_))))?;
        let listener = Listener {
            who: Listening::Step(run, aim.token),
            topic: Topic::Confirm,
        };
        self.enqueue(Work::Signal {
            thing,
            listener,
            event: Payload::default(),
        });
        Some(())
    }
}

impl Eval<'_> {
    /// `target` is whoever a step acts on, unless that is plainly `self`: then it stays the run's.
    pub(super) fn acting_on(self, thing: ThingId, who: &Expr) -> Self {
        if *who == Expr::ME {
            self
        } else {
            self.with_target(thing)
        }
    }
}

pub(super) fn verdict(has_found: bool) -> DebugColor {
    if has_found {
        DebugColor::Green
    } else {
        DebugColor::Red
    }
}
