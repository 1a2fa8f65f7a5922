//! flecs's side of the hierarchy benchmark: `ChildOf` and a cached cascade query.

use bench_hierarchy::{Hierarchy, Link, Movers, Pool};
use flecs_ecs::prelude::*;
use glam::{Affine3A, Mat4, Quat, Vec3};

fn main() -> bench_harness::Result {
    bench_hierarchy::serve(|nodes, borrower| borrower(&mut Flecs::new(&World::new(), nodes)))
}

#[derive(Component, Clone, Copy)]
struct Key(u32);

#[derive(Component, Clone, Copy)]
struct Local {
    rotation: Quat,
    position: Vec3,
    scale: Vec3,
}

impl Local {
    fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

#[derive(Component, Clone, Copy, Default)]
struct Global(Affine3A);

type Cascade = Query<(&'static Local, Option<&'static Global>, &'static mut Global)>;

struct Flecs<'a> {
    world: &'a World,
    /// Made by the first update: matching the tables at once is cheaper than one by one.
    cascade: Option<Cascade>,
    /// Made on first use, so that it slows no other workload.
    scan: Option<Query<(&'static Key, &'static mut Local)>>,
    worlds: Option<Query<(&'static Key, &'static Global)>>,
    handles: Vec<Entity>,
    refs: Vec<Option<CachedRef<'a, Local>>>,
    pool: Pool<Local>,
}

impl<'a> Flecs<'a> {
    fn new(world: &'a World, nodes: usize) -> Self {
        Self {
            world,
            cascade: None,
            scan: None,
            worlds: None,
            handles: vec![Entity::null(); nodes],
            refs: vec![None; nodes],
            pool: Pool::new(|pose| Local {
                rotation: Quat::from_array(pose.rotation.map(|part| part as f32)),
                position: pose.position.map(|part| part as f32).into(),
                scale: pose.scale.map(|part| part as f32).into(),
            }),
        }
    }

    fn entity(&self, key: u32) -> EntityView<'a> {
        self.world.entity_from_id(self.handles[key as usize])
    }
}

impl Hierarchy for Flecs<'_> {
    fn spawn(&mut self, nodes: &[Link]) {
        let (mut keys, mut locals, mut globals) = (Vec::new(), Vec::new(), Vec::new());
        // Siblings share a table, so each run of them goes straight into it.
        for siblings in nodes.chunk_by(|a, b| a.parent == b.parent) {
            keys.clear();
            keys.extend(siblings.iter().map(|link| Key(link.key)));
            locals.clear();
            locals.extend(siblings.iter().map(|link| self.pool.pose(link.key, 0)));
            globals.resize(siblings.len(), Global::default());
            let mut bulk = self.world.entity_bulk(siblings.len() as u32);
            let bulk = bulk.set(&keys).set(&locals).set(&globals);
            // The pair goes last. Put first, it makes three more tables for every parent.
            if let Some(parent) = siblings[0].parent {
                bulk.add_id((flecs::ChildOf::ID, self.handles[parent as usize]));
            }
            for (link, entity) in siblings.iter().zip(bulk.build()) {
                self.handles[link.key as usize] = entity;
            }
        }
    }

    fn despawn(&mut self, keys: &[u32]) {
        for &key in keys {
            self.entity(key).destruct();
        }
    }

    fn reparent(&mut self, links: &[Link]) {
        for link in links {
            let entity = self.entity(link.key);
            match link.parent {
                Some(parent) => entity.child_of(self.handles[parent as usize]),
                None => entity.remove((flecs::ChildOf::ID, flecs::Wildcard::ID)),
            };
        }
    }

    fn write(&mut self, movers: &Movers, tick: u32) {
        if let Some(scan) = &self.scan {
            return scan.each(|(key, local)| {
                if movers.contains(key.0) {
                    *local = self.pool.pose(key.0, tick);
                }
            });
        }
        for &key in movers.keys() {
            let entity = self.handles[key as usize];
            let slot = &mut self.refs[key as usize];
            let cached = match slot {
                Some(cached) if cached.entity().id() == entity => cached,
                _ => slot.insert(CachedRef::new(self.world, entity, Local::id())),
            };
            cached.get(|local| *local = self.pool.pose(key, tick));
        }
    }

    fn update(&mut self) {
        let cascade = self.cascade.get_or_insert_with(|| {
            let mut query = self.world.query();
            query.term_at(1).parent().cascade().set_cached().build()
        });
        cascade.each(|(local, parent, global)| {
            global.0 = parent.map_or_else(|| local.matrix(), |parent| parent.0 * local.matrix());
        });
    }

    fn whole_frame(&mut self, movers: &Movers, tick: u32, matrices: &mut Vec<[f32; 16]>) {
        self.write_and_update(movers, tick);
        let query = || self.world.query().set_cached().build();
        self.worlds.get_or_insert_with(query).each(|(key, global)| {
            matrices[key.0 as usize] = Mat4::from(global.0).to_cols_array();
        });
    }

    fn suspend(&mut self) {
        self.cascade = None;
    }

    fn read(&mut self, visit: &mut dyn FnMut(u32, [f64; 12])) {
        self.world.each::<(&Key, &Global)>(|(key, global)| {
            visit(key.0, global.0.to_cols_array().map(f64::from));
        });
    }

    fn methods(&self) -> usize {
        2
    }

    fn use_method(&mut self, method: usize) {
        self.scan = (method == 1).then(|| self.world.query().set_cached().build());
    }

    /// The resident set, because flecs allocates from C. Zero where there is no `/proc`.
    fn heap_bytes(&self) -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:"));
        let kilobytes = line.and_then(|line| line.split_whitespace().next()?.parse().ok());
        kilobytes.unwrap_or(0_usize) * 1024
    }
}
