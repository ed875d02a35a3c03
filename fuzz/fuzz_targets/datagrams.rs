//! Damaged datagrams, both ways: neither a server nor a client may panic, hang or grow without bound.
//!
//! Two players play a short fight, and the input says which datagrams are changed on their way, and how.
#![no_main]

#[allow(dead_code, reason = "it needs only the table")]
#[path = "../../tests/net/support.rs"]
mod support;

use std::sync::LazyLock;

use hecs_gas::net::SimulatedLink;
use hecs_gas::{Content, InputState, Vec3};

use support::{GAME, Table, content};

static CONTENT: LazyLock<Content> = LazyLock::new(|| content(GAME));

const FRAMES: u8 = 48;

/// The frame, the direction and the kind of change, a place in the datagram, and a byte.
type Change = [u8; 5];

fn damage(link: &mut SimulatedLink, now: std::time::Duration, [_, kind, low, high, byte]: Change) {
    let Some(mut datagram) = link.receive(now).filter(|datagram| !datagram.is_empty()) else {
        return;
    };
    let place = usize::from(u16::from_le_bytes([low, high])) % datagram.len();
    match kind / 2 % 4 {
        0 => datagram[place] = byte,
        1 => datagram[place] ^= 1 << (byte % 8),
        2 => datagram.insert(place, byte),
        _ => _ = datagram.remove(place),
    }
    link.send(&datagram, now);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (changes, _) = bytes.as_chunks::<5>();
    let mut table = Table::new(&CONTENT, Default::default());
    let (hero, orc) = (
        table.spawn("hero", [0.0, 0.0]),
        table.spawn("orc", [2.0, 0.0]),
    );
    table.apply("banner", orc);
    table.connect(Some(hero), SimulatedLink::new);
    table.connect(Some(orc), SimulatedLink::new);
    for frame in 0..FRAMES {
        let mut input = InputState::default();
        input.held = CONTENT.ids().filter(|_| frame % 16 > 7).collect();
        input.steer = Vec3::Y;
        table
            .players
            .iter_mut()
            .for_each(|it| it.client.set_input(input));
        // Each hit makes the client build its state again from what it is sent.
        _ = table.edit().hit(hero, &hecs_gas::Hit::damage(1.0));

        let due = || changes.iter().filter(|change| change[0] % FRAMES == frame);
        let now = table.now();
        for &change in due().filter(|change| change[1] % 2 == 0) {
            damage(&mut table.players[0].down, now, change);
        }
        table.step_with(
            |player, now| {
                player
                    .client
                    .advance(&mut player.world, &mut player.arena, now);
                if player.id.0 == 0 {
                    player
                        .client
                        .outgoing()
                        .for_each(|it| player.up.send(&it, now));
                    let up = due().filter(|change| change[1] % 2 == 1);
                    up.for_each(|&change| damage(&mut player.up, now, change));
                }
            },
            |it| it.server.step(&mut it.combat, &mut it.world, &mut it.arena),
        );
    }
    let honest = table.players[1].id;
    assert!(table.server.clients().any(|client| client == honest));
});
