use crate::support::*;

#[test]
fn however_often_blends_interrupt_each_other_the_lens_never_jumps() -> Outcome {
    for seed in 0..30 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let cameras = [(); 4].map(|()| {
            let camera = scene.spawn(dice.pose(10.0)).unwrap();
            scene
                .set_velocity(camera, Velocity::new(dice.point(3.0), dice.point(0.5)))
                .unwrap();
            camera
        });
        let (lens, every) = (cameras[0], dice.pick(&[2, 100, 700]));
        for _ in 0..1500 {
            let before = scene.world_pose(lens).unwrap();
            if dice.0.u32(..every) == 0 {
                scene.blend_to(
                    lens,
                    dice.pick(&cameras),
                    dice.between(0.5, 1.0),
                    Ease::InOutSine,
                )?;
                scene.place_followers();
                assert_at(&scene, lens, before.position);
                assert_turned(&scene, lens, before.rotation);
            }
            scene.step(0.001)?;
            let after = scene.world_pose(lens).unwrap();
            assert!(
                after.position.distance(before.position) < 0.3
                    && after.rotation.angle_between(before.rotation) < 0.05,
                "seed {seed}: {before:?} to {after:?}"
            );
            assert!(!scene.jumped(lens));
        }
    }
    Ok(())
}

#[test]
fn a_lens_own_drivers_stay_live_and_can_be_blended_back_to() -> Outcome {
    let mut scene = Scene::new();
    let (lens, tower) = (
        mover(&mut scene, [8.0, 0.0, 0.0]),
        scene.spawn(Pose::at(0.0, 8.0, 0.0))?,
    );
    scene.blend_to(lens, tower, 2.0, Ease::Linear)?;
    run(&mut scene, 4, 0.25);
    assert_at(&scene, lens, [4.0, 4.0, 0.0]);
    scene.blend_to(lens, lens, 0.5, Ease::Linear)?;
    assert!(scene.is_animating());
    run(&mut scene, 4, 0.25);
    assert_at(&scene, lens, [16.0, 0.0, 0.0]);
    assert_eq!(
        (scene.blend_target(lens), scene.is_animating()),
        (None, false)
    );
    Ok(())
}

#[test]
fn a_turn_that_grows_past_half_keeps_its_side() -> Outcome {
    let mut scene = Scene::new();
    let (lens, camera) = (
        scene.spawn(ORIGIN)?,
        scene.spawn(ORIGIN.with_rotation(DQuat::from_rotation_y(3.0)))?,
    );
    scene.set_velocity(camera, Velocity::new(DVec3::ZERO, DVec3::Y))?;
    scene.blend_to(lens, camera, 2.0, Ease::Linear)?;
    run(&mut scene, 10, 0.1);
    assert_turned(&scene, lens, DQuat::from_rotation_y(2.0));
    Ok(())
}

#[test]
fn a_cut_is_a_jump_and_a_dead_camera_is_held_where_it_was() -> Outcome {
    let mut scene = Scene::new();
    let [lens, first, second] =
        [0.0, 4.0, 8.0].map(|y| scene.spawn(Pose::at(0.0, y, 0.0)).unwrap());
    scene.blend_to(lens, first, 0.0, Ease::Linear)?;
    scene.step(0.5)?;
    assert!(scene.jumped(lens) && !scene.is_animating());
    scene.despawn(first)?;
    scene.step(0.5)?;
    assert!(!scene.jumped(lens));
    assert_at(&scene, lens, [0.0, 4.0, 0.0]);
    scene.blend_to(lens, second, 1.0, Ease::Linear)?;
    scene.step(0.5)?;
    assert_at(&scene, lens, [0.0, 6.0, 0.0]);
    scene.despawn(second)?;
    run(&mut scene, 2, 0.5);
    assert_at(&scene, lens, [0.0, 8.0, 0.0]);
    scene.set_position(lens, DVec3::X)?;
    scene.step(0.5)?;
    assert_at(&scene, lens, DVec3::X);
    Ok(())
}

#[test]
fn the_horizon_stays_level_between_level_cameras_that_turn_and_through_an_interruption() -> Outcome
{
    for seed in 0..60 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let (forward, up) = dice.pick(&[
            (Axis::PosZ, Axis::PosY),
            (Axis::NegZ, Axis::PosY),
            (Axis::PosX, Axis::PosZ),
        ]);
        scene.set_axes(Axes::new(forward, up)?);
        let (up, side) = (
            scene.axes().up(),
            scene.axes().up().cross(scene.axes().forward()),
        );
        let [lens, first, second] = [(); 3].map(|()| {
            let pitch = dice.between(-1.8, 1.8).clamp(-PI / 2.0, PI / 2.0);
            let rotation = DQuat::from_axis_angle(up, dice.between(0.0, TAU))
                * DQuat::from_axis_angle(side, pitch);
            scene.spawn(dice.pose(9.0).with_rotation(rotation)).unwrap()
        });
        scene.set_velocity(
            first,
            Velocity::new(DVec3::ZERO, up * dice.between(-9.0, 9.0)),
        )?;
        scene.blend_to(lens, first, 1.0, Ease::Linear)?;
        for tick in 0..150 {
            if tick == 50 {
                scene.blend_to(lens, second, 1.0, Ease::Linear)?;
            }
            let before = scene.world_rotation(lens).unwrap();
            scene.step(0.01)?;
            let now = scene.world_rotation(lens).unwrap();
            assert!((now * side).dot(up).abs() < 1e-12, "seed {seed}");
            assert!(now.angle_between(before) < 0.4, "seed {seed}, tick {tick}");
        }
        assert_turned(&scene, lens, scene.world_rotation(second).unwrap());
    }
    Ok(())
}

#[test]
fn a_level_camera_that_rolls_over_during_a_blend_makes_no_jump() -> Outcome {
    for spin in [DVec3::X, DVec3::Z] {
        let mut scene = Scene::new();
        let lens = scene.spawn(ORIGIN.with_rotation(DQuat::from_rotation_y(2.0)))?;
        let stunt = scene.spawn(ORIGIN)?;
        scene.set_velocity(stunt, Velocity::new(DVec3::ZERO, spin * 5.0))?;
        scene.blend_to(lens, stunt, 2.0, Ease::Linear)?;
        for _ in 0..210 {
            let before = scene.world_rotation(lens).unwrap();
            scene.step(0.01)?;
            assert!(scene.world_rotation(lens).unwrap().angle_between(before) < 0.2);
        }
    }
    Ok(())
}

#[test]
fn a_lens_that_is_attached_in_mid_blend_goes_on_along_the_same_line() -> Outcome {
    let mut scene = Scene::new();
    let [lens, tower, cart] = [[0.0; 3], [0.0, 8.0, 0.0], [10.0, 0.0, 0.0]]
        .map(|[x, y, z]| scene.spawn(Pose::at(x, y, z)).unwrap());
    scene.blend_to(lens, tower, 2.0, Ease::Linear)?;
    scene.step(0.5)?;
    scene.attach(lens, cart, Keep::World)?;
    assert_eq!(scene.input_pose(lens), Some(Pose::at(-10.0, 0.0, 0.0)));
    scene.step(0.5)?;
    assert_at(&scene, lens, [0.0, 4.0, 0.0]);
    Ok(())
}
