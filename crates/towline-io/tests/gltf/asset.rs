use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use towline::{ClipSample, Model, glam::DAffine3};
use towline_io::gltf::{self, GltfError};

/// A document and its one buffer.
#[derive(Clone)]
pub(crate) struct Asset {
    pub(crate) json: Value,
    pub(crate) bin: Vec<u8>,
}

pub(crate) fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers
        .iter()
        .flat_map(|number| number.to_le_bytes())
        .collect()
}

impl Asset {
    /// A `tip` 1 above a `base`, which the clip `Slide` puts at x = 0, 2 and 8 at 0, 1 and 2 s.
    /// Accessor and view 0 are the times, and 1 the positions.
    pub(crate) fn slide() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"name": "tip", "translation": [0, 1, 0]}, {"name": "base", "children": [0]}],
            "animations": [{
                "name": "Slide",
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": 0, "output": 1}],
            }],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 3, "type": "SCALAR"},
                {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC3"},
            ],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut asset = Self {
            json,
            bin: Vec::new(),
        };
        asset.view(&floats(&[0.0, 1.0, 2.0]));
        asset.view(&floats(&[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 8.0, 0.0, 0.0]));
        asset
    }

    /// Appends a buffer view and gives its index.
    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({"buffer": 0, "byteOffset": self.bin.len(), "byteLength": bytes.len()}));
        let index = views.len() - 1;
        self.bin.extend(bytes);
        self.bin.resize(self.bin.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.bin.len().into();
        index
    }

    /// Sets the field at a JSON pointer, adding it if need be.
    pub(crate) fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match self.json.pointer_mut(parent).unwrap() {
            Value::Array(list) if key == "-" => list.push(value.into()),
            parent => parent[key] = value.into(),
        }
        self
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| u32::try_from(number).unwrap().to_le_bytes();
        let total = 28 + json.len() + self.bin.len();
        let header = [*b"glTF", word(2), word(total), word(json.len()), *b"JSON"].concat();
        [
            header,
            json,
            [word(self.bin.len()), *b"BIN\0"].concat(),
            self.bin.clone(),
        ]
        .concat()
    }

    pub(crate) fn text(&self, uri: &str) -> String {
        format!("{:#}", self.clone().with("/buffers/0/uri", uri).json)
    }

    pub(crate) fn embedded(&self) -> String {
        self.text(&format!(
            "data:application/octet-stream;base64,{}",
            STANDARD.encode(&self.bin)
        ))
    }

    pub(crate) fn load(&self) -> Result<Model, GltfError> {
        gltf::from_bytes(&self.glb(), None)
    }
}

pub(crate) fn tip(model: &Model, time: f64) -> DAffine3 {
    model.socket("tip", &[ClipSample::new(0, time)]).unwrap()
}

#[track_caller]
pub(crate) fn assert_slides(model: Result<Model, GltfError>) {
    assert_eq!(
        tip(&model.unwrap(), 1.5).translation.to_array(),
        [5.0, 1.0, 0.0]
    );
}

#[track_caller]
pub(crate) fn assert_refused(model: Result<Model, GltfError>, words: &[&str]) {
    let message = model.unwrap_err().to_string();
    assert!(
        words.iter().all(|word| message.contains(word)),
        "{words:?} not in: {message}"
    );
}
