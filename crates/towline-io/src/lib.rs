//! Scene files, saved states and glTF import for towline.

pub mod gltf;
