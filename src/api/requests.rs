//! What a game asks an [`Edit`](super::Edit) for, where there are choices to make.

use hecs::Entity;

use super::{Value, View};
use crate::base::events::HitKind;
use crate::base::ids::{AbilityId, AttributeId, EffectId, InputId, TagId, TeamId, TemplateId};
use crate::base::scene::Pose;
use crate::base::time::Time;
use crate::sim::SourceSnapshot;

/// An actor, a projectile or a zone to spawn.
#[derive(Clone, Debug)]
#[must_use]
pub struct Spawn {
    pub(super) template: TemplateId,
    pub(super) pose: Pose,
    pub(super) entity: Option<Entity>,
    pub(super) owner: Option<Entity>,
    pub(super) target: Option<Entity>,
    pub(super) team: Option<TeamId>,
    pub(super) level: Option<f64>,
    pub(super) bases: Vec<(AttributeId, f64)>,
    pub(super) values: Vec<(String, Value)>,
}

impl Spawn {
    /// At the origin, as its definition has it.
    pub fn new(template: TemplateId) -> Self {
        Self {
            template,
            pose: Pose::default(),
            entity: None,
            owner: None,
            target: None,
            team: None,
            level: None,
            bases: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Where, and facing which way. A projectile flies along the facing, which may point up or down.
    pub fn at(mut self, pose: impl Into<Pose>) -> Self {
        self.pose = pose.into();
        self
    }

    /// Makes an entity of the game's the one, in place of a new entity.
    pub fn attach_to(mut self, entity: Entity) -> Self {
        self.entity = Some(entity);
        self
    }

    /// Who is credited for it, and whose team it takes unless it has its own.
    pub fn owner(mut self, owner: Entity) -> Self {
        self.owner = Some(owner);
        self
    }

    /// What a homing projectile follows.
    pub fn target(mut self, target: Entity) -> Self {
        self.target = Some(target);
        self
    }

    /// In place of its definition's.
    pub fn team(mut self, team: TeamId) -> Self {
        self.team = Some(team);
        self
    }

    /// In place of its definition's.
    pub fn level(mut self, level: f64) -> Self {
        self.level = Some(level);
        self
    }

    /// An attribute's starting base, in place of its definition's.
    pub fn attribute(mut self, attribute: AttributeId, base: f64) -> Self {
        self.bases.push((attribute, base));
        self
    }

    /// Gives a value to one of its `params` or `vars`.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.push((name.to_owned(), value.into()));
        self
    }
}

/// An effect that has been made ready, and may be edited and then applied any number of times.
///
/// One with a source comes from [`View::spec`], which takes the source's snapshot.
#[derive(Clone, Debug)]
#[must_use]
pub struct EffectSpec {
    pub(super) effect: EffectId,
    pub(super) source: Option<(Entity, Box<SourceSnapshot>)>,
    pub(super) level: f64,
    pub(super) stacks: u32,
    pub(super) duration: Option<Time>,
    pub(super) tags: Vec<TagId>,
    pub(super) values: Vec<(String, Value)>,
}

impl EffectSpec {
    /// One stack at level 1, from nobody.
    #[inline]
    pub fn new(effect: EffectId) -> Self {
        Self {
            effect,
            source: None,
            level: 1.0,
            stacks: 1,
            duration: None,
            tags: Vec::new(),
            values: Vec::new(),
        }
    }

    /// What `level` reads as.
    pub fn level(mut self, level: f64) -> Self {
        self.level = level;
        self
    }

    /// How many stacks to apply at once. 0 counts as 1.
    pub fn stacks(mut self, stacks: u32) -> Self {
        self.stacks = stacks;
        self
    }

    /// In place of its definition's. An instant effect ignores it.
    pub fn duration(mut self, duration: Time) -> Self {
        self.duration = Some(duration);
        self
    }

    /// Adds to the tags that say what it is.
    pub fn tag(mut self, tag: TagId) -> Self {
        self.tags.push(tag);
        self
    }

