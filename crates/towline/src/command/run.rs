//! What each command does, through the scene's public calls.

use super::{Command, RigKind};
use crate::drivers::clips::LayerChange;
use crate::error::{Error, Result, finite, finite_vector, not_negative, share};
use crate::math::unit;
use crate::model::check_amount;
use crate::{Aim, Attach, Constraint, NodeId, Reach, Scene, Target};

impl Command {
    /// A refusal changes nothing, and raises no event.
    #[doc(hidden)]
    pub fn run(&self, scene: &mut Scene) -> Result {
        match *self {
            Self::Attach {
                node,
                to,
                ref socket,
                keep,
            } => match socket {
                Some(name) => scene.attach_to_socket(node, to, name, keep),
                None => scene.attach(node, to, keep),
            },
            Self::Detach { node, keep } => scene.detach(node, keep),
            Self::AttachWith { node, ref how } => scene.attach_with(node, how),
            Self::Play { node, ref play } => scene.play(node, (**play).clone()),
            Self::StopLayer { node, layer, fade } => scene.stop_layer(node, layer, fade),
            Self::BlendTo {
                node,
                to,
                seconds,
                ease,
            } => scene.blend_to(node, to, seconds, ease),
            Self::Own { node, by } => scene.set_owner(node, by),
            Self::SetPosition { node, to } => scene.set_position(node, to),
            Self::Teleport { node, to } => scene.teleport(node, to),
            Self::TeleportTurned { node, to, rotation } => {
                scene.teleport_turned(node, to, rotation)
            }
            Self::Despawn { node } => scene.despawn(node),
            Self::ActivatePath { node, ref path } => scene.activate_path(node, path),
            Self::DeactivatePath { node } => scene.deactivate_path(node),
            Self::Tween { node, tween } => scene.tween(node, tween),
            Self::CancelTweens { node } => scene.cancel_tweens(node),
            Self::StopBlend { node } => scene.stop_blend(node),
            Self::SetLayer {
                node,
                layer,
                weight,
                speed,
                at,
            } => scene.set_layer(node, layer, LayerChange { weight, speed, at }),
            Self::SetBoneOffset {
                node,
                ref bone,
                ref offset,
            } => scene.set_bone_offset(node, bone, offset.as_deref().copied()),
            Self::SetRig {
                node,
                kind,
                index,
                weight,
                ref target,
            } => set_rig(scene, node, kind, index, weight, target),
            Self::PauseClips { node, paused } => scene.pause_clips(node, paused),
            Self::PausePath { node, paused } => scene.pause_path(node, paused),
            Self::PauseTweens { node, paused } => scene.pause_tweens(node, paused),
            Self::SetRailSpeed { node, speed } => scene.set_rail_speed(node, speed),
            Self::RecordWindow { node, seconds } => scene.record_window(node, seconds),
            Self::AddSample { node, ref sample } => scene.add_sample(node, sample),
            Self::Correct {
                node,
                to,
                ref rotation,
                half_life,
            } => scene.correct(node, to, rotation.as_deref().copied(), half_life),
            // The scene runs callbacks, because it has the closure.
            Self::Callback { .. } => Ok(()),
        }
    }

    /// Checks the numbers, so that a handler never holds one that cannot be saved.
    pub(super) fn validate(&self) -> Result {
        match *self {
            Self::Attach { keep, .. } | Self::Detach { keep, .. } => {
                Attach::to(None).keep(keep).validate()
            }
            Self::SetPosition { to, .. } | Self::Teleport { to, .. } => {
                finite_vector("position", to)
            }
            Self::TeleportTurned { to, rotation, .. } => {
                finite_vector("position", to).and(unit(rotation).map(drop))
            }
            Self::AttachWith { ref how, .. } => how.validate(),
            Self::Play { ref play, .. } => Ok(play.check_numbers()?),
            Self::StopLayer { fade, .. } => Ok(check_amount("a fade's seconds", fade)?),
            Self::SetLayer {
                weight, speed, at, ..
            } => Ok(LayerChange { weight, speed, at }.check()?),
            Self::SetBoneOffset { ref offset, .. } => {
                offset.iter().try_for_each(|pose| pose.checked().map(drop))
            }
            Self::SetRig {
                weight, ref target, ..
            } => {
                share("weight", weight.unwrap_or_default())?;
                target
                    .iter()
                    .try_for_each(|target| target.validate("target"))
            }
            Self::SetRailSpeed { speed, .. } => finite("speed", speed),
            Self::BlendTo { seconds, .. } => not_negative("seconds", seconds),
            Self::RecordWindow { seconds, .. } => not_negative("seconds", seconds.unwrap_or(0.0)),
            Self::Tween { tween, .. } => tween.validate(),
            Self::AddSample { ref sample, .. } => sample.validate(),
            Self::Correct {
                to,
                ref rotation,
                half_life,
                ..
            } => {
                rotation
                    .iter()
                    .try_for_each(|rotation| unit(**rotation).map(drop))?;
                finite_vector("position", to).and(not_negative("half_life", half_life))
            }
            _ => Ok(()),
        }
    }
}

fn set_rig(
    scene: &mut Scene,
    node: NodeId,
    kind: RigKind,
    index: usize,
    weight: Option<f64>,
    target: &Option<Target>,
) -> Result {
    scene.require(node)?;
    let missing = |kind| Error::NoSuchRig { node, kind, index };
    match kind {
        RigKind::Constraint => {
            let rigs = with_changed(scene.constraints(node), index, |rig| {
                let rig = weight.into_iter().fold(rig, Constraint::weight);
                let sources = target.clone().map(|target| [(target, 1.0)]);
                sources.into_iter().fold(rig, Constraint::retarget)
            });
            scene.set_constraints(node, rigs.ok_or(missing("Constraint"))?)
        }
        RigKind::Reach => {
            let rigs = with_changed(scene.reaches(node), index, |rig| {
                let rig = weight.into_iter().fold(rig, Reach::weight);
                target.iter().cloned().fold(rig, Reach::retarget)
            });
            scene.set_reaches(node, rigs.ok_or(missing("Reach"))?)
        }
        RigKind::Aim => {
            let rigs = with_changed(scene.aims(node), index, |rig| {
                let rig = weight.into_iter().fold(rig, Aim::weight);
                target.iter().cloned().fold(rig, Aim::retarget)
            });
            scene.set_aims(node, rigs.ok_or(missing("Aim"))?)
        }
        RigKind::Spring | RigKind::Feet if target.is_some() => {
            let field = "the number of targets for a spring or feet";
            crate::error::require(false, field, "0", 1.0)
        }
        RigKind::Spring => {
            let rigs = with_changed(scene.springs(node), index, |rig| {
                weight.into_iter().fold(rig, crate::Spring::weight)
            });
            scene.set_springs(node, rigs.ok_or(missing("Spring"))?)
        }
        RigKind::Feet => {
            let feet = scene.feet(node).filter(|_| index == 0);
            let feet = feet.ok_or(missing("Feet"))?.clone();
            scene.set_feet(node, weight.into_iter().fold(feet, crate::Feet::weight))
        }
    }
}

/// A copy of `rigs` with one of them changed, or `None` if there is none at `index`.
fn with_changed<'a, R: Clone + 'a>(
    rigs: impl Iterator<Item = &'a R>,
    index: usize,
    change: impl FnOnce(R) -> R,
) -> Option<Vec<R>> {
    let mut rigs = Vec::from_iter(rigs.cloned());
    rigs[index] = change(rigs.get(index)?.clone());
    Some(rigs)
}
