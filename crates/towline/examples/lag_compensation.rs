//! A server judges a shot against where the target was when the player fired.
//!
//! Run it with `cargo run --example lag_compensation`.

use towline::glam::DVec3;
use towline::{Error, Pose, Scene, Velocity};

const HEAD_RADIUS: f64 = 0.15;

/// How far a shot along `aim` from the origin passes from `centre`.
fn miss(aim: DVec3, centre: DVec3) -> f64 {
    centre.cross(aim.normalize()).length()
}

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let runner = scene.spawn(Pose::at(-10.0, 0.0, 20.0))?;
    scene.set_velocity(runner, Velocity::new([6.0, 0.0, 0.0], DVec3::ZERO))?;
    let head = scene.spawn_child(runner, Pose::at(0.0, 1.7, 0.0))?;
    scene.record_window(head, 0.25)?;

    // The server ticks at 30 Hz, for two seconds.
    for _ in 0..60 {
        scene.step(1.0 / 30.0)?;
    }

    // The shot arrives 115 ms late, between two ticks. The player aimed at the head on screen.
    let fired_at = scene.time() - 0.115;
    let aim = DVec3::new(-10.0 + 6.0 * fired_at, 1.7, 20.0);

    let now = scene.world_position(head).expect("the runner lives");
    let then = scene
        .pose_at(head, fired_at)
        .expect("it is recorded")
        .position;
    println!(
        "Against the head now, the shot misses by {:.2}.",
        miss(aim, now)
    );
    println!(
        "Against the head at {fired_at:.3} s, it misses by {:.2}: a hit.",
        miss(aim, then)
    );
    assert!(miss(aim, now) > HEAD_RADIUS);
    assert!(miss(aim, then) < 1e-9);

    // A client cannot claim a shot from the future, or from before the window.
    assert_eq!(scene.pose_at(head, scene.time() + 0.1), None);
    assert_eq!(scene.pose_at(head, scene.time() - 0.26), None);

    let velocity = scene
        .point_velocity(head, DVec3::ZERO)
        .expect("it is recorded");
    println!("The helmet flies off at {velocity:.1}.");
    assert!(velocity.distance(DVec3::new(6.0, 0.0, 0.0)) < 1e-9);
    Ok(())
}
