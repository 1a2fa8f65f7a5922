//! World matrices into the caller's arrays.

use towline::Export;
use towline::glam::{DAffine3, DMat4, DVec3, dvec3};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::handle::{or_dangling, to_number};
use crate::stage::Stage;
use crate::stepping::first_record;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Float32Array | Float64Array")]
    pub type Floats;

    #[wasm_bindgen(method, js_name = set)]
    fn set_f32(this: &Floats, numbers: &[f32]);

    #[wasm_bindgen(method, js_name = set)]
    fn set_f64(this: &Floats, numbers: &[f64]);
}

// The caller has seen to it that `into` is long enough, or its exception would unwind through here.
#[wasm_bindgen]
impl Stage {
    pub fn index_count(&self) -> usize {
        self.stage.scene().index_count()
    }

    pub fn take_changes(&mut self) -> Vec<f64> {
        let changes = self.stage.scene_mut().take_changes();
        changes.map(|change| to_number(change.node())).collect()
    }

    /// The quick way, for the last step in f32.
    pub fn export(
        &mut self,
        into: &Floats,
        nodes: Option<Vec<f64>>,
        x: f64,
        y: f64,
        z: f64,
    ) -> Result {
        if self.stage.scene().easing().next().is_some() {
            return self.export_exact(into, nodes, &[], None, &[x, y, z]);
        }
        let origin = self.origin(x, y, z)?;
        let scene = self.stage.scene_mut();
        match nodes {
            Some(nodes) => {
                scene.update();
                scene.export_f32(
                    nodes.into_iter().map(or_dangling),
                    origin,
                    &mut self.rounded,
                );
            }
            None => {
                self.rounded.resize(scene.index_count(), [0.0; 16]);
                let outcome = scene.export(Export::to(&mut self.rounded).origin(origin));
                outcome.map_err(|error| self.stage.describe(&error))?;
            }
        }
        into.set_f32(self.rounded.as_flattened());
        Ok(())
    }

    /// A number in `bones` that is not negative stands for that bone of its node's model.
    pub fn export_exact(
        &mut self,
        into: &Floats,
        nodes: Option<Vec<f64>>,
        bones: &[f64],
        fraction: Option<f64>,
        origin: &[f64],
    ) -> Result {
        let origin = self.origin(origin[0], origin[1], origin[2])?;
        self.stage.scene_mut().update();
        let scene = self.stage.scene();
        let nodes = nodes.unwrap_or_else(|| {
            let mut all = vec![0.0; scene.index_count()];
            (scene.nodes()).for_each(|node| all[node.index() as usize] = to_number(node));
            all
        });
        let mut between = fraction.map(|fraction| {
            let steps = self.steps.get_or_insert_with(|| first_record(scene));
            steps.at(scene, fraction)
        });
        self.exact.clear();
        for (place, node) in nodes.into_iter().map(or_dangling).enumerate() {
            let bone = bones.get(place).filter(|&&bone| bone >= 0.0);
            let matrix = match (&mut between, bone.map(|&bone| bone as usize)) {
                (None, None) => scene.drawn_matrix(node),
                (None, Some(bone)) => scene.drawn_bone(node, bone),
                (Some(drawn), None) => drawn.world_matrix(node),
                (Some(drawn), Some(bone)) => drawn.bone_matrix(node, bone),
            };
            self.exact.push(columns(matrix, origin));
        }
        into.set_f64(self.exact.as_flattened());
        Ok(())
    }

    /// Works out skinning matrices for `copy_skins`, and returns how many there are.
    pub fn export_skins(
        &mut self,
        nodes: Option<Vec<f64>>,
        fraction: Option<f64>,
        origin: &[f64],
    ) -> Result<usize> {
        let origin = self.origin(origin[0], origin[1], origin[2])?;
        self.stage.scene_mut().update();
        let scene = self.stage.scene();
        let nodes: Vec<_> = match nodes {
            Some(nodes) => nodes.into_iter().map(or_dangling).collect(),
            None => scene.models().collect(),
        };
        let outcome = match fraction {
            Some(fraction) => {
                let steps = self.steps.get_or_insert_with(|| first_record(scene));
                steps
                    .at(scene, fraction)
                    .export_skins(&nodes, origin, &mut self.skins)
            }
            None => scene.export_skins(&nodes, origin, &mut self.skins),
        };
        outcome.map_err(|error| self.refusal(error))?;
        Ok(self.skins.len())
    }

    pub fn copy_skins(&self, into: &Floats) {
        into.set_f32(self.skins.as_flattened());
    }
}

impl Stage {
    fn origin(&self, x: f64, y: f64, z: f64) -> Result<DVec3> {
        let origin = Some(dvec3(x, y, z)).filter(|origin| origin.is_finite());
        origin.ok_or_else(|| self.refusal("the origin is not finite"))
    }
}

/// A node without a matrix gets what the core's export gives it.
#[inline]
fn columns(matrix: Option<DAffine3>, origin: DVec3) -> [f64; 16] {
    let relative = matrix.map_or(DAffine3::ZERO, |mut matrix| {
        matrix.translation -= origin;
        matrix
    });
    DMat4::from(relative).to_cols_array()
}
