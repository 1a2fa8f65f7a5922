//! From glTF animations to clips. Every clip is checked and sized before any key is read.

use std::{collections::HashMap, sync::Arc};

use towline::model::{Channel, Clip, Interpolation, Track};

use super::{
    accessor::Numbers,
    buffers::Buffers,
    extensions::Needs,
    label, member,
    meshopt::Unpacked,
    schema::{self, Animation, Document, Target},
};

use crate::text::quoted;

/// The most numbers in all the keys of a model, counted for each channel that uses them. A
/// hundred ten-second clips of a 60-bone rig with every channel keyed at 30 Hz have 23 million.
const MAX_NUMBERS: usize = 100_000_000;

/// A channel that is known to be consistent.
struct Plan {
    times: Numbers,
    /// `None` for morph weights and the like, which matter only to the clip's duration.
    track: Option<TrackPlan>,
}

struct TrackPlan {
    bone: usize,
    channel: Channel,
    interpolation: Interpolation,
    values: Numbers,
}

impl Plan {
    fn accessors(&self) -> impl Iterator<Item = &Numbers> {
        std::iter::once(&self.times).chain(self.track.as_ref().map(|track| &track.values))
    }
}

enum ClipPlan {
    Channels(Vec<Plan>),
    /// Holds the reason.
    Refused(String),
}

pub(super) fn read(document: &Document, buffers: &mut Buffers<'_>) -> Result<Vec<Clip>, String> {
    let in_clip = |index: usize, cause: String| {
        let name = document.animations[index].name.as_deref();
        format!("{}: {cause}", label("clip", index, name))
    };
    let (mut budget, mut unpacked) = (MAX_NUMBERS, Unpacked::default());
    let (needs, mut plans) = (Needs::of(document), Vec::new());
    for (index, animation) in document.animations.iter().enumerate() {
        let plan = plan_clip(
            document,
            &needs,
            animation,
            buffers,
            &mut unpacked,
            &mut budget,
        );
        plans.push(plan.map_err(|cause| in_clip(index, cause))?);
    }
    let clips = plans.into_iter().enumerate().map(|(index, plan)| {
        let name = document.animations[index]
            .name
            .as_deref()
            .unwrap_or_default();
        match plan {
            ClipPlan::Channels(plans) => {
                let clip = read_clip(name, plans, buffers, &unpacked)
                    .map_err(|cause| in_clip(index, cause))?;
                let lost =
                    lost_channels(&document.animations[index]).map(|cause| in_clip(index, cause));
                Ok(lost.into_iter().fold(clip, Clip::with_warning))
            }
            ClipPlan::Refused(reason) => Ok(Clip::refused(name, reason)),
        }
    });
    clips.collect()
}

/// Says which channels have a path that glTF does not know, and so move nothing.
fn lost_channels(animation: &Animation) -> Option<String> {
    let is_known = |path: &str| {
        pose_channel(path).is_some()
            || ["weights", "pointer"]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(path))
    };
    let paths = animation
        .channels
        .iter()
        .map(|channel| &channel.target)
        .enumerate();
    // An extension may add paths of its own to a channel without a node.
    let mut lost = paths.filter(|(_, target)| target.node.is_some() && !is_known(&target.path));
    let (index, first) = lost.next()?;
    let others = match lost.count() {
        0 => String::new(),
        count => format!(", as are {count} more"),
    };
    Some(format!(
        "channel {index} is left out{others}: its path {} is not translation, rotation, scale or weights",
        quoted(&first.path)
    ))
}

fn plan_clip<'a>(
    document: &Document,
    needs: &Needs<'a>,
    animation: &'a Animation,
    buffers: &mut Buffers<'_>,
    unpacked: &mut Unpacked,
    budget: &mut usize,
) -> Result<ClipPlan, String> {
    let lacking = animation.channels.iter().find_map(|channel| {
        let sets_pose = matches!(target(document, &channel.target), Ok(Some(_)));
        needs.lacking(animation, channel, sets_pose, buffers)
    });
    if let Some(extension) = lacking {
        return Ok(ClipPlan::Refused(format!(
            "its keys need the extension {}, which is not supported; export the model without it",
            quoted(extension)
        )));
    }
    let plans = animation
        .channels
        .iter()
        .enumerate()
        .map(|(index, channel)| {
            plan_channel(document, animation, channel)
                .map_err(|cause| format!("channel {index}: {cause}"))
        });
    let plans: Vec<_> = plans.collect::<Result<_, _>>()?;
    let accessors = || plans.iter().flat_map(Plan::accessors);
    for numbers in accessors() {
        *budget = budget.checked_sub(numbers.size()).ok_or_else(|| {
            format!(
                "accessor {} with its count of {} takes the model's keys past the limit of {MAX_NUMBERS} numbers",
                numbers.index, numbers.count
            )
        })?;
    }
    for numbers in accessors() {
        let mut views = document.accessors[numbers.index].views();
        if let Err(reason) = views.try_for_each(|view| unpacked.unpack(document, view, buffers)) {
            return Ok(ClipPlan::Refused(reason));
        }
        numbers.require(buffers, unpacked)?;
    }
    Ok(ClipPlan::Channels(plans))
}

