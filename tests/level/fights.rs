//! Whole fights in a level, from scenarios.

use hecs_gas::scenario::Scenario;
use hecs_gas::{Content, ContentError, Registry, Simulation, Sources};

use crate::shapes::{STOREY, tower};
use crate::support::standing;

const ACTORS: &str = r#"(actors: {
    "scout": (radius: 0.4, height: 1.8, speed: 5),
    "ogre": (radius: 1, height: 2.6, speed: 5),
})"#;

/// In centimetres with Y up: a hall, a gallery at 300 over its east end, and a ramp 150 wide.
const HALL: &str = "v -800 0 400\nv 800 0 400\nv 800 0 -400\nv -800 0 -400\nf 1 2 3 4
v 300 300 400\nv 800 300 400\nv 800 300 -400\nv 300 300 -400\nf 5 6 7 8
v -400 0 75\nv 300 300 75\nv 300 300 -75\nv -400 0 -75\nf 9 10 11 12";

fn load(fields: &str) -> Result<Scenario, ContentError> {
    let text = format!("(version: 1, define: {ACTORS}, {fields})");
    let sources = Sources::new()
        .with("maps/hall.obj", HALL)
        .with("maps/z_up.obj", "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3")
        .with("tests/a.scenario.ron", text);
    Scenario::from_sources(&sources, "tests/a.scenario.ron", &Registry::new())
}

#[test]
fn a_scout_climbs_to_a_gallery_that_an_ogre_cannot_reach() {
    let scenario = load(
        r#"arena: (level: "../maps/hall.obj", scale: 0.01),
        cast: {
            "scout": (actor: "scout", at: (6, 2)),
            "ogre": (actor: "ogre", at: (-6, -2.5)),
            "watcher": (actor: "scout", at: (6, -2, 3)),
        },
        timeline: [(0, MoveTo("scout", (6, 2, 3)), MoveTo("ogre", "watcher"))],
        length: 8"#,
    );
    let mut playback = scenario.unwrap().start();
    while playback.step() {}
    let view = playback.simulation().view();
    let heights = view
        .entities()
        .into_iter()
        .map(|it| (view.pose(it).unwrap().position.z * 10.0).round());
    assert_eq!(heights.collect::<Vec<_>>(), [39.0, 13.0, 39.0]);
}

