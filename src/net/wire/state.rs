//! The bytes of running state, as its owner is told it.
//!
//! Every struct is taken apart with no `..`, so a new field does not compile until it is either
//! sent or listed as `local`. Before sending one, ask whether it describes somebody else.

use hecs::Entity;
use smallvec::SmallVec;

use super::{Decoded, Decoder, Encoder, Malformed, Name, Wire};
use crate::base::handles::ObjectId;
use crate::base::ids::TagId;
use crate::base::scene::Pose;
use crate::base::target_data::Target;
use crate::base::terrain::{Link, LinkKind};
use crate::content::expr::Value;
use crate::content::{Operation, Pace, SeenBy, Topic};
use crate::state::*;

/// Lists the fields of each struct.
///
/// - `field by function` has the function write it, to leave out what is secret.
/// - `local` fields are not sent. They are read as the value given, or else as their default.
/// - `shown if` is for a struct in a list: see [`Wire::is_shown`].
macro_rules! structs {
    ($($type:ident {
        $($field:ident $(by $write:ident)?),*
        $(; local: $($local:ident $(= $value:expr)?),*)?
    } $(=> shown if $is_shown:expr;)?)*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Encoder<'_>) {
                let Self { $($field,)* $($($local: _,)*)? } = self;
                $(structs!(@write self, out, $field $(, $write)?);)*
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                Ok(Self {
                    $($field: from.field(stringify!($field))?,)*
                    $($($local: structs!(@local $($value)?),)*)?
                })
            }

            $(fn is_shown(&self, out: &Encoder<'_>) -> bool {
                $is_shown(self, out)
            })?
        }
    )*};
    (@write $whole:ident, $out:ident, $field:ident) => { $out.put($field) };
    (@write $whole:ident, $out:ident, $field:ident, $write:ident) => { $write($whole, $field, $out) };
    (@local) => { Default::default() };
    (@local $value:expr) => { $value };
}

/// Lists the variants of each enum, with the byte that stands for each.
macro_rules! enums {
    ($($type:ident {
        $($number:literal $variant:ident $(($($item:ident),*))? $({$($field:ident),*})?,)*
        $(; never: $never:pat)?
    } $(=> shown if $is_shown:expr;)?)*) => {$(
        impl Wire for $type {
            fn write(&self, out: &mut Encoder<'_>) {
                match self {
                    $(Self::$variant $(($($item),*))? $({$($field),*})? => {
                        out.bytes.push($number);
                        $($(out.put($item);)*)?
                        $($(out.put($field);)*)?
                    })*
                    $($never => unreachable!("it is left out before anything is written"),)?
                }
            }

            fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
                match from.get::<u8>()? {
                    $($number => {
                        $($(let $item = from.get()?;)*)?
                        $($(let $field = from.get()?;)*)?
                        Ok(Self::$variant $(($($item),*))? $({$($field),*})?)
                    })*
                    _ => Err(Malformed),
                }
            }

            $(fn is_shown(&self, out: &Encoder<'_>) -> bool {
                $is_shown(self, out)
            })?
        }
    )*};
}

structs! {
    // Its lists of records are filled in from the records. Its watchers go with the deadlines.
    Object {
        template, life, team, own_team, keeps_team, level, loose_tags by write_loose_tags,
        cooldowns, controls, kind,
        modifiers, clocks, owner, credit, origin, spawned, ends, home, pose, variables, cues;
        local: is_actor, entity = Entity::DANGLING, is_attached, listeners, effects, watchers,
            watched, guards, modifier_sums, tags, grants, runs, montage, blackboard, spawns
    }
    Pose { position, facing }
    Origin { ability, effect; local: cause }
    Cooldown { id, missing, ends, length }
    Controls { held, held_answers, aim, steer, buffered }
    AttributeCell { base, current, max }
    Clock { since, rate }
    Attachment { carrier, offset, turns, faces }
    TallyKey { keeper, tally, about }
    Modifier { effect, attribute, operation, group, magnitude } => shown if shows_modifier;

    Motion { walk, dash, turn, leap, root_moved, link, path, moved_until, velocity; local: tracking }
    Leap {
        mover, arc, speed, began, since, lands, took_off, is_over_flat, fallen_for, through_actors,
        steering
    }
    Arc { seconds, elapsed, goal, gravity, curve }
    Link { from, to, kind }
    // The stamp would tell of barriers that are out of sight.
    Walk {
        mover, goal, within, speed, planned_for, began, progress, arrives, avoidance;
        local: path_stamp
    }
    Avoidance {
        rank, wish, intent, holding_back, side, has_switched_sides, gained, patience_spent, clear_for
    }
    Dash { mover, velocity, began, since, last_leg, ends, blocked, through_actors, stops }
    Turn { mover, toward, began, arrives }
    Flight {
        velocity, since, target, impact, already_hit, bounces, is_resting, is_at_zone, met_zone,
        earliest
    }
    ZoneState { inside by write_own_occupants, effects, owed by write_owed, next_period, reach }

    ActiveEffect {
        def, target, status, stacks, source, origin, level, started, duration, ends, period,
        next_period, has_parting_stack, variables, extra_tags, cues
    }
    Grant {
        ability, owner, level, input, given_by by write_giver, status, memory, last_started,
        is_waiting
    }
    LoopingCue { tag, on, position, started, ends }

    Run {
        program, host, me, source, origin, level, started, activation, open_steps, held, montage,
        variables, targets, event, result by write_result, tokens, wakes
    }
    Activation { ability, input, is_committed, released, is_for_tree, is_echo }
    OpenStep { node, token, state }
    Holding { node, window, what } => shown if |holding: &Holding, out| holding.what.is_shown(out);
    PlayingMontage {
        montage, node, section, mark, next_section, since, position, rate, token, open_windows
    }
    Payload {
        tag, instigator, target, causer, magnitude, change, ability, from_ability, is_echo, targets,
        tags, instigator_tags by write_instigator_tags, target_tags by write_target_tags, outcome
    }
    Outcome { raw, mitigated, absorbed, dealt, overkill, landed, killed }
}

