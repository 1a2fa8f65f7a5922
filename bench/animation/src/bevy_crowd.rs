//! Bevy's side: the curves and components that its glTF loader makes, with no renderer.

use std::time::Duration;

use bench_harness::Result;
use bevy_animation::{
    AnimatedBy, AnimationTargetId, animated_field,
    gltf_curves::{CubicKeyframeCurve, CubicRotationCurve, SteppedKeyframeCurve},
    prelude::*,
};
use bevy_app::{App, PostUpdate, TaskPoolOptions, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_curve::{ConstantCurve, Interval, UnevenSampleAutoCurve};
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_math::{Quat, Vec3};
use bevy_time::Time;
use bevy_transform::{TransformPlugin, prelude::*, systems::StaticTransformOptimizations};
use towline::{
    Model, Pose,
    glam::DAffine3,
    model::{Channel, Clip, Interpolation, Track},
};

use crate::crowd::{DT, Part};

pub(crate) struct BevyCrowd {
    pub(crate) app: App,
    pub(crate) bones: Vec<Entity>,
}

impl BevyCrowd {
    pub(crate) fn new(model: &Model, parts: &[Part], threads: usize) -> Result<Self> {
        let mut app = headless(threads);
        app.add_plugins((AssetPlugin::default(), AnimationPlugin));
        let world = app.world_mut();
        let mut clips = Vec::new();
        for clip in model.clips() {
            clips.push(
                world
                    .resource_mut::<Assets<AnimationClip>>()
                    .add(convert(clip)?),
            );
        }
        let mut bones = Vec::new();
        // A graph for each combination of clips, since Bevy visits every node of a graph.
        let mut graphs = std::collections::BTreeMap::new();
        for part in parts {
            let used: Vec<_> = part.clips.iter().map(|&(clip, ..)| clip).collect();
            let (graph, nodes) = graphs.entry(used).or_insert_with_key(|used: &Vec<usize>| {
                let (graph, nodes) =
                    AnimationGraph::from_clips(used.iter().map(|&clip| clips[clip].clone()));
                (
                    world.resource_mut::<Assets<AnimationGraph>>().add(graph),
                    nodes,
                )
            });
            let mut player = AnimationPlayer::default();
            for (&node, &(_, start, weight)) in nodes.iter().zip(&part.clips) {
                player
                    .play(node)
                    .repeat()
                    .set_seek_time(start as f32)
                    .set_weight(weight as f32);
            }
            let root = (
                transform(part.place),
                player,
                AnimationGraphHandle(graph.clone()),
            );
            let root = world.spawn(root).id();
            bones.extend(spawn_bones(world, model, root));
        }
        // Bevy prepares a graph in the frames after it is added. No time passes in these.
        (0..3).for_each(|_| app.update());
        Ok(Self { app, bones })
    }

    /// A whole `App::update`, or only the schedule that animates and propagates.
    pub(crate) fn frame(&mut self, is_whole: bool) {
        let world = self.app.world_mut();
        world
            .resource_mut::<Time>()
            .advance_by(Duration::from_secs_f64(DT));
        match is_whole {
            true => self.app.update(),
            false => world.run_schedule(PostUpdate),
        }
    }

    pub(crate) fn matrices(&self) -> Vec<DAffine3> {
        let globals = self
            .bones
            .iter()
            .filter_map(|&bone| self.app.world().get::<GlobalTransform>(bone));
        globals
            .map(|global| {
                DAffine3::from_cols_array(&global.affine().to_cols_array().map(f64::from))
            })
            .collect()
    }
}

/// Bevy at its best for this work: every thread computes, its systems run in a row without the
/// parallel executor's overhead, and it does not look for still subtrees, of which there are none.
pub(crate) fn headless(threads: usize) -> App {
    let mut task_pool_options = TaskPoolOptions::default();
    task_pool_options.compute.min_threads = threads;
    task_pool_options.compute.max_threads = threads;
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin { task_pool_options }, TransformPlugin))
        .init_resource::<Time>()
        .insert_resource(StaticTransformOptimizations::Disabled)
        .edit_schedule(PostUpdate, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    app
}

