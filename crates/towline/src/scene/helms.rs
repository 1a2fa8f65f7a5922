use glam::{DQuat, DVec3};

use super::Scene;
use crate::event::Cause;
use crate::helm::{Ball, Craft, Helmsman};
use crate::hierarchy::Hierarchy;
use crate::math::from_rotation_vector;
use crate::store::Slot;
use crate::{Error, EventKind, Gate, Helm, NodeId, Obstacle, Velocity};

/// The gates and obstacles where they are now.
#[derive(Debug, Clone, Default)]
pub(super) struct Course {
    /// In the order of flying.
    gates: Vec<(u32, NodeId, Ball)>,
    obstacles: Vec<(NodeId, Ball)>,
    /// The obstacles other than the craft itself.
    others: Vec<Ball>,
}

impl Course {
    /// The place of the gate with this index or the next higher, or after the last, of the first.
    fn place_of(&self, index: u32) -> Option<usize> {
        self.gates
            .partition_point(|gate| gate.0 < index)
            .checked_rem(self.gates.len())
    }
}

/// # The helm
impl Scene {
    /// Gives the node an autopilot, which flies it while it also has a velocity.
    pub fn set_helm(&mut self, node: NodeId, helm: impl Into<Option<Helm>>) -> Result<(), Error> {
        let helm = helm.into();
        let slot = self.check(node, helm.as_ref(), Helm::validate)?;
        let helmsmen = &mut self.state.tables.helmsmen;
        let mut helmsman = helmsmen.get(slot).copied().unwrap_or_default();
        if helm.is_some_and(|helm| helm.gate != helmsman.helm.gate) {
            helmsman.pilot.gate_changed();
            helmsman.must_leave = false;
        }
        helmsmen.set(node, helm.map(|helm| Helmsman { helm, ..helmsman }));
        Ok(())
    }

    /// The node's helm, with its present clock and gate.
    pub fn helm(&self, node: NodeId) -> Option<Helm> {
        self.state
            .tables
            .helmsmen
            .of(node)
            .map(|helmsman| helmsman.helm)
    }

    /// Makes the node a gate of the track that all helms fly.
    pub fn set_gate(&mut self, node: NodeId, gate: impl Into<Option<Gate>>) -> Result<(), Error> {
        self.set_checked(node, gate.into(), Gate::validate, |tables| {
            &mut tables.gates
        })
    }

    /// Makes the node an obstacle that all helms avoid.
    pub fn set_obstacle(
        &mut self,
        node: NodeId,
        obstacle: impl Into<Option<Obstacle>>,
    ) -> Result<(), Error> {
        self.set_checked(node, obstacle.into(), Obstacle::validate, |tables| {
            &mut tables.obstacles
        })
    }

    fn survey_gates(&mut self) {
        let (hierarchy, gates) = (&mut self.hierarchy, &mut self.scratch.course.gates);
        gates.clear();
        gates.extend(self.state.tables.gates.iter().filter_map(|(node, gate)| {
            let centre = hierarchy.fresh_position(hierarchy.posed(node)?);
            centre.is_finite().then_some((
                gate.index,
                node,
                Ball {
                    centre,
                    radius: gate.radius,
                },
            ))
        }));
        gates.sort_unstable_by_key(|&(index, node, _)| (index, node));
        gates.dedup_by_key(|gate| gate.0);
    }

    fn survey_obstacles(&mut self) {
        let (hierarchy, obstacles) = (&mut self.hierarchy, &mut self.scratch.course.obstacles);
        obstacles.clear();
        obstacles.extend(
            self.state
                .tables
                .obstacles
                .iter()
                .filter_map(|(node, obstacle)| {
                    let pose = hierarchy.fresh_pose(hierarchy.posed(node)?);
                    Some((
                        node,
                        Ball {
                            centre: pose.position,
                            radius: obstacle.radius(pose.scale),
                        },
                    ))
                }),
        );
        // By place, so that the order of creation cannot reach the steering.
        obstacles.sort_unstable_by_key(|(_, ball)| {
            ball.centre.extend(ball.radius).to_array().map(f64::to_bits)
        });
    }

