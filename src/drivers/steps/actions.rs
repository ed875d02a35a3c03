//! The steps that take no time.

use smallvec::SmallVec;

use super::{altering, making, montage, moves, runner, strikes};
use crate::base::events::{DebugColor, DespawnReason, EventKind};
use crate::base::handles::{ObjectId, RunHandle};
use crate::base::ids::AbilityId;
use crate::base::limits;
use crate::base::time::Time;
use crate::content::expr::{Expr, Value};
use crate::content::{Action, Cooldowns, Selector, Slot, Step, Task, Topic};
use crate::drivers::{activation, ai, dispatch};
use crate::rules::{abilities, attributes, movement, spawns, targeting};
use crate::sim::{Eval, Sim, StepHook, Urgent, Work};
use crate::state::{Listener, ListenerOwner, Payload, Run};

/// How long a trace's shape stays up for debugging.
const TRACE_SHOWN: Time = Time::from_millis(5000);

pub(super) fn perform(sim: &mut Sim<'_>, run: RunHandle, action: &Action) -> Option<()> {
    let &Run { me, source, .. } = sim.state.runs.get(run)?;
    match action {
        Action::Hit { hit, to, from } => strikes::hit_each(sim, run, hit, to, from.as_ref()),
        Action::Radial(def) => strikes::blast(sim, run, def),
        Action::Apply(def) => for_each_target(sim, run, &def.to, |sim, target| {
            _ = making::apply_step(sim, run, def, target)
        }),
        Action::Remove {
            which,
            from,
            stacks,
        } => for_each_target(sim, run, from, |sim, object| {
            let stacks = stacks.as_ref().map_or(u32::MAX, |stacks| {
                sim.eval(run).with_target(object).count(stacks)
            });
            altering::remove_step(sim, run, (object, from), which, stacks);
        }),
        Action::AdjustDuration { which, seconds, on } => {
            for_each_target(sim, run, on, |sim, object| {
                _ = altering::adjust_duration_step(sim, run, (object, on), which, seconds)
            })
        }
        Action::CopyEffects {
            which,
            from,
            to,
            removes,
        } => {
            let to = sim.eval(run).value(to);
            for_each_target(sim, run, from, |sim, object| {
                _ = altering::copy_step(sim, run, (object, from), which, &to, *removes)
            });
        }
        Action::Set(slot, value) => sim.set_variable(run.into(), *slot, sim.eval(run).value(value)),
        Action::Remember(slot, who) => remember(sim, run, *slot, who),
        Action::SetBase {
            attribute,
            value,
            on,
        } => for_each_target(sim, run, on, |sim, object| {
            if let Some(base) = acting_on(sim.eval(run), object, on).number(value) {
                attributes::set_base(sim, object, *attribute, base, source);
            }
        }),
        Action::SetKey { key, value, on } => {
            let value = sim.eval(run).checked(sim.eval(run).value(value))?;
            for_each_target(sim, run, on, |sim, object| {
                sim.set_key(object, *key, value.clone())
            });
        }
        Action::AdjustCooldown {
            cooldowns,
            seconds,
            on,
        } => {
            let seconds = seconds
                .as_ref()
                .map_or(Some(f64::MIN), |seconds| sim.eval(run).number(seconds))?;
            for_each_target(sim, run, on, |sim, object| {
                shift_cooldowns(sim, object, cooldowns, seconds)
            });
        }
        Action::Send {
            tag,
            to,
            magnitude,
            targets,
        } => {
            let event = Payload {
                magnitude: sim.eval(run).number_or(magnitude, 0.0),
                ..outgoing_payload(sim, run, targets)
            };
            for_each_target(sim, run, to, |sim, object| {
                sim.send(object, *tag, event.clone())
            });
        }
        Action::Activate {
            ability,
            on,
            targets,
        } => activate_step(sim, run, *ability, on, outgoing_payload(sim, run, targets)),
        Action::Echo { on, targets } => {
            let ability = sim.state.runs.get(run)?.event.ability?;
            let event = Payload {
                is_echo: true,
                ..outgoing_payload(sim, run, targets)
            };
            activate_step(sim, run, ability, on, event);
        }
        Action::Cancel { tags, on } => for_each_target(sim, run, on, |sim, object| {
            _ = activation::cancel_tagged(sim, object, tags)
        }),
        Action::Spawn(def) => target_list(sim, run, &def.at)
            .targets()
            .for_each(|at| _ = making::spawn_step(sim, run, def, at)),
        Action::Despawn(who) => for_each_target(sim, run, who, |sim, object| {
            sim.queue_urgent(Urgent::Despawn(object, DespawnReason::Dismissed))
        }),
        Action::Cue {
            tag,
            at,
            magnitude,
            lasts,
        } => {
            let magnitude = sim.eval(run).number_or(magnitude, 0.0);
            target_list(sim, run, at)
                .targets()
                .for_each(|at| making::cue_step(sim, me, *tag, at, magnitude, *lasts));
        }
        Action::Teleport { who, to } => {
            let to = sim.eval(run).point(to)?;
            for_each_target(sim, run, who, |sim, object| {
                _ = movement::teleport(sim, object, to)
            });
        }
        Action::Face { who, toward } => {
            let toward = sim.eval(run).point(toward)?;
            for_each_target(sim, run, who, |sim, object| {
                spawns::rewind_flight(sim, object);
                _ = sim
                    .reader()
                    .position(object)
                    .map(|at| movement::face(sim, object, toward - at))
            });
        }
        Action::Redirect {
            who,
            toward,
            owner,
            hits_again,
        } => for_each_target(sim, run, who, |sim, object| {
            let eval = acting_on(sim.eval(run), object, who);
            let goal = toward
                .as_ref()
                .and_then(|toward| moves::goal_of(&eval, toward));
            let owner = owner.as_ref().and_then(|owner| eval.value(owner).object());
            spawns::redirect(sim, object, goal, owner, *hits_again);
        }),
        Action::Noise { at, loudness } => ai::make_noise(
            sim,
            source,
            sim.eval(run).point(at)?,
            sim.eval(run).length(loudness),
        ),
        Action::Target(selector) => choose_targets(sim, run, selector, false)?,
        Action::Query(query) => {
            sim.state.runs.get_mut(run)?.targets = ai::query_targets(sim, *query, run.into())
        }
        Action::Confirm => confirm_own_aim(sim, run, me)?,
        Action::Section {
            montage,
            section,
            at_once,
        } => montage::go_to_section(sim, run, *montage, *section, *at_once)?,
        Action::Custom(call) => {
            let arguments = sim.eval(run).values(&call.arguments);
            sim.defs.registry.code::<StepHook>(call.index)?(
                sim,
                run.into(),
                call.index,
                &arguments,
            );
        }
    }
    Some(())
}

