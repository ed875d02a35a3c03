//! The shipped scenarios, played through a link by the member who presses the buttons.

use hecs_gas::Registry;
use hecs_gas::scenario::Scenario;

use crate::support::millis;

/// Each file, its player, and the start of the name of each case in which a correction is due.
const PLAYED: &[(&str, &str, &[&str])] = &[
    ("hit_check", "hero", &[]),
    ("mechanics/bow", "hero", &["a stun"]),
    ("mechanics/burrow", "worm", &["it rides", "it comes out"]),
    ("mechanics/chain_lightning", "mage", &["nor does a despawn"]),
    (
        "mechanics/channel",
        "mage",
        &["a stun", "it holds at 8 m", "the target's death"],
    ),
    ("mechanics/charges", "mage", &["a kill"]),
    ("mechanics/combo", "hero", &["a stun"]),
    ("mechanics/conversion", "knight", &[]),
    ("mechanics/dodge", "hero", &["hits miss"]),
    ("mechanics/gems", "witch", &["leech"]),
    ("mechanics/gun", "hero", &["unequipping"]),
    ("mechanics/hook", "butcher", &["if the butcher dies"]),
    ("mechanics/mana_back", "mage", &["a cast that is stopped"]),
    ("mechanics/meteor", "mage", &["it outlives"]),
    ("mechanics/parry", "hero", &["the arc"]),
    (
        "mechanics/reflect",
        "lich",
        &["a drain", "a missile", "two mirrors", "with the lotus"],
    ),
    ("mechanics/school_lock", "rogue", &["a kicked fireball"]),
    ("mechanics/shield", "hero", &["it soaks", "the soonest"]),
    (
        "mechanics/spell_steal",
        "thief",
        &["it is cast", "a second theft", "a stolen channel"],
    ),
    // Nobody interferes with the first, but its steps wait for a knockback, which is the server's.
    (
        "mechanics/stasis",
        "knight",
        &["a swing with no", "hit-stop", "stasis pauses"],
    ),
    ("mechanics/summon", "druid", &["wolves bite"]),
    ("mechanics/talents", "mage", &[]),
];

/// A tap is down for a step, which draws the bow a little.
const ENDS_OTHERWISE: &str = "a tap deals the least";

fn play_all(lag: u64) {
    let mut slips = Vec::new();
    for &(file, player, interfered) in PLAYED {
        let path = format!(
            "{}/abilities/{file}.scenario.ron",
            env!("CARGO_MANIFEST_DIR")
        );
        let scenario = Scenario::load(path, &Registry::new()).unwrap();
        for case in scenario
            .with_player(player, millis(lag), 0.0)
            .unwrap()
            .cases()
        {
            let (name, outcome) = (case.case_name().unwrap(), case.run());
            let causes = &outcome.online().unwrap().causes;
            if !causes.is_empty() && !interfered.iter().any(|start| name.starts_with(start)) {
                slips.push(format!("{file}, {name}: {causes:?}"));
            }
            if outcome.passed() == (name == ENDS_OTHERWISE) {
                slips.push(format!("{file}, {name}: {outcome}"));
            }
        }
    }
    assert!(slips.is_empty(), "{}", slips.join("\n"));
}

#[test]
fn nothing_is_corrected_without_interference_at_0_ms() {
    play_all(0);
}

#[test]
fn nothing_is_corrected_without_interference_at_100_ms() {
    play_all(100);
}

#[test]
fn nothing_is_corrected_without_interference_at_300_ms() {
    play_all(300);
}
