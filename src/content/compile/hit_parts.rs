//! Compiles the parts of hits and the rules that change them, and warns of interceptors that were
//! written for hits of one kind.

use std::collections::BTreeSet;

use super::Compiler;
use super::read::{Fields, Reader, unhandled};
use super::variables::Scope;
use crate::base::ids::TagId;
use crate::base::limits;
use crate::content::defs::{Intercepted, InterceptorDef, PartDef, PartRule, Rule};
use crate::content::expr::{Expr, Uses, Word};
use crate::content::files::{Node, Span, Value};
use crate::content::schema::Bounds;

#[derive(Default)]
pub(super) struct Facts {
    /// Tags that one part of a hit may have while another lacks them.
    telling_apart: BTreeSet<TagId>,
    /// What interceptors that change a whole hit ask of its tags.
    asked_of_whole: Vec<(TagId, Span)>,
}

impl Compiler<'_> {
    pub(super) fn hit_parts(&mut self, node: &Node, scope: &mut Scope) -> Vec<PartDef> {
        let entries = self.entries(Some(node));
        if matches!(&node.value, Value::Map(pairs) if pairs.is_empty()) {
            self.error(
                node.span,
                "a hit needs at least one part, as in `{\"Damage.Fire\": 10}`",
            );
        }
        if entries.len() > limits::HIT_PARTS {
            let most = limits::HIT_PARTS;
            self.error(
                node.span,
                format!("a hit may have at most {most} parts (`limits::HIT_PARTS`)"),
            );
            return Vec::new();
        }
        let mut parts = Vec::new();
        for (_, kind, amount) in entries {
            let kind = self.id(kind);
            let amount = self.number(amount, Bounds::NOT_NEGATIVE, scope);
            parts.extend(kind.map(|kind| PartDef {
                kind,
                scales: !amount.uses().contains(Uses::STACKS),
                amount,
            }));
        }
        let kinds: Vec<TagId> = parts.iter().map(|part| part.kind).collect();
        self.note_kinds(&kinds);
        parts
    }

    /// Notes kinds that may be in one hit together.
    fn note_kinds(&mut self, kinds: &[TagId]) {
        for &kind in kinds {
            self.note_hit_tag(kind);
            let tree = &self.defs.tag_tree;
            let is_shared = |tag| kinds.iter().all(|&other| tree.is_a(other, tag));
            let own = tree.lineage(kind).filter(|&tag| !is_shared(tag));
            self.hit_parts.telling_apart.extend(own);
        }
    }

    pub(super) fn part_rule(
        &mut self,
        name: &str,
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<PartRule> {
        Some(match name {
            "Untag" => PartRule::Untag(self.id_in(fields, "tag")?),
            "AddPart" => {
                let tags: Vec<TagId> = self.ids(fields.get("tags"));
                for &tag in &tags {
                    self.note_hit_tag(tag);
                    self.hit_parts.telling_apart.insert(tag);
                }
                PartRule::Add {
                    amount: self.expr(fields, "amount", scope),
                    tags,
                }
            }
            "Convert" => {
                let kinds = (self.id_in(fields, "from"), self.id_in(fields, "to"));
                let share = self.expr(fields, "share", scope);
                let keeps = self.flag(fields, "keep");
                if let Some(node) = fields.get("share")
                    && !keeps
                    && share.constant().is_some_and(|share| share > 1.0)
                {
                    self.error(node.span, "a share is from 0 to 1, so 40% is 0.4");
                }
                let (from, to) = kinds.0.zip(kinds.1)?;
                self.note_kinds(&[from, to]);
                PartRule::Convert {
                    from,
                    to,
                    share,
                    keeps,
                }
            }
            _ => return unhandled(name),
        })
    }

    /// Refuses what is about parts in an interceptor of effects, and notes what one of hits asks.
    pub(super) fn check_use_of_parts(&mut self, def: &InterceptorDef, fields: &Fields) {
        if def.what == Intercepted::Effect && def.needs_parts {
            let message = "an effect has no parts: `parts`, `Convert`, `AddPart` and `Untag` are for damage and healing";
            return self.error(fields.span, message);
        }
        let changes_amount = |rule: &Rule| {
            matches!(
                rule,
                Rule::Scale(_) | Rule::Amount(_) | Rule::Absorb { .. } | Rule::Cancel
            )
        };
        if matches!(def.what, Intercepted::Damage | Intercepted::Heal)
            && def.parts.is_none()
            && def.rules.iter().any(changes_amount)
            && let (Some(condition), Some(node)) = (&def.condition, fields.get("when"))
        {
            condition.walk(&mut |part| {
                if let Expr::Word(Word::Tagged(tag)) = *part {
                    self.hit_parts.asked_of_whole.push((tag, node.span));
                }
            });
        }
    }

    pub(super) fn warn_of_whole_hits_changed_for_one_part(&mut self) {
        for &(tag, span) in &self.hit_parts.asked_of_whole {
            if self.hit_parts.telling_apart.contains(&tag) {
                let name = self.defs.tags.name(tag);
                let message = format!(
                    "a hit may be only partly `{name}`, and this changes all of it: write `parts: \"{name}\"` for that part alone, or add `parts: All([])` if all of it is meant"
                );
                self.report.warn(span, message);
            }
        }
    }
}
