//! A leader flies a course of gates on a fixed timestep, and four cars run on its track.

mod common;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use towline_bevy::game_prelude::*;

#[derive(Resource, Default)]
struct Cleared(u32);

fn main() {
    let mut app = common::headless_app();
    app.add_plugins(TowlinePlugin::fixed())
        .init_resource::<Cleared>();

    let world = app.world_mut();
    for (index, (x, z)) in (0..).zip([(0.0, 150.0), (150.0, 250.0), (200.0, 50.0)]) {
        world.spawn((Transform::from_xyz(x, 0.0, z), Gate::new(index, 12.0)));
    }
    world.spawn((Transform::from_xyz(0.0, 0.0, 70.0), Obstacle::sphere(8.0)));

    let helm = Helm::default().cruise_speed(40.0);
    let leader = world
        .spawn((Transform::default(), Leader::by_distance(10.0), helm))
        .observe(|event: On<TowlineEvent>, mut cleared: ResMut<Cleared>| {
            if event.kind == EventKind::GateCleared {
                cleared.0 += 1;
                println!("gate {} cleared", cleared.0);
            }
        })
        .id();
    let cars = [0, 1, 2, 3].map(|index| {
        let start = Transform::from_xyz(0.0, 0.0, -10.0 * (index + 1) as f32);
        world.spawn((start, Car::new(leader, index))).id()
    });

    for _ in 0..1000 {
        app.update();
    }
    assert!(app.world().resource::<Cleared>().0 >= 3);

    let position = |entity| app.world().get::<Transform>(entity).unwrap().translation;
    let mut ahead = position(leader);
    for car in cars {
        let gap = position(car).distance(ahead);
        println!("car at {:.1}, {gap:.2} behind", position(car));
        assert!((9.0..10.01).contains(&gap));
        ahead = position(car);
    }
}
