//! 1,000 convoys of 100 cars, spaced by time.

use crate::bodies::{Body, DRIVEN, Drifter};
use crate::{DT, FlatLoop, Twins};
use bench_harness::Result;
use towline::glam::{DQuat, DVec3};
use towline::math::{Rng, slerp};
use towline::{Car, Scene, Trail};

/// No multiple of the step, so that cars lie between samples.
const SPACING: f64 = 0.0437;
/// A ring that reaches the last car.
const SAMPLES: usize = 512;

#[derive(Clone, Copy, Default)]
struct Sample {
    time: f64,
    position: DVec3,
    rotation: DQuat,
}

struct Convoy {
    leader: Drifter,
    track: Box<[Sample; SAMPLES]>,
    /// Each car, and the number of the last sample that it passed.
    cars: Vec<(Body, usize)>,
}

struct Convoys {
    convoys: Vec<Convoy>,
    time: f64,
    steps: usize,
}

pub(crate) fn twins() -> Result<Twins> {
    let (mut scene, rng) = (Scene::new(), &mut Rng::new(2));
    let leaders = Drifter::spawn_all(&mut scene, rng)?;
    let cars = (DRIVEN / leaders.len()) as u32;
    let mut flat = Convoys {
        convoys: Vec::new(),
        time: 0.0,
        steps: 0,
    };
    for leader in leaders {
        scene.set_leader(leader.node, Trail::by_time(SPACING).reserve_cars(cars))?;
        flat.convoys.push(Convoy {
            leader,
            track: Box::new([Sample::default(); SAMPLES]),
            cars: Vec::new(),
        });
    }
    // The cars join full histories, so that what is timed is the steady state.
    for _ in 0..2 * SAMPLES {
        scene.step(DT)?;
        flat.step();
    }
    for convoy in &mut flat.convoys {
        for index in 0..cars {
            let (body, node) = Body::spawn(&mut scene, rng)?;
            scene.set_car(node, Car::new(convoy.leader.node, index))?;
            convoy.cars.push((body, flat.steps + 2 - SAMPLES));
        }
    }
    Ok((scene, Box::new(flat)))
}

impl FlatLoop for Convoys {
    fn step(&mut self) {
        self.time += DT;
        self.steps += 1;
        for Convoy {
            leader,
            track,
            cars,
        } in &mut self.convoys
        {
            leader.step();
            track[self.steps % SAMPLES] = Sample {
                time: self.time,
                position: leader.body.pose.position,
                rotation: leader.body.pose.rotation,
            };
            for (place, (car, passed)) in (1..).zip(cars) {
                let time = self.time - f64::from(place) * SPACING;
                while track[(*passed + 1) % SAMPLES].time <= time {
                    *passed += 1;
                }
                let (from, to) = (&track[*passed % SAMPLES], &track[(*passed + 1) % SAMPLES]);
                let t = (time - from.time) / (to.time - from.time);
                let position = from.position + (to.position - from.position) * t;
                car.place(position, slerp(from.rotation, to.rotation, t));
            }
        }
    }

    fn bodies(&self) -> Vec<&Body> {
        let leaders = self.convoys.iter().map(|convoy| &convoy.leader.body);
        let cars = self.convoys.iter().flat_map(|convoy| &convoy.cars);
        leaders.chain(cars.map(|(car, _)| car)).collect()
    }
}
