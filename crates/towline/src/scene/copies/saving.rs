//! Extracts in serde.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::extract::{Contents, Extract};
use crate::{Error, Model, NodeId, SavedScene, Scene};

/// The scene comes first, since it holds the version.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Extract", deny_unknown_fields)]
struct StoredExtract {
    scene: SavedScene,
    nodes: Vec<NodeId>,
    outside: Vec<NodeId>,
    first: NodeId,
}

impl Serialize for Extract {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = StoredExtract {
            scene: match &self.contents {
                Contents::Checked(scene) => scene.save(),
                Contents::Unchecked(saved) => (**saved).clone(),
            },
            nodes: self.nodes.clone(),
            outside: self.outside.clone(),
            first: self.first,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Extract {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredExtract {
            scene,
            nodes,
            outside,
            first,
        } = StoredExtract::deserialize(deserializer)?;
        let contents = Contents::Unchecked(Box::new(scene));
        Ok(Self {
            nodes,
            outside,
            first,
            contents,
        })
    }
}

impl Extract {
    /// Checks an extract that comes from serde, and gives it its models: it holds only the
    /// [`source`](Model::source) of each, and `load_model` is asked once for each. One without
    /// models can be inserted as it is, and is then checked every time.
    ///
    /// # Errors
    ///
    /// [`Error::BadExtract`], with the cause.
    pub fn with_models(
        mut self,
        mut load_model: impl FnMut(&str) -> Result<Model, String>,
    ) -> Result<Self, Error> {
        if let Contents::Unchecked(saved) = &self.contents {
            self.contents = Contents::Checked(Box::new(self.checked(saved, &mut load_model)?));
        }
        Ok(self)
    }

    pub(super) fn checked(
        &self,
        saved: &SavedScene,
        load_model: &mut dyn FnMut(&str) -> Result<Model, String>,
    ) -> Result<Scene, Error> {
        let scene = saved
            .clone()
            .into_scene(load_model)
            .map_err(|error| match error {
                Error::BadState(cause) => Error::BadExtract(cause),
                error => error,
            })?;
        let listed = self.nodes.len() + self.outside.len();
        let cause = if listed != scene.len() {
            format!("it lists {listed} nodes, but holds {}", scene.len())
        } else if !self.nodes.is_sorted_by(|a, b| a < b) {
            "its nodes are out of order, or one is listed twice".to_owned()
        } else if !(self.nodes.is_empty() || self.nodes.contains(&self.first)) {
            format!("its first node, {}, is not among its nodes", self.first)
        } else {
            return Ok(scene);
        };
        Err(Error::BadExtract(cause))
    }
}
