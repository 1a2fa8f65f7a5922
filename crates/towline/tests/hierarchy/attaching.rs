use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use towline::EventKind::{Attached, Despawned, Detached, Refused};
use towline::{Command, Error, Keep, Pose, Scene};

use crate::{Outcome, assert_near, bits, events};

#[test]
fn each_way_to_attach_keeps_what_it_says() -> Outcome {
    let cases = [
        (Keep::World, [1.0, 0.0, 0.0], 0.0, 1.0),
        (Keep::Position, [1.0, 0.0, 0.0], FRAC_PI_2, 2.0),
        (Keep::Local, [10.0, 2.0, 0.0], FRAC_PI_2, 2.0),
        (
            Keep::At([0.0, 3.0, 0.0].into()),
            [4.0, 0.0, 0.0],
            FRAC_PI_2,
            2.0,
        ),
    ];
    for (keep, position, angle, scale) in cases {
        let mut scene = Scene::new();
        let parent = scene.spawn(
            Pose::at(10.0, 0.0, 0.0)
                .with_angle(FRAC_PI_2)
                .with_scale([2.0; 3]),
        )?;
        let child = scene.spawn(Pose::at(1.0, 0.0, 0.0))?;
        scene.attach(child, parent, keep)?;
        assert_near(scene.world_position(child), position);
        assert_near(scene.world_pose(child).map(|pose| pose.scale), [scale; 3]);
        assert!((scene.world_angle(child).unwrap() - angle).abs() < 1e-12);
    }
    Ok(())
}

#[test]
fn only_a_real_change_of_parent_raises_events() -> Outcome {
    let mut scene = Scene::new();
    let (a, b, child) = (
        scene.spawn(Pose::IDENTITY)?,
        scene.spawn(Pose::IDENTITY)?,
        scene.spawn(Pose::IDENTITY)?,
    );
    scene.detach(child, Keep::World)?;
    scene.attach(child, a, Keep::World)?;
    scene.attach(child, a, Keep::Local)?;
    scene.attach(child, b, Keep::World)?;
    scene.detach(child, Keep::World)?;
    let want = [
        (Attached, child, Some(a)),
        (Detached, child, Some(a)),
        (Attached, child, Some(b)),
        (Detached, child, Some(b)),
    ];
    assert_eq!(events(&mut scene), want);
    Ok(())
}

#[test]
fn orphan_keeps_its_sheared_world_matrix_to_the_bit() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(
        Pose::at(0.1, 0.2, 0.3)
            .with_angle(0.3)
            .with_scale([2.0, 1.0, -0.7]),
    )?;
    let child = scene.spawn(Pose::at(1.0, 0.0, 0.0).with_angle(FRAC_PI_4))?;
    let owned = scene.spawn_child(parent, Pose::IDENTITY)?;
    scene.attach(child, parent, Keep::Local)?;
    let before = bits(scene.world_matrix(child));
    events(&mut scene);
    scene.despawn(parent)?;
    assert_eq!(bits(scene.world_matrix(child)), before);
    assert!(!scene.world_fit(child).unwrap().is_exact());
    assert_eq!(
        events(&mut scene),
        [
            (Detached, child, Some(parent)),
            (Despawned, owned, None),
            (Despawned, parent, None)
        ]
    );
    Ok(())
}

#[test]
fn refused_links_leave_the_scene_unchanged() -> Outcome {
    let mut scene = Scene::new();
    let a = scene.spawn(Pose::at(1.0, 0.0, 0.0))?;
    let b = scene.spawn_child(a, Pose::at(1.0, 0.0, 0.0))?;
    let c = scene.spawn_child(b, Pose::at(1.0, 0.0, 0.0))?;
    let flat = scene.spawn(Pose::IDENTITY.with_angle(0.4).with_scale([1.0, 0.0, 1.0]))?;
    let under_flat = scene.spawn_child(flat, Pose::IDENTITY.with_angle(0.7))?;
    let digest = scene.digest();

    let cycle = Err(Error::Cycle {
        members: vec![a, c, b],
    });
    assert_eq!(scene.attach(a, c, Keep::Local), cycle);
    assert_eq!(scene.set_owner(a, c), cycle);
    assert_eq!(scene.set_parents(&[(flat, a), (a, c)]), cycle);
    assert_eq!(
        scene.attach(a, a, Keep::Local),
        Err(Error::Cycle { members: vec![a] })
    );
    for keep in [Keep::World, Keep::Position] {
        assert_eq!(
            scene.adopt(c, under_flat, keep),
            Err(Error::SingularParent(under_flat))
        );
    }
    assert!(scene.attach(c, a, Keep::At([f64::NAN; 3].into())).is_err());
    assert_eq!(
        (
            scene.digest(),
            scene.owner(c),
            scene.parent(flat),
            events(&mut scene)
        ),
        (digest, Some(b), None, vec![])
    );

    assert!(
        scene
            .apply(&Command::Own {
                node: a,
                by: Some(c)
            })
            .is_err()
    );
    assert_eq!(events(&mut scene), [(Refused, a, None)]);
    Ok(())
}

#[test]
fn bulk_links_may_reverse_a_chain() -> Outcome {
    let mut scene = Scene::new();
    let a = scene.spawn(Pose::at(1.0, 0.0, 0.0))?;
    let b = scene.spawn_child(a, Pose::at(2.0, 0.0, 0.0))?;
    let root = scene.spawn(Pose::at(4.0, 0.0, 0.0))?;
    scene.set_parents(&[(a, b), (b, root)])?;
    assert_near(scene.world_position(a), [7.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn the_last_pair_for_a_node_counts_whatever_the_earlier_ones_were() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut scene = Scene::new();
    let nodes = [(); 6].map(|()| scene.spawn(Pose::at(1.0, 0.0, 0.0)).unwrap());
    let mut parents = [None; 6];
    for _ in 0..3000 {
        let pairs = [(); 4].map(|()| (rng.usize(..6), rng.usize(..6)));
        let mut wanted = parents;
        pairs
            .iter()
            .for_each(|&(child, parent)| wanted[child] = Some(parent));
        let depth = |of: [Option<usize>; 6], node| {
            std::iter::successors(Some(node), |&node| of[node])
                .take(7)
                .count()
        };
        let is_forest = (0..6).all(|node| depth(wanted, node) < 7);
        let links = pairs.map(|(child, parent)| (nodes[child], nodes[parent]));
        assert_eq!(scene.set_parents(&links).is_ok(), is_forest);
        assert_eq!(scene.set_owners(&links).is_ok(), is_forest);
        parents = if is_forest { wanted } else { parents };
        for (index, &node) in nodes.iter().enumerate() {
            let below = (0..6).filter(|&child| parents[child] == Some(index));
            let below = Vec::from_iter(below.map(|child| nodes[child]));
            for tree in [scene.spatial(), scene.ownership()] {
                assert_eq!(
                    Vec::from_iter(tree.children(node).take(7)),
                    below,
                    "{pairs:?}"
                );
            }
            assert_eq!(
                scene.world_position(node).unwrap().x,
                depth(parents, index) as f64
            );
        }
        let freed = rng.usize(..6);
        scene.detach(nodes[freed], Keep::Local)?;
        scene.set_owner(nodes[freed], None)?;
        parents[freed] = None;
        if rng.bool() {
            scene.update();
        }
    }
    Ok(())
}
