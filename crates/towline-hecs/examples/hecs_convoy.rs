//! A leader flies a course of gates, and four cars run on its track. One is lost on the way.

use towline_hecs::glam::DVec3;
use towline_hecs::{
    Car, EventKind, Gate, Helm, LocalPose, Obstacle, Towline, Trail, Velocity, WorldPose,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = hecs::World::new();
    let mut towline = Towline::new();

    world.spawn((LocalPose::at(0.0, 0.0, 150.0), Gate::new(0, 12.0)));
    world.spawn((LocalPose::at(150.0, 0.0, 250.0), Gate::new(1, 12.0)));
    world.spawn((LocalPose::at(200.0, 0.0, 50.0), Gate::new(2, 12.0)));
    world.spawn((LocalPose::at(0.0, 0.0, 70.0), Obstacle::sphere(8.0)));
    let leader = world.spawn((
        LocalPose::default(),
        Velocity::new(DVec3::ZERO, DVec3::ZERO),
        Helm::default().cruise_speed(40.0),
        Trail::by_distance(10.0),
    ));
    let cars = [0, 1, 2, 3].map(|index| {
        let start = LocalPose::at(0.0, 0.0, -10.0 * f64::from(index + 1));
        world.spawn((start, Car::new(leader, index)))
    });

    let mut cleared = 0;
    for frame in 0..1200 {
        if frame == 600 {
            world.despawn(cars[1])?;
        }
        towline.step(&mut world, 1.0 / 60.0)?;
        for event in towline.take_events() {
            println!("frame {frame:4}: {:?} on {:?}", event.kind, event.entity);
            cleared += u32::from(event.kind == EventKind::GateCleared);
        }
    }
    assert!(cleared >= 3);

    let at = |entity| world.get::<&WorldPose>(entity).map(|pose| pose.position());
    let gap = at(cars[0])?.distance(at(cars[2])?);
    println!("the lost car left a gap of {gap:.1}");
    assert!((18.0..20.01).contains(&gap));
    Ok(())
}
