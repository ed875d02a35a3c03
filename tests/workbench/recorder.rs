//! A game that records its own fight.

use hecs_gas::hecs::Entity;
use hecs_gas::report::Recorder;
use hecs_gas::{Content, Hit, Pose, Simulation, Time};
use serde_json::{Value, json};

use crate::browser::drive;
use crate::program::json_in;

const CONTENT: &str = include_str!("fights/why.ron");

struct Game {
    sim: Simulation<()>,
    knight: Entity,
    mage: Entity,
}

impl Game {
    fn new() -> Self {
        let mut sim = Simulation::new(Content::from_ron(CONTENT).unwrap(), ());
        let knight = sim.spawn("knight", Pose::default()).unwrap();
        let mage = sim.spawn("mage", Pose::default()).unwrap();
        Self { sim, knight, mage }
    }

    fn hit_mage(&mut self, amount: f64) {
        let hit = Hit::damage(amount).attacker(self.knight);
        self.sim.edit().hit(self.mage, &hit).unwrap();
    }

    /// A quarter of a second.
    fn frame(&mut self, recorder: &mut Recorder) {
        self.sim.step_by(Time::from_millis(250));
        let events: Vec<_> = self.sim.combat.drain_events().collect();
        recorder.record(&self.sim.combat, &self.sim.view(), &events);
    }
}

fn data_of(recorder: &Recorder) -> Value {
    json_in(
        &recorder.page(),
        r#"<script id="data" type="application/json">"#,
    )
}

fn hit_count(data: &Value) -> usize {
    data["hits"].as_array().unwrap().len() / 4
}

#[test]
fn a_recording_begun_in_mid_fight_shows_what_was_running_and_the_games_own_edits() {
    let mut game = Game::new();
    let content = game.sim.content().clone();
    game.sim.step_by(Time::from_secs(10.0));
    let fireball = content.ability("fireball").unwrap();
    game.sim.edit().activate(game.mage, fireball).unwrap();
    game.sim.combat.clear_events();

    let mut recorder = Recorder::new("act 1/<img src=x>", &game.sim.combat);
    recorder.set_name(game.knight, "Ada");
    game.frame(&mut recorder);
    game.hit_mage(30.0);
    game.frame(&mut recorder);
    let stun = content.effect("stun").unwrap();
    game.sim
        .edit()
        .apply_from(game.mage, stun, game.knight)
        .unwrap();
    game.frame(&mut recorder);

    let driver = r##"
        seen.heading = [texts("#title"), texts("#clock"), texts(".lane .name")].flat();
        press("n");
        seen.hit = [texts("#clock"), texts("#headline"), texts(".chart output")].flat();
        clickOn(all(".span.cut")[0]);
        seen.blame = cells("#blame");
    "##;
    for seen in drive(&recorder.page(), driver) {
        assert_eq!(seen["smuggled"], 0);
        assert_eq!(
            seen["heading"],
            json!(["act 1/<img src=x>", "10.000 s", "Ada", "mage#1"])
        );
        assert_eq!(seen["hit"], json!(["10.250 s", "Ada → mage#1 −30", "100"]));
        assert_eq!(
            seen["blame"],
            json!([["By", "Ada"], ["Effect", "stun"], ["Tag", "State.Stunned"]])
        );
    }
}

#[test]
fn a_long_fight_stays_within_its_memory_and_keeps_its_end() {
    const MEMORY: usize = 400_000;
    const FRAMES: u32 = 4_000;
    let mut game = Game::new();
    let mut recorder = Recorder::new("soak", &game.sim.combat).with_memory(MEMORY);
    let (mut held, mut most) = (0, 0);
    for frame in 0..FRAMES {
        // Each amount is new, so nothing that is kept can be shared.
        game.hit_mage(f64::from(frame) * 1e-6);
        game.sim.step_by(Time::from_millis(250));
        let events: Vec<_> = game.sim.combat.drain_events().collect();
        let view = game.sim.view();
        let used =
            allocation_counter::measure(|| recorder.record(&game.sim.combat, &view, &events));
        most = most.max(held + used.bytes_max as i64);
        held += used.bytes_current;
    }
    assert!((MEMORY / 4..=MEMORY).contains(&(most as usize)), "{most}");

    let data = data_of(&recorder);
    let (start, length) = (
        data["stretches"][0][1].as_u64().unwrap(),
        data["end"].as_u64().unwrap(),
    );
    assert_eq!(start + length, u64::from(FRAMES) * 250);
    assert!(start > 0 && length > 20_000, "{start} {length}");
    assert_eq!(hit_count(&data) as u64, length / 250);
    assert!(data["notes"][0].as_str().unwrap().contains("forgotten"));
}

#[test]
fn with_no_memory_it_keeps_the_latest_step() {
    let mut game = Game::new();
    let mut recorder = Recorder::new("", &game.sim.combat).with_memory(0);
    assert_eq!(data_of(&recorder)["entities"], json!([]));
    for _ in 0..5 {
        game.hit_mage(1.0);
        game.frame(&mut recorder);
    }
    let data = data_of(&recorder);
    assert_eq!((hit_count(&data), &data["end"]), (1, &json!(250)));
}

#[test]
fn a_restore_is_a_rewind_and_a_reload_starts_again() {
    let mut game = Game::new();
    let mut recorder = Recorder::new("", &game.sim.combat);
    game.frame(&mut recorder);
    let snapshot = game.sim.snapshot();
    for _ in 0..3 {
        game.hit_mage(1.0);
        game.frame(&mut recorder);
    }
    game.sim.restore(&snapshot).unwrap();
    game.hit_mage(1.0);
    game.frame(&mut recorder);
    let data = data_of(&recorder);
    let rewind = &data["stretches"][1];
    assert_eq!([&rewind[0], &rewind[1], &data["end"]], [1000, 250, 1250]);
    assert_eq!(
        (hit_count(&data), data["entities"].as_array().unwrap().len()),
        (4, 2)
    );

    let edited = CONTENT.replace(r#""health": (max"#, r#""armor": 3, "health": (max"#);
    _ = game.sim.reload(Content::from_ron(&edited).unwrap());
    game.hit_mage(1.0);
    game.frame(&mut recorder);
    let data = data_of(&recorder);
    assert_eq!(hit_count(&data), 1);
    assert!(data["notes"][0].as_str().unwrap().contains("reloaded"));
}
