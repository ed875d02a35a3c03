//! The steps that take no time.
//!
//! One whose number or point is not finite reports that, and does nothing.

use smallvec::SmallVec;

use super::{
    ability_steps, body_steps, damage, effect_steps, montage, moves, registered, spawn_steps,
};
use crate::base::events::{DebugColor, DespawnReason, EventKind, Refusal};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::{AbilityId, AttributeId, CooldownId, KeyId, TagId};
use crate::base::limits::{self, Limit};
use crate::base::time::Time;
use crate::content::expr::{Expr, Value, Word};
use crate::content::{Action, Cooldowns, ModifierDef, Selector, Slot, Step, Task, Topic};
use crate::drivers::{activation, ai, casts, dispatch};
use crate::rules::attributes::{self, AttributeChanges};
use crate::rules::{abilities, movement, spawns, targeting};
use crate::sim::{Eval, Interrupter, Sim, Urgent, Work};
use crate::state::{Listener, ListenerOwner, Payload};

/// How long a trace's shape stays up for debugging.
const TRACE_SHOWN: Time = Time::from_millis(5000);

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
        Action::Remember(slot, who) => remember(sim, run, *slot, who),
        Action::SetBase {
            attribute,
            value,
            on,
        } => set_base(sim, run, *attribute, value, on),
        Action::SetKey { key, value, on } => set_key(sim, run, *key, value, on),

        Action::AdjustCooldown {
            cooldowns,
            seconds,
            on,
        } => adjust_cooldown(sim, run, cooldowns, seconds, on),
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
            activate(sim, run, *ability, on, outgoing_payload(sim, run, targets));
        }
        Action::Ability(step) => ability_steps::perform(sim, run, step),
        Action::SetLevel { level, on } => ability_steps::set_level(sim, run, level, on),
        Action::Echo { on, targets } => echo(sim, run, on, targets),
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

        Action::Teleport { who, to } => teleport(sim, run, who, to),
        Action::Face { who, toward } => face(sim, run, who, toward),
        Action::Redirect {
            who,
            toward,
            owner,
            hits_again,
        } => redirect(sim, run, who, toward, owner, *hits_again),
        Action::Noise { at, loudness } => make_noise(sim, run, at, loudness),

        Action::Target(selector) => {
            choose_targets(sim, run, selector, false);
        }
        Action::Query(query) => {
            sim.state.runs[run].targets = ai::query_targets(sim, *query, run.into())
        }
        Action::Confirm => confirm_own_aim(sim, run),
        Action::Section {
            montage,
            section,
            at_once,
        } => montage::go_to_section(sim, run, *montage, *section, *at_once),
        Action::Custom(call) => registered::call_step(sim, run, call),
    }
}

/// `Pay`: all of the costs or none. Returns whether they were paid.
pub(super) fn pay(sim: &mut Sim<'_>, run: RunHandle, costs: &[ModifierDef]) -> bool {
    let payer = sim.state.runs[run].me;
    let mut payment = AttributeChanges::default();
    let can_pay = abilities::check_further_costs(&mut sim.eval(run), costs, &mut payment).is_ok()
        && sim.state.is_actor(payer);
    if can_pay {
        if sim.defs.watches_casts {
            casts::announce_payment(sim, run, costs, &payment);
        }
        attributes::apply_changes(sim, payer, &mut payment, Some(payer));
    }
    can_pay
}

/// Empty if it is a point that is not finite.
pub(super) fn target_list(sim: &Sim<'_>, run: RunHandle, list: &Expr) -> Value {
    let eval = sim.eval(run);
    eval.checked(eval.value(list)).unwrap_or_default()
}

/// Calls `act` on each object that `who` names. It finishes each one's change before the next, and
/// stops if that ends the run.
pub(super) fn for_each_target(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: &Expr,
    mut act: impl FnMut(&mut Sim<'_>, ObjectId),
) {
    let me = sim.state.runs[run].me;
    let targets = sim.eval(run).value(who);
    // Its own actor goes last, since what is done to that one may end the run.
    for is_own_turn in [false, true] {
        for object in targets
            .objects()
            .filter(|&object| (object == me) == is_own_turn)
        {
            let may_change = !sim.read_scratch.is_stand_in(object);
            if may_change && sim.state.runs.get(run).is_some() && sim.charge_work(1) {
                act(sim, object);
                dispatch::run_urgent(sim);
            }
        }
    }
}

/// What `target` means while a step acts on `object`, which `who` named. Where that is plainly
/// `self` it is left as the run's, so that `Heal("target.armor", "self")` reads the victim.
#[inline]
pub(super) fn acting_on(object: ObjectId, who: &Expr) -> Option<ObjectId> {
    (!matches!(who, Expr::Word(Word::Me))).then_some(object)
}

/// The run's view while a step is [acting on](acting_on) `object`.
#[inline(always)]
pub(super) fn eval_on<'s>(
    sim: &'s Sim<'_>,
    run: RunHandle,
    object: ObjectId,
    who: &Expr,
) -> Eval<'s> {
    Eval {
        target: acting_on(object, who),
        ..sim.eval(run)
    }
}

