//! towline's side of the hierarchy benchmark.
//!
//! Every child has both links to its parent, so that a despawn takes the same nodes as in the
//! peers, whose one link means both.

use bench_harness::{ALLOCATOR, Allocator};
use bench_hierarchy::{Hierarchy, Link, Movers, Pool};
use std::hint::black_box;
use towline::{Keep, NodeId, Pose, Scene, glam::DQuat};

#[global_allocator]
static HEAP: Allocator = ALLOCATOR;

/// Runs the worker on this many threads, or on all for 0.
pub fn serve(threads: usize) -> bench_harness::Result {
    bench_hierarchy::serve(|nodes, borrower| {
        borrower(&mut Towline {
            scene: Scene::new(),
            threads,
            handles: vec![NodeId::DANGLING; nodes],
            pool: Pool::new(|pose| {
                Pose::new(pose.position, DQuat::from_array(pose.rotation), pose.scale)
            }),
        });
    })
}

struct Towline {
    scene: Scene,
    threads: usize,
    handles: Vec<NodeId>,
    pool: Pool<Pose>,
}

impl Towline {
    /// Events gather until they are taken, so taking them is part of an edit's cost.
    fn take_events(&mut self) {
        black_box(self.scene.take_events().count());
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
            self.handles[link.key as usize] = node.expect("a valid pose and parent");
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
        for &key in movers.keys() {
            let (node, pose) = (self.handles[key as usize], self.pool.pose(key, tick));
            self.scene.set_local(node, pose).expect("a living node");
        }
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
