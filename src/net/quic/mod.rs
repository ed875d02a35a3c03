//! An encrypted transport for a [`Server`](super::Server) and its [`Client`](super::Client)s: QUIC over UDP.
//!
//! Nothing here blocks or starts a thread. Call `receive` before each step or frame, and `send` after it.
//!
//! A client trusts only the server whose [`Fingerprint`] it was given. It then presents a *ticket*,
//! which is any bytes, and the server's game decides whether to let it in. How players come by
//! the two is up to the game: from a lobby, a matchmaker or an [`Invitation`].

mod budget;
mod connection;
mod identity;
mod invitation;
mod listener;
mod port;

pub use connection::Connection;
pub use identity::{Fingerprint, Identity, random_secret};
pub use invitation::Invitation;
pub use listener::Listener;

/// The most bytes in a ticket.
pub const TICKET_BYTES: usize = 1024;

/// The name in a certificate. Nothing checks it, since the certificate itself is pinned.
const SERVER_NAME: &str = "hecs-gas";

/// The codes with which one side closes a connection.
const FINISHED: u32 = 0;
const REFUSED: u32 = 1;

/// Why there is no connection. It displays as a sentence for the player.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system gave no socket, as when the port is taken.
    #[error("cannot open a socket: {0}")]
    Socket(#[from] std::io::Error),
    /// A certificate, its key or a fingerprint cannot be made or used.
    #[error("{0}")]
    Identity(String),
    /// The ticket has more than [`TICKET_BYTES`].
    #[error("a ticket may have at most {TICKET_BYTES} bytes")]
    TicketTooLong,
    /// Whoever answered does not have the pinned certificate. It was not shown the ticket.
    #[error("the server's certificate is not the one that was pinned")]
    WrongCertificate,
    /// The server's game turned the ticket down, for this reason.
    #[error("the server refused the ticket: {0}")]
    Refused(String),
    /// It could not be made, or it has ended.
    #[error("no connection to the server: {0}")]
    Lost(String),
}
