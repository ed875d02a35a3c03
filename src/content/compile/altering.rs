//! Compiles the steps that act on effects which are already there.

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::Draft;
use super::variables::Scope;
use crate::content::defs::{Action, Among, Choice, EffectOrder};
use crate::content::expr::{Expr, Type};

impl Compiler<'_> {
    pub(super) fn remove(
        &mut self,
        name: &str,
        fields: &mut Fields,
        draft: &mut Draft,
    ) -> Option<Action> {
        let among = match name {
            "Remove" => self.named_effect(fields, "use `RemoveTagged`"),
            "RemoveTagged" => self
                .need(fields, "tags")
                .and_then(|node| self.tag_query(node))
                .map(Among::Tagged),
            _ if draft.owner.is_effect => Some(Among::Host),
            _ => self.misplaced(fields, "only an effect's steps can `RemoveSelf`"),
        };
        let from = if name == "RemoveSelf" {
            Expr::ME
        } else {
            self.recipients(fields, "from", draft)
        };
        Some(Action::Remove {
            from,
            stacks: self.at_least(fields.arg("stacks"), 1.0, draft.scope),
            which: self.effect_choice(among, fields, draft.scope)?,
        })
    }

    pub(super) fn adjust_duration(
        &mut self,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> Option<Action> {
        let among = self.effect_or_tags(fields);
        Some(Action::AdjustDuration {
            seconds: self.needed(fields, "by", Type::Number, scope),
            on: self.or_self(fields, "on", scope),
            which: self.effect_choice(among, fields, scope)?,
        })
    }

    pub(super) fn copy_effects(
        &mut self,
        fields: &mut Fields,
        draft: &mut Draft,
    ) -> Option<Action> {
        let among = self.effect_or_tags(fields);
        Some(Action::CopyEffects {
            from: self.recipients(fields, "from", draft),
            to: self.or_self(fields, "to", draft.scope),
            removes: self.flag(fields.get("remove")),
            which: self.effect_choice(among, fields, draft.scope)?,
        })
    }

    fn effect_or_tags(&mut self, fields: &mut Fields) -> Option<Among> {
        match fields.get("tags") {
            Some(tags) => self.tag_query(tags).map(Among::Tagged),
            None => self.named_effect(fields, "give it as `tags`"),
        }
    }

    /// `instead` says what to do if the name is a tag's.
    fn named_effect(&mut self, fields: &mut Fields, instead: &str) -> Option<Among> {
        let node = self.need(fields, "effect")?;
        let name = self.text(node)?;
        if self.defs.effects.find(name).is_none() && self.defs.tags.find(name).is_some() {
            self.error(
                node.span,
                format!("unknown effect `{name}`; that is a tag, so {instead}"),
            );
            return None;
        }
        self.id(node).map(Among::Effect)
    }

    fn effect_choice(
        &mut self,
        among: Option<Among>,
        fields: &mut Fields,
        scope: &mut Scope,
    ) -> Option<Box<Choice>> {
        use EffectOrder::{Longest, Newest, Oldest, Random, Shortest};
        let orders = [
            ("Oldest", Oldest),
            ("Newest", Newest),
            ("Shortest", Shortest),
            ("Longest", Longest),
            ("Random", Random),
        ];
        // With one effect there is nothing to choose, and those fields are reported as unknown.
        let is_one = matches!(among, Some(Among::Host));
        let [order, limit] =
            ["order", "limit"].map(|it| (!is_one).then(|| fields.get(it)).flatten());
        Some(Box::new(Choice {
            only_own: self.flag(fields.get("only_own")),
            order: self.choice(order, &orders).unwrap_or(Oldest),
            limit: self.amount(limit, scope),
            among: among?,
        }))
    }
}
