//! Leaders and their cars.

use crate::support::*;

/// A leader that runs along +X at 10.
fn convoy(trail: Trail) -> (Scene, NodeId) {
    let mut scene = Scene::new();
    let leader = mover(&mut scene, [10.0, 0.0, 0.0]);
    scene.set_leader(leader, trail).unwrap();
    (scene, leader)
}

#[track_caller]
fn assert_x(scene: &Scene, node: NodeId, x: f64) {
    assert_at(scene, node, [x, 0.0, 0.0]);
}

#[test]
fn cars_match_a_straight_spinning_track_exactly_under_uneven_steps() -> Outcome {
    for seed in 0..50 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let (linear, angular) = (dice.point(30.0), dice.point(3.0));
        let spacing = dice.between(0.02, 0.8);
        let leader = scene.spawn(ORIGIN)?;
        scene.set_velocity(leader, Velocity::new(linear, angular))?;
        scene.set_leader(leader, Trail::by_time(spacing))?;
        let cars = [0, 1, 4].map(|index| (car(&mut scene, ORIGIN, leader, index), index));
        while scene.time() < 8.0 {
            scene.step(dice.between(0.0, 0.6).powi(3))?;
            for (node, index) in cars {
                let then = scene.time() - f64::from(index + 1) * spacing;
                if then >= 0.0 {
                    assert_at(&scene, node, linear * then);
                    assert_turned(&scene, node, DQuat::from_scaled_axis(angular * then));
                }
            }
        }
    }
    Ok(())
}

#[test]
fn cars_match_a_helix_to_within_the_sag_of_a_chord() -> Outcome {
    let helix = |time: f64| dvec3(20.0 * time.cos(), 3.0 * time, 20.0 * time.sin());
    // A chord over time h strays by at most acceleration × h² / 8.
    let sag = 20.0 * 0.05 * 0.05 / 8.0;
    for seed in 0..20 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let leader = scene.spawn(Pose::at(20.0, 0.0, 0.0))?;
        scene.set_leader(leader, Trail::default())?;
        let frame = scene.spawn(dice.pose(9.0))?;
        let wagon = car(&mut scene, ORIGIN, leader, 2);
        scene.attach(wagon, frame, Keep::Local)?;
        scene.step(0.0)?;
        while scene.time() < 8.0 {
            let dt = dice.between(0.001, 0.05);
            scene.set_position(leader, helix(scene.time() + dt))?;
            scene.step(dt)?;
            let then = scene.time() - 2.1;
            assert!(then < 0.0 || position(&scene, wagon).distance(helix(then)) <= sag);
        }
    }
    Ok(())
}

#[test]
fn a_death_leaves_a_gap_and_a_car_without_a_leader_stays() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(0.5));
    let [first, second] = [0, 1].map(|index| car(&mut scene, ORIGIN, leader, index));
    let bystander = mover(&mut scene, [1.0, 0.0, 0.0]);
    let strays =
        [NodeId::DANGLING, bystander].map(|to| car(&mut scene, Pose::at(3.0, 0.0, 0.0), to, 0));
    scene.despawn(first)?;
    run(&mut scene, 20, 0.1);
    assert_x(&scene, second, 10.0);
    scene.despawn(leader)?;
    run(&mut scene, 5, 0.1);
    assert_x(&scene, second, 10.0);
    for stray in strays {
        assert_x(&scene, stray, 3.0);
    }
    Ok(())
}

#[test]
fn a_velocity_on_a_car_is_ignored_with_one_warning() -> Outcome {
    let mut scene = Scene::new();
    let wagon = mover(&mut scene, [0.0, 5.0, 0.0]);
    scene.set_car(wagon, Car::new(NodeId::DANGLING, 0))?;
    run(&mut scene, 5, 0.1);
    assert_x(&scene, wagon, 0.0);
    let warnings = Vec::from_iter(scene.take_warnings());
    assert!(matches!(warnings[..], [Warning::CarHasVelocity { car }] if car == wagon));
    Ok(())
}

