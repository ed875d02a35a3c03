//! Compiles environment queries.

use super::THOUGHT;
use crate::base::limits;
use crate::base::scene::Channels;
use crate::base::time::Time;
use crate::content::Role;
use crate::content::compile::Compiler;
use crate::content::compile::declare::{Declared, peek};
use crate::content::compile::read::{Fields, Reader, variant_name};
use crate::content::compile::variables::Scope;
use crate::content::defs::{
    GeneratorDef, Measure, Pick, QueryDef, RingsDef, ScoreShape, Spread, TestDef, grid_reach, label,
};
use crate::content::expr::{Expr, Type, Uses};
use crate::content::files::{Node, Span};

const GENERATORS: [&str; 7] = [
    "Donut",
    "RandomDonut",
    "Grid",
    "Circle",
    "Cone",
    "Actors",
    "Perceived",
];

const TESTS: [&str; 10] = [
    "Distance",
    "Dot",
    "LineOfSight",
    "Overlap",
    "PathExists",
    "PathLength",
    "Tags",
    "Random",
    "Value",
    "When",
];

/// The fields that a test of numbers has, and a test of true or false.
const NUMBER_FIELDS: [&str; 5] = ["name", "min", "max", "weight", "shape"];
const FLAG_FIELDS: [&str; 4] = ["name", "is", "weight", "filter"];

