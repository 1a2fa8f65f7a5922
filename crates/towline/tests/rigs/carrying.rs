//! Inheriting some channels, grips and momentum.

use towline::glam::DAffine3;

use crate::support::*;

fn any_inherit(dice: &mut Dice) -> Inherit {
    Inherit::new(dice.0.bool(), dice.0.bool(), dice.0.bool())
}

/// The model keeps position, rotation and scale apart, which uniform sizes allow.
#[test]
fn random_trees_compose_by_channel_before_and_after_any_kind_of_update() -> Outcome {
    for seed in 0..40 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        scene.set_kernel(dice.pick(&[Kernel::Auto, Kernel::Portable]));
        let mut tree: Vec<(NodeId, Option<usize>, Inherit)> = Vec::new();
        let pose = |dice: &mut Dice| {
            dice.pose(2.0)
                .with_scale(dice.pick(&[[1.0; 3], [1.2; 3], [-0.9, 0.9, 0.9]]))
        };
        for index in 0..dice.pick(&[12, 700]) {
            let (node, parent, inherit) = (
                scene.spawn(pose(dice))?,
                (index > 0).then(|| dice.0.usize(..index)),
                any_inherit(dice),
            );
            let how = Attach::to(parent.map(|parent| tree[parent].0))
                .keep(Keep::Local)
                .inherit(inherit);
            scene.attach_with(node, &how)?;
            tree.push((node, parent, inherit));
        }
        for _ in 0..4 {
            scene.set_local(tree[dice.0.usize(..4)].0, pose(dice))?;
            let stale = Vec::from_iter(tree.iter().map(|row| scene.world_matrix(row.0).unwrap()));
            scene.update();
            let mut worlds: Vec<Pose> = Vec::new();
            for (&(node, parent, inherit), stale) in tree.iter().zip(stale) {
                let (above, local) = (
                    parent.map_or(ORIGIN, |parent| worlds[parent]),
                    scene.local(node).unwrap(),
                );
                let kept = |channel| {
                    if inherit.contains(channel) {
                        above
                    } else {
                        ORIGIN
                    }
                };
                let above = Pose::new(
                    kept(Inherit::POSITION).position,
                    kept(Inherit::ROTATION).rotation,
                    kept(Inherit::SCALE).scale,
                );
                let expected: DAffine3 = above.to_affine() * local.to_affine();
                assert_eq!(scene.world_matrix(node), Some(stale));
                assert!(stale.abs_diff_eq(expected, 1e-9), "seed {seed}");
                let scale = above.scale * local.scale;
                let rotation = DQuat::from_mat3(
                    &(expected.matrix3 * glam::DMat3::from_diagonal(scale.recip())),
                );
                worlds.push(Pose::new(expected.translation, rotation.normalize(), scale));
            }
        }
    }
    Ok(())
}

#[test]
fn keep_modes_world_writes_and_drivers_hold_under_any_channels() -> Outcome {
    for seed in 0..300 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let parent = scene.spawn(dice.pose(5.0).with_scale([0.5, -2.0, 3.0]))?;
        let (child, post) = (scene.spawn(dice.pose(5.0))?, scene.spawn(dice.pose(5.0))?);
        let world = scene.world_matrix(child).unwrap();
        for _ in 0..2 {
            scene.attach_with(child, &Attach::to(parent).inherit(any_inherit(dice)))?;
            assert!(scene.world_matrix(child).unwrap().abs_diff_eq(world, 1e-9));
        }
        scene.attach_with(
            child,
            &Attach::to(parent)
                .inherit(any_inherit(dice))
                .keep(Keep::Position),
        )?;
        assert_at(&scene, child, world.translation);
        scene.set_world_position(child, DVec3::X)?;
        assert_at(&scene, child, DVec3::X);
        go(&mut scene, child, Path::new(1e3).to(parent));
        run(&mut scene, 1, 1.0);
        assert_at(&scene, child, position(&scene, parent));
        scene.set_follow(child, Follow::new(post).snap_position(true))?;
        run(&mut scene, 1, 1.0);
        assert_at(&scene, child, position(&scene, post));
        let inherit = scene.inherit(child);
        scene.attach(child, parent, Keep::World)?;
        assert_eq!(scene.inherit(child), inherit);
    }
    Ok(())
}

