//! Runs behavior trees. An agent does nothing until it is sent a message.
//!
//! What it does may send it more messages. Those wait until every branch of it is waiting, except
//! for a stop, which lands as soon as the task or service that caused it returns.

mod exits;
mod flow;
mod guards;
mod services;
mod tasks;
mod undo;

use smallvec::SmallVec;

use super::{mind_def, schedule};
use crate::base::handles::ObjectId;
use crate::base::ids::TreeId;
use crate::base::time::Time;
use crate::content::expr::Expr;
use crate::content::{Behavior, NodeIndex, TreeDef};
use crate::sim::{AiWork, Eval, Reader, Sim, Work};
use crate::state::{Agent, AiTimer, Frame, Memory, TreeMessage};

/// An agent that is handling one message.
struct TreeRunner<'t, 'a> {
    sim: &'t mut Sim<'a>,
    actor: ObjectId,
    agent: &'t mut Agent,
    tree_id: TreeId,
    tree: &'a TreeDef,
    /// The tokens of parallels whose backgrounds have yet to start, outermost first.
    forks: SmallVec<[u32; 4]>,
    /// The guards in this range have just been asked, and let their branch in.
    approved: std::ops::Range<NodeIndex>,
}

/// What an agent does next.
#[derive(Clone, Copy, Debug)]
#[must_use]
enum Next {
    Enter(NodeIndex),
    /// With whether it succeeded.
    Finish(NodeIndex, bool),
    /// This branch goes no further until a message comes.
    Wait,
}

/// Has an agent handle a message now, or after the one that it is handling. An actor with no
/// agent ignores it.
pub(super) fn send_message(sim: &mut Sim<'_>, actor: ObjectId, message: TreeMessage) {
    let Some(row) = sim.state.ai.agents.get_mut(actor) else {
        return;
    };
    // Out of its row, it can be changed beside the rest of the state, and is known to be busy.
    let Some(mut agent) = row.take() else {
        return sim.state.ai.buffers.inbox.push((actor, message));
    };
    let mut is_retired = false;
    let mut next = Some(message);
    while let Some(message) = next {
        deliver(sim, actor, &mut agent, message);
        is_retired |= matches!(message, TreeMessage::Retire);
        let inbox = &mut sim.state.ai.buffers.inbox;
        let waiting = inbox.iter().position(|&(recipient, _)| recipient == actor);
        next = waiting.map(|index| inbox.remove(index).1);
    }
    match sim.state.ai.agents.get_mut(actor) {
        Some(row) if !is_retired => *row = Some(agent),
        _ => {
            sim.state.ai.agents.remove(actor);
            // It may have been revived since, while its row still stood.
            if sim.state.is_alive(actor) {
                sim.enqueue(Work::Ai(AiWork::Wake(actor)));
            }
        }
    }
    sim.report_not_finite();
}

#[inline]
fn deliver(sim: &mut Sim<'_>, actor: ObjectId, agent: &mut Agent, message: TreeMessage) {
    if let Some(mut runner) = TreeRunner::new(sim, actor, agent) {
        runner.handle(message);
    }
    // By now these two have aborted the tree that was running.
    match message {
        TreeMessage::Switch(tree) => start_tree(sim, actor, agent, tree),
        TreeMessage::Retire => agent.tree = None,
        _ => {}
    }
}

#[inline(never)]
fn start_tree(sim: &mut Sim<'_>, actor: ObjectId, agent: &mut Agent, tree: Option<TreeId>) {
    let own_tree = mind_def(sim.reader(), actor).and_then(|mind| mind.tree);
    *agent = Agent::default();
    agent.is_overridden = tree != own_tree;
    agent.tree = tree.filter(|_| sim.state.is_alive(actor));
    // Registered tasks can start trees, which could go on for ever.
    let is_affordable = sim.charge_work(1);
    if let Some(mut runner) = TreeRunner::new(sim, actor, agent) {
        if is_affordable {
            runner.run(Next::Enter(ROOT));
        } else {
            let root = runner.push_frame(ROOT);
            runner.wake_next_step(root);
        }
    }
}

/// Stops a living actor's tree, and starts `tree` in its place.
pub(crate) fn switch_tree(sim: &mut Sim<'_>, actor: ObjectId, tree: Option<TreeId>) {
    if sim.reader().is_living_actor(actor) {
        sim.state.ai.agents.add(actor, Some(Box::default()));
        send_message(sim, actor, TreeMessage::Switch(tree));
    }
}

