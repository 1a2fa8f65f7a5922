//! The terminal while something plays on it: its modes, keys and signals, and putting it back.

mod display;
mod session;
#[cfg_attr(not(unix), path = "no_signals.rs")]
mod signals;
mod watcher;

use std::env;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use towline_term::Colors;

pub(crate) use display::{OnExit, Screen};
pub(crate) use session::{Input, Session};

/// For a terminal that does not say, and for a frame with no terminal.
pub(crate) const USUAL_SIZE: (u16, u16) = (80, 24);

/// Whether standard output is a terminal that can move its cursor.
pub(crate) fn can_animate() -> bool {
    #[cfg(windows)]
    if !crossterm::ansi_support::supports_ansi() {
        return false;
    }
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Columns and rows.
pub(crate) fn size() -> (u16, u16) {
    terminal_size::terminal_size_of(io::stdout()).map_or(USUAL_SIZE, |(w, h)| (w.0, h.0))
}

/// The colours that the environment says the terminal has and the user wants.
pub(crate) fn colors(no_color: bool) -> Colors {
    let read = |name| env::var_os(name).unwrap_or_default().to_ascii_lowercase();
    let term = read("TERM").to_string_lossy().into_owned();
    let true_color_terms = ["direct", "kitty", "ghostty", "alacritty"];
    if no_color || !read("NO_COLOR").is_empty() || term.starts_with("vt") {
        Colors::None
    } else if matches!(read("COLORTERM").to_str(), Some("truecolor" | "24bit"))
        || true_color_terms.iter().any(|name| term.contains(name))
        || cfg!(windows)
    {
        Colors::True
    } else if term.contains("256") {
        Colors::Ansi256
    } else {
        Colors::Ansi16
    }
}

/// Spaces frames evenly. After a slow frame it goes on from now, and does not hurry to catch up.
pub(crate) struct Pace {
    period: Duration,
    deadline: Instant,
}

impl Pace {
    /// Zero frames a second is no limit.
    pub(crate) fn new(frames_per_second: u32) -> Self {
        let period = Duration::from_secs(1).checked_div(frames_per_second);
        Self {
            period: period.unwrap_or_default(),
            deadline: Instant::now(),
        }
    }

    pub(crate) fn next_deadline(&mut self) -> Instant {
        self.deadline = (self.deadline + self.period).max(Instant::now());
        self.deadline
    }
}

#[cfg(all(test, unix))]
#[path = "../../tests/terminal/pty.rs"]
#[expect(dead_code, reason = "the tests of the commands use the rest")]
mod pty;

#[cfg(all(test, unix))]
mod tests {
    use std::process::ExitStatus;

    use towline_term::{Canvas, Rgb};

    use super::*;

    struct Goodbye;

    impl OnExit for Goodbye {
        fn after_exit(&self) {
            eprintln!("fair winds");
        }
    }

    /// No command panics or hangs on request, so `test` runs itself in a terminal, shows a frame
    /// there, and does `next`.
    fn after_a_frame(test: &str, next: fn()) -> pty::Terminal {
        const IN_TERMINAL: &str = "TOWLINE_TEST_IN_TERMINAL";
        if env::var_os(IN_TERMINAL).is_some() {
            let session = Session::open(Screen::Full, Goodbye).unwrap();
            let mut canvas = Canvas::new(10, 1, Colors::None);
            let frame = canvas.finish();
            frame.print(0, 0, "under way", Rgb::default());
            session.show(frame);
            next();
        }
        let command = pty::command(env::current_exe().unwrap())
            .args([test, "--nocapture"])
            .env("RUST_BACKTRACE", "0")
            .env(IN_TERMINAL, "1");
        pty::Terminal::run(command, 120, 50)
    }

    #[test]
    fn a_panic_puts_the_terminal_back_before_its_message() {
        let mut terminal = after_a_frame("a_panic_puts_the_terminal", || panic!("man overboard"));
        assert!(!terminal.finish().success());
        assert!(terminal.is_restored());
        assert!(terminal.text().contains("\nman overboard\n"));
    }

    #[test]
    fn every_quit_key_ends_a_frame_that_would_never_end() {
        use std::os::unix::process::ExitStatusExt;
        for (key, signal) in [("q", 0), ("Q", 0), ("\x1b", 0), ("\x03", signals::SIGINT)] {
            let mut terminal = after_a_frame("every_quit_key_ends_a_frame", || {
                loop {
                    std::thread::park();
                }
            });
            terminal.wait_for("under way");
            terminal.press(key);
            assert_eq!(terminal.finish(), ExitStatus::from_raw(signal));
            assert!(terminal.is_restored());
            assert!(terminal.text().ends_with("fair winds"));
        }
    }
}
