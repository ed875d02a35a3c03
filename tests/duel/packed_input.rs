//! Input of one size, by itself and through GGRS.

use std::sync::mpsc::{Receiver, Sender, channel};

use ggrs::{
    GgrsError, GgrsRequest, Message, NonBlockingSocket, PlayerType, SessionBuilder, SessionState,
};
use hecs_gas::arena::Arena;
use hecs_gas::hecs::Entity;
use hecs_gas::persist::{Recorder, Replay, WorldSnapshot};
use hecs_gas::{Aim, Content, InputState, PackedInput, Simulation, Value, Vec3};

struct Peer {
    sim: Simulation<Arena>,
    heroes: [Entity; 2],
    boss: Entity,
    /// After each step.
    checksums: Vec<u64>,
}

impl Peer {
    /// The game's own entities come first, so that each peer's actors have other ids.
    fn new(own_entities: usize) -> Self {
        let mut sim = Simulation::new(Content::starter(), Arena::default());
        for _ in 0..own_entities {
            sim.world.spawn(());
        }
        let heroes = [-1.0, 1.0].map(|y| sim.spawn("hero", [0.0, y, 0.0]).unwrap());
        let boss = sim.spawn("boss", [-1.5, 1.0, 0.0]).unwrap();
        Self {
            sim,
            heroes,
            boss,
            checksums: Vec::new(),
        }
    }

    fn attack(&self, is_held: bool) -> InputState {
        let mut input = InputState::default();
        input
            .held
            .set(self.sim.content().input("attack").unwrap(), is_held);
        input
    }

    fn fulfil(&mut self, requests: Vec<GgrsRequest<Rules>>) {
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, Some(self.sim.snapshot()), None)
                }
                GgrsRequest::LoadGameState { .. } => panic!("no input here is a guess"),
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (hero, (input, _)) in self.heroes.into_iter().zip(inputs) {
                        self.sim.combat.set_packed_input(hero, input);
                    }
                    self.sim.step();
                    self.checksums.push(self.sim.checksum());
                }
            }
        }
    }
}

struct Rules;

impl ggrs::Config for Rules {
    type Input = PackedInput;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = WorldSnapshot<Arena>;
    /// Each end of a link has only the other to talk to.
    type Address = ();
}

struct Link(Sender<Message>, std::sync::Mutex<Receiver<Message>>);

fn linked() -> [Link; 2] {
    let (to_second, second) = channel();
    let (to_first, first) = channel();
    [Link(to_second, first.into()), Link(to_first, second.into())]
}

impl NonBlockingSocket<()> for Link {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.0.send(message.clone()).unwrap();
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        let waiting = self.1.get_mut().unwrap().try_iter();
        waiting.map(|message| ((), message)).collect()
    }
}

#[test]
fn a_spectator_follows_two_local_players_of_whom_only_one_aims() {
    const FRAMES: usize = 180;
    let [host_link, spectator_link] = linked();
    let builder = || SessionBuilder::<Rules>::new().with_num_players(2).unwrap();
    let mut hosting = builder()
        .add_player(PlayerType::Local, 0)
        .and_then(|session| session.add_player(PlayerType::Local, 1))
        .and_then(|session| session.add_player(PlayerType::Spectator(()), 2))
        .and_then(|session| session.start_p2p_session(host_link))
        .unwrap();
    let mut watching = builder().start_spectator_session((), spectator_link);
    for _ in 0..20 {
        hosting.poll_remote_clients();
        watching.poll_remote_clients();
    }
    assert_eq!(watching.current_state(), SessionState::Running);

    let mut host = Peer::new(0);
    let mut spectator = Peer::new(7);
    assert_ne!(host.boss, spectator.boss);
    for frame in 0..FRAMES {
        let input = host.attack(frame % 20 < 3);
        let aim = match frame / 45 {
            0 => Aim::Actor(host.boss),
            1 => Aim::Point(Vec3::new(-3.0, 0.5, 0.0)),
            2 => Aim::Direction(Vec3::NEG_X),
            _ => Aim::Ahead,
        };
        hosting.add_local_input(0, input.into()).unwrap();
        hosting
            .add_local_input(1, host.sim.combat.pack_input(input, aim))
            .unwrap();
        host.fulfil(hosting.advance_frame().unwrap());
        match watching.advance_frame() {
            Err(GgrsError::PredictionThreshold) => {}
            requests => spectator.fulfil(requests.unwrap()),
        }
    }
    // The host sends a frame once it is confirmed, so the last are still on their way.
    let seen = spectator.checksums.len();
    assert!(seen >= FRAMES - 2, "the spectator stalled at frame {seen}");
    assert_eq!(spectator.checksums, host.checksums[..seen]);
}

