//! From a file's bytes to its document and, for a GLB, its binary chunk.

use std::{borrow::Cow, fs, io::Read, path::Path};

use super::schema::{Asset, Document, Header};

const MAX_FILE_BYTES: u64 = 1 << 30;
const GLB_HEADER_BYTES: usize = 12;

/// The length of a regular file. Asking before opening is what keeps a pipe or a device from
/// blocking for ever.
pub(super) fn file_length(path: &Path) -> Result<u64, String> {
    let metadata = fs::metadata(path).map_err(|error| format!("cannot be read: {error}"))?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else if metadata.is_dir() {
        Err("is a directory, not a file".to_owned())
    } else {
        Err("is a pipe, a socket or a device, not a file".to_owned())
    }
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    let length = file_length(path)?;
    if length > MAX_FILE_BYTES {
        return Err(format!(
            "is {length} bytes, more than the limit of 1 GiB for a model"
        ));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    fs::File::open(path)
        .and_then(|file| file.take(length).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}"))?;
    Ok(bytes)
}

pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not a model; run `git lfs pull`".to_owned());
    }
    let (json, binary) = if bytes.starts_with(b"glTF") {
        split_glb(bytes)?
    } else {
        (bytes, None)
    };
    Ok((document(&text(json)?)?, binary))
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    let word = bytes.get(at..)?.first_chunk()?;
    usize::try_from(u32::from_le_bytes(*word)).ok()
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err("the GLB is truncated inside its header".to_owned());
    };
    if version != 2 {
        return Err(format!(
            "this is GLB version {version}; only version 2 is supported"
        ));
    }
    let found = bytes.len();
    if length > found {
        return Err(format!(
            "the GLB is truncated: it declares {length} bytes and has {found}"
        ));
    }
    let Some(chunks) = bytes.get(GLB_HEADER_BYTES..length) else {
        return Err(format!(
            "the GLB declares a length of {length} bytes, less than its header"
        ));
    };
    let [kind, json, rest] = split_chunk(chunks)?;
    if kind != b"JSON" {
        return Err("the GLB's first chunk is not its JSON".to_owned());
    }
    if rest.is_empty() {
        return Ok((json, None));
    }
    let [kind, binary, _] = split_chunk(rest)?;
    Ok((json, (kind == b"BIN\0").then_some(binary)))
}

/// A chunk's type, its data, and what follows it.
fn split_chunk(bytes: &[u8]) -> Result<[&[u8]; 3], String> {
    let (Some(length), Some((header, body))) = (word(bytes, 0), bytes.split_at_checked(8)) else {
        return Err("the GLB is truncated inside a chunk's header".to_owned());
    };
    let (data, rest) = body.split_at_checked(length).ok_or_else(|| {
        format!(
            "the GLB is truncated: a chunk declares {length} bytes and {} remain",
            body.len()
        )
    })?;
    Ok([&header[4..], data, rest])
}

/// UTF-8 without its byte-order mark, from that or from the UTF-16 that Windows tools save.
fn text(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    let (units, unit): (_, fn([u8; 2]) -> u16) = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => return Ok(rest.into()),
        [0xFF, 0xFE, rest @ ..] => (rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => (rest, u16::from_be_bytes),
        [1..=0x7F, 0, ..] => (bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => (bytes, u16::from_be_bytes),
        _ => return Ok(bytes.into()),
    };
    char::decode_utf16(units.as_chunks().0.iter().copied().map(unit))
        .collect::<Result<String, _>>()
        .map(|text| text.into_bytes().into())
        .map_err(|_| "this is not a glTF model: it is neither a GLB nor text".to_owned())
}

fn document(json: &[u8]) -> Result<Document, String> {
    // Some exporters pad a GLB's JSON with zeros where the specification asks for spaces.
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    let json = &json[..json.len() - padding];
    match json.trim_ascii_start().first() {
        None => return Err("the model is empty".to_owned()),
        Some(b'{') => {}
        Some(_) => {
            return Err(
                "this is not a glTF model: it is neither a GLB nor a JSON object".to_owned(),
            );
        }
    }
    let error = match serde_json::from_slice::<Document>(json) {
        Ok(document) => return check_version(&document.asset).map(|()| document),
        Err(error) => error,
    };
    // Another version, or another kind of JSON, explains more than the first field that differs.
    match serde_json::from_slice::<Header>(json).map(|header| header.asset) {
        Ok(None) => return Err("this is not a glTF model: it has no \"asset\"".to_owned()),
        Ok(Some(asset)) => check_version(&asset)?,
        Err(_) => {}
    }
    let state = if error.is_eof() {
        "truncated"
    } else {
        "malformed"
    };
    Err(format!("the model's JSON is {state}: {error}"))
}

fn check_version(asset: &Asset) -> Result<(), String> {
    match asset.version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(format!(
            "this is glTF version {:?}; only version 2 is supported",
            asset.version
        )),
    }
}
