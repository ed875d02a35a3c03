//! What can be spawned: actors, projectiles and zones.

use std::sync::Arc;

use super::abilities::GrantDef;
use super::ai::MindDef;
use super::steps::{ProgramId, TriggerDef, Variable};
use super::targeting::{Filter, Finds, Selector, SelectorShape};
use crate::base::ids::{AttributeId, EffectId, TagId, TeamId};
use crate::base::scene::{Body, MAX_EXTENT};
use crate::base::time::Time;
use crate::content::expr::{Expr, Value, Word};

#[derive(Debug, Default)]
pub(crate) struct TemplateDef {
    pub label: Arc<str>,
    pub kind: TemplateKind,
    pub tags: Vec<TagId>,
    pub cues: Vec<TagId>,
    pub variables: Vec<Variable>,
    pub lifetime: Option<Expr>,
    /// How many one owner may have. The oldest makes way.
    pub cap: Option<Expr>,
    pub ends_with_owner: bool,
    pub triggers: Vec<TriggerDef>,
    pub on_spawn: Option<ProgramId>,
    pub on_expire: Option<ProgramId>,
    pub on_end: Option<ProgramId>,
}

impl TemplateDef {
    #[inline]
    pub fn actor(&self) -> Option<&ActorDef> {
        match &self.kind {
            TemplateKind::Actor(actor) => Some(actor),
            _ => None,
        }
    }

    #[inline]
    pub fn projectile(&self) -> Option<&ProjectileDef> {
        match &self.kind {
            TemplateKind::Projectile(projectile) => Some(projectile),
            _ => None,
        }
    }

    /// Of an actor's body, or of a projectile. A zone has none. `variables` are the spawn's.
    #[inline]
    pub fn radius(&self, variables: &[Value]) -> f32 {
        match &self.kind {
            TemplateKind::Actor(actor) => actor.radius,
            TemplateKind::Projectile(projectile) => projectile.radius(variables),
            TemplateKind::Zone(_) => 0.0,
        }
    }

    pub fn catches_projectiles(&self) -> bool {
        self.zone().is_some_and(ZoneDef::catches_projectiles)
    }

    pub fn zone(&self) -> Option<&ZoneDef> {
        match &self.kind {
            TemplateKind::Zone(zone) => Some(zone),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) enum TemplateKind {
    Actor(Box<ActorDef>),
    Projectile(Box<ProjectileDef>),
    Zone(Box<ZoneDef>),
}

impl Default for TemplateKind {
    fn default() -> Self {
        Self::Actor(Box::default())
    }
}

#[derive(Debug, Default)]
pub(crate) struct ActorDef {
    /// Without one, it goes by its height.
    pub gravity: Option<f32>,
    /// Whether it takes links of these kinds.
    pub jumps: bool,
    pub drops: bool,
    /// Without one, its owner's.
    pub team: Option<TeamId>,
    pub level: Option<f64>,
    /// Starting bases, by attribute.
    pub attributes: Vec<(AttributeId, Expr)>,
    pub abilities: Vec<GrantDef>,
    pub effects: Vec<EffectId>,
    pub radius: f32,
    pub height: f32,
    /// Units a second.
    pub speed: Option<Expr>,
    /// Degrees a second. Without one it turns at once.
    pub turn_rate: Option<Expr>,
    /// Whether running out of the vital attribute leaves it alive.
    pub survives_depletion: bool,
    /// How long after death it is despawned. Without one it stays.
    pub corpse: Option<Time>,
    pub mind: MindDef,
}

impl ActorDef {
    pub fn body(&self) -> Body {
        Body::capsule(self.radius, self.height)
    }
}

#[derive(Debug)]
pub(crate) struct ProjectileDef {
    pub speed: Expr,
    pub max_speed: Option<Expr>,
    pub gravity: Option<Expr>,
    /// Acceleration toward its target.
    pub homing: Option<Expr>,
    /// Toward its target, in degrees a second.
    pub turn_rate: Option<Expr>,
    /// Whether it turns harder than that where it would miss. With no turn rate it turns at once.
    pub always_arrives: bool,
    pub radius: Radius,
    /// How many actors it passes through.
    pub pierce: Expr,
    pub bounce: Option<Bounce>,
    pub filter: Filter,
    pub on_hit: Option<ProgramId>,
    pub on_wall: Option<ProgramId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Radius {
    Fixed(f32),
    /// Worked out as it is spawned, and kept in this variable so that saves hold it.
    Variable(u16),
}

impl ProjectileDef {
    #[inline]
    pub fn radius(&self, variables: &[Value]) -> f32 {
        match self.radius {
            Radius::Fixed(radius) => radius,
            Radius::Variable(slot) => {
                let radius = variables.get(usize::from(slot)).map_or(0.0, Value::number);
                (radius as f32).clamp(0.0, MAX_EXTENT)
            }
        }
    }

    #[inline]
    pub fn steers(&self) -> bool {
        self.turn_rate.is_some() || self.always_arrives
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounce {
    pub bounciness: f32,
    pub friction: f32,
    /// The wall after this many stops it.
    pub limit: u32,
}

#[derive(Debug)]
pub(crate) struct ZoneDef {
    pub barrier: Option<super::BarrierDef>,
    pub area: Selector,
    pub follows_owner: bool,
    /// Held on whoever is inside.
    pub effects: Vec<EffectId>,
    pub linger: Time,
    /// Whether an effect that ends on an occupant is applied again.
    pub reapplies: bool,
    pub period: Option<Expr>,
    pub on_enter: Option<ProgramId>,
    pub on_leave: Option<ProgramId>,
    pub on_period: Option<ProgramId>,
}

impl ZoneDef {
    /// Whether its area is wherever its owner is.
    pub fn is_aura(&self) -> bool {
        match &self.area.from {
            Some(from) => from.names(Word::Source) || self.follows_owner && from.names(Word::Me),
            None => self.follows_owner,
        }
    }

    /// Whether its area swings round as its owner turns.
    pub fn turns_with_owner(&self) -> bool {
        let area = &self.area;
        let is_round = matches!(area.shape, SelectorShape::Radius(_));
        self.follows_owner && !is_round && area.from.is_none() && area.toward.is_none()
    }

    /// Whether anything happens when something comes in or goes out.
    pub fn notices_entry(&self) -> bool {
        !self.effects.is_empty() || self.on_enter.is_some() || self.on_leave.is_some()
    }

    /// Whether it is only a timer with a place.
    pub fn has_no_area(&self) -> bool {
        matches!(self.area.shape, SelectorShape::Listed(Expr::Nothing))
    }

    /// Whether it stays where it is put, and its size is plain numbers.
    pub fn is_fixed(&self) -> bool {
        let is_plain = |size: &Expr| size.constant().is_some();
        let has_plain_size = match &self.area.shape {
            SelectorShape::Radius(size) | SelectorShape::Cone { range: size, .. } => is_plain(size),
            SelectorShape::Box {
                length,
                width,
                height,
            } => [length, width, height].into_iter().all(is_plain),
            SelectorShape::Sweep { range, radius, .. } => {
                is_plain(range) && radius.as_ref().is_none_or(is_plain)
            }
            _ => true,
        };
        has_plain_size && !self.follows_owner
    }

    pub fn catches_projectiles(&self) -> bool {
        self.area.finds == Finds::Projectiles
    }
}
