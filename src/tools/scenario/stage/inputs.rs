//! The call on the fight that each input stands for.

use super::{InputRefusal, Stage, require_found};
use crate::api::{EffectSpec, Grant, Hit};
use crate::base::events::{GameplayEvent, HitKind};
use crate::tools::scenario::{Facing, Input, Place};

impl Stage {
    /// What a player's controls or the game's steering can do.
    pub(super) fn control(&mut self, input: &Input) -> Result<(), InputRefusal> {
        match *input {
            Input::Press(who, input) => self.sim.combat.press(self.actor(who)?, input),
            Input::Release(who, input) => self.sim.combat.release(self.actor(who)?, input),
            Input::Tap(who, input) => {
                self.sim.combat.press(self.actor(who)?, input);
                self.sim.combat.release(self.actor(who)?, input);
            }
            Input::Aim(who, at) => self.sim.combat.aim(self.actor(who)?, self.aim(at)?),
            Input::Confirm(who) => self.sim.combat.confirm_aim(self.actor(who)?),
            Input::Cancel(who) => self.sim.combat.cancel_aim(self.actor(who)?),
            Input::AimAlong(who, direction) => {
                let aim = crate::api::Aim::Direction(direction);
                self.sim.combat.aim(self.actor(who)?, aim)
            }
            Input::Steer(who, direction) => self.sim.combat.steer(self.actor(who)?, direction),
            Input::MoveTo { who, to: None, .. } => {
                let actor = self.actor(who)?;
                self.sim.edit().stop_moving(actor)?;
            }
            Input::MoveTo { who, to, within } => {
                let actor = self.actor(who)?;
                let goal = self.aim(to)?;
                self.sim.edit().move_to(actor, goal, within)?;
            }
            Input::Teleport(who, to) => {
                let actor = self.actor(who)?;
                let to = match to {
                    Place::Point(point) => Some(point),
                    Place::Member(other) => self.position(other),
                };
                self.sim
                    .edit()
                    .teleport(actor, to.ok_or(InputRefusal::Absent)?)?;
            }
            Input::Face(who, facing) => {
                let actor = self.actor(who)?;
                let direction = match facing {
                    Facing::Direction(direction) => Some(direction),
                    Facing::Toward(other) => self
                        .position(other)
                        .zip(self.position(who))
                        .map(|(to, from)| to - from),
                };
                self.sim
                    .edit()
                    .face(actor, direction.ok_or(InputRefusal::Absent)?)?;
            }
            _ => unreachable!("`dispatch` sends no other input here"),
        }
        Ok(())
    }

    /// Starting, stopping, granting and revoking.
    pub(super) fn change_abilities(&mut self, input: &Input) -> Result<(), InputRefusal> {
        match *input {
            Input::Activate {
                who,
                ability,
                target,
            } => {
                let actor = self.actor(who)?;
                let target = self.optional_actor(target);
                match target {
                    Some(target) => self.sim.edit().activate_on(actor, ability, target)?,
                    None => self.sim.edit().activate(actor, ability)?,
                };
            }
            Input::CancelAbility(who, ability) => {
                let actor = self.actor(who)?;
                let view = self.sim.view();
                let runs = view.activations(actor).filter(|run| run.ability == ability);
                let runs: Vec<_> = runs.map(|run| run.handle).collect();
                drop(view);
                for &run in &runs {
                    // Cancelling one may already have ended the next.
                    self.sim.edit().cancel(run);
                }
                require_found(!runs.is_empty())?;
            }
            Input::CancelTagged(who, tag) => {
                let actor = self.actor(who)?;
                require_found(self.sim.edit().cancel_tagged(actor, tag)? > 0)?;
            }
            Input::Grant {
                who,
                ability,
                level,
                input,
            } => {
                let grant = level.into_iter().fold(Grant::new(ability), Grant::level);
                let actor = self.actor(who)?;
                let grant = input.into_iter().fold(grant, Grant::input);
                self.sim.edit().grant(actor, grant)?;
            }
            Input::Revoke(who, ability) => {
                let actor = self.actor(who)?;
                let oldest = self
                    .sim
                    .view()
                    .grants(actor)
                    .find(|grant| grant.ability == ability);
                require_found(oldest.is_some_and(|grant| self.sim.edit().revoke(grant.handle)))?;
            }
            _ => unreachable!("`dispatch` sends no other input here"),
        }
        Ok(())
    }

