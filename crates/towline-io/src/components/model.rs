use towline::{ClipSample, Model, Play, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::{Flag, Optional, Required};
use crate::format::fields::{ANY, number};
use crate::format::{Field, Kind, Record, Shape, Value};
use crate::limits;
use crate::stage::Director;

const DOC: &str = "A glTF model, whose nodes become sockets.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Model,
    check,
    ..Component::new(&MODEL, DOC, install)
};

#[rustfmt::skip]
pub(crate) static MODEL: Shape = Shape::new("Model", &[
    Field::new("src", Kind::Text, Required, "A .glb or .gltf file, relative to the scene file, or builtin:knight."),
    Field::new("clip", Kind::Clip, Optional, "The clip to play, by name or index. Without one the model rests."),
    Field::new("time", ANY, Optional, "Where in the clip to start, in seconds. By default the start, or the end if speed is negative."),
    number("speed", 1.0, "A negative speed plays backwards."),
    Field::new("loop", Kind::Flag, Flag(true), "Start again at the end, or hold the last pose."),
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let mut new_nodes = 1;
    if let Some(Some(record)) = change.touched("Model") {
        let model = director.models.get(record.text("src"))?;
        clip(model, record).map_err(|cause| format!("Model.clip: {cause}"))?;
        new_nodes += model.bones().len();
    }
    match scene.len() + new_nodes > limits::NODES {
        true => Err(format!(
            "the scene would have more than the limit of {} nodes",
            limits::NODES
        )),
        false => Ok(()),
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let node = change.node;
    let Some(record) = change.touched("Model") else {
        return Ok(());
    };
    let model = record
        .map(|record| director.models.get(record.text("src")).cloned())
        .transpose()?;
    let is_same_model = scene.model(node).map(Model::source) == model.as_ref().map(Model::source);
    if !is_same_model {
        director.cast.retire(scene.bones(node));
        director.blame("Model", scene.set_model(node, model.clone()))?;
        director.cast.claim(change.member, scene.bones(node));
    }
    let (Some(record), Some(model), Some(patch)) = (record, model, change.patch.record("Model"))
    else {
        return Ok(());
    };
    match clip(&model, record)? {
        Some(index) => {
            let running = scene
                .clip_time(node)
                .filter(|_| is_same_model && !patch.names("time"));
            let mut play = Play::new(index)
                .speed(record.number("speed"))
                .looped(record.flag("loop"));
            if let Some(time) = running.or(record.given_number("time")) {
                play = play.time(time);
            }
            director.blame("Model", scene.play(node, play))
        }
        None => director.blame("Model", scene.stop_layer(node, 0, 0.0)),
    }
}

/// The index of the clip that a component names, if it can be played.
pub(crate) fn clip(model: &Model, record: &Record) -> Result<Option<usize>, String> {
    let index = match record.get("clip") {
        Some(Value::Number(index)) => *index as usize,
        Some(Value::Text(name)) => {
            let as_index = || {
                name.parse()
                    .ok()
                    .filter(|&index| index < model.clips().len())
            };
            model
                .clip_index(name)
                .or_else(|error| as_index().ok_or_else(|| error.to_string()))?
        }
        _ => return Ok(None),
    };
    let mut poses = vec![towline::Pose::IDENTITY; model.bones().len()];
    model
        .sample(&[ClipSample::new(index, 0.0)], &mut poses)
        .map_err(|error| error.to_string())?;
    Ok(Some(index))
}
