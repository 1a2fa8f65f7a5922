//! Runs the commands of the timeline and of handlers.

mod edit;

use towline::glam::{DQuat, DVec4};
use towline::{Attach, Command, Keep, NodeId, Play, Pose, Scene, Tween};

use super::{Director, clips};
use crate::components::transform;
use crate::format::{Cue, Op, Record, Value, about_z, unit};
use crate::text::quoted;

impl Director {
    /// Runs one command. If it is refused nothing changes, and the log says why.
    pub(super) fn run(&mut self, scene: &mut Scene, cue: &Cue) {
        self.collect(scene, None);
        let Some(member) = self.cast.find(&cue.node) else {
            return;
        };
        // The scene reports its own refusals, as events.
        let outcome = self.attempt(scene, member, cue).map(drop);
        self.collect(scene, Some(cue.op));
        if let Err(reason) = outcome {
            self.refuse(self.cast.members[member].name.clone(), Some(cue.op), reason);
        }
    }

    /// The error is the stage's refusal, and the inner one the scene's.
    pub(super) fn attempt(
        &mut self,
        scene: &mut Scene,
        member: usize,
        cue: &Cue,
    ) -> Result<Option<towline::Error>, String> {
        match cue.op {
            Op::Spawn => self.spawn(scene, member, &cue.fields)?,
            _ if !self.cast.members[member].is_born => {
                return Err(format!("{} has not been spawned yet", quoted(&cue.node)));
            }
            Op::Set => self.set(scene, member, &cue.fields)?,
            Op::Play => self.play(scene, member, &cue.fields)?,
            _ => {
                return Ok(self
                    .command(cue)
                    .and_then(|command| scene.apply(&command).err()));
            }
        }
        Ok(None)
    }

    fn play(&self, scene: &mut Scene, member: usize, fields: &Record) -> Result<(), String> {
        let node = self.cast.members[member].node;
        // With no model the scene words the refusal.
        let play = scene
            .model(node)
            .map_or(Ok(Play::new(0)), |model| clips::play(model, fields))?;
        scene
            .play(node, play)
            .map_err(|error| self.cast.describe(&error))
    }

    /// `None` for those that only the stage can run, since they name components, clips or bones.
    pub(crate) fn command(&self, cue: &Cue) -> Option<Command> {
        let (node, fields) = (self.cast.node(&cue.node), &cue.fields);
        let other = cue.other_entity().map(|name| self.cast.node(name));
        let tween = |tween: Tween| Command::Tween {
            node,
            tween: tween.ease(fields.ease()),
        };
        let (seconds, paused) = (|| fields.number("seconds"), || fields.flag("paused"));
        Some(match cue.op {
            Op::Spawn | Op::Set | Op::Play => return None,
            Op::Attach => Command::AttachWith {
                node,
                how: Box::new(attach(fields, other?)),
            },
            Op::Detach if cue.keeps_velocity() => Command::AttachWith {
                node,
                how: Box::new(Attach::to(None).keep(keep(fields)).keep_velocity(true)),
            },
            Op::Detach => Command::Detach {
                node,
                keep: keep(fields),
            },
            Op::Own => Command::Own { node, by: other },
            Op::Teleport => match (fields.point("to")?, fields.get("rotation")) {
                (to, None) => Command::Teleport { node, to },
                (to, Some(turn)) => Command::TeleportTurned {
                    node,
                    to,
                    rotation: rotation(turn)?,
                },
            },
            Op::Despawn => Command::Despawn { node },
            Op::ActivatePath => Command::ActivatePath {
                node,
                path: fields.text("path").to_owned(),
            },
            Op::DeactivatePath => Command::DeactivatePath { node },
            Op::Spin => {
                let axis = unit(fields.point("axis")?.extend(0.0))?.truncate();
                tween(
                    Tween::spin(axis, fields.number("turns"), seconds())
                        .local(fields.flag("local")),
                )
            }
            Op::MoveTo => tween(Tween::move_to(fields.point("to")?, seconds())),
            Op::TurnTo => tween(Tween::turn_to(rotation(fields.get("to")?)?, seconds())),
            Op::ScaleTo => tween(Tween::scale_to(fields.point("to")?, seconds())),
            Op::CancelTweens => Command::CancelTweens { node },
            Op::BlendTo => Command::BlendTo {
                node,
                to: other?,
                seconds: seconds(),
                ease: fields.ease(),
            },
            Op::StopLayer => Command::StopLayer {
                node,
                layer: fields.number("layer") as u32,
                fade: fields.number("fade"),
            },
            Op::StopBlend => Command::StopBlend { node },
            Op::SetLayer => Command::SetLayer {
                node,
                layer: fields.number("layer") as u32,
                weight: fields.given_number("weight"),
                speed: fields.given_number("speed"),
            },
            Op::SetBoneOffset => Command::SetBoneOffset {
                node,
                bone: fields.text("bone").to_owned(),
                offset: fields.record("offset").and_then(pose).map(Box::new),
            },
            Op::PauseClips => Command::PauseClips {
                node,
                paused: paused(),
            },
            Op::PausePath => Command::PausePath {
                node,
                paused: paused(),
            },
            Op::PauseTweens => Command::PauseTweens {
                node,
                paused: paused(),
            },
            Op::RecordWindow => Command::RecordWindow {
                node,
                seconds: fields.given_number("seconds"),
            },
        })
    }
}

fn attach(fields: &Record, parent: NodeId) -> Attach {
    let mut how = Attach::to(parent)
        .keep(keep(fields))
        .keep_velocity(fields.flag("keepVelocity"));
    if fields.get("inherit").is_some() {
        how = how.inherit(fields.inherit());
    }
    if let Some(socket) = fields.given_text("socket") {
        how = how.socket(socket);
    }
    if let Some(grip) = fields.record("pose").and_then(pose) {
        how = how.pose(grip);
    }
    how
}

/// The reader has refused any `Transform` that is no pose.
fn pose(transform: &Record) -> Option<Pose> {
    transform::pose(transform, Pose::IDENTITY).ok()
}

fn keep(fields: &Record) -> Keep {
    match (fields.point("at"), fields.text("keep")) {
        (Some(point), _) => Keep::At(point),
        (_, "position") => Keep::Position,
        (_, "local") => Keep::Local,
        _ => Keep::World,
    }
}

fn rotation(value: &Value) -> Option<DQuat> {
    match value {
        Value::Number(angle) => Some(about_z(*angle)),
        Value::Numbers(parts) => {
            unit(DVec4::from_array(*parts.first_chunk()?)).map(DQuat::from_vec4)
        }
        _ => None,
    }
}
