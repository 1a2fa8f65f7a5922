//! The clock, velocities and the stages of a step.

use crate::support::*;

#[test]
fn velocity_is_in_the_parents_frame_and_attaching_keeps_its_numbers() -> Outcome {
    let mut scene = Scene::new();
    let frame = scene.spawn(ORIGIN.with_angle(FRAC_PI_2).with_scale([2.0; 3]))?;
    let body = mover(&mut scene, [3.0, 0.0, 0.0]);
    scene.step(1.0)?;
    scene.attach(body, frame, Keep::World)?;
    assert_eq!(scene.velocity(body).unwrap().linear(), dvec3(3.0, 0.0, 0.0));
    scene.step(1.0)?;
    assert_at(&scene, body, [3.0, 6.0, 0.0]);
    assert_eq!(scene.time(), 2.0);
    Ok(())
}

#[test]
fn angular_velocity_is_an_exact_rotation_about_the_parents_axis() -> Outcome {
    for steps in [1, 7, 1000] {
        let mut scene = Scene::new();
        let tilt = DQuat::from_rotation_x(0.4);
        let body = scene.spawn(ORIGIN.with_rotation(tilt))?;
        scene.set_velocity(body, Velocity::new(DVec3::ZERO, [0.0, 5.0, 0.0]))?;
        run(&mut scene, steps, 2.0 / steps as f64);
        assert_turned(&scene, body, DQuat::from_rotation_y(10.0) * tilt);
    }
    Ok(())
}

#[test]
fn external_velocity_moves_riders_but_not_the_body() -> Outcome {
    let mut scene = Scene::new();
    let log = scene.spawn(ORIGIN)?;
    scene.set_velocity(log, Velocity::new_2d([4.0, 0.0], 1.0).external(true))?;
    let frog = follower(&mut scene, ORIGIN, Follow::new(log).inherit_velocity(true));
    scene.step(0.5)?;
    assert_eq!(scene.local(log), Some(ORIGIN));
    assert_at(&scene, frog, [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn zero_dt_moves_nothing_and_bad_dt_is_refused() {
    for seed in 0..20 {
        let mut scene = crate::world::busy_scene(seed).0;
        run(&mut scene, 30, 0.05);
        let before = (scene.digest(), scene.time());
        run(&mut scene, 3, 0.0);
        for dt in [-0.1, f64::NAN, f64::INFINITY] {
            assert_invalid(scene.step(dt));
        }
        assert_eq!((scene.digest(), scene.time()), before, "seed {seed}");
    }
}

#[test]
fn steps_of_zero_change_nothing_that_follows() {
    for seed in 0..10 {
        let mut plain = crate::world::busy_scene(seed).0;
        let mut paused = plain.clone();
        for tick in 0..80 {
            run(&mut plain, 1, 0.05);
            run(&mut paused, 1, 0.05);
            run(&mut paused, 2, 0.0);
            assert_eq!(plain.digest(), paused.digest(), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn the_stages_in_turn_are_a_step() -> Outcome {
    let mut whole = crate::world::busy_scene(1).0;
    let mut staged = whole.clone();
    for _ in 0..100 {
        whole.step(0.05)?;
        staged.begin_step(0.05)?;
        staged.place_followers();
        staged.finish_step()?;
        assert_eq!(whole.digest(), staged.digest());
    }
    Ok(())
}

#[test]
fn followers_see_what_the_host_moved_between_stages() -> Outcome {
    let mut scene = Scene::new();
    let hull = scene.spawn(ORIGIN)?;
    let flame = follower(&mut scene, ORIGIN, Follow::new(hull).snap_position(true));
    scene.begin_step(0.1)?;
    scene.set_position(hull, [1.0, 2.0, 3.0])?;
    scene.place_followers();
    scene.finish_step()?;
    assert_at(&scene, flame, [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_velocity_that_is_not_finite_is_refused() -> Outcome {
    let mut scene = Scene::new();
    let body = scene.spawn(ORIGIN)?;
    assert_invalid(scene.set_velocity(body, Velocity::new_2d([f64::NAN, 0.0], 0.0)));
    assert_invalid(scene.set_velocity(body, Velocity::new_2d([0.0, 0.0], f64::INFINITY)));
    assert_eq!(scene.velocity(body), None);
    Ok(())
}

#[test]
fn extreme_steps_neither_panic_nor_hang_nor_leave_a_local_pose_that_is_not_finite() {
    let steps = [5e-324, 1e-300, 1e-12, 0.02, 1e6, 1e18, 1e150, 1e300];
    for seed in 0..60 {
        let (mut scene, nodes) = crate::world::busy_scene(seed);
        let mut dice = Dice::new(seed);
        for _ in 0..12 {
            let dt = dice.pick(&steps);
            scene.step(dt).unwrap();
            for pose in nodes.iter().filter_map(|&node| scene.local(node)) {
                let finite = pose.position.is_finite() && pose.rotation.is_finite();
                assert!(finite, "seed {seed}, dt {dt}: {pose:?}");
            }
        }
    }
}
