//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, IsTerminal, stdout};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{
    self, DisableFocusChange, DisableMouseCapture, EnableFocusChange, EnableMouseCapture, Event,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::{cursor, execute, terminal};

/// crossterm itself gives a silent terminal two seconds to answer.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(3);

/// The terminal in raw mode, until this is dropped or the program panics.
pub struct Screen {
    /// Never dropped, since ratatui's `drop` panics once the terminal has closed.
    pub terminal: ManuallyDrop<DefaultTerminal>,
    /// Whether the terminal says when a key is let go.
    pub reports_releases: bool,
    events: Receiver<io::Result<Event>>,
    is_signalled: Arc<AtomicBool>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let is_signalled = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
        }
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, Arc::clone(&is_signalled))?;
        // This also sets a panic hook, which leaves raw mode before the message is printed.
        let terminal = ratatui::try_init().inspect_err(|_| ratatui::restore())?;
        let (has_protocol, events) = start_reading();
        let screen = Self {
            terminal: ManuallyDrop::new(terminal),
            events,
            reports_releases: has_protocol || cfg!(windows),
            is_signalled,
        };
        let restore = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            stop_reports(has_protocol);
            restore(panic);
        }));
        execute!(stdout(), EnableMouseCapture, EnableFocusChange)?;
        if has_protocol {
            let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
                | KeyboardEnhancementFlags::REPORT_EVENT_TYPES
                | KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS
                | KeyboardEnhancementFlags::REPORT_ALL_KEYS_AS_ESCAPE_CODES;
            execute!(stdout(), PushKeyboardEnhancementFlags(flags))?;
        }
        Ok(screen)
    }

    /// Whether a signal has asked the program to end, or the terminal has closed. Ask once a frame.
    pub fn must_close(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed) || has_closed()
    }

    /// The next key, mouse or focus event, or `None` if there is none by the deadline.
    pub fn next_event(&self, deadline: Instant) -> io::Result<Option<Event>> {
        let wait = deadline.saturating_duration_since(Instant::now());
        self.events.recv_timeout(wait).ok().transpose()
    }
}

/// Whether the terminal that the program started in is gone. Not every such program gets a signal.
pub fn has_closed() -> bool {
    !io::stdin().is_terminal()
}

/// Reads on another thread, because crossterm never returns from a read of a closed terminal.
///
/// Returns whether the terminal has the keyboard protocol that reports releases, and its events.
fn start_reading() -> (bool, Receiver<io::Result<Event>>) {
    let (send_answer, answer) = mpsc::channel();
    let (send_event, events) = mpsc::channel();
    std::thread::spawn(move || {
        // A send fails only when the screen has been dropped, and nobody is left to tell.
        _ = send_answer.send(terminal::supports_keyboard_enhancement().unwrap_or(false));
        loop {
            let event = event::read();
            let has_failed = event.is_err();
            if send_event.send(event).is_err() || has_failed {
                break;
            }
        }
    });
    (answer.recv_timeout(ANSWER_TIMEOUT).unwrap_or(false), events)
}

impl Drop for Screen {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            stop_reports(self.reports_releases);
            _ = ratatui::try_restore();
        }
    }
}

fn stop_reports(pops_flags: bool) {
    _ = execute!(
        stdout(),
        DisableMouseCapture,
        DisableFocusChange,
        cursor::Show
    );
    if pops_flags {
        _ = execute!(stdout(), PopKeyboardEnhancementFlags);
    }
}
