//! A health bar that stays upright over a tumbling unit, and belongs to the HUD.

use towline_hecs::glam::{DQuat, DVec3};
use towline_hecs::{Follow, LocalPose, Owner, Parent, Towline, Velocity, WorldPose};

const DT: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = hecs::World::new();
    let mut towline = Towline::new();

    let unit = world.spawn((LocalPose::default(), Velocity::new(DVec3::X, DVec3::Z)));
    let head = world.spawn((LocalPose::at(0.0, 1.8, 0.0), Parent(unit), Owner(unit)));
    let hud = world.spawn(());
    let above = DVec3::Y * 0.5;
    let follow = Follow::new(head).snap_position(true).world_offset(above);
    let bar = world.spawn((LocalPose::default(), follow, Owner(hud)));

    for frame in 1..=60 {
        towline.step(&mut world, DT)?;
        let pose = |entity| world.get::<&WorldPose>(entity).map(|pose| pose.pose());
        assert_eq!(pose(bar)?.position, pose(head)?.position + above);
        assert_eq!(pose(bar)?.rotation, DQuat::IDENTITY);
        if frame % 20 == 0 {
            println!("frame {frame}: bar at {:.2}", pose(bar)?.position);
        }
    }

    world.despawn(unit)?;
    towline.step(&mut world, DT)?;
    assert!(!world.contains(head) && world.contains(bar));
    println!("the unit took its head along, and left the bar to fade");

    world.despawn(hud)?;
    towline.step(&mut world, DT)?;
    assert!(!world.contains(bar));
    println!("the bar went with the HUD");
    Ok(())
}
