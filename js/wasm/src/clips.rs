//! What a model plays.

use serde_json::{Value, json};
use towline::model::{Mode, Reference};
use towline::{ClipSample, Model, ModelError, Scene};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::stage::Stage;

#[wasm_bindgen]
impl Stage {
    pub fn clip_time(&self, node: f64) -> Option<f64> {
        self.read(node, Scene::clip_time)
    }

    pub fn layer(&self, node: f64, layer: u32) -> Option<String> {
        let model = self.read(node, Scene::model)?;
        let play = self.read(node, |scene, node| scene.layer(node, layer))?;
        let mut layer = json!({
            "clip": clip_key(model, play.clip),
            "time": play.time,
            "speed": play.speed,
            "weight": play.weight,
            "loop": play.looped,
            "mode": mode_name(play.mode),
        });
        if !play.clips.is_empty() {
            layer["at"] = Value::from_iter(play.at.0.to_array());
        }
        Some(layer.to_string())
    }

    pub fn clip_samples(&self, node: f64) -> Option<String> {
        let model = self.read(node, Scene::model)?;
        let samples = self.read(node, Scene::clip_samples).map(|sample| {
            json!({
                "clip": clip_key(model, sample.clip()),
                "time": sample.time(),
                "weight": sample.weight(),
                "layer": sample.layer(),
                "mode": mode_name(sample.mode()),
            })
        });
        Some(Value::from_iter(samples).to_string())
    }

    pub fn find_clip(&self, node: f64, name: &str) -> Result<usize> {
        let found = self.model_of(node)?.find_clip(name);
        found.map_err(|error| self.refusal(error))
    }

    pub fn find_bone(&self, node: f64, name: &str) -> Result<usize> {
        let found = self.model_of(node)?.find_bone(name);
        found.map_err(|error| self.refusal(error))
    }

    /// Each sample is its clip, time, weight, mode, layer and mask. NaN leaves out the last two.
    pub fn set_clip_samples(&mut self, node: f64, numbers: &[f64]) -> Result {
        let model = self.model_of(node)?;
        let sample = |&[clip, time, weight, mode, layer, mask]: &[f64; 6]| {
            let mut sample = ClipSample::new(clip as usize, time).with_weight(weight);
            if !layer.is_nan() {
                sample = sample.with_layer(layer as u32);
            }
            if !mask.is_nan() {
                sample = sample.with_mask(model.mask_below(mask as usize)?);
            }
            Ok(sample.with_mode(MODES[mode as usize % 3].1))
        };
        let samples: std::result::Result<Vec<_>, ModelError> =
            numbers.as_chunks().0.iter().map(sample).collect();
        let samples = samples.map_err(|error| self.refusal(error))?;
        self.edit(node, |scene, node| scene.set_clip_samples(node, &samples))
    }
}

impl Stage {
    fn model_of(&self, node: f64) -> Result<&Model> {
        let node = self.require(node)?;
        let model = self.stage.scene().model(node);
        model.ok_or_else(|| self.stage.describe(&towline::Error::NoModel(node)).into())
    }
}

const MODES: [(&str, Mode); 3] = [
    ("blend", Mode::Blend),
    ("override", Mode::Override),
    ("additive", Mode::Additive(Reference::First)),
];

fn mode_name(mode: Mode) -> Option<&'static str> {
    let is_it =
        |(_, other): &&(_, Mode)| std::mem::discriminant(other) == std::mem::discriminant(&mode);
    Some(MODES.iter().find(is_it)?.0)
}

/// The clip's name, or its index if the name does not find it.
fn clip_key(model: &Model, index: usize) -> Value {
    let name = model.clips().get(index).map(|clip| clip.name());
    let name = name.filter(|&name| !name.is_empty() && model.find_clip(name) == Ok(index));
    name.map_or(index.into(), Value::from)
}
