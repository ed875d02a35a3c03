//! The server's state, and what each message from the editor does to it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::{self, Write};
use std::path::PathBuf;

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::checker::{Checked, Findings};
use super::old_names::Renamed;
use super::protocol::{self, DocumentParams, path_of};
use super::text::{Edit, Text};
use super::workspace::{Buffer, Workspace};
use super::{disk, is_scenario};
use crate::Registry;
use crate::content::files::{Buffers, is_content_name};

mod answers;

const ACCEPT: &str = "Add it";

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server<'r, W> {
    out: W,
    registry: &'r Registry,
    pub phase: Phase,
    /// What the editor said that it can do.
    capabilities: Value,
    /// The editor's folders, and the paths in them that its settings name as content.
    folders: Vec<PathBuf>,
    content_setting: Vec<PathBuf>,
    workspace: Workspace,

    /// The loads that wait to be checked, the most urgent first, and the one that is being.
    queue: VecDeque<PathBuf>,
    checking: Option<PathBuf>,
    findings: Findings,
    /// What the editor has been told of each file.
    published: BTreeMap<PathBuf, Vec<protocol::Diagnostic>>,
    /// The files that have been opened or edited since their loads were checked.
    touched: BTreeSet<PathBuf>,

    renames: Vec<Renamed>,
    /// The last rename, until the editor has applied it and been asked about the old name.
    unasked: Option<Renamed>,
    /// The questions that the editor has yet to answer, by their requests' ids.
    questions: BTreeMap<lsp_server::RequestId, Renamed>,
    next_request: i32,
}

impl<'r, W: Write> Server<'r, W> {
    pub fn new(out: W, registry: &'r Registry) -> Self {
        Self {
            out,
            registry,
            phase: Phase::Starting,
            capabilities: Value::Null,
            folders: Vec::new(),
            content_setting: Vec::new(),
            workspace: Workspace::default(),
            queue: VecDeque::new(),
            checking: None,
            findings: Findings::default(),
            published: BTreeMap::new(),
            touched: BTreeSet::new(),
            renames: Vec::new(),
            unasked: None,
            questions: BTreeMap::new(),
            next_request: 0,
        }
    }

