//! What a client is not told.

use hecs_gas::*;

use crate::support::*;

/// The player sprints about and throws bolts at an orc. `meddle` is called before each step, with
/// the hero and the orc.
fn bytes_sent(
    set_up: impl Fn(&mut Table),
    meddle: impl Fn(&mut Table, hecs::Entity, hecs::Entity),
) -> Vec<Vec<u8>> {
    let mut table = Table::of(GAME);
    set_up(&mut table);
    let orc = table.spawn("orc", [8.0, 0.0]);
    let hero = table.spawn("hero", [0.0, 0.0]);
    table.connect(Some(hero), bad_link);
    for frame in 0..480 {
        let held: &[&str] = if frame % 40 < 20 {
            &["bolt", "sprint", "field"]
        } else {
            &[]
        };
        table.players[0].hold(held, [0.1, 0.0, 0.0], Aim::Ahead);
        if frame % 90 == 0 {
            let bolt = table.content.ability("bolt").unwrap();
            table.edit().activate(orc, bolt).unwrap();
        }
        meddle(&mut table, hero, orc);
        table.step();
    }
    assert!(table.count(orc, is_hit) > 3);
    table.players.remove(0).sent_down
}

#[test]
fn fights_that_differ_only_in_secrets_send_the_same_bytes() {
    let plain = bytes_sent(|_| {}, |_, _, _| {});
    let far_away = |table: &mut Table| {
        for place in 0..6 {
            let kind = ["orc", "hero"][place % 2];
            let fighter = table.spawn(kind, [150.0 + 2.0 * place as f32, 150.0]);
            table
                .combat
                .press(fighter, table.content.input("fire").unwrap());
        }
        let lurker = table.spawn("orc", [0.0, 20.0]);
        table.apply("cloak", lurker);
        table.combat.steer(lurker, [0.2, 0.0, 0.0]);
    };
    let busy = bytes_sent(far_away, |table, hero, orc| {
        if table.frame % 7 == 0 {
            let far = table.view().entities()[table.frame as usize % 6];
            let bolt = table.content.ability("bolt").unwrap();
            _ = table.edit().activate(far, bolt);
        }
        if table.frame == 200 {
            table.apply("curse", hero);
            table.apply("curse", orc);
            table.apply("armor", orc);
            for (name, value) in [("mana", 500.0), ("morale", 9.0)] {
                let attribute = table.content.attribute(name).unwrap();
                table.edit().set_base(orc, attribute, value).unwrap();
            }
        }
    });
    let first_difference = plain
        .iter()
        .zip(&busy)
        .position(|(plain, busy)| plain != busy);
    assert_eq!((first_difference, plain.len()), (None, busy.len()));

    let wounded = bytes_sent(
        |_| {},
        |table, _, orc| _ = table.edit().hit(orc, &Hit::damage(0.5)),
    );
    assert_ne!(plain, wounded);
}

#[test]
fn an_attribute_is_told_to_those_whom_content_names() {
    let mut table = Table::of(GAME);
    table.spawn("orc", [5.0, 0.0]);
    table.spawn("hero", [0.0, 5.0]);
    table.join([0.0, 0.0], lag(0));
    let player = &table.players[0];
    let known = |entity| {
        ["health", "morale", "mana", "luck"].map(|it| player.attribute(entity, it).is_some())
    };
    assert_eq!(known(player.actor()), [true, true, true, false]);
    assert_eq!(known(player.find("hero")[0]), [true, true, false, false]);
    assert_eq!(known(player.find("orc")[0]), [true, false, false, false]);
}

#[test]
fn a_secret_effect_is_not_shown_even_to_its_victim() {
    let mut table = Table::of(GAME);
    let hero = table.join([0.0, 0.0], lag(100));
    table.players[0].shown.clear();
    table.apply("curse", hero);
    table.run(1.0);
    let player = &table.players[0];
    assert_eq!(player.view().effects(player.actor()).count(), 0);
    assert!(
        !player
            .view()
            .has_tag(player.actor(), table.content.tag("State.Marked").unwrap())
    );
    assert_eq!(player.causes(), [""; 0]);
}

#[test]
fn the_unseen_are_sent_only_to_their_friends() {
    let mut table = Table::of(GAME);
    let orc = table.spawn("orc", [5.0, 0.0]);
    let friend = table.spawn("orc", [5.0, 5.0]);
    table.join([0.0, 0.0], lag(100));
    table.connect(Some(friend), lag(100));
    table.apply("cloak", orc);
    table.run(1.0);
    assert_eq!(table.players[0].find("orc").len(), 1);
    assert_eq!(table.players[1].find("orc").len(), 1);
    let hidden = table.content.tag("State.Hidden").unwrap();
    assert!(
        !table.players[0]
            .view()
            .has_tag(table.players[0].find("orc")[0], hidden)
    );
}

#[test]
fn the_servers_rolls_follow_its_secret_and_not_the_fights_seed() {
    let damage = |secret: u8| {
        let mut table = Table::of(GAME);
        table.server = net::Server::new(&table.combat, table.settings.clone(), [secret; 32]);
        let orc = table.spawn("orc", [5.0, 0.0]);
        table.join([0.0, 0.0], lag(0));
        table.players[0].press("fire");
        table.run(1.0);
        table.attribute(orc, "health")
    };
    assert_eq!(damage(1), damage(1));
    assert_ne!(damage(1), damage(2));
}

#[test]
fn a_preview_on_a_client_says_when_it_rests_on_what_it_is_not_told() {
    let mut table = Table::of(&GAME.replace("seen_by: Server", "seen_by: Owner"));
    let orc = table.spawn("orc", [5.0, 0.0]);
    table.join([0.0, 0.0], lag(0));
    let is_unsure = |view: View<'_>, victim| {
        view.preview_hit(victim, &Hit::damage(5.0))
            .unwrap()
            .rests_on_unknown()
    };
    let player = &table.players[0];
    assert!(is_unsure(player.view(), player.find("orc")[0]));
    assert!(!is_unsure(player.view(), player.actor()));
    assert!(!is_unsure(table.view(), orc));
}
