//! Reading a file, and using whatever was accepted. No folder is given, so no file is ever opened.

use crate::checks;
use std::{fmt::Display, hint::black_box};
use towline::model::ClipsFrom;
use towline::{ClipSample, Model, Play, Pose, Scene};
use towline_io::{Stage, gltf, text::is_unprintable};

fn check_message(message: impl Display) {
    let message = message.to_string();
    let is_safe = |c: char| c == '\n' || !is_unprintable(c);
    assert!(
        message.chars().all(is_safe),
        "a control code in {message:?}"
    );
}

/// Loads a scene or a saved state, runs it, and checks that a save of it resumes bit for bit.
pub fn read_stage(bytes: &[u8]) {
    let mut stage = match Stage::from_bytes(bytes, "input", None) {
        Ok(stage) => stage,
        Err(error) => return check_message(error),
    };
    run(&mut stage);
    // The built-in scenes and the seeds have a command on each line.
    for line in String::from_utf8_lossy(bytes).lines() {
        if let Some((_, fields)) = line.split_once("\"op\"") {
            let command = format!("{{\"op\"{}", fields.trim_end_matches(','));
            stage.run_command(&command).unwrap_or_else(check_message);
        }
    }
    checks::links_agree(stage.scene());
    if let Ok(saved) = stage.to_bytes() {
        let mut resumed = Stage::from_bytes(saved, "input", None).expect("a save that loads");
        assert_eq!(
            run(&mut resumed),
            run(&mut stage),
            "a resumed run went another way"
        );
    }
    despawn_all(stage.scene_mut());
    run(&mut stage);
}

/// The digest after each of a few uneven steps.
fn run(stage: &mut Stage) -> [u64; 3] {
    [1.0 / 60.0, 0.25, 1.0].map(|dt| {
        stage.step(dt).unwrap_or_else(check_message);
        stage.take_warnings().into_iter().for_each(check_message);
        black_box(stage.take_events());
        for entity in stage.entities() {
            black_box((
                entity.parent(),
                entity.owner(),
                entity.leader(),
                entity.socket(),
            ));
            black_box((entity.gate(), entity.obstacle(), entity.renderable()));
        }
        stage.scene().digest()
    })
}

fn despawn_all(scene: &mut Scene) {
    for node in scene.nodes().collect::<Vec<_>>() {
        assert_eq!(scene.contains(node), scene.despawn(node).is_ok());
    }
    assert_eq!(scene.len(), 0);
}

/// Loads a model and plays it: alone, with the knight's clips, and with its own clips on the knight and on itself.
pub fn read_model(bytes: &[u8]) {
    let model = match gltf::from_bytes(bytes, None) {
        Ok(model) => model,
        Err(error) => return check_message(error),
    };
    play_model(&model, 0);
    let knight = gltf::knight();
    for (body, file) in [(&model, &knight), (&knight, &model), (&model, &model)] {
        match body.with_clips_from([ClipsFrom::new(file.clone()).prefix("new/")]) {
            Ok(joined) => play_model(&joined, body.clips().len()),
            Err(error) => check_message(error),
        }
    }
}

/// Samples a few clips from the `first` on, inside and outside their keys, and plays them in a scene with the model's springs.
fn play_model(model: &Model, first: usize) {
    let mut scene = Scene::new();
    let node = scene.spawn(Pose::IDENTITY).expect("room for a node");
    scene
        .set_model(node, model.clone())
        .expect("a model that expands");
    scene
        .set_model_springs(node, true)
        .unwrap_or_else(check_message);
    scene.step(0.05).expect("a step without handlers");
    let mut locals = vec![Pose::IDENTITY; model.bones().len()];
    for (index, clip) in model.clips().iter().enumerate().skip(first).take(3) {
        for time in [-1.0, 0.0, 0.3, 1.0, clip.duration() * 0.7, 1e9] {
            if model
                .sample(&[ClipSample::new(index, time)], &mut locals)
                .is_ok()
            {
                let is_finite = |pose: &Pose| {
                    pose.position.is_finite()
                        && pose.rotation.is_normalized()
                        && pose.scale.is_finite()
                };
                assert!(locals.iter().all(is_finite), "a clip gave an invalid pose");
            }
        }
        let play = Play::new(index).layer(index as u32).weight(0.5);
        scene.play(node, play).unwrap_or_else(check_message);
        checks::update_changes_no_read(&mut scene);
        scene.step(0.4).expect("a step without handlers");
        for name in model.bones().iter().filter_map(|bone| bone.name()) {
            black_box(scene.socket_ahead(node, name, 0.5));
        }
    }
    let exported = scene.export_skins(&[node], [0.0; 3], &mut Vec::new());
    exported.unwrap_or_else(check_message);
    for &bone in scene.bones(node) {
        let local = scene.local(bone).expect("a bone with a pose");
        assert!(
            local.rotation.is_normalized(),
            "a spring or a constraint gave an invalid rotation"
        );
    }
    checks::links_agree(&scene);
    scene.despawn(node).expect("a living node");
    assert_eq!(scene.len(), 0, "a bone outlived its model");
}
