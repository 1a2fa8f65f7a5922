//! Moving and linking nodes by handle.

use towline::glam::DQuat;
use towline::{Attach, Keep, NodeId, Scene};
use wasm_bindgen::prelude::*;

use crate::error::{Result, unplaced};
use crate::handle::{self, or_dangling};
use crate::numbers::{matrix, pose};
use crate::stage::Stage;

#[wasm_bindgen]
impl Stage {
    pub fn record_history(&mut self, node: f64, seconds: Option<f64>) -> Result {
        self.edit(node, |scene, node| scene.record_window(node, seconds))
    }

    pub fn set_position(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        self.edit(node, |scene, node| scene.set_position(node, [x, y, z]))
    }

    pub fn set_rotation(&mut self, node: f64, x: f64, y: f64, z: f64, w: f64) -> Result {
        let rotation = DQuat::from_xyzw(x, y, z, w);
        self.edit(node, |scene, node| scene.set_rotation(node, rotation))
    }

    pub fn set_scale(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        self.edit(node, |scene, node| scene.set_scale(node, [x, y, z]))
    }

    pub fn set_world_position(&mut self, node: f64, x: f64, y: f64, z: f64) -> Result {
        let position = [x, y, z];
        self.edit(node, |scene, node| scene.set_world_position(node, position))
    }

    pub fn set_world_rotation(&mut self, node: f64, x: f64, y: f64, z: f64, w: f64) -> Result {
        let rotation = DQuat::from_xyzw(x, y, z, w);
        self.edit(node, |scene, node| scene.set_world_rotation(node, rotation))
    }

    pub fn set_matrix(&mut self, node: f64, numbers: &[f64], is_world: bool) -> Result {
        let matrix = numbers.try_into().map(matrix).map_err(|_| {
            let count = numbers.len();
            self.refusal(format_args!(
                "a matrix has 16 numbers, and there are {count}"
            ))
        })?;
        self.edit(node, |scene, node| match is_world {
            true => scene.set_world_matrix(node, matrix),
            false => scene.set_local_matrix(node, matrix),
        })
    }

    pub fn set_parent(&mut self, node: f64, parent: f64) -> Result {
        let parent = self.require(parent)?;
        self.edit(node, |scene, node| {
            let inherit = scene.inherit(node).unwrap_or_default();
            scene.attach_with(node, &Attach::to(parent).keep(Keep::Local).inherit(inherit))
        })
    }

    pub fn set_tag(&mut self, node: f64, tag: &str, has: bool) -> Result {
        self.edit(node, |scene, node| match has {
            true => scene.add_tag(node, tag),
            false => scene.remove_tag(node, tag),
        })
    }

    pub fn set_poses(&mut self, nodes: &[f64], poses: &[f64], is_world: bool) -> Result {
        if poses.len() != 10 * nodes.len() {
            let (nodes, numbers) = (nodes.len(), poses.len());
            let cause = format!("{nodes} nodes need 10 numbers each, and there are {numbers}");
            return Err(self.refusal(cause));
        }
        let pairs = nodes.iter().zip(poses.as_chunks().0);
        self.poses.clear();
        self.poses
            .extend(pairs.map(|(&node, numbers)| (or_dangling(node), pose(numbers))));
        let outcome = match is_world {
            true => self.stage.scene_mut().set_worlds(&self.poses),
            false => self.stage.scene_mut().set_locals(&self.poses),
        };
        let Err(error) = outcome else {
            return Ok(());
        };
        nodes
            .iter()
            .try_for_each(|&node| self.require(node).map(drop))?;
        Err(self.stage.describe(&error).into())
    }
}

impl Stage {
    pub(crate) fn refusal(&self, cause: impl std::fmt::Display) -> crate::error::TowlineError {
        unplaced(self.stage.name(), cause)
    }

    pub(crate) fn require(&self, number: f64) -> Result<NodeId> {
        let refusal = || self.refusal(format_args!("{number} is not a node's handle"));
        handle::from_number(number).ok_or_else(refusal)
    }

    pub(crate) fn edit(
        &mut self,
        node: f64,
        edit: impl FnOnce(&mut Scene, NodeId) -> std::result::Result<(), towline::Error>,
    ) -> Result {
        let node = self.require(node)?;
        edit(self.stage.scene_mut(), node).map_err(|error| self.stage.describe(&error).into())
    }
}
