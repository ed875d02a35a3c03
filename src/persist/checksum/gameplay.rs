//! Which parts of running state a checksum covers, in an order of its own.
//!
//! It leaves out what follows from the rest, and what only says how things are found or numbered
//! inside the crate: so state can be laid out anew without changing a checksum. It does cover the
//! indexes of definitions and of running steps, so numbering those anew needs a new `CHECKSUM_VERSION`.

use rand::Rng;

use super::visit::{Leaf, Part, Visit, Visitor};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{Id, KeyId};
use crate::base::scene::Pose;
use crate::base::target_data::{Found, Target};
use crate::base::terrain::Link;
use crate::content::expr::Value;
use crate::sim::Reader;
use crate::state::*;

/// Lists the fields of each struct. It takes the struct apart with no `..`, so a new field does not
/// compile until it is in one of the three lists. The compiler then speaks of "inaccessible fields".
macro_rules! fields {
    ($($type:ident {
        $($always:ident),*
        $(; unless_default: $($optional:ident),*)?
        $(; ignored: $($ignored:ident),*)?
    })*) => {$(
        impl Visit for $type {
            #[inline]
            fn visit(&self, visitor: &mut impl Visitor) {
                let Self { $($always,)* $($($optional,)*)? $($($ignored: _,)*)? } = self;
                $(visitor.field(stringify!($always), $always);)*
                $($(visitor.field_unless_default(stringify!($optional), $optional);)*)?
            }
        }
    )*};
}

fields! {
    // `visit_objects` adds its pose and its blackboard.
    Object {
        life, template, team, own_team, level, cooldowns, controls, modifiers, owner, credit, origin,
        spawned, ends, home, variables, kind;
        unless_default: loose_tags, keeps_team, clocks;
        ignored: pose, blackboard, is_actor, entity, is_attached, listeners, guards, tags, watchers, watched,
            modifier_sums,
            effects, grants, runs, montage, spawns, cues
    }
    Pose { position, facing }
    Clock { since, rate }
    Attachment { carrier, offset, turns, faces }
    TallyKey { keeper, tally, about }
    Origin { ability, effect, cause }
    Cooldown { id, missing, ends, length }
    Modifier { attribute, magnitude; ignored: effect, group, operation }
    // `visit_objects` adds what is held.
    Controls { aim; unless_default: held_answers, steer, buffered; ignored: held }
    // What is tracked is the scene's, whose poses are visited.
    Motion { moved_until, velocity, walk, dash, turn; unless_default: path, leap, root_moved, link; ignored: tracking }
    Leap { mover, arc, speed, began, since, lands, took_off, is_over_flat, fallen_for, through_actors, steering }
    Arc { seconds, elapsed, goal, gravity, curve }
    // Its ends say which it is.
    Link { from, to; ignored: kind }
    Walk { mover, goal, within, speed, planned_for, began, progress, arrives; unless_default: path_stamp, avoidance }
    Avoidance { rank, wish, intent, holding_back, side, has_switched_sides, gained, patience_spent, clear_for }
    Dash { mover, velocity, began, since, last_leg, ends, blocked, through_actors, stops }
    Turn { mover, toward, began, arrives }
    Flight { velocity, since, target, impact, already_hit, bounces, is_resting, is_at_zone, met_zone, earliest }
    ZoneState { inside, effects, owed, next_period; ignored: reach }

    ActiveEffect {
        def, status, stacks, target, source, origin, level, started, duration, ends, period,
        next_period, variables, extra_tags;
        unless_default: has_parting_stack;
        ignored: cues
    }
    Grant { ability, owner, level, input, status, memory; unless_default: given_by, last_started, is_waiting }
    LoopingCue { tag, on, position, started, ends }

    Run {
        program, host, source, origin, level, started, activation, variables, targets, event, result,
        open_steps, held, montage, wakes;
        ignored: me, tokens
    }
    Activation { is_committed, input, released, is_for_tree, is_echo; ignored: ability }
    OpenStep { node, state; ignored: token }
    Holding { node, window, what }
    PlayingMontage { montage, section, mark, next_section, since, position, rate, open_windows; ignored: node, token }

    Agent { is_overridden, tree, frames, observers, cooldowns, undos; unless_default: extensions; ignored: is_up_to_date }
    Frame { node, since, memory; ignored: token }
    Observer { node, holds, value; ignored: scope }
    Senses { next_look, next_forgetting, known }
    Perception { object, is_seen, position, sensed, forgotten }
}

