//! Compiles a list of steps into a program, and the steps that direct other steps.

use std::sync::Arc;

use super::Compiler;
use super::read::{Fields, Reader, variant_name};
use super::variables::Scope;
use crate::base::ids::MontageId;
use crate::base::limits;
use crate::content::Role;
use crate::content::defs::{Action, NodeIndex, Program, ProgramId, Start, Step, StepNode, Task};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::{Node, Span, Value};

/// Whose steps they are, which decides what they may do.
#[derive(Clone, Copy)]
pub(super) struct Owner<'l> {
    label: &'l Arc<str>,
    pub is_effect: bool,
    /// An ability's own steps, and not its triggers or hooks.
    pub is_activation: bool,
    /// False for what runs as its owner goes.
    may_wait: bool,
    /// Whether `targets` starts as something that a step may act on without saying so.
    has_targets: bool,
}

impl<'l> Owner<'l> {
    pub fn ability(label: &'l Arc<str>) -> Self {
        Self {
            label,
            is_effect: false,
            is_activation: false,
            may_wait: true,
            has_targets: false,
        }
    }

    pub fn effect(label: &'l Arc<str>) -> Self {
        Self {
            is_effect: true,
            ..Self::ability(label).with_targets()
        }
    }

    pub fn template(label: &'l Arc<str>) -> Self {
        Self::ability(label)
    }

    pub fn activation(self) -> Self {
        Self {
            is_activation: true,
            ..self
        }
    }

    pub fn with_targets(self) -> Self {
        Self {
            has_targets: true,
            ..self
        }
    }

    pub fn that_may_wait(self, may_wait: bool) -> Self {
        Self { may_wait, ..self }
    }
}

/// A program being written.
pub(super) struct Draft<'d> {
    pub owner: Owner<'d>,
    pub scope: &'d mut Scope,
    pub has_targets: bool,
    /// The innermost of each that encloses the step being compiled.
    pub holder: NodeIndex,
    pub montage: Option<MontageId>,
    in_loop: Option<NodeIndex>,
    nodes: Vec<StepNode>,
    parent: NodeIndex,
    depth: usize,
    fragments: Vec<String>,
    commits: bool,
}

pub(super) struct Compiled {
    pub id: ProgramId,
    /// Whether it has a `Commit` step.
    pub commits: bool,
}

const CONTROL: [&str; 14] = [
    "If", "Repeat", "While", "Loop", "ForEach", "Parallel", "Race", "Scope", "Use", "Break", "End",
    "Fail", "Commit", "Pay",
];

