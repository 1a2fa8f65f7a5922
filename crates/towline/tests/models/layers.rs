use towline::glam::DVec3;
use towline::math::{Rng, axis_angle};
use towline::model::{Blending, Bone, Channel, Clip, Interpolation, Mode, Reference, Track};
use towline::{ClipSample, Model, Play, Pose};

use crate::rigs::*;

const FIRST: Mode = Mode::Additive(Reference::First);

fn one_bone(rest: Pose, clips: impl IntoIterator<Item = Vec<Track>>) -> Model {
    let clips = clips.into_iter().map(|tracks| Clip::new("", tracks));
    Model::new(vec![Bone::new(rest)], clips.collect()).unwrap()
}

fn local(model: &Model, samples: &[ClipSample]) -> Pose {
    let mut pose = [Pose::IDENTITY];
    model.sample(samples, &mut pose).unwrap();
    pose[0]
}

#[test]
fn a_recoil_of_six_degrees_turns_the_arm_by_six() {
    let model = one_bone(
        Pose::IDENTITY,
        [
            vec![yawing(0, 1.0, &[150.0, 150.0])],
            vec![yawing(0, 1.0, &[0.0, 6.0])],
        ],
    );
    for (weight, expected) in [(1.0, 156.0), (0.5, 153.0), (2.0, 162.0)] {
        let recoil = ClipSample::new(1, 1.0).with_mode(FIRST).with_weight(weight);
        assert!(
            angle(
                local(&model, &[ClipSample::new(0, 0.0), recoil]).rotation,
                yaw(expected)
            ) < 1e-9
        );
    }
}

#[test]
fn an_additive_clip_turns_after_the_base_and_counts_from_its_reference() {
    let scaling = |from: f64, to: f64| {
        Track::new(
            0,
            Channel::Scale,
            Interpolation::Linear,
            [0.0, 1.0],
            [[from; 3], [to; 3]].concat(),
        )
    };
    let tilt = axis_angle(DVec3::X, 1.0);
    let base = vec![
        moving(0, 1.0, [10.0, 0.0, 0.0], [10.0, 0.0, 0.0]),
        scaling(3.0, 3.0),
    ];
    let layer = vec![
        moving(0, 1.0, [2.0, 0.0, 0.0], [6.0, 0.0, 0.0]),
        scaling(2.0, 8.0),
        yawing(0, 1.0, &[10.0, 50.0]),
    ];
    let model = one_bone(Pose::at(1.0, 0.0, 0.0).with_rotation(tilt), [base, layer]);
    let added = |reference| {
        local(
            &model,
            &[
                ClipSample::new(0, 0.0),
                ClipSample::new(1, 1.0).with_mode(Mode::Additive(reference)),
            ],
        )
    };
    for (reference, x, scale, rotation) in [
        (Reference::First, 14.0, 12.0, tilt * yaw(40.0)),
        (Reference::Rest, 15.0, 24.0, yaw(50.0)),
        (
            Reference::Frame { clip: 1, time: 0.5 },
            12.0,
            4.8,
            tilt * yaw(20.0),
        ),
    ] {
        let pose = added(reference);
        assert_near(pose.position, [x, 0.0, 0.0]);
        assert_near(pose.scale, [scale; 3]);
        assert!(angle(pose.rotation, rotation) < 1e-9, "{reference:?}");
    }
}

#[test]
fn layers_apply_after_the_blends_by_number_and_only_where_they_have_keys() {
    let (mut scene, root) = scene_with(crane());
    let held = |clip, layer, mode| Play::new(clip).time(1.0).speed(0.0).layer(layer).mode(mode);
    scene
        .play(root, held(LIFT, 2, Mode::Override).weight(0.25))
        .unwrap();
    scene.play(root, held(SLIDE, 9, Mode::Blend)).unwrap();
    // The base is ¾ (10, 0, 0) + ¼ (0, 4, 0), and the arm ¼ (0, 1, 0).
    assert_near(hand(&scene, root), [7.5, 1.25, 1.0]);
    scene.play(root, held(SLIDE, 1, FIRST)).unwrap();
    assert_near(hand(&scene, root), [15.0, 1.25, 1.0]);
    scene.stop_layer(root, 1, 0.0).unwrap();
    scene.play(root, held(SLIDE, 3, FIRST)).unwrap();
    assert_near(hand(&scene, root), [17.5, 1.25, 1.0]);
    scene
        .play(root, held(TURN, 4, Mode::Override).time(2.0).looped(false))
        .unwrap();
    assert_near(hand(&scene, root), [18.5, 1.25, 0.0]);
}

