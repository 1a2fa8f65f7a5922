//! Poses of the past.

use crate::support::*;

#[test]
fn history_answers_between_samples_and_not_outside_them() -> Outcome {
    let mut scene = Scene::new();
    let body = mover(&mut scene, [10.0, 0.0, 0.0]);
    let unrecorded = scene.spawn(ORIGIN)?;
    scene.record_history(body, 2.0)?;
    run(&mut scene, 4, 0.25);
    for time in [0.0, 0.1, 0.75, 1.0] {
        assert_near(
            scene.pose_at(body, time).unwrap().position,
            [10.0 * time, 0.0, 0.0],
        );
    }
    for time in [-0.01, 1.01, f64::NAN, f64::INFINITY] {
        assert_eq!(scene.pose_at(body, time), None);
    }
    assert_eq!(scene.pose_at(unrecorded, 0.5), None);
    Ok(())
}

#[test]
fn history_keeps_the_time_asked_for_and_forgets_the_distant_past() -> Outcome {
    let mut scene = Scene::new();
    let body = mover(&mut scene, [1.0, 0.0, 0.0]);
    scene.record_history(body, 2.0)?;
    run(&mut scene, 10_000, 0.001);
    assert_near(
        scene.pose_at(body, scene.time() - 2.0).unwrap().position,
        [8.0, 0.0, 0.0],
    );
    assert_eq!(scene.pose_at(body, 1.0), None);
    scene.record_history(body, None)?;
    assert_eq!(scene.pose_at(body, 9.0), None);
    assert_invalid(scene.record_history(body, -1.0));
    Ok(())
}

#[test]
fn a_past_pose_can_be_read_in_the_past_frame_of_another_node() -> Outcome {
    let mut scene = Scene::new();
    let deck = scene.spawn(ORIGIN)?;
    scene.set_velocity(deck, Velocity::new_2d([2.0, 0.0], FRAC_PI_2))?;
    let gull = mover(&mut scene, [2.0, 3.0, 0.0]);
    scene.record_history(deck, 5.0)?;
    scene.record_history(gull, 5.0)?;
    run(&mut scene, 5, 0.3);
    let seen = scene.relative_pose_at(gull, deck, 1.0).unwrap();
    assert_near(seen.position, [3.0, 0.0, 0.0]);
    assert!((seen.angle() + FRAC_PI_2).abs() < 1e-9);
    Ok(())
}

