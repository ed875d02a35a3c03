//! Compiles a tree's composites and decorators, writing out its subtrees.

use std::sync::Arc;

use super::builder::TreeBuilder;
use super::reach::Endings;
use crate::base::ids::{AbilityId, Id, TreeId};
use crate::base::limits;
use crate::content::Role;
use crate::content::compile::Compiler;
use crate::content::compile::declare::{Declared, is_usable_name};
use crate::content::compile::extensions::Variant;
use crate::content::compile::fragments::size;
use crate::content::compile::read::{Fields, Reader, items, peek, unhandled};
use crate::content::compile::variables::Scope;
use crate::content::defs::{Aborts, Behavior, Guard, NodeIndex, TreeDef, TreeTaskDef, label};
use crate::content::files::{Node, Span, Value};
use crate::content::schema::{self, Kind};

impl Compiler<'_> {
    /// Also returns the abilities that it activates.
    pub(super) fn tree(
        &mut self,
        id: TreeId,
        declared: &Declared,
    ) -> (TreeDef, Vec<(AbilityId, Span)>) {
        let mut tree = TreeBuilder::new(id);
        self.repeating_branch(declared.node, &mut tree);
        (
            TreeDef {
                label: label("tree", declared.name),
                nodes: tree.nodes,
            },
            tree.activated.into_iter().collect(),
        )
    }

    /// Adds a branch that starts again whenever it ends, as a root and a background do.
    fn repeating_branch(&mut self, node: &Node, tree: &mut TreeBuilder) {
        let restart = tree.open(Behavior::Restart, None);
        self.branch(node, tree);
        tree.close(restart);
    }

    /// Adds a node, beneath a hidden one for each of its services.
    fn branch(&mut self, node: &Node, tree: &mut TreeBuilder) -> Endings {
        let is_list = matches!(node.value, Value::List(_));
        let variant = if is_list {
            None
        } else {
            self.extensible_variant(node, &schema::TREE_NODE)
        };
        let services = (variant.iter())
            .filter(|(_, fields)| !matches!(fields.kind("services"), Kind::Refused(_)))
            .find_map(|(_, fields)| fields.get("services"));
        let services = self.list(services);
        if tree.nodes.len() + services.len() >= limits::TREE_NODES
            || tree.depth >= limits::TREE_DEPTH
        {
            let count = limits::TREE_NODES;
            let depth = limits::TREE_DEPTH;
            let root = self.sections.map("trees")[tree.within[0].index()].span;
            self.error(
                root,
                format!(
                    "with subtrees written out a tree may have {count} nodes, nested {depth} deep"
                ),
            );
            return Endings::EITHER;
        }
        let first = tree.nodes.len() as NodeIndex;
        for service in services {
            if let Some(service) = self.service(service, &mut tree.scope) {
                tree.open(Behavior::Service(Box::new(service)), None);
            }
        }
        let name = self.node_name(node);
        let index = tree.open(Behavior::Sequence, Some(name));
        tree.depth += 1;
        let is_understood = match variant {
            Some((variant, fields)) => self.node(variant, &fields, tree),
            None if is_list => {
                self.ordered_children(items(Some(node)), Behavior::Sequence, tree);
                true
            }
            None => false,
        };
        tree.depth -= 1;
        (first..=index).rev().for_each(|open| tree.close(open));
        // A mistake may end either way, so that no later branch is called unreachable for it.
        if !is_understood {
            tree.endings[usize::from(first)] = Endings::EITHER;
        }
        tree.endings[usize::from(first)]
    }

    /// Its `name`, or else its kind, with the definition that it is about: `Activate(slash)`.
    fn node_name(&mut self, node: &Node) -> Arc<str> {
        if let Some(named) = peek(node, "name")
            && let Some(name) = self
                .text(named)
                .filter(|name| is_usable_name(name, named.span, self.report))
        {
            return name.into();
        }
        let Value::Call {
            name: Some(kind),
            fields,
        } = &node.value
        else {
            return "Sequence".into();
        };
        // Traces show these names, so adding to this list would rename a game's own node of that name.
        let field = match kind.as_str() {
            "Activate" => "ability",
            "Press" | "Hold" => "input",
            "Query" => "query",
            "Subtree" => "tree",
            "SetKey" | "ClearKey" => "key",
            _ => return kind.as_str().into(),
        };
        match peek(node, field)
            .or(fields.first().map(|field| &field.node))
            .map(|node| &node.value)
        {
            Some(Value::Text(subject)) => format!("{kind}({subject})").into(),
            _ => kind.as_str().into(),
        }
    }

    /// Defines the open node, and adds its children. It is false if a mistake left it undefined.
    fn node(&mut self, variant: Variant, fields: &Fields, tree: &mut TreeBuilder) -> bool {
        match variant {
            Variant::Custom(Role::Decorator, used) => {
                let aborts = self.aborts(fields, tree);
                let call = guarding(aborts, &mut tree.scope, |scope| {
                    self.custom_call(used, scope)
                });
                let guard = Behavior::Guard(Guard::Custom(call), aborts);
                self.decorate(guard, fields.get("then"), tree);
            }
            Variant::Custom(_, used) => {
                let call = self.custom_call(used, &mut tree.scope);
                tree.define(Behavior::Task(TreeTaskDef::Custom(call)));
            }
            Variant::BuiltIn("Select") => {
                self.ordered_children(items(fields.get("branches")), Behavior::Select, tree);
            }
            Variant::BuiltIn("Sequence") => {
                self.ordered_children(items(fields.get("steps")), Behavior::Sequence, tree);
            }
            Variant::BuiltIn("Random") => self.random(items(fields.get("branches")), tree),
            Variant::BuiltIn("Parallel") => {
                let Some((main, background)) = fields.get("main").zip(fields.get("background"))
                else {
                    return false;
                };
                tree.define(Behavior::Parallel);
                self.branch(main, tree);
                self.repeating_branch(background, tree);
            }
            Variant::BuiltIn("Subtree") => return self.subtree(fields, tree),
            Variant::BuiltIn(name) if schema::DECORATOR.has(name) => {
                let Some(behavior) = self.decorator(name, fields, tree) else {
                    return false;
                };
                // A guard with nothing beneath it is a plain test.
                let child = match behavior {
                    Behavior::Guard(..) => fields.get("then"),
                    _ => fields.get("steps"),
                };
                self.decorate(behavior, child, tree);
            }
            Variant::BuiltIn(name) => match self.tree_task(name, fields, tree) {
                Some(task) => tree.define(Behavior::Task(task)),
                None => return false,
            },
        }
        true
    }

    /// Defines a `Select` or a `Sequence`, and warns of a child that follows one that never gives way.
    fn ordered_children(&mut self, children: &[Node], behavior: Behavior, tree: &mut TreeBuilder) {
        let is_selector = matches!(behavior, Behavior::Select);
        tree.define(behavior);
        for (at, child) in children.iter().enumerate() {
            let endings = self.branch(child, tree);
            let (goes_on, verb) = if is_selector {
                (endings.fails, "fails")
            } else {
                (endings.succeeds, "succeeds")
            };
            if let Some(next) = children.get(at + 1).filter(|_| !goes_on) {
                self.report.warn(
                    next.span,
                    format!("this branch cannot be reached: the one before it never {verb}"),
                );
            }
        }
    }

    fn random(&mut self, choices: &[Node], tree: &mut TreeBuilder) {
        if let Some(extra) = choices.get(limits::RANDOM_CHOICES) {
            return self.error(
                extra.span,
                format!(
                    "`Random` may have at most {} branches",
                    limits::RANDOM_CHOICES
                ),
            );
        }
        let mut weights = Vec::new();
        for choice in choices {
            let fields;
            let branch = if let Value::Call { name: None, .. } = choice.value {
                fields = self.fields(choice, &schema::WEIGHTED_BRANCH);
                fields.get("steps")
            } else {
                fields = Fields::defaults(&schema::WEIGHTED_BRANCH, choice.span);
                Some(choice)
            };
            let weight = self.expr(&fields, "weight", &mut tree.scope);
            if weight.constant() == Some(0.0) {
                self.report.warn(
                    choice.span,
                    "this branch cannot be reached: its weight is 0",
                );
            }
            if let Some(branch) = branch {
                self.branch(branch, tree);
                weights.push(weight);
            }
        }
        tree.define(Behavior::Random(weights));
    }

    fn decorator(
        &mut self,
        name: &str,
        fields: &Fields,
        tree: &mut TreeBuilder,
    ) -> Option<Behavior> {
        let guard = |guard| Behavior::Guard(guard, Aborts::default());
        Some(match name {
            "If" => {
                let aborts = self.aborts(fields, tree);
                let watch = fields.get("watch");
                if let Some(watch) = watch.filter(|_| aborts == Aborts::default()) {
                    self.error(watch.span, "`watch` does nothing without `abort`");
                }
                let guard = guarding(aborts, &mut tree.scope, |scope| Guard::If {
                    condition: self.expr(fields, "when", scope),
                    watched: watch
                        .and_then(|node| self.typed(node, None, scope))
                        .map(|(expr, _)| expr),
                });
                Behavior::Guard(guard, aborts)
            }
            "Chance" => guard(Guard::Chance(self.expr(fields, "of", &mut tree.scope))),
            "Cooldown" => {
                let aborts = self.aborts(fields, tree);
                if let Some(abort) = fields.get("abort").filter(|_| aborts.own) {
                    self.error(abort.span, "a cooldown starts when its branch is left, so it can abort only `LowerPriority`");
                }
                let seconds = self.expr(fields, "seconds", &mut tree.scope);
                Behavior::Guard(Guard::Cooldown(seconds), aborts)
            }
            "Once" => guard(Guard::Once),
            "Loop" => Behavior::Repeat(None),
            "Repeat" => Behavior::Repeat(Some(self.expr(fields, "times", &mut tree.scope))),
            "TimeLimit" => Behavior::TimeLimit(self.expr(fields, "seconds", &mut tree.scope)),
            "Invert" => Behavior::Invert,
            "ForceSuccess" => Behavior::ForceSuccess,
            "Hold" => Behavior::Hold(self.id_in(fields, "input")?),
            "Steer" => Behavior::Steer(self.expr(fields, "direction", &mut tree.scope)),
            _ => return unhandled(name),
        })
    }

    fn decorate(&mut self, behavior: Behavior, child: Option<&Node>, tree: &mut TreeBuilder) {
        if let Some(child) = child.filter(|_| Endings::never_starts(&behavior)) {
            self.report.warn(
                child.span,
                "this branch cannot be reached: its decorator never lets it start",
            );
        }
        tree.define(behavior);
        if let Some(child) = child {
            self.branch(child, tree);
        }
    }

    fn aborts(&mut self, fields: &Fields, tree: &TreeBuilder) -> Aborts {
        let aborts = self.choice(fields, "abort", &schema::ABORTS);
        // A subtree is judged by itself, since it may also be used where there is a selector.
        let is_in_vain =
            aborts.lower && tree.within.len() == 1 && !tree.is_top_of_a_selector_branch();
        if let Some(node) = fields.get("abort").filter(|_| is_in_vain) {
            let message = "nothing of lower priority can be aborted from here: put it at the top of a `Select`'s branch";
            self.report.warn(node.span, message);
        }
        aborts
    }

    /// It is false if a mistake kept the subtree from being written out.
    fn subtree(&mut self, fields: &Fields, tree: &mut TreeBuilder) -> bool {
        let Some(id) = self.id_in::<TreeId>(fields, "tree") else {
            return false;
        };
        let declared = &self.sections.map("trees")[id.index()];
        if tree.within.contains(&id) {
            self.error(
                fields.span,
                format!("the tree `{}` includes itself", declared.name),
            );
            return false;
        }
        // Once nothing may be expanded, not even the size is worked out.
        if self.expansion_left == 0 || !self.expand(fields.span, size(declared.node)) {
            return false;
        }
        tree.within.push(id);
        self.decorate(Behavior::Subtree, Some(declared.node), tree);
        tree.within.pop();
        true
    }
}

/// Compiles a guard's condition. One that aborts is watched, and so is live.
fn guarding<T>(aborts: Aborts, scope: &mut Scope, compile: impl FnOnce(&mut Scope) -> T) -> T {
    if aborts == Aborts::default() {
        compile(scope)
    } else {
        scope.live(compile)
    }
}
