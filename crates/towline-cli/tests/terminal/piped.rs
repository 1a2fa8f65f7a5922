use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use crate::TOWLINE;

fn start(call: &str, input: &[u8]) -> Child {
    let mut command = Command::new(TOWLINE);
    command.args(call.split_whitespace()).stdin(Stdio::piped());
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A call that is refused may not read its input.
    let _ = child.stdin.take().unwrap().write_all(input);
    child
}

/// The exit status, standard output and standard error.
fn run(call: &str, input: impl AsRef<[u8]>) -> (i32, String, String) {
    let output = start(call, input.as_ref()).wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn flight_into_a_pipe_prints_only_the_final_text_however_large() {
    let expected = (0, "a   b\nred\n".into(), String::new());
    assert_eq!(
        run("flight", "\u{feff}a\tb\r\n\x1b[31mred\x1b[m\r\n"),
        expected
    );
    let large = "x".repeat(3000) + &"\ny".repeat(3000) + "\n";
    assert_eq!(run("flight", &large), (0, large, String::new()));
}

#[test]
fn frames_are_numbered_json_lines_that_end_on_the_text() {
    let call = "flight --frames-json --seed 1 --ride-frames 2 --canvas-width 6 --canvas-height 2";
    let (status, output, _) = run(call, "\"a\\");
    assert_eq!(status, 0);
    let parse = |line| serde_json::from_str(line).unwrap();
    let frames: Vec<serde_json::Value> = output.lines().map(parse).collect();
    assert!(
        frames.len() > 60
            && frames
                .iter()
                .enumerate()
                .all(|(i, frame)| frame["frame"] == i)
    );
    assert_eq!(
        frames[frames.len() - 1]["rows"],
        serde_json::json!(["      ", "\"a\\   "])
    );
    assert_eq!(run(call, "\"a\\").1, output);
}

#[test]
fn flights_flags_work_before_or_after_the_word_and_the_later_wins() {
    for call in [
        "flight --canvas-width 5 --canvas-height -1 --anchor-text E",
        "--canvas-width 5 --canvas-height -1 --anchor-text e flight",
        "--canvas-width 9 --anchor-text e flight --canvas-width 5",
    ] {
        assert_eq!(
            run(call, "ab"),
            (0, "   ab\n".into(), String::new()),
            "{call}"
        );
    }
    assert_eq!(
        run("--wrap-text flight --canvas-width 2", "abc").1,
        "ab\nc\n"
    );
    assert_eq!(run("--tab-width 2 flight -i -", "a\tb").1, "a b\n");
}

#[test]
fn bad_text_gets_one_line_and_status_1() {
    let too_large = vec![b'a'; (1 << 20) + 1];
    for (call, input, message) in [
        ("flight", &b""[..], "standard input has no text"),
        ("flight", b" \n\t\x1b[m\n", "standard input has no text"),
        (
            "flight",
            b"ok\ncaf\xe9",
            "is not UTF-8 or UTF-16 text, on line 2",
        ),
        ("flight", b"\xff\xfea\0\n\0\0\xd8", "on line 2"),
        ("flight", &too_large, "limit of 1 MiB"),
        (
            "flight --input-file no-such-file",
            b"",
            "cannot read no-such-file",
        ),
        ("view no-such-scene", b"", "no-such-scene"),
        (
            "view convoy --chase Nobody",
            b"",
            "has no entity \"Nobody\"",
        ),
    ] {
        let (status, output, errors) = run(call, input);
        assert_eq!(
            (status, output.as_str(), errors.lines().count()),
            (1, "", 1),
            "{message}"
        );
        assert!(
            errors.starts_with("error: ") && errors.contains(message),
            "{errors}"
        );
    }
}

#[test]
fn a_wrong_call_gets_status_2() {
    for call in [
        "",
        "--seed 1",
        "--seed 1 view convoy",
        "flight --canvas-width -2",
        "flight --canvas-height 1001",
        "flight --tab-width 0",
        "flight --anchor-text up",
        "flight --frame-rate -1",
        "view convoy --width 0",
    ] {
        let (status, output, _) = run(call, "text");
        assert_eq!((status, output.as_str()), (2, ""), "{call}");
    }
}

#[test]
fn a_closed_pipe_ends_flight_quietly() {
    let mut child = start("flight --frames-json --ride-frames 100000000", b"ahoy");
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn every_built_in_scene_prints_one_plain_frame_without_a_terminal() {
    for scene in towline_io::built_in_scenes() {
        let (status, frame, errors) = run(&format!("view {scene}"), "");
        assert_eq!(
            (status, frame.lines().count(), errors.as_str()),
            (0, 24, ""),
            "{scene}"
        );
        assert!(frame.lines().all(|row| row.chars().count() <= 80) && !frame.contains('\x1b'));
        assert!(
            frame.chars().filter(|c| !c.is_whitespace()).count() > 30,
            "{frame}"
        );
    }
}

#[test]
fn a_sword_that_leads_sparks_is_not_chased_as_a_tug() {
    let frame = run("view knight --ticks 40", "").1;
    assert_eq!(frame, run("view knight --ticks 40 --fit", "").1);
    assert!(frame.contains("Knight"));
}

#[test]
fn a_missing_model_is_one_warning_and_the_shape_is_drawn() {
    let scene = |extra: &str| {
        let entity = format!(
            r#"{{"components":{{"Transform":{{}},"Renderable":{{"shape":"sphere"{extra}}}}}}}"#
        );
        format!(r#"{{"A":{entity},"B":{entity}}}"#)
    };
    let (status, frame, errors) = run("view -", scene(r#","glbSrc":"gone.glb""#));
    assert_eq!((status, errors.lines().count()), (0, 1));
    assert!(
        errors.starts_with("warning: ") && errors.contains("gone.glb"),
        "{errors}"
    );
    assert!(frame.contains('@'));
    assert_eq!(frame, run("view -", scene("")).1);
}

#[test]
fn what_the_timeline_spawns_is_drawn_and_its_name_stays_text() {
    let scene = r#"{"$timeline":[{"tick":2,"op":"spawn","node":"Late\u001b","components":{"Transform":{}}}]}"#;
    assert_eq!(run("view - --ticks 1", scene).1.trim(), "");
    let frame = run("view - --ticks 2", scene).1;
    assert!(frame.contains("Late") && !frame.contains('\x1b'));
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    for call in ["--help", "flight --help", "view --help"] {
        let (status, help, _) = run(call, "");
        assert!(status == 0 && help.contains("Examples:"), "{call}");
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let (status, script, _) = run(&format!("completions {shell}"), "");
        assert!(status == 0 && script.contains("ride-frames"), "{shell}");
    }
}

#[test]
fn flight_reads_utf_16_as_the_same_text() {
    for input in [
        &b"\xff\xfeo\0k\0\xe9\0"[..],
        b"\xfe\xff\0o\0k\0\xe9",
        b"o\0k\0\xe9\0",
    ] {
        assert_eq!(run("flight", input).1, "oké\n");
    }
}

#[test]
fn view_looks_through_an_entity_along_its_nose() {
    let scene = r#"{"Ball": {"components": {"Transform": {"z": 6}, "Renderable": {"shape": "sphere"}}},
        "Facing": {"components": {"Transform": {}}}, "Past": {"components": {"Transform": {"z": 12}}},
        "Aside": {"components": {"Transform": {"x": 3}}}}"#;
    let columns = |eye: &str| {
        let (status, frame, _) = run(
            &format!("view - --width 80 --height 24 --through {eye}"),
            scene,
        );
        assert_eq!(status, 0);
        let row = frame.lines().nth(11).unwrap_or_default().chars();
        Vec::from_iter(
            row.enumerate()
                .filter(|(_, cell)| *cell != ' ')
                .map(|(column, _)| column),
        )
    };
    assert!(columns("Facing").contains(&40));
    // With the nose along +Z and +Y up, +X is to the left.
    assert!(columns("Aside").first().is_some_and(|&left| left > 44));
    assert!(!columns("Past").contains(&40));
    let (status, _, error) = run("view - --through Nobody", scene);
    assert!(status == 1 && error.contains("--through") && error.contains("Nobody"));
}