#[test]
fn a_change_of_parent_leaves_no_streak() -> Outcome {
    let mut scene = Scene::new();
    let far = scene.spawn(Pose::at(1000.0, 0.0, 0.0))?;
    let body = mover(&mut scene, [1.0, 0.0, 0.0]);
    scene.record_history(body, 5.0)?;
    scene.step(1.0)?;
    scene.attach(body, far, Keep::World)?;
    scene.step(1.0)?;
    assert_near(scene.pose_at(body, 1.5).unwrap().position, [1.5, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_point_on_a_spinning_carrier_has_its_tangential_velocity() -> Outcome {
    let mut scene = Scene::new();
    let wheel = scene.spawn(ORIGIN)?;
    scene.set_velocity(wheel, Velocity::new_2d([1.0, 0.0], 2.0))?;
    let seat = scene.spawn_child(wheel, Pose::at(1.0, 0.0, 0.0).with_scale([2.0; 3]))?;
    scene.record_history(seat, 1.0)?;
    run(&mut scene, 1000, PI / 4000.0);
    // A quarter turn on, the point is 3 up from the hub and moves toward −X at 6.
    let velocity = scene.point_velocity(seat, [1.0, 0.0, 0.0]).unwrap();
    assert!(
        velocity.distance(dvec3(-5.0, 0.0, 0.0)) < 0.01,
        "{velocity}"
    );
    Ok(())
}

#[test]
fn a_teleport_adds_nothing_to_a_points_velocity() -> Outcome {
    let mut scene = Scene::new();
    let body = mover(&mut scene, [3.0, 0.0, 0.0]);
    scene.record_history(body, 1.0)?;
    run(&mut scene, 3, 0.1);
    scene.teleport(body, [0.0, 900.0, 0.0])?;
    scene.step(0.1)?;
    assert_near(
        scene.point_velocity(body, DVec3::ZERO).unwrap(),
        [3.0, 0.0, 0.0],
    );
    Ok(())
}

#[test]
fn a_history_works_without_a_scene_and_turns_the_short_way() -> Outcome {
    let mut history = History::new();
    history.push(1.0, ORIGIN.with_angle(3.0))?;
    history.push(3.0, Pose::at(8.0, 0.0, 0.0).with_angle(-3.0))?;
    let pose = history.pose_at(1.5).unwrap();
    assert_near(pose.position, [2.0, 0.0, 0.0]);
    assert!((pose.angle() - (3.0 + (TAU - 6.0) / 4.0)).abs() < 1e-9);
    Ok(())
}

#[test]
fn samples_in_any_order_and_twice_make_the_history_that_they_would_in_order() -> Outcome {
    let sample = |tick: u32| {
        let time = f64::from(tick) / 8.0;
        (time, Pose::at(time * time, 0.0, 0.0).with_angle(time))
    };
    let mut in_order = History::new();
    for (time, pose) in (0..150).map(sample) {
        in_order.push(time, pose)?;
    }
    for seed in 0..8 {
        let mut ticks: Vec<_> = (0..150).chain(40..90).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut ticks);
        let mut shuffled = History::new();
        for (time, pose) in ticks.into_iter().map(sample) {
            shuffled.insert(time, pose)?;
        }
        assert!(shuffled.samples().eq(in_order.samples()));
        assert_invalid(shuffled.insert(f64::NAN, ORIGIN));
        assert_invalid(shuffled.insert(1.0, Pose::at(f64::NAN, 0.0, 0.0)));
        assert_eq!(shuffled.len(), 150);
    }
    Ok(())
}

#[test]
fn extrapolation_turns_too_and_stops_at_its_limit_and_at_a_jump() -> Outcome {
    let mut history = History::new();
    assert_eq!(history.extrapolate(1.0, 1.0), None);
    history.insert(1.0, ORIGIN)?;
    assert_eq!(history.extrapolate(9.0, 1.0), Some(ORIGIN));
    history.insert(1.5, Pose::at(2.0, 0.0, 0.0).with_angle(0.2))?;
    for (time, x) in [(1.25, 1.0), (1.75, 3.0), (2.5, 6.0), (f64::INFINITY, 6.0)] {
        let pose = history.extrapolate(time, 1.0).unwrap();
        assert_near(pose.position, [x, 0.0, 0.0]);
        assert!((pose.angle() - x / 10.0).abs() < 1e-12);
    }
    for (time, limit) in [(0.5, 1.0), (f64::NAN, 1.0), (2.0, -1.0), (2.0, f64::NAN)] {
        assert_eq!(history.extrapolate(time, limit), None);
    }
    let far = Pose::at(100.0, 0.0, 0.0);
    history.push(1.5, far)?;
    assert_eq!(history.extrapolate(2.0, 1.0), Some(far));
    Ok(())
}

#[test]
fn every_setter_counts_a_first_pose_and_a_flip_as_a_jump() -> Outcome {
    let setters: [fn(&mut Scene, NodeId, Pose) -> Outcome; 8] = [
        |scene, node, pose| scene.set_local(node, pose),
        |scene, node, pose| scene.set_world(node, pose),
        |scene, node, pose| scene.set_local_matrix(node, pose.to_affine()),
        |scene, node, pose| scene.set_world_matrix(node, pose.to_affine()),
        |scene, node, pose| scene.set_locals(&[(node, pose)]),
        |scene, node, pose| scene.set_worlds(&[(node, pose)]),
        |scene, node, pose| scene.set_locals_with(|other| (other == node).then_some(pose)),
        |scene, node, pose| {
            let mut matrices = [[0.0; 16]; 2];
            scene.export_with(
                |other| (other == node).then_some(pose),
                Export::to(&mut matrices),
            )
        },
    ];
    for (index, set) in setters.into_iter().enumerate() {
        for is_flip in [false, true] {
            let mut scene = Scene::new();
            let ship = if is_flip {
                scene.spawn(ORIGIN)?
            } else {
                scene.spawn_empty()?
            };
            let gun = scene.spawn_child(ship, Pose::at(1.0, 0.0, 0.0))?;
            scene.record_history(gun, 9.0)?;
            scene.step(1.0)?;
            let pose = if is_flip {
                ORIGIN.with_scale([-1.0, 1.0, 1.0])
            } else {
                Pose::at(8.0, 0.0, 0.0)
            };
            set(&mut scene, ship, pose)?;
            scene.step(1.0)?;
            let midway = scene.pose_at(gun, 1.5).unwrap().position;
            assert_eq!(midway, DVec3::X, "setter {index}");
        }
    }
    Ok(())
}
