//! A 2D ship, its flame and a stowaway, with the `flat` components and no scene.

use hecs::World;
use towline_hecs::flat::{Follow, Position, Rotation, Velocity, follow_system};
use towline_hecs::towline::math::sin_cos;

const DT: f64 = 1.0 / 60.0;

/// The game's own movement: a steady turn under thrust.
fn fly(world: &mut World) {
    let ships = world.query_mut::<(&mut Position, &mut Rotation, &mut Velocity)>();
    for (position, rotation, velocity) in ships {
        rotation.0 += 0.8 * DT;
        let (sin, cos) = sin_cos(rotation.0);
        velocity.0 += Velocity::new(cos, sin).0 * 10.0 * DT;
        position.0 += velocity.0 * DT;
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let ship = world.spawn((Position::default(), Rotation(0.0), Velocity::default()));
    let on_the_tail = Follow::new(ship)
        .snap_position(true)
        .snap_rotation(true)
        .offset([-1.5, 0.0]);
    let flame = world.spawn((Position::default(), Rotation(0.0), on_the_tail));
    let carried = Follow::new(ship).inherit_velocity(true);
    let stowaway = world.spawn((Position::new(0.0, 4.0), carried));

    for frame in 1..=120 {
        fly(&mut world);
        follow_system(&mut world, DT)?;

        let at = |entity| world.get::<&Position>(entity).map(|position| position.0);
        assert!((at(flame)?.distance(at(ship)?) - 1.5).abs() < 1e-9);
        assert!((at(stowaway)?.y - at(ship)?.y - 4.0).abs() < 1e-9);
        if frame % 30 == 0 {
            println!(
                "frame {frame:3}: ship {:.2}, flame {:.2}",
                at(ship)?,
                at(flame)?
            );
        }
    }
    Ok(())
}
