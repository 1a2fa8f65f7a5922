//! Whatever is set can be read back.

use towline::model::{Bone, Channel, Clip, Interpolation, Track};
use towline::*;

fn one_node() -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let node = scene.spawn(Pose::IDENTITY).unwrap();
    (scene, node)
}

#[test]
fn paths_are_read_back_by_name() {
    let (mut scene, node) = one_node();
    let [out, home] = [2.0, 3.0].map(|speed| Path::new(speed).to([1.0, 0.0, 0.0]));
    scene.set_path(node, "out", out.clone()).unwrap();
    scene.set_path(node, "home", home.clone()).unwrap();
    assert_eq!(scene.path(node, "out"), Some(&out));
    assert_eq!(scene.path(node, "away"), None);
    assert!(scene.paths(node).eq([("home", &home), ("out", &out)]));
    scene.despawn(node).unwrap();
    assert_eq!(scene.paths(node).count(), 0);
}

#[test]
fn tweens_are_read_back_until_they_finish() {
    let (mut scene, node) = one_node();
    let grow = Tween::scale_to([2.0; 3], 1.0);
    let slide = Tween::move_to([4.0, 0.0, 0.0], 2.0);
    scene.tween(node, grow).unwrap();
    scene.tween(node, slide).unwrap();
    scene.step(0.75).unwrap();
    assert!(scene.tweens(node).eq([(slide, 0.75), (grow, 0.75)]));
    scene.step(0.75).unwrap();
    assert!(scene.tweens(node).eq([(slide, 1.5)]));
}

#[test]
fn a_layer_is_read_back_as_it_plays_now() {
    let (mut scene, node) = one_node();
    let keys = vec![0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    let track = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 4.0],
        keys,
    );
    let model = Model::new(
        vec![Bone::new(Pose::IDENTITY)],
        vec![Clip::new("walk", vec![track])],
    );
    scene.set_model(node, model.unwrap()).unwrap();
    let play = Play::new(0).layer(3).speed(2.0).looped(false).fade(1.0);
    scene.play(node, play.clone()).unwrap();
    scene.step(0.25).unwrap();
    scene.set_layer_weight(node, 3, 0.5).unwrap();
    assert_eq!(scene.layer(node, 3), Some(play.time(0.5).weight(0.5)));
    assert_eq!(scene.layer(node, 0), None);
    scene.stop_layer(node, 3, 1.0).unwrap();
    assert_eq!(scene.layer(node, 3), None);

    let motion = RootMotion::new(0).external(true).turn(false).height(true);
    scene.set_root_motion(node, motion.clone()).unwrap();
    assert_eq!(scene.root_motion(node), Some(motion));
}

#[test]
fn gates_obstacles_and_trails_are_read_back() {
    let (mut scene, node) = one_node();
    let read = |scene: &Scene| (scene.gate(node), scene.obstacle(node), scene.trail(node));
    assert_eq!(read(&scene), (None, None, None));
    let (gate, rock) = (Gate::new(2, 3.0), Obstacle::sphere(4.0));
    let trail = Trail::by_distance(5.0);
    scene.set_gate(node, gate).unwrap();
    scene.set_obstacle(node, rock).unwrap();
    scene.set_leader(node, trail).unwrap();
    assert_eq!(read(&scene), (Some(gate), Some(rock), Some(trail)));
}
