//! Compiles trees, senses and queries.

mod builder;
mod leaves;
mod lints;
mod queries;
mod reach;
mod trees;

use super::Compiler;
use super::read::{Fields, Reader};
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{QueryId, TreeId};
use crate::content::defs::{MindDef, QueryDef, SensesDef, SightDef, TreeDef};
use crate::content::expr::{Expr, Uses};
use crate::content::files::Node;
use crate::content::schema;

/// What trees and queries may read.
const IN_AI: Uses = ANYWHERE.union(Uses::GATE).union(Uses::RANDOM);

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
    pub(super) fn mind(&mut self, fields: &Fields) -> MindDef {
        MindDef {
            tree: self.id_in(fields, "tree"),
            senses: fields.get("senses").map(|node| self.senses(node)),
        }
    }

    fn senses(&mut self, node: &Node) -> SensesDef {
        let scope = &mut Scope::new(ANYWHERE);
        let fields = &self.fields(node, &schema::SENSES);
        let def = SensesDef {
            sight: fields.get("sight").map(|node| self.sight(node, scope)),
            hearing: self.optional_expr(fields, "hearing", scope),
            damage: self.flag(fields, "damage"),
            teams: self.attitudes(fields),
            forget: self.optional_expr(fields, "forget", scope),
        };
        // A noise looks for listeners only as far as the keenest of them could hear.
        if let Some(range) = &def.hearing {
            let range = range.constant().unwrap_or(f64::INFINITY) as f32;
            self.defs.ai.earshot = self.defs.ai.earshot.max(range);
        }
        def
    }

    fn sight(&mut self, node: &Node, scope: &mut Scope) -> SightDef {
        let fields = &self.fields(node, &schema::SIGHT);
        let def = SightDef {
            radius: self.expr(fields, "radius", scope),
            lose_radius: self.optional_expr(fields, "lose_radius", scope),
            half_angle: self.expr(fields, "half_angle", scope),
            every: self.expr(fields, "every", scope),
            limit: self.optional_expr(fields, "limit", scope),
            condition: self.candidate_condition(fields, scope),
        };
        if let Some(node) = fields.get("lose_radius")
            && let Some(radius) = def.radius.constant()
            && let Some(lose_radius) = def.lose_radius.as_ref().and_then(Expr::constant)
            && lose_radius < radius
        {
            self.error(
                node.span,
                format!("`lose_radius` must be at least `radius`, which is {radius}"),
            );
        }
        def
    }
}