fn target_list(sim: &Sim<'_>, run: RunHandle, list: &Expr) -> Value {
    let eval = sim.eval(run);
    eval.checked(eval.value(list)).unwrap_or_default()
}

/// Finishes each one's change before the next, and stops if that ends the run.
fn for_each_target(
    sim: &mut Sim<'_>,
    run: RunHandle,
    who: &Expr,
    mut act: impl FnMut(&mut Sim<'_>, ObjectId),
) {
    let (me, who) = (sim.eval(run).me, sim.eval(run).value(who));
    // Its own actor goes last, since what is done to that one may end the run.
    let others = who.objects().filter(|&object| Some(object) != me);
    for object in others.chain(who.objects().filter(|&object| Some(object) == me)) {
        if sim.state.runs.get(run).is_some() && sim.charge_work(1) {
            act(sim, object);
            dispatch::run_urgent(sim);
        }
    }
}

fn outgoing_payload(sim: &Sim<'_>, run: RunHandle, targets: &Expr) -> Payload {
    let (eval, targets) = (sim.eval(run), target_list(sim, run, targets));
    let instigator = eval.me.filter(|&me| sim.state.is_actor(me)).or(eval.source);
    Payload {
        instigator,
        target: targets.object(),
        causer: eval.me,
        targets,
        ..Payload::default()
    }
}

fn activate_step(sim: &mut Sim<'_>, run: RunHandle, ability: AbilityId, on: &Expr, event: Payload) {
    for_each_target(sim, run, on, |sim, object| {
        match abilities::grant_of(sim.reader(), object, ability) {
            Some(grant) => sim.enqueue(Work::Activate {
                grant,
                event: event.clone(),
            }),
            None => {
                _ = activation::activate_ability(sim, object, ability, Payload::default(), false)
            }
        }
    });
}

fn shift_cooldowns(sim: &mut Sim<'_>, object: ObjectId, which: &Cooldowns, seconds: f64) {
    let tags = match which {
        Cooldowns::Named(cooldown) => {
            return abilities::shift_cooldown(sim, object, *cooldown, seconds);
        }
        Cooldowns::Tagged(tags) => tags,
    };
    let defs = sim.defs;
    let granted = abilities::active_grants(sim.reader(), object)
        .map(|(_, grant)| &defs.abilities[grant.ability]);
    let tagged = granted.filter(|def| defs.tag_tree.first_match(&def.tags, tags).is_some());
    let mut cooldowns: SmallVec<[_; 16]> = tagged
        .flat_map(|def| &def.cooldowns)
        .map(|cooldown| cooldown.id)
        .collect();
    cooldowns.sort_unstable();
    cooldowns.dedup();
    cooldowns
        .into_iter()
        .for_each(|cooldown| abilities::shift_cooldown(sim, object, cooldown, seconds));
}

fn remember(sim: &mut Sim<'_>, run: RunHandle, slot: Slot, who: &Expr) {
    let eval = sim.eval(run);
    let known = match slot {
        Slot::Local(slot) => eval.locals.get(usize::from(slot)),
        Slot::Owned(slot) => eval.owned.get(usize::from(slot)),
    };
    let (known, new) = (
        known.cloned().unwrap_or_default(),
        target_list(sim, run, who),
    );
    // Whoever has been despawned is forgotten, so that a list kept for ever stays small.
    let kept = known.targets().filter(|it| {
        it.actor()
            .is_none_or(|actor| sim.state.present(actor).is_some())
    });
    let added = new
        .targets()
        .filter(|it| it.actor().is_none_or(|actor| !known.contains(actor)));
    let list = sim
        .scratch
        .found
        .share(kept.chain(added).take(limits::REMEMBERED + 1));
    sim.charge_work(list.len() * new.len() / 64);
    if list.len() > limits::REMEMBERED {
        return sim.limit_reached(sim.eval(run).me, "a remembered list");
    }
    sim.set_variable(run.into(), slot, Value::List(list));
}

/// Makes what a target actor finds the run's `targets`. `None` if it `must_be_valid` and is not.
pub(super) fn choose_targets(
    sim: &mut Sim<'_>,
    run: RunHandle,
    selector: &Selector,
    must_be_valid: bool,
) -> Option<()> {
    let mut found = sim.cells.ranked.take();
    let placement = targeting::select(&sim.eval(run), selector, &mut found);
    let targets = Value::List(sim.scratch.found.share(found.iter().map(|found| found.1)));
    sim.cells.ranked.give(found);
    (placement.is_valid || !must_be_valid).then_some(())?;

    placement
        .figure
        .into_iter()
        .for_each(|figure| sim.draw(figure, verdict(targets.len() > 0), TRACE_SHOWN));
    let (shown, run) = (sim.target_data(&targets), sim.state.runs.get_mut(run)?);
    run.targets = targets;
    let (me, ability) = (run.me, run.origin.ability);
    sim.emit(
        Some(me),
        EventKind::Targeted {
            ability,
            targets: shown,
        },
    );
    Some(())
}

fn confirm_own_aim(sim: &mut Sim<'_>, run: RunHandle, object: ObjectId) -> Option<()> {
    let program = runner::program_of(sim, run)?;
    let mut active = sim.state.runs.get(run)?.active.iter();
    let aim =
        active.find(|active| matches!(program.node(active.node).step, Step::Task(Task::Aim(_))))?;
    let listener = Listener {
        who: ListenerOwner::Step(run, aim.token),
        topic: Topic::Confirm,
    };
    sim.enqueue(Work::Signal {
        object,
        listener,
        event: Payload::default(),
    });
    Some(())
}

/// `target` is whoever a step acts on, unless that is plainly `self`: then it stays the run's.
pub(super) fn acting_on<'a>(eval: Eval<'a>, object: ObjectId, who: &Expr) -> Eval<'a> {
    if *who == Expr::ME {
        eval
    } else {
        eval.with_target(object)
    }
}

pub(crate) fn verdict(has_found: bool) -> DebugColor {
    if has_found {
        DebugColor::Green
    } else {
        DebugColor::Red
    }
}
