//! The plugin in a headless `App`.

mod changes;
mod clips;
mod commands;
mod drivers;
mod fields;
mod fixed;
mod global_only;
mod global_twins;
mod links;
mod ordinary;
mod parity;
mod pools;
mod random;
mod reflection;
mod rigs;
mod rollback;
mod sockets;
mod sweeps;
mod tracks;
mod twins;

use std::time::Duration;

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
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

/// Every way to schedule the plugin.
fn plugins() -> [TowlinePlugin; 3] {
    [
        TowlinePlugin::default(),
        TowlinePlugin::fixed().interpolate(false),
        TowlinePlugin::fixed(),
    ]
}
