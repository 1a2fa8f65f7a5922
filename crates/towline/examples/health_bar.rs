//! A health bar that rides a unit but belongs to the UI: it outlives the unit, and dies with the UI.

use towline::{Error, Keep, Pose, Scene};

fn main() -> Result<(), Error> {
    let mut scene = Scene::new();
    let ui = scene.spawn_empty()?;
    let unit = scene.spawn(Pose::IDENTITY)?;
    let bar = scene.spawn(Pose::at(0.0, 2.0, 0.0))?;
    scene.attach(bar, unit, Keep::Local)?;
    scene.set_owner(bar, ui)?;

    scene.set_position(unit, [4.0, 0.0, 0.0])?;
    println!(
        "the unit moves: the bar is at {:?}",
        scene.world_position(bar)
    );

    scene.despawn(unit)?;
    println!(
        "the unit dies: the bar stays at {:?} to fade out",
        scene.world_position(bar)
    );
    assert_eq!(scene.world_pose(bar), Some(Pose::at(4.0, 2.0, 0.0)));

    scene.despawn(ui)?;
    println!(
        "the UI closes: the bar is at {:?}",
        scene.world_position(bar)
    );
    assert!(!scene.contains(bar));
    Ok(())
}
