//! The encrypted transport, on loopback.

use std::net::UdpSocket;
use std::time::Duration;

use hecs_gas::Combat;
use hecs_gas::hecs::World;
use hecs_gas::net::quic::{
    Connection, Error, Fingerprint, Identity, Invitation, Listener, TICKET_BYTES,
};
use hecs_gas::net::{Client, DisconnectReason, Notice, Settings, Status};

use crate::support::{GAME, Table, arena};

struct Host {
    table: Table,
    identity: Identity,
    listener: Listener,
    tickets: Vec<Vec<u8>>,
}

struct Guest {
    client: Client,
    world: World,
    arena: hecs_gas::arena::Arena,
    connection: Connection,
    error: Option<Error>,
}

impl Host {
    fn new() -> Self {
        let identity = Identity::generate().unwrap();
        Self {
            table: Table::of(GAME),
            listener: Listener::bind(0, &identity, &Settings::new()).unwrap(),
            identity,
            tickets: Vec::new(),
        }
    }

    fn guest(&self, pinned: Fingerprint, ticket: &[u8], settings: Settings) -> Guest {
        Guest {
            connection: Connection::open(self.listener.address(), pinned, ticket, &settings)
                .unwrap(),
            client: Client::new(Combat::builder(self.table.content.clone()), settings),
            world: World::new(),
            arena: arena(),
            error: None,
        }
    }

    fn joined_guest(&mut self) -> Guest {
        let mut guest = self.guest(self.identity.fingerprint(), b"good", Settings::new());
        self.run_until(&mut guest, |_, guest| guest.client.actor().is_some());
        guest
    }

    fn step(&mut self) {
        let table = &mut self.table;
        table.frame += 1;
        self.listener.receive(&mut table.server, |_, ticket| {
            self.tickets.push(ticket.to_vec());
            let is_good = ticket.starts_with(b"good");
            is_good.then_some(()).ok_or("not on the\n list".into())
        });
        for notice in table.server.drain_notices() {
            if let Notice::Joined { client, .. } = notice {
                let hero = table.spawn("hero", [0.0, 0.0]);
                table.server.control(client, hero).unwrap();
            }
            table.notices.push(notice);
        }
        table
            .server
            .step(&mut table.combat, &mut table.world, &mut table.arena);
        self.listener.send(&mut table.server);
    }

    fn run_until(&mut self, guest: &mut Guest, is_done: impl Fn(&Self, &Guest) -> bool) {
        for _ in 0..5_000 {
            if is_done(self, guest) {
                return;
            }
            self.step();
            guest.advance(self.table.now());
            // QUIC's timers follow the real clock.
            std::thread::sleep(Duration::from_millis(2));
        }
        panic!(
            "{:?}, {:?}, {:?}",
            guest.client.status(),
            guest.error,
            self.table.notices
        );
    }
}

impl Guest {
    fn advance(&mut self, now: Duration) {
        self.error = self.connection.receive(&mut self.client, now).err();
        self.client.advance(&mut self.world, &mut self.arena, now);
        self.connection.send(&mut self.client);
    }
}

#[test]
fn a_guest_with_the_longest_ticket_joins_and_is_heard_through_noise() {
    let mut host = Host::new();
    assert!(host.listener.address().ip().is_loopback());
    let mut ticket = b"good".to_vec();
    ticket.resize(TICKET_BYTES, 7);
    let mut guest = host.guest(host.identity.fingerprint(), &ticket, Settings::new());
    host.run_until(&mut guest, |_, guest| guest.client.actor().is_some());
    assert_eq!(host.tickets, [ticket]);

    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    for length in [0, 1, 20, 1200, 4000] {
        for byte in [0x00, 0x40, 0xc0, 0xff] {
            stranger
                .send_to(&vec![byte; length], host.listener.address())
                .unwrap();
        }
        host.step();
    }
    let message = [9; hecs_gas::net::limits::MESSAGE_BYTES];
    guest.client.send(&message).unwrap();
    host.run_until(&mut guest, |host, _| {
        matches!(host.table.notices.last(), Some(Notice::Message { bytes, .. }) if *bytes == message)
    });
    assert_eq!(host.table.server.clients().len(), 1);
}

#[test]
fn a_server_with_another_certificate_never_sees_the_ticket() {
    let mut host = Host::new();
    let other = Identity::generate().unwrap().fingerprint();
    let mut guest = host.guest(other, b"good", Settings::new());
    host.run_until(&mut guest, |_, guest| guest.error.is_some());
    host.step();
    assert!(matches!(guest.error, Some(Error::WrongCertificate)));
    assert!(host.tickets.is_empty());
}

#[test]
fn a_refused_ticket_gets_the_games_reason_and_never_reaches_the_server() {
    let mut host = Host::new();
    let mut guest = host.guest(host.identity.fingerprint(), b"forged", Settings::new());
    host.run_until(&mut guest, |_, guest| guest.error.is_some());
    assert!(matches!(&guest.error, Some(Error::Refused(why)) if why == "not on the list"));
    assert_eq!(host.table.notices, []);
    assert_eq!(reason(&guest), Some(DisconnectReason::Disconnected));
}

