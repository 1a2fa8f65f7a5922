//! One scene with every driver, built twice: from components, and by calls on the core.

use towline_hecs::towline::{self as core, Scene};

use crate::*;

#[test]
fn same_scene_gives_the_cores_poses_bit_for_bit() -> Result<(), Error> {
    let (mut game, mut scene) = (Game::default(), Scene::new());
    let [leader, gate, rock, car, turret, flame, camera, bird] = std::array::from_fn(|i| {
        let pose = Pose::at(i as f64, 0.5, 20.0 * (i % 3) as f64).with_angle(0.1 * i as f64);
        (
            game.spawn((LocalPose::new(pose),)),
            scene.spawn(pose).unwrap(),
        )
    });
    game.run(1);
    scene.step(DT)?;

    macro_rules! both {
        ($pair:ident, $setter:ident, $value:expr) => {
            game.insert($pair.0, $value);
            scene.$setter($pair.1, $value)?;
        };
    }
    game.insert(turret.0, Parent(car.0));
    scene.attach(turret.1, car.1, Keep::Local)?;
    both!(leader, set_velocity, Velocity::new(DVec3::Z, DVec3::ZERO));
    both!(leader, set_helm, Helm::default().cruise_speed(10.0));
    both!(leader, set_leader, Trail::by_distance(4.0));
    both!(gate, set_gate, Gate::new(0, 4.0));
    both!(rock, set_obstacle, Obstacle::cuboid([2.0; 3]));
    both!(turret, set_velocity, Velocity::new(DVec3::ZERO, DVec3::ONE));
    both!(turret, set_surface, Surface::sphere(2.0));
    both!(camera, set_node_axes, Axes::new(Axis::NegZ, Axis::PosY)?);
    game.insert(car.0, Car::new(leader.0, 1));
    scene.set_car(car.1, core::Car::new(leader.1, 1))?;
    game.insert(
        flame.0,
        Follow::new(turret.0).snap_position(true).offset(DVec3::X),
    );
    scene.set_follow(
        flame.1,
        core::Follow::new(turret.1)
            .snap_position(true)
            .offset(DVec3::X),
    )?;
    game.insert(camera.0, Follow::new(flame.0).look_at(true).half_life(0.5));
    scene.set_follow(
        camera.1,
        core::Follow::new(flame.1).look_at(true).half_life(0.5),
    )?;

    let flight = |to: Target| Path::new(3.0).to(to.spot(Spot::new(0.3, 0.6, 0.5)));
    for step in 0..200 {
        let Game { world, towline } = &mut game;
        match step {
            10 => {
                let path = flight(towline.target(world, turret.0));
                towline.start_path(world, bird.0, "land", path)?;
                scene.set_path(bird.1, "land", flight(turret.1.into()))?;
                scene.activate_path(bird.1, "land")?;
            }
            90 => {
                towline.teleport(world, leader.0, DVec3::ONE)?;
                scene.teleport(leader.1, DVec3::ONE)?;
            }
            150 => {
                world.despawn(car.0).unwrap();
                scene.despawn(car.1)?;
            }
            _ => {}
        }
        game.run(1);
        scene.step(DT)?;
        for (entity, node) in [leader, car, turret, flame, camera, bird] {
            let actual = game.get::<WorldPose>(entity).map(|pose| pose.matrix());
            assert_eq!(actual, scene.world_matrix(node), "step {step}, {entity:?}");
            assert_eq!(
                game.get::<LocalPose>(entity).map(|pose| *pose),
                scene.local(node)
            );
        }
    }
    Ok(())
}
