//! A level's triangles, and casts against them.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, TraversalAction};
use smallvec::SmallVec;

use super::solids::{Membership, memberships};
use super::triangle::Triangle;
use crate::arena::solid::{Contact, Sweep};
use crate::base::terrain::Agent;

/// Triangles that are heaped on one place take the square of their number to compare. After this
/// many comparisons, the rest are left as they were wound.
const MAX_SEARCHED: usize = 20_000_000;

/// Triangles near one place, in the order of the level.
pub(super) type Nearby<'a> = SmallVec<[&'a Triangle; 32]>;

pub(super) struct Surface {
    pub triangles: Vec<Triangle>,
    /// The corners of the box around them.
    pub bounds: [DVec3; 2],
    tree: Bvh,
    has_solids: bool,
}

impl Surface {
    /// Leaves out triangles with no area, and is `None` if that is all of them. A floor's normal
    /// rises by at least `least_floor_normal`.
    pub fn new(corners: &[[DVec3; 3]], least_floor_normal: f64, smallest: Agent) -> Option<Self> {
        let (triangles, sheets): (Vec<Triangle>, Vec<u32>) = (corners
            .iter()
            .zip(memberships(corners, smallest)))
        .filter_map(
            |(
                &[a, b, c],
                Membership {
                    solid,
                    sheet,
                    is_inside_out,
                },
            )| {
                let triangle = Triangle::new(if is_inside_out { [a, c, b] } else { [a, b, c] })?;
                // A sheet may have been wound either way, but nobody walks on a solid's underside.
                let rise = triangle.normal.z;
                let rise = if solid.is_some() { rise } else { rise.abs() };
                let is_floor = rise >= least_floor_normal;
                Some((
                    Triangle {
                        is_floor,
                        solid,
                        ..triangle
                    },
                    sheet,
                ))
            },
        )
        .unzip();
        let min = triangles.iter().map(Triangle::min).reduce(DVec3::min)?;
        let max = triangles.iter().map(Triangle::max).reduce(DVec3::max)?;
        // Grown so that rounding to `f32` loses nothing, and because the tree is balanced by volume.
        let rounding = min.abs().max(max.abs()).max_element() * 1e-6;
        let boxed = |triangle: &Triangle| {
            let margin = rounding + 0.01 * (triangle.max() - triangle.min()).max_element();
            let corner = |at: DVec3| at.as_vec3().to_array().into();
            Aabb::new(
                corner(triangle.min() - margin),
                corner(triangle.max() + margin),
            )
        };
        let boxes: Vec<Aabb> = triangles.iter().map(boxed).collect();
        let mut surface = Self {
            tree: Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes),
            has_solids: triangles.iter().any(|triangle| triangle.solid.is_some()),
            triangles,
            bounds: [min, max],
        };
        surface.tell_floors_from_ceilings(&sheets);
        Some(surface)
    }

    /// Decides what each face of a sheet is that points down.
    ///
    /// With nothing under it, it is a floor that was wound the other way. If its sheet has walls, it
    /// was modelled as a ceiling, and nobody walks on top of it. A lone one may be either, and is both.
    fn tell_floors_from_ceilings(&mut self, sheets: &[u32]) {
        let walls = self
            .triangles
            .iter()
            .zip(sheets)
            .filter(|(it, _)| !it.is_floor);
        let walled: BTreeSet<u32> = walls.map(|(_, &sheet)| sheet).collect();
        let mut ceilings = Vec::new();
        // The area of floors that face up, less that of those that were turned.
        let mut well_wound = 0.0;
        let mut searched = 0;
        for (index, sheet) in sheets.iter().enumerate() {
            let triangle = self.triangles[index];
            let [a, b, c] = triangle.corners;
            let signed_area = (b - a).cross(c - a).z;
            if !triangle.is_floor || searched > MAX_SEARCHED {
                continue;
            }
            if signed_area < 0.0 {
                let (place, height) = (((a + b + c) / 3.0).truncate(), triangle.min().z);
                let near = self.near(place.extend(self.bounds[0].z), place.extend(height));
                searched += near.len();
                let hair = 1e-3 * (triangle.max() - triangle.min()).max_element();
                let mut heights = near.into_iter().filter_map(|other| other.height_at(place));
                let is_over_another = heights.any(|other| other < (a.z + b.z + c.z) / 3.0 - hair);
                drop(heights);
                if is_over_another {
                    ceilings.extend(walled.contains(sheet).then_some(index));
                    continue;
                }
                self.triangles[index].normal = -triangle.normal;
            }
            well_wound += signed_area;
        }
        // In a level that is inside out, those are its upper floors.
        if well_wound > 0.0 {
            ceilings
                .into_iter()
                .for_each(|index| self.triangles[index].is_floor = false);
        }
    }

    /// Visits the triangles in every box that passes `test`, which is given its center and half its size.
    #[inline]
    fn search(&self, test: impl Fn(DVec3, DVec3) -> bool, mut visit: impl FnMut(u32)) {
        self.tree.traverse(|node| {
            let [min, max] = [node.mins(), node.maxs()]
                .map(|at| DVec3::new(at.x.into(), at.y.into(), at.z.into()));
            if !test((min + max) * 0.5, (max - min) * 0.5) {
                return TraversalAction::Prune;
            }
            if let Some(leaf) = node.leaf_data() {
                visit(leaf);
            }
            TraversalAction::Continue
        });
    }

    /// At least the triangles that touch a box.
    #[inline]
    pub fn near(&self, min: DVec3, max: DVec3) -> Nearby<'_> {
        let (center, half) = ((min + max) * 0.5, (max - min) * 0.5);
        let mut found = SmallVec::<[u32; 32]>::new();
        let meets = |at: DVec3, size: DVec3| (at - center).abs().cmple(size + half).all();
        self.search(meets, |index| found.push(index));
        // So that the shape of the tree decides no tie.
        found.sort_unstable();
        found
            .iter()
            .map(|&index| &self.triangles[index as usize])
            .collect()
    }

    /// Visits each triangle that is over a place between two heights, with its height there.
    pub fn over(&self, place: DVec2, low: f64, high: f64, mut visit: impl FnMut(&Triangle, f64)) {
        for triangle in self.near(place.extend(low), place.extend(high)) {
            if let Some(height) = triangle
                .height_at(place)
                .filter(|it| (low..=high).contains(it))
            {
                visit(triangle, height);
            }
        }
    }

    /// Whether a point is inside a closed shape: the first of its faces above the point is a top.
    pub fn is_inside(&self, point: DVec3) -> bool {
        if !self.has_solids {
            return false;
        }
        let mut faces = SmallVec::<[(u32, f64, bool); 16]>::new();
        self.over(
            point.truncate(),
            point.z,
            self.bounds[1].z + 1.0,
            |triangle, height| {
                faces.extend(
                    triangle
                        .solid
                        .map(|solid| (solid, height, triangle.normal.z < 0.0)),
                );
            },
        );
        faces.sort_unstable_by(|a, b| {
            (a.0.cmp(&b.0))
                .then(a.1.total_cmp(&b.1))
                .then(a.2.cmp(&b.2))
        });
        let mut firsts = faces.chunk_by(|a, b| a.0 == b.0).map(|faces| faces[0]);
        firsts.any(|(.., is_underside)| !is_underside)
    }

    /// Visits each triangle's first contact and its point, in no fixed order. A sweep that starts no
    /// deeper than `slack` in a surface is free to leave it.
    pub fn cast(&self, sweep: &Sweep, slack: f64, mut visit: impl FnMut(Contact, DVec3)) {
        let half_line = sweep.direction * (sweep.length / 2.0);
        let middle = sweep.from + half_line;
        // The axes that can separate a box from a line: the box's own, and those across both.
        let meets = |center: DVec3, half: DVec3| {
            let (offset, half, reach) = (
                center - middle,
                half + sweep.radius + slack,
                half_line.abs(),
            );
            let roll = |it: DVec3| DVec3::new(it.y, it.z, it.x);
            let breadth = roll(half * roll(reach) + roll(half) * reach);
            offset.abs().cmple(half + reach).all()
                && offset.cross(half_line).abs().cmple(breadth).all()
        };
        let mut starts_on_surface = false;
        self.search(meets, |index| {
            let triangle = &self.triangles[index as usize];
            let is_on_plane = triangle.normal.dot(sweep.from - triangle.corners[0]).abs() <= slack;
            starts_on_surface |= is_on_plane && triangle.holds(sweep.from, slack);
            let contact = if sweep.radius > slack {
                cast_sphere(triangle, sweep, slack)
            } else {
                cast_ray(triangle, sweep, slack)
            };
            if let Some(contact) = contact {
                let center = sweep.at(contact.travelled);
                let gap = triangle.gap(center);
                visit(contact, center - gap.normal * gap.distance);
            }
        });
        if !starts_on_surface && self.is_inside(sweep.from) {
            let normal = (-sweep.direction).normalize_or(DVec3::X);
            visit(
                Contact {
                    travelled: 0.0,
                    normal,
                },
                sweep.from,
            );
        }
    }
}

