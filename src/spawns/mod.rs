//! Brings actors, projectiles and zones into being.

mod catching;
mod immunities;
mod projectile;
mod redirect;
mod zone;

use glam::Vec3;
use hecs::Entity;
use smallvec::SmallVec;

use crate::content::{ActorDef, TemplateDef, TemplateKind};
use crate::effects::Application;
use crate::events::{DespawnReason, EventKind};
use crate::expr::Value;
use crate::handles::{Handle, ThingId};
use crate::ids::{AttributeId, TeamId, TemplateId};
use crate::limits;
use crate::scene::Pose;
use crate::sim::{AiWork, Change, Eval, Look, Sim, Urgent, Work};
use crate::state::{
    Area, Flight, Form, Host, Life, Listening, Motion, Origin, Phase, Thing, Timer,
};
use crate::time::Time;

#[derive(Clone, Copy)]
pub(crate) struct Birth<'a> {
    pub template: TemplateId,
    /// A projectile's facing need not be level.
    pub pose: Pose,
    /// One that the game made. Without it, a new one.
    pub entity: Option<Entity>,
    pub owner: Option<ThingId>,
    pub target: Option<ThingId>,
    pub origin: Origin,
    pub level: Option<f64>,
    pub team: Option<TeamId>,
    pub given: &'a [(u16, Value)],
    /// Starting bases, in place of the template's.
    pub bases: &'a [(AttributeId, f64)],
}

impl<'a> Look<'a> {
    /// Oldest first, leaving out the dead.
    pub fn spawns_of(
        &self,
        owner: &'a Thing,
        template: TemplateId,
    ) -> impl Iterator<Item = ThingId> + use<'a> {
        let things = &self.state.things;
        let is_one = move |&id: &ThingId| {
            things
                .get(id)
                .is_some_and(|it| it.template == template && it.life == Life::Alive)
        };
        owner.spawns.iter().copied().filter(is_one)
    }
}

