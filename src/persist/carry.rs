//! The first half of carrying state over to other content: it renames ids, and cuts out what cannot go on.
//!
//! It touches nothing but the state that it is given, and runs no rule. What the cuts leave to be
//! done is listed for the second half, in `refit`.

mod objects;
mod runs;

use hecs::Entity;

use super::manifest::Entry;
use super::renames::Renames;
use super::report::{Change, Ended};
use super::saved::Note;
use crate::base::events::{EventKind, RemovalReason};
use crate::base::handles::{EffectHandle, GrantHandle, Handle, ObjectId, RunHandle};
use crate::base::ids::{EffectId, TemplateId};
use crate::content::expr::Value;
use crate::content::{Defs, Start, Variable};
use crate::sim::EvalOwner;
use crate::state::{Held, Input, Mover, Slab, State, Timer};

/// What is left for the rules to do.
#[derive(Default)]
pub(super) struct Aftermath {
    /// Each with whose it was. No entity is filled in.
    pub ended: Vec<(ObjectId, Ended)>,
    /// Oldest first.
    pub removed: Vec<Removed>,
    pub events: Vec<(ObjectId, EventKind)>,
    /// What was held by something that was cut out, and by whom.
    pub released: Vec<(ObjectId, Held)>,
    pub moves: Vec<(ObjectId, Mover)>,
    /// Activations that were emptied, and have only to end.
    pub activations: Vec<RunHandle>,
    /// Given by effects that were cut out.
    pub revoked: Vec<GrantHandle>,
    /// Effects that were cut out, and are still defined.
    pub reshaped: Vec<(ObjectId, EffectId)>,
    /// Whoever has new variables, with the values of the old ones.
    pub variables: Vec<(EvalOwner, Vec<(u16, Value)>)>,
    /// The objects that go on, each with its old template.
    pub survivors: Vec<(ObjectId, TemplateId)>,
}

/// An object that was cut out while it was in the world.
pub(super) struct Removed {
    pub id: ObjectId,
    pub entity: Entity,
    pub is_attached: bool,
    /// The definition that now has its name.
    pub template: Option<TemplateId>,
}

struct Carrier<'a> {
    defs: &'a Defs,
    names: &'a Renames<'a>,
    state: &'a mut State,
    /// By slot, the old template of each object.
    templates: Vec<Option<TemplateId>>,
    after: Aftermath,
}

/// `state` must be valid for the content that `names` start from. Its derived fields are left stale.
pub(super) fn carry(
    defs: &Defs,
    names: &Renames<'_>,
    state: &mut State,
    notes: &mut Vec<Note>,
) -> Aftermath {
    let slots = 0..state.objects.slot_count();
    let templates = slots
        .map(|slot| Some(state.objects.get(state.objects.handle_at(slot)?)?.template))
        .collect();
    let mut carrier = Carrier {
        defs,
        names,
        state,
        templates,
        after: Aftermath::default(),
    };
    // Owners come before what they own.
    handles(&carrier.state.objects)
        .into_iter()
        .for_each(|id| _ = carrier.carry_object(id));
    carrier.carry_attributes();
    handles(&carrier.state.effects)
        .into_iter()
        .for_each(|handle| _ = carrier.carry_effect(handle));
    handles(&carrier.state.grants)
        .into_iter()
        .for_each(|handle| _ = carrier.carry_grant(handle));
    handles(&carrier.state.runs)
        .into_iter()
        .for_each(|handle| _ = carrier.carry_run(handle));
    carrier.carry_cues();
    carrier.carry_queues();
    notes.retain(|note| carrier.state.objects.get(note.id).is_some());
    for note in notes {
        note.tags
            .retain_mut(|tag| names.tags.named(*tag).map(|new| *tag = new).is_some());
        note.untouched
            .retain_mut(|it| names.attributes.named(*it).map(|new| *it = new).is_some());
        note.running
            .retain_mut(|it| names.abilities.named(*it).map(|new| *it = new).is_some());
    }
    carrier.after
}

/// Oldest first.
pub(super) fn handles<H: Handle, T>(slab: &Slab<H, T>) -> Vec<H> {
    let mut handles: Vec<H> = slab.iter().map(|(handle, _)| handle).collect();
    handles.sort_unstable();
    handles
}

/// Values that have found their places among new variables.
struct Placed<'a> {
    values: Vec<(u16, Value)>,
    variables: &'a [Variable],
}

impl<'a> Placed<'a> {
    fn new(names: &Renames<'_>, values: &[Value], old: &Entry, variables: &'a [Variable]) -> Self {
        Self {
            values: names.variables(values, old, variables),
            variables,
        }
    }

    fn get(&self, slot: u16) -> Option<&Value> {
        let at = self.values.binary_search_by_key(&slot, |it| it.0);
        Some(&self.values[at.ok()?].1)
    }

    /// Nobody is left to give a new parameter its value.
    fn lacks_a_parameter(&self) -> bool {
        (0..)
            .zip(self.variables)
            .any(|(slot, it)| matches!(it.start, Start::Required) && self.get(slot).is_none())
    }

    /// The new list, in which new variables are none until they are started.
    fn settle(self, place: impl Into<EvalOwner>, after: &mut Aftermath) -> Vec<Value> {
        let slots = 0..self.variables.len() as u16;
        let list = slots
            .map(|slot| self.get(slot).cloned().unwrap_or_default())
            .collect();
        if self.values.len() < self.variables.len() {
            after.variables.push((place.into(), self.values));
        }
        list
    }
}

