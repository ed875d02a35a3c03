//! Brings actors, projectiles and zones into being.

mod catching;
mod immunities;
mod projectile;
mod redirect;
mod zone;

pub(crate) use projectile::{fly, on_impact, spend_projectile};
pub(crate) use redirect::{redirect, rewind_flight, turn_flight};
pub(crate) use zone::{close_zone, leave_zones, on_zone_period, scan_zone};

use glam::Vec3;
use hecs::Entity;
use smallvec::SmallVec;

use super::{abilities, attributes, effects};
use crate::base::events::{DespawnReason, EventKind};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{AttributeId, TeamId, TemplateId};
use crate::base::limits;
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{ActorDef, TemplateDef, TemplateKind};
use crate::rules::effects::Application;
use crate::sim::{AiWork, Change, Eval, Reader, Sim, Urgent, Work};
use crate::state::{
    Flight, Host, Life, ListenerOwner, Motion, Object, ObjectKind, Origin, Phase, Timer, ZoneState,
};

#[derive(Clone, Copy)]
pub(crate) struct SpawnRequest<'a> {
    pub template: TemplateId,
    /// A projectile's facing need not be level.
    pub pose: Pose,
    /// One that the game made. Without it, a new one.
    pub entity: Option<Entity>,
    pub owner: Option<ObjectId>,
    pub target: Option<ObjectId>,
    pub origin: Origin,
    pub level: Option<f64>,
    pub team: Option<TeamId>,
    pub given: &'a [(u16, Value)],
    /// Starting bases, in place of the template's.
    pub bases: &'a [(AttributeId, f64)],
}

/// Oldest first, leaving out the dead.
pub(crate) fn spawns_of<'a>(
    reader: Reader<'a>,
    owner: &'a Object,
    template: TemplateId,
) -> impl Iterator<Item = ObjectId> + use<'a> {
    let objects = &reader.state.objects;
    let is_one = move |&id: &ObjectId| {
        objects
            .get(id)
            .is_some_and(|it| it.template == template && it.life == Life::Alive)
    };
    owner.spawns.iter().copied().filter(is_one)
}

/// `None` when a limit is reached.
pub(crate) fn spawn(sim: &mut Sim<'_>, request: &SpawnRequest<'_>) -> Option<ObjectId> {
    let most = limits::SPAWNS.min(limits::ATTRIBUTE_CELLS / sim.defs.attributes.len().max(1));
    if sim.state.objects.len() >= most {
        sim.limit_reached(request.owner, "actors, projectiles and zones");
        return None;
    }
    // As much as a spawn adds to the allowance, so that spawning cannot buy more work.
    sim.charge_work(1 + limits::WORK_PER_SPAWN).then_some(())?;
    let def = &sim.defs.templates[request.template];
    let id = create_object(sim, def, request);
    let owner = request.owner.and_then(|owner| sim.state.entity_of(owner));
    let key = sim.emit(
        Some(id),
        EventKind::Spawned {
            template: request.template,
            owner,
            position: request.pose.position,
        },
    );
    sim.state.objects.get_mut(id)?.origin.cause = Some(key);
    sim.with_cause(Some(key), |sim| initialize(sim, id, def, request));
    Some(id)
}

/// Gives it a slot, an entity and an owner.
fn create_object(sim: &mut Sim<'_>, def: &TemplateDef, request: &SpawnRequest<'_>) -> ObjectId {
    let form = match def.kind {
        TemplateKind::Actor(_) => ObjectKind::Actor(Motion::default()),
        TemplateKind::Zone(_) => ObjectKind::Zone(ZoneState::default()),
        TemplateKind::Projectile(_) => ObjectKind::Projectile(Flight {
            velocity: Vec3::ZERO,
            since: sim.now(),
            target: request.target,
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
        request.pose.position,
        sim.up.level(request.pose.facing).normalize_or(Vec3::X),
    );
    let mut object = Object::new(request.template, Entity::DANGLING, form, home, sim.now());
    let owner = request.owner.and_then(|owner| sim.state.objects.get(owner));
    (object.owner, object.origin) = (request.owner, request.origin);
    object.credit = owner.and_then(|owner| owner.credit).or(request.owner);
    object.team = request
        .team
        .or(def.actor().and_then(|actor| actor.team))
        .or(owner.and_then(|owner| owner.team));
    object.level = request
        .level
        .or(def.actor().and_then(|actor| actor.level))
        .unwrap_or(1.0);
    (object.own_team, object.is_attached.0) = (object.team, request.entity.is_some());
    let id = sim.state.objects.insert(object);
    sim.state.attributes.reset(id);
    sim.state.index.present += 1;
    sim.add_components(id, request.entity);
    if let Some(owner) = request
        .owner
        .and_then(|owner| sim.state.objects.get_mut(owner))
    {
        owner.spawns.push(id);
    }
    id
}

/// While it is being made, `source` is its owner and `target` whom it was aimed at.
fn spawn_eval<'s>(sim: &'s Sim<'_>, id: ObjectId, request: &SpawnRequest<'_>) -> Eval<'s> {
    Eval {
        source: request.owner,
        target: request.target,
        ..sim.eval(id)
    }
}

