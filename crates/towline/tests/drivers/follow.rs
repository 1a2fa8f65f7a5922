//! One-way attachment.

use crate::support::*;

fn snap(target: NodeId) -> Follow {
    Follow::new(target).snap_position(true)
}

#[test]
fn a_follower_is_no_child_and_never_writes_its_target() -> Outcome {
    let mut scene = Scene::new();
    let pose = Pose::at(1.0, 2.0, 3.0).with_angle(0.5);
    let target = scene.spawn(pose)?;
    let many = [(); 3].map(|()| follower(&mut scene, ORIGIN, snap(target)));
    scene.step(0.1)?;
    for node in many {
        assert_at(&scene, node, [1.0, 2.0, 3.0]);
        assert_eq!(scene.parent(node), None);
    }
    assert_eq!(scene.children(target).count(), 0);
    assert_eq!(scene.local(target), Some(pose));
    Ok(())
}

#[test]
fn a_rider_adds_the_targets_world_velocity_to_its_own_motion() -> Outcome {
    let mut scene = Scene::new();
    let river = scene.spawn(ORIGIN.with_angle(FRAC_PI_2).with_scale([2.0; 3]))?;
    let log = mover(&mut scene, [3.0, 0.0, 0.0]);
    scene.attach(log, river, Keep::Local)?;
    let frog = follower(
        &mut scene,
        Pose::at(5.0, 0.0, 0.0),
        Follow::new(log).inherit_velocity(true),
    );
    scene.set_velocity(frog, Velocity::new([0.0, 0.0, 1.0], DVec3::ZERO))?;
    run(&mut scene, 4, 0.25);
    assert_at(&scene, frog, [5.0, 6.0, 1.0]);
    Ok(())
}

#[test]
fn snapping_wins_over_velocity_and_uses_both_offsets() -> Outcome {
    let mut scene = Scene::new();
    let target = mover(&mut scene, [10.0, 0.0, 0.0]);
    scene.set_angle(target, FRAC_PI_2)?;
    let follow = snap(target)
        .inherit_velocity(true)
        .offset([2.0, 0.0, 0.0])
        .world_offset([0.0, 0.0, 7.0]);
    let bar = follower(&mut scene, ORIGIN, follow);
    scene.step(0.5)?;
    assert_at(&scene, bar, [5.0, 2.0, 7.0]);
    assert_turned(&scene, bar, DQuat::IDENTITY);
    Ok(())
}

#[test]
fn snaps_hold_in_world_space_under_any_parent_and_leave_scale_alone() -> Outcome {
    let mut dice = Dice::new(1);
    for _ in 0..50 {
        let mut scene = Scene::new();
        let pose = dice.pose(9.0);
        let target = scene.spawn(pose.with_scale([3.0; 3]))?;
        let frame = scene.spawn(dice.pose(9.0).with_scale([0.5; 3]))?;
        let node = scene.spawn_child(frame, ORIGIN.with_scale([1.0, 2.0, 4.0]))?;
        // The target has no velocity, which must not stop the other switches.
        scene.set_follow(
            node,
            snap(target).snap_rotation(true).inherit_velocity(true),
        )?;
        scene.step(0.1)?;
        assert_at(&scene, node, pose.position);
        assert_turned(&scene, node, pose.rotation);
        assert_eq!(scene.local(node).unwrap().scale, dvec3(1.0, 2.0, 4.0));
    }
    Ok(())
}

