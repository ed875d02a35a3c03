//! Shows what a hit or a change of effects would do, by doing it to a copy.

use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::hit_preview::{HitPreview, survey};
use super::{AbilitySheet, Edit, EffectSheet, EffectSpec, Error, Grant, Hit, View};
use crate::base::events::{EffectRefusal, HitReport};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AbilityId, AttributeId, Id};
use crate::base::time::Time;
use crate::drivers::preview::{self, AbilityHit, Sandbox, Trial};
use crate::rules::effects;
use crate::rules::hits::{self, HitSpec};
use crate::sim::{Rolls, Sim};
use crate::state::{self, State};

/// An actor's attributes and abilities as they would be after a change of effects, from [`View::preview_effects`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EffectsPreview {
    /// Current values, by attribute.
    before: Vec<f64>,
    after: Vec<f64>,
    added: Vec<Option<EffectSheet>>,
    abilities: Vec<AbilitySheet>,
    is_exact: bool,
    rests_on_unknown: bool,
}

impl EffectsPreview {
    /// What an attribute's current value would be.
    pub fn attribute(&self, attribute: AttributeId) -> Option<f64> {
        self.after.get(attribute.index()).copied()
    }

    /// Each attribute that would differ, with its current value now and then.
    pub fn changes(&self) -> impl Iterator<Item = (AttributeId, f64, f64)> + '_ {
        let pairs = self.before.iter().zip(&self.after).enumerate();
        pairs
            .filter(|(_, (before, after))| before != after)
            .map(|(index, (&before, &after))| (AttributeId::from_index(index), before, after))
    }

    /// The effect that the spec at `index` would leave on the actor, for the tooltip of an item
    /// that is not worn. `None` if it would not last.
    pub fn added(&self, index: usize) -> Option<&EffectSheet> {
        self.added.get(index)?.as_ref()
    }

    /// The numbers that one of the actor's abilities would have, to set beside those of
    /// [`View::ability_sheet`]. `None` if it would not have the ability.
    pub fn ability_sheet(&self, ability: AbilityId) -> Option<&AbilitySheet> {
        self.abilities.iter().find(|sheet| sheet.ability == ability)
    }

    /// False if the real change may differ. It rolled, and was given the middle of each range and
    /// the likelier side of each chance. Or it reached a spawn or a step of the game's, which a
    /// preview leaves out.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// As [`HitPreview::rests_on_unknown`].
    pub fn rests_on_unknown(&self) -> bool {
        self.rests_on_unknown
    }
}

