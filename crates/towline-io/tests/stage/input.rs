//! Untidy files read as the clean one, and bad ones are refused with a place and a cause.

use std::fmt::Write;

use towline_io::{Stage, built_in_scenes, limits};

use crate::{advance, assert_at, assert_mentions, error_of, load};

const CLEAN: &str = r#"{
"Bäck": {"components": {"Transform6DOF": {"x": 2}}},
"C": {"components": {"Transform": {"y": 1}, "Parent": {"entity": "Bäck"}}}
}"#;

fn with_components(components: &str) -> String {
    format!(r#"{{"A": {{"components": {{{components}}}}}}}"#)
}

fn with_command(fields: &str) -> String {
    format!(r#"{{"A": {{"components": {{"Transform": {{}}}}}}, "$timeline": [{{{fields}}}]}}"#)
}

#[test]
fn every_encoding_reads_as_the_clean_file() {
    let marked = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    for text in [CLEAN, &marked] {
        let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes().to_vec(), little, big] {
            assert_at(
                &Stage::from_bytes(bytes, "s", None).unwrap(),
                "C",
                [2.0, 1.0, 0.0],
            );
        }
    }
}

#[test]
fn comments_and_trailing_commas_are_skipped_but_not_inside_strings() {
    let mut stage = load(
        r#"/* é */ { // "x": [
        "a//b/*c*/,}\"": {"tags": ["t", /**/ ], "components": {"Transform": {"x": 3, },},}, // end
        } //"#,
    );
    assert_at(&stage, r#"a//b/*c*/,}""#, [3.0, 0.0, 0.0]);
    assert_eq!(stage.take_warnings(), [""; 0]);
}

#[test]
fn letter_case_and_snake_case_do_not_matter_except_in_entity_names() {
    let mut stage = load(
        r#"{"p": {"Components": {"TRANSFORM_6DOF": {"X": 5}}}, "P": {"components": {"transform": {}}},
        "$Timeline": [{"Tick": 0, "OP": "attach", "node": "P", "to": "p", "keep": "LOCAL"},
                      {"tick": 0, "op": "move_to", "node": "P", "to": [0, 8, 0], "seconds": 2, "ease": "in_quad"}]}"#,
    );
    advance(&mut stage, 1, 1.0);
    assert_at(&stage, "P", [5.0, 2.0, 0.0]);
    assert_eq!(stage.take_warnings(), [""; 0]);
}

#[test]
fn errors_give_the_line_and_the_column_in_characters() {
    assert_eq!(
        error_of("{ /* é\n é */ \"Bäck\": {\"components\": {\"Transform\": {\"y\": \"1\"}}}}"),
        r#"scene.json:2:50: entity "Bäck", Transform.y: expected a number, found the string "1""#
    );
    assert_eq!(
        error_of("{\n\"é\" 1}"),
        "scene.json:2:5: broken JSON: expected `:`"
    );
}

