//! Planar scenes, against hand arithmetic.

use crate::support::*;

fn layered<const N: usize>(points: [[f64; 3]; N]) -> (Scene, [NodeId; N]) {
    let mut scene = Scene::new();
    scene.set_planar(true);
    let nodes = points.map(|[x, y, z]| scene.spawn(Pose::at(x, y, z)).unwrap());
    (scene, nodes)
}

fn heading(x: f64, y: f64) -> DQuat {
    DQuat::from_rotation_z(y.atan2(x))
}

#[test]
fn planar_keeps_axes_that_have_z_up_and_replaces_others() -> Outcome {
    let (mut scene, []) = layered([]);
    assert_eq!(scene.axes().names(), (Axis::PosX, Axis::PosZ));
    scene.set_planar(false);
    scene.set_axes(Axes::new(Axis::PosY, Axis::PosZ)?);
    scene.set_planar(true);
    assert_eq!(scene.axes().names(), (Axis::PosY, Axis::PosZ));
    assert!(
        scene
            .save()
            .into_scene(|_| Err("no models".into()))?
            .is_planar()
    );
    Ok(())
}

#[test]
fn a_pet_measures_its_speed_and_its_stop_in_the_plane() -> Outcome {
    let (mut scene, [hero, pet]) = layered([[30.0, 40.0, 900.0], [0.0, 0.0, 1.0]]);
    let follow = Follow::new(hero).snap_position(true).look_at(true);
    scene.set_follow(
        pet,
        follow
            .offset([0.0, 0.0, 7.0])
            .max_speed(10.0)
            .stop_distance(5.0),
    )?;
    scene.step(1.0)?;
    assert_at(&scene, pet, [6.0, 8.0, 1.0]);
    run(&mut scene, 9, 1.0);
    assert_at(&scene, pet, [27.0, 36.0, 1.0]);
    assert_turned(&scene, pet, heading(3.0, 4.0));
    Ok(())
}

#[test]
fn a_follower_takes_only_the_heading_of_a_tilted_or_flipped_target() -> Outcome {
    let (mut scene, [hero, quick, slow]) = layered([[0.0; 3]; 3]);
    scene.set_follow(quick, Follow::new(hero).snap_rotation(true))?;
    scene.set_follow(slow, Follow::new(hero).snap_rotation(true).half_life(0.01))?;
    for (tilt, angle) in [
        (DQuat::from_rotation_x(0.7), 0.5),
        (DQuat::from_rotation_y(PI), 0.5 + PI),
    ] {
        scene.set_rotation(hero, DQuat::from_rotation_z(0.5) * tilt)?;
        run(&mut scene, 10, 0.1);
        assert_turned(&scene, quick, DQuat::from_rotation_z(angle));
        assert_turned(&scene, slow, DQuat::from_rotation_z(angle));
    }
    Ok(())
}

#[test]
fn paths_and_rails_that_climb_are_measured_in_the_plane() -> Outcome {
    let (mut scene, [coin, track, cart, dolly]) = layered([
        [0.0, 0.0, 1.0],
        [0.0, 0.0, 5.0],
        [0.0, 0.0, 2.0],
        [0.0, 0.0, 3.0],
    ]);
    let points = [[0.0; 3], [6.0, 8.0, 50.0], [6.0, 20.0, -9.0]];
    go(
        &mut scene,
        coin,
        Path::new(5.0)
            .to(points[1])
            .to(points[2])
            .face_forward(true),
    );
    scene.set_rail(track, Rail::new(points, RailCurve::Straight)?)?;
    scene.set_on_rail(cart, OnRail::new(track).speed(5.0))?;
    scene.set_on_rail(dolly, OnRail::new(track).nearest(coin))?;
    for (dt, [x, y], way) in [
        (1.0, [3.0, 4.0], heading(3.0, 4.0)),
        (2.0, [6.0, 13.0], heading(0.0, 1.0)),
    ] {
        scene.step(dt)?;
        for (node, z) in [(coin, 1.0), (cart, 2.0), (dolly, 3.0)] {
            assert_at(&scene, node, [x, y, z]);
            assert_turned(&scene, node, way);
        }
    }
    Ok(())
}

