//! The client: it runs the same rules as the server on its own part of the fight, a little ahead.

mod clock;
mod connection;
mod correct;
mod dressing;
mod ledger;
mod predict;
mod show;
mod stand_ins;
mod track;

use std::collections::VecDeque;
use std::time::Duration;

use glam::Vec3;
use hecs::{Entity, World};

use self::connection::{Connection, Context};
pub use self::ledger::ClientEvent;
use self::ledger::Ledger;
use self::stand_ins::StandIns;
use super::handshake::{self, Disconnect, DisconnectReason, Terms};
use super::input::{Input, Pressed, Stage};
use super::own_set::{Members, Seat, Waits};
use super::settings::Cadence;
use super::stream::Allowance;
use super::subjects::Subjects;
use super::wire::{Decoder, Encoder};
use super::{SendError, Settings, limits};
use crate::api::{Aim, Combat, CombatBuilder, Content, InputState, View};
use crate::base::scene::{Pose, Scene, Up};
use crate::base::time::Time;

/// Where a client stands with its server.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It has yet to be told of the fight.
    Joining,
    /// It is in the fight, with an actor or without.
    Joined,
    /// It was refused, or it is over. Its entities stay as they were, until [`Client::leave`].
    ///
    /// To join again, call that, and then make another client on a new connection.
    Ended(Disconnect),
}

/// A prediction of the player's actor, projectiles or zones that the server did not bear out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction {
    /// The fight's time at which the two were found to differ.
    pub time: Time,
    /// The first thing that differed, such as ``attribute `health` `` or ``effect `slow`: when it ends``.
    /// It is for people to read, and its wording may change.
    pub cause: String,
    /// How many steps were taken again.
    pub steps: u32,
}

/// How a connection has gone, as its client sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Smoothed.
    pub round_trip: Duration,
    /// How far its own actor is ahead of the moment that it shows others at.
    pub lag: Duration,
    /// How many [corrections](Correction) there have been.
    pub corrections: u64,
    /// All that it has been sent, with [headers](limits::HEADER_BYTES).
    pub bytes_down: u64,
    /// All that it has sent, with headers.
    pub bytes_up: u64,
    /// How many events came and were not shown, because the game did not [drain](Client::drain_events)
    /// them, or their subject never appeared. The server counts [those that never came](super::ServerStats::events_missed).
    pub events_dropped: u64,
}

/// A step that the client has taken, and may have to take again.
struct Taken {
    step: u64,
    input: Input,
    /// The step that others were shown at.
    shown: u64,
    /// The own set as it ended, if the server will send one to compare.
    own_set: Vec<u8>,
}

/// One player's or spectator's side of an online fight. The [module](super) has an example.
///
/// It has no socket and no clock. Each frame, the game hands it the datagrams that have come, sets
/// its input, [advances](Self::advance) it, and sends what it gives back. `now` is the time since
/// any moment of the game's choosing.
///
/// It spawns an entity, with the usual components, for everything in sight. Entities keep the
/// game's own components through corrections. Handles of effects, grants and runs do not outlast one.
pub struct Client {
    combat: Combat,
    settings: Settings,
    cadence: Cadence,
    terms: Terms,
    up: Up,
    status: Status,
    connection: Connection,
    /// When the server was last heard from, or else when the client began.
    heard: Option<Duration>,
    last_sent: Option<Duration>,
    last_advance: Option<Duration>,
    messages: Allowance,

    input: (InputState, Aim),
    /// Everything that has been down since the last step, so that a tap between two is not lost.
    pressed: Pressed,
    /// The last step that it has taken.
    step: u64,
    /// Those since the last that was compared with the server's, oldest first.
    history: VecDeque<Taken>,
    /// The inputs of its latest steps, up to `step`. The server may have gone past one and still lack it.
    recent_inputs: VecDeque<Input>,
    /// The last step of which it has had the server's own set, and the fight's time then.
    verified: (u64, Time),
    seat: Seat,
    actor: Option<Entity>,
    stand_ins: StandIns,
    ledger: Ledger,
    subjects: Subjects,
    members: Members,
    waits: Waits,

    /// The actor's pose before the last step.
    earlier_pose: Option<Pose>,
    /// What is added to the actor's position for drawing, so that a correction does not make it jump.
    drawing_offset: Vec3,
    corrections: VecDeque<Correction>,
    correction_count: u64,
}

