//! Taut strings from a start through rows of portals: the funnel algorithm, for many rows at once.
//!
//! The strings form a tree, whose knots are the ends of portals. Measuring along them, and not
//! between the middles of portals, keeps a path straight where large and small polygons meet.

use glam::DVec2;

use super::polygon::Portal;
use crate::arena::solid::nearest_fraction;

/// A place that a string reaches, and may bend at.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub place: DVec2,
    /// The length of the string from the start.
    pub length: f64,
    /// The knot before it, which has a lower index. A start has its own index.
    parent: u32,
    /// How many portals lie behind it.
    pub passed: usize,
}

/// The knots at the two ends of the last portal that was passed.
#[derive(Clone, Copy)]
pub(super) struct Funnel {
    left: u32,
    right: u32,
    passed: usize,
}

#[derive(Default)]
pub(super) struct Strings {
    knots: Vec<Knot>,
}

impl Strings {
    /// Begins a string that counts as `length` long already.
    pub fn start(&mut self, place: DVec2, length: f64) -> Funnel {
        let index = self.knots.len() as u32;
        self.knots.push(Knot {
            place,
            length,
            parent: index,
            passed: 0,
        });
        Funnel {
            left: index,
            right: index,
            passed: 0,
        }
    }

    /// `portal` must lead out of the polygon that `funnel` leads into.
    #[inline]
    pub fn pass(&mut self, funnel: Funnel, portal: &Portal) -> Funnel {
        Funnel {
            left: self.tie(funnel, funnel.left, portal.left),
            right: self.tie(funnel, funnel.right, portal.right),
            passed: funnel.passed + 1,
        }
    }

    /// The length of the string to a place beyond the funnel's last portal.
    #[inline]
    pub fn length_to(&self, funnel: Funnel, place: DVec2) -> f64 {
        let bend = self.knot(self.last_bend(funnel, place));
        bend.length + bend.place.distance(place)
    }

    /// Whether `portal` leads back the way that the funnel came.
    #[inline]
    pub fn came_by(&self, funnel: Funnel, portal: &Portal) -> bool {
        self.knot(funnel.left).place == portal.right && self.knot(funnel.right).place == portal.left
    }

    /// Places on the funnel's last portal, with the lengths to them: its ends, and one that is about
    /// the nearest.
    #[inline]
    pub fn samples(&self, funnel: Funnel) -> [(DVec2, f64); 3] {
        let [left, right] = [funnel.left, funnel.right].map(|tip| self.knot(tip));
        let nearer = if left.length < right.length {
            left
        } else {
            right
        };
        let across = right.place - left.place;
        let fraction = nearest_fraction(self.knot(nearer.parent).place - left.place, across);
        let between = left.place + across * fraction;
        [
            (left.place, left.length),
            (right.place, right.length),
            (between, self.length_to(funnel, between)),
        ]
    }

    /// The start, the bends and the end of the string to a place beyond the funnel's last portal.
    pub fn string_to(&self, funnel: Funnel, place: DVec2) -> Vec<Knot> {
        let parent = self.last_bend(funnel, place);
        let end = Knot {
            place,
            length: self.length_to(funnel, place),
            parent,
            passed: funnel.passed,
        };
        let earlier = |&index: &u32| Some(self.knot(index).parent).filter(|&parent| parent < index);
        let bends = std::iter::successors(Some(parent), earlier).map(|index| *self.knot(index));
        let mut string: Vec<Knot> = [end].into_iter().chain(bends).collect();
        string.reverse();
        string
    }

    #[inline]
    fn knot(&self, index: u32) -> &Knot {
        &self.knots[index as usize]
    }

    /// The knot at `place`: `tip` if the portal before ended there too, and otherwise a new one.
    #[inline]
    fn tie(&mut self, funnel: Funnel, tip: u32, place: DVec2) -> u32 {
        if self.knot(tip).place == place {
            return tip;
        }
        let parent = self.last_bend(funnel, place);
        let bend = *self.knot(parent);
        self.knots.push(Knot {
            place,
            length: bend.length + bend.place.distance(place),
            parent,
            passed: funnel.passed + 1,
        });
        self.knots.len() as u32 - 1
    }

    /// Goes back along both sides of the funnel to the first knot that a string to `place` bends
    /// round, or else to the knot where the sides meet.
    #[inline]
    fn last_bend(&self, funnel: Funnel, place: DVec2) -> u32 {
        let (mut left, mut right) = (funnel.left, funnel.right);
        while left != right {
            let (side, outward) = if left > right {
                (&mut left, 1.0)
            } else {
                (&mut right, -1.0)
            };
            let knot = self.knot(*side);
            let leg = knot.place - self.knot(knot.parent).place;
            if outward * leg.perp_dot(place - knot.place) > 0.0 {
                return *side;
            }
            *side = knot.parent;
        }
        left
    }
}
