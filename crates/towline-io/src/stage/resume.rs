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
        let scene = state.scene.into_scene(|src| self.models.make(src).cloned());
        let mut scene = scene.map_err(|error| broken(error.to_string()))?;
        (self.clock, self.churn) = (state.clock, state.churn);
        self.callbacks = Callbacks::new(state.callbacks);
        self.roster = Roster::with_capacity(state.members.len());
        let of_entity = |name: &str, before: &str, after: &str| {
            broken(format!("{before}the entity {} {after}", quoted(name)))
        };
        for (place, member) in state.members.into_iter().enumerate() {
            let (node, name) = (member.node, member.name.clone());
            if member.is_alive(&scene) && scene.name(node) != Some(&name) {
                return Err(of_entity(&name, "", "has another name in the saved scene"));
            }
            if !self.roster.add(member) {
                return Err(of_entity(
                    &name,
                    "the name or the node of ",
                    "is given twice",
                ));
            }
            self.roster.claim(place, scene.bones(node));
        }

        let shown = entities.len();
        let mut is_shown = vec![false; self.roster.members.len()];
        for entity in entities {
            is_shown[self.rejoin(&scene, entity)?] = true;
        }
        for (member, is_shown) in self.roster.members.iter().zip(is_shown) {
            if !is_shown && member.is_alive(&scene) {
                let cause = format!("is alive, but not among the file's {shown}; {HOW_TO_EDIT}");
                return Err(of_entity(&member.name, "", &cause));
            }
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
            let message = format!("entity {}: {cause}; {HOW_TO_EDIT}", quoted(&entity.name));
            Fault::new(entity.offset, message)
        };
        let index = self.roster.find(&entity.name);
        let index = index.filter(|&index| self.roster.members[index].is_alive(scene));
        let index = index.ok_or_else(|| edited("it is not alive in $state"))?;
        let is_held = |&name: &&str| name != SHOWN_COMPONENT;
        if let Some(component) = entity.components.known_names().find(is_held) {
            return Err(edited(&format!("its {component} is held by $state")));
        }
        let member = &mut self.roster.members[index];
        let shown: BTreeSet<_> = entity.header.texts("tags").collect();
        let held: BTreeSet<_> = scene.tags(member.node).collect();
        if let Some(tag) = shown.symmetric_difference(&held).next() {
            let tag = quoted(tag);
            return Err(edited(&format!("$state disagrees about the tag {tag}")));
        }
        member.components.merge(&entity.components);
        member.header = entity.header;
        Ok(index)
    }
}
