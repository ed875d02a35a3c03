//! A scratch folder with an editor open on it. In a text, `‸` marks the cursor.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::{Client, uri};

pub const CORE: &str = r#"(
    tags: ["State.Stunned", "State.Burning", "Damage.Fire"],
    inputs: ["attack"],
    attributes: { "health": (max: 100), "armor": 0 },
    vital: "health",
    keys: { "enemy": Actor },
    curves: { "growth": { 1: 10, 5: 30 } },
    constants: { "half": 0.5 },
    effects: {
        // Sets its bearer alight.
        "burn": (duration: "by_level(2, 3, 5)", params: ["heat"], grants: "State.Burning"),
    },
    montages: { "swing": (length: 1, notifies: [(0.5, "contact")]) },
    actors: { "orc": () },
)"#;

pub struct Editor {
    pub client: Client,
    folder: TempDir,
    /// The text of each open file.
    open: BTreeMap<String, String>,
    version: i64,
}

pub fn position_in(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

fn offset_in(text: &str, position: &Value) -> usize {
    let lines = text
        .split_inclusive('\n')
        .take(position["line"].as_u64().unwrap() as usize);
    let start: usize = lines.map(str::len).sum();
    let units = text[start..]
        .encode_utf16()
        .take(position["character"].as_u64().unwrap() as usize);
    start + String::from_utf16(&Vec::from_iter(units)).unwrap().len()
}

pub fn bytes_in(text: &str, range: &Value) -> std::ops::Range<usize> {
    offset_in(text, &range["start"])..offset_in(text, &range["end"])
}

/// The shipped content and scenarios, by their paths in `abilities`.
pub fn shipped() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("abilities");
    let mut files = Vec::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if let Ok(text) = fs::read_to_string(&path) {
            files.push((
                path.strip_prefix(&root)
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .to_owned(),
                text,
            ));
        }
    }
    files.sort();
    files
}

impl Editor {
    pub fn new(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        Self::with_options(files, Value::Null)
    }

    pub fn with_core() -> Self {
        Self::new(&[("core.ron", CORE)])
    }

    pub fn with_options(files: &[(impl AsRef<str>, impl AsRef<str>)], options: Value) -> Self {
        let folder = TempDir::with_prefix("my gäme ").unwrap();
        for (name, text) in files {
            let path = folder.path().join(name.as_ref());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text.as_ref()).unwrap();
        }
        Self {
            client: Client::start(folder.path(), options),
            folder,
            open: BTreeMap::new(),
            version: 0,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        uri(&self.path(name))
    }

    pub fn name_of(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap().to_owned()
    }

    pub fn text(&self, name: &str) -> String {
        let open = self.open.get(name).cloned();
        open.unwrap_or_else(|| fs::read_to_string(self.path(name)).unwrap())
    }

    /// Opens a file or replaces its text, without saving.
    pub fn set(&mut self, name: &str, text: &str) {
        self.version += 1;
        let mut document = json!({ "uri": self.uri(name), "version": self.version });
        if self.open.insert(name.into(), text.into()).is_some() {
            let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
            return self.client.notify("textDocument/didChange", params);
        }
        document["text"] = text.into();
        self.client
            .notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn save_all(&self) {
        self.open
            .iter()
            .for_each(|(name, text)| fs::write(self.path(name), text).unwrap());
    }

    /// Sets a file's text, and waits for its findings.
    pub fn check(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.set(name, text);
        self.client.findings(&self.uri(name), Some(self.version))
    }

    /// The messages of the next findings for a file.
    pub fn next_messages(&mut self, name: &str) -> Vec<String> {
        labels(
            &self.client.findings(&self.uri(name), None).into(),
            "message",
        )
    }

    /// Sets a file's text, and asks about the cursor in it.
    pub fn ask(
        &mut self,
        method: &str,
        name: &str,
        marked: &str,
        more: Value,
    ) -> Result<Value, String> {
        let text = marked.replace('‸', "");
        self.set(name, &text);
        self.ask_at(
            method,
            name,
            position_in(&text, marked.find('‸').unwrap()),
            more,
        )
    }

    pub fn ask_at(
        &mut self,
        method: &str,
        name: &str,
        position: Value,
        mut params: Value,
    ) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        let answer = self
            .client
            .request(&format!("textDocument/{method}"), params);
        answer.map_err(|(code, message)| {
            assert_eq!(
                code,
                lsp_server::ErrorCode::RequestFailed as i32,
                "{message}"
            );
            message
        })
    }

    /// A file's text with the cursor at the start of the first `piece` of it.
    pub fn marked(&self, name: &str, piece: &str) -> String {
        let text = self.text(name);
        assert!(
            text.contains(&piece.replace('‸', "")),
            "{name} lacks {piece}"
        );
        text.replacen(&piece.replace('‸', ""), piece, 1)
    }

    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name_of(uri);
            let mut text = self.text(&name);
            let mut edits = Vec::from_iter(
                edits
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|edit| (bytes_in(&text, &edit["range"]), edit)),
            );
            edits.sort_by_key(|(bytes, _)| bytes.start);
            for (bytes, edit) in edits.into_iter().rev() {
                text.replace_range(bytes, edit["newText"].as_str().unwrap());
            }
            self.set(&name, &text);
        }
    }

    /// Each location as `file:line: text`, with lines counted from 1.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let place = |location: &Value| {
            let name = self.name_of(location["uri"].as_str().unwrap());
            let text = self.text(&name);
            let line = location["range"]["start"]["line"].as_u64().unwrap() + 1;
            format!(
                "{name}:{line}: {}",
                &text[bytes_in(&text, &location["range"])]
            )
        };
        locations
            .as_array()
            .into_iter()
            .flatten()
            .map(place)
            .collect()
    }
}

/// One field of each object in a list.
pub fn labels(list: &Value, field: &str) -> Vec<String> {
    let objects = list.as_array().into_iter().flatten();
    objects
        .map(|object| object[field].as_str().unwrap().to_owned())
        .collect()
}

/// A file with one ability, which has these fields.
pub fn ability(fields: &str) -> String {
    format!("(abilities: {{ \"hit\": ({fields}) }})")
}
