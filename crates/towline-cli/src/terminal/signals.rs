//! Unix signals, as messages to the session.

use std::sync::mpsc::Sender;
use std::{io, thread};

pub(super) use signal_hook::consts::SIGINT;
use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::watcher::Message;

pub(super) fn forward(sender: Sender<Message>) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP])?;
    thread::Builder::new().spawn(move || {
        let mut is_stopping = false;
        for signal in &mut signals {
            let message = match signal {
                SIGTSTP => Message::Suspend,
                // The first is still unanswered: the terminal may have stopped reading.
                _ if std::mem::replace(&mut is_stopping, true) => {
                    let _ = crossterm::terminal::disable_raw_mode();
                    return die_of(signal);
                }
                _ => Message::Stop(signal),
            };
            if sender.send(message).is_err() {
                die_of(signal);
            }
        }
    })?;
    Ok(())
}

/// What Ctrl-Z does outside raw mode. If only this process stopped, a script that ran it would
/// keep the shell waiting.
pub(super) fn suspend_job() {
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

/// Returns when the shell resumes the job.
pub(super) fn suspend() {
    let _ = emulate_default_handler(SIGTSTP);
}

pub(super) fn die_of(signal: i32) {
    let _ = emulate_default_handler(signal);
}
