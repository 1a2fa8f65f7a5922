use std::collections::HashSet;

use towline::model::Blending;
use towline::{Model, Play, RootMotion, Scene};

use super::{Change, Component, Outcome, Phase};
use crate::format::Absent::{Flag, Optional, Required, Word};
use crate::format::fields::{ANY, NOT_NEGATIVE, number, switch};
use crate::format::{Field, Kind, Shape};
use crate::limits;
use crate::stage::{Director, clips};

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
    if let Some(Some(record)) = change.touched("Model") {
        let model = director.models.get(record.text("src"))?;
        clips::check_names(model, record).map_err(|cause| format!("Model.{cause}"))?;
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
    let is_swap =
        scene.model(node).is_some() && record.is_some_and(|record| record.flag("keepRiders"));
    if !is_same_model {
        let old = scene.bones(node).to_vec();
        let outcome = match is_swap {
            true => scene.swap_model(node, model.clone()),
            false => scene.set_model(node, model.clone()),
        };
        director.blame("Model", outcome)?;
        let kept: HashSet<_> = scene.bones(node).iter().filter(|_| is_swap).collect();
        director.roster.retire(&Vec::from_iter(
            old.into_iter().filter(|bone| !kept.contains(bone)),
        ));
        director.roster.claim(change.member, scene.bones(node));
    }
    let (Some(record), Some(model), Some(patch)) = (record, model, change.patch.record("Model"))
    else {
        return Ok(());
    };
    let is_named = |fields: &[&str]| {
        fields
            .iter()
            .any(|field| patch.names(field) || !is_same_model && record.names(field))
    };
    if is_named(&["markers"]) {
        director.blame(
            "Model",
            scene.set_markers(node, clips::markers(&model, record)?),
        )?;
    }
    if is_named(&["rootMotion", "rootTurn", "rootHeight", "externalRootMotion"]) {
        let motion = clips::bone(&model, record, "rootMotion")?.map(RootMotion::new);
        let motion = motion.map(|motion| {
            motion
                .turn(record.get("rootTurn").map(|_| record.flag("rootTurn")))
                .height(record.flag("rootHeight"))
                .external(record.flag("externalRootMotion"))
        });
        director.blame("Model", scene.set_root_motion(node, motion))?;
    }
    if is_named(&["blending"]) {
        let blending = if record.text("blending") == "viaRest" {
            Blending::ViaRest
        } else {
            Blending::Shortest
        };
        director.blame("Model", scene.set_blending(node, blending))?;
    }
    let plays_on = is_same_model || is_swap;
    // Starting afresh would end a fade, and finish a finished clip again.
    let restarts = !plays_on
        || ["clip", "time", "loop"]
            .iter()
            .any(|field| patch.names(field));
    if !restarts
        && (!patch.names("speed")
            || scene
                .set_layer_speed(node, 0, record.number("speed"))
                .is_ok())
    {
        return Ok(());
    }
    let Some(clip) = clips::clip(&model, record)? else {
        return director.blame("Model", scene.stop_layer(node, 0, 0.0));
    };
    let running = scene
        .clip_time(node)
        .filter(|_| plays_on && !patch.names("time"));
    let play = running
        .into_iter()
        .fold(clips::timed(clip, record), Play::time);
    director.blame("Model", scene.play(node, play))
}
