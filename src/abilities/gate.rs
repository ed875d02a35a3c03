//! The one gate. Asking and activating run the same checks, and the checks change nothing.

use crate::attributes::Batch;
use crate::content::{AbilityDef, Instancing, TagRequirements};
use crate::events::Refusal;
use crate::handles::{GrantHandle, RunHandle, ThingId};
use crate::ids::{AbilityId, TagId};
use crate::limits;
use crate::sim::{Change, Eval, Look};
use crate::state::{GrantStatus, Life, Payload, Thing};

impl<'a> Look<'a> {
    pub fn check_ability(
        &self,
        thing: ThingId,
        ability: AbilityId,
        event: &Payload,
    ) -> Result<GrantHandle, Refusal> {
        self.note_read(thing, Change::ABILITIES);
        let grant = self.grant_of(thing, ability).ok_or(Refusal::NotGranted)?;
        self.check_grant(grant, event).map(|_| grant)
    }

    /// Returns what committing would pay.
    pub fn check_grant(&self, handle: GrantHandle, event: &Payload) -> Result<Batch, Refusal> {
        let grant = self
            .state
            .grants
            .get(handle)
            .filter(|grant| grant.status == GrantStatus::Active);
        let (grant, thing) = grant
            .and_then(|it| Some((it, self.state.actor(it.owner)?)))
            .ok_or(Refusal::NotGranted)?;
        let def = &self.defs.abilities[grant.ability];
        [Change::LIFE, Change::ABILITIES, Change::TAGS]
            .into_iter()
            .for_each(|part| self.note_read(grant.owner, part));
        if thing.life == Life::Dead && !def.survives_death {
            return Err(Refusal::Dead);
        }
        let eval = self.at(handle);
        let payment = match event.is_echo {
            true => Batch::default(),
            false => eval.check_commit(def)?,
        };
        self.check_own_tags(thing, def)?;
        self.check_party(event.instigator, &def.instigator)
            .map_err(Refusal::InstigatorTags)?;
        self.check_party(event.target, &def.target)
            .map_err(Refusal::TargetTags)?;
        let targets = event.chosen_targets();
        if !(Eval {
            targets: Some(&targets),
            ..eval.with_event(event)
        })
        .allows(&def.condition)
        {
            return Err(Refusal::Condition);
        }
        if def.instancing == Instancing::One && self.is_running(thing, grant.ability) {
            return Err(Refusal::AlreadyRunning);
        }
        if !self.has_room_to_run(thing) {
            return Err(Refusal::Limit);
        }
        Ok(payment)
    }

    pub fn has_room_to_run(&self, thing: &Thing) -> bool {
        thing.runs.len() < limits::PER_ACTOR && self.state.runs.len() < limits::RUNS
    }

    fn check_own_tags(&self, thing: &'a Thing, def: &AbilityDef) -> Result<(), Refusal> {
        let blocks =
            |blocked: &[TagId]| self.defs.tag_tree.first_match(&def.tags, blocked).is_some();
        let ruled = self
            .defs
            .tag_rules
            .iter()
            .filter(|rule| thing.tags.has(rule.tag) && blocks(&rule.blocks));
        let owned = def
            .own
            .blocked
            .iter()
            .copied()
            .filter(|&tag| thing.tags.has(tag));
        if let Some(tag) = owned.chain(ruled.map(|rule| rule.tag)).next() {
            return Err(Refusal::BlockedByTag(tag));
        }
        if let Some((_, other)) = self
            .activations(thing)
            .find(|&(_, other)| blocks(&self.defs.abilities[other].blocks))
        {
            return Err(Refusal::BlockedByAbility(other));
        }
        def.own
            .required
            .iter()
            .find(|&&tag| !thing.tags.has(tag))
            .map_or(Ok(()), |&tag| Err(Refusal::MissingTag(tag)))
    }

    /// Nobody has no tags. The error is the tag at fault.
    fn check_party(&self, party: Option<ThingId>, needs: &TagRequirements) -> Result<(), TagId> {
        let has = |&tag: &TagId| {
            party.is_some_and(|party| {
                self.note_read(party, Change::TAGS);
                self.state
                    .things
                    .get(party)
                    .is_some_and(|thing| thing.tags.has(tag))
            })
        };
        let at_fault = needs
            .blocked
            .iter()
            .find(|tag| has(tag))
            .or_else(|| needs.required.iter().find(|tag| !has(tag)));
        at_fault.map_or(Ok(()), |&tag| Err(tag))
    }

    /// An actor's running abilities, oldest first.
    #[inline]
    pub fn activations<'t>(
        &self,
        thing: &'t Thing,
    ) -> impl Iterator<Item = (RunHandle, AbilityId)> + use<'a, 't> {
        let runs = &self.state.runs;
        thing
            .runs
            .iter()
            .filter_map(move |&run| Some((run, runs.get(run)?.activation?.ability)))
    }
}

impl Eval<'_> {
    /// The checks that a commit repeats. Returns what it would pay.
    pub fn check_commit(&self, def: &AbilityDef) -> Result<Batch, Refusal> {
        self.check_cooldowns(def)?;
        self.check_costs(&def.costs)
    }
}
