use std::io::Write;
use std::os::unix::process::ExitStatusExt;

use pty_process::blocking::Command;
use rustix::process::Signal;

use crate::TOWLINE;
use crate::pty::{Terminal, command};

/// A ride that outlasts any test.
const ENDLESS: &str = "--ride-frames 100000000 --canvas-width 0 --canvas-height 12";

/// `text | towline flight FLAGS`.
fn flight(text: &str, flags: &str) -> Command {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    let command = command(TOWLINE)
        .arg("flight")
        .args(flags.split_whitespace());
    command.stdin(reader)
}

/// The first column in which the cube shows.
fn cube_left(terminal: &Terminal) -> Option<u16> {
    let (rows, columns) = terminal.screen().size();
    let background = |row, column| terminal.screen().cell(row, column).unwrap().bgcolor();
    (0..columns).find(|&column| (0..rows).any(|row| background(row, column) != Default::default()))
}

fn riding() -> Terminal {
    let mut terminal = Terminal::run(
        flight("ahoy", &format!("{ENDLESS} --anchor-text nw")),
        60,
        20,
    );
    terminal.wait_until(|t| cube_left(t).is_some() && !t.text().contains("ahoy"));
    assert!(!terminal.is_restored());
    terminal
}

#[test]
fn it_plays_inline_and_leaves_the_text_below_the_prompt() {
    let mut terminal = Terminal::run(flight("tow 猫\n\n\tline\n", "--frame-rate 0"), 40, 10);
    assert!(terminal.finish().success());
    assert_eq!(terminal.text(), "$ prompt\ntow 猫\n\n    line");
    assert_eq!(terminal.screen().cursor_position(), (4, 0));
    assert!(terminal.is_restored());
    assert!(
        String::from_utf8_lossy(&terminal.written)
            .matches("\x1b[?2026h")
            .count()
            > 100
    );
}

#[test]
fn text_that_does_not_fit_is_cropped_with_a_warning() {
    let text = format!("{}\n", "x".repeat(120)).repeat(2);
    let mut terminal = Terminal::run(flight(&text, "--frame-rate 0 --ride-frames 0"), 100, 10);
    assert!(terminal.finish().success());
    let (row, warning) = (
        "x".repeat(100),
        "warning: the text is 120x2 and was cropped to 100x2",
    );
    assert!(
        terminal
            .text()
            .starts_with(&format!("$ prompt\n{row}\n{row}\n{warning}"))
    );
}

#[test]
fn a_resize_lays_the_text_out_again() {
    let mut terminal = Terminal::run(
        flight("ahoy", &format!("{ENDLESS} --anchor-text ne")),
        40,
        20,
    );
    terminal.wait_until(|t| cube_left(t).is_some_and(|left| left < 20));
    terminal.resize(100, 20);
    terminal.wait_until(|t| cube_left(t).is_some_and(|left| left > 30));
    terminal.press("q");
    assert!(terminal.finish().success());
    assert_eq!(terminal.text(), format!("$ prompt\n{:>100}", "ahoy"));
}

#[test]
fn ctrl_c_leaves_the_text_whole_and_the_terminal_as_it_was() {
    let mut terminal = riding();
    terminal.press("\x03");
    assert_eq!(terminal.finish().signal(), Some(Signal::INT.as_raw()));
    assert_eq!(terminal.text(), "$ prompt\nahoy");
    assert!(terminal.is_restored() && cube_left(&terminal).is_none());
}

#[test]
fn so_do_signals() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut terminal = riding();
        terminal.signal(signal);
        assert_eq!(terminal.finish().signal(), Some(signal.as_raw()));
        assert_eq!(terminal.text(), "$ prompt\nahoy");
        assert!(terminal.is_restored());
    }
}

#[test]
fn colours_are_those_the_terminal_has_and_the_user_wants() {
    for (flag, name, value, expected) in [
        ("", "NO_COLOR", "", [true, false, true]),
        ("", "COLORTERM", "", [false, true, true]),
        ("", "TERM", "linux", [false, false, true]),
        ("", "NO_COLOR", "1", [false; 3]),
        ("--no-color", "NO_COLOR", "", [false; 3]),
    ] {
        let mut command = flight("ahoy", &format!("--frame-rate 0 {flag}")).env(name, value);
        if name == "TERM" {
            command = command.env_remove("COLORTERM");
        }
        let mut terminal = Terminal::run(command, 40, 10);
        assert!(terminal.finish().success());
        let written = String::from_utf8_lossy(&terminal.written);
        let is_colored = terminal.screen().cell(1, 0).unwrap().fgcolor() != Default::default();
        let found = [
            written.contains("8;2;"),
            written.contains("8;5;"),
            is_colored,
        ];
        assert_eq!(found, expected, "{flag} {name}={value}");
        assert_eq!(terminal.text(), "$ prompt\nahoy");
    }
}

#[test]
fn a_dumb_terminal_gets_only_the_text() {
    let mut terminal = Terminal::run(flight("ahoy", "").env("TERM", "dumb"), 40, 10);
    assert!(terminal.finish().success());
    assert_eq!(terminal.written, b"ahoy\r\n");
}

#[test]
fn with_nothing_piped_in_it_says_so_and_does_not_wait() {
    let mut terminal = Terminal::run(command(TOWLINE).arg("flight"), 120, 10);
    assert_eq!(terminal.finish().code(), Some(1));
    assert!(terminal.text().contains("error: no text to fly"));
}
