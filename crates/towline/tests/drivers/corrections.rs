use crate::support::*;

fn drawn(scene: &Scene, node: NodeId) -> DVec3 {
    scene.drawn_matrix(node).unwrap().translation
}

#[test]
fn corrected_node_is_right_at_once_and_is_drawn_easing_at_any_frame_rate() -> Outcome {
    for steps in [1, 7, 60] {
        let mut scene = Scene::new();
        let hero = mover(&mut scene, DVec3::Z);
        let sword = scene.spawn_child(hero, Pose::at(0.0, 0.0, 1.0))?;
        scene.correct(
            hero,
            [8.0, 0.0, 0.0],
            Some(DQuat::from_rotation_y(FRAC_PI_2)),
            0.5,
        )?;
        assert_at(&scene, sword, [9.0, 0.0, 0.0]);
        assert_near(drawn(&scene, sword), [0.0, 0.0, 1.0]);
        run(&mut scene, steps, 1.0 / steps as f64);
        // A quarter is left.
        let (sin, cos) = (0.75 * FRAC_PI_2).sin_cos();
        assert_near(drawn(&scene, sword), [6.0 + sin, 0.0, 1.0 + cos]);
        assert_eq!(Vec::from_iter(scene.easing()), [hero]);
        scene.step(20.0)?;
        assert_eq!(scene.easing().count(), 0);
        assert_eq!(scene.drawn_matrix(sword), scene.world_matrix(sword));
    }
    Ok(())
}

/// A lorry with a trailer, a damped camera and a snapping marker, and last a stranger.
fn road() -> Result<(Scene, [NodeId; 5]), Error> {
    let mut scene = Scene::new();
    let lorry = mover(&mut scene, DVec3::Z);
    let (trailer, camera) = (scene.spawn(Pose::at(0.0, 0.0, -4.0))?, scene.spawn(ORIGIN)?);
    scene.set_tow(trailer, Tow::new(lorry, 4.0))?;
    scene.set_boom(camera, Boom::new(lorry).half_life(0.3))?;
    let marker = follower(&mut scene, ORIGIN, Follow::new(trailer).snap_position(true));
    let stranger = scene.spawn(ORIGIN)?;
    run(&mut scene, 10, 0.1);
    Ok((scene, [lorry, trailer, camera, marker, stranger]))
}

#[test]
fn trailer_is_not_dragged_and_camera_is_not_cut() -> Outcome {
    let ((mut scene, nodes), (mut plain, _)) = (road()?, road()?);
    let [lorry, .., stranger] = nodes;
    let mut steps = Interpolator::default();
    steps.record(&scene);
    scene.teleport(stranger, [50.0, 0.0, 0.0])?;
    scene.correct(lorry, position(&scene, lorry) + DVec3::X * 2.0, None, 0.1)?;
    scene.place_followers();
    for &node in &nodes[..4] {
        assert_near(drawn(&scene, node), position(&plain, node));
    }
    let before = nodes.map(|node| position(&plain, node));
    scene.step(0.1)?;
    plain.step(0.1)?;
    steps.record(&scene);
    for (&node, before) in nodes[..4].iter().zip(before) {
        let after = position(&plain, node);
        assert_at(&scene, node, after + DVec3::X * 2.0);
        assert_near(drawn(&scene, node), after + DVec3::X);
        let halfway = steps
            .at(&scene, 0.5)
            .world_matrix(node)
            .unwrap()
            .translation;
        assert_near(halfway, before.midpoint(after) + DVec3::X * 0.5);
        assert!(!scene.jumped(node));
    }
    assert!(scene.jumped(stranger));
    assert_near(drawn(&scene, stranger), [50.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn car_eases_over_a_correction_of_its_leader_and_cuts_at_a_teleport() -> Outcome {
    let mut scene = Scene::new();
    let leader = mover(&mut scene, DVec3::Z);
    scene.set_leader(leader, Trail::by_time(0.55))?;
    let car = car(&mut scene, ORIGIN, leader, 0);
    run(&mut scene, 20, 0.1);
    scene.correct(leader, position(&scene, leader) + DVec3::X, None, 0.1)?;
    scene.step(0.1)?;
    scene.step(0.1)?;
    scene.teleport(leader, position(&scene, leader) + DVec3::X * 100.0)?;
    let seen: Vec<_> = (0..8)
        .map(|_| {
            scene.step(0.1).unwrap();
            (
                (drawn(&scene, car).x * 1e6).round() / 1e6,
                scene.jumped(car),
            )
        })
        .collect();
    // A track breaks at the end of the step, at 2.1 s and 2.3 s. The car is there 0.55 s later.
    let eased = [0.0, 0.0, 0.0, 0.0, 0.5, 0.75].map(|x| (x, false));
    assert_eq!(seen[..6], eased);
    assert_eq!(seen[6..], [(100.875, true), (100.9375, false)]);
    Ok(())
}

#[test]
fn rider_of_a_mirrored_ship_is_drawn_where_it_was() -> Outcome {
    let mut dice = Dice::new(5);
    for _ in 0..50 {
        let mut scene = Scene::new();
        let ship = scene.spawn(dice.pose(9.0).with_scale([-2.0, 2.0, 2.0]))?;
        let sailor = scene.spawn_child(ship, dice.pose(3.0))?;
        let before = scene.world_matrix(sailor).unwrap();
        for node in [sailor, ship, sailor, sailor, ship] {
            let right = dice.pose(9.0);
            scene.correct(node, right.position, Some(right.rotation), 1.0)?;
            scene.place_followers();
            assert!(
                scene
                    .drawn_matrix(sailor)
                    .unwrap()
                    .abs_diff_eq(before, 1e-9)
            );
        }
    }
    Ok(())
}
