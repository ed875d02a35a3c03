//! Which of a target actor's candidates count.

use glam::Vec3;

use crate::base::handles::ObjectId;
use crate::base::scene::Channels;
use crate::base::target_data::{Found, Target};
use crate::content::{Attitude, Filter, Finds, Selector, SelectorShape};
use crate::sim::{Eval, Reader};
use crate::state::{Life, ObjectKind};

/// Whether `candidate` counts, leaving walls aside.
pub(crate) fn passes(eval: &Eval<'_>, filter: &Filter, candidate: ObjectId) -> bool {
    let Some(me) = eval.me else { return true };
    let is_actor = match eval.reader.state.objects.get(me) {
        Some(object) => object.is_actor(),
        None => false,
    };
    // A projectile or a zone works for its owner.
    let caster = if is_actor { Some(me) } else { eval.source };
    let is_on_right_side = if Some(candidate) == caster {
        filter.includes_self
    } else {
        is_open_to_side(eval, filter, me, candidate)
    };
    let names_candidate = |ignored| eval.value(ignored).contains(candidate);
    is_on_right_side
        && !filter.ignore.as_ref().is_some_and(names_candidate)
        && eval.with_target(candidate).allows(&filter.condition)
}

/// Whether the filter's side regards `candidate` as it asks, and may target it.
#[inline(always)]
fn is_open_to_side(eval: &Eval<'_>, filter: &Filter, me: ObjectId, candidate: ObjectId) -> bool {
    let side = side_of(eval, filter, me);
    filter
        .teams
        .allows(attitude_of(eval.reader, side, candidate))
        && (!eval.reader.is_untargetable(candidate, side) || filter.includes_untargetable)
}

/// Whether the filter's `teams` alone let `candidate` through.
pub(crate) fn is_on_teams(
    eval: &Eval<'_>,
    filter: &Filter,
    me: ObjectId,
    candidate: ObjectId,
) -> bool {
    let side = side_of(eval, filter, me);
    filter
        .teams
        .allows(attitude_of(eval.reader, side, candidate))
}

#[inline(always)]
fn side_of(eval: &Eval<'_>, filter: &Filter, me: ObjectId) -> Option<ObjectId> {
    match &filter.side {
        Some(side) => eval.object(side),
        None => Some(me),
    }
}

/// Nobody, such as the source of an effect that the game applied, has no friends or enemies.
#[inline(always)]
fn attitude_of(reader: Reader<'_>, side: Option<ObjectId>, candidate: ObjectId) -> Attitude {
    side.map_or(Attitude::Neutral, |side| reader.attitude(side, candidate))
}

/// Whether a candidate is of the right kind, passes the filter, and has no wall between it and
/// `origin`.
pub(super) fn keeps(
    eval: &Eval<'_>,
    selector: &Selector,
    origin: Option<Vec3>,
    target: Found,
) -> bool {
    let reader = eval.reader;
    if let Some(id) = target.actor()
        && !(is_kind(reader, selector.finds, id) && passes(eval, &selector.filter, id))
    {
        return false;
    }
    let is_wall = matches!(target, Target::Hit { actor: None, .. });
    if is_wall || selector.filter.through_walls {
        return true;
    }
    let Some((from, to)) = origin.zip(reader.place_of(target)) else {
        return true;
    };
    reader.is_exposed(from, to, [eval.me, target.actor()])
        || matches!(selector.shape, SelectorShape::Ground { .. }) && sees_over_edge(eval, from, to)
}

/// Whether a caster at `center` could see the head of someone its own size who stood on `ground`.
/// A floor's own edge hides the ground of a balcony or a stair, though players see it well.
#[cold]
fn sees_over_edge(eval: &Eval<'_>, center: Vec3, ground: Vec3) -> bool {
    /// As a share of its height, so that the line passes under a lintel that the body does.
    const EYES: f32 = 0.95;
    let reader = eval.reader;
    let Some(me) = eval.me.filter(|_| reader.scene.has_floors()) else {
        return false;
    };
    let height = reader.up.axis() * reader.bounding_radius(me);
    let (eyes, head) = (center + height * (EYES - 0.5), ground + height * EYES);
    // The upright parts keep the line from going round a low ceiling.
    let lines = [[eyes, head], [center, eyes], [head, ground]];
    (lines.into_iter()).all(|[from, to]| reader.is_clear(from, to, Channels::WALLS))
}

pub(crate) fn is_kind(reader: Reader<'_>, finds: Finds, id: ObjectId) -> bool {
    let Some(object) = reader.state.objects.get(id) else {
        return false;
    };
    matches!(
        (finds, object.life, &object.kind),
        (Finds::Living, Life::Alive, ObjectKind::Actor(_))
            | (Finds::Corpses, Life::Dead, _)
            | (Finds::Projectiles, Life::Alive, ObjectKind::Projectile(_))
            | (Finds::Zones, Life::Alive, ObjectKind::Zone(_))
    )
}
