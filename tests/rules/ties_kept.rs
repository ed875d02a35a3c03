//! Attachments and tallies across a rollback, a save and a reload.

use crate::fight::*;

const TIES: &str = r#"tallies: ["threat"],
    actors: { "ox": (extends: "dummy", on_spawn: MoveTo("point(20, 20, 0)")) },
    abilities: { "it": (steps: [Target(Everyone), Attach("target", "self", "point(0, 2, 0)"), AdjustTally("threat", 7)]) }"#;

/// `me` rides on an ox that is walking, and keeps a number about it.
fn riding() -> (Fight, Entity) {
    let mut f = Fight::new(TIES);
    let ox = f.spawn("ox", "blue", 5.0, 0.0);
    f.cast("it").run_to(0.5);
    (f, ox)
}

fn checksum(f: &Fight) -> u64 {
    f.view().checksum()
}

#[test]
fn a_loaded_fight_goes_on_alike() {
    let (mut f, ox) = riding();
    let mut copy = Fight::new(TIES);
    let entities = copy.sim.load(&f.sim.save()).unwrap().entities;
    let [me, ox] = [f.me, ox].map(|entity| entities.get(entity).unwrap_or(entity));
    assert_eq!(copy.view().carrier(me), Some(ox));
    assert_eq!(copy.view().tallied(me, "threat"), Some(vec![(ox, 7.0)]));
    assert_eq!(checksum(copy.run_to(2.0)), checksum(f.run_to(2.0)));
}

#[test]
fn a_rollback_brings_them_back() {
    let (mut f, ox) = riding();
    let snapshot = f.sim.snapshot();
    let expected = checksum(f.run_to(2.0));
    f.cast("it").damage(ox, 100.0);
    f.sim.restore(&snapshot).unwrap();
    assert_eq!(f.view().carrier(f.me), Some(ox));
    assert_eq!(f.view().tallied(f.me, "threat"), Some(vec![(ox, 7.0)]));
    assert_eq!(checksum(f.run_to(2.0)), expected);
}

#[test]
fn the_checksum_covers_them() {
    let after = |from: &str, to: &str| {
        let mut f = Fight::new(&TIES.replace(from, to));
        f.spawn("ox", "blue", 5.0, 0.0);
        checksum(f.cast("it"))
    };
    assert_eq!(after("7", "7"), after("7", "7.0"));
    assert_ne!(after("7", "7"), after("7", "8"));
    let fixed = r#"Attach(to: "target", offset: "point(0, 2, 0)", turns: false)"#;
    assert_ne!(
        after("7", "7"),
        after(r#"Attach("target", "self", "point(0, 2, 0)")"#, fixed)
    );
}

#[test]
fn a_reload_follows_a_renamed_tally_and_reports_what_is_lost() {
    let (mut f, ox) = riding();
    let renamed =
        TIES.replace("threat", "hate") + r#", renamed_from: (tallies: { "hate": "threat" })"#;
    assert_eq!(f.sim.reload(load(&renamed)).ended, []);
    assert_eq!(f.view().tallied(f.me, "hate"), Some(vec![(ox, 7.0)]));
    assert_eq!(f.view().carrier(f.me), Some(ox));

    let ended = f.sim.reload(load(r#"abilities: { "it": () }"#)).ended;
    let ended: Vec<&str> = ended.iter().map(|ended| ended.what.as_str()).collect();
    assert_eq!(ended, ["actor `ox`", "attachment", "tally `hate`"]);
    assert_eq!(f.view().carrier(f.me), None);
}
