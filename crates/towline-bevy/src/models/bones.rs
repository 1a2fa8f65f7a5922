//! Binding the entities of a spawned scene to a model's bones.
//!
//! A bone's node belongs to the model, and its entity only stands for it. So the scene has the same
//! nodes, and the same digest, whenever Bevy spawns those entities or if it never does. Most bones
//! never get a node: see `skeletons`.

use bevy_ecs::entity_disabling::Disabled;
use bevy_transform::components::Transform;
use towline::Keep;

use super::Model;
use super::matching::{is_top_bone, match_bones};
use crate::fields::*;
use crate::links::above;
use crate::slots::Shown;

type Drawn<'w, 's> =
    Query<'w, 's, (Entity, Ref<'static, Children>), (With<Model>, Allow<Disabled>)>;

/// The models that may have entities which are not bound.
pub(crate) fn unbound(models: Drawn, mut towline: ResMut<Towline>) -> Vec<Entity> {
    for (entity, _) in models.iter().filter(|(_, children)| children.is_changed()) {
        towline.bound.remove(&entity);
    }
    let all = models.iter().map(|(entity, _)| entity);
    all.filter(|entity| !towline.bound.contains(entity))
        .collect()
}

impl Towline {
    pub(crate) fn bind_bones(&mut self, world: &World, root: Entity) {
        let node = self.node(root).filter(|&node| self.has_model(node));
        let Some((node, model)) =
            node.and_then(|node| Some((node, self.scene.model(node)?.clone())))
        else {
            return;
        };
        let parts = || self.parts(world, root);
        if self.bound.contains(&root) {
            return;
        }
        // This is asked in every frame of a model that has children and no scene.
        if !parts().any(|part| is_top_bone(world, part, &model)) {
            if self.has_scene(world, root) {
                let (who, file) = (self.label(node), model.source());
                log::warn!("the scene of {who} has none of the bones of its model {file:?}");
                self.bound.insert(root);
            }
            return;
        }
        let found = match_bones(world, &model, parts());
        self.bound.insert(root);

        // An entity that was named before it was bound brings its node, and all that refers to that.
        let own_node = |entity: &Option<Entity>| {
            Some(
                self.slot((*entity)?)
                    .filter(|slot| !slot.host.is_bone)?
                    .node,
            )
        };
        let given = Vec::from_iter(found.iter().map(own_node));
        if given.iter().any(Option::is_some) {
            let swap =
                |own: &mut Self| own.scene.swap_model_onto(node, Some(model.clone()), &given);
            let outcome = self.as_if_awake(&[node], swap);
            self.settle(root, outcome);
        }
        self.skeletons.insert(root, model.clone(), &found);
        self.bind_nodes(world, node, true);
        for (index, (entity, form)) in found.into_iter().zip(model.bones()).enumerate() {
            let Some(entity) = entity.filter(|_| form.parent().is_none()) else {
                continue;
            };
            // Whatever lies between the model and its bones needs a node only if it moves them.
            let mut between = above(world, entity).take_while(|&above| above != root);
            let moves = |above| {
                world
                    .get(above)
                    .is_some_and(|own: &Transform| *own != Transform::IDENTITY)
            };
            if between.any(moves)
                && let Ok(bone) = self.scene.expand_bone(node, index)
            {
                self.bind_new_nodes(world);
                let frame = above(world, entity)
                    .next()
                    .map(|parent| self.track(world, parent));
                self.set_frame(bone, frame, Keep::Local);
            }
        }
    }

    /// Gives the bones that have been named their entities.
    pub(crate) fn bind_new_nodes(&mut self, world: &World) {
        for node in self.scene.take_grown_models() {
            self.bind_nodes(world, node, false);
        }
    }

    /// Gives the nodes of a model's bones their entities. With `again`, also those that have them.
    fn bind_nodes(&mut self, world: &World, node: NodeId, again: bool) {
        let Some((root, model)) = self.entity(node).zip(self.scene.model(node).cloned()) else {
            return;
        };
        for (index, bone) in self.scene.bones(node).to_vec().into_iter().enumerate() {
            if self.scene.contains(bone)
                && let Some(entity) = self.skeletons.entity(root, &model, index)
                && world.get_entity(entity).is_ok()
                && (again || self.node(entity).is_none())
            {
                self.bind_bone(world, entity, bone);
            }
        }
    }

    fn bind_bone(&mut self, world: &World, entity: Entity, bone: NodeId) {
        if self.node(entity) != Some(bone) {
            match self
                .slot_at_index_of(entity)
                .map(|slot| (slot.entity, slot.node))
            {
                Some((own, node)) if own == entity => self.release_bone(node),
                Some((earlier, _)) => self.untrack(world, earlier),
                None => {}
            }
            self.release_bone(bone);
            let seen = world.get(entity).copied().unwrap_or_default();
            self.roster.enrol(
                bone,
                entity,
                Shown {
                    seen,
                    ..Shown::default()
                },
            );
            self.set_node(entity, bone);
            self.outbox.newcomers.push(entity);
        }
        if let Some(slot) = self.roster.get_mut(bone) {
            (slot.driven, slot.host.is_bone, slot.host.is_only_named) = (true, true, true);
            slot.host.frame = self.scene.parent(bone);
            self.roster.relink(bone);
        }
    }

    /// Parts a bone from its entity. What was attached to that goes on riding the bone, by its name.
    pub(crate) fn release_bone(&mut self, bone: NodeId) {
        let Some(entity) = self.roster.dismiss(bone) else {
            return;
        };
        if self.nodes.get(entity.index_u32() as usize) == Some(&bone) {
            self.set_node(entity, NodeId::DANGLING);
        }
        self.outbox.released.push(entity);
        for child in self.scene.children(bone) {
            self.roster.relink(child);
        }
    }

    /// A bone's entity has been despawned, perhaps for a new scene.
    pub(crate) fn lose_bone(&mut self, bone: NodeId) {
        self.release_bone(bone);
        let mut owners = self.scene.ownership().ancestors(bone);
        let model = owners.find(|&owner| self.scene.model(owner).is_some());
        if let Some(root) = model.and_then(|model| self.entity(model)) {
            self.bound.remove(&root);
            self.given.unbound.insert(root);
        }
    }

    /// Before a model is removed, makes the entities of its bones ordinary ones.
    pub(super) fn leave_bones_to_bevy(&mut self, node: NodeId) -> Outcome {
        if let Some(root) = self.entity(node) {
            self.skeletons.remove(root);
        }
        let bound = self.scene.bones(node).iter().filter_map(|&bone| {
            let slot = self.roster.get(bone).filter(|slot| !slot.host.attached)?;
            Some((bone, slot.host.frame))
        });
        let bound = Vec::from_iter(bound);
        if bound.is_empty() {
            return Ok(());
        }
        let kept = Vec::from_iter(bound.iter().map(|&(bone, _)| Some(bone)));
        self.scene.swap_model_onto(node, None, &kept)?;
        for (bone, frame) in bound {
            if let Some(slot) = self.roster.get_mut(bone) {
                (slot.host.is_bone, slot.host.frame) = (false, Some(node));
                self.scene.set_owner(bone, None)?;
                self.set_frame(bone, frame, Keep::Local);
            }
        }
        Ok(())
    }
}
