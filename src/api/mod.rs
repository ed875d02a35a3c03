//! The face of the crate: what a game holds, steps, changes and reads.

pub mod components;
mod content;
mod edit;
mod edit_abilities;
mod edit_actors;
mod edit_bodies;
mod edit_buffer;
mod edit_effects;
mod error;
mod expression;
pub mod extend;
mod height;
mod hit_preview;
mod info;
mod input;
mod meta;
#[cfg(feature = "net")]
mod online;
mod packed_input;
mod queries;
mod requests;
mod root_motion;
mod sheets;
mod simulation;
mod value;
mod view;
mod view_abilities;
mod view_ai;
mod view_bodies;
mod view_cast_bar;
mod view_previews;
mod view_sheets;
mod view_time;

use std::time::Duration;

use hecs::{Entity, World};

pub use crate::sim::MontageSpan;
pub use content::{Content, Definition, UnknownName};
pub use edit::Edit;
pub use edit_buffer::{EditBuffer, EditError};
pub use error::Error;
pub use expression::{Expression, ExpressionError};
pub use hit_preview::{HitPreview, Spread};
pub use info::{
    ActivationInfo, AttributeInfo, Census, Contribution, CooldownInfo, CueInfo, EffectInfo,
    GrantInfo, MontageInfo, Reticle,
};
pub use input::{Aim, Buttons, InputState};
pub use meta::MetaError;
pub use packed_input::PackedInput;
pub use queries::{Querier, QueryItem, QueryResult, TestScore};
pub use requests::{EffectSpec, Grant, Hit, Spawn};
pub use sheets::{AbilitySheet, CooldownSheet, EffectSheet, Explained, PlaceholderError};
pub use simulation::Simulation;
pub use value::Value;
pub use view::View;
pub use view_ai::Perceived;
pub use view_cast_bar::CastBar;
pub use view_previews::EffectsPreview;

use crate::base::events::{DebugShape, Event, EventKey, EventKind, Fault};
use crate::base::limits::{self, Limit};
use crate::base::scene::{Pose, Scene};
use crate::base::time::Time;
use crate::drivers::step_loop;
use crate::sim::{Exclusive, MontageSpans, Output, ReadScratch, Scratch, Sim};
use crate::state::State;

/// One fight: its clock, and the running state of every ability, effect and tree in it.
///
/// The game owns the loop, the [`World`] and the [`Scene`], and lends them to each call. It gives
/// input with methods such as [`press`](Self::press), moves time with [`step`](Self::step), changes
/// things through [`edit`](Self::edit), reads them through [`view`](Self::view), and then
/// [drains the events](Self::drain_events). One `Combat` belongs to one world, which may hold several.
///
/// ```
/// use hecs_gas::{Combat, Content, EventKind, Pose, hecs::World};
///
/// let content = Content::from_ron(r#"(
///     inputs: ["pray"],
///     attributes: { "health": (max: 100, default: 40) },
///     vital: "health",
///     abilities: { "pray": (input: "pray", steps: [Wait(0.5), Heal(25, "self")]) },
///     actors: { "monk": (abilities: ["pray"]) },
/// )"#)?;
/// let (mut world, mut scene) = (World::new(), ());
/// let mut combat = Combat::new(content.clone());
/// let monk = combat.spawn(&mut world, &mut scene, "monk", Pose::default())?;
///
/// combat.press(monk, content.input("pray")?);
/// for _ in 0..30 {
///     combat.step(&mut world, &mut scene);
/// }
/// assert!(combat.drain_events().any(|event| matches!(event.kind, EventKind::Hit(_))));
/// assert_eq!(combat.view(&world, &scene).attribute(monk, content.attribute("health")?), Some(65.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Combat {
    pub(crate) content: Content,
    pub(crate) state: State,
    pub(crate) out: Output,
    scratch: Exclusive<(Scratch, ReadScratch)>,
    spare_excerpt: view::SpareExcerpt,
    /// For a client's views: its actor, if it has one.
    predicted: Option<Option<crate::base::handles::ObjectId>>,
    step: Time,
    catch_up: u32,
    /// Real time that [`Self::advance`] has not yet made into a step.
    backlog: Time,
}

