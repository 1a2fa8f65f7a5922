//! A ball rolls past a pillar. The camera that films it from the side ducks in front of the pillar,
//! which only Rapier knows of, and eases back out.
//!
//! Run it with `cargo run --manifest-path examples/rapier/Cargo.toml --bin camera`.

use rapier3d_f64::parry::query::ShapeCastOptions;
use rapier3d_f64::prelude::{
    Ball, ColliderBuilder, PhysicsWorld, Pose as Place, QueryFilter, RigidBodyBuilder,
};
use towline::glam::DVec3;
use towline::{Boom, Error, Pose, Probe, Scene};

fn main() -> Result<(), Error> {
    let mut physics = PhysicsWorld::new();
    let fixed = |x, y, z| RigidBodyBuilder::fixed().translation(DVec3::new(x, y, z));
    physics.insert(
        fixed(0.0, -1.0, 0.0),
        ColliderBuilder::cuboid(100.0, 0.5, 100.0),
    );
    physics.insert(
        fixed(4.0, 0.0, -3.0),
        ColliderBuilder::cuboid(1.0, 4.0, 0.5),
    );
    let rolling = RigidBodyBuilder::dynamic()
        .linvel(DVec3::X * 4.0)
        .angvel(DVec3::NEG_Z * 8.0);
    let (body, _) = physics.insert(rolling, ColliderBuilder::ball(0.5));

    let mut scene = Scene::new();
    let (ball, camera) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
    scene.set_boom(camera, Boom::new(ball).length(6.0).radius(0.25))?;

    let mut length = 0.0;
    for tick in 0..240 {
        physics.step();
        scene.set_position(ball, physics.bodies[body].translation())?;
        let cast = |probe: Probe| {
            let options = ShapeCastOptions {
                stop_at_penetration: false,
                ..ShapeCastOptions::with_max_time_of_impact(probe.length)
            };
            let others = QueryFilter::default().exclude_rigid_body(body);
            let (from, shape) = (
                Place::from_translation(probe.origin),
                Ball::new(probe.radius),
            );
            let hit = physics.cast_shape(&from, probe.direction, &shape, options, others);
            hit.map(|(_, hit)| hit.time_of_impact)
        };
        scene
            .casting(cast)
            .step(physics.integration_parameters.dt)?;

        let eye = scene.world_position(camera).expect("the camera has a pose");
        length = -eye.z;
        if tick % 15 == 0 {
            println!("x {:5.2}  boom {length:.2}", eye.x);
        }
        // The pillar's face is 2.5 away, less the radius.
        assert!(!(3.0..=5.0).contains(&eye.x) || (length - 2.25).abs() < 1e-3);
    }
    assert!((length - 6.0).abs() < 0.05, "it has grown back");
    Ok(())
}
