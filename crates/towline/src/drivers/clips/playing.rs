use std::sync::Arc;

use super::playback::{LayerChange, Playback, checked_offset};
use super::{Clips, Instance};
use crate::model::{Blending, BoneKey, Pace};
use crate::runner::Context;
use crate::{BlendPoint, ClipSample, Error, Model, ModelError, NodeId, Play, Pose, Scene};

/// # Playing clips
///
/// Each of these calls poses the bones at once, and each step poses them before any follower runs.
/// Only bones that a playing clip has a track for are written; when it lets go they return to rest.
///
/// The errors are [`Error::NoModel`], and [`Error::Model`] for a clip, mask, layer or number that
/// does not suit the model.
impl Scene {
    /// Starts a clip now, in place of what plays on its layer. A paused model stays paused.
    ///
    /// A model has at most [`Play::MOST_LAYERS`] layers in use.
    pub fn play(&mut self, node: NodeId, play: Play) -> Result<(), Error> {
        self.edit_playback(node, |playback, model, now| playback.play(model, play, now))
    }

    /// Stops what plays on a layer, if anything, fading it out over `fade` seconds.
    pub fn stop_layer(&mut self, node: NodeId, layer: u32, fade: f64) -> Result<(), Error> {
        self.edit_playback(node, |playback, _, now| {
            playback.stop_layer(layer, fade, now)
        })
    }

    /// Changes the weight of the clip on a layer.
    pub fn set_layer_weight(&mut self, node: NodeId, layer: u32, weight: f64) -> Result<(), Error> {
        let weight = Some(weight);
        self.set_layer(
            node,
            layer,
            LayerChange {
                weight,
                ..LayerChange::default()
            },
        )
    }

    /// Changes the speed of the clip on a layer, which goes on from where it is.
    pub fn set_layer_speed(&mut self, node: NodeId, layer: u32, speed: f64) -> Result<(), Error> {
        let speed = Some(speed);
        self.set_layer(
            node,
            layer,
            LayerChange {
                speed,
                ..LayerChange::default()
            },
        )
    }

    /// Moves the [blend](Play::blend) on a layer to another point. Its clips keep their phase, so
    /// this is for every frame, and it allocates nothing unless a snapshot or a history holds the old point.
    pub fn set_layer_at(
        &mut self,
        node: NodeId,
        layer: u32,
        at: impl Into<BlendPoint>,
    ) -> Result<(), Error> {
        let at = Some(at.into());
        self.set_layer(
            node,
            layer,
            LayerChange {
                at,
                ..LayerChange::default()
            },
        )
    }

    pub(crate) fn set_layer(
        &mut self,
        node: NodeId,
        layer: u32,
        change: LayerChange,
    ) -> Result<(), Error> {
        self.edit_instance(node, |instance, cx| {
            let playback = Arc::make_mut(&mut instance.playback);
            playback.set_layer(&instance.model, layer, change, cx.time)?;
            instance.resample(&mut cx.space, cx.time);
            Ok(())
        })
    }

    /// Holds all the node's clips and fades where they are, or lets them go on from there.
    pub fn pause_clips(&mut self, node: NodeId, paused: bool) -> Result<(), Error> {
        self.edit_playback(node, |playback, _, now| {
            playback.set_paused(paused, now);
            Ok(())
        })
    }

    /// Whether the node has a model whose clips are paused.
    pub fn clips_are_paused(&self, node: NodeId) -> bool {
        let instance = self.instance(node);
        instance.is_some_and(|instance| instance.playback.paused_at.is_some())
    }

    /// Replaces all layers with times and weights from the host's own animation system.
    ///
    /// They raise no markers, and their travel stays in the pose.
    /// They hold until the next call, on layers 0, 1 and so on. No samples means the rest pose.
    pub fn set_clip_samples(&mut self, node: NodeId, samples: &[ClipSample]) -> Result<(), Error> {
        self.edit_playback(node, |playback, model, now| {
            playback.hold(model, samples, now)
        })
    }