#[test]
fn a_leader_that_changes_its_layer_adds_nothing_to_its_track() -> Outcome {
    let (mut scene, [head]) = layered([[0.0; 3]]);
    scene.set_velocity(head, Velocity::new([3.0, 0.0, 4.0], [0.0; 3]))?;
    scene.set_leader(head, Trail::by_distance(6.0))?;
    let tail = car(&mut scene, Pose::at(0.0, 0.0, -1.0), head, 0);
    run(&mut scene, 5, 1.0);
    assert_at(&scene, tail, [9.0, 0.0, -1.0]);
    assert_near(
        scene.pose_at(head, 4.5).unwrap().position,
        [13.5, 0.0, 18.0],
    );
    Ok(())
}

#[test]
fn a_teleport_to_another_layer_is_a_jump_of_that_node_alone() -> Outcome {
    let (mut scene, [hero, pet]) = layered([[0.0; 3], [0.0, 0.0, 1.0]]);
    scene.set_follow(pet, Follow::new(hero).snap_position(true).half_life(1.0))?;
    for node in [hero, pet] {
        scene.record_history(node, 9.0)?;
    }
    scene.teleport(hero, [0.0, 0.0, 8.0])?;
    scene.step(1.0)?;
    assert_eq!([hero, pet].map(|node| scene.jumped(node)), [true, false]);
    scene.teleport(hero, [5.0, 0.0, 2.0])?;
    scene.teleport(pet, [0.0, 0.0, 3.0])?;
    scene.step(1.0)?;
    assert_at(&scene, pet, [5.0, 0.0, 3.0]);
    assert_near(scene.pose_at(hero, 1.5).unwrap().position, [0.0, 0.0, 8.0]);
    assert_near(scene.pose_at(pet, 1.5).unwrap().position, [0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn an_arm_whose_parts_are_on_layers_reaches_in_the_plane() -> Outcome {
    let (mut scene, [shoulder]) = layered([[0.0, 0.0, 4.0]]);
    let elbow = scene.spawn_child(shoulder, Pose::at(3.0, 0.0, 1.0))?;
    let hand = scene.spawn_child(elbow, Pose::at(4.0, 0.0, -3.0))?;
    scene.set_reaches(hand, [Reach::new([5.0, 0.0, 70.0]).pole([0.0, 9.0, -20.0])])?;
    scene.step(0.1)?;
    assert_at(&scene, elbow, [1.8, 2.4, 5.0]);
    assert_at(&scene, hand, [5.0, 0.0, 2.0]);
    Ok(())
}

#[test]
fn a_boom_meets_a_wall_on_any_layer_and_casts_in_its_own() -> Outcome {
    let (mut scene, [hero, camera, wall]) =
        layered([[0.0, 0.0, 9.0], [0.0, 0.0, 50.0], [-4.0, 0.0, -30.0]]);
    scene.set_collider(wall, Collider::cuboid([0.5, 9.0, 0.0]))?;
    scene.set_boom(camera, Boom::new(hero).length(6.0).radius(0.25))?;
    scene.step(0.1)?;
    assert_at(&scene, camera, [-3.25, 0.0, 50.0]);
    assert_near(
        scene.boom_pivot_and_length(camera).unwrap().0,
        [0.0, 0.0, 50.0],
    );
    let cast = |probe: Probe| (probe.origin.z == 50.0).then_some(1.0);
    scene.casting(&cast).step(0.1)?;
    assert_at(&scene, camera, [-1.0, 0.0, 50.0]);
    Ok(())
}

#[test]
fn a_custom_driver_sees_its_target_in_its_own_layer_and_cannot_leave_that() -> Outcome {
    #[derive(Clone)]
    struct Leash(NodeId, f64);

    impl CustomDriver for Leash {
        fn reads(&self) -> Vec<NodeId> {
            vec![self.0]
        }

        fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
            let [own, target] =
                [node, self.0].map(|node| context.world_pose(node).unwrap().position);
            self.1 = own.distance(target);
            let tilted = DQuat::from_rotation_z(0.5) * DQuat::from_rotation_x(1.0);
            context.set_local_pose(node, Pose::new(target + 1.0, tilted, DVec3::ONE));
        }
    }

    let (mut scene, [hero, dog]) = layered([[3.0, 4.0, 10.0], [0.0, 0.0, 2.0]]);
    scene.set_driver(dog, Leash(hero, 0.0))?;
    scene.step(0.1)?;
    assert_eq!(scene.driver::<Leash>(dog).unwrap().1, 5.0);
    assert_at(&scene, dog, [4.0, 5.0, 2.0]);
    assert_turned(&scene, dog, DQuat::from_rotation_z(0.5));
    Ok(())
}
