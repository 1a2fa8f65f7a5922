//! A command's hold on the terminal.

use std::io::{self, IsTerminal};
use std::panic;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use crossterm::event::KeyCode;
use towline_term::Frame;

use super::display::{SharedDisplay, leave};
use super::{OnExit, Screen, size, watcher};

pub(crate) enum Input {
    Key(KeyCode),
    /// The size has changed or the picture was lost. The next frame is drawn whole.
    Redraw,
    /// The terminal has gone.
    Stop,
}

/// Holds the keys from the start and the screen from the first frame, until it is dropped.
///
/// Meanwhile `q`, Esc, Ctrl-C and signals end the process at once, whatever its owner is doing.
pub(crate) struct Session {
    display: SharedDisplay,
    size: (u16, u16),
    inputs: Receiver<Input>,
    /// Keeps `inputs` waiting when no thread is left to send.
    _sender: Sender<Input>,
}

impl Session {
    pub(crate) fn open(screen: Screen, on_exit: impl OnExit) -> io::Result<Self> {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            leave();
            report(info);
        }));
        let (sender, inputs) = mpsc::channel();
        let session = Self {
            display: SharedDisplay::new(screen, on_exit),
            size: size(),
            inputs,
            _sender: sender.clone(),
        };
        watcher::start(&session.display, sender)?;
        Ok(session)
    }

    /// Columns and rows, as of the last [`Input::Redraw`].
    pub(crate) fn size(&self) -> (u16, u16) {
        self.size
    }

    pub(crate) fn set_on_exit(&self, on_exit: impl OnExit) {
        self.display.lock().on_exit = Some(Box::new(on_exit));
    }

    /// Writes the cells that changed.
    pub(crate) fn show(&self, frame: &Frame) {
        self.display.lock().show(frame);
    }

    /// Lets `print` write ordinary lines.
    pub(crate) fn outside_picture(&self, print: impl FnOnce()) {
        self.display.lock().outside_picture(print);
    }

    /// The next input, or `None` once `deadline` has come.
    pub(crate) fn wait(&mut self, deadline: Instant) -> Option<Input> {
        if self.display.lock().is_lost || !io::stdout().is_terminal() {
            return Some(Input::Stop);
        }
        let timeout = deadline.saturating_duration_since(Instant::now());
        let input = self.inputs.recv_timeout(timeout).ok();
        let input = input.or_else(|| (size() != self.size).then_some(Input::Redraw));
        if matches!(input, Some(Input::Redraw)) {
            self.size = size();
            self.display.lock().forget_picture();
        }
        input
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // After a panic the hook has put the terminal back, and its message must stay.
        if !std::thread::panicking() {
            self.display.lock().close();
        }
    }
}
