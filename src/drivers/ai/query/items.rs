//! The list that a generator fills.

use glam::Vec3;
use smallvec::SmallVec;

use crate::base::events::{DebugColor, Figure};
use crate::base::limits;
use crate::base::scene::is_sane;
use crate::base::target_data::{Found, Target};
use crate::state::Item;

/// Debug shapes of where a generator looked. One with no color shows whether anything was picked.
pub(super) type Outlines = SmallVec<[(Figure, Option<DebugColor>); 4]>;

/// What a generator has made so far.
pub(super) struct ItemList<'a> {
    items: &'a mut Vec<Item>,
    /// Only while debugging.
    outlines: Option<&'a mut Outlines>,
    /// How many items have been considered, kept or not. A float, since a grid's count can be vast.
    considered: f64,
}

impl<'a> ItemList<'a> {
    pub fn new(items: &'a mut Vec<Item>, outlines: Option<&'a mut Outlines>) -> Self {
        items.clear();
        Self {
            items,
            outlines,
            considered: 0.0,
        }
    }

    /// Counts items that are about to be made, and returns whether they are within the limit.
    #[must_use]
    pub fn reserve(&mut self, count: f64) -> bool {
        self.considered += count;
        self.considered().is_some()
    }

    /// How many items have been considered, or `None` if that is past the limit.
    pub fn considered(&self) -> Option<usize> {
        (self.considered <= limits::QUERY_ITEMS as f64).then_some(self.considered as usize)
    }

    pub fn push(&mut self, target: Found, position: Option<Vec3>) {
        self.items.push(Item {
            target,
            position,
            number: self.items.len() as u32,
            score: 0.0,
        });
    }

    /// A point that could not be projected, or is out of range, is left out.
    pub fn push_point(&mut self, center: Vec3, point: Option<Vec3>) {
        if let Some(end) = point.filter(|&point| is_sane(point)) {
            self.push(Target::Location { start: center, end }, Some(end));
        }
    }

    pub fn draw(&mut self, figure: Figure, color: Option<DebugColor>) {
        if let Some(outlines) = &mut self.outlines
            && outlines.len() < limits::DEBUG_SHAPES
        {
            outlines.push((figure, color));
        }
    }

    pub fn draw_circle(&mut self, center: Vec3, radius: f64) {
        let radius = radius as f32;
        self.draw(Figure::Sphere { center, radius }, Some(DebugColor::Blue));
    }
}
