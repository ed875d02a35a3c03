//! Compiles target actors and filters.

use super::Compiler;
use super::expressions::query_on;
use super::read::{Fields, Reader, variant_name};
use super::variables::Scope;
use crate::base::scene::Channels;
use crate::content::Role;
use crate::content::defs::{Attitudes, Filter, Finds, Order, Selector, SelectorShape};
use crate::content::expr::{Expr, Type, Uses, Word};
use crate::content::files::Node;

const SHAPES: [&str; 9] = [
    "Myself", "Listed", "Everyone", "Ray", "Sweep", "Radius", "Cone", "Box", "Ground",
];

/// The fields that every target actor takes.
const COMMON: [&str; 11] = [
    "finds",
    "from",
    "toward",
    "teams",
    "when",
    "ignore",
    "include_self",
    "through_walls",
    "channels",
    "order",
    "limit",
];

impl Compiler<'_> {
    pub(super) fn selector(&mut self, node: &Node, scope: &mut Scope) -> Option<Selector> {
        let (name, mut fields) = self.variant(node, "a target actor, such as `Radius(3)`");
        let custom = self.custom(Role::TargetActor, node, &COMMON, scope);
        let is_custom = custom.is_some();
        let shape = match custom {
            Some(call) => SelectorShape::Custom(call),
            None if SHAPES.contains(&name) => self.selector_shape(name, &mut fields, scope),
            None => return self.unknown(node, "target actor", &SHAPES, &[Role::TargetActor]),
        };
        let mut filter = self.filter(&mut fields, scope);
        let is_spatial = !matches!(
            shape,
            SelectorShape::Listed(_) | SelectorShape::Everyone | SelectorShape::Custom(_)
        );
        if !is_spatial {
            filter.includes_self = self.flag_or(
                fields.get("include_self"),
                !matches!(shape, SelectorShape::Everyone),
            );
            filter.through_walls = self.flag_or(fields.get("through_walls"), true);
        }
        let first_only = matches!(shape, SelectorShape::Sweep { .. }).then_some(Expr::Number(1.0));
        let kinds = [
            ("Living", Finds::Living),
            ("Corpses", Finds::Corpses),
            ("Projectiles", Finds::Projectiles),
            ("Zones", Finds::Zones),
        ];
        let finds = self.choice(fields.get("finds"), &kinds).unwrap_or_default();
        if finds != Finds::Living && first_only.is_some() {
            self.error(
                node.span,
                "a ray or a sweep finds only the living, since nothing else has a body",
            );
        }
        let selector = Selector {
            finds,
            from: self.expr(fields.get("from"), Type::Point, scope),
            toward: self.expr(fields.get("toward"), Type::Point, scope),
            order: fields
                .get("order")
                .and_then(|node| self.order(node, scope))
                .unwrap_or(if is_spatial {
                    Order::Nearest
                } else {
                    Order::AsFound
                }),
            limit: self.amount(fields.get("limit"), scope).or(first_only),
            shape,
            filter,
        };
        if !is_custom {
            self.done(fields);
        }
        Some(selector)
    }

    fn selector_shape(
        &mut self,
        name: &str,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> SelectorShape {
        match name {
            "Myself" => SelectorShape::Listed(Expr::ME),
            "Everyone" => SelectorShape::Everyone,
            "Listed" => SelectorShape::Listed(self.needed(fields, "who", Type::Targets, scope)),
            "Ray" | "Sweep" => SelectorShape::Sweep {
                range: self.needed_amount(fields, "range", scope),
                radius: (name == "Sweep").then(|| self.needed_amount(fields, "radius", scope)),
                reports_walls: self.flag(fields.get("hits_walls")),
            },
            "Radius" => SelectorShape::Radius(self.needed_amount(fields, "radius", scope)),
            "Cone" => SelectorShape::Cone {
                range: self.needed_amount(fields, "range", scope),
                half_angle: self.needed_amount(fields, "half_angle", scope),
            },
            "Box" => {
                let length = self.needed_amount(fields, "length", scope);
                let width = self.needed_amount(fields, "width", scope);
                let height = self
                    .amount(fields.arg("height"), scope)
                    .unwrap_or_else(|| width.clone());
                SelectorShape::Box {
                    length,
                    width,
                    height,
                }
            }
            _ => SelectorShape::Ground {
                range: self.needed_amount(fields, "range", scope),
                radius: self
                    .amount(fields.arg("radius"), scope)
                    .unwrap_or(Expr::Number(0.0)),
                clamps: self.flag(fields.get("clamp")),
            },
        }
    }

    fn order(&mut self, node: &Node, scope: &mut Scope) -> Option<Order> {
        const ORDERS: [&str; 5] = ["Nearest", "Farthest", "Random", "Lowest", "Highest"];
        let (name, mut fields) = self.variant(node, "an order, such as `Nearest`");
        let mut score = |compiler: &mut Self| {
            scope.with(Uses::TARGET, |scope| {
                compiler.needed(&mut fields, "by", Type::Number, scope)
            })
        };
        let order = match name {
            "Nearest" => Order::Nearest,
            "Farthest" => Order::Farthest,
            "Random" => Order::Random,
            "Lowest" => Order::Lowest(score(self)),
            "Highest" => Order::Highest(score(self)),
            _ => return self.unknown_variant(node, "order", &ORDERS),
        };
        self.done(fields);
        Some(order)
    }

    pub(super) fn filter(&mut self, fields: &mut Fields, scope: &mut Scope) -> Filter {
        let bits = self
            .list(fields.get("channels"))
            .iter()
            .filter_map(|bit| self.whole(Some(bit), 0, 31));
        let channels = Channels::from_bits_retain(bits.fold(0, |bits, bit| bits | 1 << bit));
        Filter {
            teams: self.attitudes(fields.get("teams")),
            condition: match fields.get("when") {
                // A bare tag query is about the candidate, as nothing else would be of use here.
                Some(node) if variant_name(node).is_some() => self
                    .tag_query(node)
                    .map(|query| query_on(Word::Target, query)),
                node => scope.with(Uses::TARGET, |scope| self.condition(node, scope)),
            },
            ignore: self.expr(fields.get("ignore"), Type::Targets, scope),
            includes_self: self.flag(fields.get("include_self")),
            through_walls: self.flag(fields.get("through_walls")),
            channels: if channels.is_empty() {
                Channels::ACTORS
            } else {
                channels
            },
        }
    }

    /// `Friendly`, `Neutral`, `Hostile` or a list of them. Left out, it is all three.
    pub(super) fn attitudes(&mut self, node: Option<&Node>) -> Attitudes {
        let choices = [
            ("Friendly", Attitudes::FRIENDLY),
            ("Neutral", Attitudes::NEUTRAL),
            ("Hostile", Attitudes::HOSTILE),
        ];
        let chosen = self
            .list(node)
            .iter()
            .filter_map(|node| self.choice(Some(node), &choices))
            .collect();
        if node.is_some() {
            chosen
        } else {
            Attitudes::all()
        }
    }
}
