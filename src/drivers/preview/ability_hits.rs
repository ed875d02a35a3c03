//! Finds the hits that an ability can deal, and works out their amounts as its steps would.
//!
//! No step is run, since most wait or search. A hit is reached by a *route*: from the ability's
//! steps, through the spawns and effects that they make. Each stop on it gets its first variables.

use crate::base::handles::ObjectId;
use crate::base::ids::{AbilityId, EffectId, TagId, TemplateId};
use crate::content::expr::{Expr, Value, Word};
use crate::content::{Action, ApplyDef, Defs, HitDef, NodeIndex, Program, Slot, SpawnDef, Step};
use crate::drivers::steps;
use crate::rules::effects::{self, Application};
use crate::rules::hits::{self, HitSpec};
use crate::sim::{Eval, Reader};
use crate::state::{Grant, Origin, Payload};

/// The most hits that are listed, and the most programs and effects that are searched for them.
const MOST_HITS: usize = 32;
const MOST_STOPS: usize = 128;

/// One hit that an ability can deal.
pub(crate) struct AbilityHit<'d> {
    route: Vec<Stop<'d>>,
    pub def: &'d HitDef,
    /// Who deals it, in place of the source.
    from: Option<&'d Expr>,
    /// The last spawn and the last effect on its route.
    pub spawn: Option<TemplateId>,
    pub effect: Option<EffectId>,
}

#[derive(Clone, Copy)]
enum Stop<'d> {
    /// A run of this program, as it reaches this node.
    Steps(&'d Program, NodeIndex),
    Spawn(&'d SpawnDef),
    /// With the step that applies it, unless it rides on a hit, follows an effect or is a zone's.
    Effect(EffectId, Option<&'d ApplyDef>),
}

/// The hits in the order that they are written. Those that are aimed at the caster are listed only
/// if `is_on_self`.
pub(crate) fn hits_of(defs: &Defs, ability: AbilityId, is_on_self: bool) -> Vec<AbilityHit<'_>> {
    let mut search = Search {
        defs,
        is_on_self,
        route: Vec::new(),
        stops_left: MOST_STOPS,
        found: Vec::new(),
    };
    search.steps(defs.program(defs.abilities[ability].steps), Word::Me);
    search.found
}

struct Search<'d> {
    defs: &'d Defs,
    is_on_self: bool,
    route: Vec<Stop<'d>>,
    stops_left: usize,
    found: Vec<AbilityHit<'d>>,
}

impl<'d> Search<'d> {
    /// Goes on from `stop`, unless the route has been there: a chain that spawns itself counts once.
    fn through(&mut self, stop: Stop<'d>, search: impl FnOnce(&mut Self)) {
        let is_repeat = self.route.iter().any(|earlier| match (*earlier, stop) {
            (Stop::Spawn(earlier), Stop::Spawn(next)) => earlier.template == next.template,
            (Stop::Effect(earlier, _), Stop::Effect(next, _)) => earlier == next,
            _ => false,
        });
        if !is_repeat && self.stops_left > 0 {
            self.stops_left -= 1;
            self.route.push(stop);
            search(self);
            self.route.pop();
        }
    }

    /// `caster` is a word that means the caster in these steps, as `source` always does.
    fn steps(&mut self, program: &'d Program, caster: Word) {
        for (index, node) in (0..).zip(&program.nodes) {
            let Step::Act(action) = &node.step else {
                continue;
            };
            let is_on_self = self.is_on_self;
            let reaches = |to: &Expr| is_on_self || !(to.names(caster) || to.names(Word::Source));
            self.route.push(Stop::Steps(program, index));
            match action {
                Action::Hit { hit, to, from } if reaches(to) => self.hit(hit, from.as_ref()),
                Action::Radial(radial) => self.hit(&radial.hit, None),
                Action::Apply(apply) if reaches(&apply.to) => {
                    self.effect(apply.effect, Some(apply))
                }
                Action::Spawn(spawn) => self.spawn(spawn),
                _ => {}
            }
            self.route.pop();
        }
    }

    fn hit(&mut self, def: &'d HitDef, from: Option<&'d Expr>) {
        if self.found.len() == MOST_HITS {
            return;
        }
        let stops = || self.route.iter().rev();
        self.found.push(AbilityHit {
            route: self.route.clone(),
            def,
            from,
            spawn: stops().find_map(|stop| match stop {
                Stop::Spawn(spawn) => Some(spawn.template),
                _ => None,
            }),
            effect: stops().find_map(|stop| match stop {
                Stop::Effect(effect, _) => Some(*effect),
                _ => None,
            }),
        });
        for &effect in &def.effects {
            self.effect(effect, None);
        }
    }

