//! Another model in place of one that has riders and plays clips.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Clips, Instance, Playback};
use crate::model::{Mode, Reference, Root};
use crate::{Error, Model, NodeId, Scene};

/// Which bones and clips of one model are which of another.
struct Namesakes<'a> {
    old: &'a Model,
    new: &'a Model,
}

/// The index in `to` of the bone that is the one of its name in `from`.
fn namesake(from: &Model, bone: usize, to: &Model) -> Option<usize> {
    let name = from.bones()[bone].name()?;
    to.bone_index(name)
        .filter(|_| from.bone_index(name) == Some(bone))
}

impl Namesakes<'_> {
    fn bone(&self, old: usize) -> Option<usize> {
        namesake(self.old, old, self.new)
    }

    fn clip(&self, old: usize) -> Option<usize> {
        let clip = match self.old.clips()[old].name() {
            "" => Some(old).filter(|&old| {
                self.new
                    .clips()
                    .get(old)
                    .is_some_and(|clip| clip.name().is_empty())
            }),
            name => self.new.clip_index(name).ok(),
        };
        clip.filter(|&clip| self.new.playable(clip).is_ok())
    }

    fn playback(&self, old: &Playback, now: f64) -> Playback {
        let (mut playback, clock) = (old.clone(), old.clock(now));
        let carried = old.voices.iter().filter_map(|old| {
            let mut voice = old.clone();
            (voice.clip, voice.time, voice.since) =
                (self.clip(old.clip)?, old.clip_time(self.old, clock), clock);
            if let Mode::Additive(Reference::Frame { clip, .. }) = &mut voice.mode {
                *clip = self.clip(*clip)?;
            }
            voice.mask = old.mask.as_ref().map(|mask| {
                self.new
                    .mask_downward(|bone| Some(mask.contains(namesake(self.new, bone, self.old)?)))
            });
            Some(voice)
        });
        playback.voices = carried.collect();
        playback.offsets.clear();
        for &(bone, offset) in &old.offsets {
            self.bone(bone)
                .inspect(|&bone| playback.set_offset(bone, Some(offset)));
        }
        playback.root = old.root.and_then(|root| {
            Some(Root {
                bone: self.bone(root.bone)?,
                ..root
            })
        });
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
    /// A bone whose name the new model has too keeps its node, and with it its riders, followers and
    /// rigs. The others die, and their riders wait for a bone of that name. Clips play on, and markers,
    /// masks, offsets and root motion stay, as far as the new model has their names. With `None` all riders wait.
    pub fn swap_model(
        &mut self,
        node: NodeId,
        model: impl Into<Option<Model>>,
    ) -> Result<(), Error> {
        let model = model.into();
        let old = self.state_of::<Clips>().models.of(node).cloned();
        let Some(old) = old.filter(|old| Some(&old.model) != model.as_ref()) else {
            return self.set_model(node, model);
        };
        self.require_room(model.as_ref().map_or(0, |model| model.bones().len()))?;
        let kept = model
            .as_ref()
            .map(|model| self.bones_to_keep(node, model))
            .unwrap_or_default();
        self.clear_bones_for_swap(node, &old, &kept.iter().flatten().copied().collect())?;
        let Some(model) = model else {
            return Ok(());
        };
        self.expand(node, model, &kept)?;
        self.edit_instance(node, |new, cx| {
            Namesakes {
                old: &old.model,
                new: &new.model.clone(),
            }
            .carry_over(&old, new, cx.time);
            new.repose(&mut cx.space, cx.time);
            Ok(())
        })
    }

    /// For each bone of `model`, the node that stands for its name now.
    fn bones_to_keep(&self, node: NodeId, model: &Model) -> Vec<Option<NodeId>> {
        let owners: BTreeSet<_> = self.ownership().ancestors(node).collect();
        let keep = |(index, bone): (usize, &crate::model::Bone)| {
            let name = bone
                .name()
                .filter(|name| model.bone_index(name) == Some(index))?;
            self.find_bone(node, name)
                .filter(|bone| !owners.contains(bone))
        };
        model.bones().iter().enumerate().map(keep).collect()
    }

    /// Removes the model, but for the bones to keep. Those and the others' riders go to `node`.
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
            let riders = self.children(bone).filter(|rider| !all.contains(rider));
            for (rider, name) in Vec::from_iter(riders).into_iter().zip(name.iter().cycle()) {
                // One that holds the model up would close a cycle, and is left to be orphaned.
                if self.await_socket(rider, node, name).is_ok() && self.owner(rider) == Some(bone) {
                    _ = self.set_owner(rider, node);
                }
            }
        }
        self.remove_model(node, kept)
    }
}