    /// Gives a set-by-caller value: one of its `params` or `vars`.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.push((name.to_owned(), value.into()));
        self
    }
}

impl View<'_> {
    /// Makes a spec from `source`, at its level. What the effect reads of the source inside
    /// `snapshot(..)` and `vars` is as it is now, however much later the spec is applied.
    ///
    /// An entity that is not in the fight gives a spec with no source.
    pub fn spec(&self, effect: EffectId, source: Entity) -> EffectSpec {
        let state = self.reader().state;
        let Some((id, object)) = state
            .id_of(source)
            .and_then(|id| Some((id, state.objects.get(id)?)))
        else {
            return EffectSpec::new(effect);
        };
        let source_snapshot = SourceSnapshot {
            object: id,
            attributes: state.attributes.all(id).collect(),
            tags: object.tags.clone(),
        };
        EffectSpec {
            source: Some((source, Box::new(source_snapshot))),
            level: object.level,
            ..EffectSpec::new(effect)
        }
    }
}

/// Damage or healing for the game to deal.
#[derive(Clone, Debug)]
#[must_use]
pub struct Hit {
    pub(super) kind: HitKind,
    pub(super) amount: f64,
    pub(super) parts: Vec<(TagId, f64)>,
    pub(super) attribute: Option<AttributeId>,
    pub(super) attacker: Option<Entity>,
    pub(super) tags: Vec<TagId>,
    pub(super) effects: Vec<EffectId>,
}

impl Hit {
    /// Damage to the vital attribute, from nobody. Less than 0 counts as 0.
    #[inline]
    pub fn damage(amount: f64) -> Self {
        Self {
            kind: HitKind::Damage,
            amount,
            parts: Vec::new(),
            attribute: None,
            attacker: None,
            tags: Vec::new(),
            effects: Vec::new(),
        }
    }

    /// Healing of the vital attribute, from nobody. Less than 0 counts as 0.
    pub fn heal(amount: f64) -> Self {
        Self {
            kind: HitKind::Heal,
            ..Self::damage(amount)
        }
    }

    /// Divides its amount among kinds, in proportion to their weights: 40 damage with the weights
    /// 3 and 1 has parts of 30 and 10. Each part has the hit's tags too. Less than 0 counts as 0.
    pub fn parts(mut self, weights: impl IntoIterator<Item = (TagId, f64)>) -> Self {
        let at_least_zero = |(kind, weight)| (kind, if weight < 0.0 { 0.0 } else { weight });
        self.parts = weights.into_iter().map(at_least_zero).collect();
        self
    }

    /// Who deals it. An entity that is not in the fight counts as nobody.
    #[inline]
    pub fn attacker(mut self, attacker: Entity) -> Self {
        self.attacker = Some(attacker);
        self
    }

    /// In place of the vital attribute.
    pub fn attribute(mut self, attribute: AttributeId) -> Self {
        self.attribute = Some(attribute);
        self
    }

    /// Adds a tag, for interceptors and triggers to read.
    pub fn tag(mut self, tag: TagId) -> Self {
        self.tags.push(tag);
        self
    }

    /// Adds an effect that rides on it, and is applied unless it is cancelled.
    pub fn effect(mut self, effect: EffectId) -> Self {
        self.effects.push(effect);
        self
    }
}

/// An ability to give. An [`AbilityId`] converts to one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Grant {
    pub(super) ability: AbilityId,
    pub(super) level: Option<f64>,
    pub(super) input: Option<InputId>,
}

impl Grant {
    /// At the actor's level, on the ability's own input.
    pub fn new(ability: AbilityId) -> Self {
        Self {
            ability,
            level: None,
            input: None,
        }
    }

    /// What `level` reads as in the ability.
    pub fn level(mut self, level: f64) -> Self {
        self.level = Some(level);
        self
    }

    /// In place of the ability's own.
    pub fn input(mut self, input: InputId) -> Self {
        self.input = Some(input);
        self
    }
}

impl From<AbilityId> for Grant {
    fn from(ability: AbilityId) -> Self {
        Self::new(ability)
    }
}