#[test]
fn every_input_has_one_size_and_comes_back_whole() {
    let peer = Peer::new(0);
    let combat = &peer.sim.combat;
    let mut busy = peer.attack(true);
    busy.steer = Vec3::new(0.3, -0.7, 1e-9);
    busy.confirm = true;
    let mut cancelling = InputState::default();
    cancelling.cancel = true;
    let point = Vec3::new(1e6, -0.1, 3.0);
    for mut input in [InputState::default(), busy, cancelling] {
        for aim in [
            Aim::Ahead,
            Aim::Point(point),
            Aim::Direction(point),
            Aim::Actor(peer.boss),
        ] {
            let bytes = postcard::to_stdvec(&combat.pack_input(input, aim)).unwrap();
            assert_eq!(bytes.len(), 33);
            input.aim = (aim == Aim::Point(point)).then_some(point);
            assert_eq!(
                combat.unpack_input(postcard::from_bytes(&bytes).unwrap()),
                (input, aim)
            );
        }
    }
    assert_eq!(
        PackedInput::from(InputState::default()),
        PackedInput::default()
    );
}

#[test]
fn an_aimed_actor_is_the_same_one_after_a_load_and_is_never_mistaken_for_a_later_one() {
    let mut peer = Peer::new(3);
    let packed = peer.sim.combat.pack_input(InputState::default(), peer.boss);

    let mut joiner = Simulation::new(Content::starter(), Arena::default());
    joiner.load(&peer.sim.save()).unwrap();
    let Aim::Actor(found) = joiner.combat.unpack_input(packed).1 else {
        panic!("the boss was not found");
    };
    assert_eq!(
        joiner.view().template(found),
        joiner.content().template("boss").ok()
    );

    peer.sim.world.despawn(peer.boss).unwrap();
    peer.sim.step();
    peer.sim.spawn("boss", [5.0, 0.0, 0.0]).unwrap();
    assert_eq!(peer.sim.combat.unpack_input(packed).1, Aim::Ahead);
}

#[test]
fn any_bytes_are_a_harmless_input() {
    let mut peer = Peer::new(0);
    for flags in 0..=u8::MAX {
        for filler in [0, 1, 0x7F, 0xFF] {
            let mut bytes = [filler; 33];
            bytes[32] = flags;
            let packed = postcard::from_bytes(&bytes).unwrap();
            peer.sim.combat.set_packed_input(peer.heroes[0], packed);
            peer.sim.step();
        }
    }
    assert!(
        peer.sim
            .view()
            .pose(peer.heroes[0])
            .unwrap()
            .position
            .is_finite()
    );
    let mut copy = Simulation::new(Content::starter(), Arena::default());
    copy.load(&peer.sim.save()).unwrap();
    assert_eq!(copy.checksum(), peer.sim.checksum());
}

#[test]
fn a_direction_goes_with_the_actor_through_saves_and_replays() {
    let Peer {
        mut sim,
        heroes: [hero, _],
        ..
    } = Peer::new(0);
    let mut recorder = Recorder::new(&sim.combat, &sim.world, &sim.scene, 0, "");
    let mut walking = InputState::default();
    walking.steer = Vec3::X;
    sim.combat
        .set_input_aiming(hero, walking, Aim::Direction(Vec3::new(0.0, -2.0, 0.0)));
    for _ in 0..10 {
        recorder.step(&mut sim.combat, &mut sim.world, &mut sim.scene);
    }
    let position = sim.view().pose(hero).unwrap().position;
    assert!(position.x > 0.1);
    let aim = sim.content().expression("self.aim", &["self"]).unwrap();
    let expected = Value::Point(position + Vec3::new(0.0, -2.0, 0.0));
    assert_eq!(sim.view().evaluate(&aim, &[hero]), expected);

    let mut loaded = Simulation::new(Content::starter(), Arena::default());
    loaded.load(&sim.save()).unwrap();
    assert_eq!(
        loaded.view().evaluate(&aim, &loaded.view().entities()[..1]),
        expected
    );

    let replay = recorder
        .replay(&sim.combat, &sim.world, &sim.scene)
        .to_bytes();
    let replay = Replay::from_bytes(&replay).unwrap();
    let mut again = Peer::new(0).sim;
    let mut playback = replay
        .play(&again.combat, &again.world, &again.scene)
        .unwrap();
    for _ in 0..10 {
        playback
            .step(&mut again.combat, &mut again.world, &mut again.scene)
            .unwrap();
    }
    assert_eq!(again.checksum(), sim.checksum());
}
