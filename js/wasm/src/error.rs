use std::fmt::Display;

use towline_io::SceneError;
use towline_io::text::printable;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../error.js")]
extern "C" {
    #[wasm_bindgen(typescript_type = "Error")]
    pub type TowlineError;

    #[wasm_bindgen(constructor)]
    fn new(message: &str, line: Option<usize>, column: Option<usize>) -> TowlineError;
}

pub type Result<T = ()> = std::result::Result<T, TowlineError>;

/// An error of `file` with no place in it.
pub fn unplaced(file: &str, cause: impl Display) -> TowlineError {
    TowlineError::new(&printable(&format!("{file}: {cause}")), None, None)
}

impl From<SceneError> for TowlineError {
    fn from(error: SceneError) -> Self {
        let (line, column) = error.line_and_column().unzip();
        Self::new(&error.to_string(), line, column)
    }
}