impl Visit for Side {
    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Self::Left => visitor.variant(0, "Left", ()),
            Self::Right => visitor.variant(1, "Right", ()),
        }
    }
}

impl Visit for glam::Vec2 {
    fn visit(&self, visitor: &mut impl Visitor) {
        visitor.point(self.extend(0.0));
    }
}

/// The parts that say most about a difference come first. The rest, such as the generator, differ
/// whenever anything does.
pub(super) fn visit(reader: Reader<'_>, visitor: &mut impl Visitor) {
    let State {
        now,
        rng,
        objects,
        effects,
        grants,
        runs,
        cues,
        timers,
        inputs,
        attachments,
        tallies,
        // Read by the functions below.
        attributes: _,
        ai:
            AiState {
                agents: _,
                senses: _,
                yielded: _,
                tokens: _,
                buffers: _,
            },
        // These follow from what waits, or serve only to find, key or free things.
        polled: _,
        yielded: _,
        ghosts_kept: _,
        headers: _,
        event_counts: _,
        index: _,
    } = reader.state;
    // A game may hold buttons that the content has no input for, which do nothing.
    let known_inputs = u64::MAX.unbounded_shr(u64::BITS - reader.defs.inputs.len() as u32);
    visitor.field("now", now);
    visit_attributes(reader, visitor);
    visit_table(visitor, effects, |effect| {
        (effect.target, Part::Effect(effect.def))
    });
    visit_table(visitor, grants, |grant| {
        (grant.owner, Part::Ability(grant.ability))
    });
    visit_table(visitor, runs, |run| (run.me, Part::Steps(run.program)));
    visit_objects(reader, known_inputs, visitor);
    visitor.field_unless_default("attachments", &attachments.iter().collect::<Vec<_>>());
    visitor.field_unless_default("tallies", &tallies.iter().collect::<Vec<_>>());

    visitor.enter(Part::Field("cues"));
    cues.iter().for_each(|cue| cue.visit(visitor));
    visitor.leaf(Leaf::End);
    visitor.leave();
    visitor.enter(Part::Field("inputs"));
    for &(actor, input) in inputs {
        actor.visit(visitor);
        visit_input(input, known_inputs, visitor);
    }
    visitor.leaf(Leaf::End);
    visitor.leave();
    // Its next two numbers stand for its state, which is private.
    visitor.field("rng.state", &rng.clone().next_u64());
    visitor.field("waits", &sum_of_waits(timers));
    visitor.field("next entity", &objects.next_handle());
    visitor.field("next effect", &effects.next_handle());
    visitor.field("next grant", &grants.next_handle());
    visitor.field("next run", &runs.next_handle());
    visitor.field("next cue", &cues.next_handle());
}

/// A value follows from its base and the modifiers, except that a despawned actor's is frozen.
fn visit_attributes(reader: Reader<'_>, visitor: &mut impl Visitor) {
    for (id, object) in reader.state.objects.iter() {
        visitor.enter(Part::Of(id));
        id.visit(visitor);
        let is_frozen = object.life == Life::Despawned;
        let attributes = &reader.state.attributes;
        for (attribute, cell) in attributes.used(id).filter(|_| object.is_actor()) {
            let AttributeCell {
                base,
                current,
                max: _,
            } = *cell;
            // What is left out is the same whether the attribute is stored or not.
            let usual = attributes.usual()[attribute.index()].base;
            let shows_current = is_frozen && current != usual;
            if base != usual || shows_current {
                visitor.enter(Part::Attribute(attribute));
                attribute.visit(visitor);
                visitor.field("base", &base);
                if shows_current {
                    visitor.field("current", &current);
                }
                visitor.leave();
            }
        }
        visitor.leaf(Leaf::End);
        visitor.field("pose", &reader.pose(id));
        visitor.leave();
    }
    visitor.leaf(Leaf::End);
}

