//! Compiles trees, senses and queries.

mod leaves;
mod lints;
mod queries;
mod reach;
mod sapling;
mod trees;

use super::Compiler;
use super::actors::Inherited;
use super::expressions::query_on;
use super::read::{Reader, variant_name};
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{QueryId, TreeId};
use crate::content::defs::{Attitudes, MindDef, QueryDef, SensesDef, SightDef, TreeDef};
use crate::content::expr::{Expr, Uses, Word};
use crate::content::files::Node;

/// What trees and queries may read.
const THOUGHT: Uses = ANYWHERE.union(Uses::GATE).union(Uses::RANDOM);

impl Compiler<'_> {
    /// Gives trees and queries their ids, before anything is compiled.
    pub(super) fn declare_ai(&mut self) {
        for tree in self.sections.map("trees") {
            self.defs.ai.trees.push(tree.name, TreeDef::default());
        }
        for query in self.sections.map("queries") {
            self.defs.ai.queries.push(query.name, QueryDef::default());
        }
    }

    /// Compiles them, after everything else.
    pub(super) fn ai(&mut self) {
        for (id, query) in super::numbered::<QueryId>(self.sections.map("queries")) {
            self.defs.ai.queries[id] = self.query(query);
        }
        for (id, tree) in super::numbered::<TreeId>(self.sections.map("trees")) {
            let (def, activated) = self.tree(id, tree);
            self.defs.ai.trees[id] = def;
            self.facts.activated_by_trees.push(activated);
        }
    }

    /// Reads an actor's `tree` and `senses`.
    pub(super) fn mind(&mut self, fields: &mut Inherited) -> MindDef {
        MindDef {
            tree: self.optional_id(fields.get("tree")),
            senses: fields.get("senses").map(|node| self.senses(node)),
        }
    }

    fn senses(&mut self, node: &Node) -> SensesDef {
        let scope = &mut Scope::new(ANYWHERE);
        let mut fields = self.fields(node, "senses");
        let def = SensesDef {
            sight: fields.get("sight").map(|node| self.sight(node, scope)),
            hearing: self.amount(fields.get("hearing"), scope),
            damage: self.flag(fields.get("damage")),
            teams: self.attitudes_or_hostile(fields.get("teams")),
            forget: self.amount(fields.get("forget"), scope),
        };
        self.done(fields);
        if let Some(range) = &def.hearing {
            self.defs.ai.earshot = self
                .defs
                .ai
                .earshot
                .max(range.constant().unwrap_or(f64::INFINITY) as f32);
        }
        def
    }

    fn sight(&mut self, node: &Node, scope: &mut Scope) -> SightDef {
        let mut fields = self.fields(node, "sight");
        let lose_radius = fields.get("lose_radius");
        let def = SightDef {
            radius: self.amount_or(fields.get("radius"), 10.0, scope),
            lose_radius: self.amount(lose_radius, scope),
            half_angle: self
                .half_angle(fields.get("half_angle"), scope)
                .unwrap_or(Expr::Number(180.0)),
            every: self.interval(fields.get("every"), 0.1, scope),
            limit: self.amount(fields.get("limit"), scope),
            condition: self.candidate_condition(fields.get("when"), scope),
        };
        self.done(fields);
        if let (Some(node), Some(radius)) = (lose_radius, def.radius.constant())
            && def
                .lose_radius
                .as_ref()
                .and_then(Expr::constant)
                .is_some_and(|lose| lose < radius)
        {
            self.error(
                node.span,
                format!("`lose_radius` must be at least `radius`, which is {radius}"),
            );
        }
        def
    }

    fn attitudes_or_hostile(&mut self, node: Option<&Node>) -> Attitudes {
        if node.is_some() {
            self.attitudes(node)
        } else {
            Attitudes::HOSTILE
        }
    }

    /// A condition that reads the candidate as `target`. A bare tag query is about the candidate.
    fn candidate_condition(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        match node {
            Some(node) if variant_name(node).is_some() => self
                .tag_query(node)
                .map(|query| query_on(Word::Target, query)),
            _ => scope.only((scope.allowed | Uses::TARGET) - Uses::RANDOM, |scope| {
                self.condition(node, scope)
            }),
        }
    }

    fn amount_or(&mut self, node: Option<&Node>, default: f64, scope: &mut Scope) -> Expr {
        self.amount(node, scope).unwrap_or(Expr::Number(default))
    }

    /// Seconds between two runs of something.
    fn interval(&mut self, node: Option<&Node>, default: f64, scope: &mut Scope) -> Expr {
        self.at_least(node, 0.001, scope)
            .unwrap_or(Expr::Number(default))
    }

    fn half_angle(&mut self, node: Option<&Node>, scope: &mut Scope) -> Option<Expr> {
        self.up_to(node, 180.0, scope)
    }

    /// A number from 0 to `most`, which can be checked now if it is constant.
    fn up_to(&mut self, node: Option<&Node>, most: f64, scope: &mut Scope) -> Option<Expr> {
        let expr = self.amount(node, scope)?;
        if let Some(number) = expr.constant().filter(|&number| number > most) {
            self.error(
                node?.span,
                format!("this must be at most {most}, and is {number}"),
            );
        }
        Some(expr)
    }
}
