use towline::model::{Bone, Clip};
use towline::{Constraint, Follow, Keep, Marker, Model, Play, Pose, Target};

use crate::rigs::*;

/// A crane with no `arm`, its bones in another order, and a `slide` that is twice as fast.
fn stump() -> Model {
    let bones = vec![
        Bone::new(Pose::at(0.0, 0.0, 5.0))
            .with_name("hand")
            .with_parent(1),
        Bone::new(Pose::IDENTITY).with_name("base"),
    ];
    let clips = vec![
        Clip::new("idle", vec![]),
        Clip::new("slide", vec![moving(1, 2.0, [0.0; 3], [40.0, 0.0, 0.0])]),
    ];
    Model::new(bones, clips).unwrap()
}

#[test]
fn riders_followers_rigs_and_clips_go_over_by_name_or_wait() {
    let (mut scene, root) = scene_with(crane());
    let [sword, badge, pet, rigged] =
        [(); 4].map(|()| scene.spawn(Pose::at(0.0, 1.0, 0.0)).unwrap());
    scene
        .attach_to_socket(sword, root, "hand", Keep::Local)
        .unwrap();
    scene
        .attach_to_socket(badge, root, "arm", Keep::Local)
        .unwrap();
    scene
        .set_follow(pet, Follow::new(root).socket("hand").snap_position(true))
        .unwrap();
    scene
        .set_constraints(rigged, [Constraint::new(Target::socket(root, "hand"))])
        .unwrap();
    scene
        .set_markers(
            root,
            [
                Marker::new(SLIDE, 0.75, "clank"),
                Marker::new(TURN, 0.0, "lost"),
            ],
        )
        .unwrap();
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(0.5).unwrap();

    scene.swap_model(root, stump()).unwrap();
    scene.step(0.5).unwrap();
    assert_near(scene.world_position(sword).unwrap(), [20.0, 1.0, 5.0]);
    for node in [pet, rigged] {
        assert_near(scene.world_position(node).unwrap(), [20.0, 0.0, 5.0]);
    }
    assert_eq!(scene.awaited_socket(badge), Some("arm"));
    assert_eq!(scene.markers(root), [Marker::new(1, 0.75, "clank")]);
    assert_eq!(
        scene
            .take_events()
            .filter(|event| event.name() == Some("clank"))
            .count(),
        1
    );

    scene.swap_model(root, crane()).unwrap();
    assert_near(scene.world_position(badge).unwrap(), [10.0, 1.0, 0.0]);
    assert_eq!(scene.len(), 1 + 3 + 4);
}

#[test]
fn riders_wait_out_a_time_with_no_model_and_a_rollback_undoes_a_swap() {
    let (mut scene, root) = scene_with(crane());
    let sword = scene.spawn(Pose::at(0.0, 1.0, 0.0)).unwrap();
    scene
        .attach_to_socket(sword, root, "hand", Keep::Local)
        .unwrap();
    let snapshot = scene.snapshot();
    scene.swap_model(root, None).unwrap();
    assert!(scene.is_waiting(sword));
    scene.swap_model(root, stump()).unwrap();
    assert_near(scene.world_position(sword).unwrap(), [0.0, 1.0, 5.0]);
    scene.restore(&snapshot).unwrap();
    assert_near(scene.world_position(sword).unwrap(), [0.0, 1.0, 1.0]);
}
