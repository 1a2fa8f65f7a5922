//! The same forest in each host.

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_math::Affine3A;
use bevy_time::TimePlugin;
use bevy_transform::prelude::*;
use bevy_transform::systems::StaticTransformOptimizations;
use towline::Pose;
use towline_bevy::{AttachedTo, GlobalOnly, LocalTransform, TowlinePlugin};
use towline_hecs::{LocalPose, Parent, Towline, WorldPose};

pub(crate) trait Host {
    /// Gives each of `movers` a new local pose, and brings every world pose up to date.
    fn frame(&mut self, movers: &[usize], poses: &[Transform], frame: usize);
    fn world_matrix(&self, index: usize) -> Affine3A;
}

/// The movers, each with its pose for this frame.
fn moves<'a, T>(
    movers: &'a [usize],
    poses: &'a [T],
    frame: usize,
) -> impl Iterator<Item = (usize, &'a T)> {
    movers
        .iter()
        .copied()
        .zip(poses.iter().cycle().skip(frame % poses.len()))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    ChildOf,
    AttachedTo,
    /// `AttachedTo`, with `GlobalOnly`.
    GlobalOnly,
}

type Poses = (
    Query<'static, 'static, &'static mut Transform>,
    Query<'static, 'static, &'static mut LocalTransform>,
);

pub(crate) struct Bevy {
    app: App,
    /// With whether each has a `LocalTransform`.
    entities: Vec<(Entity, bool)>,
    poses: SystemState<Poses>,
}

impl Bevy {
    pub(crate) fn new(parents: &[Option<usize>], link: Link, skip_still: bool) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin));
        if link != Link::ChildOf {
            app.add_plugins(TowlinePlugin::default());
        }
        if !skip_still {
            app.insert_resource(StaticTransformOptimizations::Disabled);
        }
        let world = app.world_mut();
        let mut entities: Vec<(Entity, bool)> = Vec::new();
        for parent in parents {
            let start = Transform::IDENTITY;
            entities.push(match (parent.map(|parent| entities[parent].0), link) {
                (None, _) => (world.spawn(start).id(), false),
                (Some(parent), Link::ChildOf) => {
                    (world.spawn((start, ChildOf(parent))).id(), false)
                }
                (Some(parent), Link::AttachedTo) => {
                    (world.spawn((start, AttachedTo(parent))).id(), true)
                }
                (Some(parent), Link::GlobalOnly) => (
                    world.spawn((start, AttachedTo(parent), GlobalOnly)).id(),
                    true,
                ),
            });
        }
        let poses = SystemState::new(world);
        (0..3).for_each(|_| app.update());
        Self {
            app,
            entities,
            poses,
        }
    }
}

impl Host for Bevy {
    fn frame(&mut self, movers: &[usize], poses: &[Transform], frame: usize) {
        let (mut transforms, mut locals) = self.poses.get_mut(self.app.world_mut()).unwrap();
        for (index, &pose) in moves(movers, poses, frame) {
            match self.entities[index] {
                (entity, true) => locals.get_mut(entity).unwrap().0 = pose,
                (entity, false) => *transforms.get_mut(entity).unwrap() = pose,
            }
        }
        self.app.update();
    }

    fn world_matrix(&self, index: usize) -> Affine3A {
        let global = self
            .app
            .world()
            .get::<GlobalTransform>(self.entities[index].0);
        global.unwrap().affine()
    }
}

pub(crate) struct Hecs {
    world: hecs::World,
    towline: Towline,
    entities: Vec<hecs::Entity>,
}

impl Hecs {
    pub(crate) fn new(parents: &[Option<usize>]) -> Self {
        let (mut world, mut towline) = (hecs::World::new(), Towline::new());
        let mut entities = Vec::new();
        for parent in parents {
            entities.push(match *parent {
                Some(parent) => world.spawn((LocalPose::default(), Parent(entities[parent]))),
                None => world.spawn((LocalPose::default(),)),
            });
        }
        towline.step(&mut world, 0.0).unwrap();
        Self {
            world,
            towline,
            entities,
        }
    }
}

impl Host for Hecs {
    fn frame(&mut self, movers: &[usize], poses: &[Transform], frame: usize) {
        let widen =
            |t: &Transform| Pose::new(t.translation, t.rotation.as_dquat().normalize(), t.scale);
        let poses: Vec<_> = poses.iter().map(widen).collect();
        let mut locals = self.world.view_mut::<&mut LocalPose>();
        for (index, &pose) in moves(movers, &poses, frame) {
            **locals.get_mut(self.entities[index]).unwrap() = pose;
        }
        self.towline.step(&mut self.world, 1.0 / 60.0).unwrap();
    }

    fn world_matrix(&self, index: usize) -> Affine3A {
        let pose = self.world.get::<&WorldPose>(self.entities[index]);
        pose.unwrap().matrix().as_affine3a()
    }
}
