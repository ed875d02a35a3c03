//! Plays a flow on a server, with its first actor's controls at the far end of a bad link.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use hecs::Entity;

use super::Flow;
use super::player::{MAX_EVENTS, catching_panics, space};
use crate::api::{Combat, View};
use crate::base::events::{CuePhase, EventKey, EventKind};
use crate::base::handles::CueHandle;
use crate::base::ids::{AbilityId, TagId};
use crate::base::time::Time;
use crate::content::SeenBy;
use crate::net::{ClientEvent, DisconnectReason, SimulatedLink, Status};
use crate::tools::invariants::{MAX_RECORDS, Violation, records};
use crate::tools::scenario::{Controls, Input, Remote, Stage};

/// The player's place in the cast.
const PLAYER: usize = 0;
const RATE: u32 = 60;
/// Longer steps of a flow are cut to this, since every step of a server is a short one.
const LONGEST_STEP: Time = Time::from_millis(1000);
/// How long a client has to catch up with a fight that stands still.
const CATCHING_UP: Time = Time::from_millis(2000);
/// How far from the truth another's position may be shown.
const POSITION_TOLERANCE: f32 = 0.05;

fn bad_link(seed: u64) -> SimulatedLink {
    let link = SimulatedLink::new(seed).delay(Duration::from_millis(100));
    link.jitter(Duration::from_millis(30))
        .loss(0.1)
        .disorder(0.05)
}

/// Why a flow goes no further.
enum Stop {
    /// The rule, and what is wrong.
    Broken(&'static str, String),
    /// The content has run away, which is for the offline rules to judge.
    TooLarge,
}

struct Trial<'a> {
    stage: &'a mut Stage,
    remote: Remote,
    activated: &'a mut BTreeSet<AbilityId>,
    /// The predictions that are neither confirmed nor retracted.
    open: HashSet<EventKey>,
    /// The looping cues that a game would be playing, by the events that it was given.
    playing: BTreeMap<CueHandle, TagId>,
}

impl Flow {
    /// Plays it on a server. Its first actor is a client's, whose link has a round trip of 200 ms, and
    /// loses, reorders and repeats datagrams. Snapshots and restores are left out.
    ///
    /// The rules are `converges`, `cues`, `predictions`, `connection` and `panic`.
    pub fn check_online(&self) -> Result<(), Violation> {
        self.check_online_recording_activations(&mut BTreeSet::new())
    }

    pub(super) fn check_online_recording_activations(
        &self,
        activated: &mut BTreeSet<AbilityId>,
    ) -> Result<(), Violation> {
        let combat = Combat::builder(self.content.clone()).rate(RATE).build();
        let remote = Remote::new(&combat, RATE, space(), self.seed.into(), bad_link);
        catching_panics(&mut Stage::new(combat, space()), |stage| {
            let mut trial = Trial {
                stage,
                remote,
                activated,
                open: HashSet::new(),
                playing: BTreeMap::new(),
            };
            match trial.play(self) {
                Ok(()) | Err(Stop::TooLarge) => Ok(()),
                Err(Stop::Broken(rule, message)) => {
                    Err(Violation::new(rule, trial.stage.sim.combat.now(), message))
                }
            }
        })
    }
}

