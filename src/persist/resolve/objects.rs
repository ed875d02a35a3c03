//! Resolves actors, projectiles and zones.

use hecs::Entity;
use smallvec::SmallVec;

use super::values::Matched;
use super::{Resolver, handles, or_never, slab};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{Id, TemplateId};
use crate::base::scene::Pose;
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Defs, TemplateKind};
use crate::persist::capture::stored_type;
use crate::persist::migrate::{Kit, Removed, Survivor};
use crate::persist::{Change, Ended, v2};
use crate::sim;
use crate::state::{Aim, Controls, Cooldown, Held, Life, Object, Watcher};

impl<'a> Resolver<'a> {
    pub(super) fn add_objects(&mut self) {
        let fight = self.fight;
        let objects = fight.objects.iter().map(|stored| {
            self.within.set(Some(&stored.template));
            let id = ObjectId::from_bits(stored.id);
            match self.find_template(stored) {
                Ok((template, variables)) => {
                    (id, Some(self.object(id, stored, template, variables)))
                }
                Err(change) => {
                    self.drop_object(id, stored, change);
                    (id, None)
                }
            }
        });
        self.state.objects = slab(objects.collect(), &fight.allocation.objects);
    }

    fn find_template(&self, stored: &v2::Object) -> Result<(TemplateId, Matched<'a>), Change> {
        let template = self
            .defs
            .templates
            .find(&stored.template)
            .ok_or(Change::Removed)?;
        let def = &self.defs.templates[template];
        let variables = self.match_variables(&def.label, &stored.variables, &def.variables);
        let goes_on = match (&stored.kind, &def.kind) {
            (v2::Kind::Actor(_), TemplateKind::Actor(_)) => true,
            (v2::Kind::Projectile(_), TemplateKind::Projectile(_)) => {
                !variables.lacks_a_parameter()
            }
            (v2::Kind::Zone(zone), TemplateKind::Zone(def)) => {
                zone.is_periodic == def.period.is_some() && !variables.lacks_a_parameter()
            }
            _ => false,
        };
        if goes_on {
            Ok((template, variables))
        } else {
            Err(Change::Reshaped)
        }
    }

    fn object(
        &mut self,
        id: ObjectId,
        stored: &v2::Object,
        template: TemplateId,
        variables: Matched<'_>,
    ) -> Object {
        let v2::Object {
            kind,
            life,
            is_attached,
            pose,
            home,
            spawned,
            ends,
            level,
            team,
            own_team,
            keeps_team,
            owner,
            credit,
            origin,
            added_tags,
            cooldowns,
            controls,
            cues,
            watchers,
            // Resolved by the caller, or by the functions that are given all of it.
            id: _,
            template: _,
            variables: _,
            entity: _,
            attributes: _,
            has_departed: _,
            owned_tags: _,
            blackboard: _,
            clocks: _,
            // Added once every object is there.
            effects: _,
            grants: _,
            runs: _,
            agent: _,
            senses: _,
            events_now: _,
        } = stored;
        let defs = self.defs;
        let is_actor = matches!(kind, v2::Kind::Actor(_));
        let is_in_scene = is_actor && *life != v2::Life::Despawned;
        let pose = pose.map(|pose| self.pose(pose));
        self.add_survivor(stored, template, pose.filter(|_| is_in_scene));
        self.report_missing_names(stored);
        Object {
            life: resolve_life(*life),
            is_actor,
            template,
            team: team.as_ref().and_then(|name| defs.teams.find(name)),
            own_team: own_team.as_ref().and_then(|name| defs.teams.find(name)),
            entity: self.entity(stored),
            keeps_team: *keeps_team,
            is_attached: *is_attached,
            watchers: self.watchers(watchers),
            watched: 0,
            modifier_sums: Default::default(),
            loose_tags: self.tags(added_tags),
            level: self.number(*level, "its level"),
            cooldowns: resolve_cooldowns(defs, cooldowns).into_iter().collect(),
            clocks: self.clocks(stored),
            controls: self.controls(controls),
            blackboard: self.blackboard(stored),
            owner: self.optional_id(*owner),
            credit: self.optional_id(*credit),
            origin: self.origin(origin),
            spawned: Time::from_flicks(*spawned),
            ends: or_never(*ends),
            home: self.pose(*home),
            pose: pose.filter(|_| !is_in_scene),
            variables: self.keep_variables(variables, id, stored, None),
            cues: handles(cues),
            kind: self.kind(kind),
            // Filled in as its records are added.
            effects: SmallVec::new(),
            modifiers: SmallVec::new(),
            grants: SmallVec::new(),
            runs: SmallVec::new(),
            // Derived at the end.
            listeners: Vec::new(),
            guards: SmallVec::new(),
            tags: Tags::default(),
            montage: None,
            spawns: Default::default(),
        }
    }

