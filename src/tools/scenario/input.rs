//! Who is in a scenario, and what can be done to them. A `usize` is a place in the cast.

use glam::Vec3;

use super::OverrideError;
use crate::api::{Content, Grant};
use crate::base::events::HitKind;
use crate::base::ids::{
    AbilityId, AttributeId, EffectId, InputId, KeyId, TagId, TeamId, TemplateId,
};
use crate::base::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub name: String,
    pub actor: TemplateId,
    pub at: Vec3,
    pub facing: Facing,
    pub team: Option<TeamId>,
    pub level: Option<f64>,
    pub attributes: Vec<(AttributeId, f64)>,
    pub abilities: Vec<MemberAbility>,
    pub effects: Vec<EffectId>,
    pub tags: Vec<TagId>,
    pub keys: Vec<(KeyId, Given)>,
    pub owner: Option<usize>,
    pub values: Vec<(String, Given)>,
}

/// An ability that a member has on top of its actor's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MemberAbility {
    pub ability: AbilityId,
    pub level: Option<f64>,
    pub input: Option<InputId>,
}

impl MemberAbility {
    pub fn grant(self) -> Grant {
        let grant = self
            .level
            .into_iter()
            .fold(Grant::new(self.ability), Grant::level);
        self.input.into_iter().fold(grant, Grant::input)
    }
}

impl Member {
    /// At the origin, as its definition has it.
    pub fn new(name: &str, actor: TemplateId) -> Self {
        Self {
            name: name.to_owned(),
            actor,
            at: Vec3::ZERO,
            facing: Facing::Direction(Vec3::X),
            team: None,
            level: None,
            attributes: Vec::new(),
            abilities: Vec::new(),
            effects: Vec::new(),
            tags: Vec::new(),
            keys: Vec::new(),
            owner: None,
            values: Vec::new(),
        }
    }

    /// The error, if with these further bases it would start with its vital attribute at 0.
    pub fn depletion(
        &self,
        content: &Content,
        more: &[(AttributeId, f64)],
    ) -> Option<OverrideError> {
        let vital = content.vital()?;
        let bases = [&self.attributes[..], more].concat();
        let is_depleted = content
            .defs
            .starts_depleted(self.actor, &bases, &self.effects);
        is_depleted.then(|| OverrideError::Depleted {
            name: self.name.clone(),
            attribute: content.name(vital).to_owned(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Facing {
    Direction(Vec3),
    Toward(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Point(Vec3),
    Member(usize),
}

/// A value for a parameter or a blackboard key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Given {
    None,
    Number(f64),
    Bool(bool),
    Ability(AbilityId),
    Place(Place),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Press(usize, InputId),
    Release(usize, InputId),
    Tap(usize, InputId),
    Aim(usize, Option<Place>),
    AimAlong(usize, Vec3),
    Confirm(usize),
    Cancel(usize),
    Steer(usize, Vec3),
    MoveTo {
        who: usize,
        to: Option<Place>,
        within: f32,
    },
    Teleport(usize, Place),
    Face(usize, Facing),
    Activate {
        who: usize,
        ability: AbilityId,
        target: Option<usize>,
    },
    CancelAbility(usize, AbilityId),
    CancelTagged(usize, TagId),
    Apply {
        who: usize,
        effect: EffectId,
        source: Option<usize>,
        level: Option<f64>,
        stacks: u32,
        duration: Option<Time>,
        values: Vec<(String, Given)>,
        tags: Vec<TagId>,
    },
    Remove {
        who: usize,
        effect: EffectId,
        stacks: Option<u32>,
    },
    Hit {
        who: usize,
        kind: HitKind,
        amount: f64,
        attacker: Option<usize>,
        tags: Vec<TagId>,
        effects: Vec<EffectId>,
        attribute: Option<AttributeId>,
    },
    Send {
        who: usize,
        event: TagId,
        magnitude: f64,
        instigator: Option<usize>,
        target: Option<usize>,
    },
    AddTag(usize, TagId),
    RemoveTag(usize, TagId),
    SetBase(usize, AttributeId, f64),
    SetKey(usize, KeyId, Given),
    SetLevel(usize, f64),
    SetTeam(usize, Option<TeamId>),
    Grant {
        who: usize,
        ability: AbilityId,
        level: Option<f64>,
        input: Option<InputId>,
    },
    Revoke(usize, AbilityId),
    Spawn(usize),
    Despawn(usize),
    Step(Time),
    Snapshot,
    Restore,
}
