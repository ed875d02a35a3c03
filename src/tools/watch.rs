//! Notices edits to content, so that a running game can reload it. It needs the feature `watch`.
//!
//! ```no_run
//! use hecs_gas::watch::Watch;
//! use hecs_gas::{Content, Registry, Simulation};
//!
//! let mut watch = Watch::start("abilities")?;
//! let mut sim = Simulation::new(Content::load("abilities", &Registry::new())?, ());
//! loop {
//!     match watch.new_content(sim.content()) {
//!         Some(Ok(content)) => println!("reloaded, and ended {:?}", sim.reload(content).ended),
//!         Some(Err(mistakes)) => eprintln!("{mistakes}"),
//!         None => {}
//!     }
//!     sim.step();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Content, ContentError};

/// Time for an editor to finish saving, which takes it several steps.
const SETTLE: Duration = Duration::from_millis(150);

/// The kinds of file that content is read from.
const EXTENSIONS: [&str; 5] = ["ron", "ini", "csv", "tsv", "json"];

/// A watch on a folder of content and everything beneath it. Dropping it ends the watch.
#[derive(Debug)]
pub struct Watch {
    folder: PathBuf,
    /// When each edit was noticed.
    edits: Receiver<Instant>,
    /// The first edit that has not been reported.
    edited_at: Option<Instant>,
    watcher: RecommendedWatcher,
}

impl Watch {
    /// Starts watching. Start it before loading the folder, so that no edit falls between the two.
    ///
    /// A file is refused: an editor replaces one as it saves, which would end the watch.
    pub fn start(folder: impl AsRef<Path>) -> io::Result<Self> {
        Self::start_with(folder, &[])
    }

    /// As [`start`](Self::start), heeding the files that have these extensions too.
    pub(crate) fn start_with(folder: impl AsRef<Path>, more: &'static [&str]) -> io::Result<Self> {
        let (sender, edits) = channel();
        let watcher = notify::recommended_watcher(move |event| note_edit(event, more, &sender));
        let mut watch = Self {
            folder: folder.as_ref().into(),
            edits,
            edited_at: None,
            watcher: watcher.map_err(io::Error::other)?,
        };
        watch.add(folder)?;
        Ok(watch)
    }

    /// Watches another folder too, such as one that the content includes from outside its own.
    pub fn add(&mut self, folder: impl AsRef<Path>) -> io::Result<()> {
        let folder = folder.as_ref();
        if !folder.is_dir() {
            let kind = io::ErrorKind::NotADirectory;
            return Err(io::Error::new(kind, "it is not a folder"));
        }
        let watched = self.watcher.watch(folder, RecursiveMode::Recursive);
        watched.map_err(io::Error::other)
    }

    /// The folder that it was started on.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// True once for each edit, a moment after it. It never waits, so call it every frame.
    pub fn was_edited(&mut self) -> bool {
        for noticed in self.edits.try_iter() {
            self.edited_at.get_or_insert(noticed);
        }
        let has_settled = |noticed: &mut Instant| noticed.elapsed() >= SETTLE;
        self.edited_at.take_if(has_settled).is_some()
    }

    /// Blocks until [`was_edited`](Self::was_edited) would be true, for a tool with nothing else to do.
    ///
    /// Returns false if the system has ended the watch.
    pub fn wait(&mut self) -> bool {
        let Some(noticed) = self.edited_at.or_else(|| self.edits.recv().ok()) else {
            return false;
        };
        self.edited_at = Some(noticed);
        std::thread::sleep(SETTLE.saturating_sub(noticed.elapsed()));
        self.was_edited()
    }

    /// After an edit, loads the folder again with the extensions of `current`. It never waits for one.
    pub fn new_content(&mut self, current: &Content) -> Option<Result<Content, ContentError>> {
        self.was_edited()
            .then(|| Content::load(&self.folder, current.registry()))
    }
}

/// It runs on the watcher's thread.
fn note_edit(event: notify::Result<Event>, more: &[&str], edits: &Sender<Instant>) {
    let is_edit = match event {
        // Loading the folder is reported too, as access.
        Ok(event) if event.kind.is_access() => false,
        Ok(event) => {
            event.paths.is_empty() || event.paths.iter().any(|path| may_be_read(path, more))
        }
        // Edits may have been missed.
        Err(_) => true,
    };
    if is_edit {
        // Nobody listens once the watch has been dropped.
        _ = edits.send(Instant::now());
    }
}

/// A log or a report that is written beside the content is no edit. What is gone may have been a folder.
fn may_be_read(path: &Path, more: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    let mut known = EXTENSIONS.iter().chain(more);
    !path.is_file() || known.any(|known| extension.eq_ignore_ascii_case(known))
}
