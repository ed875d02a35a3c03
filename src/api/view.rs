//! Reads a fight, for a UI or a test.

use hecs::{Entity, World};

use super::info::*;
use super::{Value, value};
use crate::base::handles::ObjectId;
use crate::base::ids::{AttributeId, EffectId, Id, KeyId, TagId, TeamId, TemplateId};
use crate::base::scene::{Pose, Scene};
use crate::base::tags::Tags;
use crate::base::time::Time;
use crate::content::{Attitude, Defs, Pace, Task};
use crate::rules::{attributes, movement, targeting};
use crate::sim::{ReadScratch, Reader};
use crate::state::{Excerpt, Life, Modifier, NodeState, Object, ObjectKind, State, Status};

/// Reads a fight without changing it or using its randomness. Get one from
/// [`Combat::view`](super::Combat::view).
///
/// An entity that is not in the fight, or an id from other content, gives `None`, false or nothing.
/// So does whatever a client of an online fight is not told.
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
    pub(super) read_scratch: ReadScratch,
    pub(super) spare_excerpt: Option<&'a SpareExcerpt>,
}

/// The tables of a fight's last preview, for its next. It has none until it first previews.
pub(super) type SpareExcerpt = std::sync::Mutex<Option<Box<Excerpt>>>;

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
            read_scratch: ReadScratch::default(),
            spare_excerpt: None,
        }
    }

    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        let Self {
            defs,
            state,
            world,
            scene,
            ..
        } = *self;
        Reader {
            defs,
            state,
            world,
            scene,
            read_scratch: &self.read_scratch,
            up: scene.up(),
        }
    }

    #[inline]
    pub(crate) fn object(&self, entity: Entity) -> Option<(ObjectId, &'a Object)> {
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
            .objects
            .iter()
            .filter(|(_, object)| object.life != Life::Despawned);
        let mut all: Vec<(ObjectId, Entity)> =
            present.map(|(id, object)| (id, object.entity)).collect();
        all.sort_unstable_by_key(|entry| entry.0);
        all.into_iter().map(|entry| entry.1).collect()
    }

    /// The definition that an entity was spawned from.
    pub fn template(&self, entity: Entity) -> Option<TemplateId> {
        Some(self.object(entity)?.1.template)
    }

    /// Whether it is in the fight and not dead.
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.object(entity)
            .is_some_and(|(_, object)| object.life == Life::Alive)
    }

    /// Where it is.
    pub fn pose(&self, entity: Entity) -> Option<Pose> {
        self.reader().pose(self.object(entity)?.0)
    }

    /// Whether the actor's steering would move it now: it is alive, and is not `immobile`,
    /// `uncontrolled`, dashing, carried or in stasis. A game that walks its actors itself asks this first.
    /// Online, another's goes only by its life and its tags.
    pub fn can_move(&self, actor: Entity) -> bool {
        let actor = self.state.actor_id_of(actor);
        actor.is_some_and(|actor| movement::can_steer(self.reader(), actor))
    }

    /// How fast an actor walks, in units a second: its `speed` now, times its time scale. It takes
    /// no notice of whether the actor [can move](Self::can_move).
    ///
    /// Online, another's is `None` if its `speed` reads a secret, or any effect can scale its moves.
    pub fn move_speed(&self, actor: Entity) -> Option<f32> {
        let actor = self.state.actor_id_of(actor)?;
        if self.read_scratch.is_stand_in(actor) && self.has_secret_pace(actor) {
            return None;
        }
        let reader = self.reader();
        let speed = reader.if_known(|| movement::walking_speed(reader, actor))?;
        Some(speed * self.state.time_scale(actor, Pace::Moves) as f32)
    }

    /// Whether a stand-in's speed may rest on its level, its variables or its time scale.
    fn has_secret_pace(&self, actor: ObjectId) -> bool {
        let template = &self.defs.templates[self.state.objects[actor].template];
        let speed = template.actor().and_then(|def| def.speed.as_ref());
        let effects = self.defs.effects.iter();
        let mut scales = effects.filter_map(|(_, def)| def.rates.as_ref()?.time_scale.as_ref());
        speed.is_some_and(|speed| self.reader().lacks_own_words(actor, speed))
            || scales.any(|scale| scale.of.contains(&Pace::Moves))
    }

    /// The radius of an actor's body or of a projectile.
    pub fn radius(&self, entity: Entity) -> Option<f32> {
        Some(self.reader().radius(self.object(entity)?.0))
    }

    /// The area that a zone covers.
    pub fn area(&self, zone: Entity) -> Option<crate::base::events::Figure> {
        let (id, object) = self.object(zone)?;
        let area = &self.defs.templates[object.template].zone()?.area;
        let reader = self.reader();
        // Its filter may well read secrets, and has no part in its shape.
        let mut is_sized = true;
        area.shape.for_each_size(|size| {
            is_sized &= reader.if_known(|| reader.eval(id).number(size)).is_some();
        });
        let placed = || targeting::select(&reader.eval(id), area, &mut Vec::new());
        is_sized.then(placed)?.figure
    }

    /// Its level. Online, a client is not told another's.
    pub fn level(&self, entity: Entity) -> Option<f64> {
        let (id, object) = self.object(entity)?;
        (!self.read_scratch.is_stand_in(id)).then_some(object.level)
    }

    /// Its team, if it has one.
    pub fn team(&self, entity: Entity) -> Option<TeamId> {
        self.object(entity)?.1.team
    }

    /// Who spawned it, who may since have been despawned.
    pub fn owner(&self, entity: Entity) -> Option<Entity> {
        self.state.entity_of(self.object(entity)?.1.owner?)
    }

    /// How `entity` regards `other`.
    pub fn attitude(&self, entity: Entity, other: Entity) -> Option<Attitude> {
        Some(
            self.reader()
                .attitude(self.object(entity)?.0, self.object(other)?.0),
        )
    }

    /// Its tags.
    pub fn tags(&self, entity: Entity) -> Option<&'a Tags> {
        Some(&self.object(entity)?.1.tags)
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
        let (id, _) = self.object(actor).filter(|(_, object)| object.is_actor())?;
        let is_known = self.defs.attributes.contains(attribute)
            && self.reader().knows_attribute(id, attribute);
        is_known.then(|| self.state.attributes.get(id, attribute).current)
    }

    /// An attribute's base, bounds and modifiers. Online, another's has no modifiers, and its
    /// `base` is its current value.
    pub fn attribute_info(&self, actor: Entity, attribute: AttributeId) -> Option<AttributeInfo> {
        let ((id, object), current) = (self.object(actor)?, self.attribute(actor, attribute)?);
        let cell = self.state.attributes.get(id, attribute);
        let is_own = |modifier: &Modifier| modifier.attribute == attribute;
        let modifiers = self.contributions(&object.modifiers, is_own, cell.base);
        let min = attributes::minimum(self.reader(), id, &self.defs.attributes[attribute]);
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
        let known = self.object(actor).zip(self.defs.keys.get(key));
        known.map_or(Value::None, |((_, object), &of)| {
            value::to_public(
                self.reader(),
                object
                    .blackboard
                    .get(key.index())
                    .unwrap_or(&crate::content::expr::Value::None),
                of,
            )
        })
    }

    /// An actor's lasting effects, oldest first. Online, those on another have no `source`, and a `level` of 1.
    pub fn effects(&self, actor: Entity) -> impl Iterator<Item = EffectInfo> + '_ {
        self.object(actor)
            .into_iter()
            .flat_map(|(_, object)| &object.effects)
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
                    left: (effect.ends < Time::MAX)
                        .then(|| self.state.unscaled_end(effect) - self.now()),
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
        for (_, object) in state.objects.iter() {
            *match object.kind {
                _ if object.life == Life::Despawned => &mut census.ghosts,
                ObjectKind::Actor(_) => &mut census.actors,
                ObjectKind::Projectile(_) => &mut census.projectiles,
                ObjectKind::Zone(_) => &mut census.zones,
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