fn plan_channel(
    document: &Document,
    animation: &Animation,
    channel: &schema::Channel,
) -> Result<Plan, String> {
    let target = target(document, &channel.target)?;
    let sampler = member(&animation.samplers, "sampler", channel.sampler.0)?;
    let times = Numbers::new(document, sampler.input.0, 1)?;
    // Times that the file does not store are zero, which only the first may be. This is what ties
    // a sparse accessor's count to the size of the file.
    if times.count - 1 > times.stored() {
        return Err(format!(
            "accessor {} declares a count of {} key times but stores {}",
            times.index,
            times.count,
            times.stored()
        ));
    }
    let Some((bone, channel)) = target else {
        return Ok(Plan { times, track: None });
    };
    let interpolation = interpolation(sampler.interpolation.as_deref())?;
    let values = Numbers::new(document, sampler.output.0, channel.width())?;
    let needed = times.count.saturating_mul(interpolation.values_per_key());
    if values.count != needed {
        return Err(format!(
            "counts disagree: {} key times need {needed} values, but accessor {} has a count of {}",
            times.count, values.index, values.count
        ));
    }
    let track = Some(TrackPlan {
        bone,
        channel,
        interpolation,
        values,
    });
    Ok(Plan { times, track })
}

/// The node and the part of its pose that a channel sets, or `None` if it sets something else.
fn target(document: &Document, target: &Target) -> Result<Option<(usize, Channel)>, String> {
    let pointer = target
        .extensions
        .as_ref()
        .and_then(|extensions| Some(extensions.pointer.as_ref()?.pointer.as_str()));
    let (node, path) = match (target.node, pointer.and_then(pointed_at)) {
        (_, Some(pointed)) => pointed,
        (Some(node), None) if pointer.is_none() => (node.0, target.path.as_str()),
        // The specification says to ignore a channel that has no node.
        _ => return Ok(None),
    };
    member(&document.nodes, "node", node).map_err(|cause| format!("its target {cause}"))?;
    Ok(pose_channel(path).map(|channel| (node, channel)))
}

/// Splits a `KHR_animation_pointer` such as `/nodes/3/rotation`.
fn pointed_at(pointer: &str) -> Option<(usize, &str)> {
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    pose_channel(path)?;
    Some((node.parse().ok()?, path))
}

fn pose_channel(path: &str) -> Option<Channel> {
    match path.to_ascii_lowercase().as_str() {
        "translation" => Some(Channel::Position),
        "rotation" => Some(Channel::Rotation),
        "scale" => Some(Channel::Scale),
        _ => None,
    }
}

fn interpolation(name: Option<&str>) -> Result<Interpolation, String> {
    let name = name.unwrap_or("LINEAR");
    match name.to_ascii_uppercase().as_str() {
        "STEP" => Ok(Interpolation::Step),
        "LINEAR" => Ok(Interpolation::Linear),
        "CUBICSPLINE" => Ok(Interpolation::CubicSpline),
        _ => Err(format!(
            "its interpolation is {name:?}, not STEP, LINEAR or CUBICSPLINE"
        )),
    }
}

fn read_clip(
    name: &str,
    plans: Vec<Plan>,
    buffers: &mut Buffers<'_>,
    unpacked: &Unpacked,
) -> Result<Clip, String> {
    let mut read_times: HashMap<usize, Arc<[f64]>> = HashMap::new();
    let mut tracks = Vec::new();
    let mut duration = 0.0_f64;
    for plan in plans {
        let times = match read_times.get(&plan.times.index) {
            Some(times) => times.clone(),
            None => {
                let times: Arc<[f64]> = plan.times.read(buffers, unpacked)?.into();
                read_times.insert(plan.times.index, times.clone());
                times
            }
        };
        duration = duration.max(times.last().copied().unwrap_or_default());
        if let Some(TrackPlan {
            bone,
            channel,
            interpolation,
            values,
        }) = plan.track
        {
            tracks.push(Track::new(
                bone,
                channel,
                interpolation,
                times,
                values.read(buffers, unpacked)?,
            ));
        }
    }
    Ok(Clip::new(name, tracks).with_duration(duration))
}
