//! A binary of its own, because the counter sees every thread.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use towline_term::{Flight, FlightOptions, Layout, TextOptions};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The heap that a flight of this many rows of 100 characters holds, on a canvas of one size.
fn heap(rows: usize) -> usize {
    let text = format!("{}\n", "x".repeat(100)).repeat(rows);
    let region = Region::new(ALLOCATOR);
    let layout = Layout::new(&text, TextOptions::default().height(100));
    let _flight = Flight::new(&layout, FlightOptions::default()).unwrap();
    let change = region.change();
    change.bytes_allocated - change.bytes_deallocated
}

#[test]
fn a_character_at_home_takes_under_400_bytes() {
    let each = (heap(80) - heap(40)) / 4000;
    assert!(each < 400, "{each} bytes");
}
