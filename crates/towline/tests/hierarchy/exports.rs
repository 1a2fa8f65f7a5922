//! Passes over the whole scene, held to writes by handle and to reads before any update.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fastrand::Rng;
use towline::glam::{DMat4, DVec3};
use towline::{Error, Export, Follow, Inherit, Keep, Kernel, NodeId, Pose, Scene};

use crate::{Outcome, bits, random_pose, random_rotation, random_vector};

const KERNELS: [(Kernel, usize); 3] = [(Kernel::Auto, 1), (Kernel::Auto, 2), (Kernel::Portable, 3)];

fn plain_pose(rng: &mut Rng) -> Pose {
    let scale = DVec3::ONE + random_vector(rng) * 0.01;
    Pose::new(random_vector(rng), random_rotation(rng).normalize(), scale)
}

/// One large tree spawned depth first, and then lone roots, fans and limbs, `size` nodes of each.
fn forest(rng: &mut Rng, size: usize) -> Result<(Scene, Vec<NodeId>), Error> {
    let (mut scene, mut nodes, mut path) = (Scene::new(), Vec::new(), Vec::new());
    for index in 0..4 * size + 3 {
        let depth = match index / size {
            0 if rng.usize(..1 << path.len().min(9)) == 0 => path.len(),
            0 => path.len().min(rng.usize(8..12)),
            1 => 0,
            2 => usize::from(index % 11 != 0),
            _ if index % 40 == 0 => 0,
            _ => rng.usize(1..30),
        };
        path.truncate(depth);
        let node = match path.last() {
            Some(&parent) => scene.spawn_child(parent, plain_pose(rng))?,
            None => scene.spawn(plain_pose(rng))?,
        };
        path.push(node);
        nodes.push(node);
    }
    Ok((scene, nodes))
}

/// Something that a pass cannot take in its stride. Many are refused, which changes nothing.
fn disturb(scene: &mut Scene, nodes: &[NodeId], rng: &mut Rng) {
    let [node, other] = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
    _ = match rng.u8(..8) {
        0 => scene.attach(node, other, Keep::Local),
        1 => scene.attach(node, other, Keep::World),
        2 if scene.children(node).len() < 3 => scene.despawn(node),
        3 => scene.remove_pose(node),
        4 => scene.set_inherit(node, Inherit::UNSCALED),
        5 => scene.spawn_child(other, random_pose(rng)).map(drop),
        _ => scene.set_local(node, random_pose(rng)),
    };
}

/// What a node that is dead or has no pose gets.
pub(crate) const DEAD: [f32; 16] = [
    0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 1.,
];

/// By glam's arithmetic, from reads.
fn expected(scene: &Scene, origin: DVec3, len: usize) -> Vec<[u32; 16]> {
    // An empty slice is written as far as the scene has indices.
    let mut matrices = vec![[0; 16]; len];
    matrices
        .iter_mut()
        .take(scene.index_count())
        .for_each(|matrix| *matrix = DEAD.map(f32::to_bits));
    for node in scene.nodes() {
        if let Some(mut world) = scene.world_matrix(node) {
            world.translation -= origin;
            let columns = DMat4::from(world).as_mat4().to_cols_array();
            matrices[node.index() as usize] = columns.map(f32::to_bits);
        }
    }
    matrices
}

#[track_caller]
fn assert_exported(matrices: &[[f32; 16]], expected: &[[u32; 16]], context: &str) {
    let differs = |(got, want): (&[f32; 16], &[u32; 16])| got.map(f32::to_bits) != *want;
    assert_eq!(
        matrices.iter().zip(expected).position(differs),
        None,
        "{context}"
    );
}

