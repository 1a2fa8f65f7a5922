//! towline with its default threads.

fn main() -> bench_harness::Result {
    worker_towline::serve(0)
}
