//! Actors, projectiles and zones.

use glam::Vec3;
use hecs::Entity;
use smallvec::SmallVec;

use super::guard::Guard;
use super::run::Origin;
use super::{AgeList, Clock, Flight, ModifierSums, Motion, Paced, ZoneState};
use crate::base::handles::{CueHandle, EffectHandle, GrantHandle, ObjectId, RunHandle};
use crate::base::ids::{AttributeId, CooldownId, Id, InputId, TagId, TeamId, TemplateId};
use crate::base::scene::Pose;
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::expr::Value;
use crate::content::{Operation, Topic};
use crate::state::reuse::clone_in_place;

/// Lists of handles are oldest first. What effects change comes first, to share cache lines.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct Object {
    pub life: Life,
    pub is_actor: bool,
    pub template: TemplateId,
    pub team: Option<TeamId>,
    pub entity: Entity,
    /// Whether the game made its entity.
    pub is_attached: bool,

    /// Sorted by who listens.
    pub listeners: Vec<Listener>,
    pub effects: SmallVec<[EffectHandle; 6]>,
    /// Sorted by effect.
    pub modifiers: SmallVec<[Modifier; 4]>,
    /// Each is told once, when something in its mask changes.
    pub watchers: Vec<(Watcher, u64)>,
    /// At least every bit of the watchers' masks, so that other changes need not search them.
    pub watched: u64,
    /// The interceptors, immunities and ability modifiers of its active effects, oldest effect first.
    pub guards: SmallVec<[Guard; 2]>,

    pub modifier_sums: ModifierSums,
    pub tags: Tags,
    /// Added by the game, once for each count.
    pub loose_tags: Vec<TagId>,
    pub level: f64,
    /// What `team` is when no effect lends it another.
    pub own_team: Option<TeamId>,
    /// Whether the game gave this spawn its team, so that it does not follow its owner's.
    pub keeps_team: bool,
    pub grants: SmallVec<[GrantHandle; 4]>,
    pub runs: SmallVec<[RunHandle; 2]>,
    pub cooldowns: SmallVec<[Cooldown; 2]>,
    /// The run whose montage plays.
    pub montage: Option<RunHandle>,
    pub controls: Controls,
    /// By key, and only as long as the highest key that was set.
    pub blackboard: Vec<Value>,

    pub owner: Option<ObjectId>,
    /// The first of its line of owners, who is credited with its kills.
    pub credit: Option<ObjectId>,
    pub spawns: AgeList<ObjectId>,
    pub origin: Origin,
    pub spawned: Time,
    /// When its lifetime or its corpse runs out. `Time::MAX` for never.
    pub ends: Time,
    /// Where it was spawned.
    pub home: Pose,
    /// Where a projectile or a zone is, or where an actor was when the crate despawned it.
    pub pose: Option<Pose>,
    pub variables: Vec<Value>,
    pub cues: SmallVec<[CueHandle; 1]>,
    pub kind: ObjectKind,
    /// Those that are off the fight's, sorted by what they are for.
    pub clocks: Vec<(Paced, Clock)>,
}

clone_in_place! {
    Object {
        life, is_actor, template, team, entity, is_attached, watched, modifier_sums, tags,
        level, own_team, keeps_team, montage, controls, owner, credit, origin,
        spawned, ends, home, pose, kind, spawns
    }
    slices {
        guards, modifiers, effects, grants, runs, cooldowns, cues
    }
    lists {
        listeners, watchers, clocks, loose_tags, blackboard, variables
    }
}

impl Object {
    pub fn new(
        template: TemplateId,
        entity: Entity,
        kind: ObjectKind,
        home: Pose,
        now: Time,
    ) -> Self {
        let is_actor = matches!(kind, ObjectKind::Actor(_));
        Self {
            life: Life::Alive,
            is_actor,
            template,
            team: None,
            entity,
            is_attached: false,

            listeners: Vec::new(),
            watchers: Vec::new(),
            watched: 0,
            modifier_sums: ModifierSums::default(),
            guards: SmallVec::new(),
            modifiers: SmallVec::new(),
            effects: SmallVec::new(),
            tags: Tags::default(),
            loose_tags: Vec::new(),
            level: 1.0,
            own_team: None,
            keeps_team: false,
            grants: SmallVec::new(),
            runs: SmallVec::new(),
            cooldowns: SmallVec::new(),
            montage: None,
            controls: Controls::default(),
            blackboard: Vec::new(),
            owner: None,
            credit: None,
            spawns: AgeList::default(),
            origin: Origin::default(),
            spawned: now,
            ends: Time::MAX,
            home,
            pose: (!is_actor).then_some(home),
            variables: Vec::new(),
            cues: SmallVec::new(),
            kind,
            clocks: Vec::new(),
        }
    }

    #[inline]
    pub fn is_actor(&self) -> bool {
        self.is_actor
    }

    #[inline]
    pub fn motion(&self) -> Option<&Motion> {
        match &self.kind {
            ObjectKind::Actor(motion) => Some(motion),
            _ => None,
        }
    }

    #[inline]
    pub fn motion_mut(&mut self) -> Option<&mut Motion> {
        match &mut self.kind {
            ObjectKind::Actor(motion) => Some(motion),
            _ => None,
        }
    }

