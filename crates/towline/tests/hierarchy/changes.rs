use towline::glam::DVec3;
use towline::{Keep, NodeId, Pose, Scene};

use crate::Outcome;

/// Each node with the initials of its channels.
fn taken(scene: &mut Scene) -> Vec<(NodeId, String)> {
    let initials = |flags: [bool; 3]| {
        flags
            .iter()
            .zip("prs".chars())
            .filter_map(|(on, letter)| on.then_some(letter))
            .collect()
    };
    scene
        .take_changes()
        .map(|change| {
            (
                change.node(),
                initials([change.position(), change.rotation(), change.scale()]),
            )
        })
        .collect()
}

#[test]
fn channels_pass_down_and_gather_until_taken() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::IDENTITY.with_scale([2.0; 3]))?;
    let child = scene.spawn_child(root, Pose::at(1.0, 0.0, 0.0))?;
    let still = scene.spawn(Pose::IDENTITY)?;
    assert_eq!(
        taken(&mut scene),
        [
            (root, "prs".into()),
            (child, "prs".into()),
            (still, "prs".into())
        ]
    );
    scene.set_angle(root, 1.0)?;
    assert_eq!(
        taken(&mut scene),
        [(root, "r".into()), (child, "pr".into())]
    );
    scene.set_position(root, DVec3::X)?;
    scene.step(0.1)?;
    scene.set_scale(child, [3.0; 3])?;
    scene.step(0.1)?;
    assert_eq!(
        taken(&mut scene),
        [(root, "p".into()), (child, "ps".into())]
    );
    assert_eq!(taken(&mut scene), []);
    Ok(())
}

#[test]
fn turning_reports_scale_only_under_a_stretched_ancestor() -> Outcome {
    for (scale, channels) in [
        ([2.0, 2.0, 2.0], "r"),
        ([-1.0, -1.0, -1.0], "r"),
        ([2.0, 1.0, 1.0], "rs"),
    ] {
        let mut scene = Scene::new();
        let root = scene.spawn(Pose::IDENTITY.with_scale(scale))?;
        let middle = scene.spawn_child(root, Pose::IDENTITY.with_angle(0.2))?;
        let leaf = scene.spawn_child(middle, Pose::IDENTITY.with_scale([1.0, 5.0, 1.0]))?;
        taken(&mut scene);
        scene.set_angle(leaf, 1.0)?;
        assert_eq!(taken(&mut scene), [(leaf, channels.into())]);
    }
    Ok(())
}

#[test]
fn writing_what_is_there_wakes_nobody() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::at(0.1, 0.2, 0.3).with_angle(0.7))?;
    let child = scene.spawn_child(root, Pose::at(1.0, 0.0, 0.0).with_angle(0.1))?;
    taken(&mut scene);
    for node in [root, child] {
        let (local, world) = (scene.local(node).unwrap(), scene.world_pose(node).unwrap());
        scene.set_local(node, local)?;
        scene.set_local_matrix(node, scene.local_matrix(node).unwrap())?;
        scene.set_position(node, local.position)?;
        scene.set_rotation(node, local.rotation)?;
        scene.set_world(node, world)?;
        scene.set_world_position(node, world.position)?;
        scene.set_world_rotation(node, world.rotation)?;
        scene.set_world_matrix(node, scene.world_matrix(node).unwrap())?;
    }
    scene.attach(child, root, Keep::World)?;
    scene.step(1.0)?;
    assert_eq!(taken(&mut scene), []);
    Ok(())
}

#[test]
fn writing_the_same_world_pose_twice_wakes_nobody_the_second_time() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..200 {
        let mut scene = Scene::new();
        let root = scene.spawn(crate::random_pose(&mut rng))?;
        let child = scene.spawn_child(root, Pose::IDENTITY)?;
        let pose = crate::random_pose(&mut rng);
        scene.set_world(child, pose)?;
        taken(&mut scene);
        scene.set_world(child, pose)?;
        assert_eq!(taken(&mut scene), []);
    }
    Ok(())
}

#[test]
fn rough_changes_list_what_moved_with_every_channel_and_leave_nothing_behind() -> Outcome {
    let mut scene = Scene::new();
    let (ship, rock) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
    let mut moved = vec![ship];
    for _ in 0..200 {
        moved.push(scene.spawn_child(ship, Pose::IDENTITY)?);
    }
    assert_eq!(scene.take_rough_changes().len(), 202);

    scene.set_position(ship, [1.0, 0.0, 0.0])?;
    let changes = Vec::from_iter(scene.take_rough_changes());
    assert!(changes.iter().map(|change| change.node()).eq(moved));
    assert!(
        changes
            .iter()
            .all(|change| change.position() && change.rotation() && change.scale())
    );

    scene.set_position(rock, [1.0, 0.0, 0.0])?;
    let exact = Vec::from_iter(
        scene
            .take_changes()
            .map(|change| (change.node(), change.rotation())),
    );
    assert_eq!(exact, [(rock, false)]);
    Ok(())
}

#[test]
fn a_new_node_has_not_come_back_though_a_restore_rewound_its_empty_slot() -> Outcome {
    let mut scene = Scene::new();
    let first = scene.spawn(Pose::IDENTITY)?;
    scene.despawn(first)?;
    let snapshot = scene.snapshot();
    let second = scene.spawn(Pose::IDENTITY)?;
    scene.despawn(second)?;
    scene.restore(&snapshot)?;
    let third = scene.spawn(Pose::IDENTITY)?;
    let changes = scene.take_changes();
    let listed = changes.map(|change| (change.node(), change.came_back()));
    assert!(listed.eq([(third, false)]));
    Ok(())
}