#[test]
fn an_absent_target_leaves_the_follower_alone_and_the_link_stays() -> Outcome {
    let mut scene = Scene::new();
    let (dead, unposed) = (scene.spawn(ORIGIN)?, scene.spawn_empty()?);
    let start = Pose::at(1.0, 1.0, 1.0);
    let targets = [dead, NodeId::DANGLING, unposed];
    let nodes = targets.map(|target| follower(&mut scene, start, snap(target).look_at(true)));
    scene.despawn(dead)?;
    scene.spawn(Pose::at(9.0, 9.0, 9.0))?;
    scene.step(0.1)?;
    for (node, target) in nodes.into_iter().zip(targets) {
        assert_eq!(scene.local(node), Some(start));
        assert_eq!(scene.follow(node).unwrap().target(), target);
    }
    scene.set_local(unposed, Pose::at(4.0, 0.0, 0.0))?;
    scene.step(0.1)?;
    assert_at(&scene, nodes[2], [4.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn a_follower_without_a_pose_is_skipped() -> Outcome {
    let mut scene = Scene::new();
    let (target, node) = (scene.spawn(ORIGIN)?, scene.spawn_empty()?);
    scene.set_follow(node, snap(target))?;
    scene.step(0.1)?;
    assert_eq!(scene.local(node), None);
    Ok(())
}

#[test]
fn a_follower_finds_a_socket_that_arrives_late() -> Outcome {
    let mut scene = Scene::new();
    let body = mover(&mut scene, [1.0, 0.0, 0.0]);
    let torch = follower(&mut scene, ORIGIN, snap(body).socket("hand"));
    scene.step(1.0)?;
    assert_at(&scene, torch, DVec3::ZERO);
    let hand = scene.spawn_child(body, Pose::at(0.0, 2.0, 0.0))?;
    scene.set_name(hand, "hand")?;
    scene.step(1.0)?;
    assert_at(&scene, torch, [2.0, 2.0, 0.0]);
    Ok(())
}

#[test]
fn each_half_life_closes_half_of_its_own_gap() -> Outcome {
    for steps in [1, 3, 240] {
        let mut scene = Scene::new();
        let target = scene.spawn(Pose::at(8.0, 0.0, 0.0).with_angle(2.0))?;
        let follow = snap(target).snap_rotation(true).half_life(0.5);
        let shared = follower(&mut scene, ORIGIN, follow.clone());
        let own = follower(&mut scene, ORIGIN, follow.turn_half_life(1.0));
        run(&mut scene, steps, 1.0 / steps as f64);
        assert_at(&scene, own, [6.0, 0.0, 0.0]);
        assert_turned(&scene, shared, DQuat::from_rotation_z(1.5));
        assert_turned(&scene, own, DQuat::from_rotation_z(1.0));
    }
    Ok(())
}

#[test]
fn the_lag_behind_a_steady_target_is_the_same_under_any_steps() -> Outcome {
    // The gap g obeys g' = v − kg with k = ln 2 / half-life, so g = v/k × (1 − e^−kt).
    let lag = |speed: f64, time: f64| {
        let rate = 2f64.ln() / 0.3;
        speed / rate * (1.0 - (-rate * time).exp())
    };
    for seed in 0..20 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let target = scene.spawn(ORIGIN)?;
        scene.set_velocity(target, Velocity::new_2d([10.0, 0.0], 1.5))?;
        let node = follower(
            &mut scene,
            ORIGIN,
            snap(target).snap_rotation(true).half_life(0.3),
        );
        for _ in 0..40 {
            scene.step(dice.between(0.0, 0.9).powi(3))?;
            let time = scene.time();
            assert_at(&scene, node, [10.0 * time - lag(10.0, time), 0.0, 0.0]);
            assert_turned(
                &scene,
                node,
                DQuat::from_rotation_z(1.5 * time - lag(1.5, time)),
            );
        }
    }
    Ok(())
}

#[test]
fn damped_followers_jump_with_a_teleport_of_the_target_or_its_carrier() -> Outcome {
    let mut scene = Scene::new();
    let ship = scene.spawn(ORIGIN)?;
    let pilot = scene.spawn_child(ship, Pose::at(8.0, 0.0, 0.0))?;
    let camera = follower(&mut scene, ORIGIN, snap(pilot).half_life(1.0));
    scene.step(1.0)?;
    scene.teleport(pilot, [8.0, 100.0, 0.0])?;
    scene.step(1.0)?;
    assert_at(&scene, camera, [6.0, 100.0, 0.0]);
    scene.teleport(ship, [0.0, 0.0, 500.0])?;
    scene.step(1.0)?;
    assert_at(&scene, camera, [7.0, 100.0, 500.0]);
    Ok(())
}

#[test]
fn a_teleport_passes_down_a_chain_of_followers_and_keeps_their_lag() -> Outcome {
    let mut plain = Scene::new();
    let hero = mover(&mut plain, [5.0, 0.0, 0.0]);
    let pivot = follower(&mut plain, ORIGIN, snap(hero));
    let pet = follower(&mut plain, ORIGIN, snap(pivot).half_life(0.4));
    let camera = follower(&mut plain, ORIGIN, snap(pet).half_life(0.2));
    run(&mut plain, 10, 0.1);
    let mut jumped = plain.clone();
    let jump = dvec3(0.0, 300.0, 0.0);
    jumped.teleport(hero, position(&plain, hero) + jump)?;
    for _ in 0..5 {
        plain.step(0.1)?;
        jumped.step(0.1)?;
        for node in [pivot, pet, camera] {
            assert_at(&jumped, node, position(&plain, node) + jump);
        }
    }
    Ok(())
}

#[test]
fn looking_turns_the_nose_to_the_look_offset_and_stays_upright() -> Outcome {
    let mut scene = Scene::new();
    let target = scene.spawn(Pose::at(3.0, 0.0, 0.0).with_angle(FRAC_PI_2))?;
    let follow = Follow::new(target)
        .look_at(true)
        .look_offset([4.0, 0.0, 0.0]);
    let turret = follower(&mut scene, ORIGIN.with_angle(1.0), follow);
    scene.step(0.1)?;
    assert_near(nose(&scene, turret), [0.6, 0.8, 0.0]);
    assert_near(
        scene.world_rotation(turret).unwrap() * DVec3::Y,
        [-0.8, 0.6, 0.0],
    );
    assert_at(&scene, turret, DVec3::ZERO);
    Ok(())
}

#[test]
fn looking_obeys_the_scenes_axes_and_a_nodes_own() -> Outcome {
    let mut scene = Scene::new();
    scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ)?);
    let target = scene.spawn(Pose::at_2d(0.0, 5.0))?;
    let [sprite, upward] =
        [(); 2].map(|()| follower(&mut scene, ORIGIN, Follow::new(target).look_at(true)));
    scene.set_node_axes(upward, Axes::new(Axis::NegY, Axis::PosZ)?)?;
    scene.step(0.1)?;
    assert_turned(&scene, sprite, DQuat::from_rotation_z(FRAC_PI_2));
    assert_turned(&scene, upward, DQuat::from_rotation_z(PI));
    Ok(())
}

