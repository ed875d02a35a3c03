//! Stores running steps and trees, with positions as places in the content.

use super::{Capture, name, unless_never};
use crate::base::handles::{Handle, RunHandle};
use crate::base::time::Time;
use crate::persist::outline::{Outline, montage_shape};
use crate::persist::v2;
use crate::state::{
    Activation, Agent, Frame, Held, Holding, Host, Memory, NodeState, Observer, OpenStep, Outcome,
    Payload, Perception, PlayingMontage, Run, Senses, Undo,
};

impl Capture<'_> {
    pub(super) fn run(&self, id: RunHandle, run: &Run) -> v2::Run {
        let Run {
            program,
            host,
            source,
            origin,
            level,
            started,
            activation,
            variables,
            targets,
            event,
            result,
            open_steps,
            held,
            montage,
            tokens,
            wakes,
            // Whoever lists it.
            me: _,
        } = run;
        let outline = self.outlines.program(*program);
        let program = self.defs.program(*program);
        let steps = open_steps.iter().map(|OpenStep { node, token, state }| {
            (outline.place(*node), *token, self.progress(state))
        });
        let held = held.iter().map(|&Holding { node, window, what }| {
            v2::Holding(outline.place(node), window, self.held(what))
        });
        v2::Run {
            id: id.bits(),
            host: match *host {
                Host::Grant(grant) => v2::Host::Grant(grant.bits()),
                Host::Effect(effect) => v2::Host::Effect(effect.bits()),
                Host::Object(_) => v2::Host::Object,
            },
            role: program.role.clone(),
            shape: outline.shape,
            source: source.map(Handle::bits),
            origin: self.origin(origin),
            level: *level,
            started: started.as_flicks(),
            activation: activation.map(|activation| self.activation(activation)),
            variables: self.variables(&program.variables, variables),
            targets: self.value(targets),
            event: self.event(event),
            result: outcome(*result),
            steps: steps.collect(),
            held: held.collect(),
            montage: montage
                .as_ref()
                .map(|playing| self.montage(playing, &outline)),
            last_visit: *tokens,
            wakes: *wakes,
        }
    }

    fn activation(&self, activation: Activation) -> v2::Activation {
        // Its ability is its grant's.
        let Activation {
            input,
            is_committed,
            released,
            is_for_tree,
            is_echo,
            ability: _,
        } = activation;
        v2::Activation {
            input: input.map(|input| name(&self.defs.inputs, input)),
            is_committed,
            released: released.map(Time::as_flicks),
            is_for_tree,
            is_echo,
        }
    }

    fn progress(&self, state: &NodeState) -> v2::Progress {
        match *state {
            NodeState::Open => v2::Progress::Open,
            NodeState::Timed { since, ends } => v2::Progress::Timed {
                since: since.as_flicks(),
                ends: ends.as_flicks(),
            },
            NodeState::Listening(_) => v2::Progress::Listening,
            NodeState::Repeating {
                passes_left,
                began,
                wakes,
            } => v2::Progress::Repeating {
                passes_left,
                began: began.as_flicks(),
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
            NodeState::Group { left, is_starting } => {
                debug_assert!(!is_starting, "branches start within one call");
                v2::Progress::Branches(left)
            }
            NodeState::Moving(actor) => v2::Progress::Moving(actor.bits()),
            NodeState::Custom(ref bytes) => v2::Progress::Registered(bytes.to_vec()),
        }
    }

    fn held(&self, held: Held) -> v2::Held {
        match held {
            Held::Tag(tag) => v2::Held::Tag(name(&self.defs.tags, tag)),
            Held::Effect(effect) => v2::Held::Effect(effect.bits()),
            Held::Cue(cue) => v2::Held::Cue(cue.bits()),
            Held::Spawn(spawn) => v2::Held::Spawn(spawn.bits()),
        }
    }

    fn montage(&self, playing: &PlayingMontage, outline: &Outline) -> v2::Montage {
        let PlayingMontage {
            montage,
            node,
            section,
            mark,
            next_section,
            since,
            position,
            rate,
            token,
            ref open_windows,
        } = *playing;
        v2::Montage {
            name: name(&self.defs.montages, montage),
            shape: montage_shape(&self.defs.montages[montage]),
            step: outline.place(node),
            visit: token,
            section,
            next_section,
            open_windows: open_windows.to_vec(),
            marks_passed: mark,
            since: since.as_flicks(),
            position: position.as_flicks(),
            rate,
        }
    }

    fn event(&self, event: &Payload) -> v2::Event {
        let Payload {
            tag,
            instigator,
            target,
            causer,
            magnitude,
            change,
            ability,
            from_ability,
            is_echo,
            ref targets,
            ref tags,
            ref instigator_tags,
            ref target_tags,
            outcome: result,
        } = *event;
        v2::Event {
            tag: tag.map(|tag| name(&self.defs.tags, tag)),
            instigator: instigator.map(Handle::bits),
            target: target.map(Handle::bits),
            causer: causer.map(Handle::bits),
            magnitude,
            change,
            ability: ability.map(|ability| name(&self.defs.abilities, ability)),
            from_ability: from_ability.map(|ability| name(&self.defs.abilities, ability)),
            is_echo,
            targets: self.value(targets),
            tags: self.tags(tags),
            instigator_tags: self.tags(instigator_tags),
            target_tags: self.tags(target_tags),
            outcome: outcome(result),
        }
    }

    pub(super) fn agent(&self, agent: &Agent) -> v2::Agent {
        let Agent {
            tree,
            is_overridden,
            frames,
            observers,
            cooldowns,
            undos,
            extensions,
            is_up_to_date: _,
        } = agent;
        let Some(tree) = *tree else {
            debug_assert!(frames.is_empty(), "a stopped tree has a running node");
            return v2::Agent {
                is_overridden: *is_overridden,
                ..v2::Agent::default()
            };
        };
        let outline = self.outlines.tree(tree);
        let nodes = frames.iter().map(
            |&Frame {
                 node,
                 token,
                 since,
                 memory,
             }| {
                (
                    outline.place(node),
                    token,
                    since.as_flicks(),
                    store_memory(memory),
                )
            },
        );
        let observers = observers.iter().map(
            |Observer {
                 node,
                 scope,
                 holds,
                 value,
             }| v2::Observer {
                node: outline.place(*node),
                scope: outline.place(*scope),
                holds: *holds,
                value: self.value(value),
            },
        );
        let undos = undos.iter().map(|&(node, undo)| {
            let undo = match undo {
                Undo::Run(run) => v2::Undo::Run(run.bits()),
                Undo::Aim => v2::Undo::Aim,
                Undo::Buffered(press, time) => {
                    v2::Undo::Buffered(outline.place(press), time.as_flicks())
                }
            };
            (outline.place(node), undo)
        });
        v2::Agent {
            tree: Some(name(&self.defs.ai.trees, tree)),
            shape: outline.shape,
            is_overridden: *is_overridden,
            nodes: nodes.collect(),
            observers: observers.collect(),
            cooldowns: cooldowns
                .iter()
                .map(|&(node, ready)| (outline.place(node), unless_never(ready)))
                .collect(),
            undos: undos.collect(),
            registered: extensions
                .iter()
                .map(|(token, bytes)| (*token, bytes.to_vec()))
                .collect(),
        }
    }
}

