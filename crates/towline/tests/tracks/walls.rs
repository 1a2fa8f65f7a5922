//! Booms against the scene's own colliders.

use crate::booms::filming;
use crate::support::*;

/// How far a point is outside a ball of `size.x`, or a box of those half-extents.
fn clearance(scene: &Scene, (node, size, is_box): (NodeId, DVec3, bool), point: DVec3) -> f64 {
    let Some(pose) = scene.world_pose(node) else {
        return f64::INFINITY;
    };
    let (local, size) = (
        pose.rotation.inverse() * (point - pose.position),
        size * pose.scale.abs(),
    );
    match is_box {
        true => {
            let beyond = local.abs() - size;
            beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
        }
        false => local.length() - size.x,
    }
}

#[test]
fn a_camera_is_never_in_or_behind_a_collider_and_is_no_nearer_than_it_has_to_be() -> Outcome {
    let mut ducks = 0;
    for seed in 0..25 {
        let (dice, mut scene) = (&mut Dice::new(seed), Scene::new());
        let (hero, radius, is_eased) = (
            mover(&mut scene, dice.point(3.0)),
            dice.pick(&[0.0, 0.2, 0.6]),
            seed % 2 == 0,
        );
        let boom = Boom::new(hero)
            .length(8.0)
            .radius(radius)
            .half_life(0.2)
            .return_half_life(if is_eased { 0.3 } else { 0.0 });
        // Before the walls, so that only the order of jobs can put it after those that follow.
        let camera = filming(&mut scene, boom.clone());
        let (mut walls, mut kept) = (Vec::new(), None);
        for tick in 0..60 {
            for _ in 0..if tick % 25 == 0 { 70 } else { 1 } {
                let (is_box, stretch) = (dice.0.bool(), dice.point(1.0) + 1.2);
                let wall = scene.spawn(dice.pose(14.0).with_scale(if is_box {
                    stretch
                } else {
                    DVec3::splat(stretch.x)
                }))?;
                let size = dice.point(1.0).abs() + 0.2;
                scene.set_collider(
                    wall,
                    if is_box {
                        Collider::cuboid(size)
                    } else {
                        Collider::sphere(size.x)
                    },
                )?;
                match dice.0.u8(..8) {
                    0 => {
                        scene.set_velocity(wall, Velocity::new(dice.point(9.0), dice.point(3.0)))?
                    }
                    1 => scene.set_follow(
                        wall,
                        Follow::new(hero)
                            .snap_position(true)
                            .world_offset(dice.point(9.0))
                            .half_life(0.5),
                    )?,
                    _ => {}
                }
                walls.push((wall, size, is_box));
            }
            let (wall, ..) = dice.pick(&walls);
            match dice.0.u8(..12) {
                0 => _ = scene.despawn(wall),
                1 => kept = Some((scene.snapshot(), walls.clone())),
                2 if let Some((snapshot, then)) = &kept => {
                    scene.restore(snapshot)?;
                    walls.clone_from(then);
                }
                3 | 4 => scene.take_changes().for_each(drop),
                _ => {}
            }
            scene.set_boom(
                camera,
                boom.clone()
                    .yaw(dice.between(0.0, TAU))
                    .pitch(dice.between(-1.5, 1.5)),
            )?;
            scene.begin_step(0.03)?;
            if tick % 3 == 0 {
                scene.place_followers();
                _ = scene.set_position(dice.pick(&walls).0, position(&scene, camera));
            }
            scene.finish_step()?;

            let (pivot, eye) = (
                scene.boom_pivot_and_length(camera).unwrap().0,
                position(&scene, camera),
            );
            let mut is_touching = false;
            let heart = position(&scene, hero);
            for &wall in walls
                .iter()
                .filter(|&&wall| clearance(&scene, wall, heart) >= -radius)
            {
                // On each stretch it goes no further in than it was.
                for [from, to] in [[heart, pivot], [pivot, eye]] {
                    let least = clearance(&scene, wall, from).min(radius);
                    let mut line = (0..=50)
                        .map(|step| clearance(&scene, wall, from.lerp(to, f64::from(step) / 50.0)));
                    assert!(
                        line.all(|gap| gap > least - 1e-9),
                        "seed {seed}, tick {tick}"
                    );
                }
                let short_of_it = eye - (eye - pivot) * 1e-6;
                assert!(
                    clearance(&scene, wall, pivot) <= 0.0
                        || clearance(&scene, wall, short_of_it) > 0.0,
                    "seed {seed}, tick {tick}"
                );
                is_touching |= clearance(&scene, wall, eye) < radius + 1e-9;
            }
            ducks += usize::from(is_touching);
            assert!(
                is_eased || is_touching || eye.distance(pivot) > 8.0 - 1e-9,
                "seed {seed}, tick {tick}"
            );
        }
    }
    assert!(ducks > 500, "{ducks}");
    Ok(())
}

