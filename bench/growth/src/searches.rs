//! Searches that should cost the logarithm of what they search. Each builds its scene, and gives the work to time.

use std::hint::black_box;
use towline::glam::{DVec3, dvec3};
use towline::math::Rng;
use towline::{
    Boom, Car, Collider, Error, Follow, Gate, Helm, Insert, Obstacle, OnRail, Pose, Rail,
    RailCurve, Scene, Trail, Velocity,
};

type Work = Result<Box<dyn FnMut()>, Error>;
type Search = fn(usize) -> Work;

/// Each with the size that is compared with 100, and the most that its time may grow.
pub(crate) const SEARCHES: &[(&str, Search, usize, f64)] = &[
    ("rider", riders, 100_000, LOGARITHMIC),
    ("nearest", nearest, 100_000, LOGARITHMIC),
    ("boom-cast", booms, 100_000, LOGARITHMIC),
    ("copies", copies, 100_000, LOGARITHMIC),
    ("helms", |rocks| helms(rocks, rocks, 0.0), 10_000, 3.0),
    (
        "helms-drifting",
        |rocks| helms(rocks, rocks, 5.0),
        10_000,
        3.0,
    ),
    (
        "helms-crowded",
        |rocks| helms(rocks, 10_000, 0.0),
        10_000,
        3.0,
    ),
];

/// The ratio of the logarithms of 100,000 and 100.
const LOGARITHMIC: f64 = 2.5;

/// Few enough that what they touch stays in the caches, so that the ratio shows the algorithm.
const QUERIES: usize = 100;
const REPEATS: usize = 100;

/// A line that winds outward, with its points and its turns some ten apart.
fn spiral(points: usize) -> Result<Rail, Error> {
    let point = |index| {
        let turn = (12.0 * (index as f64 + 40.0)).sqrt();
        dvec3(turn.cos(), 0.0, turn.sin()) * turn * 1.6
    };
    Rail::new((0..points).map(point), RailCurve::Smooth)
}

fn stepping(mut scene: Scene) -> Work {
    Ok(Box::new(move || {
        (0..REPEATS).for_each(|_| scene.step(1.0 / 60.0).expect("a valid step"))
    }))
}

/// Extracts and inserts a convoy of ten, in a scene that has this many named followers and cars beside it.
fn copies(others: usize) -> Work {
    let mut scene = Scene::new();
    let [ship, rival] = [scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?];
    for (leader, cars) in [(ship, 9), (rival, others)] {
        scene.set_velocity(leader, Velocity::new(DVec3::X, DVec3::ZERO))?;
        scene.set_leader(leader, Trail::by_time(0.1))?;
        for index in 0..cars {
            let car = scene.spawn(Pose::IDENTITY)?;
            scene.set_owner(car, leader)?;
            scene.set_name(car, format!("car {index}").as_str())?;
            match index % 2 {
                0 => scene.set_car(car, Car::new(leader, index as u32 % 10))?,
                _ => {
                    scene.set_follow(car, Follow::new(rival).snap_position(true).half_life(0.5))?
                }
            }
        }
    }
    (0..10).try_for_each(|_| scene.step(1.0 / 60.0))?;
    let how = Insert::same_scene().position(DVec3::Y);
    Ok(Box::new(move || {
        for _ in 0..REPEATS {
            let copies = scene
                .extract(ship)
                .and_then(|extract| scene.insert(&extract, &how));
            scene
                .despawn(copies.expect("a valid copy")[&ship])
                .expect("a living copy");
        }
        scene.take_events().for_each(drop);
    }))
}

fn riders(points: usize) -> Work {
    let (mut scene, mut rng, rail) = (Scene::new(), Rng::new(1), spiral(points)?);
    let track = scene.spawn(Pose::IDENTITY)?;
    scene.set_rail(track, rail.clone())?;
    for _ in 0..QUERIES {
        let rider = scene.spawn(Pose::IDENTITY)?;
        scene.set_on_rail(
            rider,
            OnRail::new(track)
                .distance(rng.next_f64() * rail.length() / 2.0)
                .speed(1.0),
        )?;
    }
    stepping(scene)
}

fn nearest(points: usize) -> Work {
    let (mut rng, rail) = (Rng::new(1), spiral(points)?);
    let targets = [(); QUERIES].map(|()| rail.point(rng.next_f64() * rail.length()) + DVec3::ONE);
    Ok(Box::new(move || {
        for &target in targets.iter().cycle().take(QUERIES * REPEATS) {
            black_box(rail.nearest(target));
        }
    }))
}

/// The field grows with the colliders, so that each boom has as many near it.
fn booms(colliders: usize) -> Work {
    let (mut scene, mut rng, side) = (Scene::new(), Rng::new(1), 6.0 * (colliders as f64).sqrt());
    let mut spot = || Pose::at(rng.next_f64() * side, 0.0, rng.next_f64() * side);
    for index in 0..colliders {
        let wall = scene.spawn(spot())?;
        scene.set_collider(
            wall,
            [Collider::sphere(1.0), Collider::cuboid([1.0; 3])][index % 2],
        )?;
    }
    for index in 0..QUERIES {
        let (hero, camera) = (scene.spawn(spot())?, scene.spawn(Pose::IDENTITY)?);
        scene.set_boom(camera, Boom::new(hero).yaw(index as f64))?;
    }
    stepping(scene)
}

/// 1,000 helms fly a track through a cube that has `room` for so many rocks, 200 apart.
fn helms(rocks: usize, room: usize, drift: f64) -> Work {
    let (mut scene, mut rng, side) = (Scene::new(), Rng::new(1), 200.0 * (room as f64).cbrt());
    let mut point = || DVec3::from([(); 3].map(|()| rng.next_f64() - 0.5));
    let spawn = |scene: &mut Scene, at: DVec3| scene.spawn(Pose::at(at.x, at.y, at.z));
    for index in 0..8 {
        let gate = spawn(&mut scene, point() * side)?;
        scene.set_gate(gate, Gate::new(index, 20.0))?;
    }
    for index in 0..1000 {
        let craft = spawn(&mut scene, point() * side)?;
        scene.set_velocity(craft, Velocity::default())?;
        scene.set_helm(craft, Helm::default().gate(index % 8))?;
    }
    for _ in 0..rocks {
        let rock = spawn(&mut scene, point() * side)?;
        scene.set_obstacle(rock, Obstacle::sphere(20.0 + 20.0 * point().x))?;
        if drift > 0.0 {
            scene.set_velocity(rock, Velocity::new(point() * drift, DVec3::ZERO))?;
        }
    }
    // A helm looks ahead in every sixth step.
    Ok(Box::new(move || {
        (0..12).for_each(|_| scene.step(1.0 / 60.0).expect("a valid step"))
    }))
}
