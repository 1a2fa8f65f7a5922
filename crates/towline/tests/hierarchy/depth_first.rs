//! Subtrees that lie together in memory are updated by a shortcut, which edits must not outlive.

use towline::glam::DVec3;
use towline::{Keep, NodeId, Pose, Scene};

use crate::{Outcome, random_pose};

/// Small trees spawned depth first, and a chain too long to count as one run of slots.
fn depth_first_forest(rng: &mut fastrand::Rng) -> Result<Scene, towline::Error> {
    let (mut scene, mut lineage) = (Scene::new(), Vec::new());
    for index in 0..90_000 {
        if index < 20_000 && rng.u8(..4) == 0 {
            lineage.truncate(rng.usize(..=lineage.len()));
        }
        let pose = random_pose(rng).with_scale([1.0; 3]);
        lineage.push(match lineage.last() {
            Some(&parent) => scene.spawn_child(parent, pose)?,
            None => scene.spawn(pose)?,
        });
    }
    Ok(scene)
}

#[test]
fn a_few_moves_in_trees_spawned_depth_first_reach_exactly_the_nodes_below_them() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(10);
    let mut scene = depth_first_forest(&mut rng)?;
    let nodes: Vec<_> = scene.nodes().collect();
    scene.set_threads(3);
    scene.take_changes().for_each(drop);
    for round in 0..4 {
        let mut moved = vec![false; nodes.len()];
        for edit in 0..300 {
            let index = if edit == 0 {
                20_000 + round * 9000
            } else {
                rng.usize(1..20_000)
            };
            moved[index] = true;
            match edit % 10 {
                9 => scene.attach(nodes[index], nodes[rng.usize(..index)], Keep::At(DVec3::X))?,
                _ => scene.set_position(nodes[index], [rng.f64(), 0.0, 0.0])?,
            }
        }
        let listed: Vec<_> = scene.take_changes().map(|change| change.node()).collect();
        // Parents still come before their children.
        for (index, &node) in nodes.iter().enumerate() {
            let (local, parent) = (scene.local_matrix(node).unwrap(), scene.parent(node));
            moved[index] |= parent.is_some_and(|parent| moved[parent.index() as usize]);
            let world = parent.map_or(local, |parent| scene.world_matrix(parent).unwrap() * local);
            assert!(
                scene.world_matrix(node).unwrap().abs_diff_eq(world, 1e-9),
                "{node}"
            );
        }
        assert!(
            nodes
                .iter()
                .filter(|node| moved[node.index() as usize])
                .eq(&listed)
        );
    }
    Ok(())
}

/// A cart and its load, and then enough roots for the next update to sweep.
fn cart_in_a_crowd(scene: &mut Scene) -> Result<[NodeId; 2], towline::Error> {
    let cart = scene.spawn(Pose::IDENTITY)?;
    let load = scene.spawn_child(cart, Pose::IDENTITY)?;
    (0..300).try_for_each(|_| scene.spawn(Pose::IDENTITY).map(drop))?;
    Ok([cart, load])
}

#[test]
fn a_node_that_has_left_a_subtree_is_composed_before_its_new_children() -> Outcome {
    let mut scene = Scene::new();
    let [cart, load] = cart_in_a_crowd(&mut scene)?;
    scene.update();
    scene.detach(load, Keep::Local)?;
    let label = scene.spawn_child(load, Pose::at(0.0, 1.0, 0.0))?;
    scene.set_position(cart, [5.0, 0.0, 0.0])?;
    scene.set_position(load, [2.0, 0.0, 0.0])?;
    scene.update();
    assert_eq!(scene.world_pose(label), Some(Pose::at(2.0, 1.0, 0.0)));
    Ok(())
}

#[test]
fn a_child_that_a_restore_brings_back_rides_again() -> Outcome {
    let mut scene = Scene::new();
    let [cart, _] = cart_in_a_crowd(&mut scene)?;
    let rider = scene.spawn_child(cart, Pose::at(0.0, 1.0, 0.0))?;
    let snapshot = scene.snapshot();
    scene.detach(rider, Keep::Local)?;
    scene.update();
    scene.restore(&snapshot)?;
    scene.update();
    scene.set_position(cart, [5.0, 0.0, 0.0])?;
    scene.update();
    assert_eq!(scene.world_pose(rider), Some(Pose::at(5.0, 1.0, 0.0)));
    Ok(())
}
