//! One scene with every driver, built twice: from components, and by calls on the core.

use bevy_time::{Fixed, Time};
use towline_bevy::Ease;
use towline_bevy::towline::{self as core, NodeId, Pose, Scene};

use crate::*;

const OFFSET: Vec3 = Vec3::new(0.5, 1.0, -2.0);
const SPIN: Vec3 = Vec3::new(0.25, 1.0, 0.0);

fn starts() -> [Transform; 10] {
    let mut starts = std::array::from_fn(|i| {
        at(i as f32, 0.5 * i as f32, -2.0).with_rotation(Quat::from_rotation_y(0.1 * i as f32))
    });
    starts[1].translation = Vec3::new(30.0, 5.0, 60.0);
    starts[2].translation = Vec3::new(8.0, 1.0, 30.0);
    starts[4].scale = Vec3::new(-2.0, 2.0, 2.0);
    starts
}

fn core_scene() -> Result<(Scene, [NodeId; 10]), core::Error> {
    let mut scene = Scene::new();
    let nodes = starts().map(|t| {
        let pose = Pose::new(t.translation, t.rotation.as_dquat(), t.scale);
        scene.spawn(pose).unwrap()
    });
    let [
        leader,
        gate,
        rock,
        car,
        turret,
        bone,
        flame,
        camera,
        bird,
        pet,
    ] = nodes;
    scene.attach(turret, car, Keep::Local)?;
    scene.attach(bone, turret, Keep::Local)?;
    scene.set_velocity(turret, core::Velocity::new(Vec3::ZERO, SPIN))?;
    scene.set_velocity(leader, core::Velocity::new(Vec3::ZERO, Vec3::ZERO))?;
    scene.set_helm(
        leader,
        core::Helm::default().cruise_speed(10.0).turn_rate(0.5),
    )?;
    scene.set_leader(leader, core::Trail::by_time(0.75))?;
    scene.set_gate(gate, core::Gate::new(0, 4.0))?;
    scene.set_obstacle(rock, core::Obstacle::sphere(3.0))?;
    scene.set_car(car, core::Car::new(leader, 1))?;
    let snap = |target| core::Follow::new(target).snap_position(true);
    scene.set_follow(flame, snap(bone).snap_rotation(true).offset(OFFSET))?;
    let chase = snap(flame)
        .world_offset(OFFSET)
        .half_life(0.5)
        .look_at(true);
    scene.set_follow(camera, chase.look_offset(OFFSET).turn_half_life(0.25))?;
    scene.set_follow(pet, snap(leader).stop_distance(2.0).max_speed(6.0))?;
    let perch = core::Target::node(bone).offset(OFFSET);
    let path = core::Path::new(2.0)
        .curve_to(perch, [gate])
        .ease(Ease::InOutSine);
    scene.set_path(bird, "fly", path.face_forward(true).hold(1.0))?;
    scene.activate_path(bird, "fly")?;
    scene.tween(rock, Tween::move_to(OFFSET, 8.0))?;
    Ok((scene, nodes))
}

fn populate(game: &mut Game) -> [Entity; 10] {
    let entities = starts().map(|start| game.spawn((start, Tracked)));
    let [
        leader,
        gate,
        rock,
        car,
        turret,
        bone,
        flame,
        camera,
        bird,
        pet,
    ] = entities;
    game.entity(turret)
        .insert((AttachedTo(car), Velocity::new(Vec3::ZERO, SPIN)));
    game.entity(bone).insert(ChildOf(turret));
    let helm = Helm::default().cruise_speed(10.0).turn_rate(0.5);
    game.entity(leader).insert((helm, Leader::by_time(0.75)));
    game.entity(gate).insert(Gate::new(0, 4.0));
    game.entity(rock)
        .insert(Obstacle::sphere(3.0))
        .tween(Tween::move_to(OFFSET, 8.0));
    game.entity(car).insert(Car::new(leader, 1));
    game.entity(flame)
        .insert(snap_to(bone).snap_rotation(true).offset(OFFSET));
    let chase = snap_to(flame)
        .world_offset(OFFSET)
        .half_life(0.5)
        .look_at(true);
    game.entity(camera)
        .insert(chase.look_offset(OFFSET).turn_half_life(0.25));
    game.entity(pet)
        .insert(snap_to(leader).stop_distance(2.0).max_speed(6.0));
    let path = Path::new(2.0)
        .curve_to(Target::on(bone, OFFSET), [gate])
        .ease(Ease::InOutSine);
    game.entity(bird).insert(path.face_forward(true).hold(1.0));
    entities
}

#[test]
fn same_scene_gives_the_cores_poses_to_f32_rounding() -> Result<(), core::Error> {
    for plugin in [
        TowlinePlugin::default(),
        TowlinePlugin::fixed().interpolate(false),
    ] {
        let mut game = Game::with(plugin);
        game.0
            .insert_resource(Time::<Fixed>::from_seconds(DT.into()));
        let entities = populate(&mut game);
        let (mut scene, nodes) = core_scene()?;
        for frame in 0..200 {
            if frame == 90 {
                scene.teleport(nodes[0], OFFSET)?;
                game.entity(entities[0]).teleport(OFFSET);
            } else if frame == 120 {
                scene.attach(nodes[8], nodes[4], Keep::World)?;
                game.entity(entities[8]).attach_to(entities[4], Keep::World);
            } else if frame == 150 {
                scene.despawn(nodes[3])?;
                game.entity(entities[3]).despawn();
            }
            scene.step(DT.into())?;
            game.run(1);
            for (index, (entity, node)) in entities.into_iter().zip(nodes).enumerate() {
                let expected = scene.world_matrix(node).map(|matrix| matrix.as_affine3a());
                let actual = game
                    .get::<GlobalTransform>(entity)
                    .map(GlobalTransform::affine);
                let agree = match (expected, actual) {
                    (Some(expected), Some(actual)) => actual.abs_diff_eq(expected, 3e-5),
                    _ => expected == actual,
                };
                assert!(
                    agree,
                    "frame {frame}, node {index}: {actual:?} is not {expected:?}"
                );
            }
        }
    }
    Ok(())
}
