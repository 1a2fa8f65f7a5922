use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use towline::glam::{DAffine3, DMat3, DQuat, DVec3};
use towline::{Error, Keep, NodeId, Pose, Scene};

use crate::{Outcome, assert_near, random_pose, random_rotation, random_vector};

#[test]
fn stale_handle_never_names_a_later_node() -> Outcome {
    let mut scene = Scene::new();
    let old = scene.spawn(Pose::IDENTITY)?;
    scene.set_name(old, "old")?;
    scene.set_user_data(old, 7)?;
    scene.despawn(old)?;
    let new = scene.spawn(Pose::IDENTITY)?;
    assert_eq!(
        (
            new.index(),
            scene.local(old),
            scene.name(new),
            scene.user_data(new)
        ),
        (old.index(), None, None, None)
    );
    assert_eq!(
        scene.set_position(old, DVec3::X),
        Err(Error::NoSuchNode(old))
    );
    assert_eq!(
        (NodeId::from_bits(new.to_bits()), NodeId::from_bits(0)),
        (Some(new), None)
    );
    assert!(!scene.contains(NodeId::DANGLING));
    Ok(())
}

#[test]
fn shear_turns_with_the_node_and_ends_with_a_new_scale() -> Outcome {
    let mut scene = Scene::new();
    let parent = scene.spawn(Pose::IDENTITY.with_scale([2.0, 1.0, 1.0]))?;
    let child = scene.spawn_child(parent, Pose::IDENTITY.with_angle(FRAC_PI_4))?;
    scene.detach(child, Keep::World)?;
    assert_near(
        scene.direction_to_world(child, DVec3::X),
        [SQRT_2, SQRT_2 / 2.0, 0.0],
    );
    scene.set_angle(child, 3.0 * FRAC_PI_4)?;
    assert_near(
        scene.direction_to_world(child, DVec3::X),
        [-SQRT_2 / 2.0, SQRT_2, 0.0],
    );
    scene.set_scale(child, DVec3::ONE)?;
    assert_near(
        scene.direction_to_world(child, DVec3::X),
        [-SQRT_2 / 2.0, SQRT_2 / 2.0, 0.0],
    );
    Ok(())
}

#[test]
fn mirror_stays_on_its_axis_however_the_child_turns() -> Outcome {
    let mut scene = Scene::new();
    let sprite = scene.spawn(Pose::IDENTITY.with_scale([-1.0, 1.0, 1.0]))?;
    let arm = scene.spawn_child(sprite, Pose::IDENTITY)?;
    for angle in [0.3, 2.0, -2.9] {
        scene.set_angle(arm, angle)?;
        assert_near(
            scene.world_pose(arm).map(|pose| pose.scale),
            [-1.0, 1.0, 1.0],
        );
        assert!((scene.world_angle(arm).unwrap() + angle).abs() < 1e-12);
        scene.set_world_rotation(arm, DQuat::from_rotation_z(angle))?;
        assert!((scene.local(arm).unwrap().angle() + angle).abs() < 1e-12);
    }
    Ok(())
}

#[test]
fn fit_gives_any_matrix_without_shear_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let scale = DVec3::from_array([(); 3].map(|()| [0.0, -2.0, 0.5, 3.0][rng.usize(..4)]));
        let matrix = DAffine3::from_scale_rotation_translation(
            scale,
            random_rotation(&mut rng),
            random_vector(&mut rng),
        );
        let fit = Pose::fit(matrix);
        assert!(
            fit.is_exact() && fit.pose().to_affine().abs_diff_eq(matrix, 1e-12),
            "{scale}: {fit:?}"
        );
    }
}

#[test]
fn fit_of_shear_is_its_polar_rotation_and_of_overflow_is_finite() {
    let turn = DQuat::from_rotation_y(1.0);
    let stretch = DMat3::from_cols_array(&[2.0, 0.5, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 3.0]);
    let fit = Pose::fit(DAffine3::from_mat3(DMat3::from_quat(turn) * stretch));
    assert!(!fit.is_exact() && fit.pose().rotation.abs_diff_eq(turn, 1e-12));
    assert_near(Some(fit.pose().scale), [2.0, 1.0, 3.0]);
    for entry in [f64::NAN, f64::INFINITY, f64::MAX] {
        let fit = Pose::fit(DAffine3::from_cols_array(&[entry; 12]));
        let Pose {
            position,
            rotation,
            scale,
        } = fit.pose();
        assert!(
            !fit.is_exact()
                && position.is_finite()
                && rotation.is_normalized()
                && scale.is_finite()
        );
    }
}

