//! Where a buffer's bytes are, and reading just the ones that are asked for.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use percent_encoding::percent_decode_str;

use super::meshopt::Unpacked;
use super::schema::{Buffer, Document};
use crate::files;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

enum Source<'a> {
    Bytes(Cow<'a, [u8]>),
    /// What follows `data:`, not yet decoded.
    Embedded(&'a str),
    File {
        path: PathBuf,
        length: u64,
    },
    /// A file that is not there under this name.
    NotFound(PathBuf),
    /// An error only if a key is in it. Holds the cause.
    Missing(String),
}

/// Where the files are that a model names.
#[derive(Clone, Copy)]
pub(super) enum Beside<'a> {
    Folder(&'a Path),
    /// Each with its relative path.
    Memory(&'a [(String, Vec<u8>)]),
}

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    sources: Vec<Source<'a>>,
    pub(super) unpacked: Unpacked,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(
        document: &'a Document,
        binary_chunk: Option<&'a [u8]>,
        beside: Beside<'a>,
    ) -> Result<Self, String> {
        let source = |(index, buffer): (usize, &'a Buffer)| match (&buffer.uri, binary_chunk) {
            (Some(uri), _) => {
                locate(uri, beside).map_err(|cause| format!("buffer {index}: {cause}"))
            }
            (None, Some(bytes)) if index == 0 => Ok(Source::Bytes(bytes.into())),
            (None, _) => Ok(Source::Missing("it has no URI and no binary chunk".into())),
        };
        let sources = document.buffers.iter().enumerate().map(source);
        Ok(Self {
            document,
            sources: sources.collect::<Result<_, _>>()?,
            unpacked: Unpacked::default(),
        })
    }

    pub(super) fn is_missing(&self, buffer: usize) -> bool {
        let source = self.sources.get(buffer);
        matches!(source, Some(Source::Missing(_) | Source::NotFound(_)))
    }

    /// Checks that the buffer, which is known to be declared, really has its first `end` bytes.
    pub(super) fn require(&mut self, buffer: usize, end: usize) -> Result<(), String> {
        let source = &mut self.sources[buffer];
        let (length, name) = match source {
            Source::Bytes(bytes) => (bytes.len() as u64, String::new()),
            Source::File { path, length } => (*length, format!(" ({})", path.display())),
            Source::Missing(cause) => return Err(format!("buffer {buffer} is missing: {cause}")),
            Source::NotFound(wanted) => {
                let path = in_other_case(wanted).unwrap_or_else(|| wanted.clone());
                let length = files::length(&path).map_err(|cause| {
                    format!("buffer {buffer} is missing: {} {cause}", path.display())
                })?;
                *source = Source::File { path, length };
                return self.require(buffer, end);
            }
            Source::Embedded(data) => {
                let bytes = decode(data).map_err(|cause| format!("buffer {buffer}: {cause}"))?;
                *source = Source::Bytes(bytes.into());
                return self.require(buffer, end);
            }
        };
        if length < end as u64 {
            return Err(format!(
                "buffer {buffer}{name} is truncated: it has {length} bytes and {end} are needed"
            ));
        }
        Ok(())
    }

    pub(super) fn read(
        &mut self,
        buffer: usize,
        range: Range<usize>,
    ) -> Result<Cow<'_, [u8]>, String> {
        self.require(buffer, range.end)?;
        match &self.sources[buffer] {
            Source::Bytes(bytes) => Ok(bytes[range].into()),
            Source::File { path, .. } => read_range(path, range).map(Cow::Owned).map_err(|error| {
                let path = path.display();
                format!("buffer {buffer} ({path}) cannot be read: {error}")
            }),
            _ => Err(format!("buffer {buffer} is missing")),
        }
    }
}

fn read_range(path: &Path, range: Range<usize>) -> std::io::Result<Vec<u8>> {
    let mut file = fs::File::open(path)?;
    file.seek(SeekFrom::Start(range.start as u64))?;
    let mut bytes = vec![0; range.len()];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The relative path of each file that holds a buffer, once.
pub(super) fn files_of(document: &Document) -> Result<Vec<String>, String> {
    let mut files = BTreeSet::new();
    for (index, buffer) in document.buffers.iter().enumerate() {
        if let Some(uri) = buffer.uri.as_ref().filter(|uri| embedded(uri).is_none()) {
            files.insert(relative_path(uri).map_err(|cause| format!("buffer {index}: {cause}"))?);
        }
    }
    Ok(Vec::from_iter(files))
}

fn embedded(uri: &str) -> Option<&str> {
    let (scheme, data) = uri.split_once(':')?;
    scheme.eq_ignore_ascii_case("data").then_some(data)
}

fn relative_path(uri: &str) -> Result<String, String> {
    // Decoded first, so that `%2F` cannot hide an absolute path.
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    let relative = decoded.replace('\\', "/");
    let first_part = relative.split('/').next().unwrap_or_default();
    if relative.starts_with('/') || first_part.contains(':') {
        return Err(format!(
            "the URI {uri:?} is absolute; only a file relative to the model or a data: URI is read"
        ));
    }
    Ok(relative)
}

fn locate<'a>(uri: &'a str, beside: Beside<'a>) -> Result<Source<'a>, String> {
    if let Some(data) = embedded(uri) {
        return Ok(Source::Embedded(data));
    }
    let relative = relative_path(uri)?;
    let folder = match beside {
        Beside::Folder(folder) => folder,
        Beside::Memory(files) => {
            return Ok(match files.iter().find(|(name, _)| *name == relative) {
                Some((_, bytes)) => Source::Bytes(bytes.into()),
                None => Source::Missing(format!("{uri:?} is external, and was not given")),
            });
        }
    };
    // Some exporters do not encode a `%` in the file's name.
    let paths = [&relative, uri].map(|name| folder.join(name));
    let Some(path) = paths.into_iter().find(|path| path.exists()) else {
        return Ok(Source::NotFound(folder.join(relative)));
    };
    let length = files::length(&path).map_err(|cause| format!("the URI {uri:?} {cause}"))?;
    Ok(Source::File { path, length })
}

/// The one file whose name differs only in letter case, which a model made on Windows may mean.
fn in_other_case(path: &Path) -> Option<PathBuf> {
    let wanted = path.file_name()?;
    let folder = Path::new(".").join(path.parent()?);
    let entries = fs::read_dir(folder).ok()?.flatten();
    let names = entries.map(|entry| entry.file_name());
    let mut matches = names.filter(|name| name.eq_ignore_ascii_case(wanted));
    let only = matches.next()?;
    matches.next().is_none().then(|| path.with_file_name(only))
}

fn decode(data: &str) -> Result<Vec<u8>, String> {
    let (kind, payload) = data.split_once(',').ok_or("its data: URI has no comma")?;
    let payload: Cow<'_, [u8]> = percent_decode_str(payload).into();
    if !kind.to_ascii_lowercase().ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    BASE64
        .decode(payload)
        .map_err(|error| format!("its data: URI is not valid base64: {error}"))
}