enums! {
    Life { 0 Alive, 1 Dead, ; never: Life::Despawned }
    ObjectKind { 0 Actor(motion), 1 Projectile(flight), 2 Zone(zone), }
    Aim { 0 Ahead, 1 Point(point), 2 Object(object), 3 Direction(offset), }
    Goal { 0 Point(point), 1 Object(object), }
    Side { 0 Left, 1 Right, }
    LinkKind { 0 Jump, 1 Drop, }
    Mover { 0 Step(run, token), 1 Tree(token), 2 Game, }
    Operation { 0 Add, 1 Percent, 2 Multiply, 3 FinalAdd, 4 Override, }
    Status { 0 Active, 1 Inhibited, 2 Expiring, ; never: Status::Lapsed | Status::Removed }
    GrantStatus { 0 Active, 1 Finishing, ; never: GrantStatus::Removed }
    Value { 0 None, 1 Number(number), 2 Object(object), 3 Point(point), 4 List(targets), 5 Ability(ability), }
    Host { 0 Grant(grant), 1 Effect(effect), 2 Object(object), }
    NodeState {
        0 Open,
        1 Timed { since, ends },
        2 Listening(topic),
        3 Repeating { passes_left, began, wakes },
        4 Each { list, next, outer },
        5 Group { left, is_starting },
        6 Moving(actor),
        7 Custom(bytes),
    }
    Held { 0 Tag(tag), 1 Effect(effect), 2 Cue(cue), 3 Spawn(spawn), } => shown if shows_held;
    Pace { 0 Montages, 1 Waits, 2 Moves, 3 Periods, 4 Durations, 5 Cooldowns, }
    Paced { 0 Actor(pace), 1 Duration(effect), 2 Period(effect), } => shown if shows_clock;
    Phase { 0 End, 1 Open, 2 Period, 3 Wake, 4 Think, 5 Motion, 6 Retry, }
    Timer {
        0 EffectEnd(effect),
        1 EffectPeriod(effect),
        2 Step(run, token),
        3 Montage(run, token),
        4 Cooldown(actor, cooldown),
        5 Lifetime(object),
        6 ZonePeriod(zone),
        7 Impact(projectile),
        8 Move(object),
        9 Arrival(actor),
        10 Retry(actor),
        ; never: Timer::CueEnd(_) | Timer::Ai(_) | Timer::Crossing(_)
    } => shown if shows_timer;
    Watcher {
        0 Effect(effect),
        1 Step(run, token),
        2 MontageRate(run),
        3 Input(actor),
        ; never: Watcher::Tree(_)
    } => shown if shows_watcher;
}

/// What a step listens for follows from the step, and is filled in as the own set is checked.
impl Wire for Topic {
    fn write(&self, _: &mut Encoder<'_>) {}

    fn read(_: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(Self::Confirm)
    }
}

impl<A: Wire + Copy> Wire for Target<A> {
    fn write(&self, out: &mut Encoder<'_>) {
        match self {
            Self::Hit {
                actor,
                point,
                normal,
                distance,
                tags,
            } => {
                out.bytes.push(0);
                out.put(&(*actor, *point));
                out.put(&(*normal, *distance));
                out.put(tags);
            }
            Self::Actor(actor) => out.put(&(1u8, *actor)),
            Self::Location { start, end } => out.put(&(2u8, (*start, *end))),
        }
    }

