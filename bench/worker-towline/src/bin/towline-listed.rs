//! towline on one thread, with a call for each write and `export_f32`.

use worker_towline::{Frame, serve};

fn main() -> bench_harness::Result {
    serve(1, Frame::Listed)
}
