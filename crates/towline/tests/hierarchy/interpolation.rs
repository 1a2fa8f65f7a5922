use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use towline::glam::{DAffine3, DMat3, DVec3};
use towline::{Inherit, Interpolator, Keep, NodeId, Pose, Scene, Velocity};

use crate::{Outcome, assert_near, bits, random_pose};

fn step(scene: &mut Scene, steps: &mut Interpolator) -> Outcome {
    scene.step(1.0)?;
    steps.record(scene);
    Ok(())
}

fn halfway(scene: &Scene, steps: &mut Interpolator, node: NodeId) -> Option<DVec3> {
    Some(steps.at(scene, 0.5).world_matrix(node)?.translation)
}

fn log(scene: &mut Scene) -> Result<NodeId, towline::Error> {
    let log = scene.spawn(Pose::IDENTITY)?;
    scene.set_velocity(log, Velocity::new([4.0, 0.0, 0.0], [0.0; 3]))?;
    Ok(log)
}

#[test]
fn rider_stays_on_the_rim_of_a_wheel() -> Outcome {
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let wheel = scene.spawn(Pose::IDENTITY)?;
    scene.set_velocity(wheel, Velocity::new_2d([0.0, 0.0], FRAC_PI_2))?;
    let [rider, bar] = [(); 2].map(|()| scene.spawn_child(wheel, Pose::at(1.0, 0.0, 0.0)));
    let (rider, bar) = (rider?, bar?);
    scene.set_inherit(bar, Inherit::POSITION)?;
    steps.record(&scene);
    step(&mut scene, &mut steps)?;
    let on_rim = [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0];
    assert_near(halfway(&scene, &mut steps, rider), on_rim);
    assert_near(halfway(&scene, &mut steps, bar), [1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn teleport_and_new_node_leave_no_streak() -> Outcome {
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let (log, old) = (log(&mut scene)?, scene.spawn(Pose::at(9.0, 9.0, 9.0))?);
    step(&mut scene, &mut steps)?;
    scene.teleport(log, [100.0, 0.0, 0.0])?;
    scene.despawn(old)?;
    let new = scene.spawn(Pose::at(0.0, 1.0, 0.0))?;
    step(&mut scene, &mut steps)?;
    assert_near(halfway(&scene, &mut steps, log), [104.0, 0.0, 0.0]);
    assert_near(halfway(&scene, &mut steps, new), [0.0, 1.0, 0.0]);
    assert_eq!(halfway(&scene, &mut steps, old), None);
    step(&mut scene, &mut steps)?;
    assert_near(halfway(&scene, &mut steps, log), [106.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn write_for_a_step_is_blended_and_one_between_frames_shows_at_once() -> Outcome {
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let hero = scene.spawn(Pose::IDENTITY)?;
    step(&mut scene, &mut steps)?;
    scene.set_position(hero, [2.0, 0.0, 0.0])?;
    step(&mut scene, &mut steps)?;
    assert_near(halfway(&scene, &mut steps, hero), [1.0, 0.0, 0.0]);
    scene.set_position(hero, [2.0, 7.0, 0.0])?;
    assert_near(halfway(&scene, &mut steps, hero), [1.0, 7.0, 0.0]);
    step(&mut scene, &mut steps)?;
    assert_near(halfway(&scene, &mut steps, hero), [2.0, 7.0, 0.0]);
    Ok(())
}

#[test]
fn boarding_and_leaving_go_on_from_where_the_node_was() -> Outcome {
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let (log, frog) = (log(&mut scene)?, scene.spawn(Pose::at(4.0, 2.0, 0.0))?);
    step(&mut scene, &mut steps)?;
    scene.attach(frog, log, Keep::At(DVec3::ZERO))?;
    step(&mut scene, &mut steps)?;
    // From (4, 2) to the log at (8, 0).
    assert_near(halfway(&scene, &mut steps, frog), [6.0, 1.0, 0.0]);
    scene.despawn(log)?;
    step(&mut scene, &mut steps)?;
    assert_near(halfway(&scene, &mut steps, frog), [8.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn sprite_that_flips_keeps_its_size() -> Outcome {
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let sprite = scene.spawn(Pose::IDENTITY)?;
    step(&mut scene, &mut steps)?;
    scene.set_scale(sprite, [-1.0, 1.0, 1.0])?;
    step(&mut scene, &mut steps)?;
    let drawn = steps.at(&scene, 0.5).world_matrix(sprite);
    assert_near(drawn.map(|drawn| drawn.x_axis), [-1.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn end_of_the_way_is_the_scene_after_any_edits() -> Outcome {
    let rng = &mut fastrand::Rng::with_seed(7);
    let (mut scene, mut steps) = (Scene::new(), Interpolator::default());
    let mut nodes = vec![scene.spawn(Pose::IDENTITY)?];
    let shear = DAffine3::from_mat3(DMat3::from_cols(DVec3::X, DVec3::ONE, DVec3::Z));
    for _ in 0..3000 {
        let [node, other] =
            [(); 2].map(|()| nodes[nodes.len() - 1 - rng.usize(..nodes.len().min(30))]);
        // A refusal changes nothing, which will do too.
        _ = match rng.u8(..12) {
            0 | 1 => scene.spawn(random_pose(rng)).map(|new| nodes.push(new)),
            2 => scene.despawn(node),
            3 | 4 => scene.attach(node, other, Keep::Local),
            5 => scene.detach(node, Keep::World),
            6 => scene.set_inherit(node, Inherit::new(rng.bool(), rng.bool(), rng.bool())),
            7 => scene.set_local_matrix(node, shear),
            8 => scene.remove_pose(node),
            9 => step(&mut scene, &mut steps),
            _ => scene.set_local(node, random_pose(rng)),
        };
        if rng.u8(..4) == 0 {
            let mut drawn = steps.at(&scene, 1.0);
            for &node in &nodes {
                // Adding zero makes the two zeros alike.
                let plain = |matrix: DAffine3| {
                    DAffine3::from_cols_array(&matrix.to_cols_array().map(|number| number + 0.0))
                };
                assert_eq!(
                    bits(drawn.world_matrix(node).map(plain)),
                    bits(scene.world_matrix(node).map(plain))
                );
            }
        }
    }
    Ok(())
}
