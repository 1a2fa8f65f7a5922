//! Writes a saved state.
//!
//! It is a scene file whose entities hold only what does not move (tags, `Renderable` and other
//! systems' components), with the rest of the timeline, and a `$state` for everything else.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use towline::Scene;

use super::Stage;
use super::roster::Member;
use crate::format::{Record, STATE_VERSION, StoredMember};
use crate::{AtomicFile, SceneError, limits};

/// The one known component that a saved state's entities show, and that may be edited there.
pub(super) const SHOWN_COMPONENT: &str = "Renderable";

impl Stage {
    /// Writes a saved state, from which [`Stage::open`] goes on bit for bit.
    ///
    /// The file is replaced atomically, and still finds its models from its own folder.
    ///
    /// # Errors
    ///
    /// The file cannot be written, or the state is past the [`limits`](crate::limits) and so
    /// could not be read back. The old file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SceneError> {
        let path = path.as_ref();
        let write = || {
            let mut file = AtomicFile::create(path)?;
            let folder = match &self.director.models.folder {
                Some(models) => route(file.folder(), models)?,
                None => ".".to_owned(),
            };
            self.write(&mut file, &folder)?;
            file.commit()
        };
        write().map_err(|error| unsaved(&path.to_string_lossy(), &error))
    }

    /// A saved state in memory, for [`Stage::from_bytes`] with the folder that the models are in.
    ///
    /// # Errors
    ///
    /// The state is past the [`limits`](crate::limits), and so could not be read back.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SceneError> {
        let mut bytes = Vec::new();
        let outcome = self.write(&mut bytes, ".");
        outcome.map_err(|error| unsaved(self.name(), &error))?;
        Ok(bytes)
    }

    /// A hash of the [saved state](Self::to_bytes), and so of all that decides what happens next.
    /// Compare it only within one release.
    ///
    /// # Errors
    ///
    /// As [`to_bytes`](Self::to_bytes).
    pub fn state_digest(&self) -> Result<u64, SceneError> {
        let bytes = self.to_bytes()?.into_iter();
        Ok(bytes.map(u64::from).fold(0, towline::math::Rng::mix))
    }

    fn write(&self, out: impl Write, folder: &str) -> io::Result<()> {
        let (scene, director) = (&self.scene, &self.director);
        let out = &mut Measured {
            out,
            bytes: 0,
            values: 0,
            outcome: Ok(()),
        };
        out.write_all(b"{\n")?;
        for (key, raw) in &self.other_sections {
            entry(out, key, raw)?;
        }
        for member in director.roster.living(scene) {
            entry(out, &member.name, &Shown(member, scene))?;
        }
        out.write_all(b"\"$timeline\":")?;
        lines(out, &self.timeline)?;
        write!(out, ",\n\"$state\":{{\n")?;
        entry(out, "version", &STATE_VERSION)?;
        entry(out, "clock", &director.clock)?;
        entry(out, "folder", &folder)?;
        entry(out, "churn", &director.churn)?;
        out.write_all(b"\"entities\":")?;
        lines(out, director.roster.members.iter().map(stored))?;
        out.write_all(b",\n\"callbacks\":")?;
        lines(out, &director.callbacks.handlers)?;
        out.write_all(b",\n\"scene\":")?;
        serde_json::to_writer(&mut *out, &scene.save())?;
        out.write_all(b"\n}\n}\n")?;
        std::mem::replace(&mut out.outcome, Ok(()))
    }
}

fn unsaved(file: &str, error: &io::Error) -> SceneError {
    SceneError::new(file, format_args!("cannot be saved: {error}"))
}

fn entry(out: &mut impl Write, key: &str, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, key)?;
    out.write_all(b":")?;
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b",\n")
}

/// A list with an item on each line.
fn lines(out: &mut impl Write, items: impl IntoIterator<Item: Serialize>) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &item)?;
    }
    out.write_all(b"]")
}

struct Shown<'a>(&'a Member, &'a Scene);

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(member, scene) = self;
        let mut components = member.components.clone();
        components.split_off(|name| name == SHOWN_COMPONENT);
        let mut map = serializer.serialize_map(None)?;
        let tags: Vec<_> = scene.tags(member.node).collect();
        if !tags.is_empty() {
            map.serialize_entry("tags", &tags)?;
        }
        member.header.serialize_foreign(&mut map)?;
        if !components.is_empty() {
            map.serialize_entry("components", &components)?;
        }
        map.end()
    }
}

/// The part of an entity that goes into `$state`.
fn stored(member: &Member) -> StoredMember<'_, Record> {
    let is_shown = |name: &str| name == SHOWN_COMPONENT;
    let components = member.components.clone().split_off(is_shown);
    StoredMember {
        name: (*member.name).into(),
        node: member.node,
        unborn: !member.is_spawned,
        recorded: member.is_recorded,
        components: (!components.is_empty()).then_some(components),
    }
}

/// Stops rather than write a file that the reader would refuse for its size.
///
/// The first error waits in `outcome`, which spares each stored field the code to pass one on.
struct Measured<W> {
    out: W,
    bytes: u64,
    values: usize,
    outcome: io::Result<()>,
}

impl<W: Write> Measured<W> {
    #[inline(never)]
    fn put(&mut self, bytes: &[u8]) {
        if self.outcome.is_err() {
            return;
        }
        self.bytes += bytes.len() as u64;
        let starts_value = |byte: &&u8| matches!(byte, b',' | b'{' | b'[');
        self.values += bytes.iter().filter(starts_value).count();
        self.outcome = if self.bytes > limits::FILE_BYTES || self.values > limits::VALUES {
            let (mebibytes, values) = (limits::FILE_BYTES >> 20, limits::VALUES);
            Err(io::Error::other(format!(
                "it would be past the limit of {mebibytes} MiB or {values} values"
            )))
        } else {
            self.out.write_all(bytes)
        };
    }
}

impl<W: Write> Write for Measured<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.put(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The way from a canonical folder to another folder, with forward slashes on every system.
fn route(from: &Path, to: &Path) -> io::Result<String> {
    let to = to.canonicalize()?;
    // There is no relative path to another drive.
    let way = pathdiff::diff_paths(&to, from).unwrap_or_else(|| to.clone());
    match way.to_str() {
        Some("") => Ok(".".to_owned()),
        Some(text) if way.is_absolute() => Ok(text.to_owned()),
        Some(text) => Ok(text.replace(MAIN_SEPARATOR, "/")),
        None => Err(io::Error::other(format!(
            "the name of the models' folder {to:?} is not UTF-8"
        ))),
    }
}
