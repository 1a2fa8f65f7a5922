use towline::glam::DAffine3;
use towline::model::Bone;
use towline::{Command, EventKind, Follow, Handler, Keep, Model, Path, Play, Pose, Scene, Target};

use crate::rigs::*;

#[test]
fn a_model_expands_to_named_parented_and_owned_nodes_without_events() {
    let (mut scene, root) = scene_with(crane());
    let &[base, arm, hand] = scene.bones(root) else {
        panic!("three bones")
    };
    assert_eq!(
        [base, arm, hand].map(|bone| scene.name(bone).unwrap()),
        ["base", "arm", "hand"]
    );
    assert_eq!(
        [base, arm, hand].map(|bone| scene.parent(bone).unwrap()),
        [root, base, arm]
    );
    assert_eq!(scene.take_events().count(), 0);
    scene.despawn(root).unwrap();
    assert_eq!(scene.len(), 0);
}

#[test]
fn a_matrix_bone_keeps_its_shear() {
    let shear =
        DAffine3::from_cols_array(&[1.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 3.0]);
    let model = Model::new(vec![Bone::from_matrix(shear).with_name("slab")], Vec::new()).unwrap();
    let (mut scene, root) = scene_with(model);
    assert_eq!(scene.socket(root, "slab"), Some(shear));
    scene
        .set_bone_offset(root, "slab", Pose::at(1.0, 0.0, 0.0))
        .unwrap();
    scene.set_bone_offset(root, "slab", None).unwrap();
    assert_eq!(scene.socket(root, "slab"), Some(shear));
}

#[test]
fn children_followers_and_paths_wait_for_a_late_model_and_then_do_not_lag() {
    let mut scene = Scene::new();
    let [hat, spark, bee, root] = [(); 4].map(|()| scene.spawn(Pose::at(0.0, 1.0, 0.0)).unwrap());
    scene
        .attach_to_socket(hat, root, "hand", Keep::Local)
        .unwrap();
    scene
        .set_follow(spark, Follow::new(root).socket("hand").snap_position(true))
        .unwrap();
    scene.step(0.5).unwrap();
    assert!(scene.is_waiting(hat));
    assert_near(scene.world_position(spark).unwrap(), [0.0, 1.0, 0.0]);

    scene.set_model(root, crane()).unwrap();
    assert!(!scene.is_waiting(hat));
    assert_near(scene.world_position(hat).unwrap(), [0.0, 2.0, 1.0]);
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene
        .set_path(bee, "go", Path::new(100.0).to(Target::socket(root, "hand")))
        .unwrap();
    scene.activate_path(bee, "go").unwrap();
    scene.step(0.5).unwrap();
    assert_near(scene.world_position(hat).unwrap(), [5.0, 2.0, 1.0]);
    assert_near(scene.world_position(spark).unwrap(), [5.0, 1.0, 1.0]);
    assert_near(scene.world_position(bee).unwrap(), [5.0, 1.0, 1.0]);
}

#[test]
fn an_owned_item_dies_with_the_model_and_another_stays_where_it_was() {
    let (mut scene, root) = scene_with(crane());
    let [sword, hat] = [(); 2].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
    scene
        .adopt(sword, scene.bones(root)[2], Keep::Local)
        .unwrap();
    scene
        .attach_to_socket(hat, root, "hand", Keep::Local)
        .unwrap();
    scene.play(root, Play::new(SLIDE)).unwrap();
    scene.step(1.0).unwrap();
    scene.despawn(root).unwrap();
    scene.step(0.5).unwrap();
    assert!(!scene.contains(sword) && !scene.is_animating());
    assert_near(scene.world_position(hat).unwrap(), [10.0, 0.0, 1.0]);
}

#[test]
fn setting_the_same_model_keeps_it_playing_and_another_replaces_its_bones() {
    let model = crane();
    let (mut scene, root) = scene_with(model.clone());
    let old = scene.bones(root).to_vec();
    scene.play(root, Play::new(SLIDE).time(1.0)).unwrap();
    scene.set_model(root, model).unwrap();
    assert_eq!(
        (scene.bones(root), scene.clip_time(root)),
        (&old[..], Some(1.0))
    );

    scene.set_model(root, crane()).unwrap();
    assert!(old.iter().all(|&bone| !scene.contains(bone)));
    assert_eq!((scene.len(), scene.clip_time(root)), (4, None));
    scene.set_model(root, None).unwrap();
    assert_eq!(
        (scene.len(), scene.model(root), scene.bones(root)),
        (1, None, &[][..])
    );
}

#[test]
fn a_clip_skips_a_despawned_bone_and_the_node_that_takes_its_place() {
    let (mut scene, root) = scene_with(crane());
    scene.play(root, Play::new(LIFT)).unwrap();
    scene.despawn(scene.bones(root)[1]).unwrap();
    let newcomer = scene.spawn(Pose::at(7.0, 0.0, 0.0)).unwrap();
    scene.step(1.0).unwrap();
    assert_near(scene.world_position(newcomer).unwrap(), [7.0, 0.0, 0.0]);
    assert_near(
        scene.socket(root, "base").unwrap().translation,
        [0.0, 4.0, 0.0],
    );
    assert_eq!(
        (
            scene.socket(root, "arm"),
            scene.socket_ahead(root, "arm", 0.1)
        ),
        (None, None)
    );
}

#[test]
fn a_models_own_bone_wins_over_a_rider_of_the_same_name_until_it_is_moved_away() {
    let (mut scene, root) = scene_with(crane());
    let (bone, glove) = (
        scene.bones(root)[2],
        scene.spawn_child(root, Pose::IDENTITY).unwrap(),
    );
    scene.set_name(glove, "hand").unwrap();
    assert_eq!(scene.find_socket(root, "hand"), Some(bone));
    scene.detach(bone, Keep::World).unwrap();
    assert_eq!(scene.find_socket(root, "hand"), Some(glove));
}

#[test]
fn a_handler_for_a_model_runs_on_attaching_to_its_bone() {
    let (mut scene, root) = scene_with(crane());
    let coin = scene.spawn(Pose::IDENTITY).unwrap();
    let vanish = Handler::new(EventKind::Attached, Command::Despawn { node: coin });
    scene.add_handler(coin, vanish.for_other(root)).unwrap();
    scene
        .attach_to_socket(coin, root, "hand", Keep::Local)
        .unwrap();
    scene.step(0.1).unwrap();
    assert!(!scene.contains(coin));
}
