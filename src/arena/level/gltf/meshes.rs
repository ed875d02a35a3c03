//! Reads the triangles of one of a glTF file's meshes, in its own coordinates.

use std::collections::BTreeMap;

use glam::Vec3;

use super::buffers::Buffers;
use super::document::Primitive;
use super::item;
use crate::arena::level::{LevelError, MAX_TRIANGLES};

/// The numbers that glTF has for the types of a component, and for the ways to join vertices.
const U8: u32 = 5121;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) struct MeshReader<'a> {
    buffers: Buffers<'a>,
    /// By accessor, since many primitives may share one.
    positions: BTreeMap<usize, Vec<Vec3>>,
    vertices_read: usize,
}

impl<'a> MeshReader<'a> {
    pub fn new(buffers: Buffers<'a>) -> Self {
        Self {
            buffers,
            positions: BTreeMap::new(),
            vertices_read: 0,
        }
    }

    /// `user` says what names the mesh, for errors.
    pub fn mesh(&mut self, index: usize, user: &str) -> Result<Vec<[Vec3; 3]>, LevelError> {
        let mesh = item(&self.buffers.document.meshes, index, "mesh", user)?;
        let mut triangles = Vec::new();
        for (number, primitive) in mesh.primitives.iter().enumerate() {
            let place = format!("mesh {index}, primitive {number}");
            self.primitive(primitive, &place, &mut triangles)?;
            if triangles.len() > MAX_TRIANGLES {
                return Err(LevelError::TooManyTriangles);
            }
        }
        Ok(triangles)
    }

    fn primitive(
        &mut self,
        primitive: &Primitive,
        place: &str,
        out: &mut Vec<[Vec3; 3]>,
    ) -> Result<(), LevelError> {
        let mode = primitive.mode.unwrap_or(TRIANGLES);
        if mode > FAN {
            return Err(LevelError::damaged(
                place,
                format!("there is no mode {mode}"),
            ));
        }
        // The lesser modes are points and lines.
        let Some(accessor) = primitive.attributes.position.filter(|_| mode >= TRIANGLES) else {
            return Ok(());
        };
        self.load_positions(accessor, place)?;
        let indices = primitive
            .indices
            .map(|it| self.indices(it, place))
            .transpose()?;
        let positions = &self.positions[&accessor];
        let vertex = |&index: &usize| item(positions, index, "vertex", place).copied();
        let corners: Vec<Vec3> = match indices {
            Some(indices) => indices.iter().map(vertex).collect::<Result<_, _>>()?,
            None => positions.clone(),
        };
        let threes = corners.windows(3);
        match mode {
            TRIANGLES if !corners.len().is_multiple_of(3) => {
                return Err(LevelError::damaged(
                    place,
                    "its corners do not make whole triangles",
                ));
            }
            TRIANGLES => out.extend(corners.as_chunks().0),
            // Every other triangle of a strip runs the other way round.
            STRIP => out.extend(
                threes
                    .enumerate()
                    .map(|(index, it)| [it[0], it[1 + index % 2], it[2 - index % 2]]),
            ),
            _ => out.extend(threes.map(|it| [corners[0], it[1], it[2]])),
        }
        Ok(())
    }

    fn load_positions(&mut self, index: usize, user: &str) -> Result<(), LevelError> {
        if self.positions.contains_key(&index) {
            return Ok(());
        }
        let accessor = item(&self.buffers.document.accessors, index, "accessor", user)?;
        let damaged = |problem| Err(LevelError::damaged(format!("accessor {index}"), problem));
        if (accessor.component_type, accessor.shape.as_str()) != (F32, "VEC3") {
            return damaged("a position must be three floats".to_owned());
        }
        let position = |bytes: &[u8]| {
            Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])))
        };
        let positions: Vec<Vec3> = self
            .buffers
            .elements(index, accessor, 12)?
            .map(position)
            .collect();
        if let Some(vertex) = positions.iter().position(|it| !it.is_finite()) {
            return damaged(format!("vertex {vertex} is not finite"));
        }
        // Accessors may overlap, so a small file can name any number of vertices.
        self.vertices_read += positions.len();
        if self.vertices_read > 8 * MAX_TRIANGLES {
            return Err(LevelError::TooManyTriangles);
        }
        self.positions.insert(index, positions);
        Ok(())
    }

    fn indices(&mut self, index: usize, user: &str) -> Result<Vec<usize>, LevelError> {
        let accessor = item(&self.buffers.document.accessors, index, "accessor", user)?;
        let size = match (accessor.component_type, accessor.shape.as_str()) {
            (U8, "SCALAR") => 1,
            (U16, "SCALAR") => 2,
            (U32, "SCALAR") => 4,
            _ => {
                return Err(LevelError::damaged(
                    format!("accessor {index}"),
                    "an index must be a whole number",
                ));
            }
        };
        let elements = self.buffers.elements(index, accessor, size)?;
        if accessor.count > 3 * MAX_TRIANGLES {
            return Err(LevelError::TooManyTriangles);
        }
        let little_endian = |bytes: &[u8]| {
            bytes
                .iter()
                .rfold(0, |high, &byte| high << 8 | usize::from(byte))
        };
        Ok(elements.map(little_endian).collect())
    }
}
