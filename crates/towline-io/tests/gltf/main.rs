//! The glTF importer, on small models that the tests write themselves.

mod asset;
mod bad_input;
#[cfg(not(target_family = "wasm"))]
mod files;
mod meshopt;
mod reading;
mod skins;
mod vrm;
#[cfg(not(target_family = "wasm"))]
mod walkers;
