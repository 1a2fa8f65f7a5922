//! `towline pose`, run as a user runs it.

use std::process::{Command, Output};

use serde_json::{Value, json};

fn pose(args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_towline"));
    command.arg("pose").args(args).output().unwrap()
}

fn printed(args: &[&str]) -> String {
    let output = pose(args);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_file_prints_as_a_tree_or_as_json_and_its_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mast.gltf");
    let nodes = json!([
        {"name": "flag\u{1b}[2J", "translation": [0, 1, 0]},
        {"children": [0], "translation": [5, 0, 0], "scale": [2, 2, 2]},
    ]);
    std::fs::write(
        &path,
        json!({"asset": {"version": "2.0"}, "nodes": nodes}).to_string(),
    )
    .unwrap();
    let path = path.to_str().unwrap();

    let tree = printed(&[path]);
    let last = tree.lines().last().unwrap();
    assert!(
        last.starts_with("    0 flag") && last.ends_with("at (5, 2, 0)  scale (2, 2, 2)"),
        "{tree}"
    );
    assert!(!tree.contains('\u{1b}'));

    let listed: Value = serde_json::from_str(&printed(&[path, "--json"])).unwrap();
    let world = [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 2, 0, 1].map(f64::from);
    let flag = json!({"index": 0, "name": "flag\u{1b}[2J", "parent": 1, "world": world});
    assert_eq!(
        (&listed["nodes"][0], &listed["nodes"][1]["name"]),
        (&flag, &Value::Null)
    );
}

#[test]
fn a_clip_goes_by_name_or_index_and_times_outside_it_clamp() {
    let hand = |clip, time| {
        printed(&[
            "builtin:knight",
            "--node",
            "hand_r",
            "--json",
            "--clip",
            clip,
            "--time",
            time,
        ])
    };
    assert_eq!(hand("swing", "0.6"), hand("0", "0.6"));
    assert_ne!(hand("swing", "0.6"), hand("swing", "0"));
    assert_eq!(hand("swing", "-3"), hand("swing", "0"));
    assert_eq!(hand("swing", "1e300"), hand("swing", "1.2"));
}

#[test]
fn mistakes_say_what_there_is() {
    let cases: [(&[&str], _, _); 5] = [
        (&["builtin:knight", "--clip", "gallop"], 1, "\"walk\""),
        (&["builtin:knight", "--clip", "5"], 1, "\"walk\""),
        (&["builtin:knight", "--node", "Hand"], 1, "\"hand_r\""),
        (&["builtin:knight", "--time", "NaN"], 2, "finite"),
        (&["absent.glb"], 1, "absent.glb"),
    ];
    for (args, status, hint) in cases {
        let output = pose(args);
        assert_eq!(output.status.code(), Some(status), "{args:?}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(hint),
            "{output:?}"
        );
    }
}

#[test]
fn clips_from_another_file_pose_the_model_and_show_which_bone_went_to_which() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("giant.gltf");
    let knight = towline_io::gltf::knight();
    let nodes = knight.bones().iter().enumerate().map(|(index, bone)| {
        let children = (0..knight.bones().len()).filter(|&child| knight.bones()[child].parent() == Some(index));
        let name = bone.name().unwrap().replace("thigh", "upperleg").replace("head", "Kopf");
        json!({"name": name, "translation": (bone.rest().position * 2.0).to_array(), "children": Vec::from_iter(children)})
    });
    std::fs::write(
        &path,
        json!({"asset": {"version": "2.0"}, "nodes": Vec::from_iter(nodes)}).to_string(),
    )
    .unwrap();
    let joined = [path.to_str().unwrap(), "--clips-from", "builtin:knight"];
    let text = printed(&joined);
    for part in [
        "builtin:knight: retargeted",
        "thigh_l   -> upperleg_l",
        "head      -> Kopf",
        "2 march",
    ] {
        assert!(text.contains(part), "{text}");
    }
    let more = [
        "--prefix",
        "k/",
        "--bones",
        "head=neck",
        "--clip",
        "k/march",
        "--time",
        "1",
        "--node",
        "hips",
        "--json",
    ];
    let all: Value = serde_json::from_str(&printed(&[&joined[..], &more].concat())).unwrap();
    assert!((all["nodes"][0]["world"][14].as_f64().unwrap() - 2.4).abs() < 1e-9);
    assert_eq!(all["clipsFrom"][0]["bones"][0], json!(["head", "neck"]));
    assert_eq!(all["clipsFrom"][0]["leftOver"], json!([]));

    let twice = pose(&["builtin:knight", "--clips-from", "builtin:knight"]);
    assert_eq!(twice.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&twice.stderr).contains("prefix"));
}

#[test]
fn a_skins_matrices_print_in_the_order_of_its_joints() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mast.gltf");
    let nodes = json!([{"translation": [0, 1, 0]}, {"children": [0], "translation": [5, 0, 0]}]);
    let file = json!({"asset": {"version": "2.0"}, "nodes": nodes, "skins": [{"joints": [1, 0]}]});
    std::fs::write(&path, file.to_string()).unwrap();
    let path = path.to_str().unwrap();

    let all: Value = serde_json::from_str(&printed(&[path, "--skin", "0", "--json"])).unwrap();
    let (skin, height) = (&all["skin"], |joint: usize| {
        &all["skin"]["matrices"][joint][13]
    });
    assert_eq!(
        json!([skin["joints"], height(0), height(1)]),
        json!([[1, 0], 0.0, 1.0])
    );
    let refusal = String::from_utf8(pose(&[path, "--skin", "1"]).stderr).unwrap();
    assert!(
        refusal.contains("mast.gltf: the model has no skin 1; it has 1"),
        "{refusal}"
    );
}
