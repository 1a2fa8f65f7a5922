use towline::glam::DAffine3;
use towline::model::{Mode, Reference};
use towline::{BlendClip, ClipSample, Play, Pose, RootMotion, Scene};

use crate::rigs::crane;

#[test]
fn sampling_stepping_and_socket_queries_do_not_allocate() {
    let model = crane();
    let turn = model.clip_index("turn").unwrap();
    let samples = [
        ClipSample::new(turn, 0.2),
        ClipSample::new(turn, 0.7).with_mask(model.mask(|_| true)),
    ];

    let mut scene = Scene::new();
    let [alone, fading, hosted, blended] = [(); 4].map(|()| {
        let root = scene.spawn(Pose::IDENTITY).unwrap();
        scene.set_model(root, model.clone()).unwrap();
        scene.play(root, Play::new(turn)).unwrap();
        root
    });
    scene
        .play(fading, Play::new(turn).time(0.5).fade(1000.0))
        .unwrap();
    for (layer, mode) in [(1, Mode::Override), (2, Mode::Additive(Reference::First))] {
        scene
            .play(fading, Play::new(0).layer(layer).mode(mode).weight(0.5))
            .unwrap();
    }
    scene
        .set_root_motion(fading, RootMotion::new("base"))
        .unwrap();
    scene.record_history(fading, 1.0).unwrap();
    let gaits = [BlendClip::new(0_usize, 0.0), BlendClip::new(turn, 20.0)];
    scene
        .set_model(blended, model.clone().expanded(false))
        .unwrap();
    scene.play(blended, Play::blend(gaits)).unwrap();
    let mut matrices = Vec::new();
    let mut frame = || {
        scene
            .export_bones(&[alone, blended], [0.0; 3], &mut matrices)
            .unwrap();
        scene.socket(blended, "hand").unwrap();
        scene.set_layer_at(blended, 0, scene.time()).unwrap();
        scene.set_clip_samples(hosted, &samples).unwrap();
        scene
            .set_bone_offsets(hosted, &[(1, Some(Pose::at(1.0, 0.0, 0.0))), (2, None)])
            .unwrap();
        scene.step(0.01).unwrap();
        model.pose(&samples, &mut [DAffine3::IDENTITY; 3]).unwrap();
        model.sample(&samples, &mut [Pose::IDENTITY; 3]).unwrap();
        model.socket("hand", &samples).unwrap();
        scene.socket(alone, "hand").unwrap();
        scene
            .socket_at(fading, "hand", scene.time() - 0.005)
            .unwrap();
        scene.socket_ahead(fading, "hand", 0.1).unwrap();
    };
    // The history fills up, and buffers reach their size.
    (0..700).for_each(|_| frame());

    let used = allocation_counter::measure(|| (0..200).for_each(|_| frame()));
    assert_eq!(used.count_total, 0);
}
