//! The glTF importer, on small models that the tests write themselves.

mod asset;
mod bad_input;
mod files;
mod meshopt;
mod reading;
