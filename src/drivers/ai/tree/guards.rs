//! Conditions: whether a branch may start, and what happens when the answer changes.
//!
//! A guard that can abort is watched through an [`Observer`], which holds its last answer.

use super::{Next, TreeRunner, tree_eval};
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{Aborts, Behavior, Guard, NodeIndex, TreeTaskDef};
use crate::drivers::ai::{DecoratorHook, schedule};
use crate::sim::{Eval, LoopMember};
use crate::state::{AiTimer, Observer, Watcher};

impl TreeRunner<'_, '_> {
    /// Whether a guard lets its branch in. If it does, it is watched or spent from now.
    pub(super) fn passes_guard(&mut self, node: NodeIndex, guard: &Guard, aborts: Aborts) -> bool {
        let is_approved = self.approved.contains(&node);
        if is_approved {
            self.approved.start = node + 1;
        }
        let passes = if aborts.own {
            let observer = self.watch(node, node);
            let holds = observer.holds;
            if holds {
                self.add_observer(observer);
            }
            holds
        } else {
            is_approved || self.holds(node)
        };
        if !passes {
            self.approved = 0..0;
        } else if matches!(guard, Guard::Once) {
            self.set_ready_time(node, Time::MAX);
        }
        passes
    }

    /// Asks a node's condition, without watching it.
    fn holds(&self, node: NodeIndex) -> bool {
        let (holds, _) = check(&self.eval(), self.behavior(node), || {
            self.agent.ready_time(node)
        });
        holds
    }

    fn set_ready_time(&mut self, node: NodeIndex, time: Time) {
        let now = self.sim.now();
        let cooldowns = &mut self.agent.cooldowns;
        cooldowns.retain(|&(other, ready)| other != node && ready > now);
        cooldowns.push((node, time));
    }

    pub(super) fn start_cooldown(&mut self, node: NodeIndex, seconds: &Expr, aborts: Aborts) {
        let ready = self.sim.now() + self.seconds(seconds);
        if ready > self.sim.now() {
            self.set_ready_time(node, ready);
            if aborts.lower {
                schedule(self.sim, ready, AiTimer::Recheck(self.actor));
            }
        }
    }

    /// Asks a node's condition, and has the agent told when the answer may have changed.
    pub(super) fn watch(&mut self, node: NodeIndex, scope: NodeIndex) -> Observer {
        let behavior = self.behavior(node);
        let (holds, value) = self.sim.watch(Watcher::Tree(self.actor), |reader| {
            let eval = tree_eval(reader, self.actor, self.tree);
            check(&eval, behavior, || self.agent.ready_time(node))
        });
        Observer {
            node,
            scope,
            holds,
            value,
        }
    }

    /// Keeps an observer until its scope is left.
    pub(super) fn add_observer(&mut self, observer: Observer) {
        let observers = &mut self.agent.observers;
        let index = observers.partition_point(|other| other.node < observer.node);
        observers.insert(index, observer);
    }

    /// Watches the guards of a branch that has failed, while its selector goes on to later ones.
    #[inline]
    pub(super) fn observe_failed_branch(&mut self, selector: NodeIndex, branch: NodeIndex) {
        let tree = self.tree;
        for node in tree.head(branch) {
            if tree.node(node).behavior.aborts().lower {
                let observer = self.watch(node, selector);
                self.add_observer(observer);
            }
        }
    }

    /// Asks observers again, highest priority first, and acts on those that have changed.
    ///
    /// With `only_polled`, those that would have announced a change are left out.
    pub(super) fn recheck_observers(&mut self, mut only_polled: bool) {
        self.agent.is_up_to_date = true;
        let mut index = 0;
        while let Some(&Observer { node, scope, .. }) = self.agent.observers.get(index) {
            if only_polled && !self.tree.node(node).needs_polling {
                index += 1;
                continue;
            }
            if self.is_stopping() {
                return;
            }
            let fresh = self.watch(node, scope);
            if fresh == self.agent.observers[index] {
                index += 1;
                continue;
            }
            if !self
                .sim
                .extend_chain(self.actor, LoopMember::Tree(self.tree_id))
            {
                // The tree keeps tripping itself. The change is noticed again as the step ends.
                self.agent.is_up_to_date = false;
                return self.sim.poll(Watcher::Tree(self.actor));
            }
            let holds = fresh.holds;
            self.agent.observers[index] = fresh;
            let next = self.react(node, scope, holds);
            self.run(next);
            // That may have changed what the rest read, and observers have come and gone.
            only_polled = false;
            index = self
                .agent
                .observers
                .partition_point(|other| other.node <= node);
        }
    }

