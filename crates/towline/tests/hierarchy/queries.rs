use towline::{Error, Pose, Scene, TreeBuilder};

use crate::Outcome;

fn named(name: &str) -> TreeBuilder {
    TreeBuilder::new(Pose::IDENTITY).name(name)
}

#[test]
fn descendants_come_depth_first_in_both_hierarchies() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn_tree(
        &named("root")
            .child(named("a").child(named("b").tag("x").user_data(9)))
            .child(named("c")),
    )?;
    let b = scene.find("b").unwrap();
    for tree in [scene.spatial(), scene.ownership()] {
        assert_eq!(
            tree.descendants(root)
                .filter_map(|node| scene.name(node))
                .collect::<String>(),
            "abc"
        );
        assert_eq!(
            tree.ancestors(b)
                .filter_map(|node| scene.name(node))
                .collect::<String>(),
            "aroot"
        );
        assert_eq!(tree.child_count(root), 2);
    }
    assert_eq!(
        (scene.tagged("x").collect::<Vec<_>>(), scene.user_data(b)),
        (vec![b], Some(9))
    );
    scene.remove_tag(b, "x")?;
    assert!(!scene.has_tag(b, "x") && scene.tagged("x").next().is_none());
    Ok(())
}

#[test]
fn bad_tree_spawns_nothing() {
    let mut scene = Scene::new();
    assert_eq!(
        scene.spawn_tree(&named("a").child(TreeBuilder::empty().child(named("b")))),
        Err(Error::ChildOfPoseless)
    );
    assert!(
        scene
            .spawn_tree(&named("a").child(TreeBuilder::new(Pose::at(f64::NAN, 0.0, 0.0))))
            .is_err()
    );
    assert!(scene.is_empty());
}

#[test]
fn search_by_name_matches_a_search_level_by_level() -> Outcome {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(4));
    let mut nodes = vec![scene.spawn(Pose::IDENTITY)?];
    for index in 0..400usize {
        let node =
            scene.spawn_child(nodes[index.saturating_sub(rng.usize(..4))], Pose::IDENTITY)?;
        scene.set_name(node, Some("x").filter(|_| rng.u8(..30) == 0))?;
        nodes.push(node);
    }
    for &root in &nodes {
        let (mut level, mut want) = (vec![root], None);
        while want.is_none() && !level.is_empty() {
            level = level
                .iter()
                .flat_map(|&node| scene.children(node))
                .collect();
            want = level
                .iter()
                .copied()
                .filter(|&node| scene.name(node).is_some())
                .min();
        }
        assert_eq!(scene.spatial().find_descendant(root, "x"), want);
    }
    Ok(())
}

#[test]
fn walk_skips_what_dies_on_the_way() -> Outcome {
    let mut scene = Scene::new();
    let root = scene.spawn_tree(
        &named("root")
            .child(named("a").child(named("b")))
            .child(named("c"))
            .child(named("d")),
    )?;
    let (mut walk, mut seen) = (scene.spatial().walk(root), String::new());
    while let Some(node) = walk.next(&scene) {
        seen += scene.name(node).unwrap();
        scene.despawn(node)?;
        scene
            .find("c")
            .map_or(Ok(()), |unvisited| scene.despawn(unvisited))?;
    }
    assert_eq!(seen, "ad");
    Ok(())
}
