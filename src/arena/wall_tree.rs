//! Finds the obstacles near a line. Every move and every ray asks, so it tests four boxes at once.
//!
//! It only narrows a search. Its tests are in `f32`, with room for rounding, so it may offer an
//! obstacle that is a hair out of reach, and never leaves one out.

use std::ops::ControlFlow;

use glam::{DVec2, Vec4};

use super::area::Area;

const LANES: usize = 4;
/// Room for the rounding of an `f32` test, as a fraction of the coordinates in it.
const ROUNDING: f64 = 2e-6;

/// A bounding volume hierarchy of numbered areas.
#[derive(Default)]
pub(super) struct WallTree {
    /// Children come before their parents, so the root is the last.
    nodes: Vec<Node>,
}

/// The boxes of four children, one to a lane. An unused lane has a negative size.
struct Node {
    center: [Vec4; 2],
    half_size: [Vec4; 2],
    children: [Child; LANES],
}

#[derive(Clone, Copy)]
enum Child {
    Node(u32),
    Leaf(u32),
}

/// A thick line, with each number in every lane.
struct Probe {
    center: [Vec4; 2],
    /// From the center to one end.
    half_line: [Vec4; 2],
    margin: Vec4,
}

impl WallTree {
    pub fn new(areas: impl IntoIterator<Item = Area>) -> Self {
        let mut leaves: Vec<(u32, Area)> = (0..).zip(areas).collect();
        let mut tree = Self::default();
        if !leaves.is_empty() {
            tree.add_node(&mut leaves);
        }
        tree
    }

    /// Returns the new node's index.
    fn add_node(&mut self, leaves: &mut [(u32, Area)]) -> u32 {
        let mut node = Node {
            center: [Vec4::ZERO; 2],
            half_size: [Vec4::NEG_INFINITY; 2],
            children: [Child::Leaf(0); LANES],
        };
        let quarters = halve(leaves).into_iter().flat_map(halve);
        for (lane, quarter) in quarters.enumerate() {
            let Some(area) = quarter.iter().map(|leaf| leaf.1).reduce(Area::union) else {
                continue;
            };
            let half_size = area.size() / 2.0 + area.extent() * ROUNDING;
            for axis in 0..2 {
                node.center[axis][lane] = area.center()[axis] as f32;
                node.half_size[axis][lane] = half_size[axis] as f32;
            }
            node.children[lane] = match quarter {
                [(number, _)] => Child::Leaf(*number),
                _ => Child::Node(self.add_node(quarter)),
            };
        }
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    /// Visits, once each, at least the areas that come within `margin` of a line, until `visit` breaks.
    #[inline(always)]
    pub fn along(
        &self,
        [from, to]: [DVec2; 2],
        margin: f64,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(root) = self.nodes.last() else {
            return ControlFlow::Continue(());
        };
        let splat = |vector: DVec2| [Vec4::splat(vector.x as f32), Vec4::splat(vector.y as f32)];
        let magnitude = (from.abs() + to.abs()).element_sum() + margin;
        let probe = Probe {
            center: splat(from.midpoint(to)),
            half_line: splat((to - from) * 0.5),
            margin: Vec4::splat((margin + magnitude * ROUNDING) as f32),
        };
        match root.lanes_touched(&probe) {
            0 => ControlFlow::Continue(()),
            lanes => self.descend(root, lanes, &probe, &mut visit),
        }
    }

    /// Visits what the probe touches among the children of `node` that have a bit in `lanes`.
    fn descend(
        &self,
        node: &Node,
        mut lanes: u32,
        probe: &Probe,
        visit: &mut impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        while lanes != 0 {
            match node.children[lanes.trailing_zeros() as usize % LANES] {
                Child::Leaf(number) => visit(number as usize)?,
                Child::Node(index) => {
                    let child = &self.nodes[index as usize];
                    let touched = child.lanes_touched(probe);
                    if touched != 0 {
                        self.descend(child, touched, probe, visit)?;
                    }
                }
            }
            lanes &= lanes - 1;
        }
        ControlFlow::Continue(())
    }
}

impl Node {
    /// A bit for each box that none of three axes separates from the probe: x, y, and across the line.
    #[inline(always)]
    fn lanes_touched(&self, probe: &Probe) -> u32 {
        let [line_x, line_y] = probe.half_line;
        let x = self.center[0] - probe.center[0];
        let y = self.center[1] - probe.center[1];
        let half_x = self.half_size[0] + probe.margin;
        let half_y = self.half_size[1] + probe.margin;
        let meets = x.abs().cmple(half_x + line_x.abs()) & y.abs().cmple(half_y + line_y.abs());
        let across = (x * line_y - y * line_x).abs();
        // The last term covers a line so short that the products underflow.
        let breadth = half_x * line_y.abs() + half_y * line_x.abs() + f32::MIN_POSITIVE;
        (meets & across.cmple(breadth)).bitmask()
    }
}

/// Splits leaves into two equal groups, along the axis on which their centers are most spread.
fn halve(leaves: &mut [(u32, Area)]) -> [&mut [(u32, Area)]; 2] {
    let centers = leaves.iter().map(|(_, area)| area.center());
    let spread = centers
        .map(|center| Area::between(center, center))
        .reduce(Area::union);
    let middle = leaves.len() / 2;
    if let Some(spread) = spread {
        let axis = spread.size().max_position();
        leaves.select_nth_unstable_by(middle, |(_, first), (_, second)| {
            first.center()[axis].total_cmp(&second.center()[axis])
        });
    }
    leaves.split_at_mut(middle).into()
}
