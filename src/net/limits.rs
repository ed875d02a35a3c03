//! What one client may cost a server, and a server a client. Times are in the fight's own time.

use crate::base::time::Time;

/// The most bytes in a datagram, either way. A longer one is malformed.
pub const DATAGRAM_BYTES: usize = 1100;

/// What a datagram is taken to cost beyond its own bytes: IP, UDP, and QUIC with its encryption.
pub const HEADER_BYTES: usize = 58;

/// The most bytes in one of the game's messages.
pub const MESSAGE_BYTES: usize = 1024;

/// How many messages a client may send in a second, on average.
pub const MESSAGES_PER_SECOND: u32 = 20;

/// How many messages a client may send at once, after sending none for a while.
pub const MESSAGE_BURST: u32 = 40;

/// How many datagrams a client may send for each step. The rest are ignored, and a client whose
/// excess reaches [`FLOOD`] is dropped.
pub const DATAGRAMS_PER_STEP: u32 = 4;

/// How many datagrams a client may have sent beyond its allowance.
pub const FLOOD: u32 = 1000;

/// How many malformed datagrams a client is dropped for.
pub const MALFORMED: u32 = 8;

/// How many bytes of messages and events may wait for the other side to acknowledge them.
pub const BACKLOG_BYTES: usize = 256 * 1024;

/// The most bytes that a client's actor and its projectiles and zones may come to.
pub const PLAYER_STATE_BYTES: usize = 32 * 1024;

/// The most that a client has in sight. Beyond it, newcomers wait for room.
pub const IN_SIGHT: usize = 4096;

/// The most components that a game may register.
pub const COMPONENTS: usize = 32;

/// The most bytes that others are told of one actor, with its tags, effects and components. One
/// that would need more is sent without its effects and components.
pub const STAND_IN_BYTES: usize = 768;

/// How far a client may run ahead of the last state that it had from the server: 2 s. Input for a
/// time further ahead of the server than this is ignored.
pub const PREDICTION: Time = Time::from_millis(2000);

/// How long missing input is taken to be the same as the last: 250 ms. After that, the controls are let go.
pub const REPEATED_INPUT: Time = Time::from_millis(250);

/// How long another's event may wait for room in a client's budget: 300 ms. Then it is dropped,
/// as is the farthest when more than 512 wait.
pub const EVENT_DELAY: Time = Time::from_millis(300);

/// The furthest back that a player's aim is judged: 250 ms.
pub const REWIND: Time = Time::from_millis(250);

/// How long either side waits for the other before it gives up: 10 s.
pub const TIMEOUT: Time = Time::from_millis(10_000);
