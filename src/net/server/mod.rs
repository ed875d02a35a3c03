//! The server: it runs the only whole fight, and tells each client what that one may know.

mod inputs;
mod news;
mod scenery;
mod session;
mod sight;
mod step;
mod update;
mod watched;

use std::time::Duration;

use chacha20::ChaCha12Rng;
use glam::Vec3;
use hecs::Entity;
use rand::SeedableRng;

use self::news::News;
use self::scenery::Scenery;
use self::session::{Context, Role, Session};
use super::handshake::{self, Disconnect, DisconnectReason, Terms};
use super::own_set::Waits;
use super::settings::Cadence;
use super::wire::{Decoder, Encoder};
use super::{SendError, Settings, limits};
use crate::api::{Combat, Content, View};
use crate::base::events::Event;
use crate::base::handles::ObjectId;
use crate::base::scene::is_sane;
use crate::base::time::Time;

/// One connection, by any number that the transport likes. A player who reconnects gets another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// Something that a client has done, for the server's game to act on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's own line explains its fields")]
pub enum Notice {
    /// It sees nothing until it is given an [actor](Server::control) or made a [spectator](Server::spectate).
    #[non_exhaustive]
    Joined { client: ClientId },
    /// It is gone. Its `actor` stays in the fight, with its controls let go.
    #[non_exhaustive]
    Left {
        client: ClientId,
        actor: Option<Entity>,
        why: Disconnect,
    },
    /// It was not let in.
    #[non_exhaustive]
    Refused { client: ClientId, why: Disconnect },
    /// It has sent a message. The bytes may be anything at all, so check what they ask for.
    #[non_exhaustive]
    Message { client: ClientId, bytes: Vec<u8> },
}

/// There is no such client in the fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("client {} is not in the fight", .0.0)]
pub struct UnknownClient(ClientId);

/// How one client's connection has gone, as the server sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ServerStats {
    /// From sending an update to hearing that it came, smoothed.
    pub round_trip: Duration,
    /// How many steps had its input.
    pub inputs_on_time: u64,
    /// How many steps had to do without.
    pub inputs_missed: u64,
    /// How many of others' events in its sight it never got: they found no room in its
    /// [budget](Settings::bytes_per_second) [in time](limits::EVENT_DELAY), or their datagram was lost.
    pub events_missed: u64,
    /// All that it has been sent, with [headers](limits::HEADER_BYTES).
    pub bytes_down: u64,
    /// All that it has sent, with headers.
    pub bytes_up: u64,
}

/// What a [fog](Server::set_fog) is asked about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FogQuery {
    /// Who is looking.
    pub client: ClientId,
    /// Its actor, unless it is a spectator.
    pub viewer: Option<Entity>,
    /// What it might see, or `None` for a cue that belongs to a place.
    pub entity: Option<Entity>,
    /// Where that is.
    pub position: Option<Vec3>,
}