#[test]
fn a_mistake_about_a_level_names_its_cause() {
    let hall = r#"level: "../maps/hall.obj", scale: 0.01"#;
    for (arena, at, cause) in [
        (
            r#"level: "hall.obj""#.to_owned(),
            0,
            "`hall.obj` cannot be read: it does not exist",
        ),
        (
            r#"level: "hall.fbx""#.to_owned(),
            0,
            "must end in .obj, .gltf or .glb",
        ),
        (
            r#"level: "../maps/hall.obj""#.to_owned(),
            0,
            "check its scale",
        ),
        (format!("{hall}, up: Z"), 0, "its up axis"),
        (format!("{hall}, size: (9, 9)"), 0, "`size`"),
        (
            format!("{hall}, jumps: [(from: (-6, 0), to: (50, 0))]"),
            0,
            "no walkable floor near (50, 0, 0)",
        ),
        (
            hall.to_owned(),
            20,
            "starts at (20, 2), where the level has no floor",
        ),
        (
            r#"level: "../maps/z_up.obj""#.to_owned(),
            0,
            "if its up axis is Z",
        ),
        (
            "scale: 2".to_owned(),
            0,
            "`scale` is for an arena that names a `level`",
        ),
    ] {
        let fields =
            format!(r#"arena: ({arena}), cast: {{ "scout": (actor: "scout", at: ({at}, 2)) }}"#);
        let error = load(&fields).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_log_tells_of_take_offs_and_landings() {
    let level = tower(1).build().unwrap();
    let mut sim = Simulation::new(Content::from_ron(ACTORS).unwrap(), level);
    let mut narrator = hecs_gas::log::Narrator::new(sim.content().clone());
    sim.spawn("scout", standing(0.0, 0.0, 0.3)).unwrap();
    (0..30).for_each(|_| sim.step());
    let records = sim.combat.drain_events().map(|it| narrator.narrate(&it));
    let told = records.filter(|it| it.is_noteworthy());
    let told = Vec::from_iter(told.map(|it| it.to_string()));
    assert_eq!(told.len(), 2, "{told:?}");
    assert!(told[0].contains("leaves the ground"), "{told:?}");
    assert!(told[1].contains("lands at a speed of 3.6"), "{told:?}");
}

#[test]
fn a_climb_goes_on_bit_for_bit_after_a_restore_or_a_load() {
    let (content, level) = (
        Content::from_ron(ACTORS).unwrap(),
        tower(3).build().unwrap(),
    );
    let goal = standing(0.0, 0.0, 2.0 * STOREY);
    let [plain, troubled] = [false, true].map(|is_troubled| {
        let mut sim = Simulation::new(content.clone(), level.clone());
        for x in 0..4 {
            let scout = sim
                .spawn("scout", standing(2.0 * x as f32, 0.0, 0.0))
                .unwrap();
            sim.edit().move_to(scout, goal, 2.0).unwrap();
        }
        for step in 0..1500 {
            if is_troubled && step % 100 == 30 {
                let snapshot = sim.snapshot();
                (0..9).for_each(|_| sim.step());
                sim.restore(&snapshot).unwrap();
            } else if is_troubled && step % 100 == 70 {
                let save = sim.save();
                sim = Simulation::new(content.clone(), level.clone());
                sim.load(&save).unwrap();
            }
            sim.step();
        }
        let view = sim.view();
        let ends: Vec<_> = view
            .entities()
            .into_iter()
            .map(|it| view.pose(it).unwrap().position)
            .collect();
        (ends, sim.checksum())
    });
    assert_eq!(plain, troubled);
    assert!(
        plain
            .0
            .iter()
            .all(|end| end.distance(goal) < 3.0 && end.z == goal.z),
        "{plain:?}"
    );
}

#[test]
#[cfg(feature = "cli")]
fn the_report_has_each_floor_and_who_is_on_it() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = format!(
        r#"(version: 1, define: {ACTORS}, arena: (level: "hall.obj", scale: 0.01), length: 8,
        cast: {{ "scout": (actor: "scout", at: (6, 2)) }},
        timeline: [(0, MoveTo("scout", (6, 2, 3)))])"#
    );
    std::fs::write(folder.path().join("hall.obj"), HALL).unwrap();
    std::fs::write(folder.path().join("a.scenario.ron"), scenario).unwrap();
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
    program.current_dir(folder.path());
    let ran = program
        .args(["run", "a.scenario.ron", "--report", "a.html"])
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");

    let page = std::fs::read_to_string(folder.path().join("a.html")).unwrap();
    assert_has_a_climb(&page);
}

#[test]
#[cfg(feature = "report")]
fn a_game_records_its_floors_whichever_axis_is_up() {
    use hecs_gas::level::{Level, Model};
    use hecs_gas::{Up, report::Recorder};
    for up in [Up::Y, Up::Z] {
        let model = Model::from_obj(HALL.as_bytes()).unwrap().scale(0.01);
        let level = Level::builder().up(up).model(model).build().unwrap();
        let mut sim = Simulation::new(Content::from_ron(ACTORS).unwrap(), level);
        let mut recorder = Recorder::new("Climb", &sim.combat).with_level(&sim.scene);
        let scout = sim.spawn("scout", up.point([6.0, 2.0], 0.9)).unwrap();
        sim.edit()
            .move_to(scout, up.point([6.0, 2.0], 3.0), 0.0)
            .unwrap();
        for _ in 0..480 {
            sim.step();
            let events = Vec::from_iter(sim.combat.drain_events());
            recorder.record(&sim.combat, &sim.view(), &events);
        }
        let page = recorder.page();
        assert!(page.contains(r#""bounds":[-800,-400,800,400]"#));
        assert_has_a_climb(&page);
    }
}

/// A replay page has the hall's two floors, and its first actor goes from the lower to the upper.
#[cfg(feature = "report")]
fn assert_has_a_climb(page: &str) {
    let (_, rest) = page.split_once(r#""level":{"floors""#).unwrap();
    let text = format!(r#"{{"floors"{rest}"#);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter();
    let level: serde_json::Value = values.next().unwrap().unwrap();
    let floors = level["floors"].as_array().unwrap().iter();
    let heights: Vec<_> = floors
        .map(|it| (it["height"].as_f64().unwrap() / 100.0).round())
        .collect();
    assert_eq!(heights, [0.0, 3.0]);
    // Times take turns with the floors that were reached at them.
    let visited: Vec<_> = level["visits"][0][1]
        .as_array()
        .unwrap()
        .iter()
        .skip(1)
        .step_by(2)
        .collect();
    assert_eq!(visited, [0, 1]);
}
