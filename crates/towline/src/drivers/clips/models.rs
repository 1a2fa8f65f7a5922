use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Clips, Instance, UNEXPANDED};
use crate::model::Bone;
use crate::{Error, Model, NodeId, Scene};

/// # Models
///
/// A model in a scene is one ordinary node for each of its bones, or if it is not
/// [expanded](Model::expanded), for each that has been named.
impl Scene {
    /// Expands a model under `node`, at rest: one named node for each bone, parented and owned.
    ///
    /// Children that wait for one of its sockets bind at once. Expanding raises no event. Setting
    /// the model that the node has already changes nothing; any other, or `None`, first
    /// [`despawn`](Self::despawn)s the old bones. To keep their attachments, see [`swap_model`](Self::swap_model).
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Keep, Model, Pose, Scene, model::Bone};
    /// let mast = Model::new(vec![Bone::new(Pose::at(0.0, 9.0, 0.0)).with_name("top")], vec![])?;
    /// let mut scene = Scene::new();
    /// let (boat, flag) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::IDENTITY)?);
    /// scene.attach_to_socket(flag, boat, "top", Keep::Local)?;
    /// scene.set_model(boat, mast)?;
    /// assert_eq!(scene.world_position(flag), Some([0.0, 9.0, 0.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn set_model(
        &mut self,
        node: NodeId,
        model: impl Into<Option<Model>>,
    ) -> Result<(), Error> {
        self.require(node)?;
        let model = model.into();
        if self.model(node) == model.as_ref() {
            return Ok(());
        }
        self.require_room(model.as_ref().map_or(0, |model| model.bones().len()))?;
        self.remove_model(node, &BTreeSet::new())?;
        model.map_or(Ok(()), |model| self.expand(node, model, &[]))?;
        self.begin_model_springs(node);
        Ok(())
    }

    /// Makes a node for each bone, unless `kept` has one for it, which is a child of `node`.
    pub(super) fn expand(
        &mut self,
        node: NodeId,
        model: Model,
        kept: &[Option<NodeId>],
    ) -> Result<(), Error> {
        let children = self.spatial().descendants(node).collect();
        let bones = self.spawn_bones(node, &model, kept)?;
        self.edit(|own: &mut Clips, cx| {
            cx.shared.models.insert(node, ());
            own.models
                .insert(node, Instance::new(model, bones, &mut cx.space))
        });
        self.bind_to_own_bones(node, children);
        self.bind_sockets_above(node.index());
        self.note_new_model(node);
        Ok(())
    }

    #[inline]
    pub(super) fn instance(&self, node: NodeId) -> Option<&Instance> {
        self.state_of::<Clips>().models.of(node)
    }

    /// The model that is expanded under the node.
    pub fn model(&self, node: NodeId) -> Option<&Model> {
        Some(&self.instance(node)?.model)
    }

    /// The nodes of the node's model, by the index of their bone. Empty without a model.
    ///
    /// A bone that has been despawned leaves its stale handle here, and clips skip it. One that is
    /// not [expanded](Model::expanded) has [`NodeId::DANGLING`].
    pub fn bones(&self, node: NodeId) -> &[NodeId] {
        self.instance(node).map_or(&[], |instance| &instance.bones)
    }

    /// The bone of this name in the node's model, unless the caller has renamed it or moved it away.
    #[inline(never)]
    pub(crate) fn find_bone(&self, node: NodeId, name: &str) -> Option<NodeId> {
        let bone = self.bones(node)[self.model(node)?.bone_index(name)?];
        let in_place = self.name(bone) == Some(name)
            && self.spatial().ancestors(bone).any(|above| above == node);
        in_place.then_some(bone)
    }

    /// Whether `found` is a bone of a model that is attached to the one which `root` has, or waits for.
    pub(crate) fn is_attached_models_bone(&self, found: NodeId, root: NodeId) -> bool {
        let ancestors = self.spatial().ancestors(found);
        let mut upward = ancestors.take_while(|&above| above != root);
        let Some(holder) = upward.find(|&above| self.bones(above).contains(&found)) else {
            return false;
        };
        let mut rest = std::iter::once(holder).chain(upward);
        self.model(root).is_some()
            || rest.any(|link| {
                self.awaited_socket(link).is_some() || link != holder && self.model(link).is_some()
            })
    }

    fn spawn_bones(
        &mut self,
        node: NodeId,
        model: &Model,
        kept: &[Option<NodeId>],
    ) -> Result<Arc<[NodeId]>, Error> {
        let mut is_wanted = vec![model.is_expanded(); model.bones().len()];
        for start in (0..kept.len()).filter(|&bone| kept[bone].is_some()) {
            let mut next = Some(start);
            while let Some(bone) = next.filter(|&bone| !is_wanted[bone]) {
                (is_wanted[bone], next) = (true, model.bones()[bone].parent());
            }
        }
        let spawn = |(index, bone): (usize, &Bone)| match kept.get(index) {
            Some(&Some(kept)) => Ok(kept),
            _ if is_wanted[index] => self.spawn_bone(node, &bone.rest()),
            _ => Ok(UNEXPANDED),
        };
        let spawned = model.bones().iter().enumerate().map(spawn);
        let nodes: Arc<[NodeId]> = spawned.collect::<Result<_, _>>()?;
        let made = model.bones().iter().zip(&*nodes);
        for (bone, &spawned) in made.filter(|&(_, &spawned)| spawned != UNEXPANDED) {
            // A parent may come after its child in the asset, so the links wait until all exist.
            if let Some(parent) = bone.parent().map(|parent| nodes[parent].index()) {
                match kept.is_empty() {
                    true => self.link_bone(spawned.index(), parent),
                    false => self.rehang(spawned.index(), parent),
                }
            }
            if let Some(name) = bone.shared_name() {
                self.labels_mut().set_name(spawned, Some(name));
            }
        }
        Ok(nodes)
    }

    pub(super) fn remove_model(
        &mut self,
        node: NodeId,
        kept: &BTreeSet<NodeId>,
    ) -> Result<(), Error> {
        let instance = self.edit(|own: &mut Clips, cx| {
            cx.shared.models.remove(node.index());
            own.moving.remove(node.index());
            own.starting.remove(node.index());
            own.strides.remove(node.index());
            own.records.remove(node.index());
            own.models.remove(node.index())
        });
        let Some(instance) = instance else {
            return Ok(());
        };
        let is_holder = |owner| owner == node || kept.contains(&owner);
        let is_top =
            |bone: &NodeId| !kept.contains(bone) && self.owner(*bone).is_some_and(is_holder);
        let tops = Vec::from_iter(instance.bones.iter().copied().filter(is_top));
        let Some(&first) = tops.first() else {
            return Ok(());
        };
        // Under one owner they die together, so that nothing among them reports `Detached`.
        for &top in tops.iter().filter(|&&top| top != first) {
            self.set_owner(top, first)?;
        }
        self.despawn(first)
    }
}