    /// Moves, turns and scales a bone by `offset` after the clips, in the frame that they gave it.
    ///
    /// This is for aiming. Unlike a write to the bone's node it outlasts the next step, and
    /// [`socket_at`](Self::socket_at) and [`socket_ahead`](Self::socket_ahead) see it.
    pub fn set_bone_offset(
        &mut self,
        node: NodeId,
        bone: &str,
        offset: impl Into<Option<Pose>>,
    ) -> Result<(), Error> {
        self.set_bone_offsets(node, &[(bone, offset.into())])
    }

    /// [`set_bone_offset`](Self::set_bone_offset) for several bones, by name or index: all of them,
    /// or on an error none. It poses only those bones, and searches the keys once for all.
    pub fn set_bone_offsets<'a>(
        &mut self,
        node: NodeId,
        offsets: &[(impl Into<BoneKey<'a>> + Clone, Option<Pose>)],
    ) -> Result<(), Error> {
        let mut checked = self.edit(|own: &mut Clips, _| std::mem::take(&mut *own.offsets));
        let outcome = self.edit_instance(node, |instance, cx| {
            checked.clear();
            for (bone, offset) in offsets {
                let bone = instance.model.find_bone(bone.clone())?;
                checked.push((bone, offset.map(checked_offset).transpose()?));
            }
            let playback = Arc::make_mut(&mut instance.playback);
            for &(bone, offset) in &checked {
                playback.set_offset(bone, offset);
            }
            let bones = &mut checked.iter().map(|&(bone, _)| bone);
            instance.repose_bones(&mut cx.space, bones, cx.time);
            Ok(())
        });
        self.edit(|own: &mut Clips, _| *own.offsets = checked);
        outcome
    }

    /// Chooses the way round by which the model's rotations are mixed, on all its layers.
    pub fn set_blending(&mut self, node: NodeId, blending: Blending) -> Result<(), Error> {
        self.edit_playback(node, |playback, _, _| {
            playback.blending = blending;
            Ok(())
        })
    }

    /// Seconds into the clip on the lowest layer that has one, leaving out any that fade out.
    pub fn clip_time(&self, node: NodeId) -> Option<f64> {
        let instance = self.instance(node)?;
        instance.playback.clip_time(&instance.model, self.time())
    }

    /// What plays on a layer, with its present time, weight and speed. A clip that fades out does not count.
    /// For a blend, `clip` is the one with the most weight.
    pub fn layer(&self, node: NodeId, layer: u32) -> Option<Play> {
        let instance = self.instance(node)?;
        let mut states = instance.playback.states.iter();
        let state = states.find(|state| state.layer == layer && !state.fade.out)?;
        let clock = instance.playback.clock(self.time());
        Some(state.to_play(&instance.model, clock))
    }

    /// The clips that the node plays now, by layer, with their times and their weights after fading.
    pub fn clip_samples(&self, node: NodeId) -> impl Iterator<Item = ClipSample> {
        self.instance(node).into_iter().flat_map(
            |Instance {
                 model, playback, ..
             }| {
                let clock = playback.clock(self.time());
                playback.showing(self.time()).flat_map(move |state| {
                    state.parts(model).map(move |part| ClipSample {
                        pace: Pace::ByHand,
                        ..state.sample_at(model, part, [clock, 0.0], playback.blending)
                    })
                })
            },
        )
    }

    /// `edit` must change nothing if it fails.
    pub(super) fn edit_playback(
        &mut self,
        node: NodeId,
        edit: impl FnOnce(&mut Playback, &Model, f64) -> Result<(), ModelError>,
    ) -> Result<(), Error> {
        self.edit_instance(node, |instance, cx| {
            let playback = Arc::make_mut(&mut instance.playback);
            edit(playback, &instance.model, cx.time)?;
            instance.repose(&mut cx.space, cx.time);
            Ok(())
        })
    }

    /// `edit` must change nothing if it fails.
    pub(super) fn edit_instance(
        &mut self,
        node: NodeId,
        edit: impl FnOnce(&mut Instance, &mut Context<'_>) -> Result<(), ModelError>,
    ) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Clips, cx| {
            let instance = own.models.get_mut(slot).ok_or(Error::NoModel(node))?;
            edit(instance, cx)?;
            let moving = instance.playback.is_moving(&instance.model, cx.time);
            own.moving.set(node, moving.then_some(()));
            let is_starting = !moving && instance.playback.is_starting();
            own.starting.set(node, is_starting.then_some(()));
            Ok(())
        })
    }
}