impl Compiler<'_> {
    pub(super) fn hook(
        &mut self,
        fields: &mut Fields,
        name: &'static str,
        owner: Owner,
        scope: &mut Scope,
    ) -> Option<ProgramId> {
        let node = fields.get(name)?;
        Some(self.program(Some(node), name.into(), owner, scope).id)
    }

    /// It takes the scope's locals as its own.
    pub(super) fn program(
        &mut self,
        node: Option<&Node>,
        role: String,
        owner: Owner,
        scope: &mut Scope,
    ) -> Compiled {
        let held = if owner.is_activation {
            Uses::HELD
        } else {
            Uses::empty()
        };
        let more = Uses::TARGET | Uses::EVENT | Uses::RESULT | Uses::AGE | Uses::RANDOM | held;
        let (nodes, commits) = scope.with(more, |scope| {
            let mut draft = Draft {
                owner,
                scope,
                has_targets: owner.has_targets,
                holder: 0,
                montage: None,
                in_loop: None,
                nodes: Vec::new(),
                parent: 0,
                depth: 0,
                fragments: Vec::new(),
                commits: false,
            };
            self.block(node, &mut draft);
            (draft.nodes, draft.commits)
        });
        let variables = std::mem::take(&mut scope.locals);
        self.check_variable_count(&variables, node.map(|node| node.span).unwrap_or_default());
        for (slot, span) in std::mem::take(&mut scope.unread) {
            let name = &variables[usize::from(slot)].name;
            let hint = self.hint(
                name,
                variables
                    .iter()
                    .chain(&scope.owned)
                    .map(|it| &*it.name)
                    .filter(|it| *it != &**name),
            );
            self.report
                .warn(span, format!("`{name}` is set and never read{hint}"));
        }
        self.defs.programs.push(Program {
            label: Arc::clone(owner.label),
            role,
            nodes,
            variables,
        });
        Compiled {
            id: ProgramId(self.defs.programs.len() as u32 - 1),
            commits,
        }
    }

    /// Adds a node, whose children are whatever `compile` adds.
    fn nest(
        &mut self,
        span: Span,
        draft: &mut Draft,
        compile: impl FnOnce(&mut Self, &mut Draft, NodeIndex) -> Option<Step>,
    ) -> NodeIndex {
        let index = draft.nodes.len() as NodeIndex;
        if draft.nodes.len() >= limits::STEPS || draft.depth >= limits::STEP_DEPTH {
            let (count, depth) = (limits::STEPS, limits::STEP_DEPTH);
            self.error(
                span,
                format!(
                    "with fragments written out there may be {count} steps, nested {depth} deep"
                ),
            );
            return 0;
        }
        draft.nodes.push(StepNode {
            step: Step::Sequence,
            parent: draft.parent,
            end: index,
        });
        let outside = (
            draft.parent,
            draft.holder,
            draft.montage,
            draft.in_loop,
            draft.scope.index,
        );
        (draft.parent, draft.depth) = (index, draft.depth + 1);
        let step = compile(self, draft, index).unwrap_or(Step::Sequence);
        (
            draft.parent,
            draft.holder,
            draft.montage,
            draft.in_loop,
            draft.scope.index,
        ) = outside;
        draft.depth -= 1;
        draft.nodes[usize::from(index)] = StepNode {
            step,
            parent: draft.parent,
            end: draft.nodes.len() as NodeIndex,
        };
        index
    }

    /// Adds a sequence of one step, a list of steps, or none.
    pub(super) fn block(&mut self, node: Option<&Node>, draft: &mut Draft) -> NodeIndex {
        self.nest(
            node.map(|node| node.span).unwrap_or_default(),
            draft,
            |compiler, draft, _| {
                let steps = super::read::items(node);
                for (step, next) in steps
                    .iter()
                    .zip(steps.iter().skip(1).map(Some).chain([None]))
                {
                    let index = compiler.step(step, draft);
                    if let Some(next) = next.filter(|_| never_finishes(&draft.nodes, index)) {
                        compiler.report.warn(
                            next.span,
                            "this step cannot be reached: the one before it never finishes",
                        );
                    }
                }
                Some(Step::Sequence)
            },
        )
    }

    fn step(&mut self, node: &Node, draft: &mut Draft) -> NodeIndex {
        if let Value::List(_) = node.value {
            return self.block(Some(node), draft);
        }
        self.nest(node.span, draft, |compiler, draft, index| {
            let step = compiler.any_step(node, index, draft)?;
            if matches!(step, Step::Task(_)) && !draft.owner.may_wait {
                let name = variant_name(node).unwrap_or_default();
                compiler.error(node.span, format!("`{name}` waits, and these steps run as their owner goes; spawn a zone to wait"));
            }
            Some(step)
        })
    }

    fn any_step(&mut self, node: &Node, index: NodeIndex, draft: &mut Draft) -> Option<Step> {
        if let Some(call) = self.custom(Role::Step, node, &[], draft.scope) {
            draft.has_targets = true;
            return Some(Step::Act(Action::Custom(call)));
        }
        if let Some(call) = self.custom(Role::Task, node, &[], draft.scope) {
            return Some(Step::Task(Task::Custom(call)));
        }
        let (name, mut fields) = self.variant(node, "a step, such as `Wait(0.5)`");
        let step = if CONTROL.contains(&name) {
            self.control(name, &mut fields, index, draft)
        } else if super::actions::ACTIONS.contains(&name) {
            self.action(name, &mut fields, draft).map(Step::Act)
        } else if super::tasks::TASKS.contains(&name) {
            self.task(name, &mut fields, draft).map(Step::Task)
        } else {
            let known = [&CONTROL[..], &super::actions::ACTIONS, &super::tasks::TASKS].concat();
            return self.unknown(node, "step", &known, &[Role::Step, Role::Task]);
        };
        // After a mistake some fields were never asked for, and would be reported as unknown.
        step.inspect(|_| self.done(fields))
    }

    fn control(
        &mut self,
        name: &str,
        fields: &mut Fields,
        index: NodeIndex,
        draft: &mut Draft,
    ) -> Option<Step> {
        Some(match name {
            "If" => {
                let condition = self.needed(fields, "when", Type::Bool, draft.scope);
                let branches = [fields.arg("then"), fields.arg("else")];
                if let Some(dead) = condition
                    .constant()
                    .and_then(|holds| branches[usize::from(holds != 0.0)])
                {
                    // One use of a fragment may leave out what another needs.
                    if draft.fragments.is_empty() {
                        self.report.warn(
                            dead.span,
                            "this branch cannot be reached: the condition is constant",
                        );
                    }
                }
                branches
                    .into_iter()
                    .for_each(|branch| _ = self.block(branch, draft));
                Step::If(condition)
            }
            "Repeat" | "While" | "Loop" => {
                // `times` is worked out before the loop, so its `index` is the outer one's; `when` sees this one's.
                let times =
                    (name == "Repeat").then(|| self.needed_amount(fields, "times", draft.scope));
                let counter = open_loop(index, draft);
                let condition =
                    (name == "While").then(|| self.needed(fields, "when", Type::Bool, draft.scope));
                self.loop_body(fields, draft);
                Step::Repeat {
                    times,
                    condition,
                    index: counter,
                }
            }
            "ForEach" => {
                let list = self.needed(fields, "of", Type::Targets, draft.scope);
                let had_targets = std::mem::replace(&mut draft.has_targets, true);
                let index = open_loop(index, draft);
                self.loop_body(fields, draft);
                draft.has_targets = had_targets;
                Step::ForEach { list, index }
            }
            "Parallel" | "Race" => {
                let branches = self.need(fields, "branches");
                self.list(branches)
                    .iter()
                    .for_each(|branch| _ = self.step(branch, draft));
                if name == "Race" {
                    Step::Race
                } else {
                    Step::Parallel
                }
            }
            "Scope" => {
                let (hold, seconds) = (
                    self.hold(fields),
                    self.amount(fields.get("for"), draft.scope),
                );
                let steps = fields.get("steps");
                draft.holder = index;
                match steps {
                    Some(_) => self.block(steps, draft),
                    None => self.nest(fields.span, draft, |_, _, _| {
                        Some(Step::Task(Task::Forever))
                    }),
                };
                Step::Scope { hold, seconds }
            }
            "Use" => {
                let (name, steps) = self.fragment(fields)?;
                if draft.fragments.iter().any(|outer| outer == name) {
                    self.error(fields.span, format!("the fragment `{name}` uses itself"));
                    return None;
                }
                draft.fragments.push(name.to_owned());
                self.block(Some(&steps), draft);
                draft.fragments.pop();
                Step::Sequence
            }
            "Break" => Step::Break(
                draft
                    .in_loop
                    .or_else(|| self.misplaced(fields, "`Break` must be inside a loop"))?,
            ),
            "End" => Step::End,
            "Fail" => Step::Fail,
            "Commit" if !draft.owner.is_activation => {
                self.misplaced(fields, "only an ability's `steps` can `Commit`")?
            }
            "Commit" => {
                draft.commits = true;
                self.optional_block(fields.arg("else"), draft);
                Step::Commit
            }
            _ => {
                let cost = self.need(fields, "cost");
                let costs = self.costs(cost, draft.scope);
                self.optional_block(fields.arg("else"), draft);
                Step::Pay(costs)
            }
        })
    }

    pub(super) fn optional_block(
        &mut self,
        node: Option<&Node>,
        draft: &mut Draft,
    ) -> Option<NodeIndex> {
        node.map(|node| self.block(Some(node), draft))
    }

    fn loop_body(&mut self, fields: &mut Fields, draft: &mut Draft) {
        let steps = self.need(fields, "steps");
        self.block(steps, draft);
    }

    pub(super) fn misplaced<T>(&mut self, fields: &Fields, message: &str) -> Option<T> {
        self.error(fields.span, message);
        None
    }

    /// Whom a step acts on: what the field says, or else the targets, where some have been chosen.
    pub(super) fn recipients(
        &mut self,
        fields: &mut Fields,
        name: &'static str,
        draft: &mut Draft,
    ) -> Expr {
        let node = fields.arg(name);
        if node.is_none() && !draft.has_targets {
            let fix = format!(
                "put a `Target` step first, or give `{name}`: \"self\", or \"targets\" for those that it was activated or triggered with"
            );
            self.error(
                fields.span,
                format!("this step has nobody to act on: {fix}"),
            );
        }
        self.expr(node, Type::Targets, draft.scope)
            .unwrap_or(Expr::Word(crate::content::expr::Word::Targets))
    }
}

/// Makes a node the innermost loop, and returns the slot of its counter.
fn open_loop(index: NodeIndex, draft: &mut Draft) -> u16 {
    let counter = draft
        .scope
        .declare_local("(index)", Type::Number, Start::Unset);
    (draft.in_loop, draft.scope.index) = (Some(index), Some(counter));
    counter
}

fn never_finishes(nodes: &[StepNode], index: NodeIndex) -> bool {
    let Some(node) = nodes.get(usize::from(index)).filter(|_| index > 0) else {
        return false;
    };
    match node.step {
        Step::End | Step::Fail | Step::Break(_) | Step::Task(Task::Forever) => true,
        Step::Repeat {
            times: None,
            condition: None,
            ..
        } => {
            let inside = &nodes[usize::from(index)..];
            !inside
                .iter()
                .any(|inner| matches!(inner.step, Step::Break(target) if target == index))
        }
        _ => false,
    }
}