/// Settings for a [`Combat`].
#[derive(Clone, Debug)]
#[must_use]
pub struct CombatBuilder {
    content: Content,
    seed: u64,
    step: Time,
    catch_up: u32,
    event_capacity: usize,
    keeps_filter_components: bool,
    lists_montage_spans: bool,
}

impl CombatBuilder {
    /// Fixes every roll of the fight. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Steps a second, for [`Combat::step`]. The default is 60, and 0 counts as 1.
    pub fn rate(mut self, steps_per_second: u32) -> Self {
        self.step = Time::from_hz(steps_per_second);
        self
    }

    /// The most steps that one [`Combat::advance`] takes. The default is 8, and 0 counts as 1.
    pub fn catch_up(mut self, steps: u32) -> Self {
        self.catch_up = steps.max(1);
        self
    }

    /// How many events may wait to be drained. The default is [`limits::EVENTS`].
    pub fn event_capacity(mut self, events: usize) -> Self {
        self.event_capacity = events;
        self
    }

    /// Keeps the [`components`] `Team`, `Owner`, `Dead` and `Effects` on its entities. The default is not to. It changes no result.
    pub fn filter_components(mut self, is_on: bool) -> Self {
        self.keeps_filter_components = is_on;
        self
    }

    /// Keeps [`Combat::montage_spans`], for root motion. The default is not to. It changes no result.
    pub fn montage_spans(mut self, is_on: bool) -> Self {
        self.lists_montage_spans = is_on;
        self
    }

    /// A fight at time zero, with nobody in it.
    pub fn build(self) -> Combat {
        Combat {
            state: State::new(self.seed, &self.content.defs),
            content: self.content,
            out: Output {
                event_capacity: self.event_capacity,
                keeps_filter_components: self.keeps_filter_components,
                montage_spans: MontageSpans::new(self.lists_montage_spans),
                ..Output::default()
            },
            scratch: Exclusive::default(),
            spare_excerpt: Default::default(),
            predicted: None,
            step: self.step,
            catch_up: self.catch_up,
            backlog: Time::ZERO,
        }
    }
}

impl Combat {
    /// A fight with the default settings.
    pub fn new(content: Content) -> Self {
        Self::builder(content).build()
    }

    /// Starts choosing the settings.
    pub fn builder(content: Content) -> CombatBuilder {
        CombatBuilder {
            content,
            seed: 0,
            step: Time::from_hz(60),
            catch_up: 8,
            event_capacity: limits::EVENTS,
            keeps_filter_components: false,
            lists_montage_spans: false,
        }
    }

    /// The content that it plays by.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// The time since the fight began.
    pub fn now(&self) -> Time {
        self.state.now
    }

    /// The length of one [`step`](Self::step).
    pub fn step_length(&self) -> Time {
        self.step
    }

    /// Moves time on by one fixed step.
    pub fn step(&mut self, world: &mut World, scene: &mut dyn Scene) {
        self.step_by(world, scene, self.step);
    }

    /// Moves time on by any length, such as a turn. Every deadline in it is handled at its own time.
    ///
    /// While anything moves, a long step is taken in slices of a tenth of a second, or in 10,000 slices if that is fewer.
    pub fn step_by(&mut self, world: &mut World, scene: &mut dyn Scene, length: Time) {
        self.begin_montage_spans();
        step_loop::run_step(&mut self.edit(world, scene).sim, length, length);
        self.end_montage_spans(world, scene);
    }

    /// Takes as many fixed steps as `elapsed` real time pays for, and returns how many.
    ///
    /// What is left over is kept for the next call. Time beyond the
    /// [catch-up cap](CombatBuilder::catch_up) is dropped, so that a stall slows the fight and does not snowball.
    pub fn advance(&mut self, world: &mut World, scene: &mut dyn Scene, elapsed: Duration) -> u32 {
        let owed = (self.backlog + elapsed.into()).as_flicks();
        let step = self.step.as_flicks();
        self.backlog = Time::from_flicks(owed % step);
        let steps = (owed / step).min(self.catch_up.into()) as u32;
        // The game has moved its bodies once for all of these steps.
        let mut frame = Time::from_flicks(step * u64::from(steps));
        self.begin_montage_spans();
        for _ in 0..steps {
            let length = self.step;
            step_loop::run_step(&mut self.edit(world, scene).sim, length, frame);
            frame = Time::ZERO;
        }
        self.end_montage_spans(world, scene);
        steps
    }

