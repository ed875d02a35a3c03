//! Records a fight's input, and plays it again.

use hecs::World;
use serde::{Deserialize, Serialize};

use super::LoadError;
use super::envelope::Envelope;
use crate::api::{Combat, CombatBuilder, Content};
use crate::base::handles::ObjectId;
use crate::base::scene::{Scene, is_sane};
use crate::base::time::Time;
use crate::state::{Aim, Input};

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
pub struct Replay(Tape);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tape {
    content: u64,
    seed: u64,
    rate: u32,
    label: String,
    steps: u32,
    /// By the number of steps taken before it. An actor's id does not depend on its entity.
    inputs: Vec<(u32, ObjectId, Input)>,
    /// At the start, and after every [`CHECK_EVERY`] steps.
    checks: Vec<u64>,
    checksum: u64,
}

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
        let tape: Tape = Envelope::Replay.open(bytes)?;
        let is_sound = tape.inputs.is_sorted_by_key(|input| input.0)
            && tape
                .inputs
                .iter()
                .all(|&(step, _, input)| step < tape.steps && is_in_range(input))
            && tape.checks.len() as u64 == 1 + u64::from(tape.steps / CHECK_EVERY);
        is_sound
            .then_some(Self(tape))
            .ok_or_else(|| LoadError::Invalid("its input does not fit its length".into()))
    }

    /// Versioned bytes, with an integrity check.
    pub fn to_bytes(&self) -> Vec<u8> {
        Envelope::Replay.seal(&self.0)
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

    /// The checksum that the fight ended on.
    pub fn checksum(&self) -> u64 {
        self.0.checksum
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
        if rate_of(combat) != self.0.rate
            || self.0.checks.first() != Some(&combat.checksum(world, scene))
        {
            return Err(ReplayError::OtherSetup);
        }
        Ok(Playback {
            tape: self.0.clone(),
            step: 0,
            next: 0,
        })
    }

    fn check_content(&self, content: &Content) -> Result<(), ReplayError> {
        let (recorded, present) = (self.0.content, content.hash());
        (recorded == present)
            .then_some(())
            .ok_or(ReplayError::OtherContent { recorded, present })
    }
}

fn is_in_range(input: Input) -> bool {
    !matches!(input, Input::Aim(Aim::Point(point)) | Input::Steer(point) if !is_sane(point))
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
pub struct Recorder(Tape);

impl Recorder {
    /// Starts from a fight that has been set up. `seed` is the one that it was built with.
    pub fn new(combat: &Combat, world: &World, scene: &dyn Scene, seed: u64, label: &str) -> Self {
        let checksum = combat.checksum(world, scene);
        Self(Tape {
            content: combat.content().hash(),
            seed,
            rate: rate_of(combat),
            label: label.to_owned(),
            steps: 0,
            inputs: Vec::new(),
            checks: vec![checksum],
            checksum,
        })
    }

    /// Records the queued input, and takes a [step](Combat::step).
    pub fn step(&mut self, combat: &mut Combat, world: &mut World, scene: &mut dyn Scene) {
        let tape = &mut self.0;
        tape.inputs.extend(
            combat
                .state
                .inputs
                .iter()
                .map(|&(actor, input)| (tape.steps, actor, input)),
        );
        combat.step(world, scene);
        tape.steps = tape.steps.saturating_add(1);
        if tape.steps.is_multiple_of(CHECK_EVERY) {
            tape.checks.push(combat.checksum(world, scene));
        }
    }

    /// The fight so far. Ask after a step, before the next one's input is given.
    pub fn replay(&self, combat: &Combat, world: &World, scene: &dyn Scene) -> Replay {
        Replay(Tape {
            checksum: combat.checksum(world, scene),
            ..self.0.clone()
        })
    }
}

/// A [`Replay`] being played. Get one from [`Replay::play`].
#[derive(Clone, Debug)]
pub struct Playback {
    tape: Tape,
    step: u32,
    /// The first input that has not been given.
    next: usize,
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
        let tape = &self.tape;
        if self.step >= tape.steps {
            return Ok(false);
        }
        combat.state.inputs.clear();
        for &(_, actor, input) in tape.inputs[self.next..]
            .iter()
            .take_while(|input| input.0 == self.step)
        {
            let is_known = match input {
                Input::Press(id) | Input::Release(id) => combat.content.defs.inputs.contains(id),
                Input::Aim(Aim::Object(other)) => combat.state.objects.get(other).is_some(),
                _ => true,
            };
            combat
                .state
                .inputs
                .extend(is_known.then_some((actor, input)));
            self.next += 1;
        }
        combat.step(world, scene);
        self.step += 1;
        let expected = match self.step {
            step if step == tape.steps => Some(&tape.checksum),
            step if step.is_multiple_of(CHECK_EVERY) => {
                tape.checks.get((step / CHECK_EVERY) as usize)
            }
            _ => None,
        };
        match expected {
            Some(&expected) if expected != combat.checksum(world, scene) => {
                Err(ReplayError::Diverged(self.step))
            }
            _ => Ok(true),
        }
    }
}