/// Adds to a list variable whoever is not in it.
fn remember(sim: &mut Sim<'_>, run: RunHandle, slot: Slot, who: &Expr) {
    let eval = sim.eval(run);
    let old = match slot {
        Slot::Local(slot) => eval.locals.get(usize::from(slot)),
        Slot::Owned(slot) => eval.owned.get(usize::from(slot)),
    };
    let old = old.cloned().unwrap_or_default();
    let new = target_list(sim, run, who);
    // Whoever has been despawned is forgotten, so that a list kept for ever stays small.
    let kept = old.targets().filter(|target| {
        target
            .actor()
            .is_none_or(|actor| sim.state.present(actor).is_some())
    });
    let added = new
        .targets()
        .filter(|target| target.actor().is_none_or(|actor| !old.contains(actor)));
    let list = sim
        .scratch
        .found
        .share(kept.chain(added).take(limits::REMEMBERED + 1));
    sim.charge_work(list.len() * new.len() / 64);
    if list.len() > limits::REMEMBERED {
        return sim.limit_reached(
            Some(sim.state.runs[run].me),
            Limit::Remembered,
            "a remembered list",
        );
    }
    sim.set_variable(run.into(), slot, Value::List(list));
}

fn set_base(sim: &mut Sim<'_>, run: RunHandle, attribute: AttributeId, value: &Expr, on: &Expr) {
    let source = sim.state.runs[run].source;
    for_each_target(sim, run, on, |sim, actor| {
        if let Some(base) = eval_on(sim, run, actor, on).number(value)
            && sim.state.is_actor(actor)
        {
            let base = attributes::round_base(sim.reader(), actor, attribute, base);
            attributes::set_base(sim, actor, attribute, base, source);
        }
    });
}

fn set_key(sim: &mut Sim<'_>, run: RunHandle, key: KeyId, value: &Expr, on: &Expr) {
    let eval = sim.eval(run);
    if let Some(value) = eval.checked(eval.value(value)) {
        for_each_target(sim, run, on, |sim, actor| {
            sim.set_key(actor, key, value.clone())
        });
    }
}

/// Without `seconds`, every charge comes back.
fn adjust_cooldown(
    sim: &mut Sim<'_>,
    run: RunHandle,
    which: &Cooldowns,
    seconds: &Option<Expr>,
    on: &Expr,
) {
    let seconds = seconds
        .as_ref()
        .map_or(Some(f64::MIN), |seconds| sim.eval(run).number(seconds));
    let Some(seconds) = seconds else {
        return;
    };
    for_each_target(sim, run, on, |sim, actor| match which {
        Cooldowns::Named(cooldown) => abilities::shift_cooldown(sim, actor, *cooldown, seconds),
        Cooldowns::Tagged(tags) => {
            for cooldown in tagged_cooldowns(sim, actor, tags) {
                abilities::shift_cooldown(sim, actor, cooldown, seconds);
            }
        }
    });
}

/// Those of an actor's abilities that have one of `tags`. One that several share is listed once.
fn tagged_cooldowns(sim: &Sim<'_>, actor: ObjectId, tags: &[TagId]) -> SmallVec<[CooldownId; 16]> {
    let defs = sim.defs;
    let mut cooldowns: SmallVec<_> = abilities::active_grants(sim.reader(), actor)
        .map(|(_, grant)| &defs.abilities[grant.ability])
        .filter(|def| defs.tag_tree.first_match(&def.tags, tags).is_some())
        .flat_map(|def| &def.cooldowns)
        .map(|cooldown| cooldown.id)
        .collect();
    cooldowns.sort_unstable();
    cooldowns.dedup();
    cooldowns
}

