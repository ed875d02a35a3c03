//! Tag lists and curve tables from public Unreal projects. They are not in this repository:
//! `HECS_GAS_UNREAL_DATA` names the folder that has them.

use std::io::Write;
use std::path::PathBuf;

use hecs_gas::{Content, Registry};

use crate::support::Folder;

#[test]
fn real_files_give_their_known_counts() {
    let Some(data) = std::env::var_os("HECS_GAS_UNREAL_DATA").filter(|it| !it.is_empty()) else {
        // Unlike `eprintln!`, this is not captured, so it is seen.
        _ = writeln!(
            std::io::stderr(),
            "skipped the real Unreal files: HECS_GAS_UNREAL_DATA is not set"
        );
        return;
    };
    let data = PathBuf::from(data).canonicalize().unwrap();
    for (file, tags, curves) in [
        ("gasdocumentation.ini", 32, 0),
        ("gasshooter.ini", 67, 0),
        ("narxim.ini", 19, 0),
        ("openworldarpg.ini", 150, 0),
        ("elementus.ini", 0, 0),
        ("elementus_tags_abilities.ini", 22, 0),
        ("narxim_attributes_player.csv", 0, 8),
        ("narxim_global.csv", 0, 2),
        ("narxim_crl_weapons.csv", 0, 1),
    ] {
        let ran = Folder::new().run(&["check", "--json", data.join(file).to_str().unwrap()]);
        let found = ran.json();
        let counts = (
            found["tags"].as_array().unwrap().len(),
            found["curves"].as_object().unwrap().len(),
        );
        assert_eq!((ran.code, counts), (0, (tags, curves)), "{file}");
    }

    let load = |file| Content::load(data.join(file), &Registry::new()).unwrap();
    let player = load("narxim_attributes_player.csv");
    let health = player.curve("Player.MaxHealth").unwrap();
    assert_eq!(
        [0.5, 3.0].map(|level| player.curve_at(health, level)),
        [105.0, 300.0]
    );
    let global = load("narxim_global.csv");
    assert!(
        global
            .ids()
            .all(|curve| global.curve_keys(curve).len() == 1)
    );
    let weapons = load("narxim_crl_weapons.csv");
    assert_eq!(weapons.curve_at(weapons.ids().next().unwrap(), 1.5), 7.5);
}