impl View<'_> {
    /// What [`Edit::hit`] would do now, through every interceptor on both sides. It tries each way
    /// that the rolls can fall, and so tells nothing of how they will.
    ///
    /// What follows the hit, such as triggers and the effects that ride on it, is no part of it.
    /// The errors are those of [`Edit::hit`].
    pub fn preview_hit(&self, victim: Entity, hit: &Hit) -> Result<HitPreview, Error> {
        let id = self
            .state
            .actor_id_of(victim)
            .ok_or(Error::NoSuchActor(victim))?;
        let attacker = hit.attacker.and_then(|attacker| self.state.id_of(attacker));
        self.in_sandbox(&[id, attacker.unwrap_or(id)], |sandbox| {
            let check = |trial: &mut Trial<'_>| Edit::nested(trial.sim.reborrow()).hit_spec(hit);
            let spec = HitSpec {
                effects: &[],
                ..sandbox.run(&mut Rolls::default(), check)?
            };
            let preview = survey(|rolls| {
                let dealt = sandbox.run(rolls, |trial| deal(&mut trial.sim, id, &spec));
                sandbox.undo_hit([id].into_iter().chain(attacker));
                dealt
            });
            let mut preview = preview.ok_or(Error::Dead(victim))?;
            preview.rests_on_unknown = self.reader().lacks_part_of(&[id, attacker.unwrap_or(id)]);
            Ok(preview)
        })
    }

    /// A preview of each hit that an ability can deal to `victim`, in the order that they are
    /// written: those of its steps, and of the projectiles, zones and effects that it makes.
    ///
    /// Each is taken alone, as if it reached the victim now, whatever its range and
    /// conditions. The actor need not have the ability, and the level is as for
    /// [`ability_sheet`](Self::ability_sheet). Hits on the caster, such as a self-heal, are listed
    /// only if `victim` is the caster, so the list may be empty.
    ///
    /// ```
    /// # use hecs_gas::{Content, Pose, Simulation};
    /// let content = Content::from_ron(r#"(
    ///     attributes: { "health": (max: 100) },
    ///     vital: "health",
    ///     abilities: { "stab": (steps: Damage("if(chance(0.25), 30, 10)", "targets")) },
    ///     actors: { "rogue": () },
    /// )"#)?;
    /// let stab = content.ability("stab")?;
    /// let mut sim = Simulation::new(content, ());
    /// let [rogue, victim] = [(); 2].map(|()| sim.spawn("rogue", Pose::default()).unwrap());
    ///
    /// let dealt = sim.view().preview_ability(rogue, stab, victim)?[0].dealt();
    /// assert_eq!((dealt.min(), dealt.mean(), dealt.max()), (10.0, 15.0, 30.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn preview_ability(
        &self,
        actor: Entity,
        ability: impl Into<Grant>,
        victim: Entity,
    ) -> Result<Vec<HitPreview>, Error> {
        let Grant { ability, level, .. } = ability.into();
        let find = |entity| {
            self.state
                .actor_id_of(entity)
                .ok_or(Error::NoSuchActor(entity))
        };
        let (caster, target) = (find(actor)?, find(victim)?);
        super::edit::known(&self.defs.abilities, ability)?;
        let grant = self.supposed_grant(caster, ability, level);
        let grant = grant.ok_or(Error::NotFinite("level"))?;
        if !self.is_alive(victim) {
            return Err(Error::Dead(victim));
        }
        let hits = preview::hits_of(self.defs, ability, caster == target);
        Ok(self.in_sandbox(&[caster, target], |sandbox| {
            let previews = hits.iter().filter_map(|hit| {
                let mut preview = preview_ability_hit(sandbox, hit, &grant, target)?;
                (preview.spawn, preview.effect) = (hit.spawn, hit.effect);
                preview.rests_on_unknown = self.reader().lacks_part_of(&[caster, target]);
                Some(preview)
            });
            previews.collect()
        }))
    }

    /// An actor's attributes as they would be with the `removed` effects taken off it and then the
    /// `added` ones applied, as for swapping one item for another.
    ///
    /// All that would follow at that instant is counted: derived attributes, set bonuses, passives
    /// and hooks. A handle that is not of one of the actor's effects is passed over. The error is
    /// the refusal of the first spec that would be refused.
    pub fn preview_effects(
        &self,
        actor: Entity,
        removed: &[EffectHandle],
        added: &[EffectSpec],
    ) -> Result<EffectsPreview, EffectRefusal> {
        let principals = self.principals(actor, added)?;
        let id = principals[0];
        self.in_sandbox(&principals, |sandbox| {
            let mut rolls = Rolls::default();
            let mut preview = sandbox.run(&mut rolls, |trial| {
                let handles = self.swap_effects(trial, actor, removed, added)?;
                let sim = &trial.sim;
                let view = View::new(sim.defs, sim.state, sim.world, sim.scene);
                let sheets = handles.into_iter().map(|handle| view.effect_sheet(handle?));
                let grants = view.grants(actor);
                let abilities = grants.filter_map(|grant| view.ability_sheet(actor, grant.ability));
                Ok::<_, EffectRefusal>(EffectsPreview {
                    before: current_values(self.state, id),
                    after: current_values(sim.state, id),
                    added: sheets.collect(),
                    abilities: abilities.collect(),
                    is_exact: !sim.scratch.has_left_out,
                    rests_on_unknown: self.reader().lacks_part_of(&principals),
                })
            })?;
            preview.is_exact &= !rolls.has_drawn();
            Ok(preview)
        })
    }

    /// The sheet that an effect would have as it began on an actor, whether or not the actor may
    /// have it: for the tooltip of a locked talent, or of an item that is above the actor's level.
    ///
    /// Its `requires`, and the actor's immunities, interceptors and stacks, have no part in it. A
    /// roll comes out in the middle. The error is for a mistake in the spec, such as a missing value.
    pub fn preview_effect_sheet(
        &self,
        actor: Entity,
        spec: &EffectSpec,
    ) -> Result<EffectSheet, EffectRefusal> {
        let principals = self.principals(actor, std::slice::from_ref(spec))?;
        let effect = self.in_sandbox(&principals, |sandbox| {
            sandbox.run(&mut Rolls::default(), |trial| {
                let mut edit = Edit::nested(trial.sim.reborrow());
                edit.with_application(actor, spec, effects::as_it_would_begin)
            })
        })?;
        let left = Some(effect.duration).filter(|&duration| duration < Time::MAX);
        Ok(self.sheet_of_effect(&effect, left))
    }

    /// The actor, and then all whom the specs name. A preview copies these.
    fn principals(
        &self,
        actor: Entity,
        specs: &[EffectSpec],
    ) -> Result<Vec<ObjectId>, EffectRefusal> {
        let id = self.state.actor_id_of(actor);
        let mut principals = vec![id.ok_or(EffectRefusal::Unknown)?];
        for spec in specs {
            principals.extend(spec.source.as_ref().map(|(_, snapshot)| snapshot.object));
            let named = spec.values.iter().flat_map(|(_, value)| {
                let listed = value.as_targets().unwrap_or_default();
                Vec::from_iter(value.as_actor().into_iter().chain(listed.actors()))
            });
            principals.extend(named.filter_map(|entity| self.state.id_of(entity)));
        }
        Ok(principals)
    }

    /// Makes the game's own calls, one after another. Returns what each application gave.
    fn swap_effects(
        &self,
        trial: &mut Trial<'_>,
        actor: Entity,
        removed: &[EffectHandle],
        added: &[EffectSpec],
    ) -> Result<Vec<Option<EffectHandle>>, EffectRefusal> {
        for &handle in removed {
            if self.effects(actor).any(|own| own.handle == handle) {
                Edit::nested(trial.sim.reborrow()).remove_effect(handle);
                trial.settle();
            }
        }
        let apply = |spec| {
            let applied = Edit::nested(trial.sim.reborrow()).apply_spec(actor, spec);
            trial.settle();
            applied
        };
        added.iter().map(apply).collect()
    }

    fn in_sandbox<T>(&self, principals: &[ObjectId], ask: impl FnMut(&mut Sandbox<'_>) -> T) -> T {
        // Another thread may be previewing, and then this one does without the fight's spare.
        let mut kept = self.spare_excerpt.and_then(|spare| spare.try_lock().ok());
        let spare = match &mut kept {
            Some(kept) => &mut **kept,
            None => &mut None,
        };
        preview::in_sandbox(self.reader(), principals, spare, ask)
    }
}

