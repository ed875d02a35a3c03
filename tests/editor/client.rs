//! An editor's side of the protocol. The benchmark uses it too.

use std::collections::VecDeque;
use std::io::{BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

/// It only keeps a failure from being a hang.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub server: Child,
    pub input: ChildStdin,
    messages: Receiver<Message>,
    /// What arrived while something else was waited for.
    unread: VecDeque<Message>,
    last_id: i32,
}

pub fn uri(path: &Path) -> String {
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/.-_~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let path = path.to_str().unwrap().replace('\\', "/");
    format!(
        "file:///{}",
        String::from_iter(path.trim_start_matches('/').bytes().map(escape))
    )
}

impl Client {
    pub fn start(folder: &Path, options: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hecs-gas"));
        let mut server = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut client = Self {
            input: server.stdin.take().unwrap(),
            server,
            messages,
            unread: VecDeque::new(),
            last_id: 0,
        };
        let capabilities = json!({ "workspace": { "applyEdit": true } });
        let params = json!({ "rootUri": uri(folder), "capabilities": capabilities, "initializationOptions": options });
        client.request("initialize", params).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        message.into().write(&mut self.input).unwrap();
        self.input.flush().unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params));
    }

    /// The result, or the error's code and message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        self.last_id += 1;
        let id = self.last_id.into();
        self.send(Request::new(self.last_id.into(), method.into(), params));
        let result = self.wait_for(|message| match message {
            Message::Response(response) if response.id == id => {
                Some(response.response_result.clone())
            }
            _ => None,
        });
        result.map_err(|error| (error.code, error.message))
    }

    /// Takes the first message, old or new, that `pick` makes something of.
    pub fn wait_for<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> T {
        let mut index = 0;
        loop {
            if index == self.unread.len() {
                let message = self.messages.recv_timeout(PATIENCE);
                self.unread
                    .push_back(message.expect("the server should have said more"));
            }
            if let Some(picked) = pick(&self.unread[index]) {
                self.unread.remove(index);
                return picked;
            }
            index += 1;
        }
    }

    /// The next findings of a file: for one version of it, or else for any.
    pub fn findings(&mut self, uri: &str, version: Option<i64>) -> Vec<Value> {
        self.wait_for(|message| {
            let Message::Notification(Notification { method, params }) = message else {
                return None;
            };
            let is_wanted =
                params["uri"] == uri && version.is_none_or(|version| params["version"] == version);
            params["diagnostics"]
                .as_array()
                .cloned()
                .filter(|_| is_wanted && method.ends_with("publishDiagnostics"))
        })
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
