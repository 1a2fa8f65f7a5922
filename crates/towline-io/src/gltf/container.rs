//! From a file's bytes to its document and, for a GLB, its binary chunk.

use super::schema::{Asset, Document, Header};
use crate::text::decode;

const GLB_HEADER_BYTES: usize = 12;

pub(super) fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not a model; run `git lfs pull`".to_owned());
    }
    let (json, binary) = if bytes.starts_with(b"glTF") {
        split_glb(bytes)?
    } else {
        (bytes, None)
    };
    // Exporters put Latin-1 into copyright lines and the like, which must not cost the model.
    let (Ok(json) | Err(json)) = decode(json);
    Ok((document(&json)?, binary))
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
        let left = body.len();
        format!("the GLB is truncated: a chunk declares {length} bytes and {left} remain")
    })?;
    Ok([&header[4..], data, rest])
}

fn document(json: &str) -> Result<Document, String> {
    // Some exporters pad a GLB's JSON with zeros where the specification asks for spaces.
    let json = json.trim_end_matches(['\0', char::REPLACEMENT_CHARACTER]);
    if json.trim_ascii_start().is_empty() {
        return Err("the model is empty".into());
    }
    if !json.trim_ascii_start().starts_with('{') {
        return Err("this is not a glTF model: it is neither a GLB nor a JSON object".into());
    }
    let error = match serde_json::from_str::<Document>(json) {
        Ok(document) => return check_version(&document.asset).map(|()| document),
        Err(error) => error,
    };
    // Another version, or another kind of JSON, explains more than the first field that differs.
    match serde_json::from_str::<Header>(json).map(|header| header.asset) {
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
    let (version, least) = (&asset.version, &asset.min_version.0);
    if version.split('.').next() != Some("2") {
        return Err(format!(
            "this is glTF version {version:?}; only version 2 is supported"
        ));
    }
    match least.parse::<f64>() {
        Ok(number) if number > 2.0 => Err(format!(
            "this model needs glTF {least} or later; only version 2.0 is supported"
        )),
        _ => Ok(()),
    }
}
