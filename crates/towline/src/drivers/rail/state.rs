//! One node on a rail: how far along it is, and the pose that this gives it.

use glam::{DQuat, DVec3};

use super::{OnRail, RailEnds};
use crate::Rail;
use crate::math::{Matrix, look, unit_or};
use crate::runner::{BoundTarget, Space};
use crate::solve::{Jump, ON_TIME};
use crate::store::Slot;

#[derive(Debug, Clone)]
pub(crate) struct RailState {
    pub(super) on: OnRail,
    pub(super) bound: BoundTarget,
    /// How far it has gone in this step, if it loops.
    pub(super) travel: Option<f64>,
}

impl OnRail {
    /// Spends `dt`, and returns how often it has come to an end.
    #[inline(always)]
    pub(super) fn run(&mut self, rail: &Rail, dt: f64) -> f64 {
        let (length, ahead) = (rail.length(), self.distance + self.speed * dt);
        // Steps that do not add up exactly still arrive on time.
        let slack = (ON_TIME * self.speed.abs())
            .min(length / 4.0)
            .min(self.speed.abs() * dt / 2.0);
        if ahead > slack && ahead < length - slack && (0.0..=length).contains(&self.distance) {
            self.distance = ahead;
            return 0.0;
        }
        self.run_near_an_end(rail, dt, slack)
    }

    fn run_near_an_end(&mut self, rail: &Rail, dt: f64, slack: f64) -> f64 {
        let (length, ends) = (rail.length(), self.ends_on(rail));
        self.distance = self.wrapped(rail, self.distance, ends == RailEnds::Loop);
        if self.speed == 0.0 {
            return 0.0;
        }
        let turned = |distance: f64, speed: f64| match speed < 0.0 {
            true => length - distance,
            false => distance,
        };
        let from = turned(self.distance, self.speed);
        let to = (from + self.speed.abs() * dt).min(f64::MAX);
        let laps = ((to + slack) / length).floor();
        let rest = ((to + slack).rem_euclid(length) - slack).max(0.0);
        let (along, arrivals) = match ends {
            _ if laps == 0.0 => (to, 0.0),
            RailEnds::Stop => (length, f64::from(u8::from(from < length))),
            RailEnds::Loop => (rest, laps),
            RailEnds::Bounce => {
                self.speed *= if laps % 2.0 == 1.0 { -1.0 } else { 1.0 };
                (rest, laps)
            }
        };
        self.distance = turned(along, self.speed);
        arrivals
    }

    #[inline(always)]
    pub(super) fn ends_on(&self, rail: &Rail) -> RailEnds {
        if rail.is_closed() {
            RailEnds::Loop
        } else {
            self.ends
        }
    }

    #[inline(always)]
    pub(super) fn wrapped(&self, rail: &Rail, distance: f64, loops: bool) -> f64 {
        match loops && !(0.0..=rail.length()).contains(&distance) && distance.is_finite() {
            true => distance.rem_euclid(rail.length()),
            false => rail.within(distance),
        }
    }

    /// Its position and its nose at a distance, in the rail's frame.
    #[inline(always)]
    pub(super) fn stance(&self, rail: &Rail, distance: f64) -> (DVec3, DVec3) {
        // Only a wagon runs off an end.
        let distance = self
            .behind
            .map_or_else(|| rail.within(distance), |_| distance);
        if self.wheelbase == 0.0 {
            return rail.extended(distance);
        }
        let [rear, front] =
            [-0.5, 0.5].map(|side| rail.extended(distance + side * self.wheelbase).0);
        let is_apart = rear.distance(front) > 1e-9 * rail.length();
        let nose = match is_apart {
            true => front - rear,
            false => rail.point_and_direction(distance).1,
        };
        (rear.midpoint(front), nose)
    }

    /// Returns false if the pose would overflow.
    #[inline(always)]
    pub(super) fn place(
        &self,
        slot: Slot,
        rail: &Rail,
        world: &Matrix,
        space: &mut Space<'_>,
    ) -> bool {
        let (position, nose) = self.stance(rail, self.distance);
        let (moves, turns) = space.free(slot);
        let position = moves.then(|| world.point(position));
        if !(self.face_forward && turns) {
            return space.place(slot, position, None);
        }
        let up = match self.upright {
            true => space.up(),
            false => world
                .direction(rail.top(self.distance, space.up()))
                .normalize_or(space.up()),
        };
        space.place_along(slot, position, world.direction(nose), up)
    }

    /// Says how far a node on a rail that has been placed has jumped: from the distance `before`, on the rail
    /// as it would be without its own jump, to the distance `after`.
    #[cold]
    pub(super) fn note_jump(
        &self,
        slot: Slot,
        rail: &Rail,
        [before, after]: [f64; 2],
        is_teleport: bool,
        space: &mut Space<'_>,
    ) {
        let world = space.world(self.rail.index());
        let carried = space.jump_or_none(self.rail.index());
        let [(from, old), (to, new)] = [(carried.inverse().matrix(&world), before), (world, after)]
            .map(|(world, distance)| {
                let (position, nose) = self.stance(rail, distance);
                let up = if self.upright {
                    space.up()
                } else {
                    world.direction(rail.top(distance, space.up()))
                };
                let (nose, up) = (world.direction(nose), up.normalize_or_zero());
                let attitude = look(&space.compass(), nose, up, DQuat::IDENTITY);
                (world.point(position), unit_or(attitude, DQuat::IDENTITY))
            });
        let (moves, turns) = space.free(slot);
        let turn = match self.face_forward && turns {
            true => new * old.conjugate(),
            false => space.jump_or_none(slot).turn(),
        };
        if moves {
            space.set_jump(slot, Jump::derived(from, to, turn), is_teleport);
        }
    }
}

crate::saved::stored! {
    struct StoredRailState for RailState {
        "on" => on: OnRail,
        "quarry" => bound: crate::runner::StoredBoundTarget,
        "travel" => travel: Option<f64>,
    }
}
