//! A client's view gives nothing, and no guess, for what the client is not told.

use hecs_gas::*;

use crate::support::*;

const SPEEDS: &str = r#"(
    attributes: { "health": (max: 100), "secret": 4, "plain": (default: 3, seen_by: All) },
    vital: "health",
    tallies: ["threat"],
    zones: {
        "known": (area: Radius("2 + level")),
        "unknown": (area: Radius("source.secret")),
    },
    abilities: { "cast": (steps: [Spawn("known"), Spawn("unknown")]) },
    actors: {
        "hero": (speed: "secret"),
        "rogue": (speed: "secret", abilities: "cast"),
        "monk": (speed: "plain"),
        "veteran": (speed: "2 + level"),
    },
)"#;

fn table_of(text: &str) -> Table {
    let mut table = Table::of(text);
    let rogue = table.spawn("rogue", [5.0, 0.0]);
    let cast = table.content.ability("cast").unwrap();
    table.edit().activate(rogue, cast).unwrap();
    table.spawn("monk", [5.0, 5.0]);
    table.spawn("veteran", [0.0, 5.0]);
    table.join([0.0, 0.0], lag(0));
    table
}

#[test]
fn anothers_speed_is_none_if_it_rests_on_a_secret() {
    let speeds = |text: &str| {
        let table = table_of(text);
        let player = &table.players[0];
        assert_eq!(player.view().move_speed(player.actor()), Some(4.0));
        ["rogue", "monk", "veteran"].map(|it| player.view().move_speed(player.find(it)[0]))
    };
    assert_eq!(speeds(SPEEDS), [None, Some(3.0), None]);
    let slow = r#"effects: { "slow": (duration: 1, time_scale: 0.5) }, zones:"#;
    assert_eq!(speeds(&SPEEDS.replace("zones:", slow)), [None; 3]);
}

#[test]
fn so_are_its_level_its_tallies_its_zones_size_and_an_expression() {
    let table = table_of(SPEEDS);
    let player = &table.players[0];
    let (view, own, other) = (player.view(), player.actor(), player.find("rogue")[0]);
    assert_eq!([own, other].map(|it| view.level(it)), [Some(1.0), None]);
    assert_eq!(
        [own, other].map(|it| view.tallied(it, "threat")),
        [Some(vec![]), None]
    );
    let has_area = |zone| view.area(player.find(zone)[0]).is_some();
    assert_eq!(["known", "unknown"].map(has_area), [true, false]);

    let value = |text: &str, actor| {
        let expression = table.content.expression(text, &["who"]).unwrap();
        view.evaluate(&expression, &[actor])
    };
    for text in ["who.secret", "who.secret > 1", "who.level"] {
        assert_ne!(value(text, own), Value::None, "{text}");
        assert_eq!(value(text, other), Value::None, "{text}");
    }
    assert_eq!(value("who.plain", other), Value::Number(3.0));
}

#[test]
fn so_is_a_number_of_its_own_ability_that_reads_the_servers_secret() {
    let mut table = Table::of(
        r#"(
            attributes: { "mana": (pool: true, max: 100), "luck": (default: 2, seen_by: Server) },
            abilities: { "gamble": (
                target: Actor(range: "5 + luck"),
                cost: { "mana": "if(luck > 1, 5, 10)" },
                values: { "prize": "if(luck > 1, 5, 10)", "stake": 3 },
            ) },
            actors: { "hero": (abilities: "gamble") },
        )"#,
    );
    let hero = table.join([0.0, 0.0], lag(0));
    let gamble = table.content.ability("gamble").unwrap();
    let mana = table.content.attribute("mana").unwrap();
    let numbers = |view: View<'_>, actor| {
        let [prize, stake] = ["prize", "stake"].map(|it| view.ability_value(actor, gamble, it));
        let range = view.ability_range(actor, gamble).map(f64::from);
        [range, view.cost(actor, gamble, mana), prize, stake]
    };
    assert_eq!(numbers(table.view(), hero), [7.0, 5.0, 5.0, 3.0].map(Some));
    let player = &table.players[0];
    assert_eq!(
        numbers(player.view(), player.actor()),
        [None, None, None, Some(3.0)]
    );
}
