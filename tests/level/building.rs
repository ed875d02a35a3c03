use hecs_gas::level::{Level, LevelBuilder, MAX_TRIANGLES, Model};
use hecs_gas::{Body, Link, Up, Vec3};

use crate::keep::keep;
use crate::shapes::ground;
use crate::support::person;

#[test]
fn each_mistake_names_its_cause() {
    let sliver = [Vec3::ZERO, Vec3::X, Vec3::Y * 0.01];
    let cases: [(LevelBuilder, &str); 12] = [
        (Level::builder(), "the level is empty"),
        (
            Level::builder().triangles([[Vec3::X; 3]]),
            "the level is empty",
        ),
        (Level::builder().triangles([sliver]), "no floor with room"),
        (
            ground(4.0).triangles([[Vec3::NAN; 3]]),
            "triangle 12 has a corner that is not finite",
        ),
        (
            ground(4.0).block([1e6, 0.0, 0.0], [1.0; 3]),
            "triangle 12 reaches",
        ),
        (ground(9000.0), "too large or too intricate"),
        (
            ground(4.0).triangles(std::iter::repeat(sliver)),
            &format!("more than {MAX_TRIANGLES} triangles"),
        ),
        (ground(4.0).agent(0.0, 1.0), "agent radius is 0"),
        (ground(4.0).max_slope(90.0), "steepest slope is 90"),
        (ground(4.0).step_height(f32::NAN), "step height is NaN"),
        (
            (1..10).fold(ground(4.0), |it, n| it.agent(n as f32, 1.0)),
            "number of agent sizes is 9",
        ),
        (
            ground(4.0).link(Link::jump([0.0; 3], [9.0, 0.0, 0.0])),
            "link 0 has an end at [9, 0, 0]",
        ),
    ];
    for (level, cause) in cases {
        let error = level.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn triangles_with_no_area_change_nothing() {
    let degenerate = [
        [Vec3::Z; 3],
        [Vec3::Z, Vec3::Z, Vec3::X],
        [Vec3::ZERO, Vec3::ONE, Vec3::ONE * 2.0],
    ];
    let [plain, littered] =
        [ground(6.0), ground(6.0).triangles(degenerate)].map(|it| it.build().unwrap());
    assert!(plain.triangles().eq(littered.triangles()));
    assert!(plain.walkable(person()).eq(littered.walkable(person())));
}

#[test]
fn nobody_can_walk_inside_a_block() {
    let level = ground(12.0)
        .block([0.0, 0.0, 2.0], [6.0, 6.0, 4.0])
        .build()
        .unwrap();
    let is_inside = |quad: &[Vec3; 4]| quad[0].midpoint(quad[2]).abs().max_element() < 3.0;
    assert_eq!(level.walkable(person()).filter(is_inside).count(), 0);
    assert!(level.walkable(person()).any(|quad| quad[0].z == 4.0));
}

#[test]
fn the_ceiling_of_a_room_is_no_floor_but_a_lone_sheet_is() {
    let block = Level::builder()
        .block([0.0, 0.0, 2.0], [6.0, 6.0, 4.0])
        .build()
        .unwrap();
    let room = block.triangles().map(|[a, b, c]| [a, c, b]);
    let facing_down = [[-3.0, -3.0, 7.0], [0.0, 3.0, 7.0], [3.0, -3.0, 7.0]].map(Vec3::from);
    let level = Level::builder()
        .triangles(room)
        .triangles([facing_down])
        .build()
        .unwrap();
    let mut heights: Vec<f32> = level.walkable(person()).map(|quad| quad[0].z).collect();
    heights.sort_by(f32::total_cmp);
    heights.dedup();
    assert_eq!(heights, [0.0, 7.0]);
}

/// The keep, as an OBJ file in which Z is up.
fn keep_with_z_up() -> Model {
    let mut text = String::new();
    for triangle in keep().build().unwrap().triangles() {
        for corner in triangle {
            text += &format!("v {} {} {}\n", corner.x, corner.y, corner.z);
        }
        text += "f -3 -2 -1\n";
    }
    Model::from_obj(text.as_bytes()).unwrap()
}

#[test]
fn a_level_that_lies_on_its_side_is_refused_unless_its_axis_is_stated() {
    let with = |model: Model| Level::builder().model(model);
    let jump = Link::jump([0.0, -6.0, 0.0], [3.0, -6.0, 3.0]);
    let model = keep_with_z_up();
    for refused in [
        with(model.clone()),
        with(model.clone().up(Up::Y)).link(jump),
    ] {
        let error = refused.build().unwrap_err().to_string();
        assert!(error.contains("if its up axis is Z"), "{error}");
    }
    with(model.clone().up(Up::Y)).build().unwrap();
    with(model.up(Up::Z)).link(jump).build().unwrap();
}

#[test]
fn slabs_and_walls_that_are_inside_out_are_solid() {
    let level = keep().build().unwrap();
    let flipped = Level::builder().agent(0.4, 1.8);
    let flipped = flipped.triangles(level.triangles().map(|[a, b, c]| [a, c, b]));
    let (flipped, body) = (flipped.build().unwrap(), Body::capsule(0.4, 1.8));
    for point in [
        [0.0, 0.0, 0.0],
        [4.0, 0.0, 3.0],
        [-2.2, 5.5, 1.0],
        [7.0, 4.0, 3.0],
    ] {
        assert_eq!(
            flipped.stand_at(point, body),
            level.stand_at(point, body),
            "{point:?}"
        );
    }
}
