//! A driver of your own: a moon orbits a moving planet, and a probe that follows the moon is not late.

use towline::glam::DVec3;
use towline::{CustomDriver, DriverContext, Error, Follow, NodeId, Pose, Scene, Velocity, math};

#[derive(Clone)]
struct Orbit {
    centre: NodeId,
    radius: f64,
    radians_a_second: f64,
    angle: f64,
}

impl CustomDriver for Orbit {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.centre]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        self.angle += self.radians_a_second * context.dt();
        let (sin, cos) = math::sin_cos(self.angle);
        if let Some(centre) = context.world_pose(self.centre) {
            let arm = DVec3::new(cos, 0.0, sin) * self.radius;
            context.set_world_position(node, centre.position + arm);
        }
    }
}

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    // Made in the worst order: each before the one that it depends on.
    let probe = scene.spawn(Pose::IDENTITY)?;
    let moon = scene.spawn(Pose::IDENTITY)?;
    let planet = scene.spawn(Pose::IDENTITY)?;
    scene.set_follow(
        probe,
        Follow::new(moon)
            .snap_position(true)
            .world_offset([0.0, 1.0, 0.0]),
    )?;
    let radians_a_second = std::f64::consts::PI;
    scene.set_driver(
        moon,
        Orbit {
            centre: planet,
            radius: 5.0,
            radians_a_second,
            angle: 0.0,
        },
    )?;
    scene.set_velocity(planet, Velocity::new([10.0, 0.0, 0.0], [0.0; 3]))?;

    let start = scene.snapshot();
    for _ in 0..2 {
        for expected in [[5.0, 1.0, 5.0], [5.0, 1.0, 0.0], [15.0, 1.0, -5.0]] {
            scene.step(0.5)?;
            let place = scene.world_position(probe).expect("the probe lives");
            println!("at {:.1} s the probe is at {place:.2}", scene.time());
            assert!(place.distance(expected.into()) < 1e-9);
        }
        // The orbit's angle goes back with the rest.
        scene.restore(&start)?;
    }
    Ok(())
}
