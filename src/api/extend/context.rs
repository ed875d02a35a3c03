//! What an extension is given when it is called.

use glam::Vec3;
use hecs::{Entity, World};

use crate::api::{Edit, Value, View, value};
use crate::base::target_data::TargetData;
use crate::content::expr;
use crate::sim::{Eval, EvalOwner, Sim};

/// One call of an extension: its arguments, whom it is about, and the fight to read.
///
/// Arguments are numbered as the parameters were registered. Asking for one that is not there, or
/// as another type, gives 0, false or `None`.
pub struct Call<'a> {
    eval: Eval<'a>,
    extension: u16,
    arguments: &'a [expr::Value],
}

impl<'a> Call<'a> {
    pub(crate) fn new(eval: Eval<'a>, extension: u16, arguments: &'a [expr::Value]) -> Self {
        Self {
            eval,
            extension,
            arguments,
        }
    }

    /// An argument, of its parameter's type.
    pub fn value(&self, index: usize) -> Value {
        let parameter = self
            .eval
            .reader
            .defs
            .registry
            .get(self.extension)
            .parameters
            .get(index);
        parameter
            .zip(self.arguments.get(index))
            .map_or(Value::None, |((_, of), value)| {
                value::to_public(self.eval.reader, value, *of)
            })
    }

    /// An argument that is a number.
    pub fn number(&self, index: usize) -> f64 {
        self.arguments.get(index).map_or(0.0, expr::Value::number)
    }

    /// An argument that is true or false.
    pub fn flag(&self, index: usize) -> bool {
        self.number(index) != 0.0
    }

    /// An argument that is an actor.
    pub fn actor(&self, index: usize) -> Option<Entity> {
        self.eval
            .reader
            .state
            .entity_of(self.arguments.get(index)?.object()?)
    }

    /// An argument that is a point.
    pub fn point(&self, index: usize) -> Option<Vec3> {
        self.eval
            .reader
            .place_of(self.arguments.get(index)?.get(0)?)
    }

    /// What content calls `self`.
    pub fn me(&self) -> Option<Entity> {
        self.eval.reader.state.entity_of(self.eval.me?)
    }

    /// What content calls `source`.
    pub fn source(&self) -> Option<Entity> {
        self.eval.reader.state.entity_of(self.eval.source?)
    }

    /// What content calls `targets`.
    pub fn targets(&self) -> TargetData {
        let targets = self.eval.value(&expr::Expr::Word(expr::Word::Targets));
        value::to_public(self.eval.reader, &targets, expr::Type::Targets)
            .as_targets()
            .unwrap_or_default()
    }

    /// What content calls `level`.
    pub fn level(&self) -> f64 {
        self.eval.level
    }

    /// The world, for the game's own components. The crate's show the state before this step.
    pub fn world(&self) -> &'a World {
        let reader = self.eval.reader;
        reader.scene.real_world().unwrap_or(reader.world)
    }

    /// The fight as it is now.
    pub fn view(&self) -> View<'a> {
        let reader = self.eval.reader;
        reader.read_scratch.has_lent_view.set(true);
        View::new(reader.defs, reader.state, self.world(), reader.scene)
    }

    /// A number from 0 up to 1, from the fight's seeded generator. Under a [`View`] it is always 0.5.
    ///
    /// Do not use it in a function that content puts in a cost, a requirement or a modifier.
    pub fn random(&self) -> f64 {
        self.eval.reader.read_scratch.random()
    }
}

impl std::fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Call")
            .field("me", &self.me())
            .finish_non_exhaustive()
    }
}

/// A [`Call`] of an extension that may change the fight.
pub struct Context<'a> {
    sim: Sim<'a>,
    place: EvalOwner,
    extension: u16,
    arguments: &'a [expr::Value],
}

impl Context<'_> {
    /// Calls the game's code. What that sets off is queued until it returns, so it is never re-entered.
    pub(crate) fn enter<T: Default>(
        sim: &mut Sim<'_>,
        place: EvalOwner,
        extension: u16,
        arguments: &[expr::Value],
        code: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        if sim.scratch.is_preview {
            sim.scratch.has_left_out = true;
            return T::default();
        }
        let was_draining = std::mem::replace(&mut sim.scratch.is_running_queue, true);
        sim.scratch.extension_depth += 1;
        let result = code(&mut Context {
            sim: sim.reborrow(),
            place,
            extension,
            arguments,
        });
        sim.scratch.extension_depth -= 1;
        sim.scratch.is_running_queue = was_draining;
        result
    }

    /// The arguments, and the fight to read.
    pub fn call(&self) -> Call<'_> {
        Call::new(self.sim.eval(self.place), self.extension, self.arguments)
    }

    /// Changes the fight. Triggers that the changes set off run once the extension returns.
    pub fn edit(&mut self) -> Edit<'_> {
        Edit::nested(self.sim.reborrow())
    }

    /// The world, for the game's own components.
    pub fn world_mut(&mut self) -> &mut World {
        self.sim.world
    }

    /// Sets `targets` for the steps that follow. In a tree it does nothing.
    pub fn set_targets(&mut self, targets: TargetData) {
        let targets = value::to_internal(
            self.sim.reader(),
            &Value::Targets(targets),
            expr::Type::Targets,
        );
        if let (EvalOwner::Run(run), Some(targets)) = (self.place, targets)
            && let Some(run) = self.sim.state.runs.get_mut(run)
        {
            run.targets = targets;
        }
    }
}

impl std::fmt::Debug for Context<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Context").field(&self.call()).finish()
    }
}
