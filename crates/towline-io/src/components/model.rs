use std::collections::HashSet;

use towline::model::Blending;
use towline::{Model, RootMotion};

use super::table::*;
use crate::limits::NODES;
use crate::stage::clips;

const DOC: &str = "A glTF model, whose nodes become sockets.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Model,
    check,
    ..Component::new(&MODEL, DOC, install)
};

pub(crate) const TIME: Field = Field::new(
    "time",
    ANY,
    Optional,
    "Where in the clip to start, in seconds. By default the start, or the end if speed is negative.",
);
pub(crate) const SPEED: Field = number("speed", 1.0, "A negative speed plays backwards.");
pub(crate) const LOOP: Field = Field::new(
    "loop",
    Kind::Flag,
    Flag(true),
    "Start again at the end, or hold the last pose.",
);

#[rustfmt::skip]
pub(crate) static MODEL: Shape = Shape::new("Model", &[
    Field::new("src", Kind::Text, Required, "A .glb or .gltf file, relative to the scene file, or builtin:knight."),
    Field::new("clip", Kind::Clip, Optional, "The clip to play, by name or index. Without one the model rests."),
    TIME, SPEED, LOOP,
    Field::new("markers", Kind::List(&Kind::Object(&MARKER)), Optional, "Moments of clips that raise the event marker."),
    Field::new("rootMotion", Kind::Bone, Optional, "The bone whose travel and turn move the entity instead."),
    Field::new("rootTurn", Kind::Flag, Optional, "True always takes a clip's net turn, and false takes no turn. By default a small one is sway."),
    switch("rootHeight", "Take the net rise of each lap too, for stairs and ladders."),
    switch("externalRootMotion", "Take the root motion out of the pose, and leave moving the entity to the host."),
    Field::new("blending", Kind::Word(&["shortest", "viaRest"]), Word("shortest"), "The way round by which rotations are mixed."),
    switch("keepRiders", "When src changes, riders, followers, rigs and clips go over to the new model by name."),
]);

#[rustfmt::skip]
static MARKER: Shape = Shape::new("Marker", &[
    Field::new("clip", Kind::Clip, Required, "A clip's name or index."),
    Field::new("time", NOT_NEGATIVE, Required, "Seconds into it."),
    Field::new("name", Kind::Text, Required, "The name that the event carries."),
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let mut new_nodes = 1;
    if let Some(record) = change.own {
        let model = director.models.get(record.text("src"))?;
        clips::check_names(model, record).map_err(|cause| format!("Model.{cause}"))?;
        new_nodes += model.bones().len();
    }
    Ok(check_room(scene, new_nodes)?)
}

pub(super) fn check_room(scene: &Scene, new_nodes: usize) -> Result<(), String> {
    if scene.len() + new_nodes > NODES {
        return Err(format!(
            "the scene would have more than the limit of {NODES} nodes"
        ));
    }
    Ok(())
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let (node, record) = (change.node, change.own);
    let model = record.map(|record| director.models.get(record.text("src")).cloned());
    let model = model.transpose()?;
    let is_same_model = scene.model(node).map(Model::source) == model.as_ref().map(Model::source);
    let is_swap =
        scene.model(node).is_some() && record.is_some_and(|record| record.flag("keepRiders"));
    if !is_same_model {
        let mut old = scene.bones(node).to_vec();
        if is_swap {
            scene.swap_model(node, model.clone())?;
            let kept: HashSet<_> = scene.bones(node).iter().collect();
            old.retain(|bone| !kept.contains(bone));
        } else {
            scene.set_model(node, model.clone())?;
        }
        director.roster.retire(&old);
        director.roster.claim(change.member, scene.bones(node));
    }
    let (Some(record), Some(model), Some(patch)) = (record, model, change.patch.record("Model"))
    else {
        return Ok(());
    };
    let is_named = |field| patch.names(field) || !is_same_model && record.names(field);
    if is_named("markers") {
        scene.set_markers(node, clips::markers(&model, record)?)?;
    }
    let of_root = ["rootMotion", "rootTurn", "rootHeight", "externalRootMotion"];
    if of_root.into_iter().any(is_named) {
        let motion = clips::bone(&model, record, "rootMotion")?.map(|bone| {
            RootMotion::new(bone)
                .turn(record.get("rootTurn").map(|_| record.flag("rootTurn")))
                .height(record.flag("rootHeight"))
                .external(record.flag("externalRootMotion"))
        });
        scene.set_root_motion(node, motion)?;
    }
    if is_named("blending") {
        let blending = match record.text("blending") {
            "viaRest" => Blending::ViaRest,
            _ => Blending::Shortest,
        };
        scene.set_blending(node, blending)?;
    }
    let plays_on = is_same_model || is_swap;
    // Starting afresh would end a fade, and finish a finished clip again.
    let restarts = !plays_on || patch.names("clip") || patch.names("time") || patch.names("loop");
    let speed = record.number("speed");
    if !restarts && (!patch.names("speed") || scene.set_layer_speed(node, 0, speed).is_ok()) {
        return Ok(());
    }
    let Some(clip) = clips::clip(&model, record)? else {
        return Ok(scene.stop_layer(node, 0, 0.0)?);
    };
    let mut play = clips::timed(clip, record);
    if plays_on && !patch.names("time") {
        play.time = scene.clip_time(node).or(play.time);
    }
    Ok(scene.play(node, play)?)
}
