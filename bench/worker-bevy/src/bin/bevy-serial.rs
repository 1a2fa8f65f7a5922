//! Bevy without `multi_threaded`.

fn main() -> bench_harness::Result {
    if cfg!(feature = "parallel") {
        return Err("bevy-serial was built with the feature `parallel`".into());
    }
    worker_bevy::serve()
}
