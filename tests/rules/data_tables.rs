//! Spreadsheets that supply the numbers of actors and abilities.

use crate::fight::*;

const STATS: &str =
    "Name,Kind,Max Health,Size,Harm\nwolf,Canine,120,0.5,\nboar,Swine,200,0.75,\nbite,,,,12.5\n";

const GAME: &str = r#"(
    tables: { "stats": "../a/stats.csv" },
    teams: { "red": () },
    attributes: { "top": 1, "health": (max: "top") },
    vital: "health",
    formulas: { "harm": "own_cell(stats, Harm)" },
    abilities: { "bite": (steps: Damage("harm", "self")), "maul": (extends: "bite") },
    actors: {
        "beast": (radius: "own_cell(stats, size)", attributes: { "top": "own_cell(stats, 'Max Health')" }),
        "wolf": (extends: "beast"),
        "boar": (extends: "beast"),
        "dummy": (extends: "wolf"),
    },
)"#;

/// The table sorts first, so it is found before the file that names it.
fn load_with(game: &str, table: &str) -> Result<Content, ContentError> {
    let sources = Sources::new()
        .with("a/stats.csv", table)
        .with("b/game.ron", game);
    Content::from_sources(&sources, &Registry::new())
}

#[test]
fn each_definition_reads_its_own_row_or_that_of_its_base() {
    let mut f = Fight::of(
        Combat::builder(load_with(GAME, STATS).unwrap()),
        open_ground(),
    );
    assert!(f.holds("health == 120 and self.radius == 0.5"));
    f.me = f.spawn("boar", "red", 5.0, 0.0);
    assert!(
        f.cast("maul")
            .holds("health == 187.5 and self.radius == 0.75")
    );
    assert_close(f.get("cell(stats, wolf, Size)"), 0.5);
}

#[test]
fn the_hash_follows_the_numbers_and_not_the_layout() {
    let hash = |table: &str| load_with(GAME, table).unwrap().hash();
    assert_ne!(hash(&STATS.replace("200", "201")), hash(STATS));
    for table in [
        STATS.replace(',', ";").replace('.', ","),
        STATS.replace(',', "\t").replace('\n', "\r\n\r\n"),
        format!("Beasts,2\n\n{}", STATS.replace("Name", "")),
        STATS.replace("Name", "---"),
        "Harm,Size,Max Health,Name\n,0.5,120,wolf\n,0.75,200,boar\n12.5,,,bite".into(),
    ] {
        assert_eq!(hash(&table), hash(STATS), "{table}");
    }
}

#[test]
fn mistakes_in_a_table_or_in_reading_it_are_located() {
    for (from, to, words) in [
        ("boar,Swine", "bore,Swine", "`stats` has no row `boar`"),
        (
            "boar,Swine",
            "Wolf,Swine",
            "stats.csv:3:1: error: the row `Wolf` is already given",
        ),
        ("boar,Swine", ",Swine", "no name"),
        ("Kind", "size", "two `Size` columns"),
        ("200", "lots", "at a/stats.csv:3, `lots` is not a number"),
        ("200", "", "`boar` has nothing in `Max Health`"),
        ("12.5", "12,5", "no heading"),
        (STATS, "", "needs a header"),
        (
            "stats, size",
            "stats, sise",
            "no column `sise`; did you mean `Size`",
        ),
        ("stats, size", "stat, size", "unknown table `stat`"),
        (
            "stats, size",
            "stats",
            "write it as `own_cell(table, column)`",
        ),
        ("\"top\": 1", "\"top\": \"harm\"", "has its own row"),
        ("../a/stats.csv", "stats.csv", "does not exist"),
        ("../a/stats.csv", "game.ron", "a .csv or .tsv file"),
        (
            "\"stats\": \"../a/stats.csv\"",
            "",
            "name it in a content file's `tables`",
        ),
    ] {
        let error = load_with(&GAME.replace(from, to), &STATS.replace(from, to)).unwrap_err();
        assert!(
            error.to_string().contains(words),
            "no `{words}` in: {error}"
        );
    }
}

#[test]
fn a_reload_follows_the_table() {
    let mut f = Fight::of(
        Combat::builder(load_with(GAME, STATS).unwrap()),
        open_ground(),
    );
    f.content = load_with(GAME, &STATS.replace("12.5", "20")).unwrap();
    assert_eq!(f.sim.reload(f.content.clone()).ended, []);
    assert_close(f.cast("bite").get("health"), 100.0);
}