#[test]
fn by_way_of_the_rest_pose_a_blend_never_flips_as_two_clips_pass_half_a_turn_apart() {
    let model = one_bone(
        Pose::IDENTITY,
        [
            vec![yawing(0, 1.0, &[60.0, 120.0])],
            vec![yawing(0, 1.0, &[-60.0, -120.0])],
        ],
    );
    for mode in [Mode::Blend, Mode::Override] {
        let mean = |time, blending| {
            let first =
                ClipSample::new(0, time).with_weight(if mode == Mode::Blend { 0.5 } else { 1.0 });
            let both = [
                first,
                ClipSample::new(1, time).with_weight(0.5).with_mode(mode),
            ];
            angle(
                local(&model, &both.map(|sample| sample.with_blending(blending))).rotation,
                yaw(0.0),
            )
        };
        assert!(mean(0.4, Blending::Shortest) < 1e-6 && mean(0.6, Blending::Shortest) > 179.999);
        assert!((0..=20).all(|key| mean(f64::from(key) / 20.0, Blending::ViaRest) < 1e-6));
    }
}

/// Four bones, and clips of 1 s that loop cleanly, stay within 1 and 30° of rest, and each lack some tracks.
fn supple(rng: &mut Rng) -> Model {
    let clips = (0..3).map(|_| {
        let mut tracks = Vec::new();
        for bone in 0..4 {
            let mut keys = |channel, key: &dyn Fn(Pose) -> Vec<f64>| {
                let [ends, middle] = [(); 2].map(|()| key(random_pose(rng)));
                let values = [&ends[..], &middle, &ends].concat();
                tracks.extend((pick(rng, 3) > 0).then(|| {
                    Track::new(
                        bone,
                        channel,
                        Interpolation::Linear,
                        [0.0, 0.5, 1.0],
                        values,
                    )
                }));
            };
            keys(Channel::Position, &|pose| pose.position.to_array().into());
            keys(Channel::Rotation, &|pose| {
                axis_angle(pose.position, pose.position.x).to_array().into()
            });
        }
        Clip::new("", tracks).with_duration(1.0)
    });
    let clips = clips.collect();
    let chain = (0..4usize).map(|bone| {
        bone.checked_sub(1)
            .into_iter()
            .fold(Bone::new(Pose::IDENTITY), Bone::with_parent)
    });
    Model::new(chain.collect(), clips).unwrap()
}

#[test]
fn no_bone_pops_when_any_layer_fades_in_out_or_over() {
    const DT: f64 = 1.0 / 2000.0;
    for seed in 0..20 {
        let rng = &mut Rng::new(seed);
        let model = supple(rng);
        let (mut scene, root) = scene_with(model.clone());
        let mut before = [Pose::IDENTITY; 4];
        let mut kept = (scene.snapshot(), before);
        for _ in 0..8000 {
            let (layer, fade) = (pick(rng, 3) as u32, 0.2 + 0.3 * rng.next_f64());
            let play = Play::new(pick(rng, 3))
                .layer(layer)
                .fade(fade)
                .mode(random_mode(rng))
                .weight(rng.next_f64());
            let play = play
                .mask(model.mask_below(pick(rng, 4)).unwrap())
                .looped(pick(rng, 2) == 0)
                .speed(2.0 * rng.next_f64() - 1.0);
            let mut most = 1e-9;
            match pick(rng, 600) {
                // Seldom enough that no layer has more than the eight clips that it can fade at once.
                0 => scene.play(root, play).unwrap(),
                3 => scene.stop_layer(root, layer, fade).unwrap(),
                4 => _ = scene.set_layer_speed(root, layer, 2.0 * rng.next_f64() - 1.0),
                5 => kept = (scene.snapshot(), before),
                6 => {
                    scene.restore(&kept.0).unwrap();
                    before = kept.1;
                }
                _ => {
                    // Three layers, each of which moves by under 4 a second and fades over 2 in 0.2 s.
                    most = 3.0 * 14.0 * DT;
                    scene.step(DT).unwrap();
                }
            }
            for (&bone, before) in scene.bones(root).iter().zip(&mut before) {
                let now = scene.local(bone).unwrap();
                let jump = now
                    .position
                    .distance(before.position)
                    .max(angle(now.rotation, before.rotation).to_radians());
                assert!(jump < most, "seed {seed}: {jump} at {}", scene.time());
                *before = now;
            }
        }
    }
}

#[test]
fn several_offsets_by_index_are_the_same_as_one_at_a_time_by_name_or_else_none() {
    let rng = &mut Rng::new(3);
    let (mut batched, root) = scene_with(random_model(rng));
    batched.play(root, Play::new(0).time(0.4)).unwrap();
    let mut single = batched.clone();
    for _ in 0..20 {
        let offsets = [(); 8].map(|()| {
            (
                pick(rng, BONES),
                (pick(rng, 3) > 0).then(|| random_pose(rng)),
            )
        });
        batched.set_bone_offsets(root, &offsets).unwrap();
        for (bone, offset) in offsets {
            single
                .set_bone_offset(root, &format!("b{bone}"), offset)
                .unwrap();
        }
        // This poses every bone afresh.
        single.set_layer_weight(root, 0, 1.0).unwrap();
        assert!(
            batched
                .set_bone_offsets(root, &[(0, Some(random_pose(rng))), (BONES, None)])
                .is_err()
        );
        assert_eq!(batched.digest(), single.digest());
        assert_eq!(
            batched.bone_ahead(root, 7, 0.1),
            single.socket_ahead(root, "b7", 0.1)
        );
    }
}
