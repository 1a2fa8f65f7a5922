//! Bevy's side of the hierarchy benchmark.
//!
//! It runs the three systems of `TransformPlugin` directly, which spares Bevy the cost of an app
//! and its schedules, and gives the compute pool every core.

use bench_harness::{ALLOCATOR, Allocator};
use bench_hierarchy::{Hierarchy, Link, Movers, Pool};
use bevy_ecs::{prelude::*, system::BoxedSystem};
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::{
    prelude::{GlobalTransform, Transform},
    systems::{
        StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms,
        sync_simple_transforms,
    },
};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

#[global_allocator]
static HEAP: Allocator = ALLOCATOR;

/// Runs the worker.
pub fn serve() -> bench_harness::Result {
    ComputeTaskPool::get_or_init(TaskPool::default);
    bench_hierarchy::serve(|nodes, borrower| borrower(&mut Bevy::new(nodes)))
}

#[derive(Component)]
struct Key(u32);

#[derive(Clone, Copy)]
enum Writes {
    ByHandle,
    Scan,
    ParallelScan,
}

/// How to write, and whether to track still subtrees, which only the parallel build skips.
const METHODS: &[(Writes, bool)] = if cfg!(feature = "parallel") {
    &[
        (Writes::ByHandle, true),
        (Writes::ByHandle, false),
        (Writes::ParallelScan, true),
        (Writes::ParallelScan, false),
        (Writes::Scan, false),
    ]
} else {
    &[(Writes::ByHandle, false), (Writes::Scan, false)]
};

struct Bevy {
    world: World,
    systems: [BoxedSystem; 3],
    by_handle: QueryState<&'static mut Transform>,
    scan: QueryState<(&'static Key, &'static mut Transform)>,
    worlds: QueryState<(&'static Key, &'static GlobalTransform)>,
    handles: Vec<Entity>,
    pool: Pool<Transform>,
    writes: Writes,
}

impl Bevy {
    fn new(nodes: usize) -> Self {
        let mut world = World::new();
        let mut systems: [BoxedSystem; 3] = [
            Box::new(IntoSystem::into_system(mark_dirty_trees)),
            Box::new(IntoSystem::into_system(propagate_parent_transforms)),
            Box::new(IntoSystem::into_system(sync_simple_transforms)),
        ];
        for system in &mut systems {
            system.initialize(&mut world);
        }
        let pool = Pool::new(|pose| Transform {
            translation: pose.position.map(|part| part as f32).into(),
            rotation: bevy_math::Quat::from_array(pose.rotation.map(|part| part as f32)),
            scale: pose.scale.map(|part| part as f32).into(),
        });
        let mut bevy = Self {
            by_handle: world.query(),
            scan: world.query(),
            worlds: world.query(),
            world,
            systems,
            handles: vec![Entity::PLACEHOLDER; nodes],
            pool,
            writes: Writes::ByHandle,
        };
        bevy.use_method(0);
        bevy
    }

    /// Spawns roots, or children whose parents all exist, in one batch.
    fn spawn_batch(&mut self, batch: &[Link]) {
        let bundle = |link: &Link| (Key(link.key), self.pool.pose(link.key, 0));
        let child_of = |link: &Link| Some(ChildOf(self.handles[link.parent? as usize]));
        let spawned: Vec<_> = match (batch, child_of(&batch[0])) {
            ([only], Some(parent)) => {
                self.handles[only.key as usize] = self.world.spawn((bundle(only), parent)).id();
                return;
            }
            (_, None) => self.world.spawn_batch(batch.iter().map(bundle)).collect(),
            _ => {
                let child = |link| (bundle(link), child_of(link).expect("a parent"));
                self.world.spawn_batch(batch.iter().map(child)).collect()
            }
        };
        for (link, entity) in batch.iter().zip(spawned) {
            self.handles[link.key as usize] = entity;
        }
    }
}

impl Hierarchy for Bevy {
    fn spawn(&mut self, mut nodes: &[Link]) {
        for link in nodes {
            self.handles[link.key as usize] = Entity::PLACEHOLDER;
        }
        while let Some(first) = nodes.first() {
            let joins = |link: &&Link| match (first.parent, link.parent) {
                (Some(_), Some(parent)) => self.handles[parent as usize] != Entity::PLACEHOLDER,
                (first, parent) => first == parent,
            };
            let (batch, rest) = nodes.split_at(nodes.iter().take_while(joins).count());
            self.spawn_batch(batch);
            nodes = rest;
        }
    }

    fn despawn(&mut self, keys: &[u32]) {
        for &key in keys {
            self.world.despawn(self.handles[key as usize]);
        }
    }

    fn reparent(&mut self, links: &[Link]) {
        for link in links {
            let mut entity = self.world.entity_mut(self.handles[link.key as usize]);
            match link.parent {
                Some(parent) => entity.insert(ChildOf(self.handles[parent as usize])),
                None => entity.remove::<ChildOf>(),
            };
        }
    }

    fn write(&mut self, movers: &Movers, tick: u32) {
        let pool = &self.pool;
        let visit = |(key, mut local): (&Key, Mut<Transform>)| {
            if movers.contains(key.0) {
                *local = pool.pose(key.0, tick);
            }
        };
        match self.writes {
            Writes::Scan => self.scan.iter_mut(&mut self.world).for_each(visit),
            Writes::ParallelScan => self.scan.par_iter_mut(&mut self.world).for_each(visit),
            Writes::ByHandle => {
                let mut locals = self.by_handle.query_mut(&mut self.world);
                for &key in movers.keys() {
                    let local = locals.get_mut(self.handles[key as usize]);
                    *local.expect("a living node") = pool.pose(key, tick);
                }
            }
        }
    }

    fn update(&mut self) {
        for system in &mut self.systems {
            system.run((), &mut self.world).expect("a system that runs");
        }
        self.world.clear_trackers();
    }

    fn whole_frame(&mut self, movers: &Movers, tick: u32, matrices: &mut Vec<[f32; 16]>) {
        self.write_and_update(movers, tick);
        let matrix = |world: &GlobalTransform| world.to_matrix().to_cols_array();
        if !matches!(self.writes, Writes::ParallelScan) {
            let worlds = self.worlds.iter(&self.world);
            return worlds.for_each(|(key, world)| matrices[key.0 as usize] = matrix(world));
        }
        let places = AtomicPtr::new(matrices.as_mut_ptr());
        assert_eq!(matrices.len(), self.handles.len());
        self.worlds.par_iter(&self.world).for_each(|(key, world)| {
            #[allow(unsafe_code)]
            // SAFETY: keys index `handles`, and no two entities share one, so no two threads share a place.
            unsafe {
                places
                    .load(Relaxed)
                    .add(key.0 as usize)
                    .write(matrix(world));
            }
        });
    }

    fn read(&mut self, visit: &mut dyn FnMut(u32, [f64; 12])) {
        for (key, world) in self.worlds.iter(&self.world) {
            visit(key.0, world.affine().to_cols_array().map(f64::from));
        }
    }

    fn methods(&self) -> usize {
        METHODS.len()
    }

    fn update_methods(&self) -> usize {
        if cfg!(feature = "parallel") { 2 } else { 1 }
    }

    fn use_method(&mut self, method: usize) {
        let (writes, tracks_still_subtrees) = METHODS[method];
        self.writes = writes;
        self.world.insert_resource(if tracks_still_subtrees {
            StaticTransformOptimizations::Enabled
        } else {
            StaticTransformOptimizations::Disabled
        });
    }
}
