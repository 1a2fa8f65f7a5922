use std::collections::HashSet;

use towline::model::{Blending, ClipsFrom};
use towline::{Model, RootMotion};

use super::table::*;
use crate::format::Value;
use crate::limits::NODES;
use crate::stage::clips;
use crate::text::quoted;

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
    Field::new("src", Kind::Text, Required, "A .glb, .gltf or .vrm file, relative to the scene file, or builtin:knight."),
    Field::new("clipsFrom", Kind::List(&Kind::TextOr(&CLIPS_FROM)), Optional, "Further files, whose clips join the model's own. Those of another humanoid are retargeted."),
    Field::new("clip", Kind::Clip, Optional, "The clip to play, by name or index. Without one the model rests."),
    TIME, SPEED, LOOP,
    Field::new("markers", Kind::List(&Kind::Object(&MARKER)), Optional, "Moments of clips that raise the event marker."),
    Field::new("rootMotion", Kind::Bone, Optional, "The bone whose travel and turn move the entity instead."),
    Field::new("rootTurn", Kind::Flag, Optional, "True always takes a clip's net turn, and false takes no turn. By default a small one is sway."),
    switch("rootHeight", "Take the net rise of each lap too, for stairs and ladders."),
    switch("externalRootMotion", "Take the root motion out of the pose, and leave moving the entity to the host."),
    Field::new("blending", Kind::Word(&["shortest", "viaRest"]), Word("shortest"), "The way round by which rotations are mixed."),
    switch("keepRiders", "When src changes, riders, followers, rigs and clips go over to the new model by name."),
    Field::new("expand", Kind::Flag, Flag(true), "False makes a bone a node only once something names it, which is much cheaper for crowds."),
    switch("springs", "Play the springs and node constraints that a VRM file has."),
]);

#[rustfmt::skip]
static CLIPS_FROM: Shape = Shape::new("ClipsFrom", &[
    Field::new("src", Kind::Text, Required, "A .glb, .gltf or .vrma file, relative to the scene file, or builtin:knight."),
    Field::new("prefix", Kind::Text, Optional, "Goes before the name of each of its clips."),
    Field::new("bones", Kind::Texts, Optional, "For names of the file's bones, those of the model's, beside or over what is found by itself."),
]);

#[rustfmt::skip]
static MARKER: Shape = Shape::new("Marker", &[
    Field::new("clip", Kind::Clip, Required, "A clip's name or index."),
    Field::new("time", NOT_NEGATIVE, Required, "Seconds into it."),
    Field::new("name", Kind::Text, Required, "The name that the event carries."),
]);

/// The entries of a component's `clipsFrom`.
pub(crate) fn clip_files(record: &Record) -> impl Iterator<Item = ClipsFrom<String>> {
    record.list("clipsFrom").iter().map(|entry| {
        let Some(entry) = entry.as_record() else {
            return ClipsFrom::from(entry.as_text().unwrap_or_default());
        };
        let mut file = ClipsFrom::from(entry.text("src")).prefix(entry.text("prefix"));
        if let Some(Value::Texts(pairs)) = entry.get("bones") {
            file.bones.clone_from(pairs);
        }
        file
    })
}

/// The source of the model that a component means, which is its `src` unless it has `clipsFrom`.
pub(crate) fn source(record: &Record) -> String {
    let with = |source: String, file: ClipsFrom<String>| source + &file.to_string();
    clip_files(record).fold(record.text("src").to_owned(), with)
}

/// Whether a component asks only for what its model has. An error starts with the field at fault.
pub(crate) fn check_fits(model: &Model, record: &Record) -> Result<(), String> {
    match model.secondary().refusal() {
        Some(cause) if record.flag("springs") => {
            let (file, _) = ClipsFrom::split(model.source());
            Err(format!("springs: {}: {cause}", quoted(file)))
        }
        _ => clips::check_names(model, record),
    }
}

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let mut new_nodes = 1;
    if let Some(record) = change.own {
        let model = director.models.get(&source(record))?;
        check_fits(model, record).map_err(|cause| format!("Model.{cause}"))?;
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

/// Springs start from where the bones are, so this comes once the entity has its parent and its clip.
pub(crate) fn start_springs(scene: &mut Scene, change: Change) {
    let record = change.merged.record("Model");
    if record.is_some_and(|record| record.flag("springs")) {
        // Springs that cannot play have refused the component.
        _ = scene.set_model_springs(change.node, true);
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let (node, record) = (change.node, change.own);
    let model = record.map(|record| {
        let model = director.models.get(&source(record));
        model.map(|model| model.clone().expanded(record.flag("expand")))
    });
    let model = model.transpose()?;
    let [old, new] = [scene.model(node), model.as_ref()]
        .map(|model| model.map(|model| (model.source(), model.is_expanded())));
    let is_same_model = old == new;
    // Other clips for the same file leave the bones as they are.
    let keeps_bones = |record: &Record| {
        let is_same_file = |old: &Model| ClipsFrom::split(old.source()).0 == record.text("src");
        (scene.model(node)).is_some_and(|old| record.flag("keepRiders") || is_same_file(old))
    };
    let is_swap = !is_same_model && record.is_some_and(keeps_bones);
    if !record.is_some_and(|record| record.flag("springs")) {
        scene.set_model_springs(node, false)?;
    }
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
