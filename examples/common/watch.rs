//! Notices edits to a folder of content.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Result;

/// Time for an editor to finish saving, which takes it several steps.
const SETTLE: Duration = Duration::from_millis(150);

pub struct Watch {
    pub folder: PathBuf,
    events: Receiver<notify::Result<Event>>,
    touched: Option<Instant>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    pub fn start(folder: &Path) -> Result<Self> {
        // An editor replaces a file as it saves, which would end a watch on the file itself.
        if !folder.is_dir() {
            return Err("it is not a folder".into());
        }
        let (sender, events) = channel();
        let mut watcher = notify::recommended_watcher(sender)?;
        watcher.watch(folder, RecursiveMode::Recursive)?;
        Ok(Self {
            folder: folder.into(),
            events,
            touched: None,
            _watcher: watcher,
        })
    }

    /// True once for each edit, a moment after it.
    pub fn was_edited(&mut self) -> bool {
        // Loading the folder is reported too, as access.
        let is_edit =
            |event: &notify::Result<Event>| !matches!(event, Ok(event) if event.kind.is_access());
        if self.events.try_iter().filter(is_edit).count() > 0 {
            self.touched.get_or_insert_with(Instant::now);
        }
        self.touched
            .take_if(|touched| touched.elapsed() >= SETTLE)
            .is_some()
    }
}
