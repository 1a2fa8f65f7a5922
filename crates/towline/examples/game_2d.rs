//! A top-down 2D game: a tank with a turret that aims, a health bar that stays upright, and a
//! shell that flies to where the enemy is now. Each sprite keeps to its own layer.
//!
//! Run it with `cargo run --example game_2d`.

use towline::{Command, Error, EventKind, Follow, Handler, Path, Pose, Scene, Velocity};

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    // Sprites face +X and turn about Z, and z only says which is drawn on top.
    scene.set_planar(true);

    let enemy = scene.spawn(Pose::at(20.0, -6.0, 1.0))?;
    scene.set_velocity(enemy, Velocity::new_2d([0.0, 8.0], 0.0))?;

    let tank = scene.spawn(Pose::at(0.0, 0.0, 2.0))?;
    scene.set_velocity(tank, Velocity::new_2d([2.0, 0.0], -0.5))?;
    let turret = scene.spawn_child(tank, Pose::at(0.5, 0.0, 1.0))?;
    scene.set_follow(turret, Follow::new(enemy).look_at(true))?;

    // The bar dies with the tank, but follows it instead of riding it, so it never turns.
    let bar = scene.spawn(Pose::at(0.0, 0.0, 10.0))?;
    scene.set_owner(bar, tank)?;
    scene.set_follow(
        bar,
        Follow::new(tank)
            .snap_position(true)
            .world_offset([0.0, 2.0, 0.0]),
    )?;

    let shell = scene.spawn(Pose::at(0.5, 0.0, 5.0))?;
    scene.set_path(shell, "fire", Path::new(10.0).to(enemy).face_forward(true))?;
    for node in [enemy, shell] {
        scene.add_handler(
            shell,
            Handler::new(EventKind::PathComplete, Command::Despawn { node }),
        )?;
    }
    scene.activate_path(shell, "fire")?;

    println!("time  hull  turret  shell");
    for frame in 1..=180 {
        scene.step(1.0 / 60.0)?;
        let Some(quarry) = scene.world_position_2d(enemy) else {
            break;
        };
        let line = quarry - scene.world_position_2d(turret).expect("the turret lives");
        let aim = scene.world_angle(turret).expect("the turret lives");
        assert!((aim - towline::math::atan2(line.y, line.x)).abs() < 1e-9);
        assert_eq!(scene.world_angle(bar), Some(0.0));
        assert_eq!(scene.world_position(bar).map(|at| at.z), Some(10.0));

        if frame % 20 == 0 {
            let hull = scene
                .world_angle(tank)
                .expect("the tank lives")
                .to_degrees();
            let shell = scene
                .world_position_2d(shell)
                .expect("the shell is in flight");
            println!(
                "{:4.2} {hull:4.0}° {:6.0}°  {shell:.1}",
                scene.time(),
                aim.to_degrees()
            );
        }
    }
    assert!(!scene.contains(enemy) && !scene.contains(shell));
    println!("The shell hit at {:.2} s.", scene.time());

    scene.despawn(tank)?;
    assert_eq!(scene.len(), 0);
    println!("The turret and the health bar went with the tank.");
    Ok(())
}
