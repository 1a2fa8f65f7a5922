//! What a scene says of itself, as JSON in the terms of the command's trace.

use serde_json::{Value, json};
use towline::{Scene, TweenMotion};
use towline_io::{Entity, Size};
use wasm_bindgen::prelude::*;

use crate::stage::Stage;
use crate::{handle, model};

#[wasm_bindgen]
impl Stage {
    pub fn entities(&self) -> String {
        let each = self
            .stage
            .entities()
            .map(|entity| describe(self.stage.scene(), entity));
        Value::from_iter(each).to_string()
    }

    pub fn model(&self, node: f64) -> Option<String> {
        self.stage
            .scene()
            .model(handle::or_dangling(node))
            .map(model::contents)
    }

    pub fn component(&self, node: f64, name: &str) -> Option<String> {
        self.stage
            .entity_of(handle::or_dangling(node))?
            .component(name)
    }

    pub fn status(&self, node: f64) -> Option<String> {
        let (scene, node) = (self.stage.scene(), handle::or_dangling(node));
        let tweens = scene.tweens(node).map(|(tween, elapsed)| {
            let op = match tween.motion {
                TweenMotion::Move(_) => "moveTo",
                TweenMotion::Turn(_) => "turnTo",
                TweenMotion::Scale(_) => "scaleTo",
                _ => "spin",
            };
            json!({ "op": op, "seconds": tween.seconds, "elapsed": elapsed })
        });
        let status = without_nulls(json!({
            "activePath": scene.active_path(node),
            "pathIsPaused": scene.path_is_paused(node),
            "tweens": Value::from_iter(tweens),
            "tweensArePaused": scene.tweens_are_paused(node),
            "clipsArePaused": scene.clips_are_paused(node),
            "blendTarget": scene.blend_target(node).map(handle::to_number),
            "isWaiting": scene.is_waiting(node),
            "awaitedSocket": scene.awaited_socket(node),
        }));
        scene.contains(node).then(|| status.to_string())
    }

    /// Each with its node's handle. `None` if there are none, as in most frames.
    pub fn take_events(&mut self) -> Option<String> {
        self.gather();
        let events = self.events.take();
        let events = Vec::from_iter(events.map(|event| (handle::to_number(event.handle()), event)));
        (!events.is_empty()).then(|| json!(events).to_string())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.gather();
        std::mem::take(&mut self.warnings)
    }
}

pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

fn describe(scene: &Scene, entity: Entity) -> Value {
    let node = entity.node();
    let renderable = entity.renderable().map(|renderable| {
        without_nulls(json!({
            "shape": renderable.shape(),
            "radius": renderable.radius(),
            "halfExtents": renderable.half_extents().map(|half| half.to_array()),
            "color": renderable.color().map(|[r, g, b]| format!("#{r:02x}{g:02x}{b:02x}")),
            "glbSrc": renderable.glb_src(),
        }))
    });
    let obstacle = entity.obstacle().map(|size| match size {
        Size::Radius(radius) => json!({ "radius": radius }),
        Size::HalfExtents(half) => json!({ "halfExtents": half.to_array() }),
        _ => json!({}),
    });
    without_nulls(json!({
        "name": entity.name(),
        "node": handle::to_number(node),
        "tags": Vec::from_iter(scene.tags(node)),
        "parent": entity.parent(),
        "socket": entity.socket(),
        "owner": entity.owner(),
        "leader": entity.leader(),
        "model": scene.model(node).map(|model| towline::model::ClipsFrom::split(model.source()).0),
        "railLength": scene.rail(node).map(|rail| rail.length()),
        "gate": entity.gate().map(|(index, radius)| json!({ "index": index, "radius": radius })),
        "obstacle": obstacle,
        "renderable": renderable,
    }))
}
