//! What goes wrong with a scene file, and where.

use std::fmt;

use crate::text::printable;

/// Why a scene could not be loaded, stepped or saved.
///
/// Prints as `file:line:column: entity "Tug", Velocity.vx: cause`, with the parts that are
/// known. Control codes from the file are escaped, so the text is safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SceneError {
    file: String,
    line_and_column: Option<(usize, usize)>,
    message: String,
}

impl SceneError {
    pub(crate) fn new(file: &str, message: impl fmt::Display) -> Self {
        Self {
            file: file.to_owned(),
            line_and_column: None,
            message: message.to_string(),
        }
    }

    pub(crate) fn at(mut self, line_and_column: (usize, usize)) -> Self {
        self.line_and_column = Some(line_and_column);
        self
    }

    /// The file, as it was named when opened.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Where in the file the fault is. Both count from 1, the column in characters.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.line_and_column
    }

    /// The entity, the field and the cause.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file))?;
        if let Some((line, column)) = self.line_and_column {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", printable(&self.message))
    }
}

impl std::error::Error for SceneError {}

/// A complaint about a place in the text, before its line and column are worked out.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) message: String,
}

impl Fault {
    pub(crate) fn new(offset: usize, message: impl fmt::Display) -> Self {
        Self {
            offset,
            message: message.to_string(),
        }
    }
}
