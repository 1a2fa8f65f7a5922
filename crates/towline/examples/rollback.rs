//! Rollback: an input arrives late, the game restores a snapshot and replays, and ends on the
//! same bits as a game that had the input in time.
//!
//! Run it with `cargo run --example rollback`.

use towline::glam::DVec3;
use towline::{Car, Error, Follow, NodeId, Path, Pose, Scene, Snapshot, Trail, Velocity};

/// How many frames back an input can still be honoured.
const WINDOW: usize = 8;
const FIRED_ON: usize = 50;
const HEARD_ON: usize = 56;
const FRAMES: usize = 90;

#[derive(Clone)]
struct Game {
    scene: Scene,
    ship: NodeId,
    drone: NodeId,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let mut scene = Scene::new();
        let ship = scene.spawn(Pose::IDENTITY)?;
        scene.set_velocity(ship, Velocity::new([0.0, 0.0, 20.0], DVec3::ZERO))?;
        scene.set_leader(ship, Trail::by_time(0.2))?;
        let barge = scene.spawn(Pose::at(0.0, 0.0, -4.0))?;
        scene.set_car(barge, Car::new(ship, 0))?;
        let drone = scene.spawn(Pose::at(30.0, 5.0, 0.0))?;
        scene.set_follow(drone, Follow::new(barge).snap_position(true).half_life(1.0))?;
        Ok(Self { scene, ship, drone })
    }

    /// One frame. With `fire`, the ship launches a missile and swerves.
    fn advance(&mut self, fire: bool) -> Result<(), Error> {
        let Self { scene, ship, drone } = self;
        if fire {
            let missile = scene.spawn(scene.world_pose(*ship).expect("the ship lives"))?;
            scene.set_path(missile, "home", Path::new(15.0).to(*drone))?;
            scene.activate_path(missile, "home")?;
            scene.set_velocity(*ship, Velocity::new([-8.0, 0.0, 18.0], [0.0, -0.4, 0.0]))?;
        }
        scene.step(1.0 / 60.0)
    }
}

fn main() -> Result<(), Error> {
    let mut on_time = Game::new()?;
    let mut never = on_time.clone();
    let mut late = on_time.clone();
    // The state before each recent frame. The buffers are reused.
    let mut before: [Snapshot; WINDOW] = std::array::from_fn(|_| late.scene.snapshot());

    for frame in 0..FRAMES {
        on_time.advance(frame == FIRED_ON)?;
        never.advance(false)?;

        let mut first = frame;
        if frame == HEARD_ON {
            println!("Frame {frame}: the shot of frame {FIRED_ON} arrives. Rolling back.");
            late.scene.restore(&before[FIRED_ON % WINDOW])?;
            first = FIRED_ON;
        }
        for replayed in first..=frame {
            late.scene.snapshot_into(&mut before[replayed % WINDOW]);
            late.advance(replayed == FIRED_ON && frame >= HEARD_ON)?;
        }
    }

    for (name, game) in [("on time", &on_time), ("late", &late), ("never", &never)] {
        println!(
            "{name:>8}: {} nodes, digest {:016x}",
            game.scene.len(),
            game.scene.digest()
        );
    }
    assert_eq!(late.scene.digest(), on_time.scene.digest());
    assert!(late.scene.nodes().eq(on_time.scene.nodes()));
    assert_ne!(never.scene.digest(), on_time.scene.digest());
    Ok(())
}