#[inline(always)]
fn visit_table<H: Handle + Visit, T: Visit>(
    visitor: &mut impl Visitor,
    table: &Slab<H, T>,
    name: impl Fn(&T) -> (ObjectId, Part),
) {
    for (handle, record) in table.iter() {
        let (owner, part) = name(record);
        visitor.enter(Part::Of(owner));
        visitor.part(part, &(handle, record));
        visitor.leave();
    }
    visitor.leaf(Leaf::End);
}

fn visit_objects(reader: Reader<'_>, known_inputs: u64, visitor: &mut impl Visitor) {
    let ai = &reader.state.ai;
    for (id, object) in reader.state.objects.iter() {
        visitor.enter(Part::Of(id));
        object.visit(visitor);
        visitor.field("controls.held", &(object.controls.held & known_inputs));
        visitor.enter(Part::Field("blackboard"));
        for (index, value) in object.blackboard.iter().enumerate() {
            if !matches!(value, Value::None) {
                (KeyId::from_index(index), value).visit(visitor);
            }
        }
        visitor.leaf(Leaf::End);
        visitor.leave();
        visitor.field("tree", &ai.agents.get(id).and_then(Option::as_deref));
        visitor.field("senses", &ai.senses.get(id));
        visitor.leave();
    }
}

/// Stands for the deadlines of steps and tree nodes. Every other deadline is in its owner's state
/// too. It is a sum because equal queues keep them in different orders.
fn sum_of_waits(timers: &Timers) -> u64 {
    let mut sum = 0u64;
    timers.for_each(|deadline| {
        let owner = match deadline.timer {
            Timer::Step(run, _) => run.bits(),
            Timer::Ai(AiTimer::Frame(actor, _)) => !actor.bits(),
            _ => return,
        };
        let mixed =
            (deadline.time.as_flicks() ^ owner.rotate_left(32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        sum = sum.wrapping_add(mixed ^ mixed >> 32);
    });
    sum
}

fn visit_input(input: Input, known_inputs: u64, visitor: &mut impl Visitor) {
    match input {
        Input::Press(input) => visitor.variant(0, "Press", input),
        Input::Release(input) => visitor.variant(1, "Release", input),
        Input::Held {
            inputs,
            confirm,
            cancel,
        } => visitor.variant(2, "Held", (inputs & known_inputs, [confirm, cancel])),
        Input::Aim(aim) => visitor.variant(3, "Aim", aim),
        Input::Steer(direction) => visitor.variant(4, "Steer", direction),
        Input::Confirm => visitor.variant(5, "Confirm", ()),
        Input::Cancel => visitor.variant(6, "Cancel", ()),
    }
}

impl Visit for Payload {
    #[inline]
    fn visit(&self, visitor: &mut impl Visitor) {
        let Self {
            tag,
            instigator,
            target,
            causer,
            magnitude,
            change,
            ability,
            from_ability,
            is_echo,
            targets,
            tags,
            instigator_tags,
            target_tags,
            outcome,
        } = self;
        visitor.field("magnitude", &Leaf::Total(*magnitude));
        visitor.field("change", &Leaf::Total(*change));
        visitor.field("tag", tag);
        visitor.field("instigator", instigator);
        visitor.field("target", target);
        visitor.field("causer", causer);
        visitor.field("ability", ability);
        visitor.field("is_echo", is_echo);
        visitor.field("targets", targets);
        visitor.field("tags", tags);
        visitor.field("instigator_tags", instigator_tags);
        visitor.field("target_tags", target_tags);
        visitor.field("outcome", outcome);
        visitor.field_unless_default("from_ability", from_ability);
    }
}

impl Visit for Outcome {
    #[inline]
    fn visit(&self, visitor: &mut impl Visitor) {
        let Self {
            raw,
            mitigated,
            absorbed,
            dealt,
            overkill,
            landed,
            killed,
        } = *self;
        visitor.field("raw", &Leaf::Total(raw));
        visitor.field("mitigated", &Leaf::Total(mitigated));
        visitor.field("absorbed", &Leaf::Total(absorbed));
        visitor.field("dealt", &Leaf::Total(dealt));
        visitor.field("overkill", &Leaf::Total(overkill));
        visitor.field("landed", &landed);
        visitor.field("killed", &killed);
    }
}

/// Lists the variants of each enum: a number that must never change, a pattern, and what counts of it.
macro_rules! variants {
    ($($type:ident {
        $($number:literal $variant:ident $(($($item:pat),*))? $({$($field:tt)*})? => $contents:expr,)*
    })*) => {$(
        impl Visit for $type {
            #[inline]
            fn visit(&self, visitor: &mut impl Visitor) {
                match self {$(
                    Self::$variant $(($($item),*))? $({$($field)*})? => {
                        visitor.variant($number, stringify!($variant), $contents)
                    }
                )*}
            }
        }
    )*};
}

variants! {
    Life {
        0 Alive => (),
        1 Dead => (),
        2 Despawned => (),
    }
    ObjectKind {
        0 Actor(motion) => motion,
        1 Projectile(flight) => flight,
        2 Zone(zone) => zone,
    }
    Aim {
        0 Ahead => (),
        1 Point(point) => point,
        2 Object(object) => object,
        3 Direction(offset) => offset,
    }
    Paced {
        0 Actor(pace) => *pace as u8,
        1 Duration(effect) => effect,
        2 Period(effect) => effect,
    }
    Goal {
        0 Point(point) => point,
        1 Object(object) => object,
    }
    Mover {
        0 Step(run, _) => run,
        1 Tree(_) => (),
        2 Game => (),
    }
    Status {
        0 Active => (),
        1 Inhibited => (),
        2 Expiring => (),
        3 Lapsed => (),
        4 Removed => (),
    }
    GrantStatus {
        0 Active => (),
        1 Finishing => (),
        2 Removed => (),
    }
    Value {
        0 None => (),
        1 Number(number) => number,
        2 Object(object) => object,
        3 Point(point) => point,
        4 List(targets) => targets,
        5 Ability(ability) => ability,
    }
    Host {
        0 Grant(grant) => grant,
        1 Effect(effect) => effect,
        2 Object(object) => object,
    }
    NodeState {
        0 Open => (),
        1 Timed { since, ends } => (since, ends),
        2 Listening(_) => (),
        3 Repeating { passes_left, began, wakes } => (passes_left, (began, wakes)),
        4 Each { list, next, outer } => (list, (next, outer)),
        5 Group { left, is_starting: _ } => left,
        6 Moving(actor) => actor,
        7 Custom(bytes) => bytes,
    }
    Held {
        0 Tag(tag) => tag,
        1 Effect(effect) => effect,
        2 Cue(cue) => cue,
        3 Spawn(spawn) => spawn,
    }
    Memory {
        0 Nothing => (),
        1 PassesLeft(passes) => passes,
        2 Drawn(choices) => choices,
        3 Running(run) => run,
        4 Moving => (),
        5 Holding => (),
        6 Steering => (),
        7 Ending(succeeded) => succeeded,
    }
    Undo {
        0 Run(run) => run,
        1 Aim => (),
        2 Buffered(node, time) => (node, time),
    }
}

impl Visit for Found {
    fn visit(&self, visitor: &mut impl Visitor) {
        match self {
            Target::Hit {
                actor,
                point,
                normal,
                distance,
                tags: _,
            } => {
                visitor.variant(0, "Hit", ((actor, point), (normal, distance)));
                self.tags().for_each(|tag| tag.visit(visitor));
                visitor.leaf(Leaf::End);
            }
            Target::Actor(actor) => visitor.variant(1, "Actor", actor),
            Target::Location { start, end } => visitor.variant(2, "Location", (start, end)),
        }
    }
}
