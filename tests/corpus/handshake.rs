//! The datagrams with which a client joins or is turned away, which every release must understand.

use std::fs;
use std::time::Duration;

use hecs_gas::hecs::World;
use hecs_gas::net::{Client, ClientId, DisconnectReason, Notice, Server, Settings, Status, limits};
use hecs_gas::*;

use crate::fights::Script;
use crate::{CURRENT, folder};

/// A line for each datagram: its name, and its bytes in hex.
pub const FILE: &str = "handshake.hex";

const RELEASE: &str = env!("CARGO_PKG_VERSION");
const PLAYER: ClientId = ClientId(1);

/// Each farewell in the file, with its reason and a part of what the player is told.
const FAREWELLS: [(&str, DisconnectReason, &str); 13] = [
    (
        "protocol",
        DisconnectReason::Version,
        "of the protocol, and the client 77",
    ),
    (
        "release",
        DisconnectReason::Version,
        "and the client 99.0.0",
    ),
    ("content", DisconnectReason::Content, "other content"),
    (
        "rate",
        DisconnectReason::Rate,
        "60 steps a second, and the client 30",
    ),
    (
        "level",
        DisconnectReason::Level,
        "`keep`, and the client in `town`",
    ),
    ("settings", DisconnectReason::Settings, "another precision"),
    ("full", DisconnectReason::Full, "full"),
    ("left", DisconnectReason::Left, "the client left"),
    ("removed", DisconnectReason::Removed, "the match is over"),
    ("timed_out", DisconnectReason::TimedOut, "heard nothing"),
    ("flooding", DisconnectReason::Flooding, "too many datagrams"),
    ("malformed", DisconnectReason::Malformed, "client sent"),
    ("too_much", DisconnectReason::TooMuch, "too many effects"),
];

fn fight(health: u32) -> CombatBuilder {
    let text = format!(
        r#"(
            attributes: {{ "health": (max: {health}) }},
            effects: {{ "burden": (duration: Infinite, vars: {{ "a": 0.1, "b": 0.2, "c": 0.3, "d": 0.4 }}) }},
            actors: {{ "hero": () }},
        )"#
    );
    Combat::builder(Content::from_ron(&text).unwrap())
}

fn settings() -> Settings {
    Settings::new().level("keep").max_clients(1)
}

fn hello_of(client: &mut Client) -> Vec<u8> {
    client.advance(&mut World::new(), &mut (), Duration::ZERO);
    client.outgoing().next().unwrap()
}

fn hello() -> Vec<u8> {
    hello_of(&mut Client::new(fight(100), settings()))
}

/// A hello is its kind, the protocol's version, the release with its length, and the rest.
fn release_and_rest(hello: &[u8]) -> (&str, &[u8]) {
    let (release, rest) = hello[3..].split_at(hello[2].into());
    (str::from_utf8(release).unwrap(), rest)
}

fn hello_from(release: &str, rest: &[u8]) -> Vec<u8> {
    [
        &hello()[..2],
        &[release.len() as u8],
        release.as_bytes(),
        rest,
    ]
    .concat()
}

struct Host {
    sim: Simulation<()>,
    server: Server,
}

impl Host {
    fn greeted_with(hello: &[u8]) -> Self {
        let sim = Simulation::new(fight(100).build(), ());
        let mut server = Server::new(&sim.combat, settings(), [7; 32]);
        server.receive(PLAYER, hello);
        Self { sim, server }
    }

    /// Steps until the server says something that `is_wanted`.
    fn wait_for(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        for _ in 0..1000 {
            let mut datagrams = self.server.outgoing().map(|(_, datagram)| datagram);
            if let Some(datagram) = datagrams.find(|datagram| is_wanted(datagram)) {
                return datagram.to_vec();
            }
            drop(datagrams);
            self.server
                .step(&mut self.sim.combat, &mut self.sim.world, &mut ());
        }
        panic!("the server never said it");
    }

    fn farewell(mut self) -> Vec<u8> {
        self.wait_for(|datagram| datagram[0] == 1)
    }
}

