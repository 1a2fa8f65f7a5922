//! towline on one thread.

fn main() -> bench_harness::Result {
    worker_towline::serve(1)
}
