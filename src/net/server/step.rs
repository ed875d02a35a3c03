//! One step of a server: clients' inputs, the fight's step, and then their updates.

use hecs::{Entity, World};
use rand::Rng;
use rand_pcg::Pcg32;
use smallvec::SmallVec;

use super::news::News;
use super::scenery::Scenery;
use super::session::{Role, Session};
use super::sight::Outlook;
use super::update::Update;
use super::{ClientId, FogQuery, Server};
use crate::api::{Combat, InputState, View};
use crate::base::handles::{Handle, ObjectId};
use crate::base::scene::Scene;
use crate::base::time::Time;
use crate::net::handshake::{Disconnect, DisconnectReason, Terms};
use crate::net::input::Stage;
use crate::net::limits;
use crate::net::settings::Cadence;
use crate::net::wire::Name;
use crate::sim::Reader;

impl Server {
    /// Takes one step of the fight, in place of [`Combat::step`], with each client's input.
    ///
    /// If `combat` has been [reloaded](Combat::reload), every client is dropped, and can join again
    /// once it has the new content.
    pub fn step(&mut self, combat: &mut Combat, world: &mut World, scene: &mut dyn Scene) {
        self.step_on(combat, &mut (world, scene));
    }

    /// As [`step`](Self::step), for a game that moves its own bodies.
    ///
    /// `move_body` is called for each player's actor before the step, and must be the function that
    /// clients give to [`advance_moving`](crate::net::Client::advance_moving). The fight gets the
    /// input as it leaves it, so clear `steer` unless the fight should walk the actor too.
    pub fn step_moving<S: Scene>(
        &mut self,
        combat: &mut Combat,
        world: &mut World,
        scene: &mut S,
        move_body: impl FnMut(&mut World, &mut S, Entity, &mut InputState),
    ) {
        self.step_on(combat, &mut (world, scene, move_body));
    }

    fn step_on(&mut self, combat: &mut Combat, stage: &mut dyn Stage) {
        self.begin_step_on(combat, stage);
        let (world, scene) = stage.parts();
        self.finish_step(combat, world, scene, self.cadence.step);
    }

    /// The first half of [`step`](Self::step), which queues input. A scenario does its rows between the two.
    pub(crate) fn begin_step(
        &mut self,
        combat: &mut Combat,
        world: &mut World,
        scene: &mut dyn Scene,
    ) {
        self.begin_step_on(combat, &mut (world, scene));
    }

    fn begin_step_on(&mut self, combat: &mut Combat, stage: &mut dyn Stage) {
        self.follow_reload(combat);
        self.step += 1;
        self.refusals_left = super::REFUSALS_PER_STEP;
        let (step, cadence) = (self.step, self.cadence);
        self.for_each_session(|session| session.tick(step, cadence));

        combat.serve();
        self.give_inputs(combat, stage);
        if step > self.paused_until {
            // A client could work out a PCG's state from the rolls that it sees. This one it cannot.
            combat.state.rng = Pcg32::new(self.secret.next_u64(), self.secret.next_u64());
        }
    }

    /// The second half. `rest` is the step's length, less any of it that the caller has taken.
    pub(crate) fn finish_step(
        &mut self,
        combat: &mut Combat,
        world: &mut World,
        scene: &mut dyn Scene,
        rest: Time,
    ) {
        let (step, cadence) = (self.step, self.cadence);
        if step > self.paused_until {
            combat.step_by(world, scene, rest);
        }

        combat.take_unsent_events(&mut self.events);
        let mut past = combat.out.past.take().expect("it is being served");
        let view = combat.view(world, scene);
        past.record(view.reader(), cadence.steps_in(limits::REWIND) as usize);
        self.note_events(view.reader());
        if cadence.is_update(step) {
            self.send_updates(&view);
        }
        // What the game does between steps is judged as things stand.
        past.lags.clear();
        combat.out.past = Some(past);
    }

    /// What a client calls something that is in its sight.
    pub(crate) fn stand_in_number(&self, client: ClientId, id: ObjectId) -> Option<u32> {
        match self.sessions[self.index_of(client).ok()?].sight.name_of(id) {
            Name::StandIn(number) => Some(number),
            _ => None,
        }
    }

    /// Ends the sessions for which `act` gives an error.
    fn for_each_session(&mut self, mut act: impl FnMut(&mut Session) -> Result<(), Disconnect>) {
        let mut index = 0;
        while let Some(session) = self.sessions.get_mut(index) {
            match act(session) {
                Ok(()) => index += 1,
                Err(why) => self.end_session(index, why),
            }
        }
    }

    fn follow_reload(&mut self, combat: &Combat) {
        let content = combat.content();
        if content.hash() == self.terms.content && combat.step_length() == self.cadence.step {
            return;
        }
        let why = Disconnect::new(
            DisconnectReason::Content,
            "the server has loaded other content",
        );
        self.for_each_session(|_| Err(why.clone()));
        self.content = content.clone();
        self.cadence = Cadence::new(combat.step_length(), &self.settings);
        self.terms = Terms::new(content.hash(), self.cadence, &self.settings);
        self.scenery = Scenery::new(&content.defs, &self.settings);
        self.news = News::default();
    }