impl Sim<'_> {
    /// `None` when a limit is reached.
    pub fn spawn(&mut self, birth: &Birth<'_>) -> Option<ThingId> {
        let most = limits::SPAWNS.min(limits::ATTRIBUTE_CELLS / self.defs.attributes.len().max(1));
        if self.state.things.len() >= most {
            self.limit_reached(birth.owner, "actors, projectiles and zones");
            return None;
        }
        // As much as a spawn adds to the allowance, so that spawning cannot buy more work.
        self.spend(1 + limits::WORK_PER_SPAWN).then_some(())?;
        let def = &self.defs.templates[birth.template];
        let id = self.enrol(def, birth);
        let owner = birth.owner.and_then(|owner| self.state.entity_of(owner));
        let key = self.emit(
            Some(id),
            EventKind::Spawned {
                template: birth.template,
                owner,
                position: birth.pose.position,
            },
        );
        self.state.things.get_mut(id)?.origin.cause = Some(key);
        self.because(Some(key), |sim| sim.equip(id, def, birth));
        Some(id)
    }

    /// Gives it a slot, an entity and an owner.
    fn enrol(&mut self, def: &TemplateDef, birth: &Birth<'_>) -> ThingId {
        let form = match def.kind {
            TemplateKind::Actor(_) => Form::Actor(Motion::default()),
            TemplateKind::Zone(_) => Form::Zone(Area::default()),
            TemplateKind::Projectile(_) => Form::Projectile(Flight {
                velocity: Vec3::ZERO,
                since: self.now(),
                target: birth.target,
                impact: None,
                already_hit: SmallVec::new(),
                bounces: 0,
                is_resting: false,
                is_at_zone: false,
                met_zone: None,
                earliest: Time::ZERO,
            }),
        };
        let home = Pose::new(
            birth.pose.position,
            self.up.level(birth.pose.facing).normalize_or(Vec3::X),
        );
        let mut thing = Thing::new(birth.template, Entity::DANGLING, form, home, self.now());
        let owner = birth.owner.and_then(|owner| self.state.things.get(owner));
        (thing.owner, thing.origin) = (birth.owner, birth.origin);
        thing.credit = owner.and_then(|owner| owner.credit).or(birth.owner);
        thing.team = birth
            .team
            .or(def.actor().and_then(|actor| actor.team))
            .or(owner.and_then(|owner| owner.team));
        thing.level = birth
            .level
            .or(def.actor().and_then(|actor| actor.level))
            .unwrap_or(1.0);
        (thing.own_team, thing.is_attached.0) = (thing.team, birth.entity.is_some());
        let id = self.state.things.insert(thing);
        self.state.attributes.reset(id);
        self.state.index.present += 1;
        self.embody(id, birth.entity);
        if let Some(owner) = birth
            .owner
            .and_then(|owner| self.state.things.get_mut(owner))
        {
            owner.spawns.push(id);
        }
        id
    }

    /// While it is being made, `source` is its owner and `target` whom it was aimed at.
    fn at_birth(&self, id: ThingId, birth: &Birth<'_>) -> Eval<'_> {
        Eval {
            source: birth.owner,
            target: birth.target,
            ..self.at(id)
        }
    }

    fn equip(&mut self, id: ThingId, def: &TemplateDef, birth: &Birth<'_>) {
        let variables = self.start_variables(
            &def.variables,
            birth.given,
            || self.at_birth(id, birth),
            false,
        );
        let cues = def
            .cues
            .iter()
            .map(|&tag| self.add_cue(tag, Some(id), None, 0.0))
            .collect();
        if let Some(thing) = self.state.things.get_mut(id) {
            (thing.variables, thing.cues) = (variables, cues);
        }
        if let Some(lifetime) = &def.lifetime {
            let lifetime = self
                .at_birth(id, birth)
                .seconds(lifetime)
                .max(Time::from_millis(1));
            self.end_life_at(id, self.now() + lifetime);
        }
        def.tags.iter().for_each(|&tag| self.add_tag(id, tag));
        match &def.kind {
            TemplateKind::Actor(actor) => self.equip_actor(id, actor, birth),
            TemplateKind::Projectile(projectile) => self.launch(id, projectile, birth.pose.facing),
            TemplateKind::Zone(zone) => self.open_zone(id, zone),
        }
        for (index, trigger) in (0..).zip(&def.triggers) {
            self.listen(id, Listening::TemplateTrigger(index), trigger.topic);
        }
        self.hook(def.on_spawn, Host::Thing(id), birth.target.into());
        if let Some(owner) = birth.owner {
            self.settle_with_owner(id, def, owner, birth);
        }
    }

    fn equip_actor(&mut self, id: ThingId, def: &ActorDef, birth: &Birth<'_>) {
        let given = |attribute| {
            birth
                .bases
                .iter()
                .rfind(|base| base.0 == attribute)
                .map(|base| base.1)
        };
        let own = |attribute| {
            def.attributes
                .iter()
                .find(|base| base.0 == attribute)
                .map(|base| &base.1)
        };
        self.start_attributes(id, |sim, it| {
            given(it).or_else(|| sim.at_birth(id, birth).number(own(it)?))
        });
        if let Some(thing) = self.state.things.get(id) {
            let (entity, home) = (thing.entity.0, thing.home);
            self.scene.add_body(self.world, entity, def.body(), home);
            // The game puts its own where it means to; a summon may have been aimed into a wall.
            if birth.owner.is_some() {
                self.scene.teleport(self.world, entity, home.position);
            }
        }
        self.scratch.has_jumped = true;
        self.apply_innate_effects(id, def);
        // Those effects may have raised a maximum, and a pool with no figure of its own starts full.
        for (attribute, pool) in self
            .defs
            .attributes
            .iter()
            .filter(|_| !def.effects.is_empty())
        {
            let max = self.state.attributes.get(id, attribute).max;
            if pool.is_pool
                && max.is_finite()
                && pool.default.or(given(attribute)).is_none()
                && own(attribute).is_none()
            {
                self.set_base(id, attribute, max, None);
            }
        }
        def.abilities
            .iter()
            .for_each(|grant| _ = self.grant_def(id, grant, id.into()));
        self.enqueue(Work::Ai(AiWork::Wake(id)));
    }

    /// Applies those of the actor's own effects that it does not have.
    pub fn apply_innate_effects(&mut self, id: ThingId, def: &ActorDef) {
        for &effect in &def.effects {
            let Some(thing) = self.state.things.get(id) else {
                return;
            };
            let is_it = |&had| {
                self.state
                    .effects
                    .get(had)
                    .is_some_and(|had| had.def == effect && had.source == Some(id))
            };
            if !thing.effects.iter().any(is_it) {
                _ = self.apply_effect(&Application::new(effect, id, Some(id), thing.level));
            }
        }
    }

    fn settle_with_owner(
        &mut self,
        id: ThingId,
        def: &TemplateDef,
        owner: ThingId,
        birth: &Birth<'_>,
    ) {
        self.touch(owner, Change::LIFE);
        if def.ends_with_owner && !self.state.is_alive(owner) {
            self.urge(Urgent::Despawn(id, DespawnReason::Orphaned));
        }
        let (Some(cap), Some(owner)) = (&def.cap, self.state.things.get(owner)) else {
            return;
        };
        let mut kin = self.cells.things.take();
        kin.extend(self.look().spawns_of(owner, birth.template));
        kin.truncate(
            kin.len()
                .saturating_sub(self.at_birth(id, birth).count(cap).max(1) as usize),
        );
        kin.iter()
            .for_each(|&oldest| self.urge(Urgent::Despawn(oldest, DespawnReason::Dismissed)));
        self.cells.things.give(kin);
    }

    /// `Time::MAX` is never.
    pub fn end_life_at(&mut self, id: ThingId, ends: Time) {
        if let Some(thing) = self.state.things.get_mut(id) {
            thing.ends = ends;
            self.state
                .timers
                .schedule(ends, Phase::End, Timer::Lifetime(id));
        }
    }

    pub fn on_lifetime_end(&mut self, id: ThingId) {
        if let Some(thing) = self
            .state
            .present(id)
            .filter(|thing| thing.ends <= self.state.now)
        {
            let reason = if thing.life == Life::Dead {
                DespawnReason::Died
            } else {
                DespawnReason::Expired
            };
            self.scratch.cause = thing.origin.cause;
            self.urge(Urgent::Despawn(id, reason));
        }
    }

    /// Keeps the set of things that each step moves in line with this one, and lets it catch up
    /// with a step that is under way.
    pub fn note_motion_changed(&mut self, id: ThingId) {
        let is_in_motion = self.state.things.get(id).is_some_and(Thing::is_in_motion);
        self.state.index.moving.set(id.slot(), is_in_motion);
        if is_in_motion && self.now() < self.scratch.step_end {
            self.state
                .timers
                .schedule(self.now(), Phase::Motion, Timer::Move(id));
        }
        self.touch(id, Change::CONTROLS);
    }
}
