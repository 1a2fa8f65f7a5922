//! A windowless app, so that the examples run anywhere. A game has `DefaultPlugins` instead.

use std::time::Duration;

use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::TransformPlugin;

/// An app whose every frame takes a fiftieth of a second.
pub(crate) fn headless_app() -> App {
    let frame = TimeUpdateStrategy::ManualDuration(Duration::from_millis(20));
    let mut app = App::new();
    app.add_plugins((TimePlugin, TransformPlugin))
        .insert_resource(frame);
    app
}
