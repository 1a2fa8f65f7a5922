//! towline with its default threads.

use worker_towline::{Frame, serve};

fn main() -> bench_harness::Result {
    serve(0, Frame::Fastest)
}
