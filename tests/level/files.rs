use std::io;

use hecs_gas::level::{Level, LevelError, Model};
use hecs_gas::{Up, Vec3};
use serde_json::{Value, json};

use crate::shapes::Dice;

const SQUARE: &str = "v 0 1 0\nv 4 1 0\nv 4 1 -6\nv 0 1 -6\nf 1 2 3 4\n";

fn triangles(model: Model) -> Vec<[Vec3; 3]> {
    Level::builder()
        .model(model)
        .build()
        .unwrap()
        .triangles()
        .collect()
}

fn square() -> Vec<[Vec3; 3]> {
    let [a, b, c, d] =
        [[0.0, 0.0], [4.0, 0.0], [4.0, 6.0], [0.0, 6.0]].map(|[x, y]| Vec3::new(x, y, 1.0));
    vec![[a, b, c], [a, c, d]]
}

#[test]
fn an_obj_file_is_read_however_it_is_written() {
    let utf16: Vec<u8> = format!("\u{feff}{SQUARE}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let exported = b"# caf\xe9\nmtllib a.mtl\no Floor\nv 0 1 0 1\nv 4e0 +1 0 .5 .5 .5\n\tv  4 1 \\\n -6\nv 0 1 -6 # last\n\
        vt 0 0\nvn 0 1 0\ns off\nl 1 2\nf 1/1/1 2//1 -2/1 -1";
    let [windows, mac] = ["\r\n", "\r"].map(|end| SQUARE.replace('\n', end));
    for bytes in [
        SQUARE.as_bytes(),
        windows.as_bytes(),
        mac.as_bytes(),
        &utf16,
        exported,
    ] {
        assert_eq!(triangles(Model::from_obj(bytes).unwrap()), square());
    }
    let upright = Model::from_obj(b"v 0 0 2\nv 8 0 2\nv 8 12 2\nv 0 12 2\nf 1 2 3 4").unwrap();
    assert_eq!(triangles(upright.up(Up::Z).scale(0.5)), square());
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let corners = "v 6 0 0\nv 6 2 0\nv 2 2 0\nv 2 6 0\nv 0 6 0\nv 0 0 0\n";
    for face in ["f 2 3 4 5 6 1", "f 4 3 2 1 6 5"] {
        let model = Model::from_obj(format!("{corners}{face}").as_bytes()).unwrap();
        let areas = triangles(model.up(Up::Z))
            .into_iter()
            .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0);
        assert_eq!(areas.sum::<f32>(), 20.0);
    }
}

