//! `flight` and `view` as a user meets them: through pipes, and in a pseudo-terminal.

#[cfg(unix)]
mod flight;
mod piped;
#[cfg(unix)]
mod pty;
#[cfg(unix)]
mod view;

const TOWLINE: &str = env!("CARGO_BIN_EXE_towline");
