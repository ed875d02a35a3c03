//! The second half of carrying state over: the rules release what was cut out, and work everything
//! out again under the new numbers.

use smallvec::SmallVec;

use super::carry::{Aftermath, handles};
use super::fit::step_at;
use super::manifest::Kit;
use super::renames::Renames;
use super::saved::Note;
use crate::attributes::Batch;
use crate::content::{Revocation, Step, Task};
use crate::effects::Application;
use crate::events::{DespawnReason, EndReason};
use crate::expr::Value;
use crate::handles::{CueHandle, EffectHandle, GrantHandle, ThingId};
use crate::ids::{AttributeId, EffectId, Id, TagId};
use crate::sim::{Place, Sim, Urgent, Work};
use crate::state::{Host, Life, Status, Watcher};
use crate::tags::Tags;
use crate::time::Time;

impl Sim<'_> {
    /// It leaves work in the queues. Every thing must have its entity, and its derived fields.
    pub(super) fn refit(
        &mut self,
        names: &Renames<'_>,
        after: Aftermath,
        notes: &[Note],
        refit_minds: impl FnOnce(&mut Self),
    ) {
        let watchers = self.forget_watchers();
        let mut is_new = vec![true; self.defs.attributes.len()];
        names
            .attributes
            .pairs()
            .filter_map(|pair| pair.1)
            .for_each(|kept| is_new[kept.index()] = false);
        let bases: Vec<_> = notes
            .iter()
            .map(|note| self.restart_attributes(note, &is_new))
            .collect();
        for (place, given) in &after.variables {
            self.start_new_variables(*place, given);
        }
        for (id, event) in after.events {
            self.emit(Some(id), event);
        }
        for note in notes {
            self.announce_tags(note);
        }
        // Before any rule can reach a tree by its old id.
        refit_minds(self);
        for (id, mover) in after.moves {
            self.stop_move(id, mover);
            self.enqueue(Work::ResumeWalk(id));
        }
        after
            .activations
            .into_iter()
            .for_each(|run| _ = self.end_run(run, EndReason::Reloaded));
        after
            .released
            .into_iter()
            .for_each(|(id, held)| self.let_go(id, held));
        after
            .revoked
            .into_iter()
            .for_each(|grant| _ = self.revoke(grant, false));
        for (note, bases) in notes.iter().zip(bases) {
            self.rework_attributes(note.id, bases);
        }
        handles(&self.state.effects)
            .into_iter()
            .for_each(|effect| _ = self.retune_effect(effect));
        for &(id, template) in &after.survivors {
            self.retune_thing(id);
            if let Some(kit) = names.old.kit(template) {
                self.update_kit(id, kit, names, &after.reshaped);
            }
        }
        watchers
            .into_iter()
            .for_each(|watcher| self.recheck(watcher));
    }

    /// Returns whatever must look again: what was watched is noted by old ids, and a constant may now be live.
    fn forget_watchers(&mut self) -> Vec<Watcher> {
        let watching = self
            .state
            .things
            .iter_mut()
            .flat_map(|(_, thing)| thing.watchers.drain(..));
        let mut watchers: Vec<Watcher> = watching.map(|(watcher, _)| watcher).collect();
        watchers.extend(
            self.state
                .effects
                .iter()
                .map(|(effect, _)| Watcher::Effect(effect)),
        );
        for (handle, run) in self.state.runs.iter() {
            let program = self.defs.program(run.program);
            let is_until =
                |node| matches!(step_at(program, node), Some(Step::Task(Task::Until(_))));
            watchers.extend(
                run.active
                    .iter()
                    .filter(|it| is_until(it.node))
                    .map(|it| Watcher::Step(handle, it.token)),
            );
            watchers.extend(run.montage.as_ref().map(|_| Watcher::MontageRate(handle)));
        }
        watchers.sort_unstable();
        watchers.dedup();
        watchers
    }

    /// Starts an actor's new attributes, silently. Returns the bases that are to change out loud.
    fn restart_attributes(
        &mut self,
        note: &Note,
        is_new: &[bool],
    ) -> Vec<(AttributeId, Option<f64>)> {
        let (defs, id) = (self.defs, note.id);
        if !self
            .state
            .things
            .get(id)
            .is_some_and(|thing| thing.is_actor())
        {
            return Vec::new();
        }
        let (old, mut bases) = (self.state.attributes.row(id).to_vec(), Vec::new());
        self.start_attributes(id, |sim, attribute| sim.look().own_start(id, attribute));
        for (attribute, def) in defs.attributes.iter() {
            if is_new[attribute.index()] {
                let starts_full = def.is_pool
                    && def
                        .default
                        .or(self.look().own_start(id, attribute))
                        .is_none();
                bases.extend(starts_full.then_some((attribute, None)));
                continue;
            }
            let start = std::mem::replace(
                self.state.attributes.get_mut(id, attribute),
                old[attribute.index()],
            );
            if !def.is_pool && note.untouched.contains(&attribute) {
                bases.push((attribute, Some(start.base)));
            }
        }
        bases
    }

    /// Replaces all of an actor's modifiers at once, so that no maximum dips on the way. A base of `None` is full.
    pub(super) fn rework_attributes(
        &mut self,
        id: ThingId,
        bases: Vec<(AttributeId, Option<f64>)>,
    ) -> Option<()> {
        let look = self.look();
        let effects = self
            .state
            .actor(id)?
            .effects
            .iter()
            .filter_map(|&it| Some((it, look.state.effects.get(it)?)));
        let active = effects.filter(|(_, effect)| effect.status == Status::Active);
        let modifiers = active
            .flat_map(|(handle, effect)| look.modifiers_of(handle, effect))
            .collect();
        self.state.things.get_mut(id)?.modifiers = modifiers;
        self.state.refresh_glance(id);
        let mut batch = Batch::default();
        self.defs
            .attributes
            .ids()
            .for_each(|attribute| batch.rederive(attribute));
        for &(attribute, base) in &bases {
            base.into_iter()
                .for_each(|base| batch.set_base(attribute, base));
        }
        self.commit(id, batch, None);
        for (pool, _) in bases.into_iter().filter(|(_, base)| base.is_none()) {
            let max = self.state.attributes.get(id, pool).max;
            if max.is_finite() {
                self.set_base(id, pool, max, None);
            }
        }
        Some(())
    }

    fn start_new_variables(&mut self, place: Place, given: &[(u16, Value)]) -> Option<()> {
        let (defs, state) = (self.defs, &*self.state);
        let mut eval = self.at(place);
        let variables = match place {
            Place::Run(run) => &defs.program(state.runs.get(run)?.program).variables,
            Place::Host(Host::Effect(effect)) => {
                &defs.effects[state.effects.get(effect)?.def].variables
            }
            Place::Host(Host::Grant(grant)) => {
                &defs.abilities[state.grants.get(grant)?.ability].memory
            }
            Place::Host(Host::Thing(id)) => {
                eval.source = state.things.get(id)?.owner;
                &defs.templates[state.things.get(id)?.template].variables
            }
        };
        let values =
            self.start_variables(variables, given, || eval, matches!(place, Place::Run(_)));
        let state = &mut *self.state;
        *match place {
            Place::Run(run) => &mut state.runs.get_mut(run)?.variables,
            Place::Host(Host::Effect(effect)) => &mut state.effects.get_mut(effect)?.variables,
            Place::Host(Host::Grant(grant)) => &mut state.grants.get_mut(grant)?.memory,
            Place::Host(Host::Thing(id)) => &mut state.things.get_mut(id)?.variables,
        } = values;
        Some(())
    }

    /// Goes from the tags that a thing had to those that it has, so that the changes are heard.
    fn announce_tags(&mut self, note: &Note) -> Option<()> {
        let thing = self
            .state
            .things
            .get_mut(note.id)
            .filter(|thing| thing.life != Life::Gone)?;
        let (mut had, mut gained) = (Tags::default(), Vec::new());
        note.tags
            .iter()
            .for_each(|&tag| _ = had.add(&self.defs.tag_tree, tag));
        let mut lost = note.tags.clone();
        for (tag, count) in std::mem::replace(&mut thing.tags, had).iter() {
            for _ in 0..count {
                match lost.iter().position(|&it| it == tag) {
                    Some(at) => _ = lost.remove(at),
                    None => gained.push(tag),
                }
            }
        }
        gained
            .into_iter()
            .for_each(|tag| self.add_tag(note.id, tag));
        lost.into_iter()
            .for_each(|tag| self.remove_tag(note.id, tag));
        Some(())
    }

    /// Keeps the cues if they are for `tags`, and else replaces them.
    fn match_cues(
        &mut self,
        on: ThingId,
        cues: SmallVec<[CueHandle; 1]>,
        tags: &[TagId],
    ) -> SmallVec<[CueHandle; 1]> {
        let playing = cues
            .iter()
            .map(|&cue| self.state.cues.get(cue).map(|it| it.tag));
        if playing.eq(tags.iter().copied().map(Some)) {
            return cues;
        }
        cues.into_iter().for_each(|cue| self.remove_cue(cue));
        tags.iter()
            .map(|&tag| self.add_cue(tag, Some(on), None, 0.0))
            .collect()
    }

    pub(super) fn retune_effect(&mut self, handle: EffectHandle) -> Option<()> {
        let effect = self
            .state
            .effects
            .get_mut(handle)
            .filter(|it| it.status.is_on())?;
        let (def, target, is_active) = (
            &self.defs.effects[effect.def],
            effect.target,
            effect.status == Status::Active,
        );
        // A period that was worked out from the moment of applying cannot be worked out again.
        if let Some(seconds) = def
            .period
            .as_ref()
            .and_then(|period| period.seconds.constant())
        {
            effect.period = Time::from_secs(seconds).max(Time::from_millis(1));
        }
        let excess = def
            .stacking
            .as_ref()
            .map_or(0, |it| effect.stacks.saturating_sub(it.limit.max(1)));
        let cues = std::mem::take(&mut effect.cues);
        let cues = self.match_cues(
            target,
            cues,
            if is_active { &def.looping_cues } else { &[] },
        );
        self.state.effects.get_mut(handle)?.cues = cues;
        self.remove_stacks(handle, excess);
        for grant in self.state.things.get(target)?.grants.clone() {
            self.relink_gift(grant, handle);
        }
        self.urge(Urgent::SyncGrants(handle));
        Some(())
    }

    /// Finds an ability that `effect` gave among those that it gives now, or takes it away.
    fn relink_gift(&mut self, handle: GrantHandle, effect: EffectHandle) -> Option<()> {
        let grant = self.state.grants.get_mut(handle)?;
        let (_, index) = grant.given_by.filter(|by| by.0 == effect)?;
        let gifts = &self.defs.effects[self.state.effects.get(effect)?.def].abilities;
        let is_it = |&at: &u16| {
            gifts
                .get(usize::from(at))
                .is_some_and(|it| it.ability == grant.ability)
        };
        match std::iter::once(index)
            .chain(0..gifts.len() as u16)
            .find(is_it)
        {
            Some(at) if gifts[usize::from(at)].on_remove == Revocation::Keep => {
                grant.given_by = None
            }
            Some(at) => grant.given_by = Some((effect, at)),
            None => _ = self.revoke(handle, false),
        }
        Some(())
    }

    pub(super) fn retune_thing(&mut self, id: ThingId) -> Option<()> {
        let thing = self
            .state
            .things
            .get_mut(id)
            .filter(|thing| thing.life != Life::Gone)?;
        let (def, owner, cues) = (
            &self.defs.templates[thing.template],
            thing.owner,
            std::mem::take(&mut thing.cues),
        );
        let cues = self.match_cues(id, cues, &def.cues);
        self.state.things.get_mut(id)?.cues = cues;
        if def.ends_with_owner && owner.is_some_and(|owner| !self.state.is_alive(owner)) {
            self.urge(Urgent::Despawn(id, DespawnReason::Orphaned));
        }
        self.update_team(id)
    }

    /// Gives an actor what its definition has gained, and takes what it has lost.
    fn update_kit(
        &mut self,
        id: ThingId,
        old: &Kit,
        names: &Renames<'_>,
        reshaped: &[(ThingId, EffectId)],
    ) -> Option<()> {
        let thing = self.state.actor(id)?;
        let (def, level) = (self.defs.templates[thing.template].actor()?, thing.level);
        if def.body() != old.body
            && let Some(pose) = self.look().pose(id)
        {
            self.give_body(id, Some(pose));
        }
        let had: Vec<_> = old
            .effects
            .iter()
            .filter_map(|&it| names.effects.named(it))
            .collect();
        self.for_effects(
            id,
            |_, it| {
                it.source == Some(id) && had.contains(&it.def) && !def.effects.contains(&it.def)
            },
            |sim, effect| _ = sim.remove_effect(effect, crate::RemovalReason::Reloaded),
        );
        for &effect in &def.effects {
            if self.state.is_alive(id)
                && (!had.contains(&effect) || reshaped.contains(&(id, effect)))
            {
                _ = self.apply_effect(&Application::new(effect, id, Some(id), level));
            }
        }
        let had: Vec<_> = old
            .abilities
            .iter()
            .filter_map(|it| names.abilities.named(it.0))
            .collect();
        for &lost in had
            .iter()
            .filter(|&&it| def.abilities.iter().all(|kept| kept.ability != it))
        {
            let own = self
                .look()
                .grants(id)
                .find(|(_, it)| it.ability == lost && it.given_by.is_none());
            own.map(|(grant, _)| grant)
                .into_iter()
                .for_each(|grant| _ = self.revoke(grant, false));
        }
        for gained in def.abilities.iter().filter(|it| !had.contains(&it.ability)) {
            self.grant_def(id, gained, id.into());
        }
        Some(())
    }
}
