//! One line on standard error that says how far a long run has come.

use std::io::{self, Write};
use std::time::{Duration, Instant};

const QUIET_START: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(200);
const ERASE_LINE: &str = "\r\x1b[K";

pub(super) struct Progress {
    total: u64,
    started: Instant,
    /// `None` when there is no terminal to draw on.
    next_draw: Option<Instant>,
    is_drawn: bool,
}

impl Progress {
    pub(super) fn new(total: u64, is_wanted: bool) -> Self {
        let started = Instant::now();
        let can_erase = std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let next_draw = (is_wanted && can_erase).then_some(started + QUIET_START);
        Self {
            total,
            started,
            next_draw,
            is_drawn: false,
        }
    }

    pub(super) fn show(&mut self, done: u64) {
        if self.next_draw.is_some_and(|next| Instant::now() >= next) && done > 0 {
            let line = line(done, self.total, self.started.elapsed());
            let _ = io::stderr().write_all(format!("{ERASE_LINE}{line}").as_bytes());
            self.next_draw = Some(Instant::now() + INTERVAL);
            self.is_drawn = true;
        }
    }

    pub(super) fn clear(&mut self) {
        if std::mem::take(&mut self.is_drawn) {
            let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

fn line(done: u64, total: u64, elapsed: Duration) -> String {
    let fraction = done as f64 / total as f64;
    let left = match (elapsed.as_secs_f64() * (1.0 / fraction - 1.0)).ceil() as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    };
    let percent = (100.0 * fraction).floor();
    format!("tick {done} of {total} ({percent:.0}%), {left} left")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_follows_the_pace_so_far() {
        assert_eq!(
            line(250, 1000, Duration::from_secs(10)),
            "tick 250 of 1000 (25%), 30 s left"
        );
        assert_eq!(
            line(1, 2, Duration::from_secs(600)),
            "tick 1 of 2 (50%), 10 min left"
        );
    }
}
