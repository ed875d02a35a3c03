//! Reads a fight, for a UI or a test.

use hecs::{Entity, World};

use super::Value;
use super::info::*;
use crate::content::{Attitude, Defs, Operation, Task};
use crate::handles::ThingId;
use crate::ids::{AttributeId, EffectId, Id, KeyId, TagId, TeamId, TemplateId};
use crate::scene::{Pose, Scene};
use crate::sim::{Cells, Look};
use crate::state::{Form, Life, NodeState, State, Status, Thing};
use crate::tags::Tags;
use crate::time::Time;

/// Reads a fight without changing it or using its randomness. Get one from
/// [`Combat::view`](super::Combat::view).
///
/// An entity that is not in the fight, or an id from other content, gives `None`, false or nothing.
///
/// ```
/// # use hecs_gas::{Content, Pose, Refusal, Simulation, Time};
/// let content = Content::from_ron(r#"(
///     abilities: { "blink": (cooldown: 8) },
///     actors: { "mage": (abilities: ["blink"]) },
/// )"#)?;
/// let blink = content.ability("blink")?;
/// let mut sim = Simulation::new(content, ());
/// let mage = sim.spawn("mage", Pose::default())?;
/// sim.edit().activate(mage, blink)?;
/// sim.step_by(Time::from_secs(3.0));
///
/// assert!(matches!(sim.view().can_activate(mage, blink), Err(Refusal::Cooldown { .. })));
/// assert_eq!(sim.view().cooldown(mage, blink).unwrap().left, Time::from_secs(5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct View<'a> {
    pub(super) defs: &'a Defs,
    pub(super) state: &'a State,
    world: &'a World,
    scene: &'a dyn Scene,
    cells: Cells,
}

impl std::fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("View")
            .field("now", &self.now())
            .finish_non_exhaustive()
    }
}

impl<'a> View<'a> {
    #[inline]
    pub(crate) fn new(
        defs: &'a Defs,
        state: &'a State,
        world: &'a World,
        scene: &'a dyn Scene,
    ) -> Self {
        Self {
            defs,
            state,
            world,
            scene,
            cells: Cells::default(),
        }
    }

