//! `towline run`, `check`, `schema` and `example`, as a user calls them.

use std::fmt::Write as _;
use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const POND: &str = r#"{
    "Frog": {"components": {"Transform": {"y": 1}, "Parent": {"entity": "Log"}, "Owner": {"entity": "Pond"}}},
    "Log": {"components": {"Transform": {}, "Velocity": {"vx": 4}}},
    "Pond": {},
    "$timeline": [{"tick": 3, "op": "detach", "node": "Frog"}]
}"#;

struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

impl Outcome {
    fn trace(&self) -> Vec<Value> {
        assert_eq!(self.status, 0, "{}", self.errors);
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_towline"));
    command.current_dir(folder).args(arguments.split(' '));
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

fn towline_in(folder: &Path, arguments: &str, input: &str) -> Outcome {
    let mut child = command(folder, arguments).spawn().unwrap();
    // A wrong call ends before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        errors: String::from_utf8(output.stderr).unwrap(),
    }
}

fn towline(arguments: &str, input: &str) -> Outcome {
    towline_in(tempfile::tempdir().unwrap().path(), arguments, input)
}

#[test]
fn the_trace_holds_the_first_tick_every_kth_and_the_last() {
    let trace = towline("run - --json --ticks 5 --every 2 --dt 1/4", POND).trace();
    let ticks: Vec<_> = trace.iter().map(|line| &line["tick"]).collect();
    assert_eq!(ticks, [0, 2, 4, 5]);
    assert_eq!(trace[2]["time"], 1.0);
    assert_eq!(
        trace[2]["events"],
        json!([{"tick": 3, "kind": "detached", "node": "Frog", "other": "Log"}])
    );
    let frog = json!({
        "parent": "Log", "owner": "Pond", "waiting": false,
        "position": [2.0, 1.0, 0.0], "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0],
        "matrix": [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 2.0, 1.0, 0.0, 1.0],
    });
    assert_eq!(trace[1]["entities"]["Frog"], frog);
    assert_eq!(trace[1]["entities"]["Pond"]["matrix"], Value::Null);
}

#[test]
fn the_tree_shows_children_under_their_parents() {
    let expected = "\
standard input at tick 2 (0.5 s): 3 entities

entity       x      y      z
Log      2.000  0.000  0.000
└─ Frog  2.000  1.000  0.000  owned by Pond
Pond                          no pose

0 events
";
    assert_eq!(towline("run - --ticks 2 --dt 0.25", POND).out, expected);
}

#[test]
fn the_tree_of_a_deep_chain_stays_short_and_narrow_and_shows_its_end() {
    let mut scene = String::from(r#"{"n0": {"components": {"Transform": {}}}"#);
    for node in 1..=5000 {
        let parent = node - 1;
        write!(scene, r#","n{node}": {{"components": {{"Transform": {{"x": 1}}, "Parent": {{"entity": "n{parent}"}}}}}}"#).unwrap();
    }
    scene += "}";
    let out = towline("run - --ticks 1", &scene).out;
    assert!(out.lines().count() < 1010 && out.lines().all(|line| line.chars().count() < 100));
    assert!(
        out.contains("… 4001 more") && out.contains("[5000] n5000  5000.000"),
        "{out}"
    );
    assert!(towline("run - --ticks 1 --all", &scene).out.lines().count() > 5001);
}

#[test]
fn a_saved_run_goes_on_with_its_tick_step_and_timeline() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments, input| towline_in(folder.path(), arguments, input);
    assert_eq!(
        run("run - --ticks 2 --dt 0.1 --save s.json", POND).status,
        0
    );
    let whole = run("run - --ticks 5 --dt 0.1 --json", POND).trace();
    assert_eq!(
        run("run s.json --ticks 3 --json --save s.json", "").trace(),
        whole[2..]
    );

    let digest = run("run - --ticks 9 --dt 0.1 --digest", POND).out;
    assert_eq!(digest.trim_end().len(), 16);
    assert_eq!(
        run(
            "run s.json --ticks 4 --digest --threads 3 --kernel portable",
            ""
        )
        .out,
        digest
    );
    assert_ne!(run("run s.json --ticks 5 --digest", "").out, digest);
}

#[test]
fn a_file_that_cannot_be_written_is_found_before_the_run() {
    for option in [
        "--save missing/s.json",
        "--plot missing/p.svg",
        "--save .",
        "--save p.svg --plot ./p.svg",
    ] {
        let outcome = towline(&format!("run frog --json {option}"), "");
        assert_eq!((outcome.status, &*outcome.out), (1, ""), "{option}");
    }
}

#[test]
fn a_wrong_call_is_status_2_and_bad_input_status_1() {
    for options in [
        "--dt -1",
        "--dt nan",
        "--dt 1/0",
        "--every 0",
        "--kernel fast",
        "--json --digest",
        "--plot p.png",
    ] {
        assert_eq!(
            towline(&format!("run frog {options}"), "").status,
            2,
            "{options}"
        );
    }
    for arguments in ["run -", "check -", "run nowhere.json"] {
        let outcome = towline(arguments, "{");
        assert_eq!((outcome.status, &*outcome.out), (1, ""));
        assert!(outcome.errors.starts_with("error: ") && outcome.errors.lines().count() == 1);
    }
}

#[test]
fn check_warns_and_passes_unless_strict() {
    let scene = r#"{"A": {"components": {"Health": {}}}}"#;
    let outcome = towline("check -", scene);
    assert_eq!(outcome.status, 0);
    assert!(
        outcome.errors.starts_with("warning: standard input:1:33: "),
        "{}",
        outcome.errors
    );
    assert_eq!(towline("check - --strict", scene).status, 1);
}

#[test]
fn a_printed_example_runs_as_the_built_in_scene_does() {
    let text = towline("example docking", "").out;
    assert_eq!(
        towline("run - --digest", &text).out,
        towline("run docking --digest", "").out
    );
    let schema: Value = serde_json::from_str(&towline("schema", "").out).unwrap();
    assert_eq!(
        schema["definitions"]["FreighterHead"]["properties"]["cruiseSpeed"]["default"],
        45.0
    );
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child = command(Path::new("."), "run frog --json --ticks 1000000000")
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 10])
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn names_stay_text_in_every_output() {
    let name = "<b>&\u{1b}[2J\u{9b}\u{202e}\"\\";
    let scene = json!({name: {"components": {"Transform": {}, "Velocity": {"vx": 1}, name: 1}}})
        .to_string();
    let folder = tempfile::tempdir().unwrap();
    let tree = towline_in(folder.path(), "run - --ticks 2 --plot p.svg", &scene);
    let trace = towline("run - --ticks 0 --json", &scene);
    let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    for text in [&tree.out, &tree.errors, &trace.out, &plot] {
        assert!(
            text.contains("[2J") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']),
            "{text}"
        );
    }
    assert!(trace.trace()[0]["entities"][name].is_object());
    assert!(plot.contains("&lt;b&gt;&amp;") && !plot.contains("<b>"));
}

#[test]
fn the_plot_draws_each_rail_gate_rock_and_stretch_of_track_in_both_views() {
    let scene = r#"{
        "Ball": {"components": {"Transform": {}, "Velocity": {"vx": 10}}},
        "Line": {"components": {"Transform": {}, "Rail": {"points": [[0, 0, 0], [3, 1, 4], [9, 0, 0]]}}},
        "Hoop": {"tags": ["waypoint"], "components": {"Transform": {"x": 20}, "Waypoint": {"radius": 2}}},
        "Rock": {"tags": ["asteroid"], "components": {"Transform": {"z": 9}, "Collider": {"hx": 1, "hy": 2, "hz": 3}}},
        "$timeline": [{"tick": 60, "op": "teleport", "node": "Ball", "to": [0, 0, 5]}]}"#;
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        towline_in(folder.path(), "run - --ticks 120 --plot p.svg", scene).status,
        0
    );
    let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
    let ends = [
        "Hoop</title></circle>",
        "Rock</title></polygon>",
        "Ball</title></polyline>",
        "Line</title></polyline>",
    ];
    assert_eq!(ends.map(|end| plot.matches(end).count()), [2, 2, 4, 2]);
}

