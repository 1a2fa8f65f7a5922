//! Reading and moving nodes by handle. A pose is ten numbers: position, rotation and scale.

use towline::glam::{DAffine3, DMat4, DQuat, dvec3};
use towline::{Attach, Export, Keep, NodeId, Pose, Scene};
use wasm_bindgen::prelude::*;

use crate::error::{Result, unplaced};
use crate::handle::{self, or_dangling, to_number};
use crate::stage::Stage;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Float32Array")]
    pub type Float32Array;

    #[wasm_bindgen(method)]
    fn set(this: &Float32Array, numbers: &[f32]);
}

#[wasm_bindgen]
impl Stage {
    pub fn node(&self, name: &str) -> Option<f64> {
        Some(to_number(self.stage.entity(name)?.node()))
    }

    pub fn has(&self, node: f64) -> bool {
        self.stage.scene().contains(or_dangling(node))
    }

    pub fn bone(&self, node: f64, name: &str) -> Option<f64> {
        self.stage
            .scene()
            .find_socket(or_dangling(node), name)
            .map(to_number)
    }

    pub fn bones(&self, node: f64) -> Vec<f64> {
        let bones = self.stage.scene().bones(or_dangling(node));
        bones.iter().copied().map(to_number).collect()
    }

    pub fn local(&self, node: f64) -> Option<Vec<f64>> {
        self.stage
            .scene()
            .local(or_dangling(node))
            .map(pose_numbers)
    }

    pub fn world(&self, node: f64) -> Option<Vec<f64>> {
        self.stage
            .scene()
            .world_pose(or_dangling(node))
            .map(pose_numbers)
    }

    #[wasm_bindgen(js_name = worldMatrix)]
    pub fn world_matrix(&self, node: f64) -> Option<Vec<f64>> {
        self.stage
            .scene()
            .world_matrix(or_dangling(node))
            .map(matrix_numbers)
    }

    pub fn socket(&self, node: f64, name: &str) -> Option<Vec<f64>> {
        self.stage
            .scene()
            .socket(or_dangling(node), name)
            .map(matrix_numbers)
    }

    #[wasm_bindgen(js_name = socketAt)]
    pub fn socket_at(&self, node: f64, name: &str, time: f64) -> Option<Vec<f64>> {
        let scene = self.stage.scene();
        scene
            .socket_at(or_dangling(node), name, time)
            .map(matrix_numbers)
    }

    #[wasm_bindgen(js_name = socketAhead)]
    pub fn socket_ahead(&self, node: f64, name: &str, seconds: f64) -> Option<Vec<f64>> {
        let scene = self.stage.scene();
        scene
            .socket_ahead(or_dangling(node), name, seconds)
            .map(matrix_numbers)
    }

    #[wasm_bindgen(js_name = recordHistory)]
    pub fn record_history(&mut self, node: f64, seconds: Option<f64>) -> Result {
        self.edit(node, |scene, node| scene.record_window(node, seconds))
    }

    #[wasm_bindgen(js_name = setPosition)]
    pub fn set_position(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        self.edit(node, |scene, node| scene.set_position(node, [x, y, z]))
    }

    #[wasm_bindgen(js_name = setRotation)]
    pub fn set_rotation(&mut self, node: f64, x: f64, y: f64, z: f64, w: f64) -> Result {
        self.edit(node, |scene, node| {
            scene.set_rotation(node, DQuat::from_xyzw(x, y, z, w))
        })
    }

    #[wasm_bindgen(js_name = setScale)]
    pub fn set_scale(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        self.edit(node, |scene, node| scene.set_scale(node, [x, y, z]))
    }

    #[wasm_bindgen(js_name = setWorldPosition)]
    pub fn set_world_position(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        self.edit(node, |scene, node| {
            scene.set_world_position(node, [x, y, z])
        })
    }