fn cast_sphere(triangle: &Triangle, sweep: &Sweep, slack: f64) -> Option<Contact> {
    let start = triangle.gap(sweep.from);
    if start.distance - sweep.radius <= -slack {
        return Some(Contact {
            travelled: 0.0,
            normal: start.normal.normalize_or(triangle.normal),
        });
    }
    let contact = sweep.first_touch(|point| triangle.gap(point))?;
    // One that rolls along a floor does not trip over the seams between its triangles.
    let thinner = Sweep {
        radius: sweep.radius - slack,
        ..*sweep
    };
    let is_graze = -contact.normal.dot(sweep.direction) < 0.05
        && thinner.first_touch(|point| triangle.gap(point)).is_none();
    (!is_graze).then_some(contact)
}

fn cast_ray(triangle: &Triangle, ray: &Sweep, slack: f64) -> Option<Contact> {
    let ends = [ray.from, ray.at(ray.length)];
    let [from, to] = ends.map(|end| triangle.normal.dot(end - triangle.corners[0]));
    // A point on a surface, as of a blast on the floor, counts as being in front of it.
    let side = if from < -slack { -1.0 } else { 1.0 };
    let (from, to) = (from * side, to * side);
    let fraction = match (from <= slack, to < -slack, to <= slack) {
        (true, true, _) => 0.0,
        (false, true, _) => from / (from - to),
        (false, false, true) => 1.0,
        _ => return None,
    };
    let travelled = ray.length * fraction;
    // The margin closes the seams between triangles.
    triangle
        .holds(ray.at(travelled), slack / 4.0)
        .then_some(Contact {
            travelled,
            normal: triangle.normal * side,
        })
}
