//! Compiles the steps that act on effects which are already there.

use super::Compiler;
use super::read::{Fields, Reader};
use super::steps::ProgramBuilder;
use super::variables::Scope;
use crate::content::defs::{Action, Among, Choice, EffectOrder};
use crate::content::expr::Expr;
use crate::content::schema;

impl Compiler<'_> {
    pub(super) fn remove(
        &mut self,
        name: &str,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Action> {
        let among = match name {
            "Remove" => self.named_effect(fields, "use `RemoveTagged`"),
            _ => (fields.get("tags").and_then(|node| self.tag_query(node))).map(Among::Tagged),
        };
        Some(Action::Remove {
            from: self.recipients(fields, "from", builder),
            stacks: self.optional_expr(fields, "stacks", builder.scope),
            which: self.effect_choice(among, fields, builder.scope)?,
        })
    }

    pub(super) fn remove_self(
        &mut self,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Action> {
        if !builder.owner.is_effect {
            return self.misplaced(fields, "only an effect's steps can `RemoveSelf`");
        }
        Some(Action::Remove {
            from: Expr::ME,
            stacks: self.optional_expr(fields, "stacks", builder.scope),
            // With one effect there is nothing to put in order.
            which: Box::new(Choice {
                among: Among::Host,
                only_own: self.flag(fields, "only_own"),
                order: EffectOrder::Oldest,
                limit: None,
            }),
        })
    }

    pub(super) fn adjust_duration(
        &mut self,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Action> {
        let names_no_other = ["effect", "tags", "on"].map(|name| fields.stated(name).is_none());
        let among = match builder.owner.is_effect && names_no_other == [true; 3] {
            true => Some(Among::Host),
            false => self.effect_or_tags(fields),
        };
        let scope = &mut *builder.scope;
        Some(Action::AdjustDuration {
            seconds: self.expr(fields, "by", scope),
            on: self.expr(fields, "on", scope),
            which: self.effect_choice(among, fields, scope)?,
        })
    }

    pub(super) fn copy_effects(
        &mut self,
        fields: &Fields,
        builder: &mut ProgramBuilder,
    ) -> Option<Action> {
        let among = self.effect_or_tags(fields);
        Some(Action::CopyEffects {
            from: self.recipients(fields, "from", builder),
            to: self.expr(fields, "to", builder.scope),
            removes: self.flag(fields, "remove"),
            which: self.effect_choice(among, fields, builder.scope)?,
        })
    }

    fn effect_or_tags(&mut self, fields: &Fields) -> Option<Among> {
        let has_effect = fields.get("effect").is_some();
        match fields
            .get("tags")
            .filter(|tags| !(has_effect && tags.is_empty()))
        {
            Some(tags) => {
                self.forbid_beside(fields, "effect", "tags");
                self.tag_query(tags).map(Among::Tagged)
            }
            None => self.named_effect(fields, "give it as `tags`"),
        }
    }

    /// `instead` says what to do if the name is a tag's.
    fn named_effect(&mut self, fields: &Fields, instead: &str) -> Option<Among> {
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
        fields: &Fields,
        scope: &mut Scope,
    ) -> Option<Box<Choice>> {
        Some(Box::new(Choice {
            only_own: self.flag(fields, "only_own"),
            order: self.choice(fields, "order", &schema::EFFECT_ORDER),
            limit: self.optional_expr(fields, "limit", scope),
            among: among?,
        }))
    }
}
