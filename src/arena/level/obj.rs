//! Reads the vertices and faces of a Wavefront OBJ file. It is parsed here so that an error can name its line.

use glam::{DVec2, Vec3};

use super::{LevelError, MAX_TRIANGLES};

/// The time that it takes to cut up a face grows as the cube of its corners, at worst.
const MAX_FACE_CORNERS: usize = 256;
/// The statements of the format that say nothing about the shape of its polygons.
const IGNORED: &[&str] = &[
    "vt",
    "vn",
    "vp",
    "p",
    "l",
    "g",
    "o",
    "s",
    "mg",
    "mtllib",
    "usemtl",
    "maplib",
    "usemap",
    "bevel",
    "c_interp",
    "d_interp",
    "lod",
    "shadow_obj",
    "trace_obj",
    "ctech",
    "stech",
    "cstype",
    "deg",
    "bmat",
    "step",
    "curv",
    "curv2",
    "parm",
    "trim",
    "hole",
    "scrv",
    "sp",
    "end",
    "con",
];

pub(super) fn triangles(bytes: &[u8]) -> Result<Vec<[Vec3; 3]>, LevelError> {
    // Only names and comments can be other than ASCII, so no encoding needs to be told from another.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n");
    let mut reader = ObjReader::default();
    let mut statement = String::new();
    // The empty line ends a last one that asks to be continued.
    for (index, line) in text.split(['\n', '\r']).chain([""]).enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        statement.push_str(line.strip_suffix('\\').unwrap_or(line));
        statement.push(' ');
        if !line.ends_with('\\') {
            let read = reader.read(&statement);
            read.map_err(|problem| LevelError::damaged(format!("line {}", index + 1), problem))?;
            statement.clear();
        }
        if reader.triangles.len() > MAX_TRIANGLES {
            return Err(LevelError::TooManyTriangles);
        }
    }
    Ok(reader.triangles)
}

#[derive(Default)]
struct ObjReader {
    vertices: Vec<Vec3>,
    triangles: Vec<[Vec3; 3]>,
}

impl ObjReader {
    fn read(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            // A weight or a colour may follow the coordinates.
            Some("v") => {
                let mut next = || coordinate(words.next());
                self.vertices.push(Vec3::new(next()?, next()?, next()?));
            }
            Some("f" | "fo") => {
                let corners = words
                    .take(MAX_FACE_CORNERS + 1)
                    .map(|word| self.corner(word));
                let corners: Vec<Vec3> = corners.collect::<Result<_, _>>()?;
                if !(3..=MAX_FACE_CORNERS).contains(&corners.len()) {
                    return Err(format!(
                        "a face must have from 3 to {MAX_FACE_CORNERS} corners"
                    ));
                }
                cut_up(corners, &mut self.triangles);
            }
            Some("surf") => return Err("curved surfaces are not read: export polygons".to_owned()),
            Some(word) if !IGNORED.contains(&word) => {
                return Err(format!("{} is no statement of an OBJ file", quoted(word)));
            }
            _ => {}
        }
        Ok(())
    }

    /// A corner is `vertex/texture/normal`. Vertices count from 1, or back from -1.
    fn corner(&self, word: &str) -> Result<Vec3, String> {
        let number = word.split('/').next().and_then(|it| it.parse::<i64>().ok());
        let number =
            number.ok_or_else(|| format!("{} is not the number of a vertex", quoted(word)))?;
        let count = self.vertices.len();
        let index = if number < 0 {
            count as i64 + number
        } else {
            number - 1
        };
        let vertex = usize::try_from(index)
            .ok()
            .and_then(|index| self.vertices.get(index));
        let missing =
            || format!("a face names vertex {number}, but {count} come before it, counted from 1");
        vertex.copied().ok_or_else(missing)
    }
}

fn coordinate(word: Option<&str>) -> Result<f32, String> {
    let word = word.ok_or("a vertex needs three coordinates")?;
    match word.parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("the coordinate {} is not finite", quoted(word))),
        Err(_) => Err(format!("the coordinate {} is not a number", quoted(word))),
    }
}

/// Short and printable, since a file that is not text has long words of anything.
fn quoted(word: &str) -> String {
    let start: String = word.chars().take(24).flat_map(char::escape_debug).collect();
    format!("`{start}`")
}

/// Cuts ears off a face until it is one triangle. A fan would cover the notch of an L-shaped floor.
fn cut_up(mut corners: Vec<Vec3>, triangles: &mut Vec<[Vec3; 3]>) {
    let spokes = corners
        .windows(2)
        .map(|pair| [0, 1].map(|end| (pair[end] - corners[0]).as_dvec3()));
    let normal: glam::DVec3 = spokes.map(|[a, b]| a.cross(b)).sum();
    // Seen along the axis that it faces most, from the side on which it runs counter-clockwise.
    let axis = normal.abs().max_position();
    let flat = |corner: Vec3| {
        let [x, y] = [1, 2].map(|turn| f64::from(corner[(axis + turn) % 3]));
        DVec2::new(x, if normal[axis] < 0.0 { -y } else { y })
    };
    while corners.len() >= 3 {
        let around = |tip: usize| {
            [corners.len() - 1, 0, 1].map(|step| corners[(tip + step) % corners.len()])
        };
        let is_ear = |&tip: &usize| {
            let [a, b, c] = around(tip).map(flat);
            let is_inside = |other: DVec2| {
                let is_left =
                    |(from, to): (DVec2, DVec2)| (to - from).perp_dot(other - from) >= 0.0;
                ![a, b, c].contains(&other) && [(a, b), (b, c), (c, a)].into_iter().all(is_left)
            };
            (b - a).perp_dot(c - b) > 0.0 && !corners.iter().copied().map(flat).any(is_inside)
        };
        // A face with no area, or one that crosses itself, may have no ear.
        let tip = (1..corners.len()).chain([0]).find(is_ear).unwrap_or(1);
        triangles.push(around(tip));
        corners.remove(tip);
    }
}
