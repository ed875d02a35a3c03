//! Target actors: finds what a shape touches, then filters it, then orders it. Nothing here changes
//! state.

mod capsule;
mod filter;
mod order;
mod probe;
mod search;
mod sweep;
mod volume;

use glam::Vec3;

pub(crate) use capsule::Capsule;
pub(crate) use filter::{is_kind, is_on_teams, passes};
pub(crate) use order::sort_ranked;
pub(crate) use probe::{touches_body, would_select};
use sweep::Sweep;
pub(crate) use volume::Volume;

use crate::base::events::Figure;
use crate::base::scene::Pose;
use crate::base::target_data::Found;
use crate::content::{Selector, SelectorShape};
use crate::sim::Eval;

/// Where a target actor points, and whether it may be confirmed there.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub position: Vec3,
    /// What to draw for it.
    pub figure: Option<Figure>,
    pub is_valid: bool,
}

impl Placement {
    fn new(position: Vec3, figure: Option<Figure>) -> Self {
        Self {
            position,
            figure,
            is_valid: true,
        }
    }
}

/// Targets, each with a number to sort by.
type Ranked = Vec<(f64, Found)>;

/// Where a target actor starts.
#[derive(Clone, Copy)]
struct Start {
    pose: Pose,
    /// The point that it was told to face.
    toward: Option<Vec3>,
}

/// Appends what a target actor finds, in its order. `out` must be empty.
pub(crate) fn select(eval: &Eval<'_>, selector: &Selector, out: &mut Ranked) -> Placement {
    debug_assert!(out.is_empty());
    let start = start_of(eval, selector);
    let origin = start.map(|start| start.pose.position);
    let mut placement = search::find_candidates(eval, selector, start, out);
    eval.reader.note_searched(out.len());
    out.retain(|&(_, target)| filter::keeps(eval, selector, origin, target));
    if matches!(selector.shape, SelectorShape::Ground { .. }) {
        placement.is_valid = !out.is_empty();
    }
    order::sort_and_limit(eval, selector, origin, out);
    placement
}

/// The space that a target actor takes up, if it is one that has any.
pub(crate) fn volume_of(eval: &Eval<'_>, selector: &Selector) -> Option<Volume> {
    Volume::new(eval, &selector.shape, start_of(eval, selector)?.pose)
}

/// The line that a target actor traces, if it is one that does.
pub(crate) fn sweep_of(eval: &Eval<'_>, selector: &Selector) -> Option<Sweep> {
    if !matches!(selector.shape, SelectorShape::Sweep { .. }) {
        return None;
    }
    Sweep::new(eval, selector, start_of(eval, selector)?.pose)
}

/// `None` where there is no space, or `from` names no place.
#[inline]
fn start_of(eval: &Eval<'_>, selector: &Selector) -> Option<Start> {
    let own_pose = eval.me.and_then(|me| eval.reader.pose(me));
    let origin = match &selector.from {
        Some(from) => eval.point(from),
        None => own_pose.map(|pose| pose.position),
    };
    let toward = selector.toward.as_ref().and_then(|point| eval.point(point));

    let mut pose = Pose::new(origin?, own_pose.map_or(Vec3::X, |pose| pose.facing));
    if let Some(toward) = toward {
        pose = pose.facing(toward - pose.position);
    }
    Some(Start { pose, toward })
}
