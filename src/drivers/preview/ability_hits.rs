//! Finds the hits that an ability can deal.
//!
//! No step is run, since most wait or search. A hit is reached by a *route*: from the ability's
//! steps, through the spawns and effects that they make.

use crate::base::ids::{AbilityId, EffectId, TemplateId};
use crate::content::expr::{Expr, Word};
use crate::content::{Action, ApplyDef, Defs, HitDef, NodeIndex, Program, SpawnDef, Step};

/// The most hits that are listed, and the most programs and effects that are searched for them.
const MOST_HITS: usize = 32;
const MOST_STOPS: usize = 128;

/// One hit that an ability can deal.
pub(crate) struct AbilityHit<'d> {
    pub(super) route: Vec<Stop<'d>>,
    pub def: &'d HitDef,
    /// Who deals it, in place of the source.
    pub(super) from: Option<&'d Expr>,
    /// The last spawn and the last effect on its route.
    pub spawn: Option<TemplateId>,
    pub effect: Option<EffectId>,
}

#[derive(Clone, Copy)]
pub(super) enum Stop<'d> {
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
