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

use super::{mind_def, schedule_ai};
use crate::base::handles::ObjectId;
use crate::base::ids::TreeId;
use crate::base::time::Time;
use crate::content::expr::Expr;
use crate::content::{Behavior, NodeIndex, TreeDef};
use crate::sim::{AiWork, Eval, Reader, Sim, Work};
use crate::state::{Agent, AiTimer, Frame, Memory, TreeMessage};

/// An agent at work.
struct TreeRunner<'t, 'a> {
    sim: &'t mut Sim<'a>,
    me: ObjectId,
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

/// Gives an agent news, or keeps it for when the agent has finished thinking.
pub(super) fn send_message(sim: &mut Sim<'_>, object: ObjectId, news: TreeMessage) {
    let Some(row) = sim.state.ai.agents.get_mut(object) else {
        return;
    };
    let Some(mut agent) = row.take() else {
        return sim.state.ai.buffers.news.push((object, news));
    };
    let mut is_retired = false;
    let mut next = Some(news);
    while let Some(news) = next {
        think(sim, object, &mut agent, news);
        is_retired |= news == TreeMessage::Retire;
        let waiting = &mut sim.state.ai.buffers.news;
        next = waiting
            .iter()
            .position(|entry| entry.0 == object)
            .map(|at| waiting.remove(at).1);
    }
    match sim.state.ai.agents.get_mut(object) {
        Some(row) if !is_retired => *row = Some(agent),
        _ => {
            sim.state.ai.agents.remove(object);
            // It may have been revived since, while its row still stood.
            if sim.state.is_alive(object) {
                sim.enqueue(Work::Ai(AiWork::Wake(object)));
            }
        }
    }
    sim.report_not_finite();
}

fn think(sim: &mut Sim<'_>, me: ObjectId, agent: &mut Agent, news: TreeMessage) {
    if let Some(mut runner) = TreeRunner::new(sim, me, agent) {
        runner.hear(news);
    }
    if let TreeMessage::Switch(_) | TreeMessage::Retire = news {
        *agent = Agent {
            is_overridden: agent.is_overridden,
            ..Agent::default()
        };
    }
    if let TreeMessage::Switch(tree) = news {
        agent.is_overridden = tree != mind_def(sim.reader(), me).and_then(|mind| mind.tree);
        agent.tree = tree.filter(|_| sim.state.is_alive(me));
        // Registered tasks can start trees, which could go on for ever.
        let is_affordable = sim.charge_work(1);
        if let Some(mut runner) = TreeRunner::new(sim, me, agent) {
            let next = if is_affordable {
                Next::Enter(0)
            } else {
                runner.start_later()
            };
            runner.drive(next);
        }
    }
}

/// Stops a living actor's tree, and starts `tree` in its place.
pub(crate) fn switch_tree(sim: &mut Sim<'_>, object: ObjectId, tree: Option<TreeId>) {
    if sim.reader().is_living_actor(object) {
        sim.state.ai.agents.add(object, Some(Box::default()));
        send_message(sim, object, TreeMessage::Switch(tree));
    }
}

impl<'t, 'a> TreeRunner<'t, 'a> {
    /// None for an agent that is stopped.
    #[inline]
    fn new(sim: &'t mut Sim<'a>, me: ObjectId, agent: &'t mut Agent) -> Option<Self> {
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

    fn hear(&mut self, news: TreeMessage) {
        // What ended a task may have tripped a guard too, and that news may be further back in the queue.
        if let TreeMessage::Moved(..) | TreeMessage::RunEnded(..) = news {
            self.recheck();
        }
        let finish = |frame: Option<Frame>, result| {
            frame.map_or(Next::Rest, |it| Next::Finish(it.node, result))
        };
        let next = match news {
            TreeMessage::Due(token) => self
                .agent
                .with_token(token)
                .map_or(Next::Rest, |frame| self.come_due(frame)),
            TreeMessage::Moved(token, arrived) => finish(
                self.agent
                    .with_token(token)
                    .filter(|frame| frame.memory == Memory::Moving),
                arrived,
            ),
            TreeMessage::RunEnded(run, succeeded) => finish(
                self.agent
                    .frames
                    .iter()
                    .find(|frame| frame.memory == Memory::Running(run))
                    .copied(),
                succeeded,
            ),
            TreeMessage::Recheck => return self.recheck(),
            TreeMessage::Sensed => return self.perceive_now(),
            TreeMessage::Switch(_) | TreeMessage::Retire => return self.abort(0),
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
        let is_stop = |&(object, news): &(ObjectId, TreeMessage)| {
            object == self.me && matches!(news, TreeMessage::Switch(_) | TreeMessage::Retire)
        };
        self.sim.state.ai.buffers.news.iter().any(is_stop)
    }

    #[inline]
    fn behavior(&self, node: NodeIndex) -> &'a Behavior {
        &self.tree.node(node).behavior
    }

    #[inline]
    fn eval(&self) -> Eval<'_> {
        tree_eval(self.sim.reader(), self.me, self.tree)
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
        schedule_ai(
            self.sim,
            self.sim.now() + delay,
            AiTimer::Frame(self.me, frame.token),
        );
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
fn tree_eval<'e>(reader: Reader<'e>, me: ObjectId, tree: &'e TreeDef) -> Eval<'e> {
    Eval {
        label: Some(&tree.label),
        ..reader.eval(me)
    }
}