    /// Fills in an actor's attributes too. `pose` is where the scene had it.
    fn add_survivor(&mut self, stored: &v2::Object, template: TemplateId, pose: Option<Pose>) {
        let kit = self.fight.kits.get(&stored.template);
        let mut survivor = Survivor {
            id: ObjectId::from_bits(stored.id),
            pose,
            has_departed: stored.has_departed,
            tags: self.tags(&stored.owned_tags),
            new_attributes: Vec::new(),
            untouched_attributes: Vec::new(),
            kit: kit.map(|kit| resolve_kit(self.defs, kit)),
        };
        if matches!(stored.kind, v2::Kind::Actor(_)) {
            self.add_attributes(stored, template, &mut survivor);
        }
        self.migration.survivors.push(survivor);
    }

    fn entity(&self, stored: &v2::Object) -> Entity {
        Entity::from_bits(stored.entity).unwrap_or_else(|| {
            self.refuse(format_args!("its entity is out of range"));
            Entity::DANGLING
        })
    }

    fn report_missing_names(&mut self, stored: &v2::Object) {
        let defs = self.defs;
        for team in stored
            .own_team
            .iter()
            .filter(|name| defs.teams.find(name).is_none())
        {
            self.report(stored, format!("team `{team}`"), Change::Removed);
        }
        for tag in stored
            .added_tags
            .iter()
            .filter(|name| defs.tags.find(name).is_none())
        {
            self.report(stored, format!("tag `{tag}`"), Change::Removed);
        }
        for v2::Cooldown { name, .. } in &stored.cooldowns {
            // An ability that is gone is listed itself, and its own cooldown goes with it.
            let has_ability = stored.grants.iter().any(|grant| grant.ability == *name);
            let goes_with_ability = has_ability && defs.abilities.find(name).is_none();
            if defs.cooldowns.find(name).is_none() && !goes_with_ability {
                self.report(stored, format!("cooldown `{name}`"), Change::Removed);
            }
        }
    }

    /// Its effects, grants and runs are dropped in their turn, having lost their object.
    fn drop_object(&mut self, id: ObjectId, stored: &v2::Object, change: Change) {
        if stored.life == v2::Life::Despawned {
            return;
        }
        let kind = match &stored.kind {
            v2::Kind::Actor(_) => "actor",
            v2::Kind::Projectile(_) => "projectile",
            v2::Kind::Zone(zone) => {
                for &(actor, effect) in &zone.effects {
                    self.migration
                        .released
                        .push((self.id(actor), Held::Effect(Handle::from_bits(effect))));
                }
                "zone"
            }
        };
        let what = format!("{kind} `{}`", stored.template);
        self.migration.ended.push((
            Some(id),
            Ended {
                what,
                on: None,
                entity: None,
                change,
            },
        ));
        self.release_cues(id, &stored.cues);
        let walk = match &stored.kind {
            v2::Kind::Actor(motion) => motion.walk.as_ref(),
            _ => None,
        };
        self.migration.removed.push(Removed {
            had_order: walk.is_some_and(|walk| walk.mover == v2::Mover::Game),
            id,
            entity: Some(self.entity(stored)),
            is_attached: stored.is_attached,
            template: self.defs.templates.find(&stored.template),
        });
    }

    pub(super) fn release_cues(&mut self, on: ObjectId, cues: &[v2::Handle]) {
        let cues = cues
            .iter()
            .map(|&cue| (on, Held::Cue(Handle::from_bits(cue))));
        self.migration.released.extend(cues);
    }

    fn blackboard(&mut self, stored: &v2::Object) -> Vec<Value> {
        let keys = &self.defs.keys;
        let mut blackboard = Vec::new();
        for v2::Variable(name, of, value) in &stored.blackboard {
            match keys.find(name) {
                Some(key) if stored_type(keys[key]) == *of => {
                    blackboard.resize(blackboard.len().max(key.index() + 1), Value::None);
                    blackboard[key.index()] = self.value(value);
                }
                Some(_) => self.report(stored, format!("key `{name}`"), Change::Reshaped),
                None => self.report(stored, format!("key `{name}`"), Change::Removed),
            }
        }
        blackboard
    }

