//! Chains deep enough that recursion would overflow the stack, and quadratic work would not end.

use towline::{Keep, NodeId, Pose, Scene, TreeBuilder};

use crate::{Outcome, assert_near};

const DEPTH: usize = 200_000;
const LINK: Pose = Pose::at(1.0, 0.0, 0.0);

#[test]
fn chain_of_a_million_builds_composes_and_dies() -> Outcome {
    let tree = (1..1_000_000).fold(TreeBuilder::new(LINK).name("tip"), |below, _| {
        TreeBuilder::new(LINK).child(below)
    });
    let mut scene = Scene::new();
    let root = scene.spawn_tree(&tree)?;
    let tip = scene.spatial().find_descendant(root, "tip").unwrap();
    assert_near(scene.world_position(tip), [1e6, 0.0, 0.0]);
    assert_eq!(scene.take_changes().len(), 1_000_000);
    assert_eq!(scene.ownership().descendants(root).count(), 999_999);
    assert!(scene.attach(root, tip, Keep::Local).is_err());
    scene.despawn(root)?;
    assert!(scene.is_empty());
    Ok(())
}

#[test]
fn chain_links_and_unlinks_from_either_end() -> Outcome {
    for from_the_top in [true, false] {
        let mut scene = Scene::new();
        let nodes: Vec<NodeId> = (0..DEPTH)
            .map(|index| scene.spawn(Pose::at(index as f64, 0.0, 0.0)))
            .collect::<Result<_, _>>()?;
        let order = (1..DEPTH).map(|index| if from_the_top { index } else { DEPTH - index });
        for index in order.clone() {
            scene.attach(nodes[index], nodes[index - 1], Keep::World)?;
        }
        scene.set_position(nodes[0], [1.0, 0.0, 0.0])?;
        for index in order {
            scene.despawn(nodes[index - 1])?;
        }
        assert_near(
            scene.world_position(nodes[DEPTH - 1]),
            [DEPTH as f64, 0.0, 0.0],
        );
    }
    Ok(())
}