    #[inline]
    pub fn flight(&self) -> Option<&Flight> {
        match &self.kind {
            ObjectKind::Projectile(flight) => Some(flight),
            _ => None,
        }
    }

    #[inline]
    pub fn zone(&self) -> Option<&ZoneState> {
        match &self.kind {
            ObjectKind::Zone(zone) => Some(zone),
            _ => None,
        }
    }

    #[inline]
    pub fn zone_mut(&mut self) -> Option<&mut ZoneState> {
        match &mut self.kind {
            ObjectKind::Zone(zone) => Some(zone),
            _ => None,
        }
    }

    /// Whether each step must move it.
    pub fn is_in_motion(&self) -> bool {
        match &self.kind {
            _ if self.life != Life::Alive => false,
            ObjectKind::Actor(motion) => self.is_driven() || motion.turn.is_some(),
            ObjectKind::Projectile(flight) => !flight.is_resting,
            ObjectKind::Zone(_) => false,
        }
    }

    /// Whether the fight moves the actor: it is alive, and steers, walks or dashes.
    #[inline]
    pub fn is_driven(&self) -> bool {
        self.life == Life::Alive && self.is_told_to_move()
    }

    #[inline]
    fn is_told_to_move(&self) -> bool {
        let has_move = |motion: &Motion| {
            motion.walk.is_some()
                || motion.dash.is_some()
                || motion.leap.is_some()
                || motion.root_moved.is_some()
        };
        self.controls.steer != Vec3::ZERO || self.motion().is_some_and(has_move)
    }

    pub fn is_airborne(&self) -> bool {
        self.motion().is_some_and(|motion| motion.leap.is_some())
    }

    /// Whether the actor steers, walks or dashes, or the game walks it.
    pub fn is_moving(&self) -> bool {
        let is_walked = |motion: &Motion| motion.tracking.velocity != Vec3::ZERO;
        self.is_told_to_move() || self.motion().is_some_and(is_walked)
    }

    /// In units a second.
    pub fn velocity(&self) -> Vec3 {
        match &self.kind {
            ObjectKind::Actor(motion) if self.is_told_to_move() => motion.velocity,
            ObjectKind::Actor(motion) => motion.tracking.velocity,
            ObjectKind::Projectile(flight) => flight.velocity,
            ObjectKind::Zone(_) => Vec3::ZERO,
        }
    }

    #[inline]
    pub fn cooldown(&self, id: CooldownId) -> Option<&Cooldown> {
        self.cooldowns.iter().find(|cooldown| cooldown.id == id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    Dead,
    /// Despawned. It stays as a ghost, its attributes frozen, while anything refers to it.
    Despawned,
}

#[derive(Debug)]
#[allow(
    clippy::large_enum_variant,
    reason = "each step reads an actor's motion, so it is not boxed"
)]
pub(crate) enum ObjectKind {
    Actor(Motion),
    Projectile(Flight),
    Zone(ZoneState),
}

impl Clone for ObjectKind {
    fn clone(&self) -> Self {
        match self {
            Self::Actor(motion) => Self::Actor(motion.clone()),
            Self::Projectile(flight) => Self::Projectile(flight.clone()),
            Self::Zone(area) => Self::Zone(area.clone()),
        }
    }

    fn clone_from(&mut self, other: &Self) {
        match (self, other) {
            (Self::Actor(to), Self::Actor(from)) => to.clone_from(from),
            (to, from) => *to = from.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Modifier {
    pub effect: EffectHandle,
    /// With its stacks counted.
    pub magnitude: f64,
    pub attribute: AttributeId,
    pub group: u16,
    pub operation: Operation,
}

/// It exists only while a charge is missing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cooldown {
    pub id: CooldownId,
    pub missing: u32,
    /// When the next charge comes back.
    pub ends: Time,
    pub length: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Listener {
    pub who: ListenerOwner,
    pub topic: Topic,
}

/// Who hears a signal. They hear it in this order, and the oldest of each kind first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ListenerOwner {
    /// By the token of the step that waits.
    Step(RunHandle, u32),
    Activation(GrantHandle),
    GrantTrigger(GrantHandle, u16),
    EffectTrigger(EffectHandle, u16),
    TemplateTrigger(u16),
}

/// Something that worked out an expression, and must again when what it read changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Watcher {
    Effect(EffectHandle),
    /// By the token of the step that waits.
    Step(RunHandle, u32),
    MontageRate(RunHandle),
    /// Held or buffered input that was refused, or an ability that waits to run `WhileTag`.
    Input(ObjectId),
    Tree(ObjectId),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Controls {
    /// A bit for each input.
    pub held: u64,
    /// Whether confirm and cancel were down in the last whole state of the controls.
    pub held_answers: [bool; 2],
    pub aim: Aim,
    /// A level direction no longer than 1.
    pub steer: Vec3,
    /// The newest refused press, and when it was made.
    pub buffered: Option<(InputId, Time)>,
}

impl Controls {
    #[inline]
    pub fn is_held(&self, input: InputId) -> bool {
        self.held >> input.index() & 1 != 0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Aim {
    #[default]
    Ahead,
    Point(Vec3),
    Object(ObjectId),
    /// The point this far from whoever aims.
    Direction(Vec3),
}
