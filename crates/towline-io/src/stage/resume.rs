//! Goes on from a saved state.

use std::collections::BTreeSet;

use towline::Scene;

use super::Director;
use super::handlers::Callbacks;
use super::roster::Roster;
use super::save::SHOWN_COMPONENT;
use crate::components::collider;
use crate::error::Fault;
use crate::format::{EntityText, State};
use crate::text::quoted;

const HOW_TO_EDIT: &str = "to change a saved state, add a command to its $timeline";

impl Director {
    pub(super) fn resume(
        &mut self,
        state: State,
        entities: Vec<EntityText>,
        spawned: &[Box<str>],
    ) -> Result<Scene, Fault> {
        let broken = |cause: String| Fault::new(state.offset, format_args!("$state: {cause}"));
        let scene = state.scene.into_scene(|src| self.models.get(src).cloned());
        let mut scene = scene.map_err(|error| broken(error.to_string()))?;
        (self.clock, self.churn) = (state.clock, state.churn);
        self.callbacks = Callbacks::new(state.callbacks);
        self.roster = Roster::with_capacity(state.members.len());
        for member in state.members {
            let (node, name) = (member.node, member.name.clone());
            if member.is_alive(&scene) && scene.name(member.node) != Some(&member.name) {
                let name = quoted(&name);
                return Err(broken(format!(
                    "the entity {name} has another name in the saved scene"
                )));
            }
            if !self.roster.add(member) {
                let name = quoted(&name);
                return Err(broken(format!(
                    "the name or the node of the entity {name} is given twice"
                )));
            }
            self.roster
                .claim(self.roster.members.len() - 1, scene.bones(node));
        }

        let shown = entities.len();
        let mut is_shown = vec![false; self.roster.members.len()];
        for entity in entities {
            is_shown[self.rejoin(&scene, entity)?] = true;
        }
        let mut members = self.roster.members.iter().zip(is_shown);
        if let Some((member, _)) =
            members.find(|(member, is_shown)| !is_shown && member.is_alive(&scene))
        {
            let name = quoted(&member.name);
            return Err(broken(format!(
                "the entity {name} is alive, but not among the file's {shown}; {HOW_TO_EDIT}"
            )));
        }
        // A state of an earlier release has its colliders only as components.
        for member in &self.roster.members {
            if let Some(solid) = collider::solid(&member.components)
                .filter(|_| scene.collider(member.node).is_none())
            {
                // A dead entity needs none.
                _ = scene.set_collider(member.node, solid);
            }
        }
        self.add_placeholders(&mut scene, spawned)?;
        scene.update();
        Ok(scene)
    }

    /// Joins the visible part of an entity to its part in `$state`. An edit that the restored
    /// scene would not obey is an error, so that it is never silently lost.
    fn rejoin(&mut self, scene: &Scene, entity: EntityText) -> Result<usize, Fault> {
        let edited = |cause: &str| {
            Fault::new(
                entity.offset,
                format_args!("entity {}: {cause}; {HOW_TO_EDIT}", quoted(&entity.name)),
            )
        };
        let index = self.roster.find(&entity.name);
        let index = index.filter(|&index| self.roster.members[index].is_alive(scene));
        let index = index.ok_or_else(|| edited("it is not alive in $state"))?;
        if let Some(component) = entity
            .components
            .known_names()
            .find(|&name| name != SHOWN_COMPONENT)
        {
            return Err(edited(&format!("its {component} is held by $state")));
        }
        let member = &mut self.roster.members[index];
        let shown: BTreeSet<_> = entity.header.texts("tags").collect();
        let held: BTreeSet<_> = scene.tags(member.node).collect();
        if let Some(tag) = shown.symmetric_difference(&held).next() {
            return Err(edited(&format!(
                "$state disagrees about the tag {}",
                quoted(tag)
            )));
        }
        member.components.merge(&entity.components);
        member.header = entity.header;
        Ok(index)
    }
}
