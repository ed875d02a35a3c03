//! Converts running steps and trees, whose numbered positions become places.

use std::collections::HashMap;
use std::rc::Rc;

use super::layout::{self, Handle, Node, NodeState, Thing};
use super::numbering::Numbering;
use super::{Converter, unless_never};
use crate::base::ids::TreeId;
use crate::persist::outline::{Outline, Owner};
use crate::persist::v2;

/// What the numbers of one program or tree stand for in the content that is being loaded into.
#[derive(Default)]
pub(super) struct Positions {
    /// The shape that version 1 would have given it.
    old_shape: u64,
    shape: u64,
    places: Vec<v2::Place>,
}

#[derive(Default)]
pub(super) struct PositionCache {
    programs: HashMap<u32, Rc<Positions>>,
    trees: HashMap<TreeId, Rc<Positions>>,
}

impl Positions {
    fn new(outline: &Outline, old_shape: impl Fn(&Numbering<'_>) -> u64) -> Rc<Self> {
        let numbering = Numbering::new(outline);
        Rc::new(Self {
            old_shape: old_shape(&numbering),
            shape: outline.shape,
            places: numbering.places(),
        })
    }

    /// Where the content has changed, the numbers stand for nothing. What ran there then gets a
    /// shape that no outline has, and is ended as reshaped.
    fn if_unchanged(found: Option<Rc<Self>>, old_shape: u64) -> Rc<Self> {
        found
            .filter(|positions| positions.old_shape == old_shape)
            .unwrap_or_default()
    }

    fn place(&self, node: Node) -> v2::Place {
        self.places
            .get(usize::from(node))
            .cloned()
            .unwrap_or_default()
    }
}

impl Converter<'_> {
    fn program_positions(
        &self,
        host: layout::Host,
        thing: &Thing,
        role: &str,
    ) -> Option<Rc<Positions>> {
        let (manifest, defs) = (self.manifest, self.defs);
        let owner = match host {
            layout::Host::Grant(grant) => {
                let ability =
                    self.entry(&manifest.abilities, self.state.grants.get(grant)?.ability);
                Owner::Ability(defs.abilities.find(&ability.name)?)
            }
            layout::Host::Effect(effect) => {
                let effect = self.entry(&manifest.effects, self.state.effects.get(effect)?.def);
                Owner::Effect(defs.effects.find(&effect.name)?)
            }
            layout::Host::Thing(_) => {
                let template = self.entry(&manifest.templates, thing.template);
                Owner::Template(defs.templates.find(&template.name)?)
            }
        };
        let id = self.outlines.find_program(owner, role)?;
        let make = || {
            Positions::new(&self.outlines.program(id), |numbering| {
                numbering.program_shape()
            })
        };
        Some(Rc::clone(
            self.positions
                .borrow_mut()
                .programs
                .entry(id.0)
                .or_insert_with(make),
        ))
    }

    fn tree_positions(&self, name: &str) -> Option<Rc<Positions>> {
        let id = self.defs.ai.trees.find(name)?;
        let make = || Positions::new(&self.outlines.tree(id), |numbering| numbering.tree_shape());
        Some(Rc::clone(
            self.positions
                .borrow_mut()
                .trees
                .entry(id)
                .or_insert_with(make),
        ))
    }

    pub(super) fn run(&self, id: Handle, thing: &Thing) -> Option<v2::Run> {
        let manifest = self.manifest;
        let run = self.require(
            self.state.runs.get(id),
            "an entity lists steps that are missing",
        )?;
        let program = self.entry(&manifest.programs, run.program);
        // Its name was such as "effect `poison` triggers[0]".
        let role = program.name.rsplit(' ').next().unwrap_or_default();
        let positions =
            Positions::if_unchanged(self.program_positions(run.host, thing, role), program.shape);
        let steps = run.active.iter().map(|step| {
            (
                positions.place(step.node),
                step.token,
                self.progress(&step.state),
            )
        });
        let held = run.held.iter().map(|held| {
            v2::Holding(
                positions.place(held.node),
                held.window,
                self.held(held.what),
            )
        });
        Some(v2::Run {
            id,
            host: match run.host {
                layout::Host::Grant(grant) => v2::Host::Grant(grant),
                layout::Host::Effect(effect) => v2::Host::Effect(effect),
                layout::Host::Thing(_) => v2::Host::Object,
            },
            role: role.to_owned(),
            shape: positions.shape,
            source: run.source,
            origin: self.origin(&run.origin),
            level: run.level,
            started: run.started,
            activation: run.activation.as_ref().map(|activation| v2::Activation {
                input: self.optional_name(&manifest.inputs, activation.input),
                is_committed: activation.is_committed,
                released: activation.released,
                is_for_tree: activation.is_for_tree,
                is_echo: activation.is_echo,
                ..Default::default()
            }),
            variables: self.variables(program, &run.variables),
            targets: self.value(&run.targets),
            event: self.event(&run.event),
            result: outcome(&run.result),
            steps: steps.collect(),
            held: held.collect(),
            montage: run
                .montage
                .as_ref()
                .map(|playing| self.montage(playing, &positions)),
            last_visit: run.tokens,
            wakes: run.wakes,
            ..Default::default()
        })
    }