impl Trial<'_> {
    fn play(&mut self, flow: &Flow) -> Result<(), Stop> {
        self.remote.join(self.stage, PLAYER, Time::ZERO);
        let mut controls = Controls::default();
        for action in &flow.actions {
            match *action {
                Input::Step(length) => self.run(length.min(LONGEST_STEP))?,
                Input::Snapshot | Input::Restore => {}
                _ if Controls::cover(PLAYER, action) => {
                    // The client keeps a tap that comes between two of its steps.
                    if controls.apply(action) {
                        self.remote.set_controls(controls, self.stage);
                        controls.lift(action);
                    }
                    self.remote.set_controls(controls, self.stage);
                }
                _ => {
                    // What the fight turns down is no failure.
                    _ = self.stage.perform(&flow.cast, action);
                    self.watch_server()?;
                }
            }
        }
        // The last presses are still on their way.
        self.run(Time::from_millis(500))?;
        self.compare_at_rest()?;

        // Then nothing may be left playing of those who have gone.
        for entity in self.stage.sim.view().entities() {
            _ = self.stage.sim.world.despawn(entity);
        }
        self.remote.server.pause_for(Time::ZERO);
        self.run(Time::from_millis(100))?;
        self.compare_at_rest()
    }

    fn run(&mut self, length: Time) -> Result<(), Stop> {
        for _ in 0..self.remote.steps_in(length) {
            self.remote.step(self.stage, PLAYER);
            self.watch_server()?;
            self.watch_client()?;
        }
        Ok(())
    }

    fn watch_server(&mut self) -> Result<(), Stop> {
        let mut count = 0;
        for event in self.stage.sim.combat.drain_events() {
            count += 1;
            if let EventKind::AbilityActivated { ability, .. } = event.kind {
                self.activated.insert(ability);
            }
        }
        let has_run_away = count > MAX_EVENTS || records(&self.stage.sim.view()) > MAX_RECORDS;
        if has_run_away {
            Err(Stop::TooLarge)
        } else {
            Ok(())
        }
    }

    fn watch_client(&mut self) -> Result<(), Stop> {
        if let Status::Ended(why) = self.remote.client.status() {
            return Err(match why.reason() {
                DisconnectReason::TooMuch => Stop::TooLarge,
                _ => Stop::Broken("connection", why.to_string()),
            });
        }
        for shown in self.remote.client.drain_events() {
            let event = shown.event();
            let is_in_turn = match shown {
                ClientEvent::Predicted(_) => self.open.insert(event.key),
                ClientEvent::Confirmed(_) | ClientEvent::Retracted(_) => {
                    self.open.remove(&event.key)
                }
                ClientEvent::Authoritative(_) => !self.open.contains(&event.key),
            };
            if !is_in_turn {
                return Err(Stop::Broken(
                    "predictions",
                    format!("{shown:?} is out of turn"),
                ));
            }
            if let EventKind::Cue {
                tag,
                phase,
                handle: Some(handle),
                ..
            } = event.kind
            {
                let is_in_turn = match phase {
                    CuePhase::Added => self.playing.insert(handle, tag).is_none(),
                    CuePhase::Removed => self.playing.remove(&handle).is_some(),
                    _ => true,
                };
                if !is_in_turn {
                    return Err(Stop::Broken("cues", format!("{shown:?} is out of turn")));
                }
            }
        }
        // A game that drains every frame loses events only to content that floods it.
        match self.remote.client.stats().events_dropped {
            0 => Ok(()),
            _ => Err(Stop::TooLarge),
        }
    }

    /// Stops the fight's clock, so that the client has a fixed mark to reach. The link stays bad.
    fn compare_at_rest(&mut self) -> Result<(), Stop> {
        self.remote.server.pause_for(CATCHING_UP.times(2));
        self.run(CATCHING_UP)?;
        self.compare_cues()
            .map_err(|message| Stop::Broken("cues", message))?;
        self.compare_actors()
            .map_err(|message| Stop::Broken("converges", message))?;
        match self.open.len() {
            0 => Ok(()),
            open => {
                let message = format!("{open} were neither confirmed nor retracted");
                Err(Stop::Broken("predictions", message))
            }
        }
    }

    fn views(&self) -> (View<'_>, View<'_>) {
        let remote = &self.remote;
        (
            self.stage.sim.view(),
            remote.client.view(&remote.world, &remote.space),
        )
    }

    fn compare_cues(&self) -> Result<(), String> {
        let (server, _) = self.views();
        let content = self.stage.sim.content();
        let player = self.stage.entity(PLAYER);
        for (tag, def) in content.defs.tags.iter() {
            let playing = self.playing.values().filter(|&&it| it == tag).count();
            let cues = || server.cues().filter(|cue| cue.tag == tag);
            let all = cues().count();
            let is_told = player.is_some() && def.seen_by.includes(SeenBy::Owner);
            let own = cues().filter(|cue| is_told && cue.actor == player).count();
            if !(own..=all).contains(&playing) {
                return Err(format!(
                    "the client plays {playing} of `{}`, and the server has {all}, {own} of them on the player",
                    content.name(tag)
                ));
            }
        }
        Ok(())
    }

    fn compare_actors(&self) -> Result<(), String> {
        let (server, client) = self.views();
        let content = self.stage.sim.content();
        let player = self.stage.entity(PLAYER);
        let actors = |view: &View<'_>| {
            let mut entities = view.entities();
            entities.retain(|&it| view.template(it).is_some_and(|it| content.is_actor(it)));
            entities
        };
        let mut unexplained = actors(&client);
        for actor in actors(&server) {
            let name = content.name(server.template(actor).expect("an actor has one"));
            let Some(shown) = self.remote.shown_as(actor, self.stage) else {
                if Some(actor) == player {
                    return Err(format!("the client lacks its own `{name}`"));
                }
                continue;
            };
            unexplained.retain(|&it| it != shown);
            let audience = if Some(actor) == player {
                SeenBy::Owner
            } else {
                SeenBy::All
            };
            let whose = if Some(actor) == player {
                "the player's"
            } else {
                "another"
            };
            self.compare_actor(actor, shown, audience)
                .map_err(|difference| format!("{whose} `{name}`: {difference}"))?;
        }
        match unexplained.first().and_then(|&it| client.template(it)) {
            Some(template) => Err(format!(
                "the client shows a `{}` that has gone",
                content.name(template)
            )),
            None => Ok(()),
        }
    }

    /// Compares what `audience` is told. The owner is told it exactly.
    fn compare_actor(&self, actor: Entity, shown: Entity, audience: SeenBy) -> Result<(), String> {
        let (server, client) = self.views();
        let content = self.stage.sim.content();
        let defs = &content.defs;
        let is_own = audience == SeenBy::Owner;
        same("its life", server.is_alive(actor), client.is_alive(shown))?;
        same("its team", server.team(actor), client.team(shown))?;
        let (pose, shown_pose) = (server.pose(actor), client.pose(shown));
        let distance = pose
            .zip(shown_pose)
            .map(|(a, b)| a.position.distance(b.position));
        if is_own || distance.is_none_or(|distance| distance > POSITION_TOLERANCE) {
            same("its pose", pose, shown_pose)?;
        }
        for (id, _) in defs
            .attributes
            .iter()
            .filter(|it| it.1.seen_by.includes(audience))
        {
            let (value, shown_value) = (server.attribute(actor, id), client.attribute(shown, id));
            let is_rounding = |(a, b): (f64, f64)| (a - b).abs() <= a.abs() * 1e-4;
            if is_own || !value.zip(shown_value).is_some_and(is_rounding) {
                same(content.name(id), value, shown_value)?;
            }
        }
        for (id, _) in defs
            .effects
            .iter()
            .filter(|it| it.1.seen_by.includes(audience))
        {
            same(
                content.name(id),
                server.stacks(actor, id),
                client.stacks(shown, id),
            )?;
        }
        if !is_own {
            return Ok(());
        }
        for (id, _) in defs.tags.iter().filter(|it| !it.1.covers_secret) {
            same(
                content.name(id),
                server.has_tag(actor, id),
                client.has_tag(shown, id),
            )?;
        }
        for id in content.ids::<AbilityId>() {
            let running = (server.is_running(actor, id), client.is_running(shown, id));
            same(
                &format!("whether {} runs", content.name(id)),
                running.0,
                running.1,
            )?;
            let cooldowns = (server.cooldown(actor, id), client.cooldown(shown, id));
            same(
                &format!("the cooldown of {}", content.name(id)),
                cooldowns.0,
                cooldowns.1,
            )?;
        }
        Ok(())
    }
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, server: T, client: T) -> Result<(), String> {
    match server == client {
        true => Ok(()),
        false => Err(format!(
            "{what} is {server:?} on the server, and {client:?} on the client"
        )),
    }
}
