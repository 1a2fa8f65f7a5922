//! The terminal while something plays on it: its modes, keys and signals, and putting it back.

#[cfg_attr(not(unix), path = "no_signals.rs")]
mod signals;

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use towline_term::{Colors, Frame, Painter};

/// For a terminal that does not say, and for a frame with no terminal.
pub(crate) const USUAL_SIZE: (u16, u16) = (80, 24);

/// Hides the cursor and turns off wrapping, so that a frame drawn during a resize cannot scroll.
const ENTER: &[u8] = b"\x1b[?25l\x1b[?7l";
const LEAVE: &[u8] = b"\x1b[m\x1b[?7h\x1b[?25h";
const ENTER_FULL: &[u8] = b"\x1b[?1049h\x1b[H";
const LEAVE_FULL: &[u8] = b"\x1b[?1049l";
/// A terminal that knows these shows the frame between them all at once.
const BEGIN_FRAME: &[u8] = b"\x1b[?2026h";
const END_FRAME: &[u8] = b"\x1b[?2026l";

/// The [`Screen`] in use, or 0. It is global so that the panic hook can put the terminal back.
static ENTERED: AtomicU8 = AtomicU8::new(0);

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
    let read = |name| {
        env::var_os(name)
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
    };
    let term = read("TERM");
    if no_color || !read("NO_COLOR").is_empty() || term.starts_with("vt") {
        Colors::None
    } else if matches!(read("COLORTERM").as_str(), "truecolor" | "24bit")
        || ["direct", "kitty", "ghostty", "alacritty"]
            .iter()
            .any(|name| term.contains(name))
        || cfg!(windows)
    {
        Colors::True
    } else if term.contains("256") {
        Colors::Ansi256
    } else {
        Colors::Ansi16
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// Below the prompt, in the flow of the scrollback.
    Inline = 1,
    /// The alternate screen.
    Full = 2,
}

pub(crate) enum Input {
    Key(KeyCode),
    /// The size has changed or the picture was lost. The next frame is drawn whole.
    Redraw,
    /// A signal, Ctrl-C or a lost terminal: tidy up and [`Session::close`].
    Stop,
}

enum Message {
    Key(KeyEvent),
    NoKeys,
    Resized,
    #[cfg_attr(not(unix), expect(dead_code))]
    Suspend,
    Stop(i32),
}

/// Holds the terminal until it is closed or dropped.
pub(crate) struct Session {
    screen: Screen,
    size: (u16, u16),
    painter: Painter,
    bytes: Vec<u8>,
    messages: Receiver<Message>,
    /// Keeps `messages` waiting when no thread is left to send.
    _sender: Sender<Message>,
    has_keys: bool,
    is_lost: bool,
    stopped_by: Option<i32>,
}

