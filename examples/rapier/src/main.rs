//! A Rapier chassis carries wheels, lights and a crate that physics knows nothing of. The crate is
//! dropped in a turn, and becomes a body with the velocity it had.
//!
//! Run it with `cargo run --manifest-path examples/rapier/Cargo.toml`.

use rapier3d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use towline::glam::DVec3;
use towline::{Error, Keep, NodeId, Pose, Scene, Velocity};

const SPEED: f64 = 8.0;
const YAW_RATE: f64 = 1.0;
const WHEEL_RADIUS: f64 = 0.4;
const LIGHTS: [DVec3; 2] = [DVec3::new(-0.7, 0.2, 2.0), DVec3::new(0.7, 0.2, 2.0)];

struct Game {
    physics: PhysicsWorld,
    scene: Scene,
    /// The nodes that physics moves.
    bodies: Vec<(NodeId, RigidBodyHandle)>,
}

impl Game {
    /// Physics first, then its results in one call, then everything that rides on them.
    fn step(&mut self) -> Result<(), Error> {
        self.physics.step();
        let poses = self.bodies.iter().map(|&(node, handle)| {
            let body = &self.physics.bodies[handle];
            (
                node,
                Pose::new(body.translation(), *body.rotation(), DVec3::ONE),
            )
        });
        self.scene.set_worlds(&poses.collect::<Vec<_>>())?;
        self.scene.step(self.physics.integration_parameters.dt)
    }

    /// Hands `node` over to physics, where it is now.
    fn add_body(&mut self, node: NodeId, body: RigidBodyBuilder, size: DVec3) -> RigidBodyHandle {
        let pose = self.scene.world_pose(node).expect("the node has a pose");
        let body = body
            .translation(pose.position)
            .rotation(pose.rotation.to_scaled_axis());
        let collider = ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0);
        let (handle, _) = self.physics.insert(body, collider.friction(0.0));
        self.bodies.push((node, handle));
        handle
    }

    fn position(&self, node: NodeId) -> DVec3 {
        self.scene
            .world_position(node)
            .expect("the node has a pose")
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game {
        physics: PhysicsWorld::new(),
        scene: Scene::new(),
        bodies: Vec::new(),
    };
    let ice = ColliderBuilder::cuboid(100.0, 0.5, 100.0).friction(0.0);
    let ground = RigidBodyBuilder::fixed().translation(DVec3::NEG_Y * 0.5);
    game.physics.insert(ground, ice);

    let chassis = game.scene.spawn(Pose::at(0.0, 0.5, 0.0))?;
    let skidding = RigidBodyBuilder::dynamic()
        .linvel(DVec3::Z * SPEED)
        .angvel(DVec3::Y * YAW_RATE);
    let chassis_body = game.add_body(chassis, skidding, DVec3::new(2.0, 1.0, 4.0));

    let mut wheels = Vec::new();
    for (x, z) in [(-1.1, 1.4), (1.1, 1.4), (-1.1, -1.4), (1.1, -1.4)] {
        let wheel = game.scene.spawn_child(chassis, Pose::at(x, -0.1, z))?;
        let rolling = Velocity::new(DVec3::ZERO, DVec3::X * SPEED / WHEEL_RADIUS);
        game.scene.set_velocity(wheel, rolling)?;
        wheels.push(wheel);
    }
    let mut lights = Vec::new();
    for at in LIGHTS {
        lights.push(
            game.scene
                .spawn_child(chassis, Pose::at(at.x, at.y, at.z))?,
        );
    }
    // A parent but no owner: the crate rides the chassis, and does not die with it.
    let cargo = game.scene.spawn(Pose::at(0.0, 1.5, -3.0))?;
    game.scene.attach(cargo, chassis, Keep::Local)?;
    game.scene.record_history(cargo, 0.1)?;

    for _ in 0..60 {
        game.step()?;
        let body = game.physics.bodies[chassis_body].position();
        for (&light, at) in lights.iter().zip(LIGHTS) {
            assert!(game.position(light).distance(body.transform_point(at)) < 1e-9);
        }
        for &wheel in &wheels {
            // However far a wheel has rolled, its axle is the chassis's.
            let axle = game.scene.direction_to_world(wheel, DVec3::X);
            assert!(axle.is_some_and(|axle| axle.distance(body.rotation * DVec3::X) < 1e-9));
        }
    }

    let (dropped_at, velocity) = (
        game.position(cargo),
        game.scene.point_velocity(cargo, DVec3::ZERO),
    );
    let velocity = velocity.expect("the crate records history");
    let body = &game.physics.bodies[chassis_body];
    let by_rapier = body.velocity_at_point(dropped_at);
    println!("the chassis moves at {:.2}", body.linvel());
    println!("the crate leaves at  {velocity:.2} (Rapier has {by_rapier:.2} for that point)");
    // History gives the mean over the last step, in which the chassis turned a little.
    assert!(velocity.distance(by_rapier) < 0.05);
    assert!(
        velocity.distance(body.linvel()) > 2.5,
        "the turn flings it sideways"
    );

    let thrown = RigidBodyBuilder::dynamic()
        .linvel(velocity)
        .angvel(body.angvel());
    game.scene.detach(cargo, Keep::World)?;
    game.add_body(cargo, thrown, DVec3::splat(0.5));
    for _ in 0..15 {
        game.step()?;
    }
    let travelled = game.position(cargo) - dropped_at;
    println!("a quarter of a second later it has flown {travelled:.2}");
    assert!((travelled - velocity * 0.25).with_y(0.0).length() < 1e-6);
    assert!(travelled.y < -0.25);

    game.scene.despawn(chassis)?;
    assert_eq!(game.scene.nodes().collect::<Vec<_>>(), [cargo]);
    println!("the wheels and lights went with the chassis, and the crate stayed");
    Ok(())
}
