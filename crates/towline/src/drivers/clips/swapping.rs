//! Swapping a model for another, while its attachments and clips stay.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Instance;
use super::gait::Gait;
use super::playback::Playback;
use crate::model::{Clip, Mode, Reference, Root};
use crate::{Error, Model, NodeId, Scene};

/// Which bones and clips of one model are which of another.
struct ModelMatch<'a> {
    old: &'a Model,
    new: &'a Model,
}

/// The index in `to` of the bone that is the one of its name in `from`.
fn same_bone(from: &Model, bone: usize, to: &Model) -> Option<usize> {
    let name = from.bones()[bone].name()?;
    to.bone_index(name)
        .filter(|_| from.bone_index(name) == Some(bone))
}

impl ModelMatch<'_> {
    fn bone(&self, old: usize) -> Option<usize> {
        same_bone(self.old, old, self.new)
    }

    fn clip(&self, old: usize) -> Option<usize> {
        let is_nameless = |clip: &Clip| clip.name().is_empty();
        let clip = match self.old.clips()[old].name() {
            "" => is_nameless(self.new.clips().get(old)?).then_some(old),
            name => self.new.clip_index(name).ok(),
        };
        clip.filter(|&clip| self.new.playable(clip).is_ok())
    }

    fn playback(&self, old: &Playback, now: f64) -> Playback {
        let (mut playback, clock) = (old.clone(), old.clock(now));
        let carried = old.states.iter().filter_map(|old| {
            let mut state = old.clone();
            state.rebase(self.old, clock);
            if let Some(gait) = &mut state.gait {
                let clips = gait.space.clips.iter();
                let kept = clips.filter_map(|one| Some(one.with_clip(self.clip(one.clip)?)));
                *gait = Gait::new(kept.collect(), gait.at, gait.phase);
                state.clip = gait.space.clips.first()?.clip;
            } else {
                state.clip = self.clip(old.clip)?;
            }
            if let Mode::Additive(Reference::Frame { clip, .. }) = &mut state.mode {
                *clip = self.clip(*clip)?;
            }
            state.mask = old.mask.as_ref().map(|mask| {
                self.new
                    .mask_downward(|bone| Some(mask.contains(same_bone(self.new, bone, self.old)?)))
            });
            Some(state)
        });
        playback.states = carried.collect();
        playback.offsets.clear();
        for &(bone, offset) in &old.offsets {
            self.bone(bone)
                .inspect(|&bone| playback.set_offset(bone, Some(offset)));
        }
        let carry = |root: Root| self.bone(root.bone).map(|bone| Root { bone, ..root });
        playback.root = old.root.and_then(carry);
        playback
    }

    fn carry_over(&self, old: &Instance, new: &mut Instance, now: f64) {
        let markers = old.markers.iter().filter_map(|marker| {
            let mut marker = marker.clone();
            marker.clip = self.clip(marker.clip)?;
            marker.check(self.new).ok().map(|()| marker)
        });
        new.markers = super::markers::sorted(self.new, markers.collect()).unwrap_or_default();
        new.playback = Arc::new(self.playback(&old.playback, now));
        new.is_external = old.is_external;
    }
}

/// # Swapping models
impl Scene {
    /// [`set_model`](Self::set_model) for a change of skin, or a model that has been reloaded.
    ///
    /// A bone whose name the new model has too keeps its node, and with it its attachments, followers and
    /// rigs. The others die, and their attachments wait for a bone of that name. Clips play on, and markers,
    /// masks, offsets and root motion stay, as far as the new model has their names. With `None` all attachments wait.
    pub fn swap_model(
        &mut self,
        node: NodeId,
        model: impl Into<Option<Model>>,
    ) -> Result<(), Error> {
        let model = model.into();
        match self.model(node) {
            Some(old) if Some(old) != model.as_ref() => self.swap_model_onto(node, model, &[]),
            _ => self.set_model(node, model),
        }
    }

    /// [`swap_model`](Self::swap_model), also for the same model, for an adapter that has nodes of its
    /// own for some bones. `given` has them by the bone's index, and they must lie below `node`.
    /// Without a model they stay, as plain children of `node`.
    #[doc(hidden)]
    pub fn swap_model_onto(
        &mut self,
        node: NodeId,
        model: Option<Model>,
        given: &[Option<NodeId>],
    ) -> Result<(), Error> {
        let old = self.instance(node).cloned().ok_or(Error::NoModel(node))?;
        self.require_room(model.as_ref().map_or(0, |model| model.bones().len()))?;
        let kept = self.bones_to_keep(node, model.as_ref(), given);
        self.clear_bones_for_swap(node, &old, &kept.iter().flatten().copied().collect())?;
        let Some(model) = model else {
            self.begin_model_springs(node);
            return Ok(());
        };
        self.expand(node, model, &kept)?;
        self.edit_instance(node, |new, cx| {
            ModelMatch {
                old: &old.model,
                new: &new.model.clone(),
            }
            .carry_over(&old, new, cx.time);
            new.repose(&mut cx.space, cx.time);
            Ok(())
        })?;
        self.begin_model_springs(node);
        Ok(())
    }

    /// For each bone of `model`, the node that is given for it, or else stands for its name now.
    fn bones_to_keep(
        &self,
        node: NodeId,
        model: Option<&Model>,
        given: &[Option<NodeId>],
    ) -> Vec<Option<NodeId>> {
        let mut taken: BTreeSet<_> = self.ownership().ancestors(node).collect();
        let by_name = |model: &Model, index: usize| {
            let name = model.bones()[index].name()?;
            let is_meant = model.bone_index(name) == Some(index);
            self.find_bone(node, name).filter(|_| is_meant)
        };
        let keep = |index: usize| {
            let is_below = |&own: &NodeId| self.spatial().ancestors(own).any(|above| above == node);
            let own = given.get(index).copied().flatten().filter(is_below);
            let kept = own.or_else(|| by_name(model?, index));
            kept.filter(|&bone| taken.insert(bone))
        };
        let count = model.map_or(given.len(), |model| model.bones().len());
        (0..count).map(keep).collect()
    }

    /// Removes the model, but for the bones to keep. The kept bones and the children of the others go to `node`.
    fn clear_bones_for_swap(
        &mut self,
        node: NodeId,
        old: &Instance,
        kept: &BTreeSet<NodeId>,
    ) -> Result<(), Error> {
        let all: BTreeSet<_> = old.bones.iter().copied().collect();
        for &bone in kept {
            self.rehang(bone.index(), node.index());
        }
        for &bone in all.difference(kept) {
            let name = self.name(bone).map(String::from);
            let children = self.children(bone).filter(|child| !all.contains(child));
            for (child, name) in Vec::from_iter(children)
                .into_iter()
                .zip(name.iter().cycle())
            {
                // A child that holds the model up would close a cycle, and is left to be orphaned.
                if self.await_socket(child, node, name).is_ok() && self.owner(child) == Some(bone) {
                    _ = self.set_owner(child, node);
                }
            }
        }
        self.remove_model(node, kept)
    }
}
