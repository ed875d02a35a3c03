//! The parts of a glTF 2 document that say where its triangles are.
//!
//! The format lets a whole number be written as `2.0`.

use serde::{Deserialize, Deserializer};

use crate::base::whole::{self, Whole};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
pub(super) struct Document {
    pub asset: Asset,
    #[serde(default)]
    pub extensions_required: Vec<String>,
    #[serde(default, deserialize_with = "optional")]
    pub scene: Option<usize>,
    #[serde(default)]
    pub scenes: Vec<Scene>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub meshes: Vec<Mesh>,
    #[serde(default)]
    pub accessors: Vec<Accessor>,
    #[serde(default)]
    pub buffer_views: Vec<View>,
    #[serde(default)]
    pub buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
pub(super) struct Asset {
    pub version: String,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default, deserialize_with = "list")]
    pub nodes: Vec<usize>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    #[serde(default, deserialize_with = "optional")]
    pub mesh: Option<usize>,
    #[serde(default, deserialize_with = "list")]
    pub children: Vec<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    #[serde(default)]
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    #[serde(default, deserialize_with = "optional")]
    pub indices: Option<usize>,
    #[serde(default, deserialize_with = "optional")]
    pub mode: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Attributes {
    #[serde(rename = "POSITION", default, deserialize_with = "optional")]
    pub position: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(default, deserialize_with = "optional")]
    pub buffer_view: Option<usize>,
    #[serde(default, deserialize_with = "whole::deserialize")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "whole::deserialize")]
    pub component_type: u32,
    #[serde(deserialize_with = "whole::deserialize")]
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    #[serde(deserialize_with = "whole::deserialize")]
    pub buffer: usize,
    #[serde(default, deserialize_with = "whole::deserialize")]
    pub byte_offset: usize,
    #[serde(deserialize_with = "whole::deserialize")]
    pub byte_length: usize,
    #[serde(default, deserialize_with = "optional")]
    pub byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

fn optional<'de, T: TryFrom<u64>, D: Deserializer<'de>>(from: D) -> Result<Option<T>, D::Error> {
    let number = Option::<Whole>::deserialize(from)?;
    number.map(Whole::narrow).transpose()
}

fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<usize>, D::Error> {
    let numbers = Vec::<Whole>::deserialize(from)?;
    numbers.into_iter().map(Whole::narrow).collect()
}
