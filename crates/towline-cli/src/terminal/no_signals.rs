//! Where there are no signals, Ctrl-C arrives only as a key.

pub(super) const SIGINT: i32 = 2;

pub(super) fn forward(_: std::sync::mpsc::Sender<super::watcher::Message>) -> std::io::Result<()> {
    Ok(())
}

pub(super) fn suspend_job() {}

pub(super) fn suspend() {}

pub(super) fn die_of(signal: i32) {
    std::process::exit(128 + signal);
}