    /// How far real time is into the next step, from 0 to 1, for drawing between two steps.
    pub fn overstep(&self) -> f64 {
        self.backlog.as_secs() / self.step.as_secs()
    }

    /// Changes the fight now, between steps. Components show the changes once the `Edit` is dropped.
    ///
    /// Entities that the game has despawned leave the fight first, and queued input is handled, so
    /// that things happen in the order they were asked for.
    pub fn edit<'a>(&'a mut self, world: &'a mut World, scene: &'a mut dyn Scene) -> Edit<'a> {
        let mut edit = self.open(world, scene);
        step_loop::catch_up_with_game(&mut edit.sim);
        edit
    }

    /// An edit that has not yet looked at the world or the queued input.
    pub(crate) fn open<'a>(
        &'a mut self,
        world: &'a mut World,
        scene: &'a mut dyn Scene,
    ) -> Edit<'a> {
        let (scratch, read_scratch) = self.scratch.get();
        let up = scene.up();
        Edit::outermost(Sim {
            defs: &self.content.defs,
            state: &mut self.state,
            world,
            scene,
            out: &mut self.out,
            scratch,
            read_scratch,
            up,
        })
    }

    /// Reads the fight. Nothing done through a `View` changes it or uses its randomness.
    pub fn view<'a>(&'a self, world: &'a World, scene: &'a dyn Scene) -> View<'a> {
        let mut view = View::new(&self.content.defs, &self.state, world, scene);
        view.spare_excerpt = Some(&self.spare_excerpt);
        view.read_scratch.prediction = self.predicted.map(crate::sim::Prediction::new);
        view
    }

    /// Spawns an actor, a projectile or a zone by name. [`Edit::spawn`] has more choices.
    pub fn spawn(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        name: &str,
        pose: impl Into<Pose>,
    ) -> Result<Entity, Error> {
        let spawn = Spawn::new(self.content.template(name)?).at(pose);
        self.edit(world, scene).spawn(&spawn)
    }

    /// What has happened since the last drain, oldest first, to read beside a [`View`].
    pub fn events(&self) -> &[Event] {
        &self.out.events
    }

    /// Drops the events that wait, once [`events`](Self::events) has been read. If some did not fit,
    /// one that says how many is left for the next reading.
    pub fn clear_events(&mut self) {
        self.out.note_draining();
        self.out.events.clear();
        self.note_dropped_events();
    }

    /// Takes what has happened since the last call, oldest first.
    ///
    /// If more [waited than there is room for](CombatBuilder::event_capacity), the last says how many were dropped.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.note_dropped_events();
        self.out.note_draining();
        self.out.events.drain(..)
    }

    fn note_dropped_events(&mut self) {
        if let count @ 1.. = std::mem::take(&mut self.out.dropped_events) {
            let time = self.state.now;
            let kind = EventKind::Fault(Fault::EventsDropped { count });
            self.out.events.push(Event {
                key: EventKey::new(time, u64::MAX, count),
                cause: None,
                time,
                actor: None,
                kind,
            });
        }
    }

    /// The limit that was reached most recently. Ask straight after a call that gave a `Limit` error or refusal.
    ///
    /// It also tells of the limits that send no [`Fault::Limit`]. It is not saved, and a restore leaves it as it is.
    pub fn last_limit(&self) -> Option<Limit> {
        self.out.last_limit
    }

    /// Keeps [debug shapes](Self::debug_shapes), or stops and clears them. It changes no result.
    pub fn set_debug(&mut self, is_on: bool) {
        self.out.is_debugging = is_on;
        self.out.shapes.retain(|_| is_on);
    }

    /// Sends an event each time a tree enters or leaves a node, or stops. It changes no result.
    pub fn set_tree_tracing(&mut self, is_on: bool) {
        self.out.traces_trees = is_on;
    }

    /// What traces, blasts, senses and queries have lately done, while debugging is on.
    pub fn debug_shapes(&self) -> &[DebugShape] {
        &self.out.shapes
    }
}

impl std::fmt::Debug for Combat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Combat")
            .field("now", &self.now())
            .field("entities", &self.state.index.present)
            .finish_non_exhaustive()
    }
}