const ROOT: NodeIndex = 0;

impl<'t, 'a> TreeRunner<'t, 'a> {
    /// `None` for an agent that is stopped.
    #[inline]
    fn new(sim: &'t mut Sim<'a>, actor: ObjectId, agent: &'t mut Agent) -> Option<Self> {
        let tree_id = agent.tree?;
        let tree = sim.defs.ai.trees.get(tree_id)?;
        Some(Self {
            sim,
            actor,
            agent,
            tree_id,
            tree,
            forks: SmallVec::new(),
            approved: 0..0,
        })
    }

    /// A message for a frame that has since been left is expected, and does nothing.
    #[inline]
    fn handle(&mut self, message: TreeMessage) {
        match message {
            TreeMessage::Due(token) => {
                if let Some(frame) = self.agent.with_token(token) {
                    let next = self.resume(frame);
                    self.run(next);
                }
            }
            TreeMessage::Moved(token, arrived) => {
                self.finish_task(arrived, |frame| {
                    frame.token == token && frame.memory == Memory::Moving
                });
            }
            TreeMessage::RunEnded(run, succeeded) => {
                self.finish_task(succeeded, |frame| frame.memory == Memory::Running(run));
            }
            TreeMessage::Recheck => self.recheck_observers(false),
            TreeMessage::Poll => self.recheck_observers(self.agent.is_up_to_date),
            TreeMessage::Sensed => self.perceive_now(),
            TreeMessage::Switch(_) | TreeMessage::Retire => self.abort(ROOT),
        }
    }

    /// Finishes the task that was waiting for a move or an ability, if it is still active.
    fn finish_task(&mut self, succeeded: bool, is_waiting: impl Fn(&Frame) -> bool) {
        // What ended the task may have tripped a guard too, and that message may be further back in the queue.
        self.recheck_observers(false);
        if let Some(frame) = self.agent.frames.iter().find(|frame| is_waiting(frame)) {
            self.run(Next::Finish(frame.node, succeeded));
        }
    }

    /// Goes from node to node until every active branch waits.
    fn run(&mut self, mut next: Next) {
        while !self.is_stopping() {
            next = match next {
                Next::Enter(node) => self.enter(node),
                Next::Finish(node, succeeded) => self.finish(node, succeeded),
                Next::Wait => match self.forks.pop() {
                    Some(token) => self.start_background(token),
                    None => return,
                },
            };
        }
    }

    /// Whether a message that stops this tree is waiting.
    #[inline]
    fn is_stopping(&self) -> bool {
        let is_stop = |&(recipient, message): &(ObjectId, TreeMessage)| {
            recipient == self.actor
                && matches!(message, TreeMessage::Switch(_) | TreeMessage::Retire)
        };
        self.sim.state.ai.buffers.inbox.iter().any(is_stop)
    }

    #[inline]
    fn behavior(&self, node: NodeIndex) -> &'a Behavior {
        &self.tree.node(node).behavior
    }

    #[inline]
    fn eval(&self) -> Eval<'_> {
        tree_eval(self.sim.reader(), self.actor, self.tree)
    }

    /// Needs no look at the world when the time is a constant, as most are.
    #[inline]
    fn seconds(&self, expr: &Expr) -> Time {
        match expr.constant() {
            Some(seconds) => Time::from_secs(seconds),
            None => self.eval().seconds(expr),
        }
    }

    /// `node` must be active.
    #[inline]
    fn set_memory(&mut self, node: NodeIndex, memory: Memory) {
        let frame = self.agent.frame(node);
        debug_assert!(frame.is_some(), "node {node} is not active");
        if let Some(frame) = frame {
            frame.memory = memory;
        }
    }

    /// Has `frame` resumed after `delay`.
    #[inline]
    fn wake_after(&mut self, frame: Frame, delay: Time) {
        let timer = AiTimer::Frame(self.actor, frame.token);
        schedule(self.sim, self.sim.now() + delay, timer);
    }

    /// Has `frame` resumed as the next step begins.
    fn wake_next_step(&mut self, frame: Frame) {
        self.sim.state.ai.yielded.push((self.actor, frame.token));
    }
}

/// The actor is `self`, and a fault names the tree.
#[inline]
fn tree_eval<'e>(reader: Reader<'e>, actor: ObjectId, tree: &'e TreeDef) -> Eval<'e> {
    let mut eval = reader.eval(actor);
    eval.label = Some(&tree.label);
    eval
}
