//! The plugin in a headless `App`.

mod bones;
mod changes;
mod clips;
mod clones;
mod commands;
mod copies;
mod drivers;
mod fields;
mod fixed;
mod frames;
#[cfg(feature = "gizmos")]
mod gizmos;
mod global_only;
mod global_twins;
mod links;
mod network;
mod ordinary;
mod origin;
mod parity;
mod peers;
mod pools;
mod random;
mod reflection;
mod rigs;
mod rollback;
mod saved;
mod sockets;
mod sweeps;
mod tracks;
mod twins;
mod vocabulary;

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::prelude::*;
use bevy_transform::systems::{
    mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};
use towline_bevy::Velocity;
use towline_bevy::game_prelude::*;
use towline_bevy::towline::math::Rng;

/// A frame's length, exact in binary.
const DT: f32 = 1.0 / 8.0;

struct Game(App);

impl Game {
    fn new() -> Self {
        Self::with(TowlinePlugin::default())
    }

    /// Past the first frame, in which no time passes.
    fn with(plugin: TowlinePlugin) -> Self {
        Self::start(App::new(), plugin)
    }

    fn start(mut app: App, plugin: TowlinePlugin) -> Self {
        app.add_plugins((
            TaskPoolPlugin::default(),
            TimePlugin,
            TransformPlugin,
            plugin,
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            DT,
        )));
        app.update();
        Self(app)
    }

    /// Takes a fixed step in every `frames`, and has just taken one.
    fn stepping(plugin: TowlinePlugin, frames: f64) -> Self {
        let mut game = Self::with(plugin);
        game.0
            .insert_resource(Time::<Fixed>::from_seconds(frames * f64::from(DT)));
        game
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn(bundle).id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.0.world().get(entity)
    }

    fn transform(&mut self, entity: Entity) -> Mut<'_, Transform> {
        self.0.world_mut().get_mut(entity).unwrap()
    }

    fn exists(&self, entity: Entity) -> bool {
        self.0.world().get_entity(entity).is_ok()
    }

    /// Runs frames, and returns their events.
    fn run(&mut self, frames: u32) -> Vec<(EventKind, Entity, Option<Entity>)> {
        let mut events = Vec::new();
        for _ in 0..frames {
            self.0.update();
            let mut messages = self.0.world_mut().resource_mut::<Messages<TowlineEvent>>();
            events.extend(messages.drain().map(|e| (e.kind, e.entity, e.other)));
        }
        events
    }

    /// Runs a frame, and returns the words of its errors.
    fn complaints(&mut self) -> Vec<String> {
        self.0.update();
        let mut messages = self.0.world_mut().resource_mut::<Messages<TowlineEvent>>();
        messages.drain().filter_map(|event| event.message).collect()
    }

    fn pause(&mut self, paused: bool) {
        let mut time = self.0.world_mut().resource_mut::<Time<Virtual>>();
        if paused { time.pause() } else { time.unpause() }
    }

    fn towline(&self) -> &Towline {
        self.0.world().resource()
    }

    /// Where the scene has it, which is never a blend.
    fn true_position(&self, entity: Entity) -> Vec3 {
        let node = self.towline().node(entity).unwrap();
        self.towline()
            .scene()
            .world_position(node)
            .unwrap()
            .as_vec3()
    }

    /// Checks what Bevy would draw.
    #[track_caller]
    fn assert_at(&self, entity: Entity, expected: impl Into<Vec3>) {
        let expected = expected.into();
        let actual = self.get::<GlobalTransform>(entity).unwrap().translation();
        assert!(
            actual.distance(expected) < 1e-4,
            "{actual} is not {expected}"
        );
    }
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// Takes +X to +Y.
fn quarter_turn() -> Quat {
    Quat::from_rotation_z(std::f32::consts::FRAC_PI_2)
}

fn snap_to(target: Entity) -> Follow {
    Follow::new(target).snap_position(true)
}

fn moving(x: f32, y: f32, z: f32) -> Velocity {
    Velocity::new(Vec3::new(x, y, z), Vec3::ZERO)
}

fn below(rng: &mut Rng, count: usize) -> usize {
    (rng.next_f64() * count as f64) as usize
}

/// Bevy's propagation, as Avian and Rapier run it before they step.
fn propagate_for_physics(world: &mut World) {
    world.run_system_cached(mark_dirty_trees).unwrap();
    world
        .run_system_cached(propagate_parent_transforms)
        .unwrap();
    world.run_system_cached(sync_simple_transforms).unwrap();
}

/// Spawns a model's nodes below `root`, as Bevy's glTF loader does, and returns the top of that scene.
fn spawn_scene(world: &mut World, root: Entity, model: &towline::Model) -> Entity {
    let scene = world
        .spawn((Name::new("Scene0"), Transform::IDENTITY, ChildOf(root)))
        .id();
    let mut bones = Vec::new();
    for (index, bone) in model.bones().iter().enumerate() {
        let name = bone
            .name()
            .map_or_else(|| format!("GltfNode{index}"), String::from);
        let rest = Transform::from_translation(bone.rest().position.as_vec3());
        let parent = bone.parent().map_or(scene, |parent| bones[parent]);
        bones.push(world.spawn((Name::new(name), rest, ChildOf(parent))).id());
    }
    scene
}

/// A crane whose `hook` hangs 1 below its `arm`, with a nameless bone 1 below that. In a second `out`
/// takes the arm 8 along X, and `up` 8 along Y.
fn crane(clips: &[&str]) -> towline::Model {
    use towline::model::{Bone, Channel, Clip, Interpolation, Track};
    let clip = |&name: &&str| {
        let end = if name == "out" {
            [8.0, 0.0, 0.0]
        } else {
            [0.0, 8.0, 0.0]
        };
        let keys = [[0.0; 3], end].concat();
        Clip::new(
            name,
            vec![Track::new(
                0,
                Channel::Position,
                Interpolation::Linear,
                [0.0, 1.0],
                keys,
            )],
        )
    };
    let below = |parent| Bone::new(towline::Pose::at(0.0, -1.0, 0.0)).with_parent(parent);
    let bones = vec![
        Bone::new(towline::Pose::IDENTITY).with_name("arm"),
        below(0).with_name("hook"),
        below(1),
    ];
    towline::Model::new(bones, clips.iter().map(clip).collect()).unwrap()
}

/// Every way to schedule the plugin.
fn plugins() -> [TowlinePlugin; 3] {
    [
        TowlinePlugin::default(),
        TowlinePlugin::fixed().interpolate(false),
        TowlinePlugin::fixed(),
    ]
}
