//! The autopilot, and what it steers for and around.

mod course;
mod field;
mod options;
mod pilot;

pub use options::{Gate, Helm, Obstacle};

use glam::DVec3;

use crate::runner::{Context, Copying, Driver, Space};

use crate::saved::stored;
use crate::store::{Scratch, Slot, Table, tables};
use crate::{Error, EventKind, NodeId, Scene, Velocity};
use course::Course;
use options::HelmState;
use pilot::Body;

tables! {
    pub(crate) struct Helms {
        states: Table<HelmState>,
        gates: Table<Gate>,
        obstacles: Table<Obstacle>,
        course: Scratch<Course>,
    }
}

impl Driver for Helms {
    /// Writes each body's velocity.
    fn advance(&mut self, cx: &mut Context<'_>) {
        if self.states.is_empty() {
            return;
        }
        let (space, course, dt) = (&mut cx.space, &mut *self.course, cx.dt);
        course.survey_gates(&self.gates, space);
        course.field.survey(&self.obstacles, space);
        for (node, state) in self.states.iter_mut() {
            let (helm, position) = (&mut state.helm, &mut state.position);
            let slot = node.index();
            let flies = space.has_pose(slot) && !cx.shared.taken.contains(slot);
            let Some(velocity) = cx.shared.velocities.get_mut(slot).filter(|_| flies) else {
                *position = None;
                continue;
            };
            let here = space.position(slot);
            if position.is_none() {
                *position = unjumped(space, slot, here);
            }
            helm.clock = (helm.clock + dt).min(f64::MAX);
            let body = Body {
                node,
                position: here,
                rotation: space.attitude(slot),
                up: space.up(),
                speed: helm.cruise_speed,
                turn_rate: helm.turn_rate,
                clock: helm.clock,
            };
            let place = course.place_of(helm.gate);
            let gate = place.map(|place| course.gates[place].2);
            let angular = state.pilot.steer(&body, gate, course, dt);
            if let Some((linear, angular)) =
                space.flight_velocity(slot, angular, helm.cruise_speed, dt)
                && linear.is_finite()
                && angular.is_finite()
            {
                *velocity = Velocity::new(linear, angular).external(velocity.is_external());
            }
        }
    }

    /// Clears the gates that each body has entered since the last look, however fast it went.
    fn observe(&mut self, cx: &mut Context<'_>) {
        if self.states.is_empty() {
            return;
        }
        let course = &mut *self.course;
        course.survey_gates(&self.gates, &mut cx.space);
        for (node, state) in self.states.iter_mut() {
            let Some(mut from) = jumped(&mut cx.space, node.index(), state.position) else {
                continue;
            };
            let to = cx.space.position(node.index());
            state.position = unjumped(&mut cx.space, node.index(), to);
            let Some(mut place) = course.place_of(state.helm.gate) else {
                continue;
            };
            if state.must_leave {
                state.must_leave = course.gates[place].2.contains(to);
            } else {
                while let Some(entry) = course.gates[place].2.entry(from, to) {
                    let gate = Some(course.gates[place].1);
                    cx.outbox.raise(EventKind::GateCleared, node, gate, None);
                    state.pilot.gate_changed();
                    (from, place) = (entry, (place + 1) % course.gates.len());
                    if place == 0 {
                        state.must_leave = course.gates[0].2.contains(to);
                        break;
                    }
                }
            }
            state.helm.gate = course.gates[place].0;
        }
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        if cx.dt > 0.0 && cx.space.any_jump() {
            for (node, HelmState { position, .. }) in self.states.iter_mut() {
                *position = jumped(&mut cx.space, node.index(), *position);
            }
        }
    }

    /// A body must not clear the gates on the line of a jump.
    fn minds_jumps(&self, slot: Option<Slot>) -> bool {
        slot.map_or(!self.states.is_empty(), |slot| self.states.contains(slot))
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.plain_rows(&mut self.gates, &from.gates);
        copying.plain_rows(&mut self.obstacles, &from.obstacles);
        copying.rows(&mut self.states, &from.states, |state, _, copying| {
            state
                .position
                .iter_mut()
                .for_each(|position| copying.moved.point(position));
            state
                .pilot
                .directions()
                .for_each(|direction| copying.moved.direction(direction));
        });
    }
}