#[test]
fn a_plot_of_nothing_or_of_extremes_holds_only_finite_numbers() {
    let far = r#"{"A": {"components": {"Transform": {"x": 1e99}, "Velocity": {"vy": 1e300}}}, "B": {"components": {"Transform": {"x": -1e308}}}}"#;
    for scene in [
        "{}",
        r#"{"A": {"components": {"Transform": {"x": 1e-300}}}}"#,
        far,
    ] {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(
            towline_in(folder.path(), "run - --ticks 3 --plot p.svg", scene).status,
            0
        );
        let plot = fs::read_to_string(folder.path().join("p.svg")).unwrap();
        assert!(!plot.contains("NaN") && !plot.contains("inf"), "{plot}");
    }
}

#[test]
fn a_world_pose_that_overflows_is_null_in_the_trace_and_warned_of() {
    let scene = r#"{"P": {"components": {"Transform": {"sx": 1e200}}},
        "C": {"components": {"Transform": {"x": 1e200}, "Parent": {"entity": "P"}}}}"#;
    let outcome = towline("run - --json --ticks 0", scene);
    assert_eq!(
        outcome.trace()[0]["entities"]["C"]["matrix"][12],
        Value::Null
    );
    assert!(
        outcome.errors.contains(r#"overflowed, starting with "C""#),
        "{}",
        outcome.errors
    );
}

