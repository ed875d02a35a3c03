//! Compiles environment queries.

use super::IN_AI;
use crate::base::limits;
use crate::base::scene::Channels;
use crate::content::compile::Compiler;
use crate::content::compile::declare::Declared;
use crate::content::compile::extensions::Variant;
use crate::content::compile::read::{Fields, Reader, unhandled, variant_name};
use crate::content::compile::variables::Scope;
use crate::content::defs::{
    GeneratorDef, Measure, Pick, QueryDef, RingsDef, ScoreShape, Spread, TestDef, grid_reach, label,
};
use crate::content::expr::{Expr, Uses};
use crate::content::files::{Node, Span};
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn query(&mut self, declared: &Declared) -> QueryDef {
        let scope = &mut Scope::new(IN_AI | Uses::TARGET);
        let fields = &self.fields(declared.node, &schema::QUERY);
        let tests = self.list(fields.get("tests"));
        if let Some(extra) = tests.get(limits::QUERY_TESTS) {
            self.error(
                extra.span,
                format!("a query may have at most {} tests", limits::QUERY_TESTS),
            );
        }
        QueryDef {
            label: label("query", declared.name),
            around: self.optional_expr(fields, "around", scope),
            generator: fields
                .get("items")
                .and_then(|node| self.generator(node, scope))
                .unwrap_or_default(),
            project: self.optional_expr(fields, "project", scope),
            tests: tests
                .iter()
                .filter_map(|node| self.test(node, scope))
                .collect(),
            pick: fields
                .value("pick")
                .and_then(|node| self.pick(&node, scope))
                .unwrap_or_default(),
            shown_for: self.time(fields, "shown_for"),
        }
    }

    fn generator(&mut self, node: &Node, scope: &mut Scope) -> Option<GeneratorDef> {
        let (variant, fields) = self.extensible_variant(node, &schema::GENERATOR)?;
        let fields = &fields;
        let name = match variant {
            Variant::Custom(_, used) => {
                return Some(GeneratorDef::Custom(self.custom_call(used, scope)));
            }
            Variant::BuiltIn(name) => name,
        };
        Some(match name {
            "Donut" | "Circle" | "Cone" => {
                let def = self.rings(name, fields, scope);
                let counts = def.rings.constant().zip(def.points.constant());
                let count = counts.map(|(rings, points)| rings.floor() * points.floor());
                self.check_item_count(node.span, count);
                GeneratorDef::Rings(Box::new(def))
            }
            "RandomDonut" => {
                let (inner, outer) = self.radii(fields, scope);
                let points = self.expr(fields, "points", scope);
                self.check_item_count(node.span, points.constant());
                GeneratorDef::RandomDonut {
                    inner,
                    outer,
                    points,
                    by_area: self.expr(fields, "by_area", scope),
                }
            }
            "Grid" => {
                let radius = self.expr(fields, "radius", scope);
                let spacing = self.expr(fields, "spacing", scope);
                let sizes = radius
                    .constant()
                    .zip(spacing.constant().filter(|&spacing| spacing > 0.0));
                let side = sizes.map(|(radius, spacing)| 2.0 * grid_reach(radius, spacing) + 1.0);
                self.check_item_count(node.span, side.map(|side| side * side));
                GeneratorDef::Grid { radius, spacing }
            }
            "Actors" => GeneratorDef::Actors {
                radius: self.expr(fields, "radius", scope),
                teams: self.attitudes(fields),
                includes_self: self.flag(fields, "include_self"),
            },
            "Perceived" => GeneratorDef::Perceived {
                teams: self.attitudes(fields),
                unseen: self.flag(fields, "unseen"),
            },
            _ => return unhandled(name),
        })
    }

    /// A `Circle` is a donut of one ring, and a `Cone` a slice of one.
    fn rings(&mut self, name: &str, fields: &Fields, scope: &mut Scope) -> RingsDef {
        let (inner, outer) = match name {
            "Circle" => (None, self.expr(fields, "radius", scope)),
            "Cone" => (None, self.expr(fields, "range", scope)),
            _ => {
                let (inner, outer) = self.radii(fields, scope);
                (Some(inner), outer)
            }
        };
        RingsDef {
            inner,
            outer,
            rings: match name {
                "Circle" => Expr::Number(1.0),
                _ => self.expr(fields, "rings", scope),
            },
            points: self.expr(fields, "points", scope),
            spiral: match name {
                "Donut" => self.expr(fields, "spiral", scope),
                _ => Expr::Number(0.0),
            },
            spread: match name {
                "Cone" => Spread::Fan(self.expr(fields, "half_angle", scope)),
                _ => (self.optional_expr(fields, "arc", scope)).map_or(Spread::Whole, Spread::Arc),
            },
            direction: self.optional_expr(fields, "direction", scope),
        }
    }

    fn radii(&mut self, fields: &Fields, scope: &mut Scope) -> (Expr, Expr) {
        let inner = self.expr(fields, "inner", scope);
        let outer = self.expr(fields, "outer", scope);
        // An `outer` of 0 or less has been reported already.
        if let Some((inner, outer)) = inner.constant().zip(outer.constant())
            && inner > outer
            && outer > 0.0
        {
            self.error(
                fields.span,
                format!("`inner` is {inner}, which is more than `outer`, {outer}"),
            );
        }
        (inner, outer)
    }

    fn check_item_count(&mut self, span: Span, count: Option<f64>) {
        if let Some(count) = count.filter(|&count| count > limits::QUERY_ITEMS as f64) {
            self.error(
                span,
                format!(
                    "this makes {count} items, and a query may have at most {}",
                    limits::QUERY_ITEMS
                ),
            );
        }
    }

    fn test(&mut self, node: &Node, scope: &mut Scope) -> Option<TestDef> {
        let (variant, fields) = self.extensible_variant(node, &schema::TEST)?;
        let measure = match variant {
            Variant::Custom(_, used) => {
                Measure::Custom(scope.with(Uses::ITEM, |scope| self.custom_call(used, scope)))
            }
            Variant::BuiltIn(name) => self.measure(name, &fields, scope)?,
        };
        let name = fields.get("name").and_then(|name| self.text(name));
        let mut def = TestDef {
            name: name.or(variant_name(node))?.into(),
            measure,
            wanted: None,
            min: None,
            max: None,
            weight: self.optional_expr(&fields, "weight", scope),
            shape: ScoreShape::Linear,
        };
        let has_shape = if fields.declares("is") {
            self.flag_test(&mut def, &fields);
            false
        } else {
            self.number_test(&mut def, &fields, scope);
            fields.get("shape").is_some()
        };
        // A test that neither filtered nor scored would do nothing.
        if has_shape || def.min.is_none() && def.max.is_none() {
            def.weight.get_or_insert(Expr::Number(1.0));
        }
        Some(def)
    }

    /// The wanted answer counts as 1 and the other as 0, so a `min` of 1 filters.
    fn flag_test(&mut self, def: &mut TestDef, fields: &Fields) {
        def.wanted = Some(self.flag(fields, "is"));
        let filters = fields.get("filter").and_then(|node| self.boolean(node));
        if filters.unwrap_or(def.weight.is_none()) {
            def.min = Some(Expr::Number(1.0));
        }
    }

    fn number_test(&mut self, def: &mut TestDef, fields: &Fields, scope: &mut Scope) {
        def.min = self.optional_expr(fields, "min", scope);
        def.max = self.optional_expr(fields, "max", scope);
        def.shape = self.choice(fields, "shape", &schema::SCORE_SHAPE);
        let constant = |bound: &Option<Expr>| bound.as_ref()?.constant();
        if let Some((min, max)) = constant(&def.min).zip(constant(&def.max))
            && min > max
        {
            self.error(
                fields.span,
                format!("`min` is {min}, which is more than `max`, {max}"),
            );
        }
    }

    fn measure(&mut self, name: &str, fields: &Fields, scope: &mut Scope) -> Option<Measure> {
        Some(match name {
            "Distance" => Measure::Distance(self.optional_expr(fields, "from", scope)),
            "LineOfSight" => Measure::LineOfSight(self.optional_expr(fields, "from", scope)),
            "PathExists" => Measure::PathExists(self.optional_expr(fields, "from", scope)),
            "PathLength" => Measure::PathLength(self.optional_expr(fields, "from", scope)),
            "Dot" => Measure::Dot {
                from: self.optional_expr(fields, "from", scope),
                direction: self.optional_expr(fields, "direction", scope),
            },
            "Overlap" => {
                let radius = self.expr(fields, "radius", scope);
                let mut channels = Channels::empty();
                channels.set(Channels::ACTORS, self.flag(fields, "actors"));
                channels.set(Channels::MOVEMENT, self.flag(fields, "walls"));
                Measure::Overlap { radius, channels }
            }
            "Tags" => Measure::Tags(self.tag_query(fields.get("has")?)?),
            "Random" => Measure::Random,
            "Value" => {
                Measure::Value(scope.with(Uses::ITEM, |scope| self.expr(fields, "of", scope)))
            }
            "When" => {
                Measure::Value(scope.with(Uses::ITEM, |scope| self.expr(fields, "holds", scope)))
            }
            _ => return unhandled(name),
        })
    }

    fn pick(&mut self, node: &Node, scope: &mut Scope) -> Option<Pick> {
        let (name, fields) = self.variant(node, &schema::PICK)?;
        Some(match name {
            "Best" => Pick::Best,
            "Random" => Pick::Random(self.expr(&fields, "share", scope)),
            "All" => Pick::All(self.optional_expr(&fields, "limit", scope)),
            _ => return unhandled(name),
        })
    }
}
