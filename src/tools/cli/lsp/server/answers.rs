//! Answers the editor's requests.

use std::cell::OnceCell;
use std::io::Write;
use std::path::Path;

use lsp_server::{ErrorCode, Request};
use serde_json::{Map, Value, json};

use super::{Phase, Server, folders_in};
use crate::tools::cli::lsp::checker::Compiled;
use crate::tools::cli::lsp::cursor::Cursor;
use crate::tools::cli::lsp::protocol::{DocumentParams, Range, path_of};
use crate::tools::cli::lsp::rename::{self, Edits};
use crate::tools::cli::lsp::symbols::Scope;
use crate::tools::cli::lsp::{completion, disk, fixes, hover, navigation};

/// How many renames are remembered, to offer their old names as quick fixes.
const RENAMES: usize = 32;

type Answer = Result<Value, (ErrorCode, String)>;

impl<W: Write> Server<'_, W> {
    pub fn answer(&mut self, request: Request) -> Answer {
        let Request { method, params, .. } = request;
        match (self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => return Ok(self.initialize(params)),
            (Phase::Starting, _) => {
                return Err((
                    ErrorCode::ServerNotInitialized,
                    "`initialize` comes first".into(),
                ));
            }
            (Phase::ShutDown, _) => {
                return Err((
                    ErrorCode::InvalidRequest,
                    "the server has been shut down".into(),
                ));
            }
            (Phase::Running, "initialize") => {
                return Err((
                    ErrorCode::InvalidRequest,
                    "the server is running already".into(),
                ));
            }
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                return Ok(Value::Null);
            }
            // It edits files that are not open, which must be as the server thinks.
            (Phase::Running, "textDocument/rename") => self.look_at_disk(),
            (Phase::Running, _) => {}
        }
        self.settle();
        match method.strip_prefix("textDocument/") {
            Some(
                question @ ("completion" | "hover" | "definition" | "references" | "documentSymbol"
                | "codeAction" | "prepareRename" | "rename"),
            ) => {
                let params = serde_json::from_value(params);
                self.about_document(
                    question,
                    params.map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?,
                )
            }
            _ if method == "workspace/symbol" => Ok(navigation::search(
                &self.workspace,
                params["query"].as_str().unwrap_or_default(),
            )),
            _ => Err((
                ErrorCode::MethodNotFound,
                format!("unknown method `{method}`"),
            )),
        }
    }

    fn initialize(&mut self, params: Value) -> Value {
        self.folders = folders_in(&params["workspaceFolders"]);
        if self.folders.is_empty() {
            self.folders
                .extend(params["rootUri"].as_str().and_then(path_of));
        }
        let content = params["initializationOptions"]["content"]
            .as_array()
            .into_iter()
            .flatten();
        self.content_setting = content
            .filter_map(|path| Some(path.as_str()?.into()))
            .collect();
        self.capabilities = params["capabilities"].clone();
        self.phase = Phase::Running;
        self.set_folders();
        json!({
            "serverInfo": { "name": "hecs-gas", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                // 2 asks for the changes, and not the whole text each time.
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["\"", "'", ".", "$", "/"] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "renameProvider": { "prepareProvider": true },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn about_document(&mut self, question: &str, params: DocumentParams) -> Answer {
        let missing = |field| (ErrorCode::InvalidParams, format!("missing field `{field}`"));
        let refused = |why| (ErrorCode::RequestFailed, why);
        let position = match question {
            "documentSymbol" => Default::default(),
            "codeAction" => params.range.ok_or_else(|| missing("range"))?.start,
            _ => params.position.ok_or_else(|| missing("position"))?,
        };
        let path = path_of(&params.text_document.uri).map(|path| disk::canonical(&path));
        let Some((path, document)) = path.and_then(|path| self.workspace.document(&path)) else {
            return Ok(Value::Null);
        };
        let cursor = Cursor {
            workspace: &self.workspace,
            registry: self.registry,
            path,
            document,
            offset: document.text.offset(position),
            scope: Scope::of(&self.workspace, path),
        };
        let takes_snippets =
            self.editor_can("/textDocument/completion/completionItem/snippetSupport");
        Ok(match question {
            "completion" => completion::complete(&cursor, &self.compiled(path), takes_snippets)
                .unwrap_or(json!([])),
            "hover" => hover::hover(&cursor, &self.compiled(path)).into(),
            "definition" => navigation::definition(&cursor).into(),
            "references" => {
                let with_definitions = params
                    .context
                    .is_none_or(|context| context.include_declaration);
                navigation::references(&cursor, with_definitions).into()
            }
            "documentSymbol" => navigation::outline(document),
            "codeAction" => self.code_actions(&cursor, params.range.unwrap_or_default()),
            "prepareRename" => rename::prepare(&cursor).map_err(refused)?,
            _ => {
                let new_name = params.new_name.ok_or_else(|| missing("newName"))?;
                let (edits, renamed) = rename::rename(&cursor, &new_name).map_err(refused)?;
                self.unasked =
                    Some(renamed.clone()).filter(|_| self.editor_can("/workspace/applyEdit"));
                self.renames.insert(0, renamed);
                self.renames.truncate(RENAMES);
                self.workspace_edit(&edits)
            }
        })
    }

    fn compiled(&self, path: &Path) -> Compiled<'_> {
        let load = self.workspace.load_of(path);
        let last = load.and_then(|load| self.findings.defs.get(load)).cloned();
        Compiled {
            workspace: &self.workspace,
            registry: self.registry,
            load,
            is_current: last.is_some() && load.is_some_and(|load| !self.is_waiting(load)),
            last,
            fresh: OnceCell::new(),
        }
    }

    fn code_actions(&self, cursor: &Cursor, range: Range) -> Value {
        let mut actions = Vec::new();
        for found in self.published.get(cursor.path).into_iter().flatten() {
            // Editors ask about the cursor alone, which is seldom on the word when one looks at the line.
            let is_near = found.range.start.line <= range.end.line
                && range.start.line <= found.range.end.line;
            if is_near && let Some((title, edit)) = fixes::suggested(&cursor.document.text, found) {
                let edits = Edits::from([(cursor.path.to_owned(), vec![edit])]);
                let is_under_cursor =
                    found.range.start <= range.end && range.start <= found.range.end;
                let action = json!({
                    "title": title,
                    "kind": "quickfix",
                    "isPreferred": is_under_cursor,
                    "diagnostics": [found],
                    "edit": self.workspace_edit(&edits),
                });
                actions.insert(if is_under_cursor { 0 } else { actions.len() }, action);
            }
        }
        let name = cursor
            .document
            .mention_at(cursor.offset)
            .map_or("", |mention| &mention.name);
        for renamed in self.renames.iter().filter(|renamed| renamed.is_about(name)) {
            let edits = renamed.edits(&self.workspace);
            if !edits.is_empty() {
                let title = format!("Add `{}` to `{}`", renamed.old, renamed.field());
                actions.push(json!({ "title": title, "kind": "quickfix", "edit": self.workspace_edit(&edits) }));
            }
        }
        actions.into()
    }

    pub(super) fn workspace_edit(&self, edits: &Edits) -> Value {
        let mut changes = Map::new();
        for (path, edits) in edits {
            let text = self.workspace.text(path);
            let edits = edits
                .iter()
                .map(|edit| json!({ "range": text.range(&edit.at), "newText": edit.text }));
            changes.insert(self.workspace.uri(path), edits.collect());
        }
        json!({ "changes": changes })
    }
}
