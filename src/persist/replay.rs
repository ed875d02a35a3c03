//! Records a fight's input, and plays it again.

use std::collections::BTreeMap;

use hecs::World;

use super::checksum::CHECKSUM_VERSION;
use super::v2::{Command, Recording, Serial};
use super::{LoadError, format};
use crate::api::{Combat, CombatBuilder, Content};
use crate::base::handles::{Handle, ObjectId};
use crate::base::ids::{Id, InputId};
use crate::base::scene::{Scene, is_sane};
use crate::base::time::Time;
use crate::state::{Aim, Input, State};

/// How many steps lie between two checksums.
const CHECK_EVERY: u32 = 60;

/// A fight as its content's hash, its seed and its input. Make one with a [`Recorder`].
///
/// It holds no actors. The game sets the fight up again, as its [label](Self::label) tells it to.
///
/// ```
/// use hecs_gas::persist::{Recorder, Replay};
/// use hecs_gas::{Combat, Content, Pose, Simulation};
///
/// let content = Content::from_ron(r#"(
///     inputs: ["blink"],
///     abilities: { "blink": (input: "blink", cooldown: 8) },
///     actors: { "mage": (abilities: ["blink"]) },
/// )"#)?;
/// let mut sim = Simulation::new(Combat::builder(content.clone()).seed(7).build(), ());
/// let mage = sim.spawn("mage", Pose::default())?;
/// let mut recorder = Recorder::new(&sim.combat, &sim.world, &sim.scene, 7, "one mage");
/// sim.combat.press(mage, content.input("blink")?);
/// recorder.step(&mut sim.combat, &mut sim.world, &mut sim.scene);
/// let bytes = recorder.replay(&sim.combat, &sim.world, &sim.scene).to_bytes();
///
/// let replay = Replay::from_bytes(&bytes)?;
/// let mut again = Simulation::new(replay.builder(content)?.build(), ());
/// again.spawn("mage", Pose::default())?;
/// let mut playback = replay.play(&again.combat, &again.world, &again.scene)?;
/// while playback.step(&mut again.combat, &mut again.world, &mut again.scene)? {}
/// assert_eq!(again.checksum(), sim.checksum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Replay(Recording);

/// Why a replay cannot be played, or cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// It was recorded with other content.
    #[error(
        "the replay was recorded with other content (its hash is {recorded:016x}, and this content's is {present:016x})"
    )]
    #[non_exhaustive]
    OtherContent {
        /// The [hash](Content::hash) of that content.
        recorded: u64,
        /// The hash of this one.
        present: u64,
    },
    /// The fight does not start as the recorded one did.
    #[error(
        "the fight is not set up as it was for the recording: its seed, its rate or its actors differ"
    )]
    OtherSetup,
    /// The fight has gone another way within the 60 steps up to this one, because the game or its scene did.
    #[error("the fight has gone another way than the recording by step {0}")]
    Diverged(u32),
}

