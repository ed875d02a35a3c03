//! Compiles a tree's composites and decorators, writing out its subtrees.

use std::sync::Arc;

use super::THOUGHT;
use super::leaves::TASKS;
use super::reach::Endings;
use super::sapling::Sapling;
use crate::base::ids::{AbilityId, Id, TreeId};
use crate::base::limits;
use crate::content::Role;
use crate::content::compile::Compiler;
use crate::content::compile::declare::{Declared, is_usable_name, peek};
use crate::content::compile::fragments::size;
use crate::content::compile::read::{Fields, Reader, items, variant_name};
use crate::content::defs::{Aborts, Behavior, Guard, NodeIndex, TreeDef, TreeTaskDef, label};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::{Node, Span, Value};

const COMPOSITES: [&str; 4] = ["Select", "Sequence", "Random", "Parallel"];

const DECORATORS: [&str; 12] = [
    "If",
    "Chance",
    "Cooldown",
    "Once",
    "Loop",
    "Repeat",
    "TimeLimit",
    "Invert",
    "ForceSuccess",
    "Hold",
    "Steer",
    "Subtree",
];

impl Compiler<'_> {
    /// Also returns the abilities that it activates.
    pub(super) fn tree(
        &mut self,
        id: TreeId,
        declared: &Declared,
    ) -> (TreeDef, Vec<(AbilityId, Span)>) {
        let mut tree = Sapling::new(id);
        self.restarting(declared.node, &mut tree);
        self.facts.activated.extend(tree.activated.keys());
        (
            TreeDef {
                label: label("tree", declared.name),
                nodes: tree.nodes,
            },
            tree.activated.into_iter().collect(),
        )
    }

    fn restarting(&mut self, node: &Node, tree: &mut Sapling) {
        let restart = tree.open(Behavior::Restart, None);
        self.branch(node, tree);
        tree.close(restart);
    }

    /// Adds a node, beneath a hidden one for each of its services.
    fn branch(&mut self, node: &Node, tree: &mut Sapling) -> Endings {
        let is_decorator = variant_name(node).is_some_and(|name| self.is_decorator(name));
        let services = self.list(peek(node, "services").filter(|_| !is_decorator));
        if tree.nodes.len() + services.len() >= limits::TREE_NODES
            || tree.depth >= limits::TREE_DEPTH
        {
            let (count, depth) = (limits::TREE_NODES, limits::TREE_DEPTH);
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
        let is_understood = self.node(node, tree).is_some();
        tree.depth -= 1;
        (first..=index).rev().for_each(|open| tree.close(open));
        if !is_understood {
            tree.endings[usize::from(first)] = Endings::EITHER;
        }
        tree.endings[usize::from(first)]
    }

    fn is_decorator(&self, name: &str) -> bool {
        let is_registered = |role| self.defs.registry.find(role, name).is_some();
        !is_registered(Role::TreeTask)
            && (is_registered(Role::Decorator) || DECORATORS.contains(&name))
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

    /// Defines the open node, and adds its children.
    fn node(&mut self, node: &Node, tree: &mut Sapling) -> Option<()> {
        if let Value::List(_) = node.value {
            self.in_turn(items(Some(node)), Behavior::Sequence, tree);
            return Some(());
        }
        if let Some(call) =
            self.custom(Role::TreeTask, node, &["name", "services"], &mut tree.scope)
        {
            tree.define(Behavior::Task(TreeTaskDef::Custom(call)));
            return Some(());
        }
        if variant_name(node)
            .is_some_and(|name| self.defs.registry.find(Role::Decorator, name).is_some())
        {
            let aborts = self.aborts(peek(node, "abort"), tree);
            let others = ["name", "abort", "then"];
            let call = tree.scope.only(readable(aborts), |scope| {
                self.custom(Role::Decorator, node, &others, scope)
            })?;
            self.decorate(
                Behavior::Guard(Guard::Custom(call), aborts),
                peek(node, "then"),
                tree,
            );
            return Some(());
        }
        let (name, mut fields) =
            self.variant(node, "a tree's node, such as `Wait(1)`, or a list of them");
        if COMPOSITES.contains(&name) {
            self.composite(name, &mut fields, tree)?;
        } else if DECORATORS.contains(&name) {
            self.decorator(name, &mut fields, tree)?;
        } else if TASKS.contains(&name) {
            let task = self.tree_task(name, &mut fields, tree)?;
            tree.define(Behavior::Task(task));
        } else {
            let known = [&COMPOSITES[..], &DECORATORS, &TASKS].concat();
            return self.unknown(node, "node", &known, &[Role::TreeTask, Role::Decorator]);
        }
        fields.get("name");
        if let Some(services) = fields
            .get("services")
            .filter(|_| DECORATORS.contains(&name))
        {
            self.error(services.span, format!("`{name}` is a decorator, so it has no services: give them to the node beneath it"));
        }
        self.done(fields);
        Some(())
    }

    fn composite(&mut self, name: &str, fields: &mut Fields, tree: &mut Sapling) -> Option<()> {
        match name {
            "Select" => self.in_turn(items(fields.arg("branches")), Behavior::Select, tree),
            "Sequence" => self.in_turn(items(fields.arg("steps")), Behavior::Sequence, tree),
            "Random" => self.random(items(fields.arg("branches")), tree),
            _ => {
                let (main, background) =
                    (self.need(fields, "main"), self.need(fields, "background"));
                tree.define(Behavior::Parallel);
                self.branch(main?, tree);
                self.restarting(background?, tree);
            }
        }
        Some(())
    }

    fn in_turn(&mut self, children: &[Node], behavior: Behavior, tree: &mut Sapling) {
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

    fn random(&mut self, choices: &[Node], tree: &mut Sapling) {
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
            let (mut weight, mut branch) = (None, Some(choice));
            if let Value::Call { name: None, .. } = choice.value {
                let mut fields = self.fields(choice, "a weighted branch");
                (weight, branch) = (fields.arg("weight"), self.need(&mut fields, "steps"));
                self.done(fields);
            }
            let weight = self.amount_or(weight, 1.0, &mut tree.scope);
            if weight.constant() == Some(0.0) {
                self.report.warn(
                    choice.span,
                    "this branch cannot be reached: its weight is 0",
                );
            }
            weights.extend(
                branch
                    .map(|branch| self.branch(branch, tree))
                    .map(|_| weight),
            );
        }
        tree.define(Behavior::Random(weights));
    }

    fn decorator(&mut self, name: &str, fields: &mut Fields, tree: &mut Sapling) -> Option<()> {
        let guard = |guard| Behavior::Guard(guard, Aborts::default());
        let behavior = match name {
            "Subtree" => return self.subtree(fields, tree),
            "If" => {
                let (aborts, watch) = (self.aborts(fields.get("abort"), tree), fields.get("watch"));
                if let Some(watch) = watch.filter(|_| aborts == Aborts::default()) {
                    self.error(watch.span, "`watch` does nothing without `abort`");
                }
                let guard = tree.scope.only(readable(aborts), |scope| Guard::If {
                    condition: self.needed(fields, "when", Type::Bool, scope),
                    watched: watch
                        .and_then(|node| self.typed(node, None, scope))
                        .map(|typed| typed.0),
                });
                Behavior::Guard(guard, aborts)
            }
            "Chance" => {
                let chance = self.need(fields, "of");
                guard(Guard::Chance(
                    self.up_to(chance, 1.0, &mut tree.scope)
                        .unwrap_or(Expr::Nothing),
                ))
            }
            "Cooldown" => {
                let abort = fields.get("abort");
                let aborts = self.aborts(abort, tree);
                if let Some(abort) = abort.filter(|_| aborts.own) {
                    self.error(abort.span, "a cooldown starts when its branch is left, so it can abort only `LowerPriority`");
                }
                Behavior::Guard(
                    Guard::Cooldown(self.needed_amount(fields, "seconds", &mut tree.scope)),
                    aborts,
                )
            }
            "Once" => guard(Guard::Once),
            "Loop" => Behavior::Repeat(None),
            "Repeat" => {
                Behavior::Repeat(Some(self.needed_amount(fields, "times", &mut tree.scope)))
            }
            "TimeLimit" => {
                Behavior::TimeLimit(self.needed_amount(fields, "seconds", &mut tree.scope))
            }
            "Invert" => Behavior::Invert,
            "ForceSuccess" => Behavior::ForceSuccess,
            "Hold" => Behavior::Hold(self.needed_id(fields, "input")?),
            _ => Behavior::Steer(self.needed(fields, "direction", Type::Point, &mut tree.scope)),
        };
        // A guard with nothing beneath it is a plain test.
        let child = if matches!(behavior, Behavior::Guard(..)) {
            fields.arg("then")
        } else {
            self.need(fields, "steps")
        };
        self.decorate(behavior, child, tree);
        Some(())
    }

    fn decorate(&mut self, behavior: Behavior, child: Option<&Node>, tree: &mut Sapling) {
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

    fn aborts(&mut self, node: Option<&Node>, tree: &Sapling) -> Aborts {
        let modes = [
            ("None", (false, false)),
            ("Self", (true, false)),
            ("LowerPriority", (false, true)),
            ("Both", (true, true)),
        ];
        let (own, lower) = self.choice(node, &modes).unwrap_or_default();
        // A subtree is judged by itself, since it may also be used where there is a selector.
        if let Some(node) =
            node.filter(|_| lower && tree.within.len() == 1 && !tree.heads_a_branch())
        {
            let message = "nothing of lower priority can be aborted from here: put it at the top of a `Select`'s branch";
            self.report.warn(node.span, message);
        }
        Aborts { own, lower }
    }

    fn subtree(&mut self, fields: &mut Fields, tree: &mut Sapling) -> Option<()> {
        let id: TreeId = self.needed_id(fields, "tree")?;
        let declared = &self.sections.map("trees")[id.index()];
        if tree.within.contains(&id) {
            self.error(
                fields.span,
                format!("the tree `{}` includes itself", declared.name),
            );
            return None;
        }
        // Once nothing may be expanded, not even the size is worked out.
        (self.expansion_left > 0 && self.expand(fields.span, size(declared.node))).then_some(())?;
        tree.within.push(id);
        self.decorate(Behavior::Subtree, Some(declared.node), tree);
        tree.within.pop();
        Some(())
    }
}

/// A condition that is watched is asked at any time, so it cannot be random.
fn readable(aborts: Aborts) -> Uses {
    if aborts == Aborts::default() {
        THOUGHT
    } else {
        THOUGHT - Uses::RANDOM
    }
}
