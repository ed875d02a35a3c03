//! Reads the triangles of a glTF 2 file's default scene, where its nodes put them.

mod buffers;
mod document;
mod meshes;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io;

use glam::{DMat4, DQuat, DVec3, Vec3};

use super::{LevelError, MAX_TRIANGLES};
use buffers::Buffers;
use document::{Document, Node};
use meshes::MeshReader;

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
    let mut reader = MeshReader::new(Buffers {
        document,
        binary_chunk,
        read_file,
        loaded: BTreeMap::new(),
        bytes_read: bytes.len(),
    });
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