#[test]
fn the_channels_last_through_waiting_snapshots_and_saves() -> Outcome {
    let mut scene = Scene::new();
    let (fox, sword) = (
        scene.spawn(Pose::at(5.0, 0.0, 0.0).with_scale([0.01; 3]))?,
        scene.spawn_empty()?,
    );
    let grip = Attach::to(fox)
        .socket("paw")
        .inherit(Inherit::UNSCALED)
        .pose(Pose::at(0.0, 0.0, 2.0));
    assert_invalid(scene.attach_with(sword, &grip.clone().pose(Pose::at(f64::NAN, 0.0, 0.0))));
    assert_eq!(scene.parent(sword), None);
    scene.attach_with(sword, &grip)?;
    let (snapshot, saved) = (
        scene.snapshot(),
        postcard::to_allocvec(&scene.save()).unwrap(),
    );
    scene.set_inherit(sword, Inherit::ALL)?;
    scene.restore(&snapshot)?;
    let loaded = postcard::from_bytes::<SavedScene>(&saved)
        .unwrap()
        .into_scene(|_| Err(String::new()))?;
    for mut scene in [scene, loaded] {
        let paw = scene.spawn_child(fox, Pose::at(0.0, 100.0, 0.0))?;
        scene.set_name(paw, "paw")?;
        assert_eq!(scene.world_pose(sword), Some(Pose::at(5.0, 1.0, 2.0)));
    }
    Ok(())
}

#[test]
fn a_bar_jumps_only_as_far_as_the_channels_that_it_inherits() -> Outcome {
    let mut scene = Scene::new();
    let (unit, bar) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(0.0, 2.0, 0.0))?);
    scene.attach_with(bar, &Attach::to(unit).inherit(Inherit::POSITION))?;
    let camera = follower(
        &mut scene,
        Pose::at(0.0, 2.0, 0.0),
        Follow::new(bar).snap_position(true).half_life(9.0),
    );
    for (x, angle, has_jumped) in [(0.0, 1.0, false), (7.0, 2.0, true)] {
        scene.teleport_turned(unit, [x, 0.0, 0.0], DQuat::from_rotation_z(angle))?;
        scene.step(0.1)?;
        assert_at(&scene, camera, [x, 2.0, 0.0]);
        assert_eq!(scene.jumped(bar), has_jumped);
    }
    Ok(())
}

/// Over a very short step the motion before and after must agree, whatever made it.
#[test]
fn momentum_carries_on_from_any_frame_to_any_other() -> Outcome {
    for seed in 0..300 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let [old, new, node] = [[2.0; 3], [-0.5, 0.5, 0.5], [1.0; 3]].map(|scale| {
            let node = scene.spawn(dice.pose(3.0).with_scale(scale)).unwrap();
            scene
                .set_velocity(node, Velocity::new(dice.point(3.0), dice.point(1.0)))
                .unwrap();
            scene
                .record_window(node, dice.0.bool().then_some(0.0))
                .unwrap();
            node
        });
        scene.attach_with(node, &Attach::to(old).inherit(any_inherit(dice)))?;
        let motion = |scene: &mut Scene| {
            let before = scene.world_pose(node).unwrap();
            scene.step(1e-6).unwrap();
            let after = scene.world_pose(node).unwrap();
            let turn = after.rotation * before.rotation.inverse();
            [
                after.position - before.position,
                turn.xyz() * 2.0 * turn.w.signum(),
            ]
            .map(|change| change / 1e-6)
        };
        let before = motion(&mut scene);
        scene.attach_with(
            node,
            &Attach::to(dice.pick(&[Some(new), None]))
                .inherit(any_inherit(dice))
                .keep_velocity(true),
        )?;
        let after = motion(&mut scene);
        assert!(
            before[0].distance(after[0]) + before[1].distance(after[1]) < 1e-3,
            "seed {seed}"
        );
    }
    Ok(())
}

#[test]
fn a_recording_node_keeps_the_motion_of_a_tween_but_not_of_a_teleport() -> Outcome {
    let mut scene = Scene::new();
    let lift = scene.spawn(ORIGIN)?;
    let barrel = scene.spawn_child(lift, ORIGIN)?;
    scene.set_velocity(barrel, Velocity::default().external(true))?;
    scene.record_window(barrel, 0.0)?;
    scene.tween(lift, Tween::move_to([0.0, 8.0, 0.0], 2.0))?;
    run(&mut scene, 2, 0.25);
    scene.teleport(barrel, [50.0, 2.0, 0.0])?;
    run(&mut scene, 1, 0.25);
    scene.attach_with(barrel, &Attach::to(None).keep_velocity(true))?;
    assert_eq!(
        scene.velocity(barrel),
        Some(Velocity::new([0.0, 4.0, 0.0], DVec3::ZERO).external(true))
    );
    Ok(())
}