impl Carrier<'_> {
    /// Lists something as ended, unless it went with the object that had it.
    fn report(&mut self, id: ObjectId, what: String, change: Change) {
        let template = self.templates.get(id.slot()).copied().flatten();
        if let Some(template) = template.filter(|_| self.state.present(id).is_some()) {
            let on = Some(self.names.templates.entry(template).name.clone());
            self.after.ended.push((
                id,
                Ended {
                    what,
                    on,
                    entity: None,
                    change,
                },
            ));
        }
    }

    fn carry_effect(&mut self, handle: EffectHandle) -> Option<()> {
        let (defs, names) = (self.defs, self.names);
        let effect = self.state.effects.get_mut(handle)?;
        let old = names.effects.entry(effect.def);
        let kept = names.effects.kept(effect.def).and_then(|def| {
            let placed = Placed::new(names, &effect.variables, old, &defs.effects[def].variables);
            let fits = defs.effects[def].is_lasting() && !placed.lacks_a_parameter();
            fits.then_some((def, placed)).ok_or(Change::Reshaped)
        });
        let (def, placed) = match kept {
            Ok(kept) if self.state.objects.get(effect.target).is_some() => kept,
            _ => return self.cut_effect(handle, kept.err().unwrap_or(Change::Removed)),
        };
        (effect.def, effect.variables) = (def, placed.settle(handle, &mut self.after));
        names.origin(&mut effect.origin);
        names.tag_list(&mut effect.extra_tags);
        Some(())
    }

    fn cut_effect(&mut self, handle: EffectHandle, change: Change) -> Option<()> {
        let cut = self.state.effects.remove(handle)?;
        let target = cut.target;
        self.report(
            target,
            format!("effect `{}`", self.names.effects.entry(cut.def).name),
            change,
        );
        self.after
            .released
            .extend(cut.cues.iter().map(|&cue| (target, Held::Cue(cue))));
        let object = self.state.objects.get_mut(target)?;
        object.effects.retain(|other| *other != handle);
        object
            .modifiers
            .retain(|modifier| modifier.effect != handle);
        let is_its_gift = |grant: &GrantHandle| {
            self.state
                .grants
                .get(*grant)
                .and_then(|it| it.given_by)
                .is_some_and(|by| by.0 == handle)
        };
        self.after
            .revoked
            .extend(object.grants.iter().copied().filter(is_its_gift));
        let (effect, reason) = (self.names.effects.named(cut.def)?, RemovalReason::Reloaded);
        self.after.events.push((
            target,
            EventKind::EffectRemoved {
                effect,
                handle,
                reason,
            },
        ));
        self.after.reshaped.push((target, effect));
        Some(())
    }

    fn carry_grant(&mut self, handle: GrantHandle) -> Option<()> {
        let (defs, names) = (self.defs, self.names);
        let grant = self.state.grants.get_mut(handle)?;
        let (old, owner) = (grant.ability, grant.owner);
        let Some((ability, object)) = names
            .abilities
            .named(old)
            .zip(self.state.objects.get(owner))
        else {
            self.state.grants.remove(handle);
            self.report(
                owner,
                format!("ability `{}`", names.abilities.entry(old).name),
                Change::Removed,
            );
            self.state
                .objects
                .get_mut(owner)?
                .grants
                .retain(|other| *other != handle);
            return None;
        };
        // One that had the input that content gave it has the one that content gives it now.
        let kit = self.templates[owner.slot()].and_then(|template| names.old.kit(template));
        let bound = kit.and_then(|kit| kit.abilities.iter().find(|it| it.0 == old)?.1);
        let innate = defs.templates[object.template]
            .actor()?
            .abilities
            .iter()
            .find(|it| it.ability == ability);
        let usual = names
            .old
            .bindings
            .get(crate::base::ids::Id::index(old))
            .copied()
            .flatten();
        if grant.input == bound.or(usual) {
            grant.input = innate
                .and_then(|it| it.input)
                .or(defs.abilities[ability].input);
        } else {
            names.inputs.update(&mut grant.input);
        }
        let placed = Placed::new(
            names,
            &grant.memory,
            names.abilities.entry(old),
            &defs.abilities[ability].memory,
        );
        (grant.ability, grant.memory) = (ability, placed.settle(handle, &mut self.after));
        Some(())
    }

    fn carry_cues(&mut self) {
        for handle in handles(&self.state.cues) {
            let Some(cue) = self.state.cues.get_mut(handle) else {
                continue;
            };
            let (old, on) = (cue.tag, cue.on);
            if let Some(tag) = self.names.tags.named(old) {
                cue.tag = tag;
                continue;
            }
            self.state.cues.remove(handle);
            if let Some(on) = on {
                self.report(
                    on,
                    format!("cue `{}`", self.names.tags.entry(old).name),
                    Change::Removed,
                );
            }
        }
    }

    fn carry_queues(&mut self) {
        let names = self.names;
        self.state.inputs.retain_mut(|(_, input)| match input {
            Input::Press(id) | Input::Release(id) => {
                names.inputs.named(*id).map(|new| *id = new).is_some()
            }
            Input::Held { inputs, .. } => {
                *inputs = names.buttons(*inputs);
                true
            }
            _ => true,
        });
        // A purge restarts the count toward the next one, which is state.
        if names.cooldowns.pairs().any(|(old, new)| Some(old) != new) {
            self.state
                .timers
                .retain(|deadline| match &mut deadline.timer {
                    Timer::Cooldown(_, id) => {
                        names.cooldowns.named(*id).map(|new| *id = new).is_some()
                    }
                    _ => true,
                });
        }
    }
}
