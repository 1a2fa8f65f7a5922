//! Reading a file that a user has named, without blocking or running out of memory.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::limits;

/// The length of a plain file. It refuses anything else: opening a pipe, or reading a device, may never end.
pub(crate) fn length(path: &Path) -> Result<u64, String> {
    let metadata = fs::metadata(path).map_err(|error| format!("cannot be read: {error}"))?;
    if metadata.is_file() {
        Ok(metadata.len())
    } else if metadata.is_dir() {
        Err("is a folder (a directory), not a file".to_owned())
    } else {
        Err("is a pipe or a device, not a file".to_owned())
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, String> {
    let length = length(path)?;
    check_length(length)?;
    let file = File::open(path).map_err(|error| format!("cannot be read: {error}"))?;
    read_all(file, length as usize)
}

pub(crate) fn read_all(reader: impl Read, expected_length: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(expected_length);
    reader
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("cannot be read: {error}"))?;
    check_length(bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn check_length(length: u64) -> Result<(), String> {
    if length > limits::FILE_BYTES {
        let (gibibytes, mebibytes) = (limits::FILE_BYTES >> 30, limits::FILE_BYTES >> 20);
        return Err(format!(
            "is larger than the limit of {gibibytes} GiB ({mebibytes} MiB)"
        ));
    }
    Ok(())
}
