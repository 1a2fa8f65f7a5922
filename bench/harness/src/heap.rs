//! Counts of heap use, for suites that install the counting allocator.

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use std::alloc::System;

/// The type of [`ALLOCATOR`].
pub type Allocator = &'static StatsAlloc<System>;

/// The system allocator with counters. Install it with
/// `#[global_allocator] static HEAP: Allocator = ALLOCATOR;`.
pub const ALLOCATOR: Allocator = &INSTRUMENTED_SYSTEM;

/// Bytes that are allocated now, spare capacity included.
pub fn heap_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    assert!(stats.allocations > 0, "ALLOCATOR is not installed");
    stats.bytes_allocated - stats.bytes_deallocated
}

/// How often `work` allocates or reallocates, on any thread.
pub fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATOR.stats();
    assert!(before.allocations > 0, "ALLOCATOR is not installed");
    work();
    let during = ALLOCATOR.stats() - before;
    during.allocations + during.reallocations
}
