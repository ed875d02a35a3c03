//! Registers a tree's tasks, decorators and services, and a query's generators and tests.

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::steps::task_hook;
use super::{Call, Task};
use crate::api::{Error, Value, value};
use crate::base::events::{DebugColor, Figure};
use crate::base::ids::{Id, KeyId};
use crate::base::target_data::Target;
use crate::content::expr::Type;
use crate::content::{Registry, Role};
use crate::drivers::ai::{
    DecoratorHook, GeneratorHook, ItemSink, KeyWrites, ServiceHook, TestHook,
};
use crate::sim::Reader;
use crate::state::StateBytes;

/// Something of the game's that keeps an agent's keys fresh while a branch is active.
///
/// It can read the fight and write its own agent's keys, and do nothing else.
pub trait Service: Send + Sync + 'static {
    /// What it remembers until its branch is left. It is kept as a [`Task::State`] is.
    type State: Clone + Default + Serialize + DeserializeOwned;

    /// Runs as its branch is entered, and then at the interval that content gives it.
    fn update(&self, state: &mut Self::State, call: &Call<'_>, keys: &mut Keys<'_>);
}

/// The blackboard of the agent that a [`Service`] runs for. Writes take effect when it returns.
pub struct Keys<'a> {
    reader: Reader<'a>,
    writes: &'a mut KeyWrites,
}

impl Keys<'_> {
    /// The key of this name. It is a search, so in a crowd keep the id from
    /// [`Content::key`](crate::Content::key) in a component.
    pub fn find(&self, name: &str) -> Option<KeyId> {
        self.reader.defs.keys.find(name)
    }

    /// Writes a key. It fails if the value is not finite, or is not of the key's type.
    pub fn set(&mut self, key: KeyId, value: impl Into<Value>) -> Result<(), Error> {
        let keys = &self.reader.defs.keys;
        let of = *keys.get(key).ok_or(Error::ForeignId(KeyId::KIND))?;
        let value = value::to_internal(self.reader, &value.into(), of)
            .ok_or_else(|| Error::UnknownValue(keys.name(key).into()))?;
        self.writes.push((key, value));
        Ok(())
    }
}

impl std::fmt::Debug for Keys<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

/// Takes what a [generator](Registry::generator) makes around one center.
///
/// Points that are not finite, and entities that are not in the fight, are left out. Past
/// [`QUERY_ITEMS`](crate::limits::QUERY_ITEMS) the query finds nothing, and reports a fault.
pub struct Items<'a> {
    reader: Reader<'a>,
    center: Vec3,
    sink: &'a mut dyn ItemSink,
}

impl Items<'_> {
    /// The place to generate around.
    pub fn center(&self) -> Vec3 {
        self.center
    }

    /// Adds a point, which is projected if the query says so.
    pub fn add_point(&mut self, point: impl Into<Vec3>) {
        self.sink.add(Target::Location {
            start: self.center,
            end: point.into(),
        });
    }

    /// Adds an actor. Ties go to the item added first, so the order must not come from a hecs query.
    pub fn add_actor(&mut self, actor: Entity) {
        if let Some(object) = self
            .reader
            .state
            .id_of(actor)
            .filter(|&object| self.reader.state.present(object).is_some())
        {
            self.sink.add(Target::Actor(object));
        }
    }

    /// Shows a debug shape for as long as the query's own.
    pub fn draw(&mut self, figure: Figure, color: DebugColor) {
        self.sink.draw(figure, color);
    }
}

impl std::fmt::Debug for Items<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Items")
            .field("center", &self.center)
            .finish_non_exhaustive()
    }
}

/// The item that a [test](Registry::query_test) is asked about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Who it is, unless it is a point.
    pub actor: Option<Entity>,
    /// Where it is, if anywhere.
    pub position: Option<Vec3>,
}

impl Registry {
    /// Adds a leaf to trees. It succeeds when it is [`Done`](super::Progress::Done).
    #[must_use]
    pub fn tree_task(self, name: &str, parameters: &[(&str, Type)], task: impl Task) -> Self {
        self.add(Role::TreeTask, name, parameters, task_hook(task))
    }

    /// Adds a decorator that says whether its branch may run. Like `If`, it takes `then` and `abort`.
    ///
    /// One that aborts is asked at the end of every step, and should not use randomness.
    #[must_use]
    pub fn decorator(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        allows: impl Fn(&Call<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        let hook: DecoratorHook = Box::new(move |eval, extension, arguments| {
            allows(&Call::new(*eval, extension, arguments))
        });
        self.add(Role::Decorator, name, parameters, hook)
    }

    /// Adds a service. Like the stock ones, it takes `every` and `deviation`.
    #[must_use]
    pub fn service<S: Service>(self, name: &str, parameters: &[(&str, Type)], service: S) -> Self {
        let hook: ServiceHook = Box::new(move |eval, extension, arguments, bytes| {
            let mut writes = KeyWrites::new();
            let mut state = if bytes.is_empty() {
                S::State::default()
            } else {
                postcard::from_bytes(bytes).ok()?
            };
            service.update(
                &mut state,
                &Call::new(*eval, extension, arguments),
                &mut Keys {
                    reader: eval.reader,
                    writes: &mut writes,
                },
            );
            *bytes = postcard::to_extend(&state, StateBytes::new()).ok()?;
            Some(writes)
        });
        self.add(Role::Service, name, parameters, hook)
    }

    /// Adds a generator to queries. It is called once for each center.
    ///
    /// ```
    /// use hecs_gas::{Content, Registry, Simulation, Sources, Type, Vec3};
    ///
    /// let registry = Registry::new().generator("Row", &[("count", Type::Number)], |call, items| {
    ///     for step in 0..call.number(0).min(100.0) as u32 {
    ///         items.add_point(items.center() + Vec3::X * step as f32);
    ///     }
    /// });
    /// let text = r#"(queries: { "far_end": (items: Row(count: 5), tests: [Distance]) })"#;
    /// let content = Content::from_sources(&Sources::new().with("row.ron", text), &registry)?;
    ///
    /// let mut sim = Simulation::new(content.clone(), ());
    /// let found = sim.edit().run_query(content.query("far_end")?, Vec3::ZERO)?;
    /// assert_eq!(found.picked()[0].position(), Some(Vec3::X * 4.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn generator(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        generate: impl Fn(&Call<'_>, &mut Items<'_>) + Send + Sync + 'static,
    ) -> Self {
        let hook: GeneratorHook = Box::new(move |eval, extension, arguments, center, sink| {
            generate(
                &Call::new(*eval, extension, arguments),
                &mut Items {
                    reader: eval.reader,
                    center,
                    sink,
                },
            );
        });
        self.add(Role::Generator, name, parameters, hook)
    }

    /// Adds a test of numbers to queries. An item whose value is `None`, or is not finite, is dropped.
    ///
    /// It takes `min`, `max`, `weight` and `shape`, and its arguments may read `item`.
    #[must_use]
    pub fn query_test(
        self,
        name: &str,
        parameters: &[(&str, Type)],
        measure: impl Fn(&Call<'_>, Candidate) -> Option<f64> + Send + Sync + 'static,
    ) -> Self {
        let hook: TestHook = Box::new(move |eval, extension, arguments, item, position| {
            let actor = item
                .actor()
                .and_then(|object| eval.reader.state.entity_of(object));
            measure(
                &Call::new(*eval, extension, arguments),
                Candidate { actor, position },
            )
        });
        self.add(Role::Test, name, parameters, hook)
    }
}
