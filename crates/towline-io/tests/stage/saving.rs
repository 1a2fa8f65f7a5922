//! A saved state goes on bit for bit, on any kernel and any number of threads.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};
use towline::{Kernel, Pose};
use towline_io::{AtomicFile, Stage, built_in_scenes};

use crate::{advance, assert_at, assert_mentions, error_of, events, load, random};

const DT: f64 = 1.0 / 60.0;

fn resumed(stage: &Stage) -> Stage {
    Stage::from_bytes(stage.to_bytes().unwrap(), "saved.json", None)
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Each scene, with how many ticks to run it.
fn scenes(seeds: u64) -> impl Iterator<Item = (Stage, u64)> {
    let built_in = built_in_scenes()
        .iter()
        .map(|name| (Stage::open(name).unwrap(), 600));
    let seeded =
        |seed| Stage::from_bytes(random::scene(seed), &format!("seed {seed}"), None).unwrap();
    built_in
        .into_iter()
        .chain((0..seeds).map(move |seed| (seeded(seed), random::TICKS)))
}

#[test]
fn a_resumed_run_has_the_digest_and_the_events_of_the_unbroken_one() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (mut unbroken, ticks) in scenes(40) {
        let before = rng.u64(..ticks);
        advance(&mut unbroken, before, DT);
        unbroken.take_events();
        let mut broken = resumed(&unbroken);
        let context = format!("{} saved at tick {before}", unbroken.name());
        assert!(
            broken.to_bytes().unwrap() == unbroken.to_bytes().unwrap(),
            "{context}: saves differently"
        );
        for _ in before..ticks {
            advance(&mut unbroken, 1, DT);
            advance(&mut broken, 1, DT);
            assert_eq!(
                broken.scene().digest(),
                unbroken.scene().digest(),
                "{context}, at tick {}",
                broken.tick()
            );
        }
        assert_eq!(events(&mut broken), events(&mut unbroken), "{context}");
        assert_eq!(broken.time(), ticks as f64 * DT);
    }
}

fn digests_on_every_kernel_and_thread_count(stage: &Stage, ticks: u64) -> Vec<u64> {
    let settings =
        [Kernel::Auto, Kernel::Portable].map(|kernel| [1, 2, 3].map(|threads| (kernel, threads)));
    let digest = |&(kernel, threads): &(Kernel, usize)| {
        let mut stage = stage.clone();
        stage.scene_mut().set_kernel(kernel);
        stage.scene_mut().set_threads(threads);
        advance(&mut stage, ticks, DT);
        stage.scene().digest()
    };
    settings.as_flattened().iter().map(digest).collect()
}

#[test]
fn kernels_and_threads_give_the_same_bits() {
    for (stage, ticks) in scenes(8) {
        let digests = digests_on_every_kernel_and_thread_count(&stage, ticks);
        assert_eq!(digests, [digests[0]; 6], "{}", stage.name());
    }
}

#[test]
fn a_scene_large_enough_to_be_split_gives_the_same_bits_too() {
    let mut stage = load(&random::scene(1));
    let roots: Vec<_> = stage.entities().map(|entity| entity.node()).collect();
    for (index, &root) in roots.iter().cycle().take(50_000).enumerate() {
        let pose = Pose::at(index as f64, 1.0, 0.0).with_angle(index as f64);
        let child = stage.scene_mut().spawn_child(root, pose).unwrap();
        stage.scene_mut().spawn_child(child, pose).unwrap();
    }
    let digests = digests_on_every_kernel_and_thread_count(&stage, 3);
    assert_eq!(digests, [digests[0]; 6]);
}

const TRADER: &str = r#"{
    "$camera": {"zoom": 2},
    "A": {"editor": "locked", "components": {"Transform": {}, "Velocity": {"vx": 1}, "Wallet": {"id": 123456789012345678901234567890}}},
    "$timeline": [{"tick": 1, "op": "own", "node": "A", "by": null}, {"tick": 3, "op": "teleport", "node": "A", "to": [0, 5, 0]}]
}"#;

fn saved_trader() -> Value {
    let mut stage = load(TRADER);
    advance(&mut stage, 2, 1.0);
    serde_json::from_slice(&stage.to_bytes().unwrap()).unwrap()
}

