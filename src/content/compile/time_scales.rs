//! Compiles an effect's rates, and the time scale that it gives its actor.

use super::Compiler;
use super::advice::Unit;
use super::read::{Fields, Reader};
use super::variables::Scope;
use crate::content::defs::{EffectDef, Lifetime, Pace, Rates, TimeScaleDef};
use crate::content::files::{Node, Value};
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn rates(&mut self, def: &mut EffectDef, fields: &Fields, scope: &mut Scope) {
        let rates = scope.counting_in(Unit::Factor, |scope| Rates {
            period: self.optional_expr(fields, "period_rate", scope),
            duration: self.optional_expr(fields, "duration_rate", scope),
            time_scale: (fields.get("time_scale")).map(|node| self.time_scale(node, scope)),
        });
        def.is_real_time = match fields.get("real_time") {
            Some(node) => self.boolean(node).unwrap_or(true),
            // Otherwise a stasis would stop its own end.
            None => rates.time_scale.is_some(),
        };
        if let Some(scale) = &rates.time_scale
            && let Some(node) = fields.get("real_time").filter(|_| !def.is_real_time)
            && scale.rate.constant() == Some(0.0)
            && scale.of.contains(&Pace::Durations)
            && matches!(def.lifetime, Lifetime::Timed(_))
        {
            let message =
                "this effect stops `Durations`, so it would never end unless it is `real_time`";
            self.error(node.span, message);
        }
        if rates.period.is_some() || rates.duration.is_some() || rates.time_scale.is_some() {
            def.rates = Some(Box::new(rates));
        }
    }

    fn time_scale(&mut self, node: &Node, scope: &mut Scope) -> TimeScaleDef {
        let Value::Call { .. } = node.value else {
            return TimeScaleDef {
                rate: self.number(node, schema::RATE_BOUNDS, scope),
                of: Pace::ALL.to_vec(),
            };
        };
        let fields = &self.fields(node, &schema::TIME_SCALE);
        let of = match fields.get("of") {
            None => Pace::ALL.to_vec(),
            Some(list) => {
                if list.is_empty() {
                    self.error(
                        list.span,
                        "this scales nothing: name something, such as `Montages`",
                    );
                }
                let named = self.list(Some(list)).iter();
                named
                    .filter_map(|node| self.chosen(node, &schema::PACE))
                    .collect()
            }
        };
        TimeScaleDef {
            rate: self.expr(fields, "rate", scope),
            of,
        }
    }
}