impl Replay {
    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let recording = format::read_replay(bytes)?;
        let inputs = &recording.inputs;
        let is_sound = inputs.is_sorted_by_key(|&(step, ..)| step)
            && inputs
                .iter()
                .all(|&(step, _, command)| step < recording.steps && is_in_range(command))
            && recording.checksums.len() as u64 == 1 + u64::from(recording.steps / CHECK_EVERY);
        match is_sound {
            true => Ok(Self(recording)),
            false => Err(LoadError::invalid("its input does not fit its length")),
        }
    }

    /// Versioned bytes, with an integrity check.
    pub fn to_bytes(&self) -> Vec<u8> {
        format::write_replay(&self.0)
    }

    /// The [hash](Content::hash) of the content that it was recorded with.
    pub fn content_hash(&self) -> u64 {
        self.0.content
    }

    /// The fight's seed.
    pub fn seed(&self) -> u64 {
        self.0.seed
    }

    /// Steps a second.
    pub fn rate(&self) -> u32 {
        self.0.rate
    }

    /// What the game wrote, to know how to set the fight up.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// How many steps it lasts.
    pub fn steps(&self) -> u32 {
        self.0.steps
    }

    /// The checksum that the fight ended on, as the release that recorded it worked it out.
    pub fn checksum(&self) -> u64 {
        self.0.final_checksum
    }

    /// Whether this release can compare its checksums, which it cannot if they were worked out another way.
    ///
    /// One that is not verifiable still plays to its end, but a wrong set-up or a fight that goes
    /// another way is not noticed.
    pub fn is_verifiable(&self) -> bool {
        self.0.checksum_version == CHECKSUM_VERSION
    }

    /// Settings for a fight with its seed and its rate.
    pub fn builder(&self, content: Content) -> Result<CombatBuilder, ReplayError> {
        self.check_content(&content)?;
        Ok(Combat::builder(content).seed(self.0.seed).rate(self.0.rate))
    }

    /// Starts playing in a fight that has been set up as the recorded one was.
    pub fn play(
        &self,
        combat: &Combat,
        world: &World,
        scene: &dyn Scene,
    ) -> Result<Playback, ReplayError> {
        self.check_content(combat.content())?;
        let starts_otherwise = self.is_verifiable()
            && self.0.checksums.first() != Some(&combat.checksum(world, scene));
        if rate_of(combat) != self.0.rate || starts_otherwise {
            return Err(ReplayError::OtherSetup);
        }
        Ok(Playback {
            replay: self.clone(),
            step: 0,
            next: 0,
            objects: BTreeMap::new(),
        })
    }

    /// The checksum that the fight must have after so many steps, if there is one to compare.
    fn checksum_after(&self, steps: u32) -> Option<u64> {
        match steps {
            _ if !self.is_verifiable() => None,
            _ if steps == self.0.steps => Some(self.0.final_checksum),
            _ if steps.is_multiple_of(CHECK_EVERY) => self
                .0
                .checksums
                .get((steps / CHECK_EVERY) as usize)
                .copied(),
            _ => None,
        }
    }

    fn check_content(&self, content: &Content) -> Result<(), ReplayError> {
        let recorded = self.0.content;
        let present = content.hash();
        (recorded == present)
            .then_some(())
            .ok_or(ReplayError::OtherContent { recorded, present })
    }
}

fn is_in_range(command: Command) -> bool {
    !matches!(command, Command::AimAt(point) | Command::AimInDirection(point) | Command::Steer(point) if !is_sane(point.into()))
}

fn command_of(input: Input) -> Command {
    match input {
        Input::Press(input) => Command::Press(input.index() as u16),
        Input::Release(input) => Command::Release(input.index() as u16),
        Input::Held {
            inputs,
            confirm,
            cancel,
        } => Command::Held(inputs, confirm, cancel),
        Input::Aim(Aim::Ahead) => Command::AimAhead,
        Input::Aim(Aim::Point(point)) => Command::AimAt(point.into()),
        Input::Aim(Aim::Direction(offset)) => Command::AimInDirection(offset.into()),
        Input::Aim(Aim::Object(object)) => Command::AimAtObject(object.sequence()),
        Input::Steer(direction) => Command::Steer(direction.into()),
        Input::Confirm => Command::Confirm,
        Input::Cancel => Command::Cancel,
    }
}

fn rate_of(combat: &Combat) -> u32 {
    let step = combat.step_length().as_flicks().max(1);
    Time::from_hz(1).as_flicks().div_ceil(step) as u32
}

/// Makes a [`Replay`] of the input that a fight is given, by any of [`Combat`]'s input methods.
///
/// It records input and nothing else. An [edit](Combat::edit) must be made again by the game at the
/// same step of the playback, and before that step's input is given.
#[derive(Clone, Debug)]
pub struct Recorder(Recording);

impl Recorder {
    /// Starts from a fight that has been set up. `seed` is the one that it was built with.
    pub fn new(combat: &Combat, world: &World, scene: &dyn Scene, seed: u64, label: &str) -> Self {
        let checksum = combat.checksum(world, scene);
        Self(Recording {
            content: combat.content().hash(),
            seed,
            rate: rate_of(combat),
            label: label.to_owned(),
            steps: 0,
            inputs: Vec::new(),
            checksum_version: CHECKSUM_VERSION,
            checksums: vec![checksum],
            final_checksum: checksum,
        })
    }

