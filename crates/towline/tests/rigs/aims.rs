use crate::support::*;

fn heading(scene: &Scene, node: NodeId) -> f64 {
    let nose = scene.direction_to_world(node, DVec3::Z).unwrap();
    nose.x.atan2(nose.z)
}

fn toward(yaw: f64) -> DVec3 {
    dvec3(yaw.sin(), 0.0, yaw.cos()) * 10.0
}

/// A gun on a hull that may be mirrored and stretched.
fn gun(scene: &mut Scene, dice: &mut Dice) -> NodeId {
    let mut scale = || {
        let sizes = dice.point(1.0).exp();
        dice.pick(&[
            DVec3::ONE,
            sizes,
            sizes * dvec3(-1.0, 1.0, 1.0),
            dvec3(2.0, -2.0, 2.0),
        ])
    };
    let scales = [scale(), scale()];
    let hull = scene.spawn(dice.pose(5.0).with_scale(scales[0])).unwrap();
    scene
        .spawn_child(hull, dice.pose(1.0).with_scale(scales[1]))
        .unwrap()
}

#[test]
fn ten_thousand_aims_never_leave_their_limits() -> Outcome {
    for seed in 0..10_000 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let (gun, foe) = (gun(&mut scene, dice), scene.spawn(ORIGIN)?);
        let axis = |scene: &Scene, axis| scene.direction_to_world(gun, axis).unwrap();
        let ahead = axis(&scene, DVec3::Z).normalize();
        let up = ahead.cross(axis(&scene, DVec3::X)).normalize();
        let up = up * up.dot(axis(&scene, DVec3::Y)).signum();
        let [yaw, pitch] =
            [3.0, 1.5].map(|most| [-dice.between(0.0, most), dice.between(0.0, most)]);
        let aim = Aim::new(foe)
            .yaw(yaw[0], yaw[1])
            .pitch(pitch[0], pitch[1])
            .half_life(dice.pick(&[0.0, 0.1]));
        scene.set_aims(
            gun,
            [if dice.0.bool() {
                aim.max_turn_rate(4.0)
            } else {
                aim
            }],
        )?;
        for _ in 0..6 {
            match dice.0.bool() {
                true => scene.teleport(foe, dice.point(20.0)),
                false => scene.set_position(foe, dice.point(20.0)),
            }?;
            scene.step(dice.between(0.01, 0.5))?;
            let nose = axis(&scene, DVec3::Z).normalize();
            let angles = [
                nose.dot(up.cross(ahead)).atan2(nose.dot(ahead)),
                nose.dot(up).asin(),
            ];
            for (angle, [least, most]) in angles.into_iter().zip([yaw, pitch]) {
                assert!((least - 1e-9..=most + 1e-9).contains(&angle), "seed {seed}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_ray_from_the_muzzle_hits_under_any_scale() -> Outcome {
    for seed in 0..3000 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let (gun, muzzle) = (gun(&mut scene, dice), dice.point(0.5));
        let foe = dice.point(1.0).normalize() * 60.0;
        let axes = dice.pick(&[Axes::default(), Axes::new(Axis::NegY, Axis::PosX)?]);
        scene.set_aims(gun, [Aim::new(foe).muzzle(muzzle).axes(axes)])?;
        let seen = scene.point_from_world(gun, foe).unwrap();
        scene.step(0.1)?;
        // A target straight overhead is inside the circle that the muzzle goes round.
        if seen.reject_from(axes.up()).length() > 6.0 {
            let line = scene.point_from_world(gun, foe).unwrap() - muzzle;
            assert!(
                line.normalize().distance(axes.forward()) < 1e-9,
                "seed {seed}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_limited_aim_goes_the_long_way_round_and_a_free_one_the_short() -> Outcome {
    // From 2.5 to −2.5 at a radian a second, for half a second.
    for (limits, expected) in [(Some([-2.8, 2.8]), 2.0), (None, 3.0)] {
        let mut scene = Scene::new();
        let gun = scene.spawn(ORIGIN)?;
        let aim = limits.into_iter().fold(
            Aim::new(toward(2.5)).max_turn_rate(1.0),
            |aim, [least, most]| aim.yaw(least, most),
        );
        scene.set_aims(gun, [aim.clone()])?;
        run(&mut scene, 3, 1.0);
        scene.set_aims(gun, [aim.retarget(toward(-2.5))])?;
        run(&mut scene, 5, 0.1);
        assert!((heading(&scene, gun) - expected).abs() < 1e-12);
    }
    let mut scene = Scene::new();
    let gun = scene.spawn(ORIGIN)?;
    scene.set_aims(gun, [Aim::new(toward(4.0)).yaw(-0.5, 4.5)])?;
    run(&mut scene, 1, 0.1);
    assert_near(nose(&scene, gun) * 10.0, toward(4.0));
    Ok(())
}

/// The model integrates `angle' = clamp(k (goal − angle), ±most)` in tiny steps.
#[test]
fn easing_is_the_same_at_any_rate_and_matches_a_fine_integration() -> Outcome {
    for seed in 0..60 {
        let dice = &mut Dice::new(seed);
        let (start, spin) = (dice.between(-1.5, 1.5), dice.between(-1.0, 1.0));
        let (half_life, most) = (
            dice.pick(&[0.0, 0.05, 0.4]),
            dice.pick(&[0.3, 0.8, 2.0, 1e9]),
        );
        let [coarse, fine] = [2, 240].map(|rate| {
            let mut scene = Scene::new();
            let (gun, hub) = (scene.spawn(ORIGIN).unwrap(), scene.spawn(ORIGIN).unwrap());
            scene
                .set_velocity(hub, Velocity::new(DVec3::ZERO, DVec3::Y * spin))
                .unwrap();
            let aim = Aim::new(Target::node(hub).offset(toward(start)));
            scene
                .set_aims(gun, [aim.half_life(half_life).max_turn_rate(most)])
                .unwrap();
            run(&mut scene, rate, 1.0 / rate as f64);
            heading(&scene, gun)
        });
        let (mut angle, dt) = (0.0, 1e-5);
        for step in 1..=100_000 {
            let gap = start + spin * dt * f64::from(step) - angle;
            angle += (gap * (1.0 - 0.5f64.powf(dt / half_life))).clamp(-most * dt, most * dt);
        }
        assert!(
            (coarse - fine).abs() < 1e-12 && (fine - angle).abs() < 1e-4,
            "seed {seed}: {coarse}, {fine}, {angle}"
        );
    }
    Ok(())
}

#[test]
fn a_damped_aim_cuts_with_its_target_and_eases_back_to_its_input_without_one() -> Outcome {
    let mut scene = Scene::new();
    let (gun, foe) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
    // This one is before the aim's time.
    scene.teleport(foe, toward(1.0))?;
    scene.set_aims(gun, [Aim::new(foe).half_life(1.0)])?;
    scene.step(1.0)?;
    assert!((heading(&scene, gun) - 0.5).abs() < 1e-12 && !scene.jumped(gun));
    scene.teleport(foe, toward(-2.0))?;
    scene.step(1.0)?;
    assert!((heading(&scene, gun) + 2.25).abs() < 1e-12 && scene.jumped(gun));
    scene.despawn(foe)?;
    scene.step(1.0)?;
    assert!((heading(&scene, gun) + 1.125).abs() < 1e-12);
    run(&mut scene, 2, 60.0);
    assert_eq!(scene.local(gun), Some(ORIGIN));
    Ok(())
}

#[test]
fn a_target_overhead_or_on_the_pivot_is_steady() -> Outcome {
    for (target, expected) in [
        (DVec3::Y, DVec3::Y),
        (DVec3::NEG_Y, DVec3::NEG_Y),
        (DVec3::ZERO, DVec3::Z),
    ] {
        let mut scene = Scene::new();
        let gun = scene.spawn(ORIGIN)?;
        scene.set_aims(gun, [Aim::new(target)])?;
        run(&mut scene, 3, 0.1);
        assert_near(nose(&scene, gun), expected);
        assert_near(scene.direction_to_world(gun, DVec3::X).unwrap(), DVec3::X);
    }
    Ok(())
}

#[test]
fn numbers_that_make_no_sense_are_refused() -> Outcome {
    let mut scene = Scene::new();
    let (gun, aim) = (scene.spawn(ORIGIN)?, || Aim::new(DVec3::X));
    let bad = [
        aim().yaw(1.0, -1.0),
        aim().pitch(0.1, 0.2),
        aim().yaw(f64::NAN, 1.0),
        aim().weight(1.5),
        aim().half_life(-1.0),
        aim().max_turn_rate(0.0),
        aim().muzzle([f64::NAN; 3]),
    ];
    bad.into_iter()
        .for_each(|bad| assert_invalid(scene.set_aims(gun, [bad])));
    assert_invalid(scene.set_aims(gun, std::iter::repeat_with(aim)));
    assert_eq!(scene.aims(gun).count(), 0);
    Ok(())
}

#[test]
fn nothing_makes_a_turret_break_its_turn_rate() -> Outcome {
    for seed in 0..100 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let (gun, mut foe) = (scene.spawn(ORIGIN)?, scene.spawn(dice.pose(9.0))?);
        let turret = Aim::new(foe)
            .pitch(0.0, 0.0)
            .max_turn_rate(2.0)
            .half_life(dice.pick(&[0.0, 0.1]));
        scene.set_aims(gun, [turret.clone()])?;
        for tick in 0..80 {
            match dice.0.u8(..16) {
                0 => _ = scene.despawn(foe),
                1 | 2 => _ = scene.teleport(foe, dice.point(9.0)),
                3 => foe = scene.spawn(dice.pose(9.0))?,
                4 => scene.set_aims(gun, [turret.clone().retarget(foe)])?,
                5 => scene.set_aims(
                    gun,
                    [turret
                        .clone()
                        .retarget(foe)
                        .yaw(-0.1, dice.between(0.0, 5.0))],
                )?,
                6 => scene.set_aims(gun, [turret.clone().retarget(foe).weight(0.3)])?,
                _ => {}
            }
            let before = nose(&scene, gun);
            scene.step(0.1)?;
            let turned = nose(&scene, gun).angle_between(before);
            assert!(turned < 0.2 + 1e-7, "seed {seed}, tick {tick}: {turned}");
        }
    }
    Ok(())
}

#[test]
fn uneven_limits_give_the_one_that_is_nearer_round_the_circle() -> Outcome {
    // The forbidden sector's middle is at (3 + 2π − 0.2) ÷ 2 − 2π = −1.742.
    for sign in [1.0, -1.0] {
        for (target, expected) in [(-3.0, 3.0), (-1.75, 3.0), (-1.73, -0.2)] {
            let mut scene = Scene::new();
            let (gun, (least, most)) = (
                scene.spawn(ORIGIN)?,
                if sign > 0.0 { (-0.2, 3.0) } else { (-3.0, 0.2) },
            );
            scene.set_aims(gun, [Aim::new(toward(sign * target)).yaw(least, most)])?;
            scene.step(0.1)?;
            assert!((heading(&scene, gun) - sign * expected).abs() < 1e-12);
        }
    }
    Ok(())
}

#[test]
fn the_yaw_is_kept_while_the_target_is_overhead() -> Outcome {
    for (half_life, weight, yaw) in [(0.0, 1.0, 2.0), (1.0, 1.0, 1.0), (1.0, 0.5, 0.5)] {
        let mut scene = Scene::new();
        let (gun, foe) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
        scene.set_position(foe, toward(2.0))?;
        scene.set_aims(
            gun,
            [Aim::new(foe)
                .pitch(0.0, 1.0)
                .half_life(half_life)
                .weight(weight)],
        )?;
        scene.step(1.0)?;
        scene.set_position(foe, [1e-8, 9.0, -1e-8])?;
        run(&mut scene, 5, 1.0);
        assert!((heading(&scene, gun) - yaw).abs() < 1e-12);
    }
    Ok(())
}

#[test]
fn each_aim_goes_on_from_the_old_one_on_its_bone_however_the_list_changes() -> Outcome {
    let (dice, mut scene) = (&mut Dice::new(1), Scene::new());
    let ship = scene.spawn(ORIGIN)?;
    let mut guns = ["a", "b", "c", "d"].map(|name| {
        let gun = scene.spawn_child(ship, ORIGIN).unwrap();
        scene.set_name(gun, name).unwrap();
        (name, gun, 0.0)
    });
    for _ in 0..200 {
        dice.0.shuffle(&mut guns);
        let (count, goal) = (dice.0.usize(2..=4), dice.pick(&[1.0, 2.0]));
        let aims = guns[..count]
            .iter()
            .map(|(name, ..)| Aim::new(toward(goal)).bone(name).half_life(1.0));
        scene.set_aims(ship, aims)?;
        scene.step(1.0)?;
        for (place, (_, gun, yaw)) in guns.iter_mut().enumerate() {
            *yaw = if place < count {
                (*yaw + goal) / 2.0
            } else {
                0.0
            };
            assert!((heading(&scene, *gun) - *yaw).abs() < 1e-12);
        }
    }
    Ok(())
}