/// What this release says in each case, as the text of [`FILE`].
pub fn record() -> String {
    let refusal = |hello: &[u8]| Host::greeted_with(hello).farewell();
    let mismatch = |fight, settings| refusal(&hello_of(&mut Client::new(fight, settings)));
    let once_joined = |act: fn(&mut Server)| {
        let mut host = Host::greeted_with(&hello());
        act(&mut host.server);
        host.farewell()
    };
    let mut leaver = Client::new(fight(100), settings());
    leaver.leave(&mut World::new(), &mut ());
    let datagrams = [
        ("hello", hello()),
        // There is no other welcome than the first update.
        ("welcome", Host::greeted_with(&hello()).wait_for(|_| true)),
        ("protocol", refusal(&[0, 77])),
        ("release", refusal(&hello_from("99.0.0", &[]))),
        ("content", mismatch(fight(90), settings())),
        ("rate", mismatch(fight(100).rate(30), settings())),
        ("level", mismatch(fight(100), settings().level("town"))),
        ("settings", mismatch(fight(100), settings().precision(1.0))),
        (
            "full",
            once_joined(|server| server.receive(ClientId(2), &hello())),
        ),
        ("left", leaver.outgoing().next().unwrap()),
        (
            "removed",
            once_joined(|server| server.remove(PLAYER, "the match is over").unwrap()),
        ),
        ("timed_out", once_joined(|_| {})),
        ("flooding", once_joined(flood)),
        (
            "malformed",
            once_joined(|server| (0..limits::MALFORMED).for_each(|_| server.receive(PLAYER, &[9]))),
        ),
        ("too_much", overburdened().farewell()),
    ];
    let line = |(name, bytes): (&str, Vec<u8>)| {
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{name} {hex}\n")
    };
    datagrams.map(line).concat()
}

fn flood(server: &mut Server) {
    let hello = hello();
    while server.clients().len() > 0 {
        server.receive(PLAYER, &hello);
    }
}

/// The player's actor has more than can be sent.
fn overburdened() -> Host {
    let mut host = Host::greeted_with(&hello());
    let hero = host.sim.put("hero", 0.0, 0.0);
    (0..1000).for_each(|_| host.sim.afflict(hero, "burden", hero));
    host.server.control(PLAYER, hero).unwrap();
    host
}

fn find(text: &str, name: &str) -> Vec<u8> {
    let mut lines = text.lines().filter_map(|line| line.split_once(' '));
    let (_, hex) = lines.find(|&(found, _)| found == name).unwrap();
    let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}

fn frozen(version: u32) -> String {
    fs::read_to_string(folder(version).join(FILE)).unwrap()
}

/// A client of this release that has said hello, and has had this answer.
fn answered_with(datagram: &[u8]) -> Client {
    let mut client = Client::new(fight(100), settings());
    hello_of(&mut client);
    client.receive(datagram, Duration::from_millis(20));
    client.advance(&mut World::new(), &mut (), Duration::from_millis(20));
    client
}

fn told_by(farewell: &[u8]) -> (DisconnectReason, String) {
    match answered_with(farewell).status() {
        Status::Ended(why) => (why.reason(), why.to_string()),
        other => panic!("the client is {other:?}"),
    }
}

/// If this fails, the protocol has changed: raise `WIRE_VERSION`.
#[test]
fn the_same_version_of_the_protocol_has_the_same_hello_and_welcome() {
    let (then, now) = (frozen(CURRENT), record());
    let (old, new) = (find(&then, "hello"), find(&now, "hello"));
    assert_eq!(release_and_rest(&new).0, RELEASE);
    if old[1] != new[1] {
        return assert_eq!(
            told_by(&Host::greeted_with(&old).farewell()).0,
            DisconnectReason::Version
        );
    }
    assert_eq!(hello_from(RELEASE, release_and_rest(&old).1), new);
    assert_eq!(find(&then, "welcome"), find(&now, "welcome"));
    assert_eq!(
        answered_with(&find(&then, "welcome")).status(),
        &Status::Joined
    );
}

#[test]
fn a_client_understands_every_farewell_of_every_release() {
    for text in (2..=CURRENT).map(frozen).chain([record()]) {
        for (name, reason, words) in FAREWELLS {
            let (told, why) = told_by(&find(&text, name));
            assert!(
                told == reason && why.contains(words),
                "{name}: {told:?}, {why}"
            );
        }
    }
}

#[test]
fn a_client_of_another_release_is_told_so_whatever_else_its_hello_holds() {
    let old = find(&frozen(CURRENT), "hello");
    let (_, rest) = release_and_rest(&old);
    for rest in [rest, &[], &[rest, &[1, 2, 3]].concat()] {
        let mut host = Host::greeted_with(&hello_from("99.0.0", rest));
        let expected = format!("the server runs hecs-gas {RELEASE}, and the client 99.0.0");
        let notices: Vec<_> = host.server.drain_notices().collect();
        assert!(
            matches!(&notices[..], [Notice::Refused { why, .. }] if why.to_string() == expected)
        );
        assert_eq!(host.server.clients().len(), 0);
        assert_eq!(
            told_by(&host.farewell()),
            (DisconnectReason::Version, expected)
        );
    }
}

#[test]
fn a_later_server_is_understood_though_it_has_a_new_reason_and_says_more() {
    let text = "the server runs hecs-gas 99.0.0";
    for reason in [0, 100] {
        let farewell = [&[1, reason, text.len() as u8], text.as_bytes(), &[1, 2, 3]].concat();
        assert_eq!(
            told_by(&farewell),
            (DisconnectReason::Version, text.to_owned())
        );
    }
}
