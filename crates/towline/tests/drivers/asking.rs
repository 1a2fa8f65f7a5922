use crate::support::*;

fn reasons(scene: &Scene, node: NodeId) -> Vec<(&'static str, Option<Idle>)> {
    let movers = scene.explain(node).unwrap().movers.into_iter();
    movers.map(|mover| (mover.driver, mover.idle)).collect()
}

#[test]
fn explanation_lists_drivers_in_order_with_why_each_is_idle() -> Outcome {
    let mut scene = Scene::new();
    let (node, ship) = (mover(&mut scene, DVec3::X), scene.spawn(ORIGIN)?);
    let (gone, bare) = (scene.spawn(ORIGIN)?, scene.spawn_empty()?);
    scene.set_aims(node, [Aim::new(ship).weight(0.0)])?;
    scene.set_follow(node, Follow::new(gone).snap_position(true))?;
    scene.set_tow(node, Tow::new(Target::socket(ship, "hook"), 1.0))?;
    scene.set_boom(node, Boom::new(bare))?;
    scene.set_on_rail(node, OnRail::new(ship))?;
    scene.set_remote(node, Remote::new())?;
    scene.attach(node, ship, Keep::World)?;
    go(&mut scene, node, Path::new(1.0).to([9.0, 0.0, 0.0]));
    scene.pause_path(node, true)?;
    scene.tween(node, Tween::move_to([0.0; 3], 9.0))?;
    assert_eq!(
        reasons(&scene, node)[2],
        ("tween", Some(Idle::Overruled("follow")))
    );
    scene.despawn(gone)?;
    let no_hook = Idle::NoSocket {
        model: ship,
        name: "hook".to_owned(),
    };
    assert_eq!(
        reasons(&scene, node),
        [
            ("parent", None),
            ("velocity", None),
            ("tween", None),
            ("path", Some(Idle::Paused)),
            ("rail", Some(Idle::Lacks(ship, "a rail"))),
            ("tow", Some(no_hook)),
            ("boom", Some(Idle::NoPose(bare))),
            ("follow", Some(Idle::TargetDead(gone))),
            ("remote", Some(Idle::Lacks(node, "samples"))),
            ("aim", Some(Idle::NoWeight)),
        ]
    );
    scene.set_car(node, Car::new(ship, 0))?;
    assert_eq!(
        reasons(&scene, node)[3],
        ("path", Some(Idle::Overruled("car")))
    );
    assert!(reasons(&scene, node).contains(&("car", Some(Idle::Lacks(ship, "a trail")))));
    assert_eq!(scene.explain(gone), None);
    Ok(())
}

#[test]
fn aim_tells_its_angles_and_reach_its_shortfall() -> Outcome {
    let mut scene = Scene::new();
    let shoulder = scene.spawn(ORIGIN)?;
    let elbow = scene.spawn_child(shoulder, Pose::at(0.0, 1.0, 0.0))?;
    let hand = scene.spawn_child(elbow, Pose::at(0.0, 0.0, 1.0))?;
    let turret = scene.spawn(ORIGIN)?;
    scene.set_reaches(hand, [Reach::new([3.0, 0.0, 4.0])])?;
    scene.set_aims(turret, [Aim::new([5.0, 0.0, 0.0]).max_turn_rate(1.0)])?;
    scene.step(1.0)?;
    let last = |scene: &Scene, node| scene.explain(node).unwrap().movers.pop().unwrap();
    assert!((last(&scene, hand).shortfall.unwrap() - 3.0).abs() < 1e-9);
    assert_eq!(last(&scene, shoulder).holder, Some(hand));
    let aim = last(&scene, turret).aim.unwrap();
    assert_near([aim.yaw, aim.pitch, aim.error], [1.0, 0.0, FRAC_PI_2 - 1.0]);
    assert!(!aim.is_limited && !aim.is_on_target());
    scene.step(1.0)?;
    assert!(last(&scene, turret).aim.unwrap().is_on_target());
    Ok(())
}

#[test]
fn difference_names_the_node_driver_and_field() -> Outcome {
    let mut scene = Scene::new();
    let (lorry, trailer) = (
        mover(&mut scene, DVec3::Z),
        scene.spawn(Pose::at(0.0, 0.0, -4.0))?,
    );
    scene.set_tow(trailer, Tow::new(lorry, 4.0))?;
    scene.step(1.0)?;
    let after = |edit: &dyn Fn(&mut Scene) -> Outcome| {
        let (mut own, mut other) = (scene.clone(), scene.clone());
        edit(&mut other).unwrap();
        [&mut own, &mut other]
            .into_iter()
            .for_each(|scene| run(scene, 1, 1.0));
        own.difference(&other)
            .map(|difference| difference.to_string())
    };
    assert_eq!(after(&|_| Ok(())), None);
    assert_eq!(
        after(&|scene| scene.set_tow(trailer, Tow::new(lorry, 3.0))).unwrap(),
        "node 1v1 differs in tow.trailers.tow.length: 4.0 against 3.0"
    );
    assert_eq!(
        after(&|scene| scene.set_scale(lorry, [1.0, 2.0, 1.0])).unwrap(),
        "node 0v1 differs in node.pose.scale.1: 1.0 against 2.0"
    );
    assert_eq!(
        after(&|scene| scene.spawn_empty().map(drop)).unwrap(),
        "node 2v1 differs in node: nothing against {…}"
    );
    assert_eq!(
        after(&|scene| scene.step(0.5)).unwrap(),
        "the scene differs in clock.time: 2.0 against 2.5"
    );
    Ok(())
}

#[test]
fn digest_of_some_nodes_sees_only_their_matrices() -> Outcome {
    let (mut server, mut client) = (Scene::new(), Scene::new());
    let sparks = client.spawn(ORIGIN)?;
    let poses = [Pose::at(1.0, 2.0, 3.0), Pose::at(4.0, 5.0, 6.0)];
    let theirs = poses.map(|pose| server.spawn(pose).unwrap());
    let [a, b] = poses.map(|pose| client.spawn(pose).unwrap());
    client.set_position(sparks, [7.0; 3])?;
    assert_eq!(client.digest_of([a, b]), server.digest_of(theirs));
    assert_ne!(client.digest_of([b, a]), server.digest_of(theirs));
    client.set_position(b, [4.0, 5.0, 6f64.next_up()])?;
    assert_ne!(client.digest_of([a, b]), server.digest_of(theirs));
    Ok(())
}

#[test]
fn helm_tells_the_gate_that_it_flies_to() -> Outcome {
    let mut scene = Scene::new();
    let tug = mover(&mut scene, DVec3::Z);
    let gates = [scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?];
    scene.set_gate(gates[0], Gate::new(5, 1.0))?;
    scene.set_gate(gates[1], Gate::new(2, 1.0))?;
    for (index, gate) in [(0, gates[1]), (3, gates[0]), (6, gates[1])] {
        let mut helm = Helm::default();
        helm.gate = index;
        scene.set_helm(tug, helm)?;
        assert_eq!(scene.explain(tug).unwrap().movers[0].targets, [gate]);
    }
    Ok(())
}
