//! The work that every library does in the hierarchy benchmark.
//!
//! Each library runs in a process of its own, a *worker*, which implements [`Hierarchy`] and calls
//! [`serve`]. Workers derive the same shapes, poses and edits from the same seeds, and call nodes
//! by *keys* that count from zero.

mod fingerprint;
mod forest;
mod moves;
pub mod process;
mod shapes;
pub mod turns;
mod worker;

pub use fingerprint::Fingerprint;
pub use moves::{Movers, Pool, Trs};
pub use shapes::{SHAPES, links_of};
pub use worker::serve;

/// A node and the parent that it has or is to get.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    /// The node's key.
    pub key: u32,
    /// The parent's key, or `None` for a root.
    pub parent: Option<u32>,
}

/// One library's scene, driven through its public API.
pub trait Hierarchy {
    /// Spawns nodes, parents first, each with the pool's pose for tick 0.
    fn spawn(&mut self, nodes: &[Link]);

    /// Despawns these nodes and everything below them.
    fn despawn(&mut self, keys: &[u32]);

    /// Gives nodes new parents, in order, and keeps their local poses.
    fn reparent(&mut self, links: &[Link]);

    /// Gives each of `movers` the pool's pose for `tick`.
    fn write(&mut self, movers: &Movers, tick: u32);

    /// Brings every world pose up to date.
    fn update(&mut self);

    /// `write` and `update`, which a library may do in one call.
    fn write_and_update(&mut self, movers: &Movers, tick: u32) {
        self.write(movers, tick);
        self.update();
    }

    /// `write` and `update`, and then copies each node's world matrix as column-major f32 to the
    /// place of its key.
    fn whole_frame(&mut self, movers: &Movers, tick: u32, matrices: &mut Vec<[f32; 16]>);

    /// Warns of many untimed edits before the next update, so that caches can be dropped.
    fn suspend(&mut self) {}

    /// Visits every living node with its key and its world matrix, column by column.
    fn read(&mut self, visit: &mut dyn FnMut(u32, [f64; 12]));

    /// How many ways this library has to write and update. Each cell uses the fastest.
    fn methods(&self) -> usize {
        1
    }

    /// How many of the first [`methods`](Self::methods) differ in how they update. Only these
    /// are tried for edits.
    fn update_methods(&self) -> usize {
        1
    }

    /// Chooses one of the [`methods`](Self::methods).
    fn use_method(&mut self, _method: usize) {}

    /// The bytes that the process holds now.
    fn heap_bytes(&self) -> usize {
        bench_harness::heap_bytes()
    }
}

/// What is done with a scene while it lives. A loan, because flecs's handles borrow their world.
pub type Borrower<'a> = &'a mut dyn FnMut(&mut dyn Hierarchy);