    fn progress(&self, state: &NodeState) -> v2::Progress {
        match *state {
            NodeState::Open => v2::Progress::Open,
            NodeState::Timed { since, ends } => v2::Progress::Timed { since, ends },
            NodeState::Listening(_) => v2::Progress::Listening,
            NodeState::Repeating {
                passes_left,
                began,
                wakes,
            } => v2::Progress::Repeating {
                passes_left,
                began,
                wakes,
            },
            NodeState::Each {
                ref list,
                next,
                ref outer,
            } => v2::Progress::ForEach {
                list: self.value(list),
                next,
                outer: self.value(outer),
            },
            NodeState::Group { left, .. } => v2::Progress::Branches(left),
            NodeState::Moving(thing) => v2::Progress::Moving(thing),
            NodeState::Custom(ref bytes) => v2::Progress::Registered(bytes.clone()),
        }
    }

    fn held(&self, held: layout::Held) -> v2::Held {
        match held {
            layout::Held::Tag(tag) => v2::Held::Tag(self.name(&self.manifest.tags, tag)),
            layout::Held::Effect(effect) => v2::Held::Effect(effect),
            layout::Held::Cue(cue) => v2::Held::Cue(cue),
            layout::Held::Spawn(thing) => v2::Held::Spawn(thing),
        }
    }

    fn montage(&self, playing: &layout::Playing, positions: &Positions) -> v2::Montage {
        let def = self.entry(&self.manifest.montages, playing.montage);
        v2::Montage {
            name: def.name.clone(),
            shape: def.shape,
            step: positions.place(playing.node),
            visit: playing.token,
            section: playing.section,
            next_section: playing.next_section,
            open_windows: playing.open_windows.clone(),
            marks_passed: playing.mark,
            since: playing.since,
            position: playing.position,
            rate: playing.rate,
            ..Default::default()
        }
    }

    fn event(&self, event: &layout::Payload) -> v2::Event {
        let tags = &self.manifest.tags;
        v2::Event {
            tag: self.optional_name(tags, event.tag),
            instigator: event.instigator,
            target: event.target,
            causer: event.causer,
            magnitude: event.magnitude,
            change: event.change,
            ability: self.optional_name(&self.manifest.abilities, event.ability),
            from_ability: None,
            is_echo: event.is_echo,
            targets: self.value(&event.targets),
            tags: self.names(tags, &event.tags),
            instigator_tags: self.names(tags, &event.instigator_tags),
            target_tags: self.names(tags, &event.target_tags),
            outcome: outcome(&event.outcome),
            ..Default::default()
        }
    }

    pub(super) fn agent(&self, agent: &layout::Agent) -> v2::Agent {
        let tree = agent
            .tree
            .map(|tree| self.entry(&self.manifest.trees, tree));
        let positions =
            tree.map(|tree| Positions::if_unchanged(self.tree_positions(&tree.name), tree.shape));
        let positions = positions.unwrap_or_default();
        let nodes = agent.frames.iter().map(|frame| {
            (
                positions.place(frame.node),
                frame.token,
                frame.since,
                memory(frame.memory),
            )
        });
        let observers = agent.observers.iter().map(|observer| v2::Observer {
            node: positions.place(observer.node),
            scope: positions.place(observer.scope),
            holds: observer.holds,
            value: self.value(&observer.value),
            ..Default::default()
        });
        let cooldowns = agent
            .rests
            .iter()
            .map(|&(node, ready)| (positions.place(node), unless_never(ready)));
        let undos = agent.undos.iter().map(|&(node, undo)| {
            let undo = match undo {
                layout::Undo::Run(run) => v2::Undo::Run(run),
                layout::Undo::Aim => v2::Undo::Aim,
                layout::Undo::Buffered(press, time) => {
                    v2::Undo::Buffered(positions.place(press), time)
                }
            };
            (positions.place(node), undo)
        });
        v2::Agent {
            tree: tree.map(|tree| tree.name.clone()),
            shape: positions.shape,
            is_overridden: agent.is_overridden,
            nodes: nodes.collect(),
            observers: observers.collect(),
            cooldowns: cooldowns.collect(),
            undos: undos.collect(),
            registered: agent.extensions.clone(),
            ..Default::default()
        }
    }
}

fn outcome(outcome: &layout::Outcome) -> v2::Outcome {
    let layout::Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
    } = *outcome;
    v2::Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
        ..Default::default()
    }
}

fn memory(memory: layout::Memory) -> v2::Memory {
    match memory {
        layout::Memory::Nothing => v2::Memory::Nothing,
        layout::Memory::PassesLeft(passes) => v2::Memory::PassesLeft(passes),
        layout::Memory::Drawn(choices) => v2::Memory::Drawn(choices),
        layout::Memory::Running(run) => v2::Memory::Running(run),
        layout::Memory::Moving => v2::Memory::Moving,
        layout::Memory::Holding => v2::Memory::Holding,
        layout::Memory::Steering => v2::Memory::Steering,
        layout::Memory::Ending(succeeded) => v2::Memory::Ending(succeeded),
    }
}

pub(super) fn senses(senses: &layout::Senses) -> v2::Senses {
    let known = senses.known.iter().map(|known| v2::Perception {
        object: known.thing,
        is_seen: known.is_seen,
        position: known.position,
        sensed: known.sensed,
        forgotten: unless_never(known.forgotten),
        ..Default::default()
    });
    v2::Senses {
        known: known.collect(),
        next_look: unless_never(senses.next_look),
        next_forgetting: unless_never(senses.next_forgetting),
        ..Default::default()
    }
}