impl Compiler<'_> {
    pub(super) fn query(&mut self, declared: &Declared) -> QueryDef {
        let scope = &mut Scope::new(THOUGHT | Uses::TARGET);
        let mut fields = self.fields(declared.node, "a query");
        let tests = self.list(fields.get("tests"));
        if let Some(extra) = tests.get(limits::QUERY_TESTS) {
            self.error(
                extra.span,
                format!("a query may have at most {} tests", limits::QUERY_TESTS),
            );
        }
        let def = QueryDef {
            label: label("query", declared.name),
            around: self.expr(fields.get("around"), Type::Targets, scope),
            generator: fields
                .get("items")
                .and_then(|node| self.generator(node, scope))
                .unwrap_or_default(),
            project: self.amount(fields.get("project"), scope),
            tests: tests
                .iter()
                .filter_map(|node| self.test(node, scope))
                .collect(),
            pick: fields
                .get("pick")
                .and_then(|node| self.pick(node, scope))
                .unwrap_or_default(),
            shown_for: self
                .time(fields.get("shown_for"))
                .unwrap_or(Time::from_millis(3_000)),
        };
        self.done(fields);
        def
    }

    fn generator(&mut self, node: &Node, scope: &mut Scope) -> Option<GeneratorDef> {
        if let Some(call) = self.custom(Role::Generator, node, &[], scope) {
            return Some(GeneratorDef::Custom(call));
        }
        let (name, mut fields) = self.variant(node, "a generator, such as `Circle(5)`");
        let generator = match name {
            "Donut" | "Circle" | "Cone" => {
                GeneratorDef::Rings(Box::new(self.rings(name, &mut fields, scope)))
            }
            "RandomDonut" => {
                let (inner, outer) = self.radii(&mut fields, (7.0, 13.0), scope);
                let points = self.count_or(fields.arg("points"), 10.0, scope);
                self.check_item_count(node.span, points.constant());
                GeneratorDef::RandomDonut {
                    inner,
                    outer,
                    points,
                    by_area: self.switch(fields.get("by_area"), scope),
                }
            }
            "Grid" => {
                let radius = self.amount_or(fields.arg("radius"), 5.0, scope);
                let spacing = self.above_zero(fields.arg("spacing"), 1.0, scope);
                let sizes = radius
                    .constant()
                    .zip(spacing.constant().filter(|&spacing| spacing > 0.0));
                let side = sizes.map(|(radius, spacing)| 2.0 * grid_reach(radius, spacing) + 1.0);
                self.check_item_count(node.span, side.map(|side| side * side));
                GeneratorDef::Grid { radius, spacing }
            }
            "Actors" => GeneratorDef::Actors {
                radius: self.amount_or(fields.arg("radius"), 10.0, scope),
                teams: self.attitudes(fields.get("teams")),
                includes_self: self.flag(fields.get("include_self")),
            },
            "Perceived" => GeneratorDef::Perceived {
                teams: self.attitudes(fields.get("teams")),
                unseen: self.flag(fields.get("unseen")),
            },
            _ => return self.unknown(node, "generator", &GENERATORS, &[Role::Generator]),
        };
        self.done(fields);
        Some(generator)
    }

    fn rings(&mut self, name: &str, fields: &mut Fields, scope: &mut Scope) -> RingsDef {
        let (inner, outer) = match name {
            "Donut" => {
                let (inner, outer) = self.radii(fields, (3.0, 10.0), scope);
                (Some(inner), outer)
            }
            _ => (
                None,
                self.above_zero(
                    fields.arg(if name == "Cone" { "range" } else { "radius" }),
                    5.0,
                    scope,
                ),
            ),
        };
        let spread = match name {
            "Cone" => Spread::Fan(
                self.half_angle(fields.arg("half_angle"), scope)
                    .unwrap_or(Expr::Number(45.0)),
            ),
            _ => self
                .half_angle(fields.get("arc"), scope)
                .map_or(Spread::Whole, Spread::Arc),
        };
        let rings = if name == "Circle" {
            Expr::Number(1.0)
        } else {
            self.count_or(fields.arg("rings"), 3.0, scope)
        };
        let points = self.count_or(
            fields.arg("points"),
            if name == "Cone" { 5.0 } else { 8.0 },
            scope,
        );
        self.check_item_count(
            fields.span,
            rings
                .constant()
                .zip(points.constant())
                .map(|(a, b)| a.floor() * b.floor()),
        );
        let spiral = if name == "Donut" {
            fields.get("spiral")
        } else {
            None
        };
        let (spiral, direction) = (
            self.switch(spiral, scope),
            self.expr(fields.get("direction"), Type::Point, scope),
        );
        RingsDef {
            inner,
            outer,
            rings,
            points,
            spiral,
            spread,
            direction,
        }
    }

    fn radii(&mut self, fields: &mut Fields, usual: (f64, f64), scope: &mut Scope) -> (Expr, Expr) {
        let inner = self.amount_or(fields.arg("inner"), usual.0, scope);
        let outer = self.above_zero(fields.arg("outer"), usual.1, scope);
        if let Some((inner, outer)) = inner
            .constant()
            .zip(outer.constant())
            .filter(|&(a, b)| a > b && b > 0.0)
        {
            self.error(
                fields.span,
                format!("`inner` is {inner}, which is more than `outer`, {outer}"),
            );
        }
        (inner, outer)
    }

    fn above_zero(&mut self, node: Option<&Node>, default: f64, scope: &mut Scope) -> Expr {
        let expr = self.number(node, scope).unwrap_or(Expr::Number(default));
        if let Some((node, number)) = node.zip(expr.constant().filter(|&number| number <= 0.0)) {
            self.error(node.span, format!("this must be above 0, and is {number}"));
        }
        expr
    }

    fn count_or(&mut self, node: Option<&Node>, default: f64, scope: &mut Scope) -> Expr {
        self.at_least(node, 1.0, scope)
            .unwrap_or(Expr::Number(default))
    }

    /// True or false, or an expression for it. It is false if left out.
    fn switch(&mut self, node: Option<&Node>, scope: &mut Scope) -> Expr {
        self.condition(node, scope).unwrap_or(Expr::Number(0.0))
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
        let (measure, is_flag) = match scope.with(Uses::ITEM, |scope| {
            self.custom(Role::Test, node, &NUMBER_FIELDS, scope)
        }) {
            Some(call) => (Measure::Custom(call), false),
            None => self.measure(node, scope)?,
        };
        let field = |name| peek(node, name);
        let name = field("name")
            .and_then(|name| self.text(name))
            .or(variant_name(node))?
            .into();
        let weight = self.amount(field("weight"), scope);
        if is_flag {
            let min = self
                .flag_or(field("filter"), weight.is_none())
                .then_some(Expr::Number(1.0));
            let wanted = Some(self.flag_or(field("is"), true));
            let weight = weight.or(min.is_none().then_some(Expr::Number(1.0)));
            return Some(TestDef {
                name,
                measure,
                wanted,
                min,
                max: None,
                weight,
                shape: ScoreShape::Linear,
            });
        }
        let (min, max) = (
            self.number(field("min"), scope),
            self.number(field("max"), scope),
        );
        let constant = |bound: &Option<Expr>| bound.as_ref()?.constant();
        if let Some((min, max)) = constant(&min)
            .zip(constant(&max))
            .filter(|(min, max)| min > max)
        {
            self.error(
                node.span,
                format!("`min` is {min}, which is more than `max`, {max}"),
            );
        }
        use ScoreShape::{Inverse, Linear, Root, Square};
        let shape = self.choice(
            field("shape"),
            &[
                ("Linear", Linear),
                ("Inverse", Inverse),
                ("Square", Square),
                ("Root", Root),
            ],
        );
        let scores = shape.is_some() || min.is_none() && max.is_none();
        let weight = weight.or(scores.then_some(Expr::Number(1.0)));
        Some(TestDef {
            name,
            measure,
            wanted: None,
            min,
            max,
            weight,
            shape: shape.unwrap_or_default(),
        })
    }

    /// Also returns whether its value is true or false.
    fn measure(&mut self, node: &Node, scope: &mut Scope) -> Option<(Measure, bool)> {
        let (name, mut fields) = self.variant(node, "a test, such as `Distance(min: 2)`");
        let mut context = |field| self.expr(fields.arg(field), Type::Targets, scope);
        let measure = match name {
            "Distance" => Measure::Distance(context("from")),
            "LineOfSight" => Measure::LineOfSight(context("from")),
            "PathExists" => Measure::PathExists(context("from")),
            "PathLength" => Measure::PathLength(context("from")),
            "Dot" => Measure::Dot {
                from: context("from"),
                direction: self.expr(fields.arg("direction"), Type::Point, scope),
            },
            "Overlap" => {
                let radius = self.amount_or(fields.arg("radius"), 0.5, scope);
                let mut channels = Channels::empty();
                channels.set(Channels::ACTORS, self.flag_or(fields.get("actors"), true));
                channels.set(Channels::MOVEMENT, self.flag_or(fields.get("walls"), true));
                Measure::Overlap { radius, channels }
            }
            "Tags" => Measure::Tags(
                self.need(&mut fields, "has")
                    .and_then(|node| self.tag_query(node))?,
            ),
            "Random" => Measure::Random,
            "Value" => Measure::Value(scope.with(Uses::ITEM, |scope| {
                self.needed(&mut fields, "of", Type::Number, scope)
            })),
            "When" => Measure::Value(scope.with(Uses::ITEM, |scope| {
                self.needed(&mut fields, "holds", Type::Bool, scope)
            })),
            _ => return self.unknown(node, "test", &TESTS, &[Role::Test]),
        };
        let is_flag = matches!(
            name,
            "LineOfSight" | "PathExists" | "Overlap" | "Tags" | "When"
        );
        for field in if is_flag {
            &FLAG_FIELDS[..]
        } else {
            &NUMBER_FIELDS
        } {
            fields.get(field);
        }
        self.done(fields);
        Some((measure, is_flag))
    }

    fn pick(&mut self, node: &Node, scope: &mut Scope) -> Option<Pick> {
        let (name, mut fields) = self.variant(node, "`Best`, `Random` or `All`");
        let pick = match name {
            "Best" => Pick::Best,
            "Random" => Pick::Random(
                self.up_to(fields.arg("share"), 1.0, scope)
                    .unwrap_or(Expr::Number(0.0)),
            ),
            "All" => Pick::All(self.amount(fields.arg("limit"), scope)),
            _ => return self.unknown_variant(node, "pick", &["Best", "Random", "All"]),
        };
        self.done(fields);
        Some(pick)
    }
}
