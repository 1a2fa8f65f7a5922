//! A binary of its own, because the counter sees every thread.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use towline_term::{Flight, FlightOptions, Layout, Painter, TextOptions};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[test]
fn drawing_and_painting_allocate_only_on_the_first_frame() {
    let options = TextOptions::default().width(60).height(20);
    let layout = Layout::new("no 猫 allocates, e\u{301}ven in flight", options);
    let mut flight = Flight::new(&layout, FlightOptions::default()).unwrap();
    let (mut painter, mut bytes) = (Painter::new(), Vec::with_capacity(1 << 16));
    painter.paint(flight.draw(), &mut bytes);
    while !flight.is_over() {
        flight.step().unwrap();
        bytes.clear();
        let region = Region::new(ALLOCATOR);
        painter.paint(flight.draw(), &mut bytes);
        let change = region.change();
        assert_eq!(change.allocations + change.reallocations, 0);
    }
}
