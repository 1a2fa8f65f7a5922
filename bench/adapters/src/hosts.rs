//! The same forest in each host.

use bevy_app::{App, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_math::Affine3A;
use bevy_time::TimePlugin;
use bevy_transform::prelude::*;
use bevy_transform::systems::StaticTransformOptimizations;
use towline::Pose;
use towline_bevy::{AttachedTo, LocalTransform, TowlinePlugin};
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

#[derive(Clone, Copy)]
pub(crate) enum Link {
    ChildOf,
    AttachedTo,
}

pub(crate) struct Bevy {
    app: App,
    link: Link,
    /// With whether each has a `LocalTransform`.
    entities: Vec<(Entity, bool)>,
    transforms: QueryState<&'static mut Transform>,
    locals: QueryState<&'static mut LocalTransform>,
}

impl Bevy {
    pub(crate) fn new(parents: &[Option<usize>], link: Link, skip_still: bool) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin));
        if let Link::AttachedTo = link {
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
            });
        }
        let (transforms, locals) = (world.query(), world.query());
        (0..3).for_each(|_| app.update());
        Self {
            app,
            link,
            entities,
            transforms,
            locals,
        }
    }
}

impl Host for Bevy {
    fn frame(&mut self, movers: &[usize], poses: &[Transform], frame: usize) {
        let world = self.app.world_mut();
        let moves =
            || moves(movers, poses, frame).map(|(index, &pose)| (self.entities[index], pose));
        let mut transforms = self.transforms.query_mut(&mut *world);
        for ((entity, _), pose) in moves().filter(|((_, has_local), _)| !has_local) {
            *transforms.get_mut(entity).unwrap() = pose;
        }
        if let Link::AttachedTo = self.link {
            let mut locals = self.locals.query_mut(world);
            for ((entity, _), pose) in moves().filter(|((_, has_local), _)| *has_local) {
                locals.get_mut(entity).unwrap().0 = pose;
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
