//! An entity's components as they are now.

use towline::{Inherit, Pose};

use super::Entity;
use crate::components::COMPONENTS;
use crate::format::{Kind, Record, Value};

impl Entity<'_> {
    /// The JSON text of one of its components, with every default written out, and with what steps
    /// and commands have changed. A `set` takes it as it is.
    ///
    /// `None` if the entity has no such component, and for `On`, which is kept only as the core's
    /// commands. Other systems' components are given as they were written.
    pub fn component(self, name: &str) -> Option<String> {
        let Some(field) = COMPONENTS.find(name) else {
            return self.foreign_component(name).map(str::to_owned);
        };
        let mut value = match (self.member.components.get(field.name), field.kind) {
            (Some(value), _) => value.clone(),
            (None, Kind::Object(shape)) if crate::components::is_live(field.name) => {
                Value::Object(Box::new(Record::empty(shape)))
            }
            _ => return self.foreign_component(name).map(str::to_owned),
        };
        match &mut value {
            Value::Object(record) => self.bring_up_to_date(field.name, record)?,
            Value::Named(paths) => {
                let active = self.stage.scene.active_path(self.node());
                for (name, path) in paths {
                    path.put("active", Value::Flag(active == Some(name)));
                }
            }
            _ => {}
        }
        value.fill_defaults();
        serde_json::to_string(&value).ok()
    }

    /// `None` if the scene no longer has the component.
    fn bring_up_to_date(self, component: &str, record: &mut Record) -> Option<()> {
        let (scene, node) = (&self.stage.scene, self.node());
        let text = |text: &str| Value::Text(text.into());
        match component {
            "Transform" => {
                let Pose {
                    position,
                    rotation,
                    scale,
                } = scene.input_pose(node)?;
                record.put_numbers(&["x", "y", "z"], &position.to_array());
                record.put_numbers(&["qx", "qy", "qz", "qw"], &rotation.to_array());
                record.put_numbers(&["sx", "sy", "sz"], &scale.to_array());
            }
            "Velocity" => {
                let velocity = scene.velocity(node)?;
                record.put_numbers(&["vx", "vy", "vz"], &velocity.linear().to_array());
                record.put_numbers(&["wx", "wy", "wz"], &velocity.angular().to_array());
                record.put("external", Value::Flag(velocity.is_external()));
            }
            "Parent" => {
                record.put("entity", text(self.parent()?));
                if let Some(socket) = self.socket().or(scene.awaited_socket(node)) {
                    record.put("socket", text(socket));
                }
                let inherit = scene.inherit(node)?;
                let channels = [
                    ("position", Inherit::POSITION),
                    ("rotation", Inherit::ROTATION),
                    ("scale", Inherit::SCALE),
                ];
                let kept = channels
                    .into_iter()
                    .filter(|&(_, one)| inherit.contains(one));
                record.put(
                    "inherit",
                    Value::List(kept.map(|(name, _)| text(name)).collect()),
                );
            }
            "Owner" => record.put("entity", text(self.owner()?)),
            "OnRail" => {
                let on = scene.on_rail(node)?;
                record.put_numbers(&["distance", "speed"], &[on.distance, on.speed]);
            }
            "FreighterHead" if let Some(helm) = scene.helm(node) => {
                let numbers = [helm.gate.into(), helm.clock];
                record.put_numbers(&["currentWaypointIndex", "clock"], &numbers);
            }
            "Model" => match (scene.model(node)?, scene.layer(node, 0)) {
                (model, Some(play)) if play.clips.is_empty() => {
                    let name = model.clips().get(play.clip)?.name();
                    let is_named = model.find_clip(name) == Ok(play.clip);
                    let index = Value::Number(play.clip as f64);
                    record.put("clip", if is_named { text(name) } else { index });
                    record.put_numbers(&["time", "speed"], &[play.time?, play.speed]);
                    record.put("loop", Value::Flag(play.looped));
                }
                _ => ["clip", "time"]
                    .iter()
                    .for_each(|name| record.discard(name)),
            },
            _ => {}
        }
        Some(())
    }
}
