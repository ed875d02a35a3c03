use hecs_gas::Vec3;
use hecs_gas::level::Level;

use crate::shapes::ground;
use crate::support::{Stage, assert_near};

#[test]
fn a_blast_on_a_thin_floor_reaches_up_and_not_down() {
    let stage = Stage::new(ground(8.0).ramp([-3.0, 0.0, 3.1], [3.0, 0.0, 3.7], 6.0));
    for x in -9..=9 {
        let from = Vec3::new(x as f32 * 0.3, 0.1, 9.0);
        let blast = stage.sweep(from, from.with_z(0.0), 0.0)[0].point;
        assert_eq!(stage.sweep(blast, [0.0, 2.0, 4.5], 0.0), []);
        assert_eq!(stage.sweep(blast, [0.0, 2.0, 0.9], 0.0)[0].distance, 0.0);
    }
}

#[test]
fn a_floor_that_is_wound_downward_is_still_a_floor() {
    let corners = [[-9.0, -9.0, 0.0], [0.0, 9.0, 0.0], [9.0, -9.0, 0.0]];
    let stage = Stage::new(Level::builder().triangles([corners.map(Vec3::from)]));
    assert_eq!(stage.sweep(Vec3::ZERO, [1.0, 0.0, 1.0], 0.0), []);
    assert_eq!(stage.sweep(Vec3::Z, Vec3::NEG_Z, 0.0)[0].normal, Vec3::Z);
}

#[test]
fn nothing_slips_through_a_seam_or_trips_on_one() {
    let stage = Stage::new(ground(8.0));
    for step in -30..=30 {
        let on_seam = Vec3::new(1.0, 1.0, 0.0) * step as f32 * 0.11;
        let hits = stage.sweep(
            on_seam + Vec3::new(0.3, -0.7, 2.0),
            on_seam - Vec3::new(0.03, -0.07, 0.2),
            0.0,
        );
        assert_near(hits[0].point, on_seam, 1e-5);
    }
    assert_eq!(stage.sweep([-3.0, 1.0, 0.3], [3.0, -1.0, 0.3], 0.3), []);
}
