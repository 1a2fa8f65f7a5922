use towline::math::Rng;
use towline::{NodeId, Scene};

use crate::rigs::*;
use crate::sockets::{meddle, wanderer};

/// Plays on, and gives each step's digest, events and root motion, with a socket 120 ms before it.
fn run(
    scene: &mut Scene,
    root: NodeId,
    seed: u64,
) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let mut rng = Rng::new(seed);
    let step = |_| {
        meddle(scene, root, &mut rng);
        scene.step(1.0 / 60.0).unwrap();
        (
            scene.digest(),
            Vec::from_iter(
                scene
                    .take_events()
                    .filter(|event| event.kind().is_of_a_clip()),
            ),
            scene.root_step(root),
            bits(scene.socket_at(root, "b0", scene.time() - 0.12)),
        )
    };
    Vec::from_iter((0..80).map(step))
}

#[test]
fn a_restored_model_replays_bit_for_bit() {
    for seed in 0..6 {
        let (mut scene, root) = wanderer(&mut Rng::new(seed));
        run(&mut scene, root, seed);
        let snapshot = scene.snapshot();
        let first = run(&mut scene, root, 100);
        scene.despawn(root).unwrap();
        scene.restore(&snapshot).unwrap();
        assert_eq!(run(&mut scene, root, 100), first);
    }
}

#[cfg(feature = "serde")]
mod files {
    use serde_json::{Value, json};
    use towline::{Model, Play, SavedScene};

    use super::*;

    fn load(saved: &Value, model: &Model) -> Result<Scene, String> {
        let saved: SavedScene =
            serde_json::from_value(saved.clone()).map_err(|error| error.to_string())?;
        saved
            .into_scene(|_| Ok(model.clone()))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn a_saved_model_continues_bit_for_bit() {
        for seed in 0..6 {
            let (mut scene, root) = wanderer(&mut Rng::new(seed));
            run(&mut scene, root, seed);
            let saved = serde_json::to_value(scene.save()).unwrap();
            let mut loaded = load(&saved, scene.model(root).unwrap()).unwrap();
            assert_eq!(run(&mut loaded, root, 100), run(&mut scene, root, 100));
        }
    }

    #[test]
    fn a_scene_saved_without_history_plays_on_and_records_anew() {
        let (mut scene, root) = wanderer(&mut Rng::new(1));
        run(&mut scene, root, 1);
        let saved = serde_json::to_value(scene.save().without_history()).unwrap();
        let mut loaded = load(&saved, scene.model(root).unwrap()).unwrap();
        assert_eq!(loaded.socket_at(root, "b0", 0.5), None);
        assert_eq!(
            run(&mut loaded, root, 2)[10..],
            run(&mut scene, root, 2)[10..]
        );
    }

    #[test]
    fn each_source_is_asked_for_once_and_a_wrong_model_is_refused() {
        let (mut scene, _) = scene_with(crane());
        let twin = scene.spawn_empty().unwrap();
        scene.set_model(twin, crane()).unwrap();
        let mut asked = Vec::new();
        let loader = |source: &str| {
            asked.push(source.to_owned());
            Ok(crane())
        };
        scene.save().into_scene(loader).unwrap();
        assert_eq!(asked, ["crane"]);

        let saved = serde_json::to_value(scene.save()).unwrap();
        let message = load(&saved, &random_model(&mut Rng::new(1))).unwrap_err();
        assert!(
            message.contains("crane") && message.contains(&BONES.to_string()),
            "{message}"
        );
    }

    fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
        match value {
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(i, item)| leaves(item, format!("{pointer}/{i}"), found)),
            Value::Object(fields) => fields
                .iter()
                .for_each(|(key, item)| leaves(item, format!("{pointer}/{key}"), found)),
            _ => {}
        }
        if pointer.contains("models") {
            found.push(pointer);
        }
    }

    #[test]
    fn a_damaged_save_is_refused_or_gives_finite_poses() {
        let model = crane();
        let (mut scene, root) = scene_with(model.clone());
        scene.record_history(root, 1.0).unwrap();
        scene.play(root, Play::new(SLIDE)).unwrap();
        scene.step(0.1).unwrap();
        scene
            .play(root, Play::new(TURN).fade(1.0).mask(model.mask(|_| true)))
            .unwrap();
        scene
            .set_bone_offset(root, "hand", towline::Pose::at(1.0, 0.0, 0.0))
            .unwrap();
        scene.step(0.1).unwrap();
        let saved = serde_json::to_value(scene.save()).unwrap();
        let mut pointers = Vec::new();
        leaves(&saved, String::new(), &mut pointers);
        assert!(pointers.len() > 50);
        for pointer in pointers {
            for damage in [
                json!(0),
                json!(-1),
                json!(77),
                json!(1e308),
                json!(-1e308),
                json!([]),
                json!(null),
            ] {
                let mut damaged = saved.clone();
                *damaged.pointer_mut(&pointer).unwrap() = damage;
                let Ok(mut loaded) = load(&damaged, &model) else {
                    continue;
                };
                loaded.step(0.1).unwrap();
                let past = [0.1, 0.15, 0.25].map(|time| loaded.socket_at(root, "hand", time));
                let all = past.into_iter().chain([loaded.socket(root, "hand")]);
                assert!(all.flatten().all(|matrix| matrix.is_finite()), "{pointer}");
            }
        }
    }
}
