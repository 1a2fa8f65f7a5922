use crate::support::*;

pub(crate) fn filming(scene: &mut Scene, boom: Boom) -> NodeId {
    let camera = scene.spawn(ORIGIN).unwrap();
    scene.set_boom(camera, boom).unwrap();
    camera
}

fn random_boom(dice: &mut Dice, hero: NodeId) -> Boom {
    let mut maybe = |most| {
        if dice.0.bool() {
            dice.between(0.0, most)
        } else {
            0.0
        }
    };
    let boom = Boom::new(hero)
        .half_life(maybe(0.5))
        .look_ahead(maybe(0.5))
        .dead_zone([(); 3].map(|()| maybe(2.0)));
    boom.yaw(maybe(6.0)).pitch(-maybe(1.0))
}

#[test]
fn its_track_behind_a_steady_target_is_the_same_at_30_and_240_hz_also_after_a_turn() -> Outcome {
    for seed in 0..300 {
        let dice = &mut Dice::new(seed);
        let mut coarse = Scene::new();
        let hero = coarse.spawn(ORIGIN)?;
        let camera = filming(&mut coarse, random_boom(dice, hero));
        let mut fine = coarse.clone();
        for tick in 0..90 {
            let velocity = (tick % 30 == 0).then(|| Velocity::new(dice.point(8.0), DVec3::ZERO));
            for (scene, steps) in [(&mut coarse, 1), (&mut fine, 8)] {
                velocity.map_or(Ok(()), |velocity| scene.set_velocity(hero, velocity))?;
                run(scene, steps, 1.0 / 30.0 / steps as f64);
            }
            assert_at(&coarse, camera, position(&fine, camera));
        }
    }
    Ok(())
}

/// The model closes a little of what lies outside the zone in each of many small steps.
#[test]
fn the_pivot_closes_on_what_lies_outside_a_dead_zone_that_turns_with_the_yaw() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(ORIGIN)?;
    let camera = filming(
        &mut scene,
        Boom::new(hero)
            .yaw(FRAC_PI_2)
            .dead_zone([9.0, 0.0, 1.5])
            .half_life(0.2)
            .look_ahead(0.1),
    );
    let (mut x, mut pivot) = (0.0, 0.0);
    for speed in [6.0, -9.0, 1.0, 0.0, -0.5, 20.0] {
        for _ in 0..100_000 {
            x += speed * 1e-5;
            let gap: f64 = x + 0.1 * speed - pivot;
            pivot += (gap - gap.clamp(-1.5, 1.5)) * (1.0 - 0.5f64.powf(1e-5 / 0.2));
        }
        scene.set_position(hero, [x, 0.0, 3.0])?;
        scene.step(1.0)?;
        assert!(
            position(&scene, camera).distance(dvec3(pivot - 5.0, 0.0, 0.0)) < 1e-3,
            "at speed {speed}"
        );
    }
    Ok(())
}

#[test]
fn a_mouse_and_a_change_of_shoulder_reset_nothing() -> Outcome {
    let mut scene = Scene::new();
    let hero = mover(&mut scene, [6.0, 0.0, 0.0]);
    let boom = Boom::new(hero).half_life(0.25).look_ahead(0.5);
    let [steady, steered] = [(); 2].map(|()| filming(&mut scene, boom.clone()));
    let pivot = |scene: &Scene, camera| scene.boom_pivot_and_length(camera).unwrap().0;
    for tick in 0..20 {
        scene.set_boom(
            steered,
            boom.clone()
                .yaw(tick.into())
                .pitch(-0.1)
                .length(9.0 - f64::from(tick) / 4.0),
        )?;
        scene.place_followers();
        scene.step(0.05)?;
        assert_near(pivot(&scene, steered), pivot(&scene, steady));
    }
    scene.set_boom(steered, boom.retarget(Target::node(hero).offset(DVec3::Z)))?;
    scene.step(0.25)?;
    assert_near(
        pivot(&scene, steered),
        pivot(&scene, steady) + DVec3::Z / 2.0,
    );
    Ok(())
}

#[test]
fn it_turns_with_its_target_and_looks_straight_down_with_the_yaw_it_was_given() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(
        ORIGIN.with_rotation(DQuat::from_rotation_y(FRAC_PI_2) * DQuat::from_rotation_x(0.4)),
    )?;
    let behind = filming(&mut scene, Boom::new(hero).turn_with_target(true));
    let above = filming(&mut scene, Boom::new(hero).yaw(PI).pitch(-FRAC_PI_2));
    scene.step(0.1)?;
    assert_at(&scene, behind, [-5.0, 0.0, 0.0]);
    assert_at(&scene, above, [0.0, 5.0, 0.0]);
    assert_near(
        scene.direction_to_world(above, DVec3::Y).unwrap(),
        DVec3::NEG_Z,
    );
    Ok(())
}

