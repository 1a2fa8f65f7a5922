//! The WebAssembly half of the npm package. Only `js/src` calls it, and gives it its public shape.

mod clips;
mod commands;
mod copies;
mod drawing;
mod edits;
mod error;
mod handle;
mod model;
mod network;
mod numbers;
mod reads;
mod reports;
mod stage;
mod stepping;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn built_in_scenes() -> Vec<String> {
    towline_io::built_in_scenes()
        .iter()
        .map(|&name| name.to_owned())
        .collect()
}

#[wasm_bindgen]
pub fn built_in_scene(name: &str) -> Option<String> {
    towline_io::built_in_scene(name).map(str::to_owned)
}

#[wasm_bindgen]
pub fn version() -> String {
    towline::VERSION.to_owned()
}
