//! Opening and keeping a scene.

use towline::glam::DVec3;
use towline::{Interpolator, NodeId, Pose};
use towline_io::StageEvent;
use wasm_bindgen::prelude::*;

use crate::error::{Result, unplaced};
use crate::handle;
use crate::model::{Model, Models};

#[wasm_bindgen]
pub struct Stage {
    pub(crate) stage: towline_io::Stage,
    /// The models added since the scene was opened, which an older snapshot lacks.
    added_models: Models,
    /// Taken out of `stage`, so that a restore drops only those from after its snapshot.
    pub(crate) events: towline::Backlog<StageEvent>,
    pub(crate) warnings: Vec<String>,
    pub(crate) poses: Vec<(NodeId, Pose)>,
    pub(crate) rounded: Vec<[f32; 16]>,
    pub(crate) skins: Vec<[f32; 16]>,
    pub(crate) exact: Vec<[f64; 16]>,
    /// The last two steps, which are kept once something has been drawn between them.
    pub(crate) steps: Option<Interpolator>,
    /// The texts that commands give by number.
    pub(crate) words: Vec<String>,
}

#[wasm_bindgen]
pub struct Snapshot {
    stage: towline_io::Stage,
    /// The mark of the events.
    raised: u64,
}

/// As many as a stage keeps by itself.
const MOST_WARNINGS: usize = 1000;

#[wasm_bindgen]
impl Stage {
    /// `has_lines` is false for a text that the user has never seen, whose lines would mean nothing.
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: Vec<u8>, name: &str, models: Models, has_lines: bool) -> Result<Stage> {
        let models = Vec::from_iter(models.0.iter().map(|(src, model)| (&**src, model.clone())));
        let stage = match towline_io::Stage::from_bytes_with_models(bytes, name, &models) {
            Err(error) if !has_lines => return Err(unplaced(name, error.message())),
            outcome => outcome?,
        };
        if stage.scene().index_count() > handle::MOST_INDICES {
            let limit = towline_io::limits::NODES;
            return Err(unplaced(
                name,
                format_args!("the scene has more than the limit of {limit} nodes"),
            ));
        }
        Ok(Self {
            stage,
            added_models: Models::default(),
            events: Default::default(),
            warnings: Vec::new(),
            poses: Vec::new(),
            rounded: Vec::new(),
            skins: Vec::new(),
            exact: Vec::new(),
            steps: None,
            words: Vec::new(),
        })
    }

    pub fn add_model(&mut self, src: String, model: &Model) -> Result {
        self.stage.add_model(&src, model.0.clone())?;
        self.added_models.add(src, model);
        Ok(())
    }

    /// Forward and then up.
    pub fn axes(&self) -> Vec<f64> {
        let axes = self.stage.scene().axes();
        [axes.forward(), axes.up()]
            .iter()
            .flat_map(DVec3::to_array)
            .collect()
    }

    pub fn is_planar(&self) -> bool {
        self.stage.scene().is_planar()
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.stage.scene().digest())
    }

    pub fn state_digest(&self) -> Result<String> {
        Ok(format!("{:016x}", self.stage.state_digest()?))
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.stage.to_bytes()?)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.gather();
        Snapshot {
            stage: self.stage.clone(),
            raised: self.events.mark(),
        }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.gather();
        self.stage.clone_from(&snapshot.stage);
        self.events.drop_since(snapshot.raised);
        if let Some(steps) = &mut self.steps {
            *steps = crate::stepping::first_record(self.stage.scene());
        }
        for (src, model) in &self.added_models.0 {
            // It is refused only if the snapshot has it already.
            _ = self.stage.add_model(src, model.clone());
        }
    }
}

impl Stage {
    pub(crate) fn gather(&mut self) {
        self.events.extend(self.stage.take_events());
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.extend(self.stage.take_warnings());
        } else {
            self.stage.take_warnings();
        }
    }
}
