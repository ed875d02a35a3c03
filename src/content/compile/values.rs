//! Compiles the named values of abilities, and the modifiers that effects put on abilities.
//!
//! An ability's tags never change, so what could be modified is known at load. A number that no
//! effect could modify compiles as if there were no modifiers at all.

use super::Compiler;
use super::read::{Reader, peek, unhandled};
use super::variables::{ANYWHERE, Scope};
use crate::base::ids::{AbilityId, EffectId, TagId, TemplateId};
use crate::base::limits;
use crate::base::names::{lookup_key, same_name};
use crate::content::defs::{AbilityDef, AbilityModifierDef, AbilityNumber, Start, ValueDef};
use crate::content::expr::{AbilityFact, Expr, Property, Question, Type, Uses, ValueName, Word};
use crate::content::files::{Node, Span, Value};
use crate::content::schema;

/// What compiling has seen of values and their modifiers.
#[derive(Default)]
pub(super) struct Facts {
    modifying_effects: Vec<EffectId>,
    /// Where an ability's own steps make an effect or a spawn.
    carriers: Vec<(AbilityId, Carrier, Span)>,
}

/// Something that may read the values of the ability that makes it.
#[derive(Clone, Copy)]
pub(super) enum Carrier {
    Effect(EffectId),
    Spawn(TemplateId),
}

/// The hidden variable in which an effect or a spawn keeps an ability's value.
pub(super) fn carried_value_name(value: &str) -> String {
    format!("(value {})", lookup_key(value))
}

impl Scope {
    pub fn own_value(&self, name: &str) -> Option<&Expr> {
        let found = self.values.iter().find(|(known, _)| same_name(known, name));
        found.map(|(_, read)| read)
    }

    /// What `value(name)` means here. An effect or a spawn keeps it in a hidden variable, unless it `is_live`.
    pub fn named_value(
        &mut self,
        name: &str,
        id: ValueName,
        is_live: bool,
    ) -> Result<Expr, String> {
        if let Some(read) = self.own_value(name) {
            return Ok(read.clone());
        }
        if !self.takes_snapshots {
            return Err(format!(
                "there is no value `{name}` here: only the ability that declares it can read it, with its effects and spawns; a summon's own abilities cannot"
            ));
        }
        if is_live {
            return Ok(Expr::Ask(Question::LiveValue(id), [].into()));
        }
        // Saves know a variable by its name, so a reload keeps the number that was carried.
        let hidden = carried_value_name(name);
        if let Some((read, _)) = self.read(&hidden) {
            return Ok(read);
        }
        let start = Start::From(Expr::Ask(Question::CarriedValue(id), [].into()));
        let slot = self.declare_owned(&hidden, Type::Number, start);
        Ok(Expr::Word(Word::Owned(slot)))
    }
}

