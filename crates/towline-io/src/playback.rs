//! A [`Playback`] as JSON, through the reader of saved states.

use towline::Playback;

use crate::SceneError;
use crate::json::Json;

#[doc(hidden)]
pub fn playback_to_json(playback: &Playback) -> String {
    // Nothing in a playback can fail to serialize.
    serde_json::to_string(playback).unwrap_or_default()
}

#[doc(hidden)]
pub fn playback_from_json(text: &str, file: &str) -> Result<Playback, SceneError> {
    let outcome = Json::parse(text).and_then(Json::read_stored);
    outcome.map_err(|fault| SceneError::new(file, format_args!("a playback: {}", fault.message)))
}
