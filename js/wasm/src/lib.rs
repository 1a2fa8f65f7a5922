//! The WebAssembly half of the npm package. Only `js/src` calls it, and gives it its public shape.

mod error;
mod handle;
mod model;
mod nodes;
mod reports;
mod stage;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_name = builtInScenes)]
pub fn built_in_scenes() -> Vec<String> {
    towline_io::built_in_scenes()
        .iter()
        .map(|&name| name.to_owned())
        .collect()
}

#[wasm_bindgen(js_name = builtInScene)]
pub fn built_in_scene(name: &str) -> Option<String> {
    towline_io::built_in_scene(name).map(str::to_owned)
}

#[wasm_bindgen]
pub fn version() -> String {
    towline::VERSION.to_owned()
}
