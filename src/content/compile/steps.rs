//! Compiles a list of steps into a program, and the steps that direct other steps.

use std::sync::Arc;

use super::Compiler;
use super::extensions::Variant;
use super::read::{Fields, Reader, items, variant_name};
use super::variables::Scope;
use crate::base::ids::MontageId;
use crate::base::limits;
use crate::content::Role;
use crate::content::defs::{Action, NodeIndex, Program, ProgramId, Step, StepNode, Task};
use crate::content::expr::{Expr, Uses};
use crate::content::files::{Node, Span, Value};
use crate::content::schema;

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
pub(super) struct ProgramBuilder<'b> {
    pub owner: Owner<'b>,
    pub scope: &'b mut Scope,
    pub has_targets: bool,
    pub enclosing: Enclosing,
    /// The fragments that are being written out, the outermost first.
    pub fragments: Vec<String>,
    pub commits: bool,
    nodes: Vec<StepNode>,
}

/// The innermost of each thing that encloses the step being compiled.
#[derive(Clone, Copy, Default)]
pub(super) struct Enclosing {
    /// The `Scope`, or else the root, that takes a held spawn with it.
    pub holder: NodeIndex,
    pub montage: Option<MontageId>,
    pub in_loop: Option<NodeIndex>,
    parent: NodeIndex,
    depth: usize,
}

/// A program that has no id yet.
pub(super) struct BuiltProgram {
    pub program: Program,
    /// Whether it has a `Commit` step.
    pub commits: bool,
    /// The variables that a `Set` declared and that nothing has read, each with its place.
    pub unread: Vec<(u16, Span)>,
}

