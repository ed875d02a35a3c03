//! Records, whose JSON is promised.

use hecs_gas::log::{Narrator, Record};
use hecs_gas::{Content, Pose, Simulation, Time};

use crate::support::{GAME, load};

fn records() -> Vec<Record> {
    let scenario = load(
        r#"timeline: [
            (0.5, SetBase("bob", "armor", 100), Tap("ann", "attack")),
            (1, Tap("ann", "attack"), Damage(who: "ann", amount: 5, attribute: "mana")),
            (2, Damage("bob", 200, "ann", "Damage.Cold")),
        ]"#,
    );
    let (mut playback, mut records) = (scenario.start(), Vec::new());
    while playback.step() {
        records.extend_from_slice(playback.records());
    }
    records
}

/// With its keys checked, and written as `K`.
fn json(record: &Record) -> String {
    let keys = [record.text("key"), record.text("cause")]
        .into_iter()
        .flatten();
    keys.fold(serde_json::to_string(record).unwrap(), |json, key| {
        assert!(key.len() == 16 && u64::from_str_radix(key, 16).is_ok());
        json.replace(key, "K")
    })
}

#[test]
fn the_json_of_events_is_pinned() {
    let records = records();
    let last = |event| json(records.iter().rfind(|it| it.event() == event).unwrap());
    let run = records.iter().find_map(|it| it.get("run")).unwrap();
    assert_eq!(
        [
            last("spawned"),
            last("ability_activated"),
            last("ability_refused"),
            last("hit"),
            last("died")
        ],
        [
            r#"{"t":0.0,"event":"spawned","actor":"bob","template":"knight","owner":null,"position":[2.0,0.0,0.0],"key":"K","cause":null}"#,
            &format!(
                r#"{{"t":0.5,"event":"ability_activated","actor":"ann","ability":"jab","run":{run},"key":"K","cause":null}}"#
            ),
            r#"{"t":1.0,"event":"ability_refused","actor":"ann","ability":"jab","reason":"cooldown","message":"on cooldown for 0.500 s","left":0.5,"attribute":null,"short":null,"tag":null,"by":null,"key":"K","cause":null}"#,
            r#"{"t":2.0,"event":"hit","actor":"bob","kind":"damage","attribute":"health","attacker":"ann","ability":null,"effect":null,"raw":200.0,"mitigated":100.0,"absorbed":0.0,"dealt":95.0,"overkill":5.0,"cancelled":false,"tags":["Damage.Cold"],"adjustments":[{"stage":"mitigate","effect":"plate","before":200.0,"after":100.0}],"key":"K","cause":null}"#,
            r#"{"t":2.0,"event":"died","actor":"bob","killer":"ann","key":"K","cause":"K"}"#,
        ]
    );
    let result = Record::result(Time::from_secs(2.0), Some("red"), 255).with("seed", 7u64);
    assert_eq!(
        json(&result),
        r#"{"t":2.0,"event":"result","winner":"red","hash":"00000000000000ff","seed":7}"#
    );
}

#[test]
fn the_noteworthy_events_tell_the_story() {
    let lines = records().into_iter().filter(Record::is_noteworthy);
    assert_eq!(
        lines.map(|it| it.to_string()).collect::<Vec<_>>(),
        [
            "  0.500  ann uses jab",
            "  0.710  ann hits bob for 5 with jab (10 raw, 5 after plate)",
            "  1.000  ann cannot use jab: on cooldown for 0.500 s",
            "  1.000  ann is hit for 5 mana",
            "  2.000  ann hits bob for 95 (200 raw, 100 after plate, 5 overkill)",
            "  2.000  bob dies, killed by ann",
        ]
    );
}

#[test]
fn serial_numbers_ignore_entity_ids_and_the_long_despawned_are_forgotten() {
    let content = Content::from_ron(GAME).unwrap();
    let (mut narrator, mut sim) = (Narrator::new(content.clone()), Simulation::new(content, ()));
    let mut gone = Vec::new();
    for index in 0..=2_000 {
        let entity = sim.spawn("mark", Pose::default()).unwrap();
        if index == 0 {
            narrator.set_name(entity, "first");
        }
        sim.edit().despawn(entity).unwrap();
        sim.combat
            .drain_events()
            .for_each(|event| narrator.observe(&event));
        gone.push(entity);
    }
    let names = [0, 1, 2_000].map(|index| narrator.name_of(gone[index]));
    assert_eq!(names, ["first", "?", "mark#2000"]);
}