fn outcome(outcome: Outcome) -> v2::Outcome {
    let Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
    } = outcome;
    v2::Outcome {
        raw,
        mitigated,
        absorbed,
        dealt,
        overkill,
        landed,
        killed,
    }
}

fn store_memory(memory: Memory) -> v2::Memory {
    match memory {
        Memory::Nothing => v2::Memory::Nothing,
        Memory::PassesLeft(passes) => v2::Memory::PassesLeft(passes),
        Memory::Drawn(choices) => v2::Memory::Drawn(choices),
        Memory::Running(run) => v2::Memory::Running(run.bits()),
        Memory::Moving => v2::Memory::Moving,
        Memory::Holding => v2::Memory::Holding,
        Memory::Steering => v2::Memory::Steering,
        Memory::Ending(succeeded) => v2::Memory::Ending(succeeded),
    }
}

pub(super) fn senses(senses: &Senses) -> v2::Senses {
    let Senses {
        known,
        next_look,
        next_forgetting,
    } = senses;
    let known = known.iter().map(
        |&Perception {
             object,
             is_seen,
             position,
             sensed,
             forgotten,
         }| v2::Perception {
            object: object.bits(),
            is_seen,
            position: position.map(Into::into),
            sensed: sensed.as_flicks(),
            forgotten: unless_never(forgotten),
        },
    );
    v2::Senses {
        known: known.collect(),
        next_look: unless_never(*next_look),
        next_forgetting: unless_never(*next_forgetting),
    }
}
