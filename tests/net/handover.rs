//! Giving one client's actor to another.

use hecs_gas::net::{Settings, Status};

use crate::support::*;

#[test]
fn a_client_that_loses_its_actor_while_it_is_owed_news_sees_nothing() {
    let mut table = Table::new(&content(GAME), Settings::new().bytes_per_second(3_000));
    let hero = table.join([0.0, 0.0], lag(50));
    let heir = table.connect(None, lag(50));
    table.run(0.5);
    // Far more come into sight than an update has room for.
    for number in 0..100 {
        table.spawn("orc", [2.0 + (number % 10) as f32, (number / 10) as f32]);
    }
    table.run(0.1);
    assert!(table.players[0].find("orc").len() < 100);

    table.server.control(table.players[heir].id, hero).unwrap();
    table.run(3.0);
    assert!(matches!(table.players[0].client.status(), Status::Joined));
    assert_eq!(table.players[0].world.len(), 0);
    assert!(table.players[heir].client.actor().is_some());
}
