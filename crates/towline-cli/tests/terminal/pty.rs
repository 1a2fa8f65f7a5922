//! Runs a program in a pseudo-terminal and reads its screen back through an emulator.

use std::io::{Read, Write};
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Terminal {
    pty: Option<Pty>,
    child: Child,
    emulator: vt100::Parser,
    /// All that the program has written.
    pub(crate) written: Vec<u8>,
}

/// A command that believes it has a true-colour terminal.
pub(crate) fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let command = Command::new(program).env_remove("NO_COLOR");
    command
        .env("TERM", "xterm-256color")
        .env("COLORTERM", "truecolor")
}

impl Terminal {
    /// Starts `command` below a line that reads `$ prompt`.
    pub(crate) fn run(command: Command, columns: u16, rows: u16) -> Self {
        // One at a time, or another test's child could inherit this terminal and keep it open.
        static SPAWNING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = SPAWNING.lock();
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(rows, columns)).unwrap();
        let mut emulator = vt100::Parser::new(rows, columns, 100);
        emulator.process(b"$ prompt\r\n");
        Self {
            child: command.spawn(pts).unwrap(),
            pty: Some(pty),
            emulator,
            written: Vec::new(),
        }
    }

    pub(crate) fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    /// The screen's rows, without trailing spaces or trailing blank rows.
    pub(crate) fn text(&self) -> String {
        let rows = self.screen().rows(0, self.screen().size().1);
        let rows: Vec<_> = rows.map(|row| row.trim_end().to_owned()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    pub(crate) fn press(&self, keys: &str) {
        self.pty().write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub(crate) fn resize(&mut self, columns: u16, rows: u16) {
        self.emulator.screen_mut().set_size(rows, columns);
        self.pty().resize(Size::new(rows, columns)).unwrap();
    }

    /// Closes the terminal under the program, as when a window is shut.
    pub(crate) fn hang_up(&mut self) {
        self.pty = None;
    }

    /// Reads until `condition` holds between two frames.
    #[track_caller]
    pub(crate) fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while self.is_mid_frame() || !condition(self) {
            assert!(started.elapsed() < PATIENCE, "gave up on:\n{}", self.text());
            self.read();
        }
    }

    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        self.wait_until(|terminal| terminal.text().contains(text));
    }

    /// Reads until the program has ended and all its output is on the screen.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> ExitStatus {
        let started = Instant::now();
        loop {
            assert!(
                started.elapsed() < PATIENCE,
                "never ended:\n{}",
                self.text()
            );
            let status = self.child.try_wait().unwrap();
            if let (false, Some(status)) = (self.read(), status) {
                return status;
            }
        }
    }

    /// Whether the cursor, the main screen, the colours, wrapping and line editing are all back.
    pub(crate) fn is_restored(&self) -> bool {
        let (screen, modes) = (self.screen(), tcgetattr(self.pty()).unwrap().local_modes);
        modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG)
            && !screen.hide_cursor()
            && !screen.alternate_screen()
            && (screen.fgcolor(), screen.bgcolor()) == Default::default()
            && self.last(b"\x1b[?7h") >= self.last(b"\x1b[?7l")
    }

    fn pty(&self) -> &Pty {
        self.pty.as_ref().expect("the terminal is open")
    }

    fn last(&self, code: &[u8]) -> Option<usize> {
        self.written
            .windows(code.len())
            .rposition(|bytes| bytes == code)
    }

    fn is_mid_frame(&self) -> bool {
        self.last(b"\x1b[?2026h") > self.last(b"\x1b[?2026l")
    }

    /// Waits briefly for output, and says whether any came.
    fn read(&mut self) -> bool {
        let pause = Duration::from_millis(20);
        let mut bytes = [0; 1 << 14];
        let count = self.pty.as_ref().map_or(Err(()), |mut pty| {
            let timeout = Timespec::try_from(pause).unwrap();
            match poll(&mut [PollFd::new(pty, PollFlags::IN)], Some(&timeout)) {
                Ok(1) => pty.read(&mut bytes).map_err(drop),
                _ => Ok(0),
            }
        });
        let Ok(count) = count else {
            // One end has closed, so there is nothing left to block on.
            std::thread::sleep(pause);
            return false;
        };
        self.emulator.process(&bytes[..count]);
        self.written.extend_from_slice(&bytes[..count]);
        count > 0
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
