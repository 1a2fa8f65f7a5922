use towline::math::Rng;
use towline::model::Blending;
use towline::{
    ClipSample, Command, EventKind, Handler, Keep, Marker, NodeId, Play, Pose, RootMotion, Scene,
    Velocity,
};

use crate::rigs::*;

/// Makes one random change to what `root` plays, or none.
pub(crate) fn meddle(scene: &mut Scene, root: NodeId, rng: &mut Rng) {
    let model = scene.model(root).unwrap().clone();
    let (clip, layer, amount) = (pick(rng, 3), pick(rng, 3) as u32, rng.next_f64());
    let play = Play::new(clip)
        .layer(layer)
        .mode(random_mode(rng))
        .speed(amount * 4.0 - 2.0)
        .looped(pick(rng, 2) == 0);
    let bone = format!("b{}", pick(rng, BONES));
    match pick(rng, 24) {
        0 | 1 => scene.play(root, play),
        2 | 3 => scene.play(root, play.fade(amount * 0.3)),
        4 => scene.play(
            root,
            play.weight(amount).mask(model.mask_from(&bone).unwrap()),
        ),
        5 => scene.stop_layer(root, layer, amount * 0.2),
        6 => scene.pause_clips(root, amount < 0.3),
        7 => scene.set_clip_samples(root, &[ClipSample::new(clip, amount)]),
        8 if amount < 0.1 => scene.set_bone_offset(root, &bone, random_pose(rng)),
        9 => scene.set_bone_offset(root, &bone, None),
        10 => scene.set_layer_speed(root, layer, amount).or(Ok(())),
        11 => scene.set_layer_weight(root, layer, amount * 2.0).or(Ok(())),
        12 => scene.set_blending(root, [Blending::Shortest, Blending::ViaRest][pick(rng, 2)]),
        13 => {
            // External, so that the root stays where `socket_ahead` takes it to be.
            let motion = RootMotion::new(pick(rng, BONES)).external(true);
            scene.set_root_motion(root, (amount < 0.7).then_some(motion))
        }
        14 => scene.set_markers(root, [Marker::new(clip, amount * 0.3, bone)]),
        _ => Ok(()),
    }
    .unwrap();
}

/// A random model that moves and spins under a parent that shears it, and records its history.
pub(crate) fn wanderer(rng: &mut Rng) -> (Scene, NodeId) {
    let (mut scene, root) = scene_with(random_model(rng));
    let deck = scene.spawn(random_pose(rng)).unwrap();
    scene.attach(root, deck, Keep::Local).unwrap();
    scene
        .set_velocity(root, Velocity::new([1.0, 0.0, 2.0], [0.3, 1.0, 0.0]))
        .unwrap();
    scene.record_history(root, 100.0).unwrap();
    (scene, root)
}

#[test]
fn the_past_is_what_each_bone_held_across_clip_changes_and_with_a_moving_root() {
    for seed in 0..8 {
        let mut rng = Rng::new(seed);
        let (mut scene, root) = wanderer(&mut rng);
        let mut held = Vec::new();
        for _ in 0..200 {
            meddle(&mut scene, root, &mut rng);
            scene.step(0.005 + rng.next_f64() * 0.05).unwrap();
            for (index, &bone) in scene.bones(root).iter().enumerate() {
                let (name, matrix) = (format!("b{index}"), bits(scene.world_matrix(bone)));
                assert_eq!(bits(scene.socket(root, &name)), matrix);
                assert_eq!(
                    bits(scene.socket_ahead(root, &name, 0.0)),
                    matrix,
                    "seed {seed}"
                );
                held.push((scene.time(), name, matrix));
            }
        }
        for (time, name, matrix) in held {
            assert_eq!(
                bits(scene.socket_at(root, &name, time)),
                matrix,
                "seed {seed} at {time}"
            );
        }
    }
}

