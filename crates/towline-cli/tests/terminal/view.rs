use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;

use crate::TOWLINE;
use crate::pty::{Terminal, command};

fn paused(flags: &str) -> Terminal {
    let command = command(TOWLINE).args(["view", "--paused"]);
    let mut terminal = Terminal::run(command.args(flags.split_whitespace()), 80, 24);
    terminal.wait_for("paused");
    terminal
}

/// The screen without its status line.
fn picture(terminal: &Terminal) -> String {
    terminal
        .text()
        .split_once('\n')
        .unwrap_or_default()
        .1
        .to_owned()
}

#[test]
fn it_shows_its_keys_and_q_brings_the_old_screen_back() {
    let mut terminal = paused("convoy");
    assert!(terminal.screen().alternate_screen());
    for action in [
        "quit", "pause", "step", "speed", "orbit", "zoom", "camera", "links", "trails",
    ] {
        assert!(terminal.text().contains(action), "{action}");
    }
    terminal.press("q");
    assert!(terminal.finish().success());
    assert_eq!(terminal.text(), "$ prompt");
    assert!(terminal.is_restored());
}

#[test]
fn keys_step_change_speed_restart_and_resume() {
    let mut terminal = paused("convoy");
    for (keys, status) in [
        ("...", "0.05 s  tick 3  1× paused"),
        ("]]", "tick 3  4× paused"),
        ("[[[", "tick 3  0.5× paused"),
        ("r", "tick 0  0.5× paused  chasing"),
        ("c", "whole scene"),
    ] {
        terminal.press(keys);
        terminal.wait_for(status);
    }
    terminal.press(" ");
    terminal.wait_until(|t| !t.text().contains("paused") && !t.text().contains("tick 0 "));
}

#[test]
fn it_starts_through_the_scenes_camera_and_e_steps_out_and_back() {
    let mut terminal = paused("chase");
    for status in ["chasing", "through"] {
        terminal.press("e");
        terminal.wait_for(status);
    }
}

#[test]
fn keys_change_the_picture_and_their_opposites_change_it_back() {
    let mut terminal = paused("convoy --ticks 200 --no-color");
    let original = picture(&terminal);
    for (key, opposite) in [
        ("\x1b[D", "\x1b[C"),
        ("\x1b[A", "\x1b[B"),
        ("+", "-"),
        ("t", "t"),
        ("n", "n"),
    ] {
        terminal.press(key);
        terminal.wait_until(|t| picture(t) != original);
        terminal.press(opposite);
        terminal.wait_until(|t| picture(t) == original);
    }
}

#[test]
fn a_resize_draws_the_scene_at_the_new_size() {
    let mut terminal = paused("convoy --no-color");
    let original = terminal.text();
    terminal.resize(130, 40);
    terminal.wait_until(|t| {
        t.text()
            .lines()
            .nth(39)
            .is_some_and(|row| row.contains("q quit"))
    });
    assert_eq!(terminal.text().matches("q quit").count(), 1);
    terminal.resize(3, 2);
    terminal.resize(80, 24);
    terminal.wait_until(|t| t.text() == original);
}

#[test]
fn ctrl_c_and_sigterm_put_the_terminal_back() {
    for signal in [Signal::INT, Signal::TERM] {
        let mut terminal = paused("convoy");
        assert!(!terminal.is_restored());
        match signal {
            Signal::INT => terminal.press("\x03"),
            _ => terminal.signal(signal),
        }
        assert_eq!(terminal.finish().signal(), Some(signal.as_raw()));
        assert_eq!(terminal.text(), "$ prompt");
        assert!(terminal.is_restored());
    }
}

#[test]
fn q_ends_it_while_a_large_scene_is_still_arriving() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    let mut terminal = Terminal::run(command(TOWLINE).args(["view", "-"]).stdin(reader), 80, 24);
    // The pipe stays open, so the load never ends.
    writer.write_all(&[b' '; 1 << 18]).unwrap();
    terminal.wait_until(|t| !t.is_restored());
    terminal.press("q");
    assert!(terminal.finish().success());
    assert_eq!(terminal.text(), "$ prompt");
    assert!(terminal.is_restored());
}

#[test]
fn q_ends_it_on_the_way_to_a_tick_that_it_would_never_reach() {
    let command = command(TOWLINE).args(["view", "convoy", "--ticks", "1000000000000"]);
    let mut terminal = Terminal::run(command, 80, 24);
    terminal.wait_until(|t| !t.is_restored());
    terminal.press("q");
    assert!(terminal.finish().success());
    assert!(terminal.is_restored());
}

#[test]
fn a_scene_that_does_not_load_leaves_its_error_and_the_terminal_as_it_was() {
    let mut terminal = Terminal::run(command(TOWLINE).args(["view", "nowhere"]), 200, 24);
    assert_eq!(terminal.finish().code(), Some(1));
    assert!(
        terminal
            .text()
            .starts_with("$ prompt\nerror: nowhere: no such file")
    );
    assert_eq!(terminal.screen().cursor_position().1, 0);
    assert!(terminal.is_restored());
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_it_is_resumed() {
    let mut terminal = paused("convoy");
    let original = terminal.text();
    terminal.press("\x1a");
    terminal.wait_until(Terminal::is_restored);
    // It may not have stopped quite yet, so keep resuming it.
    terminal.wait_until(|t| {
        t.signal(Signal::CONT);
        t.text() == original
    });
    terminal.press("q");
    assert!(terminal.finish().success());
}

#[test]
fn a_lost_terminal_ends_it_quietly() {
    let (mut errors, writer) = std::io::pipe().unwrap();
    let command = command(TOWLINE)
        .args(["view", "convoy", "--paused"])
        .stderr(writer);
    let mut terminal = Terminal::run(command, 80, 24);
    terminal.wait_for("paused");
    terminal.hang_up();
    let status = terminal.finish();
    assert!(status.success() || status.signal() == Some(Signal::HUP.as_raw()));
    let mut said = String::new();
    errors.read_to_string(&mut said).unwrap();
    assert_eq!(said, "");
}
