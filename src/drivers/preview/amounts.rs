//! Works out an ability's hit as its steps would, by following the route to it.

use super::ability_hits::{AbilityHit, Stop};
use super::lead_up::{LeadUp, can_be_told, holds_around};
use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, EffectId, TagId};
use crate::content::expr::Value;
use crate::content::{ApplyDef, Hold, SpawnDef, Step};
use crate::drivers::steps;
use crate::rules::effects::{self, Application};
use crate::rules::hits::{self, HitSpec};
use crate::rules::{abilities, attributes};
use crate::sim::{Eval, Reader, Sim};
use crate::state::{ActiveEffect, Grant, Origin, Payload};

/// What the end of a route comes to.
pub(crate) struct Amount {
    total: f64,
    parts: Vec<(TagId, f64)>,
    attacker: Option<ObjectId>,
    level: f64,
    /// The effects on the route, the last first. Each must take hold for there to be a hit.
    effects: Vec<ActiveEffect>,
    /// False if something on the route could not be followed.
    pub is_exact: bool,
}

impl Amount {
    /// Whether the victim would keep off one of the effects that bring the hit.
    pub fn is_kept_off(&mut self, sim: &mut Sim<'_>) -> bool {
        let mut in_order = self.effects.iter_mut().rev();
        in_order.any(|effect| effects::would_refuse(sim, effect))
    }
}

