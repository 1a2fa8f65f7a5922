//! A car with wheels and headlights, described once with the tree builder and then driven.

use towline::glam::DVec3;
use towline::{Error, Pose, Scene, TreeBuilder, Velocity};

const WHEEL_RADIUS: f64 = 0.4;
const SPEED: f64 = 10.0;

fn car() -> TreeBuilder {
    let mut car = TreeBuilder::new(Pose::IDENTITY).name("car");
    for (side, x) in [("left", 0.9), ("right", -0.9)] {
        for (end, z) in [("front", 1.4), ("rear", -1.4)] {
            let wheel = TreeBuilder::new(Pose::at(x, WHEEL_RADIUS, z));
            car = car.child(wheel.name(format!("{end} {side} wheel")).tag("wheel"));
        }
        car = car.child(TreeBuilder::new(Pose::at(x, 0.7, 2.0)).name(format!("{side} headlight")));
    }
    car
}

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let car = scene.spawn_tree(&car())?;
    scene.set_velocity(car, Velocity::new(DVec3::Z * SPEED, DVec3::ZERO))?;
    for wheel in scene.tagged("wheel").collect::<Vec<_>>() {
        scene.set_velocity(
            wheel,
            Velocity::new(DVec3::ZERO, DVec3::X * SPEED / WHEEL_RADIUS),
        )?;
    }

    for _ in 0..60 {
        scene.step(1.0 / 60.0)?;
    }
    for part in scene.children(car) {
        if let (Some(name), Some(position)) = (scene.name(part), scene.world_position(part)) {
            println!("{name:>17} at {position:.2}");
        }
    }

    // The builder made the car the owner of its parts.
    scene.despawn(car)?;
    assert!(scene.is_empty());
    Ok(())
}
