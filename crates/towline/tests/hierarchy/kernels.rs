use towline::glam::{DQuat, DVec3};
use towline::{Keep, Kernel, NodeId, Pose, Scene};

use crate::{Outcome, bits, random_pose};

/// 40,000 nodes, which is enough for threads: one bushy tree and many small ones, with links both ways.
fn forest(rng: &mut fastrand::Rng) -> Result<(Scene, Vec<NodeId>), towline::Error> {
    let mut scene = Scene::new();
    let mut nodes: Vec<_> = (0..40_000)
        .map(|_| scene.spawn(random_pose(rng)))
        .collect::<Result<_, _>>()?;
    rng.shuffle(&mut nodes[10_000..]);
    let parent = |index: usize| {
        if index < 20_000 {
            (index - 1) / 3
        } else {
            index - 1
        }
    };
    let links: Vec<_> = (1..nodes.len())
        .filter(|index| index % 40 != 0)
        .map(|index| (nodes[index], nodes[parent(index)]))
        .collect();
    scene.set_parents(&links)?;
    Ok((scene, nodes))
}

fn update_changes_no_bit(scene: &mut Scene) -> bool {
    let read = |scene: &Scene| -> Vec<_> {
        scene
            .nodes()
            .map(|node| bits(scene.world_matrix(node)))
            .collect()
    };
    let before = read(scene);
    scene.update();
    before == read(scene)
}

#[test]
fn every_kernel_and_thread_count_gives_the_bits_of_a_read_before_the_update() -> Outcome {
    for (kernel, threads) in [
        (Kernel::Portable, 1),
        (Kernel::Auto, 1),
        (Kernel::Auto, 2),
        (Kernel::Portable, 3),
        (Kernel::Auto, usize::MAX),
    ] {
        let mut rng = fastrand::Rng::with_seed(7);
        let (mut scene, nodes) = forest(&mut rng)?;
        scene.set_kernel(kernel);
        scene.set_threads(threads);
        for moving in [0, 30, 15_000] {
            for _ in 0..moving {
                scene.set_local(nodes[rng.usize(..nodes.len())], random_pose(&mut rng))?;
            }
            scene.attach(nodes[40 + moving], nodes[39_999], Keep::World)?;
            assert!(
                update_changes_no_bit(&mut scene),
                "{kernel:?} on {threads} threads, {moving} moving"
            );
        }
    }
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs threads")]
fn stale_reads_work_from_many_threads_at_once() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::IDENTITY)?;
    let leaf = scene.spawn_child(root, Pose::at(1.0, 0.0, 0.0))?;
    scene.set_position(root, [2.0, 0.0, 0.0])?;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(scene.world_pose(leaf), Some(Pose::at(3.0, 0.0, 0.0))));
        }
    });
    Ok(())
}

#[test]
fn writing_by_scan_equals_writing_by_handle() -> Outcome {
    for (kernel, threads) in [(Kernel::Auto, 1), (Kernel::Portable, 2), (Kernel::Auto, 3)] {
        let mut rng = fastrand::Rng::with_seed(8);
        let (mut by_handle, mut nodes) = forest(&mut rng)?;
        for _ in 0..200 {
            nodes.push(by_handle.spawn(random_pose(&mut rng))?);
        }
        by_handle.despawn(nodes[77])?;
        by_handle.remove_pose(nodes[5])?;
        by_handle.take_changes().for_each(drop);
        let mut by_scan = by_handle.clone();
        by_scan.set_kernel(kernel);
        by_scan.set_threads(threads);

        let mut poses: Vec<_> = nodes
            .iter()
            .map(|_| rng.bool().then(|| random_pose(&mut rng)))
            .collect();
        poses[5] = Some(Pose::IDENTITY);
        // Each of the ten numbers alone: changed, zero, negative and not finite.
        let values = [1e-9, 0.0, -1.0, f64::NAN, f64::INFINITY];
        for (index, pose) in poses[100..600].iter_mut().enumerate() {
            let Pose {
                position,
                rotation,
                scale,
            } = by_handle.local(nodes[100 + index]).unwrap();
            let mut numbers = [
                &position.to_array()[..],
                &rotation.to_array(),
                &scale.to_array(),
            ]
            .concat();
            let value = values[index / 10 % 5];
            numbers[index % 10] = if value == 1e-9 {
                numbers[index % 10] + value
            } else {
                value
            };
            *pose = Some(Pose::new(
                DVec3::from_slice(&numbers),
                DQuat::from_slice(&numbers[3..]),
                DVec3::from_slice(&numbers[7..]),
            ));
        }
        let pose_of = |node: NodeId| poses[node.index() as usize];
        let mut outcome = Ok(());
        for node in by_handle.nodes().collect::<Vec<_>>() {
            outcome =
                outcome.and(pose_of(node).map_or(Ok(()), |pose| by_handle.set_local(node, pose)));
        }
        assert!(outcome.is_err() && by_scan.set_locals_with(pose_of).is_err());
        assert!(by_scan.take_changes().eq(by_handle.take_changes()));
        assert_eq!(by_scan.digest(), by_handle.digest());
    }
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn reads_stay_right_after_a_panic_in_a_scan() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn(Pose::IDENTITY)?;
    let leaf = scene.spawn_child(root, Pose::at(1.0, 0.0, 0.0))?;
    scene.update();
    let scan = || {
        scene.set_locals_with(|node| {
            assert_eq!(node, root, "the caller's own bug");
            Some(Pose::at(2.0, 0.0, 0.0))
        })
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(scan)).is_err());
    assert_eq!(scene.world_pose(leaf), Some(Pose::at(3.0, 0.0, 0.0)));
    Ok(())
}

#[test]
fn sweeps_stay_right_when_nodes_become_roots_or_move_to_the_top_between_them() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(9);
    let (mut scene, nodes) = forest(&mut rng)?;
    scene.set_threads(2);
    for round in 0..6 {
        scene.update();
        for _ in 0..50 {
            let node = nodes[rng.usize(5000..nodes.len())];
            match rng.bool() {
                true => scene.detach(node, Keep::Local)?,
                false => scene.attach(node, nodes[rng.usize(..4)], Keep::Local)?,
            }
        }
        // With every root, all nodes are composed; with the first alone, only those marked.
        let roots: Vec<_> = scene
            .nodes()
            .filter(|&node| scene.parent(node).is_none())
            .collect();
        for &root in &roots[..if round % 2 == 0 { roots.len() } else { 1 }] {
            scene.set_local(root, random_pose(&mut rng))?;
        }
        assert!(update_changes_no_bit(&mut scene), "round {round}");
    }
    Ok(())
}

#[test]
fn a_sweep_on_threads_lists_exactly_the_nodes_at_or_below_a_write() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(10);
    let (mut scene, nodes) = forest(&mut rng)?;
    scene.set_threads(3);
    scene.take_changes().for_each(drop);
    let mut written = vec![false; nodes.len()];
    for &node in nodes[10_000..].iter().step_by(3) {
        scene.set_local(node, random_pose(&mut rng))?;
        written[node.index() as usize] = true;
    }
    let has_moved = |&node: &NodeId| {
        std::iter::successors(Some(node), |&below| scene.parent(below))
            .any(|above| written[above.index() as usize])
    };
    let expected: Vec<_> = scene.nodes().filter(has_moved).collect();
    assert!(expected.len() < 30_000);
    let listed = scene.take_changes().map(|change| change.node());
    assert!(listed.eq(expected));
    Ok(())
}