#[test]
fn looking_is_steady_when_the_target_is_overhead_or_in_the_same_place() -> Outcome {
    let mut scene = Scene::new();
    let start = DQuat::from_rotation_y(1.0);
    let target = scene.spawn(ORIGIN)?;
    let turret = follower(
        &mut scene,
        ORIGIN.with_rotation(start),
        Follow::new(target).look_at(true),
    );
    scene.step(0.1)?;
    assert_turned(&scene, turret, start);
    scene.set_position(target, [0.0, 9.0, 0.0])?;
    for _ in 0..5 {
        scene.step(0.1)?;
        assert_turned(&scene, turret, start * DQuat::from_rotation_x(-FRAC_PI_2));
    }
    Ok(())
}

#[test]
fn a_pet_approaches_at_its_top_speed_stops_short_and_does_not_back_off() -> Outcome {
    let mut scene = Scene::new();
    let owner = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
    let pet = follower(
        &mut scene,
        ORIGIN,
        snap(owner).stop_distance(3.0).max_speed(4.0),
    );
    for expected in [2.0, 4.0, 6.0, 7.0, 7.0] {
        scene.step(0.5)?;
        assert_at(&scene, pet, [expected, 0.0, 0.0]);
    }
    scene.set_position(owner, [8.0, 0.0, 0.0])?;
    scene.step(0.5)?;
    assert_at(&scene, pet, [7.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn damping_closes_on_the_stop_distance_and_never_passes_it() -> Outcome {
    let mut scene = Scene::new();
    let owner = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
    let pet = follower(
        &mut scene,
        ORIGIN,
        snap(owner).stop_distance(2.0).half_life(1.0),
    );
    for expected in [4.0, 6.0, 7.0] {
        run(&mut scene, 4, 0.25);
        assert_at(&scene, pet, [expected, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn the_lag_past_a_stop_distance_is_the_same_at_any_frame_rate() -> Outcome {
    for steps in [2, 60] {
        let mut scene = Scene::new();
        let owner = mover(&mut scene, [4.0, 0.0, 0.0]);
        let follow = snap(owner).stop_distance(2.0).half_life(1.0);
        let pet = follower(&mut scene, Pose::at(-2.0, 0.0, 0.0), follow);
        run(&mut scene, steps, 1.0 / steps as f64);
        assert_at(&scene, pet, [2.0 - 2.0 / 2f64.ln(), 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn senseless_options_are_refused() -> Outcome {
    let mut scene = Scene::new();
    let (target, node) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
    for bad in [-1.0, f64::NAN] {
        assert_invalid(scene.set_follow(node, snap(target).half_life(bad)));
        assert_invalid(scene.set_follow(node, snap(target).turn_half_life(bad)));
        assert_invalid(scene.set_follow(node, snap(target).stop_distance(bad)));
        assert_invalid(scene.set_follow(node, snap(target).max_speed(bad)));
    }
    assert_invalid(scene.set_follow(node, snap(target).offset([f64::INFINITY; 3])));
    assert!(scene.follow(node).is_none());
    Ok(())
}

#[test]
fn a_follower_under_a_parent_of_no_size_stays_finite() -> Outcome {
    let mut scene = Scene::new();
    let target = mover(&mut scene, [1.0, 2.0, 3.0]);
    let flat = scene.spawn(ORIGIN.with_scale([0.0; 3]))?;
    let node = scene.spawn_child(flat, ORIGIN)?;
    scene.set_follow(node, snap(target).look_at(true))?;
    scene.step(0.1)?;
    assert!(scene.local_matrix(node).unwrap().is_finite());
    Ok(())
}
