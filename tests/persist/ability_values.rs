//! Abilities that variables hold, and copies under way, through saves and reloads.

use crate::support::*;

const KIT: &str = r#"
    actors: { "me": (abilities: "later") },
    abilities: {
        "zap": (steps: [Wait(1), Damage("10 * level", "self")]),
        "later": (vars: { "spell": "ability(zap)" }, steps: [Wait(1), CastCopy(ability: "spell", level: 2)]),
    },
"#;

/// A fight in which `later` holds `zap` in a variable.
fn holding() -> Solo {
    let mut f = Solo::new(KIT);
    f.cast("later").wait(0.5);
    f
}

fn reload(f: &mut Solo, edits: &[(&str, &str)]) {
    for (from, to) in edits {
        assert!(f.text.contains(from), "there is no {from}");
        f.text = f.text.replace(from, to);
    }
    f.sim.reload(load(&f.text));
}

#[test]
fn a_held_ability_and_then_its_copy_are_saved() {
    let mut f = holding();
    for _ in 0..2 {
        let mut copy = fresh(&f.sim);
        assert_eq!(copy.load(&f.sim.save()).unwrap().ended, []);
        assert_same(&f.sim, &copy, "loaded");
        f.wait(1.0);
    }
    assert_eq!(f.get("health"), 80.0);
}

#[test]
fn a_held_ability_follows_a_rename() {
    let mut f = holding();
    let renamed = r#""arc": (renamed_from: "zap", steps"#;
    reload(
        &mut f,
        &[
            (r#""zap": (steps"#, renamed),
            ("ability(zap)", "no_ability"),
        ],
    );
    f.wait(2.0);
    assert_eq!(f.get("health"), 80.0);
}

#[test]
fn a_held_ability_that_is_removed_is_no_ability() {
    let mut f = holding();
    reload(
        &mut f,
        &[(r#""zap""#, r#""other""#), ("ability(zap)", "no_ability")],
    );
    f.wait(2.0);
    assert_eq!(f.get("health"), 100.0);
}
