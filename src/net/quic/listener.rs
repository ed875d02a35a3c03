//! A server's end.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{
    Connection, ConnectionHandle, DatagramEvent, Dir, Event, Incoming, ReadError, StreamId,
};

use super::port::{self, Port};
use super::{Error, FINISHED, Identity, REFUSED, TICKET_BYTES, budget};
use crate::net::{ClientId, Disconnect, DisconnectReason, Server, Settings};

/// How long a connection may take to present its ticket and join.
const JOINING: Duration = Duration::from_secs(10);
/// How long one stays open after its client is out of the fight, so that the farewell arrives.
const LINGERING: Duration = Duration::from_secs(1);
/// How many connections there may be beyond the server's clients.
const SPARE_CONNECTIONS: usize = 64;
/// Each costs a signature. Those beyond it are ignored, and try again.
const HANDSHAKES_PER_CALL: u32 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Handshaking,
    AwaitingTicket,
    Admitted,
    InFight,
    /// Nothing more is read from it, so a client that was dropped cannot say hello again.
    Out,
}

struct Peer {
    id: ClientId,
    quic: Connection,
    phase: Phase,
    /// When it is closed, unless it is in the fight.
    deadline: Instant,
    ticket_stream: Option<StreamId>,
    ticket: Vec<u8>,
    /// What the server is told once the connection has closed.
    ending: DisconnectReason,
}

/// Carries a [`Server`]'s datagrams to any number of [`Connection`](super::Connection)s. Dropping it tells them.
pub struct Listener {
    port: Port,
    address: SocketAddr,
    peers: BTreeMap<ConnectionHandle, Peer>,
    handles: BTreeMap<ClientId, ConnectionHandle>,
    most_peers: usize,
    last_id: u64,
}

impl Listener {
    /// Listens on loopback, where only this machine can reach it. Port 0 is any that is free.
    pub fn bind(port: u16, identity: &Identity, settings: &Settings) -> Result<Self, Error> {
        Self::bind_to((Ipv4Addr::LOCALHOST, port).into(), identity, settings)
    }

