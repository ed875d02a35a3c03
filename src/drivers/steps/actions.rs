//! Hands each step that takes no time to the module that does it.
//!
//! One whose number or point is not finite reports that, and does nothing.

use super::targets::{for_each_target, outgoing_payload};
use super::{
    ability_steps, aim_steps, body_steps, damage, effect_steps, montage, registered, spawn_steps,
    value_steps,
};
use crate::base::events::DespawnReason;
use crate::base::handles::RunHandle;
use crate::base::ids::TagId;
use crate::content::Action;
use crate::content::expr::Expr;
use crate::drivers::{activation, ai};
use crate::sim::{Interrupter, Sim, Urgent};
use crate::state::Payload;

/// Does one action of a live run.
pub(super) fn perform(sim: &mut Sim<'_>, run: RunHandle, action: &Action) {
    match action {
        Action::Hit { hit, to, from } => damage::hit_each(sim, run, hit, to, from.as_ref()),
        Action::Radial(def) => damage::blast(sim, run, def),

        Action::Apply(def) => effect_steps::apply(sim, run, def),
        Action::Remove {
            which,
            from,
            stacks,
        } => effect_steps::remove(sim, run, which, from, stacks.as_ref()),
        Action::AdjustDuration { which, seconds, on } => {
            effect_steps::adjust_duration(sim, run, which, on, seconds)
        }
        Action::CopyEffects {
            which,
            from,
            to,
            removes,
        } => effect_steps::copy(sim, run, which, from, to, *removes),

        Action::Set(slot, value) => sim.set_variable(run.into(), *slot, sim.eval(run).value(value)),
        Action::Remember(slot, who) => value_steps::remember(sim, run, *slot, who),
        Action::SetBase {
            attribute,
            value,
            on,
        } => value_steps::set_base(sim, run, *attribute, value, on),
        Action::SetKey { key, value, on } => value_steps::set_key(sim, run, *key, value, on),

        Action::AdjustCooldown {
            cooldowns,
            seconds,
            on,
        } => ability_steps::adjust_cooldown(sim, run, cooldowns, seconds, on),
        Action::Send {
            tag,
            to,
            magnitude,
            targets,
        } => send(sim, run, *tag, to, magnitude, targets),
        Action::Activate {
            ability,
            on,
            targets,
        } => {
            ability_steps::activate(sim, run, *ability, on, outgoing_payload(sim, run, targets));
        }
        Action::Ability(step) => ability_steps::perform(sim, run, step),
        Action::SetLevel { level, on } => ability_steps::set_level(sim, run, level, on),
        Action::Echo { on, targets } => ability_steps::echo(sim, run, on, targets),
        Action::Cancel { tags, on } => for_each_target(sim, run, on, |sim, actor| {
            activation::cancel_tagged(sim, actor, tags, Interrupter::Run(run));
        }),

        Action::Spawn(def) => spawn_steps::spawn(sim, run, def),
        Action::Despawn(who) => for_each_target(sim, run, who, |sim, object| {
            sim.queue_urgent(Urgent::Despawn(object, DespawnReason::Dismissed));
        }),
        Action::Body(action) => body_steps::perform(sim, run, action),
        Action::Cue {
            tag,
            at,
            magnitude,
            lasts,
        } => spawn_steps::cue(sim, run, *tag, at, magnitude, *lasts),

        Action::Teleport { who, to } => body_steps::teleport(sim, run, who, to),
        Action::Face { who, toward } => body_steps::face(sim, run, who, toward),
        Action::Redirect {
            who,
            toward,
            owner,
            hits_again,
        } => body_steps::redirect(sim, run, who, toward, owner, *hits_again),
        Action::Noise { at, loudness } => make_noise(sim, run, at, loudness),

        Action::Target(selector) => {
            aim_steps::choose_targets(sim, run, selector, false);
        }
        Action::Query(query) => {
            sim.state.runs[run].targets = ai::query_targets(sim, *query, run.into())
        }
        Action::Confirm => aim_steps::confirm_own_aim(sim, run),
        Action::Section {
            montage,
            section,
            at_once,
        } => montage::go_to_section(sim, run, *montage, *section, *at_once),
        Action::Custom(call) => registered::call_step(sim, run, call),
    }
}

fn send(
    sim: &mut Sim<'_>,
    run: RunHandle,
    tag: TagId,
    to: &Expr,
    magnitude: &Option<Expr>,
    targets: &Expr,
) {
    let event = Payload {
        magnitude: sim.eval(run).number_or(magnitude, 0.0),
        ..outgoing_payload(sim, run, targets)
    };
    for_each_target(sim, run, to, |sim, object| {
        sim.send(object, tag, event.clone())
    });
}

fn make_noise(sim: &mut Sim<'_>, run: RunHandle, at: &Expr, loudness: &Expr) {
    let eval = sim.eval(run);
    if let Some(at) = eval.point(at) {
        ai::make_noise(sim, eval.source, at, eval.length(loudness));
    }
}