impl Session {
    pub(crate) fn open(screen: Screen) -> io::Result<Self> {
        let (sender, messages) = mpsc::channel();
        signals::forward(sender.clone())?;
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            leave();
            report(info);
        }));
        let mut session = Self {
            screen,
            size: size(),
            painter: Painter::new(),
            bytes: Vec::new(),
            messages,
            _sender: sender.clone(),
            has_keys: true,
            is_lost: false,
            stopped_by: None,
        };
        session.enter();
        if session.has_keys {
            // On a thread, because crossterm's read never returns once the terminal has hung up.
            thread::Builder::new().spawn(move || forward_keys(&sender))?;
        }
        Ok(session)
    }

    /// Columns and rows, as of the last [`Input::Redraw`].
    pub(crate) fn size(&self) -> (u16, u16) {
        self.size
    }

    /// Writes the cells that changed, in one write.
    pub(crate) fn show(&mut self, frame: &Frame) {
        self.bytes.clear();
        self.bytes.extend_from_slice(BEGIN_FRAME);
        self.painter.paint(frame, &mut self.bytes);
        if self.bytes.len() > BEGIN_FRAME.len() {
            self.bytes.extend_from_slice(END_FRAME);
            self.is_lost |= write(&self.bytes).is_err();
        }
    }

    /// Leaves `frame` behind as ordinary lines.
    pub(crate) fn print(&mut self, frame: &Frame) {
        self.bytes.clear();
        std::mem::take(&mut self.painter).finish(frame, &mut self.bytes);
        self.is_lost |= write(&self.bytes).is_err();
    }

    /// The next input, or `None` once `deadline` has come.
    pub(crate) fn wait(&mut self, deadline: Instant) -> Option<Input> {
        loop {
            if self.is_lost || !io::stdout().is_terminal() {
                return Some(Input::Stop);
            }
            let timeout = deadline.saturating_duration_since(Instant::now());
            match self.messages.recv_timeout(timeout) {
                Ok(Message::Key(key)) => return Some(Input::Key(key.code)),
                Ok(Message::NoKeys) => {
                    // Out of raw mode, Ctrl-C is a signal again.
                    self.has_keys = false;
                    let _ = disable_raw_mode();
                }
                Ok(Message::Stop(signal)) => {
                    self.stopped_by = Some(signal);
                    return Some(Input::Stop);
                }
                Ok(Message::Suspend) => {
                    self.print_nothing();
                    leave();
                    signals::suspend();
                    self.enter();
                    return Some(self.redraw());
                }
                Ok(Message::Resized) => return Some(self.redraw()),
                Err(_) => return (size() != self.size).then(|| self.redraw()),
            }
        }
    }

    /// Puts the terminal back, runs `last_words`, and then, if a signal stopped the session, dies of
    /// it, so that a shell's loop or script stops too.
    pub(crate) fn close(self, last_words: impl FnOnce()) {
        leave();
        last_words();
        if let Some(signal) = self.stopped_by {
            signals::die_of(signal);
        }
    }

    fn enter(&mut self) {
        // With no controlling terminal there are no keys, but there is still a picture.
        self.has_keys = self.has_keys && enable_raw_mode().is_ok();
        ENTERED.store(self.screen as u8, Ordering::SeqCst);
        let full = if self.screen == Screen::Full {
            ENTER_FULL
        } else {
            b""
        };
        self.is_lost |= write(&[full, ENTER].concat()).is_err();
    }

    fn print_nothing(&mut self) {
        self.print(towline_term::Canvas::new(0, 0, Colors::None).finish());
    }

    fn redraw(&mut self) -> Input {
        self.size = size();
        self.painter = Painter::new();
        if self.screen == Screen::Full {
            self.is_lost |= write(b"\x1b[H").is_err();
        }
        Input::Redraw
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        leave();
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
        Self {
            period: Duration::from_secs(1)
                .checked_div(frames_per_second)
                .unwrap_or_default(),
            deadline: Instant::now(),
        }
    }

    pub(crate) fn next_deadline(&mut self) -> Instant {
        self.deadline = (self.deadline + self.period).max(Instant::now());
        self.deadline
    }
}

fn write(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)?;
    out.flush()
}

/// Does nothing the second time. A terminal that cannot be put back has gone.
fn leave() {
    let screen = ENTERED.swap(0, Ordering::SeqCst);
    if screen != 0 {
        let full = if screen == Screen::Full as u8 {
            LEAVE_FULL
        } else {
            b""
        };
        let _ = write(&[LEAVE, full].concat());
        let _ = disable_raw_mode();
    }
}

fn forward_keys(sender: &Sender<Message>) {
    while let Ok(event) = event::read() {
        let message = match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => continue,
            // Raw mode turns these from signals into keys.
            Event::Key(key) if key.modifiers.contains(KeyModifiers::CONTROL) => match key.code {
                KeyCode::Char('c') => Message::Stop(signals::SIGINT),
                KeyCode::Char('z') => {
                    signals::suspend_job();
                    continue;
                }
                KeyCode::Char('l') => Message::Resized,
                _ => continue,
            },
            Event::Key(key) => Message::Key(key),
            Event::Resize(..) => Message::Resized,
            _ => continue,
        };
        if sender.send(message).is_err() {
            return;
        }
    }
    let _ = sender.send(Message::NoKeys);
}

#[cfg(all(test, unix))]
#[path = "../../tests/terminal/pty.rs"]
#[expect(dead_code, reason = "the tests of the commands use the rest")]
mod pty;

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// No command panics on request, so this test runs itself in a terminal and panics there.
    #[test]
    fn a_panic_puts_the_terminal_back_before_its_message() {
        const IN_TERMINAL: &str = "TOWLINE_TEST_IN_TERMINAL";
        if env::var_os(IN_TERMINAL).is_some() {
            let _session = Session::open(Screen::Full).unwrap();
            panic!("man overboard");
        }
        let command = pty::command(env::current_exe().unwrap())
            .args(["a_panic_puts_the_terminal_back", "--nocapture"])
            .env("RUST_BACKTRACE", "0")
            .env(IN_TERMINAL, "1");
        let mut terminal = pty::Terminal::run(command, 120, 50);
        assert!(!terminal.finish().success());
        assert!(terminal.is_restored());
        assert!(terminal.text().contains("\nman overboard\n"));
    }
}
