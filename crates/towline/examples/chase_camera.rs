//! A damped chase camera that lags the same at any frame rate, and cuts when its car respawns.
//!
//! Run it with `cargo run --example chase_camera`.

use towline::glam::DVec3;
use towline::{Axes, Axis, Error, Follow, NodeId, Pose, Scene, Velocity};

struct Race {
    scene: Scene,
    car: NodeId,
    camera: NodeId,
}

impl Race {
    fn new() -> Result<Self, Error> {
        let mut scene = Scene::new();
        let car = scene.spawn(Pose::IDENTITY)?;
        scene.set_velocity(car, Velocity::new([0.0, 0.0, 30.0], DVec3::ZERO))?;

        let camera = scene.spawn(Pose::at(0.0, 3.0, -8.0))?;
        // Cameras in glTF and Bevy look down −Z.
        scene.set_node_axes(camera, Axes::new(Axis::NegZ, Axis::PosY)?)?;
        let chase = Follow::new(car)
            .snap_position(true)
            .offset([0.0, 3.0, -8.0])
            .half_life(0.15)
            .look_at(true)
            .turn_half_life(0.0);
        scene.set_follow(camera, chase)?;
        Ok(Self { scene, car, camera })
    }

    fn camera_to_car(&self) -> DVec3 {
        let place = |node| self.scene.world_position(node).expect("both live");
        place(self.car) - place(self.camera)
    }
}

fn main() -> Result<(), Error> {
    let mut gaps = Vec::new();
    for rate in [20, 60, 240] {
        let mut race = Race::new()?;
        let dt = 1.0 / f64::from(rate);
        for _ in 0..3 * rate {
            race.scene.step(dt)?;
        }
        let gap = race.camera_to_car();
        let rotation = race.scene.world_rotation(race.camera).expect("it lives");
        assert!((rotation * DVec3::NEG_Z).distance(gap.normalize()) < 1e-9);

        race.scene.teleport(race.car, [500.0, 0.0, 0.0])?;
        race.scene.step(dt)?;
        let after = race.camera_to_car();
        assert!(after.distance(gap) < 1e-3);

        println!(
            "{rate:3} Hz: {:.4} behind the car, and {:.4} a frame after it respawns",
            gap.z, after.z
        );
        gaps.push(gap);
    }
    assert!(gaps.iter().all(|gap| gap.distance(gaps[0]) < 1e-9));
    Ok(())
}
