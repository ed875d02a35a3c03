//! Resolves actors' places in their trees, and their senses.

use super::{Resolver, or_never};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::TreeId;
use crate::base::time::Time;
use crate::content::NodeIndex;
use crate::persist::{Change, v2};
use crate::state::{Agent, Frame, Memory, Observer, Perception, Senses, Undo};

impl Resolver<'_> {
    pub(super) fn add_minds(&mut self) {
        for stored in &self.fight.objects {
            let id = ObjectId::from_bits(stored.id);
            if !self.is_kept(stored) {
                continue;
            }
            self.within.set(Some(&stored.template));
            if let Some(agent) = &stored.agent {
                let agent = self.agent(stored, agent);
                self.state.ai.agents.add(id, Some(Box::new(agent)));
            }
            if let Some(senses) = &stored.senses {
                let senses = self.senses(senses);
                self.state.ai.senses.add(id, senses);
            }
        }
    }

    fn agent(&mut self, on: &v2::Object, stored: &v2::Agent) -> Agent {
        let Some(name) = &stored.tree else {
            return Agent {
                is_overridden: stored.is_overridden,
                ..Agent::default()
            };
        };
        self.agent_in(name, stored).unwrap_or_else(|change| {
            self.report(on, format!("tree `{name}`"), change);
            // With nodes and no tree, `ai::migrate` lets go of what it holds and starts it again.
            self.place_agent(stored, None, |_| Some(0))
                .unwrap_or_default()
        })
    }

    fn agent_in(&self, name: &str, stored: &v2::Agent) -> Result<Agent, Change> {
        let tree = self.defs.ai.trees.find(name).ok_or(Change::Removed)?;
        let outline = self.outlines.tree(tree);
        if !outline.fits(stored.shape) {
            return Err(Change::Reshaped);
        }
        self.place_agent(stored, Some(tree), |place| outline.node(place))
            .ok_or(Change::Reshaped)
    }

    /// `None` if `node` does not know one of its places.
    fn place_agent(
        &self,
        stored: &v2::Agent,
        tree: Option<TreeId>,
        node: impl Fn(&str) -> Option<NodeIndex>,
    ) -> Option<Agent> {
        let v2::Agent {
            is_overridden,
            nodes,
            observers,
            cooldowns,
            undos,
            registered,
            tree: _,
            shape: _,
        } = stored;
        let frames = nodes.iter().map(|&(ref place, token, since, stored)| {
            Some(Frame {
                node: node(place)?,
                token,
                since: Time::from_flicks(since),
                memory: memory(stored),
            })
        });
        let observers = observers.iter().map(
            |v2::Observer {
                 node: place,
                 scope,
                 holds,
                 value,
             }| {
                Some(Observer {
                    node: node(place)?,
                    scope: node(scope)?,
                    holds: *holds,
                    value: self.value(value),
                })
            },
        );
        let ready_times = cooldowns
            .iter()
            .map(|(place, ready)| Some((node(place)?, or_never(*ready))));
        let undos = undos.iter().map(|(place, undo)| {
            let undo = match undo {
                v2::Undo::Run(run) => Undo::Run(Handle::from_bits(*run)),
                v2::Undo::Aim => Undo::Aim,
                v2::Undo::Buffered(press, time) => {
                    Undo::Buffered(node(press)?, Time::from_flicks(*time))
                }
            };
            Some((node(place)?, undo))
        });
        let mut agent = Agent {
            tree,
            is_overridden: *is_overridden,
            frames: frames.collect::<Option<_>>()?,
            observers: observers.collect::<Option<_>>()?,
            cooldowns: ready_times.collect::<Option<_>>()?,
            undos: undos.collect::<Option<_>>()?,
            extensions: registered
                .iter()
                .map(|(token, bytes)| (*token, bytes[..].into()))
                .collect(),
            is_up_to_date: false,
        };
        agent.frames.sort_by_key(|frame| frame.node);
        agent.observers.sort_by_key(|observer| observer.node);
        Some(agent)
    }

    fn senses(&self, senses: &v2::Senses) -> Senses {
        let v2::Senses {
            known,
            next_look,
            next_forgetting,
        } = senses;
        let known = known.iter().map(
            |&v2::Perception {
                 object,
                 is_seen,
                 position,
                 sensed,
                 forgotten,
             }| Perception {
                object: self.id(object),
                is_seen,
                position: position.map(|position| self.position(position, "a sensed position")),
                sensed: Time::from_flicks(sensed),
                forgotten: or_never(forgotten),
            },
        );
        Senses {
            known: known.collect(),
            next_look: or_never(*next_look),
            next_forgetting: or_never(*next_forgetting),
        }
    }
}

fn memory(memory: v2::Memory) -> Memory {
    match memory {
        v2::Memory::Nothing => Memory::Nothing,
        v2::Memory::PassesLeft(passes) => Memory::PassesLeft(passes),
        v2::Memory::Drawn(choices) => Memory::Drawn(choices),
        v2::Memory::Running(run) => Memory::Running(Handle::from_bits(run)),
        v2::Memory::Moving => Memory::Moving,
        v2::Memory::Holding => Memory::Holding,
        v2::Memory::Steering => Memory::Steering,
        v2::Memory::Ending(succeeded) => Memory::Ending(succeeded),
    }
}
