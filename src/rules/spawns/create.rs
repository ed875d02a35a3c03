//! Spawns an actor, a projectile or a zone from its template.

use glam::Vec3;
use hecs::Entity;

use super::{flight, lifetime, owners, zones};
use crate::base::events::EventKind;
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AttributeId, TeamId, TemplateId};
use crate::base::limits::{self, Limit};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{ActorDef, Radius, TemplateDef, TemplateKind};
use crate::rules::effects::Application;
use crate::rules::{abilities, attributes, effects};
use crate::sim::{AiWork, Eval, Sim, Work};
use crate::state::{Flight, Host, ListenerOwner, Motion, Object, ObjectKind, Origin, ZoneState};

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
    /// Values for the template's variables, by slot.
    pub given: &'a [(u16, Value)],
    /// Starting bases, in place of the template's.
    pub bases: &'a [(AttributeId, f64)],
}

impl SpawnRequest<'_> {
    /// While `spawned` is being made, `source` is its owner and `target` whom it was aimed at.
    fn eval<'s>(&self, sim: &'s Sim<'_>, spawned: ObjectId) -> Eval<'s> {
        Eval {
            source: self.owner,
            target: self.target,
            ..sim.eval(spawned)
        }
    }

    /// If an attribute is given twice, the last counts.
    fn base_of(&self, attribute: AttributeId) -> Option<f64> {
        let entry = self.bases.iter().rfind(|(given, _)| *given == attribute);
        entry.map(|&(_, base)| base)
    }
}

/// `None` when a limit is reached, in a preview, and on a client for what would be a stand-in.
pub(crate) fn spawn(sim: &mut Sim<'_>, request: &SpawnRequest<'_>) -> Option<ObjectId> {
    if let Some(prediction) = sim.read_scratch.prediction()
        && (request.owner != prediction.actor
            || sim.defs.templates[request.template].actor().is_some())
    {
        return None;
    }
    if sim.scratch.is_preview {
        sim.scratch.has_left_out = true;
        return None;
    }
    if let Some(limit) =
        Limit::passed_by_spawns(sim.state.objects.len() + 1, sim.defs.attributes.len())
    {
        let what = match limit {
            Limit::AttributeCells => "the attributes of all spawns together",
            _ => "actors, projectiles and zones",
        };
        sim.limit_reached(request.owner, limit, what);
        return None;
    }
    // As much as a spawn adds to the allowance, so that spawning cannot buy more work.
    if !sim.charge_work(1 + limits::WORK_PER_SPAWN) {
        return None;
    }
    let def = &sim.defs.templates[request.template];
    let id = insert_object(sim, def, request);
    let spawned = EventKind::Spawned {
        template: request.template,
        owner: request.owner.and_then(|owner| sim.state.entity_of(owner)),
        position: request.pose.position,
    };
    let cause = Some(sim.emit(Some(id), spawned));
    sim.state.objects[id].origin.cause = cause;
    sim.with_cause(cause, |sim| initialize(sim, id, def, request));
    Some(id)
}

/// Gives it a slot, an entity and an owner.
fn insert_object(sim: &mut Sim<'_>, def: &TemplateDef, request: &SpawnRequest<'_>) -> ObjectId {
    let kind = match def.kind {
        TemplateKind::Actor(_) => ObjectKind::Actor(Motion::default()),
        TemplateKind::Zone(_) => ObjectKind::Zone(ZoneState::default()),
        TemplateKind::Projectile(_) => {
            ObjectKind::Projectile(Flight::new(sim.now(), request.target))
        }
    };
    let facing = sim.up.level(request.pose.facing).normalize_or(Vec3::X);
    let home = Pose::new(request.pose.position, facing);
    let owner = request.owner.and_then(|owner| sim.state.objects.get(owner));
    let template_team = def.actor().and_then(|actor| actor.team);
    let template_level = def.actor().and_then(|actor| actor.level);

    let mut object = Object::new(request.template, Entity::DANGLING, kind, home, sim.now());
    object.is_attached = request.entity.is_some();
    object.origin = request.origin;
    object.owner = request.owner;
    object.credit = owner.and_then(|owner| owner.credit).or(request.owner);
    object.level = request.level.or(template_level).unwrap_or(1.0);
    let owner_team = owner.and_then(|owner| owner.team);
    object.team = request.team.or(template_team).or(owner_team);
    object.own_team = object.team;
    object.keeps_team = request.team.is_some() && request.owner.is_some();

    let id = sim.state.objects.insert(object);
    sim.state.attributes.reset(id);
    sim.state.index.present += 1;
    sim.add_components(id, request.entity);
    sim.state.index_place(sim.defs, id);
    owners::join_owner(sim, id);
    id
}

