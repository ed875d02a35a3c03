//! Online play: a server that decides everything, and clients that predict their own part.
//!
//! Neither has a socket, a clock or a thread, and all they need is datagrams that may be lost.
//! Content is the same as offline. The manual's page on online play takes a game from one to the other.
//!
//! ```
//! use std::time::Duration;
//! use hecs_gas::net::{Client, ClientId, Notice, Server, Settings, ClientEvent};
//! use hecs_gas::{Combat, Content, EventKind, InputState, Pose, hecs::World};
//!
//! let content = Content::from_ron(r#"(
//!     inputs: ["pray"],
//!     abilities: { "pray": (input: "pray", cooldown: 5) },
//!     actors: { "monk": (abilities: ["pray"]) },
//! )"#)?;
//! let (mut combat, mut world) = (Combat::new(content.clone()), World::new());
//! let mut server = Server::new(&combat, Settings::new(), [7; 32]);
//! let mut client = Client::new(Combat::builder(content.clone()), Settings::new());
//! let mut client_world = World::new();
//!
//! for frame in 0..60 {
//!     let now = Duration::from_secs(frame) / 60;
//!     let mut input = InputState::default();
//!     input.held.set(content.input("pray")?, frame == 30);
//!     client.set_input(input);
//!     client.advance(&mut client_world, &mut (), now);
//!     client.outgoing().for_each(|datagram| server.receive(ClientId(1), &datagram));
//!
//!     for notice in server.drain_notices() {
//!         if let Notice::Joined { client, .. } = notice {
//!             server.control(client, combat.spawn(&mut world, &mut (), "monk", Pose::default())?)?;
//!         }
//!     }
//!     server.step(&mut combat, &mut world, &mut ());
//!     server.outgoing().for_each(|(_, datagram)| client.receive(datagram, now));
//! }
//! let is_prayer = |shown: &ClientEvent| matches!(shown.event().kind, EventKind::AbilityActivated { .. });
//! let prayers: Vec<ClientEvent> = client.drain_events().filter(is_prayer).collect();
//! assert!(matches!(prayers[..], [ClientEvent::Predicted(_), ClientEvent::Confirmed(_)]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A client's *own set* is its actor with its projectiles and zones, which it has exactly. Everything
// else is a *stand-in*. `own_set` and `stand_in` say what is sent of each, and `wire` how.
mod audience;
mod client;
mod handshake;
mod input;
pub mod limits;
mod link;
mod own_set;
mod packet;
#[cfg(feature = "quic")]
pub mod quic;
mod server;
mod settings;
mod stand_in;
mod stream;
mod subjects;
mod wire;

pub use crate::content::SeenBy;
pub use client::{Client, ClientEvent, ClientStats, Correction, Status};
pub use handshake::{Disconnect, DisconnectReason};
pub use link::SimulatedLink;
pub use server::{ClientId, FogQuery, Notice, Server, ServerStats, UnknownClient};
pub use settings::Settings;
pub use stream::SendError;