    #[inline]
    pub(crate) fn look(&self) -> Look<'_> {
        let Self {
            defs,
            state,
            world,
            scene,
            ..
        } = *self;
        Look {
            defs,
            state,
            world,
            scene,
            cells: &self.cells,
            up: scene.up(),
        }
    }

    #[inline]
    pub(crate) fn thing(&self, entity: Entity) -> Option<(ThingId, &'a Thing)> {
        let id = self.state.id_of(entity)?;
        Some((id, self.state.present(id)?))
    }

    /// The time since the fight began.
    pub fn now(&self) -> Time {
        self.state.now
    }

    /// The world, for the game's own components.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The scene, for the game's own queries.
    pub fn scene(&self) -> &'a dyn Scene {
        self.scene
    }

    /// Every actor, projectile and zone, oldest first. Unlike a query's order, this one is the same
    /// after a restore or a load.
    pub fn entities(&self) -> Vec<Entity> {
        let present = self
            .state
            .things
            .iter()
            .filter(|(_, thing)| thing.life != Life::Gone);
        let mut all: Vec<(ThingId, Entity)> =
            present.map(|(id, thing)| (id, thing.entity.0)).collect();
        all.sort_unstable_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }

    /// The definition that an entity was spawned from.
    pub fn template(&self, entity: Entity) -> Option<TemplateId> {
        Some(self.thing(entity)?.1.template)
    }

    /// Whether it is in the fight and not dead.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.thing(entity)
            .is_some_and(|(_, thing)| thing.life == Life::Alive)
    }

    /// Where it is.
    pub fn pose(&self, entity: Entity) -> Option<Pose> {
        self.look().pose(self.thing(entity)?.0)
    }

    /// The radius of an actor's body or of a projectile.
    pub fn radius(&self, entity: Entity) -> Option<f32> {
        Some(self.look().radius(self.thing(entity)?.0))
    }

    /// The area that a zone covers.
    pub fn area(&self, zone: Entity) -> Option<crate::events::Figure> {
        let (id, thing) = self.thing(zone)?;
        self.look()
            .at(id)
            .select(
                &self.defs.templates[thing.template].zone()?.area,
                &mut Vec::new(),
            )
            .figure
    }

    /// Its level.
    pub fn level(&self, entity: Entity) -> Option<f64> {
        Some(self.thing(entity)?.1.level)
    }

    /// Its team, if it has one.
    pub fn team(&self, entity: Entity) -> Option<TeamId> {
        self.thing(entity)?.1.team
    }

    /// Who spawned it, who may since have been despawned.
    pub fn owner(&self, entity: Entity) -> Option<Entity> {
        self.state.entity_of(self.thing(entity)?.1.owner?)
    }

    /// How `entity` regards `other`.
    pub fn attitude(&self, entity: Entity, other: Entity) -> Option<Attitude> {
        Some(
            self.look()
                .attitude(self.thing(entity)?.0, self.thing(other)?.0),
        )
    }

    /// Its tags.
    pub fn tags(&self, entity: Entity) -> Option<&'a Tags> {
        Some(&self.thing(entity)?.1.tags)
    }

    /// Whether it owns `tag` or a tag beneath it.
    pub fn has_tag(&self, entity: Entity, tag: TagId) -> bool {
        self.tags(entity).is_some_and(|tags| tags.has(tag))
    }

    /// How many owners hold `tag` or a tag beneath it.
    pub fn tag_count(&self, entity: Entity, tag: TagId) -> u32 {
        self.tags(entity)
            .map_or(0, |tags| tags.count(&self.defs.tag_tree, tag))
    }

    /// An attribute's current value.
    #[inline]
    pub fn attribute(&self, actor: Entity, attribute: AttributeId) -> Option<f64> {
        let (id, _) = self.thing(actor).filter(|(_, thing)| thing.is_actor())?;
        Some(
            self.state
                .attributes
                .row(id)
                .get(attribute.index())?
                .current,
        )
    }

    /// An attribute's base, bounds and modifiers.
    pub fn attribute_info(&self, actor: Entity, attribute: AttributeId) -> Option<AttributeInfo> {
        let ((id, thing), current) = (self.thing(actor)?, self.attribute(actor, attribute)?);
        let cell = self.state.attributes.get(id, attribute);
        let own = (0..)
            .zip(&thing.modifiers)
            .filter(|(_, modifier)| modifier.attribute == attribute);
        let mut modifiers: Vec<Contribution> = own
            .filter_map(|(index, modifier)| {
                let effect = self.state.effects.get(modifier.effect)?;
                Some(Contribution {
                    effect: effect.def,
                    handle: modifier.effect,
                    source: effect
                        .source
                        .and_then(|source| self.state.entity_of(source)),
                    operation: modifier.operation,
                    magnitude: modifier.magnitude,
                    is_counted: crate::attributes::counts(&thing.modifiers, index, cell.base),
                })
            })
            .collect();
        if let Some(winner) = modifiers
            .iter()
            .rposition(|it| it.is_counted && it.operation == Operation::Override)
        {
            modifiers
                .iter_mut()
                .enumerate()
                .for_each(|(index, it)| it.is_counted = index == winner);
        }
        let min = self.look().minimum(id, &self.defs.attributes[attribute]);
        Some(AttributeInfo {
            base: cell.base,
            current,
            min,
            max: Some(cell.max).filter(|max| max.is_finite()),
            modifiers,
        })
    }

    /// A key of an actor's blackboard.
    pub fn key(&self, actor: Entity, key: KeyId) -> Value {
        let known = self.thing(actor).zip(self.defs.keys.get(key));
        known.map_or(Value::None, |((_, thing), &of)| {
            self.look().export(
                thing
                    .blackboard
                    .get(key.index())
                    .unwrap_or(&crate::expr::Value::None),
                of,
            )
        })
    }

    /// An actor's lasting effects, oldest first.
    pub fn effects(&self, actor: Entity) -> impl Iterator<Item = EffectInfo> + '_ {
        self.thing(actor)
            .into_iter()
            .flat_map(|(_, thing)| &thing.effects)
            .filter_map(|&handle| {
                let effect = self
                    .state
                    .effects
                    .get(handle)
                    .filter(|effect| effect.status.is_on())?;
                Some(EffectInfo {
                    handle,
                    effect: effect.def,
                    source: effect
                        .source
                        .and_then(|source| self.state.entity_of(source)),
                    stacks: effect.stacks,
                    level: effect.level,
                    left: (effect.ends < Time::MAX).then(|| effect.ends - self.now()),
                    duration: Some(effect.duration).filter(|&duration| duration < Time::MAX),
                    is_inhibited: effect.status == Status::Inhibited,
                })
            })
    }

    /// The stacks of an effect on an actor, over all its copies.
    pub fn stacks(&self, actor: Entity, effect: EffectId) -> u32 {
        self.effects(actor)
            .filter(|copy| copy.effect == effect)
            .fold(0, |sum, copy| sum.saturating_add(copy.stacks))
    }

    /// Every looping cue that is playing, so that a game can start them again after a load.
    pub fn cues(&self) -> impl Iterator<Item = CueInfo> + '_ {
        self.state.cues.iter().map(|(handle, cue)| CueInfo {
            handle,
            tag: cue.tag,
            actor: cue.on.and_then(|on| self.state.entity_of(on)),
            position: cue.position,
            elapsed: self.now() - cue.started,
        })
    }

    /// Counts everything in the fight.
    pub fn census(&self) -> Census {
        let state = self.state;
        let mut census = Census {
            effects: state.effects.len(),
            grants: state.grants.len(),
            runs: state.runs.len(),
            cues: state.cues.len(),
            deadlines: state.timers.len(),
            ..Census::default()
        };
        for (_, thing) in state.things.iter() {
            *match thing.form {
                _ if thing.life == Life::Gone => &mut census.ghosts,
                Form::Actor(_) => &mut census.actors,
                Form::Projectile(_) => &mut census.projectiles,
                Form::Zone(_) => &mut census.zones,
            } += 1;
        }
        for task in state.runs.iter().flat_map(|(_, run)| self.tasks(run)) {
            census.tasks += 1;
            census.target_actors +=
                usize::from(matches!(task, (Task::Aim(_), NodeState::Listening(_))));
        }
        census
    }
}
