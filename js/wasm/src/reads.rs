//! Reading nodes by handle.

use towline::{NodeId, Scene};
use wasm_bindgen::prelude::*;

use crate::handle::{or_dangling, to_number};
use crate::numbers::ToNumbers;
use crate::stage::Stage;

/// Each calls the scene's read of the same name, whose result goes out as numbers.
macro_rules! reads {
    ($($name:ident($($argument:ident: $kind:ty),*) $(with $value:expr)?;)*) => {
        #[wasm_bindgen]
        impl Stage {$(
            pub fn $name(&self, node: f64, $($argument: $kind),*) -> Option<Vec<f64>> {
                let scene = self.stage.scene();
                let found = reads!(@call scene.$name(or_dangling(node)) [$($argument),*] $($value)?);
                found.map(ToNumbers::to_numbers)
            }
        )*}
    };
    (@call $scene:ident.$name:ident($node:expr) [$($argument:ident),*]) => {
        $scene.$name($node, $($argument),*)
    };
    (@call $scene:ident.$name:ident($node:expr) $arguments:tt $value:expr) => {
        $scene.$name($node, $value)
    };
}

reads! {
    local();
    local_matrix();
    input_pose();
    world_pose();
    world_matrix();
    relative_matrix(frame: f64) with or_dangling(frame);
    root_step();
    pose_at(time: f64);
    point_to_world(x: f64, y: f64, z: f64) with [x, y, z];
    point_from_world(x: f64, y: f64, z: f64) with [x, y, z];
    direction_to_world(x: f64, y: f64, z: f64) with [x, y, z];
    direction_from_world(x: f64, y: f64, z: f64) with [x, y, z];
    point_velocity(x: f64, y: f64, z: f64) with [x, y, z];
}

#[wasm_bindgen]
impl Stage {
    pub fn node(&self, name: &str) -> Option<f64> {
        Some(to_number(self.stage.entity(name)?.node()))
    }

    pub fn entity_name(&self, node: f64) -> Option<String> {
        Some(self.stage.entity_of(or_dangling(node))?.name().to_owned())
    }

    pub fn node_name(&self, node: f64) -> Option<String> {
        self.read(node, Scene::name).map(str::to_owned)
    }

    pub fn has(&self, node: f64) -> bool {
        self.read(node, Scene::contains)
    }

    pub fn jumped(&self, node: f64) -> bool {
        self.read(node, Scene::jumped)
    }

    pub fn parent(&self, node: f64) -> Option<f64> {
        self.read(node, Scene::parent).map(to_number)
    }

    pub fn owner(&self, node: f64) -> Option<f64> {
        self.read(node, Scene::owner).map(to_number)
    }

    pub fn children(&self, node: f64) -> Vec<f64> {
        self.read(node, Scene::children).map(to_number).collect()
    }

    pub fn owned(&self, node: f64) -> Vec<f64> {
        let owned = self.stage.scene().ownership().children(or_dangling(node));
        owned.map(to_number).collect()
    }

    pub fn tags(&self, node: f64) -> Vec<String> {
        self.read(node, Scene::tags).map(str::to_owned).collect()
    }

    pub fn tagged(&self, tag: &str) -> Vec<f64> {
        self.stage.scene().tagged(tag).map(to_number).collect()
    }

    pub fn bone(&mut self, node: f64, name: &str) -> Option<f64> {
        let bone = (self.stage.scene_mut()).expand_socket(or_dangling(node), name);
        self.stage.claim_new_bones();
        bone.map(to_number)
    }

    pub fn bones(&mut self, node: f64) -> Vec<f64> {
        let (scene, node) = (self.stage.scene_mut(), or_dangling(node));
        for bone in 0..scene.bones(node).len() {
            // One below a dead bone has a handle that is never alive.
            _ = scene.expand_bone(node, bone);
        }
        let bones = scene.bones(node).iter().copied().map(to_number).collect();
        self.stage.claim_new_bones();
        bones
    }

    pub fn bone_count(&self, node: f64) -> usize {
        self.read(node, Scene::bones).len()
    }

    pub fn joint_count(&self, node: f64) -> usize {
        self.read(node, Scene::model)
            .map_or(0, |model| model.joint_count())
    }

    pub fn socket(&self, node: f64, name: &str) -> Option<Vec<f64>> {
        let matrix = self.read(node, |scene, node| scene.socket(node, name));
        matrix.map(ToNumbers::to_numbers)
    }

    pub fn socket_at(&self, node: f64, name: &str, time: f64) -> Option<Vec<f64>> {
        let matrix = self.read(node, |scene, node| scene.socket_at(node, name, time));
        matrix.map(ToNumbers::to_numbers)
    }

    pub fn socket_ahead(&self, node: f64, name: &str, seconds: f64) -> Option<Vec<f64>> {
        let matrix = self.read(node, |scene, node| scene.socket_ahead(node, name, seconds));
        matrix.map(ToNumbers::to_numbers)
    }

    pub fn relative_pose_at(&self, node: f64, frame: f64, time: f64) -> Option<Vec<f64>> {
        let frame = or_dangling(frame);
        let pose = self.read(node, |scene, node| {
            scene.relative_pose_at(node, frame, time)
        });
        pose.map(ToNumbers::to_numbers)
    }

    /// The pivot, and then the length.
    pub fn boom_arm(&self, node: f64) -> Option<Vec<f64>> {
        let (pivot, length) = self.read(node, Scene::boom_pivot_and_length)?;
        Some(pivot.extend(length).to_array().into())
    }

    pub fn rail_outline(&self, node: f64, most: usize) -> Option<Vec<f64>> {
        let outline = self.read(node, Scene::rail)?.outline(most);
        Some(outline.iter().flat_map(|point| point.to_array()).collect())
    }
}

impl Stage {
    pub(crate) fn read<'a, T>(&'a self, node: f64, read: impl FnOnce(&'a Scene, NodeId) -> T) -> T {
        read(self.stage.scene(), or_dangling(node))
    }
}
