//! Asking a stage why, and where it differs from another.

use towline::{Difference, NodeId, SavedValue};

use super::Stage;
use crate::SceneError;
use crate::text::{printable, quoted, suggestion};

impl Stage {
    /// [`Scene::explain`](towline::Scene::explain) for a node, in lines with the entities' names.
    pub fn explain(&self, node: NodeId) -> Option<String> {
        let text = self.scene.explain(node)?.describe(|node| self.label(node));
        Some(Vec::from_iter(text.lines().map(printable)).join("\n"))
    }

    /// The node of a living entity, or of one of its bones for `entity/bone`.
    ///
    /// # Errors
    ///
    /// Nothing has that name.
    pub fn find(&self, name: &str) -> Result<NodeId, SceneError> {
        let bone = |(place, _)| {
            let entity = self.entity(&name[..place])?.node();
            self.scene.find_socket(entity, &name[place + 1..])
        };
        let entity = self.entity(name).map(|entity| entity.node());
        entity
            .or_else(|| name.match_indices('/').find_map(bone))
            .ok_or_else(|| {
                let is_unexpanded = |(place, _)| {
                    let own = self.entity(&name[..place]);
                    own.is_some_and(|own| {
                        self.scene.socket(own.node(), &name[place + 1..]).is_some()
                    })
                };
                if name.match_indices('/').any(is_unexpanded) {
                    let cause = "has no node, as its model is not expanded and nothing names it";
                    return SceneError::new(
                        self.name(),
                        format!("the bone {} {cause}", quoted(name)),
                    );
                }
                let hint = suggestion(name, self.entities().map(|entity| entity.name()));
                let cause = format!("no living entity or bone is named {}{hint}", quoted(name));
                SceneError::new(self.name(), cause)
            })
    }

    /// The first thing in which the saved states of two stages differ, as one line with the entities' names.
    /// Their scenes come first, as in [`Scene::difference`](towline::Scene::difference).
    ///
    /// # Errors
    ///
    /// One of them cannot be saved.
    pub fn difference(&self, other: &Self) -> Result<Option<String>, SceneError> {
        let [own, theirs] = [self.saved_value()?, other.saved_value()?];
        let scenes =
            [&own, &theirs].map(|file| file.get("$state").and_then(|state| state.get("scene")));
        let in_scene = scenes[0]
            .zip(scenes[1])
            .and_then(|(own, theirs)| Difference::of_scenes(own, theirs));
        let found =
            in_scene.or_else(|| Difference::of_values(None, &[], Some(&own), Some(&theirs)));
        let name = |node| match self.scene.contains(node) {
            true => self.label(node),
            false => other.label(node),
        };
        Ok(found.map(|difference| printable(&difference.describe(name)).into()))
    }

    fn saved_value(&self) -> Result<SavedValue, SceneError> {
        let bytes = self.to_bytes()?;
        let value = serde_json::from_str(&String::from_utf8_lossy(&bytes));
        value.map_err(|error| {
            SceneError::new(self.name(), format_args!("cannot be compared: {error}"))
        })
    }

    fn label(&self, node: NodeId) -> String {
        let roster = &self.director.roster;
        match (roster.holder(node), self.scene.name(node)) {
            (Some(holder), Some(bone)) if holder.node != node => {
                quoted(&format!("{}/{bone}", holder.name))
            }
            _ => roster.label(node),
        }
    }
}