#[test]
fn one_pass_gives_the_bits_and_the_changes_of_writes_by_handle() -> Outcome {
    for (kernel, threads) in KERNELS {
        let mut rng = Rng::with_seed(threads as u64);
        let (mut scene, nodes) = forest(&mut rng, 5000)?;
        scene.set_kernel(kernel);
        scene.set_threads(threads);
        scene.take_changes().for_each(drop);
        for (round, share) in [1.0, 0.9, 0.01, 1.0, 0.5, 1.0, 0.0].into_iter().enumerate() {
            for _ in 0..if round < 3 { 0 } else { 40 } {
                disturb(&mut scene, &nodes, &mut rng);
            }
            let mut pose = |_| {
                let mut pose = plain_pose(&mut rng);
                match rng.u8(..100) {
                    0 if round > 3 => pose = random_pose(&mut rng),
                    1 if round > 0 => pose.rotation = pose.rotation.as_quat().as_dquat(),
                    _ => {}
                }
                (rng.f64() < share).then_some(pose)
            };
            let poses: Vec<_> = (0..scene.index_count()).map(&mut pose).collect();
            let mut by_handle = scene.clone();
            for node in scene.nodes() {
                poses[node.index() as usize]
                    .map_or(Ok(()), |pose| by_handle.set_local(node, pose))?;
            }

            let asked: Vec<_> = poses.iter().map(|_| AtomicU32::new(0)).collect();
            let pose_of = |node: NodeId| {
                asked[node.index() as usize].fetch_add(1, Relaxed);
                poses[node.index() as usize]
            };
            let (origin, context) = (
                random_vector(&mut rng),
                format!("{threads} threads, round {round}"),
            );
            let mut matrices = vec![[7.0; 16]; poses.len()];
            let export = Export::to(&mut matrices).origin(origin);
            match round % 3 {
                0 => scene.export_with(pose_of, export)?,
                1 => scene.update_with(pose_of).and(scene.export(export))?,
                _ => scene.set_locals_with(pose_of).and(scene.export(export))?,
            }
            assert_exported(
                &matrices,
                &expected(&by_handle, origin, poses.len()),
                &context,
            );
            for node in by_handle.nodes() {
                assert_eq!(
                    bits(scene.world_matrix(node)),
                    bits(by_handle.world_matrix(node)),
                    "{context}"
                );
                assert_eq!(
                    scene.world_pose(node),
                    by_handle.world_pose(node),
                    "{context}"
                );
                assert_eq!(asked[node.index() as usize].load(Relaxed), 1, "{context}");
            }
            assert!(
                scene.take_changes().eq(by_handle.take_changes()),
                "{context}"
            );
        }
    }
    Ok(())
}

#[test]
fn exporting_only_changes_keeps_a_buffer_whole_through_edits_steps_and_restores() -> Outcome {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let (mut scene, nodes) = forest(&mut rng, 150)?;
        scene.set_kernel(KERNELS[seed as usize % 3].0);
        scene.set_follow(nodes[200], Follow::new(nodes[90]).snap_position(true))?;
        let (mut matrices, mut uploaded) = (vec![[0.0; 16]; 1000], vec![[0.0; 16]; 1000]);
        let (mut snapshot, mut origin) = (scene.snapshot(), DVec3::ZERO);
        for round in 0..120 {
            for _ in 0..rng.usize(..6) {
                disturb(&mut scene, &nodes, &mut rng);
            }
            match rng.u8(..12) {
                0 => snapshot = scene.snapshot(),
                1 => scene.restore(&snapshot)?,
                2 => scene.take_changes().for_each(drop),
                3 => scene.step(0.1)?,
                4 => scene.begin_step(0.1).map(|()| scene.place_followers())?,
                5 => origin = random_vector(&mut rng),
                6 | 7 => {
                    for &node in &nodes[rng.usize(..300)..] {
                        _ = scene.set_position(node, random_vector(&mut rng));
                    }
                }
                _ => {}
            }
            let want = expected(&scene, origin, 1000);
            scene.export(Export::to(&mut matrices).origin(origin).only_changed(true))?;
            for run in scene.exported() {
                uploaded[run.clone()].copy_from_slice(&matrices[run]);
            }
            let (used, spare) = uploaded.split_at(scene.index_count());
            assert_exported(used, &want, &format!("seed {seed}, round {round}"));
            // A restore may have left indices behind.
            assert!(spare.iter().all(|matrix| matrix[..15] == [0.0; 15]));
            assert_eq!(matrices, uploaded);
        }
    }
    Ok(())
}

#[test]
fn leaves_that_were_only_exported_can_be_read_followed_built_on_and_restored() -> Outcome {
    let mut rng = Rng::with_seed(6);
    let (mut scene, nodes) = forest(&mut rng, 200)?;
    let (mut twin, mut matrices) = (scene.clone(), vec![[0.0; 16]; 2000]);
    let mut snapshots = [scene.snapshot(), twin.snapshot()];
    for round in 0..60 {
        let poses: Vec<_> = (0..2000).map(|_| plain_pose(&mut rng)).collect();
        let pose_of = |node: NodeId| Some(poses[node.index() as usize]);
        scene.export_with(pose_of, Export::to(&mut matrices))?;
        for node in scene.nodes() {
            twin.set_local(node, poses[node.index() as usize])?;
        }
        for (scene, snapshot) in [&mut scene, &mut twin].into_iter().zip(&mut snapshots) {
            let mut rng = Rng::with_seed(round);
            let [node, other] = [(); 2].map(|()| nodes[rng.usize(200..600)]);
            match round % 6 {
                0 => _ = scene.spawn_child(node, Pose::at(1.0, 0.0, 0.0)),
                1 => _ = scene.attach(node, other, Keep::World),
                2 => _ = scene.set_follow(node, Follow::new(other).snap_position(true)),
                3 => *snapshot = scene.snapshot(),
                4 => disturb(scene, &nodes, &mut rng),
                _ => scene.restore(snapshot)?,
            }
            scene.step(0.1)?;
        }
        assert_eq!(scene.digest(), twin.digest(), "round {round}");
        scene.export(Export::to(&mut matrices).origin(DVec3::Y))?;
        let want = expected(&twin, DVec3::Y, twin.index_count());
        assert_exported(&matrices, &want, &format!("round {round}"));
    }
    Ok(())
}

