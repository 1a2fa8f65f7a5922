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

#[test]
fn a_field_holds_what_its_builder_was_given_and_can_be_edited() {
    let (mut scene, node) = one_node();
    scene.set_boom(node, Boom::new([0.0; 3]).yaw(0.5)).unwrap();
    let mut boom = scene.boom(node).unwrap().clone();
    assert_eq!((boom.yaw, boom.length, boom.radius), (0.5, 5.0, 0.2));
    boom.yaw += 0.25;
    scene.set_boom(node, boom.clone()).unwrap();
    boom.half_life = -1.0;
    let refusal = scene.set_boom(node, boom).unwrap_err();
    assert!(matches!(
        refusal,
        Error::Invalid {
            field: "half_life",
            ..
        }
    ));
    let boom = scene.boom(node).unwrap();
    assert_eq!((boom.yaw, boom.half_life), (0.75, 0.0));

    let slide = Tween::move_to([4.0, 0.0, 0.0], 2.0);
    assert_eq!(
        (slide.motion, slide.seconds),
        (TweenMotion::Move([4.0, 0.0, 0.0].into()), 2.0)
    );
    let rock = Obstacle::sphere(3.0);
    assert_eq!(
        (rock.sphere_radius(), rock.half_extents()),
        (Some(3.0), None)
    );
    let trail = Trail::by_distance(5.0);
    assert_eq!((trail.is_by_distance(), trail.spacing), (true, 5.0));
}

#[test]
fn editing_a_copy_of_a_follow_leaves_the_original_and_a_default_is_no_edit() {
    let (_, node) = one_node();
    let damped = Follow::new(node).half_life(0.5);
    let mut copy = damped.clone();
    copy.half_life = 0.0;
    assert_eq!(damped.half_life, 0.5);
    assert_ne!(copy, damped);
    assert_eq!(copy, Follow::new(node));
    let stored = |follow| postcard::to_allocvec(follow).unwrap();
    assert_eq!(stored(&copy), stored(&Follow::new(node)));
}

#[test]
fn a_path_gives_back_its_waypoints_and_their_controls() {
    let (_, node) = one_node();
    let hand = Target::socket(node, "hand").offset([0.0, 1.0, 0.0]);
    let spot = Spot::new(0.25, 0.5, 0.0);
    let path = Path::new(1.0)
        .to(hand)
        .curve_to(Target::node(node).spot(spot), [[1.0; 3], [2.0; 3]]);
    let legs = path
        .waypoints()
        .map(|(end, controls)| (end, Vec::from_iter(controls)));
    let [(first, none), (second, controls)] = &Vec::from_iter(legs)[..] else {
        panic!("there are two legs");
    };
    assert_eq!(
        (first.base_node(), first.socket_name()),
        (Some(node), Some("hand"))
    );
    assert_eq!(
        (first.local_point(), none.len()),
        (Some([0.0, 1.0, 0.0].into()), 0)
    );
    assert_eq!(
        (second.surface_spot(), second.local_point()),
        (Some(spot), None)
    );
    assert_eq!(
        controls,
        &[&Target::point([1.0; 3]), &Target::point([2.0; 3])]
    );
    assert_eq!(controls[0].base_node(), None);
}
