//! An exported actor keeps its tallies about itself, and says which ties to others it has left.

use hecs_gas::persist::{Change, ExportedActor, Imported, LoadError};
use hecs_gas::*;

use crate::support::*;

const CARRIED: &str = r#"tallies: ["grudge", "valor"],
    effects: { "proud": (duration: Infinite, modifiers: [Add("armor", "tally(valor, self)")]) },
    abilities: { "cling": (steps: [SetTally("valor", 7, "self"), SetTally("grudge", 3, "targets"), Attach("targets")]) },
    actors: { "me": (abilities: ["cling"], effects: ["proud"]), "ogre": () }"#;

/// `me`, riding an ogre that it has a grudge against.
fn carried() -> (Solo, hecs::Entity) {
    let mut f = Solo::new(CARRIED);
    let ogre = f.sim.spawn("ogre", [3.0, 0.0, 0.0]).unwrap();
    let cling = f.id("cling");
    f.sim.edit().activate_on(f.me, cling, ogre).unwrap();
    (f, ogre)
}

fn record(f: &Solo) -> ExportedActor {
    let record = f
        .sim
        .combat
        .export_readable(&f.sim.world, &f.sim.scene, f.me);
    serde_json::from_str(&serde_json::to_string(&record.unwrap()).unwrap()).unwrap()
}

fn import_record(text: &str, record: &ExportedActor) -> Result<(Sim, Imported), LoadError> {
    let mut sim = empty(load(text), 2);
    let imported =
        sim.combat
            .import_readable(&mut sim.world, &mut sim.scene, record, Pose::default())?;
    Ok((sim, imported))
}

/// Its arrival in a fight with this content, as bytes and as a record.
fn arrivals(f: &Solo, text: &str) -> [(Sim, Imported); 2] {
    let bytes = f
        .sim
        .combat
        .export(&f.sim.world, &f.sim.scene, f.me)
        .unwrap();
    let mut sim = empty(load(text), 2);
    let imported = sim
        .combat
        .import(&mut sim.world, &mut sim.scene, &bytes, Pose::default());
    [
        (sim, imported.unwrap()),
        import_record(text, &record(f)).unwrap(),
    ]
}

fn listed(imported: &Imported) -> Vec<String> {
    imported.ended.iter().map(ToString::to_string).collect()
}

#[test]
fn its_own_number_travels_and_its_ties_to_others_are_listed() {
    let (f, _) = carried();
    for (sim, imported) in arrivals(&f, &f.text) {
        let (view, me) = (sim.view(), imported.entity);
        assert_eq!(view.tallied(me, "valor"), Some(vec![(me, 7.0)]));
        assert_eq!(view.tallied(me, "grudge"), Some(vec![]));
        assert_eq!(view.attribute(me, f.id("armor")), Some(7.0));
        assert_eq!(view.carrier(me), None);
        let expected = [
            "attachment on `me` was left behind",
            "tally `grudge` about others on `me` was left behind",
        ];
        assert_eq!(listed(&imported), expected);
        for ended in &imported.ended {
            assert_eq!((ended.change, ended.entity), (Change::LeftBehind, Some(me)));
        }
    }
}

#[test]
fn a_tally_follows_a_rename_and_is_listed_if_it_is_removed() {
    let (mut f, ogre) = carried();
    // With the ogre gone, there is nothing to leave behind.
    f.sim.edit().despawn(ogre).unwrap();
    let removed = f.text.replace("valor", "glory");
    let renamed = removed.replace(
        "tallies:",
        r#"renamed_from: (tallies: { "glory": "valor" }), tallies:"#,
    );
    for (sim, imported) in arrivals(&f, &renamed) {
        let me = imported.entity;
        assert_eq!(imported.ended, []);
        assert_eq!(sim.view().tallied(me, "glory"), Some(vec![(me, 7.0)]));
    }
    for (_, imported) in arrivals(&f, &removed) {
        assert_eq!(listed(&imported), ["tally `valor` on `me` was removed"]);
    }
}

#[test]
fn a_mistake_in_a_records_tallies_has_its_place() {
    let (f, _) = carried();
    let mistakes = [
        (
            "valour",
            1.0,
            "tallies.valour: unknown tally `valour`; did you mean `valor`?",
        ),
        (
            "valor",
            f64::NAN,
            "tallies.valor: expected a finite number, found NaN",
        ),
    ];
    for (name, number, message) in mistakes {
        let mut record = record(&f);
        record.tallies.insert(name.into(), number);
        let error = import_record(&f.text, &record).err().unwrap();
        assert_eq!(error.to_string(), message);
    }
}
