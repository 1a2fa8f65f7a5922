//! 100,000 riders, a hundred on the closed smooth rail of each drifting body. The flat loop asks the same rails.

use crate::bodies::{Body, DRIVEN, Drifter, random_vector};
use crate::{DT, FlatLoop, Twins};
use bench_harness::Result;
use towline::glam::{DMat3, DQuat, DVec3};
use towline::math::Rng;
use towline::{OnRail, Rail, RailCurve, Scene};

const POINTS: u8 = 8;

struct Rider {
    body: Body,
    rail: usize,
    distance: f64,
    speed: f64,
}

struct Network {
    drifters: Vec<Drifter>,
    rails: Vec<Rail>,
    riders: Vec<Rider>,
}

pub(crate) fn twins() -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(1));
    let drifters = Drifter::spawn_all(&mut scene, rng)?;
    let (mut rails, mut riders) = (Vec::new(), Vec::new());
    for (index, drifter) in drifters.iter().enumerate() {
        let turns =
            (0..POINTS).map(|point| std::f64::consts::TAU * f64::from(point) / f64::from(POINTS));
        let points = turns
            .map(|turn| DQuat::from_rotation_y(turn) * DVec3::X * 100.0 + random_vector(rng, 10.0));
        let rail = Rail::closed(points, RailCurve::Smooth)?;
        scene.set_rail(drifter.node, rail.clone())?;
        for _ in 0..DRIVEN / drifters.len() {
            let (body, node) = Body::spawn(&mut scene, rng)?;
            let (distance, speed) = (rng.next_f64() * rail.length(), rng.next_f64() * 20.0 - 10.0);
            scene.set_on_rail(
                node,
                OnRail::new(drifter.node).distance(distance).speed(speed),
            )?;
            riders.push(Rider {
                body,
                rail: index,
                distance,
                speed,
            });
        }
        rails.push(rail);
    }
    Ok((
        scene,
        Box::new(Network {
            drifters,
            rails,
            riders,
        }),
    ))
}

impl FlatLoop for Network {
    fn step(&mut self) {
        self.drifters.iter_mut().for_each(Drifter::step);
        for rider in &mut self.riders {
            let (rail, world) = (
                &self.rails[rider.rail],
                &self.drifters[rider.rail].body.world,
            );
            rider.distance += rider.speed * DT;
            if !(0.0..=rail.length()).contains(&rider.distance) {
                rider.distance = rider.distance.rem_euclid(rail.length());
            }
            let (point, direction) = rail.point_and_direction(rider.distance);
            let nose = world.transform_vector3(direction);
            let side = DVec3::Y.cross(nose).normalize();
            let rotation = DQuat::from_mat3(&DMat3::from_cols(side, nose.cross(side), nose));
            rider.body.place(world.transform_point3(point), rotation);
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let drifters = self.drifters.iter().map(|drifter| &drifter.body);
        drifters
            .chain(self.riders.iter().map(|rider| &rider.body))
            .collect()
    }
}
