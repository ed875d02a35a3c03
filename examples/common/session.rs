//! A fight, with what the command line asked to be done around it: saves, replays and reloads.

use std::fmt::Display;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use hecs_gas::log::Record;
use hecs_gas::persist::{Carried, Playback, Recorder, Replay, write_atomically};
use hecs_gas::watch::Watch;
use hecs_gas::{Content, InputState, Registry, Simulation, Time};
use serde_json::json;

use super::fight::Remark;
use super::options::Options;
use super::{Fight, Result, Stage};

enum Tape {
    None,
    Recording(Recorder),
    Playing { playback: Playback, steps: u32 },
}

pub struct Session {
    pub fight: Fight,
    pub options: Options,
    /// A loaded fight's is not known.
    pub seed: Option<u64>,
    /// What the program has to say for itself, until it is shown.
    pub remarks: Vec<Remark>,
    /// What is wrong with the watched content.
    pub errors: Option<String>,
    is_tree_playing: bool,
    tape: Tape,
    watch: Option<Watch>,
}

impl Session {
    pub fn open(stage: &'static Stage, options: Options) -> Result<Self> {
        let watch = options
            .watch
            .as_deref()
            .map(|folder| Watch::start(folder).map_err(failure("watch", folder)))
            .transpose()?;
        let content = match options.watch.as_ref().or(options.content.as_ref()) {
            Some(path) => Content::load(path, &Registry::new())?,
            None => Content::starter(),
        };
        // Found out now, and not after the fight.
        for path in options.record.iter().chain(&options.save) {
            check_place(path).map_err(failure("write", path))?;
        }
        let is_tree_playing = options.auto || options.spectate;
        let fight = Fight::start(stage, content, 0, is_tree_playing)?;
        let mut session = Self {
            fight,
            options,
            seed: None,
            remarks: Vec::new(),
            errors: None,
            is_tree_playing,
            tape: Tape::None,
            watch,
        };
        match session.options.load.clone() {
            Some(path) => session.load_from(&path)?,
            None => session.restart()?,
        }
        Ok(session)
    }

    pub fn restart(&mut self) -> Result<()> {
        if let Some(path) = self.options.replay.clone() {
            return self.replay(&path).map_err(failure("replay", &path));
        }
        // Short enough to type again.
        let seed = self
            .options
            .seed
            .unwrap_or_else(|| RandomState::new().hash_one(()) % 100_000);
        self.begin(seed)?;
        if self.options.record.is_some() {
            let sim = &self.fight.sim;
            let label = self.label(self.is_tree_playing);
            self.tape = Tape::Recording(Recorder::new(
                &sim.combat,
                &sim.world,
                &sim.scene,
                seed,
                &label,
            ));
        }
        Ok(())
    }

    fn begin(&mut self, seed: u64) -> Result<()> {
        self.fight = Fight::start(self.fight.stage, self.content(), seed, self.is_tree_playing)?;
        self.seed = Some(seed);
        Ok(())
    }

    fn content(&self) -> Content {
        self.fight.sim.content().clone()
    }

    /// What a replay needs to set its fight up again.
    fn label(&self, is_tree_playing: bool) -> String {
        format!(
            "{}, played by a {}",
            self.fight.stage.name,
            if is_tree_playing { "tree" } else { "person" }
        )
    }

    fn replay(&mut self, path: &Path) -> Result<()> {
        let replay = Replay::from_bytes(&fs::read(path)?)?;
        let played_by_tree = [true, false]
            .into_iter()
            .find(|&by_tree| replay.label() == self.label(by_tree));
        self.is_tree_playing =
            played_by_tree.ok_or_else(|| format!("it is a recording of {:?}", replay.label()))?;
        if !replay.is_verifiable() {
            eprintln!(
                "note: an earlier release made this recording, so its checksums are not compared"
            );
        }
        self.begin(replay.seed())?;
        let sim = &self.fight.sim;
        self.tape = Tape::Playing {
            playback: replay.play(&sim.combat, &sim.world, &sim.scene)?,
            steps: replay.steps(),
        };
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        if let Tape::Playing { playback, steps } = &self.tape {
            return playback.position() >= *steps;
        }
        let is_late = self.fight.sim.combat.now().as_secs() >= self.fight.stage.auto_length;
        self.fight.winner().is_some() || self.is_tree_playing && is_late
    }

