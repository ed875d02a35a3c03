//! Finds the shapes that a level's triangles make. Only the closed ones have an inside.

use std::collections::HashMap;

use glam::DVec3;

/// What a triangle is a part of. Each is named by the index of its first triangle.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    /// The closed shape that it is an outward face of.
    pub solid: Option<u32>,
    /// The triangles that are joined to it edge to edge, and wound as it is.
    pub sheet: u32,
}

/// What each triangle is a part of.
///
/// A shape is closed when each of its edges is run along as often in one direction as in the other.
/// One whose faces point inward is a room, and no solid.
pub(super) fn memberships(triangles: &[[DVec3; 3]]) -> Vec<Membership> {
    // Exporters repeat a vertex for each of its normals, so vertices are told apart by place alone.
    let mut vertices = HashMap::new();
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (triangle, corners) in (0u32..).zip(triangles) {
        let [a, b, c] = corners.map(|corner| {
            let next = vertices.len() as u32;
            let place = (corner + 0.0).to_array().map(f64::to_bits);
            *vertices.entry(place).or_insert(next)
        });
        for (from, to) in [(a, b), (b, c), (c, a)]
            .into_iter()
            .filter(|(from, to)| from != to)
        {
            let direction: i32 = if from < to { 1 } else { -1 };
            edges.push(((from.min(to), from.max(to)), triangle, direction));
        }
    }
    edges.sort_unstable();

    let mut shapes = Shapes((0..triangles.len() as u32).collect());
    let mut sheets = Shapes(shapes.0.clone());
    let mut at_open_edges = Vec::new();
    for users in edges.chunk_by(|a, b| a.0 == b.0) {
        let (_, first, _) = users[0];
        for &(_, triangle, _) in users {
            shapes.join(first, triangle);
        }
        if users.iter().map(|&(.., direction)| direction).sum::<i32>() != 0 {
            at_open_edges.push(first);
        } else if let [_, (_, second, _)] = *users {
            sheets.join(first, second);
        }
    }

    // The signed volume of each shape, and what it would be if no part cancelled another.
    let mut volumes = vec![[0.0; 2]; triangles.len()];
    for (triangle, corners) in (0..).zip(triangles) {
        let shape = shapes.of(triangle) as usize;
        let [a, b, c] = corners.map(|corner| corner - triangles[shape][0]);
        let volume = a.dot(b.cross(c));
        volumes[shape][0] += volume;
        volumes[shape][1] += volume.abs();
    }
    for triangle in at_open_edges {
        volumes[shapes.of(triangle) as usize][0] = 0.0;
    }
    let is_solid = |&shape: &u32| volumes[shape as usize][0] > 1e-9 * volumes[shape as usize][1];
    let membership = |triangle| Membership {
        solid: Some(shapes.of(triangle)).filter(is_solid),
        sheet: sheets.of(triangle),
    };
    (0..triangles.len() as u32).map(membership).collect()
}

/// Disjoint sets. Each triangle names another of its shape, and the first names itself.
struct Shapes(Vec<u32>);

impl Shapes {
    fn of(&mut self, mut triangle: u32) -> u32 {
        while self.0[triangle as usize] != triangle {
            let skipped = self.0[self.0[triangle as usize] as usize];
            self.0[triangle as usize] = skipped;
            triangle = skipped;
        }
        triangle
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.of(a), self.of(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
