//! Compiles target actors and filters.

use super::Compiler;
use super::extensions::Variant;
use super::read::{Fields, Reader, unhandled};
use super::variables::Scope;
use crate::base::scene::Channels;
use crate::content::defs::{Attitudes, Filter, Finds, Order, Selector, SelectorShape};
use crate::content::expr::{Expr, Uses};
use crate::content::files::Node;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn selector(&mut self, node: &Node, scope: &mut Scope) -> Option<Selector> {
        let (variant, fields) = self.extensible_variant(node, &schema::TARGET_ACTOR)?;
        let shape = match variant {
            Variant::Custom(_, used) => SelectorShape::Custom(self.custom_call(used, scope)),
            Variant::BuiltIn(name) => self.selector_shape(name, &fields, scope)?,
        };
        Some(self.selector_of(shape, &fields, scope))
    }

    /// Reads the fields that every target actor takes.
    pub(super) fn selector_of(
        &mut self,
        shape: SelectorShape,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Selector {
        let filter = self.filter(fields, scope);
        let finds = self.choice(fields, "finds", &schema::FINDS);
        if finds != Finds::Living && matches!(shape, SelectorShape::Sweep { .. }) {
            self.error(
                fields.span,
                "a ray or a sweep finds only the living, since nothing else has a body",
            );
        }
        Selector {
            finds,
            from: self.optional_expr(fields, "from", scope),
            toward: self.optional_expr(fields, "toward", scope),
            order: (fields.value("order"))
                .and_then(|node| self.order(&node, scope))
                .unwrap_or(Order::AsFound),
            limit: self.optional_expr(fields, "limit", scope),
            shape,
            filter,
        }
    }

    fn selector_shape(
        &mut self,
        name: &str,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<SelectorShape> {
        Some(match name {
            "Myself" => SelectorShape::Listed(Expr::ME),
            "Everyone" => SelectorShape::Everyone,
            "Listed" => SelectorShape::Listed(self.expr(fields, "who", scope)),
            "Ray" | "Sweep" => SelectorShape::Sweep {
                range: self.expr(fields, "range", scope),
                radius: (name == "Sweep").then(|| self.expr(fields, "radius", scope)),
                reports_walls: self.flag(fields, "hits_walls"),
            },
            "Radius" => SelectorShape::Radius(self.expr(fields, "radius", scope)),
            "Cone" => SelectorShape::Cone {
                range: self.expr(fields, "range", scope),
                half_angle: self.expr(fields, "half_angle", scope),
                tests_bodies: self.flag(fields, "bodies"),
            },
            "Box" => {
                let length = self.expr(fields, "length", scope);
                let width = self.expr(fields, "width", scope);
                let height = self.optional_expr(fields, "height", scope);
                SelectorShape::Box {
                    height: height.unwrap_or_else(|| width.clone()),
                    length,
                    width,
                }
            }
            "Ground" => SelectorShape::Ground {
                range: self.expr(fields, "range", scope),
                radius: self.expr(fields, "radius", scope),
                clamps: self.flag(fields, "clamp"),
            },
            _ => return unhandled(name),
        })
    }

    fn order(&mut self, node: &Node, scope: &mut Scope) -> Option<Order> {
        let (name, fields) = self.variant(node, &schema::TARGET_ORDER)?;
        let mut score = || scope.with(Uses::TARGET, |scope| self.expr(&fields, "by", scope));
        Some(match name {
            "Nearest" => Order::Nearest,
            "Farthest" => Order::Farthest,
            "Random" => Order::Random,
            "Lowest" => Order::Lowest(score()),
            "Highest" => Order::Highest(score()),
            _ => return unhandled(name),
        })
    }

    pub(super) fn filter(&mut self, fields: &Fields, scope: &mut Scope) -> Filter {
        let channels = self.read(fields, "channels", Self::channels);
        Filter {
            channels: channels.unwrap_or(Channels::empty()),
            teams: self.attitudes(fields),
            condition: self.candidate_condition(fields, scope),
            ignore: self.optional_expr(fields, "ignore", scope),
            side: self.optional_expr(fields, "side", scope).map(Box::new),
            includes_untargetable: self.flag(fields, "include_untargetable"),
            includes_self: self.flag(fields, "include_self"),
            through_walls: self.flag(fields, "through_walls"),
        }
    }

    /// An empty list is `None`, and so means the default.
    fn channels(&mut self, list: &Node) -> Option<Channels> {
        let mut bits = 0;
        for node in self.list(Some(list)) {
            if let Some(bit) = self.literal_of(node, schema::CHANNEL) {
                bits |= 1 << bit as u32;
            }
        }
        (bits != 0).then(|| Channels::from_bits_retain(bits))
    }

    /// The field `teams`. Left out with no default, it is every attitude.
    pub(super) fn attitudes(&mut self, fields: &Fields) -> Attitudes {
        let Some(list) = fields.value("teams") else {
            return Attitudes::all();
        };
        let nodes = self.list(Some(&list)).iter();
        nodes
            .filter_map(|node| self.chosen(node, &schema::ATTITUDE))
            .collect()
    }
}
