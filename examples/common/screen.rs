//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{
    DisableFocusChange, DisableMouseCapture, EnableFocusChange, EnableMouseCapture,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use ratatui::crossterm::{cursor, execute, terminal};

/// The terminal in raw mode, until this is dropped or the program panics.
pub struct Screen {
    pub terminal: DefaultTerminal,
    /// Whether the terminal says when a key is let go.
    pub reports_releases: bool,
    is_signalled: Arc<AtomicBool>,
}

impl Screen {
    pub fn open() -> io::Result<Self> {
        let is_signalled = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_signalled))?;
        }
        // This also sets a panic hook, which leaves raw mode before the message is printed.
        let terminal = ratatui::try_init().inspect_err(|_| ratatui::restore())?;
        let has_protocol = terminal::supports_keyboard_enhancement().unwrap_or(false);
        let screen = Self {
            terminal,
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

    /// Whether a signal has asked the program to end. Ask once a frame.
    pub fn must_close(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }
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