#[test]
fn a_ball_rounds_the_edge_of_a_box_and_slides_along_a_floor_that_it_overlaps() -> Outcome {
    let mut scene = Scene::new();
    let [pillar, floor] =
        [Pose::at(1.3, 0.0, -4.0), Pose::at(0.0, -0.1, 0.0)].map(|pose| scene.spawn(pose).unwrap());
    scene.set_collider(pillar, Collider::cuboid([1.0; 3]))?;
    scene.set_collider(floor, Collider::cuboid([50.0, 0.0, 50.0]))?;
    let camera = filming(&mut scene, Boom::new(DVec3::ZERO).radius(0.5));
    scene.step(0.1)?;
    // The edge is 0.3 aside, so the ball stops 0.4 before it.
    assert_at(&scene, camera, [0.0, 0.0, -2.6]);
    Ok(())
}

#[test]
fn what_a_camera_carries_neither_stops_it_nor_makes_its_lens_late() -> Outcome {
    let mut scene = Scene::new();
    let (lens, hero) = (scene.spawn(ORIGIN)?, mover(&mut scene, DVec3::X));
    let camera = filming(&mut scene, Boom::new(hero));
    scene.blend_to(lens, camera, 0.0, Ease::Linear)?;
    for (holder, y) in [(camera, 0.0), (lens, 9.0)] {
        let gun = scene.spawn_child(holder, Pose::at(0.0, y, 1.0))?;
        scene.set_collider(gun, Collider::sphere(0.5))?;
    }
    run(&mut scene, 5, 0.1);
    assert_at(&scene, lens, [0.5, 0.0, -5.0]);
    Ok(())
}

fn solid(scene: &mut Scene, pose: Pose, collider: Collider) -> NodeId {
    let node = scene.spawn(pose).unwrap();
    scene.set_collider(node, collider).unwrap();
    node
}

#[test]
fn a_boom_passes_its_hero_what_he_carries_and_a_volume_that_he_is_in() -> Outcome {
    let mut scene = Scene::new();
    let hero = solid(&mut scene, ORIGIN, Collider::sphere(0.1));
    let shield = solid(&mut scene, Pose::at(0.0, 0.0, -2.0), Collider::sphere(0.5));
    scene.attach(shield, hero, Keep::World)?;
    solid(
        &mut scene,
        Pose::at(0.0, 0.0, -1.0),
        Collider::cuboid([1.3; 3]),
    );
    let camera = filming(
        &mut scene,
        Boom::new(Target::node(hero).offset([0.0, 0.0, 1.0])),
    );
    scene.step(0.1)?;
    assert_at(&scene, camera, [0.0, 0.0, -4.0]);
    Ok(())
}

#[test]
fn an_offset_stops_at_a_wall_however_thin_and_the_boom_hangs_from_there() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(ORIGIN)?;
    let wall = solid(
        &mut scene,
        Pose::at(0.5, 0.0, 0.0),
        Collider::cuboid([0.0, 9.0, 9.0]),
    );
    let shoulder = Target::node(hero).offset([2.0, 1.5, 0.0]);
    let camera = filming(&mut scene, Boom::new(shoulder).half_life(1.0));
    scene.step(0.1)?;
    assert_at(&scene, camera, [0.3, 1.5, -5.0]);
    assert_near(
        scene.boom_pivot_and_length(camera).unwrap().0,
        [0.3, 1.5, 0.0],
    );
    // The damping has not noticed.
    scene.despawn(wall)?;
    scene.step(0.1)?;
    assert_at(&scene, camera, [2.0, 1.5, -5.0]);
    Ok(())
}

#[test]
fn a_lead_does_not_take_the_camera_under_the_floor() -> Outcome {
    let mut scene = Scene::new();
    solid(
        &mut scene,
        Pose::at(0.0, -2.0, 0.0),
        Collider::cuboid([50.0, 0.0, 50.0]),
    );
    let hero = mover(&mut scene, [0.0, -10.0, 0.0]);
    let camera = filming(&mut scene, Boom::new(hero).look_ahead(1.0));
    scene.step(0.1)?;
    assert_at(&scene, camera, [0.0, -1.8, -5.0]);
    Ok(())
}

#[test]
fn a_ball_whose_centre_is_on_the_floor_slides_or_leaves_but_does_not_sink() -> Outcome {
    for depth in [0.0, 1.0] {
        for (pitch, length) in [(0.0, 5.0), (-0.5, 5.0), (0.5, 0.0)] {
            let mut scene = Scene::new();
            let hero = scene.spawn(ORIGIN)?;
            solid(
                &mut scene,
                Pose::at(0.0, -depth, 0.0),
                Collider::cuboid([50.0, depth, 50.0]),
            );
            let camera = filming(&mut scene, Boom::new(hero).pitch(pitch));
            scene.step(0.1)?;
            assert_eq!(scene.boom_pivot_and_length(camera).unwrap().1, length);
        }
    }
    Ok(())
}

#[test]
fn a_boom_that_is_growing_back_does_not_pop_when_the_whole_world_is_teleported() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(ORIGIN)?;
    let wall = solid(&mut scene, Pose::at(0.0, 0.0, -2.2), Collider::sphere(1.0));
    let camera = filming(&mut scene, Boom::new(hero));
    scene.step(0.1)?;
    scene.set_position(wall, [9.0, 0.0, 0.0])?;
    for node in [hero, wall, camera] {
        scene.teleport(node, position(&scene, node) + DVec3::X * 1e3)?;
    }
    scene.step(0.3)?;
    assert_at(&scene, camera, [1e3, 0.0, -3.0]);
    Ok(())
}
