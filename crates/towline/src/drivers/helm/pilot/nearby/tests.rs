//! Holds each search to a scan of every obstacle.

use fastrand::Rng;
use glam::{DQuat, dvec3};

use super::*;
use crate::drivers::helm::Helms;
use crate::{Error, Keep, Obstacle, Pose, Scene};

/// On a grid, so that there are ties.
fn spot(rng: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| f64::from(rng.i32(-6..=6))))
}

fn add_rock(scene: &mut Scene, rng: &mut Rng) -> Result<NodeId, Error> {
    let rock = scene.spawn(Pose::new(spot(rng), DQuat::IDENTITY, DVec3::ONE))?;
    scene.set_obstacle(rock, Obstacle::sphere(0.25))?;
    Ok(rock)
}

fn edit(
    scene: &mut Scene,
    rng: &mut Rng,
    rocks: &mut Vec<NodeId>,
    belt: NodeId,
) -> Result<(), Error> {
    let place = rng.usize(..rocks.len());
    let (rock, scale) = (rocks[place], [0.0, 1.0, 2.0, 20.0, 1e308][rng.usize(..5)]);
    match rng.u32(..9) {
        0 => scene.set_local(
            rock,
            Pose::new(spot(rng), DQuat::IDENTITY, DVec3::splat(scale)),
        ),
        1 => scene.set_obstacle(rock, Obstacle::cuboid([0.1, 0.2, 0.2])),
        2 => scene.set_obstacle(rock, None),
        3 => scene.remove_pose(rock),
        4 => scene.attach(rock, belt, Keep::Local),
        5 => scene.set_position(belt, spot(rng)),
        6 => scene.despawn(rocks.swap_remove(place)),
        _ => add_rock(scene, rng).map(|rock| rocks.push(rock)),
    }
}

/// Returns how many obstacles it has compared.
fn compare(rocks: &mut Nearby<'_>, all: &[Ball], point: DVec3) -> usize {
    let view = rocks.view;
    let plain = || all.iter().filter_map(|&ball| view.obstacle(ball));
    assert_eq!(rocks.is_empty(), all.is_empty());
    for size in [0.2, 0.4, 3.0] {
        let found = rocks.any(|cluster| cluster.largest < size, |rock| rock.radius >= size);
        assert_eq!(found, plain().any(|rock| rock.radius >= size));
    }

    let touches = |rock: &Ball| {
        point.distance_squared(rock.centre) < (rock.radius + 2.0) * (rock.radius + 2.0)
    };
    let near = Vec::from_iter(rocks.near(point, |radius| radius + 2.0).filter(touches));
    assert_eq!(near, Vec::from_iter(plain().filter(touches)));

    let mut seen = Vec::from_iter(plain().map(|rock| (rock.centre.length() - rock.radius, rock)));
    seen.retain(|&(gap, rock)| gap > 0.0 && gap < 3.0 + 3.0 * rock.radius);
    seen.sort_by(|a, b| a.0.total_cmp(&b.0));
    seen.truncate(8);
    assert_eq!(
        Vec::from_iter(rocks.nearest(8, |radius| 3.0 + 3.0 * radius)),
        seen
    );
    near.len() + seen.len()
}

fn search(scene: &mut Scene, rng: &mut Rng, nodes: &[NodeId]) -> usize {
    scene.edit(|own: &mut Helms, cx| {
        own.course.field.survey(&own.obstacles, &mut cx.space);
        let mut all = Vec::from_iter(own.obstacles.iter().filter_map(|(node, obstacle)| {
            let pose = cx.space.pose(cx.space.posed(node)?);
            Some((node, Ball::new(pose.position, obstacle.radius(pose.scale))))
        }));
        all.sort_by_key(|(_, ball)| ball.bits());
        let one_body = |_| {
            let node = nodes[rng.usize(..nodes.len())];
            let others = Vec::from_iter(all.iter().filter(|row| row.0 != node).map(|row| row.1));
            let body = Body {
                node,
                position: spot(rng),
                rotation: DQuat::IDENTITY,
                up: DVec3::Y,
                speed: [1.0, 0.7, 3.0, 1e300, 1e-310][rng.usize(..5)],
                turn_rate: 1.0,
                clock: 0.0,
            };
            let gate = rng.bool().then(|| Ball::new(spot(rng), 0.1));
            let mut rocks = Nearby::new(&mut own.course, &body, gate);
            compare(&mut rocks, &others, spot(rng) * dvec3(1.0, 0.3, 1.0))
        };
        (0..12).map(one_body).sum()
    })
}

#[test]
fn searches_find_what_a_plain_scan_does_after_any_edits_and_restores() -> Result<(), Error> {
    for (seed, count) in [(1, 30), (2, 200), (3, 500)] {
        let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(seed));
        let belt = scene.spawn(Pose::IDENTITY)?;
        let rocks = (0..count).map(|_| add_rock(&mut scene, &mut rng));
        let mut rocks = rocks.collect::<Result<Vec<_>, _>>()?;
        let (mut saved, mut compared) = ((scene.snapshot(), rocks.clone()), 0);
        for round in 0..120 {
            for _ in 0..[0, 1, 3, 40][round % 4] {
                edit(&mut scene, &mut rng, &mut rocks, belt)?;
            }
            if round % 30 == 10 {
                saved = (scene.snapshot(), rocks.clone());
            } else if round % 30 == 25 {
                scene.restore(&saved.0)?;
                rocks.clone_from(&saved.1);
            }
            compared += search(&mut scene, &mut rng, &rocks);
        }
        assert!(compared > 1000, "seed {seed}: only {compared}");
    }
    Ok(())
}