/// The event that a step hands on. A projectile or a zone speaks for its owner.
pub(super) fn outgoing_payload(sim: &Sim<'_>, run: RunHandle, targets: &Expr) -> Payload {
    let targets = target_list(sim, run, targets);
    let run = &sim.state.runs[run];
    Payload {
        instigator: if sim.state.is_actor(run.me) {
            Some(run.me)
        } else {
            run.source
        },
        target: targets.object(),
        causer: Some(run.me),
        targets,
        ..Payload::default()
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

fn activate(sim: &mut Sim<'_>, run: RunHandle, ability: AbilityId, on: &Expr, event: Payload) {
    for_each_target(sim, run, on, |sim, actor| {
        queue_activation(sim, actor, ability, event.clone())
    });
}

/// It is queued so that one ability never starts inside another's step.
pub(super) fn queue_activation(
    sim: &mut Sim<'_>,
    actor: ObjectId,
    ability: AbilityId,
    event: Payload,
) {
    match abilities::grant_of(sim.reader(), actor, ability) {
        Some(grant) => {
            let event = Some(sim.scratch.box_event(event));
            sim.enqueue(Work::Activate { grant, event });
        }
        None => {
            activation::refuse(sim, actor, ability, Refusal::NotGranted);
        }
    }
}

/// Activates again, for nothing, the ability that the run's event is about.
fn echo(sim: &mut Sim<'_>, run: RunHandle, on: &Expr, targets: &Expr) {
    if let Some(ability) = sim.state.runs[run].event.ability {
        let event = Payload {
            is_echo: true,
            ..outgoing_payload(sim, run, targets)
        };
        activate(sim, run, ability, on, event);
    }
}

fn teleport(sim: &mut Sim<'_>, run: RunHandle, who: &Expr, to: &Expr) {
    if let Some(to) = sim.eval(run).point(to) {
        for_each_target(sim, run, who, |sim, object| {
            movement::teleport(sim, object, to);
        });
    }
}

fn face(sim: &mut Sim<'_>, run: RunHandle, who: &Expr, toward: &Expr) {
    let Some(toward) = sim.eval(run).point(toward) else {
        return;
    };
    for_each_target(sim, run, who, |sim, object| {
        // A projectile turns from where it is now, and not from where the step's end will find it.
        spawns::rewind_flight(sim, object);
        if let Some(position) = sim.reader().position(object) {
            movement::face(sim, object, toward - position);
        }
    });
}

fn redirect(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: &Expr,
    toward: &Option<Expr>,
    owner: &Option<Expr>,
    hits_again: bool,
) {
    for_each_target(sim, run, who, |sim, projectile| {
        let eval = eval_on(sim, run, projectile, who);
        let goal = toward
            .as_ref()
            .and_then(|toward| moves::goal_of(&eval, toward));
        let owner = owner.as_ref().and_then(|owner| eval.object(owner));
        if sim
            .state
            .present(projectile)
            .is_some_and(|object| object.flight().is_some())
        {
            movement::release(sim, projectile);
        }
        spawns::redirect(sim, projectile, goal, owner, hits_again);
    });
}

fn make_noise(sim: &mut Sim<'_>, run: RunHandle, at: &Expr, loudness: &Expr) {
    let eval = sim.eval(run);
    if let Some(at) = eval.point(at) {
        ai::make_noise(sim, eval.source, at, eval.length(loudness));
    }
}

/// Makes what a target actor finds the run's `targets`. Returns false, with nothing changed, if its
/// placement `must_be_valid` and is not.
pub(super) fn choose_targets(
    sim: &mut Sim<'_>,
    run: RunHandle,
    selector: &Selector,
    must_be_valid: bool,
) -> bool {
    let mut found = sim.read_scratch.scored_targets.take();
    let placement = match &sim.out.past {
        None => targeting::select(&sim.eval(run), selector, &mut found),
        Some(past) => past.as_seen_by(sim.eval(run), |eval| {
            targeting::select(eval, selector, &mut found)
        }),
    };
    let targets = Value::List(
        sim.scratch
            .found
            .share(found.iter().map(|&(_, target)| target)),
    );
    sim.read_scratch.scored_targets.give(found);
    if must_be_valid && !placement.is_valid {
        return false;
    }

    if let Some(figure) = placement.figure {
        sim.draw(figure, debug_color(targets.len() > 0), TRACE_SHOWN);
    }
    let shown = sim.target_data(&targets);
    let run = &mut sim.state.runs[run];
    run.targets = targets;
    let targeted = EventKind::Targeted {
        ability: run.origin.ability,
        targets: shown,
    };
    let me = run.me;
    sim.emit(Some(me), targeted);
    true
}

/// `Confirm`: as if the player had confirmed the run's own `Aim`, if it is in one.
fn confirm_own_aim(sim: &mut Sim<'_>, handle: RunHandle) {
    let run = &sim.state.runs[handle];
    let program = sim.defs.program(run.program);
    let is_aim = |node| matches!(program.node(node).step, Step::Task(Task::Aim(_)));
    if let Some(aim) = run.open_steps.iter().find(|open| is_aim(open.node)) {
        let signal = Work::Signal {
            object: run.me,
            listener: Listener {
                who: ListenerOwner::Step(handle, aim.token),
                topic: Topic::Confirm,
            },
            event: sim.scratch.box_event(Payload::default()),
        };
        sim.enqueue(signal);
    }
}

pub(super) fn debug_color(has_found: bool) -> DebugColor {
    if has_found {
        DebugColor::Green
    } else {
        DebugColor::Red
    }
}
