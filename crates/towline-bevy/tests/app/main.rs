//! The plugin in a headless `App`.

mod changes;
mod drivers;
mod fixed;
mod links;
mod parity;
mod random;

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use towline_bevy::prelude::*;

/// A frame's length, exact in binary.
const DT: f32 = 1.0 / 8.0;

struct Game(App);

impl Game {
    fn new() -> Self {
        Self::with(TowlinePlugin::default())
    }

    /// Past the first frame, in which no time passes.
    fn with(plugin: TowlinePlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, TransformPlugin, plugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
                DT,
            )));
        app.update();
        Self(app)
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