    pub(super) fn steer_helms(&mut self, dt: f64) {
        if self.state.tables.helmsmen.is_empty() {
            return;
        }
        self.survey_gates();
        self.survey_obstacles();
        let (hierarchy, tables, course) = (
            &mut self.hierarchy,
            &mut self.state.tables,
            &mut self.scratch.course,
        );
        for (
            node,
            Helmsman {
                helm,
                pilot,
                position,
                ..
            },
        ) in tables.helmsmen.iter_mut()
        {
            let slot = node.index();
            let flies = hierarchy.has_pose(slot) && !tables.carriages.contains(slot);
            let Some(velocity) = tables.velocities.get_mut(slot).filter(|_| flies) else {
                *position = None;
                continue;
            };
            let (pose, axes) = (
                hierarchy.fresh_pose(slot),
                tables.axes.get(slot).unwrap_or(&self.state.axes),
            );
            position.get_or_insert(pose.position);
            helm.clock = (helm.clock + dt).min(f64::MAX);
            let craft = Craft {
                position: pose.position,
                rotation: pose.rotation * DQuat::from_mat3(&axes.basis()),
                up: self.state.axes.up(),
                speed: helm.cruise_speed,
                turn_rate: helm.turn_rate,
                clock: helm.clock,
            };
            let gate = course
                .place_of(helm.gate)
                .map(|place| course.gates[place].2);
            course.others.clear();
            course.others.extend(
                course
                    .obstacles
                    .iter()
                    .filter(|(other, _)| *other != node)
                    .map(|&(_, ball)| ball),
            );
            let angular = pilot.steer(&craft, gate, &course.others, dt);
            let linear = from_rotation_vector(angular * dt)
                * (pose.rotation * axes.forward())
                * helm.cruise_speed;
            if let Some(steered) = velocity_under_parent(hierarchy, slot, linear, angular) {
                *velocity = steered.external(velocity.is_external());
            }
        }
    }

    /// Clears the gates that each helm's body has entered since the last look, however fast it went.
    pub(super) fn pass_gates(&mut self) {
        if self.state.tables.helmsmen.is_empty() {
            return;
        }
        self.survey_gates();
        let course = &self.scratch.course;
        for (node, helmsman) in self.state.tables.helmsmen.iter_mut() {
            let Some(mut from) = helmsman.position else {
                continue;
            };
            let to = self.hierarchy.fresh_position(node.index());
            helmsman.position = to.is_finite().then_some(to);
            let Some(mut place) = course.place_of(helmsman.helm.gate) else {
                continue;
            };
            if helmsman.must_leave {
                helmsman.must_leave = course.gates[place].2.contains(to);
            } else {
                while let Some(entry) = course.gates[place].2.entry(from, to) {
                    self.scratch.raised.push(Cause::new(
                        EventKind::GateCleared,
                        node,
                        Some(course.gates[place].1),
                    ));
                    helmsman.pilot.gate_changed();
                    (from, place) = (entry, (place + 1) % course.gates.len());
                    if place == 0 {
                        helmsman.must_leave = course.gates[0].2.contains(to);
                        break;
                    }
                }
            }
            helmsman.helm.gate = course.gates[place].0;
        }
        self.raise_gathered();
    }
}

/// World velocities as a finite velocity in the frame of the node's parent.
fn velocity_under_parent(
    hierarchy: &mut Hierarchy,
    slot: Slot,
    mut linear: DVec3,
    mut angular: DVec3,
) -> Option<Velocity> {
    if let Some(parent) = hierarchy.frame(slot) {
        linear = hierarchy.fresh_inverse(parent).ok()?.direction(linear);
        angular = hierarchy.fresh_pose(parent).rotation.conjugate() * angular;
        angular = hierarchy.fresh_mirror(parent).reflect_axis(angular);
    }
    Some(Velocity::new(linear, angular)).filter(|velocity| velocity.validate().is_ok())
}
