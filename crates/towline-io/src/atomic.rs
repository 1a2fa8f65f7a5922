//! Replacing a file all at once.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes the place of another only when it is complete.
///
/// Writes go to a temporary file in the same folder. Until [`commit`](Self::commit) has
/// succeeded the old file is whole, whatever happens to the process or the disk.
#[derive(Debug)]
pub struct AtomicFile {
    draft: BufWriter<fs::File>,
    draft_path: TempPath,
    destination: PathBuf,
}

impl AtomicFile {
    /// Prepares to write `path`. A symbolic link is followed, and permissions are kept.
    ///
    /// # Errors
    ///
    /// The folder is missing or cannot be written, or `path` is read-only or is not a plain file.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let existing = fs::metadata(path).ok();
        let names_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        let destination = match &existing {
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            Some(_) => fs::canonicalize(path)?,
            None => match path.file_name().filter(|_| !names_a_folder) {
                Some(name) => fs::canonicalize(folder_of(path))?.join(name),
                None => return Err(io::Error::other("it is not a file name")),
            },
        };
        // Opened by hand, because `tempfile` would let only the owner read it.
        let (draft, draft_path) = tempfile::Builder::new()
            .prefix(".towline-")
            .make_in(folder_of(&destination), |draft| fs::File::create_new(draft))?
            .into_parts();
        if let Some(old) = existing {
            draft.set_permissions(old.permissions())?;
        }
        Ok(Self {
            draft: BufWriter::with_capacity(1 << 16, draft),
            draft_path,
            destination,
        })
    }

    /// The folder that will hold the file, as an absolute path with no links in it.
    pub(crate) fn folder(&self) -> &Path {
        folder_of(&self.destination)
    }

    /// Flushes the new contents to the disk and puts them in place.
    ///
    /// # Errors
    ///
    /// The disk is full or failed. The old file is whole and the temporary one is removed.
    pub fn commit(self) -> io::Result<()> {
        let draft = self
            .draft
            .into_inner()
            .map_err(|error| error.into_error())?;
        draft.sync_all()?;
        drop(draft);
        self.draft_path.persist(&self.destination)?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
