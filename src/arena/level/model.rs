//! The triangles of a file.

use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::{LevelError, MAX_FILE_BYTES, gltf, obj};
use crate::base::scene::Up;

/// The triangles of an OBJ or glTF file, for [`LevelBuilder::model`](super::LevelBuilder::model).
///
/// Materials, normals, lines and points are left out.
#[derive(Clone, Debug)]
#[must_use]
pub struct Model {
    triangles: Arc<[[Vec3; 3]]>,
    /// `None` until the game says.
    up: Option<Up>,
    pub(super) scale: f32,
}

impl Model {
    /// Reads a `.obj`, `.gltf` or `.glb` file, and the buffers that it names beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LevelError> {
        let path = path.as_ref();
        Self::read(&path.to_string_lossy(), |beside| match beside {
            None => read_file(path),
            Some(name) => read_file(&path.with_file_name(name)),
        })
    }

    /// Reads the text of a Wavefront OBJ file.
    pub fn from_obj(bytes: &[u8]) -> Result<Self, LevelError> {
        Self::new(bytes, obj::triangles)
    }

    /// Reads the default scene of a glTF 2 file, as text or binary.
    ///
    /// `buffer` is asked for each other file that holds its triangles, by its path from this one.
    pub fn from_gltf(
        bytes: &[u8],
        mut buffer: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, LevelError> {
        Self::new(bytes, |bytes| gltf::triangles(bytes, &mut buffer))
    }

    /// Reads a file of the kind that its name says. `read` gives the bytes of the file itself, for
    /// `None`, and of those beside it.
    pub(crate) fn read(
        name: &str,
        mut read: impl FnMut(Option<&str>) -> io::Result<Vec<u8>>,
    ) -> Result<Self, LevelError> {
        let extension = Path::new(name)
            .extension()
            .map(|it| it.to_ascii_lowercase());
        let is_obj = match extension.as_ref().and_then(|it| it.to_str()) {
            Some("obj") => true,
            Some("gltf" | "glb") => false,
            _ => return Err(LevelError::Format),
        };
        let bytes = read(None).map_err(|error| unreadable(name, &error))?;
        if is_obj {
            Self::from_obj(&bytes)
        } else {
            Self::from_gltf(&bytes, |name| read(Some(name)))
        }
    }

    fn new(
        bytes: &[u8],
        parse: impl FnOnce(&[u8]) -> Result<Vec<[Vec3; 3]>, LevelError>,
    ) -> Result<Self, LevelError> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(LevelError::FileTooLarge);
        }
        let triangles = if bytes.is_empty() {
            Vec::new()
        } else {
            parse(bytes)?
        };
        if triangles.is_empty() {
            return Err(LevelError::Empty);
        }
        Ok(Self {
            triangles: triangles.into(),
            up: None,
            scale: 1.0,
        })
    }

    /// Which axis points up in the file. The default is Y, as glTF requires and Blender exports.
    ///
    /// Until this is called, a level that seems to lie on its side is [refused](LevelError::UpAxis).
    pub fn up(self, up: Up) -> Self {
        Self {
            up: Some(up),
            ..self
        }
    }

    /// How many of the game's units one of the file's is: 0.01 for centimetres in a game of metres.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    pub(super) fn has_stated_axis(&self) -> bool {
        self.up.is_some()
    }

    pub(super) fn axis(&self) -> Up {
        self.up.unwrap_or(Up::Y)
    }

    pub(super) fn other_axis(&self) -> Up {
        match self.axis() {
            Up::Y => Up::Z,
            Up::Z => Up::Y,
        }
    }

    /// Its triangles, if `up` points up in the file.
    pub(super) fn on_map(&self, up: Up) -> impl Iterator<Item = [DVec3; 3]> {
        let to_map = move |corner: Vec3| {
            let upright = up.ground(corner).extend(up.height(corner));
            (upright * self.scale).as_dvec3()
        };
        self.triangles
            .iter()
            .map(move |corners| corners.map(to_map))
    }
}

pub(super) fn unreadable(file: &str, error: &io::Error) -> LevelError {
    let reason = match error.kind() {
        io::ErrorKind::FileTooLarge => return LevelError::FileTooLarge,
        io::ErrorKind::NotFound => "it does not exist".to_owned(),
        _ => error.to_string(),
    };
    let file = file.to_owned();
    LevelError::Unreadable { file, reason }
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a pipe could block for ever.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::new();
    let mut file = fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1);
    file.read_to_end(&mut bytes).map(|_| bytes)
}
