//! A player: a client in place of the fight, behind the offline duel's screen and controls.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use hecs_gas::arena::Arena;
use hecs_gas::hecs::{Entity, World};
use hecs_gas::log::Narrator;
use hecs_gas::net::quic::{Connection, Invitation};
use hecs_gas::net::{Client, ClientEvent, Status as Standing};
use hecs_gas::{Combat, Content, DebugShape, InputState, View};

use crate::common::controls::{Controls, is_quit};
use crate::common::fight::News;
use crate::common::screen::Screen;
use crate::common::view::{Display, Status};
use crate::common::{Fight, Intent, Result, Seen};
use crate::game::{self, BOSS, Part, STAGE};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// The part of the fight that this player is told of.
struct Remote {
    client: Client,
    world: World,
    arena: Arena,
}

impl Seen for Remote {
    fn view(&self) -> View<'_> {
        self.client.view(&self.world, &self.arena)
    }

    fn content(&self) -> &Content {
        self.client.content()
    }

    fn arena(&self) -> &Arena {
        &self.arena
    }

    fn debug_shapes(&self) -> &[DebugShape] {
        &[]
    }

    fn intent(&self, actor: Entity) -> Option<Intent> {
        Some(Intent::clone(&*self.world.get::<&Intent>(actor).ok()?))
    }
}

struct Player {
    connection: Connection,
    fight: Fight<Remote>,
    began: Instant,
}

pub fn run(invitation_file: &Path, name: &str, is_bot: bool) -> Result<()> {
    let invitation = Invitation::read(invitation_file)
        .map_err(|error| format!("{error}; give the file which `serve` writes"))?;
    let (content, settings) = (Content::starter(), game::settings());
    let ticket = invitation.ticket(name);
    let mut player = Player {
        connection: Connection::open(
            invitation.address(),
            invitation.fingerprint(),
            &ticket,
            &settings,
        )?,
        fight: Fight {
            stage: &STAGE,
            cast: vec![Entity::DANGLING; STAGE.cast.len()],
            player: Entity::DANGLING,
            narrator: Narrator::new(content.clone()),
            sim: Remote {
                client: Client::new(Combat::builder(content), settings),
                world: World::new(),
                arena: game::arena()?,
            },
        },
        began: Instant::now(),
    };
    writeln!(io::stdout(), "joining {}", invitation.address())?;
    if is_bot {
        player.play_as_bot()
    } else {
        player.play_on_screen()
    }
}

impl Player {
    /// One frame. Returns what the player has not yet been told.
    fn advance(&mut self, input: InputState) -> Result<Vec<News>> {
        let now = self.began.elapsed();
        let Remote {
            client,
            world,
            arena,
        } = &mut self.fight.sim;
        let received = self.connection.receive(client, now);
        // The server's own farewell says more than the end of the connection does.
        if let Standing::Ended(why) = client.status() {
            return Err(why.clone().into());
        }
        received?;
        client.set_input(input);
        client.advance(world, arena, now);
        self.connection.send(client);

        let events = client.drain_events().filter(ClientEvent::is_new);
        self.find_cast();
        let tell = |shown: ClientEvent| News {
            record: self.fight.narrator.narrate(shown.event()),
            remark: None,
            event: shown.event().clone(),
        };
        Ok(events.map(tell).collect())
    }

    fn find_cast(&mut self) {
        let Fight {
            cast,
            player,
            narrator,
            sim,
            ..
        } = &mut self.fight;
        *player = sim.client.actor().unwrap_or(Entity::DANGLING);
        cast.fill(Entity::DANGLING);
        for (actor, &Part(role)) in sim.world.query_mut::<(Entity, &Part)>() {
            if let Some(place) = cast.get_mut(role) {
                *place = actor;
                narrator.set_name(actor, STAGE.cast[role].name);
            }
        }
    }

    fn play_on_screen(&mut self) -> Result<()> {
        // A refusal is better read without the screen flashing by.
        while self.fight.player == Entity::DANGLING {
            self.advance(InputState::default())?;
            std::thread::sleep(FRAME);
        }
        let mut screen = Screen::open()?;
        let mut display = Display::new(&STAGE);
        let mut controls = Controls::new(screen.reports_releases);
        while !screen.must_close() {
            let (now, hero) = (Instant::now(), self.fight.player);
            let news = self.advance(controls.take(&self.fight.sim, hero, now))?;
            if self.fight.player != hero {
                display.clear();
            }
            news.iter().for_each(|news| display.note(&self.fight, news));
            let status = Status {
                is_networked: true,
                is_over: (STAGE.winner)(&self.fight).is_some(),
                ..Status::default()
            };
            (screen.terminal)
                .draw(|frame| display.draw(frame.buffer_mut(), &self.fight, &status))?;
            while let Some(event) = screen.next_event(now + FRAME)? {
                if is_quit(&event) {
                    return Ok(());
                }
                controls.handle(&event, &display);
            }
        }
        Ok(())
    }

    fn play_as_bot(&mut self) -> Result<()> {
        loop {
            let hero = self.fight.player;
            let news = self.advance(self.bot_input().unwrap_or_default())?;
            if ![hero, Entity::DANGLING].contains(&self.fight.player) {
                let name = self.fight.narrator.name_of(self.fight.player);
                writeln!(io::stdout(), "playing hero {name}")?;
            }
            for news in news.iter().filter(|news| news.record.is_noteworthy()) {
                writeln!(io::stdout(), "{}", news.record)?;
            }
            std::thread::sleep(FRAME);
        }
    }

    /// Walks up to the boss, and swings twice a second.
    fn bot_input(&self) -> Option<InputState> {
        const REACH: f32 = 1.8;
        let view = self.fight.sim.view();
        let here = view.pose(self.fight.player)?.position;
        let boss = view.pose(self.fight.cast[BOSS])?.position;
        let mut input = InputState::default();
        input.aim = Some(boss);
        if here.distance(boss) > REACH {
            input.steer = (boss - here).normalize_or_zero();
        } else {
            let attack = self.fight.sim.content().input("attack").ok()?;
            input.held.set(attack, view.now().as_secs() % 0.5 < 0.25);
        }
        Some(input)
    }
}
