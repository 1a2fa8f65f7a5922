//! From glTF animations to clips. Every clip is checked and sized before any key is read.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use towline::model::{Channel, Clip, Interpolation, Track};

use super::accessor::Numbers;
use super::buffers::Buffers;
use super::extensions::Needs;
use super::schema::{self, Animation, Document, Target};
use super::{label, member};
use crate::text::{printable, quoted};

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
    let (mut budget, needs, mut plans) = (MAX_NUMBERS, Needs::of(document), Vec::new());
    for (index, animation) in document.animations.iter().enumerate() {
        let plan = plan_clip(&needs, animation, buffers, &mut budget);
        plans.push(plan.map_err(|cause| in_clip(index, cause))?);
    }
    let clips = plans.into_iter().enumerate().map(|(index, plan)| {
        let animation = &document.animations[index];
        let name = animation.name.as_deref().unwrap_or_default();
        let plans = match plan {
            ClipPlan::Channels(plans) => plans,
            ClipPlan::Refused(reason) => return Ok(Clip::refused(name, printable(&reason))),
        };
        let clip = read_clip(name, plans, buffers).map_err(|cause| in_clip(index, cause))?;
        let lost = lost_channels(animation).map(|cause| in_clip(index, cause));
        Ok(lost.into_iter().fold(clip, Clip::with_warning))
    });
    clips.collect()
}

/// Says which channels have a path that glTF does not know, and so move nothing.
fn lost_channels(animation: &Animation) -> Option<String> {
    let is_known = |path: &str| {
        pose_channel(path).is_some() || matches!(&*path.to_ascii_lowercase(), "weights" | "pointer")
    };
    let targets = animation.channels.iter().map(|channel| &channel.target);
    let paths = targets.enumerate();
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
    needs: &Needs<'a>,
    animation: &'a Animation,
    buffers: &mut Buffers<'_>,
    budget: &mut usize,
) -> Result<ClipPlan, String> {
    let document = buffers.document;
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
    let mut plans = Vec::with_capacity(animation.channels.len());
    for (index, channel) in animation.channels.iter().enumerate() {
        let plan = plan_channel(document, animation, channel);
        plans.push(plan.map_err(|cause| format!("channel {index}: {cause}"))?);
    }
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
        if let Err(reason) = views.try_for_each(|view| buffers.unpack(view)) {
            return Ok(ClipPlan::Refused(reason));
        }
        numbers.require(buffers)?;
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
    let (index, count, stored) = (times.index, times.count, times.stored());
    if count - 1 > stored {
        return Err(format!(
            "accessor {index} declares a count of {count} key times but stores {stored}"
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
    let extensions = target.extensions.as_ref();
    let pointer = extensions.and_then(|all| Some(all.pointer.as_ref()?.pointer.as_str()));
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

fn read_clip(name: &str, plans: Vec<Plan>, buffers: &mut Buffers<'_>) -> Result<Clip, String> {
    let mut read_times: HashMap<usize, Arc<[f64]>> = HashMap::new();
    let mut tracks = Vec::new();
    let mut duration = 0.0_f64;
    for plan in plans {
        let times = match read_times.entry(plan.times.index) {
            Entry::Occupied(read) => read.get().clone(),
            Entry::Vacant(unread) => unread.insert(plan.times.read(buffers)?.into()).clone(),
        };
        duration = duration.max(times.last().copied().unwrap_or_default());
        if let Some(track) = plan.track {
            let (bone, channel, values) = (track.bone, track.channel, track.values.read(buffers)?);
            tracks.push(Track::new(
                bone,
                channel,
                track.interpolation,
                times,
                values,
            ));
        }
    }
    Ok(Clip::new(name, tracks).with_duration(duration))
}
