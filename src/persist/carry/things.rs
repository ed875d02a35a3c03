//! Carries over actors, projectiles and zones.

use super::{Carrier, Placed, Removed};
use crate::expr::Value;
use crate::handles::ThingId;
use crate::ids::{Id, KeyId};
use crate::persist::fit::form_fits;
use crate::persist::renames::Renames;
use crate::persist::report::{Change, Ended};
use crate::state::{AttributeCell, AttributeTable, Form, Held, Life, Thing};

impl Carrier<'_> {
    pub(super) fn carry_thing(&mut self, id: ThingId) -> Option<()> {
        let (defs, names) = (self.defs, self.names);
        let thing = self.state.things.get_mut(id)?;
        let old = thing.template;
        let kept = names.templates.kept(old).and_then(|template| {
            let def = &defs.templates[template];
            let placed = Placed::new(
                names,
                &thing.variables,
                names.templates.entry(old),
                &def.variables,
            );
            let fits =
                form_fits(&thing.form, def) && (thing.is_actor() || !placed.lacks_a_parameter());
            fits.then_some((template, placed)).ok_or(Change::Reshaped)
        });
        let (template, placed) = match kept {
            Ok(kept) => kept,
            Err(change) => return self.cut_thing(id, change),
        };
        (thing.template, thing.variables) = (template, placed.settle(id, &mut self.after));
        self.after.survivors.push((id, old));
        for (what, change) in rename(names, thing) {
            self.report(id, what, change);
        }
        Some(())
    }

    /// Its effects, grants and runs are cut in their turn, having lost their owner.
    fn cut_thing(&mut self, id: ThingId, change: Change) -> Option<()> {
        let thing = self
            .state
            .forget(id)
            .filter(|thing| thing.life != Life::Gone)?;
        let kind = match &thing.form {
            Form::Actor(_) => "actor",
            Form::Projectile(_) => "projectile",
            Form::Zone(area) => {
                self.after.released.extend(
                    area.effects
                        .iter()
                        .map(|&(on, effect)| (on, Held::Effect(effect))),
                );
                "zone"
            }
        };
        let what = format!(
            "{kind} `{}`",
            self.names.templates.entry(thing.template).name
        );
        self.after.ended.push((
            id,
            Ended {
                what,
                on: None,
                entity: None,
                change,
            },
        ));
        self.after
            .released
            .extend(thing.cues.iter().map(|&cue| (id, Held::Cue(cue))));
        self.after.removed.push(Removed {
            id,
            entity: thing.entity.0,
            is_attached: thing.is_attached.0,
            template: self.names.templates.named(thing.template),
        });
        self.state
            .things
            .get_mut(thing.owner?)?
            .spawns
            .retain(|spawn| *spawn != id);
        Some(())
    }

    /// New attributes are all zero, until they are started.
    pub(super) fn carry_attributes(&mut self) {
        let (old, width) = (&self.state.attributes, self.defs.attributes.len());
        let slots = self.state.things.slot_count();
        let mut cells = vec![AttributeCell::default(); slots * width];
        for (from, to) in self.names.attributes.pairs() {
            let Some(to) = to else { continue };
            for slot in 0..slots {
                cells[slot * width + to.index()] = old.cells[slot * old.width + from.index()];
            }
        }
        self.state.attributes = AttributeTable { width, cells };
    }
}

/// Returns what the thing had that no longer exists.
fn rename(names: &Renames<'_>, thing: &mut Thing) -> Vec<(String, Change)> {
    let mut lost = Vec::new();
    let mut lose = |kind: &str, name: &str, change| lost.push((format!("{kind} `{name}`"), change));
    if let Some(team) = thing
        .own_team
        .filter(|&team| names.teams.named(team).is_none())
    {
        lose("team", &names.teams.entry(team).name, Change::Removed);
    }
    names.teams.update(&mut thing.team);
    names.teams.update(&mut thing.own_team);
    names.origin(&mut thing.origin);
    thing.loose_tags.retain_mut(|tag| {
        let kept = names
            .tags
            .kept(*tag)
            .inspect_err(|&change| lose("tag", &names.tags.entry(*tag).name, change));
        kept.map(|new| *tag = new).is_ok()
    });
    thing.modifiers.retain_mut(|it| {
        names
            .attributes
            .named(it.attribute)
            .map(|new| it.attribute = new)
            .is_some()
    });
    thing.cooldowns.retain_mut(|it| {
        names
            .cooldowns
            .named(it.id)
            .map(|new| it.id = new)
            .is_some()
    });
    let controls = &mut thing.controls;
    controls.held = names.buttons(controls.held);
    controls.buffered = controls
        .buffered
        .and_then(|(input, time)| Some((names.inputs.named(input)?, time)));
    if let Form::Projectile(flight) = &mut thing.form {
        flight.impact = flight.impact.map(|target| names.target(target));
    }
    let blackboard = std::mem::take(&mut thing.blackboard);
    for ((old, _), mut value) in names.keys.pairs().zip(blackboard) {
        match names.keys.kept(old).map(KeyId::index) {
            Ok(at) => {
                names.value(&mut value);
                thing
                    .blackboard
                    .resize(thing.blackboard.len().max(at + 1), Value::None);
                thing.blackboard[at] = value;
            }
            Err(change) if value != Value::None => lose("key", &names.keys.entry(old).name, change),
            Err(_) => {}
        }
    }
    lost
}
