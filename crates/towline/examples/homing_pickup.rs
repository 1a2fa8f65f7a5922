//! Coins arc into the pocket of a player who keeps running, and each arrives on time.
//!
//! Run it with `cargo run --example homing_pickup`.

use towline::glam::DVec3;
use towline::{
    Command, Ease, Error, EventKind, Handler, Path, Pose, Scene, Target, Tween, Velocity,
};

const POCKET: DVec3 = DVec3::new(0.3, 1.0, 0.0);

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let player = scene.spawn(Pose::IDENTITY)?;
    scene.set_velocity(player, Velocity::new([0.0, 0.0, 7.0], [0.0, 2.0, 0.0]))?;

    for (x, z, worth) in [(3.0, 1.0, 1), (-5.0, 4.0, 5), (2.0, -9.0, 20)] {
        let coin = scene.spawn(Pose::at(x, 0.0, z))?;
        // The coin leaps up first. The pocket is live: it is read again on every step.
        let pocket = Target::node(player).offset(POCKET);
        let path = Path::new(12.0)
            .ease(Ease::InQuad)
            .curve_to(pocket, [[x, 4.0, z]]);
        scene.set_path(coin, "collect", path)?;
        scene.activate_path(coin, "collect")?;
        scene.tween(coin, Tween::spin(DVec3::Y, 6.0, 2.0))?;

        let score = Command::Callback {
            node: coin,
            tag: worth,
        };
        for command in [score, Command::Despawn { node: coin }] {
            scene.add_handler(coin, Handler::new(EventKind::PathComplete, command))?;
        }
    }

    let mut score = 0;
    while scene.is_animating() {
        scene.step_with(1.0 / 60.0, |scene, event| {
            let pocket = scene
                .point_to_world(player, POCKET)
                .expect("the player lives");
            let coin = scene
                .world_position(event.node())
                .expect("it is despawned next");
            assert!(coin.distance(pocket) < 1e-9);
            score += event.tag().expect("a callback has a tag");
            println!(
                "{:.2} s: a coin lands at {coin:.2}, and the score is {score}",
                scene.time()
            );
        })?;
    }
    assert_eq!((score, scene.len()), (26, 1));
    Ok(())
}