fn preview_ability_hit(
    sandbox: &mut Sandbox<'_>,
    hit: &AbilityHit<'_>,
    grant: &state::Grant,
    victim: ObjectId,
) -> Option<HitPreview> {
    let is_in_scope = !hit.holds().is_empty();
    let mut is_exact = true;
    let mut preview = survey(|rolls| {
        let mut attacker = None;
        let dealt = sandbox.run(rolls, |trial| {
            let sim = &mut trial.sim;
            hit.prepare_caster(sim, grant);
            let mut amount = hit.amount(sim.reader(), grant, victim)?;
            is_exact &= amount.is_exact;
            let is_kept_off = amount.is_kept_off(sim);
            let spec = hit.spec(&amount, grant.ability);
            attacker = spec.attacker;
            let (mut report, has_killed) = deal(sim, victim, &spec)?;
            if is_kept_off {
                report.cancelled = true;
                report.dealt = 0.0;
            }
            Some((report, has_killed && !is_kept_off))
        });
        if is_in_scope {
            sandbox.start_again();
        } else {
            sandbox.undo_hit([victim, grant.owner].into_iter().chain(attacker));
        }
        dealt
    })?;
    preview.is_exact &= is_exact;
    Some(preview)
}

fn deal(sim: &mut Sim<'_>, victim: ObjectId, hit: &HitSpec<'_>) -> Option<(HitReport, bool)> {
    let (outcome, report) = hits::deal_and_report(sim, victim, hit, HitReport::clone)?;
    Some((report, outcome.killed))
}

fn current_values(state: &State, actor: ObjectId) -> Vec<f64> {
    state
        .attributes
        .all(actor)
        .map(|cell| cell.current)
        .collect()
}
