//! Bevy with `multi_threaded`.

fn main() -> bench_harness::Result {
    worker_bevy::serve()
}