#[test]
fn another_level_is_refused_with_the_reason() {
    let mut host = Host::new();
    let mut guest = host.guest(
        host.identity.fingerprint(),
        b"good",
        Settings::new().level("crypt"),
    );
    host.run_until(&mut guest, |_, guest| {
        *guest.client.status() != Status::Joining
    });
    assert!(
        matches!(guest.client.status(), Status::Ended(why) if why.reason() == DisconnectReason::Level)
    );
}

#[test]
fn one_who_was_removed_cannot_say_hello_again_on_the_same_connection() {
    let mut host = Host::new();
    let mut guest = host.joined_guest();
    let id = host.table.server.clients().next().unwrap();
    host.table.server.remove(id, "for rudeness").unwrap();
    host.run_until(&mut guest, |_, guest| {
        *guest.client.status() != Status::Joined
    });
    assert!(
        matches!(guest.client.status(), Status::Ended(why) if why.to_string() == "for rudeness")
    );

    guest.client = Client::new(Combat::builder(host.table.content.clone()), Settings::new());
    host.run_until(&mut guest, |_, guest| guest.error.is_some());
    assert_eq!(host.table.server.clients().len(), 0);
}

#[test]
fn each_side_hears_at_once_that_the_other_has_gone() {
    let mut host = Host::new();
    drop(host.joined_guest());
    let mut guest = host.joined_guest();
    assert_eq!(host.table.server.clients().len(), 1);
    assert_eq!(reasons_for_leaving(&host), [DisconnectReason::Disconnected]);

    let now = host.table.now();
    drop(host);
    for _ in 0..1_000 {
        guest.advance(now);
        if guest.error.is_some() {
            break;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(reason(&guest), Some(DisconnectReason::Disconnected));
    assert!(matches!(guest.error, Some(Error::Lost(why)) if why == "the server has stopped"));
}

#[test]
fn a_farewell_counts_for_more_than_the_closing_that_follows_it() {
    let mut host = Host::new();
    let mut leaver = host.joined_guest();
    leaver.client.leave(&mut leaver.world, &mut leaver.arena);
    leaver.connection.send(&mut leaver.client);
    drop(leaver);

    let mut guest = host.joined_guest();
    let id = host.table.server.clients().next().unwrap();
    host.table.server.remove(id, "for rudeness").unwrap();
    host.run_until(&mut guest, |_, guest| guest.error.is_some());
    assert_eq!(reason(&guest), Some(DisconnectReason::Removed));
    assert_eq!(
        reasons_for_leaving(&host),
        [DisconnectReason::Left, DisconnectReason::Removed]
    );
}

fn reason(guest: &Guest) -> Option<DisconnectReason> {
    match guest.client.status() {
        Status::Ended(why) => Some(why.reason()),
        _ => None,
    }
}

fn reasons_for_leaving(host: &Host) -> Vec<DisconnectReason> {
    let reasons = host.table.notices.iter().filter_map(|notice| match notice {
        Notice::Left { why, .. } => Some(why.reason()),
        _ => None,
    });
    reasons.collect()
}

#[test]
fn identities_and_fingerprints_are_stored_and_checked() {
    let [identity, other] = [(); 2].map(|()| Identity::generate().unwrap());
    let (certificate, key) = identity.to_der();
    let fingerprint = Identity::from_der(certificate, key).unwrap().fingerprint();
    assert_eq!(
        fingerprint.to_string().parse::<Fingerprint>().unwrap(),
        identity.fingerprint()
    );
    assert!(Identity::from_der(certificate, other.to_der().1).is_err());
    assert!(Identity::from_der(b"", b"").is_err());
    assert!("é".repeat(32).parse::<Fingerprint>().is_err());

    let host = Host::new();
    let ticket = [0; TICKET_BYTES + 1];
    let opened = Connection::open(
        host.listener.address(),
        fingerprint,
        &ticket,
        &Settings::new(),
    );
    assert!(matches!(opened, Err(Error::TicketTooLong)));
    let again = Listener::bind(host.listener.address().port(), &identity, &Settings::new());
    assert!(matches!(again, Err(Error::Socket(_))));
}

#[test]
fn an_invitation_admits_only_its_own_tickets_however_its_file_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.invitation");
    let (address, fingerprint) = (
        "127.0.0.1:4433".parse().unwrap(),
        Identity::generate().unwrap().fingerprint(),
    );
    let [old, new] = [(); 2].map(|()| Invitation::new(address, fingerprint).unwrap());
    old.write(&file).unwrap();
    new.write(&file).unwrap();
    for ticket in [&old.ticket("ann")[..], b"", b" ann", b"\xFF"] {
        assert_eq!(new.check(ticket), Err("the password is wrong".into()));
    }

    let text = std::fs::read_to_string(&file).unwrap();
    let from_notepad = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let as_utf16 = from_notepad.encode_utf16().flat_map(u16::to_le_bytes);
    let wrapped = text.replace(' ', "\n").into_bytes();
    for bytes in [as_utf16.collect(), from_notepad.into_bytes(), wrapped] {
        std::fs::write(&file, bytes).unwrap();
        let read = Invitation::read(&file).unwrap();
        assert_eq!((read.address(), read.fingerprint()), (address, fingerprint));
        assert_eq!(new.check(&read.ticket("ann the mage")), Ok("ann the mage"));
    }

    std::fs::write(&file, "notes").unwrap();
    let complaint = Invitation::read(&file).unwrap_err().to_string();
    assert!(complaint.ends_with("game.invitation is not an invitation"));
    assert!(new.write(&file).is_err());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "notes");
}