#[test]
fn a_bad_obj_file_names_its_line() {
    for (text, cause) in [
        ("", "the level is empty"),
        ("v 0 0 0\n", "the level is empty"),
        ("\nv 0 0", "line 2: a vertex needs three coordinates"),
        ("v 0 nan 0", "line 1: the coordinate `nan` is not finite"),
        ("v 0 1e99 0", "line 1: the coordinate `1e99` is not finite"),
        ("v 0,5 0 0", "line 1: the coordinate `0,5` is not a number"),
        (
            "v 0 0 0\nf 1 1 2",
            "line 2: a face names vertex 2, but 1 come before it",
        ),
        ("v 0 0 0\nf 1 1 0", "line 2: a face names vertex 0"),
        (
            "v 0 0 0\nf 1 1 -9223372036854775808",
            "line 2: a face names vertex -9",
        ),
        ("v 0 0 0\nf 1 1", "line 2: a face must have from 3"),
        ("\0\0\0", "line 1: `\\0\\0\\0` is no statement"),
    ] {
        let error = Model::from_obj(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// The square at half its size, under nodes that double it and lift it. Also its buffer.
fn gltf() -> (Value, Vec<u8>) {
    let positions = [
        [0.0f32, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [2.0, 0.0, -3.0],
        [0.0, 0.0, -3.0],
    ];
    let mut buffer: Vec<u8> = positions
        .as_flattened()
        .iter()
        .flat_map(|it| it.to_le_bytes())
        .collect();
    buffer.extend([0u16, 1, 2, 0, 2, 3].iter().flat_map(|it| it.to_le_bytes()));
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [0, 1, 0], "children": [1] }, { "scale": [2, 2, 2], "mesh": 0 }, { "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "byteLength": 60 }],
    });
    (document, buffer)
}

fn glb(document: &Value, buffer: &[u8]) -> Vec<u8> {
    let json = document.to_string();
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let total = length(28 + json.len() + buffer.len());
    [
        b"glTF",
        &length(2)[..],
        &total,
        &length(json.len()),
        b"JSON",
        json.as_bytes(),
        &length(buffer.len()),
        b"BIN\0",
        buffer,
    ]
    .concat()
}

fn read(bytes: &[u8]) -> Result<Model, LevelError> {
    Model::from_gltf(bytes, |_| Err(io::ErrorKind::NotFound.into()))
}

#[test]
fn a_gltf_file_is_read_with_its_buffer_inside_or_beside_it() {
    let (mut document, buffer) = gltf();
    assert_eq!(triangles(read(&glb(&document, &buffer)).unwrap()), square());

    let data = "AAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAQAAAAAAAAEDAAAAAAAAAAAAAAEDAAAABAAIAAAACAAMA";
    document["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    assert_eq!(
        triangles(read(document.to_string().as_bytes()).unwrap()),
        square()
    );

    let folder = tempfile::tempdir().unwrap();
    document["buffers"][0]["uri"] = "the%20floor.bin".into();
    document["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 }, "mode": 6 });
    std::fs::write(folder.path().join("Room.GLTF"), document.to_string()).unwrap();
    std::fs::write(folder.path().join("the floor.bin"), buffer).unwrap();
    assert_eq!(
        triangles(Model::open(folder.path().join("Room.GLTF")).unwrap()),
        square()
    );
}

#[test]
fn a_gltf_file_may_write_its_whole_numbers_with_a_point() {
    fn add_points(json: &mut Value) {
        match json {
            Value::Number(number) => *json = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(add_points),
            Value::Object(fields) => fields.values_mut().for_each(add_points),
            _ => {}
        }
    }
    let (mut document, buffer) = gltf();
    add_points(&mut document);
    assert_eq!(triangles(read(&glb(&document, &buffer)).unwrap()), square());

    document["scene"] = 0.5.into();
    let error = read(&glb(&document, &buffer)).unwrap_err().to_string();
    assert!(error.contains("`0.5`, expected a whole number"), "{error}");
}

#[test]
fn a_bad_gltf_file_names_its_part() {
    for (pointer, value, cause) in [
        ("/asset/version", json!("1.0"), "only glTF 2"),
        (
            "/nodes/0/children/0",
            json!(0),
            "node 0: it has two parents",
        ),
        (
            "/nodes/1/mesh",
            json!(7),
            "node 1: it names mesh 7, but there are 1",
        ),
        (
            "/nodes/1/scale/0",
            json!(1e300),
            "node 1: it puts a vertex at a place that is not finite",
        ),
        (
            "/accessors/0/count",
            json!(3),
            "primitive 0: it names vertex 3",
        ),
        (
            "/accessors/0/count",
            json!(u32::MAX),
            "accessor 0: it runs past the end",
        ),
        ("/accessors/1/count", json!(0), "the level is empty"),
        ("/accessors/1/count", json!(5), "whole triangles"),
        (
            "/bufferViews/0/byteLength",
            json!(61),
            "buffer view 0: it runs past the end",
        ),
        (
            "/buffers/0",
            json!({ "uri": "gone.bin" }),
            "`gone.bin` cannot be read: it does not exist",
        ),
        (
            "/buffers/0",
            json!({ "uri": "/floor.bin" }),
            "a path relative to the file",
        ),
        ("/meshes", json!(3), "its JSON: invalid type"),
    ] {
        let (mut document, buffer) = gltf();
        *document.pointer_mut(pointer).unwrap() = value;
        let error = read(&glb(&document, &buffer)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error_and_a_changed_byte_is_no_panic() {
    let (document, buffer) = gltf();
    let whole = glb(&document, &buffer);
    for length in 0..whole.len() {
        assert!(read(&whole[..length]).is_err(), "{length}");
    }
    let mut dice = Dice::new(4);
    let refused = (0..2000).filter(|_| {
        let mut bytes = whole.clone();
        bytes[dice.below(whole.len())] = b"0129-\xff\x7f"[dice.below(7)];
        read(&bytes).is_err()
    });
    assert!(refused.count() > 1000);
}
