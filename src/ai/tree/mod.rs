//! Runs behavior trees. An agent does nothing until it is told something.
//!
//! What it does may set off more news for it. That waits until the agent has come to rest, except
//! for a stop, which lands as soon as the task or service that caused it returns.

mod exits;
mod flow;
mod guards;
mod services;
mod tasks;

use smallvec::SmallVec;

use crate::content::{Behavior, NodeIndex, TreeDef};
use crate::expr::Expr;
use crate::handles::ThingId;
use crate::ids::TreeId;
use crate::sim::{AiWork, Eval, Look, Sim, Work};
use crate::state::{Agent, AiTimer, Frame, Memory, News};
use crate::time::Time;

/// An agent at work.
struct Thinker<'t, 'a> {
    sim: &'t mut Sim<'a>,
    me: ThingId,
    agent: &'t mut Agent,
    id: TreeId,
    tree: &'a TreeDef,
    /// The tokens of parallels whose backgrounds have yet to start, outermost first.
    forks: SmallVec<[u32; 4]>,
    /// The guards in this range have just been asked, and let their branch in.
    approved: std::ops::Range<NodeIndex>,
}

/// What an agent does next.
#[derive(Clone, Copy, Debug)]
enum Next {
    Enter(NodeIndex),
    Finish(NodeIndex, bool),
    Rest,
}

impl Sim<'_> {
    /// Gives an agent news, or keeps it for when the agent has finished thinking.
    pub(super) fn tell(&mut self, thing: ThingId, news: News) {
        let Some(row) = self.state.ai.agents.get_mut(thing) else {
            return;
        };
        let Some(mut agent) = row.take() else {
            return self.state.ai.buffers.news.push((thing, news));
        };
        let mut is_retired = false;
        let mut next = Some(news);
        while let Some(news) = next {
            self.think(thing, &mut agent, news);
            is_retired |= news == News::Retire;
            let waiting = &mut self.state.ai.buffers.news;
            next = waiting
                .iter()
                .position(|entry| entry.0 == thing)
                .map(|at| waiting.remove(at).1);
        }
        match self.state.ai.agents.get_mut(thing) {
            Some(row) if !is_retired => *row = Some(agent),
            _ => {
                self.state.ai.agents.remove(thing);
                // It may have been revived since, while its row still stood.
                if self.state.is_alive(thing) {
                    self.enqueue(Work::Ai(AiWork::Wake(thing)));
                }
            }
        }
        self.report_not_finite();
    }

    fn think(&mut self, me: ThingId, agent: &mut Agent, news: News) {
        if let Some(mut thinker) = Thinker::new(self, me, agent) {
            thinker.hear(news);
        }
        if let News::Switch(_) | News::Retire = news {
            *agent = Agent {
                is_overridden: agent.is_overridden,
                ..Agent::default()
            };
        }
        if let News::Switch(tree) = news {
            agent.is_overridden = tree != self.look().mind(me).and_then(|mind| mind.tree);
            agent.tree = tree.filter(|_| self.state.is_alive(me));
            // Registered tasks can start trees, which could go on for ever.
            let is_affordable = self.spend(1);
            if let Some(mut thinker) = Thinker::new(self, me, agent) {
                let next = if is_affordable {
                    Next::Enter(0)
                } else {
                    thinker.start_later()
                };
                thinker.drive(next);
            }
        }
    }

    /// Stops a living actor's tree, and starts `tree` in its place.
    pub fn switch_tree(&mut self, thing: ThingId, tree: Option<TreeId>) {
        if self.look().is_living_actor(thing) {
            self.state.ai.agents.add(thing, Some(Box::default()));
            self.tell(thing, News::Switch(tree));
        }
    }
}

impl<'t, 'a> Thinker<'t, 'a> {
    /// None for an agent that is stopped.
    #[inline]
    fn new(sim: &'t mut Sim<'a>, me: ThingId, agent: &'t mut Agent) -> Option<Self> {
        let id = agent.tree?;
        let tree = sim.defs.ai.trees.get(id)?;
        Some(Self {
            sim,
            me,
            agent,
            id,
            tree,
            forks: SmallVec::new(),
            approved: 0..0,
        })
    }

    fn hear(&mut self, news: News) {
        // What ended a task may have tripped a guard too, and that news may be further back in the queue.
        if let News::Moved(..) | News::RunEnded(..) = news {
            self.recheck();
        }
        let finish = |frame: Option<Frame>, result| {
            frame.map_or(Next::Rest, |it| Next::Finish(it.node, result))
        };
        let next = match news {
            News::Due(token) => self
                .agent
                .with_token(token)
                .map_or(Next::Rest, |frame| self.come_due(frame)),
            News::Moved(token, arrived) => finish(
                self.agent
                    .with_token(token)
                    .filter(|frame| frame.memory == Memory::Moving),
                arrived,
            ),
            News::RunEnded(run, succeeded) => finish(
                self.agent
                    .frames
                    .iter()
                    .find(|frame| frame.memory == Memory::Running(run))
                    .copied(),
                succeeded,
            ),
            News::Recheck => return self.recheck(),
            News::Sensed => return self.perceive_now(),
            News::Switch(_) | News::Retire => return self.abort(0),
        };
        self.drive(next);
    }

    /// Goes from node to node until every active branch waits.
    fn drive(&mut self, mut next: Next) {
        while !self.is_stopping() {
            next = match next {
                Next::Enter(node) => self.enter(node),
                Next::Finish(node, succeeded) => self.finish(node, succeeded),
                Next::Rest => match self.forks.pop() {
                    Some(token) => self.start_background(token),
                    None => return,
                },
            };
        }
    }

    #[inline]
    fn is_stopping(&self) -> bool {
        let is_stop = |&(thing, news): &(ThingId, News)| {
            thing == self.me && matches!(news, News::Switch(_) | News::Retire)
        };
        self.sim.state.ai.buffers.news.iter().any(is_stop)
    }

    #[inline]
    fn behavior(&self, node: NodeIndex) -> &'a Behavior {
        &self.tree.node(node).behavior
    }

    #[inline]
    fn eval(&self) -> Eval<'_> {
        tree_eval(self.sim.look(), self.me, self.tree)
    }

    /// Needs no look at the world when the time is a constant, as most are.
    #[inline]
    fn seconds(&self, expr: &Expr) -> Time {
        expr.constant()
            .map_or_else(|| self.eval().seconds(expr), Time::from_secs)
    }

    #[inline]
    fn remember(&mut self, node: NodeIndex, memory: Memory) {
        if let Some(frame) = self.agent.frame(node) {
            frame.memory = memory;
        }
    }

    #[inline]
    fn wake_after(&mut self, frame: Frame, delay: Time) -> Next {
        self.sim
            .schedule_ai(self.sim.now() + delay, AiTimer::Frame(self.me, frame.token));
        Next::Rest
    }

    fn wake_next_step(&mut self, frame: Frame) -> Next {
        self.sim.state.ai.yielded.push((self.me, frame.token));
        Next::Rest
    }

    fn start_later(&mut self) -> Next {
        let root = self.push_frame(0);
        self.wake_next_step(root)
    }
}

#[inline]
fn tree_eval<'e>(look: Look<'e>, me: ThingId, tree: &'e TreeDef) -> Eval<'e> {
    Eval {
        label: Some(&tree.label),
        ..look.at(me)
    }
}