    fn watchers(&self, stored: &[(v2::Watcher, Vec<u16>)]) -> Vec<(Watcher, u64)> {
        let watchers = stored.iter().map(|(watcher, parts)| {
            let masks = parts
                .iter()
                .filter_map(|&part| self.watch_masks.get(usize::from(part)));
            (
                self.watcher(*watcher),
                masks.fold(0, |all, mask| all | mask),
            )
        });
        let mut watchers: Vec<_> = watchers.collect();
        watchers.sort_unstable();
        watchers.dedup_by_key(|(watcher, _)| *watcher);
        watchers
    }

    fn controls(&self, controls: &v2::Controls) -> Controls {
        let v2::Controls {
            held,
            holds_confirm,
            holds_cancel,
            aim,
            steer,
            buffered,
        } = controls;
        let buffered = buffered.as_ref().and_then(|(name, time)| {
            Some((self.defs.inputs.find(name)?, Time::from_flicks(*time)))
        });
        Controls {
            held: self.held_inputs(held),
            held_answers: [*holds_confirm, *holds_cancel],
            aim: self.aim(*aim),
            steer: self.point(*steer, "its steering"),
            buffered,
        }
    }

    pub(super) fn aim(&self, aim: v2::Aim) -> Aim {
        match aim {
            v2::Aim::Ahead => Aim::Ahead,
            v2::Aim::Point(point) => Aim::Point(self.point(point, "its aim")),
            v2::Aim::Direction(offset) => Aim::Direction(self.point(offset, "its aim")),
            v2::Aim::Object(object) => Aim::Object(self.id(object)),
        }
    }
}

fn resolve_life(life: v2::Life) -> Life {
    match life {
        v2::Life::Alive => Life::Alive,
        v2::Life::Dead => Life::Dead,
        v2::Life::Despawned => Life::Despawned,
    }
}

/// Of two that a rename has made one, that which ends later is kept.
fn resolve_cooldowns(defs: &Defs, stored: &[v2::Cooldown]) -> Vec<Cooldown> {
    let mut cooldowns: Vec<Cooldown> = Vec::new();
    for cooldown in stored
        .iter()
        .filter_map(|stored| resolve_cooldown(defs, stored))
    {
        match cooldowns.iter_mut().find(|kept| kept.id == cooldown.id) {
            Some(kept) if kept.ends < cooldown.ends => *kept = cooldown,
            Some(_) => {}
            None => cooldowns.push(cooldown),
        }
    }
    cooldowns
}

fn resolve_cooldown(defs: &Defs, cooldown: &v2::Cooldown) -> Option<Cooldown> {
    let v2::Cooldown {
        ref name,
        missing,
        ends,
        length,
    } = *cooldown;
    Some(Cooldown {
        id: defs.cooldowns.find(name)?,
        missing,
        ends: Time::from_flicks(ends),
        length: Time::from_flicks(length),
    })
}

fn resolve_kit(defs: &Defs, kit: &v2::Kit) -> Kit {
    let v2::Kit {
        abilities,
        effects,
        radius,
        height,
    } = kit;
    Kit {
        abilities: abilities
            .iter()
            .filter_map(|name| defs.abilities.find(name))
            .collect(),
        effects: effects
            .iter()
            .filter_map(|name| defs.effects.find(name))
            .collect(),
        radius: *radius,
        height: *height,
    }
}

pub(super) fn watch_mask(defs: &Defs, part: &v2::Watchable) -> u64 {
    use sim::Change;
    let all = |mask, change: Change| mask | change.bits();
    match part {
        v2::Watchable::Tags => Change::TAGS.bits(),
        v2::Watchable::Life => Change::LIFE.bits(),
        v2::Watchable::Effects => Change::EFFECTS.bits(),
        v2::Watchable::Abilities => Change::ABILITIES.bits(),
        v2::Watchable::Variables => Change::VARIABLES.bits(),
        v2::Watchable::Controls => Change::INPUT_OR_MOTION.bits(),
        v2::Watchable::Senses => Change::SENSES.bits(),
        v2::Watchable::LevelOrTeam => Change::LEVEL_OR_TEAM.bits(),
        v2::Watchable::Attributes(names) => names
            .iter()
            .filter_map(|name| defs.attributes.find(name))
            .map(Change::attribute)
            .fold(0, all),
        v2::Watchable::Keys(names) => names
            .iter()
            .filter_map(|name| defs.keys.find(name))
            .map(Change::key)
            .fold(0, all),
    }
}
