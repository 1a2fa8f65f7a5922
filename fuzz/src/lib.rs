//! What the fuzz targets do with an input. See `README.md`.

mod calls;
mod checks;
mod clips;
mod draw;
mod extracts;
mod mutate;
mod readers;
mod rigs;
mod tracks;

pub use calls::run_calls;
pub use extracts::{extracts_of, read_extract};
pub use mutate::mutate_json;
pub use readers::{read_model, read_stage};
