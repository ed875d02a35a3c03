//! Any bytes as an OBJ or a glTF file: they are refused, or give a level in which paths and moves stay finite.
#![no_main]

use std::io;

use hecs_gas::hecs::World;
use hecs_gas::level::{Level, Model};
use hecs_gas::{Body, Channels, Pose, Scene, Vec3};

/// A bake's time grows with the floor's area, so larger models are scaled down to this many metres across.
const WIDEST: f32 = 24.0;

fn build(model: Model) -> Option<Level> {
    let builder = || Level::builder().max_drop(3.0);
    // An agent this large makes the first bake, which only measures the model, a coarse one.
    let coarse = builder().agent(1e3, 2e3).model(model.clone()).build();
    let (min, max) = coarse.map_or((Vec3::ZERO, Vec3::ONE), |level| level.bounds());
    let scale = (WIDEST / (max - min).max_element()).min(1.0);
    builder().model(model.scale(scale)).build().ok()
}

fn walk_about(mut level: Level) {
    let mut world = World::new();
    let (walker, body) = (world.spawn(()), Body::capsule(0.5, 1.8));
    let middles = level.triangles().map(|[a, b, c]| (a + b + c) / 3.0);
    let places: Vec<Vec3> = middles
        .take(6)
        .filter_map(|middle| level.stand_at(middle, body))
        .collect();
    for pair in places.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let mut corners = Vec::new();
        level.find_path(&world, from, to, &mut corners);
        assert!(corners.iter().all(|corner| corner.is_finite()));

        level.add_body(&mut world, walker, body, Pose::at(from));
        let walked = level.move_by(&mut world, walker, to - from, Channels::MOVEMENT);
        let flown = level.move_through_air(&mut world, walker, from - to, Channels::MOVEMENT);
        assert!(walked.is_finite() && flown.moved.is_finite());
        level.remove_body(&mut world, walker);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let no_other_file = |_: &str| Err(io::ErrorKind::NotFound.into());
    let models = [
        Model::from_obj(bytes),
        Model::from_gltf(bytes, no_other_file),
    ];
    for model in models.into_iter().flatten() {
        if let Some(level) = build(model) {
            walk_about(level);
        }
    }
});