impl Compiler<'_> {
    /// Effects and formulas are compiled before the abilities whose values they name.
    pub(super) fn declare_value_names(&mut self) {
        for ability in self.sections.map("abilities") {
            let values = peek(ability.node, "values").map(|node| &node.value);
            let Some(Value::Map(entries)) = values else {
                continue;
            };
            for (key, _) in entries {
                let Value::Text(name) = &key.value else {
                    continue;
                };
                let names = &mut self.defs.value_names;
                if names.len() == limits::DEFINITIONS {
                    let most = limits::DEFINITIONS;
                    return self.error(key.span, format!("values may have at most {most} names"));
                }
                let next = ValueName(names.len() as u16);
                names.entry(lookup_key(name)).or_insert(next);
            }
        }
    }

    /// `{"name": number, ..}`, of which each may read those before it.
    pub(super) fn values(&mut self, map: Option<&Node>) -> Vec<ValueDef> {
        let scope = &mut Scope::new(ANYWHERE);
        let mut values: Vec<ValueDef> = Vec::new();
        for (_, key, node) in self.entries(map) {
            if values.len() == limits::NAMED_VALUES {
                let most = limits::NAMED_VALUES;
                self.error(
                    key.span,
                    format!("an ability may have at most {most} values"),
                );
                break;
            }
            let base = self.expr_of(node, Type::Number, scope);
            self.refuse_circles(&base, node.span);
            let Some(name) = self.variable_name(key, scope) else {
                continue;
            };
            // It is missing only if there are too many names, which has been reported.
            let Some(&id) = self.defs.value_names.get(&lookup_key(name)) else {
                continue;
            };
            let mut reads = 0;
            base.walk(&mut |part| {
                if let Expr::Word(Word::Local(earlier)) = *part {
                    reads |= 1 << earlier | values[usize::from(earlier)].reads;
                }
            });
            let read = Expr::Word(Word::Local(values.len() as u16));
            scope.values.push((name.into(), read));
            values.push(ValueDef {
                id,
                name: name.into(),
                base,
                reads,
            });
        }
        values
    }

    /// Values and their modifiers may not read what reads them, or the two would ask each other for ever.
    fn refuse_circles(&mut self, expr: &Expr, span: Span) {
        let (mut reads_charges, mut reads_live_value) = (false, false);
        expr.walk(&mut |part| {
            reads_live_value |= matches!(part, Expr::Ask(Question::LiveValue(_), _));
            reads_charges |= matches!(
                part,
                Expr::Of(_, Property::Charges(_))
                    | Expr::Ask(Question::OfAbility(AbilityFact::Charges), _)
            )
        });
        if reads_live_value {
            let message =
                "this cannot read `live_value`, which may itself depend on it: use `value`";
            self.error(span, message);
        }
        if reads_charges {
            self.error(
                span,
                "this cannot read `charges`, which may themselves depend on it",
            );
        }
    }

    pub(super) fn put_values_in_scope(
        &self,
        ability: AbilityId,
        tags: &[TagId],
        values: &[ValueDef],
        scope: &mut Scope,
    ) {
        scope.ability = Some(ability);
        for (index, value) in (0..).zip(values) {
            let read = match value.base.constant() {
                Some(number) if !self.is_modifiable(tags, AbilityNumber::Value(value.id)) => {
                    Expr::Number(number)
                }
                _ => Expr::Ask(Question::Value(ability, index), [].into()),
            };
            scope.values.push((value.name.clone(), read));
        }
    }

    /// Has an ability's costs and cooldowns look for modifiers, if there could be any.
    pub(super) fn open_to_modifiers(&self, ability: AbilityId, def: &mut AbilityDef) {
        let mut costs = def
            .costs
            .iter()
            .map(|cost| AbilityNumber::Cost(Some(cost.attribute)));
        def.has_modifiable_cost = costs.any(|cost| self.is_modifiable(&def.tags, cost));
        if !def.cooldowns.is_empty() && self.is_modifiable(&def.tags, AbilityNumber::Cooldown) {
            for cooldown in &mut def.cooldowns {
                let seconds = [cooldown.seconds.clone()];
                cooldown.seconds = Expr::Ask(Question::ModifiedCooldown(ability), seconds.into());
            }
        }
    }

    fn is_modifiable(&self, tags: &[TagId], number: AbilityNumber) -> bool {
        let effects = self.value_facts.modifying_effects.iter();
        let mut modifiers =
            effects.flat_map(|&effect| &self.defs.effects[effect].ability_modifiers);
        modifiers.any(|modifier| modifier.applies(&self.defs.tag_tree, tags, number))
    }

    /// Lists the effects that modify abilities, so that no ability has to search them all.
    pub(super) fn note_modifying_effects(&mut self) {
        let effects = self.defs.effects.iter();
        let modifying = effects.filter(|(_, effect)| !effect.ability_modifiers.is_empty());
        self.value_facts.modifying_effects = modifying.map(|(id, _)| id).collect();
    }

    pub(super) fn ability_modifiers(
        &mut self,
        list: Option<&Node>,
        scope: &mut Scope,
    ) -> Vec<AbilityModifierDef> {
        let nodes = self.list(list).iter();
        nodes
            .filter_map(|node| self.ability_modifier(node, scope))
            .collect()
    }

    fn ability_modifier(&mut self, node: &Node, scope: &mut Scope) -> Option<AbilityModifierDef> {
        let (name, fields) = self.variant(node, &schema::ABILITY_MODIFIER.family)?;
        let operation = schema::ABILITY_MODIFIER.value_of(name)?;
        let what = fields
            .get("what")
            .and_then(|node| self.ability_number(node));
        let magnitude = self.modifier_amount(operation, &fields, scope);
        self.refuse_circles(&magnitude, node.span);
        let abilities = fields
            .get("abilities")
            .and_then(|node| self.tag_query(node));
        let group = fields.get("group").and_then(|node| self.text(node));
        Some(AbilityModifierDef {
            abilities,
            operation,
            group: group.map_or(0, |name| self.group(name, node)),
            scales: !magnitude.uses().contains(Uses::STACKS),
            magnitude,
            what: what?,
        })
    }

    fn ability_number(&mut self, node: &Node) -> Option<AbilityNumber> {
        let Value::Text(name) = &node.value else {
            let (name, fields) = self.variant(node, &schema::ABILITY_NUMBER)?;
            return match name {
                "Cost" => Some(AbilityNumber::Cost(self.id_in(&fields, "attribute"))),
                "Cooldown" => Some(AbilityNumber::Cooldown),
                _ => unhandled(name),
            };
        };
        if let Some(&id) = self.defs.value_names.get(&lookup_key(name)) {
            return Some(AbilityNumber::Value(id));
        }
        let mut built_in = schema::ABILITY_NUMBER.names().into_iter();
        let hint = match built_in.find(|known| known.eq_ignore_ascii_case(name)) {
            Some(known) => format!("; for the ability's own, write `{known}` with no quotes"),
            None => self.hint(name, self.defs.value_names.keys().map(String::as_str)),
        };
        self.error(
            node.span,
            format!("unknown value `{name}`: no ability has it in `values`{hint}"),
        );
        None
    }

    pub(super) fn note_carrier(&mut self, carrier: Carrier, span: Span, scope: &Scope) {
        if let Some(ability) = scope.ability {
            self.value_facts.carriers.push((ability, carrier, span));
        }
    }

    /// Warns where an ability makes something that reads a value which the ability lacks.
    pub(super) fn warn_of_missing_values(&mut self) {
        // A mistake may have hidden a value.
        if self.report.has_errors() {
            return;
        }
        let defs = &self.defs;
        for &(ability, carrier, span) in &self.value_facts.carriers {
            let (label, variables) = match carrier {
                Carrier::Effect(id) => (&defs.effects[id].label, &defs.effects[id].variables),
                Carrier::Spawn(id) => (&defs.templates[id].label, &defs.templates[id].variables),
            };
            for variable in variables {
                let Start::From(Expr::Ask(Question::CarriedValue(id), _)) = variable.start else {
                    continue;
                };
                if defs.abilities[ability]
                    .values
                    .iter()
                    .all(|value| value.id != id)
                {
                    let named = defs.value_names.iter().find(|(_, known)| **known == id);
                    let name = named.map_or("", |(name, _)| name);
                    let ability = defs.abilities.name(ability);
                    let message = format!(
                        "{label} reads `value({name})`, which is 0, since `{ability}` has no such value"
                    );
                    self.report.warn(span, message);
                }
            }
        }
    }
}