    /// Effects and hits.
    pub(super) fn change_effects(&mut self, input: &Input) -> Result<(), InputRefusal> {
        match *input {
            Input::Apply {
                who,
                effect,
                source,
                level,
                stacks,
                duration,
                ref values,
                ref tags,
            } => {
                let mut spec = match self.optional_actor(source) {
                    Some(source) => self.sim.view().spec(effect, source),
                    None => EffectSpec::new(effect),
                };
                spec = level
                    .into_iter()
                    .fold(spec.stacks(stacks), EffectSpec::level);
                spec = duration.into_iter().fold(spec, EffectSpec::duration);
                spec = tags.iter().copied().fold(spec, EffectSpec::tag);
                for (name, given) in values {
                    spec = spec.set(name, self.value(*given));
                }
                let actor = self.actor(who)?;
                self.sim.edit().apply_spec(actor, &spec)?;
            }
            Input::Remove {
                who,
                effect,
                stacks,
            } => {
                let actor = self.actor(who)?;
                let view = self.sim.view();
                let copies = view
                    .effects(actor)
                    .filter(|applied| applied.effect == effect);
                let copies: Vec<_> = copies.map(|applied| applied.handle).collect();
                drop(view);
                for &copy in &copies {
                    match stacks {
                        Some(stacks) => self.sim.edit().remove_stacks(copy, stacks),
                        None => self.sim.edit().remove_effect(copy),
                    };
                }
                require_found(!copies.is_empty())?;
            }
            Input::Hit {
                who,
                kind,
                amount,
                attacker,
                ref tags,
                ref effects,
                attribute,
            } => {
                let mut hit = match kind {
                    HitKind::Damage => Hit::damage(amount),
                    HitKind::Heal => Hit::heal(amount),
                };
                hit = self
                    .optional_actor(attacker)
                    .into_iter()
                    .fold(hit, Hit::attacker);
                hit = attribute.into_iter().fold(hit, Hit::attribute);
                hit = tags.iter().copied().fold(hit, Hit::tag);
                hit = effects.iter().copied().fold(hit, Hit::effect);
                let victim = self.actor(who)?;
                self.sim.edit().hit(victim, &hit)?;
            }
            _ => unreachable!("`dispatch` sends no other input here"),
        }
        Ok(())
    }

    /// An actor's own values, and events sent to it.
    pub(super) fn change_actor(&mut self, input: &Input) -> Result<(), InputRefusal> {
        match *input {
            Input::Send {
                who,
                event,
                magnitude,
                instigator,
                target,
            } => {
                let mut event = GameplayEvent::new(event).magnitude(magnitude);
                event.instigator = self.optional_actor(instigator);
                event.target = self.optional_actor(target);
                let actor = self.actor(who)?;
                self.sim.edit().send(actor, event)?;
            }
            Input::AddTag(who, tag) => {
                let actor = self.actor(who)?;
                self.sim.edit().add_tag(actor, tag)?;
            }
            Input::RemoveTag(who, tag) => {
                let actor = self.actor(who)?;
                require_found(self.sim.edit().remove_tag(actor, tag)?)?;
            }
            Input::SetBase(who, attribute, base) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_base(actor, attribute, base)?;
            }
            Input::SetKey(who, key, given) => {
                let actor = self.actor(who)?;
                let value = self.value(given);
                self.sim.edit().set_key(actor, key, value)?;
            }
            Input::SetLevel(who, level) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_level(actor, level)?;
            }
            Input::SetTeam(who, team) => {
                let actor = self.actor(who)?;
                self.sim.edit().set_team(actor, team)?;
            }
            _ => unreachable!("`dispatch` sends no other input here"),
        }
        Ok(())
    }
}
