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
            let read = |scene: &Scene| -> Vec<_> {
                nodes
                    .iter()
                    .map(|&node| bits(scene.world_matrix(node)))
                    .collect()
            };
            let before = read(&scene);
            scene.update();
            assert!(
                before == read(&scene),
                "{kernel:?} on {threads} threads, {moving} moving"
            );
        }
    }
    Ok(())
}

#[test]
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
