//! What a server sends, and what finds a desync.

use serde_json::{Value, json};
use towline::{Playback, Scene};
use wasm_bindgen::prelude::*;

use crate::error::Result;
use crate::handle::{or_dangling, to_number};
use crate::reports::without_nulls;
use crate::stage::Stage;

#[wasm_bindgen]
impl Stage {
    /// The fields of `addSample`. A frame that is no entity has no name for a client, so then it is in the world.
    pub fn sample(&self, node: f64) -> Option<String> {
        let mut sample = self.read(node, Scene::sample)?;
        let frame = sample.frame.and_then(|frame| self.stage.entity_of(frame));
        if frame.is_none() {
            let world = self.read(node, Scene::world_pose)?;
            (sample.position, sample.rotation, sample.socket) =
                (world.position, world.rotation, None);
        }
        let fields = json!({
            "time": sample.time,
            "position": sample.position.to_array(),
            "rotation": sample.rotation.to_array(),
            "frame": frame.map(|frame| frame.name()),
            "socket": sample.socket.as_deref(),
        });
        Some(without_nulls(fields).to_string())
    }

    pub fn playback(&self, node: f64) -> Option<String> {
        Some(towline_io::playback_to_json(
            &self.read(node, Scene::playback)?,
        ))
    }

    pub fn set_playback(&mut self, node: f64, text: &str, elapsed: f64) -> Result {
        let playback: Playback = towline_io::playback_from_json(text, self.stage.name())?;
        self.edit(node, |scene, node| {
            scene.set_playback(node, &playback, elapsed)
        })
    }

    pub fn digest_of(&self, nodes: &[f64]) -> String {
        let nodes = nodes.iter().copied().map(or_dangling);
        format!("{:016x}", self.stage.scene().digest_of(nodes))
    }

    pub fn difference(&self, other: &Stage) -> Result<Option<String>> {
        Ok(self.stage.difference(&other.stage)?)
    }

    pub fn explain(&self, node: f64) -> Option<String> {
        let movers = self
            .read(node, Scene::explain)?
            .movers
            .into_iter()
            .map(|mover| {
                let aim = mover.aim.map(|aim| {
                    json!({
                        "yaw": aim.yaw,
                        "pitch": aim.pitch,
                        "isLimited": aim.is_limited,
                        "isOnTarget": aim.is_on_target(),
                        "error": aim.error,
                    })
                });
                without_nulls(json!({
                    "driver": mover.driver,
                    "name": mover.name,
                    "holder": mover.holder.map(to_number),
                    "targets": Vec::from_iter(mover.targets.iter().copied().map(to_number)),
                    "isIdle": mover.idle.is_some(),
                    "aim": aim,
                    "shortfall": mover.shortfall,
                }))
            });
        let text = self.stage.explain(or_dangling(node));
        Some(json!({ "text": text, "movers": Value::from_iter(movers) }).to_string())
    }
}