impl AbilityHit<'_> {
    /// What the ability's scopes hold as one of its own steps deals the hit. A hit that a spawn or
    /// an effect deals may come after they have ended.
    pub fn holds(&self) -> Vec<&Hold> {
        match self.route[..] {
            [Stop::Steps(program, node)] => holds_around(program, node),
            _ => Vec::new(),
        }
    }

    /// Puts the caster as it is by the time of the hit: it has paid, and has what its scopes hold.
    pub fn prepare_caster(&self, sim: &mut Sim<'_>, grant: &Grant) {
        let caster = grant.owner;
        if self.comes_after_commit(sim.reader(), grant.ability) {
            pay(sim, grant);
        }
        for hold in self.holds() {
            for &tag in &hold.tags {
                sim.add_tag(caster, tag);
            }
            for &effect in &hold.effects {
                let mut application = Application::new(effect, caster, Some(caster), grant.level);
                application.origin.ability = Some(grant.ability);
                effects::try_apply(sim, &application);
            }
        }
    }

    fn comes_after_commit(&self, reader: Reader<'_>, ability: AbilityId) -> bool {
        let Some(&Stop::Steps(program, node)) = self.route.first() else {
            unreachable!("a route starts at the ability's steps");
        };
        let mut earlier = program.nodes[..usize::from(node)].iter();
        reader.defs.abilities[ability].commits_at_once
            || earlier.any(|earlier| matches!(earlier.step, Step::Commit))
    }

    /// `None` if a number on the way is not finite, so that there would be no hit.
    pub fn amount(&self, reader: Reader<'_>, grant: &Grant, victim: ObjectId) -> Option<Amount> {
        let targets = Value::Object(victim);
        let event = Payload {
            instigator: Some(grant.owner),
            target: Some(victim),
            ..Payload::default()
        };
        let eval = Eval {
            target: Some(victim),
            targets: Some(&targets),
            event: Some(&event),
            ..reader.eval_grant(grant)
        };
        self.follow(&self.route, &eval, grant.ability)
    }

    /// The hit as its step or effect would hand it to the rules, without the effects that ride on it.
    pub fn spec<'s>(&'s self, amount: &'s Amount, ability: AbilityId) -> HitSpec<'s> {
        let origin = Origin {
            ability: Some(ability),
            effect: self.effect,
            ..Origin::default()
        };
        HitSpec {
            parts: &amount.parts,
            effects: &[],
            ..HitSpec::of(
                self.def,
                amount.total,
                amount.attacker,
                origin,
                amount.level,
            )
        }
    }

    /// Each stop gives the next its variables.
    fn follow(&self, route: &[Stop<'_>], eval: &Eval<'_>, ability: AbilityId) -> Option<Amount> {
        let Some((&stop, rest)) = route.split_first() else {
            return self.work_out(eval);
        };
        match stop {
            Stop::Steps(program, node) => {
                let lead_up = LeadUp::to(node, program, eval);
                let at_step = Eval {
                    locals: &lead_up.locals,
                    ..*eval
                };
                let mut amount = self.follow(rest, &at_step, ability)?;
                let has_all_scopes =
                    self.route.len() == 1 || holds_around(program, node).is_empty();
                amount.is_exact &= lead_up.is_exact && has_all_scopes;
                Some(amount)
            }
            Stop::Spawn(step) => self.follow_spawn(step, rest, eval, ability),
            Stop::Effect(effect, step) => self.follow_effect(effect, step, rest, eval, ability),
        }
    }

    fn follow_spawn(
        &self,
        step: &SpawnDef,
        rest: &[Stop<'_>],
        eval: &Eval<'_>,
        ability: AbilityId,
    ) -> Option<Amount> {
        let given = effects::given_values(eval, &step.with)?;
        let level = match &step.level {
            Some(level) => eval.number(level)?,
            None => eval.level,
        };
        // There is no spawn to be `self`. One has no attributes, and nor has nobody.
        let spawned = Eval {
            me: None,
            source: steps::credited(eval, step.owner.as_ref()),
            stacks: 1,
            level,
            ..*eval
        };
        let declared = &eval.reader.defs.templates[step.template].variables;
        let mut variables = Vec::new();
        spawned.push_first_values(declared, &given, false, &mut variables);
        let in_spawn = Eval {
            owned: &variables,
            ..spawned
        };
        let mut amount = self.follow(rest, &in_spawn, ability)?;
        amount.is_exact &= step.with.iter().all(|(_, value)| can_be_told(value));
        Some(amount)
    }

    fn follow_effect(
        &self,
        id: EffectId,
        step: Option<&ApplyDef>,
        rest: &[Stop<'_>],
        eval: &Eval<'_>,
        ability: AbilityId,
    ) -> Option<Amount> {
        let victim = eval.target?;
        let mut application = match step {
            Some(step) => steps::application(eval, step, victim)?,
            None => Application::new(id, victim, eval.source, eval.level),
        };
        application.origin.ability = Some(ability);
        let with = step.map_or(&[][..], |step| &step.with);
        let given = effects::given_values(eval, with)?;

        let mut effect = application.begun(eval.reader.state.now);
        let declared = &eval.reader.defs.effects[id].variables;
        let mut variables = Vec::new();
        let begun = eval.reader.eval_effect(&effect);
        begun.push_first_values(declared, &given, false, &mut variables);
        effect.variables = variables;

        let in_effect = Eval {
            targets: eval.targets,
            ..eval.reader.eval_effect(&effect)
        };
        let mut amount = self.follow(rest, &in_effect, ability)?;
        amount.is_exact &= with.iter().all(|(_, value)| can_be_told(value));
        amount.effects.push(effect);
        Some(amount)
    }

    fn work_out(&self, eval: &Eval<'_>) -> Option<Amount> {
        // Only an effect's own hits are multiplied by its stacks, and not those of its steps.
        let stacks = match self.route.last() {
            Some(Stop::Effect(..)) => eval.stacks,
            _ => 1,
        };
        let mut parts = Vec::new();
        let total = if self.def.parts.is_empty() {
            let scale = if self.def.scales { stacks } else { 1 };
            eval.finite(self.def.amount.number(eval) * f64::from(scale))?
        } else {
            hits::part_amounts(eval, self.def, stacks, &mut parts)?
        };
        Some(Amount {
            total,
            parts,
            attacker: self.from.map_or(eval.source, |from| eval.object(from)),
            level: eval.level,
            effects: Vec::new(),
            is_exact: can_be_told(&self.def.amount)
                && self.def.parts.iter().all(|part| can_be_told(&part.amount)),
        })
    }
}

/// Takes the ability's costs, as far as the caster has them.
fn pay(sim: &mut Sim<'_>, grant: &Grant) {
    let caster = grant.owner;
    // All are worked out before any is paid, since one may read what another takes.
    let mut bases_left = Vec::new();
    for cost in &sim.defs.abilities[grant.ability].costs {
        let base = sim.state.attributes.get(caster, cost.attribute).base;
        let taken = abilities::cost_of(sim.reader(), grant, cost.attribute);
        bases_left.extend(taken.map(|taken| (cost.attribute, base - taken)));
    }
    for (attribute, base) in bases_left {
        attributes::set_base(sim, caster, attribute, base, Some(caster));
    }
}