    pub fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.out)
    }

    /// Tells the editor of a message that could not be understood, which has no id to answer.
    pub fn complain(&mut self, why: &str) -> io::Result<()> {
        let params = json!({ "type": 1, "message": why });
        self.send(Notification::new("window/logMessage".into(), params))
    }

    fn ask(&mut self, method: &str, params: Value) -> io::Result<lsp_server::RequestId> {
        self.next_request += 1;
        self.send(Request::new(
            self.next_request.into(),
            method.into(),
            params,
        ))?;
        Ok(self.next_request.into())
    }

    fn editor_can(&self, pointer: &str) -> bool {
        self.capabilities.pointer(pointer) == Some(&Value::Bool(true))
    }

    fn set_folders(&mut self) {
        let is_configured = !self.content_setting.is_empty();
        let mut paths = if is_configured {
            Vec::new()
        } else {
            self.folders.clone()
        };
        for setting in &self.content_setting {
            let candidates = || self.folders.iter().map(|folder| folder.join(setting));
            let found = Vec::from_iter(candidates().filter(|path| path.exists()));
            // One that is nowhere is loaded all the same, to be reported.
            if found.is_empty() {
                paths.push(candidates().next().unwrap_or_else(|| setting.clone()));
            }
            paths.extend(found);
        }
        self.workspace.set_folders(paths, is_configured);
    }

    pub fn notice(&mut self, notification: Notification) -> io::Result<()> {
        let Notification { method, params } = notification;
        match method.as_str() {
            _ if self.phase != Phase::Running => {}
            "textDocument/didOpen" | "textDocument/didChange" | "textDocument/didClose" => {
                match serde_json::from_value(params) {
                    Ok(params) => self.edit(&method, params),
                    Err(error) => self.complain(&format!("{method}: {error}"))?,
                }
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.look_at_disk(),
            "workspace/didChangeWorkspaceFolders" => {
                let removed = folders_in(&params["event"]["removed"]);
                self.folders.retain(|folder| !removed.contains(folder));
                self.folders.extend(folders_in(&params["event"]["added"]));
                self.set_folders();
            }
            _ => {}
        }
        Ok(())
    }

    fn edit(&mut self, method: &str, params: DocumentParams) {
        let protocol::TextDocument { uri, version, text } = params.text_document;
        let Some(path) = path_of(&uri).filter(|path| is_content_name(&path.to_string_lossy()))
        else {
            return;
        };
        let path = disk::canonical(&path);
        if method == "textDocument/didClose" {
            self.workspace.set_buffer(&path, None);
            return self.look_at_disk();
        }
        let mut text = text.map_or_else(|| self.workspace.text(&path), Text::new);
        for change in params.content_changes {
            text = match change.range {
                Some(range) => text.edited(&[Edit {
                    at: text.bytes(range),
                    text: change.text,
                }]),
                None => Text::new(change.text),
            };
        }
        self.workspace
            .set_buffer(&path, Some(Buffer { uri, version, text }));
        self.touched.insert(path);
    }

    /// Takes the editor's answer to a question about an old name.
    pub fn hear(&mut self, response: Response) -> io::Result<()> {
        let is_accepted = response
            .response_result
            .is_ok_and(|chosen| chosen["title"] == ACCEPT);
        let Some(renamed) = self.questions.remove(&response.id).filter(|_| is_accepted) else {
            return Ok(());
        };
        self.settle();
        let edit = self.workspace_edit(&renamed.edits(&self.workspace));
        let label = format!("Add {}", renamed.field());
        self.ask(
            "workspace/applyEdit",
            json!({ "label": label, "edit": edit }),
        )
        .map(drop)
    }

    pub fn look_at_disk(&mut self) {
        self.workspace.look_at_disk();
    }

    /// Brings the workspace up to date, and queues the loads that must be checked again.
    fn settle(&mut self) {
        let stale = self.workspace.settle();
        self.findings.forget(&self.workspace, &stale);
        let workspace = &self.workspace;
        self.queue
            .retain(|load| workspace.loads.contains_key(load) && !stale.contains(load));
        self.queue.extend(stale);
        // The load of what is being typed comes first, and scenarios wait for content.
        let urgent: Vec<_> = self
            .touched
            .iter()
            .filter_map(|path| workspace.load_of(path))
            .collect();
        let order = |load: &PathBuf| (!urgent.contains(&load.as_path()), is_scenario(load));
        self.queue.make_contiguous().sort_by_key(order);
    }

    /// Does what waits for a pause in the editor's messages. Returns a load to check, if one is due.
    pub fn catch_up(&mut self) -> io::Result<Option<(PathBuf, Buffers)>> {
        if self.phase != Phase::Running {
            return Ok(None);
        }
        self.settle();
        self.publish()?;
        self.offer_old_name()?;
        if self.checking.is_some() {
            return Ok(None);
        }
        self.checking = self.queue.pop_front();
        Ok(self
            .checking
            .clone()
            .map(|load| (load, self.workspace.unsaved())))
    }

    /// Takes the result of the check that [`catch_up`](Self::catch_up) asked for.
    pub fn finish_check(&mut self, checked: Checked) {
        let load = self.checking.take();
        self.settle();
        // If its files have changed meanwhile, its places are wrong, and it is in the queue again.
        if let Some(load) = load.filter(|load| !self.queue.contains(load)) {
            self.findings.record(&self.workspace, &load, checked);
        }
    }

    fn is_waiting(&self, load: &std::path::Path) -> bool {
        self.queue
            .iter()
            .chain(&self.checking)
            .any(|waiting| waiting == load)
    }

    /// Sends the findings of each file that has other ones than before, or has been edited.
    fn publish(&mut self) -> io::Result<()> {
        let mut found = self.findings.by_file();
        let files = found
            .keys()
            .chain(self.published.keys())
            .chain(&self.touched);
        for path in BTreeSet::from_iter(files.cloned()) {
            if self
                .workspace
                .load_of(&path)
                .is_some_and(|load| self.is_waiting(load))
            {
                continue;
            }
            let diagnostics = found.remove(&path).unwrap_or_default();
            let before = self.published.remove(&path).unwrap_or_default();
            if self.touched.remove(&path) || diagnostics != before {
                let mut params =
                    json!({ "uri": self.workspace.uri(&path), "diagnostics": diagnostics });
                if let Some(version) = self
                    .workspace
                    .buffer(&path)
                    .and_then(|buffer| buffer.version)
                {
                    params["version"] = version.into();
                }
                self.send(Notification::new(
                    "textDocument/publishDiagnostics".into(),
                    params,
                ))?;
            }
            if !diagnostics.is_empty() {
                self.published.insert(path, diagnostics);
            }
        }
        Ok(())
    }

    /// Once the last rename has been applied, asks whether to write the old name down.
    fn offer_old_name(&mut self) -> io::Result<()> {
        let is_applied = |renamed: &mut Renamed| !renamed.edits(&self.workspace).is_empty();
        let Some(renamed) = self.unasked.take_if(is_applied) else {
            return Ok(());
        };
        let Renamed { old, new, .. } = &renamed;
        let field = renamed.field();
        let question = json!({
            "type": 3,
            "message": format!("Saves know `{new}` as `{old}`. Add that to `{field}`, so that they still load?"),
            "actions": [{ "title": ACCEPT }, { "title": "Not needed" }],
        });
        let id = self.ask("window/showMessageRequest", question)?;
        self.questions.insert(id, renamed);
        Ok(())
    }
}

/// The paths in a list of the protocol's workspace folders.
fn folders_in(list: &Value) -> Vec<PathBuf> {
    let folders = list.as_array().into_iter().flatten();
    folders
        .filter_map(|folder| path_of(folder["uri"].as_str()?))
        .collect()
}