impl Compiler<'_> {
    pub(super) fn hook(
        &mut self,
        fields: &Fields,
        name: &str,
        owner: Owner,
        scope: &mut Scope,
    ) -> Option<ProgramId> {
        let node = fields.get(name)?;
        Some(self.program(Some(node), name.into(), owner, scope))
    }

    pub(super) fn program(
        &mut self,
        node: Option<&Node>,
        role: String,
        owner: Owner,
        scope: &mut Scope,
    ) -> ProgramId {
        let built = self.build_program(node, role, owner, scope);
        self.add_program(built, scope)
    }

    /// It takes the scope's locals as its own.
    pub(super) fn build_program(
        &mut self,
        node: Option<&Node>,
        role: String,
        owner: Owner,
        scope: &mut Scope,
    ) -> BuiltProgram {
        let held = if owner.is_activation {
            Uses::HELD
        } else {
            Uses::empty()
        };
        let more = Uses::TARGET | Uses::EVENT | Uses::RESULT | Uses::AGE | Uses::RANDOM | held;
        let (nodes, commits) = scope.with(more, |scope| {
            let mut builder = ProgramBuilder {
                owner,
                scope,
                has_targets: owner.has_targets,
                enclosing: Enclosing::default(),
                nodes: Vec::new(),
                fragments: Vec::new(),
                commits: false,
            };
            self.block(node, &mut builder);
            (builder.nodes, builder.commits)
        });
        let variables = std::mem::take(&mut scope.locals);
        self.check_variable_count(&variables, node.map(|node| node.span).unwrap_or_default());
        BuiltProgram {
            program: Program {
                label: Arc::clone(owner.label),
                role,
                nodes,
                variables,
                inherited: std::mem::take(&mut scope.inherited),
                reads_result: std::mem::take(&mut scope.reads_result),
            },
            commits,
            unread: std::mem::take(&mut scope.unread),
        }
    }

    pub(super) fn add_program(&mut self, built: BuiltProgram, scope: &Scope) -> ProgramId {
        let variables = &built.program.variables;
        for (slot, span) in built.unread {
            let name = &variables[usize::from(slot)].name;
            let hint = self.hint(
                name,
                variables
                    .iter()
                    .chain(&scope.owned)
                    .map(|variable| &*variable.name)
                    .filter(|other| *other != &**name),
            );
            self.report
                .warn(span, format!("`{name}` is set and never read{hint}"));
        }
        self.defs.programs.push(built.program);
        ProgramId(self.defs.programs.len() as u32 - 1)
    }

    /// Adds a node, whose children are whatever `compile` adds.
    pub(super) fn nest(
        &mut self,
        span: Span,
        builder: &mut ProgramBuilder,
        compile: impl FnOnce(&mut Self, &mut ProgramBuilder, NodeIndex) -> Option<Step>,
    ) -> NodeIndex {
        let index = builder.nodes.len() as NodeIndex;
        if builder.nodes.len() >= limits::STEPS || builder.enclosing.depth >= limits::STEP_DEPTH {
            let count = limits::STEPS;
            let depth = limits::STEP_DEPTH;
            self.error(
                span,
                format!(
                    "with fragments written out there may be {count} steps, nested {depth} deep"
                ),
            );
            return 0;
        }
        let outside = builder.enclosing;
        let outer_counter = builder.scope.index;
        builder.nodes.push(StepNode {
            step: Step::Sequence,
            parent: outside.parent,
            end: index,
        });
        builder.enclosing.parent = index;
        builder.enclosing.depth += 1;
        // After a mistake, an empty sequence stands in.
        let step = compile(self, builder, index).unwrap_or(Step::Sequence);
        builder.enclosing = outside;
        builder.scope.index = outer_counter;
        builder.nodes[usize::from(index)] = StepNode {
            step,
            parent: outside.parent,
            end: builder.nodes.len() as NodeIndex,
        };
        index
    }

    /// Adds a sequence of one step, a list of steps, or none.
    pub(super) fn block(&mut self, node: Option<&Node>, builder: &mut ProgramBuilder) -> NodeIndex {
        self.nest(
            node.map(|node| node.span).unwrap_or_default(),
            builder,
            |compiler, builder, _| {
                let steps = items(node);
                for (position, step) in steps.iter().enumerate() {
                    let index = compiler.step(step, builder);
                    if let Some(next) = steps.get(position + 1)
                        && never_finishes(&builder.nodes, index)
                    {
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

    pub(super) fn step(&mut self, node: &Node, builder: &mut ProgramBuilder) -> NodeIndex {
        if let Value::List(_) = node.value {
            return self.block(Some(node), builder);
        }
        self.nest(node.span, builder, |compiler, builder, index| {
            let step = compiler.any_step(node, index, builder)?;
            if matches!(step, Step::Task(_)) && !builder.owner.may_wait {
                let name = variant_name(node).unwrap_or_default();
                compiler.error(node.span, format!("`{name}` waits, and these steps run as their owner goes; spawn a zone to wait"));
            }
            Some(step)
        })
    }

    fn any_step(
        &mut self,
        node: &Node,
        index: NodeIndex,
        builder: &mut ProgramBuilder,
    ) -> Option<Step> {
        let (variant, fields) = self.extensible_variant(node, &schema::STEP)?;
        match variant {
            Variant::Custom(Role::Task, used) => Some(Step::Task(Task::Custom(
                self.custom_call(used, builder.scope),
            ))),
            Variant::Custom(_, used) => {
                // The game's code may choose targets, and nothing here can tell.
                builder.has_targets = true;
                Some(Step::Act(Action::Custom(
                    self.custom_call(used, builder.scope),
                )))
            }
            Variant::BuiltIn(name)
                if schema::ABILITY_STEP.has(name)
                    || self.takes_ability_value(name, &fields, builder.scope) =>
            {
                let action = self.ability_step(name, &fields, builder.scope);
                action.map(Step::Act)
            }
            Variant::BuiltIn(name) if schema::ACTION.has(name) => {
                self.action(name, &fields, builder).map(Step::Act)
            }
            Variant::BuiltIn(name) if schema::TASK.has(name) => {
                self.task(name, &fields, builder).map(Step::Task)
            }
            Variant::BuiltIn(name) => self.control(name, &fields, index, builder),
        }
    }

    pub(super) fn optional_block(
        &mut self,
        node: Option<&Node>,
        builder: &mut ProgramBuilder,
    ) -> Option<NodeIndex> {
        node.map(|node| self.block(Some(node), builder))
    }

    pub(super) fn misplaced<T>(&mut self, fields: &Fields, message: &str) -> Option<T> {
        self.error(fields.span, message);
        None
    }

    /// Whom a step acts on: what the field says, or else the targets, where some have been chosen.
    pub(super) fn recipients(
        &mut self,
        fields: &Fields,
        name: &str,
        builder: &mut ProgramBuilder,
    ) -> Expr {
        if fields.get(name).is_none() && !builder.has_targets {
            let fix = format!(
                "put a `Target` step first, or give `{name}`: \"self\", or \"targets\" for those that it was activated or triggered with"
            );
            self.error(
                fields.span,
                format!("this step has nobody to act on: {fix}"),
            );
        }
        self.expr(fields, name, builder.scope)
    }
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
