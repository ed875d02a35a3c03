//! Conditions: whether a branch may start, and what happens when the answer changes.

use super::{Next, TreeRunner, tree_eval};
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{Aborts, Behavior, Guard, NodeIndex, TreeTaskDef};
use crate::drivers::ai::{DecoratorHook, schedule_ai};
use crate::sim::{Eval, LoopMember};
use crate::state::{AiTimer, Observer, Watcher};

impl TreeRunner<'_, '_> {
    /// Whether a guard lets its branch in. If it does, it is watched or spent from now.
    pub(super) fn admits(&mut self, node: NodeIndex, guard: &Guard, aborts: Aborts) -> bool {
        let is_approved = self.approved.contains(&node);
        if is_approved {
            self.approved.start = node + 1;
        }
        let admits = match aborts.own {
            true => self.observe(node, node, |observer| observer.holds),
            false => is_approved || self.allows(node),
        };
        if !admits {
            self.approved = 0..0;
        } else if matches!(guard, Guard::Once) {
            self.rest_until(node, Time::MAX);
        }
        admits
    }

    fn allows(&self, node: NodeIndex) -> bool {
        ask(&self.eval(), self.behavior(node), self.ready_at(node)).0
    }

    fn ready_at(&self, node: NodeIndex) -> Time {
        self.agent
            .rests
            .iter()
            .find(|rest| rest.0 == node)
            .map_or(Time::ZERO, |rest| rest.1)
    }

    fn rest_until(&mut self, node: NodeIndex, time: Time) {
        let now = self.sim.now();
        self.agent
            .rests
            .retain(|rest| rest.0 != node && rest.1 > now);
        self.agent.rests.push((node, time));
    }

    pub(super) fn start_cooldown(&mut self, node: NodeIndex, seconds: &Expr, aborts: Aborts) {
        let ready = self.sim.now() + self.seconds(seconds);
        if ready > self.sim.now() {
            self.rest_until(node, ready);
            if aborts.lower {
                schedule_ai(self.sim, ready, AiTimer::Recheck(self.me));
            }
        }
    }

    /// Asks a node's condition, and has the agent told when the answer may have changed.
    fn watch(&mut self, node: NodeIndex, scope: NodeIndex) -> Observer {
        let (me, tree, behavior, ready) =
            (self.me, self.tree, self.behavior(node), self.ready_at(node));
        let (holds, value) = self.sim.watch(Watcher::Tree(me), |reader| {
            ask(&tree_eval(reader, me, tree), behavior, ready)
        });
        Observer {
            node,
            scope,
            holds,
            value,
        }
    }

    /// Watches a node's condition until `scope` is left, if `keep` says so of the answer now.
    pub(super) fn observe(
        &mut self,
        node: NodeIndex,
        scope: NodeIndex,
        keep: fn(&Observer) -> bool,
    ) -> bool {
        let observer = self.watch(node, scope);
        let is_kept = keep(&observer);
        if is_kept {
            let observers = &mut self.agent.observers;
            observers.insert(
                observers.partition_point(|other| other.node < node),
                observer,
            );
        }
        is_kept
    }

    /// Watches the guards of a branch that has failed, while its selector goes on to later ones.
    #[inline]
    pub(super) fn observe_passed_branch(&mut self, selector: NodeIndex, branch: NodeIndex) {
        let tree = self.tree;
        for node in tree
            .head(branch)
            .filter(|&node| tree.node(node).behavior.aborts().lower)
        {
            self.observe(node, selector, |_| true);
        }
    }

    /// Asks every observer again, highest priority first, and acts on those that have changed.
    pub(super) fn recheck(&mut self) {
        let mut from = 0;
        while !self.is_stopping()
            && let Some(at) = self
                .agent
                .observers
                .iter()
                .position(|observer| observer.node >= from)
        {
            let Observer { node, scope, .. } = self.agent.observers[at];
            from = node + 1;
            let fresh = self.watch(node, scope);
            if fresh == self.agent.observers[at] {
                continue;
            }
            if !self.sim.extend_chain(self.me, LoopMember::Tree(self.id)) {
                // The tree keeps tripping itself. The change is noticed again as the step ends.
                return self.sim.poll(Watcher::Tree(self.me));
            }
            let holds = fresh.holds;
            self.agent.observers[at] = fresh;
            let next = self.react(node, scope, holds);
            self.drive(next);
        }
    }

    fn react(&mut self, node: NodeIndex, scope: NodeIndex, holds: bool) -> Next {
        match self.behavior(node) {
            Behavior::Task(_) => Next::Finish(node, true),
            _ if scope != node && holds => self.interrupt(scope, node),
            _ if scope != node => Next::Rest,
            _ => {
                self.abort(node);
                // If it still holds, it was its watched value that changed.
                if holds {
                    Next::Enter(node)
                } else {
                    self.child_finished(node, false)
                }
            }
        }
    }

    /// Gives a selector back to the branch that `guard` stands over, if all its guards agree.
    fn interrupt(&mut self, selector: NodeIndex, guard: NodeIndex) -> Next {
        let tree = self.tree;
        let Some(branch) = tree
            .children(selector)
            .find(|&child| guard < tree.node(child).end)
        else {
            return Next::Rest;
        };
        if !tree.head(branch).all(|node| self.allows(node)) {
            return Next::Rest;
        }
        if let Some(running) = tree
            .children(selector)
            .find(|&child| self.agent.frame(child).is_some())
        {
            self.abort(running);
        }
        self.agent
            .observers
            .retain(|observer| observer.scope != selector || observer.node < branch);
        // A chance that has been won is not rolled again.
        let last_guard = tree
            .head(branch)
            .filter(|&node| matches!(tree.node(node).behavior, Behavior::Guard(..)))
            .last();
        self.approved = branch..last_guard.map_or(branch, |node| node + 1);
        Next::Enter(branch)
    }
}

/// Whether a node's condition holds and, if so, the value that it watches.
fn ask(eval: &Eval<'_>, behavior: &Behavior, ready: Time) -> (bool, Value) {
    let holds = match behavior {
        Behavior::Guard(
            Guard::If {
                condition,
                watched: Some(watched),
            },
            _,
        ) if eval.holds(condition) => {
            // NaN would differ from itself at every look.
            return (true, eval.checked(eval.value(watched)).unwrap_or_default());
        }
        Behavior::Guard(
            Guard::If {
                watched: Some(_), ..
            },
            _,
        ) => false,
        Behavior::Guard(Guard::If { condition, .. }, _)
        | Behavior::Task(TreeTaskDef::WaitUntil(condition)) => eval.holds(condition),
        Behavior::Guard(Guard::Chance(chance), _) => eval
            .number(chance)
            .is_some_and(|it| eval.reader.cells.chance(it)),
        Behavior::Guard(Guard::Cooldown(_) | Guard::Once, _) => {
            ready <= eval.reader.state.now && ready != Time::MAX
        }
        Behavior::Guard(Guard::Custom(call), _) => {
            eval.reader.note_volatile();
            let hook = eval.reader.defs.registry.code::<DecoratorHook>(call.index);
            hook.is_some_and(|hook| hook(eval, call.index, &eval.values(&call.arguments)))
        }
        _ => true,
    };
    (holds, Value::None)
}
