//! Scene files, saved states and glTF import for [towline].
//!
//! A [`Stage`] is a loaded scene file: a [`towline::Scene`] with the file's entity names, its
//! timeline and the components that belong to other systems.
//!
//! ```
//! use towline_io::Stage;
//!
//! let text = r#"{
//!     "Log":  { "components": { "Transform": {}, "Velocity": { "vx": 4 } } },
//!     "Frog": { "components": { "Transform": { "y": 1 }, "Parent": { "entity": "Log" } } },
//!     "$timeline": [ { "tick": 3, "op": "detach", "node": "Frog" } ]
//! }"#;
//! let mut stage = Stage::from_bytes(text, "pond.json", None)?;
//! for _ in 0..4 {
//!     stage.step(0.25)?;
//! }
//! let frog = stage.entity("Frog").expect("the frog lives");
//! assert_eq!(stage.scene().world_position(frog.node()), Some([2.0, 1.0, 0.0].into()));
//! # Ok::<(), towline_io::SceneError>(())
//! ```

mod atomic;
mod built_in;
mod components;
mod error;
mod files;
mod format;
pub mod gltf;
mod json;
pub mod limits;
mod names;
mod playback;
mod source;
mod stage;
pub mod text;

pub use atomic::AtomicFile;
pub use built_in::{built_in_scene, built_in_scenes};
pub use error::SceneError;
#[doc(hidden)]
pub use format::Token;
pub use format::schema;
pub use playback::{playback_from_json, playback_to_json};
pub use stage::{Entity, Renderable, Size, Stage, StageEvent, StageExtract};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scene-format.md")]
struct SceneFormatPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/saving.md")]
struct SavingPage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rigs.md")]
struct RigsPage;
