//! UDP for GGRS. Its own socket listens on every interface, and this one only where it is told to.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use ggrs::{Message, NonBlockingSocket};

pub struct Socket {
    udp: UdpSocket,
    lag: Duration,
    /// Each with when it is due to leave.
    outbox: VecDeque<(Instant, SocketAddr, Vec<u8>)>,
}

impl Socket {
    pub fn bind(address: SocketAddr, lag: Duration) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        Ok(Self {
            udp,
            lag,
            outbox: VecDeque::new(),
        })
    }

    fn send_what_is_due(&mut self) {
        while let Some((due, to, bytes)) = self.outbox.front()
            && *due <= Instant::now()
        {
            // GGRS sends again whatever is lost.
            _ = self.udp.send_to(bytes, to);
            self.outbox.pop_front();
        }
    }
}

impl NonBlockingSocket<SocketAddr> for Socket {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        if let Ok(bytes) = postcard::to_stdvec(message) {
            self.outbox
                .push_back((Instant::now() + self.lag, *to, bytes));
        }
        self.send_what_is_due();
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        self.send_what_is_due();
        let mut messages = Vec::new();
        let mut buffer = [0; 8192];
        while let Ok((length, from)) = self.udp.recv_from(&mut buffer) {
            messages.extend(
                postcard::from_bytes(&buffer[..length])
                    .ok()
                    .map(|message| (from, message)),
            );
        }
        messages
    }
}
