//! The terminal's modes and picture, which the command and the watcher take turns to write.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use towline_term::{Canvas, Colors, Frame, Painter};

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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// Below the prompt, in the flow of the scrollback.
    Inline = 1,
    /// The alternate screen.
    Full = 2,
}

/// What a command leaves behind, however it ends. It is asked while the command may be at work.
pub(crate) trait OnExit: Send + 'static {
    /// Takes the place of the picture, as ordinary lines.
    fn last_frame(&self) -> Option<Frame> {
        None
    }

    /// Runs once the terminal is back as it was.
    fn after_exit(&self);
}

#[derive(Clone)]
pub(super) struct SharedDisplay(Arc<Mutex<Display>>);

impl SharedDisplay {
    pub(super) fn new(screen: Screen, on_exit: impl OnExit) -> Self {
        Self(Arc::new(Mutex::new(Display {
            screen,
            painter: Painter::new(),
            bytes: Vec::new(),
            on_exit: Some(Box::new(on_exit)),
            has_keys: true,
            is_lost: false,
        })))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Display> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Display {
    screen: Screen,
    painter: Painter,
    bytes: Vec<u8>,
    /// `None` once it is closed.
    pub(super) on_exit: Option<Box<dyn OnExit>>,
    pub(super) has_keys: bool,
    pub(super) is_lost: bool,
}

impl Display {
    pub(super) fn take_keys(&mut self) {
        // With no controlling terminal there are no keys, but there is still a picture.
        self.has_keys = self.has_keys && self.on_exit.is_some() && enable_raw_mode().is_ok();
    }

    /// Writes the cells that changed, in one write.
    pub(super) fn show(&mut self, frame: &Frame) {
        self.enter();
        self.bytes.clear();
        self.bytes.extend_from_slice(BEGIN_FRAME);
        self.painter.paint(frame, &mut self.bytes);
        if self.bytes.len() > BEGIN_FRAME.len() {
            self.bytes.extend_from_slice(END_FRAME);
            self.is_lost |= write(&self.bytes).is_err();
        }
    }

    /// Makes the next frame a whole one.
    pub(super) fn forget_picture(&mut self) {
        self.painter = Painter::new();
        if ENTERED.load(Ordering::SeqCst) == Screen::Full as u8 {
            self.is_lost |= write(b"\x1b[H").is_err();
        }
    }

    /// Wipes the picture, and gives the terminal back for as long as `work` takes.
    pub(super) fn outside_picture(&mut self, work: impl FnOnce()) {
        if ENTERED.load(Ordering::SeqCst) != 0 {
            self.print(Canvas::new(0, 0, Colors::None).finish());
        }
        leave();
        work();
        self.take_keys();
    }

    /// Puts the terminal back and runs the `OnExit`. It is false if that was done before.
    pub(super) fn close(&mut self) -> bool {
        let Some(on_exit) = self.on_exit.take() else {
            return false;
        };
        if let Some(frame) = on_exit.last_frame() {
            self.enter();
            self.print(&frame);
        }
        leave();
        on_exit.after_exit();
        true
    }

    fn enter(&mut self) {
        if ENTERED.swap(self.screen as u8, Ordering::SeqCst) == 0 {
            let codes = match self.screen {
                Screen::Inline => ENTER,
                Screen::Full => &[ENTER_FULL, ENTER].concat(),
            };
            self.is_lost |= write(codes).is_err();
        }
    }

    fn print(&mut self, frame: &Frame) {
        self.bytes.clear();
        std::mem::take(&mut self.painter).finish(frame, &mut self.bytes);
        self.is_lost |= write(&self.bytes).is_err();
    }
}

fn write(bytes: &[u8]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes)?;
    out.flush()
}

/// Does nothing the second time. A terminal that cannot be put back has gone.
pub(super) fn leave() {
    let screen = ENTERED.swap(0, Ordering::SeqCst);
    if screen == Screen::Full as u8 {
        let _ = write(&[LEAVE, LEAVE_FULL].concat());
    } else if screen != 0 {
        let _ = write(LEAVE);
    }
    let _ = disable_raw_mode();
}
