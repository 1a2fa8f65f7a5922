//! Many helms among obstacles that keep changing.

use crate::support::*;

const DT: f64 = 0.25;

/// Flies 24 craft through 300 rocks on a grid, so that many are equally near, and returns the digest.
fn flight(seed: u64, flat: bool) -> Result<u64, Error> {
    let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
    let spread = dvec3(1.0, 1.0, if flat { 0.0 } else { 0.3 });
    let spot = |dice: &mut Dice| (dice.point(16.0) * spread).round() * 50.0;
    let spawn = |scene: &mut Scene, at: DVec3| scene.spawn(Pose::at(at.x, at.y, at.z));
    if flat {
        scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ).unwrap());
    }
    for index in 0..3 {
        let centre = spot(&mut dice);
        let gate = spawn(&mut scene, centre)?;
        scene.set_gate(gate, Gate::new(index, 10.0))?;
        // The first is swallowed by a rock, and the second walled in.
        for side in [DVec3::X, DVec3::Y, DVec3::Z * spread.z.ceil()]
            .into_iter()
            .filter(|_| index < 2)
        {
            for way in [-55.0, 55.0] {
                let wall = spawn(&mut scene, centre + side * way)?;
                scene.set_obstacle(wall, Obstacle::sphere([70.0, 48.0][index as usize]))?;
            }
        }
    }
    for index in 0..24 {
        let craft = spawn(&mut scene, spot(&mut dice))?;
        let helm = Helm::default().turn_rate(dice.pick(&[0.3, 1.0, 3.0]));
        scene.set_velocity(craft, Velocity::default())?;
        scene.set_helm(craft, helm.gate(index % 3))?;
        scene.set_obstacle(craft, (index % 2 == 0).then_some(Obstacle::sphere(5.0)))?;
    }
    let belt = mover(&mut scene, DVec3::X);
    let rock = |scene: &mut Scene, dice: &mut Dice| {
        let rock = spawn(scene, spot(dice))?;
        scene.set_obstacle(rock, Obstacle::sphere(dice.pick(&[4.0, 4.0, 4.0, 15.0])))?;
        Ok::<_, Error>(rock)
    };
    let rocks = (0..300).map(|_| rock(&mut scene, &mut dice));
    let mut rocks = rocks.collect::<Result<Vec<_>, _>>()?;
    let mut saved = (scene.snapshot(), rocks.clone());
    for step in 1..=600 {
        let place = dice.0.u32(..rocks.len() as u32) as usize;
        let chosen = rocks[place];
        match dice.0.u32(..7) {
            0 => scene.set_position(chosen, spot(&mut dice))?,
            1 => scene.set_scale(chosen, DVec3::splat(dice.pick(&[0.0, 0.5, 6.0])))?,
            2 => scene.set_obstacle(chosen, Obstacle::cuboid([3.0, 4.0, 12.0]))?,
            3 => scene.set_obstacle(chosen, None)?,
            4 => scene.attach(chosen, belt, Keep::Local)?,
            5 => scene.despawn(rocks.swap_remove(place))?,
            _ => rocks.push(rock(&mut scene, &mut dice)?),
        }
        if step % 100 == 40 {
            saved = (scene.snapshot(), rocks.clone());
        } else if step % 100 == 60 {
            scene.restore(&saved.0)?;
            rocks.clone_from(&saved.1);
        }
        scene.step(DT)?;
    }
    Ok(scene.digest())
}

/// The digests are those of a helm that looks at every obstacle in every step.
#[test]
fn pinned_flights_through_changing_fields_are_those_of_a_plain_scan() -> Outcome {
    let found = [
        flight(1, false)?,
        flight(2, false)?,
        flight(3, true)?,
        flight(4, true)?,
    ];
    assert_eq!(
        found,
        [
            14750707532417965564,
            8122922191102820375,
            9186842151356913245,
            15266399225428143938
        ]
    );
    Ok(())
}