    fn read(from: &mut Decoder<'_>) -> Decoded<Self> {
        Ok(match from.get::<u8>()? {
            0 => Self::Hit {
                actor: from.get()?,
                point: from.get()?,
                normal: from.get()?,
                distance: from.get()?,
                tags: from.get()?,
            },
            1 => Self::Actor(from.get()?),
            2 => Self::location(from.get()?, from.get()?),
            _ => return Err(Malformed),
        })
    }

    fn is_shown(&self, out: &Encoder<'_>) -> bool {
        self.actor().is_none_or(|actor| actor.is_shown(out))
    }
}

fn is_own(object: ObjectId, out: &Encoder<'_>) -> bool {
    matches!(out.names.of_object(object), Name::Own(_))
}

fn shows_modifier(modifier: &Modifier, out: &Encoder<'_>) -> bool {
    let seen_by = out.defs.attributes[modifier.attribute].seen_by;
    seen_by != SeenBy::Server && modifier.effect.is_shown(out)
}

/// What a run holds on others is the server's to give back.
fn shows_held(held: &Held, out: &Encoder<'_>) -> bool {
    match *held {
        Held::Tag(tag) => tag.is_shown(out),
        Held::Effect(effect) => effect.is_shown(out),
        Held::Cue(cue) => cue.is_shown(out),
        Held::Spawn(spawn) => is_own(spawn, out),
    }
}

fn shows_clock(paced: &Paced, out: &Encoder<'_>) -> bool {
    match paced {
        Paced::Actor(_) => true,
        Paced::Duration(effect) | Paced::Period(effect) => effect.is_shown(out),
    }
}

/// A timed cue's end is in the cue.
fn shows_timer(timer: &Timer, out: &Encoder<'_>) -> bool {
    match timer {
        Timer::EffectEnd(effect) | Timer::EffectPeriod(effect) => effect.is_shown(out),
        Timer::Step(run, _) | Timer::Montage(run, _) => run.is_shown(out),
        Timer::CueEnd(_) | Timer::Ai(_) | Timer::Crossing(_) => false,
        _ => true,
    }
}

fn shows_watcher(watcher: &Watcher, out: &Encoder<'_>) -> bool {
    match *watcher {
        Watcher::Effect(effect) => effect.is_shown(out),
        Watcher::Step(run, _) | Watcher::MontageRate(run) => run.is_shown(out),
        Watcher::Input(actor) => is_own(actor, out),
        Watcher::Tree(_) => false,
    }
}

/// A secret effect's tags are not secret, so they go as if the game had added them.
fn write_loose_tags(object: &Object, loose_tags: &[TagId], out: &mut Encoder<'_>) {
    let mut tags = SmallVec::from_slice(loose_tags);
    out.names.tags_of_secret_effects(object, &mut tags);
    tags.sort_unstable();
    out.list(&tags);
}

/// The others go in a section of their own, which is not compared.
fn write_own_occupants(_: &ZoneState, inside: &[ObjectId], out: &mut Encoder<'_>) {
    let own = inside.iter().filter(|&&occupant| is_own(occupant, out));
    let own: SmallVec<[_; 4]> = own.copied().collect();
    out.list(&own);
}

/// Who else is immune to a zone is no business of its owner.
fn write_owed(_: &ZoneState, owed: &[(ObjectId, u16)], out: &mut Encoder<'_>) {
    let own = owed.iter().filter(|(actor, _)| is_own(*actor, out));
    let own: SmallVec<[_; 4]> = own.copied().collect();
    out.list(&own);
}

fn write_giver<T: Wire + Copy>(_: &Grant, given_by: &Option<T>, out: &mut Encoder<'_>) {
    let shown = given_by.filter(|giver| giver.is_shown(out));
    out.put(&shown);
}

/// A client cannot predict what its hit did, so it is told only if its steps ask.
fn write_result(run: &Run, result: &Outcome, out: &mut Encoder<'_>) {
    let is_read = out.defs.program(run.program).reads_result;
    out.put(if is_read { result } else { &Outcome::NONE });
}

fn write_instigator_tags(event: &Payload, tags: &[TagId], out: &mut Encoder<'_>) {
    let name = event.instigator.map(|id| out.names.of_object(id));
    write_tags_of(name, tags, out);
}

fn write_target_tags(event: &Payload, tags: &[TagId], out: &mut Encoder<'_>) {
    let name = event.target.map(|id| out.names.of_object(id));
    write_tags_of(name, tags, out);
}

/// Writes, as a list, those of somebody's tags that the client may know of.
pub(super) fn write_tags_of(name: Option<Name>, tags: &[TagId], out: &mut Encoder<'_>) {
    let defs = out.defs;
    let name = name.unwrap_or(Name::Unseen);
    let shown = tags.iter().filter(|&&tag| name.shows(tag, defs));
    out.put(&shown.clone().count());
    shown.for_each(|tag| out.put(tag));
}
