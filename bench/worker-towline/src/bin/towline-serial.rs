//! towline on one thread.

use worker_towline::{Frame, serve};

fn main() -> bench_harness::Result {
    serve(1, Frame::Fastest)
}