pub(crate) fn spawn_bones(world: &mut World, model: &Model, root: Entity) -> Vec<Entity> {
    let entities: Vec<_> = model
        .bones()
        .iter()
        .map(|bone| world.spawn(transform(bone.rest())).id())
        .collect();
    for (index, bone) in model.bones().iter().enumerate() {
        let mut entity = world.entity_mut(entities[index]);
        entity.insert(ChildOf(
            bone.parent().map_or(root, |parent| entities[parent]),
        ));
        let name = bone
            .name()
            .map_or_else(|| format!("GltfNode{index}"), String::from);
        entity.insert(Name::new(name));
        let mut tracks = model.clips().iter().flat_map(Clip::tracks);
        if tracks.any(|track| track.bone() == index) {
            entity.insert((target(index), AnimatedBy(root)));
        }
    }
    entities
}

fn target(bone: usize) -> AnimationTargetId {
    AnimationTargetId::from_iter([bone.to_string()])
}

pub(crate) fn transform(pose: Pose) -> Transform {
    Transform {
        translation: pose.position.as_vec3(),
        rotation: pose.rotation.as_quat(),
        scale: pose.scale.as_vec3(),
    }
}

fn convert(clip: &Clip) -> Result<AnimationClip> {
    let mut converted = AnimationClip::default();
    for track in clip.tracks() {
        let curve = match track.channel() {
            Channel::Rotation => rotation_curve(track)?,
            Channel::Position => vector_curve(animated_field!(Transform::translation), track)?,
            _ => vector_curve(animated_field!(Transform::scale), track)?,
        };
        converted.add_variable_curve_to_target(target(track.bone()), curve);
    }
    converted.set_duration(clip.duration() as f32);
    Ok(converted)
}

fn keys<const N: usize>(track: &Track) -> (Vec<f32>, impl Iterator<Item = [f32; N]>) {
    let times = track.times().iter().map(|&time| time as f32);
    let values = track.values().as_chunks::<N>().0.iter();
    (
        times.collect(),
        values.map(|value| value.map(|number| number as f32)),
    )
}

/// A macro, because naming the bounds that a function needs would take Bevy's reflection crate.
macro_rules! curve {
    ($field:expr, $track:expr, $value:expr, $cubic:expr) => {{
        let (times, values) = keys($track);
        let values: Vec<_> = values.map($value).collect();
        let timed = times.iter().copied().zip(values.iter().copied());
        match $track.interpolation() {
            _ if times.len() == 1 => {
                let still = ConstantCurve::new(Interval::EVERYWHERE, values[values.len() / 2]);
                VariableCurve::new(AnimatableCurve::new($field, still))
            }
            Interpolation::Step => {
                let steps = SteppedKeyframeCurve::new(timed)?;
                VariableCurve::new(AnimatableCurve::new($field, steps))
            }
            Interpolation::Linear => {
                let lines = UnevenSampleAutoCurve::new(timed)?;
                VariableCurve::new(AnimatableCurve::new($field, lines))
            }
            _ => {
                let spline = $cubic(times, values.into_iter().map(Into::into))?;
                VariableCurve::new(AnimatableCurve::new($field, spline))
            }
        }
    }};
}

fn vector_curve(
    field: impl AnimatableProperty<Property = Vec3> + Clone,
    track: &Track,
) -> Result<VariableCurve> {
    Ok(curve!(
        field,
        track,
        Vec3::from_array,
        CubicKeyframeCurve::<Vec3>::new
    ))
}

fn rotation_curve(track: &Track) -> Result<VariableCurve> {
    let field = animated_field!(Transform::rotation);
    Ok(curve!(
        field,
        track,
        Quat::from_array,
        CubicRotationCurve::new
    ))
}
