//! Goes on from a saved state.

use std::collections::BTreeSet;

use towline::Scene;

use super::Director;
use super::cast::{Cast, Member};
use super::handlers::Callbacks;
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
        self.cast = Cast::with_capacity(state.members.len());
        for saved in state.members {
            let member = Member {
                components: saved.components,
                is_recorded: saved.is_recorded,
                ..Member::new(saved.name.clone(), saved.node, saved.is_born)
            };
            let name = || quoted(&saved.name);
            if member.is_alive(&scene) && scene.name(member.node) != Some(&member.name) {
                return Err(broken(format!(
                    "the entity {} has another name in the saved scene",
                    name()
                )));
            }
            if !self.cast.add(member) {
                return Err(broken(format!(
                    "the name or the node of the entity {} is given twice",
                    name()
                )));
            }
            self.cast
                .claim(self.cast.members.len() - 1, scene.bones(saved.node));
        }

        let shown = entities.len();
        let mut is_shown = vec![false; self.cast.members.len()];
        let mut next = 0;
        for entity in entities {
            let index = self.rejoin(&scene, entity, next)?;
            (is_shown[index], next) = (true, index + 1);
        }
        let mut members = self.cast.members.iter().zip(is_shown);
        if let Some((member, _)) =
            members.find(|(member, is_shown)| !is_shown && member.is_alive(&scene))
        {
            let name = quoted(&member.name);
            return Err(broken(format!(
                "the entity {name} is alive, but not among the file's {shown}; {HOW_TO_EDIT}"
            )));
        }
        // A state of an earlier release has its colliders only as components.
        for member in &self.cast.members {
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
    ///
    /// Both parts are saved in one order, so the `likely` place mostly spares a search.
    fn rejoin(&mut self, scene: &Scene, entity: EntityText, likely: usize) -> Result<usize, Fault> {
        let edited = |cause: &str| {
            Fault::new(
                entity.offset,
                format_args!("entity {}: {cause}; {HOW_TO_EDIT}", quoted(&entity.name)),
            )
        };
        let is_likely = self
            .cast
            .members
            .get(likely)
            .is_some_and(|member| member.name == entity.name);
        let index = is_likely
            .then_some(likely)
            .or_else(|| self.cast.find(&entity.name))
            .filter(|&index| self.cast.members[index].is_alive(scene));
        let index = index.ok_or_else(|| edited("it is not alive in $state"))?;
        if let Some(component) = entity
            .components
            .known_names()
            .find(|&name| name != SHOWN_COMPONENT)
        {
            return Err(edited(&format!("its {component} is held by $state")));
        }
        let member = &mut self.cast.members[index];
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