type Fog = Box<dyn Fn(&View<'_>, FogQuery) -> bool + Send + Sync>;

/// Shares one [`Combat`] with clients. The [module](super) has an example.
///
/// It has no socket and no clock: the game hands it datagrams, steps it at the fight's rate, and
/// sends what it gives back. Between steps the game edits and reads the `Combat` as it would
/// offline, and a player on the server's own machine gives that its input directly.
pub struct Server {
    content: Content,
    settings: Settings,
    cadence: Cadence,
    terms: Terms,
    /// Where each step's rolls come from.
    secret: ChaCha12Rng,
    fog: Option<Fog>,
    /// The last that was taken. The first is 1.
    step: u64,
    paused_until: u64,
    /// Sorted by id.
    sessions: Vec<Session>,
    notices: Vec<Notice>,
    /// How many more hellos it will refuse with a reason before the next step.
    refusals_left: u32,
    /// Actors whose clients have gone, and whose controls must be let go.
    abandoned: Vec<Entity>,
    outbox: Outbox,

    scenery: Scenery,
    waits: Waits,
    news: News,
    room: update::Room,
    /// Each with the actor that caused it.
    events: Vec<(Event, Option<Entity>)>,
    players: Vec<ObjectId>,
    player_entities: Vec<Entity>,
}

/// So that a flood of bad hellos costs little.
const REFUSALS_PER_STEP: u32 = 16;

impl Server {
    /// `secret` decides every roll from now on, so take it from the system's random numbers and
    /// tell no client. With the same secret and the same datagrams, a fight goes the same way.
    pub fn new(combat: &Combat, settings: Settings, secret: [u8; 32]) -> Self {
        let content = combat.content().clone();
        let cadence = Cadence::new(combat.step_length(), &settings);
        Self {
            terms: Terms::new(content.hash(), cadence, &settings),
            scenery: Scenery::new(&content.defs, &settings),
            content,
            settings,
            cadence,
            secret: ChaCha12Rng::from_seed(secret),
            fog: None,
            step: 0,
            paused_until: 0,
            sessions: Vec::new(),
            notices: Vec::new(),
            refusals_left: REFUSALS_PER_STEP,
            abandoned: Vec::new(),
            outbox: Outbox::default(),
            waits: Waits::default(),
            news: News::default(),
            room: update::Room::default(),
            events: Vec::new(),
            players: Vec::new(),
            player_entities: Vec::new(),
        }
    }

    /// Hides whatever `is_hidden` says, though it is within sight: a fog of war, or the far side of a wall.
    pub fn set_fog(
        &mut self,
        is_hidden: impl Fn(&View<'_>, FogQuery) -> bool + Send + Sync + 'static,
    ) {
        self.fog = Some(Box::new(is_hidden));
    }

    /// Keeps the fight's clock still for a while from now, as in a countdown. Clients join and see
    /// meanwhile, and all start at the same step. Zero ends a pause.
    pub fn pause_for(&mut self, length: Time) {
        let steps = length.as_flicks().div_ceil(self.cadence.step.as_flicks());
        self.paused_until = self.step.saturating_add(steps);
    }

    /// Reads a datagram from a client. Any bytes are safe.
    pub fn receive(&mut self, client: ClientId, datagram: &[u8]) {
        let Ok(index) = self.index_of(client) else {
            return self.greet(client, datagram);
        };
        let mut context = Context {
            defs: &self.content.defs,
            terms: &self.terms,
            cadence: self.cadence,
            step: self.step,
            notices: &mut self.notices,
        };
        if let Err(why) = self.sessions[index].receive(datagram, &mut context) {
            self.end_session(index, why);
        }
    }

    /// Anything but a hello from a stranger is ignored.
    fn greet(&mut self, client: ClientId, datagram: &[u8]) {
        let [handshake::HELLO, hello @ ..] = datagram else {
            return;
        };
        if datagram.len() > limits::DATAGRAM_BYTES {
            return;
        }
        let mut from = Decoder::new(hello, &self.content.defs, &());
        let why = match self.terms.judge_hello(&mut from) {
            Err(_) => return,
            Ok(Err(why)) => why,
            Ok(Ok(_)) if self.sessions.len() >= self.settings.max_clients => {
                Disconnect::new(DisconnectReason::Full, "the server is full")
            }
            Ok(Ok(sequence)) => {
                let place = self.sessions.partition_point(|other| other.id < client);
                let session = Session::new(client, sequence, self.step, self.cadence);
                self.sessions.insert(place, session);
                return self.notices.push(Notice::Joined { client });
            }
        };
        if let Some(left) = self.refusals_left.checked_sub(1) {
            self.refusals_left = left;
            self.say_farewell(client, &why);
            self.notices.push(Notice::Refused { client, why });
        }
    }

    fn index_of(&self, client: ClientId) -> Result<usize, UnknownClient> {
        let index = self.sessions.binary_search_by_key(&client, |it| it.id);
        index.map_err(|_| UnknownClient(client))
    }

    fn say_farewell(&mut self, client: ClientId, why: &Disconnect) {
        self.outbox.make_room();
        why.write(&mut Encoder::new(
            &mut self.outbox.bytes,
            &self.content.defs,
            &(),
        ));
        self.outbox.end_datagram(client);
    }

    fn end_session(&mut self, index: usize, why: Disconnect) {
        let session = self.sessions.remove(index);
        let (client, actor) = (session.id, session.entity());
        self.abandoned.extend(actor);
        if !matches!(
            why.reason(),
            DisconnectReason::Left | DisconnectReason::Disconnected
        ) {
            // Nothing will resend it, so there are spares.
            (0..3).for_each(|_| self.say_farewell(client, &why));
        }
        self.notices.push(Notice::Left { client, actor, why });
    }

    fn set_role(&mut self, client: ClientId, role: Role) -> Result<(), UnknownClient> {
        let index = self.index_of(client)?;
        let session = &mut self.sessions[index];
        if session.role != role {
            self.abandoned.extend(session.entity());
            session.role = role;
        }
        Ok(())
    }

    /// Gives a client an actor to play. Any other client that had it sees nothing from now on, so
    /// this is also how a player who has reconnected gets the same hero back.
    ///
    /// While the entity is not an actor in the fight, the client watches from where it last was one.
    pub fn control(&mut self, client: ClientId, actor: Entity) -> Result<(), UnknownClient> {
        self.set_role(client, Role::Playing(actor))?;
        let others = self.sessions.iter_mut().filter(|it| it.id != client);
        for session in others.filter(|it| it.entity() == Some(actor)) {
            session.role = Role::Waiting;
        }
        Ok(())
    }

    /// Has a client own nothing, and see what anybody could from a place. With no place, distance hides nothing.
    pub fn spectate(&mut self, client: ClientId, from: Option<Vec3>) -> Result<(), UnknownClient> {
        self.set_role(client, Role::Watching(from.filter(|&from| is_sane(from))))
    }

    /// Takes a client out of the fight, and tells it `why`.
    pub fn remove(&mut self, client: ClientId, why: &str) -> Result<(), UnknownClient> {
        self.end(client, Disconnect::new(DisconnectReason::Removed, why))
    }

    /// For a transport: the client's connection has closed. It [leaves](Notice::Left) at once, as
    /// [`Disconnected`](DisconnectReason::Disconnected), and is sent nothing more.
    pub fn disconnect(&mut self, client: ClientId, why: &str) -> Result<(), UnknownClient> {
        self.end(client, Disconnect::new(DisconnectReason::Disconnected, why))
    }

    pub(super) fn end(&mut self, client: ClientId, why: Disconnect) -> Result<(), UnknownClient> {
        self.end_session(self.index_of(client)?, why);
        Ok(())
    }

    /// Sends a client a message of the game's own. Messages arrive once each, in order.
    pub fn send(&mut self, client: ClientId, message: &[u8]) -> Result<(), SendError> {
        let index = self.index_of(client).map_err(|_| SendError::NotJoined)?;
        self.sessions[index].sender.push_message(message)
    }

    /// Those that are in the fight, in the order of their ids.
    pub fn clients(&self) -> impl ExactSizeIterator<Item = ClientId> + '_ {
        self.sessions.iter().map(|session| session.id)
    }

    /// The actor that a client [controls](Self::control).
    pub fn actor(&self, client: ClientId) -> Option<Entity> {
        self.sessions[self.index_of(client).ok()?].entity()
    }

    /// How a client's connection has gone.
    pub fn stats(&self, client: ClientId) -> Option<ServerStats> {
        let session = &self.sessions[self.index_of(client).ok()?];
        Some(ServerStats {
            round_trip: Duration::from_secs_f64(session.round_trip * self.cadence.step.as_secs()),
            inputs_on_time: session.inputs.on_time,
            inputs_missed: session.inputs.missed,
            events_missed: session.watched.missed,
            bytes_down: session.bytes_down,
            bytes_up: session.bytes_up,
        })
    }

    /// Takes what clients have done since the last call, oldest first. Call it every step.
    pub fn drain_notices(&mut self) -> impl ExactSizeIterator<Item = Notice> + use<> {
        std::mem::take(&mut self.notices).into_iter()
    }

    /// Takes the datagrams that wait to be sent, each with its client. Call it every step.
    pub fn outgoing(&mut self) -> impl Iterator<Item = (ClientId, &[u8])> {
        self.outbox.make_room();
        self.outbox.is_taken = true;
        let Outbox { bytes, ends, .. } = &self.outbox;
        let starts = std::iter::once(0).chain(ends.iter().map(|&(_, end)| end));
        let datagrams = ends.iter().zip(starts);
        datagrams.map(|(&(client, end), start)| (client, &bytes[start..end]))
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Server")
            .field("clients", &self.sessions.len())
            .finish_non_exhaustive()
    }
}

/// Datagrams, end to end.
#[derive(Default)]
struct Outbox {
    bytes: Vec<u8>,
    ends: Vec<(ClientId, usize)>,
    is_taken: bool,
}

impl Outbox {
    /// Must come before anything is added. What the game never takes is in the end lost, as on a network.
    fn make_room(&mut self) {
        const MOST_BYTES: usize = 16 << 20;
        if std::mem::take(&mut self.is_taken) || self.bytes.len() > MOST_BYTES {
            self.bytes.clear();
            self.ends.clear();
        }
    }

    fn end_datagram(&mut self, client: ClientId) {
        self.ends.push((client, self.bytes.len()));
    }
}
