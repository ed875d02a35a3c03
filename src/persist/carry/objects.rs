//! Carries over actors, projectiles and zones.

use super::{Carrier, Placed, Removed};
use crate::base::handles::ObjectId;
use crate::base::ids::{Id, KeyId};
use crate::content::expr::Value;
use crate::persist::fit::form_fits;
use crate::persist::renames::Renames;
use crate::persist::report::{Change, Ended};
use crate::state::{AttributeCell, AttributeTable, Held, Life, Object, ObjectKind};

impl Carrier<'_> {
    pub(super) fn carry_object(&mut self, id: ObjectId) -> Option<()> {
        let (defs, names) = (self.defs, self.names);
        let object = self.state.objects.get_mut(id)?;
        let old = object.template;
        let kept = names.templates.kept(old).and_then(|template| {
            let def = &defs.templates[template];
            let placed = Placed::new(
                names,
                &object.variables,
                names.templates.entry(old),
                &def.variables,
            );
            let fits =
                form_fits(&object.form, def) && (object.is_actor() || !placed.lacks_a_parameter());
            fits.then_some((template, placed)).ok_or(Change::Reshaped)
        });
        let (template, placed) = match kept {
            Ok(kept) => kept,
            Err(change) => return self.cut_object(id, change),
        };
        (object.template, object.variables) = (template, placed.settle(id, &mut self.after));
        self.after.survivors.push((id, old));
        for (what, change) in rename(names, object) {
            self.report(id, what, change);
        }
        Some(())
    }

    /// Its effects, grants and runs are cut in their turn, having lost their owner.
    fn cut_object(&mut self, id: ObjectId, change: Change) -> Option<()> {
        let object = self
            .state
            .forget(id)
            .filter(|object| object.life != Life::Despawned)?;
        let kind = match &object.form {
            ObjectKind::Actor(_) => "actor",
            ObjectKind::Projectile(_) => "projectile",
            ObjectKind::Zone(area) => {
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
            self.names.templates.entry(object.template).name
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
            .extend(object.cues.iter().map(|&cue| (id, Held::Cue(cue))));
        self.after.removed.push(Removed {
            id,
            entity: object.entity.0,
            is_attached: object.is_attached.0,
            template: self.names.templates.named(object.template),
        });
        self.state
            .objects
            .get_mut(object.owner?)?
            .spawns
            .retain(|spawn| *spawn != id);
        Some(())
    }

    /// New attributes are all zero, until they are started.
    pub(super) fn carry_attributes(&mut self) {
        let (old, width) = (&self.state.attributes, self.defs.attributes.len());
        let slots = self.state.objects.slot_count();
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

/// Returns what the object had that no longer exists.
fn rename(names: &Renames<'_>, object: &mut Object) -> Vec<(String, Change)> {
    let mut lost = Vec::new();
    let mut lose = |kind: &str, name: &str, change| lost.push((format!("{kind} `{name}`"), change));
    if let Some(team) = object
        .own_team
        .filter(|&team| names.teams.named(team).is_none())
    {
        lose("team", &names.teams.entry(team).name, Change::Removed);
    }
    names.teams.update(&mut object.team);
    names.teams.update(&mut object.own_team);
    names.origin(&mut object.origin);
    object.loose_tags.retain_mut(|tag| {
        let kept = names
            .tags
            .kept(*tag)
            .inspect_err(|&change| lose("tag", &names.tags.entry(*tag).name, change));
        kept.map(|new| *tag = new).is_ok()
    });
    object.modifiers.retain_mut(|it| {
        names
            .attributes
            .named(it.attribute)
            .map(|new| it.attribute = new)
            .is_some()
    });
    object.cooldowns.retain_mut(|it| {
        names
            .cooldowns
            .named(it.id)
            .map(|new| it.id = new)
            .is_some()
    });
    let controls = &mut object.controls;
    controls.held = names.buttons(controls.held);
    controls.buffered = controls
        .buffered
        .and_then(|(input, time)| Some((names.inputs.named(input)?, time)));
    if let ObjectKind::Projectile(flight) = &mut object.form {
        flight.impact = flight.impact.map(|target| names.target(target));
    }
    let blackboard = std::mem::take(&mut object.blackboard);
    for ((old, _), mut value) in names.keys.pairs().zip(blackboard) {
        match names.keys.kept(old).map(KeyId::index) {
            Ok(at) => {
                names.value(&mut value);
                object
                    .blackboard
                    .resize(object.blackboard.len().max(at + 1), Value::None);
                object.blackboard[at] = value;
            }
            Err(change) if value != Value::None => lose("key", &names.keys.entry(old).name, change),
            Err(_) => {}
        }
    }
    lost
}
