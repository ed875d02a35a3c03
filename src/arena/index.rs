//! Finds the edges and blockers of a navigation mesh that are near a line.

use glam::DVec2;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};

use super::area::Area;

/// A tree of numbered areas.
#[derive(Default)]
pub(super) struct Index(Bvh);

impl Index {
    pub fn new(areas: impl IntoIterator<Item = Area>) -> Self {
        let boxed = |area: Area| {
            // Grown so that rounding to `f32` loses nothing, and given depth because the tree is
            // balanced by volume.
            let area = area.grown(area.extent() * 1e-6);
            let (min, max) = (area.min.as_vec2(), area.max.as_vec2());
            Aabb::new([min.x, min.y, 0.0].into(), [max.x, max.y, 1.0].into())
        };
        let boxes: Vec<Aabb> = areas.into_iter().map(boxed).collect();
        Self(Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes))
    }

    /// Visits, once each, at least the areas that come within `margin` of a line.
    #[inline]
    pub fn along(&self, [from, to]: [DVec2; 2], margin: f64, mut visit: impl FnMut(usize)) {
        let reach = Area::between(from, to).grown(margin);
        let across = (to - from).perp();
        self.0.traverse(|node| {
            let (min, max) = (node.mins(), node.maxs());
            let area = Area {
                min: DVec2::new(min.x.into(), min.y.into()),
                max: DVec2::new(max.x.into(), max.y.into()),
            };
            let straddles_line = || {
                let half = area.size() / 2.0 + margin;
                (area.center() - from).dot(across).abs() <= half.dot(across.abs())
            };
            if !(area.meets(&reach) && straddles_line()) {
                return TraversalAction::Prune;
            }
            if let Some(leaf) = node.leaf_data() {
                visit(leaf as usize);
            }
            TraversalAction::Continue
        });
    }
}
