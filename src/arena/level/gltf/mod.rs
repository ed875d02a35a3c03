//! Reads the triangles of a glTF 2 file's default scene, where its nodes put them.

mod buffers;
mod document;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use glam::{DMat4, DQuat, DVec3, Vec3};

use super::{LevelError, MAX_TRIANGLES};
use buffers::Buffers;
use document::{Document, Node, Primitive};

/// The numbers that glTF has for the types of a component, and for the ways to join vertices.
const U8: u32 = 5121;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// Extensions that start with one of these change only how a file looks.
const HARMLESS_EXTENSIONS: &[&str] = &[
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
];

pub(super) fn triangles(
    bytes: &[u8],
    read_file: &mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Vec<[Vec3; 3]>, LevelError> {
    let (json, binary_chunk) = buffers::split(bytes)?;
    let document = &parse(json)?;
    let mut reader = MeshReader {
        buffers: Buffers {
            document,
            binary_chunk,
            read_file,
            loaded: BTreeMap::new(),
            bytes_read: bytes.len(),
        },
        positions: BTreeMap::new(),
        vertices_read: 0,
    };
    let mut meshes = BTreeMap::new();
    let mut triangles = Vec::new();
    for (node, mesh, transform) in placed_meshes(document)? {
        let place = format!("node {node}");
        let own = match meshes.entry(mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(reader.mesh(mesh, &place)?),
        };
        if triangles.len() + own.len() > MAX_TRIANGLES {
            return Err(LevelError::TooManyTriangles);
        }
        let is_mirrored = transform.determinant() < 0.0;
        for &[a, b, c] in own.iter() {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let corners =
                corners.map(|corner| transform.transform_point3(corner.as_dvec3()).as_vec3());
            if !corners.iter().all(|corner| corner.is_finite()) {
                return Err(LevelError::damaged(
                    place,
                    "it puts a vertex at a place that is not finite",
                ));
            }
            triangles.push(corners);
        }
    }
    Ok(triangles)
}

fn parse(json: &[u8]) -> Result<Document, LevelError> {
    let (text, ..) = encoding_rs::UTF_8.decode(json);
    // Some exporters pad the JSON chunk with zeros.
    let document: Document = serde_json::from_str(text.trim_end_matches('\0'))
        .map_err(|error| LevelError::damaged("its JSON", error.to_string()))?;
    if !document.asset.version.starts_with("2.") {
        let problem = format!(
            "it is version {:?}, but only glTF 2 is read",
            document.asset.version
        );
        return Err(LevelError::damaged("`asset`", problem));
    }
    let is_harmless = |name: &&String| {
        HARMLESS_EXTENSIONS
            .iter()
            .any(|start| name.starts_with(start))
    };
    if let Some(name) = document
        .extensions_required
        .iter()
        .find(|name| !is_harmless(name))
    {
        let problem = format!("{name:?} is not read: export without compression or quantization");
        return Err(LevelError::damaged("`extensionsRequired`", problem));
    }
    Ok(document)
}

/// One of a list, which `user` names by its index.
fn item<'a, T>(list: &'a [T], index: usize, what: &str, user: &str) -> Result<&'a T, LevelError> {
    let problem = || format!("it names {what} {index}, but there are {}", list.len());
    list.get(index)
        .ok_or_else(|| LevelError::damaged(user, problem()))
}

/// Each node of the scene that has a mesh, with that mesh and where it goes.
fn placed_meshes(document: &Document) -> Result<Vec<(usize, usize, DMat4)>, LevelError> {
    if document.scenes.is_empty() {
        return Err(LevelError::damaged(
            "`scenes`",
            "there is none, so the level is empty",
        ));
    }
    let scene = item(
        &document.scenes,
        document.scene.unwrap_or(0),
        "scene",
        "`scene`",
    )?;
    let mut pending: Vec<_> = scene
        .nodes
        .iter()
        .rev()
        .map(|&node| (node, DMat4::IDENTITY))
        .collect();
    let mut is_seen = vec![false; document.nodes.len()];
    let mut placed = Vec::new();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&document.nodes, index, "node", "the scene")?;
        let damaged = |problem| Err(LevelError::damaged(format!("node {index}"), problem));
        if std::mem::replace(&mut is_seen[index], true) {
            return damaged("it has two parents, or is its own ancestor");
        }
        if node.extensions.instancing.is_some() {
            return damaged("GPU instances are not read: export them as nodes");
        }
        let transform = parent * transform_of(node);
        placed.extend(node.mesh.map(|mesh| (index, mesh, transform)));
        pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    Ok(placed)
}

fn transform_of(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return DMat4::from_cols_array(matrix);
    }
    DMat4::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, DVec3::from),
        node.rotation
            .map_or(DQuat::IDENTITY, |it| DQuat::from_array(it).normalize()),
        node.translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

struct MeshReader<'a> {
    buffers: Buffers<'a>,
    /// By accessor, since many primitives may share one.
    positions: BTreeMap<usize, Vec<Vec3>>,
    vertices_read: usize,
}

impl MeshReader<'_> {
    fn mesh(&mut self, index: usize, user: &str) -> Result<Vec<[Vec3; 3]>, LevelError> {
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