#[test]
fn a_new_car_moves_evenly_to_the_oldest_sample() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(0.5));
    let wagon = car(
        &mut scene,
        Pose::at(-8.0, 0.0, 0.0).with_angle(1.0),
        leader,
        1,
    );
    for (x, angle) in [
        (-6.0, 0.75),
        (-4.0, 0.5),
        (-2.0, 0.25),
        (0.0, 0.0),
        (2.5, 0.0),
    ] {
        scene.step(0.25)?;
        assert_x(&scene, wagon, x);
        assert_turned(&scene, wagon, DQuat::from_rotation_z(angle));
    }
    Ok(())
}

#[test]
fn a_car_that_joins_during_the_warm_up_starts_from_where_it_is() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(2.0));
    run(&mut scene, 4, 0.25);
    let wagon = car(&mut scene, Pose::at(-8.0, 0.0, 0.0), leader, 0);
    for x in [-6.0, -4.0, -2.0, 0.0, 2.5] {
        scene.step(0.25)?;
        assert_x(&scene, wagon, x);
    }
    Ok(())
}

#[test]
fn a_car_that_joins_beyond_a_full_history_gets_there_without_a_jump() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(1.0));
    run(&mut scene, 2000, 0.01);
    let wagon = car(&mut scene, Pose::at(100.0, 0.0, 0.0), leader, 9);
    for _ in 0..1000 {
        let before = position(&scene, wagon);
        scene.step(0.01)?;
        assert!(position(&scene, wagon).distance(before) < 0.2);
    }
    assert_x(&scene, wagon, 200.0);
    Ok(())
}

#[test]
fn history_grows_to_cover_the_last_car_when_the_frame_rate_rises() {
    let (mut scene, leader) = convoy(Trail::default());
    let tail = car(&mut scene, ORIGIN, leader, 9);
    run(&mut scene, 100, 0.1);
    for _ in 0..9000 {
        run(&mut scene, 1, 0.001);
        assert_x(&scene, tail, 10.0 * (scene.time() - 7.0));
    }
    assert_eq!(scene.take_warnings().count(), 0);
}

#[test]
fn reserved_history_places_a_late_car_at_once() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(1.0).reserve_cars(10));
    run(&mut scene, 1999, 0.01);
    let tail = car(&mut scene, ORIGIN, leader, 9);
    scene.step(0.01)?;
    assert_x(&scene, tail, 100.0);
    Ok(())
}

#[test]
fn a_fixed_ring_clamps_and_its_one_warning_names_a_capacity_that_works() {
    let tail_after_five_seconds = |capacity| {
        let (mut scene, leader) = convoy(Trail::by_time(1.0).capacity(capacity));
        let tail = car(&mut scene, ORIGIN, leader, 2);
        run(&mut scene, 50, 0.1);
        (
            position(&scene, tail),
            Vec::from_iter(scene.take_warnings()),
        )
    };
    let (place, warnings) = tail_after_five_seconds(11);
    assert_near(place, [40.0, 0.0, 0.0]);
    let [Warning::HistoryTooShort { needed, .. }] = warnings[..] else {
        panic!("{warnings:?}");
    };
    assert!((31..=33).contains(&needed), "{needed}");
    let (place, warnings) = tail_after_five_seconds(needed);
    assert_near(place, [20.0, 0.0, 0.0]);
    assert_eq!(warnings, []);
}

#[test]
fn cars_spaced_by_distance_go_round_corners_and_wait_as_long_as_the_leader() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_distance(3.0));
    let near = car(&mut scene, Pose::at(-3.0, 0.0, 0.0), leader, 0);
    let far = car(&mut scene, Pose::at(-6.0, 0.0, 0.0), leader, 1);
    scene.step(0.1)?;
    assert_x(&scene, far, -5.0);
    run(&mut scene, 9, 0.1);
    scene.set_velocity(leader, Velocity::new_2d([0.0, 10.0], 0.0))?;
    run(&mut scene, 4, 0.1);
    scene.set_velocity(leader, None)?;
    run(&mut scene, 3000, 0.1);
    assert_at(&scene, near, [10.0, 1.0, 0.0]);
    assert_x(&scene, far, 8.0);
    assert!(
        scene.history(leader).unwrap().len() < 1500,
        "waiting must not fill memory"
    );
    scene.set_velocity(leader, Velocity::new_2d([0.0, 10.0], 0.0))?;
    scene.step(0.1)?;
    assert_x(&scene, far, 9.0);
    Ok(())
}