/// Where the node's pending jump takes a point.
fn jumped(space: &mut Space<'_>, slot: Slot, point: Option<DVec3>) -> Option<DVec3> {
    let point = point.map(|point| space.flat(point));
    let point = point.map(|point| space.jump(slot).map_or(point, |jump| jump.point(point)));
    point.filter(|point| point.is_finite())
}

fn unjumped(space: &mut Space<'_>, slot: Slot, point: DVec3) -> Option<DVec3> {
    let back = space.jump(slot).map(|jump| jump.inverse().point(point));
    back.or(Some(point)).filter(|point| point.is_finite())
}

stored! {
    struct StoredHelms for Helms {
        "helmsmen" => states: Rows<v1::Helmsman>,
        "gates" => gates: Rows<v1::Gate>,
        "obstacles" => obstacles: Rows<v1::Obstacle>,
        .. course
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Helms {
    const KEY: &str = "helm";
    type Form = stored::StoredHelms;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        use crate::error::each;
        each(&self.states, HelmState::validate)?;
        each(&self.gates, Gate::validate)?;
        each(&self.obstacles, Obstacle::validate)
    }
}

impl Helms {
    /// The gate that a helm flies to, as `Course::place_of` finds it.
    pub(crate) fn next_gate(
        &self,
        helm: &Helm,
        has_pose: impl Fn(NodeId) -> bool,
    ) -> Option<NodeId> {
        let gates = self.gates.iter().filter(|&(node, _)| has_pose(node));
        let order = gates.map(|(node, gate)| (gate.index < helm.gate, gate.index, node));
        Some(order.min()?.2)
    }
}

/// # The helm
impl Scene {
    /// Gives the node an autopilot, which flies it while it also has a velocity.
    pub fn set_helm(&mut self, node: NodeId, helm: impl Into<Option<Helm>>) -> Result<(), Error> {
        let helm = helm.into();
        let slot = self.check(node, helm.as_ref(), Helm::validate)?;
        self.edit(|own: &mut Helms, _| {
            let mut state = own.states.get(slot).copied().unwrap_or_default();
            if helm.is_some_and(|helm| helm.gate != state.helm.gate) {
                state.pilot.gate_changed();
                state.must_leave = false;
            }
            own.states
                .set(node, helm.map(|helm| HelmState { helm, ..state }));
        });
        Ok(())
    }

    /// The node's helm, with its present clock and gate.
    pub fn helm(&self, node: NodeId) -> Option<Helm> {
        Some(self.state_of::<Helms>().states.of(node)?.helm)
    }

    /// Makes the node a gate of the track that all helms fly.
    pub fn set_gate(&mut self, node: NodeId, gate: impl Into<Option<Gate>>) -> Result<(), Error> {
        let gate = gate.into();
        self.check(node, gate.as_ref(), Gate::validate)?;
        self.edit(|own: &mut Helms, _| own.gates.set(node, gate));
        Ok(())
    }

    /// The node's gate.
    pub fn gate(&self, node: NodeId) -> Option<Gate> {
        self.state_of::<Helms>().gates.of(node).copied()
    }

    /// The node's shape as an obstacle.
    pub fn obstacle(&self, node: NodeId) -> Option<Obstacle> {
        self.state_of::<Helms>().obstacles.of(node).copied()
    }

    /// Makes the node an obstacle that all helms avoid.
    pub fn set_obstacle(
        &mut self,
        node: NodeId,
        obstacle: impl Into<Option<Obstacle>>,
    ) -> Result<(), Error> {
        let obstacle = obstacle.into();
        self.check(node, obstacle.as_ref(), Obstacle::validate)?;
        self.edit(|own: &mut Helms, _| own.obstacles.set(node, obstacle));
        Ok(())
    }
}
