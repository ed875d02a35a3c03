//! A UDP socket with its QUIC endpoint: what both sides do with packets.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use quinn_proto::{
    Connection, ConnectionError, ConnectionHandle, DatagramEvent, Endpoint, EndpointConfig,
    ServerConfig, Transmit,
};

use crate::net::handshake::{DisconnectReason, printable};

/// How many packets one call reads, so that a flood cannot hold up a step for long.
const PACKETS_PER_CALL: usize = 4096;

pub(super) struct Port {
    pub socket: UdpSocket,
    pub endpoint: Endpoint,
    /// The packet that QUIC has last written.
    pub packet: Vec<u8>,
}

impl Port {
    pub fn open(address: SocketAddr, server: Option<ServerConfig>) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let config = Arc::new(EndpointConfig::default());
        Ok(Self {
            socket,
            endpoint: Endpoint::new(config, server.map(Arc::new), false, None),
            packet: Vec::new(),
        })
    }

    /// Gives `take` what comes of each packet that waits.
    pub fn read(&mut self, now: Instant, mut take: impl FnMut(&mut Self, DatagramEvent)) {
        let mut bytes = [0; 2048];
        for _ in 0..PACKETS_PER_CALL {
            let (length, from) = match self.socket.recv_from(&mut bytes) {
                Ok(received) => received,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                // Some systems report here that an earlier packet found nobody.
                Err(_) => continue,
            };
            let data = bytes[..length].into();
            self.packet.clear();
            let answer = &mut self.packet;
            match self.endpoint.handle(now, from, None, None, data, answer) {
                Some(DatagramEvent::Response(response)) => self.transmit(&response),
                Some(event) => take(self, event),
                None => {}
            }
        }
    }

    /// One that the system will not take is lost, as it might be on its way.
    pub fn transmit(&mut self, transmit: &Transmit) {
        let packet = &self.packet[..transmit.size];
        _ = self.socket.send_to(packet, transmit.destination);
        self.packet.clear();
    }

    /// Runs a connection's timers, and sends all that it has to send.
    pub fn flush(&mut self, handle: ConnectionHandle, connection: &mut Connection, now: Instant) {
        connection.handle_timeout(now);
        while let Some(event) = connection.poll_endpoint_events() {
            if let Some(answer) = self.endpoint.handle_event(handle, event) {
                connection.handle_event(answer);
            }
        }
        self.packet.clear();
        while let Some(transmit) = connection.poll_transmit(now, 1, &mut self.packet) {
            self.transmit(&transmit);
        }
    }
}

/// When too many wait, the oldest is lost. So is one that the other side will not take.
pub(super) fn queue(connection: &mut Connection, datagram: Bytes) {
    _ = connection.datagrams().send(datagram, true);
}

pub(super) fn close(connection: &mut Connection, code: u32, why: &str) {
    let why = Bytes::from(printable(why));
    connection.close(Instant::now(), code.into(), why);
}

/// QUIC waits as long as a server or a client does, so either may be the first to give up.
pub(super) fn reason_for(ending: &ConnectionError) -> DisconnectReason {
    match ending {
        ConnectionError::TimedOut => DisconnectReason::TimedOut,
        _ => DisconnectReason::Disconnected,
    }
}
