//! Answers keys and signals on a thread of its own, so that quitting never waits for a load or a frame.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::thread;

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal::disable_raw_mode;

use super::display::SharedDisplay;
use super::{Input, signals};

pub(super) enum Message {
    Key(KeyCode),
    NoKeys,
    Resized,
    #[cfg_attr(not(unix), expect(dead_code))]
    Suspend,
    Stop(i32),
}

/// Takes the keys. What does not end or suspend the process goes to `inputs`.
pub(super) fn start(display: &SharedDisplay, inputs: Sender<Input>) -> io::Result<()> {
    let (sender, messages) = mpsc::channel();
    signals::forward(sender.clone())?;
    display.lock().take_keys();
    if display.lock().has_keys {
        // On yet another, because crossterm's read never returns once the terminal has hung up.
        thread::Builder::new().spawn(move || forward_keys(&sender))?;
    }
    let display = display.clone();
    thread::Builder::new().spawn(move || {
        for input in messages.iter().filter_map(|m| answer(m, &display)) {
            let _ = inputs.send(input);
        }
    })?;
    Ok(())
}

/// The process ends with the display locked, so that no frame follows the last one.
fn answer(message: Message, display: &SharedDisplay) -> Option<Input> {
    match message {
        Message::Key(KeyCode::Char('q' | 'Q') | KeyCode::Esc) => {
            let mut display = display.lock();
            // If the command has closed it, the exit status is the command's.
            if display.close() {
                std::process::exit(0);
            }
        }
        Message::Stop(signal) => {
            let mut display = display.lock();
            display.close();
            // So that a shell's loop or script stops too.
            signals::die_of(signal);
        }
        Message::NoKeys => {
            // Out of raw mode, Ctrl-C is a signal again.
            display.lock().has_keys = false;
            let _ = disable_raw_mode();
        }
        Message::Suspend => {
            display.lock().outside_picture(signals::suspend);
            return Some(Input::Redraw);
        }
        Message::Resized => return Some(Input::Redraw),
        Message::Key(key) => return Some(Input::Key(key)),
    }
    None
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
            Event::Key(key) => Message::Key(key.code),
            Event::Resize(..) => Message::Resized,
            _ => continue,
        };
        if sender.send(message).is_err() {
            return;
        }
    }
    let _ = sender.send(Message::NoKeys);
}