#[test]
fn explain_lists_what_moves_an_entity_or_a_bone() {
    let scene = r#"{
        "Knight": {"components": {"Transform": {}, "Model": {"src": "builtin:knight"},
            "Reach": {"bone": "hand_l", "target": {"entity": "Drone", "socket": "eye"}}}},
        "Drone": {"components": {"Transform": {"x": 9}}},
        "Tur\u001bret": {"components": {"Transform": {}, "Parent": {"entity": "Knight"},
            "Aim": {"target": {"entity": "Drone"}, "yaw": [0, 0.5235987755982988]}}}
    }"#;
    let outcome = towline(
        "run - --explain Tur\x1bret --explain Knight/arm_l --explain Drone",
        scene,
    );
    let lines: Vec<_> = outcome.out.lines().collect();
    assert_eq!(
        lines[1..3],
        [
            r#"  1. parent → "Knight""#,
            r#"  2. aim → "Drone": yaw 30.0°, pitch 0.0°, 60.0° off target, which is past a limit"#,
        ]
    );
    assert!(!outcome.out.contains('\x1b'));
    assert_eq!(lines[3], r#""Knight/arm_l" is moved, in this order, by"#);
    assert_eq!(lines[4], r#"  1. parent → "Knight/chest""#);
    assert!(lines[5].starts_with(r#"  2. reach "hand_l" of "Knight": waits"#));
    assert_eq!(lines[6..], [r#"nothing moves "Drone""#]);
    let waiting = towline("run - --explain Knight", scene).out;
    assert!(
        waiting.ends_with("reach \"hand_l\": waits for \"eye\" below \"Drone\"\n"),
        "{waiting}"
    );
    let missing = towline("run - --explain Dron", scene);
    assert!(missing.status == 1 && missing.errors.contains(r#"did you mean "Drone""#));
}

#[test]
fn diff_names_the_first_difference_and_exits_as_diff_does() {
    let folder = tempfile::tempdir().unwrap();
    let call = |arguments: &str, input: &str| towline_in(folder.path(), arguments, input);
    call("run - --ticks 2 --save a.json", POND);
    call("run - --ticks 3 --save later.json", POND);
    call(
        "run - --ticks 2 --save timeline.json",
        &POND.replace(r#""tick": 3"#, r#""tick": 4"#),
    );
    call(
        "run - --ticks 2 --save spin.json",
        &POND.replace(r#""vx": 4"#, r#""vx": 4, "external": true"#),
    );
    let diff = |other: &str| {
        let outcome = call(&format!("diff a.json {other}"), "");
        (outcome.status, outcome.out.trim().to_owned())
    };
    assert_eq!(diff("a.json"), (0, String::new()));
    let log = r#""Log" differs in velocities.external: false against true"#;
    assert_eq!(diff("spin.json"), (1, log.to_owned()));
    assert!(
        diff("later.json")
            .1
            .starts_with("the scene differs in clock.time: ")
    );
    let timeline = "the scene differs in $timeline.0.tick: 3 against 4";
    assert_eq!(diff("timeline.json"), (1, timeline.to_owned()));
    assert_eq!(diff("missing.json"), (2, String::new()));
}