#[test]
fn other_systems_data_and_the_rest_of_the_timeline_are_kept() {
    let mut stage = load(TRADER);
    advance(&mut stage, 2, 1.0);
    let mut stage = resumed(&resumed(&stage));
    assert_eq!(
        (stage.tick(), stage.dt(), stage.pending_commands()),
        (2, Some(1.0), 1)
    );
    assert_eq!(stage.section("$camera"), Some(r#"{"zoom": 2}"#));
    let wallet = stage.entity("A").unwrap().foreign_component("Wallet");
    assert_eq!(wallet, Some(r#"{"id": 123456789012345678901234567890}"#));
    assert_eq!(saved_trader()["A"]["editor"], "locked");
    advance(&mut stage, 1, 1.0);
    assert_at(&stage, "A", [1.0, 5.0, 0.0]);
}

#[test]
fn a_command_added_to_a_saved_timeline_runs() {
    let mut saved = saved_trader();
    saved["$timeline"] = json!([{"tick": 3, "op": "spawn", "node": "New", "components": {"Transform": {"y": 1}, "Parent": {"entity": "A"}}}]);
    let mut stage = load(&saved.to_string());
    advance(&mut stage, 1, 1.0);
    assert_at(&stage, "New", [3.0, 1.0, 0.0]);
}

#[test]
fn a_newer_version_is_refused_by_its_number_whatever_else_has_changed() {
    let error = error_of(r#"{"A": 5, "$state": {"version": 12, "warp": true}}"#);
    assert_mentions(&error, &["version 12", "version 1", "newer"]);
}

#[test]
fn an_edit_that_would_be_ignored_is_an_error() {
    let edited = |edit: fn(&mut Value)| {
        let mut saved = saved_trader();
        edit(&mut saved);
        error_of(saved.to_string())
    };
    assert_mentions(
        &edited(|saved| saved["A"]["components"]["Transform"] = json!({"x": 1})),
        &["Transform", "$timeline"],
    );
    assert_mentions(
        &edited(|saved| saved["A"]["tags"] = json!(["asteroid"])),
        &["asteroid"],
    );
    assert_mentions(
        &edited(|saved| saved["B"] = json!({})),
        &[r#""B""#, "not alive"],
    );
    assert_mentions(
        &edited(|saved| drop(saved.as_object_mut().unwrap().remove("A"))),
        &[r#""A" is alive"#],
    );
    assert_mentions(
        &edited(|saved| saved["$timeline"][0]["tick"] = json!(2)),
        &["has passed"],
    );
    assert_mentions(
        &edited(|saved| saved["$state"]["clock"]["sinceTick"] = json!(3)),
        &["clock"],
    );
}

fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| leaves(item, format!("{pointer}/{index}"), found)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, item)| leaves(item, format!("{pointer}/{key}"), found)),
        _ => found.push(pointer),
    }
}

#[test]
fn a_damaged_state_is_refused_or_runs_but_never_panics() {
    let mut stage = load(&random::scene(3));
    advance(&mut stage, 10, DT);
    let mut saved: Value = serde_json::from_slice(&stage.to_bytes().unwrap()).unwrap();
    saved["$timeline"] = json!([]);
    let mut pointers = Vec::new();
    leaves(&saved["$state"], "/$state".to_owned(), &mut pointers);
    let damage = [
        json!(0),
        json!(1),
        json!(-1),
        json!(1e308),
        json!(u32::MAX),
        json!(1_u64 << 32 | 5),
        json!(null),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for _ in 0..120 {
        let mut copy = saved.clone();
        *copy.pointer_mut(rng.choice(&pointers).unwrap()).unwrap() =
            rng.choice(&damage).unwrap().clone();
        match Stage::from_bytes(copy.to_string(), "damaged.json", None) {
            Ok(mut stage) => drop((0..5).try_for_each(|_| stage.step(DT))),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 20, "only {refused} were refused");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_failed_save_leaves_the_old_file_whole_and_nothing_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    fs::write(&path, "old").unwrap();

    let mut abandoned = AtomicFile::create(&path).unwrap();
    abandoned.write_all(&[0; 100_000]).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    drop(abandoned);

    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_run_that_overflows_still_saves_and_resumes() {
    let mut stage = load(
        r#"{"Far": {"components": {"Transform": {"x": 1e308, "sx": 1e200}, "Velocity": {"vx": 1e308}}},
            "Head": {"tags": ["freighter-head"], "components": {"Transform": {"x": 1e200}, "Parent": {"entity": "Far"}, "FreighterHead": {}, "Velocity": {}}},
            "Pet": {"components": {"Transform": {}, "Follow": {"target": "Head", "snapPosition": true, "halfLife": 1}}}}"#,
    );
    advance(&mut stage, 3, 1.0);
    assert_mentions(&stage.take_warnings()[0], &["Far", "overflow"]);
    assert_eq!(resumed(&stage).scene().digest(), stage.scene().digest());
}

#[cfg(unix)]
#[test]
fn saving_follows_a_link_and_keeps_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (file, link) = (
        folder.path().join("file.json"),
        folder.path().join("link.json"),
    );
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    load(TRADER).save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(Stage::open(&file).unwrap().entities().count(), 1);
}

#[test]
fn a_colour_that_is_not_understood_replaces_and_is_replaced_like_any_other() {
    for (first, second, expected) in [
        ("puce", "red", Some([255, 0, 0])),
        ("red", "puce", None),
        ("puce", "taupe", None),
    ] {
        let mut stage = load(&format!(
            r#"{{"A": {{"components": {{"Renderable": {{"color": "{first}"}}}}}},
                "$timeline": [{{"tick": 1, "op": "set", "node": "A",
                                "components": {{"Renderable": {{"Color": "{second}"}}}}}}]}}"#
        ));
        advance(&mut stage, 2, 0.1);
        let saved = String::from_utf8(stage.to_bytes().unwrap()).unwrap();
        let resumed = load(&saved);
        let color = resumed.entity("A").unwrap().renderable().unwrap().color();
        assert_eq!(color, expected, "{first}, then {second}");
        assert!(expected.is_some() || saved.contains(second));
    }
}

#[test]
fn a_saved_callback_that_names_no_node_is_refused() {
    let mut state = saved_trader();
    state["$state"]["callbacks"] = json!([{"event": "attached", "do": {"op": "despawn"}}]);
    assert_mentions(
        &error_of(state.to_string()),
        &["$state.callbacks[0].do", "\"node\" is missing"],
    );
}

#[test]
fn a_fault_in_a_saved_state_is_put_down_to_the_part_that_has_it() {
    let saved = Stage::open("docking").unwrap().to_bytes().unwrap();
    let saved = String::from_utf8(saved).unwrap();
    let bad_scene = saved.replacen(r#""nodes":"#, r#""knots":"#, 1);
    for (text, expected) in [
        (bad_scene.clone(), "$state.scene: missing field `nodes`"),
        (
            saved.replacen(r#""folder":"#, r#""binder":"#, 1),
            "$state: unknown field `binder`",
        ),
        // A newer release may have changed the scene, so its version is the thing to say.
        (
            bad_scene.replacen(r#""version":3"#, r#""version":9"#, 1),
            "$state: this is format version 9",
        ),
    ] {
        assert_mentions(&error_of(text), &[expected]);
    }
}

#[test]
fn a_history_that_leads_no_convoy_saves_as_small_as_a_window() {
    use towline::{Play, Pose, Scene, Velocity};
    let saved_size = |record: fn(&mut Scene, towline::NodeId)| {
        let (mut scene, model) = (Scene::new(), towline_io::gltf::knight());
        for _ in 0..16 {
            let knight = scene.spawn(Pose::IDENTITY).unwrap();
            scene.set_model(knight, model.clone()).unwrap();
            scene.play(knight, Play::new(0)).unwrap();
            scene
                .set_velocity(knight, Velocity::new([1.0, 0.0, 0.0], [0.0; 3]))
                .unwrap();
            record(&mut scene, knight);
        }
        (0..600).for_each(|_| scene.step(1.0 / 60.0).unwrap());
        let knight = scene.nodes().next().unwrap();
        let then = scene.pose_at(knight, 9.75).unwrap().position;
        assert!(then.distance([9.75, 0.0, 0.0].into()) < 1e-9);
        assert!(scene.socket_at(knight, "chest", 9.75).is_some());
        postcard::to_allocvec(&scene.save()).unwrap().len()
    };
    let history = saved_size(|scene, knight| scene.record_history(knight, 0.25).unwrap());
    let window = saved_size(|scene, knight| scene.record_window(knight, 0.25).unwrap());
    assert_eq!(history, window);
    // Each has 17 samples of 200 bytes, and under 3,000 for its bones.
    assert!(history < 16 * (17 * 200 + 3000), "{history} bytes");
}
