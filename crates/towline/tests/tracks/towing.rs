use crate::support::*;

fn towed(scene: &mut Scene, at: DVec3, tow: Tow) -> NodeId {
    let node = scene.spawn(Pose::at(at.x, at.y, at.z)).unwrap();
    scene.set_tow(node, tow).unwrap();
    node
}

/// The model moves the hitch a little at a time, and the axle straight toward it.
#[test]
fn a_bar_and_a_rope_go_where_many_small_steps_would_take_them() -> Outcome {
    for seed in 0..40 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let (lorry, length, is_slack) =
            (scene.spawn(ORIGIN)?, dice.between(2.0, 5.0), seed % 2 == 0);
        let mut axle = dice.point(1.0).normalize() * if is_slack { length / 2.0 } else { length };
        let trailer = towed(
            &mut scene,
            axle,
            Tow::new(lorry, length).slack(is_slack).free(true),
        );
        for _ in 0..4 {
            let (from, way) = (position(&scene, lorry), dice.point(4.0));
            for step in 1..=50_000 {
                let hitch = from + way * (f64::from(step) / 5e4);
                let reach = if is_slack {
                    hitch.distance(axle).min(length)
                } else {
                    length
                };
                axle = hitch + (axle - hitch).normalize() * reach;
            }
            scene.set_position(lorry, from + way)?;
            scene.step(0.1)?;
            assert!(
                position(&scene, trailer).distance(axle) < 1e-3,
                "seed {seed}"
            );
            axle = position(&scene, trailer);
            assert_near(nose(&scene, trailer), (from + way - axle).normalize());
        }
    }
    Ok(())
}

#[test]
fn a_moving_ferry_is_the_ground_for_a_lorry_and_its_trailer() -> Outcome {
    let mut scene = Scene::new();
    let ferry = mover(&mut scene, [50.0, 0.0, 0.0]);
    let [lorry, trailer] =
        [0.0, -4.0].map(|z| scene.spawn_child(ferry, Pose::at(0.0, 0.0, z)).unwrap());
    scene.set_tow(trailer, Tow::new(lorry, 4.0))?;
    run(&mut scene, 10, 0.1);
    assert_at(&scene, trailer, [50.0, 0.0, -4.0]);
    Ok(())
}

#[test]
fn trailers_go_along_with_a_teleport_once_also_if_placed_in_between() -> Outcome {
    for is_placed_between in [false, true] {
        let mut scene = Scene::new();
        let lorry = scene.spawn(ORIGIN)?;
        let first = towed(&mut scene, DVec3::NEG_Z * 4.0, Tow::new(lorry, 4.0));
        let second = towed(&mut scene, dvec3(3.0, 0.0, -4.0), Tow::new(first, 3.0));
        scene.step(0.1)?;
        scene.teleport(lorry, [100.0, 0.0, 0.0])?;
        if is_placed_between {
            scene.place_followers();
        }
        scene.step(0.1)?;
        assert_at(&scene, second, [103.0, 0.0, -4.0]);
        assert!(scene.jumped(second));
    }
    Ok(())
}

#[test]
fn a_tow_waits_for_its_socket_and_is_left_alone_when_its_hitch_dies() -> Outcome {
    let mut scene = Scene::new();
    let lorry = scene.spawn(ORIGIN)?;
    let trailer = towed(
        &mut scene,
        DVec3::NEG_Z * 9.0,
        Tow::new(Target::socket(lorry, "hook"), 4.0),
    );
    scene.step(0.1)?;
    assert_at(&scene, trailer, [0.0, 0.0, -9.0]);
    let hook = scene.spawn_child(lorry, Pose::at(0.0, 0.0, -1.0))?;
    scene.set_name(hook, "hook")?;
    scene.step(0.1)?;
    scene.despawn(lorry)?;
    scene.step(0.1)?;
    assert_at(&scene, trailer, [0.0, 0.0, -5.0]);
    assert_invalid(scene.set_tow(trailer, Tow::new(lorry, 0.0)));
    Ok(())
}

