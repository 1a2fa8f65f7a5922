//! What the runner keeps between steps, held to a copy that has to work it all out anew.

use crate::support::*;

/// Keeps its node halfway between two others, and a third node on the first.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Between([NodeId; 3]);

impl CustomDriver for Between {
    fn reads(&self) -> Vec<NodeId> {
        self.0[..2].to_vec()
    }

    fn writes(&self) -> Vec<NodeId> {
        vec![self.0[2]]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        if let [Some(a), Some(b), _] = self.0.map(|other| context.world_pose(other)) {
            context.set_world_position(node, a.position.midpoint(b.position));
            context.set_world_position(self.0[2], a.position);
        }
    }
}

/// One edit of a link. Most point to lower handles, so that loops are rare and orders can be mended.
fn edit(scene: &mut Scene, dice: &mut Dice) -> Outcome {
    let nodes = Vec::from_iter(scene.nodes());
    let place = dice.0.usize(1..nodes.len());
    let others = if dice.0.u8(..12) == 0 {
        &nodes
    } else {
        &nodes[..place]
    };
    let (node, [a, b]) = (nodes[place], [(); 2].map(|()| dice.pick(others)));
    let follow = Follow::new(a).snap_position(true).offset(dice.point(2.0));
    match dice.0.u8(..16) {
        0 | 1 => scene.set_follow(node, follow),
        2 => scene.set_follow(node, follow.half_life(0.2).look_at(true)),
        3 => scene.set_follow(node, Follow::new(a).ride(true)),
        4 => scene.set_follow(node, None).and(scene.set_tow(node, None)),
        5 => scene.set_tow(node, Tow::new(a, 2.0)),
        6 => scene.attach(node, a, Keep::Local),
        7 => scene.attach(node, a, Keep::World),
        8 => scene.detach(node, Keep::Local),
        9 => {
            scene.set_path(node, "go", Path::new(40.0).to(a))?;
            scene.activate_path(node, "go")
        }
        10 => {
            let rigged = scene.nodes().find(|&node| scene.reaches(node).count() > 0);
            scene.set_reaches(rigged.unwrap_or(node), [Reach::new(a)])
        }
        11 => scene.set_aims(node, dice.0.bool().then(|| Aim::new(a).half_life(0.1))),
        12 if dice.0.bool() => scene.set_driver(node, Between([a, b, nodes[nodes.len() - 1]])),
        12 => scene.remove_driver::<Between>(node),
        13 => scene.teleport_turned(node, dice.point(9.0), dice.pose(1.0).rotation),
        14 => scene.record_window(node, dice.0.bool().then_some(0.1)),
        _ => {
            scene.despawn(node)?;
            scene.spawn(dice.pose(5.0)).map(drop)
        }
    }
}

#[test]
fn a_scene_that_mends_its_order_matches_one_that_builds_it_after_every_edit() -> Outcome {
    for seed in 0..60 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        scene.register_driver::<Between>("between")?;
        for _ in 0..30 {
            let node = mover(&mut scene, dice.point(1.0));
            scene.set_local(node, dice.pose(5.0))?;
        }
        let mut copy = scene.clone();
        for tick in 0..80 {
            for _ in 0..dice.0.u8(..4) {
                let seed = dice.0.u64(..);
                copy.restore(&copy.snapshot())?;
                let outcome = edit(&mut scene, &mut Dice::new(seed));
                assert_eq!(outcome, edit(&mut copy, &mut Dice::new(seed)));
            }
            assert_eq!(scene.state_digest(), copy.state_digest(), "{seed}, {tick}");
            copy.restore(&copy.snapshot())?;
            scene.step(0.05)?;
            copy.step(0.05)?;
            assert_eq!(scene.digest(), copy.digest(), "{seed}, {tick}");
        }
    }
    Ok(())
}

#[test]
fn an_attach_is_a_jump_for_the_recorded_follower_of_a_node_far_below() -> Outcome {
    for depth in [0, 3, 40] {
        let mut scene = Scene::new();
        let (prop, hand) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(8.0, 0.0, 0.0))?);
        let tip = (0..depth).try_fold(prop, |above, _| scene.spawn_child(above, ORIGIN))?;
        let light = follower(&mut scene, ORIGIN, Follow::new(tip).snap_position(true));
        scene.record_history(light, 5.0)?;
        scene.step(1.0)?;
        scene.attach(prop, hand, Keep::Local)?;
        scene.step(1.0)?;
        assert_near(scene.pose_at(light, 1.5).unwrap().position, [0.0; 3]);
        assert_at(&scene, light, [8.0, 0.0, 0.0]);
    }
    Ok(())
}

/// The motion of an ancestor that they share carries both already, and must not be added again.
#[test]
fn a_rider_anywhere_in_a_deep_tree_moves_once_with_its_deck() -> Outcome {
    let (mut scene, mut dice) = (Scene::new(), Dice::new(5));
    let mut nodes = vec![mover(&mut scene, DVec3::X), mover(&mut scene, DVec3::X)];
    for _ in 0..300 {
        let parent = dice.pick(&nodes[nodes.len().saturating_sub(4)..]);
        nodes.push(scene.spawn_child(parent, ORIGIN)?);
    }
    for round in 0..3 {
        let mut riders = Vec::new();
        for _ in 0..100 {
            let [parent, deck] = [(); 2].map(|()| dice.pick(&nodes));
            let rider = scene.spawn_child(parent, ORIGIN)?;
            scene.set_follow(rider, Follow::new(deck).ride(true))?;
            let root = |node| scene.spatial().ancestors(node).last().unwrap_or(node);
            let moved = if root(parent) == root(deck) { 1.0 } else { 2.0 };
            riders.push((rider, position(&scene, rider) + DVec3::X * moved));
        }
        scene.step(1.0)?;
        for (rider, expected) in riders {
            assert_at(&scene, rider, expected);
            scene.despawn(rider)?;
        }
        scene.attach(nodes[50 + 80 * round], nodes[round % 2], Keep::Local)?;
    }
    Ok(())
}
