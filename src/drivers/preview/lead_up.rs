//! What a run does on its way to one of its steps, as far as that can be told without running it.

use std::iter;

use crate::content::expr::{Expr, Uses, Value};
use crate::content::{Action, Hold, NodeIndex, Program, Slot, Step};
use crate::sim::Eval;

/// A run as it reaches a step for the first time.
pub(super) struct LeadUp<'a> {
    program: &'a Program,
    goal: NodeIndex,
    pub locals: Vec<Value>,
    /// False if it passed something that may change the step's numbers, and did not follow it.
    pub is_exact: bool,
}

impl<'a> LeadUp<'a> {
    /// Starts the run's variables, and follows each `Set` and `If` that comes before `goal`.
    pub fn to(goal: NodeIndex, program: &'a Program, eval: &Eval<'_>) -> Self {
        let mut lead_up = Self {
            program,
            goal,
            locals: Vec::new(),
            is_exact: true,
        };
        eval.push_first_values(&program.variables, &[], true, &mut lead_up.locals);
        lead_up.go_into(0, eval);
        lead_up
    }

    /// Goes down a step that has the goal in it. Conditions are taken to lead there.
    fn go_into(&mut self, node: NodeIndex, eval: &Eval<'_>) {
        if node == self.goal {
            return;
        }
        let program = self.program;
        let step = &program.node(node).step;
        for child in program.children(node) {
            if self.goal < program.node(child).end {
                return self.go_into(child, eval);
            }
            match step {
                Step::Sequence => self.go_past(child, eval),
                Step::If(_) => {}
                // It runs beside the goal's branch, or at another time, as a montage's notify does.
                _ => self.is_exact &= !self.changes_anything(child),
            }
        }
    }

    /// Follows a step that is over before the goal begins.
    fn go_past(&mut self, node: NodeIndex, eval: &Eval<'_>) {
        if !self.changes_anything(node) {
            return;
        }
        let program = self.program;
        let so_far = Eval {
            locals: &self.locals,
            ..*eval
        };
        match &program.node(node).step {
            Step::Sequence => {
                for child in program.children(node) {
                    self.go_past(child, eval);
                }
            }
            Step::If(condition) => {
                let branch = if so_far.holds(condition) { 0 } else { 1 };
                self.is_exact &= can_be_told(condition);
                if let Some(taken) = program.children(node).nth(branch) {
                    self.go_past(taken, eval);
                }
            }
            Step::Act(Action::Set(Slot::Local(slot), value)) => {
                if let Some(value) = so_far.checked(so_far.value(value)) {
                    self.locals[usize::from(*slot)] = value;
                }
                self.is_exact &= can_be_told(value);
            }
            _ => self.is_exact = false,
        }
    }

    /// Whether a step has one in it that changes a variable, an attribute or an effect. Hits are
    /// not counted, since each is previewed alone.
    fn changes_anything(&self, node: NodeIndex) -> bool {
        let mut steps = node..self.program.node(node).end;
        steps.any(|inner| match &self.program.node(inner).step {
            Step::Pay(_) => true,
            Step::Act(action) => matches!(
                action,
                Action::Set(..)
                    | Action::Remember(..)
                    | Action::SetBase { .. }
                    | Action::SetKey { .. }
                    | Action::SetLevel { .. }
                    | Action::Apply(_)
                    | Action::Remove { .. }
                    | Action::CopyEffects { .. }
                    | Action::Ability(_)
                    | Action::Custom(_)
            ),
            _ => false,
        })
    }
}

/// False if it reads what only a real run has: `held`, `result`, `elapsed` or `remaining`.
pub(super) fn can_be_told(expr: &Expr) -> bool {
    let of_a_real_run = Uses::HELD | Uses::RESULT | Uses::AGE;
    !expr.uses().intersects(of_a_real_run)
}

/// What the scopes around a step hold, the outermost first. Those with only cues are left out.
pub(super) fn holds_around(program: &Program, node: NodeIndex) -> Vec<&Hold> {
    let parent = |&inner: &NodeIndex| (inner > 0).then(|| program.node(inner).parent);
    let mut holds = Vec::new();
    for outer in iter::successors(Some(node), parent) {
        if let Step::Scope { hold, .. } = &program.node(outer).step
            && !(hold.tags.is_empty() && hold.effects.is_empty())
        {
            holds.push(hold);
        }
    }
    holds.reverse();
    holds
}