    pub fn step(&mut self, input: InputState) -> Result<()> {
        let Simulation {
            combat,
            world,
            scene,
            ..
        } = &mut self.fight.sim;
        if !self.is_tree_playing {
            combat.set_input(self.fight.player, input);
        }
        match &mut self.tape {
            Tape::None => combat.step(world, scene),
            Tape::Recording(recorder) => recorder.step(combat, world, scene),
            Tape::Playing { playback, .. } => _ = playback.step(combat, world, scene)?,
        }
        if self
            .options
            .save_at
            .take_if(|at| combat.now() >= Time::from_secs(*at))
            .is_some()
        {
            self.save()?;
        }
        Ok(())
    }

    /// The last line of the log.
    pub fn result(&self) -> Record {
        self.fight.result().with("seed", self.seed)
    }

    /// Writes the recording, and owns up to a save that was asked for and never made.
    pub fn close(&self) -> Result<()> {
        let sim = &self.fight.sim;
        if let (Tape::Recording(recorder), Some(path)) = (&self.tape, &self.options.record) {
            let replay = recorder.replay(&sim.combat, &sim.world, &sim.scene);
            write_atomically(path, &replay.to_bytes()).map_err(failure("write", path))?;
        }
        match self.options.save_at {
            Some(at) => Err(format!(
                "nothing was saved: the fight stopped at {}, before {at} s",
                sim.combat.now()
            )
            .into()),
            None => Ok(()),
        }
    }

    fn save_file(&self) -> PathBuf {
        let named = self.options.save.as_ref().or(self.options.load.as_ref());
        named
            .cloned()
            .unwrap_or_else(|| format!("{}.save", self.fight.stage.name).into())
    }

    pub fn save(&mut self) -> Result<()> {
        let path = self.save_file();
        write_atomically(&path, &self.fight.sim.save()).map_err(failure("write", &path))?;
        self.remark("saved", format!("saved to {}", path.display()));
        Ok(())
    }

    pub fn load(&mut self) -> Result<()> {
        match self.tape {
            Tape::None => self.load_from(&self.save_file()),
            _ => Err("a save cannot be loaded in a recording or a replay".into()),
        }
    }

    fn load_from(&mut self, path: &Path) -> Result<()> {
        let read = || {
            Fight::resume(
                self.fight.stage,
                self.content(),
                &fs::read(path)?,
                self.is_tree_playing,
            )
        };
        let (fight, carried) = read().map_err(failure("load", path))?;
        (self.fight, self.seed) = (fight, None);
        self.remark("loaded", format!("loaded {}", path.display()));
        self.tell_of(&carried);
        Ok(())
    }

    /// Takes up an edit to the watched folder, if there is one. Take the fight's news first.
    pub fn reload_if_edited(&mut self) {
        let Some(folder) = self
            .watch
            .as_mut()
            .and_then(|watch| watch.was_edited().then_some(watch.folder()))
        else {
            return;
        };
        let playable = || -> Result<Content> {
            let content = Content::load(folder, &Registry::new())?;
            Fight::start(self.fight.stage, content.clone(), 0, self.is_tree_playing)?;
            Ok(content)
        };
        match playable().map_err(|error| error.to_string().trim_end().to_owned()) {
            Err(errors) if self.errors.as_ref() == Some(&errors) => {}
            Err(errors) => {
                self.remark("reload_failed", format!("kept the old content: {errors}"));
                self.errors = Some(errors);
            }
            Ok(content) if self.errors.is_none() && content.hash() == self.content().hash() => {}
            Ok(content) => {
                self.errors = None;
                self.remark("reloaded", "reloaded the content".into());
                content
                    .warnings()
                    .iter()
                    .for_each(|warning| self.remark("warning", warning.to_string()));
                self.fight.narrator.set_content(content.clone());
                let carried = self.fight.sim.reload(content);
                self.tell_of(&carried);
            }
        }
    }

    fn tell_of(&mut self, carried: &Carried) {
        carried
            .ended
            .iter()
            .for_each(|ended| self.remark("not_carried", ended.to_string()));
    }

    pub fn remark(&mut self, event: &'static str, sentence: String) {
        self.remarks.push(Remark {
            event,
            fields: json!({ "message": sentence }),
            sentence,
        });
    }
}

fn check_place(file: &Path) -> std::result::Result<(), &'static str> {
    match file.parent() {
        _ if file.is_dir() => Err("it is a folder"),
        Some(folder) if folder.as_os_str().is_empty() || folder.is_dir() => Ok(()),
        _ => Err("its folder does not exist"),
    }
}

fn failure<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Box<dyn std::error::Error> {
    move |error| format!("cannot {verb} {}: {error}", path.display()).into()
}