#[test]
fn ahead_is_what_a_step_then_brings_if_the_root_stays() {
    let mut rng = Rng::new(9);
    let (mut scene, root) = scene_with(random_model(&mut rng));
    for _ in 0..400 {
        meddle(&mut scene, root, &mut rng);
        let (dt, digest) = (rng.next_f64() * 0.2, scene.digest());
        let foreseen = scene.socket_ahead(root, "b0", dt);
        assert_eq!(scene.digest(), digest);
        scene.step(dt).unwrap();
        assert_eq!(bits(scene.socket(root, "b0")), bits(foreseen));
    }
}

#[test]
fn between_steps_the_root_is_interpolated_and_the_clip_is_the_one_that_played() {
    let (mut scene, root) = scene_with(crane());
    scene
        .set_velocity(root, Velocity::new([0.0, 0.0, 100.0], [0.0; 3]))
        .unwrap();
    scene.record_history(root, 5.0).unwrap();
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(0.0).unwrap();
    scene.step(1.0).unwrap();
    scene.play(root, Play::new(LIFT)).unwrap();
    scene.step(1.0).unwrap();
    let hand_at = |time| scene.socket_at(root, "hand", time).unwrap().translation;
    assert_near(hand_at(0.25), [2.5, 0.0, 26.0]);
    assert_near(hand_at(1.0), [10.0, 0.0, 101.0]);
    assert_near(hand_at(1.5), [0.0, 2.5, 151.0]);
}

#[test]
fn a_clip_that_a_callback_starts_is_recorded_from_the_end_of_that_step() {
    let (mut scene, root) = scene_with(crane());
    scene.record_history(root, 5.0).unwrap();
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(0.0).unwrap();
    let item = scene.spawn(Pose::IDENTITY).unwrap();
    let callback = Command::Callback { node: item, tag: 0 };
    scene
        .add_handler(item, Handler::new(EventKind::Attached, callback))
        .unwrap();
    scene.attach(item, root, Keep::Local).unwrap();
    scene
        .step_with(1.0, |scene, _| {
            scene.play(root, Play::new(LIFT).time(1.0)).unwrap()
        })
        .unwrap();
    assert_near(
        scene.socket_at(root, "hand", 0.5).unwrap().translation,
        [5.0, 0.0, 1.0],
    );
    assert_near(
        scene.socket_at(root, "hand", 1.0).unwrap().translation,
        [0.0, 5.0, 1.0],
    );
}

#[test]
fn the_past_reaches_as_far_as_the_roots_history() {
    let (mut scene, root) = scene_with(crane());
    scene.step(1.0).unwrap();
    assert_eq!(scene.socket_at(root, "hand", 1.0), None);
    scene.record_history(root, 0.5).unwrap();
    (0..640).for_each(|_| scene.step(1.0 / 64.0).unwrap());
    let known = |time| scene.socket_at(root, "hand", time).is_some();
    assert_eq!(
        [2.0, 10.5, 11.0, 11.01, f64::NAN].map(known),
        [false, true, true, false, false]
    );
    scene.record_history(root, None).unwrap();
    assert_eq!(scene.socket_at(root, "hand", 11.0), None);
}

#[test]
fn no_model_no_pose_and_an_unknown_name_are_none() {
    let (mut scene, root) = scene_with(crane());
    let (plain, unplaced) = (
        scene.spawn(Pose::IDENTITY).unwrap(),
        scene.spawn_empty().unwrap(),
    );
    scene.set_model(unplaced, crane()).unwrap();
    for (node, name) in [
        (plain, "hand"),
        (root, "tail"),
        (unplaced, "hand"),
        (NodeId::DANGLING, "hand"),
    ] {
        assert_eq!(scene.socket(node, name), None);
        assert_eq!(scene.socket_at(node, name, 0.0), None);
        assert_eq!(scene.socket_ahead(node, name, 0.1), None);
    }
    assert_eq!(scene.socket_ahead(root, "hand", -0.1), None);
    assert_eq!(scene.socket_ahead(root, "hand", f64::NAN), None);
}
