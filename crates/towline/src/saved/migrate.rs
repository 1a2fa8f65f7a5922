//! From each older version to the next. A migration maps forms to forms.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::form::map_of;
use super::{Form, Rows, v1};
use crate::drivers::follow::{StoredFollower, StoredMemory};
use crate::drivers::{StoredDrivers, clips, follow, helm, path, trail, tween};
use crate::runner::{StoredJumps, StoredOwnJump, StoredSeenJump, StoredShared, StoredSpaceState};
use crate::runner::{StoredRecorder, StoredTape};
use crate::scene::StoredState;
use crate::{Axes, NodeId};

pub(super) fn from_v1(nodes: &v1::Nodes, old: v1::State) -> StoredState {
    let mut tables = old.tables;
    let jumps = Teleports(map_of(tables.jumps.into_iter()));
    for (node, helmsman) in &mut tables.helmsmen {
        helmsman.position = helmsman.position.map(|position| position - jumps.of(*node));
    }
    let recorders = tables
        .recorders
        .into_iter()
        .map(|(node, old)| (node, recorder(old, jumps.of(node))));
    let (axes, node_axes): (Axes, Rows<Axes>) = (
        old.axes.live(),
        tables
            .axes
            .into_iter()
            .map(|(node, axes)| (node, axes.live()))
            .collect(),
    );
    let noses = map_of(node_axes.iter().copied());
    let follows = follows(tables.followers, tables.memories, &jumps, |node| {
        noses.get(&node).unwrap_or(&axes).forward()
    });
    StoredState {
        is_settled: false,
        clock: old.clock,
        labels: old.labels,
        user_data: tables.user_data,
        handlers: tables.handlers,
        unhandled: old.unhandled,
        warned: tables.warned,
        handling: None,
        jumped: Vec::new(),
        changed: Vec::new(),
        moved: Vec::new(),
        space: StoredSpaceState {
            is_planar: false,
            axes: Form::of(&axes),
            node_axes: Form::of(&node_axes),
            jumps: jumps.relative(
                nodes,
                old.waiting
                    .values()
                    .flat_map(BTreeMap::keys)
                    .copied()
                    .collect(),
            ),
        },
        waiting: old.waiting,
        shared: StoredShared {
            velocities: tables.velocities,
            surfaces: tables.surfaces,
            recorders: recorders.collect(),
        },
        driving: StoredDrivers {
            helm: Some(helm::stored::StoredHelms {
                states: tables.helmsmen,
                gates: tables.gates,
                obstacles: tables.obstacles,
            }),
            tween: Some(tween::stored::StoredTweening {
                tweens: tables.tweens,
            }),
            clips: Some(
                clips::forms::FormerClips {
                    models: tables.models,
                    moving: tables.moving_models,
                    records: tables.model_records,
                }
                .into(),
            ),
            path: Some(path::stored::StoredPaths {
                paths: tables.paths,
                flights: tables.flights,
                lost: old.graves,
                landings: Vec::new(),
                fresh: Vec::new(),
            }),
            follow: Some(follows),
            trail: Some(trail::stored::StoredTrails {
                cars: tables.carriages,
                crossed: Vec::new(),
            }),
            ..StoredDrivers::default()
        },
    }
}

/// Version 1 held each node's whole jump, as a shift.
struct Teleports(BTreeMap<NodeId, DVec3>);

/// The count of jumps that a migrated state starts with.
const MADE: u32 = 1;

impl Teleports {
    fn of(&self, node: NodeId) -> DVec3 {
        self.0.get(&node).copied().unwrap_or_default()
    }

    /// The teleports as version 2 holds them: what each node adds to the jump of the parent that it composes with.
    fn relative(&self, nodes: &v1::Nodes, waiting: BTreeSet<NodeId>) -> StoredJumps {
        let touched = self.0.keys().map(|&node| (node, true)).collect();
        let jumped = nodes
            .living
            .iter()
            .filter(|node| self.0.contains_key(&node.id));
        let posed: BTreeSet<_> = jumped
            .clone()
            .filter(|node| node.pose.is_some())
            .map(|node| node.id)
            .collect();
        let own = jumped.map(|node| {
            let frame = node
                .parent
                .filter(|parent| posed.contains(parent) && !waiting.contains(&node.id));
            let jump = shift(self.of(node.id) - frame.map_or(DVec3::ZERO, |frame| self.of(frame)));
            (
                node.id,
                StoredOwnJump {
                    jump,
                    pivot: DVec3::ZERO,
                    is_below_frame: false,
                },
            )
        });
        StoredJumps {
            own: own.collect(),
            touched,
            made: if self.0.is_empty() { 0 } else { MADE },
        }
    }
}

fn shift(DVec3 { x, y, z }: DVec3) -> v1::Matrix {
    v1::Matrix([[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]])
}

/// A recorder held the part of its node's jump that it had yet to record.
fn recorder(old: v1::Recorder, whole: DVec3) -> StoredRecorder {
    let made = if old.jump == DVec3::ZERO {
        MADE
    } else {
        MADE - 1
    };
    StoredRecorder {
        main: StoredTape {
            history: old.history,
            open: old.open,
        },
        side: None,
        trail: old.trail,
        keep_seconds: old.keep_seconds,
        is_window: false,
        reach: old.reach,
        seen: (whole != old.jump).then(|| StoredSeenJump {
            jump: shift(whole - old.jump),
            made,
        }),
    }
}

/// A follower that looks remembered a rotation, and now remembers where that put its nose.
fn follows(
    followers: Rows<v1::Follower>,
    old: Rows<v1::Memory>,
    jumps: &Teleports,
    nose_of: impl Fn(NodeId) -> DVec3,
) -> follow::stored::StoredFollows {
    let by_node = map_of(followers.iter().map(|(node, follower)| (*node, follower)));
    let (mut memories, mut missed) = (Vec::new(), Vec::new());
    for (
        node,
        v1::Memory {
            position,
            rotation,
            missed_jump,
        },
    ) in old
    {
        let follower = by_node.get(&node);
        let looks = follower.is_some_and(|follower| follower.follow.look_at);
        let gaze = rotation
            .filter(|_| looks)
            .map(|rotation| rotation * nose_of(node));
        memories.push((
            node,
            StoredMemory {
                position,
                rotation: rotation.filter(|_| !looks),
                gaze,
            },
        ));
        if let Some(follower) = follower.filter(|_| missed_jump) {
            missed.push((
                node,
                StoredSeenJump {
                    jump: shift(jumps.of(follower.aim)),
                    made: MADE,
                },
            ));
        }
    }
    follow::stored::StoredFollows {
        followers: followers
            .into_iter()
            .map(|(node, old)| {
                (
                    node,
                    StoredFollower {
                        follow: old.follow.live(),
                        aim: old.aim,
                    },
                )
            })
            .collect(),
        memories,
        missed,
        parents: Vec::new(),
        earlier_parents: Vec::new(),
        earlier_memories: Vec::new(),
    }
}