#[test]
fn only_what_has_changed_is_written() -> Outcome {
    let mut scene = Scene::new();
    let nodes: Vec<_> = (0..200)
        .map(|_| scene.spawn(Pose::IDENTITY))
        .collect::<Result<_, _>>()?;
    scene.attach(nodes[150], nodes[63], Keep::Local)?;
    let mut matrices = vec![[0.0; 16]; 200];
    scene.export(Export::to(&mut matrices).only_changed(true))?;
    assert!(scene.exported().eq(Some(0..200)));

    matrices.fill([9.0; 16]);
    scene.set_position(nodes[63], [1.0, 2.0, 3.0])?;
    scene.despawn(nodes[64])?;
    scene.export(Export::to(&mut matrices).only_changed(true))?;
    assert!(scene.exported().eq([63..65, 150..151]));
    assert_eq!(matrices[150][12..], [1.0, 2.0, 3.0, 1.0]);
    assert_eq!((matrices[62], matrices[64]), ([9.0; 16], DEAD));

    scene.export(Export::to(&mut matrices).only_changed(true))?;
    assert_eq!(scene.exported().count(), 0);
    assert_eq!(
        scene.take_changes().len(),
        199,
        "the change list is its own"
    );
    Ok(())
}

#[test]
fn a_refused_export_changes_nothing_and_a_refused_pose_only_itself() -> Outcome {
    let mut scene = Scene::new();
    let (good, bad) = (
        scene.spawn(Pose::IDENTITY)?,
        scene.spawn(Pose::at(5.0, 0.0, 0.0))?,
    );
    let pose_of = |node| Some(Pose::at(if node == bad { f64::NAN } else { 2.0 }, 0.0, 0.0));
    let mut matrices = [[9.0; 16]; 2];
    let error = scene.export_with(pose_of, Export::to(&mut matrices[..1]));
    assert!(error.unwrap_err().to_string().contains("index_count"));
    let error = scene.export_with(pose_of, Export::to(&mut matrices).origin(DVec3::INFINITY));
    assert!(error.unwrap_err().to_string().contains("origin"));
    assert_eq!(
        (scene.local(good), matrices),
        (Some(Pose::IDENTITY), [[9.0; 16]; 2])
    );

    assert!(
        scene
            .export_with(pose_of, Export::to(&mut matrices))
            .is_err()
    );
    assert_eq!(matrices.map(|matrix| matrix[12]), [2.0, 5.0]);
    Scene::new().export(Export::to(&mut []))
}

#[test]
fn a_list_is_exported_alike_before_and_after_an_update() -> Outcome {
    for (kernel, _) in KERNELS {
        let mut rng = Rng::with_seed(4);
        let (mut scene, nodes) = forest(&mut rng, 50)?;
        scene.set_kernel(kernel);
        scene.despawn(nodes[60])?;
        scene.remove_pose(nodes[3])?;
        let (want, mut matrices) = (expected(&scene, DVec3::X, nodes.len()), vec![[1.0; 16]]);
        for when in ["before", "after"] {
            scene.export_f32(nodes.iter().copied(), DVec3::X, &mut matrices);
            assert_eq!(matrices.len(), nodes.len());
            assert_exported(&matrices, &want, when);
            scene.update();
        }
    }
    Ok(())
}

#[test]
fn a_steady_export_allocates_nothing() -> Outcome {
    let (mut scene, nodes) = forest(&mut Rng::with_seed(5), 1500)?;
    scene.attach(nodes[10], nodes[5000], Keep::Local)?;
    let mut matrices = vec![[0.0; 16]; nodes.len()];
    let mut frame = |tick: u8| {
        let pose_of = |_| Some(Pose::at(tick.into(), 0.0, 0.0));
        scene
            .export_with(pose_of, Export::to(&mut matrices))
            .unwrap();
    };
    (0..3).for_each(&mut frame);
    assert_eq!(allocation_counter::measure(|| frame(3)).count_total, 0);
    Ok(())
}

#[test]
fn no_other_export_starves_a_buffer_that_takes_only_changes() -> Outcome {
    let mut rng = Rng::with_seed(3);
    let (mut scene, nodes) = forest(&mut rng, 20)?;
    let count = scene.index_count();
    let mut buffers = vec![vec![[0.0; 16]; count]; 7];
    for round in 0..300 {
        scene.set_position(nodes[rng.usize(..count)], random_vector(&mut rng))?;
        let buffer = &mut buffers[rng.usize(..if round < 200 { 3 } else { 7 })];
        scene.export(Export::to(buffer).only_changed(rng.u8(..4) > 0))?;
        assert_exported(
            buffer,
            &expected(&scene, DVec3::ZERO, count),
            &format!("round {round}"),
        );
    }
    Ok(())
}