    /// Listens on an address of the game's choosing, which may be open to the world.
    pub fn bind_to(
        address: SocketAddr,
        identity: &Identity,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let mut config = identity.server_config()?;
        config.transport_config(budget::transport(settings, 1));
        let port = Port::open(address, Some(config))?;
        Ok(Self {
            address: port.socket.local_addr()?,
            port,
            peers: BTreeMap::new(),
            handles: BTreeMap::new(),
            most_peers: settings.max_clients.saturating_add(SPARE_CONNECTIONS),
            last_id: 0,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server what has come. Call it before each [`step`](Server::step).
    ///
    /// `check_ticket` is asked once about each newcomer, and the server hears nothing of one that
    /// it refuses. Its error is told to the player. One that it accepts may still never join.
    pub fn receive(
        &mut self,
        server: &mut Server,
        mut check_ticket: impl FnMut(ClientId, &[u8]) -> Result<(), String>,
    ) {
        let now = Instant::now();
        let mut handshakes = 0;
        self.port.read(now, |port, event| match event {
            DatagramEvent::ConnectionEvent(handle, event) => {
                if let Some(peer) = self.peers.get_mut(&handle) {
                    peer.quic.handle_event(event);
                }
            }
            DatagramEvent::NewConnection(incoming) => {
                let is_full = self.peers.len() >= self.most_peers;
                let answered = answer(port, incoming, is_full, &mut handshakes, now);
                if let Some((handle, quic)) = answered {
                    self.last_id += 1;
                    let id = ClientId(self.last_id);
                    self.handles.insert(id, handle);
                    self.peers.insert(handle, Peer::new(id, quic, now));
                }
            }
            DatagramEvent::Response(_) => unreachable!("the port sends it"),
        });
        for peer in self.peers.values_mut() {
            peer.deliver(server, &mut check_ticket, now);
        }
    }

    /// Sends what the server has to send. Call it after each [`step`](Server::step).
    pub fn send(&mut self, server: &mut Server) {
        for (client, datagram) in server.outgoing() {
            let handle = self.handles.get(&client);
            if let Some(peer) = handle.and_then(|handle| self.peers.get_mut(handle)) {
                port::queue(&mut peer.quic, Bytes::copy_from_slice(datagram));
            }
        }
        let now = Instant::now();
        self.peers.retain(|&handle, peer| {
            self.port.flush(handle, &mut peer.quic, now);
            let is_gone = peer.quic.is_drained();
            if is_gone {
                peer.leave(server);
                self.handles.remove(&peer.id);
            }
            !is_gone
        });
    }
}

/// A newcomer must first show that it can hear at the address that it gives.
fn answer(
    port: &mut Port,
    incoming: Incoming,
    is_full: bool,
    handshakes: &mut u32,
    now: Instant,
) -> Option<(ConnectionHandle, Connection)> {
    let (endpoint, packet) = (&mut port.endpoint, &mut port.packet);
    let response = if is_full {
        endpoint.refuse(incoming, packet)
    } else if !incoming.remote_address_validated() {
        let retry = endpoint.retry(incoming, packet);
        retry
            .map_err(|error| endpoint.ignore(error.into_incoming()))
            .ok()?
    } else if *handshakes == HANDSHAKES_PER_CALL {
        endpoint.ignore(incoming);
        return None;
    } else {
        *handshakes += 1;
        match endpoint.accept(incoming, now, packet, None) {
            Ok(accepted) => return Some(accepted),
            Err(error) => error.response?,
        }
    };
    port.transmit(&response);
    None
}

impl Peer {
    fn new(id: ClientId, quic: Connection, now: Instant) -> Self {
        Self {
            id,
            quic,
            phase: Phase::Handshaking,
            deadline: now + JOINING,
            ticket_stream: None,
            ticket: Vec::new(),
            ending: DisconnectReason::Disconnected,
        }
    }

    fn deliver(
        &mut self,
        server: &mut Server,
        check_ticket: &mut impl FnMut(ClientId, &[u8]) -> Result<(), String>,
        now: Instant,
    ) {
        while let Some(event) = self.quic.poll() {
            if matches!(event, Event::Connected) && self.phase == Phase::Handshaking {
                self.phase = Phase::AwaitingTicket;
            }
            self.note_ending(&event);
        }
        if self.phase == Phase::AwaitingTicket
            && let Some(ticket) = self.read_ticket()
        {
            match ticket.and_then(|ticket| check_ticket(self.id, &ticket)) {
                Ok(()) => self.phase = Phase::Admitted,
                Err(why) => {
                    self.phase = Phase::Out;
                    port::close(&mut self.quic, REFUSED, &why);
                }
            }
        }
        self.follow(server, now);
        while let Some(datagram) = self.quic.datagrams().recv() {
            if matches!(self.phase, Phase::Admitted | Phase::InFight) {
                server.receive(self.id, &datagram);
                self.follow(server, now);
            }
        }
        if self.quic.is_closed() {
            self.leave(server);
        } else if self.phase != Phase::InFight && now >= self.deadline {
            port::close(&mut self.quic, FINISHED, "the client is not in the fight");
            self.phase = Phase::Out;
        }
    }

    /// `None` until all of it has come.
    fn read_ticket(&mut self) -> Option<Result<Vec<u8>, String>> {
        if self.ticket_stream.is_none() {
            self.ticket_stream = self.quic.streams().accept(Dir::Uni);
        }
        let mut stream = self.quic.recv_stream(self.ticket_stream?);
        let mut chunks = stream.read(true).ok()?;
        loop {
            match chunks.next(TICKET_BYTES) {
                Ok(Some(chunk)) => self.ticket.extend_from_slice(&chunk.bytes),
                Ok(None) => return Some(Ok(std::mem::take(&mut self.ticket))),
                Err(ReadError::Blocked) => return None,
                Err(ReadError::Reset(_)) => return Some(Err("it was withdrawn".into())),
            }
            if self.ticket.len() > TICKET_BYTES {
                return Some(Err(Error::TicketTooLong.to_string()));
            }
        }
    }

    /// Notices that the server has let it join, or has dropped it.
    fn follow(&mut self, server: &Server, now: Instant) {
        match (self.phase, server.stats(self.id).is_some()) {
            (Phase::Admitted, true) => self.phase = Phase::InFight,
            (Phase::InFight, false) => (self.phase, self.deadline) = (Phase::Out, now + LINGERING),
            _ => {}
        }
    }

    fn note_ending(&mut self, event: &Event) {
        if let Event::ConnectionLost { reason } = event {
            self.ending = port::reason_for(reason);
        }
    }

    fn leave(&mut self, server: &mut Server) {
        // One that times out is gone before its events are next read.
        while let Some(event) = self.quic.poll() {
            self.note_ending(&event);
        }
        if std::mem::replace(&mut self.phase, Phase::Out) == Phase::InFight {
            // The server may have just dropped it by itself.
            _ = server.end(
                self.id,
                Disconnect::new(self.ending, "the connection has closed"),
            );
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        for (&handle, peer) in &mut self.peers {
            port::close(&mut peer.quic, FINISHED, "the server has stopped");
            self.port.flush(handle, &mut peer.quic, Instant::now());
        }
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener")
            .field("address", &self.address)
            .field("connections", &self.peers.len())
            .finish_non_exhaustive()
    }
}
