//! Compiles the steps that direct other steps.

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::steps::ProgramBuilder;
use crate::content::defs::{NodeIndex, Start, Step, Task};
use crate::content::expr::Type;

impl Compiler<'_> {
    /// `index` is the step's own node. The steps that this compiles become its children.
    pub(super) fn control(
        &mut self,
        name: &str,
        fields: &Fields,
        index: NodeIndex,
        builder: &mut ProgramBuilder,
    ) -> Option<Step> {
        Some(match name {
            "If" => self.if_else(fields, builder),
            "Repeat" | "While" | "Loop" => {
                // `times` is worked out before the loop, so its `index` is the outer one's; `when` sees this one's.
                let times = (name == "Repeat").then(|| self.expr(fields, "times", builder.scope));
                let counter = open_loop(index, builder);
                let condition = (name == "While").then(|| self.expr(fields, "when", builder.scope));
                self.block(fields.get("steps"), builder);
                Step::Repeat {
                    times,
                    condition,
                    index: counter,
                }
            }
            "ForEach" => {
                let list = self.expr(fields, "of", builder.scope);
                let had_targets = std::mem::replace(&mut builder.has_targets, true);
                let index = open_loop(index, builder);
                self.block(fields.get("steps"), builder);
                builder.has_targets = had_targets;
                Step::ForEach { list, index }
            }
            "Parallel" => {
                self.branches(fields, builder);
                Step::Parallel
            }
            "Race" => {
                self.branches(fields, builder);
                Step::Race
            }
            "Scope" => self.holding_scope(fields, index, builder),
            "Use" => self.use_fragment(fields, builder)?,
            "Break" => match builder.enclosing.in_loop {
                Some(innermost) => Step::Break(innermost),
                None => return self.misplaced(fields, "`Break` must be inside a loop"),
            },
            "End" => Step::End,
            "Fail" => Step::Fail,
            "Commit" if !builder.owner.is_activation => {
                return self.misplaced(fields, "only an ability's `steps` can `Commit`");
            }
            "Commit" => {
                builder.commits = true;
                self.optional_block(fields.get("else"), builder);
                Step::Commit
            }
            "Pay" => {
                let costs = self.costs(fields.get("cost"), builder.scope);
                self.optional_block(fields.get("else"), builder);
                Step::Pay(costs)
            }
            _ => return unhandled(name),
        })
    }

    fn if_else(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Step {
        let condition = self.expr(fields, "when", builder.scope);
        let unreachable = match condition.constant() {
            // One use of a fragment may leave out what another needs.
            _ if !builder.fragments.is_empty() => None,
            Some(0.0) => fields.get("then"),
            Some(_) => fields.get("else"),
            None => None,
        };
        if let Some(branch) = unreachable {
            let message = "this branch cannot be reached: the condition is constant";
            self.report.warn(branch.span, message);
        }
        // The runner counts on two children, so a branch that is left out is an empty one.
        self.block(fields.get("then"), builder);
        self.block(fields.get("else"), builder);
        Step::If(condition)
    }

    fn branches(&mut self, fields: &Fields, builder: &mut ProgramBuilder) {
        for branch in self.list(fields.get("branches")) {
            self.step(branch, builder);
        }
    }

    fn holding_scope(
        &mut self,
        fields: &Fields,
        index: NodeIndex,
        builder: &mut ProgramBuilder,
    ) -> Step {
        let hold = self.hold(fields);
        let seconds = self.optional_expr(fields, "for", builder.scope);
        builder.enclosing.holder = index;
        match fields.get("steps") {
            None => self.nest(fields.span, builder, |_, _, _| {
                Some(Step::Task(Task::Forever))
            }),
            steps => self.block(steps, builder),
        };
        Step::Scope { hold, seconds }
    }

    fn use_fragment(&mut self, fields: &Fields, builder: &mut ProgramBuilder) -> Option<Step> {
        let (name, steps) = self.fragment(fields)?;
        if builder.fragments.iter().any(|outer| outer == name) {
            self.error(fields.span, format!("the fragment `{name}` uses itself"));
            return None;
        }
        builder.fragments.push(name.to_owned());
        self.block(Some(&steps), builder);
        builder.fragments.pop();
        Some(Step::Sequence)
    }
}

/// Makes a node the innermost loop, and returns the slot of its counter.
fn open_loop(index: NodeIndex, builder: &mut ProgramBuilder) -> u16 {
    let counter = builder
        .scope
        .declare_local("(index)", Type::Number, Start::Unset);
    builder.enclosing.in_loop = Some(index);
    builder.scope.index = Some(counter);
    counter
}