#[test]
fn scale_stays_one_under_hundreds_of_turns_given_in_f32() -> Outcome {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(2));
    let mut node = scene.spawn(Pose::IDENTITY)?;
    for _ in 0..800 {
        node = scene.spawn_child(
            node,
            Pose::IDENTITY.with_rotation(random_rotation(&mut rng).as_quat().as_dquat()),
        )?;
    }
    assert_near(scene.world_pose(node).map(|pose| pose.scale), [1.0; 3]);
    Ok(())
}

#[test]
fn numbers_that_are_not_finite_are_refused_and_a_batch_is_all_or_nothing() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(Pose::IDENTITY)?;
    let flat = scene.spawn(Pose::IDENTITY)?;
    let under_flat = scene.spawn_child(flat, Pose::IDENTITY)?;
    let digest = scene.digest();
    let zero = DQuat::from_array([0.0; 4]);
    for bad in [
        Pose::at(f64::NAN, 0.0, 0.0),
        Pose::IDENTITY.with_scale([f64::INFINITY; 3]),
        Pose::IDENTITY.with_rotation(zero),
    ] {
        let batch = [(node, Pose::at(1.0, 0.0, 0.0)), (flat, bad)];
        assert!(
            scene.spawn(bad).is_err()
                && scene.set_locals(&batch).is_err()
                && scene.set_worlds(&batch).is_err()
        );
    }
    let batch = [
        (under_flat, Pose::at(1.0, 0.0, 0.0)),
        (flat, Pose::IDENTITY.with_scale([0.0; 3])),
    ];
    assert_eq!(scene.set_worlds(&batch), Err(Error::SingularParent(flat)));
    assert!(
        scene.set_angle(node, f64::NAN).is_err()
            && scene.set_local_matrix(node, DAffine3::NAN).is_err()
    );
    assert!(scene.step(-1.0).is_err() && scene.step(f64::NAN).is_err());
    assert_eq!((scene.digest(), scene.time()), (digest, 0.0));
    Ok(())
}

#[test]
fn batch_of_world_poses_holds_in_any_order() -> Outcome {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(3));
    let mut batch = vec![(scene.spawn(Pose::IDENTITY)?, random_pose(&mut rng))];
    for index in 0..30 {
        let between = scene.spawn_child(batch[index].0, random_pose(&mut rng))?;
        batch.push((
            scene.spawn_child(between, Pose::IDENTITY)?,
            random_pose(&mut rng),
        ));
    }
    rng.shuffle(&mut batch);
    scene.set_worlds(&batch)?;
    for (node, pose) in batch {
        assert!(
            scene
                .world_matrix(node)
                .unwrap()
                .abs_diff_eq(pose.to_affine(), 1e-11)
        );
    }
    Ok(())
}

#[test]
fn frames_convert_both_ways() -> Outcome {
    let mut scene = Scene::new();
    let frame = scene.spawn(
        Pose::at(10.0, 0.0, 0.0)
            .with_angle(FRAC_PI_2)
            .with_scale([2.0; 3]),
    )?;
    let other = scene.spawn(Pose::at(10.0, 4.0, 0.0))?;
    assert_near(scene.point_to_world(frame, DVec3::X), [10.0, 2.0, 0.0]);
    assert_near(
        scene.point_from_world(frame, [10.0, 2.0, 0.0]),
        [1.0, 0.0, 0.0],
    );
    assert_near(scene.direction_from_world(frame, DVec3::Y), [0.5, 0.0, 0.0]);
    assert_near(
        scene
            .relative_matrix(other, frame)
            .map(|matrix| matrix.translation),
        [2.0, 0.0, 0.0],
    );
    scene.set_scale(frame, DVec3::ZERO)?;
    assert_eq!(scene.point_from_world(frame, DVec3::X), None);
    Ok(())
}

#[test]
fn export_keeps_small_offsets_far_from_the_origin() -> Outcome {
    let mut scene = Scene::new();
    let ship = scene.spawn(Pose::at(1e9, 0.0, 0.0))?;
    let lamp = scene.spawn_child(ship, Pose::at(0.25, 0.0, 0.0))?;
    let mut matrices = Vec::new();
    scene.export_f32([lamp, NodeId::DANGLING], [1e9, 0.0, 0.0], &mut matrices);
    assert_eq!(
        matrices,
        [
            [
                1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.25, 0.0, 0.0, 1.0
            ],
            crate::exports::DEAD
        ]
    );
    Ok(())
}

#[test]
fn clock_does_not_drift() -> Outcome {
    let mut scene = Scene::new();
    for tick in 1..=10_000 {
        scene.step(0.1)?;
        assert_eq!(scene.time(), f64::from(tick) * 0.1);
    }
    Ok(())
}