#[test]
fn a_bad_component_names_its_entity_field_and_cause() {
    for (components, field, cause) in [
        (
            r#""Transform": {"x": 1e999}"#,
            "Transform.x",
            "out of range",
        ),
        (r#""Transform": {"qw": 0}"#, "Transform", "all zero"),
        (
            r#""Transform": {"qz": 1, "angle": 1}"#,
            "Transform",
            "not both",
        ),
        (r#""Transform": {"x": 1, "X": 2}"#, "Transform.X", "twice"),
        (
            r#""Renderable": {"color": "puce", "color": "red"}"#,
            "Renderable.color",
            "twice",
        ),
        (
            r#""Transform": {}, "Transform6DOF": {}"#,
            "Transform6DOF",
            "twice",
        ),
        (
            r#""Transform": []"#,
            "Transform",
            "expected an object, found a list",
        ),
        (r#""Parent": {"entty": "A"}"#, "Parent", r#""entty" a typo"#),
        (
            r#""Owner": {"entity": "a"}"#,
            "Owner.entity",
            r#"did you mean "A""#,
        ),
        (
            r#""Follow": {"target": "A", "offset": [1, 2]}"#,
            "Follow.offset",
            "a list of 2",
        ),
        (
            r#""Follow": {"target": "A", "halfLife": -1}"#,
            "Follow.halfLife",
            "not negative",
        ),
        (
            r#""Follow": {"target": "A", "lookAt": 1}"#,
            "Follow.lookAt",
            "true or false",
        ),
        (
            r#""FreighterHead": {"carSpacingSeconds": 0}"#,
            "carSpacingSeconds",
            "positive",
        ),
        (
            r#""FreighterHead": {"capacity": 1e15}"#,
            "capacity",
            "out of range",
        ),
        (
            r#""FreighterCar": {"index": 1.5}"#,
            "FreighterCar.index",
            "whole number",
        ),
        (
            r#""Waypoint": {"radius": -3}"#,
            "Waypoint.radius",
            "positive",
        ),
        (
            r#""Surface": {"shape": "spere"}"#,
            "Surface.shape",
            r#"did you mean "sphere""#,
        ),
        (
            r#""Paths": {"go": {"speed": 1, "waypoints": []}}"#,
            "Paths.go",
            "at least one",
        ),
        (
            r#""Paths": {"go": {"speed": 0}}"#,
            "Paths.go.speed",
            "positive",
        ),
        (
            r#""Paths": {"go": {"ease": "inOutSin"}}"#,
            "Paths.go.ease",
            "inOutSine",
        ),
        (
            r#""Paths": {"go": {"speed": 1, "waypoints": [{"to": {"entity": "A", "surface": [0, 0, 0]}}]}}"#,
            "Paths.go.waypoints[0].to",
            "no Surface",
        ),
        (
            r#""On": [{"event": "attached", "do": {"op": "activatePath", "path": "x"}}]"#,
            "On[0].do.path",
            "no path",
        ),
    ] {
        assert_mentions(
            &error_of(with_components(components)),
            &["scene.json:1:", r#"entity "A""#, field, cause],
        );
    }
}

#[test]
fn a_bad_command_names_its_place_and_cause() {
    for (fields, cause) in [
        (r#""op": "despawn", "node": "A""#, r#""tick" is missing"#),
        (
            r#""tick": -1, "op": "despawn", "node": "A""#,
            "out of range",
        ),
        (
            r#""tick": 1, "op": "despwan", "node": "A""#,
            r#"did you mean "despawn""#,
        ),
        (r#""tick": 1, "op": "despawn""#, r#""node" is missing"#),
        (
            r#""tick": 1, "op": "despawn", "node": "Ghost""#,
            r#"no entity is named "Ghost""#,
        ),
        (
            r#""tick": 1, "op": "own", "node": "A""#,
            r#""by" is missing"#,
        ),
        (
            r#""tick": 1, "op": "spawn", "node": "$axes""#,
            "cannot start with $",
        ),
        (
            r#""tick": 1, "op": "spin", "node": "A", "axis": [0, 0, 0], "turns": 1, "seconds": 1"#,
            "all zero",
        ),
        (
            r#""tick": 1, "op": "set", "node": "A", "components": {"Velocity": {"vx": true}}"#,
            "Velocity.vx",
        ),
    ] {
        assert_mentions(&error_of(with_command(fields)), &["$timeline[0]", cause]);
    }
}

#[test]
fn what_is_not_a_scene_says_so() {
    for (bytes, cause) in [
        (&b" // nothing\n"[..], "is empty"),
        (b"[]", "found a list"),
        (b"{\"A\": {}} {}", "trailing characters"),
        (b"{\"A\": {", "the file ends"),
        (b"{,}", "broken JSON"),
        (b"{} /* ", "never ends"),
        (b"{'A': {}}", "double quotes"),
        (b"{\n\"B\xe4ck\": {}}", "2:3: is not UTF-8"),
        (b"glTF\x02\0\0\0", "glTF model"),
        (br#"{"\ud800": {}}"#, "scene.json:1:"),
        (br#"{"A": {}, "\u0041": {}}"#, "duplicate"),
        (br#"{"timeline": []}"#, "$timeline"),
        (br#"{"$axes": {"forward": "-y"}}"#, "right angles"),
    ] {
        assert_mentions(&error_of(bytes), &[cause]);
    }
}

#[test]
fn a_file_cut_short_anywhere_is_an_error() {
    let text = towline_io::built_in_scene("ship").unwrap().trim_end();
    for end in 0..text.len() {
        assert!(
            Stage::from_bytes(&text[..end], "s", None).is_err(),
            "cut at {end}"
        );
    }
}

#[test]
fn a_cycle_lists_its_members_in_either_hierarchy() {
    for link in ["Parent", "Owner"] {
        let entity = |to| format!(r#"{{"components": {{"{link}": {{"entity": "{to}"}}}}}}"#);
        let text = format!(
            r#"{{"Out": {}, "Ant": {}, "Bee": {}}}"#,
            entity("Ant"),
            entity("Bee"),
            entity("Ant")
        );
        let error = error_of(text);
        assert_mentions(&error, &[link, "cycle", "Ant", "Bee"]);
        assert!(!error.contains("Out"), "{error}");
    }
}

#[test]
fn unknown_names_are_warned_of_once() {
    let entity = r#"{"components": {"Health": {"hp": 3}, "Follow": {"target": "Nobody", "snapPositon": true}}}"#;
    let mut stage = load(&format!("{{\"A\": {entity},\n\"B\": {entity}}}"));
    let [health, target, field] = &stage.take_warnings()[..] else {
        panic!("three warnings")
    };
    assert_mentions(health, &["scene.json:1:33:", "Health", "1 more"]);
    assert_mentions(target, &["Follow.target", "Nobody"]);
    assert_mentions(field, &["snapPositon", r#"did you mean "snapPosition""#]);
    assert_eq!(
        stage.entity("B").unwrap().foreign_component("Health"),
        Some(r#"{"hp": 3}"#)
    );
}

#[test]
fn control_codes_in_names_never_reach_a_message() {
    let error = error_of(r#"{"\u001b[2J\u009b\n": {"tags": 1}}"#);
    assert_mentions(&error, &[r"\u{1b}[2J\u{9b}\n"]);
}

#[test]
fn rotations_of_any_size_are_normalised() {
    for size in ["1e-300", "3", "1e300"] {
        let stage = load(&format!(
            r#"{{"P": {{"components": {{"Transform": {{"qz": {size}, "qw": {size}}}}}}},
                "C": {{"components": {{"Transform": {{"x": 1}}, "Parent": {{"entity": "P"}}}}}}}}"#
        ));
        assert_at(&stage, "C", [0.0, 1.0, 0.0]);
    }
}

#[test]
fn colours_are_read_in_every_usual_form() {
    for color in [
        r##""#FF0""##,
        r#""0xffff00""#,
        r#""Yellow""#,
        "16776960",
        "[1, 1, 0]",
        "[255, 255, 0]",
    ] {
        let stage = load(&with_components(&format!(
            r#""Renderable": {{"color": {color}}}"#
        )));
        assert_eq!(
            stage.entity("A").unwrap().renderable().unwrap().color(),
            Some([255, 255, 0])
        );
    }
    let mut stage = load(&with_components(r#""Renderable": {"color": "puce"}"#));
    assert_mentions(&stage.take_warnings()[0], &["Renderable.color", "puce"]);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn limits_are_refused_by_name() {
    let nested = |depth| format!(r#"{{"$x": {}{}}}"#, "[".repeat(depth), "]".repeat(depth));
    load(&nested(limits::NESTING - 1));
    assert_mentions(&error_of(nested(1_000_000)), &["limit of 64 levels"]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sparse.json");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(limits::FILE_BYTES + 1)
        .unwrap();
    assert_mentions(
        &Stage::open(&path).unwrap_err().to_string(),
        &["sparse.json", "1024 MiB"],
    );
}

#[cfg(unix)]
#[test]
fn pipes_devices_and_folders_are_refused_without_being_opened() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    for (path, cause) in [
        (&*pipe, "a pipe"),
        ("/dev/zero".as_ref(), "a device"),
        (folder.path(), "a folder"),
    ] {
        assert_mentions(&Stage::open(path).unwrap_err().to_string(), &[cause]);
        let scene = with_components(&format!(r#""Model": {{"src": {path:?}}}"#));
        let error = Stage::from_bytes(scene, "s", Some(folder.path())).unwrap_err();
        assert_mentions(&error.to_string(), &["Model.src", cause]);
    }
    assert_mentions(
        &load("{}").save(&pipe).unwrap_err().to_string(),
        &["not a plain file"],
    );
}

#[test]
fn a_deep_chain_listed_leaf_first_loads_and_despawns() {
    const DEPTH: usize = 20_000;
    let mut text = String::from("{");
    for node in (1..=DEPTH).rev() {
        let link = format!(r#"{{"entity": "{}"}}"#, node - 1);
        write!(text, r#""{node}": {{"components": {{"Transform": {{"x": 1}}, "Parent": {link}, "Owner": {link}}}}},"#).unwrap();
    }
    text += r#""0": {"components": {"Transform": {}}}, "$timeline": [{"tick": 1, "op": "despawn", "node": "0"}]}"#;
    let mut stage = load(&text);
    assert_at(&stage, "20000", [20_000.0, 0.0, 0.0]);
    advance(&mut stage, 1, 0.1);
    assert_eq!(
        (stage.entities().count(), stage.take_events().len()),
        (0, DEPTH + 1)
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn built_in_scenes_run_without_a_warning() {
    for name in built_in_scenes() {
        let mut stage = Stage::open(name).unwrap();
        advance(&mut stage, 900, 1.0 / 60.0);
        assert_eq!(stage.take_warnings(), [""; 0]);
    }
    assert_mentions(
        &Stage::open("convy").unwrap_err().to_string(),
        &[r#"did you mean "convoy""#],
    );
}

#[test]
fn the_committed_schema_is_the_generated_one() {
    let committed = include_str!("../../scene.schema.json").replace("\r\n", "\n");
    assert!(
        committed == towline_io::schema(),
        "run: towline schema > crates/towline-io/scene.schema.json"
    );
}
