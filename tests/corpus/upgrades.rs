//! Old saves meet what came after them: renames, and charms that turn summons.

use std::fs;

use hecs_gas::*;

use crate::fights::{self, Script};
use crate::{CURRENT, folder, sample_path, story};

/// Added to a name, it keeps the names in their order, and so the events in theirs.
const NEW: &str = "_renamed";

/// A name, the text that declares it, and what that text becomes. `@` stands for the new name.
type Rename = (&'static str, &'static str, &'static str);

const RENAMES: &[Rename] = &[
    (
        "haste",
        r#""@": 1,"#,
        r#""@": (default: 1, renamed_from: "haste"),"#,
    ),
    ("poison", r#""@": ("#, r#""@": (renamed_from: "poison","#),
    ("weave", r#""@": ("#, r#""@": (renamed_from: "weave","#),
    ("knight", r#""@": ("#, r#""@": (renamed_from: "knight","#),
    ("seeker", r#""@": ("#, r#""@": (renamed_from: "seeker","#),
    ("frost", r#""@": ("#, r#""@": (renamed_from: "frost","#),
    ("blue", r#""@": ("#, r#""@": (renamed_from: "blue","#),
    (
        "total",
        r#"vars: { "@": 0 },"#,
        r#"vars: { "@": 0 }, vars_renamed_from: { "@": "total" },"#,
    ),
    (
        "blows",
        r#"memory: { "@": 0 },"#,
        r#"memory: { "@": 0 }, vars_renamed_from: { "@": "blows" },"#,
    ),
    (
        "foe",
        "version: 1,",
        r#"version: 1, renamed_from: (keys: { "@": "foe" }, /**/),"#,
    ),
    ("drill", "/**/", r#"trees: { "@": "drill" }, /**/"#),
    ("primary", "/**/", r#"inputs: { "@": "primary" }, /**/"#),
    ("spells", "/**/", r#"cooldowns: { "@": "spells" }"#),
];

/// What running steps and trees keep hold of: a montage, and an ability that a tree activates.
const HELD_RENAMES: &[Rename] = &[
    (
        "bow",
        r#""@": (length"#,
        r#""@": (renamed_from: "bow", length"#,
    ),
    (
        "bow",
        r#""@": (steps"#,
        r#""@": (renamed_from: "bow", steps"#,
    ),
];

/// The corpus's content after these renames. With none it is still a patch, since it gains a team.
fn renamed(renames: &[Rename]) -> Content {
    let mut text = fights::CONTENT.replace("teams: {", r#"teams: { "yellow": (),"#);
    let mut names: Vec<&str> = renames.iter().map(|(name, ..)| *name).collect();
    names.dedup();
    for name in names {
        text = text.replace(name, &format!("{name}{NEW}"));
    }
    for (name, old, new) in renames {
        let [old, new] = [old, new].map(|text| text.replace('@', &format!("{name}{NEW}")));
        assert!(text.contains(&old), "{old}");
        text = text.replacen(&old, &new, 1);
    }
    fights::compile(&text)
}

/// What loading a save ends, and the story that follows, in the old names.
fn play(content: &Content, version: u32, name: &str) -> (Vec<String>, String) {
    let bytes = fs::read(folder(version).join(format!("{name}.save"))).unwrap();
    let mut sim = fights::empty(content.clone());
    let ended = sim.load(&bytes).unwrap().ended;
    let story = story::play_on(&mut sim).replace(NEW, "");
    (ended.iter().map(ToString::to_string).collect(), story)
}

#[test]
fn saves_of_every_version_lose_nothing_to_renames() {
    let (before, after) = (renamed(&[]), renamed(RENAMES));
    for version in 1..=CURRENT {
        for name in ["steps", "effects", "motion", "trees"] {
            let (ended, story) = play(&after, version, name);
            assert_eq!(ended, [""; 0], "{name} of version {version}");
            let (_, expected) = play(&before, version, name);
            let difference = story.lines().zip(expected.lines()).find(|(a, b)| a != b);
            assert!(
                story == expected,
                "{name} of version {version}: {difference:?}"
            );
        }
    }
}

/// Version 1 knows steps and trees by a hash that has those names in it.
#[test]
fn only_version_1_ends_what_holds_a_renamed_montage_or_ability_and_it_says_so() {
    let after = renamed(HELD_RENAMES);
    let ended = |version| {
        ["steps", "trees"]
            .map(|name| play(&after, version, name).0)
            .concat()
    };
    assert_eq!(ended(CURRENT), [""; 0]);
    let reshaped = [
        "ability `bow_renamed` steps on `mage` was reshaped",
        "tree `hunter` on `hunter` was reshaped",
        "tree `caster` on `recruit` was reshaped",
    ];
    assert_eq!(ended(1), reshaped);
}

#[test]
fn a_charm_in_a_save_of_version_1_turns_the_summons_and_follows_its_source() {
    let content = Content::load(sample_path("v1_charm/content.ron"), &Registry::new()).unwrap();
    let bytes = fs::read(sample_path("v1_charm/charmed.save")).unwrap();
    assert_eq!(crate::version_of(&bytes), 1);
    let mut sim = Simulation::new(content, ());
    assert_eq!(sim.load(&bytes).unwrap().ended, []);
    let teams = |sim: &Simulation<()>| {
        let view = sim.view();
        ["witch", "druid", "wolf", "cub", "oak"].map(|name| {
            let is_it = |&entity: &_| view.template(entity) == Some(sim.id(name));
            let actor = view.entities().into_iter().find(is_it).unwrap();
            sim.content().name(view.team(actor).unwrap()).to_owned()
        })
    };
    assert_eq!(teams(&sim), ["red", "red", "red", "red", "blue"]);

    let (witch, green) = (sim.view().entities()[0], sim.id("green"));
    sim.edit().set_team(witch, Some(green)).unwrap();
    assert_eq!(teams(&sim), ["green", "green", "green", "green", "blue"]);
    sim.wait(120);
    assert_eq!(teams(&sim), ["green", "blue", "blue", "blue", "blue"]);
}