impl Client {
    /// `fight` must have the server's content and rate. Its seed is not used.
    pub fn new(fight: CombatBuilder, settings: Settings) -> Self {
        let mut combat = fight.build();
        combat.predict(None);
        let cadence = Cadence::new(combat.step_length(), &settings);
        let per_second = limits::MESSAGES_PER_SECOND.into();
        Self {
            terms: Terms::new(combat.content().hash(), cadence, &settings),
            combat,
            settings,
            cadence,
            up: Up::default(),
            status: Status::Joining,
            connection: Connection::new(cadence),
            heard: None,
            last_sent: None,
            last_advance: None,
            // Its "step" is a second.
            messages: Allowance::new(per_second, limits::MESSAGE_BURST.into()),
            input: Default::default(),
            pressed: 0,
            step: 0,
            history: VecDeque::new(),
            recent_inputs: VecDeque::new(),
            verified: (0, Time::ZERO),
            seat: Seat::default(),
            actor: None,
            stand_ins: StandIns::default(),
            ledger: Ledger::default(),
            subjects: Subjects::default(),
            members: Members::default(),
            waits: Waits::default(),
            earlier_pose: None,
            drawing_offset: Vec3::ZERO,
            corrections: VecDeque::new(),
            correction_count: 0,
        }
    }

    /// The content that it plays by.
    pub fn content(&self) -> &Content {
        self.combat.content()
    }

    /// Where it stands with its server.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// The actor that the server has given it.
    pub fn actor(&self) -> Option<Entity> {
        self.actor
    }

    /// Reads a datagram from the server. Any bytes are safe. They take effect at the next [`advance`](Self::advance).
    pub fn receive(&mut self, datagram: &[u8], now: Duration) {
        if self.has_ended() || datagram.len() > limits::DATAGRAM_BYTES {
            return;
        }
        self.connection.bytes_down += (datagram.len() + limits::HEADER_BYTES) as u64;
        let defs = &self.combat.content.defs;
        match datagram {
            [handshake::FAREWELL, rest @ ..] => {
                if let Ok(why) = Disconnect::read(&mut Decoder::new(rest, defs, &())) {
                    self.end(why);
                }
            }
            [handshake::UPDATE, rest @ ..] => {
                let context = Context {
                    defs,
                    cadence: self.cadence,
                    precision: self.settings.precision,
                    up: self.up,
                    now,
                };
                match self
                    .connection
                    .read_update(rest, &mut self.stand_ins, &context)
                {
                    Ok(true) => self.heard = Some(now),
                    Ok(false) => {}
                    Err(why) => self.end(why),
                }
            }
            _ => {}
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.status, Status::Ended(_))
    }

    /// Only the first reason is kept.
    pub(super) fn end(&mut self, why: Disconnect) {
        if self.has_ended() {
            return;
        }
        self.ledger.retract_before(u64::MAX);
        self.status = Status::Ended(why);
    }

    /// Gives the whole state of the player's controls, as [`Combat::set_input`] does offline. It holds until the next call.
    pub fn set_input(&mut self, input: InputState) {
        self.set_input_aiming(input, input.aim.map_or(Aim::Ahead, Aim::Point));
    }

    /// As [`set_input`](Self::set_input), with any kind of aim in place of `input.aim`.
    pub fn set_input_aiming(&mut self, input: InputState, aim: impl Into<Aim>) {
        self.input = (input, aim.into());
        self.pressed |= self.rounded_input().buttons;
    }

    /// Brings the fight up to `now`: it corrects what the server has not borne out, takes the steps
    /// that are due, and makes a datagram. Call it once a frame. Returns how many steps were new.
    pub fn advance(&mut self, world: &mut World, scene: &mut dyn Scene, now: Duration) -> u32 {
        self.advance_on(&mut (world, scene), now, &mut |_, _| {})
    }

    /// As [`advance`](Self::advance), for a game that moves its own bodies.
    ///
    /// `move_body` is called for the actor before each step, also when a correction takes that
    /// again. It must be the function that the server gives to [`step_moving`](super::Server::step_moving),
    /// and keep what it remembers in a [component](Settings::component).
    pub fn advance_moving<S: Scene>(
        &mut self,
        world: &mut World,
        scene: &mut S,
        now: Duration,
        move_body: impl FnMut(&mut World, &mut S, Entity, &mut InputState),
    ) -> u32 {
        self.advance_on(&mut (world, scene, move_body), now, &mut |_, _| {})
    }

