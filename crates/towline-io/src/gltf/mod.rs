//! Reads the nodes, skins and clips of glTF 2.0 models: `.glb`, and `.gltf` with external or embedded
//! buffers.
//!
//! Meshes, materials and textures are never read, so a model that needs an extension only for
//! those loads, and so does one whose textures are missing.
//!
//! ```no_run
//! let fox = towline_io::gltf::load("assets/Fox.glb")?;
//! let run = towline::ClipSample::new(fox.clip_index("Run")?, 0.25);
//! println!("{:?}", fox.socket("b_Head_05", &[run]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Why a schema of our own and not the `gltf` crate (1.4): it refuses files that require Draco,
// meshopt or quantisation although their nodes and keys are readable, refuses channels without a
// node and a byte-order mark, and panics on some bad channel targets, accessor types and GLB
// lengths. The part of the format that is needed here is a few small structs.

mod accessor;
mod buffers;
mod clips;
mod container;
mod extensions;
mod knight;
mod meshopt;
mod nodes;
mod schema;
mod skins;
mod values;
mod vrm;

use std::fmt;
use std::path::{Path, PathBuf};

pub use knight::knight;
use towline::Model;

use crate::text::printable;
use buffers::{Beside, Buffers};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/models.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/clips.md")]
struct ManualOfClips;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/crowds.md")]
struct ManualOfCrowds;

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/sharing.md")]
struct ManualOfSharing;

/// Why a model could not be read. The message names the file, the place in it and the cause.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GltfError {
    path: Option<PathBuf>,
    cause: String,
}

impl GltfError {
    /// The model's file, if it came from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

impl fmt::Display for GltfError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Paths and quoted JSON come from the user and must not reach a terminal as commands.
        if let Some(path) = self.path() {
            write!(f, "{}: ", printable(&path.to_string_lossy()))?;
        }
        f.write_str(&printable(&self.cause))
    }
}

impl std::error::Error for GltfError {}

/// Reads a model from a file. Its [`source`](Model::source) is the path as given.
///
/// Of an external buffer only the bytes that hold keys are read.
///
/// # Errors
///
/// The path is not a regular file of at most 1 GiB, or see [`from_bytes`].
pub fn load(path: impl AsRef<Path>) -> Result<Model, GltfError> {
    let path = path.as_ref();
    let folder = path.parent().unwrap_or(Path::new(""));
    crate::files::read(path)
        .and_then(|bytes| import(&bytes, Beside::Folder(folder)))
        .map(|model| model.with_source(path.to_string_lossy()))
        .map_err(|cause| GltfError {
            path: Some(path.to_owned()),
            cause,
        })
}

/// Reads a model from the bytes of a `.glb` or `.gltf`.
///
/// External buffers are looked for relative to `base_dir`. With `None` no file is touched, which
/// suits uploads from strangers.
///
/// # Errors
///
/// The model is truncated or malformed, its nodes are not a forest, a buffer that holds keys is
/// missing, a buffer's URI is absolute or not a file, or a clip is inconsistent. A clip whose
/// keys need an extension that is not supported is no error here: it is
/// [refused](towline::model::Clip::refusal)
/// when it is played.
pub fn from_bytes(bytes: &[u8], base_dir: Option<&Path>) -> Result<Model, GltfError> {
    import(bytes, base_dir.map_or(Beside::Memory(&[]), Beside::Folder)).map_err(nameless)
}

/// The files that a model's buffers are in, relative to it, for [`from_bytes_with`].
///
/// # Errors
///
/// The model is truncated or malformed, or a buffer's URI is absolute.
pub fn buffer_files(bytes: &[u8]) -> Result<Vec<String>, GltfError> {
    let (document, _) = container::parse(bytes).map_err(nameless)?;
    buffers::files_of(&document).map_err(nameless)
}

/// [`from_bytes`] for a host that fetches files itself. Each is named as in [`buffer_files`], and one
/// that holds no keys may be left out. No file is touched.
///
/// # Errors
///
/// As [`from_bytes`].
pub fn from_bytes_with(bytes: &[u8], files: &[(String, Vec<u8>)]) -> Result<Model, GltfError> {
    import(bytes, Beside::Memory(files)).map_err(nameless)
}

fn nameless(cause: String) -> GltfError {
    GltfError { path: None, cause }
}

fn import(bytes: &[u8], beside: Beside<'_>) -> Result<Model, String> {
    let (document, binary) = container::parse(bytes)?;
    let bones = nodes::bones(&document)?;
    let mut buffers = Buffers::new(&document, binary, beside)?;
    let clips = clips::read(&document, &mut buffers)?;
    let model = Model::new(bones, clips).map_err(|error| error.to_string())?;
    Ok(vrm::extend(skins::extend(model, &mut buffers), &document))
}

/// A member of one of the document's lists, or an error that says how many there are.
fn member<'a, T>(list: &'a [T], kind: &str, index: usize) -> Result<&'a T, String> {
    let count = list.len();
    list.get(index)
        .ok_or_else(|| format!("{kind} {index} does not exist (there are {count})"))
}

/// `kind 3 "name"`, for messages.
fn label(kind: &str, index: usize, name: Option<&str>) -> String {
    match name {
        Some(name) if !name.is_empty() => format!("{kind} {index} {name:?}"),
        _ => format!("{kind} {index}"),
    }
}
