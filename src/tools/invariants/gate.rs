//! What tags and cooldowns say of abilities has happened.

use std::collections::BTreeSet;

use hecs::Entity;

use super::{CheckResult, require};
use crate::base::events::{EndReason, Event, EventKind};
use crate::base::handles::RunHandle;
use crate::base::ids::{AbilityId, TagId};
use crate::base::time::Time;
use crate::content::{AbilityDef, Defs, Instancing};
use crate::rules::abilities;
use crate::sim::Reader;
use crate::state::Object;

/// `committed` is kept from one check to the next: the activations that have committed and not ended.
pub(super) fn check(
    reader: Reader<'_>,
    events: &[Event],
    committed: &mut BTreeSet<RunHandle>,
) -> CheckResult {
    for (at, event) in events.iter().enumerate() {
        check_cast_event(reader.defs, event, events.get(at + 1))?;
        let has_committed = match event.kind {
            EventKind::AbilityCommitted { run, .. } => committed.insert(run),
            EventKind::AbilityEnded { run, .. } => committed.remove(&run),
            _ => false,
        };
        let present = |actor| Some((actor, reader.state.actor(reader.state.id_of(actor)?)?));
        let Some((entity, actor)) = event.actor.and_then(present) else {
            continue;
        };
        let since = Since {
            reader,
            entity,
            actor,
            events: &events[at..],
        };
        match event.kind {
            EventKind::TagAdded { tag } => since.check_cancelled(tag)?,
            EventKind::AbilityCommitted { ability, .. } => {
                since.check_cooldown_started(ability, false)?
            }
            EventKind::AbilityEnded { ability, .. }
                if has_committed && reader.defs.abilities[ability].commits_at_once =>
            {
                since.check_cooldown_started(ability, true)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// What is cut short says by what, and a copy starts at once.
fn check_cast_event(defs: &Defs, event: &Event, next: Option<&Event>) -> CheckResult {
    match event.kind {
        EventKind::AbilityEnded {
            ability,
            reason,
            interruption,
            ..
        } => {
            let is_cut_short = matches!(reason, EndReason::Cancelled | EndReason::Interrupted);
            require!(
                is_cut_short == interruption.is_some(),
                "`{}` ended as {reason:?}, with the interruption {interruption:?}",
                defs.abilities.name(ability)
            );
        }
        EventKind::AbilityCopied { ability } => {
            let has_started = next.is_some_and(|next| next.cause == Some(event.key));
            let name = defs.abilities.name(ability);
            require!(has_started, "a copy of `{name}` did not start");
        }
        _ => {}
    }
    Ok(())
}

/// An actor as it is now, and the events from some point on.
struct Since<'a> {
    reader: Reader<'a>,
    entity: Entity,
    actor: &'a Object,
    events: &'a [Event],
}

impl Since<'_> {
    fn has_seen(&self, is_match: impl Fn(&EventKind) -> bool) -> bool {
        (self.events.iter()).any(|event| event.actor == Some(self.entity) && is_match(&event.kind))
    }

    fn check_cancelled(&self, tag: TagId) -> CheckResult {
        let defs = self.reader.defs;
        for rule in defs.tag_rules.iter().filter(|rule| rule.tag == tag) {
            for (handle, ability) in abilities::activations(self.reader, self.actor) {
                let is_newer = || {
                    self.has_seen(|kind| matches!(kind, EventKind::AbilityActivated { run, .. } if *run == handle))
                };
                let name = defs.abilities.name(ability);
                let tag = defs.tags.name(tag);
                require!(
                    !is_tagged(defs, &defs.abilities[ability], &rule.cancels) || is_newer(),
                    "`{tag}` did not cancel `{name}`"
                );
            }
        }
        Ok(())
    }

    fn check_cooldown_started(&self, ability: AbilityId, is_ending: bool) -> CheckResult {
        let defs = self.reader.defs;
        for cooldown in &defs.abilities[ability].cooldowns {
            let length = cooldown
                .seconds
                .constant()
                .map_or(Time::ZERO, Time::from_secs);
            let name = defs.cooldowns.name(cooldown.id);
            let is_over = || {
                self.has_seen(
                    |kind| matches!(kind, EventKind::CooldownReady { name: ready } if **ready == *name),
                )
            };
            let is_due = cooldown.starts_at_end == is_ending && length > Time::ZERO;
            require!(
                !is_due || self.actor.cooldown(cooldown.id).is_some() || is_over(),
                "the cooldown `{name}` did not start"
            );
        }
        Ok(())
    }
}

/// `has` tells the actor's tags as the ability started.
pub(super) fn check_tags_allowed(
    defs: &Defs,
    ability: AbilityId,
    has: impl Fn(TagId) -> bool,
) -> CheckResult {
    let def = &defs.abilities[ability];
    let name = defs.abilities.name(ability);
    // What it cancels ends between the gate and its start, and may change the tags.
    if !def.cancels.is_empty() || def.instancing == Instancing::Restart {
        return Ok(());
    }
    let rules = defs
        .tag_rules
        .iter()
        .filter(|rule| is_tagged(defs, def, &rule.blocks));
    for tag in rules
        .map(|rule| rule.tag)
        .chain(def.own.blocked.iter().copied())
    {
        require!(
            !has(tag),
            "`{name}` started although `{}` blocks it",
            defs.tags.name(tag)
        );
    }
    for &tag in &def.own.required {
        require!(
            has(tag),
            "`{name}` started without `{}`",
            defs.tags.name(tag)
        );
    }
    Ok(())
}

fn is_tagged(defs: &Defs, def: &AbilityDef, any_of: &[TagId]) -> bool {
    let mut tags = def.tags.iter().flat_map(|&tag| defs.tag_tree.lineage(tag));
    tags.any(|tag| any_of.contains(&tag))
}