#[test]
fn what_follows_a_new_rider_does_not_see_it_come_from_where_it_was_spawned() -> Outcome {
    let mut scene = Scene::new();
    let [line, lorry, camera] = [(); 3].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.set_rail(
        line,
        Rail::new([DVec3::ZERO, DVec3::X * 50.0], RailCurve::Straight)?,
    )?;
    scene.set_on_rail(lorry, OnRail::new(line).distance(14.0))?;
    scene.record_history(lorry, 1.0)?;
    let trailer = towed(&mut scene, DVec3::X * 11.0, Tow::new(lorry, 3.0));
    scene.set_boom(camera, Boom::new(lorry).half_life(1.0).look_ahead(1.0))?;
    scene.step(0.1)?;
    assert_near(position(&scene, trailer), DVec3::X * 11.0);
    assert_near(position(&scene, camera), DVec3::new(14.0, 0.0, -5.0));
    assert_eq!(scene.point_velocity(lorry, DVec3::ZERO), Some(DVec3::ZERO));
    Ok(())
}

/// The hitch is 3 up, so a bar of 5 is 4 long over the ground.
fn lorry_and_trailer(scene: &mut Scene) -> [NodeId; 2] {
    let lorry = scene.spawn(ORIGIN).unwrap();
    let tow = Tow::new(Target::node(lorry).offset([0.0, 3.0, 0.0]), 5.0);
    [lorry, towed(scene, dvec3(0.0, 0.0, -4.0), tow)]
}

/// The model is a bar of 4 in the plane, moved a little at a time.
#[test]
fn a_trailer_with_a_raised_hitch_stays_level_on_the_ground_forward_and_in_reverse() -> Outcome {
    for seed in 0..20 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let [lorry, trailer] = lorry_and_trailer(&mut scene);
        for _ in 0..6 {
            let (from, way) = (position(&scene, lorry), dice.point(7.0).with_y(0.0));
            let axle = (1..=50_000).fold(position(&scene, trailer), |axle, step| {
                let hitch = from + way * (f64::from(step) / 5e4);
                hitch + (axle - hitch).normalize() * 4.0
            });
            scene.set_position(lorry, from + way)?;
            scene.step(0.1)?;
            assert!(
                position(&scene, trailer).distance(axle) < 2e-3,
                "seed {seed}"
            );
            assert_near(
                scene.direction_to_world(trailer, DVec3::Y).unwrap(),
                DVec3::Y,
            );
        }
    }
    Ok(())
}

#[test]
fn a_trailer_follows_a_slope_up_and_back_down() -> Outcome {
    let mut scene = Scene::new();
    let [lorry, trailer] = lorry_and_trailer(&mut scene);
    let (slope, along) = (
        DQuat::from_rotation_x(-(0.28_f64).asin()),
        dvec3(0.0, 0.28, 0.96),
    );
    scene.set_rotation(lorry, slope)?;
    for distance in [200.0, 100.0] {
        scene.set_position(lorry, along * distance)?;
        scene.step(0.1)?;
        assert_at(&scene, trailer, along * (distance - 4.0));
        assert_turned(&scene, trailer, slope);
    }
    Ok(())
}

#[test]
fn other_options_do_not_lift_a_trailer_but_a_free_one_rises_to_its_hitch() -> Outcome {
    let mut scene = Scene::new();
    let [lorry, trailer] = lorry_and_trailer(&mut scene);
    let higher = Tow::new(Target::node(lorry).offset([0.0, 4.0, 0.0]), 5.0);
    for (tow, z, axle) in [
        (higher.clone(), 200.0, [0.0, 0.0, 197.0]),
        (higher.free(true), 400.0, [0.0, 4.0, 395.0]),
    ] {
        scene.set_tow(trailer, tow)?;
        scene.set_position(lorry, [0.0, 0.0, z])?;
        scene.step(0.1)?;
        assert_at(&scene, trailer, axle);
    }
    Ok(())
}
