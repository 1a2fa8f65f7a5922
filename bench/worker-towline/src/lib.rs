//! towline's side of the hierarchy benchmark.
//!
//! Every child has both links to its parent, so that a despawn takes the same nodes as in the
//! peers, whose one link means both.

use bench_harness::{ALLOCATOR, Allocator};
use bench_hierarchy::{Hierarchy, Link, Movers, Pool};
use std::hint::black_box;
use towline::{Export, Keep, NodeId, Pose, Scene, glam::DQuat};

#[global_allocator]
static HEAP: Allocator = ALLOCATOR;

const METHODS: [Method; 4] = [
    Method::ByHandle,
    Method::Batch,
    Method::Scan,
    Method::OnePass,
];
const BATCH: usize = 128;

/// The calls that a whole frame may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frame {
    /// Any.
    Fastest,
    /// Plain `set_local` for each node, `update` and `export_f32`.
    Listed,
}

/// Runs the worker on this many threads, or on all for 0.
pub fn serve(threads: usize, frame: Frame) -> bench_harness::Result {
    bench_hierarchy::serve(|nodes, borrower| {
        borrower(&mut Towline {
            scene: Scene::new(),
            threads,
            frame,
            handles: vec![NodeId::DANGLING; nodes],
            keys: vec![0; nodes],
            method: Method::ByHandle,
            batch: Vec::new(),
            pool: Pool::new(|pose| {
                Pose::new(pose.position, DQuat::from_array(pose.rotation), pose.scale)
            }),
        });
    })
}

/// The ways to write. As for the peers, each cell takes the fastest.
#[derive(Clone, Copy)]
enum Method {
    ByHandle,
    Batch,
    Scan,
    OnePass,
}

struct Towline {
    scene: Scene,
    method: Method,
    /// The key of each node, by the index of its handle.
    keys: Vec<u32>,
    batch: Vec<(NodeId, Pose)>,
    threads: usize,
    frame: Frame,
    handles: Vec<NodeId>,
    pool: Pool<Pose>,
}

impl Towline {
    /// Events gather until they are taken, so taking them is part of an edit's cost.
    fn take_events(&mut self) {
        black_box(self.scene.take_events().count());
    }
}

fn poses_of(
    pool: &Pool<Pose>,
    keys: &[u32],
    movers: &Movers,
    tick: u32,
) -> impl Fn(NodeId) -> Option<Pose> + Sync {
    move |node| {
        let key = keys[node.index() as usize];
        movers.contains(key).then(|| pool.pose(key, tick))
    }
}

impl Hierarchy for Towline {
    fn spawn(&mut self, nodes: &[Link]) {
        // Reserving is part of the build, so that it is timed and its bytes are counted.
        if nodes.len() == self.handles.len() {
            self.scene = Scene::with_capacity(nodes.len());
            self.scene.set_threads(self.threads);
        }
        for link in nodes {
            let pose = self.pool.pose(link.key, 0);
            let node = match link.parent {
                Some(parent) => self.scene.spawn_child(self.handles[parent as usize], pose),
                None => self.scene.spawn(pose),
            };
            let node = node.expect("a valid pose and parent");
            self.handles[link.key as usize] = node;
            self.keys[node.index() as usize] = link.key;
        }
    }

    fn despawn(&mut self, keys: &[u32]) {
        for &key in keys {
            let node = self.handles[key as usize];
            self.scene.despawn(node).expect("a living node");
        }
        self.take_events();
    }

    fn reparent(&mut self, links: &[Link]) {
        let scene = &mut self.scene;
        for link in links {
            let node = self.handles[link.key as usize];
            match link.parent {
                Some(parent) => scene.adopt(node, self.handles[parent as usize], Keep::Local),
                None => scene
                    .detach(node, Keep::Local)
                    .and_then(|()| scene.set_owner(node, None)),
            }
            .expect("a link without a cycle");
        }
        self.take_events();
    }

    fn write(&mut self, movers: &Movers, tick: u32) {
        let (scene, pool, keys) = (&mut self.scene, &self.pool, &self.keys[..]);
        let mut poses = movers
            .keys()
            .iter()
            .map(|&key| (self.handles[key as usize], pool.pose(key, tick)));
        match self.method {
            Method::ByHandle => poses.try_for_each(|(node, pose)| scene.set_local(node, pose)),
            // Short batches stay in the cache.
            Method::Batch => (0..movers.keys().len().div_ceil(BATCH)).try_for_each(|_| {
                self.batch.clear();
                self.batch.extend(poses.by_ref().take(BATCH));
                scene.set_locals(&self.batch)
            }),
            Method::Scan | Method::OnePass => {
                scene.set_locals_with(poses_of(pool, keys, movers, tick))
            }
        }
        .expect("living nodes and valid poses");
    }

    fn write_and_update(&mut self, movers: &Movers, tick: u32) {
        if let Method::OnePass = self.method {
            let poses = poses_of(&self.pool, &self.keys, movers, tick);
            return self.scene.update_with(poses).expect("valid poses");
        }
        self.write(movers, tick);
        self.update();
    }

    /// In a scene that has had no despawn, a node's index is its key.
    fn whole_frame(&mut self, movers: &Movers, tick: u32, matrices: &mut Vec<[f32; 16]>) {
        match self.method {
            Method::OnePass => {
                let poses = poses_of(&self.pool, &self.keys, movers, tick);
                self.scene.export_with(poses, Export::to(matrices))
            }
            _ if self.frame == Frame::Listed => {
                self.write_and_update(movers, tick);
                let nodes = self.handles.iter().copied();
                return self.scene.export_f32(nodes, [0.0; 3], matrices);
            }
            _ => {
                self.write(movers, tick);
                self.scene.export(Export::to(matrices))
            }
        }
        .expect("valid poses, and room for all");
    }

    fn methods(&self) -> usize {
        match self.frame {
            Frame::Fastest => METHODS.len(),
            Frame::Listed => 1,
        }
    }

    fn use_method(&mut self, method: usize) {
        self.method = METHODS[method];
    }

    fn update(&mut self) {
        self.scene.update();
    }

    fn read(&mut self, visit: &mut dyn FnMut(u32, [f64; 12])) {
        for (key, &node) in (0..).zip(&self.handles) {
            if let Some(world) = self.scene.world_matrix(node) {
                visit(key, world.to_cols_array());
            }
        }
    }
}
