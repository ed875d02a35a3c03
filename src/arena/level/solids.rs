//! Finds the shapes that a level's triangles make. Only the closed ones have an inside.

use std::collections::HashMap;

use glam::DVec3;

use crate::base::terrain::Agent;

/// What a triangle is a part of. Each is named by the index of its first triangle.
#[derive(Clone, Copy)]
pub(super) struct Membership {
    /// The closed shape that it is an outward face of.
    pub solid: Option<u32>,
    /// The triangles that are joined to it edge to edge, and wound as it is.
    pub sheet: u32,
    /// Whether it is a face of a solid that was wound the wrong way, and must be turned over.
    pub is_inside_out: bool,
}

/// What each triangle is a part of.
///
/// A shape is closed when each of its edges is run along as often in one direction as in the other.
/// One whose faces point inward is a room, unless it is too low or too thin for the `smallest` agent.
pub(super) fn memberships(triangles: &[[DVec3; 3]], smallest: Agent) -> Vec<Membership> {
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

    let mut measures = vec![Measures::NOTHING; triangles.len()];
    for (triangle, &corners) in (0..).zip(triangles) {
        let shape = shapes.of(triangle) as usize;
        measures[shape].add(corners, triangles[shape][0]);
    }
    for triangle in at_open_edges {
        measures[shapes.of(triangle) as usize].volume = 0.0;
    }
    let membership = |triangle| {
        let shape = shapes.of(triangle);
        let measured = measures[shape as usize];
        let is_closed = measured.volume.abs() > 1e-9 * measured.unsigned_volume;
        let is_inside_out = is_closed && measured.volume < 0.0 && !measured.could_hold(smallest);
        let is_solid = is_closed && measured.volume > 0.0 || is_inside_out;
        Membership {
            solid: is_solid.then_some(shape),
            sheet: sheets.of(triangle),
            is_inside_out,
        }
    };
    (0..triangles.len() as u32).map(membership).collect()
}

/// The size of a shape.
#[derive(Clone, Copy)]
struct Measures {
    /// Below zero if its faces point inward.
    volume: f64,
    /// What that would be if no part cancelled another.
    unsigned_volume: f64,
    area: f64,
    bottom: f64,
    top: f64,
}

impl Measures {
    const NOTHING: Self = Self {
        volume: 0.0,
        unsigned_volume: 0.0,
        area: 0.0,
        bottom: f64::INFINITY,
        top: f64::NEG_INFINITY,
    };

    /// `origin` is the same for all of a shape's triangles, and near them to keep the digits.
    fn add(&mut self, corners: [DVec3; 3], origin: DVec3) {
        let [a, b, c] = corners.map(|corner| corner - origin);
        let volume = a.dot(b.cross(c)) / 6.0;
        self.volume += volume;
        self.unsigned_volume += volume.abs();
        self.area += (b - a).cross(c - a).length() / 2.0;
        self.bottom = self.bottom.min(a.z.min(b.z).min(c.z));
        self.top = self.top.max(a.z.max(b.z).max(c.z));
    }

    fn could_hold(self, agent: Agent) -> bool {
        // Exactly so for a wide slab, however it is turned.
        let thickness = 2.0 * self.volume.abs() / self.area;
        self.top - self.bottom >= agent.height.into() && thickness >= agent.radius.into()
    }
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
