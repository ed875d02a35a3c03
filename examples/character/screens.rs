//! The screens, as text. They know no rule of the game: each number is asked of the `View`.

use std::fmt::Write;

use hecs_gas::hecs::Entity;
use hecs_gas::{
    AbilityId, AbilitySheet, AttributeId, Content, Contribution, Definition, EffectHandle,
    EffectSpec, Explained, Grant, Operation, Refusal, View,
};

use crate::Outcome;

pub struct Screens<'a> {
    pub content: &'a Content,
    pub view: View<'a>,
    pub hero: Entity,
    pub out: &'a mut String,
}

impl<'a> Screens<'a> {
    /// Each attribute with what modifies it, and then the gear.
    pub fn character_sheet(&mut self) -> Outcome {
        let class = self.view.template(self.hero).ok_or("the hero is gone")?;
        let level = self.view.level(self.hero).unwrap_or_default();
        writeln!(self.out, "{}, level {level}", self.label(class)?)?;
        for attribute in self.content.ids::<AttributeId>() {
            let Some(info) = self.view.attribute_info(self.hero, attribute) else {
                continue;
            };
            let why = self.breakdown(info.base, &info.modifiers)?;
            writeln!(
                self.out,
                "  {:<16}{}{why}",
                self.label(attribute)?,
                info.current
            )?;
        }
        let gear = self.content.tag("Gear")?;
        for effect in self.view.effects(self.hero) {
            if let Some(sheet) = self.view.effect_sheet(effect.handle)
                && sheet.tags.contains(&gear)
            {
                let text = sheet.description.unwrap_or_default();
                writeln!(self.out, "  Wearing {}: {text}", self.label(sheet.effect)?)?;
            }
        }
        Ok(())
    }

    /// A tooltip for each of the hero's abilities, with what it would do to `target`.
    pub fn spell_book(&mut self, target: Entity) -> Outcome {
        let known: Vec<AbilityId> = self
            .view
            .grants(self.hero)
            .map(|grant| grant.ability)
            .collect();
        for ability in known {
            let sheet = self.sheet(ability)?;
            writeln!(self.out, "{}, rank {}", self.label(ability)?, sheet.level)?;
            self.numbers(&sheet)?;
            self.hits(ability, target)?;
            let next_rank = self.sheet(Grant::new(ability).level(sheet.level + 1.0))?;
            writeln!(
                self.out,
                "  Next rank: {}",
                next_rank.description.unwrap_or_default()
            )?;
            if let Err(Refusal::Unmet(reason)) = self.view.can_activate(self.hero, ability) {
                writeln!(self.out, "  {}", self.label(reason)?)?;
            }
        }
        Ok(())
    }

    /// What wearing `found` in place of `worn` would change.
    pub fn comparison(&mut self, worn: EffectHandle, found: EffectSpec) -> Outcome {
        let preview = self.view.preview_effects(self.hero, &[worn], &[found])?;
        let item = preview.added(0).ok_or("it cannot be worn")?;
        let text = item.description.as_deref().unwrap_or_default();
        writeln!(self.out, "{}: {text}", self.label(item.effect)?)?;
        for (attribute, now, then) in preview.changes() {
            writeln!(self.out, "  {:<16}{now} -> {then}", self.label(attribute)?)?;
        }
        Ok(())
    }

    fn sheet(&self, ability: impl Into<Grant>) -> Outcome<AbilitySheet> {
        Ok(self
            .view
            .ability_sheet(self.hero, ability)
            .ok_or("the hero is gone")?)
    }

    fn numbers(&mut self, sheet: &AbilitySheet) -> Outcome {
        writeln!(
            self.out,
            "  {}",
            sheet.description.as_deref().unwrap_or_default()
        )?;
        for (attribute, cost) in &sheet.costs {
            self.number(self.label(*attribute)?, cost)?;
        }
        for cooldown in &sheet.cooldowns {
            self.number("Cooldown", &cooldown.seconds)?;
        }
        for (name, value) in sheet
            .values
            .iter()
            .filter(|(_, value)| !value.modifiers.is_empty())
        {
            self.number(name, value)?;
        }
        Ok(())
    }

    fn number(&mut self, name: &str, number: &Explained) -> Outcome {
        let why = self.breakdown(number.base, &number.modifiers)?;
        Ok(writeln!(self.out, "  {name}: {:.0}{why}", number.value)?)
    }

    fn hits(&mut self, ability: AbilityId, target: Entity) -> Outcome {
        let crit = self.content.tag("Hit.Crit")?;
        for hit in self.view.preview_ability(self.hero, ability, target)? {
            let Some(amount) = hit.landed() else { continue };
            let what = match hit.effect() {
                Some(effect) => self.label(effect)?,
                None => "Hit",
            };
            writeln!(
                self.out,
                "  {what} on this target: {:.1} to {:.1}, {:.1} on average, {:.0}% critical",
                amount.min(),
                amount.max(),
                amount.mean(),
                hit.chance_of(crit) * 100.0,
            )?;
        }
        Ok(())
    }

    /// ` (20, +8 Ring of the Sage)`, or nothing for a number that is not modified.
    fn breakdown(&self, base: f64, modifiers: &[Contribution]) -> Outcome<String> {
        let mut parts = String::new();
        for modifier in modifiers.iter().filter(|modifier| modifier.is_counted) {
            let amount = modifier.magnitude;
            let change = match modifier.operation {
                Operation::Percent => format!("{amount:+}%"),
                Operation::Multiply => format!("x{amount}"),
                Operation::Override => format!("={amount}"),
                _ => format!("{amount:+}"),
            };
            write!(parts, ", {change} {}", self.label(modifier.effect)?)?;
        }
        Ok(if parts.is_empty() {
            parts
        } else {
            format!(" ({base}{parts})")
        })
    }

    /// The `label` in a definition's `meta`, or else its name.
    fn label(&self, id: impl Definition) -> Outcome<&'a str> {
        let label = self.content.meta_value(id, "label")?;
        Ok(label.unwrap_or(self.content.name(id)))
    }
}
