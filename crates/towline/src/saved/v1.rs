//! Format version 1, frozen: nothing here may change. Later versions use the parts that still fit.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::Rows;
use crate::{Axis, BoneMask, Command, Ease, EventKind, NodeId, Pose, Shape, Spot};

/// The hierarchy: one record a node, and no index.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Nodes {
    pub(crate) living: Vec<Node>,
    /// The last handle of each empty slot, so that new handles come out as in an unbroken run.
    pub(crate) dead: Vec<NodeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Node {
    pub(crate) id: NodeId,
    pub(crate) pose: Option<Pose>,
    pub(crate) matrix: Option<Box<LocalMatrix>>,
    pub(crate) parent: Option<NodeId>,
    pub(crate) owner: Option<NodeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LocalMatrix {
    pub(crate) linear: DMat3,
    pub(crate) stretch: Option<DMat3>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Matrix(pub(crate) [[f64; 4]; 3]);

#[derive(Deserialize)]
pub(crate) struct State {
    pub(crate) clock: Clock,
    pub(crate) axes: Axes,
    pub(crate) labels: Labels,
    pub(crate) tables: Tables,
    pub(crate) waiting: BTreeMap<NodeId, BTreeMap<NodeId, Arc<str>>>,
    pub(crate) graves: BTreeMap<NodeId, Grave>,
    pub(crate) unhandled: Vec<Cause>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Clock {
    pub(crate) time: f64,
    pub(crate) residue: f64,
    pub(crate) dt: f64,
    pub(crate) stage: Stage,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Stage {
    Between,
    Begun,
    Placed,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Axes {
    pub(crate) forward: Axis,
    pub(crate) up: Axis,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Labels {
    pub(crate) names: Rows<Arc<str>>,
    pub(crate) tags: Rows<Vec<Arc<str>>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cause {
    pub(crate) kind: EventKind,
    pub(crate) node: NodeId,
    pub(crate) other: Option<NodeId>,
    pub(crate) path: Option<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Handler {
    pub(crate) event: EventKind,
    pub(crate) path: Option<String>,
    pub(crate) other: Option<NodeId>,
    pub(crate) command: Command,
}

/// Empty tables were left out.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Tables {
    pub(crate) user_data: Rows<u64>,
    pub(crate) axes: Rows<Axes>,
    pub(crate) velocities: Rows<Velocity>,
    pub(crate) tweens: Rows<Tweens>,
    pub(crate) followers: Rows<Follower>,
    pub(crate) memories: Rows<Memory>,
    pub(crate) recorders: Rows<Recorder>,
    pub(crate) carriages: Rows<Carriage>,
    pub(crate) helmsmen: Rows<Helmsman>,
    pub(crate) gates: Rows<Gate>,
    pub(crate) obstacles: Rows<Obstacle>,
    pub(crate) surfaces: Rows<Surface>,
    pub(crate) paths: Rows<Vec<(Arc<str>, Path)>>,
    pub(crate) flights: Rows<Flight>,
    pub(crate) handlers: Rows<Vec<Handler>>,
    pub(crate) jumps: Rows<DVec3>,
    pub(crate) warned: Rows<u8>,
    pub(crate) models: Rows<Instance>,
    pub(crate) moving_models: Rows<()>,
    pub(crate) model_records: Rows<Record>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Velocity {
    pub(crate) linear: DVec3,
    pub(crate) angular: DVec3,
    pub(crate) external: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tweens {
    pub(crate) channels: [Option<Running>; 3],
    pub(crate) paused: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Running {
    pub(crate) tween: Tween,
    pub(crate) from: Pose,
    pub(crate) elapsed: f64,
    pub(crate) spun_to: DQuat,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Tween {
    pub(crate) motion: Motion,
    pub(crate) seconds: f64,
    pub(crate) ease: Ease,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Motion {
    Move(DVec3),
    Turn(DQuat),
    Scale(DVec3),
    Spin {
        axis: DVec3,
        turns: f64,
        local: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Follower {
    pub(crate) follow: Follow,
    pub(crate) aim: NodeId,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Follow {
    pub(crate) target: NodeId,
    pub(crate) inherit_velocity: bool,
    pub(crate) snap_position: bool,
    pub(crate) snap_rotation: bool,
    pub(crate) look_at: bool,
    pub(crate) offset: DVec3,
    pub(crate) extras: Option<Extras>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Extras {
    pub(crate) socket: Option<Arc<str>>,
    pub(crate) world_offset: DVec3,
    pub(crate) look_offset: DVec3,
    pub(crate) half_life: f64,
    pub(crate) turn_half_life: Option<f64>,
    pub(crate) stop_distance: f64,
    pub(crate) max_speed: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) position: Option<DVec3>,
    pub(crate) rotation: Option<DQuat>,
    pub(crate) missed_jump: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recorder {
    pub(crate) history: History,
    pub(crate) trail: Option<Trail>,
    pub(crate) keep_seconds: Option<f64>,
    pub(crate) jump: DVec3,
    pub(crate) reach: f64,
    pub(crate) open: u8,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct History {
    pub(crate) samples: Vec<Sample>,
    pub(crate) dropped: u64,
    pub(crate) last_landing: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) time: f64,
    pub(crate) distance: f64,
    pub(crate) pose: Pose,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trail {
    pub(crate) measure: Measure,
    pub(crate) spacing: f64,
    pub(crate) capacity: Option<usize>,
    pub(crate) reserved_cars: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Measure {
    Time,
    Distance,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Carriage {
    pub(crate) car: Car,
    pub(crate) passed: Option<u64>,
    pub(crate) start: Option<Start>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Car {
    pub(crate) leader: NodeId,
    pub(crate) index: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) position: DVec3,
    pub(crate) rotation: DQuat,
    pub(crate) span: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Helmsman {
    pub(crate) helm: Helm,
    pub(crate) pilot: Pilot,
    pub(crate) position: Option<DVec3>,
    pub(crate) must_leave: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Helm {
    pub(crate) cruise_speed: f64,
    pub(crate) turn_rate: f64,
    pub(crate) gate: u32,
    pub(crate) clock: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pilot {
    pub(crate) swing: DVec3,
    pub(crate) roll: f64,
    pub(crate) making_room: bool,
    pub(crate) detour: Option<DVec3>,
    pub(crate) until_look: f64,
    pub(crate) nearest: Option<f64>,
    pub(crate) stalled: f64,
    pub(crate) approaches: u32,
    pub(crate) run_up: Option<DVec3>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Gate {
    pub(crate) index: u32,
    pub(crate) radius: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Obstacle(pub(crate) Extent);

#[derive(Serialize, Deserialize)]
pub(crate) enum Extent {
    Sphere(f64),
    Cuboid(DVec3),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Surface {
    pub(crate) shape: Shape,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Flight {
    pub(crate) name: Arc<str>,
    pub(crate) path: Path,
    pub(crate) start: DVec3,
    pub(crate) duration: Option<f64>,
    pub(crate) elapsed: f64,
    pub(crate) paused: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Path {
    pub(crate) knots: Vec<Knot>,
    pub(crate) speed: f64,
    pub(crate) hold: f64,
    pub(crate) ease: Ease,
    pub(crate) looped: bool,
    pub(crate) face_forward: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Knot {
    pub(crate) target: Target,
    pub(crate) ends_leg: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Target {
    pub(crate) anchor: Anchor,
    pub(crate) place: Place,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Anchor {
    Parent,
    World,
    Node(NodeId),
    Socket(NodeId, Arc<str>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Place {
    Point(DVec3),
    Spot(Spot),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Grave {
    pub(crate) world: Matrix,
    pub(crate) surface: Option<Surface>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Instance {
    pub(crate) source: String,
    pub(crate) bones: Vec<NodeId>,
    pub(crate) playback: Playback,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Playback {
    pub(crate) voices: Vec<Voice>,
    pub(crate) offsets: Vec<(usize, Pose)>,
    pub(crate) paused_at: Option<f64>,
    pub(crate) delay: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Voice {
    pub(crate) layer: u32,
    pub(crate) clip: usize,
    pub(crate) time: f64,
    pub(crate) since: f64,
    pub(crate) speed: f64,
    pub(crate) looped: bool,
    pub(crate) weight: f64,
    pub(crate) mask: Option<BoneMask>,
    pub(crate) fade: Fade,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fade {
    pub(crate) from: f64,
    pub(crate) out: bool,
    pub(crate) since: f64,
    pub(crate) seconds: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) roots: Vec<Root>,
    pub(crate) changes: Vec<Change>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Root {
    pub(crate) time: f64,
    pub(crate) matrix: Matrix,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) time: f64,
    pub(crate) late: bool,
    pub(crate) playback: Playback,
}