fn initialize(sim: &mut Sim<'_>, id: ObjectId, def: &TemplateDef, request: &SpawnRequest<'_>) {
    let variables = sim.start_variables(
        &def.variables,
        request.given,
        || spawn_eval(sim, id, request),
        false,
    );
    let cues = def
        .cues
        .iter()
        .map(|&tag| sim.add_cue(tag, Some(id), None, 0.0))
        .collect();
    if let Some(object) = sim.state.objects.get_mut(id) {
        (object.variables, object.cues) = (variables, cues);
    }
    if let Some(lifetime) = &def.lifetime {
        let lifetime = spawn_eval(sim, id, request)
            .seconds(lifetime)
            .max(Time::from_millis(1));
        end_life_at(sim, id, sim.now() + lifetime);
    }
    def.tags.iter().for_each(|&tag| sim.add_tag(id, tag));
    match &def.kind {
        TemplateKind::Actor(actor) => initialize_actor(sim, id, actor, request),
        TemplateKind::Projectile(projectile) => {
            projectile::launch(sim, id, projectile, request.pose.facing)
        }
        TemplateKind::Zone(zone) => zone::open_zone(sim, id, zone),
    }
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(id, ListenerOwner::TemplateTrigger(index), trigger.topic);
    }
    sim.queue_hook(def.on_spawn, Host::Object(id), request.target.into());
    if let Some(owner) = request.owner {
        register_with_owner(sim, id, def, owner, request);
    }
}

fn initialize_actor(sim: &mut Sim<'_>, id: ObjectId, def: &ActorDef, request: &SpawnRequest<'_>) {
    let given = |attribute| {
        request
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
    attributes::initialize(sim, id, |sim, it| {
        given(it).or_else(|| spawn_eval(sim, id, request).number(own(it)?))
    });
    if let Some(object) = sim.state.objects.get(id) {
        let (entity, home) = (object.entity.0, object.home);
        sim.scene.add_body(sim.world, entity, def.body(), home);
        // The game puts its own where it means to; a summon may have been aimed into a wall.
        if request.owner.is_some() {
            sim.scene.teleport(sim.world, entity, home.position);
        }
    }
    sim.scratch.has_teleported = true;
    apply_innate_effects(sim, id, def);
    // Those effects may have raised a maximum, and a pool with no figure of its own starts full.
    for (attribute, pool) in sim
        .defs
        .attributes
        .iter()
        .filter(|_| !def.effects.is_empty())
    {
        let max = sim.state.attributes.get(id, attribute).max;
        if pool.is_pool
            && max.is_finite()
            && pool.default.or(given(attribute)).is_none()
            && own(attribute).is_none()
        {
            attributes::set_base(sim, id, attribute, max, None);
        }
    }
    def.abilities
        .iter()
        .for_each(|grant| _ = abilities::grant_def(sim, id, grant, id.into()));
    sim.enqueue(Work::Ai(AiWork::Wake(id)));
}

/// Applies those of the actor's own effects that it does not have.
pub(crate) fn apply_innate_effects(sim: &mut Sim<'_>, id: ObjectId, def: &ActorDef) {
    for &effect in &def.effects {
        let Some(object) = sim.state.objects.get(id) else {
            return;
        };
        let is_it = |&had| {
            sim.state
                .effects
                .get(had)
                .is_some_and(|had| had.def == effect && had.source == Some(id))
        };
        if !object.effects.iter().any(is_it) {
            _ = effects::apply(sim, &Application::new(effect, id, Some(id), object.level));
        }
    }
}

fn register_with_owner(
    sim: &mut Sim<'_>,
    id: ObjectId,
    def: &TemplateDef,
    owner: ObjectId,
    request: &SpawnRequest<'_>,
) {
    sim.notify_watchers(owner, Change::LIFE);
    if def.ends_with_owner && !sim.state.is_alive(owner) {
        sim.queue_urgent(Urgent::Despawn(id, DespawnReason::Orphaned));
    }
    let (Some(cap), Some(owner)) = (&def.cap, sim.state.objects.get(owner)) else {
        return;
    };
    let mut kin = sim.cells.objects.take();
    kin.extend(spawns_of(sim.reader(), owner, request.template));
    kin.truncate(
        kin.len()
            .saturating_sub(spawn_eval(sim, id, request).count(cap).max(1) as usize),
    );
    kin.iter()
        .for_each(|&oldest| sim.queue_urgent(Urgent::Despawn(oldest, DespawnReason::Dismissed)));
    sim.cells.objects.give(kin);
}

/// `Time::MAX` is never.
pub(crate) fn end_life_at(sim: &mut Sim<'_>, id: ObjectId, ends: Time) {
    if let Some(object) = sim.state.objects.get_mut(id) {
        object.ends = ends;
        sim.state
            .timers
            .schedule(ends, Phase::End, Timer::Lifetime(id));
    }
}

pub(crate) fn on_lifetime_end(sim: &mut Sim<'_>, id: ObjectId) {
    if let Some(object) = sim
        .state
        .present(id)
        .filter(|object| object.ends <= sim.state.now)
    {
        let reason = if object.life == Life::Dead {
            DespawnReason::Died
        } else {
            DespawnReason::Expired
        };
        sim.scratch.cause = object.origin.cause;
        sim.queue_urgent(Urgent::Despawn(id, reason));
    }
}

/// Keeps the set of objects that each step moves in line with this one, and lets it catch up
/// with a step that is under way.
pub(crate) fn note_motion_changed(sim: &mut Sim<'_>, id: ObjectId) {
    let is_in_motion = sim.state.objects.get(id).is_some_and(Object::is_in_motion);
    sim.state.index.moving.set(id.slot(), is_in_motion);
    if is_in_motion && sim.now() < sim.scratch.step_end {
        sim.state
            .timers
            .schedule(sim.now(), Phase::Motion, Timer::Move(id));
    }
    sim.notify_watchers(id, Change::CONTROLS);
}