fn initialize(sim: &mut Sim<'_>, id: ObjectId, def: &TemplateDef, request: &SpawnRequest<'_>) {
    let eval = || request.eval(sim, id);
    let variables = sim.start_variables(&def.variables, request.given, eval, false);
    sim.state.objects[id].variables = variables;
    for &tag in &def.cues {
        let cue = sim.add_cue(tag, Some(id), None, 0.0);
        sim.state.objects[id].cues.push(cue);
    }
    if let Some(lifetime) = &def.lifetime {
        // At least a millisecond, so that spawns which replace each other cannot stop the clock.
        let lifetime = request.eval(sim, id).seconds(lifetime);
        lifetime::end_life_at(sim, id, sim.now() + lifetime.max(Time::from_millis(1)));
    }
    for &tag in &def.tags {
        sim.add_tag(id, tag);
    }
    match &def.kind {
        TemplateKind::Actor(actor) => initialize_actor(sim, id, actor, request),
        TemplateKind::Projectile(projectile) => {
            // It was listed before it had a size.
            if let Radius::Variable(_) = projectile.radius {
                sim.state.index_place(sim.defs, id);
            }
            flight::launch(sim, id, projectile, request.pose.facing)
        }
        TemplateKind::Zone(zone) => zones::open(sim, id, zone),
    }
    // After it is set up, which its triggers should not hear.
    for (index, trigger) in (0..).zip(&def.triggers) {
        sim.listen(id, ListenerOwner::TemplateTrigger(index), trigger.topic);
    }
    sim.queue_hook(def.on_spawn, Host::Object(id), request.target.into());

    if let Some(owner) = request.owner {
        owners::announce_to_owner(sim, id, owner);
        if let Some(cap) = &def.cap {
            let cap = request.eval(sim, id).count(cap).max(1);
            owners::dismiss_oldest(sim, owner, request.template, cap as usize);
        }
    }
}

fn initialize_actor(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    def: &ActorDef,
    request: &SpawnRequest<'_>,
) {
    attributes::initialize(sim, actor, |sim, attribute| {
        let from_template = || {
            let base = template_base(def, attribute)?;
            request.eval(sim, actor).number(base)
        };
        request.base_of(attribute).or_else(from_template)
    });

    let Object { entity, home, .. } = sim.state.objects[actor];
    sim.scene.add_body(sim.world, entity, def.body(), home);
    // The game puts its own where it means to; a summon may have been aimed into a wall.
    if request.owner.is_some() {
        sim.scene.teleport(sim.world, entity, home.position);
    } else if def.speed.is_some() && sim.scene.has_floors() {
        // In the air it would hover, and walk there. One that cannot walk may be meant to hang.
        sim.enqueue(Work::Fall(actor));
    }
    sim.note_body_added(actor);
    sim.note_appeared(actor);

    if !def.effects.is_empty() {
        apply_innate_effects(sim, actor, def);
        fill_pools(sim, actor, def, request);
    }
    for grant in &def.abilities {
        // A limit that refuses it has sent its own fault.
        _ = abilities::grant_def(sim, actor, grant, actor.into());
    }
    sim.enqueue(Work::Ai(AiWork::Wake(actor)));
}

fn template_base(def: &ActorDef, attribute: AttributeId) -> Option<&Expr> {
    let entry = def.attributes.iter().find(|(own, _)| *own == attribute);
    entry.map(|(_, base)| base)
}

/// A pool with no starting value of its own starts full, even if innate effects raised its maximum.
fn fill_pools(sim: &mut Sim<'_>, actor: ObjectId, def: &ActorDef, request: &SpawnRequest<'_>) {
    for (attribute, pool) in sim.defs.attributes.iter() {
        let starts_full = pool.is_pool
            && pool.default.is_none()
            && request.base_of(attribute).is_none()
            && template_base(def, attribute).is_none();
        let max = sim.state.attributes.get(actor, attribute).max;
        if starts_full && max.is_finite() {
            attributes::set_base(sim, actor, attribute, max, None);
        }
    }
}

/// Applies those of the template's effects that the actor does not have from itself.
pub(crate) fn apply_innate_effects(sim: &mut Sim<'_>, actor: ObjectId, def: &ActorDef) {
    for &effect in &def.effects {
        let is_innate_copy = |&handle: &EffectHandle| {
            let active = &sim.state.effects[handle];
            active.def == effect && active.source == Some(actor)
        };
        let object = &sim.state.objects[actor];
        if !object.effects.iter().any(is_innate_copy) {
            let application = Application::new(effect, actor, Some(actor), object.level);
            // A refusal has sent its own event.
            _ = effects::apply(sim, &application);
        }
    }
}
