//! Content that declares a game's extensions, and a game's own program.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use hecs_gas::{Content, Registry, Sources, Type, cli};

use crate::support::Folder;

const DECLARED: &str = r#"(extensions: [
    Step("Steal", {"gold": Number, "from": Actor}),
    Function("gold", {"of": Actor}, Number),
])"#;
const THIEF: &str = r#"(
    teams: {"thieves": (), "guards": ()},
    abilities: {"rob": (on: Granted, steps: Steal("gold(self) / 2", "self"))},
    actors: {"thief": (abilities: "rob")},
)"#;
const FIGHT: &str = r#"(version: 1, content: ".", length: 1,
    cast: {"a": (actor: "thief", team: "thieves"), "b": (actor: "thief", team: "guards")})"#;

/// The game's registry, which adds what is stolen to `loot`.
fn registry(loot: &Arc<AtomicU32>) -> Registry {
    let loot = loot.clone();
    let parameters = [("gold", Type::Number), ("from", Type::Actor)];
    Registry::new()
        .function("gold", &[("of", Type::Actor)], Type::Number, |_| 10.0)
        .step("Steal", &parameters, move |context| {
            loot.fetch_add(context.call().number(0) as u32, Ordering::Relaxed);
        })
}

fn game() -> Folder {
    let folder = Folder::new().with("declared.ron", DECLARED);
    folder
        .with("thief.ron", THIEF)
        .with("a.scenario.ron", FIGHT)
}

fn errors(declared: &str) -> Vec<String> {
    let sources = Sources::new()
        .with("declared.ron", declared)
        .with("thief.ron", THIEF);
    let error = Content::from_sources(&sources, &registry(&Arc::default())).err();
    let errors = error.iter().flat_map(|error| error.errors());
    errors.map(|error| error.message().to_owned()).collect()
}

#[test]
fn check_takes_declarations_at_their_word_and_holds_uses_to_them() {
    assert_eq!(game().run(&["check", "."]).code, 0);
    let wrong = game()
        .with("thief.ron", THIEF.replace("gold(self)", "gold(3)"))
        .run(&["check", "."]);
    assert_eq!(wrong.code, 1);
    assert!(wrong.err.contains("thief.ron:3"), "{}", wrong.err);
}

#[test]
fn nothing_is_played_without_the_games_code() {
    for args in [["run", "."], ["stress", "."], ["sim", "a.scenario.ron"]] {
        let ran = game().run(&args);
        assert_eq!(ran.code, 1);
        assert!(
            ran.err
                .contains("`Steal` is declared, but this program has no extensions"),
            "{}",
            ran.err
        );
        assert!(!ran.err.contains("unknown"), "{}", ran.err);
    }
}

#[test]
fn loading_refuses_each_way_in_which_a_declaration_can_differ() {
    assert_eq!(errors(DECLARED), [""; 0]);
    let steal = r#"`Steal` is not declared as the game registers it, which is `Step("Steal", {"gold": Number, "from": Actor})`"#;
    for (right, wrong) in [
        ("Step(", "Task("),
        (
            r#""gold": Number, "from": Actor"#,
            r#""from": Actor, "gold": Number"#,
        ),
        (r#", "from": Actor"#, ""),
        (r#""from": Actor"#, r#""from": Point"#),
        (r#""from""#, r#""victim""#),
    ] {
        assert_eq!(errors(&DECLARED.replace(right, wrong)), [steal], "{wrong}");
    }
    assert_eq!(
        errors(&DECLARED.replace("}, Number)", "}, Bool)")),
        [
            r#"`gold` is not declared as the game registers it, which is `Function("gold", {"of": Actor}, Number)`"#
        ]
    );
    assert_eq!(
        errors(&DECLARED.replace("Steal", "Steel")),
        ["`Steel` is declared, but the game has not registered it; did you mean `Steal`?"]
    );
    assert_eq!(
        errors(&DECLARED.replace("])", r#"Function("gold", {"of": Actor})])"#)),
        ["`gold` is already declared at declared.ron:3"]
    );
}

#[test]
fn declaring_changes_no_hash() {
    let hash = |sources: &Sources| {
        Content::from_sources(sources, &registry(&Arc::default()))
            .unwrap()
            .hash()
    };
    let sources = Sources::new().with("thief.ron", THIEF);
    assert_eq!(
        hash(&sources),
        hash(&sources.clone().with("declared.ron", DECLARED))
    );
}

#[test]
fn a_games_own_program_plays_its_extensions() {
    let folder = game();
    let loot = Arc::default();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let stolen_by = |args: &[&str]| {
        let status = cli::run_with(&registry(&loot), ["tool"].iter().chain(args));
        assert_eq!(status, ExitCode::SUCCESS, "{args:?}");
        loot.swap(0, Ordering::Relaxed)
    };
    assert_eq!(stolen_by(&["check", &path("")]), 0);
    assert_eq!(stolen_by(&["run", "-q", &path("")]), 10);
    assert!(stolen_by(&["sim", "--runs", "3", &path("a.scenario.ron")]) >= 30);
    assert!(stolen_by(&["stress", "--flows", "3", "--out", &path(""), &path("")]) > 0);
    // Its `check` has the registry to hold declarations to.
    assert_eq!(
        cli::run_with(&Registry::new(), ["tool", "check", &path("")]),
        ExitCode::FAILURE
    );
    assert_eq!(
        cli::run_with(&Registry::new(), ["tool", "--nonsense"]),
        ExitCode::from(2)
    );
}

#[test]
fn the_manuals_declarations_pass_check() {
    let (_, rest) = include_str!("../../docs/content.md")
        .split_once("```ron,declared")
        .unwrap();
    let folder = Folder::new().with("a.ron", rest.split("```").next().unwrap());
    assert_eq!(folder.run(&["check", "."]).code, 0);
}

#[test]
fn the_list_of_no_extensions_is_content() {
    let printed = Folder::new().run(&["extensions"]).out;
    assert_eq!(
        Folder::new()
            .with("a.ron", printed)
            .run(&["check", "."])
            .code,
        0
    );
}
