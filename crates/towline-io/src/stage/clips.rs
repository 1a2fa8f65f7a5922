//! Clips, bones and markers, from the names that a file gives them.

use towline::model::{Mode, Reference};
use towline::{BlendClip, Marker, Model, Play};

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
    let (found, name) = match record.get(field) {
        Some(Value::Number(index)) => (model.find_bone(*index as usize), None),
        Some(Value::Text(name)) => (model.find_bone(&**name), Some(name)),
        _ => return Ok(None),
    };
    found.map(Some).map_err(|error| {
        let known = model.bones().iter().filter_map(|bone| bone.name());
        let hint = name.map(|name| suggestion(name, known.take(1000)));
        format!("{field}: {error}{}", hint.unwrap_or_default())
    })
}

pub(crate) fn markers(model: &Model, component: &Record) -> Lookup<Vec<Marker>> {
    let marker = |(index, record): (usize, &Record)| {
        let blamed = |cause| format!("markers[{index}].{cause}");
        let clip = clip(model, record).map_err(blamed)?.unwrap_or_default();
        let marker = Marker::new(clip, record.number("time"), record.text("name"));
        let checked = marker.check(model).map(|()| marker);
        checked.map_err(|error| blamed(format!("time: {error}")))
    };
    let records = component.records("markers");
    records.enumerate().map(marker).collect()
}

/// Whether a `Model` component names only what its model has.
pub(crate) fn check_names(model: &Model, component: &Record) -> Lookup<()> {
    clip(model, component)?;
    markers(model, component)?;
    bone(model, component, "rootMotion").map(drop)
}

/// What the `Model` component and the `play` command have in common.
pub(crate) fn timed(clip: usize, record: &Record) -> Play {
    let mut play = Play::new(clip).speed(record.number("speed"));
    play.time = record.given_number("time");
    play.looped(record.flag("loop"))
}

pub(super) fn play(model: &Model, command: &Record) -> Lookup<Play> {
    let mut play = timed(clip(model, command)?.unwrap_or_default(), command)
        .layer(command.number("layer") as u32)
        .weight(command.number("weight"))
        .fade(command.number("fade"))
        .mode(match command.text("mode") {
            "override" => Mode::Override,
            "additive" => Mode::Additive(reference(model, command)?),
            _ => Mode::Blend,
        });
    play.mask = bone(model, command, "mask")?.and_then(|bone| model.mask_below(bone).ok());
    let blend_clip = |(index, record): (usize, &Record)| {
        let clip = clip(model, record).map_err(|cause| format!("clips[{index}].{cause}"))?;
        let at = record.blend_point("at").unwrap_or_default();
        let one = BlendClip::new(clip.unwrap_or_default(), at);
        Ok(one.phase(record.number("phase")).sync(record.flag("sync")))
    };
    let clips = command.records("clips").enumerate().map(blend_clip);
    play.clips = clips.collect::<Lookup<Vec<_>>>()?.into();
    play.at = command.blend_point("at").unwrap_or_default();
    if !play.clips.is_empty() {
        play.check_numbers()
            .map_err(|error| format!("clips: {error}"))?;
    }
    Ok(play)
}

fn reference(model: &Model, command: &Record) -> Lookup<Reference> {
    let Some(frame) = command.record("reference") else {
        return Ok(match command.text("reference") {
            "rest" => Reference::Rest,
            _ => Reference::First,
        });
    };
    let clip = clip(model, frame).map_err(|cause| format!("reference.{cause}"))?;
    let (clip, time) = (clip.unwrap_or_default(), frame.number("time"));
    Ok(Reference::Frame { clip, time })
}
