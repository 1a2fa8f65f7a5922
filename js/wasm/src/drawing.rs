//! World matrices into the caller's arrays.

use towline::Export;
use towline::glam::{DAffine3, DMat4, DVec3, dvec3};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::handle::{or_dangling, to_number};
use crate::stage::Stage;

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
            return self.export_exact(into, nodes, None, x, y, z);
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

    pub fn export_exact(
        &mut self,
        into: &Floats,
        nodes: Option<Vec<f64>>,
        fraction: Option<f64>,
        x: f64,
        y: f64,
        z: f64,
    ) -> Result {
        let origin = self.origin(x, y, z)?;
        self.stage.scene_mut().update();
        let scene = self.stage.scene();
        let nodes = nodes.unwrap_or_else(|| {
            let mut all = vec![0.0; scene.index_count()];
            (scene.nodes()).for_each(|node| all[node.index() as usize] = to_number(node));
            all
        });
        let nodes = nodes.into_iter().map(or_dangling);
        self.exact.clear();
        if let Some(fraction) = fraction {
            let steps = self
                .steps
                .get_or_insert_with(|| crate::stepping::first_record(scene));
            let mut drawn = steps.at(scene, fraction);
            (self.exact).extend(nodes.map(|node| columns(drawn.world_matrix(node), origin)));
        } else {
            (self.exact).extend(nodes.map(|node| columns(scene.drawn_matrix(node), origin)));
        }
        into.set_f64(self.exact.as_flattened());
        Ok(())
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
