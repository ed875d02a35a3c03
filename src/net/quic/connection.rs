//! A client's end.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::rustls;
use quinn_proto::{ClientConfig, ConnectionError, ConnectionHandle, DatagramEvent, Dir, Event};

use super::identity::{Pin, provider};
use super::port::{self, Port};
use super::{Error, FINISHED, Fingerprint, REFUSED, SERVER_NAME, TICKET_BYTES, budget};
use crate::net::handshake::{Disconnect, printable};
use crate::net::{Client, Settings};

/// Carries one [`Client`]'s datagrams to a [`Listener`](super::Listener). Dropping it tells the server.
pub struct Connection {
    port: Port,
    handle: ConnectionHandle,
    quic: quinn_proto::Connection,
    pin: Arc<Pin>,
    /// Kept until the server has proved who it is.
    ticket: Option<Vec<u8>>,
    ending: Option<ConnectionError>,
}

impl Connection {
    /// Starts to connect, and returns at once. The [client's status](Client::status) says when it has joined.
    pub fn open(
        server: SocketAddr,
        pinned: Fingerprint,
        ticket: &[u8],
        settings: &Settings,
    ) -> Result<Self, Error> {
        if ticket.len() > TICKET_BYTES {
            return Err(Error::TicketTooLong);
        }
        let own_address: IpAddr = match server.ip() {
            IpAddr::V4(server) if server.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(server) if server.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut port = Port::open((own_address, 0).into(), None)?;
        let pin = Arc::new(Pin::new(pinned));
        let mut config = trusting_only(pin.clone());
        config.transport_config(budget::transport(settings, 0));
        let (handle, quic) = (port.endpoint)
            .connect(Instant::now(), config, server, SERVER_NAME)
            .map_err(|error| Error::Lost(error.to_string()))?;
        Ok(Self {
            port,
            handle,
            quic,
            pin,
            ticket: Some(ticket.to_vec()),
            ending: None,
        })
    }

    /// Hands the client what has come. Call it before each [`advance`](Client::advance), with the same `now`.
    ///
    /// After an error the connection is over, and the client has [ended](crate::net::Status::Ended).
    pub fn receive(&mut self, client: &mut Client, now: Duration) -> Result<(), Error> {
        let instant = Instant::now();
        self.port.read(instant, |port, event| match event {
            DatagramEvent::ConnectionEvent(_, event) => self.quic.handle_event(event),
            DatagramEvent::NewConnection(incoming) => port.endpoint.ignore(incoming),
            DatagramEvent::Response(_) => unreachable!("the port sends it"),
        });
        while let Some(datagram) = self.quic.datagrams().recv() {
            client.receive(&datagram, now);
        }
        while let Some(event) = self.quic.poll() {
            match event {
                Event::Connected => self.present_ticket(),
                Event::ConnectionLost { reason } => self.ending = Some(reason),
                _ => {}
            }
        }
        let Some(ending) = &self.ending else {
            return Ok(());
        };
        let error = self.explain(ending);
        client.end(Disconnect::new(
            port::reason_for(ending),
            &error.to_string(),
        ));
        Err(error)
    }

    /// A server that has no room for it will never let the client in, which then times out.
    fn present_ticket(&mut self) {
        let stream = self.quic.streams().open(Dir::Uni);
        if let Some((stream, ticket)) = stream.zip(self.ticket.take()) {
            let mut stream = self.quic.send_stream(stream);
            _ = stream.write(&ticket);
            _ = stream.finish();
        }
    }

    fn explain(&self, ending: &ConnectionError) -> Error {
        match ending {
            _ if self.pin.has_met_another() => Error::WrongCertificate,
            ConnectionError::ApplicationClosed(close) => {
                let why = printable(&String::from_utf8_lossy(&close.reason));
                match close.error_code == REFUSED.into() {
                    true => Error::Refused(why),
                    false => Error::Lost(why),
                }
            }
            other => Error::Lost(printable(&other.to_string())),
        }
    }

    /// Sends what the client has to send. Call it after each [`advance`](Client::advance).
    pub fn send(&mut self, client: &mut Client) {
        // The client says hello until it is answered, and one that had waited would spoil its clock.
        let is_connected = self.ticket.is_none();
        for datagram in client.outgoing().filter(|_| is_connected) {
            port::queue(&mut self.quic, datagram.into());
        }
        self.port.flush(self.handle, &mut self.quic, Instant::now());
    }
}

fn trusting_only(pin: Arc<Pin>) -> ClientConfig {
    let tls = rustls::ClientConfig::builder_with_provider(Arc::new(provider()))
        .with_protocol_versions(&[&rustls::version::TLS13])
        .expect("ring has TLS 1.3")
        .dangerous()
        .with_custom_certificate_verifier(pin)
        .with_no_client_auth();
    let tls = QuicClientConfig::try_from(tls).expect("ring has the cipher that QUIC starts with");
    ClientConfig::new(Arc::new(tls))
}

impl Drop for Connection {
    fn drop(&mut self) {
        port::close(&mut self.quic, FINISHED, "the client left");
        self.port.flush(self.handle, &mut self.quic, Instant::now());
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Connection")
            .field("server", &self.quic.remote_address())
            .finish_non_exhaustive()
    }
}