    /// As [`advance`](Self::advance), for a bot or a script that chooses its input step by step.
    ///
    /// `choose` is called before each new step, and may [read](Self::view) the fight and
    /// [set the input](Self::set_input).
    pub fn advance_choosing(
        &mut self,
        world: &mut World,
        scene: &mut dyn Scene,
        now: Duration,
        mut choose: impl FnMut(&mut Self, &World, &dyn Scene),
    ) -> u32 {
        self.advance_on(&mut (world, scene), now, &mut |client, stage| {
            let (world, scene) = stage.parts();
            choose(client, world, scene);
        })
    }

    /// Reads the client's part of the fight, with the same code that reads a whole one.
    ///
    /// Of others it has only what the server tells: an attribute that is not told is `None`.
    pub fn view<'a>(&'a self, world: &'a World, scene: &'a dyn Scene) -> View<'a> {
        self.combat.view(world, scene)
    }

    /// Takes what has happened since the last call, oldest first.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = ClientEvent> + use<> {
        std::mem::take(&mut self.ledger.shown).into_iter()
    }

    /// Takes the corrections since the last call, oldest first. It keeps the latest 256.
    pub fn drain_corrections(&mut self) -> impl ExactSizeIterator<Item = Correction> + use<> {
        std::mem::take(&mut self.corrections).into_iter()
    }

    /// Sends the server a message of the game's own. Messages arrive once each, in order.
    ///
    /// One that is sent while the client is joining waits until it has joined.
    pub fn send(&mut self, message: &[u8]) -> Result<(), SendError> {
        if self.has_ended() {
            return Err(SendError::NotJoined);
        }
        if self.messages.left < 1.0 {
            return Err(SendError::TooMany);
        }
        self.connection.sender.push_message(message)?;
        self.messages.spend();
        Ok(())
    }

    /// Takes the server's messages since the last call, oldest first. A game whose server sends any must call it.
    pub fn drain_messages(&mut self) -> impl ExactSizeIterator<Item = Vec<u8>> + use<> {
        let messages = std::mem::take(&mut self.connection.messages);
        self.connection.unread_bytes -= messages.iter().map(|it| it.len() + 1).sum::<usize>();
        messages.into_iter()
    }

    /// Takes the datagrams that wait to be sent to the server.
    pub fn outgoing(&mut self) -> impl ExactSizeIterator<Item = Vec<u8>> + use<> {
        std::mem::take(&mut self.connection.outgoing).into_iter()
    }

    /// Takes all that it has spawned out of the world and the scene, and stops its cues. If it is
    /// still in the fight, it leaves a last datagram that says so.
    ///
    /// Call it before another client takes over the same world or scene, even if this one has
    /// already ended. Otherwise its entities stay there, and their bodies block.
    pub fn leave(&mut self, world: &mut World, scene: &mut dyn Scene) {
        if !self.has_ended() {
            let why = Disconnect::new(DisconnectReason::Left, "the client left");
            let mut datagram = Vec::new();
            why.write(&mut Encoder::new(
                &mut datagram,
                &self.combat.content.defs,
                &(),
            ));
            self.connection.outgoing.push(datagram);
            self.end(why);
        }
        self.clear(&mut (world, scene) as &mut dyn Stage);
    }

    /// For a transport: the connection has closed. Unless the client has ended already, it does so
    /// at once, as [`Disconnected`](DisconnectReason::Disconnected).
    pub fn disconnect(&mut self, why: &str) {
        self.end(Disconnect::new(DisconnectReason::Disconnected, why));
    }

    /// How its connection has gone.
    pub fn stats(&self) -> ClientStats {
        let clock = &self.connection.clock;
        let duration = |steps: f64| {
            Duration::try_from_secs_f64(steps * self.cadence.step.as_secs()).unwrap_or_default()
        };
        ClientStats {
            round_trip: duration(clock.round_trip),
            lag: duration(clock.own - clock.shown),
            corrections: self.correction_count,
            bytes_down: self.connection.bytes_down,
            bytes_up: self.connection.bytes_up,
            events_dropped: self.ledger.dropped,
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("status", &self.status)
            .field("now", &self.combat.now())
            .finish_non_exhaustive()
    }
}
