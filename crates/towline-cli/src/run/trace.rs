//! The trace of `run --json`: one object a line.

use serde::{Serialize, Serializer};
use towline::glam::DMat4;
use towline_io::{Stage, StageEvent};

#[derive(Serialize)]
pub(super) struct Line<'a> {
    tick: u64,
    time: f64,
    #[serde(serialize_with = "by_name")]
    entities: &'a Stage,
    /// The events since the line before.
    events: Vec<StageEvent>,
}

impl<'a> Line<'a> {
    pub(super) fn new(stage: &'a Stage, events: Vec<StageEvent>) -> Self {
        Self {
            tick: stage.tick(),
            time: stage.time(),
            entities: stage,
            events,
        }
    }
}

#[derive(Serialize)]
struct EntityState<'a> {
    parent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    socket: Option<&'a str>,
    owner: Option<&'a str>,
    waiting: bool,
    position: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    matrix: Option<[f64; 16]>,
}

fn by_name<S: Serializer>(stage: &Stage, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(stage.entities().map(|entity| {
        let (scene, node) = (stage.scene(), entity.node());
        let (pose, matrix) = (scene.world_pose(node), scene.world_matrix(node));
        let state = EntityState {
            parent: entity.parent(),
            socket: entity.socket(),
            owner: entity.owner(),
            waiting: scene.is_waiting(node),
            position: pose.map(|pose| pose.position.to_array()),
            rotation: pose.map(|pose| pose.rotation.to_array()),
            scale: pose.map(|pose| pose.scale.to_array()),
            matrix: matrix.map(|matrix| DMat4::from(matrix).to_cols_array()),
        };
        (entity.name(), state)
    }))
}
