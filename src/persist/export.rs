//! Takes one actor out of a fight, for `import` to bring into another.

use hecs::{Entity, World};

use super::capture::capture;
use super::resolve::unused_attribute;
use super::transplant::{Transplanted, transplant};
use super::{ExportedActor, derived, format, portable, v2};
use crate::api::{Combat, Error, View};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::AbilityId;
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::content::{AbilityDef, Defs};
use crate::sim::Reader;
use crate::state::{Cooldown, Object, State};

impl Combat {
    /// One actor as bytes, to [import](Self::import) into another fight, world or level.
    ///
    /// It takes its attributes, level, team, tags, variables and blackboard, its abilities with their
    /// memory and cooldowns, and its effects with their stacks and the time that they have left.
    /// The other actors that those refer to, such as an effect's source, come as if they had been
    /// despawned: with their attributes frozen. It leaves behind its running steps with what they
    /// hold, the effects of zones that it stands in, its spawns, its place in its tree, what it has
    /// sensed, its input, and the other entities on its blackboard. An ability that is left running
    /// starts its `AtEnd` cooldown.
    ///
    /// Of its tallies it takes the numbers about itself. Those about others stay behind, as does
    /// whatever carries it, and the import lists both in [`ended`](super::Imported::ended).
    pub fn export(
        &self,
        world: &World,
        scene: &dyn Scene,
        actor: Entity,
    ) -> Result<Vec<u8>, Error> {
        Ok(format::write_actor(&self.store_actor(world, scene, actor)?))
    }

    /// As [`export`](Self::export), as plain data with names, to write as JSON or RON.
    pub fn export_readable(
        &self,
        world: &World,
        scene: &dyn Scene,
        actor: Entity,
    ) -> Result<ExportedActor, Error> {
        self.store_actor(world, scene, actor)
            .map(ExportedActor::from_stored)
    }

    fn store_actor(
        &self,
        world: &World,
        scene: &dyn Scene,
        actor: Entity,
    ) -> Result<v2::Actor, Error> {
        let defs = &*self.content.defs;
        let found = self
            .state
            .id_of(actor)
            .and_then(|id| Some((id, self.state.actor(id)?)));
        let (id, object) = found
            .filter(|(id, _)| self.out.own_entities.has(world, actor, *id))
            .ok_or(Error::NoSuchActor(actor))?;
        let mut alone = State::new(0, defs);
        alone.now = self.state.now;
        let Transplanted { copy, handles, .. } =
            transplant(defs, &self.state, id, &mut alone, object.home);
        start_final_cooldowns(
            self.view(world, scene).reader(),
            object,
            &mut alone.objects[copy],
        );
        derived::rebuild(defs, &mut alone);

        let fight = capture(
            View::new(defs, &alone, world, scene).reader(),
            &self.out.own_entities,
        );
        let running =
            running(&self.state, object).map(|ability| defs.abilities.name(ability).to_owned());
        let mut stored =
            portable::to_actor(fight, running.collect()).expect("its newest object is the actor");
        omit_unused_attributes(defs, &mut stored);
        stored.left_behind = left_behind(defs, &self.state, id);
        // Both are in order of age.
        debug_assert_eq!(stored.effects.len(), handles.effects().len());
        debug_assert_eq!(stored.abilities.len(), handles.grants().len());
        for (effect, (handle, _)) in stored.effects.iter_mut().zip(handles.effects()) {
            effect.handle = Some(handle.bits());
        }
        for (ability, (handle, _)) in stored.abilities.iter_mut().zip(handles.grants()) {
            ability.handle = Some(handle.bits());
        }
        Ok(stored)
    }
}

fn left_behind(defs: &Defs, state: &State, actor: ObjectId) -> v2::LeftBehind {
    let is_about_others = |&tally: &_| {
        let mut entries = state.tallies.entries(actor, tally);
        entries.any(|(about, _)| about != actor && state.present(about).is_some())
    };
    let tallies = defs.tallies.ids().filter(is_about_others);
    v2::LeftBehind {
        attachment: state.attachments.is_rider(actor),
        tallies: tallies
            .map(|tally| defs.tallies.name(tally).to_owned())
            .collect(),
    }
}

pub(super) fn running<'a>(
    state: &'a State,
    actor: &'a Object,
) -> impl Iterator<Item = AbilityId> + 'a {
    actor
        .runs
        .iter()
        .filter_map(|&run| Some(state.runs.get(run)?.activation?.ability))
}

/// The runs that are left behind end here, so `copy` gets the cooldowns that start at their ends.
fn start_final_cooldowns(reader: Reader<'_>, actor: &Object, copy: &mut Object) {
    for &run in &actor.runs {
        let Some(activation) = reader.state.runs[run]
            .activation
            .filter(|activation| activation.is_committed)
        else {
            continue;
        };
        let ability = &reader.defs.abilities[activation.ability];
        if restarts(ability, actor) {
            continue;
        }
        let eval = reader.eval(run);
        for def in ability.cooldowns.iter().filter(|def| def.starts_at_end) {
            let length = eval.seconds(&def.seconds);
            let ends = reader.state.now + length;
            match copy
                .cooldowns
                .iter_mut()
                .find(|running| running.id == def.id)
            {
                _ if length == Time::ZERO => {}
                Some(running) if running.missing < eval.count(&def.charges) => running.missing += 1,
                Some(running) => running.ends = running.ends.max(ends),
                None => copy.cooldowns.push(Cooldown {
                    id: def.id,
                    missing: 1,
                    ends,
                    length,
                }),
            }
        }
    }
}

/// Whether an ability that was running starts again by itself on arrival.
pub(super) fn restarts(ability: &AbilityDef, actor: &Object) -> bool {
    ability.activates_on_grant || ability.runs_while.is_some_and(|tag| actor.tags.has(tag))
}

/// An import starts those afresh, which gives the same values.
fn omit_unused_attributes(defs: &Defs, actor: &mut v2::Actor) {
    let others = actor
        .others
        .iter_mut()
        .map(|other| (&other.template, &mut other.attributes));
    for (template, attributes) in others.chain([(&actor.template, &mut actor.attributes)]) {
        let template = defs.templates.find(template);
        attributes.retain(|name, stored| {
            let unused = || unused_attribute(defs, template?, defs.attributes.find(name)?);
            unused()
                != Some(v2::Attribute {
                    history: v2::History::Untouched,
                    ..*stored
                })
        });
    }
}
