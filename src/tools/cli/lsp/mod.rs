//! `hecs-gas lsp`: a language server for content and scenarios, on standard input and output.
//!
//! It knows the format only through the schema. [`syntax`] parses what is half typed, [`sites`] says
//! what each value is, and [`mentions`] lists the names. Requests are answered from those. Findings
//! come from the compiler itself, which runs on a thread of its own so that requests do not wait.

mod checker;
mod completion;
mod cursor;
mod disk;
mod document;
mod fixes;
mod help;
mod hover;
mod insertion;
mod levels;
mod loads;
mod mentions;
mod navigation;
mod old_names;
mod protocol;
mod rename;
mod server;
mod sites;
mod spaces;
mod symbols;
mod syntax;
mod terms;
#[cfg(test)]
mod tests;
mod text;
mod transport;
mod workspace;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Response};

use self::checker::Checked;
use self::server::{Phase, Server};
pub(super) use self::workspace::Workspace;
use crate::Registry;
use crate::content::files::Buffers;
use crate::tools::cli::scenarios::is_scenario;
use crate::tools::cli::{Error, Program};

/// Not every editor says when a file changes on disk, so the server looks this often while idle.
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// In a large folder it looks less often, so that it rests this many times as long as it looks.
const REST_RATIO: u32 = 100;
/// As much as a main thread has, which is what the limits on nesting are set by.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this, and it is the only way that the server talks
    #[arg(long, hide = true)]
    stdio: bool,
}

enum Input {
    Message(Message),
    /// A message could not be understood, for this reason.
    Malformed(String),
    Checked(Checked),
    Closed,
}

pub fn run(_: Args, program: &Program) -> Result<(), Error> {
    let registry = &program.registry_for_checks;
    let (inputs, inbox) = mpsc::channel();
    spawn_reader(inputs.clone())?;
    let checks = spawn_checker(registry.clone(), inputs)?;
    let mut server = Server::new(io::stdout().lock(), registry);
    serve(&mut server, &inbox, &checks)?;
    // The protocol asks for the status 1 when the editor goes without `shutdown`.
    (server.phase == Phase::ShutDown)
        .then_some(())
        .ok_or(Error::Reported)
}

fn spawn_reader(inputs: Sender<Input>) -> io::Result<()> {
    let read = move || {
        let mut stdin = io::stdin().lock();
        while let Some(read) = transport::read(&mut stdin) {
            _ = inputs.send(read.map_or_else(Input::Malformed, Input::Message));
        }
        _ = inputs.send(Input::Closed);
    };
    thread::Builder::new().spawn(read).map(drop)
}

fn spawn_checker(
    registry: Registry,
    inputs: Sender<Input>,
) -> io::Result<Sender<(PathBuf, Buffers)>> {
    let (checks, queue) = mpsc::channel::<(PathBuf, Buffers)>();
    let check = move || {
        for (load, buffers) in queue {
            let checked = surviving(|| checker::check(&load, &buffers, &registry));
            _ = inputs.send(Input::Checked(checked.unwrap_or_default()));
        }
    };
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(check)?;
    Ok(checks)
}

/// A bug of ours costs one answer, and not the editor's session. The panic's message goes to
/// standard error, which editors keep in a log.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Returns when the editor has gone, and fails only if it cannot be written to.
fn serve(
    server: &mut Server<impl Write>,
    inbox: &Receiver<Input>,
    checks: &Sender<(PathBuf, Buffers)>,
) -> io::Result<()> {
    let mut rest = LOOK_EVERY;
    loop {
        // A burst of keystrokes is taken whole before anything is checked.
        let mut input = inbox.try_recv().ok();
        if input.is_none() {
            if let Some(check) = surviving(|| server.catch_up()).transpose()?.flatten() {
                _ = checks.send(check);
            }
            input = inbox.recv_timeout(rest).ok();
        }
        match input {
            None => {
                let start = Instant::now();
                server.look_at_disk();
                rest = LOOK_EVERY.max(start.elapsed() * REST_RATIO);
            }
            Some(Input::Closed) => return Ok(()),
            Some(Input::Malformed(why)) => server.complain(&why)?,
            Some(Input::Checked(checked)) => _ = surviving(|| server.finish_check(checked)),
            Some(Input::Message(Message::Notification(notification))) => {
                if notification.method == "exit" {
                    return Ok(());
                }
                surviving(|| server.notice(notification)).transpose()?;
            }
            Some(Input::Message(Message::Response(response))) => {
                surviving(|| server.hear(response)).transpose()?;
            }
            Some(Input::Message(Message::Request(request))) => {
                let id = request.id.clone();
                let failed = || {
                    Err((
                        ErrorCode::InternalError,
                        "this is a bug in hecs-gas; see the server's log".into(),
                    ))
                };
                let response = match surviving(|| server.answer(request)).unwrap_or_else(failed) {
                    Ok(result) => Response {
                        id,
                        response_result: Ok(result),
                    },
                    Err((code, why)) => Response::new_err(id, code as i32, why),
                };
                server.send(response)?;
            }
        }
    }
}
