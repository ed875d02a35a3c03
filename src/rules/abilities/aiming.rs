//! Chooses and checks what an ability with a `target` is cast at. Nothing here changes state.

use glam::Vec3;

use crate::base::events::Refusal;
use crate::base::handles::ObjectId;
use crate::base::scene::{Channels, is_sane};
use crate::content::expr::Value;
use crate::content::{CastKind, CastTarget, Filter, Finds, Unaimed};
use crate::rules::targeting;
use crate::sim::Eval;
use crate::state::{Aim, Payload};

/// Positions are single precision, so what stands exactly at the range may measure this much more.
const RANGE_ROUNDING: f32 = 1e-4;

/// The event that the ability starts with: `event`, with the checked target as its `targets`.
///
/// `eval` is the grant's. The target is the one that the event brings, or else what is aimed at.
pub(crate) fn aimed_event(
    eval: &Eval<'_>,
    rule: &CastTarget,
    event: &Payload,
) -> Result<Payload, Refusal> {
    let caster = eval.me.ok_or(Refusal::NotGranted)?;
    // Neither an aim nor a position tells anyone when it changes.
    eval.reader.note_volatile();
    let brings_target = event.target.is_some() || event.targets != Value::None;
    let offered = match brings_target {
        true => event.chosen_targets(),
        false => aimed_at(eval, caster),
    };
    let targets = choose(eval, caster, rule, &offered)?;
    Ok(Payload {
        instigator: event.instigator.or(Some(caster)),
        target: targets.object(),
        targets,
        ..event.clone()
    })
}

/// The event with which the game activates an ability on a target, which may have left the fight.
pub(crate) fn event_on(actor: Option<ObjectId>, target: Option<ObjectId>) -> Payload {
    Payload {
        instigator: actor,
        target,
        // An empty list is a miss, which the actor's aim does not stand in for.
        targets: target.map_or_else(|| Value::List(Default::default()), |_| Value::None),
        ..Payload::default()
    }
}

/// What a `Commit` step asks of the run's `targets`, if the ability says to `recheck` them.
pub(crate) fn recheck_target(eval: &Eval<'_>, rule: &CastTarget) -> Result<(), Refusal> {
    match (&rule.kind, eval.me, eval.targets) {
        (CastKind::Actor { rechecks: true, .. }, Some(caster), Some(targets)) => {
            choose(eval, caster, rule, targets).map(|_| ())
        }
        _ => Ok(()),
    }
}

fn aimed_at(eval: &Eval<'_>, caster: ObjectId) -> Value {
    let state = eval.reader.state;
    match state.objects[caster].controls.aim {
        Aim::Object(object) if state.present(object).is_some() => Value::Object(object),
        _ => eval.reader.aim_point(caster).into(),
    }
}

fn choose(
    eval: &Eval<'_>,
    caster: ObjectId,
    rule: &CastTarget,
    offered: &Value,
) -> Result<Value, Refusal> {
    let reader = &eval.reader;
    let reach = Reach {
        eval,
        from: reader.position(caster),
        range: rule.range.as_ref().map(|range| eval.length(range)),
    };
    let point = || {
        let place = offered.get(0).and_then(|first| reader.place_of(first));
        place.ok_or(Refusal::NoTarget)
    };
    match rule.kind {
        CastKind::Actor {
            ref filter,
            finds,
            unaimed,
            ..
        } => {
            let target = match (offered.object(), unaimed) {
                (Some(target), _) => target,
                (None, Unaimed::Myself) => caster,
                (None, Unaimed::Refuse) => return Err(Refusal::NoTarget),
                (None, Unaimed::Point) => {
                    let point = point()?;
                    reach.check(point, 0.0, filter.through_walls)?;
                    return Ok(Value::Point(point));
                }
            };
            check_filter(eval, caster, filter, finds, target)?;
            if let Some(center) = reader.position(target) {
                reach.check(center, reader.radius(target), filter.through_walls)?;
            }
            Ok(Value::Object(target))
        }
        CastKind::Point {
            clamps,
            through_walls,
        } => {
            let point = if clamps {
                reach.clamp(point()?)
            } else {
                point()?
            };
            reach.check(point, 0.0, through_walls)?;
            Ok(Value::Point(point))
        }
        CastKind::Direction => {
            let pose = reader.pose(caster).ok_or(Refusal::NoTarget)?;
            let direction = (point()? - pose.position).normalize_or(pose.facing);
            let end = pose.position + direction * reach.range.unwrap_or(1.0);
            is_sane(end)
                .then_some(Value::Point(end))
                .ok_or(Refusal::NoTarget)
        }
    }
}

fn check_filter(
    eval: &Eval<'_>,
    caster: ObjectId,
    filter: &Filter,
    finds: Finds,
    target: ObjectId,
) -> Result<(), Refusal> {
    // A refusal must not give away that something unseen is there.
    let is_hidden = eval.reader.is_hidden_from(target, caster);
    if is_hidden || eval.reader.state.present(target).is_none() {
        return Err(Refusal::NoTarget);
    }
    if !targeting::is_kind(eval.reader, finds, target) {
        return Err(Refusal::TargetKind);
    }
    if targeting::passes(eval, filter, target) {
        return Ok(());
    }
    let is_on_right_side = match target == caster {
        true => filter.includes_self,
        false => targeting::is_on_teams(eval, filter, caster, target),
    };
    let side = filter
        .side
        .as_ref()
        .map_or(Some(caster), |side| eval.object(side));
    Err(if !is_on_right_side {
        Refusal::TargetTeam
    } else if !filter.includes_untargetable && eval.reader.is_untargetable(target, side) {
        Refusal::Untargetable
    } else {
        Refusal::TargetFilter
    })
}

/// How far a cast goes. In a fight with no space it has no start, and reaches everything.
struct Reach<'e, 'a> {
    eval: &'e Eval<'a>,
    from: Option<Vec3>,
    range: Option<f32>,
}

impl Reach<'_, '_> {
    /// Whether it gets to a body of `radius` round `center`.
    fn check(&self, center: Vec3, radius: f32, through_walls: bool) -> Result<(), Refusal> {
        let Some(from) = self.from else {
            return Ok(());
        };
        if let Some(range) = self.range {
            let excess = from.distance(center) - radius - range;
            // Far from the origin, positions are coarser.
            let rounding = RANGE_ROUNDING.max(4.0 * f32::EPSILON * center.abs().max_element());
            if excess > rounding {
                return Err(Refusal::OutOfRange {
                    excess: excess.into(),
                });
            }
        }
        if !through_walls && !self.eval.reader.is_clear(from, center, Channels::WALLS) {
            return Err(Refusal::BehindWall);
        }
        Ok(())
    }

    fn clamp(&self, point: Vec3) -> Vec3 {
        match self.from.zip(self.range) {
            Some((from, range)) => from + (point - from).clamp_length_max(range),
            None => point,
        }
    }
}
