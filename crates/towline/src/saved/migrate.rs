//! From each older version to the next. A migration maps forms to forms and knows no live type.

use super::v1;
use crate::driver::{StoredBearings, StoredShared};
use crate::drivers::{StoredDrivers, clips, follow, helm, path, trail, tween};
use crate::scene::StoredState;

pub(super) fn from_v1(_: &v1::Nodes, old: v1::State) -> StoredState {
    let tables = old.tables;
    StoredState {
        clock: old.clock,
        labels: old.labels,
        user_data: tables.user_data,
        waiting: old.waiting,
        handlers: tables.handlers,
        unhandled: old.unhandled,
        warned: tables.warned,
        bearings: StoredBearings {
            axes: old.axes,
            node_axes: tables.axes,
            jumps: tables.jumps,
        },
        shared: StoredShared {
            velocities: tables.velocities,
            surfaces: tables.surfaces,
            recorders: tables.recorders,
        },
        drivers: StoredDrivers {
            helm: Some(helm::stored::StoredHelms {
                helmsmen: tables.helmsmen,
                gates: tables.gates,
                obstacles: tables.obstacles,
            }),
            tween: Some(tween::stored::StoredTweening {
                tweens: tables.tweens,
            }),
            clips: Some(clips::stored::StoredClips {
                models: tables.models,
                moving: tables.moving_models,
                records: tables.model_records,
            }),
            path: Some(path::stored::StoredPaths {
                paths: tables.paths,
                flights: tables.flights,
                graves: old.graves,
                landings: Vec::new(),
            }),
            follow: Some(follow::stored::StoredFollows {
                followers: tables.followers,
                memories: tables.memories,
                redos: Vec::new(),
            }),
            trail: Some(trail::stored::StoredTrails {
                carriages: tables.carriages,
            }),
            ..StoredDrivers::default()
        },
    }
}