#[test]
fn each_car_jumps_when_it_reaches_a_teleport_and_is_never_in_the_gap() -> Outcome {
    for trail in [Trail::by_time(0.33), Trail::by_distance(3.3)] {
        let (mut scene, leader) = convoy(trail);
        let cars = [0, 1].map(|index| (car(&mut scene, ORIGIN, leader, index), index));
        run(&mut scene, 10, 0.1);
        scene.teleport(leader, [10.0, 500.0, 0.0])?;
        for _ in 0..12 {
            scene.step(0.1)?;
            for (node, index) in cars {
                let x = 10.0 * scene.time() - 3.3 * f64::from(index + 1);
                // The break is recorded at the end of the step that follows the teleport.
                assert_at(&scene, node, [x, if x > 11.0 { 500.0 } else { 0.0 }, 0.0]);
            }
        }
    }
    Ok(())
}

#[test]
fn a_break_passes_to_a_convoy_led_by_a_car_and_to_a_damped_follower() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_time(0.33));
    let middle = car(&mut scene, ORIGIN, leader, 0);
    scene.set_leader(middle, Trail::by_time(0.25))?;
    let tail = car(&mut scene, ORIGIN, middle, 0);
    let camera = follower(
        &mut scene,
        ORIGIN,
        Follow::new(tail).snap_position(true).half_life(0.3),
    );
    run(&mut scene, 10, 0.1);
    scene.teleport(leader, [10.0, 500.0, 0.0])?;
    for _ in 0..12 {
        scene.step(0.1)?;
        let y = position(&scene, tail).y;
        assert!(y == 0.0 || y == 500.0, "{y}");
        assert!((position(&scene, camera).y - y).abs() < 1e-9);
    }
    assert_eq!(position(&scene, tail).y, 500.0);
    Ok(())
}

#[test]
fn senseless_trails_are_refused_and_a_huge_index_is_harmless() {
    let (mut scene, leader) = convoy(Trail::default());
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_invalid(scene.set_leader(leader, Trail::by_time(bad)));
        assert_invalid(scene.set_leader(leader, Trail::by_distance(bad)));
    }
    assert_invalid(scene.set_leader(leader, Trail::default().capacity(0)));
    assert_invalid(scene.set_leader(leader, Trail::default().capacity(usize::MAX)));
    let last = car(&mut scene, ORIGIN, leader, u32::MAX);
    run(&mut scene, 10, 1e-9);
    assert_x(&scene, last, 0.0);
    assert!(scene.history(leader).unwrap().len() <= 11);
}

#[test]
fn a_leader_turning_on_the_spot_does_not_drag_its_cars_up_to_it() -> Outcome {
    let (mut scene, leader) = convoy(Trail::by_distance(3.0).capacity(20));
    let wagon = car(&mut scene, ORIGIN, leader, 0);
    run(&mut scene, 10, 0.1);
    scene.set_velocity(leader, Velocity::new_2d([0.0, 0.0], 1.0))?;
    run(&mut scene, 100, 0.1);
    assert_x(&scene, wagon, 7.0);
    assert_turned(&scene, wagon, DQuat::IDENTITY);
    Ok(())
}

#[test]
fn a_new_car_takes_its_place_with_no_time_passing_and_goes_on_as_if_it_had_not() -> Outcome {
    let mut digests = Vec::new();
    for is_placed in [false, true] {
        let mut scene = Scene::new();
        let leader = scene.spawn(ORIGIN)?;
        scene.set_velocity(leader, Velocity::new([8.0, 0.0, 0.0], [0.0; 3]))?;
        scene.set_leader(leader, Trail::by_distance(3.0).reserve_cars(2))?;
        (0..8).try_for_each(|_| scene.step(0.125))?;
        let [near, far] = [1, 9].map(|index| {
            let car = scene.spawn(Pose::at(0.0, 5.0, 0.0)).unwrap();
            scene.set_car(car, Car::new(leader, index)).map(|()| car)
        });
        if is_placed {
            scene.place_followers();
            assert_at(&scene, near?, [2.0, 0.0, 0.0]);
            // The track does not reach this one yet.
            assert_at(&scene, far?, [0.0, 5.0, 0.0]);
        }
        scene.step(0.125)?;
        digests.push(scene.digest());
    }
    assert_eq!(digests[0], digests[1]);
    Ok(())
}