    /// The answer of the condition at `node` has changed, and is now `holds`.
    fn react(&mut self, node: NodeIndex, scope: NodeIndex, holds: bool) -> Next {
        if let Behavior::Task(_) = self.behavior(node) {
            // It is an `Until`, which is watched only while it does not hold.
            return Next::Finish(node, true);
        }
        if scope != node {
            // It guards a branch that its selector has gone past.
            return if holds {
                self.interrupt(scope, node)
            } else {
                Next::Wait
            };
        }
        self.abort(node);
        // If it still holds, it was its watched value that changed.
        if holds {
            Next::Enter(node)
        } else {
            self.child_finished(node, false)
        }
    }

    /// Gives a selector back to the branch that `guard` stands over, if all its guards agree.
    fn interrupt(&mut self, selector: NodeIndex, guard: NodeIndex) -> Next {
        let tree = self.tree;
        // Only a damaged save can have an observer outside all of its selector's branches.
        let Some(branch) = tree
            .children(selector)
            .find(|&child| guard < tree.node(child).end)
        else {
            return Next::Wait;
        };
        if !tree.head(branch).all(|node| self.holds(node)) {
            return Next::Wait;
        }
        let is_active = |child: &NodeIndex| self.agent.frame(*child).is_some();
        if let Some(running) = tree.children(selector).find(is_active) {
            self.abort(running);
        }
        // Only the branches before this one can still interrupt.
        let observers = &mut self.agent.observers;
        observers.retain(|observer| observer.scope != selector || observer.node < branch);
        // A chance that has been won is not rolled again.
        let is_guard = |node: &NodeIndex| matches!(tree.node(*node).behavior, Behavior::Guard(..));
        let last_guard = tree.head(branch).filter(is_guard).last();
        self.approved = branch..last_guard.map_or(branch, |node| node + 1);
        Next::Enter(branch)
    }
}

/// Whether a node's condition holds and, if so, the value that it watches. A node with none holds.
#[inline]
fn check(eval: &Eval<'_>, behavior: &Behavior, ready_time: impl FnOnce() -> Time) -> (bool, Value) {
    let reader = &eval.reader;
    let holds = match behavior {
        Behavior::Guard(Guard::If { condition, watched }, _) => {
            let holds = eval.holds(condition);
            if let Some(watched) = watched.as_ref().filter(|_| holds) {
                // NaN would differ from itself at every look.
                return (true, eval.checked(eval.value(watched)).unwrap_or_default());
            }
            holds
        }
        Behavior::Task(TreeTaskDef::WaitUntil(condition)) => eval.holds(condition),
        Behavior::Guard(Guard::Chance(chance), _) => eval
            .number(chance)
            .is_some_and(|chance| reader.read_scratch.chance(chance)),
        Behavior::Guard(Guard::Cooldown(_) | Guard::Once, _) => {
            let ready = ready_time();
            ready <= reader.state.now && ready != Time::MAX
        }
        Behavior::Guard(Guard::Custom(call), _) => {
            // It may read anything of the game's, which gives no notice of a change.
            reader.note_volatile();
            let hook = reader.defs.registry.code::<DecoratorHook>(call.index);
            debug_assert!(
                hook.is_some(),
                "loading checked that this is a registered decorator"
            );
            hook.is_some_and(|hook| hook(eval, call.index, &eval.values(&call.arguments)))
        }
        _ => true,
    };
    (holds, Value::None)
}
