use towline::glam::{DQuat, DVec3};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::handle::to_number;
use crate::stage::Stage;

#[wasm_bindgen]
pub struct Extract(towline_io::StageExtract);

#[wasm_bindgen]
impl Stage {
    pub fn extract(&self, node: f64) -> Result<Extract> {
        Ok(Extract(self.stage.extract(self.require(node)?)?))
    }

    /// A position or a rotation that is not given is empty.
    pub fn insert(
        &mut self,
        extract: &Extract,
        suffix: &str,
        position: &[f64],
        rotation: &[f64],
    ) -> Result<f64> {
        let position = position.first_chunk().copied().map(DVec3::from_array);
        let rotation = rotation.first_chunk().copied().map(DQuat::from_array);
        Ok(to_number(
            self.stage.insert(&extract.0, suffix, position, rotation)?,
        ))
    }
}
