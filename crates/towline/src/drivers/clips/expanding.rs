//! Making nodes for the bones of a model that is not expanded, as they are named.

use super::{Clips, UNEXPANDED};
use crate::model::BoneKey;
use crate::{Error, NodeId, Scene};

/// A node, or with an index a bone of that node's model that has no node yet.
pub(crate) type Foreseen = (NodeId, Option<usize>);

/// # Unexpanded models
///
/// See [`Model::expanded`](crate::Model::expanded). A bone keeps its node until its model goes.
impl Scene {
    /// The node of a bone of the node's model. If it has none yet, it and its ancestors get theirs now.
    ///
    /// Attachments, targets and rigs that name a bone do this by themselves. Call it to pose or read a bone as a node.
    ///
    /// # Errors
    ///
    /// [`Error::NoModel`], [`Error::Model`] for an unknown bone, [`Error::NoSuchNode`] if it or an
    /// ancestor has been despawned, or [`Error::TooManyNodes`].
    pub fn expand_bone<'a>(
        &mut self,
        node: NodeId,
        bone: impl Into<BoneKey<'a>>,
    ) -> Result<NodeId, Error> {
        self.require(node)?;
        let bone = self
            .model(node)
            .ok_or(Error::NoModel(node))?
            .find_bone(bone)?;
        self.expand_bones(node, &[bone])?;
        let found = self.bones(node)[bone];
        self.require(found).map(|_| found)
    }

    /// [`find_socket`](Self::find_socket), which first makes the node of a bone of this name if there is none yet.
    pub fn expand_socket(&mut self, model: NodeId, name: &str) -> Option<NodeId> {
        if let Some((holder, bone)) = self.unexpanded_socket(model, name) {
            // Without room, or below a dead bone, there is no such socket.
            _ = self.expand_bones(holder, &[bone]);
        }
        self.find_socket(model, name)
    }

    /// For an adapter: the nodes whose models have got more nodes since this was last called.
    #[doc(hidden)]
    pub fn take_grown_models(&mut self) -> Vec<NodeId> {
        if self.state_of::<Clips>().grown.is_empty() {
            return Vec::new();
        }
        let grown = self.edit(|own: &mut Clips, _| std::mem::take(&mut *own.grown));
        grown.sorted().map(|(node, ())| node).collect()
    }

    /// The holder and the index of the bone that `find_socket` would give, if that has no node yet.
    pub(crate) fn unexpanded_socket(&self, model: NodeId, name: &str) -> Option<(NodeId, usize)> {
        let (holder, bone) = match self.model(model) {
            Some(_) => (model, self.unexpanded_bone_index(model, name)?),
            None if self.state_of::<Clips>().models.is_empty() => return None,
            None => self.socket_among_parts(model, name)?,
        };
        (self.bones(holder)[bone] == UNEXPANDED).then_some((holder, bone))
    }

    /// The index of the bone of this name, if the node's model is not expanded.
    pub(crate) fn unexpanded_bone_index(&self, node: NodeId, name: &str) -> Option<usize> {
        let model = self.model(node).filter(|model| !model.is_expanded());
        model?.bone_index(name)
    }

    /// What `expand_socket` would give, for checking a call before it changes anything.
    pub(crate) fn foresee_socket(&self, model: NodeId, name: &str) -> Option<Foreseen> {
        match self.unexpanded_socket(model, name) {
            Some((holder, bone)) => Some((holder, Some(bone))),
            None => Some((self.find_socket(model, name)?, None)),
        }
    }

    pub(crate) fn foreseen_ancestors(&self, start: Foreseen) -> impl Iterator<Item = Foreseen> {
        let above = |&(node, bone): &Foreseen| {
            let Some(bone) = bone else {
                return Some((self.parent(node)?, None));
            };
            let parent = self.model(node)?.bones()[bone].parent();
            Some(
                match parent.map_or(node, |parent| self.bones(node)[parent]) {
                    UNEXPANDED => (node, parent),
                    above => (above, None),
                },
            )
        };
        std::iter::successors(Some(start), above).skip(1)
    }

    /// Makes the nodes that these bones and their ancestors lack: all of them, or on an error none.
    pub(crate) fn expand_bones(&mut self, node: NodeId, bones: &[usize]) -> Result<(), Error> {
        let instance = self.instance(node).ok_or(Error::NoModel(node))?;
        if bones.iter().all(|&bone| instance.bones[bone] != UNEXPANDED) {
            return Ok(());
        }
        let (model, mut nodes) = (instance.model.clone(), instance.bones.to_vec());
        // Parents come first. The model's own node marks a bone that is listed.
        let mut new = Vec::new();
        for &bone in bones {
            let (start, mut next) = (new.len(), Some(bone));
            while let Some(bone) = next.filter(|&bone| nodes[bone] == UNEXPANDED) {
                new.push((bone, node));
                (nodes[bone], next) = (node, model.bones()[bone].parent());
            }
            next.map(|above| self.require(nodes[above])).transpose()?;
            new[start..].reverse();
        }
        self.require_room(new.len())?;
        for (index, made) in &mut new {
            let bone = &model.bones()[*index];
            let parent = bone.parent().map_or(node, |parent| nodes[parent]);
            *made = self.spawn_bone(parent, &bone.rest())?;
            nodes[*index] = *made;
            self.labels_mut().set_name(*made, bone.shared_name());
        }
        self.edit(|own: &mut Clips, cx| {
            own.grown.insert(node, ());
            if let Some(instance) = own.models.get_mut(node.index()) {
                instance.take_nodes(&new, &mut cx.space, cx.time);
            }
        });
        Ok(())
    }
}