    #[wasm_bindgen(js_name = setWorldRotation)]
    pub fn set_world_rotation(&mut self, node: f64, x: f64, y: f64, z: f64, w: f64) -> Result {
        self.edit(node, |scene, node| {
            scene.set_world_rotation(node, DQuat::from_xyzw(x, y, z, w))
        })
    }

    #[wasm_bindgen(js_name = setParent)]
    pub fn set_parent(&mut self, node: f64, parent: f64) -> Result {
        let parent = self.require(parent)?;
        self.edit(node, |scene, node| {
            let inherit = scene.inherit(node).unwrap_or_default();
            scene.attach_with(node, &Attach::to(parent).keep(Keep::Local).inherit(inherit))
        })
    }

    #[wasm_bindgen(js_name = setLocals)]
    pub fn set_locals(&mut self, nodes: &[f64], poses: &[f64]) -> Result {
        if poses.len() != 10 * nodes.len() {
            let (nodes, numbers) = (nodes.len(), poses.len());
            let cause = format!("{nodes} nodes need 10 numbers each, and there are {numbers}");
            return Err(unplaced(self.stage.name(), cause));
        }
        let pairs = nodes.iter().zip(poses.as_chunks().0);
        self.poses.clear();
        self.poses
            .extend(pairs.map(|(&node, numbers)| (or_dangling(node), pose(numbers))));
        let Err(error) = self.stage.scene_mut().set_locals(&self.poses) else {
            return Ok(());
        };
        nodes
            .iter()
            .try_for_each(|&node| self.require(node).map(drop))?;
        Err(self.stage.describe(&error).into())
    }

    #[wasm_bindgen(js_name = indexCount)]
    pub fn index_count(&self) -> usize {
        self.stage.scene().index_count()
    }

    /// The caller has seen to it that `into` is long enough, or its exception would unwind through here.
    pub fn export(
        &mut self,
        into: &Float32Array,
        nodes: Option<Vec<f64>>,
        x: f64,
        y: f64,
        z: f64,
    ) -> Result {
        let (scene, origin) = (self.stage.scene_mut(), dvec3(x, y, z));
        if !origin.is_finite() {
            return Err(unplaced(self.stage.name(), "the origin is not finite"));
        }
        match nodes {
            Some(nodes) => {
                scene.update();
                scene.export_f32(nodes.into_iter().map(or_dangling), origin, &mut self.listed);
            }
            None => {
                self.listed.resize(scene.index_count(), [0.0; 16]);
                let outcome = scene.export(Export::to(&mut self.listed).origin(origin));
                outcome.map_err(|error| self.stage.describe(&error))?;
            }
        }
        into.set(self.listed.as_flattened());
        Ok(())
    }
}

impl Stage {
    fn require(&self, number: f64) -> Result<NodeId> {
        let refusal = || {
            unplaced(
                self.stage.name(),
                format_args!("{number} is not a node's handle"),
            )
        };
        handle::from_number(number).ok_or_else(refusal)
    }

    fn edit(
        &mut self,
        node: f64,
        edit: impl FnOnce(&mut Scene, NodeId) -> std::result::Result<(), towline::Error>,
    ) -> Result {
        let node = self.require(node)?;
        edit(self.stage.scene_mut(), node).map_err(|error| self.stage.describe(&error).into())
    }
}

#[inline]
fn pose(&[x, y, z, qx, qy, qz, qw, sx, sy, sz]: &[f64; 10]) -> Pose {
    Pose {
        position: dvec3(x, y, z),
        rotation: DQuat::from_xyzw(qx, qy, qz, qw),
        scale: dvec3(sx, sy, sz),
    }
}

fn pose_numbers(pose: Pose) -> Vec<f64> {
    [
        &pose.position.to_array()[..],
        &pose.rotation.to_array(),
        &pose.scale.to_array(),
    ]
    .concat()
}

fn matrix_numbers(matrix: DAffine3) -> Vec<f64> {
    DMat4::from(matrix).to_cols_array().into()
}
