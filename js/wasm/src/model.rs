use serde_json::json;
use towline_io::gltf;
use wasm_bindgen::prelude::*;

use crate::error::{Result, unplaced};

#[wasm_bindgen]
pub struct Model(pub(crate) towline::Model);

#[wasm_bindgen]
impl Model {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8], name: &str, files: Files) -> Result<Model> {
        let model = gltf::from_bytes_with(bytes, &files.0);
        model.map(Self).map_err(|error| unplaced(name, error))
    }

    pub fn buffer_files(bytes: &[u8], name: &str) -> Result<Vec<String>> {
        gltf::buffer_files(bytes).map_err(|error| unplaced(name, error))
    }

    /// The model's bones and clips, as JSON.
    pub fn contents(&self) -> String {
        contents(&self.0)
    }

    /// For each name of VRM, the bone's index, as JSON.
    pub fn humanoid_bones(&self) -> String {
        let mut all = json!({});
        for (name, bone) in self.0.humanoid_bones() {
            all[&*name] = bone.into();
        }
        all.to_string()
    }

    pub fn has_springs(&self) -> bool {
        let own = self.0.secondary();
        own.chains().len() + own.constraints().len() > 0
    }
}

pub fn contents(model: &towline::Model) -> String {
    let bones = model.bones().iter();
    let bones = bones.map(|bone| json!({ "name": bone.name(), "parent": bone.parent() }));
    let clips = model.clips().iter().map(|clip| {
        let duration = clip.refusal().is_none().then(|| clip.duration());
        let mut summary = json!({ "name": clip.name(), "duration": duration });
        if let Some(warning) = clip.warning() {
            summary["warning"] = warning.into();
        }
        summary
    });
    json!({ "bones": Vec::from_iter(bones), "clips": Vec::from_iter(clips) }).to_string()
}

/// The models that a scene is opened with.
#[wasm_bindgen]
#[derive(Default)]
pub struct Models(pub(crate) Vec<(String, towline::Model)>);

#[wasm_bindgen]
impl Models {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, src: String, model: &Model) {
        self.0.push((src, model.0.clone()));
    }
}

/// The files that a model's buffers are in.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<(String, Vec<u8>)>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, path: String, bytes: Vec<u8>) {
        self.0.push((path, bytes));
    }
}