#[test]
fn a_teleport_is_no_velocity_and_the_boom_grows_back_from_the_length_that_it_had() -> Outcome {
    let mut scene = Scene::new();
    let (hero, wall) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(0.0, 0.0, -3.0))?);
    scene.set_collider(wall, Collider::sphere(1.0))?;
    let camera = filming(
        &mut scene,
        Boom::new(hero)
            .look_ahead(1.0)
            .half_life(1.0)
            .turn_with_target(true),
    );
    scene.step(0.1)?;
    assert_at(&scene, camera, [0.0, 0.0, -1.8]);
    scene.teleport_turned(hero, [50.0, 0.0, 0.0], DQuat::from_rotation_y(PI))?;
    // One half-life, from 1.8 toward 5.
    scene.step(0.3)?;
    assert_at(&scene, camera, [50.0, 0.0, 3.4]);
    assert!(scene.jumped(camera));
    Ok(())
}

#[test]
fn a_hosts_cast_takes_the_place_of_colliders_and_holds_for_the_rest_of_the_step() -> Outcome {
    let mut scene = Scene::new();
    let (hero, wall) = (
        scene.spawn(Pose::at(1.0, 0.0, 0.0))?,
        scene.spawn(Pose::at(1.0, 0.0, -2.0))?,
    );
    scene.set_collider(wall, Collider::sphere(1.0))?;
    let camera = filming(&mut scene, Boom::new(hero).return_half_life(0.0));
    for (answer, z) in [
        (Some(3.0), -3.0),
        (None, -5.0),
        (Some(f64::NAN), -5.0),
        (Some(-1.0), 0.0),
        (Some(9.0), -5.0),
    ] {
        scene.begin_step(0.1)?;
        let cast = |probe: Probe| {
            assert_eq!(
                (probe.camera, probe.target, probe.origin, probe.direction),
                (camera, Some(hero), DVec3::X, DVec3::NEG_Z)
            );
            answer
        };
        scene.casting(cast).place_followers();
        scene.spawn(ORIGIN)?;
        scene.finish_step()?;
        assert_at(&scene, camera, [1.0, 0.0, z]);
    }
    Ok(())
}

#[test]
fn a_damped_boom_glides_to_a_new_target_also_when_the_old_one_has_died() -> Outcome {
    for dies in [false, true] {
        let mut scene = Scene::new();
        let [hero, friend] = [0.0, 8.0].map(|x| scene.spawn(Pose::at(x, 0.0, 0.0)).unwrap());
        let boom = Boom::new(hero).half_life(0.5).look_ahead(1.0);
        let camera = filming(&mut scene, boom.clone());
        scene.step(0.1)?;
        if dies {
            scene.despawn(hero)?;
            scene.step(0.1)?;
        }
        scene.set_boom(camera, boom.retarget(friend))?;
        for x in [4.0, 6.0] {
            scene.step(0.5)?;
            assert_at(&scene, camera, [x, 0.0, -5.0]);
        }
    }
    Ok(())
}

/// Behind a heading that grows at w, the lag is w·h ÷ ln 2 × (1 − 2^(−t/h)).
#[test]
fn the_view_eases_after_the_heading_at_any_rate_through_whole_turns_and_cuts_with_a_teleport()
-> Outcome {
    for steps in [30, 240] {
        let mut scene = Scene::new();
        let hero = scene.spawn(ORIGIN.with_rotation(DQuat::from_rotation_y(1.0)))?;
        scene.set_velocity(hero, Velocity::new(DVec3::ZERO, [0.0, 8.0, 0.0]))?;
        let camera = filming(
            &mut scene,
            Boom::new(hero).turn_with_target(true).turn_half_life(0.25),
        );
        run(&mut scene, steps, 1.0 / steps as f64);
        let lag = 2.0 / std::f64::consts::LN_2 * (15.0 / 16.0);
        assert_turned(&scene, camera, DQuat::from_rotation_y(9.0 - lag));
        scene.set_velocity(hero, None)?;
        scene.teleport_turned(hero, DVec3::ZERO, DQuat::IDENTITY)?;
        scene.step(0.25)?;
        assert_turned(&scene, camera, DQuat::from_rotation_y(-lag / 2.0));
    }
    Ok(())
}
