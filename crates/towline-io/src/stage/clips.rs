//! Clips, bones and markers, from the names that a file gives them.

use towline::model::{Mode, Reference};
use towline::{Marker, Model, Play};

use crate::format::{Record, Value};
use crate::text::suggestion;

/// An error starts with the name of the field at fault.
pub(crate) type Lookup<T> = Result<T, String>;

/// The index of the clip that a record names, if it can be played.
pub(crate) fn clip(model: &Model, record: &Record) -> Lookup<Option<usize>> {
    let blamed = |error: towline::ModelError| format!("clip: {error}");
    let index = match record.get("clip") {
        Some(Value::Number(index)) => *index as usize,
        Some(Value::Text(name)) => model.find_clip(name).map_err(blamed)?,
        _ => return Ok(None),
    };
    model.playable(index).map_err(blamed)?;
    Ok(Some(index))
}

pub(crate) fn bone(model: &Model, record: &Record, field: &str) -> Lookup<Option<usize>> {
    let found = match record.get(field) {
        Some(Value::Number(index)) => model
            .find_bone(*index as usize)
            .map_err(|error| error.to_string()),
        Some(Value::Text(name)) => model.find_bone(&**name).map_err(|error| {
            let names = model.bones().iter().filter_map(|bone| bone.name());
            format!("{error}{}", suggestion(name, names.take(1000)))
        }),
        _ => return Ok(None),
    };
    found.map(Some).map_err(|cause| format!("{field}: {cause}"))
}

pub(crate) fn markers(model: &Model, component: &Record) -> Lookup<Vec<Marker>> {
    let marker = |record: &Record| {
        let clip = clip(model, record)?.unwrap_or_default();
        let marker = Marker::new(clip, record.number("time"), record.text("name"));
        marker
            .check(model)
            .map_err(|error| format!("time: {error}"))?;
        Ok(marker)
    };
    let records = component.records("markers").enumerate();
    records
        .map(|(index, record)| {
            marker(record).map_err(|cause: String| format!("markers[{index}].{cause}"))
        })
        .collect()
}

/// Whether a `Model` component names only what its model has.
pub(crate) fn check_names(model: &Model, component: &Record) -> Lookup<()> {
    clip(model, component)?;
    markers(model, component)?;
    bone(model, component, "rootMotion").map(drop)
}

/// What the `Model` component and the `play` command have in common.
pub(crate) fn timed(clip: usize, record: &Record) -> Play {
    let play = Play::new(clip)
        .speed(record.number("speed"))
        .looped(record.flag("loop"));
    record
        .given_number("time")
        .into_iter()
        .fold(play, Play::time)
}

pub(super) fn play(model: &Model, command: &Record) -> Lookup<Play> {
    let play = timed(clip(model, command)?.unwrap_or_default(), command)
        .layer(command.number("layer") as u32)
        .weight(command.number("weight"))
        .fade(command.number("fade"))
        .mode(match command.text("mode") {
            "override" => Mode::Override,
            "additive" => Mode::Additive(reference(model, command)?),
            _ => Mode::Blend,
        });
    let mask = bone(model, command, "mask")?.and_then(|bone| model.mask_below(bone).ok());
    Ok(mask.into_iter().fold(play, Play::mask))
}

fn reference(model: &Model, command: &Record) -> Lookup<Reference> {
    Ok(
        match (command.record("reference"), command.text("reference")) {
            (Some(frame), _) => Reference::Frame {
                clip: clip(model, frame)
                    .map_err(|cause| format!("reference.{cause}"))?
                    .unwrap_or_default(),
                time: frame.number("time"),
            },
            (_, "rest") => Reference::Rest,
            _ => Reference::First,
        },
    )
}
