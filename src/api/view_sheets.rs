//! Gathers the numbers of an ability or an effect for a tooltip, by asking the rules that use them.

use hecs::Entity;

use super::sheets::{AbilitySheet, CooldownSheet, EffectSheet, Explained};
use super::{Contribution, Grant, Value, View, value};
use crate::base::handles::{EffectHandle, ObjectId};
use crate::base::ids::{AbilityId, AttributeId};
use crate::base::names::same_name;
use crate::base::time::Time;
use crate::content::expr::{self, Expr, Question};
use crate::content::{AbilityNumber, CooldownDef, Operation};
use crate::rules::{abilities, attributes};
use crate::sim::Eval;
use crate::state::{self, GrantStatus, Modifier};

impl View<'_> {
    /// An ability's costs, cooldowns, range, named values and description as they are for this
    /// actor now, whether or not it has the ability.
    ///
    /// The level is that of the actor's grant, or else the actor's own. For another, as in "next
    /// rank", pass a [`Grant`] with a level. `None` if the entity is no actor, the ability is
    /// unknown, or the level is not finite.
    ///
    /// ```
    /// # use hecs_gas::{Content, Grant, Pose, Simulation};
    /// let content = Content::from_ron(r#"(
    ///     abilities: { "zap": (values: { "damage": "10 * level" }, description: "Deals {damage}.") },
    ///     actors: { "mage": () },
    /// )"#)?;
    /// let zap = content.ability("zap")?;
    /// let mut sim = Simulation::new(content, ());
    /// let mage = sim.spawn("mage", Pose::default())?;
    ///
    /// let sheet = sim.view().ability_sheet(mage, Grant::new(zap).level(3.0)).unwrap();
    /// assert_eq!(sheet.description.as_deref(), Some("Deals 30."));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn ability_sheet(&self, actor: Entity, ability: impl Into<Grant>) -> Option<AbilitySheet> {
        let Grant { ability, level, .. } = ability.into();
        let actor = self.state.actor_id_of(actor)?;
        let def = self.defs.abilities.get(ability)?;
        let grant = self.supposed_grant(actor, ability, level)?;
        let eval = self.reader().eval_grant(&grant);

        let values = def.values.iter().enumerate().filter_map(|(index, value)| {
            Some((
                value.name.to_string(),
                self.explain_value(&eval, &grant, index)?,
            ))
        });
        let cooldowns = def.cooldowns.iter();
        let range = def
            .cast_target
            .as_ref()
            .and_then(|target| target.range.as_ref());
        let mut sheet = AbilitySheet {
            ability,
            level: grant.level,
            is_granted: abilities::grant_of(self.reader(), actor, ability).is_some(),
            costs: self.explain_costs(&grant),
            cooldowns: cooldowns
                .filter_map(|def| self.explain_cooldown(&eval, &grant, def))
                .collect(),
            range: range.and_then(|range| self.explain_range(&eval, &grant, range)),
            values: values.collect(),
            description: None,
        };
        // The load has checked the placeholders.
        let text = self.defs.shown.ability_descriptions.get(&ability);
        sheet.description = text.and_then(|text| sheet.fill(self.defs, text).ok());
        Some(sheet)
    }

    /// The actor's grant, or the one that it would be given, at `level` if there is one.
    pub(super) fn supposed_grant(
        &self,
        owner: ObjectId,
        ability: AbilityId,
        level: Option<f64>,
    ) -> Option<state::Grant> {
        if level.is_some_and(|level| !level.is_finite()) {
            return None;
        }
        let reader = self.reader();
        if let Some(handle) = abilities::grant_of(reader, owner, ability) {
            let mut grant = self.state.grants[handle].clone();
            grant.level = level.unwrap_or(grant.level);
            return Some(grant);
        }
        let mut eval = reader.eval(owner);
        eval.level = level.unwrap_or(eval.level);
        let mut memory = Vec::new();
        eval.push_first_values(
            &self.defs.abilities[ability].memory,
            &[],
            false,
            &mut memory,
        );
        Some(state::Grant {
            ability,
            owner,
            level: eval.level,
            input: None,
            given_by: None,
            status: GrantStatus::Active,
            memory,
            last_started: None,
            is_waiting: false,
        })
    }

    fn explain_value(
        &self,
        eval: &Eval<'_>,
        grant: &state::Grant,
        index: usize,
    ) -> Option<Explained> {
        let ability = grant.ability;
        let number = AbilityNumber::Value(self.defs.abilities[ability].values[index].id);
        let base = abilities::unmodified_value(eval, ability, index);
        self.explain(
            grant,
            number,
            base,
            abilities::named_value(eval, ability, index),
        )
    }

    fn explain_costs(&self, grant: &state::Grant) -> Vec<(AttributeId, Explained)> {
        let mut costs: Vec<(AttributeId, Explained)> = Vec::new();
        for cost in &self.defs.abilities[grant.ability].costs {
            let attribute = cost.attribute;
            if costs.iter().any(|(listed, _)| *listed == attribute) {
                continue;
            }
            let reader = self.reader();
            let base = abilities::unmodified_cost(reader, grant, attribute);
            let paid = abilities::cost_of(reader, grant, attribute);
            let number = AbilityNumber::Cost(Some(attribute));
            let explained = base
                .zip(paid)
                .and_then(|(base, paid)| self.explain(grant, number, base, paid));
            costs.extend(explained.map(|explained| (attribute, explained)));
        }
        costs
    }

    fn explain_cooldown(
        &self,
        eval: &Eval<'_>,
        grant: &state::Grant,
        def: &CooldownDef,
    ) -> Option<CooldownSheet> {
        let own_seconds = match &def.seconds {
            Expr::Ask(Question::ModifiedCooldown(_), arguments) => &arguments[0],
            unmodifiable => unmodifiable,
        };
        let base = eval.number(own_seconds)?;
        let seconds = eval.seconds(&def.seconds).as_secs();
        Some(CooldownSheet {
            name: self.defs.cooldowns.name(def.id).to_owned(),
            seconds: self.explain(grant, AbilityNumber::Cooldown, base, seconds)?,
            max_charges: abilities::max_charges(eval, def),
        })
    }

    fn explain_range(
        &self,
        eval: &Eval<'_>,
        grant: &state::Grant,
        range: &Expr,
    ) -> Option<Explained> {
        let value = eval.number(range)?.max(0.0);
        Some(match *range {
            Expr::Ask(Question::Value(_, index), _) => Explained {
                value,
                ..self.explain_value(eval, grant, index.into())?
            },
            _ => Explained {
                base: value,
                value,
                modifiers: Vec::new(),
            },
        })
    }

    fn explain(
        &self,
        grant: &state::Grant,
        number: AbilityNumber,
        base: f64,
        value: f64,
    ) -> Option<Explained> {
        let modifiers = abilities::modifiers_of(self.reader(), grant.owner, grant.ability, number);
        // A cost is modified by its size, whichever way it moves its attribute.
        let modified = match number {
            AbilityNumber::Cost(_) => base.abs(),
            _ => base,
        };
        (base.is_finite() && value.is_finite()).then(|| Explained {
            base,
            value,
            modifiers: self.contributions(&modifiers, |_| true, modified),
        })
    }

    /// The `wanted` modifiers of a number whose base is `base`, each marked if it counts.
    pub(super) fn contributions(
        &self,
        modifiers: &[Modifier],
        wanted: impl Fn(&Modifier) -> bool,
        base: f64,
    ) -> Vec<Contribution> {
        let own = modifiers
            .iter()
            .enumerate()
            .filter(|(_, modifier)| wanted(modifier));
        let mut listed: Vec<Contribution> = own
            .filter_map(|(index, modifier)| {
                let effect = self.state.effects.get(modifier.effect)?;
                Some(Contribution {
                    effect: effect.def,
                    handle: modifier.effect,
                    source: effect
                        .source
                        .and_then(|source| self.state.entity_of(source)),
                    operation: modifier.operation,
                    magnitude: modifier.magnitude,
                    is_counted: attributes::is_counted(modifiers, index, base),
                })
            })
            .collect();
        let overrides = |modifier: &Contribution| {
            modifier.is_counted && modifier.operation == Operation::Override
        };
        if let Some(winner) = listed.iter().rposition(overrides) {
            for (index, modifier) in listed.iter_mut().enumerate() {
                modifier.is_counted = index == winner;
            }
        }
        listed
    }

    /// A lasting effect's variables, tags and description. `None` once it has ended.
    pub fn effect_sheet(&self, effect: EffectHandle) -> Option<EffectSheet> {
        let effect = self.active_effect(effect)?;
        let left = (effect.ends < Time::MAX).then(|| self.state.unscaled_end(effect) - self.now());
        Some(self.sheet_of_effect(effect, left))
    }

    pub(super) fn sheet_of_effect(
        &self,
        effect: &state::ActiveEffect,
        left: Option<Time>,
    ) -> EffectSheet {
        let def = &self.defs.effects[effect.def];
        let variables = def.variables.iter().zip(&effect.variables);
        // The others are the crate's own, such as an internal cooldown's.
        let named = variables.filter(|(variable, _)| expr::is_word(&variable.name));
        let named = named.map(|(variable, held)| {
            (
                variable.name.to_string(),
                value::to_public(self.reader(), held, variable.of),
            )
        });
        let mut tags = def.tags.clone();
        for &tag in effect.extra_tags.iter() {
            if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        let mut sheet = EffectSheet {
            effect: effect.def,
            level: effect.level,
            stacks: effect.stacks,
            left,
            duration: Some(effect.duration).filter(|&duration| duration < Time::MAX),
            period: Some(effect.period).filter(|&period| period < Time::MAX),
            variables: named.collect(),
            tags,
            grants: def.grants.clone(),
            description: None,
        };
        let text = self.defs.shown.effect_descriptions.get(&effect.def);
        sheet.description = text.and_then(|text| sheet.fill(self.defs, text).ok());
        sheet
    }

    /// One parameter or variable of a lasting effect, such as what is left of a shield. Unlike
    /// [`effect_sheet`](Self::effect_sheet), it allocates nothing for a number.
    pub fn effect_variable(&self, effect: EffectHandle, name: &str) -> Option<Value> {
        let effect = self.active_effect(effect)?;
        let def = &self.defs.effects[effect.def];
        let name = self.defs.present_name(&def.label, name);
        let mut variables = def.variables.iter().zip(&effect.variables);
        let (variable, held) = variables.find(|(variable, _)| same_name(&variable.name, name))?;
        expr::is_word(name).then(|| value::to_public(self.reader(), held, variable.of))
    }

    fn active_effect(&self, handle: EffectHandle) -> Option<&state::ActiveEffect> {
        self.state
            .effects
            .get(handle)
            .filter(|effect| effect.status.is_on())
    }
}