    /// Records the queued input, and takes a [step](Combat::step).
    pub fn step(&mut self, combat: &mut Combat, world: &mut World, scene: &mut dyn Scene) {
        let recording = &mut self.0;
        for &(actor, input) in &combat.state.inputs {
            recording
                .inputs
                .push((recording.steps, actor.sequence(), command_of(input)));
        }
        combat.step(world, scene);
        recording.steps = recording.steps.saturating_add(1);
        if recording.steps.is_multiple_of(CHECK_EVERY) {
            recording.checksums.push(combat.checksum(world, scene));
        }
    }

    /// The fight so far. Ask after a step, before the next one's input is given.
    pub fn replay(&self, combat: &Combat, world: &World, scene: &dyn Scene) -> Replay {
        Replay(Recording {
            final_checksum: combat.checksum(world, scene),
            ..self.0.clone()
        })
    }
}

/// A [`Replay`] being played. Get one from [`Replay::play`].
#[derive(Clone, Debug)]
pub struct Playback {
    replay: Replay,
    step: u32,
    /// The first input that has not been given.
    next: usize,
    /// Those that input has named so far.
    objects: BTreeMap<Serial, ObjectId>,
}

impl Playback {
    /// How many steps have been played.
    pub fn position(&self) -> u32 {
        self.step
    }

    /// Takes the next step, with the recorded input in place of any that is queued.
    ///
    /// Returns false, and does nothing, once the replay is over.
    pub fn step(
        &mut self,
        combat: &mut Combat,
        world: &mut World,
        scene: &mut dyn Scene,
    ) -> Result<bool, ReplayError> {
        if self.step >= self.replay.steps() {
            return Ok(false);
        }
        combat.state.inputs.clear();
        while let Some(&(step, actor, command)) = self.replay.0.inputs.get(self.next)
            && step == self.step
        {
            let input = self
                .find(&combat.state, actor)
                .zip(self.input_of(combat, command));
            combat.state.inputs.extend(input);
            self.next += 1;
        }
        combat.step(world, scene);
        self.step += 1;
        match self.replay.checksum_after(self.step) {
            Some(expected) if expected != combat.checksum(world, scene) => {
                Err(ReplayError::Diverged(self.step))
            }
            _ => Ok(true),
        }
    }

    fn find(&mut self, state: &State, serial: Serial) -> Option<ObjectId> {
        let known = self
            .objects
            .get(&serial)
            .copied()
            .filter(|&id| state.objects.get(id).is_some());
        let id = known.or_else(|| {
            state
                .objects
                .iter()
                .map(|(id, _)| id)
                .find(|id| id.sequence() == serial)
        })?;
        self.objects.insert(serial, id);
        Some(id)
    }

    /// `None` if it names an input or an object that this fight does not have.
    fn input_of(&mut self, combat: &Combat, command: Command) -> Option<Input> {
        let input = |number: u16| {
            Some(InputId::from_index(number.into()))
                .filter(|&input| combat.content.defs.inputs.contains(input))
        };
        Some(match command {
            Command::Press(number) => Input::Press(input(number)?),
            Command::Release(number) => Input::Release(input(number)?),
            Command::Held(inputs, confirm, cancel) => Input::Held {
                inputs,
                confirm,
                cancel,
            },
            Command::AimAhead => Input::Aim(Aim::Ahead),
            Command::AimAt(point) => Input::Aim(Aim::Point(point.into())),
            Command::AimInDirection(offset) => Input::Aim(Aim::Direction(offset.into())),
            Command::AimAtObject(serial) => {
                Input::Aim(Aim::Object(self.find(&combat.state, serial)?))
            }
            Command::Steer(direction) => Input::Steer(direction.into()),
            Command::Confirm => Input::Confirm,
            Command::Cancel => Input::Cancel,
        })
    }
}