    fn effect(&mut self, effect: EffectId, step: Option<&'d ApplyDef>) {
        let defs = self.defs;
        let def = &defs.effects[effect];
        self.through(Stop::Effect(effect, step), |search| {
            for hit in &def.hits {
                search.hit(hit, None);
            }
            for hook in [def.on_apply, def.on_period, def.on_expire]
                .into_iter()
                .flatten()
            {
                search.steps(defs.program(hook), Word::Source);
            }
            for &next in &def.follow_ups {
                search.effect(next, None);
            }
        });
    }

    /// What a summon deals comes from abilities of its own.
    fn spawn(&mut self, step: &'d SpawnDef) {
        let defs = self.defs;
        let def = &defs.templates[step.template];
        if def.actor().is_some() {
            return;
        }
        let zone = def.zone();
        let hooks = [
            def.on_spawn,
            def.projectile().and_then(|projectile| projectile.on_hit),
            zone.and_then(|zone| zone.on_enter),
            zone.and_then(|zone| zone.on_period),
            def.on_expire,
            def.on_end,
        ];
        self.through(Stop::Spawn(step), |search| {
            for hook in hooks.into_iter().flatten() {
                search.steps(defs.program(hook), Word::Source);
            }
            for &effect in zone.iter().flat_map(|zone| &zone.effects) {
                search.effect(effect, None);
            }
        });
    }
}

/// What the end of a route comes to.
pub(crate) struct Amount {
    total: f64,
    parts: Vec<(TagId, f64)>,
    attacker: Option<ObjectId>,
    level: f64,
}

impl AbilityHit<'_> {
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

    fn follow(&self, route: &[Stop<'_>], eval: &Eval<'_>, ability: AbilityId) -> Option<Amount> {
        let Some((&stop, rest)) = route.split_first() else {
            return self.work_out(eval);
        };
        let defs = eval.reader.defs;
        let mut variables = Vec::new();
        match stop {
            Stop::Steps(program, node) => {
                let locals = locals_at(eval, program, node);
                self.follow(
                    rest,
                    &Eval {
                        locals: &locals,
                        ..*eval
                    },
                    ability,
                )
            }
            Stop::Spawn(step) => {
                let given = effects::given_values(eval, &step.with)?;
                // There is no spawn to be `self`. One has no attributes, and nor has nobody.
                let spawned = Eval {
                    me: None,
                    source: steps::credited(eval, step.owner.as_ref()),
                    stacks: 1,
                    level: (step.level.as_ref()).map_or(Some(eval.level), |it| eval.number(it))?,
                    ..*eval
                };
                let declared = &defs.templates[step.template].variables;
                spawned.push_first_values(declared, &given, false, &mut variables);
                self.follow(
                    rest,
                    &Eval {
                        owned: &variables,
                        ..spawned
                    },
                    ability,
                )
            }
            Stop::Effect(id, step) => {
                let victim = eval.target?;
                let (mut application, given) = match step {
                    Some(step) => (
                        steps::application(eval, step, victim)?,
                        effects::given_values(eval, &step.with)?,
                    ),
                    None => (
                        Application::new(id, victim, eval.source, eval.level),
                        Default::default(),
                    ),
                };
                application.origin.ability = Some(ability);
                let mut effect = application.begun(eval.reader.state.now);
                let declared = &defs.effects[id].variables;
                let begun = eval.reader.eval_effect(&effect);
                begun.push_first_values(declared, &given, false, &mut variables);
                effect.variables = variables;
                let applied = Eval {
                    targets: eval.targets,
                    ..eval.reader.eval_effect(&effect)
                };
                self.follow(rest, &applied, ability)
            }
        }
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
        })
    }
}

/// A run's variables as it reaches `node`: their first values, and each `Set` that it must have passed.
fn locals_at(eval: &Eval<'_>, program: &Program, node: NodeIndex) -> Vec<Value> {
    let mut locals = Vec::new();
    eval.push_first_values(&program.variables, &[], true, &mut locals);
    for earlier in &program.nodes[..usize::from(node)] {
        let parent = program.node(earlier.parent);
        let is_on_the_way = matches!(parent.step, Step::Sequence) && node < parent.end;
        if is_on_the_way && let Step::Act(Action::Set(Slot::Local(slot), value)) = &earlier.step {
            let so_far = Eval {
                locals: &locals,
                ..*eval
            };
            if let Some(value) = so_far.checked(so_far.value(value)) {
                locals[usize::from(*slot)] = value;
            }
        }
    }
    locals
}