    fn give_inputs(&mut self, combat: &mut Combat, stage: &mut dyn Stage) {
        for actor in self.abandoned.drain(..) {
            if !self.sessions.iter().any(|it| it.entity() == Some(actor)) {
                combat.set_input(actor, InputState::default());
            }
        }
        let is_paused = self.step <= self.paused_until;
        let mut past = combat.out.past.take().expect("it is being served");
        for session in &mut self.sessions {
            let input = session.inputs.take(self.cadence, session.actor.is_some());
            let entity = session.entity().filter(|_| !is_paused);
            let Some((entity, id)) =
                entity.and_then(|it| Some((it, combat.state.actor_id_of(it)?)))
            else {
                continue;
            };
            // Only what is in its sight has a name, so it can aim at nothing else.
            let aimed_at = match input.aimed_at() {
                Some(Name::ACTOR) => Some(id),
                Some(Name::StandIn(number)) => session.sight.object_numbered(number),
                _ => None,
            };
            let aimed_at = aimed_at.and_then(|id| Some(combat.state.present(id)?.entity));
            input.give(entity, aimed_at, combat, stage, self.settings.precision);
            past.lags.push((id, input.lag.into()));
        }
        past.lags.sort_unstable();
        combat.out.past = Some(past);
    }

    fn note_events(&mut self, reader: Reader<'_>) {
        let players = &mut self.player_entities;
        players.clear();
        players.extend(self.sessions.iter().filter_map(Session::entity));
        players.sort_unstable();
        for event in self.events.drain(..) {
            self.news.add(event, self.step, reader, players);
        }
        self.news.subjects.note_state(reader.state);
    }

    fn send_updates(&mut self, view: &View<'_>) {
        let reader = view.reader();
        self.players.clear();
        for session in &mut self.sessions {
            session.find_actor(reader);
            self.players.extend(session.actor);
        }
        self.players.sort_unstable();
        self.waits.gather(reader, &self.players);
        self.scenery.refresh(reader, &self.settings, &self.waits);

        self.outbox.make_room();
        let mut index = 0;
        while index < self.sessions.len() {
            match self.send_update(index, view) {
                Ok(()) => index += 1,
                Err(why) => self.end_session(index, why),
            }
        }
        self.news.clear();
    }

    fn send_update(&mut self, index: usize, view: &View<'_>) -> Result<(), Disconnect> {
        let reader = view.reader();
        let session = &mut self.sessions[index];
        let client = session.id;
        let viewer = session.entity();
        let is_fogged = |id: Option<ObjectId>, position| {
            self.fog.as_ref().is_some_and(|is_hidden| {
                let entity = id.and_then(|id| reader.state.entity_of(id));
                let query = FogQuery {
                    client,
                    viewer,
                    entity,
                    position,
                };
                is_hidden(view, query)
            })
        };

        let eye = match session.role {
            Role::Watching(from) => from,
            Role::Playing(_) | Role::Waiting => session.last_position,
        };
        let mut eyes: SmallVec<[_; 8]> = eye.into_iter().collect();
        let props = &self.scenery.props;
        let team = session.actor.and_then(|actor| props[actor.slot()].team);
        if self.settings.shares_sight && team.is_some() && eye.is_some() {
            let players = self.players.iter().map(|player| &props[player.slot()]);
            eyes.extend(
                players
                    .filter(|it| it.team == team)
                    .filter_map(|it| it.position),
            );
        }
        let aimed = session.actor.and_then(|actor| reader.aim_point(actor));
        let outlook = Outlook {
            actor: session.actor,
            eyes: &eyes,
            radius: self.settings.sight,
            aim: aimed
                .zip(eye)
                .and_then(|(to, from)| (to - from).try_normalize()),
            is_fogged: &is_fogged,
        };
        let has_sight = match session.role {
            Role::Waiting => false,
            Role::Playing(_) => session.actors_given > 0,
            Role::Watching(_) => true,
        };

        let mut update = Update {
            reader,
            settings: &self.settings,
            cadence: self.cadence,
            step: self.step,
            paused_until: self.paused_until,
            waits: &self.waits,
            scenery: &self.scenery,
            news: &mut self.news,
            room: &mut self.room,
            outbox: &mut self.outbox,
        };
        update.send(session, has_sight.then_some(&outlook))
    }
}

impl Session {
    /// Notices that its entity has become an actor, or is one no longer.
    fn find_actor(&mut self, reader: Reader<'_>) {
        let actor = self.entity().and_then(|it| reader.state.actor_id_of(it));
        if actor.is_some() && actor != self.actor {
            self.actors_given = self.actors_given.saturating_add(1);
            self.sight.start_again();
            // They name what it saw before, and may name its old actor.
            self.watched.drop_before(u64::MAX);
        }
        self.actor = actor;
        if let Some(actor) = actor {
            self.last_position = reader.position(actor);
        }
    }
}
