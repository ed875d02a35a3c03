//! A stage, and one fight on it.

use hecs_gas::arena::{Arena, ArenaBuilder};
use hecs_gas::hecs::Entity;
use hecs_gas::log::{Narrator, Record};
use hecs_gas::persist::Carried;
use hecs_gas::{Combat, Content, Event, InputState, Pose, Simulation, Up};

use super::{Result, Seen, Sim};

/// All that tells one example from another.
pub struct Stage {
    pub name: &'static str,
    /// One line, for the top of the screen and of `--help`.
    pub goal: &'static str,
    pub arena: fn(ArenaBuilder) -> ArenaBuilder,
    /// The first is the player.
    pub cast: &'static [Role],
    /// The actor that stands in for the player when a tree plays.
    pub understudy: &'static str,
    /// Seconds after which a fight that a tree plays is a draw.
    pub auto_length: f64,
    /// Whether debug shapes are drawn from the start.
    pub shows_debug: bool,
    /// Seconds for which a debug shape is drawn at most, so that a busy stage stays readable.
    pub debug_length: f64,
    /// Whether each node that a tree enters or leaves is an event.
    pub traces_trees: bool,
    /// The winner's name, once there is one.
    pub winner: fn(&Fight<dyn Seen>) -> Option<&'static str>,
    /// A line of the example's own for the log, in place of an event's.
    pub remark: fn(&Fight, &Event) -> Option<Remark>,
}

/// Somebody who is there from the start.
pub struct Role {
    pub name: &'static str,
    pub template: &'static str,
    pub at: [f32; 2],
    /// Degrees, counter-clockwise from east.
    pub facing: f32,
}

/// A line of the log that is not the crate's.
pub struct Remark {
    pub event: &'static str,
    pub sentence: String,
    /// A JSON object.
    pub fields: serde_json::Value,
}

/// An event, and the ways to say it.
pub struct News {
    pub event: Event,
    pub record: Record,
    pub remark: Option<Remark>,
}

/// Online, a player has only a part of the simulation.
pub struct Fight<S: ?Sized = Sim> {
    pub stage: &'static Stage,
    /// An entity for each of the stage's roles.
    pub cast: Vec<Entity>,
    /// Whom the screen and the controls belong to.
    pub player: Entity,
    pub narrator: Narrator,
    pub sim: S,
}

impl<S: Seen + ?Sized> Fight<S> {
    pub fn is_alive(&self, role: usize) -> bool {
        self.sim.view().is_alive(self.cast[role])
    }
}

impl Fight {
    pub fn start(
        stage: &'static Stage,
        content: Content,
        seed: u64,
        is_auto: bool,
    ) -> Result<Self> {
        let arena = (stage.arena)(Arena::builder()).build()?;
        let mut narrator = Narrator::new(content.clone());
        let mut sim = Simulation::new(Combat::builder(content).seed(seed).build(), arena);
        sim.combat.set_debug(true);
        sim.combat.set_tree_tracing(stage.traces_trees);
        let mut cast = Vec::new();
        for role in stage.cast {
            let template = if is_auto && cast.is_empty() {
                stage.understudy
            } else {
                role.template
            };
            let pose = Pose::at(Up::Z.point(role.at, 0.0)).facing(Up::Z.direction(role.facing));
            let entity = sim.spawn(template, pose)?;
            narrator.set_name(entity, role.name);
            cast.push(entity);
        }
        Ok(Self {
            stage,
            sim,
            player: cast[0],
            cast,
            narrator,
        })
    }

    /// Goes on from a save, whether a person or a tree was playing when it was made.
    pub fn resume(
        stage: &'static Stage,
        content: Content,
        save: &[u8],
        is_auto: bool,
    ) -> Result<(Self, Carried)> {
        let mut fight = Self::start(stage, content.clone(), 0, true)?;
        let autopilot = fight.sim.view().tree(fight.player);
        let carried = fight.sim.load(save)?;

        // Everything has a new entity, so each role goes to the oldest that fits it.
        let view = fight.sim.view();
        let template = |entity| view.template(entity).map_or("", |it| content.name(it));
        let mut extras = view.entities();
        fight.narrator = Narrator::new(content.clone());
        for (index, role) in stage.cast.iter().enumerate() {
            let fits = |&it: &Entity| {
                template(it) == role.template || index == 0 && template(it) == stage.understudy
            };
            fight.cast[index] = extras
                .iter()
                .position(fits)
                .map_or(Entity::DANGLING, |at| extras.remove(at));
            fight.narrator.set_name(fight.cast[index], role.name);
        }
        extras
            .into_iter()
            .for_each(|extra| fight.narrator.set_name(extra, template(extra)));
        fight.player = fight.cast[0];
        if fight.player == Entity::DANGLING {
            return Err(format!("it is not a save of the {}", stage.name).into());
        }

        match (
            view.tree(fight.player),
            autopilot.filter(|_| is_auto && view.is_alive(fight.player)),
        ) {
            (Some(_), None) => fight.sim.edit().stop_tree(fight.player)?,
            (None, Some(tree)) => {
                fight
                    .sim
                    .combat
                    .set_input(fight.player, InputState::default());
                fight.sim.edit().start_tree(fight.player, tree)?;
            }
            _ => {}
        }
        Ok((fight, carried))
    }

    /// Takes what has happened since the last call.
    pub fn news(&mut self) -> Vec<News> {
        let events: Vec<Event> = self.sim.combat.drain_events().collect();
        let tell = |event| News {
            record: self.narrator.narrate(&event),
            remark: (self.stage.remark)(self, &event),
            event,
        };
        events.into_iter().map(tell).collect()
    }

    pub fn winner(&self) -> Option<&'static str> {
        (self.stage.winner)(self)
    }

    /// The last line of the log.
    pub fn result(&self) -> Record {
        Record::result(self.sim.combat.now(), self.winner(), self.sim.checksum())
    }
}
